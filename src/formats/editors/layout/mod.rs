//! Gives nodes their `bounds` and flows their `bends`, from the editor's own diagrams.

mod absolute;
mod papyrus;

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::project;
use super::shapes::{self, Diagram, Editor};
use crate::diagnostic::Source;
use crate::formats::xml;
use crate::graph::{Direction, Element, Graph, NodeId, Value};

pub type Point = [i32; 2];

/// Left, top, width and height. A size of 0 is the editor's default.
pub type Bounds = [i32; 4];

pub enum Place {
    Shape(Bounds),
    /// The bends, from the source to the target.
    Line(Vec<Point>),
}

/// The diagrams of one model file.
#[derive(Default)]
struct Layouts {
    /// By an element's id: the number of each diagram that shows it, in order, and its first place there.
    places: FxHashMap<String, Vec<(usize, Place)>>,
}

/// Each activity, and each that it calls, is placed as on the diagram that shows most of it. What that
/// diagram does not show gets no place, and neither does anything whose layout cannot be read.
pub fn add_layout<'a>(graphs: impl IntoIterator<Item = &'a mut Graph>) {
    let mut files: FxHashMap<PathBuf, Layouts> = FxHashMap::default();
    for graph in graphs {
        for (source, elements) in activities(graph) {
            let layouts = files.entry(project::file_of(&source).to_owned()).or_insert_with(|| Layouts::of(&source));
            layouts.place(graph, &elements);
        }
    }
}

/// Each with the id of the element that is drawn there.
pub fn places(diagram: Diagram<'_>) -> Vec<(&str, Place)> {
    let each = |place: fn(_) -> _| diagram.shapes().filter_map(move |it| Some((it.subject, place(it.element)?)));
    match diagram.editor {
        Editor::Papyrus => papyrus::places(diagram),
        Editor::EnterpriseArchitect => each(absolute::enterprise_architect).collect(),
        Editor::MagicDraw => each(absolute::magic_draw).collect(),
        Editor::VisualParadigm => each(absolute::visual_paradigm).collect(),
    }
}

impl Layouts {
    fn of(model: &Arc<Source>) -> Self {
        let (mut layouts, mut number) = (Self::default(), 0);
        let sheets = project::sheets(model).unwrap_or_default();
        for tree in sheets.iter().filter_map(|sheet| xml::parse(sheet).ok()) {
            for diagram in shapes::diagrams(tree.root()) {
                for (subject, place) in places(diagram) {
                    let known = layouts.places.entry(subject.to_owned()).or_default();
                    if known.last().is_none_or(|&(last, _)| last != number) {
                        known.push((number, place));
                    }
                }
                number += 1;
            }
        }
        layouts
    }

    fn place(&self, graph: &mut Graph, elements: &[Element]) {
        let places = |&element: &Element| Some((element, self.places.get(&*graph.origin(element)?.id)?));
        let drawn: Vec<_> = elements.iter().filter_map(places).collect();
        let mut shown: FxHashMap<usize, usize> = FxHashMap::default();
        for (diagram, _) in drawn.iter().flat_map(|(_, places)| *places) {
            *shown.entry(*diagram).or_default() += 1;
        }
        let best = shown.into_iter().max_by_key(|&(diagram, count)| (count, std::cmp::Reverse(diagram)));
        for (element, places) in drawn {
            let (attribute, numbers) = match places.iter().find(|(at, _)| best.is_some_and(|(best, _)| best == *at)) {
                Some((_, Place::Shape(bounds))) => ("bounds", bounds.as_slice()),
                Some((_, Place::Line(bends))) => ("bends", bends.as_flattened()),
                None => continue,
            };
            let numbers: Value = numbers.iter().map(|&number| i64::from(number)).collect();
            // A link, or a user's own metamodel, has no such attribute.
            let _has_no_place = graph.set(element, attribute, numbers);
        }
    }
}

/// The elements of the graph's own activity and of each called one, if they were read from XML.
fn activities(graph: &Graph) -> Vec<(Arc<Source>, Vec<Element>)> {
    let mut activities: FxHashMap<_, (_, Vec<_>)> = FxHashMap::default();
    if graph.metamodel().attribute_id("bounds").is_none() {
        return Vec::new();
    }
    for element in graph.elements() {
        let Some(source) = graph.origin(element).map(|origin| &origin.span.source) else { continue };
        let node = match element {
            Element::Node(node) => node,
            Element::Edge(edge) => graph.source(edge),
        };
        let key = (called_activity(graph, node), source.name());
        activities.entry(key).or_insert_with(|| (Arc::clone(source), Vec::new())).1.push(element);
    }
    activities.into_values().filter(|(source, _)| source.text().trim_start().starts_with('<')).collect()
}

fn called_activity(graph: &Graph, node: NodeId) -> Option<NodeId> {
    let metamodel = graph.metamodel();
    let (activity, links) = (metamodel.find("Activity")?, ["PinOf", "In"].map(|link| metamodel.find(link)));
    let owner = |&node: &NodeId| {
        let link = graph.all_edges_at(node, Direction::Out).find(|&edge| links.contains(&Some(graph.type_of(edge))));
        link.map(|link| graph.target(link))
    };
    // A stored model's links may form a cycle.
    std::iter::successors(Some(node), owner).take(graph.node_count()).find(|&node| graph.is_a(node, activity))
}

/// Far beyond any diagram, and so small that sums over the deepest nesting cannot overflow.
const MAX_COORDINATE: f64 = 1e6;

fn coordinate(text: &str) -> Option<i32> {
    text.trim().parse::<f64>().ok().filter(|number| number.abs() <= MAX_COORDINATE).map(|number| number.round() as i32)
}

/// Exactly `N` of them.
fn coordinates<const N: usize>(text: &str, separator: char) -> Option<[i32; N]> {
    text.split(separator).map(coordinate).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// A line's points without its ends.
fn bends(mut points: Vec<Point>) -> Place {
    points.pop();
    Place::Line(points.into_iter().skip(1).collect())
}
