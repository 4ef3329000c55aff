//! How a net's transitions make up the model's steps, as requirements count them.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::witness::Tracer;
use crate::graph::NodeId;
use crate::net::{Move, PlaceId, Setting, Transition};
use crate::search::Limits;

pub(super) struct Steps {
    /// By transition: the node whose step it is.
    pub runners: Vec<Option<NodeId>>,
    pub groups: Vec<u32>,
    is_prompt: Vec<bool>,
    is_hidden: Vec<bool>,
    transient: Vec<PlaceId>,
}

impl Steps {
    pub fn of(tracer: &Tracer<'_>) -> Self {
        let runners: Vec<_> = tracer.lowered.moves.iter().map(|&what| tracer.runner(what)).collect();
        let transient: Vec<PlaceId> = tracer.places_of("Transient").map(|(place, _)| place).collect();
        // A net with such places says itself where a step ends.
        let is_hidden = runners.iter().map(|runner| runner.is_none() && transient.is_empty()).collect();
        let is_prompt = if transient.is_empty() { prompt_transitions(tracer) } else { vec![false; runners.len()] };
        Self { runners, groups: fairness_groups(tracer), is_prompt, is_hidden, transient }
    }

    /// With no atoms, no fairness and no reduction.
    pub fn setting<'a>(&'a self, tracer: &Tracer<'a>, limits: Limits) -> Setting<'a> {
        let Self { groups, is_prompt, is_hidden, transient, .. } = self;
        let (net, variables) = (&tracer.lowered.net, &tracer.lowered.variables);
        let (propositions, keeps_time, is_fair, reduce) = (&[], net.is_timed(), false, false);
        Setting {
            net,
            variables,
            groups,
            propositions,
            is_prompt,
            is_hidden,
            transient,
            keeps_time,
            is_fair,
            reduce,
            limits,
        }
    }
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
/// If one option reads a variable, or waits for another token or for its time, all may come at any later time.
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
        let is_at_once = transition.clock.is_none() && transition.rank == 0;
        if !is_at_once || waiting.len() > 1 || transition.inputs.iter().any(|(place, _)| values.contains(place)) {
            waiting.into_iter().for_each(|place| is_within_step[place] = false);
        }
    }
    let is_prompt = |transition: &Transition| matches!(waits_at(transition)[..], [place] if is_within_step[place]);
    net.transitions.iter().map(is_prompt).collect()
}
