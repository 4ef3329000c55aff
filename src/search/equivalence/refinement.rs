//! Partition refinement by signatures, for strong and branching bisimilarity.
//!
//! Only a state with an arrow to one that has changed its block is signed again, and the largest part of
//! a block keeps its number, so a state changes its block a logarithmic number of times. A silent arrow
//! within a block is signed with its target's part, not with all that the target can do, which keeps
//! a signature as short as the state's own list of arrows.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::system::System;
use super::{Budget, Label, Lts};
use crate::search::{Limit, StateId};

type BlockId = u32;

/// One of the parts into which a block is being split.
type Part = u32;

/// The part of the states that were not signed again. None that was signed belongs with them.
const CLEAN: Part = 0;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Entry {
    /// A silent arrow within the block.
    Within(Part),
    Across(Label, BlockId),
}

/// A range of `Partition::order`, in which the states to be signed again come first.
#[derive(Clone, Copy)]
struct Block {
    start: usize,
    first_clean: usize,
    end: usize,
    /// The signatures made for it so far.
    effort: usize,
}

struct Partition<'a> {
    system: &'a System,
    reversed: System,
    branching: bool,
    order: Vec<StateId>,
    blocks: Vec<Block>,
    /// By state.
    position: Vec<u32>,
    block_of: Vec<BlockId>,
    part_of: Vec<Part>,
    /// A costly block waits for the cheap ones, so that it sees many of their splits at once.
    unstable: BinaryHeap<Reverse<(usize, BlockId)>>,
}

/// The class of each state. If `branching`, every silent arrow must lead to a lower state.
pub(super) fn refine(system: &System, branching: bool, budget: &mut Budget) -> Result<Vec<BlockId>, Limit> {
    let states = system.states();
    let mut partition = Partition {
        system,
        reversed: system.reversed(),
        branching,
        order: (0..states as StateId).collect(),
        blocks: vec![Block { start: 0, first_clean: states, end: states, effort: 0 }],
        position: (0..states as u32).collect(),
        block_of: vec![0; states],
        part_of: vec![CLEAN; states],
        unstable: BinaryHeap::from([Reverse((0, 0))]),
    };
    while let Some(Reverse((_, block))) = partition.unstable.pop() {
        let Block { start, first_clean, end, .. } = partition.blocks[block as usize];
        if end - start > 1 {
            if branching && first_clean < end {
                partition.mark_silent_ancestors(block);
            }
            partition.sign(block, budget)?;
            partition.split(block);
        }
    }
    Ok(partition.block_of)
}

impl Partition<'_> {
    /// Has a state signed again, and says whether it is the first of its block.
    fn mark(&mut self, state: StateId) -> bool {
        let block = &mut self.blocks[self.block_of[state as usize] as usize];
        let (from, to) = (self.position[state as usize] as usize, block.first_clean);
        if from < to {
            return false;
        }
        self.position.swap(state as usize, self.order[to] as usize);
        self.order.swap(from, to);
        block.first_clean += 1;
        to == block.start
    }

    fn mark_silent_ancestors(&mut self, block: BlockId) {
        let mut next = self.blocks[block as usize].start;
        let mut sources = Vec::new();
        while next < self.blocks[block as usize].first_clean {
            let all = self.reversed.silent_targets(self.order[next]);
            sources.extend(all.filter(|&source| self.block_of[source as usize] == block));
            sources.drain(..).for_each(|source| _ = self.mark(source));
            next += 1;
        }
    }

    /// Gives each marked state its part.
    fn sign(&mut self, block: BlockId, budget: &mut Budget) -> Result<(), Limit> {
        let Block { start, first_clean, .. } = self.blocks[block as usize];
        self.blocks[block as usize].effort += first_clean - start;
        self.order[start..first_clean].sort_unstable();
        let arena = typed_arena::Arena::new();
        let mut signatures: Vec<&[Entry]> = vec![&[]];
        let mut parts = FxHashMap::<&[Entry], Part>::default();
        let mut signature = Vec::new();
        for &state in &self.order[start..first_clean] {
            signature.clear();
            signature.extend(self.system.arrows(state).iter().map(|&(label, to)| match self.block_of[to as usize] {
                own if own == block && self.branching && label == Lts::SILENT => {
                    Entry::Within(self.part_of[to as usize])
                }
                other => Entry::Across(label, other),
            }));
            budget.spend(signature.len() + 1)?;
            signature.sort_unstable();
            signature.dedup();
            // Only the latest part that it leads to can have all the others in its signature.
            let latest = signature.iter().rev().find_map(|&entry| match entry {
                Entry::Within(part) if part != CLEAN => Some(part),
                _ => None,
            });
            let covers = |&part: &Part| {
                let theirs = signatures[part as usize];
                signature.iter().all(|entry| *entry == Entry::Within(part) || theirs.binary_search(entry).is_ok())
            };
            let known = latest.filter(covers).or_else(|| parts.get(signature.as_slice()).copied());
            self.part_of[state as usize] = known.unwrap_or_else(|| {
                let (part, kept) = (signatures.len() as Part, &*arena.alloc_extend(signature.iter().copied()));
                signatures.push(kept);
                parts.insert(kept, part);
                part
            });
        }
        Ok(())
    }

    fn split(&mut self, block: BlockId) {
        let Block { start, first_clean, end, effort } = self.blocks[block as usize];
        let signed = &mut self.order[start..first_clean];
        signed.sort_unstable_by_key(|&state| self.part_of[state as usize]);
        let same_part = |&a: &StateId, &b: &StateId| self.part_of[a as usize] == self.part_of[b as usize];
        let mut sizes: Vec<usize> = signed.chunk_by(same_part).map(<[_]>::len).collect();
        sizes.extend((first_clean < end).then_some(end - first_clean));
        for (position, &state) in (start as u32..).zip(&*signed) {
            (self.position[state as usize], self.part_of[state as usize]) = (position, CLEAN);
        }

        let largest = (0..sizes.len()).max_by_key(|&part| sizes[part]);
        let (first_new, mut next) = (self.blocks.len() as BlockId, start);
        let mut moved = Vec::new();
        for (part, size) in sizes.into_iter().enumerate() {
            let range = Block { start: next, first_clean: next, end: next + size, effort };
            next += size;
            if Some(part) == largest {
                self.blocks[block as usize] = range;
            } else {
                let members = &self.order[range.start..range.end];
                members.iter().for_each(|&state| self.block_of[state as usize] = self.blocks.len() as BlockId);
                moved.extend_from_slice(members);
                self.blocks.push(Block { effort: size, ..range });
            }
        }
        for state in moved {
            for index in 0..self.reversed.arrows(state).len() {
                let (label, source) = self.reversed.arrows(state)[index];
                let theirs = self.block_of[source as usize];
                let was_within = self.branching && label == Lts::SILENT && (theirs == block || theirs >= first_new);
                if !was_within && self.mark(source) {
                    self.unstable.push(Reverse((self.blocks[theirs as usize].effort, theirs)));
                }
            }
        }
    }
}
