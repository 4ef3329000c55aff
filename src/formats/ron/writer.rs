//! Writes a graph as a model file, one element to a line.
//!
//! Strings and floats are written with `{:?}`: RON's literals are Rust's.

use crate::formats::ids::Ids;
use crate::graph::{Element, Graph, Value};
use crate::notation::FORMAT_VERSION;

/// Reading the result and writing it again gives the same text.
pub fn write_ron(name: &str, id: &str, graph: &Graph) -> String {
    let writer = Writer { graph, ids: Ids::new(graph) };
    let mut text = format!("Model(\n    version: {FORMAT_VERSION},\n");
    if id != name {
        text += &format!("    id: {id:?},\n");
    }
    text += &format!("    name: {name:?},\n    metamodel: {:?},\n", graph.metamodel().names());
    writer.write_map(&mut text, "nodes", graph.nodes().map(Element::Node));
    writer.write_map(&mut text, "edges", graph.edges().map(Element::Edge));
    text + ")\n"
}

/// Unlike `==`, this tells 0.0 from -0.0.
fn is_same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Float(a), Value::Float(b)) => a.to_bits() == b.to_bits(),
        _ => a == b,
    }
}

struct Writer<'a> {
    graph: &'a Graph,
    ids: Ids,
}

impl Writer<'_> {
    fn write_map(&self, text: &mut String, field: &str, elements: impl Iterator<Item = Element>) {
        let mut lines = elements.map(|it| format!("        {}: {},\n", self.id(it), self.element(it))).peekable();
        if lines.peek().is_some() {
            *text += &format!("    {field}: {{\n");
            text.extend(lines);
            *text += "    },\n";
        }
    }

    fn element(&self, element: Element) -> String {
        let ty = format!("{:?}", self.graph.declaration(element).name);
        let mut parts = match element {
            Element::Node(_) => vec![ty],
            Element::Edge(edge) => {
                vec![self.id(self.graph.source(edge).into()), ty, self.id(self.graph.target(edge).into())]
            }
        };
        parts.extend(self.attributes(element));
        if parts.len() == 1 { parts.concat() } else { format!("({})", parts.join(", ")) }
    }

    /// None if all have their default values.
    fn attributes(&self, element: Element) -> Option<String> {
        let entries = self.graph.declaration(element).attributes.iter().filter_map(|attribute| {
            let value = self.graph.value(element, attribute.id).filter(|&value| !is_same(value, &attribute.default))?;
            Some(format!("{:?}: {}", attribute.name, self.value(value)))
        });
        let entries: Vec<String> = entries.collect();
        (!entries.is_empty()).then(|| format!("{{ {} }}", entries.join(", ")))
    }

    fn value(&self, value: &Value) -> String {
        match value {
            Value::Bool(_) | Value::Int(_) | Value::Float(_) => value.to_string(),
            Value::Text(text) => format!("{:?}", text.as_str()),
            Value::List(items) => {
                format!("[{}]", items.iter().map(|item| self.value(item)).collect::<Vec<_>>().join(", "))
            }
            Value::Element(element) => self.id(*element),
        }
    }

    fn id(&self, element: Element) -> String {
        format!("{:?}", self.ids.of(element).as_str())
    }
}
