//! Proves from a net's shape alone that some run stops, whatever the marking.
//!
//! Transitions that are enabled by the same conditions are one choice. If each choice has a member that only
//! moves tokens onwards, in some order of the places, then firing just those must come to a stop.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Arcs, Net, PlaceId, Transition, TransitionId, weight};

fn conditions(transition: &Transition) -> (&Arcs, &[PlaceId], &[TransitionId]) {
    (&transition.inputs, &transition.inhibitors, &transition.superiors)
}

/// Not one that it only reads.
fn fills(transition: &Transition, place: PlaceId) -> bool {
    weight(&transition.outputs, place) > weight(&transition.inputs, place)
}

pub(super) fn can_always_stop(net: &Net, producers: &[SmallVec<[TransitionId; 4]>]) -> bool {
    let needed = needed(net);
    // Each choice, with the places that one of its members takes from.
    let mut open_choices = FxHashMap::<_, SmallVec<[PlaceId; 2]>>::default();
    let mut choices_at = vec![0usize; net.places.len()];
    for transition in net.transitions.iter().zip(&needed).filter(|(_, needed)| **needed).map(|(it, _)| it) {
        let drained = open_choices.entry(conditions(transition)).or_default();
        let is_first = drained.is_empty();
        for &(place, _) in transition.inputs.iter().filter(|&&(place, _)| transition.drains(place)) {
            if is_first || !drained.contains(&place) {
                drained.push(place);
                choices_at[place as usize] += 1;
            }
        }
    }
    let open_outputs = |transition: &Transition| {
        let is_open = |&&(place, _): &&(PlaceId, u32)| choices_at[place as usize] > 0 && fills(transition, place);
        let only_reads = !transition.inputs.iter().any(|&(place, _)| transition.drains(place));
        transition.outputs.iter().filter(is_open).count() + usize::from(only_reads)
    };
    let mut open_outputs: Vec<usize> = net.transitions.iter().map(open_outputs).collect();
    let mut onward: Vec<usize> = (0..open_outputs.len()).filter(|&transition| open_outputs[transition] == 0).collect();
    while let Some(transition) = onward.pop() {
        let served = needed[transition].then(|| open_choices.remove(&conditions(&net.transitions[transition])));
        for place in served.flatten().into_iter().flatten() {
            choices_at[place as usize] -= 1;
            if choices_at[place as usize] > 0 {
                continue;
            }
            for &producer in producers[place as usize].iter().filter(|&&it| fills(&net.transitions[it as usize], place))
            {
                open_outputs[producer as usize] -= 1;
                onward.extend((open_outputs[producer as usize] == 0).then_some(producer as usize));
            }
        }
    }
    open_choices.is_empty()
}

/// By transition. One that only reads a place can be left alone if another takes that place's token as
/// soon as nothing that outranks it can move.
fn needed(net: &Net) -> Vec<bool> {
    let superiors: FxHashSet<TransitionId> = net.transitions.iter().flat_map(|it| &it.superiors).copied().collect();
    let is_last_resort = |it: &&Transition| {
        !it.superiors.is_empty()
            && it.inhibitors.is_empty()
            && matches!(it.inputs[..], [(place, 1)] if it.drains(place))
    };
    let revocable: FxHashSet<PlaceId> =
        net.transitions.iter().filter(is_last_resort).map(|it| it.inputs[0].0).collect();
    let is_needed = |(id, it): (TransitionId, &Transition)| {
        superiors.contains(&id)
            || it.inputs.iter().any(|&(place, _)| it.drains(place))
            || !it.inputs.iter().any(|(place, _)| revocable.contains(place))
    };
    (0..).zip(&net.transitions).map(is_needed).collect()
}
