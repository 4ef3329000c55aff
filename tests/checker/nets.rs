//! Nets of any shape against a plain search. Diagrams give only free choices, but users' rules can
//! make transitions compete for places in any way.

use std::collections::{BTreeSet, HashMap};

use fastrand::Rng;
use rayon::prelude::*;
use regraft::net::{Net, Options, Place, Question, Transition, Watch, analyse, arcs};
use regraft::search::Limits;

use crate::seeds;

pub fn random_net(seed: u64) -> Net {
    let mut random = Rng::with_seed(seed);
    let count = random.u32(3..9);
    let place = |index| Place {
        initial: if index == 0 { 1 } else { [0, 0, 0, 0, 0, 0, 1, 1, 1, 2][random.usize(..10)] },
        waiting: random.u32(..4) > 0,
        watch: if random.bool() { Watch::Yes } else { Watch::No },
    };
    let places = (0..count).map(place).collect();
    let transitions = (0..random.usize(2..10)).map(|_| {
        let ends = random.u32(..12) == 0;
        let sizes = [[1, 1, 1, 2][random.usize(..4)], if ends { 0 } else { [0, 1, 1, 1, 1, 2][random.usize(..6)] }];
        let [inputs, outputs] = sizes.map(|size| arcs((0..size).map(|_| random.u32(..count))));
        Transition { inputs, outputs, ends, ..Transition::default() }
    });
    Net { places, transitions: transitions.collect(), must_stop: true, ..Net::default() }
}

/// The same, with a few resets, inhibitors and priorities.
pub fn random_net_with_tests(seed: u64) -> Net {
    let (mut net, mut random) = (random_net(seed), Rng::with_seed(!seed));
    for _ in 0..random.usize(1..7) {
        let (id, place) = (random.usize(1..net.transitions.len()), random.u32(..net.places.len() as u32));
        let Transition { outputs, ends, resets, inhibitors, superiors, .. } = &mut net.transitions[id];
        match random.u32(..5) {
            0 => resets.push(place),
            // It sets a flag, which others are likely to set too.
            3 | 4 if !*ends => {
                *outputs = arcs(outputs.iter().map(|&(other, _)| other).filter(|&other| other != 1).chain([1]));
                resets.push(1);
            }
            1 => inhibitors.push(place),
            _ => superiors.push(random.u32(..id as u32)),
        }
    }
    net
}

fn is_enabled(net: &Net, transition: &Transition, tokens: &[u32]) -> bool {
    transition.inputs.iter().all(|&(place, weight)| tokens[place as usize] >= weight)
        && transition.inhibitors.iter().all(|&place| tokens[place as usize] == 0)
        && transition.superiors.iter().all(|&other| !is_enabled(net, &net.transitions[other as usize], tokens))
}

/// None if the transition is not enabled.
pub fn fire(net: &Net, id: usize, tokens: &[u32]) -> Option<Vec<u32>> {
    let transition = &net.transitions[id];
    let mut next = is_enabled(net, transition, tokens).then(|| tokens.to_vec())?;
    transition.inputs.iter().for_each(|&(place, weight)| next[place as usize] -= weight);
    transition.resets.iter().for_each(|&place| next[place as usize] = 0);
    transition.outputs.iter().for_each(|&(place, weight)| next[place as usize] += weight);
    Some(next)
}

struct Searched {
    states: Vec<Vec<u32>>,
    /// For the states that were expanded: each step, and where it leads unless it ends the run.
    steps: Vec<Vec<(usize, Option<usize>)>>,
}

fn search(net: &Net, from: Vec<u32>) -> Searched {
    let (mut known, mut searched) =
        (HashMap::from([(from.clone(), 0)]), Searched { states: vec![from], steps: Vec::new() });
    while let Some(state) = searched.states.get(searched.steps.len()).filter(|_| known.len() < 400).cloned() {
        let steps = (0..net.transitions.len()).filter_map(|id| {
            let next = fire(net, id, &state)?;
            let index =
                (!net.transitions[id].ends).then(|| *known.entry(next.clone()).or_insert(searched.states.len()));
            searched.states.extend((index == Some(searched.states.len())).then_some(next));
            Some((id, index))
        });
        let steps = steps.collect();
        searched.steps.push(steps);
    }
    searched
}

impl Searched {
    /// A state that was not expanded might.
    fn may_stop(&self) -> Vec<bool> {
        let mut stops: Vec<bool> =
            (0..self.states.len()).map(|state| self.steps.get(state).is_none_or(Vec::is_empty)).collect();
        let leads_on = |state: usize, stops: &[bool]| {
            self.steps[state].iter().any(|(_, next)| next.is_none_or(|next| stops[next]))
        };
        while let Some(state) = (0..self.steps.len()).rfind(|&state| !stops[state] && leads_on(state, &stops)) {
            stops[state] = true;
        }
        stops
    }
}

/// Returns which of deadlock, livelock and pile-up the net has, if the plain search can finish.
fn compare(net: &Net) -> Option<[bool; 3]> {
    let holds = |tokens: &[u32], test: fn(&Place, u32) -> bool| {
        net.places.iter().zip(tokens).any(|(place, &count)| test(place, count))
    };
    let is_deadlock = |tokens: &[u32]| {
        holds(tokens, |place, count| place.waiting && count > 0)
            && !net.transitions.iter().any(|transition| is_enabled(net, transition, tokens))
    };
    let searched = search(net, net.replay(&[]));
    let is_complete = searched.steps.len() == searched.states.len();
    let expected = [
        searched.states.iter().any(|state| is_deadlock(state)),
        searched.may_stop().contains(&false),
        searched.states.iter().any(|state| holds(state, |place, count| place.watch == Watch::Yes && count > 1)),
    ];
    let fired: BTreeSet<usize> = searched.steps.iter().flatten().map(|&(transition, _)| transition).collect();
    for reduce in [true, false] {
        let limits = Limits { max_states: 3_000, deadline: None };
        let found = analyse(net, &Options { reduce, first: false, strict: false, limits, progress: &|_| {} });
        let context = format!("reduce: {reduce}\n{net:?}\n{found:?}");
        assert!(found.deadlocks.iter().all(|deadlock| is_deadlock(&net.replay(&deadlock.run))), "{context}");
        assert!(
            found.pile_ups.iter().all(|pile| net.replay(&pile.run)[pile.place as usize] > 1
                && net.places[pile.place as usize].watch == Watch::Yes),
            "{context}"
        );
        let never_stops = |future: Searched| {
            future.steps.iter().all(|steps| !steps.is_empty() && steps.iter().all(|(_, next)| next.is_some()))
        };
        assert!(
            found.livelocks.iter().all(|livelock| never_stops(search(net, net.replay(&livelock.run)))),
            "{context}"
        );

        let counts = [found.deadlocks.len(), found.livelocks.len(), found.pile_ups.len()];
        for ((question, count), expected) in
            [Question::Deadlock, Question::Livelock, Question::PileUp].into_iter().zip(counts).zip(expected)
        {
            let is_open = found.undecided.iter().any(|(open, _)| *open == question);
            assert!(
                if is_complete { expected == (count > 0) && !is_open } else { !expected || count > 0 || is_open },
                "{question:?}, {context}"
            );
        }
        let ours: Option<BTreeSet<usize>> =
            found.fired.map(|fired| (0..fired.len()).filter(|&transition| fired[transition]).collect());
        assert!(
            if is_complete { ours.as_ref() == Some(&fired) } else { ours.is_none_or(|ours| ours.is_superset(&fired)) },
            "{context}"
        );
    }
    is_complete.then_some(expected)
}

#[test]
fn random_nets_agree_with_a_plain_search() {
    compare_many(random_net);
}

#[test]
fn random_nets_with_resets_and_tests_agree_with_a_plain_search() {
    compare_many(random_net_with_tests);
}

fn compare_many(make: fn(u64) -> Net) {
    let answers: Vec<[bool; 3]> = seeds(6_000).into_par_iter().filter_map(|seed| compare(&make(seed))).collect();
    for kind in 0..3 {
        let having = answers.iter().filter(|answer| answer[kind]).count();
        assert!((200..answers.len() - 200).contains(&having), "{having} of {} have finding {kind}", answers.len());
    }
}
