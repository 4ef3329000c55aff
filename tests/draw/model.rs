//! Graphs to draw, written in short.

use std::collections::HashMap;
use std::time::Instant;

use regraft::diagnostic::Source;
use regraft::draw::{Picture, dot, svg};
use regraft::graph::{EdgeId, Element, Graph, Metamodel, NodeId, Origin, Value};

use crate::drawing::Drawing;

pub struct Model {
    pub graph: Graph,
    pub nodes: HashMap<String, NodeId>,
}

impl Model {
    pub fn new(metamodel: &str) -> Self {
        let metamodel = Metamodel::parse(&Source::new("metamodel.ron", metamodel)).unwrap();
        Self { graph: Graph::new(&metamodel), nodes: HashMap::new() }
    }

    /// Each line is a path such as `Initial:i > Pay > Decision:d > [yes] > Ship`. A bare name is an action.
    /// A step such as `-PinOf` gives the type of the next edge.
    pub fn activity(paths: &str) -> Self {
        let mut model = Self::new(include_str!("../../rules/activity/metamodel.ron"));
        for path in paths.lines().filter(|path| !path.trim().is_empty()) {
            let (mut previous, mut guard, mut link) = (None, "", "Flow");
            for step in path.split(" > ").map(str::trim) {
                if step.starts_with('[') {
                    guard = step.trim_matches(['[', ']']);
                    continue;
                }
                if let Some(ty) = step.strip_prefix('-') {
                    link = ty;
                    continue;
                }
                let (ty, name) = step.split_once(':').unwrap_or(("Action", step));
                let node = model.nodes.get(name).copied().unwrap_or_else(|| model.node(ty, name));
                if let Some(previous) = previous.replace(node) {
                    let edge = model.edge(previous, std::mem::replace(&mut link, "Flow"), node);
                    if !guard.is_empty() {
                        model.graph.set(edge, "guard", std::mem::take(&mut guard)).unwrap();
                    }
                }
            }
        }
        model
    }

    pub fn node(&mut self, ty: &str, name: &str) -> NodeId {
        let node = self.graph.add_node(self.graph.metamodel().node_type(ty).unwrap()).unwrap();
        self.graph.set(node, "name", name.replace("\\n", "\n").as_str()).unwrap();
        self.graph.set_origin(node, Origin { id: name.into(), span: Source::new("model", "").span(0..0) });
        self.nodes.insert(name.into(), node);
        node
    }

    pub fn edge(&mut self, source: NodeId, ty: &str, target: NodeId) -> EdgeId {
        self.graph.add_edge(source, self.graph.metamodel().edge_type(ty).unwrap(), target).unwrap()
    }

    /// Puts nodes, given with commas between them, in a group.
    pub fn group(&mut self, link: &str, group: &str, members: &str) {
        for member in members.split(", ") {
            self.edge(self.nodes[member], link, self.nodes[group]);
        }
    }

    /// Sets an attribute of a node, or of the edge `source > target`.
    pub fn set(&mut self, name: &str, attribute: &str, value: impl Into<Value>) {
        let graph = &mut self.graph;
        let element: Element = match name.split_once(" > ").map(|(a, b)| (self.nodes[a], self.nodes[b])) {
            Some(ends) => graph.edges().find(|&edge| (graph.source(edge), graph.target(edge)) == ends).unwrap().into(),
            None => self.nodes[name].into(),
        };
        graph.set(element, attribute, value).unwrap();
    }

    /// Sets a node's `bounds` or an edge's `bends`.
    pub fn place(&mut self, name: &str, numbers: &[f64]) {
        let list = Value::List(numbers.iter().map(|&number| Value::Float(number)).collect::<Vec<_>>().into());
        self.set(name, if name.contains(" > ") { "bends" } else { "bounds" }, list);
    }

    pub fn mark(&mut self, name: &str, fill: &str, outline: &str, badge: &str) {
        for (attribute, value) in [("fill", fill), ("outline", outline), ("badge", badge)] {
            if !value.is_empty() {
                self.set(name, attribute, value);
            }
        }
    }

    pub fn draw(&self, title: &str, caption: &[&str]) -> Drawing {
        let drawing = self.sketch(title, caption);
        drawing.assert_tidy();
        drawing
    }

    /// Draws what need not come out tidy.
    pub fn sketch(&self, title: &str, caption: &[&str]) -> Drawing {
        let caption: Vec<_> = caption.iter().map(|line| line.to_string()).collect();
        let pictures = [Picture { title, caption: &caption, graph: &self.graph }];
        let start = Instant::now();
        let svg = svg(&pictures);
        println!("{title:?}: {:.2?}", start.elapsed());
        if let Some(gallery) = std::env::var_os("REGRAFT_GALLERY") {
            let name: String = title.chars().filter(char::is_ascii_alphanumeric).collect();
            let path = std::path::Path::new(&gallery).join(name);
            std::fs::write(path.with_extension("svg"), &svg).unwrap();
            std::fs::write(path.with_extension("dot"), dot(&pictures)).unwrap();
        }
        Drawing::read(svg)
    }

    pub fn dot(&self, title: &str) -> String {
        dot(&[Picture { title, caption: &[], graph: &self.graph }])
    }
}
