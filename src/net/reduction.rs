//! Shrinks a net by local rules that can be undone for a trace. A well-nested diagram shrinks to
//! a few places, in time linear in its size.
//!
//! Each rule asks `visibility` whether a reset or a test could tell.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::arcs::{ArcGraph, IN, OUT, Vertex};
use super::visibility::Visibility;
use super::{Arcs, Net, Place, Transition, TransitionId, Watch};

/// No rule moves more arcs than this, which keeps the whole linear.
const MAX_MOVED_ARCS: usize = 16;
/// Nor makes a transition stand for more steps, unless the net itself is that long.
const MAX_RUN: u64 = 1 << 20;

/// What must be the same in the reduced net.
#[derive(Clone, Copy)]
pub(super) struct Preserve {
    /// Whether there is a deadlock, and whether there is a livelock.
    pub stops: bool,
    /// Whether there is a pile-up, and which transitions can fire.
    pub tokens: bool,
}

/// A sequence of the original transitions.
#[derive(Clone, Copy)]
enum Run {
    One(TransitionId),
    Then(u32, u32),
}

pub(super) struct Reduction {
    pub net: Net,
    /// For each transition that is left, which one it was and the run that it now stands for.
    kept: Vec<(TransitionId, u32)>,
    runs: Vec<(Run, u64)>,
    /// Each removed transition can fire just if one of these can, in the order of removal.
    removed: Vec<(TransitionId, SmallVec<[TransitionId; 4]>)>,
    original_count: usize,
}

impl Reduction {
    pub fn new(net: &Net, preserve: Preserve) -> Self {
        let mut reducer = Reducer::new(net, preserve);
        while let Some(vertex) = reducer.graph.next_touched() {
            reducer.try_rules(vertex);
        }
        reducer.finish(net)
    }

    /// The same run in the original net.
    pub fn lift_run(&self, run: &[TransitionId]) -> Vec<TransitionId> {
        let (mut lifted, mut stack) =
            (Vec::new(), run.iter().rev().map(|&transition| self.kept[transition as usize].1).collect::<Vec<_>>());
        while let Some(run) = stack.pop() {
            match self.runs[run as usize].0 {
                Run::One(transition) => lifted.push(transition),
                Run::Then(first, second) => stack.extend([second, first]),
            }
        }
        lifted
    }

    /// The original transitions that can fire where these can.
    pub fn lift_fired(&self, fired: &[bool]) -> Vec<bool> {
        let mut lifted = vec![false; self.original_count];
        self.kept.iter().zip(fired).for_each(|(&(transition, _), &fired)| lifted[transition as usize] = fired);
        for (transition, causes) in self.removed.iter().rev() {
            lifted[*transition as usize] = causes.iter().any(|&cause| lifted[cause as usize]);
        }
        lifted
    }
}

type Few = SmallVec<[Vertex; 4]>;

struct Reducer<'a> {
    preserve: Preserve,
    graph: ArcGraph,
    places: Vec<Place>,
    seen: Visibility<'a>,
    /// By transition.
    ends: Vec<bool>,
    run_of: Vec<u32>,
    by_fingerprint: FxHashMap<u64, Vertex>,
    result: Reduction,
}

impl<'a> Reducer<'a> {
    fn new(net: &'a Net, preserve: Preserve) -> Self {
        let (places, count) = (net.places.len() as Vertex, net.transitions.len());
        let mut graph = ArcGraph::new(net.places.len() + count);
        for (vertex, transition) in (places..).zip(&net.transitions) {
            transition.inputs.iter().for_each(|&(place, weight)| graph.add(place, vertex, weight));
            transition.outputs.iter().for_each(|&(place, weight)| graph.add(vertex, place, weight));
        }
        let relevant = |place: &Place| Place {
            initial: place.initial,
            waiting: place.waiting && preserve.stops,
            watch: if preserve.tokens { place.watch } else { Watch::No },
        };
        let runs = (0..count as u32).map(|transition| (Run::One(transition), 1)).collect();
        let empty = Net { must_stop: net.must_stop, ..Net::default() };
        let keeps_ends = preserve.stops || net.transitions.iter().any(Transition::has_tests);
        let mut this = Self {
            preserve,
            seen: Visibility::new(net),
            graph,
            places: net.places.iter().map(relevant).collect(),
            // An end only takes tokens away, so without tests it lets nothing new fire or pile up.
            ends: net.transitions.iter().map(|transition| transition.ends && keeps_ends).collect(),
            run_of: (0..count as u32).collect(),
            by_fingerprint: FxHashMap::default(),
            result: Reduction { net: empty, kept: Vec::new(), runs, removed: Vec::new(), original_count: count },
        };
        this.remove_unfed();
        this
    }

    fn is_place(&self, vertex: Vertex) -> bool {
        (vertex as usize) < self.places.len()
    }

    fn transition(&self, vertex: Vertex) -> usize {
        vertex as usize - self.places.len()
    }

    fn all(&self, vertex: Vertex, side: usize) -> Few {
        self.graph.neighbours(vertex, side).map(|(other, _)| other).collect()
    }

    /// Removes what no token can reach even if none were ever used up. Preserves everything.
    fn remove_unfed(&mut self) {
        let vertices = 0..(self.places.len() + self.ends.len()) as Vertex;
        let needed = |vertex| {
            if self.is_place(vertex) {
                usize::from(self.places[vertex as usize].initial == 0)
            } else {
                self.graph.degree(vertex, IN)
            }
        };
        let mut missing: Vec<usize> = vertices.clone().map(needed).collect();
        let mut fed: Vec<Vertex> = vertices.clone().filter(|&vertex| missing[vertex as usize] == 0).collect();
        while let Some(vertex) = fed.pop() {
            for (next, _) in self.graph.neighbours(vertex, OUT) {
                fed.extend((missing[next as usize] == 1).then_some(next));
                missing[next as usize] = missing[next as usize].saturating_sub(1);
            }
        }
        vertices.filter(|&vertex| missing[vertex as usize] > 0).for_each(|vertex| self.graph.remove(vertex));
    }

    fn try_rules(&mut self, vertex: Vertex) {
        if self.is_place(vertex) {
            let _applied = self.drop_idle_place(vertex) || self.fuse_at(vertex) || self.merge_twins(vertex);
        } else {
            let neighbours = [IN, OUT].map(|side| self.graph.only(vertex, side));
            let _applied = self.drop_idle_choice(vertex)
                || self.merge_twins(vertex)
                || neighbours.into_iter().flatten().any(|place| self.fuse_at(place));
        }
    }

    fn fuse_at(&mut self, place: Vertex) -> bool {
        self.places[place as usize].initial == 0 && (self.fire_at_once(place) || self.put_off_until_needed(place))
    }

    fn remove_transition(&mut self, vertex: Vertex, causes: &[Vertex]) {
        let causes = causes.iter().map(|&cause| self.transition(cause) as TransitionId).collect();
        self.result.removed.push((self.transition(vertex) as TransitionId, causes));
        self.graph.remove(vertex);
    }

    fn run_length(&self, vertex: Vertex) -> u64 {
        self.result.runs[self.run_of[self.transition(vertex)] as usize].1
    }

    fn can_join(&self, one: Vertex, others: &[Vertex]) -> bool {
        let longest = MAX_RUN.max(self.ends.len() as u64);
        others.iter().all(|&other| other != one && self.run_length(one) + self.run_length(other) <= longest)
    }

    /// Makes `heir`, which is one of the two, stand for `first` and then `second`.
    fn join_runs(&mut self, heir: Vertex, first: Vertex, second: Vertex) {
        let [heir, first_run, second_run] = [heir, first, second].map(|vertex| self.transition(vertex));
        let run = (
            Run::Then(self.run_of[first_run], self.run_of[second_run]),
            self.run_length(first) + self.run_length(second),
        );
        self.run_of[heir] = self.result.runs.len() as u32;
        self.result.runs.push(run);
    }

    /// A place that nothing takes from and nobody looks at. Preserves everything.
    fn drop_idle_place(&mut self, place: Vertex) -> bool {
        let Place { waiting, watch, .. } = self.places[place as usize];
        let idle = self.graph.degree(place, OUT) == 0 && !waiting && watch != Watch::Yes && self.seen.is_unseen(place);
        if idle {
            self.graph.remove(place);
        }
        idle
    }

    /// A choice that puts the token back, beside another. Preserves everything. A choice that only
    /// drops the token goes too, where stops need not be preserved.
    fn drop_idle_choice(&mut self, transition: Vertex) -> bool {
        let Some(place) = self.graph.only(transition, IN).filter(|_| !self.ends[self.transition(transition)]) else {
            return false;
        };
        let idle = self.graph.only(transition, OUT) == Some(place)
            || !self.preserve.stops && self.graph.degree(transition, OUT) == 0 && self.seen.is_unseen(place);
        let others = || self.graph.neighbours(place, OUT).take(MAX_MOVED_ARCS).map(|(other, _)| other);
        let Some(other) = idle
            .then(|| {
                others().find(|&other| {
                    other != transition
                        && self.seen.are_alike(transition, &[other])
                        && self.graph.only(other, IN).is_some()
                })
            })
            .flatten()
        else {
            return false;
        };
        self.remove_transition(transition, &[other]);
        true
    }

    /// Two places, or two transitions, with the same arcs. Preserves everything.
    fn merge_twins(&mut self, vertex: Vertex) -> bool {
        let likeness = |vertex| match self.is_place(vertex) {
            true => u64::from(self.places[vertex as usize].initial) + 2,
            false => u64::from(self.ends[self.transition(vertex)]),
        };
        let key = self.graph.fingerprint(vertex) ^ likeness(vertex) ^ u64::from(self.seen.class(vertex)) << 32;
        let is_twin = |&other: &Vertex| {
            other != vertex
                && self.graph.contains(other)
                && likeness(other) == likeness(vertex)
                && self.seen.are_alike(vertex, &[other])
                && self.graph.have_same_arcs(other, vertex)
        };
        let Some(twin) = self.by_fingerprint.get(&key).copied().filter(is_twin) else {
            self.by_fingerprint.insert(key, vertex);
            return false;
        };
        if self.is_place(vertex) {
            let (gone, kept) = (self.places[vertex as usize], &mut self.places[twin as usize]);
            (kept.waiting, kept.watch) = (kept.waiting || gone.waiting, kept.watch.max(gone.watch));
            self.graph.remove(vertex);
        } else {
            let (heir, shorter) =
                (self.transition(twin), std::cmp::min_by_key(twin, vertex, |&either| self.run_length(either)));
            self.run_of[heir] = self.run_of[self.transition(shorter)];
            self.remove_transition(vertex, &[twin]);
        }
        true
    }

    /// Hands the duty of showing a place's pile-up to one of these, if that is needed and possible.
    fn hand_over_watch(&mut self, place: Vertex, heirs: &[Vertex]) -> bool {
        if self.places[place as usize].watch != Watch::Yes {
            return true;
        }
        let heir = heirs.iter().find(|&&heir| self.places[heir as usize].watch != Watch::No);
        heir.map(|&heir| self.places[heir as usize].watch = Watch::Yes).is_some()
    }

    /// A place whose only consumer needs nothing else: its producers fire that consumer themselves.
    /// Preserves everything, but takes in an end only where tokens need not be preserved.
    fn fire_at_once(&mut self, place: Vertex) -> bool {
        let Some(next) = self.graph.only(place, OUT).filter(|&next| self.graph.only(next, IN).is_some()) else {
            return false;
        };
        let ends = self.ends[self.transition(next)];
        let moved = self.graph.degree(place, IN) * self.graph.degree(next, OUT).max(1);
        if moved > MAX_MOVED_ARCS
            || ends && self.preserve.tokens
            || self.graph.neighbours(place, IN).any(|(_, weight)| weight > 1)
        {
            return false;
        }
        let producers = self.all(place, IN);
        let outputs = self.all(next, OUT);
        if !self.seen.commutes(place, next, &outputs)
            || ends && self.seen.is_reset(place)
            || !self.can_join(next, &producers)
            || !self.hand_over_watch(place, &outputs)
        {
            return false;
        }
        let outputs: Arcs = self.graph.neighbours(next, OUT).collect();
        for &producer in &producers {
            self.join_runs(producer, producer, next);
            outputs.iter().for_each(|&(output, weight)| self.graph.connect(producer, output, weight));
            if ends {
                let index = self.transition(producer);
                self.ends[index] = true;
                self.graph.disconnect_all(producer, OUT);
            }
        }
        self.remove_transition(next, &producers);
        self.graph.remove(place);
        true
    }

    /// A free choice that is reached by a single plain step: the choice is made before that step.
    /// Preserves everything.
    fn put_off_until_needed(&mut self, place: Vertex) -> bool {
        let is_plain = |&step: &Vertex| self.graph.only(step, OUT).is_some() && !self.ends[self.transition(step)];
        let Some(step) = self.graph.only(place, IN).filter(is_plain) else { return false };
        let Some(before) = self.graph.only(step, IN) else { return false };
        if !(1..=MAX_MOVED_ARCS).contains(&self.graph.degree(place, OUT)) {
            return false;
        }
        let choices = self.all(place, OUT);
        let is_free = choices.iter().all(|&choice| self.graph.only(choice, IN).is_some());
        let is_unseen = self.seen.are_alike(before, &[place]) && self.seen.are_alike(step, &choices);
        if !is_free || !is_unseen || !self.can_join(step, &choices) || !self.hand_over_watch(place, &[before]) {
            return false;
        }
        for &choice in &choices {
            self.join_runs(choice, step, choice);
            self.graph.connect(before, choice, 1);
        }
        self.remove_transition(step, &choices);
        self.graph.remove(place);
        true
    }

    fn finish(mut self, original: &Net) -> Reduction {
        let places = self.places.len() as Vertex;
        let mut renumbered = vec![None; self.places.len() + self.ends.len()];
        for vertices in [0..places, places..places + self.ends.len() as Vertex] {
            let kept = vertices.filter(|&vertex| self.graph.contains(vertex));
            kept.zip(0..).for_each(|(vertex, id)| renumbered[vertex as usize] = Some(id));
        }
        self.result.net.places =
            self.places.iter().zip(&renumbered).filter_map(|(place, id)| id.map(|_| *place)).collect();
        // What is gone from these lists is never marked or enabled, or has a twin there.
        let those_kept =
            |ids: &[u32], first: Vertex| ids.iter().filter_map(|id| renumbered[(first + id) as usize]).collect();
        for ((vertex, index), before) in (places..).zip(0..).zip(&original.transitions) {
            if !self.graph.contains(vertex) {
                continue;
            }
            let [inputs, outputs] = [IN, OUT].map(|side| {
                let arcs = self.graph.neighbours(vertex, side);
                let mut arcs: Arcs =
                    arcs.filter_map(|(place, weight)| Some((renumbered[place as usize]?, weight))).collect();
                arcs.sort_unstable();
                arcs
            });
            self.result.net.transitions.push(Transition {
                inputs,
                outputs,
                ends: self.ends[index],
                gives_up: false,
                resets: those_kept(&before.resets, 0),
                inhibitors: those_kept(&before.inhibitors, 0),
                superiors: those_kept(&before.superiors, places),
                ..Transition::default()
            });
            self.result.kept.push((index as TransitionId, self.run_of[index]));
        }
        self.result
    }
}
