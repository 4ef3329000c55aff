//! The XMI that EMF saves for any Ecore metamodel, read against the caller's metamodel.
//!
//! `objects` makes the nodes of each file. Only then does `references` find the ends of the edges,
//! since a reference may point ahead or into another file.

mod features;
mod objects;
mod references;

use std::sync::Arc;

use self::objects::Objects;
use self::references::{Reach, Resolver};
use super::xml::{self, Xml};
use super::{Metamodels, Model, xmi};
use crate::diagnostic::{Diagnostic, Result, Source};

/// Also reads the files beside it that it refers to.
pub(super) fn read(root: Xml<'_>, metamodels: Metamodels<'_>) -> Result<Model> {
    let mut objects = Objects::new(metamodels, root.span())?;
    objects.add_file(root)?;
    Ok(Resolver::new(objects, Reach::Siblings).add_edges()?.finish(None, None, root.span()))
}

pub(super) fn read_together(sources: &[Arc<Source>], metamodels: Metamodels<'_>) -> Result<Model> {
    let first = sources.first().ok_or_else(|| Diagnostic::new("no model file was given"))?;
    let span = first.span(0..first.text().len());
    let mut objects = Objects::new(metamodels, span.clone())?;
    sources.iter().try_for_each(|source| add_source(&mut objects, source))?;
    Ok(Resolver::new(objects, Reach::Given).add_edges()?.finish(None, None, span))
}

fn add_source(objects: &mut Objects, source: &Arc<Source>) -> Result<()> {
    let tree = source.text().trim_start().starts_with('<').then(|| xml::parse(source)).transpose()?;
    match tree.filter(|tree| xmi::is_plain_emf(tree.root())) {
        Some(tree) => objects.add_file(tree.root()),
        None => Err(Diagnostic::new(format!("{} is not plain EMF XMI", source.name()))
            .hint("only EMF files are read together; give any other model alone")),
    }
}
