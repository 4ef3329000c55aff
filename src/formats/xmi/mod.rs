//! UML activities in XMI.
//!
//! `dialect` tells editors apart, `places` finds each element's activity, `reader` builds a graph for each
//! with the help of `nodes`, `groups` and `parameters`, and `calls` adds the activities that it calls. `project` follows
//! references between files. `uml1` reads XMI 1.x.

mod archive;
mod calls;
mod dialect;
mod drawings;
mod groups;
mod nodes;
mod parameters;
mod places;
mod project;
mod reader;
mod roles;
mod signals;
mod timing;
mod uml1;
mod values;
mod variables;

pub(super) use archive::{damaged, is_archive, unpack_entry, unpack_part};
pub(super) use dialect::{EXPORT_HINT, is_plain_emf};

use self::project::{Project, Storage};
use super::activity::Vocabulary;
use super::xml::{self, Tree, Xml};
use super::{Metamodels, Model};
use crate::diagnostic::{Diagnostic, Result};

pub(super) fn read_archive(name: &str, bytes: &[u8], metamodels: Metamodels<'_>) -> Result<Vec<Model>> {
    let sources = archive::unpack(name, bytes)?;
    read(&sources.iter().map(xml::parse).collect::<Result<Vec<_>>>()?, metamodels)
}

/// Reads the parts of one project, which may call each other. Most have one part.
pub(super) fn read(parts: &[Tree<'_>], metamodels: Metamodels<'_>) -> Result<Vec<Model>> {
    let vocabulary = Vocabulary::new(metamodels)?;
    let (sources, trees, documents) = Default::default();
    let mut project = Project::new(parts, Storage { sources: &sources, trees: &trees, documents: &documents })?;
    let models = calls::read_models(&mut project, &vocabulary)?;

    let (models, empty): (Vec<_>, Vec<_>) = models.into_iter().partition(|model| model.graph.node_count() > 0);
    match empty.first() {
        _ if !models.is_empty() => Ok(models),
        Some(model) => Err(model
            .span
            .error(format!("activity `{}` has no nodes", model.name))
            .hint("draw the activity and save the model again")),
        None => Err(Diagnostic::new("this model has no activity")
            .other_kind()
            .at(parts.first().map(|part| part.root().span()))
            .hint("regraft reads activity diagrams; state machines, interactions and classes are not checked")),
    }
}

fn unknown_end(edge: Xml<'_>, side: &str, reference: &str) -> Diagnostic {
    edge.span()
        .error(format!("the {side} of this edge is `{reference}`, but no element has that id"))
        .hint("reconnect or delete the edge, and save the model with ids")
}
