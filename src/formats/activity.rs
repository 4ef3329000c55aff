//! Builds a graph of the `activity` metamodel, for the readers of XMI and PlantUML.

use std::sync::Arc;

use super::{Ignored, Metamodels, Model, file_stem};
use crate::diagnostic::{Result, Span};
use crate::graph::{AttributeId, Element, Graph, Metamodel, NodeId, Origin, TypeId};

const METAMODEL: &str = "activity";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NodeKind<'a> {
    Action,
    Initial,
    Fork,
    Join,
    Decision,
    Merge,
    ActivityFinal,
    FlowFinal,
    /// Bears on behaviour but is not control flow. Holds what UML calls it.
    Other(&'a str),
}

/// The numbers of edges at a node, which tell its kind where a notation has one symbol for two.
#[derive(Clone, Copy, Default)]
pub(super) struct Degree {
    pub incoming: usize,
    pub outgoing: usize,
}

impl Degree {
    /// For each of the nodes `0..node_count`.
    pub fn count(node_count: usize, edges: impl Iterator<Item = [usize; 2]>) -> Vec<Self> {
        let mut degrees = vec![Self::default(); node_count];
        for [from, to] in edges {
            degrees[from].outgoing += 1;
            degrees[to].incoming += 1;
        }
        degrees
    }

    pub fn bar(self) -> NodeKind<'static> {
        if self.only_gathers() { NodeKind::Join } else { NodeKind::Fork }
    }

    pub fn diamond(self) -> NodeKind<'static> {
        if self.only_gathers() { NodeKind::Merge } else { NodeKind::Decision }
    }

    fn only_gathers(self) -> bool {
        self.incoming > 1 && self.outgoing <= 1
    }
}

/// The origin of something that an element of the file implies.
pub(super) fn part_of(whole: &Origin, part: &str) -> Origin {
    Origin { id: format!("{}.{part}", whole.id).into(), span: whole.span.clone() }
}

/// What is written on a flow.
#[derive(Clone, Copy)]
pub(super) struct Inscription<'a> {
    pub name: &'a str,
    pub guard: &'a str,
    pub weight: i64,
}

impl Inscription<'_> {
    pub const NONE: Self = Self { name: "", guard: "", weight: 1 };
}

/// The metamodel's names, looked up once for a file.
pub(super) struct Vocabulary {
    metamodel: Arc<Metamodel>,
    action: TypeId,
    initial: TypeId,
    fork: TypeId,
    join: TypeId,
    decision: TypeId,
    merge: TypeId,
    activity_final: TypeId,
    flow_final: TypeId,
    other: TypeId,
    flow: TypeId,
    name: AttributeId,
    kind: AttributeId,
    guard: AttributeId,
    weight: AttributeId,
}

impl Vocabulary {
    pub fn new(metamodels: Metamodels<'_>) -> Result<Self> {
        let metamodel = metamodels(&[METAMODEL])?;
        let (other, flow) = (metamodel.node_type("Other")?, metamodel.edge_type("Flow")?);
        Ok(Self {
            action: metamodel.node_type("Action")?,
            initial: metamodel.node_type("Initial")?,
            fork: metamodel.node_type("Fork")?,
            join: metamodel.node_type("Join")?,
            decision: metamodel.node_type("Decision")?,
            merge: metamodel.node_type("Merge")?,
            activity_final: metamodel.node_type("ActivityFinal")?,
            flow_final: metamodel.node_type("FlowFinal")?,
            other,
            flow,
            name: metamodel[other].attribute("name")?.id,
            kind: metamodel[other].attribute("kind")?.id,
            guard: metamodel[flow].attribute("guard")?.id,
            weight: metamodel[flow].attribute("weight")?.id,
            metamodel,
        })
    }

    fn node_type(&self, kind: NodeKind<'_>) -> TypeId {
        match kind {
            NodeKind::Action => self.action,
            NodeKind::Initial => self.initial,
            NodeKind::Fork => self.fork,
            NodeKind::Join => self.join,
            NodeKind::Decision => self.decision,
            NodeKind::Merge => self.merge,
            NodeKind::ActivityFinal => self.activity_final,
            NodeKind::FlowFinal => self.flow_final,
            NodeKind::Other(_) => self.other,
        }
    }
}

pub(super) struct Activity<'a> {
    vocabulary: &'a Vocabulary,
    pub model: Model,
}

impl<'a> Activity<'a> {
    pub fn new(vocabulary: &'a Vocabulary, name: &str, origin: Origin) -> Self {
        let model = Model {
            id: origin.id.to_string(),
            name: name.to_owned(),
            kind: METAMODEL.to_owned(),
            graph: Graph::new(&vocabulary.metamodel),
            span: origin.span,
            ignored: Vec::new(),
        };
        Self { vocabulary, model }
    }

    pub fn named_or_after_file(vocabulary: &'a Vocabulary, name: &str, origin: Origin) -> Self {
        let name = if name.is_empty() { &file_stem(&origin.span.source) } else { name };
        Self::new(vocabulary, name, origin)
    }

    pub fn add_node(&mut self, kind: NodeKind<'_>, name: &str, origin: Origin) -> Result<NodeId> {
        let node = self.model.graph.add_node(self.vocabulary.node_type(kind))?;
        self.set_text(node.into(), self.vocabulary.name, name)?;
        if let NodeKind::Other(kind) = kind {
            self.set_text(node.into(), self.vocabulary.kind, kind)?;
        }
        self.model.graph.set_origin(node, origin);
        Ok(node)
    }

    pub fn add_flow(&mut self, [from, to]: [NodeId; 2], written: Inscription<'_>, origin: Origin) -> Result<()> {
        let edge = self.model.graph.add_edge(from, self.vocabulary.flow, to)?;
        self.set_text(edge.into(), self.vocabulary.name, written.name)?;
        self.set_text(edge.into(), self.vocabulary.guard, written.guard)?;
        self.model.graph.set_value(edge, self.vocabulary.weight, written.weight.into())?;
        self.model.graph.set_origin(edge, origin);
        Ok(())
    }

    pub fn ignore(&mut self, origin: Origin, message: impl Into<String>) {
        self.model.ignored.push(Ignored::new(&origin.id, origin.span, message));
    }

    /// Most texts are empty, and then share the default instead of being allocated.
    fn set_text(&mut self, element: Element, attribute: AttributeId, text: &str) -> Result<()> {
        if !text.is_empty() {
            self.model.graph.set_value(element, attribute, text.into())?;
        }
        Ok(())
    }
}

impl Ignored {
    pub(super) fn new(id: &str, span: Span, message: impl Into<String>) -> Self {
        Self { id: id.to_owned(), message: message.into(), span }
    }
}
