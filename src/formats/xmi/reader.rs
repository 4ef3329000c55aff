//! Builds a graph for each activity of a document.

use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::{Callee, Calls};
use super::roles::{self, Role};
use super::values;
use crate::diagnostic::Result;
use crate::formats::activity::{Activity, Inscription, NodeKind, Vocabulary};
use crate::formats::xml::{Document, Xml};
use crate::formats::{Model, file_stem};
use crate::graph::{NodeId, Origin};

pub(super) fn read_activities<'a>(document: &'a Document<'a>, vocabulary: &'a Vocabulary) -> Result<Vec<Model>> {
    let mut reader = Reader {
        document,
        places: vec![Place { role: Role::Harmless, activity: None, node: None }; document.element_count()],
        activities: Vec::new(),
        calls: Calls::new(document),
        guard_words: FxHashMap::default(),
    };
    // Three passes, since an edge may come before its nodes.
    document.root.subtree().for_each(|element| reader.place(element, vocabulary));
    document.root.subtree().try_for_each(|element| reader.add_node(element))?;
    document.root.subtree().try_for_each(|element| reader.add_edge(element))?;
    reader.ignore_stereotypes();

    let models = reader.activities.into_iter().map(|activity| activity.model);
    let (models, empty): (Vec<_>, Vec<_>) = models.partition(|model| model.graph.node_count() > 0);
    match empty.first() {
        _ if !models.is_empty() => Ok(models),
        Some(model) => Err(model
            .span
            .error(format!("activity `{}` has no nodes", model.name))
            .hint("draw the activity and save the model again")),
        None => Err(document
            .root
            .span()
            .error("this model has no activity")
            .hint("regraft reads activity diagrams; state machines, interactions and classes are not checked")),
    }
}

/// What is known about one XML element.
#[derive(Clone, Copy)]
struct Place {
    role: Role,
    /// The innermost activity around it, as an index of `Reader::activities`.
    activity: Option<usize>,
    node: Option<NodeId>,
}

struct Reader<'a> {
    document: &'a Document<'a>,
    /// By the index of the element.
    places: Vec<Place>,
    activities: Vec<Activity<'a>>,
    calls: Calls<'a>,
    /// By the index of an element that declares variables: the words of the guards inside it.
    guard_words: FxHashMap<usize, FxHashSet<&'a str>>,
}

impl<'a> Reader<'a> {
    fn place(&mut self, element: Xml<'a>, vocabulary: &'a Vocabulary) {
        let parent = self.places[element.parent().index];
        let mut place = Place { role: Role::of(element, parent.role), ..parent };
        if place.role == Role::Activity {
            place.activity = Some(self.activities.len());
            let origin = element.origin();
            let name = if element.name().is_empty() { &file_stem(&origin.span.source) } else { element.name() };
            self.activities.push(Activity::new(vocabulary, name, origin));
        }
        self.places[element.index] = place;
    }

    fn add_node(&mut self, element: Xml<'a>) -> Result<()> {
        let Place { role, activity: Some(mut activity), .. } = self.places[element.index] else { return Ok(()) };
        let other = |ty: Option<&'a str>, implied| (NodeKind::Other(ty.unwrap_or(implied)), element.name());
        let callee;
        let (kind, name) = match role {
            Role::Node => match roles::node_kind(element) {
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
            Role::Edge => {
                let stand_in = match (element.uml_type(), values::weight(self.document, element)) {
                    (Some("ControlFlow"), Ok(_)) => return Ok(()),
                    (Some("ControlFlow"), Err(weight)) => (NodeKind::Other("weight"), weight),
                    (ty, _) => other(ty, "ActivityEdge"),
                };
                let Some((home, _)) = self.home(element)? else { return Ok(()) };
                activity = home;
                stand_in
            }
            Role::Unknown => {
                let message = format!("`<{}>` has no meaning here, and is left out", element.tag());
                self.activities[activity].ignore(element.origin(), message);
                return Ok(());
            }
            Role::Harmless | Role::Activity | Role::Partition | Role::Variable => return Ok(()),
        };
        self.places[element.index].node = Some(self.activities[activity].add_node(kind, name, element.origin())?);
        Ok(())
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
            None if !reference.contains('#') => Err(edge
                .span()
                .error(format!("the {side} of this edge is `{reference}`, but no element has that id"))
                .hint("reconnect or delete the edge, and save the model with ids")),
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
        let place = self.places[element.index];
        place.activity.filter(|_| matches!(place.role, Role::Node | Role::Pin))
    }

    fn add_edge(&mut self, edge: Xml<'a>) -> Result<()> {
        let Place { role: Role::Edge, node: stand_in, .. } = self.places[edge.index] else { return Ok(()) };
        let ends = self.home(edge)?.map(|(home, ends)| (home, ends.map(|end| self.places[end.index].node)));
        let Some((home, [Some(from), Some(to)])) = ends else {
            return self.ignore_edge(edge);
        };
        let (activity, origin) = (&mut self.activities[home], edge.origin());
        let written = Inscription {
            name: edge.name(),
            guard: values::guard(self.document, edge),
            weight: values::weight(self.document, edge).unwrap_or(1),
        };
        let Some(stand_in) = stand_in else { return activity.add_flow([from, to], written, origin) };
        let half = |side| Origin { id: format!("{}.{side}", origin.id).into(), span: origin.span.clone() };
        activity.add_flow([from, stand_in], written, half("source"))?;
        activity.add_flow([stand_in, to], Inscription::NONE, half("target"))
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
        let touched: FxHashSet<usize> = ends.chain([edge]).filter_map(|it| self.places[it.index].activity).collect();
        for activity in touched {
            self.activities[activity].ignore(edge.origin(), format!("this edge {fault}, and is left out"));
        }
        Ok(())
    }

    /// A stereotype is applied by an element after the model, whose `base_` attribute points into it.
    fn ignore_stereotypes(&mut self) {
        for application in self.document.root.children().filter(|&it| roles::is_behavioural_stereotype(it)) {
            let base = application.attributes().find(|(key, _)| key.starts_with("base_"));
            let activity = base.and_then(|(_, id)| self.places[self.document.find(id)?.index].activity);
            if let Some(activity) = activity {
                let message = format!("the stereotype «{}» is not honoured", application.local_tag());
                self.activities[activity].ignore(application.origin(), message);
            }
        }
    }
}
