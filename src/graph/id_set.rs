//! An ordered set of small integers.

const LEVELS: usize = 4;

/// A bit set with summaries, so that the next member is found in a few steps however sparse it is.
#[derive(Clone, Debug, Default)]
pub(crate) struct IdSet {
    /// A bit above the first level says that the word below it is not zero.
    levels: [Vec<u64>; LEVELS],
    /// No member is below this, and it is often one itself.
    floor: u32,
    len: u32,
}

#[cold]
fn grow(words: &mut Vec<u64>, length: usize) {
    words.resize(length, 0);
}

impl IdSet {
    #[inline]
    pub fn contains(&self, id: u32) -> bool {
        self.levels[0].get(id as usize / 64).is_some_and(|word| word >> (id % 64) & 1 == 1)
    }

    #[inline(always)]
    pub fn insert(&mut self, id: u32) {
        if !self.contains(id) {
            self.insert_new(id);
        }
    }

    #[inline]
    fn insert_new(&mut self, id: u32) {
        self.floor = if self.len == 0 { id } else { self.floor.min(id) };
        self.len += 1;
        let mut bit = id as usize;
        for level in &mut self.levels {
            if level.len() <= bit / 64 {
                grow(level, bit / 64 + 1);
            }
            let before = level[bit / 64];
            level[bit / 64] |= 1 << (bit % 64);
            if before != 0 {
                return;
            }
            bit /= 64;
        }
    }

    #[inline(always)]
    pub fn remove(&mut self, id: u32) {
        if !self.contains(id) {
            return;
        }
        self.len -= 1;
        let mut bit = id as usize;
        for level in &mut self.levels {
            level[bit / 64] &= !(1 << (bit % 64));
            if level[bit / 64] != 0 {
                return;
            }
            bit /= 64;
        }
    }

    #[inline(always)]
    pub fn first(&self) -> Option<u32> {
        if self.len == 0 { None } else { self.first_from(self.floor) }
    }

    /// The least member that is not below `from`.
    #[inline(always)]
    pub fn first_from(&self, from: u32) -> Option<u32> {
        match self.levels[0].get(from as usize / 64)? >> (from % 64) {
            0 => self.first_beyond(from),
            rest => Some(from + rest.trailing_zeros()),
        }
    }

    fn first_beyond(&self, from: u32) -> Option<u32> {
        let (mut level, mut bit) = (0, from as usize);
        loop {
            let rest = self.levels[level].get(bit / 64)? >> (bit % 64);
            if rest != 0 {
                bit += rest.trailing_zeros() as usize;
                break;
            }
            if level + 1 < LEVELS {
                (level, bit) = (level + 1, bit / 64 + 1);
            } else {
                bit = (bit / 64 + 1) * 64;
            }
        }
        for below in self.levels[..level].iter().rev() {
            bit = bit * 64 + below[bit].trailing_zeros() as usize;
        }
        Some(bit as u32)
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> + '_ {
        std::iter::successors(self.first(), |&id| self.first_from(id + 1))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::IdSet;

    #[test]
    fn behaves_as_an_ordered_set() {
        let mut random = fastrand::Rng::with_seed(1);
        for range in [10, 5_000, 40_000_000] {
            let (mut fast, mut naive) = (IdSet::default(), BTreeSet::new());
            for _ in 0..3_000 {
                let id = random.u32(..range);
                let next = naive.range(id..).next().copied();
                assert_eq!(fast.first_from(id), next);
                assert_eq!(fast.contains(id), next == Some(id));
                match next {
                    Some(member) if random.bool() => _ = (fast.remove(member), naive.remove(&member)),
                    _ => _ = (fast.insert(id), naive.insert(id)),
                }
            }
            assert!(fast.iter().eq(naive));
        }
    }
}
