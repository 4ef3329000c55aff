//! Pile-ups: which places need watching, and the shortest story of one that was found.

use std::collections::VecDeque;

use smallvec::SmallVec;

use super::topology::Topology;
use super::{Net, PlaceId, TransitionId, Watch};

const SEEN: &str = "the search saw a pile-up at the end of this run";

#[derive(Clone, Debug)]
pub struct PileUp {
    /// After it, `place` holds two tokens or more.
    pub run: Vec<TransitionId>,
    pub place: PlaceId,
}

/// A place with one producer gets two tokens only if that fires twice. Unless one firing can lead to
/// the other, both could have waited, with two tokens in each input. So the input will show it.
pub(super) fn mark_implied_watches(net: &mut Net, topology: &Topology) {
    // A reset or a test may not let them wait.
    if !net.is_plain() {
        return;
    }
    let is_shown = |(id, place): (usize, &super::Place)| {
        place.watch != Watch::No || place.initial < 2 && topology.producers[id].is_empty()
    };
    let mut shown: Vec<bool> = net.places.iter().enumerate().map(is_shown).collect();
    for &id in topology.downstream_first.iter().rev() {
        let transition = &net.transitions[id as usize];
        let cannot_repeat = !topology.on_cycle[id as usize] || transition.outputs.len() == 1;
        if !cannot_repeat || !transition.inputs.iter().any(|&(input, _)| shown[input as usize]) {
            continue;
        }
        for &(output, weight) in &transition.outputs {
            let place = &mut net.places[output as usize];
            if weight == 1 && place.initial == 0 && topology.producers[output as usize].len() == 1 {
                shown[output as usize] = true;
                place.watch = place.watch.min(Watch::Implied);
            }
        }
    }
}

/// The step of the run that made a token; None for one that was there at the start.
type Maker = Option<usize>;

impl PileUp {
    /// Cuts a run that piles up two tokens down to the steps that they need, and moves the two back
    /// to the first place where they could have met.
    pub(super) fn from_run(net: &Net, run: &[TransitionId]) -> Self {
        if !net.is_plain() {
            return Self::at_end_of(net, run);
        }
        let (mut place, mut pair, causes) = first_meeting(net, run);
        let mut needed = ancestors(pair, &causes);
        let mut earliest = (place, pair);
        while let [Some(a), Some(b)] = pair
            && a != b
            && run[a] == run[b]
            && needed[a] == 1
            && needed[b] == 1
        {
            place = net.transitions[run[a] as usize].inputs[0].0;
            pair = [causes[a][0], causes[b][0]];
            if net.places[place as usize].watch != Watch::No {
                earliest = (place, pair);
            }
        }
        needed = ancestors(earliest.1, &causes);
        Self {
            run: run.iter().zip(needed).filter(|&(_, uses)| uses > 0).map(|(&step, _)| step).collect(),
            place: earliest.0,
        }
    }

    /// With resets and tests, a step may matter though it gives the two tokens nothing.
    fn at_end_of(net: &Net, run: &[TransitionId]) -> Self {
        let tokens = net.replay(run);
        let place = net.places.iter().zip(tokens).position(|(place, count)| count > 1 && place.watch != Watch::No);
        Self { run: run.to_vec(), place: place.expect(SEEN) as PlaceId }
    }
}

/// The first watched place to hold two tokens, their makers, and the makers of what each step took.
fn first_meeting(net: &Net, run: &[TransitionId]) -> (PlaceId, [Maker; 2], Vec<SmallVec<[Maker; 2]>>) {
    let mut tokens: Vec<VecDeque<Maker>> =
        net.places.iter().map(|place| vec![None; place.initial as usize].into()).collect();
    let is_pile = |tokens: &[VecDeque<Maker>], place: PlaceId| {
        tokens[place as usize].len() > 1 && net.places[place as usize].watch != Watch::No
    };
    let mut found = (0..net.places.len() as PlaceId).find(|&place| is_pile(&tokens, place));
    let mut causes = Vec::new();
    for (step, transition) in run.iter().map(|&transition| &net.transitions[transition as usize]).enumerate() {
        if found.is_some() {
            break;
        }
        let mut taken = SmallVec::new();
        transition
            .inputs
            .iter()
            .for_each(|&(place, weight)| taken.extend(tokens[place as usize].drain(..weight as usize)));
        transition
            .outputs
            .iter()
            .for_each(|&(place, weight)| tokens[place as usize].extend((0..weight).map(|_| Some(step))));
        causes.push(taken);
        found = transition.outputs.iter().map(|&(place, _)| place).find(|&place| is_pile(&tokens, place));
    }
    let place = found.expect(SEEN);
    (place, [tokens[place as usize][0], tokens[place as usize][1]], causes)
}

/// For each step, how many of its tokens the pair needs.
fn ancestors(pair: [Maker; 2], causes: &[SmallVec<[Maker; 2]>]) -> Vec<u32> {
    let mut needed = vec![0; causes.len()];
    pair.iter().flatten().for_each(|&step| needed[step] += 1);
    for step in (0..causes.len()).rev() {
        if needed[step] > 0 {
            causes[step].iter().flatten().for_each(|&cause| needed[cause] += 1);
        }
    }
    needed
}
