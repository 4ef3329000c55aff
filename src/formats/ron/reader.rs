//! Builds the graph that a model file describes.

use std::sync::Arc;

use super::syntax::{Attributes, EdgeSyntax, ModelSyntax, NodeSyntax};
use crate::diagnostic::{Result, Source, Span};
use crate::formats::builder::{Builder, Word};
use crate::formats::{Metamodels, Model};
use crate::graph::Element;
use crate::notation::{self, Located, Name};

pub fn read(source: &Arc<Source>, metamodels: Metamodels<'_>) -> Result<Model> {
    let file = notation::parse(source, |file: &ModelSyntax| &file.version)?;
    let names: Vec<&str> = file.metamodel.iter().map(String::as_str).collect();
    let names_span = file.metamodel.span(source);
    if names.is_empty() {
        return Err(names_span.error("the model names no metamodel").hint(r#"write `metamodel: ["activity"]`"#));
    }
    let mut reader = Reader { source, builder: Builder::new(metamodels, &names, names_span)? };
    for (id, node) in file.nodes.iter() {
        reader.add_node(id, node)?;
    }
    for (id, edge) in file.edges.iter() {
        reader.add_edge(id, edge)?;
    }
    Ok(reader.builder.finish(file.name, file.id, source.span(0..source.text().len())))
}

struct Reader<'a> {
    source: &'a Arc<Source>,
    builder: Builder,
}

impl Reader<'_> {
    fn word<'n>(&self, name: &'n Name) -> Word<'n> {
        Word::new(name.as_str(), name.span(self.source))
    }

    fn add_node(&mut self, id: &Name, syntax: &Located<NodeSyntax>) -> Result<()> {
        let whole = syntax.span(self.source);
        let (ty, attributes) = match &**syntax {
            NodeSyntax::Bare(ty) => (Word::new(ty, whole.clone()), &Attributes::default()),
            NodeSyntax::Attributed(ty, attributes) => (self.word(ty), attributes),
        };
        let node = self.builder.add_node(&ty)?;
        self.describe(node.into(), id, &whole, attributes)
    }

    fn add_edge(&mut self, id: &Name, syntax: &EdgeSyntax) -> Result<()> {
        let [from, ty, to] = [&syntax.source, &syntax.ty, &syntax.target].map(|name| self.word(name));
        let edge = self.builder.add_edge(self.builder.node(&from)?, &ty, self.builder.node(&to)?)?;
        self.describe(edge, id, &to.span, &syntax.attributes)
    }

    /// Gives a new element its attributes, and an origin that runs from its id to the end of `last`.
    fn describe(&mut self, element: Element, id: &Name, last: &Span, attributes: &Attributes) -> Result<()> {
        let id = self.word(id);
        self.builder.identify(element, &id, self.source.span(id.span.range.start..last.range.end))?;
        attributes.iter().try_for_each(|(name, value)| {
            self.builder.set(element, &self.word(name), (**value).clone(), value.span(self.source))
        })
    }
}
