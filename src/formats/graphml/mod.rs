//! Graphs of any metamodel as GraphML.

mod reader;
mod writer;

pub(super) use reader::read;
pub use writer::write_graphml;

/// The key that holds an element's type. No attribute may have this name.
const TYPE_KEY: &str = "type";
