//! Chooses what to draw: the whole graph, or the part around its marks if that is too much to lay out.

use std::cmp::Reverse;
use std::collections::{BTreeSet, VecDeque};

use super::layout;
use super::scene::{Marks, Scene, is_visible, visible_edges, visible_nodes};
use crate::graph::{Direction, EdgeId, Element, Graph, Line, NodeId, Shape};

/// An SVG picture of a graph with more visible nodes, apart from those on borders, shows only a part of it.
pub const MAX_NODES: usize = 400;
/// An SVG picture of a graph with more visible edges shows only a part of it.
pub const MAX_EDGES: usize = 600;

const MAX_PORTS: usize = 800;
/// A part is there to be read, so it is well below the limits.
const PART_NODES: usize = 80;
/// How many edges are followed from one node in one direction, so that a hub does not take the whole part.
const FAN: usize = 12;

/// The panels, and a line for the caption if they are not the whole graph.
pub fn choose(graph: &Graph) -> (Vec<Scene<'_>>, Option<String>) {
    let (nodes, edges) = (visible_nodes(graph).count(), visible_edges(graph).count());
    let standing = || visible_nodes(graph).filter(|&node| graph.host(node) == node).count();
    if nodes <= MAX_NODES + MAX_PORTS && edges <= MAX_EDGES && standing() <= MAX_NODES {
        let panels = Scene::whole(graph).into_panels();
        if layout::is_affordable(&panels) {
            return (panels, None);
        }
    }
    let marked = marked_elements(graph);
    let mut room = PART_NODES;
    loop {
        let mut part = Part { graph, room, nodes: BTreeSet::new(), edges: BTreeSet::new(), frontier: VecDeque::new() };
        part.fill(&marked);
        let panels = part.scene().into_panels();
        if room == 1 || layout::is_affordable(&panels) {
            return (panels, Some(part.notice(nodes, edges, &marked)));
        }
        room /= 2;
    }
}

/// With their urgency, the most urgent first.
fn marked_elements(graph: &Graph) -> Vec<(u8, Element)> {
    let elements = visible_nodes(graph).map(Element::Node).chain(visible_edges(graph).map(Element::Edge));
    let ranked = elements.map(|element| (Marks::of(graph, element).urgency(), element));
    let mut marked: Vec<_> = ranked.filter(|&(urgency, _)| urgency > 0).collect();
    marked.sort_by_key(|&(urgency, _)| Reverse(urgency));
    marked
}

fn visible_edges_at(graph: &Graph, node: NodeId, direction: Direction) -> impl Iterator<Item = EdgeId> {
    graph.all_edges_at(node, direction).filter(|&edge| is_visible(graph, edge))
}

struct Part<'a> {
    graph: &'a Graph,
    /// The most nodes that it may hold.
    room: usize,
    nodes: BTreeSet<NodeId>,
    edges: BTreeSet<EdgeId>,
    frontier: VecDeque<NodeId>,
}

impl<'a> Part<'a> {
    fn fill(&mut self, marked: &[(u8, Element)]) {
        let graph = self.graph;
        // Lesser marks, such as a long path to a finding, must not crowd out the finding's surroundings.
        let most_urgent = marked.first().map_or(0, |&(urgency, _)| urgency);
        let has_badge = |element| Marks::of(graph, element).badge.is_some();
        let seeds = marked.iter().take_while(|&&(urgency, element)| urgency == most_urgent || has_badge(element));
        for &(_, element) in seeds.take(self.room.div_ceil(4)) {
            self.add(element);
        }
        self.grow();
        let starts = visible_nodes(graph).filter(|&node| visible_edges_at(graph, node, Direction::In).next().is_none());
        let others = starts.chain(visible_nodes(graph)).filter(|_| marked.is_empty()).map(Element::Node);
        for element in marked.iter().map(|&(_, element)| element).chain(others).take(self.room / 4 + FAN) {
            self.add(element);
            self.grow();
        }
    }

    /// Breadth first, along and against the edges, the marked ones first.
    fn grow(&mut self) {
        let graph = self.graph;
        while let Some(node) = self.frontier.pop_front() {
            for direction in [Direction::In, Direction::Out] {
                let mut edges: Vec<_> = visible_edges_at(graph, node, direction).collect();
                edges.sort_by_cached_key(|&edge| {
                    let neighbour = graph.end(edge, direction.reverse());
                    Reverse(Marks::of(graph, edge).urgency().max(Marks::of(graph, neighbour).urgency()))
                });
                edges.into_iter().take(FAN).for_each(|edge| self.add(edge.into()));
            }
            // A flow goes on through the ports of a node, and into a frame that it meets.
            let tied =
                graph.all_edges_at(node, Direction::In).filter(|&edge| match graph.declaration(edge).look.line {
                    Line::OnBorder => true,
                    Line::Inside => graph.declaration(node).look.shape == Shape::DashedFrame,
                    _ => false,
                });
            tied.take(FAN).for_each(|edge| self.add(graph.source(edge).into()));
        }
    }

    /// Does nothing if there is no room.
    fn add(&mut self, element: Element) {
        match element {
            Element::Node(node) => {
                // A node comes with its host and its containers, or not at all.
                let mut wanted = vec![node];
                let mut next = 0;
                while let Some(&inner) = wanted.get(next).filter(|_| wanted.len() <= self.room) {
                    for outer in self.graph.containers(inner).chain([self.graph.host(inner)]) {
                        if !wanted.contains(&outer) {
                            wanted.push(outer);
                        }
                    }
                    next += 1;
                }
                wanted.retain(|&node| !self.nodes.contains(&node) && !self.graph.declaration(node).look.hidden);
                if self.nodes.len() + wanted.len() <= self.room {
                    self.nodes.extend(&wanted);
                    self.frontier.extend(wanted);
                }
            }
            Element::Edge(edge) if self.edges.len() < 2 * self.room => {
                let ends = [self.graph.source(edge), self.graph.target(edge)];
                ends.into_iter().for_each(|end| self.add(end.into()));
                if ends.iter().all(|end| self.nodes.contains(end)) {
                    self.edges.insert(edge);
                }
            }
            Element::Edge(_) => {}
        }
    }

    fn scene(&self) -> Scene<'a> {
        let mut scene = Scene::new(self.graph, self.nodes.iter().copied(), self.edges.iter().copied());
        for (figure, &node) in self.nodes.iter().enumerate() {
            // A part is laid out afresh, since its stubs have no place in the model's own diagram.
            scene.figures[figure].bounds = None;
            for direction in [Direction::In, Direction::Out] {
                let cut = visible_edges_at(self.graph, node, direction).filter(|edge| !self.edges.contains(edge));
                if let count @ 1.. = cut.count() {
                    scene.add_stub(figure, direction, count);
                }
            }
        }
        scene
    }

    fn notice(&self, nodes: usize, edges: usize, marked: &[(u8, Element)]) -> String {
        let is_left_out = |element: &Element| match element {
            Element::Node(node) => !self.nodes.contains(node),
            Element::Edge(edge) => !self.edges.contains(edge),
        };
        let left_out = match marked.iter().map(|(_, element)| element).filter(|element| is_left_out(element)).count() {
            0 => String::new(),
            count => format!(" Marked elements not shown: {count}."),
        };
        format!(
            "Too large to draw whole: showing {} of {nodes} nodes and {} of {edges} edges, {}. \
             “… more” counts the edges cut at a node.{left_out}",
            self.nodes.len(),
            self.edges.len(),
            if marked.is_empty() { "from the start" } else { "around the marks" },
        )
    }
}
