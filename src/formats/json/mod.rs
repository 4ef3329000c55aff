//! Graphs of any metamodel as JSON.

mod parser;
mod reader;
mod writer;

pub(super) use parser::outer_keys;
pub(super) use reader::{is_a_model, parse_value, read};
pub(super) use writer::value_text;
pub use writer::write_json;

/// JSON has no infinity and no NaN, so they are written as an object with this one key.
const FLOAT_KEY: &str = "float";
