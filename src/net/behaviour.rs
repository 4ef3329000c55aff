//! What an observer sees of a net: its labelled transition system, built breadth first.
//!
//! A state that is kept gets all of its steps, so the reduction puts none off for ever.

use super::markings::Markings;
use super::settling::Settler;
use super::{Net, Transition};
use crate::search::{Label, Limit, Limits, Lts, StateId};

/// There are two to compare, and the comparison needs room too.
const MAX_BYTES: usize = Limits::MAX_BYTES / 4;
const STATES_BETWEEN_REPORTS: usize = 1 << 14;

/// The first states of the system. Those of the markings follow.
const START: StateId = 0;
const ENDING: StateId = 1;
const ENDED: StateId = 2;
const BEYOND: StateId = 3;
const FIRST_MARKING: StateId = 4;

pub struct Behaviour<'a> {
    net: &'a Net,
    labels: &'a [Label],
    settler: Settler<'a>,
    markings: Markings,
    expanded: usize,
    lts: Lts,
    gave_up: bool,
}

impl<'a> Behaviour<'a> {
    /// What is seen when a run has ended properly.
    pub const END: Label = 1;

    /// `labels` has one for each transition.
    pub fn new(net: &'a Net, labels: &'a [Label], reduce: bool) -> Self {
        let (mut settler, mut markings) = (Settler::new(net, labels, reduce), Markings::new(net.places.len()));
        markings.insert(settler.start(), 0, 0);
        let edges =
            vec![(START, Lts::SILENT, FIRST_MARKING), (ENDING, Self::END, ENDED), (BEYOND, Lts::UNEXPLORED, BEYOND)];
        Self { net, labels, settler, markings, expanded: 0, lts: Lts { states: 0, edges }, gave_up: false }
    }

    pub fn state_count(&self) -> usize {
        self.markings.len()
    }

    /// Goes on until every state is known, or `pause` of them are, and says whether it is the former.
    pub fn explore(&mut self, pause: usize, limits: Limits, progress: &dyn Fn(usize)) -> Result<bool, Limit> {
        self.lts.edges.truncate(self.lts.edges.partition_point(|edge| edge.0 < FIRST_MARKING + self.expanded as u32));
        let explored = self.expand_until(pause, limits, progress);
        self.lts.states = FIRST_MARKING as usize + self.markings.len();
        let frontier = FIRST_MARKING + self.expanded as StateId..self.lts.states as StateId;
        self.lts.edges.extend(frontier.map(|state| (state, Lts::UNEXPLORED, state)));
        explored
    }

    /// As far as it is explored.
    pub fn lts(&self) -> &Lts {
        &self.lts
    }

    fn expand_until(&mut self, pause: usize, limits: Limits, progress: &dyn Fn(usize)) -> Result<bool, Limit> {
        while self.expanded < self.markings.len() {
            let states = self.markings.len();
            self.markings.check(self.expanded as StateId, limits)?;
            if self.markings.bytes() + size_of_val(self.lts.edges.as_slice()) > MAX_BYTES {
                return Err(Limit::Memory);
            } else if limits.is_late() {
                return Err(Limit::Time);
            } else if states >= pause {
                return Ok(false);
            }
            self.expand(self.expanded as StateId);
            self.expanded += 1;
            if self.expanded.is_multiple_of(STATES_BETWEEN_REPORTS) {
                progress(states);
            }
        }
        if self.gave_up { Err(self.net.cut_short.unwrap_or(Limit::Depth)) } else { Ok(true) }
    }

    fn expand(&mut self, id: StateId) {
        let (net, marking) = (self.net, self.markings.get(id).to_vec());
        let enabled = self.settler.enabled_in(&marking);
        if enabled.is_empty() && marking.iter().all(|&(place, _)| !net.places[place as usize].waiting) {
            self.lts.edges.push((FIRST_MARKING + id, Self::END, ENDED));
        }
        for transition in enabled {
            let Transition { ends, gives_up, .. } = net.transitions[transition as usize];
            self.gave_up |= gives_up;
            let target = match (ends, gives_up) {
                (_, true) => BEYOND,
                (true, _) => ENDING,
                _ => FIRST_MARKING + self.markings.insert(self.settler.settled(&marking, Some(transition)), 0, id).0,
            };
            self.lts.edges.push((FIRST_MARKING + id, self.labels[transition as usize], target));
        }
    }
}
