//! A graph-grammar engine, and a model checker built out of it.

pub mod diagnostic;
pub mod draw;
pub mod graph;
mod notation;
