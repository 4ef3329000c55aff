//! XML as a tree of elements with their places, for UML, EMF, GraphML and PNML.

mod links;
mod parser;
mod tree;

pub(super) use links::{percent_decoded, sibling_path};
pub(super) use parser::{declared_encoding, decode, parse};
pub(super) use tree::{Document, Tree, Xml};
