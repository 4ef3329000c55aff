//! A change to a graph, in the terms of UML and of one XMI document.

use std::cell::RefCell;
use std::hash::BuildHasher;
use std::sync::Arc;

use fastrand::Rng;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Change, Revision};
use crate::diagnostic::{Diagnostic, Result, Source};
use crate::formats::xml::{Document, Xml};
use crate::graph::{Direction, EdgeId, Element, Graph, NodeId};

/// The nodes that can be written. Each is named as in the metamodel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Merge,
    Join,
    FlowFinal,
}

impl Kind {
    fn of(graph: &Graph, node: NodeId) -> Result<Self> {
        let ty = graph.declaration(node);
        let kind = [Self::Merge, Self::Join, Self::FlowFinal].into_iter().find(|kind| format!("{kind:?}") == ty.name);
        kind.ok_or_else(|| Diagnostic::new(format!("regraft cannot write a new {} into XMI", ty.noun)))
    }

    pub fn metaclass(self) -> String {
        format!("{self:?}Node")
    }
}

pub(super) struct NewNode<'a> {
    pub id: String,
    pub kind: Kind,
    /// A node of the file that it leads to or comes from. It goes wherever that one is.
    pub beside: Xml<'a>,
}

/// A flow that is new, or that has a new target.
pub(super) struct Flow<'a> {
    pub id: String,
    pub ends: [String; 2],
    pub metaclass: &'static str,
    /// The element and its old target, unless it is new.
    pub old: Option<[Xml<'a>; 2]>,
    /// A node of the file at or near one of its ends.
    pub beside: Xml<'a>,
}

pub(super) struct Plan<'a> {
    pub document: &'a Document<'a>,
    pub nodes: Vec<NewNode<'a>>,
    pub retyped: Vec<(Xml<'a>, Kind)>,
    pub flows: Vec<Flow<'a>>,
    random: RefCell<Rng>,
}

/// The text that holds the changed nodes, which is not the model's own if they are in an activity that it calls.
pub(super) fn source_of(Revision { graph, changes }: &Revision) -> Option<Arc<Source>> {
    changes.iter().find_map(|change| {
        let origin = match *change {
            Change::Retyped(node) => graph.origin(node),
            Change::Redirected { old, .. } => graph.origin(old),
            Change::Added(element) => graph.origin(graph.source(element.as_edge()?)),
            Change::Other(element) => graph.origin(element),
        };
        Some(Arc::clone(&origin?.span.source))
    })
}

impl<'a> Plan<'a> {
    pub fn new(document: &'a Document<'a>, Revision { graph, changes }: &Revision) -> Result<Self> {
        if document.root.attribute("xmi.version").is_some() {
            return Err(Diagnostic::new("regraft does not write XMI 1.x"));
        }
        // Seeded by the text, so that ids differ from file to file and yet are the same on every run.
        let random = Rng::with_seed(FxBuildHasher.hash_one(document.root.source().text())).into();
        let mut plan = Self { document, nodes: Vec::new(), retyped: Vec::new(), flows: Vec::new(), random };
        let mut new_nodes = FxHashMap::default();
        for change in changes {
            match *change {
                Change::Added(Element::Node(node)) => {
                    let beside = plan.element(graph, nearest_old(graph, node)?)?;
                    new_nodes.insert(node, plan.nodes.len());
                    plan.nodes.push(NewNode { id: plan.fresh_id(beside), kind: Kind::of(graph, node)?, beside });
                }
                Change::Retyped(node) => plan.retyped.push((plan.element(graph, node)?, Kind::of(graph, node)?)),
                // A new node joins the groups of the one beside it.
                Change::Added(Element::Edge(edge)) if !is_flow(graph, edge) => {
                    if !new_nodes.contains_key(&graph.source(edge)) {
                        return Err(cannot_write(graph, edge.into()));
                    }
                }
                Change::Added(Element::Edge(edge)) => plan.add_flow(graph, edge, None, &new_nodes)?,
                Change::Redirected { old, new } => plan.add_flow(graph, new, Some(old), &new_nodes)?,
                Change::Other(element) => return Err(cannot_write(graph, element)),
            }
        }
        Ok(plan)
    }

    fn element(&self, graph: &Graph, element: impl Into<Element>) -> Result<Xml<'a>> {
        let element = element.into();
        let found = graph.origin(element).and_then(|origin| self.document.find(&origin.id));
        found.ok_or_else(|| Diagnostic::new(format!("the file has no id for `{}`", graph.title(element))))
    }

    fn add_flow(
        &mut self,
        graph: &Graph,
        edge: EdgeId,
        old: Option<EdgeId>,
        new_nodes: &FxHashMap<NodeId, usize>,
    ) -> Result<()> {
        let end = |node| match new_nodes.get(&node) {
            Some(&at) => Ok((self.nodes[at].id.clone(), self.nodes[at].beside)),
            None => self.element(graph, node).map(|element| (id(element).to_owned(), element)),
        };
        let ((source, beside), (target, _)) = (end(graph.source(edge))?, end(graph.target(edge))?);
        let old = match old {
            Some(old) => Some([self.element(graph, old)?, self.element(graph, graph.target(old))?]),
            None => None,
        };
        let id = old.map_or_else(|| self.fresh_id(beside), |[element, _]| id(element).to_owned());
        let metaclass = if graph.declaration(edge).name == "ObjectFlow" { "ObjectFlow" } else { "ControlFlow" };
        self.flows.push(Flow { id, ends: [source, target], metaclass, old, beside });
        Ok(())
    }

    /// Enterprise Architect reads a GUID out of each id.
    pub fn fresh_id(&self, like: Xml<'_>) -> String {
        let mut random = self.random.borrow_mut();
        loop {
            let mut digits = |count| (0..count).map(|_| random.digit(16)).collect::<String>();
            let fresh = match id(like).starts_with("EAID_") {
                true => format!("EAID_{}", [8, 4, 4, 4, 12].map(&mut digits).join("_").to_uppercase()),
                false => format!("_regraft_{}", digits(16)),
            };
            if self.document.find(&fresh).is_none() {
                return fresh;
            }
        }
    }

    pub fn new_flows(&self) -> impl Iterator<Item = &Flow<'a>> {
        self.flows.iter().filter(|flow| flow.old.is_none())
    }

    /// The flows that leave a node, for side 0, or that enter it, for side 1.
    pub fn flows_at<'p>(&'p self, node: &'p str, side: usize) -> impl Iterator<Item = &'p Flow<'a>> {
        self.flows.iter().filter(move |flow| flow.ends[side] == node)
    }
}

pub(super) fn id(element: Xml<'_>) -> &str {
    element.id().unwrap_or("")
}

fn is_flow(graph: &Graph, edge: EdgeId) -> bool {
    graph.metamodel().edge_type("Flow").is_ok_and(|flow| graph.is_a(edge, flow))
}

fn cannot_write(graph: &Graph, element: Element) -> Diagnostic {
    Diagnostic::new(format!("regraft cannot write this change to {} into XMI", graph.describe(element)))
}

/// Follows the flows from a new node to one that is in the file: forwards, or else backwards.
fn nearest_old(graph: &Graph, node: NodeId) -> Result<NodeId> {
    let along = |direction: Direction| {
        let next = move |&node: &NodeId| {
            let flow = graph.all_edges_at(node, direction).find(|&edge| is_flow(graph, edge))?;
            Some(graph.end(flow, direction.reverse()))
        };
        std::iter::successors(Some(node), next).take(graph.node_count()).find(|&node| graph.origin(node).is_some())
    };
    along(Direction::Out).or_else(|| along(Direction::In)).ok_or_else(|| cannot_write(graph, node.into()))
}
