//! The shape of a model file.

use std::fmt;

use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::graph::Value;
use crate::notation::{Entries, Located, Name};

pub(super) type Attributes = Entries<Located<Value>>;

#[derive(Deserialize)]
#[serde(rename = "Model", deny_unknown_fields)]
pub(super) struct ModelSyntax {
    pub version: Located<u32>,
    pub id: Option<String>,
    pub name: Option<String>,
    pub metamodel: Located<Vec<String>>,
    #[serde(default)]
    pub nodes: Entries<Located<NodeSyntax>>,
    #[serde(default)]
    pub edges: Entries<EdgeSyntax>,
}

pub(super) enum NodeSyntax {
    Bare(String),
    Attributed(Name, Attributes),
}

pub(super) struct EdgeSyntax {
    pub source: Name,
    pub ty: Name,
    pub target: Name,
    pub attributes: Attributes,
}

// Written out because an untagged enum would lose the real error, and a tuple has no optional part.
impl<'de> Deserialize<'de> for NodeSyntax {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NodeVisitor)
    }
}

struct NodeVisitor;

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = NodeSyntax;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"a node such as "Type" or ("Type", { "attribute": value })"#)
    }

    fn visit_str<E>(self, ty: &str) -> Result<NodeSyntax, E> {
        Ok(NodeSyntax::Bare(ty.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut parts: A) -> Result<NodeSyntax, A::Error> {
        let ty = parts.next_element()?.ok_or_else(|| de::Error::invalid_length(0, &self))?;
        Ok(NodeSyntax::Attributed(ty, parts.next_element()?.unwrap_or_default()))
    }
}

impl<'de> Deserialize<'de> for EdgeSyntax {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_tuple(4, EdgeVisitor)
    }
}

struct EdgeVisitor;

impl<'de> Visitor<'de> for EdgeVisitor {
    type Value = EdgeSyntax;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"an edge such as ("source", "Type", "target")"#)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut parts: A) -> Result<EdgeSyntax, A::Error> {
        let mut name = |index| parts.next_element()?.ok_or_else(|| de::Error::invalid_length(index, &self));
        let (source, ty, target) = (name(0)?, name(1)?, name(2)?);
        Ok(EdgeSyntax { source, ty, target, attributes: parts.next_element()?.unwrap_or_default() })
    }
}
