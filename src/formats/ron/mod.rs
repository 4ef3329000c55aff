//! Our own format, for graphs of any metamodel.

mod reader;
mod syntax;
mod writer;

pub(super) use reader::read;
pub use writer::write_ron;
