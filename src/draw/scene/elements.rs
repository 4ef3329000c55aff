//! What each element shows: its shape, its label and its marks.

use crate::draw::colour::{Colour, INK, PAPER, TINT};
use crate::draw::geometry::{Point, Size, point};
use crate::draw::text::{BADGE, Font, NAME, NOTE, PORT, Paragraph, TITLE};
use crate::graph::{EdgeId, Element, Graph, Line, Look, MARK_ATTRIBUTES, NodeId, Shape, Value};

pub const NAME_WIDTH: f64 = 170.0;
const NOTE_WIDTH: f64 = 140.0;
const PORT_NOTE_WIDTH: f64 = 90.0;
const TITLE_WIDTH: f64 = 260.0;
const BADGE_HEIGHT: f64 = 17.0;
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
    pub(super) fn new(node: Option<NodeId>, look: &Look, is_holder: bool, marks: Marks<'a>) -> Self {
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

    pub(super) fn of(graph: &'a Graph, node: NodeId, has_members: bool) -> Self {
        let (mut look, detail) = (look(graph, node.into()), graph.detail(node));
        let named = detail.map(|detail| graph.label(detail).join(" "));
        look.label.extend(named.filter(|name| !look.label.concat().contains(name)).map(|name| format!(":{name}")));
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
    /// An index of the scene's figures, as is `target`.
    pub source: usize,
    pub target: usize,
    pub line: Line,
    pub marks: Marks<'a>,
    pub note: Note,
    /// Its corners in the model's own diagram.
    pub bends: Vec<Point>,
}

impl<'a> Arrow<'a> {
    pub(super) fn of(graph: &'a Graph, edge: EdgeId, [source, target]: [usize; 2]) -> Self {
        let (marks, look) = (Marks::of(graph, edge), look(graph, edge.into()));
        let note = Note::new(&look.label.join("\n"), (NOTE, NOTE_WIDTH), marks);
        let numbers = numbers(graph, edge.into(), "bends");
        let bends = numbers.chunks_exact(2).take(MAX_BENDS).map(|pair| point(pair[0], pair[1])).collect();
        Self { edge: Some(edge), source, target, line: look.line, marks, note, bends }
    }

    pub(super) fn stub(source: usize, target: usize) -> Self {
        let marks = Marks::default();
        let note = Note::new("", (NOTE, NOTE_WIDTH), marks);
        Self { edge: None, source, target, line: Line::Dotted, marks, note, bends: Vec::new() }
    }

    pub fn ends(&self) -> [usize; 2] {
        [self.source, self.target]
    }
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
