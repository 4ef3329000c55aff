//! How a type is drawn.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Direction, EdgeId, Element, Graph, NodeId};

/// The text attributes that pictures show as marks, where a type has them.
pub const MARK_ATTRIBUTES: [&str; 3] = ["fill", "outline", "badge"];

/// A subtype inherits its first parent's look unless it has its own.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Look {
    /// For nodes.
    pub shape: Shape,
    /// For edges.
    pub line: Line,
    /// Lines of text, in which `{attribute}` stands for that attribute's value and `{type}` for the
    /// type's name. A line is left out if an attribute in it is empty.
    pub label: Vec<String>,
    /// Lines that pictures leave out of the label, with or without a number at their end.
    pub omit: Vec<String>,
    /// Left out of pictures, and so are the edges of a hidden node.
    pub hidden: bool,
    /// A node that no line meets goes to the bottom, of its host or of the picture, and not to the top.
    pub sinks: bool,
    /// What changes in pictures where the named attribute differs from its default.
    pub when: BTreeMap<String, Variation>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Variation {
    #[serde(deserialize_with = "present")]
    pub shape: Option<Shape>,
    #[serde(deserialize_with = "present")]
    pub line: Option<Line>,
    /// More lines for the label.
    pub label: Vec<String>,
}

/// Spares the file its `Some(..)`.
fn present<'de, T: Deserialize<'de>, D: serde::Deserializer<'de>>(from: D) -> Result<Option<T>, D::Error> {
    T::deserialize(from).map(Some)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub enum Shape {
    #[default]
    Box,
    RoundedBox,
    Ellipse,
    Diamond,
    Bar,
    /// A small filled circle.
    Dot,
    /// A dot inside a ring.
    Bullseye,
    CrossedCircle,
    /// A box whose right side comes to a point.
    Pointed,
    /// A box with a notch in its left side.
    Notched,
    Hourglass,
    /// A small square, for a node that sits on another's border.
    Port,
    /// These three hold the nodes that are inside them.
    Frame,
    DashedFrame,
    Lane,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub enum Line {
    #[default]
    Solid,
    Dashed,
    Dotted,
    /// Solid, with a bolt of lightning in it.
    Zigzag,
    /// No line: the source sits on the target's border, and findings count it as a part of that.
    OnBorder,
    /// No line: the source lies inside the target.
    Inside,
    /// No line: the target shows the source in detail. The source names it, and bears a rake.
    Detail,
}

impl Graph {
    /// The node on whose border this one sits, or else itself.
    pub fn host(&self, node: NodeId) -> NodeId {
        self.targets_by(node, Line::OnBorder).next().unwrap_or(node)
    }

    /// The nodes that this one lies directly inside.
    pub fn containers(&self, node: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        self.targets_by(node, Line::Inside)
    }

    /// The node that shows this one in detail.
    pub fn detail(&self, node: NodeId) -> Option<NodeId> {
        self.targets_by(node, Line::Detail).next()
    }

    /// Whether a picture shows it as a line.
    pub fn is_line(&self, edge: EdgeId) -> bool {
        let look = &self.declaration(edge).look;
        !look.hidden && !matches!(look.line, Line::OnBorder | Line::Inside | Line::Detail)
    }

    fn targets_by(&self, node: NodeId, line: Line) -> impl Iterator<Item = NodeId> + '_ {
        let families = self.metamodel().types().filter(move |(_, ty)| ty.look.line == line);
        families.flat_map(move |(ty, _)| self.edges_at(node, ty, Direction::Out)).map(|edge| self.target(edge))
    }

    /// The lines of an element's label.
    pub fn label(&self, element: impl Into<Element>) -> Vec<String> {
        let element = element.into();
        self.declaration(element).look.label.iter().filter_map(|template| fill_in(template, self, element)).collect()
    }

    /// An element's look with the variations that apply to it, and with its label filled in.
    pub fn look(&self, element: impl Into<Element>) -> Look {
        let element = element.into();
        let ty = self.declaration(element);
        let mut look = Look { label: self.label(element), omit: Vec::new(), when: BTreeMap::new(), ..ty.look };
        look.label.retain(|line| !ty.look.omit.iter().any(|it| it == line.trim_end_matches(char::is_numeric)));
        let is_set = |name: &str| ty.attribute(name).is_ok_and(|it| self.value(element, it.id) != Some(&it.default));
        for (_, variation) in ty.look.when.iter().filter(|(name, _)| is_set(name)) {
            look.shape = variation.shape.unwrap_or(look.shape);
            look.line = variation.line.unwrap_or(look.line);
            look.label.extend(variation.label.iter().filter_map(|template| fill_in(template, self, element)));
        }
        look
    }
}

/// None if an attribute in the template is empty.
fn fill_in(template: &str, graph: &Graph, element: Element) -> Option<String> {
    let mut parts = template.split('{');
    let mut line = parts.next()?.to_owned();
    for part in parts {
        match part.split_once('}') {
            Some(("type", rest)) => line.extend([&graph.declaration(element).name, rest]),
            Some((name, rest)) => {
                let value = Some(graph.get(element, name)?.to_string()).filter(|value| !value.trim().is_empty())?;
                line.extend([&value, rest]);
            }
            None => line.extend(["{", part]),
        }
    }
    Some(line)
}
