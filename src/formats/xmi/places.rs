//! Decides which activity each element of a document belongs to.

use rustc_hash::{FxHashMap, FxHashSet};

use super::dialect::Dialect;
use super::drawings::{self, LooseNode};
use super::roles::Role;
use crate::formats::xml::{Document, Xml};

/// What is known about one XML element.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub role: Role,
    /// An index of `Places::activities`.
    pub activity: Option<usize>,
}

impl Place {
    pub fn is_node(self) -> bool {
        matches!(self.role, Role::Node | Role::Pin)
    }
}

pub(super) struct Places<'a> {
    /// By the index of the element.
    elements: Vec<Place>,
    /// The element that stands for each, and its name.
    pub activities: Vec<(Xml<'a>, &'a str)>,
}

impl<'a> Places<'a> {
    pub fn new(document: &Document<'a>, dialect: Dialect) -> Self {
        let outside = Place { role: Role::Harmless, activity: None };
        let mut places = Self { elements: vec![outside; document.element_count()], activities: Vec::new() };
        for element in document.root.subtree() {
            let parent = places.of(element.parent());
            let role = Role::of(element, parent.role);
            let activity = if role == Role::Activity {
                Some(places.add_activity(element, element.name()))
            } else {
                parent.activity
            };
            places.elements[element.index] = Place { role, activity };
        }
        if dialect.has_loose_nodes() {
            places.house_loose_nodes(document, dialect);
        }
        places
    }

    pub fn of(&self, element: Xml<'_>) -> Place {
        self.elements[element.index]
    }

    /// The source and target of every edge that has both.
    pub fn edge_ends(&self, document: &Document<'a>) -> Vec<[Xml<'a>; 2]> {
        let edges = document.root.subtree().filter(|&element| self.of(element).role == Role::Edge);
        let end = |edge: Xml<'a>, side| document.find(edge.reference(side)?);
        edges.filter_map(|edge| Some([end(edge, "source")?, end(edge, "target")?])).collect()
    }

    fn add_activity(&mut self, element: Xml<'a>, name: &'a str) -> usize {
        self.activities.push((element, name));
        self.activities.len() - 1
    }

    /// Loose nodes join the activity that they have an edge to, or else form one with their diagram.
    fn house_loose_nodes(&mut self, document: &Document<'a>, dialect: Dialect) {
        let mut links = self.edge_ends(document);
        for &end in links.iter().flatten() {
            self.make_node(end);
        }
        let nodes: Vec<_> = document.root.subtree().filter(|&element| self.of(element).is_node()).collect();
        links.extend(nodes.iter().filter(|&&node| self.is_part_of_node(node)).map(|&node| [node, node.parent()]));

        let real_activity = |node| self.of(node).activity.filter(|&it| !dialect.is_made_up(self.activities[it].0));
        let neighbours = links.iter().flat_map(|&[one, other]| [(one, other), (other, one)]);
        let neighbouring_activity: FxHashMap<_, _> =
            neighbours.filter_map(|(node, neighbour)| Some((node.index, real_activity(neighbour)?))).collect();
        let loose = nodes.into_iter().filter(|&node| real_activity(node).is_none());
        let loose: Vec<_> = loose.map(|element| LooseNode { element, container: self.of(element).activity }).collect();

        let mut used_containers = FxHashSet::default();
        for group in drawings::group(document, &loose, &links) {
            let neighbour = group.nodes.iter().find_map(|node| neighbouring_activity.get(&node.element.index));
            let activity = if let Some(&activity) = neighbour {
                activity
            } else if let Some(container) = group.container().filter(|&it| used_containers.insert(it)) {
                if !group.name().is_empty() {
                    self.activities[container].1 = group.name();
                }
                container
            } else {
                self.add_activity(group.drawing.unwrap_or(group.nodes[0].element), group.name())
            };
            group.nodes.iter().for_each(|node| self.elements[node.element.index].activity = Some(activity));
        }

        for element in document.root.subtree() {
            if self.is_part_of_node(element) && self.of(element).role != Role::Activity {
                self.elements[element.index].activity = self.of(element.parent()).activity;
            }
        }
    }

    /// Whatever an edge ends on is a node: an object, a pseudostate, or an activity drawn as a step.
    fn make_node(&mut self, end: Xml<'_>) {
        if !self.of(end).is_node() {
            self.elements[end.index] = Place { role: Role::Node, activity: self.of(end.parent()).activity };
        }
    }

    /// The content of an activity that is drawn as a step is a model of its own.
    fn is_part_of_node(&self, element: Xml<'_>) -> bool {
        self.of(element.parent()).is_node() && element.parent().uml_type() != Some("Activity")
    }
}
