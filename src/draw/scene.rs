//! What each element shows: its shape, its label and its marks. Nothing here has a place yet.

use rustc_hash::FxHashMap;

use super::colour::{Colour, INK, PAPER, TINT};
use super::geometry::Size;
use super::text::{BADGE, NAME, NOTE, Paragraph};
use crate::graph::{Direction, EdgeId, Element, Graph, Line, Look, MARK_ATTRIBUTES, NodeId, Shape};

const NAME_WIDTH: f64 = 170.0;
const NOTE_WIDTH: f64 = 140.0;
const BADGE_HEIGHT: f64 = 17.0;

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
    fn new(label: &str, marks: Marks<'_>) -> Self {
        Self { label: NOTE.wrap(label, NOTE_WIDTH), badge: BADGE.wrap(marks.badge.unwrap_or(""), NOTE_WIDTH) }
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
    pub inside: Paragraph,
    pub note: Note,
}

impl<'a> Figure<'a> {
    fn new(node: Option<NodeId>, shape: Shape, label: &str, marks: Marks<'a>) -> Self {
        let (inside, beside) = if holds_text(shape) { (label, "") } else { ("", label) };
        Self { node, shape, marks, inside: NAME.wrap(inside, NAME_WIDTH), note: Note::new(beside, marks) }
    }

    pub fn fill(&self) -> Colour<'a> {
        self.marks.fill.unwrap_or(if holds_text(self.shape) { TINT } else { PAPER })
    }
}

pub fn holds_text(shape: Shape) -> bool {
    matches!(shape, Shape::Box | Shape::RoundedBox | Shape::Ellipse)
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
}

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
        let figure = |node: NodeId| {
            let shape = graph.declaration(node).look.shape;
            Figure::new(Some(node), shape, &label(graph, node.into()), Marks::of(graph, node))
        };
        let figures: Vec<_> = nodes.map(figure).collect();
        let indices: FxHashMap<_, _> = figures.iter().filter_map(|figure| figure.node).zip(0..).collect();
        let arrow = |edge: EdgeId| {
            let marks = Marks::of(graph, edge);
            Some(Arrow {
                edge: Some(edge),
                source: *indices.get(&graph.source(edge))?,
                target: *indices.get(&graph.target(edge))?,
                line: graph.declaration(edge).look.line,
                marks,
                note: Note::new(&label(graph, edge.into()), marks),
            })
        };
        Self { arrows: edges.filter_map(arrow).collect(), figures }
    }

    /// Shows that `count` more edges leave or enter a figure.
    pub fn add_stub(&mut self, figure: usize, direction: Direction, count: usize) {
        let (stub, marks) = (self.figures.len(), Marks::default());
        let (source, target) = if direction == Direction::Out { (figure, stub) } else { (stub, figure) };
        self.figures.push(Figure::new(None, Shape::Box, &format!("… {count} more"), marks));
        self.arrows.push(Arrow { edge: None, source, target, line: Line::Dotted, marks, note: Note::new("", marks) });
    }
}

pub fn visible_nodes(graph: &Graph) -> impl Iterator<Item = NodeId> {
    graph.nodes().filter(|&node| !graph.declaration(node).look.hidden)
}

pub fn visible_edges(graph: &Graph) -> impl Iterator<Item = EdgeId> {
    graph.edges().filter(|&edge| is_visible(graph, edge))
}

pub fn is_visible(graph: &Graph, edge: EdgeId) -> bool {
    let parts: [Element; 3] = [edge.into(), graph.source(edge).into(), graph.target(edge).into()];
    !parts.iter().any(|&part| graph.declaration(part).look.hidden)
}

fn label(graph: &Graph, element: Element) -> String {
    let ty = graph.declaration(element);
    let lines: Vec<String> = if ty.look == Look::default() {
        let shown = ty.attributes.iter().filter(|attribute| !MARK_ATTRIBUTES.contains(&attribute.name.as_str()));
        let values = shown.filter_map(|attribute| {
            let value = graph.value(element, attribute.id).filter(|&value| *value != attribute.default)?;
            Some(format!("{} = {value}", attribute.name))
        });
        std::iter::once(ty.name.clone()).chain(values).collect()
    } else {
        graph.label(element)
    };
    lines.join("\n")
}
