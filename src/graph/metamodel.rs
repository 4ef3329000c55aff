//! The types of a graph, interned into tables that the store and the matcher index directly.

use rustc_hash::FxHashMap;

use super::{Direction, Kind, Look, Value};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::notation::Code;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeId(pub(super) u16);

impl TypeId {
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// An attribute name. Types that share the name share the id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AttributeId(pub(super) u16);

impl AttributeId {
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// Where a node keeps the edges of one type that leave it, or that enter it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Port {
    /// Its row in `Metamodel::lists`.
    row: u32,
    pub direction: Direction,
}

impl Port {
    #[inline]
    pub(super) fn cell(self, node_type: TypeId) -> usize {
        self.row as usize + node_type.index()
    }
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub id: AttributeId,
    pub name: String,
    pub kind: Kind,
    pub default: Value,
}

impl Attribute {
    /// The value as this attribute holds it.
    #[inline]
    pub fn admit(&self, value: Value) -> Result<Value> {
        self.kind.admit(value).map_err(|value| self.refusal(&value))
    }

    #[cold]
    fn refusal(&self, value: &Value) -> Diagnostic {
        Diagnostic::new(format!(
            "attribute `{}` holds {}, but was given the {} `{value}`",
            self.name,
            self.kind,
            value.kind_name()
        ))
    }
}

/// How many edges of a type one node may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Multiplicity {
    pub min: u32,
    pub max: Option<u32>,
}

impl Multiplicity {
    pub const ANY: Self = Self { min: 0, max: None };

    pub fn allows(self, count: usize) -> bool {
        count >= self.min as usize && self.max.is_none_or(|max| count <= max as usize)
    }
}

impl std::fmt::Display for Multiplicity {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.max {
            Some(max) if max == self.min => write!(f, "exactly {max}"),
            Some(max) => write!(f, "{} to {max}", self.min),
            None => write!(f, "at least {}", self.min),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct End {
    /// None admits any node.
    pub node_type: Option<TypeId>,
    pub multiplicity: Multiplicity,
}

#[derive(Clone, Debug)]
pub(crate) struct Constraint {
    pub message: String,
    pub code: Code,
}

#[derive(Clone, Debug)]
pub struct Type {
    pub name: String,
    /// What messages call an element of this type.
    pub noun: String,
    pub is_abstract: bool,
    /// Whether a comparison sees the steps of its nodes, by their names.
    pub is_observable: bool,
    /// This type and all that it extends.
    pub ancestors: Vec<TypeId>,
    /// Inherited ones first.
    pub attributes: Vec<Attribute>,
    /// The source and the target of an edge type; None for a node type.
    pub ends: Option<[End; 2]>,
    pub look: Look,
    pub span: Span,
    pub(crate) constraints: Vec<Constraint>,
    /// How many edge lists a node of this type has.
    pub(super) list_count: u16,
}

impl Type {
    pub fn is_edge(&self) -> bool {
        self.ends.is_some()
    }

    /// The attribute, or an error that suggests one.
    pub fn attribute(&self, name: &str) -> Result<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name).ok_or_else(|| {
            Diagnostic::new(format!("type `{}` has no attribute `{name}`", self.name))
                .suggest(name, self.attributes.iter().map(|attribute| attribute.name.as_str()))
        })
    }
}

pub(super) const ABSENT: u16 = u16::MAX;

/// The node and edge types of one or more metamodel files.
#[derive(Clone, Debug)]
pub struct Metamodel {
    pub(super) names: Vec<String>,
    pub(super) types: Vec<Type>,
    pub(super) by_name: FxHashMap<String, TypeId>,
    pub(super) attribute_names: Vec<String>,

    /// By type, then by the type that it may extend.
    pub(super) extends: Vec<bool>,
    /// By type, then by attribute: its place in the element's row of values, or `ABSENT`.
    pub(super) columns: Vec<u16>,
    /// By edge type, direction and node type: which of the node's lists holds such edges, or `ABSENT`
    /// if it may have none. Edge types with a common ancestor are a family, and share their lists.
    pub(super) lists: Vec<u16>,
    /// The edge types that extend no other.
    pub(super) families: Vec<TypeId>,
}

impl Metamodel {
    /// The names of the metamodels that were combined into this one.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn types(&self) -> impl Iterator<Item = (TypeId, &Type)> {
        (0..).map(TypeId).zip(&self.types)
    }

    pub fn find(&self, name: &str) -> Option<TypeId> {
        self.by_name.get(name).copied()
    }

    /// The node type, or an error that suggests one.
    pub fn node_type(&self, name: &str) -> Result<TypeId> {
        self.lookup(name, Some(false))
    }

    /// The edge type, or an error that suggests one.
    pub fn edge_type(&self, name: &str) -> Result<TypeId> {
        self.lookup(name, Some(true))
    }

    /// The node or edge type, or an error that suggests one.
    pub fn any_type(&self, name: &str) -> Result<TypeId> {
        self.lookup(name, None)
    }

    fn lookup(&self, name: &str, edge: Option<bool>) -> Result<TypeId> {
        let fits = |ty: &Type| edge.is_none_or(|edge| ty.is_edge() == edge);
        let wanted = edge.map_or("type", |edge| if edge { "edge type" } else { "node type" });
        match self.find(name) {
            Some(id) if fits(&self[id]) => Ok(id),
            found => Err(Diagnostic::new(match found {
                Some(_) => format!("`{name}` is no {wanted}"),
                None => format!("unknown {wanted} `{name}`"),
            })
            .suggest(name, self.types.iter().filter(|ty| fits(ty)).map(|ty| ty.name.as_str()))),
        }
    }

    pub(crate) fn abstract_type_error(&self, ty: TypeId) -> Diagnostic {
        let concrete = self.subtypes(ty).map(|id| &self[id]).filter(|ty| !ty.is_abstract);
        Diagnostic::new(format!("type `{}` is abstract, so it cannot be created", self[ty].name))
            .suggest("", concrete.map(|ty| ty.name.as_str()))
    }

    pub fn attributes(&self) -> impl Iterator<Item = (AttributeId, &str)> {
        (0..).map(AttributeId).zip(self.attribute_names.iter().map(String::as_str))
    }

    pub fn attribute_id(&self, name: &str) -> Option<AttributeId> {
        self.attributes().find(|&(_, known)| known == name).map(|(id, _)| id)
    }

    pub fn attribute_name(&self, id: AttributeId) -> &str {
        &self.attribute_names[id.index()]
    }

    #[inline]
    pub fn is_a(&self, ty: TypeId, ancestor: TypeId) -> bool {
        self.extends[ty.index() * self.types.len() + ancestor.index()]
    }

    /// `ancestor` and every type that extends it.
    pub fn subtypes(&self, ancestor: TypeId) -> impl Iterator<Item = TypeId> + '_ {
        self.types().map(|(id, _)| id).filter(move |&id| self.is_a(id, ancestor))
    }

    /// Whether one element can be of both types. None stands for any type.
    pub fn overlap(&self, a: Option<TypeId>, b: Option<TypeId>) -> bool {
        a.zip(b).is_none_or(|(a, b)| self.subtypes(a).any(|ty| self.is_a(ty, b)))
    }

    #[inline]
    pub(crate) fn column(&self, ty: TypeId, attribute: AttributeId) -> Option<usize> {
        let column = self.columns[ty.index() * self.attribute_names.len() + attribute.index()];
        (column != ABSENT).then_some(column.into())
    }

    #[inline]
    pub(crate) fn port(&self, edge_type: TypeId, direction: Direction) -> Port {
        Port { row: (u32::from(edge_type.0) * 2 + direction as u32) * self.types.len() as u32, direction }
    }

    pub(crate) fn same_family(&self, a: TypeId, b: TypeId) -> bool {
        self.families.iter().any(|&family| self.is_a(a, family) && self.is_a(b, family))
    }

    /// Whether every edge in this type's lists is of this type.
    pub(crate) fn heads_family(&self, edge_type: TypeId) -> bool {
        self[edge_type].ancestors.len() == 1
    }

    #[inline]
    pub(super) fn list(&self, node_type: TypeId, port: Port) -> Option<usize> {
        let list = self.lists[port.cell(node_type)];
        (list != ABSENT).then_some(list.into())
    }

    /// The type that an edge type demands of the node that it leaves (`Out`) or enters (`In`).
    #[inline]
    pub fn end_type(&self, edge_type: TypeId, direction: Direction) -> Option<TypeId> {
        self[edge_type].ends.and_then(|ends| ends[direction as usize].node_type)
    }
}

impl std::ops::Index<TypeId> for Metamodel {
    type Output = Type;

    #[inline]
    fn index(&self, id: TypeId) -> &Type {
        &self.types[id.index()]
    }
}
