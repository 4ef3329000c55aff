//! What each element shows: its shape, its label and its marks. Nothing here has a place yet.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::colour::{Colour, INK, PAPER, TINT};
use super::geometry::{Point, Size, point};
use super::text::{BADGE, Font, NAME, NOTE, PORT, Paragraph, TITLE};
use crate::graph::{Direction, EdgeId, Element, Graph, Line, Look, MARK_ATTRIBUTES, NodeId, Shape, Value};

pub const NAME_WIDTH: f64 = 170.0;
const NOTE_WIDTH: f64 = 140.0;
const PORT_NOTE_WIDTH: f64 = 90.0;
const TITLE_WIDTH: f64 = 260.0;
const BADGE_HEIGHT: f64 = 17.0;
/// What lies deeper in frames than this is drawn outside them.
const MAX_DEPTH: usize = 12;
/// No editor's diagram has a larger coordinate.
const MAX_COORDINATE: f64 = 1e6;
const MAX_BENDS: usize = 50;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Marks<'a> {
    pub fill: Option<Colour<'a>>,
    pub outline: Option<Colour<'a>>,
    pub badge: Option<&'a str>,
}

impl<'a> Marks<'a> {
    pub fn of(graph: &'a Graph, element: impl Into<Element>) -> Self {
        let element = element.into();
        let [fill, outline, badge] = MARK_ATTRIBUTES.map(|name| graph.text(element, name));
        let badge = Some(badge.trim()).filter(|badge| !badge.is_empty());
        Self { fill: Colour::parse(fill), outline: Colour::parse(outline), badge }
    }

    /// How much they ask to be seen; 0 if there are none.
    pub fn urgency(self) -> u8 {
        4 * u8::from(self.badge.is_some()) + 2 * u8::from(self.fill.is_some()) + u8::from(self.outline.is_some())
    }

    pub fn ink(self) -> Colour<'a> {
        self.outline.unwrap_or(INK)
    }

    pub fn stroke_width(self) -> f64 {
        if self.outline.is_some() { 2.5 } else { 1.25 }
    }
}

/// A label with a badge under it.
#[derive(Clone, Debug)]
pub struct Note {
    pub label: Paragraph,
    pub badge: Paragraph,
}

impl Note {
    fn new(label: &str, (font, width): (Font, f64), marks: Marks<'_>) -> Self {
        Self { label: font.wrap(label, width), badge: BADGE.wrap(marks.badge.unwrap_or(""), NOTE_WIDTH) }
    }

    pub fn pill(&self) -> Option<Size> {
        (!self.badge.lines.is_empty()).then(|| Size { width: self.badge.size().width + 14.0, height: BADGE_HEIGHT })
    }

    pub fn size(&self) -> Size {
        let (label, pill) = (self.label.size(), self.pill().unwrap_or_default());
        let gap = if label.height > 0.0 && pill.height > 0.0 { 3.0 } else { 0.0 };
        Size { width: label.width.max(pill.width), height: label.height + gap + pill.height }
    }
}

pub struct Figure<'a> {
    /// None for a stub, which stands for edges that were cut.
    pub node: Option<NodeId>,
    pub shape: Shape,
    pub marks: Marks<'a>,
    pub label: String,
    /// The label, if the shape has room for it. Otherwise it is in the note.
    pub inside: Paragraph,
    pub note: Note,
    pub has_rake: bool,
    pub sinks: bool,
    /// It is drawn around other figures, and its note is its title.
    pub is_holder: bool,
    /// The figure on whose border it sits. That one has no host.
    pub host: Option<usize>,
    /// The holders that it lies directly inside. They form no cycle.
    pub containers: Vec<usize>,
    /// Its left, top, width and height in the model's own diagram.
    pub bounds: Option<[f64; 4]>,
}

impl<'a> Figure<'a> {
    fn new(node: Option<NodeId>, look: &Look, is_holder: bool, marks: Marks<'a>) -> Self {
        let (shape, label) = (look.shape, look.label.join("\n"));
        let (inside, beside) = if holds_text(shape) && !is_holder { (&*label, "") } else { ("", &*label) };
        let style = match shape {
            Shape::Port => (PORT, PORT_NOTE_WIDTH),
            Shape::Lane | Shape::Frame => (TITLE, TITLE_WIDTH),
            _ => (NOTE, NOTE_WIDTH),
        };
        let (inside, note) = (NAME.wrap(inside, NAME_WIDTH), Note::new(beside, style, marks));
        let (has_rake, host, containers, bounds) = (false, None, Vec::new(), None);
        Self {
            node,
            shape,
            marks,
            label,
            inside,
            note,
            has_rake,
            sinks: look.sinks,
            is_holder,
            host,
            containers,
            bounds,
        }
    }

    fn of(graph: &'a Graph, node: NodeId, has_members: bool) -> Self {
        let (mut look, detail) = (look(graph, node.into()), graph.detail(node));
        let named = detail.map(|detail| graph.label(detail).join(" "));
        look.label.extend(named.filter(|name| !look.label.concat().contains(name)).map(|name| format!(": {name}")));
        let ty = graph.declaration(node);
        if look.label.is_empty() && !ty.look.label.is_empty() && holds_text(look.shape) && !has_members {
            look.label.push(format!("({})", ty.noun));
        }
        let is_holder =
            look.shape == Shape::Lane || (has_members && matches!(look.shape, Shape::Frame | Shape::DashedFrame));
        Self {
            has_rake: detail.is_some(),
            bounds: numbers(graph, node.into(), "bounds").try_into().ok(),
            ..Self::new(Some(node), &look, is_holder, Marks::of(graph, node))
        }
    }

    pub fn fill(&self) -> Colour<'a> {
        self.marks.fill.unwrap_or(if holds_text(self.shape) || self.is_holder { TINT } else { PAPER })
    }
}

pub fn holds_text(shape: Shape) -> bool {
    use Shape::*;
    matches!(shape, Box | RoundedBox | Ellipse | Pointed | Notched | Frame | DashedFrame)
}

pub struct Arrow<'a> {
    /// None for the arrow of a stub.
    pub edge: Option<EdgeId>,
    /// An index of [`Scene::figures`], as is `target`.
    pub source: usize,
    pub target: usize,
    pub line: Line,
    pub marks: Marks<'a>,
    pub note: Note,
    /// Its corners in the model's own diagram.
    pub bends: Vec<Point>,
}

impl Arrow<'_> {
    pub fn ends(&self) -> [usize; 2] {
        [self.source, self.target]
    }
}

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
            let (marks, look) = (Marks::of(graph, edge), look(graph, edge.into()));
            let bends = numbers(graph, edge.into(), "bends");
            Some(Arrow {
                edge: Some(edge),
                source: *indices.get(&graph.source(edge))?,
                target: *indices.get(&graph.target(edge))?,
                line: look.line,
                marks,
                note: Note::new(&look.label.join("\n"), (NOTE, NOTE_WIDTH), marks),
                bends: bends.chunks_exact(2).take(MAX_BENDS).map(|pair| point(pair[0], pair[1])).collect(),
            })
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
        let note = Note::new("", (NOTE, NOTE_WIDTH), marks);
        self.arrows.push(Arrow { edge: None, source, target, line: Line::Dotted, marks, note, bends: Vec::new() });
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

/// Empty unless the attribute is a list of numbers that could be coordinates.
fn numbers(graph: &Graph, element: Element, attribute: &str) -> Vec<f64> {
    let Some(Value::List(values)) = graph.get(element, attribute) else { return Vec::new() };
    let number = |value: &Value| match *value {
        Value::Int(number) => Some(number as f64),
        Value::Float(number) => Some(number),
        _ => None,
    };
    let sane = values.iter().map(|value| number(value).filter(|number| number.abs() < MAX_COORDINATE));
    sane.collect::<Option<_>>().unwrap_or_default()
}

fn look(graph: &Graph, element: Element) -> Look {
    let ty = graph.declaration(element);
    if ty.look != Look::default() {
        return graph.look(element);
    }
    let shown = ty.attributes.iter().filter(|attribute| !MARK_ATTRIBUTES.contains(&attribute.name.as_str()));
    let values = shown.filter_map(|attribute| {
        let value = graph.value(element, attribute.id).filter(|&value| *value != attribute.default)?;
        Some(format!("{} = {value}", attribute.name))
    });
    Look { label: std::iter::once(ty.name.clone()).chain(values).collect(), ..Look::default() }
}
