//! Resets, inhibitors and priorities: how transitions bear on each other beyond their arcs.

use smallvec::SmallVec;

use super::{Net, PlaceId, Transition, TransitionId, weight};
use crate::diagnostic::{Diagnostic, Result};

/// Whether a transition can fire is worked out anew for each that it outranks.
const MAX_PRIORITY_DEPTH: usize = 8;

impl Transition {
    /// Whether more tokens can disable it.
    pub fn has_tests(&self) -> bool {
        !self.inhibitors.is_empty() || !self.superiors.is_empty()
    }

    /// Whether it takes more from a place than it gives back.
    pub fn drains(&self, place: PlaceId) -> bool {
        weight(&self.inputs, place) > weight(&self.outputs, place)
    }

    /// Whether it leaves one token in a place whatever was there. Two that do so commute.
    pub fn sets(&self, place: PlaceId) -> bool {
        weight(&self.outputs, place) == 1 && weight(&self.inputs, place) == 0 && self.resets.contains(&place)
    }

    /// Whether its arcs say all about it.
    pub fn is_plain(&self) -> bool {
        !self.has_tests() && self.resets.is_empty()
    }
}

impl Net {
    #[inline]
    pub fn is_enabled(&self, transition: TransitionId, tokens: impl Fn(PlaceId) -> u32 + Copy) -> bool {
        let Transition { inputs, inhibitors, superiors, .. } = &self.transitions[transition as usize];
        inputs.iter().all(|&(place, weight)| tokens(place) >= weight)
            && inhibitors.iter().all(|&place| tokens(place) == 0)
            && !superiors.iter().any(|&superior| self.is_enabled(superior, tokens))
    }

    pub fn is_plain(&self) -> bool {
        self.transitions.iter().all(Transition::is_plain)
    }

    /// Refuses a cycle of priorities, or a chain that would make each state slow.
    pub fn check_priorities(&self) -> Result<()> {
        let mut level: Vec<TransitionId> = self.transitions.iter().flat_map(|it| &it.superiors).copied().collect();
        for _ in 0..MAX_PRIORITY_DEPTH {
            level.sort_unstable();
            level.dedup();
            level = level.iter().flat_map(|&id| &self.transitions[id as usize].superiors).copied().collect();
        }
        match level.is_empty() {
            true => Ok(()),
            false => Err(Diagnostic::new(format!(
                "transitions outrank each other in a circle, or more than {MAX_PRIORITY_DEPTH} deep"
            ))),
        }
    }
}

/// Those that care about one place, apart from its consumers and producers.
#[derive(Clone, Default)]
pub(super) struct Onlookers {
    pub resetters: SmallVec<[TransitionId; 2]>,
    /// Those that a test may disable when the place loses a token, and when it gains one.
    pub hurt: [SmallVec<[TransitionId; 2]>; 2],
}

pub(super) const LOSS: usize = 0;
pub(super) const GAIN: usize = 1;

impl Onlookers {
    /// By place; none for a plain net.
    pub fn of(net: &Net) -> Vec<Self> {
        let mut all = vec![Self::default(); if net.is_plain() { 0 } else { net.places.len() }];
        for (id, transition) in (0..).zip(&net.transitions).filter(|(_, transition)| !transition.is_plain()) {
            transition.resets.iter().for_each(|&place| all[place as usize].resetters.push(id));
            // Each with the change to its inputs that hurts `id`.
            let mut open = vec![(id, LOSS)];
            while let Some((next, change)) = open.pop() {
                let Transition { inputs, inhibitors, superiors, .. } = &net.transitions[next as usize];
                let taken = inputs.iter().filter(|_| next != id).map(|&(place, _)| (place, change));
                for (place, change) in taken.chain(inhibitors.iter().map(|&place| (place, 1 - change))) {
                    let hurt = &mut all[place as usize].hurt[change];
                    hurt.extend((hurt.last() != Some(&id)).then_some(id));
                }
                open.extend(superiors.iter().map(|&superior| (superior, 1 - change)));
            }
        }
        all
    }

    pub fn is_empty(&self) -> bool {
        self.resetters.is_empty() && self.hurt.iter().all(|hurt| hurt.is_empty())
    }
}
