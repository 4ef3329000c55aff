//! What each question looks for in a state, and when it may call itself settled.
//!
//! A finding comes only from a certain state. An absence needs every state, the uncertain ones too.

use std::collections::VecDeque;

use super::clearing::cannot_deadlock;
use super::token_game::{Packing, TokenGame};
use super::topology::Topology;
use super::widening::Inquiry;
use super::{Livelock, Net, PlaceId, TransitionId, Watch};
use crate::search::{Explorer, StateId, StateSpace, Visit};

/// The most deadlocks, livelocks or pile-ups that are reported.
pub(super) const MAX_WITNESSES: usize = 20;
/// Once a kind of finding is known to occur, the search for others of it gets this many states.
pub(super) const STATES_FOR_MORE: usize = 5_000;

pub(super) struct Stops<'a> {
    net: &'a Net,
    first: bool,
    /// Whether the search must go on for a livelock once it has a deadlock.
    seeks_livelock: bool,
    /// Certain deadlocks, each with how many places wait in it.
    dead: Vec<(usize, StateId)>,
    is_possible: bool,
    visits_since_found: usize,
    pub deadlocks: Vec<Vec<TransitionId>>,
    pub livelocks: Vec<Livelock>,
    pub deadlock_settled: bool,
    pub livelock_settled: bool,
    /// Given if the search sees every state of the net as it is.
    fired: Option<&'a mut Firings>,
    pub is_safe: bool,
}

impl<'a> Stops<'a> {
    pub fn new(net: &'a Net, first: bool, fired: Option<&'a mut Firings>) -> Self {
        let topology = Topology::new(net);
        let seeks_livelock = net.must_stop && !topology.can_always_stop;
        Self {
            net,
            first,
            seeks_livelock,
            dead: Vec::new(),
            is_possible: false,
            visits_since_found: 0,
            deadlocks: Vec::new(),
            livelocks: Vec::new(),
            // A plain net of such a shape has been reduced to nothing already.
            deadlock_settled: fired.is_none() && !net.is_plain() && cannot_deadlock(net, &topology),
            livelock_settled: !seeks_livelock,
            fired,
            is_safe: false,
        }
    }

    fn waiting<'s>(&self, state: &'s [u64], packing: Packing) -> impl Iterator<Item = usize> + use<'a, 's> {
        let places = &self.net.places;
        packing.marked(state).map(|place| place as usize).filter(|&place| places[place].waiting)
    }

    fn witness_count(&self) -> usize {
        if self.first { 1 } else { MAX_WITNESSES }
    }
}

impl Inquiry for Stops<'_> {
    fn restart(&mut self) {
        (self.dead, self.is_possible, self.visits_since_found) = (Vec::new(), false, 0);
    }

    fn observe(&mut self, visit: &Visit<'_>, packing: Packing) -> bool {
        self.fired.iter_mut().for_each(|fired| _ = fired.observe(visit, packing));
        let waiting = if visit.steps.is_empty() { self.waiting(visit.state, packing).count() } else { 0 };
        self.is_possible |= waiting > 0;
        self.dead.extend((waiting > 0 && visit.certain).then_some((waiting, visit.id)));
        self.visits_since_found += usize::from(!self.dead.is_empty());
        self.deadlock_settled && self.livelock_settled
            || !self.dead.is_empty()
                && (self.first || !self.seeks_livelock && self.visits_since_found > STATES_FOR_MORE)
    }

    fn conclude(&mut self, explorer: &mut Explorer<TokenGame<'_>>, packing: Packing, complete: bool) -> bool {
        if let Some(fired) = self.fired.as_mut().filter(|_| complete && packing.bits == 1) {
            (fired.is_complete, self.is_safe) = (true, true);
        }
        if !self.deadlock_settled {
            // The simplest first, and then each that has a token waiting somewhere new.
            self.dead.sort_unstable();
            let mut named = vec![false; self.net.places.len()];
            let mut is_new = |id| {
                self.waiting(explorer.state(id), packing)
                    .filter(|&place| !std::mem::replace(&mut named[place], true))
                    .count()
                    > 0
            };
            let chosen: Vec<StateId> =
                self.dead.iter().map(|&(_, id)| id).filter(|&id| is_new(id)).take(self.witness_count()).collect();
            self.deadlocks = explorer.paths_to(&chosen);
            self.deadlock_settled = !chosen.is_empty() || complete && !self.is_possible;
        }
        let is_cut_short = |this: &Self| this.first && this.deadlocks.len() + this.livelocks.len() > 0;
        if !self.livelock_settled && !is_cut_short(self) {
            // Behind an inexact step, an end may be within reach that the search has put off.
            let can_end = explorer.space.skipped || self.net.transitions.iter().any(|transition| transition.ends);
            let mut traps = explorer.traps();
            let mut named = vec![false; self.net.transitions.len()];
            traps.retain(|trap| trap.is_certain && trap.is_fair && (trap.is_exact || !can_end));
            traps.retain(|trap| {
                trap.steps.iter().filter(|&&step| !std::mem::replace(&mut named[step as usize], true)).count() > 0
            });
            traps.truncate(self.witness_count());
            let runs = explorer.paths_to(&traps.iter().map(|trap| trap.state).collect::<Vec<_>>());
            self.livelocks =
                runs.into_iter().zip(traps).map(|(run, trap)| Livelock { run, cycle: trap.steps }).collect();
            self.livelock_settled = !self.livelocks.is_empty() || complete && explorer.always_settles(&[]);
        }
        self.deadlock_settled && self.livelock_settled || is_cut_short(self)
    }
}

/// Whether a finished search has tried everything that the real net can do.
fn missed_nothing(explorer: &mut Explorer<TokenGame<'_>>) -> bool {
    !explorer.space.saturated || !explorer.space.may_put_off_for_ever() || {
        let mut traps = explorer.traps();
        traps.retain(|trap| trap.is_exact);
        explorer.always_settles(&traps)
    }
}

pub(super) struct Firings {
    pub certain: Vec<bool>,
    pub unseen: usize,
    /// Those that fired only in uncertain states.
    possible: Vec<TransitionId>,
    is_complete: bool,
}

impl Firings {
    pub fn new(net: &Net) -> Self {
        Self {
            certain: vec![false; net.transitions.len()],
            unseen: net.transitions.len(),
            possible: Vec::new(),
            is_complete: false,
        }
    }

    pub fn is_settled(&self) -> bool {
        self.unseen == 0 || self.is_complete
    }
}

impl Inquiry for Firings {
    /// How far each transition is from one that has not fired yet.
    fn guide(&self, net: &Net, topology: &Topology) -> Vec<u32> {
        let mut distances: Vec<u32> = self.certain.iter().map(|&fired| if fired { u32::MAX } else { 0 }).collect();
        let mut queue: VecDeque<usize> =
            (0..distances.len()).filter(|&transition| distances[transition] == 0).collect();
        let mut seen = vec![false; net.places.len()];
        while let Some(transition) = queue.pop_front() {
            let places = net.transitions[transition]
                .inputs
                .iter()
                .filter(|&&(place, _)| !std::mem::replace(&mut seen[place as usize], true));
            for &producer in places.flat_map(|&(place, _)| &topology.producers[place as usize]) {
                if distances[producer as usize] == u32::MAX {
                    distances[producer as usize] = distances[transition] + 1;
                    queue.push_back(producer as usize);
                }
            }
        }
        distances
    }
    fn restart(&mut self) {
        self.possible.clear();
    }

    fn observe(&mut self, visit: &Visit<'_>, _: Packing) -> bool {
        for &(step, _) in visit.steps {
            if visit.certain {
                self.unseen -= usize::from(!std::mem::replace(&mut self.certain[step as usize], true));
            } else if !self.certain[step as usize] {
                self.possible.push(step);
            }
        }
        self.unseen == 0
    }

    fn conclude(&mut self, explorer: &mut Explorer<TokenGame<'_>>, _: Packing, complete: bool) -> bool {
        self.is_complete |=
            complete && self.possible.iter().all(|&step| self.certain[step as usize]) && missed_nothing(explorer);
        self.is_settled()
    }
}

pub(super) struct Piles<'a> {
    net: &'a Net,
    /// A search that finds no pile-up has seen every firing on the way.
    fired: &'a mut Firings,
    pub seen: Option<(StateId, PlaceId)>,
    pub run: Option<Vec<TransitionId>>,
    is_possible: bool,
}

impl<'a> Piles<'a> {
    pub fn new(net: &'a Net, fired: &'a mut Firings) -> Self {
        Self { net, fired, seen: None, run: None, is_possible: false }
    }
}

impl Inquiry for Piles<'_> {
    fn restart(&mut self) {
        self.fired.restart();
        (self.seen, self.is_possible) = (None, false);
    }

    fn observe(&mut self, visit: &Visit<'_>, packing: Packing) -> bool {
        self.fired.observe(visit, packing);
        let is_pile = |&place: &PlaceId| {
            packing.get(visit.state, place) > 1 && self.net.places[place as usize].watch == Watch::Yes
        };
        let pile = if packing.bits > 1 { packing.marked(visit.state).find(is_pile) } else { None };
        self.is_possible |= pile.is_some();
        self.seen = pile.filter(|_| visit.certain).map(|place| (visit.id, place));
        self.seen.is_some()
    }

    fn conclude(&mut self, explorer: &mut Explorer<TokenGame<'_>>, packing: Packing, complete: bool) -> bool {
        self.fired.conclude(explorer, packing, complete);
        self.run = self.seen.and_then(|(state, _)| explorer.paths_to(&[state]).pop());
        self.run.is_some() || complete && !self.is_possible && missed_nothing(explorer)
    }
}
