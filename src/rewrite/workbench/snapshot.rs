//! The state of a run as a coloured graph, so that states can be compared up to isomorphism.

use rustc_hash::FxHashMap;

use super::shape::{Shape, Shapes};
use crate::graph::{Element, Value};
use crate::rewrite::Run;
use crate::rewrite::world::World;

const NO_VERTEX: u32 = u32::MAX;

/// What comes first in the bytes that a colour stands for.
#[repr(u8)]
enum Tag {
    Element,
    Variables,
    Once,
    Reference,
}

/// Numbers the states of one run.
#[derive(Default)]
pub(super) struct States {
    pub shapes: Shapes,
    colours: FxHashMap<Box<[u8]>, u32>,
    reads_links: bool,
    bytes: Vec<u8>,
    shape: Shape,
    /// By node id, then by edge id. An edge has a vertex only if something refers to it.
    vertices: [Vec<u32>; 2],
    /// A vertex, and the elements that it refers to, in order.
    references: Vec<(u32, Vec<Element>)>,
}

impl States {
    /// With `marks`, all that the rest of the run depends on counts: variables, `once`, `handles`, the
    /// names that `unique` gave out, and trace links if a script reads them. Without, the graph alone.
    pub fn number(&mut self, run: &Run<'_>, marks: bool) -> u32 {
        let (world, graph) = (&run.world, run.graph());
        self.reads_links = marks && run.grammar.sandbox.reads_trace_links();
        self.shape.colours.clear();
        self.shape.arcs.clear();
        for (vertices, bound) in self.vertices.iter_mut().zip([graph.node_bound(), graph.edge_bound()]) {
            vertices.clear();
            vertices.resize(bound as usize, NO_VERTEX);
        }
        graph.nodes().for_each(|node| _ = self.vertex(node.into(), world, marks));
        if marks {
            self.add_marks(run);
        }
        let refers = |edge| {
            self.reads_links && !graph.trace_links(edge).is_empty()
                || graph.values(edge).iter().any(|value| matches!(value, Value::List(_)))
        };
        for edge in graph.edges().filter(|&edge| refers(edge)).collect::<Vec<_>>() {
            self.vertex(edge.into(), world, marks);
        }
        while let Some((from, elements)) = self.references.pop() {
            for (position, element) in (0u32..).zip(elements) {
                self.begin(Tag::Reference, position);
                let (colour, to) = (self.colour(), self.vertex(element, world, marks));
                self.shape.arcs.push([from, to, colour]);
            }
        }
        for edge in graph.edges() {
            let [from, to] = [graph.source(edge), graph.target(edge)].map(|node| self.vertices[0][node.index()]);
            let colour = self.colour_of(edge.into(), world, marks).0;
            match self.vertices[1][edge.index()] {
                NO_VERTEX => self.shape.arcs.push([from, to, colour]),
                middle => self.shape.arcs.extend([[from, middle, colour], [middle, to, colour]]),
            }
        }
        self.shapes.number(&self.shape)
    }

    fn add_marks(&mut self, run: &Run<'_>) {
        let world = &run.world;
        let mut names: Vec<_> = world.names.iter().filter(|(_, count)| **count > 0).collect();
        names.sort_unstable();
        if !world.variables.is_empty() || !names.is_empty() {
            let mut elements = Vec::new();
            self.begin(Tag::Variables, 0);
            let names =
                names.into_iter().flat_map(|(name, &count)| [Value::Text(name.clone()), Value::Int(count.into())]);
            world.variables.iter().cloned().chain(names).for_each(|value| self.write(&value, world, &mut elements));
            let colour = self.colour();
            self.add_vertex(colour, elements);
        }
        for (rule, keys) in run.grammar.rules.iter().zip(&world.once) {
            for key in keys {
                let elements: Vec<_> =
                    rule.once.iter().flatten().zip(key).map(|(slot, &id)| slot.holding(id)).collect();
                if elements.iter().all(|&element| world.graph.contains(element)) {
                    self.begin(Tag::Once, rule.index as u32);
                    let colour = self.colour();
                    self.add_vertex(colour, elements);
                }
            }
        }
    }

    fn vertex(&mut self, element: Element, world: &World, marks: bool) -> u32 {
        let (side, id) = element.split();
        if self.vertices[side][id as usize] == NO_VERTEX {
            let (colour, elements) = self.colour_of(element, world, marks);
            self.vertices[side][id as usize] = self.add_vertex(colour, elements);
        }
        self.vertices[side][id as usize]
    }

    fn add_vertex(&mut self, colour: u32, refers_to: Vec<Element>) -> u32 {
        let vertex = self.shape.colours.len() as u32;
        self.shape.colours.push(colour);
        self.references.extend((!refers_to.is_empty()).then_some((vertex, refers_to)));
        vertex
    }

    /// Returns the elements that its attributes refer to, too.
    fn colour_of(&mut self, element: Element, world: &World, marks: bool) -> (u32, Vec<Element>) {
        let (ty, values, mut elements) =
            (world.graph.type_of(element).index() as u32, world.graph.values(element), Vec::new());
        let plain = 2 * ty + u32::from(marks && world.is_handled(element));
        let links = if self.reads_links { world.graph.trace_links(element) } else { &[] };
        if values.is_empty() && links.is_empty() && world.graph.contains(element) {
            return (u32::MAX - plain, elements);
        }
        self.begin(Tag::Element, plain);
        self.bytes.push(world.graph.contains(element).into());
        values.iter().for_each(|value| self.write(value, world, &mut elements));
        for link in links {
            [Value::Text(link.rule.clone()), link.from.into()]
                .iter()
                .for_each(|value| self.write(value, world, &mut elements));
        }
        // A deleted edge is not among the arcs, but a script can still ask for its ends.
        let gone = element.as_edge().filter(|&edge| !world.graph.contains(edge));
        elements.extend(
            gone.into_iter().flat_map(|edge| [world.graph.source(edge), world.graph.target(edge)].map(Element::Node)),
        );
        (self.colour(), elements)
    }

    fn begin(&mut self, tag: Tag, number: u32) {
        self.bytes.clear();
        self.bytes.push(tag as u8);
        self.bytes.extend(number.to_le_bytes());
    }

    fn write(&mut self, value: &Value, world: &World, elements: &mut Vec<Element>) {
        let (kind, number) = match value {
            Value::Bool(value) => (0, u64::from(*value)),
            Value::Int(value) => (1, *value as u64),
            Value::Float(value) => (2, value.to_bits()),
            Value::Text(text) => (3, text.len() as u64),
            Value::List(items) => (4, items.len() as u64),
            Value::Element(element) => (5, world.graph.contains(*element).into()),
        };
        self.bytes.push(kind);
        self.bytes.extend(number.to_le_bytes());
        match value {
            Value::Text(text) => self.bytes.extend(text.as_bytes()),
            Value::List(items) => items.iter().for_each(|item| self.write(item, world, elements)),
            Value::Element(element) => elements.push(*element),
            _ => {}
        }
    }

    fn colour(&mut self) -> u32 {
        self.colours.get(self.bytes.as_slice()).copied().unwrap_or_else(|| {
            let next = self.colours.len() as u32;
            self.shapes.bytes += self.bytes.len() + 50;
            *self.colours.entry(self.bytes.as_slice().into()).or_insert(next)
        })
    }
}
