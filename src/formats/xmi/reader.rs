//! Builds a graph for each activity of a document: the order of work, and the flows.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::Body;
use super::dialect::Dialect;
use super::places::{Place, Places};
use super::project::{Located, Part, Project};
use super::roles::Role;
use super::signals::Signals;
use super::{drawings, values};
use crate::diagnostic::Result;
use crate::formats::activity::{Activity, Degree, Inscription, NodeKind, Vocabulary};
use crate::formats::xml::{Document, Xml};
use crate::graph::{EdgeId, NodeId};

/// Includes the activities that have no nodes.
pub(super) fn read_activities<'a>(
    project: &mut Project<'a>,
    part: usize,
    signals: &mut Signals,
    vocabulary: &'a Vocabulary,
) -> Result<Vec<Body<'a>>> {
    let Part { document, dialect, .. } = project.parts[part];
    let places = Places::new(document, dialect);
    let bodies = places.activities.iter().map(|&(element, name)| {
        Body::new(Activity::named_or_after_file(vocabulary, &dialect.decoded(name), element.origin()), element.index)
    });
    let is_read = |element: &Xml<'_>| !matches!(places.of(*element).role, Role::Harmless | Role::Activity);
    let (edges, others): (Vec<_>, Vec<_>) =
        document.root.subtree().filter(is_read).partition(|&element| places.of(element).role == Role::Edge);
    let mut reader = Reader {
        document,
        dialect,
        part,
        project,
        signals,
        bodies: bodies.collect(),
        nodes: vec![None; document.element_count()],
        degrees: OnceCell::new(),
        shape_types: if dialect == Dialect::VisualParadigm {
            drawings::shape_types(document)
        } else {
            Default::default()
        },
        places,
        scope_words: FxHashMap::default(),
        marked_edges: FxHashMap::default(),
        flows: FxHashMap::default(),
        calls: Vec::new(),
    };
    // An edge may come before its nodes, and so may a group.
    others.iter().try_for_each(|&element| reader.add_element(element))?;
    edges.into_iter().try_for_each(|edge| reader.add_flow(edge))?;
    reader.add_links(&others)?;
    reader.add_parameters(&others)?;
    reader.add_variables(&others)?;
    reader.add_timing(&others)?;
    Ok(reader.bodies)
}

/// An element that has become a node.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub activity: usize,
    pub id: NodeId,
    pub kind: NodeKind<'a>,
}

pub(super) struct Reader<'a, 'p> {
    pub document: &'a Document<'a>,
    pub dialect: Dialect,
    part: usize,
    pub project: &'p mut Project<'a>,
    pub signals: &'p mut Signals,
    pub places: Places<'a>,
    pub bodies: Vec<Body<'a>>,
    /// By the index of the element, as are the next five.
    pub nodes: Vec<Option<Node<'a>>>,
    degrees: OnceCell<Vec<Degree>>,
    /// For Visual Paradigm, which types all its control nodes as pseudostates.
    pub shape_types: FxHashMap<usize, &'a str>,
    /// For an element that declares variables: the words of the guards inside it, and those of the nodes.
    pub scope_words: FxHashMap<usize, [FxHashSet<&'a str>; 2]>,
    /// The attributes to switch on, for the edges that a decision or a region names.
    marked_edges: FxHashMap<usize, Vec<&'static str>>,
    /// For an edge that has become a flow: its activity, and that flow.
    pub flows: FxHashMap<usize, (usize, EdgeId)>,
    /// Each with the activity that it calls.
    pub calls: Vec<(Xml<'a>, Located<'a>)>,
}

impl<'a> Reader<'a, '_> {
    pub fn locate(&self, element: Xml<'a>) -> Located<'a> {
        Located { part: self.part, element }
    }

    pub fn degree(&self, element: Xml<'_>) -> Degree {
        let edges = || self.places.edge_ends(self.document).into_iter().map(|ends| ends.map(|end| end.index));
        self.degrees.get_or_init(|| Degree::count(self.document.element_count(), edges()))[element.index]
    }

    /// The elements of this document that a feature points to.
    pub fn targets(&self, element: Xml<'a>, feature: &'a str) -> impl Iterator<Item = Xml<'a>> + use<'a> {
        let document = self.document;
        element.references(feature).filter_map(move |reference| document.find(reference))
    }

    /// Tells the activity that the element is in.
    pub fn ignore(&mut self, element: Xml<'_>, message: impl Into<String>) {
        if let Some(activity) = self.places.of(element).activity {
            self.bodies[activity].activity.ignore(element.origin(), message);
        }
    }

    pub fn mark_edges(&mut self, owner: Xml<'a>, feature: &'a str, attribute: &'static str) {
        for edge in self.targets(owner, feature) {
            self.marked_edges.entry(edge.index).or_default().push(attribute);
        }
    }

    fn add_element(&mut self, element: Xml<'a>) -> Result<()> {
        match self.places.of(element) {
            Place { role: Role::Node | Role::Pin, activity: Some(activity) } => self.add_node(element, activity)?,
            Place { role: Role::Group, .. } => self.mark_edges(element, "interruptingEdge", "interrupts"),
            Place { role: Role::Unknown, .. } if element.uml_type() != Some("DurationConstraint") => {
                self.ignore(element, format!("`<{}>` has no meaning here, and is left out", element.tag()));
            }
            _ => {}
        }
        Ok(())
    }

    /// None if the edge names no such end, or one in another file.
    fn end(&self, edge: Xml<'a>, side: &str) -> Result<Option<Xml<'a>>> {
        let Some(reference) = edge.reference(side) else { return Ok(None) };
        match self.document.find(reference) {
            None if !reference.contains('#') => Err(super::unknown_end(edge, side, reference)),
            end => Ok(end),
        }
    }

    /// Editors leave an edge behind when its nodes are moved to another activity, so its ends decide
    /// where it belongs.
    fn add_flow(&mut self, edge: Xml<'a>) -> Result<()> {
        let ends = [self.end(edge, "source")?, self.end(edge, "target")?];
        let (from, to) = match ends.map(|end| self.nodes[end?.index]) {
            [Some(from), Some(to)] if from.activity == to.activity => (from, to),
            _ => {
                self.ignore_edge(edge, ends);
                return Ok(());
            }
        };
        let activity = &mut self.bodies[from.activity].activity;
        let written = Inscription {
            name: &self.dialect.decoded(edge.name()),
            guard: &self.dialect.decoded(values::guard(self.document, edge)),
            weight: activity.weight(values::of(self.document, edge, "weight"), || edge.origin()),
            carries_data: edge.uml_type() == Some("ObjectFlow"),
        };
        let flow = activity.add_flow([from.id, to.id], written, edge.origin())?;
        self.flows.insert(edge.index, (from.activity, flow));
        let marks = self.marked_edges.get(&edge.index).into_iter().flatten().copied();
        let mut marks = marks.chain(edge.reference("interrupts").map(|_| "interrupts"));
        marks.try_for_each(|attribute| activity.model.graph.set(flow, attribute, true))
    }

    /// Tells every activity that the edge touches.
    fn ignore_edge(&mut self, edge: Xml<'a>, ends: [Option<Xml<'a>>; 2]) {
        let fault = match (edge.reference("source"), edge.reference("target")) {
            (None, None) => "has no ends",
            (None, _) => "has no source",
            (_, None) => "has no target",
            _ => "does not join two nodes of one activity",
        };
        let touched = ends.into_iter().flatten().chain([edge]).filter_map(|it| self.places.of(it).activity);
        for activity in touched.collect::<FxHashSet<_>>() {
            self.bodies[activity].activity.ignore(edge.origin(), format!("this edge {fault}, and is left out"));
        }
    }

    /// A stereotype is applied by an element after the model, whose `base_` attribute points into it.
    pub fn stereotyped(&self, application: Xml<'a>) -> Option<Xml<'a>> {
        self.document.find(application.attributes().find(|(key, _)| key.starts_with("base_"))?.1)
    }
}
