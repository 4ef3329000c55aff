//! What a requirement's names mean in a model's net.

use std::collections::BTreeSet;

use super::witness::Tracer;
use crate::data::{Expression, Variable};
use crate::diagnostic::{Result, Span};
use crate::graph::{Element, Graph, NodeId, Value, single_spaced};
use crate::logic::Atom;
use crate::net::{PlaceId, Proposition, TransitionId};

pub(super) struct Vocabulary<'a> {
    tracer: &'a Tracer<'a>,
    behaviour: &'a str,
    variables: Vec<Variable>,
    /// The nodes that a requirement can name, each with its name. A pin is part of its action.
    nodes: Vec<(NodeId, String)>,
    /// By transition: the node whose step it is.
    runners: &'a [Option<NodeId>],
}

impl<'a> Vocabulary<'a> {
    pub fn new(tracer: &'a Tracer<'a>, behaviour: &'a str, runners: &'a [Option<NodeId>]) -> Self {
        let model = tracer.model;
        let nodes = model.nodes().filter(|&node| model.host(node) == node).map(|node| (node, model.title(node)));
        let variables = tracer.lowered.variables.iter().map(|(variable, _)| variable.clone()).collect();
        Self { tracer, behaviour, variables, nodes: nodes.collect(), runners }
    }

    pub fn proposition(&self, (atom, span): &(Atom, Span)) -> Result<Proposition> {
        let test = |text| Expression::parse(text, &self.variables).map_err(|error| error.at(Some(span.clone())));
        match atom {
            Atom::Initial => Ok(Proposition::Initial),
            Atom::Final => Ok(Proposition::Final),
            Atom::Stable => Ok(Proposition::Stable),
            Atom::Running(path) => self.running(path, span),
            Atom::Name(name) if self.variables.iter().all(|variable| variable.name != *name) => {
                self.event(name).map_or_else(|| self.running(std::slice::from_ref(name), span), Ok)
            }
            Atom::Name(text) | Atom::Test(text) => test(text).map(Proposition::Test),
        }
    }

    fn steps_of(&self, is_wanted: impl Fn(NodeId) -> bool) -> Vec<TransitionId> {
        (0..).zip(self.runners).filter(|(_, node)| node.is_some_and(&is_wanted)).map(|(id, _)| id).collect()
    }

    fn event_places(&self) -> impl Iterator<Item = (PlaceId, String)> {
        self.tracer
            .places_of("Event")
            .map(|(place, node)| (place, single_spaced(self.tracer.translated.text(node, "name"))))
    }

    /// A net may have a place for it. Otherwise it occurs when it is sent or, if nothing sends it, when it is accepted.
    fn event(&self, name: &str) -> Option<Proposition> {
        let marked: Vec<PlaceId> = self.event_places().filter(|(_, own)| own == name).map(|(place, _)| place).collect();
        if !marked.is_empty() {
            return Some(Proposition::Any { enabled: Vec::new(), marked });
        }
        let model = self.tracer.model;
        let is_it = |signal: &Value| single_spaced(&signal.to_argument()) == name;
        let accepted =
            |node| if let Some(Value::List(signals)) = model.get(node, "signals") { &signals[..] } else { &[] };
        let sends = self.steps_of(|node| model.get(node, "signal").is_some_and(is_it));
        let accepts = self.steps_of(|node| accepted(node).iter().any(is_it));
        // A step that takes any of several does not tell which it was.
        let is_clear = accepts.iter().filter_map(|&id| self.runners[id as usize]).all(|node| accepted(node).len() == 1);
        [sends, if is_clear { accepts } else { Vec::new() }]
            .into_iter()
            .find(|it| !it.is_empty())
            .map(Proposition::After)
    }

    /// A node runs while it has all that it takes, and one with contents also while its own token is inside.
    fn running(&self, path: &[String], span: &Span) -> Result<Proposition> {
        let (Tracer { model, lowered, .. }, nodes) = (self.tracer, self.nodes_at(path, span)?);
        let is_own =
            |place: PlaceId, node: NodeId| self.tracer.elements(lowered.places[place as usize]) == [node.into()];
        let is_named = |element: &Element| element.as_node().is_some_and(|node| nodes.contains(&node));
        let shown = self
            .tracer
            .places_of("Presence")
            .filter(|&(_, place)| self.tracer.elements(Some(place)).iter().any(is_named));
        let themselves = (0..).zip(&lowered.places).filter_map(|(place, label)| label.filter(is_named).map(|_| place));
        let mut marked: BTreeSet<PlaceId> = shown.map(|(place, _)| place).chain(themselves).collect();
        let enabled = if marked.is_empty() { self.steps_of(|node| nodes.contains(&node)) } else { Vec::new() };

        let frames: BTreeSet<NodeId> =
            model.nodes().flat_map(|node| model.containers(node)).filter(|node| nodes.contains(node)).collect();
        for &id in &enabled {
            let Some(frame) = self.runners[id as usize].filter(|node| frames.contains(node)) else { continue };
            let outputs = lowered.net.transitions[id as usize].outputs.iter().map(|&(place, _)| place);
            marked.extend(outputs.filter(|&place| is_own(place, frame)));
        }
        let called: BTreeSet<NodeId> = model.nodes().filter_map(|call| model.detail(call)).collect();
        if nodes.is_subset(&called) {
            return Err(span.error(format!("`{}` is an activity, and no node", span.text())).hint("name a call of it"));
        } else if enabled.is_empty() && marked.is_empty() && !frames.is_empty() {
            let error = span.error(format!("`{}` holds nodes, but takes no step of its own", span.text()));
            return Err(error.hint("name a node in it"));
        }
        let is_within_step = self.tracer.places_of("Transient").next().is_some() && marked.is_empty();
        if is_within_step || enabled.is_empty() && marked.is_empty() {
            let error = span.error(format!("no state shows `{}` running", span.text()));
            return Err(error.hint("name an action before it or after it"));
        }
        Ok(Proposition::Any { enabled, marked: marked.into_iter().collect() })
    }

    /// A bare name is any node of that name. A path starts at the behaviour, and goes through calls.
    fn nodes_at(&self, path: &[String], span: &Span) -> Result<BTreeSet<NodeId>> {
        let (model, first) = (self.tracer.model, usize::from(path.len() > 1));
        let mut found = BTreeSet::new();
        for (at, name) in path.iter().enumerate().skip(first) {
            let is_there = |node: NodeId| match at {
                0 => true,
                1 => model.text(node, "within").is_empty(),
                _ => lies_in(model, node, &found),
            };
            let is_it = |(node, own): &&(NodeId, String)| {
                own == name && model.text(*node, "values").is_empty() && is_there(*node)
            };
            found = self.nodes.iter().filter(is_it).map(|&(node, _)| node).collect();
            if found.is_empty() {
                let place = if at > 1 { &path[at - 1] } else { self.behaviour };
                let signals = self.nodes.iter().map(|&(node, _)| model.text(node, "signal").to_owned());
                let events: Vec<String> = self.event_places().map(|(_, name)| name).chain(signals).collect();
                let known =
                    self.nodes.iter().map(|(_, name)| name).chain(&events).filter(|it| *it != name && !it.is_empty());
                let error = span.error(format!("`{place}` has no node called `{name}`"));
                return Err(error.suggest(name, known.map(String::as_str)));
            }
        }
        Ok(found)
    }
}

/// At any depth, in one of these or in the activity that it calls.
fn lies_in(graph: &Graph, node: NodeId, around: &BTreeSet<NodeId>) -> bool {
    let outer = std::iter::successors(Some(vec![node]), |inner| {
        Some(inner.iter().flat_map(|&node| graph.containers(node)).collect::<Vec<_>>())
            .filter(|outer| !outer.is_empty())
    });
    let is_meant = |outer: NodeId| around.iter().any(|&call| call == outer || graph.detail(call) == Some(outer));
    outer.skip(1).take(graph.node_count()).flatten().any(is_meant)
}
