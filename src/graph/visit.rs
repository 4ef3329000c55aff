//! petgraph's visit traits, so that its algorithms run on a `&Graph`. An element's weight is its type.
//!
//! Deleted elements leave holes among the ids, so the graph is not `NodeCompactIndexable`.

use petgraph::visit::{
    Data, EdgeCount, EdgeIndexable, EdgeRef, GraphBase, GraphProp, IntoEdgeReferences, IntoEdges, IntoEdgesDirected,
    IntoNeighbors, IntoNeighborsDirected, IntoNodeIdentifiers, IntoNodeReferences, NodeCount, NodeIndexable, Visitable,
};
use rustc_hash::FxHashSet;

use super::{Direction, EdgeId, Graph, NodeId, Type};

type Iter<'a, T> = Box<dyn Iterator<Item = T> + 'a>;

impl From<petgraph::Direction> for Direction {
    fn from(direction: petgraph::Direction) -> Self {
        match direction {
            petgraph::Outgoing => Self::Out,
            petgraph::Incoming => Self::In,
        }
    }
}

#[derive(Clone, Copy)]
pub struct EdgeReference<'a> {
    graph: &'a Graph,
    edge: EdgeId,
}

impl EdgeRef for EdgeReference<'_> {
    type NodeId = NodeId;
    type EdgeId = EdgeId;
    type Weight = Type;

    fn source(&self) -> NodeId {
        self.graph.source(self.edge)
    }

    fn target(&self) -> NodeId {
        self.graph.target(self.edge)
    }

    fn weight(&self) -> &Type {
        self.graph.declaration(self.edge)
    }

    fn id(&self) -> EdgeId {
        self.edge
    }
}

impl GraphBase for Graph {
    type NodeId = NodeId;
    type EdgeId = EdgeId;
}

impl Data for Graph {
    type NodeWeight = Type;
    type EdgeWeight = Type;
}

impl GraphProp for Graph {
    type EdgeType = petgraph::Directed;
}

impl NodeCount for Graph {
    fn node_count(&self) -> usize {
        Graph::node_count(self)
    }
}

impl EdgeCount for Graph {
    fn edge_count(&self) -> usize {
        Graph::edge_count(self)
    }
}

impl NodeIndexable for Graph {
    fn node_bound(&self) -> usize {
        Graph::node_bound(self) as usize
    }

    fn to_index(&self, node: NodeId) -> usize {
        node.index()
    }

    fn from_index(&self, index: usize) -> NodeId {
        NodeId(index as u32)
    }
}

impl EdgeIndexable for Graph {
    fn edge_bound(&self) -> usize {
        Graph::edge_bound(self) as usize
    }

    fn to_index(&self, edge: EdgeId) -> usize {
        edge.index()
    }

    fn from_index(&self, index: usize) -> EdgeId {
        EdgeId(index as u32)
    }
}

impl Visitable for Graph {
    type Map = FxHashSet<NodeId>;

    fn visit_map(&self) -> Self::Map {
        FxHashSet::default()
    }

    fn reset_map(&self, map: &mut Self::Map) {
        map.clear();
    }
}

impl<'a> IntoNodeIdentifiers for &'a Graph {
    type NodeIdentifiers = Iter<'a, NodeId>;

    fn node_identifiers(self) -> Self::NodeIdentifiers {
        Box::new(self.nodes())
    }
}

impl<'a> IntoNodeReferences for &'a Graph {
    type NodeRef = (NodeId, &'a Type);
    type NodeReferences = Iter<'a, Self::NodeRef>;

    fn node_references(self) -> Self::NodeReferences {
        Box::new(self.nodes().map(|node| (node, self.declaration(node))))
    }
}

impl<'a> IntoEdgeReferences for &'a Graph {
    type EdgeRef = EdgeReference<'a>;
    type EdgeReferences = Iter<'a, Self::EdgeRef>;

    fn edge_references(self) -> Self::EdgeReferences {
        Box::new(Graph::edges(self).map(|edge| EdgeReference { graph: self, edge }))
    }
}

impl<'a> IntoNeighbors for &'a Graph {
    type Neighbors = Iter<'a, NodeId>;

    fn neighbors(self, node: NodeId) -> Self::Neighbors {
        self.neighbors_directed(node, petgraph::Outgoing)
    }
}

impl<'a> IntoNeighborsDirected for &'a Graph {
    type NeighborsDirected = Iter<'a, NodeId>;

    fn neighbors_directed(self, node: NodeId, direction: petgraph::Direction) -> Self::NeighborsDirected {
        let direction = Direction::from(direction);
        Box::new(self.all_edges_at(node, direction).map(move |edge| self.end(edge, direction.reverse())))
    }
}

/// Where this trait is in scope it hides [`Graph::edges`] on a `&Graph`: call that one by its path.
impl<'a> IntoEdges for &'a Graph {
    type Edges = Iter<'a, EdgeReference<'a>>;

    fn edges(self, node: NodeId) -> Self::Edges {
        self.edges_directed(node, petgraph::Outgoing)
    }
}

impl<'a> IntoEdgesDirected for &'a Graph {
    type EdgesDirected = Iter<'a, EdgeReference<'a>>;

    fn edges_directed(self, node: NodeId, direction: petgraph::Direction) -> Self::EdgesDirected {
        Box::new(self.all_edges_at(node, direction.into()).map(|edge| EdgeReference { graph: self, edge }))
    }
}

#[cfg(test)]
mod tests {
    use petgraph::algo::{dijkstra, dominators, kosaraju_scc, tarjan_scc, toposort};
    use petgraph::dot::{Config, Dot};

    use crate::diagnostic::{Result, Source};
    use crate::graph::{Graph, Metamodel};

    #[test]
    fn algorithms_skip_deleted_elements() -> Result<()> {
        let text = r#"Metamodel(version: 1, name: "m", nodes: { "N": () }, edges: { "E": () })"#;
        let metamodel = Metamodel::parse(&Source::new("m.ron", text))?;
        let (node, edge) = (metamodel.node_type("N")?, metamodel.edge_type("E")?);
        let mut graph = Graph::new(&metamodel);
        let [gone, a, b, c] =
            [graph.add_node(node)?, graph.add_node(node)?, graph.add_node(node)?, graph.add_node(node)?];
        for (source, target) in [(a, gone), (gone, c), (a, b), (b, c)] {
            graph.add_edge(source, edge, target)?;
        }
        let back = graph.add_edge(c, edge, b)?;

        graph.remove_node(gone);
        assert_eq!(tarjan_scc(&graph).iter().map(Vec::len).collect::<Vec<_>>(), [2, 1]);
        assert_eq!(kosaraju_scc(&graph).len(), 2);
        assert_eq!(dominators::simple_fast(&graph, a).immediate_dominator(c), Some(b));
        assert_eq!(dijkstra(&graph, a, None, |_| 1)[&c], 2);
        assert!(toposort(&graph, None).is_err());

        graph.remove_edge(back);
        assert_eq!(toposort(&graph, None), Ok(vec![a, b, c]));
        let dot = format!("{:?}", Dot::with_config(&graph, &[Config::NodeNoLabel, Config::EdgeNoLabel]));
        assert_eq!(dot.split_whitespace().collect::<String>(), "digraph{1[]2[]3[]1->2[]2->3[]}");
        Ok(())
    }
}
