//! Typed attributed graphs and their metamodels. Knows no formalism.

mod id_set;
mod look;
mod metamodel;
mod metamodel_file;
mod provenance;
mod query;
mod store;
mod value;
mod visit;

use std::fmt;

pub(crate) use id_set::IdSet;
pub use look::{Line, Look, MARK_ATTRIBUTES, Shape};
pub(crate) use metamodel::Port;
pub use metamodel::{Attribute, AttributeId, End, Metamodel, Multiplicity, Type, TypeId};
pub(crate) use metamodel_file::BUILT_IN_PROPERTIES;
pub use metamodel_file::MetamodelFile;
pub use provenance::{Origin, TraceLink};
pub use query::single_spaced;
pub use store::Graph;
pub(crate) use store::{NO_EDGE, Rows};
pub use value::{Kind, Text, Value};

/// A lower id is an older node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(crate) u32);

/// A lower id is an older edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EdgeId(pub(crate) u32);

impl NodeId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl EdgeId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Element {
    Node(NodeId),
    Edge(EdgeId),
}

impl Element {
    /// 0 for a node or 1 for an edge, and the id.
    #[inline]
    pub(crate) fn split(self) -> (usize, u32) {
        match self {
            Self::Node(node) => (0, node.0),
            Self::Edge(edge) => (1, edge.0),
        }
    }

    pub fn as_node(self) -> Option<NodeId> {
        match self {
            Self::Node(node) => Some(node),
            Self::Edge(_) => None,
        }
    }

    pub fn as_edge(self) -> Option<EdgeId> {
        match self {
            Self::Node(_) => None,
            Self::Edge(edge) => Some(edge),
        }
    }
}

impl From<NodeId> for Element {
    fn from(node: NodeId) -> Self {
        Self::Node(node)
    }
}

impl From<EdgeId> for Element {
    fn from(edge: EdgeId) -> Self {
        Self::Edge(edge)
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Node(node) => write!(f, "n{}", node.0),
            Self::Edge(edge) => write!(f, "e{}", edge.0),
        }
    }
}

/// Which way an edge points, seen from one of its nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Out = 0,
    In = 1,
}

impl Direction {
    pub fn reverse(self) -> Self {
        match self {
            Self::Out => Self::In,
            Self::In => Self::Out,
        }
    }

    pub(crate) fn verb(self) -> &'static str {
        match self {
            Self::Out => "leave",
            Self::In => "enter",
        }
    }
}
