//! Writes a graph as JSON, one element to a line.

use super::FLOAT_KEY;
use crate::formats::ids::Ids;
use crate::graph::{Element, Graph, Value};
use crate::notation::FORMAT_VERSION;

/// Reading the result and writing it again gives the same text.
pub fn write_json(name: &str, id: &str, graph: &Graph) -> String {
    let ids = Ids::new(graph);
    let metamodels: Vec<_> = graph.metamodel().names().iter().map(|name| quoted(name)).collect();
    let mut fields =
        vec![format!("\"version\": {FORMAT_VERSION}"), format!("\"metamodel\": [{}]", metamodels.join(", "))];
    fields.extend((id != name).then(|| format!("\"id\": {}", quoted(id))));
    fields.push(format!("\"name\": {}", quoted(name)));
    fields.push(array("nodes", graph.nodes().map(|node| object(graph, &ids, node.into()))));
    fields.push(array("edges", graph.edges().map(|edge| object(graph, &ids, edge.into()))));
    format!("{{\n  {}\n}}\n", fields.join(",\n  "))
}

fn array(key: &str, items: impl Iterator<Item = String>) -> String {
    match items.collect::<Vec<_>>().as_slice() {
        [] => format!("\"{key}\": []"),
        lines => format!("\"{key}\": [\n    {}\n  ]", lines.join(",\n    ")),
    }
}

/// Default values are written too: the program that reads this has no metamodel to take them from.
fn object(graph: &Graph, ids: &Ids, element: Element) -> String {
    let ty = graph.declaration(element);
    let ends = element.as_edge().map_or_else(String::new, |edge| {
        let [source, target] = [graph.source(edge), graph.target(edge)].map(|node| quoted(&ids.of(node)));
        format!(", \"source\": {source}, \"target\": {target}")
    });
    let attributes = ty.attributes.iter().filter_map(|attribute| {
        Some(format!("{}: {}", quoted(&attribute.name), value_text(graph.value(element, attribute.id)?, ids)))
    });
    let attributes = attributes.collect::<Vec<_>>().join(", ");
    let (id, ty) = (quoted(&ids.of(element)), quoted(&ty.name));
    format!("{{\"id\": {id}, \"type\": {ty}{ends}, \"attributes\": {{{attributes}}}}}")
}

pub(in crate::formats) fn value_text(value: &Value, ids: &Ids) -> String {
    match value {
        Value::Float(number) if !number.is_finite() => format!("{{\"{FLOAT_KEY}\": \"{number}\"}}"),
        Value::Bool(_) | Value::Int(_) | Value::Float(_) => value.to_string(),
        Value::Text(text) => quoted(text),
        Value::List(items) => {
            format!("[{}]", items.iter().map(|item| value_text(item, ids)).collect::<Vec<_>>().join(", "))
        }
        Value::Element(element) => quoted(&ids.of(*element)),
    }
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
