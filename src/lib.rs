//! A graph-grammar engine, and a model checker built out of it.

pub mod diagnostic;
pub mod formats;
pub mod graph;
pub mod net;
mod notation;
pub mod pi;
pub mod rewrite;
pub mod search;
