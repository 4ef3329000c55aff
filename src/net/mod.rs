//! The compiled net that every route is checked on: its reductions, its stubborn sets and its analysis.

mod analysis;
mod arcs;
mod behaviour;
mod classes;
mod clearing;
mod dependence;
mod from_graph;
mod haste;
mod inquiries;
mod kripke;
mod litter;
mod markings;
mod observer;
mod overflow;
mod pile_up;
mod ranking;
mod reduction;
mod replay;
mod settling;
mod stubborn;
mod timed;
mod token_game;
mod topology;
mod valuations;
mod visibility;
mod widening;

use smallvec::SmallVec;

pub use analysis::{Analysis, Deadlock, Livelock, Options, Question, analyse, rule_out_deadlock};
pub use behaviour::Behaviour;
pub use kripke::{Proposition, Setting, States};
pub use observer::{Fact, Observer};
pub use pile_up::PileUp;
pub use replay::Replay;
pub use timed::{ClockId, Completion, Extreme, Interval, Stretch, Time, schedule};
pub use valuations::Effect;

use crate::data::Variable;
use crate::search::Limit;

pub type PlaceId = u32;
pub type TransitionId = u32;

/// Places, each at most once, and their weights.
pub type Arcs = SmallVec<[(PlaceId, u32); 2]>;

#[derive(Clone, Debug, Default)]
pub struct Net {
    pub places: Vec<Place>,
    pub transitions: Vec<Transition>,
    /// Whether it is a livelock if no run can stop.
    pub must_stop: bool,
    /// Why some transitions give up, if it is not the depth of an unfolding.
    pub cut_short: Option<Limit>,
    /// Its tokens are not the model's, so it cannot rule out a pile-up.
    pub hides_pile_ups: bool,
    /// By clock: how long after its start it fires.
    pub clocks: Vec<Interval>,
    /// When a run may end.
    pub deadline: Option<Interval>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    pub initial: u32,
    /// A token here is unfinished work, so a stop with one left is a deadlock.
    pub waiting: bool,
    pub watch: Watch,
}

/// Whether two tokens in a place are a pile-up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Watch {
    #[default]
    No,
    /// They are, but then a place that is looked at has one too.
    Implied,
    Yes,
}

/// Has at least one input. It takes, then resets, then gives.
#[derive(Clone, Debug, Default)]
pub struct Transition {
    pub inputs: Arcs,
    pub outputs: Arcs,
    /// Firing it ends the run properly, whatever tokens are left.
    pub ends: bool,
    /// That end only stands for what the model could not unfold, so nothing is proved if it can fire.
    pub gives_up: bool,
    /// It empties these.
    pub resets: Vec<PlaceId>,
    /// It fires only while these are empty, and none of its superiors is enabled.
    pub inhibitors: Vec<PlaceId>,
    pub superiors: Vec<TransitionId>,
    /// A clock runs while a transition that has it is enabled, and starts afresh when one fires. With none, it fires at once.
    pub clock: Option<ClockId>,
    /// It does not fire while one of a lower rank that fires at once is enabled. Its clock runs on.
    pub rank: u32,
}

/// A net whose parts are labelled with where they came from, such as a place in a text.
pub struct Labelled<T> {
    pub net: Net,
    /// By place.
    pub places: Vec<T>,
    /// By transition.
    pub moves: Vec<Move<T>>,
    /// Every step, whether a transition takes it or not.
    pub steps: Vec<T>,
    /// Each with a place for each of its values, of which one holds a token. While any variable has none, the
    /// initial values are still being chosen and the model has not started.
    pub variables: Vec<(Variable, Vec<PlaceId>)>,
    /// By transition, and empty with no variables: the one that it is an instance of. Those that choose initial
    /// values are numbered after the graph's.
    pub origins: Vec<u32>,
    /// By transition, and empty with no variables.
    pub effects: Vec<Effect>,
}

impl<T> Default for Labelled<T> {
    fn default() -> Self {
        let (net, places, moves, steps, variables, origins, effects) = Default::default();
        Self { net, places, moves, steps, variables, origins, effects }
    }
}

/// What a transition is to the model.
#[derive(Clone, Copy, Debug)]
pub enum Move<T> {
    /// A node runs.
    Step(T),
    /// A token passes along an edge without resting on it.
    Handshake(T),
    Internal,
}

impl<T> Labelled<T> {
    pub fn map<U>(self, relabel: impl Fn(T) -> U) -> Labelled<U> {
        let moves = self.moves.into_iter().map(|what| match what {
            Move::Step(label) => Move::Step(relabel(label)),
            Move::Handshake(label) => Move::Handshake(relabel(label)),
            Move::Internal => Move::Internal,
        });
        Labelled {
            net: self.net,
            moves: moves.collect(),
            places: self.places.into_iter().map(&relabel).collect(),
            steps: self.steps.into_iter().map(&relabel).collect(),
            variables: self.variables,
            origins: self.origins,
            effects: self.effects,
        }
    }
}

/// Adds up the places that are listed more than once.
pub fn arcs(places: impl IntoIterator<Item = PlaceId>) -> Arcs {
    let mut arcs: Arcs = places.into_iter().map(|place| (place, 1)).collect();
    arcs.sort_unstable();
    arcs.dedup_by(|(place, _), (kept, weight)| {
        *weight += u32::from(place == kept);
        place == kept
    });
    arcs
}

/// The weight of a place among sorted arcs.
fn weight(arcs: &Arcs, place: PlaceId) -> u32 {
    arcs.binary_search_by_key(&place, |&(place, _)| place).map_or(0, |at| arcs[at].1)
}

impl Net {
    /// Cuts loose the places that every transition leaves as it found them, such as an agent that is
    /// always ready. They are left empty, so ids stay as they are.
    pub fn drop_constant_places(&mut self) {
        let mut constant: Vec<bool> =
            self.places.iter().map(|place| !place.waiting && place.watch == Watch::No).collect();
        for transition in &self.transitions {
            transition.resets.iter().chain(&transition.inhibitors).for_each(|&place| constant[place as usize] = false);
            for &(place, _) in transition.inputs.iter().chain(&transition.outputs) {
                let (takes, gives) = (weight(&transition.inputs, place), weight(&transition.outputs, place));
                constant[place as usize] &=
                    takes <= self.places[place as usize].initial && (takes == gives || transition.ends);
            }
        }
        for transition in &self.transitions {
            if transition.inputs.iter().all(|&(place, _)| constant[place as usize]) {
                constant[transition.inputs[0].0 as usize] = false;
            }
        }
        for transition in &mut self.transitions {
            transition.inputs.retain(|(place, _)| !constant[*place as usize]);
            transition.outputs.retain(|(place, _)| !constant[*place as usize]);
        }
        self.places.iter_mut().zip(constant).filter(|(_, constant)| *constant).for_each(|(place, _)| place.initial = 0);
    }

    /// If not, every run stops: each transition takes from some place that gets only finitely many tokens. So a unit or a
    /// variable that is taken and given back makes no cycle.
    pub fn has_cycles(&self) -> bool {
        let topology::Topology { consumers, producers, .. } = topology::Topology::new(self);
        let mut sources: Vec<usize> = producers.iter().map(|it| it.len()).collect();
        let mut finite: Vec<usize> = (0..sources.len()).filter(|&place| sources[place] == 0).collect();
        let mut is_finite = vec![false; self.transitions.len()];
        while let Some(place) = finite.pop() {
            for id in consumers[place].iter().map(|&id| id as usize) {
                if std::mem::replace(&mut is_finite[id], true) {
                    continue;
                }
                for output in self.transitions[id].outputs.iter().map(|arc| arc.0 as usize) {
                    sources[output] -= 1;
                    finite.extend((sources[output] == 0).then_some(output));
                }
            }
        }
        is_finite.contains(&false)
    }

    /// The tokens in each place after a run.
    ///
    /// # Panics
    /// If the run cannot happen, which would make a finding false.
    pub fn replay(&self, run: &[TransitionId]) -> Vec<u32> {
        let mut tokens: Vec<u32> = self.places.iter().map(|place| place.initial).collect();
        run.iter().for_each(|&transition| self.fire(transition, &mut tokens));
        tokens
    }

    /// The places in which a token waits after a run. There are none if it has ended.
    pub fn waiting_after(&self, run: &[TransitionId]) -> Vec<PlaceId> {
        let has_ended = run.last().is_some_and(|&last| self.transitions[last as usize].ends);
        let waits = |&(place, count): &(PlaceId, u32)| !has_ended && count > 0 && self.places[place as usize].waiting;
        (0..).zip(self.replay(run)).filter(waits).map(|(place, _)| place).collect()
    }

    fn fire(&self, transition: TransitionId, tokens: &mut [u32]) {
        assert!(self.is_enabled(transition, |place| tokens[place as usize]), "a trace takes only enabled steps");
        let Transition { inputs, resets, outputs, .. } = &self.transitions[transition as usize];
        inputs.iter().for_each(|&(place, weight)| tokens[place as usize] -= weight);
        resets.iter().for_each(|&place| tokens[place as usize] = 0);
        outputs.iter().for_each(|&(place, weight)| tokens[place as usize] += weight);
    }
}
