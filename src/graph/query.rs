//! Ways to read a graph. Elements come from the oldest to the newest.

use std::sync::Arc;

use super::metamodel::Port;
use super::{Direction, EdgeId, Element, Graph, Metamodel, NO_EDGE, NodeId, Type, TypeId, Value};
use crate::diagnostic::{Diagnostic, Result};

impl Graph {
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> + '_ {
        (0..self.node_bound()).map(NodeId).filter(|&node| self.contains(node))
    }

    pub fn edges(&self) -> impl Iterator<Item = EdgeId> + '_ {
        (0..self.edge_bound()).map(EdgeId).filter(|&edge| self.contains(edge))
    }

    /// The nodes, then the edges.
    pub fn elements(&self) -> impl Iterator<Item = Element> + '_ {
        self.nodes().map(Element::Node).chain(self.edges().map(Element::Edge))
    }

    /// The nodes or edges of a type and its subtypes.
    pub fn elements_of(&self, ty: TypeId) -> impl Iterator<Item = Element> + '_ {
        let edges = self.metamodel()[ty].is_edge().then(|| self.edges().filter(move |&edge| self.is_a(edge, ty)));
        self.members(ty)
            .iter()
            .map(|node| Element::Node(NodeId(node)))
            .chain(edges.into_iter().flatten().map(Element::Edge))
    }

    pub fn source(&self, edge: EdgeId) -> NodeId {
        self.end(edge, Direction::Out)
    }

    pub fn target(&self, edge: EdgeId) -> NodeId {
        self.end(edge, Direction::In)
    }

    #[inline]
    pub fn is_a(&self, element: impl Into<Element>, ty: TypeId) -> bool {
        self.metamodel().is_a(self.type_of(element), ty)
    }

    /// The declaration of an element's type.
    pub fn declaration(&self, element: impl Into<Element>) -> &Type {
        &self.metamodel()[self.type_of(element)]
    }

    fn edges_in(&self, node: NodeId, port: Port) -> impl Iterator<Item = EdgeId> + Clone + '_ {
        let some = |edge| (edge != NO_EDGE).then_some(edge);
        std::iter::successors(some(self.list(node, port).first), move |&edge| {
            some(self.next_in_list(edge, port.direction))
        })
    }

    /// The edges of a type and its subtypes that leave or enter a node.
    pub fn edges_at(&self, node: NodeId, ty: TypeId, direction: Direction) -> impl Iterator<Item = EdgeId> + '_ {
        self.edges_in(node, self.metamodel().port(ty, direction)).filter(move |&edge| self.is_a(edge, ty))
    }

    /// The edges of every type that leave or enter a node, one family of types after another.
    pub fn all_edges_at(&self, node: NodeId, direction: Direction) -> impl Iterator<Item = EdgeId> + Clone + '_ {
        let ports = self.metamodel().families.iter().map(move |&family| self.metamodel().port(family, direction));
        ports.flat_map(move |port| self.edges_in(node, port))
    }

    /// How many edges [`Self::edges_at`] gives.
    pub fn degree(&self, node: NodeId, ty: TypeId, direction: Direction) -> usize {
        match self.metamodel().heads_family(ty) {
            true => self.list(node, self.metamodel().port(ty, direction)).length as usize,
            false => self.edges_at(node, ty, direction).count(),
        }
    }

    /// How many edge ends a node has; a loop counts twice.
    pub fn total_degree(&self, node: NodeId) -> usize {
        self.lists_at(node).iter().map(|list| list.length as usize).sum()
    }

    /// An attribute by name; None if the element's type has none of that name.
    pub fn get(&self, element: impl Into<Element>, attribute: &str) -> Option<&Value> {
        self.value(element, self.metamodel().attribute_id(attribute)?)
    }

    /// A text attribute by name; empty if there is none.
    pub fn text(&self, element: impl Into<Element>, attribute: &str) -> &str {
        self.get(element, attribute).and_then(Value::as_text).unwrap_or("")
    }

    /// Sets an attribute by name.
    pub fn set(&mut self, element: impl Into<Element>, attribute: &str, value: impl Into<Value>) -> Result<()> {
        let element = element.into();
        let attribute = self.declaration(element).attribute(attribute)?.id;
        self.set_value(element, attribute, value.into()).map(drop)
    }

    /// What a message calls an element: its `name` on one line, or else its kind, with a neighbour if
    /// there are others of that kind.
    pub fn title(&self, element: impl Into<Element>) -> String {
        let name = |node| Some(single_spaced(self.text(node, "name"))).filter(|name| !name.is_empty());
        let node = match element.into() {
            Element::Node(node) => node,
            Element::Edge(edge) => {
                return format!("{} -> {}", self.title(self.source(edge)), self.title(self.target(edge)));
            }
        };
        // Only lines say what comes before or after, and a pin's lines count as its action's.
        let beside = |direction: Direction| {
            let sources = self.all_edges_at(node, Direction::In).map(|edge| self.source(edge));
            let pins = sources.filter(|&pin| pin != node && self.host(pin) == node);
            let edges = std::iter::once(node).chain(pins).flat_map(|end| self.all_edges_at(end, direction));
            let lines = edges.filter(|&edge| self.is_line(edge));
            lines.take(4).find_map(|edge| name(self.host(self.end(edge, direction.reverse()))))
        };
        let noun = &self.declaration(node).noun;
        name(node)
            .or_else(|| self.members(self.type_of(node)).iter().nth(1).is_none().then(|| noun.clone()))
            .or_else(|| Some(format!("{noun} of {}", name(self.host(node))?)))
            .or_else(|| Some(format!("{noun} after {}", beside(Direction::In)?)))
            .or_else(|| Some(format!("{noun} before {}", beside(Direction::Out)?)))
            .unwrap_or_else(|| noun.clone())
    }

    /// An element's type and its name or id, for those who write rules.
    pub fn describe(&self, element: impl Into<Element>) -> String {
        let element = element.into();
        let called = |node: NodeId| match (self.text(node, "name").trim(), self.origin(node)) {
            ("", Some(origin)) => origin.id.to_string(),
            ("", None) => Element::Node(node).to_string(),
            _ => self.title(node),
        };
        let name = match element {
            Element::Node(node) => called(node),
            Element::Edge(edge) => format!("{} -> {}", called(self.source(edge)), called(self.target(edge))),
        };
        format!("{} `{name}`", self.declaration(element).name)
    }

    /// An error that points to where the element came from, if that is a file.
    pub fn error_at(&self, element: impl Into<Element>, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(message).at(self.span(element))
    }

    /// The same graph, with the same ids, under a metamodel that has its types by name.
    pub fn into_metamodel(mut self, metamodel: &Arc<Metamodel>) -> Result<Self> {
        if Arc::ptr_eq(self.metamodel(), metamodel) {
            return Ok(self);
        }
        let mut graph = Self::new(metamodel);
        let types: Vec<_> = self.metamodel().types().map(|(_, ty)| metamodel.any_type(&ty.name)).collect();
        let attributes: Vec<_> = self.metamodel().attributes().map(|(_, name)| metamodel.attribute_id(name)).collect();
        let has_same_row = |((_, old), new): ((_, &Type), &Result<TypeId>)| {
            let [old, new] = [Some(old), new.as_ref().ok().map(|&new| &metamodel[new])]
                .map(|ty| ty.into_iter().flat_map(|ty| &ty.attributes).map(|it| (&it.name, &it.kind)));
            old.eq(new)
        };
        let same_rows: Vec<_> = self.metamodel().types().zip(&types).map(has_same_row).collect();
        let nodes = (0..self.node_bound()).map(|node| Element::Node(NodeId(node)));
        let elements = nodes.chain((0..self.edge_bound()).map(|edge| Element::Edge(EdgeId(edge))));
        let mut transfer = |from: &mut Self, element| -> Result<()> {
            let old = from.type_of(element).index();
            let ty = types[old].clone()?;
            match element {
                Element::Node(_) => graph.add_node(ty).map(drop)?,
                Element::Edge(edge) if !from.contains(edge) => {
                    graph.add_deleted_edge(from.source(edge), ty, from.target(edge))?
                }
                Element::Edge(edge) => graph.add_edge(from.source(edge), ty, from.target(edge)).map(drop)?,
            }
            if same_rows[old] {
                graph.values_mut(element).swap_with_slice(from.values_mut(element));
                return Ok(());
            }
            for (attribute, value) in from.declaration(element).attributes.iter().zip(from.values(element)) {
                match attributes[attribute.id.index()] {
                    Some(id) => graph.set_value(element, id, value.clone()).map(drop)?,
                    None => graph.set(element, &attribute.name, value.clone())?,
                }
            }
            Ok(())
        };
        for element in elements.clone() {
            transfer(&mut self, element).map_err(|error| error.at(self.span(element)))?;
        }
        for element in elements.filter(|&element| !self.contains(element)) {
            match element {
                Element::Node(node) => graph.remove_node(node),
                Element::Edge(edge) => graph.remove_edge(edge),
            }
        }
        graph.provenance = self.provenance;
        Ok(graph)
    }
}

/// A name as messages and requirements spell it.
pub fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
