//! How a type is drawn.

use serde::Deserialize;

use super::{Element, Graph};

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

impl Graph {
    /// The lines of an element's label.
    pub fn label(&self, element: impl Into<Element>) -> Vec<String> {
        let element = element.into();
        self.declaration(element).look.label.iter().filter_map(|template| fill_in(template, self, element)).collect()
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
