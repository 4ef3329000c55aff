//! UML activities in XMI, as Eclipse UML2 and Papyrus save them.
//!
//! `tree` knows XML and XMI's ids, `dialect` tells editors apart, and the rest knows UML.

mod calls;
mod dialect;
mod parser;
mod reader;
mod roles;
mod tree;
mod values;

use std::sync::Arc;

pub(super) use dialect::EXPORT_HINT;
pub(super) use parser::declared_encoding;

use super::activity::Vocabulary;
use super::{Metamodels, Model};
use crate::diagnostic::{Result, Source};

pub(super) fn read(source: &Arc<Source>, metamodels: Metamodels<'_>) -> Result<Vec<Model>> {
    let tree = parser::parse(source)?;
    dialect::require_eclipse(tree.root())?;
    reader::read_activities(&tree.indexed()?, &Vocabulary::new(metamodels)?)
}
