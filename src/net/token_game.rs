//! A net as a state space, with a few bits for each place.
//!
//! With one bit, a second token is an overflow. With more, the highest count stands for "this many
//! or more", so an unbounded net has finitely many states, and taking from a full place is inexact.

use super::litter::Litter;
use super::stubborn::Stubborn;
use super::topology::Topology;
use super::{Net, PlaceId, Transition, TransitionId, weight};
use crate::search::{Effect, StateSpace, Step, Successors};

const MAX_OUTCOMES: usize = 256;

/// What a search is for. It decides which transitions are tried first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Aim {
    Stops,
    PileUps,
    Firings,
}

/// How counts are packed into words.
#[derive(Clone, Copy)]
pub(super) struct Packing {
    /// A power of two, so that no count straddles two words.
    pub bits: u32,
}

impl Packing {
    pub fn full(self) -> u32 {
        (1 << self.bits) - 1
    }

    #[inline]
    pub fn get(self, state: &[u64], place: PlaceId) -> u32 {
        let at = place * self.bits;
        (state[at as usize / 64] >> (at % 64)) as u32 & self.full()
    }

    #[inline]
    fn set(self, state: &mut [u64], place: PlaceId, count: u32) {
        let (at, change) = (place * self.bits, self.get(state, place) ^ count);
        state[at as usize / 64] ^= u64::from(change) << (at % 64);
    }

    /// The places that hold a token, in order.
    #[inline]
    pub fn marked(self, state: &[u64]) -> impl Iterator<Item = PlaceId> + '_ {
        let shift = self.bits.trailing_zeros();
        (0..).zip(state).flat_map(move |(index, &word): (u32, _)| {
            let mut rest = word;
            std::iter::from_fn(move || {
                let field = (rest != 0).then(|| rest.trailing_zeros() >> shift)?;
                rest &= !(u64::from(self.full()) << (field << shift));
                Some(((index * 64) >> shift) + field)
            })
        })
    }

    /// A full count must be enough for every arc, and no count may start out full.
    pub fn suits(self, net: &Net) -> bool {
        let initial = net.places.iter().map(|place| place.initial);
        let weights = net.transitions.iter().flat_map(|transition| &transition.inputs).map(|&(_, weight)| weight);
        if self.bits == 1 { initial.max() <= Some(1) } else { initial.chain(weights).max() < Some(self.full()) }
    }
}

pub(super) struct TokenGame<'a> {
    net: &'a Net,
    topology: &'a Topology,
    aim: Aim,
    packing: Packing,
    /// None explores every interleaving.
    stubborn: Option<Stubborn>,
    litter: Option<Litter>,
    may_loop: bool,
    may_end: bool,
    /// By transition: the lower, the sooner it is tried; and what it adds to each place.
    rank: Vec<u32>,
    changes: Vec<Vec<(PlaceId, i64)>>,
    enabled: Vec<TransitionId>,
    /// By transition, if not empty: among alternatives, the lowest is followed first.
    pub guide: &'a [u32],
    /// The counts need more bits, and what was explored from here on means nothing.
    pub overflowed: bool,
    /// An inexact step had too many outcomes to list, so nothing can be ruled out.
    pub skipped: bool,
    /// Some place has been full.
    pub saturated: bool,
}

impl<'a> TokenGame<'a> {
    pub fn new(net: &'a Net, topology: &'a Topology, aim: Aim, packing: Packing, reduce: bool) -> Self {
        // Draining later parts first keeps the counts low. A pile-up is found the other way round.
        let mut rank = vec![0; net.transitions.len()];
        for (position, &transition) in (1..).zip(&topology.downstream_first) {
            rank[transition as usize] = match aim {
                Aim::PileUps => u32::MAX - position,
                Aim::Stops if net.transitions[transition as usize].ends => 0,
                Aim::Stops | Aim::Firings => position,
            };
        }
        let changes = net.transitions.iter().map(|transition| {
            let taken = transition
                .inputs
                .iter()
                .map(|&(place, takes)| (place, i64::from(weight(&transition.outputs, place)) - i64::from(takes)));
            let given = transition.outputs.iter().filter(|&&(place, _)| weight(&transition.inputs, place) == 0);
            let all = taken.chain(given.map(|&(place, gives)| (place, gives.into())));
            all.filter(|(place, _)| !transition.resets.contains(place)).collect()
        });
        Self {
            net,
            topology,
            aim,
            packing,
            stubborn: reduce.then(|| Stubborn::new(net, aim == Aim::PileUps)),
            may_loop: topology.has_tests || topology.on_cycle.contains(&true),
            may_end: net.transitions.iter().any(|transition| transition.ends),
            litter: reduce.then(|| Litter::of(net, topology)).flatten(),
            rank,
            changes: changes.collect(),
            enabled: Vec::new(),
            guide: &[],
            overflowed: false,
            skipped: false,
            saturated: false,
        }
    }

    pub fn is_entangled(&self) -> bool {
        !self.topology.onlookers.is_empty()
    }

    fn find_enabled(&mut self, state: &[u64]) {
        self.enabled.clear();
        for place in self.packing.marked(state) {
            for &transition in &self.topology.consumers[place as usize] {
                if self.net.transitions[transition as usize].inputs[0].0 == place
                    && self.net.is_enabled(transition, |place| self.packing.get(state, place))
                {
                    self.enabled.push(transition);
                }
            }
        }
    }

    fn fire(&mut self, transition: TransitionId, state: &[u64], successors: &mut Successors) {
        let Transition { ends, resets, outputs, .. } = &self.net.transitions[transition as usize];
        // To the other aims an end only takes tokens, unless that could enable something.
        if *ends && (self.aim == Aim::Stops || self.topology.has_tests) {
            successors.push(transition, if self.aim == Aim::Stops { Effect::Ends } else { Effect::Exact }, state);
            return;
        }
        let (packing, changes) = (self.packing, &self.changes[transition as usize]);
        let full = i64::from(packing.full());
        let is_open =
            |place, change: i64| packing.bits > 1 && change < 0 && packing.get(state, place) == packing.full();
        let open = changes.iter().filter(|&&(place, change)| is_open(place, change));
        let outcomes =
            open.fold(1usize, |outcomes, &(_, change)| outcomes.saturating_mul(1 + change.unsigned_abs() as usize));
        self.skipped |= outcomes > MAX_OUTCOMES;
        for mut outcome in 0..if outcomes > MAX_OUTCOMES { 1 } else { outcomes as i64 } {
            let next = successors.push(transition, if outcomes == 1 { Effect::Exact } else { Effect::Possible }, state);
            let mut set = |place, count: i64| {
                self.overflowed |= packing.bits == 1 && count > full;
                self.saturated |= packing.bits > 1 && count >= full;
                packing.set(next, place, count.min(full) as u32);
            };
            for &(place, change) in changes {
                let mut count = i64::from(packing.get(state, place)) + change;
                if is_open(place, change) {
                    (count, outcome) = (count + outcome % (1 - change), outcome / (1 - change));
                }
                set(place, count);
            }
            resets.iter().for_each(|&place| set(place, weight(outputs, place).into()));
            if let Some(litter) = &mut self.litter {
                let unwanted = litter.after(transition, self.net, self.topology, |place| packing.get(next, place));
                unwanted.into_iter().for_each(|place| packing.set(next, place, 0));
            }
        }
    }
}

impl StateSpace for TokenGame<'_> {
    fn initial(&self) -> Vec<u64> {
        let mut state = vec![0; (self.net.places.len() * self.packing.bits as usize).div_ceil(64).max(1)];
        (0..).zip(&self.net.places).for_each(|(id, place)| self.packing.set(&mut state, id, place.initial));
        state
    }

    /// Not if a stop is always within reach, since a step that was put off would still be enabled there.
    fn may_put_off_for_ever(&self) -> bool {
        let ends_go_on = self.topology.has_tests && self.aim != Aim::Stops && self.may_end;
        self.stubborn.is_some() && (ends_go_on || !self.topology.can_always_stop)
    }

    fn may_loop(&self) -> bool {
        self.may_loop
    }

    fn expand(&mut self, state: &[u64], taken: Option<&[Step]>, successors: &mut Successors) {
        self.find_enabled(state);
        let untaken =
            self.enabled.iter().filter(|transition| taken.is_none_or(|taken| taken.binary_search(transition).is_err()));
        let Some(&seed) = untaken.min_by_key(|&&transition| self.rank[transition as usize]) else { return };
        let input_of = |transition: TransitionId| self.net.transitions[transition as usize].inputs[0].0;
        let are_rivals = self.enabled.iter().all(|&other| input_of(other) == input_of(seed));
        if let Some(stubborn) = self.stubborn.as_mut().filter(|_| !are_rivals) {
            let tokens = |place| self.packing.get(state, place);
            self.enabled = match taken {
                Some(_) => stubborn.around(seed, self.net, self.topology, tokens),
                None => stubborn.near(seed, self.net, self.topology, tokens),
            };
        }
        if !self.guide.is_empty() {
            self.enabled.sort_by_key(|&transition| self.guide[transition as usize]);
        }
        for index in 0..self.enabled.len() {
            self.fire(self.enabled[index], state, successors);
        }
    }
}
