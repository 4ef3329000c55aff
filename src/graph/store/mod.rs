//! Where nodes, edges and their attributes live.
//!
//! Ids count up and are never reused. So an id is also an age, which orders matches; a stale handle
//! is one whose record is dead; and a deleted element keeps its attributes for trace links and undo.

mod retype;

use std::sync::Arc;

pub(crate) use self::retype::Rows;
use super::metamodel::Port;
use super::provenance::Provenance;
use super::{AttributeId, Direction, EdgeId, Element, IdSet, Metamodel, NodeId, TypeId, Value};
use crate::diagnostic::{Diagnostic, Result};

/// This also keeps every index within 32 bits.
const MAX_BYTES: u64 = 4 << 30;

pub(crate) const NO_EDGE: EdgeId = EdgeId(u32::MAX);

#[derive(Clone, Debug)]
struct NodeRecord {
    ty: TypeId,
    alive: bool,
    /// Where its rows start in `Graph::lists` and `Graph::values`.
    lists: u32,
    values: u32,
}

/// The arrays are indexed by [`Direction`]: the source with its list, then the target with its.
#[derive(Clone, Debug)]
struct EdgeRecord {
    ty: TypeId,
    alive: bool,
    values: u32,
    ends: [NodeId; 2],
    next: [EdgeId; 2],
    previous: [EdgeId; 2],
}

/// Edges from the oldest to the newest. The `previous` of the first is the last.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EdgeList {
    pub first: EdgeId,
    pub length: u32,
}

const EMPTY_LIST: EdgeList = EdgeList { first: NO_EDGE, length: 0 };

/// A typed, attributed, directed multigraph. Every change takes constant time at any degree.
#[derive(Clone, Debug)]
pub struct Graph {
    metamodel: Arc<Metamodel>,
    nodes: Vec<NodeRecord>,
    edges: Vec<EdgeRecord>,
    lists: Vec<EdgeList>,
    values: Vec<Value>,
    /// By type: its living nodes, those of its subtypes included.
    members: Vec<IdSet>,
    node_count: usize,
    edge_count: usize,
    pub(super) provenance: Provenance,
}

impl Graph {
    pub fn new(metamodel: &Arc<Metamodel>) -> Self {
        Self {
            metamodel: Arc::clone(metamodel),
            nodes: Vec::new(),
            edges: Vec::new(),
            lists: Vec::new(),
            values: Vec::new(),
            members: vec![IdSet::default(); metamodel.types.len()],
            node_count: 0,
            edge_count: 0,
            provenance: Provenance::default(),
        }
    }

    #[inline]
    pub fn metamodel(&self) -> &Arc<Metamodel> {
        &self.metamodel
    }

    pub fn node_count(&self) -> usize {
        self.node_count
    }

    pub fn edge_count(&self) -> usize {
        self.edge_count
    }

    /// Above every node id, those of deleted nodes included.
    pub fn node_bound(&self) -> u32 {
        self.nodes.len() as u32
    }

    /// Above every edge id, those of deleted edges included.
    pub fn edge_bound(&self) -> u32 {
        self.edges.len() as u32
    }

    #[inline(always)]
    pub fn contains(&self, element: impl Into<Element>) -> bool {
        match element.into() {
            Element::Node(node) => self.nodes.get(node.index()).is_some_and(|record| record.alive),
            Element::Edge(edge) => self.edges.get(edge.index()).is_some_and(|record| record.alive),
        }
    }

    #[inline(always)]
    pub fn type_of(&self, element: impl Into<Element>) -> TypeId {
        self.row(element.into()).0
    }

    /// The node that an edge leaves (`Out`) or enters (`In`).
    #[inline]
    pub fn end(&self, edge: EdgeId, direction: Direction) -> NodeId {
        self.edges[edge.index()].ends[direction as usize]
    }

    #[inline(always)]
    fn row(&self, element: Element) -> (TypeId, usize) {
        match element {
            Element::Node(node) => (self.nodes[node.index()].ty, self.nodes[node.index()].values as usize),
            Element::Edge(edge) => (self.edges[edge.index()].ty, self.edges[edge.index()].values as usize),
        }
    }

    /// None if the element's type has no such attribute.
    #[inline(always)]
    pub fn value(&self, element: impl Into<Element>, attribute: AttributeId) -> Option<&Value> {
        let (ty, row) = self.row(element.into());
        Some(&self.values[row + self.metamodel.column(ty, attribute)?])
    }

    /// In the order of its type's attributes.
    pub fn values(&self, element: impl Into<Element>) -> &[Value] {
        let (ty, row) = self.row(element.into());
        &self.values[row..][..self.metamodel[ty].attributes.len()]
    }

    /// The caller must keep to the attributes' kinds.
    pub(super) fn values_mut(&mut self, element: Element) -> &mut [Value] {
        let (ty, row) = self.row(element);
        &mut self.values[row..][..self.metamodel[ty].attributes.len()]
    }

    /// An attribute by its place in the element's row.
    #[inline(always)]
    pub(crate) fn value_in(&self, element: Element, column: usize) -> &Value {
        &self.values[self.row(element).1 + column]
    }

    /// The caller must keep to the attribute's kind.
    #[inline(always)]
    pub(crate) fn value_mut(&mut self, element: Element, attribute: AttributeId) -> Option<&mut Value> {
        let (ty, row) = self.row(element);
        Some(&mut self.values[row + self.metamodel.column(ty, attribute)?])
    }

    /// Returns the value that it replaces.
    #[inline]
    pub fn set_value(&mut self, element: impl Into<Element>, attribute: AttributeId, value: Value) -> Result<Value> {
        let (ty, row) = self.row(element.into());
        let declared = &self.metamodel[ty];
        match self.metamodel.column(ty, attribute) {
            Some(column) => {
                Ok(std::mem::replace(&mut self.values[row + column], declared.attributes[column].admit(value)?))
            }
            None => declared.attribute(self.metamodel.attribute_name(attribute)).map(|_| value),
        }
    }

    #[inline(always)]
    fn new_row(&mut self, ty: TypeId, is_edge: bool) -> Result<u32> {
        let declared = &self.metamodel[ty];
        let bytes = size_of_val(&*self.values)
            + size_of_val(&*self.lists)
            + size_of_val(&*self.nodes)
            + size_of_val(&*self.edges);
        if declared.is_abstract || declared.is_edge() != is_edge || bytes as u64 > MAX_BYTES {
            return Err(self.cannot_create(ty, is_edge));
        }
        let row = self.values.len() as u32;
        for attribute in &declared.attributes {
            self.values.push(attribute.default.clone());
        }
        Ok(row)
    }

    #[cold]
    fn cannot_create(&self, ty: TypeId, is_edge: bool) -> Diagnostic {
        let name = &self.metamodel[ty].name;
        if self.metamodel[ty].is_edge() != is_edge {
            Diagnostic::new(format!("`{name}` is no {} type", if is_edge { "edge" } else { "node" }))
        } else if self.metamodel[ty].is_abstract {
            self.metamodel.abstract_type_error(ty)
        } else {
            Diagnostic::new("the graph has outgrown the limit of 4 GiB, which counts deleted elements too").limit()
        }
    }

    /// The node starts with its type's defaults.
    #[inline(always)]
    pub fn add_node(&mut self, ty: TypeId) -> Result<NodeId> {
        let node = NodeId(self.node_bound());
        let values = self.new_row(ty, false)?;
        self.nodes.push(NodeRecord { ty, alive: false, lists: self.lists.len() as u32, values });
        for _ in 0..self.metamodel[ty].list_count {
            self.lists.push(EMPTY_LIST);
        }
        self.revive_node(node);
        Ok(node)
    }

    /// Refuses ends that are deleted or that the metamodel does not allow.
    #[inline(always)]
    pub fn add_edge(&mut self, source: NodeId, ty: TypeId, target: NodeId) -> Result<EdgeId> {
        let values = self.new_row(ty, true)?;
        let list_at = |node: NodeId, direction| {
            let record = self.nodes.get(node.index()).filter(|record| record.alive)?;
            Some(record.lists as usize + self.metamodel.list(record.ty, self.metamodel.port(ty, direction))?)
        };
        let lists = match (list_at(source, Direction::Out), list_at(target, Direction::In)) {
            (Some(leaving), Some(entering)) => [leaving, entering],
            (leaving, _) => {
                self.values.truncate(values as usize);
                let (node, direction) =
                    if leaving.is_none() { (source, Direction::Out) } else { (target, Direction::In) };
                return Err(self.cannot_attach(ty, node, direction));
            }
        };
        let edge = EdgeId(self.edge_bound());
        let previous = [self.insert_before(edge, NO_EDGE, lists[0], 0), self.insert_before(edge, NO_EDGE, lists[1], 1)];
        self.edges.push(EdgeRecord { ty, alive: true, values, ends: [source, target], next: [NO_EDGE; 2], previous });
        self.edge_count += 1;
        Ok(edge)
    }

    /// Keeps the place of an edge that was deleted, whose ends may since have got types that it cannot join.
    pub(super) fn add_deleted_edge(&mut self, source: NodeId, ty: TypeId, target: NodeId) -> Result<()> {
        let (values, nowhere) = (self.new_row(ty, true)?, [NO_EDGE; 2]);
        self.edges.push(EdgeRecord {
            ty,
            alive: false,
            values,
            ends: [source, target],
            next: nowhere,
            previous: nowhere,
        });
        Ok(())
    }

    #[cold]
    fn cannot_attach(&self, ty: TypeId, node: NodeId, direction: Direction) -> Diagnostic {
        let (name, verb) = (&self.metamodel[ty].name, direction.verb());
        match self.metamodel.end_type(ty, direction).filter(|_| self.contains(node)) {
            Some(demanded) => Diagnostic::new(format!(
                "a `{name}` edge must {verb} a `{}`, not a `{}`",
                self.metamodel[demanded].name,
                self.metamodel[self.type_of(node)].name
            )),
            None => Diagnostic::new(format!("a `{name}` edge cannot {verb} a node that has been deleted")),
        }
    }

    /// Does nothing to an edge that is already deleted.
    #[inline]
    pub fn remove_edge(&mut self, edge: EdgeId) {
        if !self.contains(edge) {
            return;
        }
        self.edges[edge.index()].alive = false;
        self.edge_count -= 1;
        for direction in [Direction::Out, Direction::In] {
            let (side, list) = (direction as usize, self.list_of(edge, direction));
            let (previous, next) = (self.edges[edge.index()].previous[side], self.edges[edge.index()].next[side]);
            let first = self.lists[list].first;
            self.edges[if next == NO_EDGE { first } else { next }.index()].previous[side] = previous;
            if first == edge {
                self.lists[list].first = next;
            } else {
                self.edges[previous.index()].next[side] = next;
            }
            self.lists[list].length -= 1;
        }
    }

    /// Deletes its edges too. Does nothing to a node that is already deleted.
    pub fn remove_node(&mut self, node: NodeId) {
        if !self.contains(node) {
            return;
        }
        while let Some(edge) = self.any_edge_at(node) {
            self.remove_edge(edge);
        }
        let record = &mut self.nodes[node.index()];
        record.alive = false;
        self.node_count -= 1;
        for ancestor in &self.metamodel[record.ty].ancestors {
            self.members[ancestor.index()].remove(node.0);
        }
    }

    #[inline(always)]
    pub(crate) fn revive_node(&mut self, node: NodeId) {
        let record = &mut self.nodes[node.index()];
        record.alive = true;
        self.node_count += 1;
        for ancestor in &self.metamodel[record.ty].ancestors {
            self.members[ancestor.index()].insert(node.0);
        }
    }

    /// Undoes the latest deletion: a dead edge remembers its successors.
    pub(crate) fn revive_edge(&mut self, edge: EdgeId) {
        self.edges[edge.index()].alive = true;
        self.edge_count += 1;
        for direction in [Direction::Out, Direction::In] {
            let (side, list) = (direction as usize, self.list_of(edge, direction));
            self.edges[edge.index()].previous[side] =
                self.insert_before(edge, self.edges[edge.index()].next[side], list, side);
        }
    }

    /// Points the list and the neighbours at `edge`, and returns what its own `previous` must be.
    #[inline(always)]
    fn insert_before(&mut self, edge: EdgeId, next: EdgeId, list: usize, side: usize) -> EdgeId {
        let list = &mut self.lists[list];
        list.length += 1;
        let previous = match list.first {
            NO_EDGE => edge,
            first => std::mem::replace(
                &mut self.edges[if next == NO_EDGE { first } else { next }.index()].previous[side],
                edge,
            ),
        };
        if list.first == next {
            list.first = edge;
        } else {
            self.edges[previous.index()].next[side] = edge;
        }
        previous
    }

    /// Undoes the creation of the newest node or edge, and frees its id.
    pub(crate) fn forget(&mut self, element: Element) {
        self.values.truncate(self.row(element).1);
        match element {
            Element::Node(node) => {
                self.remove_node(node);
                self.lists.truncate(self.nodes[node.index()].lists as usize);
                self.nodes.truncate(node.index());
            }
            Element::Edge(edge) => {
                self.remove_edge(edge);
                self.edges.truncate(edge.index());
            }
        }
        self.provenance.forget(element);
    }

    #[inline(always)]
    fn list_of(&self, edge: EdgeId, direction: Direction) -> usize {
        let record = &self.edges[edge.index()];
        let node = &self.nodes[record.ends[direction as usize].index()];
        let list = self.metamodel.list(node.ty, self.metamodel.port(record.ty, direction));
        node.lists as usize + list.expect("an edge's ends were checked when it was added")
    }

    #[inline(always)]
    pub(crate) fn list(&self, node: NodeId, port: Port) -> EdgeList {
        let record = &self.nodes[node.index()];
        self.metamodel.list(record.ty, port).map_or(EMPTY_LIST, |list| self.lists[record.lists as usize + list])
    }

    pub(super) fn lists_at(&self, node: NodeId) -> &[EdgeList] {
        let record = &self.nodes[node.index()];
        &self.lists[record.lists as usize..][..self.metamodel[record.ty].list_count.into()]
    }

    pub(crate) fn any_edge_at(&self, node: NodeId) -> Option<EdgeId> {
        self.lists_at(node).iter().map(|list| list.first).find(|&edge| edge != NO_EDGE)
    }

    /// From a deleted edge this leads on to every later one that was there when it went.
    #[inline]
    pub(crate) fn next_in_list(&self, edge: EdgeId, direction: Direction) -> EdgeId {
        self.edges[edge.index()].next[direction as usize]
    }

    /// The oldest living node of a type, or of any, whose id is not below `from`.
    #[inline(always)]
    pub(crate) fn first_node_from(&self, from: u32, ty: Option<TypeId>) -> Option<u32> {
        match ty {
            Some(ty) => self.members(ty).first_from(from),
            None => (from..self.node_bound()).find(|&node| self.contains(NodeId(node))),
        }
    }

    #[inline]
    pub(super) fn members(&self, ty: TypeId) -> &IdSet {
        &self.members[ty.index()]
    }
}
