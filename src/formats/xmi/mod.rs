//! UML activities in XMI, as Eclipse UML2 and Papyrus save them.
//!
//! `dialect` tells editors apart, and the rest knows UML.

mod calls;
mod dialect;
mod reader;
mod roles;
mod values;

pub(super) use dialect::{EXPORT_HINT, is_plain_emf};

use super::activity::Vocabulary;
use super::xml::Tree;
use super::{Metamodels, Model};
use crate::diagnostic::Result;

pub(super) fn read(tree: &Tree<'_>, metamodels: Metamodels<'_>) -> Result<Vec<Model>> {
    dialect::require_eclipse(tree.root())?;
    reader::read_activities(&tree.indexed()?, &Vocabulary::new(metamodels)?)
}
