//! Builds a graph of the `activity` metamodel, for the readers of XMI and PlantUML.

use std::sync::Arc;

use super::{Ignored, Metamodels, Model, file_stem};
use crate::diagnostic::{Result, Span};
use crate::graph::{AttributeId, EdgeId, Element, Graph, Metamodel, NodeId, Origin, TypeId, Value};

const METAMODEL: &str = "activity";

/// A node type of the metamodel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NodeKind<'a> {
    Action,
    Call,
    Send,
    Accept,
    Timer,
    Raise,
    /// Holds its `kind`.
    Structured(&'static str),
    /// Holds its `mode`.
    Expansion(&'static str),
    Initial,
    Fork,
    Join,
    OrJoin,
    Decision,
    Merge,
    ActivityFinal,
    FlowFinal,
    Object,
    DataStore,
    InputParameter,
    OutputParameter,
    InputPin,
    OutputPin,
    Activity,
    Region,
    Partition,
    Variable,
    Timing,
    /// Bears on behaviour but has no type here. Holds what UML calls it.
    Other(&'a str),
}

impl NodeKind<'_> {
    fn type_name(self) -> &'static str {
        match self {
            Self::Action => "Action",
            Self::Call => "Call",
            Self::Send => "Send",
            Self::Accept => "Accept",
            Self::Timer => "Timer",
            Self::Raise => "Raise",
            Self::Structured(_) => "Structured",
            Self::Expansion(_) => "Expansion",
            Self::Initial => "Initial",
            Self::Fork => "Fork",
            Self::Join => "Join",
            Self::OrJoin => "OrJoin",
            Self::Decision => "Decision",
            Self::Merge => "Merge",
            Self::ActivityFinal => "ActivityFinal",
            Self::FlowFinal => "FlowFinal",
            Self::Object => "Object",
            Self::DataStore => "DataStore",
            Self::InputParameter => "InputParameter",
            Self::OutputParameter => "OutputParameter",
            Self::InputPin => "InputPin",
            Self::OutputPin => "OutputPin",
            Self::Activity => "Activity",
            Self::Region => "Region",
            Self::Partition => "Partition",
            Self::Variable => "Variable",
            Self::Timing => "Timing",
            Self::Other(_) => "Other",
        }
    }

    pub fn is_action(self) -> bool {
        matches!(self, Self::Action | Self::Call | Self::Send | Self::Accept | Self::Timer | Self::Raise)
            || self.has_contents()
    }

    pub fn has_contents(self) -> bool {
        matches!(self, Self::Structured(_) | Self::Expansion(_))
    }

    pub fn is_pin(self) -> bool {
        matches!(self, Self::InputPin | Self::OutputPin)
    }

    pub fn holds_data(self) -> bool {
        matches!(self, Self::Object | Self::DataStore | Self::InputParameter | Self::OutputParameter) || self.is_pin()
    }
}

/// An edge that carries no tokens.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Link {
    PinOf,
    Calls,
    HandledBy,
    In,
    InRegion,
    InPartition,
}

impl Link {
    pub fn type_name(self) -> &'static str {
        match self {
            Self::PinOf => "PinOf",
            Self::Calls => "Calls",
            Self::HandledBy => "HandledBy",
            Self::In => "In",
            Self::InRegion => "InRegion",
            Self::InPartition => "InPartition",
        }
    }

    /// From a member to a group of this kind.
    pub fn into_group(group: NodeKind<'_>) -> Self {
        match group {
            NodeKind::Region => Self::InRegion,
            NodeKind::Partition => Self::InPartition,
            _ => Self::In,
        }
    }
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

    /// Of a pin or a parameter: whether tokens only leave it.
    pub fn only_gives(self) -> bool {
        self.incoming == 0 && self.outgoing > 0
    }

    pub fn only_takes(self) -> bool {
        self.incoming > 0 && self.outgoing == 0
    }

    /// For a pin that does not state its direction.
    pub fn pin(self) -> NodeKind<'static> {
        if self.only_gives() { NodeKind::OutputPin } else { NodeKind::InputPin }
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
    pub carries_data: bool,
}

impl Inscription<'_> {
    pub const NONE: Self = Self { name: "", guard: "", weight: 1, carries_data: false };
}

/// The metamodel's names, looked up once for a file.
pub(super) struct Vocabulary {
    metamodel: Arc<Metamodel>,
    flow: TypeId,
    object_flow: TypeId,
    name: AttributeId,
    guard: AttributeId,
    weight: AttributeId,
}

impl Vocabulary {
    pub fn new(metamodels: Metamodels<'_>) -> Result<Self> {
        let metamodel = metamodels(&[METAMODEL])?;
        let flow = metamodel.edge_type("Flow")?;
        Ok(Self {
            flow,
            object_flow: metamodel.edge_type("ObjectFlow")?,
            name: metamodel[flow].attribute("name")?.id,
            guard: metamodel[flow].attribute("guard")?.id,
            weight: metamodel[flow].attribute("weight")?.id,
            metamodel,
        })
    }
}

#[derive(Clone)]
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
        let node = self.model.graph.add_node(self.vocabulary.metamodel.node_type(kind.type_name())?)?;
        self.set_text(node.into(), self.vocabulary.name, name)?;
        match kind {
            NodeKind::Other(kind) | NodeKind::Structured(kind) => self.model.graph.set(node, "kind", kind)?,
            NodeKind::Expansion(mode) => self.model.graph.set(node, "mode", mode)?,
            _ => {}
        }
        self.model.graph.set_origin(node, origin);
        Ok(node)
    }

    pub fn add_variable(&mut self, name: &str, values: &str, initial: &str, origin: Origin) -> Result<NodeId> {
        let node = self.add_node(NodeKind::Variable, name, origin)?;
        self.model.graph.set(node, "values", values)?;
        self.model.graph.set(node, "initial", initial)?;
        Ok(node)
    }

    /// Says what a `Send` sends, which is the first of `signals`, or what an `Accept` takes.
    pub fn set_signals(&mut self, node: NodeId, kind: NodeKind<'_>, signals: &[impl AsRef<str>]) -> Result<()> {
        let mut signals = signals.iter().map(AsRef::as_ref);
        match kind {
            NodeKind::Send => self.model.graph.set(node, "signal", signals.next().unwrap_or("")),
            NodeKind::Accept => self.model.graph.set(node, "signals", signals.collect::<Value>()),
            _ => Ok(()),
        }
    }

    pub fn add_flow(&mut self, [from, to]: [NodeId; 2], written: Inscription<'_>, origin: Origin) -> Result<EdgeId> {
        let ty = if written.carries_data { self.vocabulary.object_flow } else { self.vocabulary.flow };
        let edge = self.model.graph.add_edge(from, ty, to)?;
        self.set_text(edge.into(), self.vocabulary.name, written.name)?;
        self.set_text(edge.into(), self.vocabulary.guard, written.guard)?;
        self.model.graph.set_value(edge, self.vocabulary.weight, written.weight.into())?;
        self.model.graph.set_origin(edge, origin);
        Ok(edge)
    }

    /// The link is a part of its source, as in `a.PinOf`.
    pub fn link(&mut self, from: NodeId, link: Link, to: NodeId) -> Result<()> {
        let graph = &mut self.model.graph;
        let edge = graph.add_edge(from, self.vocabulary.metamodel.edge_type(link.type_name())?, to)?;
        if let Some(origin) = graph.origin(from).map(|source| part_of(source, link.type_name())) {
            graph.set_origin(edge, origin);
        }
        Ok(())
    }

    /// The kind of a join with this specification.
    pub fn join_kind(&mut self, specification: &str, origin: impl FnOnce() -> Origin) -> NodeKind<'static> {
        let lower = specification.to_lowercase().replace("||", " or ").replace('|', " or ");
        let words = || lower.split([' ', '\t', '\n', '(', ')']).filter(|word| !word.is_empty());
        let is_operator =
            |word: &str| ["and", "not", "xor", "implies"].contains(&word) || word.contains(['&', '!', '=', '<', '>']);
        // Editors write "all edges" in each of these ways.
        if ["", "true", "and", "1"].contains(&lower.as_str()) {
            return NodeKind::Join;
        }
        if words().any(|word| word == "or") && !words().any(is_operator) {
            return NodeKind::OrJoin;
        }
        self.ignore(
            origin(),
            format!("the join specification `{specification}` is left out: the join waits for all its flows"),
        );
        NodeKind::Join
    }

    /// The number of tokens that a weight asks for. Editors write 0 by default, and mean 1; `*` takes what
    /// there is, so one will do.
    pub fn weight(&mut self, written: &str, origin: impl FnOnce() -> Origin) -> i64 {
        match written.parse::<u32>() {
            Ok(weight) => return weight.max(1).into(),
            Err(_) if ["", "*", "-1"].contains(&written) => {}
            Err(_) => self.ignore(origin(), format!("the weight `{written}` is no number of tokens, and is read as 1")),
        }
        1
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
