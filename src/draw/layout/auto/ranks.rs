//! Gives boxes a rank and an `x`. The only module that knows dagre.

use dagre::graph::{Graph, GraphOptions};
use dagre::{EdgeLabel, LayoutOptions, NodeLabel};
use petgraph::algo::toposort;
use petgraph::graph::DiGraph;
use petgraph::visit::{DfsEvent, depth_first_search};

/// An edge between two different nodes, turned so that the edges form no cycle.
#[derive(Clone, Copy, Debug)]
pub struct Downward {
    pub upper: usize,
    pub lower: usize,
    /// The arrow points up: it closes a loop.
    pub is_reversed: bool,
}

/// The nodes in depth-first postorder, reversed. Only an edge that closes a loop runs against this order.
pub fn flow_order(node_count: usize, edges: &[(usize, usize)]) -> Vec<usize> {
    let mut graph = DiGraph::<(), (), usize>::default();
    let nodes: Vec<_> = (0..node_count).map(|_| graph.add_node(())).collect();
    // petgraph follows the newest edge first.
    graph.extend_with_edges(edges.iter().rev().copied());
    let (mut order, mut next) = (vec![0; node_count], node_count);
    depth_first_search(&graph, graph.externals(petgraph::Incoming).chain(nodes), |event| {
        if let DfsEvent::Finish(node, _) = event {
            next -= 1;
            order[node.index()] = next;
        }
    });
    order
}

/// A quick ranking, whose edges are in total no shorter than dagre's.
pub fn depths(node_count: usize, edges: &[Downward]) -> Vec<usize> {
    let graph = DiGraph::<(), (), usize>::from_edges(edges.iter().map(|edge| (edge.upper, edge.lower)));
    let mut ranks = vec![0; node_count];
    for upper in toposort(&graph, None).unwrap_or_default() {
        for lower in graph.neighbors(upper) {
            ranks[lower.index()] = ranks[lower.index()].max(ranks[upper.index()] + 1);
        }
    }
    ranks
}

/// How many ranks the edges pass in all.
pub fn passed(ranks: &[usize], edges: &[Downward]) -> usize {
    // A node with nothing above it moves down to just over its successors.
    let mut lowered = vec![usize::MAX; ranks.len()];
    for edge in edges {
        let rank = if ranks[edge.upper] == 0 { ranks[edge.lower] - 1 } else { ranks[edge.upper] };
        lowered[edge.upper] = lowered[edge.upper].min(rank);
    }
    edges.iter().map(|edge| ranks[edge.lower] - lowered[edge.upper]).sum()
}

/// Nodes have even ranks; the odd ones between them are for labels.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    pub rank: usize,
    pub x: f64,
}

/// Where an edge passes the ranks between its ends.
pub struct Course {
    /// An `x` for each rank; never empty.
    pub lanes: Vec<f64>,
    /// The lane that has room for the label on its right.
    pub label_lane: usize,
}

/// Takes the width of each node, each edge with the width of its label, and edges that only keep an order.
pub fn arrange(widths: &[f64], edges: &[(Downward, f64)], braces: &[Downward]) -> (Vec<Place>, Vec<Course>) {
    // dagre breaks ties by name.
    let name = |index: usize| format!("{index:05}");
    let mut graph = Graph::with_options(GraphOptions { multigraph: true, ..GraphOptions::default() });
    for (node, &width) in widths.iter().enumerate() {
        graph.set_node(name(node), Some(NodeLabel { width, height: 10.0, ..NodeLabel::default() }));
    }
    let mut arrivals = vec![0; widths.len()];
    edges.iter().filter(|(edge, _)| !edge.is_reversed).for_each(|(edge, _)| arrivals[edge.lower] += 1);
    // A short branch stays near its start, and the slack goes to the line by which it rejoins.
    let weight = |edge: Downward| if edge.is_reversed { 1 } else { 2 + i32::from(arrivals[edge.lower] == 1) };
    let weighed = edges.iter().map(|&(edge, width)| (edge, width, weight(edge)));
    for (index, (edge, width, weight)) in weighed.chain(braces.iter().map(|&brace| (brace, 0.0, 1))).enumerate() {
        let label = EdgeLabel { width, height: width.min(1.0), weight, label_offset: 0.0, ..EdgeLabel::default() };
        graph.set_edge(name(edge.upper), name(edge.lower), Some(label), Some(&name(index)));
    }
    if !widths.is_empty() {
        let options = LayoutOptions { nodesep: 32.0, edgesep: 24.0, tie_keep_first: true, ..LayoutOptions::default() };
        dagre::layout(&mut graph, Some(options));
    }

    let place = |node| {
        let node = graph.node(&name(node))?;
        Some(Place { rank: usize::try_from(node.rank?).ok()?, x: node.x? })
    };
    let places: Vec<_> = (0..widths.len()).map(|node| place(node).unwrap_or_default()).collect();
    let course = |(index, (edge, _)): (usize, &(Downward, f64))| {
        let (upper, lower) = (places[edge.upper], places[edge.lower]);
        let label = graph.edge(&name(edge.upper), &name(edge.lower), Some(&name(index)));
        let lane = |step: usize| label.and_then(|label| label.points.get(step)).map_or(lower.x, |point| point.x);
        let length = lower.rank.saturating_sub(upper.rank).max(2);
        Course { lanes: (1..length).map(lane).collect(), label_lane: length / 2 - 1 }
    };
    let courses = edges.iter().enumerate().map(course).collect();
    (places, courses)
}
