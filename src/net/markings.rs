//! The markings seen, each as a list of its marked places, so that neither a large net nor a high count widens them.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

use super::PlaceId;
use crate::search::StateId;

/// Places in order, and their tokens.
pub(super) type Marking = [(PlaceId, u32)];

pub(super) struct Markings {
    /// Where each begins in `counts`, and then where the last ends.
    offsets: Vec<usize>,
    counts: Vec<(PlaceId, u32)>,
    /// The one from which each was first reached.
    parents: Vec<StateId>,
    table: HashTable<StateId>,
}

impl Markings {
    pub fn new() -> Self {
        Self { offsets: vec![0], counts: Vec::new(), parents: Vec::new(), table: HashTable::new() }
    }

    pub fn len(&self) -> usize {
        self.parents.len()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.counts.as_slice()) + self.len() * size_of::<(usize, StateId)>() + self.table.allocation_size()
    }

    pub fn get(&self, id: StateId) -> &Marking {
        &self.counts[self.offsets[id as usize]..self.offsets[id as usize + 1]]
    }

    /// Returns the marking's id, and whether it is new. Ids count up from 0.
    pub fn insert(&mut self, marking: &Marking, parent: StateId) -> (StateId, bool) {
        let stored = |&id: &StateId| &self.counts[self.offsets[id as usize]..self.offsets[id as usize + 1]];
        let hash = |marking: &Marking| FxBuildHasher.hash_one(marking);
        match self.table.entry(hash(marking), |id| stored(id) == marking, |id| hash(stored(id))) {
            Entry::Occupied(known) => (*known.get(), false),
            Entry::Vacant(free) => {
                let id = *free.insert(self.parents.len() as StateId).get();
                self.counts.extend_from_slice(marking);
                self.offsets.push(self.counts.len());
                self.parents.push(parent);
                (id, true)
            }
        }
    }

    /// Whether it holds all the tokens of one that leads to it, so that the steps between can pile up more.
    pub fn has_grown(&self, id: StateId) -> bool {
        let later = self.get(id);
        let tokens = |place| later.binary_search_by_key(&place, |&(place, _)| place).map_or(0, |at| later[at].1);
        let ancestors = std::iter::successors(Some(id), |&id| (id > 0).then(|| self.parents[id as usize]));
        ancestors.skip(1).any(|earlier| self.get(earlier).iter().all(|&(place, count)| count <= tokens(place)))
    }
}
