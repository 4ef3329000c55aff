//! What a picture shows, and what lies on or in what. Nothing here has a place yet.

mod elements;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{Direction, EdgeId, Element, Graph, Line, Look, NodeId, Shape};
pub use elements::{Arrow, Figure, Marks, NAME_WIDTH, Note, holds_text};

/// What lies deeper in frames than this is drawn outside them.
const MAX_DEPTH: usize = 12;

#[derive(Default)]
pub struct Scene<'a> {
    pub figures: Vec<Figure<'a>>,
    pub arrows: Vec<Arrow<'a>>,
}

impl<'a> Scene<'a> {
    pub fn whole(graph: &'a Graph) -> Self {
        Self::new(graph, visible_nodes(graph), visible_edges(graph))
    }

    /// Leaves out an edge unless both its ends are among the nodes.
    pub fn new(graph: &'a Graph, nodes: impl Iterator<Item = NodeId>, edges: impl Iterator<Item = EdgeId>) -> Self {
        let nodes: Vec<_> = nodes.collect();
        let indices: FxHashMap<_, usize> = nodes.iter().copied().zip(0..).collect();
        let held: FxHashSet<_> =
            nodes.iter().flat_map(|&node| graph.containers(node).filter(move |&it| it != node)).collect();
        let figures = nodes.iter().map(|&node| Figure::of(graph, node, held.contains(&node))).collect();
        let arrow = |edge: EdgeId| {
            Some(Arrow::of(graph, edge, [*indices.get(&graph.source(edge))?, *indices.get(&graph.target(edge))?]))
        };
        let mut scene = Self { arrows: edges.filter_map(arrow).collect(), figures };
        for (index, &node) in nodes.iter().enumerate() {
            let host = Some(graph.host(node)).filter(|&host| host != node && graph.host(host) == host);
            let containers = graph.containers(node).filter_map(|container| indices.get(&container).copied());
            let containers = containers.filter(|&container| scene.figures[container].is_holder).collect();
            let figure = &mut scene.figures[index];
            figure.host = host.and_then(|host| indices.get(&host).copied()).filter(|_| !figure.is_holder);
            figure.containers = if figure.host.is_none() { containers } else { Vec::new() };
        }
        scene.untangle();
        scene
    }

    /// Forgets containment that runs in a circle or too deep. A frame may be left empty by that.
    fn untangle(&mut self) {
        let ties = self.figures.iter().enumerate().flat_map(|(at, it)| it.containers.iter().map(move |&to| (at, to)));
        let mut depths = vec![None; self.figures.len()];
        // The outermost come first.
        for circle in kosaraju_scc(&DiGraph::<(), (), usize>::from_edges(ties)) {
            for index in circle.iter().map(|node| node.index()) {
                let containers = &mut self.figures[index].containers;
                containers.retain(|&container| depths[container].is_some_and(|depth| depth < MAX_DEPTH));
                depths[index] = Some(containers.iter().filter_map(|&it| depths[it]).max().map_or(0, |depth| depth + 1));
            }
        }
    }

    /// Shows that `count` more edges leave or enter a figure.
    pub fn add_stub(&mut self, figure: usize, direction: Direction, count: usize) {
        let (stub, marks) = (self.figures.len(), Marks::default());
        let (source, target) = if direction == Direction::Out { (figure, stub) } else { (stub, figure) };
        let look = Look { label: vec![format!("… {count} more")], ..Look::default() };
        let containers = self.figures[self.anchor(figure)].containers.clone();
        self.figures.push(Figure { containers, ..Figure::new(None, &look, false, marks) });
        self.arrows.push(Arrow::stub(source, target));
    }

    /// A figure's host, or else itself.
    pub fn anchor(&self, figure: usize) -> usize {
        self.figures[figure].host.unwrap_or(figure)
    }

    /// The holders that a figure or its host lies inside, the nearest first.
    pub fn ancestors(&self, figure: usize) -> Vec<usize> {
        let (mut found, mut next) = (vec![self.anchor(figure)], 0);
        while let Some(&inner) = found.get(next) {
            for &container in &self.figures[inner].containers {
                if !found.contains(&container) {
                    found.push(container);
                }
            }
            next += 1;
        }
        found.split_off(1)
    }

    /// The scenes that are laid out apart: first the main one, then each `Frame` that nothing ties to it.
    pub fn into_panels(self) -> Vec<Self> {
        let mut tied = UnionFind::new(self.figures.len());
        let held = self
            .figures
            .iter()
            .enumerate()
            .flat_map(|(at, it)| it.containers.iter().chain(&it.host).map(move |&to| [at, to]));
        for [a, b] in held.chain(self.arrows.iter().map(Arrow::ends)) {
            tied.union(a, b);
        }
        let mut numbers = FxHashMap::default();
        for index in (0..self.figures.len()).filter(|&index| self.figures[index].shape == Shape::Frame) {
            let next = numbers.len() + 1;
            numbers.entry(tied.find(index)).or_insert(next);
        }
        let mut panels: Vec<_> = (0..=numbers.len()).map(|_| Self::default()).collect();
        let mut homes = Vec::new();
        for (index, figure) in self.figures.into_iter().enumerate() {
            let panel = numbers.get(&tied.find(index)).copied().unwrap_or(0);
            homes.push((panel, panels[panel].figures.len()));
            panels[panel].figures.push(figure);
        }
        for figure in panels.iter_mut().flat_map(|panel| &mut panel.figures) {
            figure.containers.iter_mut().chain(&mut figure.host).for_each(|index| *index = homes[*index].1);
        }
        for arrow in self.arrows {
            let [(panel, source), (_, target)] = arrow.ends().map(|end| homes[end]);
            panels[panel].arrows.push(Arrow { source, target, ..arrow });
        }
        panels.retain(|panel| !panel.figures.is_empty());
        panels
    }
}

pub fn visible_nodes(graph: &Graph) -> impl Iterator<Item = NodeId> {
    graph.nodes().filter(|&node| !graph.declaration(node).look.hidden)
}

pub fn visible_edges(graph: &Graph) -> impl Iterator<Item = EdgeId> {
    graph.edges().filter(|&edge| is_visible(graph, edge))
}

/// Whether it is drawn as a line.
pub fn is_visible(graph: &Graph, edge: EdgeId) -> bool {
    let parts: [Element; 3] = [edge.into(), graph.source(edge).into(), graph.target(edge).into()];
    !matches!(graph.declaration(edge).look.line, Line::OnBorder | Line::Inside | Line::Detail)
        && !parts.iter().any(|&part| graph.declaration(part).look.hidden)
}
