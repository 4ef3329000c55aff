//! Says what a requirement's names mean in a model's net, and turns its verdict into findings.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::fit::{Meaning, meaning, nodes_at};
use super::playback::moments;
use super::witness::{Held, Tracer, Witness};
use super::{CheckOptions, FindingKind, Step};
use crate::data::Variable;
use crate::diagnostic::{Result, Span};
use crate::graph::{Element, NodeId};
use crate::logic::{self, Atom, Formula, Logic, Requirement, Run, Sequel};
use crate::net::{Move, Proposition, Setting, States, Transition, TransitionId};
use crate::search::{Limit, Limits};

/// The answer for one requirement. One that fails is a finding too.
#[derive(Clone, Debug, Serialize)]
pub struct Judged {
    pub name: String,
    pub formula: String,
    /// None at a limit.
    pub holds: Option<bool>,
    /// For one that holds because some run exists: that run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub witness: Vec<Step>,
}

/// What came of a requirement, in the model's elements.
pub(super) struct Ruling<'a> {
    pub requirement: &'a Requirement,
    pub holds: std::result::Result<bool, Limit>,
    /// If it holds, that is no finding.
    pub shown: Option<Witness>,
    pub vacuous: Vec<Witness>,
    pub states: usize,
}

pub(super) fn judge<'a>(
    tracer: &Tracer<'_>,
    requirement: &'a Requirement,
    options: &CheckOptions<'_>,
    limits: Limits,
) -> Result<Ruling<'a>> {
    let propositions = &requirement.atoms.iter().map(|atom| proposition(tracer, atom)).collect::<Result<Vec<_>>>()?;
    let (variables, groups) = (&tracer.lowered.variables, &fairness_groups(tracer));
    let (net, is_prompt) = (&tracer.lowered.net, &prompt_transitions(tracer));
    let is_hidden = &tracer.lowered.moves.iter().map(|&what| tracer.runner(what).is_none()).collect::<Vec<_>>();
    let setting = Setting {
        net,
        variables,
        groups,
        propositions,
        is_prompt,
        is_hidden,
        is_fair: options.fair,
        reduce: options.reduce,
        limits,
    };
    let mut states = 0;
    let mut decide = |formula: &Formula| {
        let mut system = States::new(&setting, formula);
        let judgement = logic::judge(formula, &mut system);
        states = states.max(system.count());
        if system.has_overflowed { Err(Limit::Range) } else { judgement }
    };
    let has_one_start =
        variables.iter().all(|(_, places)| places.iter().any(|&at| net.places[at as usize].initial > 0));
    let formula = &requirement.formula;
    let mut judgement = if has_one_start { decide(formula) } else { decide(&formula.at_starts(true)) };
    if let Some(found) =
        judgement.as_mut().ok().filter(|found| found.holds && !has_one_start && formula.logic() == Logic::Branching)
    {
        found.run = decide(&formula.at_starts(false)).ok().and_then(|from_one| from_one.run);
    }
    let holds = judgement.as_ref().map(|judgement| judgement.holds).map_err(|&limit| limit);
    let premises = requirement.premises.iter().filter(|_| holds == Ok(true));
    let vacuous = premises.filter(|premise| decide(&premise.occurs).is_ok_and(|found| !found.holds)).map(|premise| {
        let message = format!("the requirement \"{}\" holds, but `{}` never occurs", requirement.name, premise.text);
        Witness { message: Some(message), ..Witness::new(FindingKind::Vacuous, Vec::new(), Vec::new()) }
    });
    let vacuous = vacuous.collect();
    let shown = judgement
        .ok()
        .filter(|found| !found.holds || found.run.is_some())
        .map(|found| witness(tracer, requirement, found.run));
    Ok(Ruling { requirement, holds, shown, vacuous, states })
}

/// A node runs while it has all that it takes, and one with contents also while its own token is inside.
fn proposition(tracer: &Tracer<'_>, (atom, span): &(Atom, Span)) -> Result<Proposition> {
    let (model, lowered) = (tracer.model, tracer.lowered);
    let variables: Vec<Variable> = lowered.variables.iter().map(|(variable, _)| variable.clone()).collect();
    let nodes: BTreeSet<NodeId> = match meaning(atom, span, &variables)? {
        Meaning::Fixed(proposition) => return Ok(proposition),
        Meaning::Running(path) => nodes_at(model, path).into_iter().collect(),
    };
    let frames: BTreeSet<NodeId> =
        model.nodes().flat_map(|node| model.containers(node)).filter(|node| nodes.contains(node)).collect();
    let (mut enabled, mut marked) = (Vec::new(), BTreeSet::new());
    for (id, (transition, &what)) in (0..).zip(lowered.net.transitions.iter().zip(&lowered.moves)) {
        let Some(node) = tracer.runner(what).filter(|node| nodes.contains(node)) else { continue };
        enabled.push(id);
        let is_its_own = |&place: &u32| tracer.elements(lowered.places[place as usize]) == [Element::Node(node)];
        marked.extend(
            transition
                .outputs
                .iter()
                .map(|&(place, _)| place)
                .filter(|place| frames.contains(&node) && is_its_own(place)),
        );
    }
    if enabled.is_empty() && (nodes.is_empty() || !frames.is_empty()) {
        let error = span.error(format!("`{}` holds nodes, but takes no step of its own", span.text()));
        return Err(error.hint("name a node in it"));
    }
    Ok(Proposition::Any { enabled, marked: marked.into_iter().collect() })
}

/// A step counts as one whatever the values that it finds, but each result that it can choose counts apart.
fn fairness_groups(tracer: &Tracer<'_>) -> Vec<u32> {
    let (mut results, mut firsts) = (FxHashMap::<_, usize>::default(), FxHashMap::default());
    let instances = (0..).zip(tracer.lowered.origins.iter().zip(&tracer.lowered.net.transitions));
    let group = |(id, (origin, transition)): (u32, (&u32, &Transition))| {
        let result = results.entry((*origin, transition.inputs.clone())).or_default();
        *result += 1;
        *firsts.entry((*origin, *result)).or_insert(id)
    };
    instances.map(group).collect()
}

/// The choices that a node makes after its step: what is no step, and takes a token that only steps give.
/// If one option reads a variable or waits for another token, all may come at any later time.
fn prompt_transitions(tracer: &Tracer<'_>) -> Vec<bool> {
    let (net, moves) = (&tracer.lowered.net, &tracer.lowered.moves);
    let mut is_within_step: Vec<bool> = net.places.iter().map(|place| place.initial == 0).collect();
    for (transition, what) in net.transitions.iter().zip(moves) {
        let others = if matches!(what, Move::Step(_)) { &transition.inputs } else { &transition.outputs };
        others.iter().for_each(|&(place, _)| is_within_step[place as usize] = false);
    }
    let values: BTreeSet<u32> = tracer.lowered.variables.iter().flat_map(|(_, places)| places).copied().collect();
    let waits_at = |transition: &Transition| -> Vec<usize> {
        transition.inputs.iter().map(|&(place, _)| place as usize).filter(|&place| net.places[place].waiting).collect()
    };
    for transition in &net.transitions {
        let waiting = waits_at(transition);
        if waiting.len() > 1 || transition.inputs.iter().any(|(place, _)| values.contains(place)) {
            waiting.into_iter().for_each(|place| is_within_step[place] = false);
        }
    }
    let is_prompt = |transition: &Transition| matches!(waits_at(transition)[..], [place] if is_within_step[place]);
    net.transitions.iter().map(is_prompt).collect()
}

fn witness(tracer: &Tracer<'_>, requirement: &Requirement, run: Option<Run>) -> Witness {
    let Run { mut steps, mut then } = run.clone().unwrap_or_default();
    // A cycle is told from a node's step, and not from the choice that ends one.
    if let Sequel::Repeats(cycle) = &mut then {
        let is_step = |&id: &TransitionId| tracer.runner(tracer.lowered.moves[id as usize]).is_some();
        let first = cycle.iter().position(is_step).unwrap_or(0);
        steps.extend(&cycle[..first]);
        cycle.rotate_left(first);
    }
    let cycle = if let Sequel::Repeats(cycle) = &then { cycle.as_slice() } else { &[] };
    let (trace, before) = (moments(tracer, &[steps.as_slice(), cycle].concat()), moments(tracer, &steps).len());
    let net = &tracer.lowered.net;
    let is_stuck = || {
        let has_ended = steps.last().is_some_and(|&last| net.transitions[last as usize].ends);
        !has_ended && net.replay(&steps).into_iter().zip(&net.places).any(|(tokens, place)| tokens > 0 && place.waiting)
    };
    let how = match then {
        _ if run.is_none() => "",
        Sequel::Anything if trace.is_empty() => " at the start",
        Sequel::Anything => " after these steps",
        Sequel::Stops if trace.is_empty() => ", since nothing can move at the start",
        Sequel::Stops if is_stuck() => " on a run that gets stuck",
        Sequel::Stops => " on a run that ends",
        Sequel::Repeats(_) => &format!(" on a run that repeats for ever from step {}", before + 1),
    };
    let (repeated, mut seen): (BTreeSet<NodeId>, _) =
        (trace[before..].iter().map(|moment| moment.node).collect(), BTreeSet::new());
    let nodes = trace.iter().map(|moment| moment.node).filter(|&node| seen.insert(node));
    let nodes = nodes.map(|node| (node, Held { inside: repeated.contains(&node), ..Held::default() })).collect();
    let (message, repeats_from) =
        (format!("the requirement \"{}\" fails{how}", requirement.name), (before < trace.len()).then_some(before));
    Witness { message: Some(message), repeats_from, ..Witness::new(FindingKind::Violation, nodes, trace) }
}
