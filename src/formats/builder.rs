//! Builds a graph of any metamodel, for the readers of RON, JSON, GraphML, PNML and EMF. Each error
//! points at the word that caused it.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Metamodels, Model, file_stem, ids, json};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::graph::{AttributeId, Element, Graph, Kind, Metamodel, NodeId, Origin, Text, Value};
use crate::notation;

/// A name or a value, and where it is written.
#[derive(Clone)]
pub(super) struct Word<'a> {
    pub text: Cow<'a, str>,
    pub span: Span,
}

impl<'a> Word<'a> {
    pub fn new(text: impl Into<Cow<'a, str>>, span: Span) -> Self {
        Self { text: text.into(), span }
    }

    fn blame<T>(&self, result: Result<T>) -> Result<T> {
        result.map_err(|error| error.at(self.span.clone()))
    }
}

pub(super) fn check_version(version: &Word<'_>) -> Result<()> {
    notation::check_version(&version.text, version.span.clone())
}

pub(super) struct Builder {
    graph: Graph,
    kind: String,
    by_id: FxHashMap<Text, Element>,
    /// These get their ids last, so that a made-up one never displaces one in the file.
    nameless: Vec<(Element, Span)>,
    /// The attributes that the newest element was given.
    given: Vec<AttributeId>,
}

impl Builder {
    /// With no `names`, the metamodel is the one that the caller expects.
    pub fn new(metamodels: Metamodels<'_>, names: &[&str], span: Span) -> Result<Self> {
        let metamodel = metamodels(names).map_err(|error| error.at(span))?;
        let kind = names.first().copied().or(metamodel.names().first().map(String::as_str)).unwrap_or("").to_owned();
        let graph = Graph::new(&metamodel);
        Ok(Self { graph, kind, by_id: FxHashMap::default(), nameless: Vec::new(), given: Vec::new() })
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    pub fn graph_mut(&mut self) -> &mut Graph {
        &mut self.graph
    }

    pub fn metamodel(&self) -> &Arc<Metamodel> {
        self.graph.metamodel()
    }

    pub fn add_node(&mut self, ty: &Word<'_>) -> Result<NodeId> {
        self.given.clear();
        ty.blame(self.metamodel().node_type(&ty.text).and_then(|ty| self.graph.add_node(ty)))
    }

    pub fn add_edge(&mut self, from: NodeId, ty: &Word<'_>, to: NodeId) -> Result<Element> {
        self.given.clear();
        ty.blame(self.metamodel().edge_type(&ty.text).and_then(|ty| self.graph.add_edge(from, ty, to))).map(Into::into)
    }

    pub fn find_node(&self, id: &str) -> Option<NodeId> {
        self.by_id.get(id)?.as_node()
    }

    pub fn node(&self, id: &Word<'_>) -> Result<NodeId> {
        self.find_node(&id.text).ok_or_else(|| {
            let nodes = self.by_id.iter().filter(|(_, element)| element.as_node().is_some());
            id.span.error(format!("unknown node `{}`", id.text)).suggest(&id.text, nodes.map(|(id, _)| id.as_str()))
        })
    }

    /// Gives an element its id, which must be free, and its place.
    pub fn identify(&mut self, element: Element, id: &Word<'_>, span: Span) -> Result<()> {
        match self.by_id.get(&*id.text) {
            Some(&first) => Err(ids::used_twice(&id.text, &id.span, self.graph.span(first))),
            None if id.text.is_empty() => Err(id.span.error("this id is empty").hint("give the element a name here")),
            None => {
                self.identify_if_free(element, Some(&id.text), span);
                Ok(())
            }
        }
    }

    /// For ids that the format lets a file leave out or repeat.
    pub fn identify_if_free(&mut self, element: Element, id: Option<&str>, span: Span) {
        match id.filter(|&id| !id.is_empty() && !self.by_id.contains_key(id)).map(Text::from) {
            Some(id) => {
                self.by_id.insert(id.clone(), element);
                self.graph.set_origin(element, Origin { id, span });
            }
            None => self.nameless.push((element, span)),
        }
    }

    /// Sets an attribute of the newest element to the value written at `span`.
    pub fn set(&mut self, element: Element, name: &Word<'_>, value: Value, span: Span) -> Result<()> {
        let attribute = name.blame(self.graph.declaration(element).attribute(&name.text))?.id;
        if self.given.contains(&attribute) {
            return Err(name.span.error(format!("attribute `{}` is given twice", name.text)));
        }
        self.given.push(attribute);
        self.graph.set_value(element, attribute, value).map(drop).map_err(|error| error.at(span))
    }

    /// The same for XML, where every value is text and the attribute's kind says how to read it.
    pub fn set_from_text(&mut self, element: Element, name: &Word<'_>, written: &Word<'_>) -> Result<()> {
        let kind = &name.blame(self.graph.declaration(element).attribute(&name.text))?.kind;
        let value = parse(kind, &written.text).map_err(|example| {
            Diagnostic::new(format!("attribute `{}` holds {kind}, but was given `{}`", name.text, written.text))
                .hint(format!("write {example}"))
        });
        self.set(element, name, written.blame(value)?, written.span.clone())
    }

    /// The name defaults to the file's, and the id to the name.
    pub fn finish(mut self, name: Option<String>, id: Option<String>, span: Span) -> Model {
        for (element, span) in self.nameless {
            let id = ids::made_up(element, |id| self.by_id.contains_key(id));
            self.graph.set_origin(element, Origin { id, span });
        }
        let name = name.unwrap_or_else(|| file_stem(&span.source));
        let id = id.unwrap_or_else(|| name.clone());
        Model { id, name, kind: self.kind, graph: self.graph, span, ignored: Vec::new() }
    }
}

/// The value, or else what should have been written.
fn parse(kind: &Kind, text: &str) -> Result<Value, &'static str> {
    match kind {
        Kind::Text | Kind::OneOf(_) => Ok(text.into()),
        Kind::Bool => match text.trim() {
            "true" | "True" | "1" => Ok(true.into()),
            "false" | "False" | "0" => Ok(false.into()),
            _ => Err("`true` or `false`"),
        },
        Kind::Int => text.trim().parse().map(Value::Int).or(Err("a whole number that fits in 64 bits")),
        Kind::Float => text.trim().parse().map(Value::Float).or(Err("a number such as `1.5`")),
        Kind::List => json::parse_value(text).or(Err(r#"a JSON array such as `[1, "a"]`"#)),
    }
}
