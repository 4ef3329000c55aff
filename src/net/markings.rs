//! The markings seen, each as a list of its marked places, so that neither a large net nor a high count widens them.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

use super::PlaceId;
use crate::search::{Limit, Limits, StateId};

/// A net whose tokens grow gets one part in this many of the limit on states, and some more.
const SHARE_ONCE_GROWN: usize = 2_000;
const LEAST_ONCE_GROWN: usize = 10_000;
/// No marking with more in a place is expanded, so a count cannot overflow.
const MAX_TOKENS: u32 = 1 << 20;

/// Places in order, and their tokens.
pub(super) type Marking = [(PlaceId, u32)];

pub(super) struct Markings {
    /// Where each begins in `counts`, and then where the last ends.
    offsets: Vec<usize>,
    counts: Vec<(PlaceId, u32)>,
    /// The one from which each was first reached.
    parents: Vec<StateId>,
    /// What else tells two states apart.
    tags: Vec<u32>,
    table: HashTable<StateId>,
    /// By place, the count at which to look for growth next.
    suspicious: Vec<u32>,
    has_grown: bool,
}

impl Markings {
    pub fn new(places: usize) -> Self {
        let (counts, parents, tags, table, has_grown) = Default::default();
        Self { offsets: vec![0], counts, parents, tags, table, suspicious: vec![2; places], has_grown }
    }

    pub fn len(&self) -> usize {
        self.parents.len()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.counts.as_slice())
            + self.len() * size_of::<(usize, StateId, u32)>()
            + self.table.allocation_size()
    }

    pub fn get(&self, id: StateId) -> &Marking {
        &self.counts[self.offsets[id as usize]..self.offsets[id as usize + 1]]
    }

    pub fn parent(&self, id: StateId) -> StateId {
        self.parents[id as usize]
    }

    pub fn tag(&self, id: StateId) -> u32 {
        self.tags[id as usize]
    }

    /// Returns the state's id, and whether it is new. Ids count up from 0.
    pub fn insert(&mut self, marking: &Marking, tag: u32, parent: StateId) -> (StateId, bool) {
        let stored = |&id: &StateId| {
            (&self.counts[self.offsets[id as usize]..self.offsets[id as usize + 1]], self.tags[id as usize])
        };
        let hash = |state: (&Marking, u32)| FxBuildHasher.hash_one(state);
        match self.table.entry(hash((marking, tag)), |id| stored(id) == (marking, tag), |id| hash(stored(id))) {
            Entry::Occupied(known) => (*known.get(), false),
            Entry::Vacant(free) => {
                let id = *free.insert(self.parents.len() as StateId).get();
                self.counts.extend_from_slice(marking);
                self.offsets.push(self.counts.len());
                self.parents.push(parent);
                self.tags.push(tag);
                for &(place, count) in marking {
                    if count >= self.suspicious[place as usize] && !self.has_grown {
                        self.suspicious[place as usize] = count.saturating_mul(2);
                        self.has_grown = self.covers_an_ancestor(id);
                    }
                }
                (id, true)
            }
        }
    }

    /// Fails if this marking should not be expanded.
    pub fn check(&self, id: StateId, limits: Limits) -> Result<(), Limit> {
        let is_overfull = self.get(id).iter().any(|&(_, count)| count > MAX_TOKENS);
        if self.len() > limits.max_states {
            Err(Limit::States)
        } else if is_overfull || self.has_grown && self.len() > limits.max_states / SHARE_ONCE_GROWN + LEAST_ONCE_GROWN
        {
            Err(Limit::Tokens)
        } else {
            Ok(())
        }
    }

    /// Whether it holds all the tokens of one that leads to it, so that the steps between can pile up more.
    fn covers_an_ancestor(&self, id: StateId) -> bool {
        let later = self.get(id);
        let tokens = |place| later.binary_search_by_key(&place, |&(place, _)| place).map_or(0, |at| later[at].1);
        let ancestors = std::iter::successors(Some(id), |&id| (id > 0).then(|| self.parents[id as usize]));
        ancestors
            .skip(1)
            .filter(|&earlier| self.tag(earlier) == self.tag(id))
            .any(|earlier| self.get(earlier).iter().all(|&(place, count)| count <= tokens(place)))
    }
}
