//! The transitions that may go before all others of their instant, if nothing can interfere with their tokens.
//!
//! Their order must restart no clock and change no contest of ranks, and no cycle that takes no time is made of
//! them alone.

use petgraph::graph::DiGraph;
use petgraph::visit::EdgeRef;

use super::Interval;
use crate::net::topology::Topology;
use crate::net::{Net, Transition};

/// By transition.
pub(in crate::net) fn may_lead(net: &Net, topology: &Topology, intervals: &[Interval]) -> Vec<bool> {
    let counts = |it: &Transition| it.clock.is_some_and(|clock| intervals[clock as usize] != Interval::ANY);
    let has_ranks = net.transitions.iter().any(|it| it.rank > 0);
    let yields_its_clock = net.transitions.iter().any(|it| counts(it) && !it.superiors.is_empty());
    // A token that comes early keeps a clock running when a rival takes the one that was there.
    let is_contested = |place: usize| {
        let consumers = || topology.consumers[place].iter().map(|&id| &net.transitions[id as usize]);
        consumers().find(|it| counts(it)).is_some_and(|timed| consumers().any(|other| other.clock != timed.clock))
    };
    let is_contested: Vec<bool> = (0..net.places.len()).map(is_contested).collect();
    let may_lead = |it: &Transition| {
        (it.rank == 0 && !it.ends && !yields_its_clock)
            && (it.clock.is_none() || !has_ranks)
            && it.outputs.iter().all(|&(place, _)| !is_contested[place as usize])
    };
    let mut leaders: Vec<bool> = net.transitions.iter().map(may_lead).collect();

    let (count, mut graph) = (leaders.len() as u32, DiGraph::<(), ()>::new());
    for (id, transition) in (0..).zip(&net.transitions).filter(|&(id, _)| leaders[id as usize]) {
        if transition.clock.is_none_or(|clock| intervals[clock as usize].earliest == 0) {
            graph.extend_with_edges(transition.inputs.iter().map(|&(place, _)| (count + place, id)));
            graph.extend_with_edges(transition.outputs.iter().map(|&(place, _)| (id, count + place)));
        }
    }
    for edge in petgraph::algo::greedy_feedback_arc_set(&graph) {
        leaders[edge.source().min(edge.target()).index()] = false;
    }
    leaders
}
