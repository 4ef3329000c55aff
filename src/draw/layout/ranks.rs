//! Gives boxes a rank and an `x`. The only module that knows dagre.

use dagre::graph::{Graph, GraphOptions};
use dagre::{EdgeLabel, LayoutOptions, NodeLabel};
use petgraph::graph::DiGraph;
use petgraph::visit::{DfsEvent, depth_first_search};

/// dagre's time goes with the number of places where an edge passes a rank, which no count of nodes bounds.
const MAX_RANKS_PASSED: usize = 2_000;

/// An edge between two different nodes, turned so that the edges form no cycle.
#[derive(Clone, Copy, Debug)]
pub struct Downward {
    pub upper: usize,
    pub lower: usize,
    /// The arrow points up: it closes a loop.
    pub is_reversed: bool,
}

/// The nodes in depth-first postorder, reversed. Only an edge that closes a loop runs against this order.
fn flow_order(node_count: usize, edges: &[(usize, usize)]) -> Vec<usize> {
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

fn turn(order: &[usize], (source, target): (usize, usize)) -> Downward {
    let is_reversed = order[source] > order[target];
    let (upper, lower) = if is_reversed { (target, source) } else { (source, target) };
    Downward { upper, lower, is_reversed }
}

pub fn turn_downward(node_count: usize, edges: &[(usize, usize)]) -> Vec<Downward> {
    let order = flow_order(node_count, edges);
    edges.iter().map(|&edge| turn(&order, edge)).collect()
}

/// Judges by a quick ranking, whose edges are in total no shorter than dagre's.
pub fn is_affordable(node_count: usize, edges: &[(usize, usize)]) -> bool {
    let order = flow_order(node_count, edges);
    let mut edges: Vec<_> = edges.iter().map(|&edge| turn(&order, edge)).collect();
    edges.sort_by_key(|edge| order[edge.upper]);
    let mut ranks = vec![0; node_count];
    for edge in &edges {
        ranks[edge.lower] = ranks[edge.lower].max(ranks[edge.upper] + 1);
    }
    // A node with nothing above it moves down to just over its successors.
    let mut lowered = vec![usize::MAX; node_count];
    for edge in &edges {
        let rank = if ranks[edge.upper] == 0 { ranks[edge.lower] - 1 } else { ranks[edge.upper] };
        lowered[edge.upper] = lowered[edge.upper].min(rank);
    }
    edges.iter().map(|edge| ranks[edge.lower] - lowered[edge.upper]).sum::<usize>() <= MAX_RANKS_PASSED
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

/// Takes the width of each node, and each edge with the width of its label.
pub fn arrange(widths: &[f64], edges: &[(Downward, f64)]) -> (Vec<Place>, Vec<Course>) {
    // dagre breaks ties by name.
    let name = |index: usize| format!("{index:05}");
    let mut graph = Graph::with_options(GraphOptions { multigraph: true, ..GraphOptions::default() });
    for (node, &width) in widths.iter().enumerate() {
        graph.set_node(name(node), Some(NodeLabel { width, height: 10.0, ..NodeLabel::default() }));
    }
    for (index, &(edge, width)) in edges.iter().enumerate() {
        let weight = if edge.is_reversed { 1 } else { 2 };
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
