//! The diagrams in a file, which tell what belongs together where no activity does.
//!
//! Two diagrams must not become one model: the final node of one would hide a deadlock in the other.

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use crate::formats::xml::{Document, Xml};

/// A node that no activity of the modeller's holds.
#[derive(Clone, Copy)]
pub(super) struct LooseNode<'a> {
    pub element: Xml<'a>,
    /// The index of the element that the exporter put it in, if that stands for an activity.
    pub container: Option<usize>,
}

/// The nodes of one model, of which there is at least one.
pub(super) struct Group<'a> {
    pub drawing: Option<Xml<'a>>,
    pub nodes: Vec<LooseNode<'a>>,
}

impl<'a> Group<'a> {
    pub fn container(&self) -> Option<usize> {
        self.nodes.iter().find_map(|node| node.container)
    }

    /// The name of its diagram, or nothing.
    pub fn name(&self) -> &'a str {
        let name = |drawing: Xml<'a>| drawing.child("properties").unwrap_or(drawing).name();
        self.drawing.map_or("", name)
    }
}

/// Nodes belong together if they are linked or on one diagram. What is on no diagram stays with the
/// rest of its container that is on none.
pub(super) fn group<'a>(document: &Document<'a>, nodes: &[LooseNode<'a>], links: &[[Xml<'a>; 2]]) -> Vec<Group<'a>> {
    let positions: FxHashMap<_, _> = nodes.iter().enumerate().map(|(at, node)| (node.element.index, at)).collect();
    let position = |element: Xml<'_>| positions.get(&element.index).copied();
    let mut sets = UnionFind::<usize>::new(nodes.len());
    for link in links {
        if let [Some(one), Some(other)] = link.map(position) {
            sets.union(one, other);
        }
    }

    let mut drawn = Vec::new();
    for drawing in drawings(document.root) {
        let mut shown = shapes(document, drawing).filter_map(|(_, subject)| position(subject));
        let Some(first) = shown.next() else { continue };
        for other in shown {
            sets.union(first, other);
        }
        drawn.push((first, drawing));
    }
    let drawing_of: FxHashMap<_, _> = drawn.into_iter().rev().map(|(at, drawing)| (sets.find(at), drawing)).collect();

    let mut undrawn = FxHashMap::default();
    for (at, node) in nodes.iter().enumerate() {
        if node.container.is_some() && !drawing_of.contains_key(&sets.find(at)) {
            sets.union(*undrawn.entry(node.container).or_insert(at), at);
        }
    }

    let (mut groups, mut by_set) = (Vec::new(), FxHashMap::default());
    for (at, &node) in nodes.iter().enumerate() {
        let set = sets.find(at);
        let group = *by_set.entry(set).or_insert_with(|| {
            groups.push(Group { drawing: drawing_of.get(&set).copied(), nodes: Vec::new() });
            groups.len() - 1
        });
        groups[group].nodes.push(node);
    }
    groups
}

/// By the index of an element: the shape that Visual Paradigm draws it with, such as `FlowFinalNode`.
pub(super) fn shape_types<'a>(document: &Document<'a>) -> FxHashMap<usize, &'a str> {
    let shapes = drawings(document.root).flat_map(|drawing| shapes(document, drawing));
    shapes.filter_map(|(shape, subject)| Some((subject.index, shape.attribute("preferredShapeType")?))).collect()
}

/// Enterprise Architect keeps them among its private data.
fn drawings(root: Xml<'_>) -> impl Iterator<Item = Xml<'_>> {
    let private = root.children().filter(|child| child.tag() == "xmi:Extension");
    let elements = [root].into_iter().chain(private).flat_map(Xml::subtree);
    elements.filter(|element| element.local_tag().eq_ignore_ascii_case("diagram"))
}

/// Each shape, and the element that it shows.
fn shapes<'a>(document: &Document<'a>, drawing: Xml<'a>) -> impl Iterator<Item = (Xml<'a>, Xml<'a>)> {
    drawing.subtree().filter_map(|shape| Some((shape, document.find(shape.attribute("subject")?)?)))
}
