//! A graph-grammar engine, and a model checker built out of it.

pub mod diagnostic;
pub mod formats;
pub mod graph;
mod notation;
