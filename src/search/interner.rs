//! Numbers keys of any length. Keys are compared exactly; a hash only finds the candidates.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

#[derive(Default)]
pub struct Interner {
    words: Vec<u32>,
    ends: Vec<usize>,
    /// Each id with its hash, so that growing reads no key.
    table: HashTable<(u32, u32)>,
}

fn short_hash(key: &[u32]) -> u32 {
    FxBuildHasher.hash_one(key) as u32
}

/// hashbrown looks at both ends of a hash.
fn widened(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

fn stored<'a>(words: &'a [u32], ends: &[usize], id: u32) -> &'a [u32] {
    &words[(id as usize).checked_sub(1).map_or(0, |before| ends[before])..ends[id as usize]]
}

impl Interner {
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.words.as_slice()) + size_of_val(self.ends.as_slice()) + self.table.allocation_size()
    }

    pub fn key(&self, id: u32) -> &[u32] {
        stored(&self.words, &self.ends, id)
    }

    pub fn find(&self, key: &[u32]) -> Option<u32> {
        let hash = short_hash(key);
        self.table.find(widened(hash), |&(id, other)| other == hash && self.key(id) == key).map(|&(id, _)| id)
    }

    /// Returns the key's id, and whether it is new. Ids count up from 0.
    pub fn insert(&mut self, key: &[u32]) -> (u32, bool) {
        let (hash, id) = (short_hash(key), self.ends.len() as u32);
        let is_it = |&(id, other): &(u32, u32)| other == hash && stored(&self.words, &self.ends, id) == key;
        match self.table.entry(widened(hash), is_it, |&(_, hash)| widened(hash)) {
            Entry::Occupied(known) => (known.get().0, false),
            Entry::Vacant(free) => {
                free.insert((id, hash));
                self.words.extend_from_slice(key);
                self.ends.push(self.words.len());
                (id, true)
            }
        }
    }
}
