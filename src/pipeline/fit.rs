//! Which nodes a requirement names, and so which behaviours it is about.

use std::sync::Mutex;

use crate::data::{Expression, Variable};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::formats::Model;
use crate::graph::{Graph, NodeId};
use crate::logic::{Atom, Requirement};
use crate::net::Proposition;

pub(super) enum Meaning<'a> {
    Fixed(Proposition),
    /// It depends on which nodes the path names.
    Running(&'a [String]),
}

pub(super) fn meaning<'a>(atom: &'a Atom, span: &Span, variables: &[Variable]) -> Result<Meaning<'a>> {
    Ok(match atom {
        Atom::Initial => Meaning::Fixed(Proposition::Initial),
        Atom::Final => Meaning::Fixed(Proposition::Final),
        Atom::Running(path) => Meaning::Running(path),
        Atom::Name(name) if variables.iter().all(|variable| variable.name != *name) => {
            Meaning::Running(std::slice::from_ref(name))
        }
        Atom::Name(text) | Atom::Test(text) => {
            let test = Expression::parse(text, variables).map_err(|error| error.at(Some(span.clone())))?;
            Meaning::Fixed(Proposition::Test(test))
        }
    })
}

fn is_variable(graph: &Graph, node: NodeId) -> bool {
    !graph.text(node, "values").is_empty()
}

/// Those of the behaviour itself, and not of what it calls or holds.
fn own_variables(graph: &Graph) -> Vec<Variable> {
    let own = graph.nodes().filter(|&node| is_variable(graph, node) && graph.containers(node).next().is_none());
    own.filter_map(|node| Variable::new(graph.text(node, "name"), graph.text(node, "values")).ok()).collect()
}

/// Keeps track of requirements over many behaviours, so that none goes unchecked and unnoticed.
pub struct Fits<'a> {
    requirements: &'a [Requirement],
    /// By requirement, until it fits: the reasons why it has not.
    reasons: Vec<Mutex<Option<Vec<Diagnostic>>>>,
}

impl<'a> Fits<'a> {
    pub fn new(requirements: &'a [Requirement]) -> Self {
        Self { requirements, reasons: requirements.iter().map(|_| Mutex::new(Some(Vec::new()))).collect() }
    }

    /// Every behaviour is wanted, unless each requirement picks one and none picks this.
    pub fn wants(&self, model: &Model) -> bool {
        let mut is_wanted = self.requirements.is_empty();
        for (requirement, reasons) in self.requirements.iter().zip(&self.reasons) {
            let (reason, mut reasons) = (misfit(requirement, model), reasons.lock().expect("no holder panics"));
            is_wanted |= reason.is_none() || !picks_behaviour(requirement);
            *reasons =
                reasons.take().zip(reason).map(|(earlier, reason)| earlier.into_iter().chain([reason]).collect());
        }
        is_wanted
    }

    /// For each requirement that has fitted no behaviour, the reason that comes nearest.
    pub fn misfits(self) -> Vec<Diagnostic> {
        let nearest = |(requirement, reasons): (&Requirement, Mutex<Option<Vec<Diagnostic>>>)| {
            let rank = |reason: &Diagnostic| {
                let is_close = reason.hints().iter().any(|hint| hint.starts_with("did you mean"));
                (reason.span().map(|span| span.range.start), !reason.is_other_kind(), is_close, reason.to_string())
            };
            let best = reasons.into_inner().expect("no holder panics")?.into_iter().max_by_key(rank);
            Some(best.unwrap_or_else(|| requirement.span.error("there is no diagram to check this requirement on")))
        };
        self.requirements.iter().zip(self.reasons).filter_map(nearest).collect()
    }
}

fn spelling(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn paths(requirement: &Requirement) -> impl Iterator<Item = &[String]> {
    requirement
        .atoms
        .iter()
        .filter_map(|(atom, _)| if let Atom::Running(path) = atom { Some(path.as_slice()) } else { None })
}

/// Whether a path in it says which behaviour it is about.
fn picks_behaviour(requirement: &Requirement) -> bool {
    paths(requirement).any(|path| path.len() > 1)
}

/// The nodes with a name, among those that lie in `around` if that is given. A pin is part of its action.
fn named(graph: &Graph, name: &str, around: Option<&[NodeId]>) -> Vec<NodeId> {
    let lies_in = |node: NodeId, around: &[NodeId]| {
        let mut outer = std::iter::successors(Some(vec![node]), |inner| {
            Some(inner.iter().flat_map(|&node| graph.containers(node)).collect::<Vec<_>>())
                .filter(|outer| !outer.is_empty())
        });
        let is_meant = |outer: &NodeId| around.iter().any(|&call| call == *outer || graph.detail(call) == Some(*outer));
        outer.by_ref().skip(1).take(graph.node_count()).flatten().any(|outer| is_meant(&outer))
    };
    let nodes = graph
        .nodes()
        .filter(|&node| graph.host(node) == node && !is_variable(graph, node) && spelling(&graph.title(node)) == name);
    nodes.filter(|&node| around.is_none_or(|around| lies_in(node, around))).collect()
}

/// A bare name is any node of that name. A path starts at the behaviour, and goes through calls.
pub(super) fn nodes_at(graph: &Graph, path: &[String]) -> Vec<NodeId> {
    let [_behaviour, first, rest @ ..] = path else { return named(graph, &path[0], None) };
    let mut own = named(graph, first, None);
    own.retain(|&node| graph.text(node, "within").is_empty());
    rest.iter().fold(own, |around, name| named(graph, name, Some(&around)))
}

/// Why a requirement is not about this behaviour, if it is not.
pub(super) fn misfit(requirement: &Requirement, model: &Model) -> Option<Diagnostic> {
    misfit_atoms(requirement, model).next()
}

/// The same, but only if it has some of the names, and so may have been meant.
pub(super) fn near_miss(requirement: &Requirement, model: &Model) -> Option<Diagnostic> {
    let names = requirement.atoms.iter().filter(|(atom, _)| !matches!(atom, Atom::Initial | Atom::Final)).count();
    let mut reasons = misfit_atoms(requirement, model);
    reasons.next().filter(|_| !picks_behaviour(requirement) && 1 + reasons.count() < names)
}

fn misfit_atoms<'a>(requirement: &'a Requirement, model: &'a Model) -> impl Iterator<Item = Diagnostic> + 'a {
    let variables = own_variables(&model.graph);
    requirement.atoms.iter().filter_map(move |(atom, span)| {
        let path = match meaning(atom, span, &variables) {
            Ok(Meaning::Running(path)) => path,
            other => return other.err(),
        };
        if path.len() > 1 && path[0] != spelling(&model.name) && path[0] != model.id {
            return Some(
                span.error(format!("no behaviour that fits this requirement is called `{}`", path[0]))
                    .suggest(&path[0], [model.name.as_str()])
                    .hint("all paths in a requirement start with the one activity that it is about")
                    .other_kind(),
            );
        }
        let (nodes, graph) = (nodes_at(&model.graph, path), &model.graph);
        let called: Vec<NodeId> = graph.nodes().filter_map(|call| graph.detail(call)).collect();
        if !nodes.is_empty() && nodes.iter().all(|node| called.contains(node)) {
            return Some(
                span.error(format!("`{}` is an activity, and no node", span.text())).hint("name a call of it"),
            );
        }
        let missing =
            (path.len().min(2)..=path.len()).find(|&length| nodes_at(&model.graph, &path[..length]).is_empty())?;
        let name = &path[missing - 1];
        let known: Vec<String> =
            graph.nodes().filter(|&node| graph.host(node) == node).map(|node| spelling(&graph.title(node))).collect();
        let place = if missing > 2 { &path[missing - 2] } else { &model.name };
        let others = known.iter().map(String::as_str).filter(|known| known != name);
        Some(span.error(format!("`{place}` has no node called `{name}`")).suggest(name, others))
    })
}
