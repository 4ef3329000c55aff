//! The set of states seen. States are compared exactly; a hash only finds the candidates.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

use super::StateId;

pub(super) struct Store {
    width: usize,
    words: Vec<u64>,
    table: HashTable<StateId>,
}

impl Store {
    pub fn new(width: usize) -> Self {
        Self { width, words: Vec::new(), table: HashTable::new() }
    }

    pub fn len(&self) -> usize {
        self.table.len()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.words.as_slice()) + self.table.allocation_size()
    }

    #[inline]
    pub fn get(&self, id: StateId) -> &[u64] {
        &self.words[id as usize * self.width..][..self.width]
    }

    /// Returns the state's id, and whether it is new. Ids count up from 0.
    #[inline]
    pub fn insert(&mut self, state: &[u64]) -> (StateId, bool) {
        let id = self.table.len() as StateId;
        let stored = |id: &StateId| &self.words[*id as usize * self.width..][..self.width];
        let hash = |state: &[u64]| FxBuildHasher.hash_one(state);
        match self.table.entry(hash(state), |id| stored(id) == state, |id| hash(stored(id))) {
            Entry::Occupied(known) => (*known.get(), false),
            Entry::Vacant(free) => {
                free.insert(id);
                self.words.extend_from_slice(state);
                (id, true)
            }
        }
    }
}
