//! Writes a graph as GraphML, one element to a line.

use rustc_hash::FxHashMap;

use super::TYPE_KEY;
use crate::formats::ids::Ids;
use crate::formats::json;
use crate::graph::{Element, Graph, Kind, Value};
use crate::notation::FORMAT_VERSION;
use crate::xml_text::{content, token};

const HEAD: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://graphml.graphdrawing.org/xmlns http://graphml.graphdrawing.org/xmlns/1.0/graphml.xsd">
"#;

/// Reading the result and writing it again gives the same text.
pub fn write_graphml(name: &str, id: &str, graph: &Graph) -> String {
    let mut writer = Writer { graph, ids: Ids::new(graph), keys: FxHashMap::default(), declarations: String::new() };
    let metamodels: Vec<_> = graph.metamodel().names().iter().map(|name| token(name)).collect();
    let mut lines = vec![
        writer.data(("graph", "version", "long"), &FORMAT_VERSION.to_string()),
        writer.data(("graph", "metamodel", "string"), &metamodels.join(" ")),
        writer.data(("graph", "name", "string"), &content(name)),
    ];
    lines.extend((id != name).then(|| writer.data(("graph", "id", "string"), &content(id))));
    lines.extend(graph.elements().map(|element| writer.element(element)));
    let (keys, body) = (writer.declarations, lines.join("\n    "));
    format!("{HEAD}{keys}  <graph edgedefault=\"directed\">\n    {body}\n  </graph>\n</graphml>\n")
}

/// What it is for, its name and its type. Two types may give one attribute name different kinds.
type Key<'a> = (&'static str, &'a str, &'static str);

struct Writer<'a> {
    graph: &'a Graph,
    ids: Ids,
    keys: FxHashMap<Key<'a>, usize>,
    declarations: String,
}

impl<'a> Writer<'a> {
    /// Declares the key at its first use.
    fn data(&mut self, key: Key<'a>, escaped: &str) -> String {
        let next = self.keys.len();
        let number = self.keys.entry(key).or_insert_with(|| {
            let (domain, name, ty) = (key.0, token(key.1), key.2);
            self.declarations +=
                &format!("  <key id=\"d{next}\" for=\"{domain}\" attr.name=\"{name}\" attr.type=\"{ty}\"/>\n");
            next
        });
        format!("<data key=\"d{number}\">{escaped}</data>")
    }

    /// Default values are written too: a key has one default, and each type may have its own.
    fn element(&mut self, element: Element) -> String {
        let graph = self.graph;
        let (tag, ends) = match element {
            Element::Node(_) => ("node", String::new()),
            Element::Edge(edge) => {
                let [source, target] = [graph.source(edge), graph.target(edge)].map(|node| token(&self.ids.of(node)));
                ("edge", format!(" source=\"{source}\" target=\"{target}\""))
            }
        };
        let ty = graph.declaration(element);
        let mut data = self.data((tag, TYPE_KEY, "string"), &content(&ty.name));
        for attribute in &ty.attributes {
            let Some(value) = graph.value(element, attribute.id) else { continue };
            data += &self.data((tag, &attribute.name, key_type(&attribute.kind)), &self.value(value));
        }
        format!("<{tag} id=\"{}\"{ends}>{data}</{tag}>", token(&self.ids.of(element)))
    }

    fn value(&self, value: &Value) -> String {
        match value {
            Value::Text(text) => content(text),
            // GraphML's types are Java's, and so is this spelling.
            Value::Float(_) => value.to_string().replace("inf", "Infinity"),
            _ => content(&json::value_text(value, &self.ids)),
        }
    }
}

fn key_type(kind: &Kind) -> &'static str {
    match kind {
        Kind::Bool => "boolean",
        Kind::Int => "long",
        Kind::Float => "double",
        Kind::Text | Kind::OneOf(_) | Kind::List => "string",
    }
}
