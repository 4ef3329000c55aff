//! Proves from a net's shape alone that no token is left waiting in a dead state, whatever the marking.

use super::topology::Topology;
use super::{Net, PlaceId, Transition};

/// A place is clear if a token in it means that something is enabled, given that the clear places are empty.
/// Priorities do not matter, since a superior that is enabled is a move too.
pub(super) fn cannot_deadlock(net: &Net, topology: &Topology) -> bool {
    let mut clear = vec![false; net.places.len()];
    let mut open: Vec<PlaceId> = (0..net.places.len() as PlaceId).collect();
    loop {
        let before = open.len();
        open.retain(|&place| {
            let consumers = || topology.consumers[place as usize].iter().map(|&id| &net.transitions[id as usize]);
            let needs_only = |transition: &Transition, places: &[PlaceId]| {
                transition.inputs.iter().all(|(input, weight)| *weight == 1 && places.contains(input))
            };
            // A token in an inhibitor is no obstacle if another transition takes the two together.
            let is_no_obstacle = |&inhibitor: &PlaceId| {
                clear[inhibitor as usize]
                    || consumers().any(|it| needs_only(it, &[place, inhibitor]) && it.inhibitors.is_empty())
            };
            let moves = consumers().any(|it| needs_only(it, &[place]) && it.inhibitors.iter().all(is_no_obstacle));
            clear[place as usize] = moves;
            !moves
        });
        if open.len() == before {
            return open.iter().all(|&place| !net.places[place as usize].waiting);
        }
    }
}
