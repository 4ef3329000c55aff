//! Builds a graph for each activity of a document.

use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::{self, Callee, Calls};
use super::dialect::Dialect;
use super::places::{Place, Places};
use super::roles::{self, Role};
use super::{drawings, values};
use crate::diagnostic::Result;
use crate::formats::Model;
use crate::formats::activity::{Activity, Degree, Inscription, NodeKind, Vocabulary, part_of};
use crate::formats::xml::{Document, Xml};
use crate::graph::NodeId;

/// Includes the activities that have no nodes.
pub(super) fn read_activities<'a>(
    document: &'a Document<'a>,
    dialect: Dialect,
    calls: &mut Calls<'a>,
    vocabulary: &'a Vocabulary,
) -> Result<Vec<Model>> {
    let places = Places::new(document, dialect);
    let activities = places
        .activities
        .iter()
        .map(|&(element, name)| Activity::named_or_after_file(vocabulary, &dialect.decoded(name), element.origin()));
    let mut reader = Reader {
        document,
        dialect,
        activities: activities.collect(),
        nodes: vec![None; document.element_count()],
        degrees: Vec::new(),
        shape_types: FxHashMap::default(),
        places,
        calls,
        guard_words: FxHashMap::default(),
    };
    match dialect {
        Dialect::EnterpriseArchitect => {
            let edges = reader.places.edge_ends(document).into_iter().map(|ends| ends.map(|end| end.index));
            reader.degrees = Degree::count(document.element_count(), edges);
        }
        Dialect::VisualParadigm => reader.shape_types = drawings::shape_types(document),
        _ => {}
    }
    // Two passes, since an edge may come before its nodes.
    document.root.subtree().try_for_each(|element| reader.add_node(element))?;
    document.root.subtree().try_for_each(|element| reader.add_edge(element))?;
    reader.ignore_stereotypes();
    Ok(reader.activities.into_iter().map(|activity| activity.model).collect())
}

struct Reader<'a, 'c> {
    document: &'a Document<'a>,
    dialect: Dialect,
    places: Places<'a>,
    activities: Vec<Activity<'a>>,
    /// By the index of the element, as are the next two.
    nodes: Vec<Option<NodeId>>,
    /// For Enterprise Architect, which types its joins as forks.
    degrees: Vec<Degree>,
    /// For Visual Paradigm, which types all its control nodes as pseudostates.
    shape_types: FxHashMap<usize, &'a str>,
    calls: &'c mut Calls<'a>,
    /// By the index of an element that declares variables: the words of the guards inside it.
    guard_words: FxHashMap<usize, FxHashSet<&'a str>>,
}

impl<'a> Reader<'a, '_> {
    fn add_node(&mut self, element: Xml<'a>) -> Result<()> {
        let Place { role, activity } = self.places.of(element);
        let activity = if role == Role::Edge { self.home(element)?.map(|(home, _)| home) } else { activity };
        let Some(activity) = activity else { return Ok(()) };
        let other = |ty: Option<&'a str>, implied| (NodeKind::Other(ty.unwrap_or(implied)), element.name());
        let callee;
        let (kind, name) = match role {
            Role::Node => match self.node_kind(element) {
                NodeKind::Action => {
                    callee = self.callee(element, activity);
                    let kind =
                        if callee.has_content { other(element.uml_type(), "CallAction").0 } else { NodeKind::Action };
                    (kind, Some(element.name()).filter(|name| !name.is_empty()).unwrap_or(&callee.name))
                }
                kind => (kind, element.name()),
            },
            Role::Pin => other(roles::pin_type(element), "Pin"),
            Role::Variable if self.is_read_by_guard(element) => other(element.uml_type(), "Variable"),
            Role::JoinSpecification => match values::text(self.document, element) {
                text if values::is_default_join(text) => return Ok(()),
                text => (NodeKind::Other("joinSpec"), text),
            },
            // An edge that is more than a control flow becomes a node between its ends.
            Role::Edge => match (element.uml_type(), values::weight(self.document, element)) {
                (Some("ControlFlow"), Ok(_)) => return Ok(()),
                (Some("ControlFlow"), Err(weight)) => (NodeKind::Other("weight"), weight),
                (ty, _) => other(ty, "ActivityEdge"),
            },
            Role::Unknown => {
                let message = format!("`<{}>` has no meaning here, and is left out", element.tag());
                self.activities[activity].ignore(element.origin(), message);
                return Ok(());
            }
            Role::Harmless | Role::Activity | Role::Partition | Role::Variable => return Ok(()),
        };
        let node = self.activities[activity].add_node(kind, &self.dialect.decoded(name), element.origin())?;
        self.nodes[element.index] = Some(node);
        Ok(())
    }

    fn node_kind(&self, element: Xml<'a>) -> NodeKind<'a> {
        let ty = match element.uml_type() {
            Some("Activity") if !calls::has_content(element) => return NodeKind::Action,
            Some("Pseudostate") => self.shape_types.get(&element.index).copied().or(element.uml_type()),
            ty => ty,
        };
        match (roles::node_kind(element, ty), self.degrees.get(element.index)) {
            (NodeKind::Fork, Some(degree)) => degree.bar(),
            (kind, _) => kind,
        }
    }

    fn callee(&mut self, action: Xml<'a>, activity: usize) -> Callee {
        self.calls.callee(action).unwrap_or_else(|error| {
            let message =
                format!("this call is a plain action, since the file of its target is unreadable: {}", error.message());
            self.activities[activity].ignore(action.origin(), message);
            Callee::default()
        })
    }

    fn is_read_by_guard(&mut self, variable: Xml<'a>) -> bool {
        let scope = variable.parent();
        let words = self.guard_words.entry(scope.index).or_insert_with(|| {
            let guards = scope.subtree().map(|element| values::guard(self.document, element));
            guards.flat_map(|guard| guard.split(|c: char| !c.is_alphanumeric() && c != '_')).collect()
        });
        !variable.name().is_empty() && words.contains(variable.name())
    }

    /// None if the edge names no such end, or one in another file.
    fn end(&self, edge: Xml<'a>, side: &str) -> Result<Option<Xml<'a>>> {
        let Some(reference) = edge.reference(side) else { return Ok(None) };
        match self.document.find(reference) {
            None if !reference.contains('#') => Err(super::unknown_end(edge, side, reference)),
            end => Ok(end),
        }
    }

    /// The activity that holds both ends, and the ends. Editors leave an edge behind when its nodes
    /// are moved to another activity, so the edge's own place does not decide.
    fn home(&self, edge: Xml<'a>) -> Result<Option<(usize, [Xml<'a>; 2])>> {
        let (Some(source), Some(target)) = (self.end(edge, "source")?, self.end(edge, "target")?) else {
            return Ok(None);
        };
        let home = self.activity_of_node(source).filter(|&home| Some(home) == self.activity_of_node(target));
        Ok(home.map(|home| (home, [source, target])))
    }

    fn activity_of_node(&self, element: Xml<'_>) -> Option<usize> {
        let place = self.places.of(element);
        place.activity.filter(|_| place.is_node())
    }

    fn add_edge(&mut self, edge: Xml<'a>) -> Result<()> {
        if self.places.of(edge).role != Role::Edge {
            return Ok(());
        }
        let ends = self.home(edge)?.map(|(home, ends)| (home, ends.map(|end| self.nodes[end.index])));
        let Some((home, [Some(from), Some(to)])) = ends else {
            return self.ignore_edge(edge);
        };
        let written = Inscription {
            name: &self.dialect.decoded(edge.name()),
            guard: &self.dialect.decoded(values::guard(self.document, edge)),
            weight: values::weight(self.document, edge).unwrap_or(1),
        };
        let (activity, origin) = (&mut self.activities[home], edge.origin());
        let Some(stand_in) = self.nodes[edge.index] else { return activity.add_flow([from, to], written, origin) };
        activity.add_flow([from, stand_in], written, part_of(&origin, "source"))?;
        activity.add_flow([stand_in, to], Inscription::NONE, part_of(&origin, "target"))
    }

    /// Tells every activity that the edge touches.
    fn ignore_edge(&mut self, edge: Xml<'a>) -> Result<()> {
        let fault = match (edge.reference("source"), edge.reference("target")) {
            (None, None) => "has no ends",
            (None, _) => "has no source",
            (_, None) => "has no target",
            _ => "does not join two nodes of one activity",
        };
        let ends = [self.end(edge, "source")?, self.end(edge, "target")?].into_iter().flatten();
        let touched: FxHashSet<usize> = ends.chain([edge]).filter_map(|it| self.places.of(it).activity).collect();
        for activity in touched {
            self.activities[activity].ignore(edge.origin(), format!("this edge {fault}, and is left out"));
        }
        Ok(())
    }

    /// A stereotype is applied by an element after the model, whose `base_` attribute points into it.
    fn ignore_stereotypes(&mut self) {
        for application in self.document.root.children().filter(|&it| roles::is_behavioural_stereotype(it)) {
            let base = application.attributes().find(|(key, _)| key.starts_with("base_"));
            let activity = base.and_then(|(_, id)| self.places.of(self.document.find(id)?).activity);
            if let Some(activity) = activity {
                let message = format!("the stereotype «{}» is not honoured", application.local_tag());
                self.activities[activity].ignore(application.origin(), message);
            }
        }
    }
}
