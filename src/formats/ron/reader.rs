//! Builds the graph that a model file describes.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::syntax::{Attributes, EdgeSyntax, ModelSyntax, NodeSyntax};
use crate::diagnostic::{Result, Source, Span};
use crate::formats::{Metamodels, Model, file_stem};
use crate::graph::{Element, Graph, NodeId, Origin};
use crate::notation::{self, Located, Name};

pub fn read(source: &Arc<Source>, metamodels: Metamodels<'_>) -> Result<Model> {
    let file = notation::parse(source, |file: &ModelSyntax| &file.version)?;
    let names: Vec<&str> = file.metamodel.iter().map(String::as_str).collect();
    let names_span = file.metamodel.span(source);
    let Some(&kind) = names.first() else {
        return Err(names_span.error("the model names no metamodel").hint(r#"write `metamodel: ["activity"]`"#));
    };
    let metamodel = metamodels(&names).map_err(|error| error.at(names_span))?;

    let mut reader = Reader { source, graph: Graph::new(&metamodel), by_id: FxHashMap::default() };
    for (id, node) in file.nodes.iter() {
        reader.add_node(id, node)?;
    }
    for (id, edge) in file.edges.iter() {
        reader.add_edge(id, edge)?;
    }

    let name = file.name.clone().unwrap_or_else(|| file_stem(source));
    Ok(Model {
        id: file.id.clone().unwrap_or_else(|| name.clone()),
        name,
        kind: kind.to_owned(),
        graph: reader.graph,
        span: source.span(0..source.text().len()),
        ignored: Vec::new(),
    })
}

struct Reader<'a> {
    source: &'a Arc<Source>,
    graph: Graph,
    /// Nodes and edges share their ids, so that an id in a report names one thing.
    by_id: FxHashMap<&'a str, (Element, &'a Name)>,
}

impl<'a> Reader<'a> {
    fn add_node(&mut self, id: &'a Name, syntax: &Located<NodeSyntax>) -> Result<()> {
        let whole = syntax.span(self.source);
        let (ty, type_span, attributes) = match &**syntax {
            NodeSyntax::Bare(ty) => (ty.as_str(), whole.clone(), &Attributes::default()),
            NodeSyntax::Attributed(ty, attributes) => (ty.as_str(), ty.span(self.source), attributes),
        };
        let node = self.graph.metamodel().node_type(ty).and_then(|ty| self.graph.add_node(ty));
        self.describe(node.map_err(|error| error.at(type_span))?.into(), id, &whole, attributes)
    }

    fn add_edge(&mut self, id: &'a Name, syntax: &EdgeSyntax) -> Result<()> {
        let (from, to) = (self.node(&syntax.source)?, self.node(&syntax.target)?);
        let edge = self.graph.metamodel().edge_type(&syntax.ty).and_then(|ty| self.graph.add_edge(from, ty, to));
        let edge = edge.map_err(|error| error.at(syntax.ty.span(self.source)))?;
        self.describe(edge.into(), id, &syntax.target.span(self.source), &syntax.attributes)
    }

    fn node(&self, id: &Name) -> Result<NodeId> {
        self.by_id.get(id.as_str()).and_then(|(element, _)| element.as_node()).ok_or_else(|| {
            let nodes = self.by_id.iter().filter(|(_, (element, _))| element.as_node().is_some());
            id.span(self.source).error(format!("unknown node `{}`", **id)).suggest(id, nodes.map(|(&id, _)| id))
        })
    }

    /// Gives a new element its attributes, and an origin that runs from its id to the end of `last`.
    fn describe(&mut self, element: Element, id: &'a Name, last: &Span, attributes: &Attributes) -> Result<()> {
        let id_span = id.span(self.source);
        if let Some((_, first)) = self.by_id.insert(id, (element, id)) {
            return Err(id_span
                .error(format!("the id `{}` is used twice", **id))
                .hint(format!("its first use is on line {}", first.span(self.source).line())));
        }
        for (index, (name, value)) in attributes.iter().enumerate() {
            if attributes[..index].iter().any(|(earlier, _)| **earlier == **name) {
                return Err(name.span(self.source).error(format!("attribute `{}` is given twice", **name)));
            }
            let attribute = self.graph.declaration(element).attribute(name);
            let attribute = attribute.map_err(|error| error.at(name.span(self.source)))?.id;
            let set = self.graph.set_value(element, attribute, (**value).clone());
            set.map_err(|error| error.at(value.span(self.source)))?;
        }
        let span = self.source.span(id_span.range.start..last.range.end);
        self.graph.set_origin(element, Origin { id: id.as_str().into(), span });
        Ok(())
    }
}
