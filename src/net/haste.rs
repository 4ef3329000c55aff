//! The transitions that a check of requirements may take as soon as they are enabled.
//!
//! A passing one is a hidden part of a step. A hasty one changes no atom, and nothing can disable it. It feeds
//! only transitions that nothing can disable either, so taking it early makes no fair run unfair. And no cycle is
//! made of them alone.

use petgraph::graph::DiGraph;
use petgraph::visit::EdgeRef;

use super::kripke::{Proposition, Setting};
use super::topology::Topology;
use super::{PlaceId, TransitionId};
use crate::logic::Logic;

/// By transition: it is hidden, and no run can go on for ever with such and prompt ones alone.
pub(super) fn passing_transitions(setting: &Setting<'_>) -> Vec<bool> {
    let (net, mut graph) = (setting.net, DiGraph::<(), ()>::new());
    let count = net.transitions.len() as u32;
    (0..count as usize + net.places.len()).for_each(|_| _ = graph.add_node(()));
    let waiting = |arcs: &[(PlaceId, u32)]| -> Vec<u32> {
        arcs.iter().filter(|&&(place, _)| net.places[place as usize].waiting).map(|&(place, _)| count + place).collect()
    };
    let mut is_passing = vec![false; count as usize];
    for (id, transition) in (0..).zip(&net.transitions) {
        let (inputs, is_prompt) = (waiting(&transition.inputs), setting.is_prompt[id as usize]);
        if is_prompt || setting.is_hidden[id as usize] {
            is_passing[id as usize] =
                !is_prompt && !transition.ends && transition.clock.is_none() && !inputs.is_empty();
            graph.extend_with_edges(inputs.into_iter().map(|place| (place, id)));
            graph.extend_with_edges(waiting(&transition.outputs).into_iter().map(|place| (id, place)));
        }
    }
    let on_cycles = petgraph::algo::kosaraju_scc(&graph).into_iter().filter(|component| component.len() > 1).flatten();
    on_cycles.filter(|node| node.index() < count as usize).for_each(|node| is_passing[node.index()] = false);
    is_passing
}

/// By transition.
pub(super) fn hasty_transitions(
    setting: &Setting<'_>,
    topology: &Topology,
    is_passing: &[bool],
    logic: Logic,
) -> Vec<bool> {
    let net = setting.net;
    let places = |arcs: &[(PlaceId, u32)]| arcs.iter().map(|&(place, _)| place as usize).collect::<Vec<_>>();
    // A place is looked at if it is a variable's, or if an atom, a test, a reset or a priority depends on it.
    let mut is_looked_at = vec![false; net.places.len()];
    let mut look_at = |id: TransitionId| {
        places(&net.transitions[id as usize].inputs).into_iter().for_each(|place| is_looked_at[place] = true)
    };
    let mut marked_places: Vec<PlaceId> = setting.variable_places().collect();
    for proposition in setting.propositions {
        if let Proposition::Any { enabled, marked } = proposition {
            enabled.iter().copied().for_each(&mut look_at);
            marked_places.extend(marked);
        }
    }
    for (id, transition) in (0..).zip(&net.transitions) {
        transition
            .superiors
            .iter()
            .copied()
            .chain((transition.has_tests() || transition.gives_up).then_some(id))
            .for_each(&mut look_at);
        marked_places.extend(transition.inhibitors.iter().chain(&transition.resets));
    }
    marked_places.into_iter().for_each(|place| is_looked_at[place as usize] = true);

    let consumers = |place: usize| topology.consumers[place].iter().map(|&id| id as usize);
    let is_sure = |id: usize| {
        let inputs = places(&net.transitions[id].inputs);
        let is_a_choice = setting.is_prompt[id]
            && inputs.iter().all(|&place| consumers(place).all(|other| net.transitions[other].inputs.len() == 1));
        inputs.iter().all(|&place| !is_looked_at[place] && (is_a_choice || consumers(place).len() == 1))
    };
    // One that leaves nothing waiting could be the last of a run, which `Final` sees.
    let is_quiet = |id: usize| {
        let (transition, outputs) = (&net.transitions[id], places(&net.transitions[id].outputs));
        is_sure(id)
            && !transition.ends
            && transition.resets.is_empty()
            && outputs.iter().any(|&place| net.places[place].waiting)
            && outputs.iter().all(|&place| !is_looked_at[place] && consumers(place).all(is_sure))
    };
    let followers = |id: usize| places(&net.transitions[id].outputs).into_iter().flat_map(consumers);
    // A branching formula can tell when a choice is made.
    let may_follow = |other: usize| match setting.is_prompt[other] {
        true => logic == Logic::Linear && is_quiet(other) && followers(other).all(|next| !is_passing[next]),
        false => !is_passing[other],
    };
    let mut is_hasty: Vec<bool> = (0..net.transitions.len())
        .map(|id| !setting.is_prompt[id] && !is_passing[id] && is_quiet(id) && followers(id).all(may_follow))
        .collect();

    let mut graph = DiGraph::<(), ()>::new();
    (0..net.transitions.len()).for_each(|_| _ = graph.add_node(()));
    for id in (0..net.transitions.len()).filter(|&id| is_hasty[id] || setting.is_prompt[id]) {
        followers(id).for_each(|next| _ = graph.add_edge((id as u32).into(), (next as u32).into(), ()));
    }
    for edge in petgraph::algo::greedy_feedback_arc_set(&graph) {
        // A prompt transition leads to one that is not.
        let (from, to) = (edge.source().index(), edge.target().index());
        is_hasty[if setting.is_prompt[from] { to } else { from }] = false;
    }
    is_hasty
}
