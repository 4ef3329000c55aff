//! How a type is drawn.

use serde::Deserialize;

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
    /// Left out of pictures, and so are the edges of a hidden node.
    pub hidden: bool,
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
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub enum Line {
    #[default]
    Solid,
    Dashed,
    Dotted,
}
