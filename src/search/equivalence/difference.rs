//! A run that tells two systems apart.

use rustc_hash::FxHashSet;

use super::Label;
use super::subsets::{SetId, Subsets};
use crate::search::{Limit, StateId};

/// Of the states that show a commitment, so many on each side are tried for the shortest account.
const MAX_CANDIDATES: usize = 4;

/// What one side can do and the other cannot match. Silent steps are left out of every sequence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference<L = Label> {
    /// 0 for the left.
    pub side: usize,
    /// Both sides can do this.
    pub run: Vec<L>,
    pub then: Contrast<L>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Contrast<L = Label> {
    /// After the run, only this side can do this. Where parts are unexplored, a shorter run may exist.
    Step { label: L, is_shortest: bool },
    /// After the run, only this side can be in a state from which each of `can` is possible, and none of `cannot`.
    Commitment { can: Vec<Vec<L>>, cannot: Vec<Vec<L>> },
    /// After the run, this side can be in a state that is bisimilar to none that the other can be in,
    /// though no set of sequences shows it.
    Branching,
}

impl<L> Difference<L> {
    pub fn map<M>(self, rename: impl Fn(L) -> M) -> Difference<M> {
        let sequence = |labels: Vec<L>| labels.into_iter().map(&rename).collect();
        let each = |sequences: Vec<Vec<L>>| sequences.into_iter().map(sequence).collect();
        let then = match self.then {
            Contrast::Step { label, is_shortest } => Contrast::Step { label: rename(label), is_shortest },
            Contrast::Commitment { can, cannot } => Contrast::Commitment { can: each(can), cannot: each(cannot) },
            Contrast::Branching => Contrast::Branching,
        };
        Difference { side: self.side, run: sequence(self.run), then }
    }
}

/// The pairs of sets that the runs of both sides lead to, with shorter runs and lower labels first.
struct Walk {
    /// Each with the index of the one before it, and the label between them.
    pairs: Vec<([SetId; 2], u32, Label)>,
    seen: FxHashSet<[SetId; 2]>,
    visited: usize,
}

/// A pair by its index, and on each side the lowest label that the other surely cannot do next.
struct Visit {
    index: usize,
    sets: [SetId; 2],
    unmatched: [Option<Label>; 2],
}

impl Walk {
    fn new(subsets: &mut Subsets<'_>, states: [StateId; 2]) -> Result<Self, Limit> {
        let sets = [subsets.around(states[0])?, subsets.around(states[1])?];
        Ok(Self { pairs: vec![(sets, 0, 0)], seen: FxHashSet::from_iter([sets]), visited: 0 })
    }

    /// With `is_whole`, nothing is unexplored, so nothing can come of two equal sets.
    fn next(&mut self, subsets: &mut Subsets<'_>, is_whole: bool) -> Result<Option<Visit>, Limit> {
        let Some(&(sets, ..)) = self.pairs.get(self.visited) else { return Ok(None) };
        let (index, moves) = (self.visited, [subsets.moves(sets[0])?, subsets.moves(sets[1])?]);
        self.visited += 1;
        let answer = |side: usize, label| {
            moves[side].binary_search_by_key(&label, |step| step.0).ok().map(|at| moves[side][at].1)
        };
        for &(label, left) in &moves[0] {
            let Some(right) = answer(1, label) else { continue };
            let may_differ = if is_whole { left != right } else { sets.iter().any(|&set| subsets.is_exact(set)) };
            if may_differ && self.seen.insert([left, right]) {
                subsets.spend(size_of::<[SetId; 2]>())?;
                self.pairs.push(([left, right], index as u32, label));
            }
        }
        let unmatched = [0, 1].map(|side| {
            let mut labels = moves[side].iter().map(|step| step.0);
            labels.find(|&label| answer(1 - side, label).is_none()).filter(|_| subsets.is_exact(sets[1 - side]))
        });
        Ok(Some(Visit { index, sets, unmatched }))
    }

    fn run_to(&self, index: usize) -> Vec<Label> {
        let indices = std::iter::successors(Some(index), |&index| Some(self.pairs[index].1 as usize));
        let mut run: Vec<Label> = indices.take_while(|&index| index > 0).map(|index| self.pairs[index].2).collect();
        run.reverse();
        run
    }
}

pub(super) struct Search<'a> {
    pub subsets: Subsets<'a>,
    /// Nothing is unexplored.
    pub is_whole: bool,
}

impl Search<'_> {
    /// The first sequence that one of `sides` can do from its state, and the other cannot from its own.
    pub fn sequence(&mut self, states: [StateId; 2], sides: &[usize]) -> Result<Option<Difference>, Limit> {
        let (mut walk, mut first_inexact) = (Walk::new(&mut self.subsets, states)?, None);
        while let Some(Visit { index, sets, unmatched }) = walk.next(&mut self.subsets, self.is_whole)? {
            if let Some((side, label)) = sides.iter().find_map(|&side| Some((side, unmatched[side]?))) {
                let run = walk.run_to(index);
                let is_shortest = first_inexact.is_none_or(|inexact| walk.run_to(inexact).len() == run.len());
                return Ok(Some(Difference { side, run, then: Contrast::Step { label, is_shortest } }));
            }
            if !sets.iter().all(|&set| self.subsets.is_exact(set)) {
                first_inexact.get_or_insert(index);
            }
        }
        Ok(None)
    }

    /// The first run after which one side can have possibilities that the other cannot have.
    pub fn commitment(&mut self, starts: [StateId; 2]) -> Result<Option<Difference>, Limit> {
        let class_of = self.subsets.trace_classes()?;
        let mut walk = Walk::new(&mut self.subsets, starts)?;
        while let Some(Visit { index, sets, .. }) = walk.next(&mut self.subsets, self.is_whole)? {
            let mut accounts = Vec::new();
            for side in [0, 1] {
                if !self.subsets.is_exact(sets[1 - side]) {
                    continue;
                }
                let mut rivals = self.subsets.members(sets[1 - side]).to_vec();
                let mut classes = FxHashSet::default();
                rivals.retain(|&rival| classes.insert(class_of[rival as usize]));
                let mut candidates = self.subsets.members(sets[side]).to_vec();
                candidates.retain(|&state| classes.insert(class_of[state as usize]));
                // Those that have the fewest choices left are the easiest to describe.
                let sets = candidates.iter().map(|&state| self.subsets.around(state)).collect::<Result<Vec<_>, _>>()?;
                let mut candidates: Vec<_> = sets.into_iter().zip(candidates).collect();
                candidates.sort_by_key(|&(set, _)| self.subsets.members(set).len());
                for (_, state) in candidates.into_iter().take(MAX_CANDIDATES) {
                    accounts.extend(self.account(state, &rivals)?.map(|account| (side, account)));
                }
            }
            let size = |[can, cannot]: &Account| (can.len(), cannot.len(), can.iter().chain(cannot).flatten().count());
            if let Some((side, [can, cannot])) = accounts.into_iter().min_by_key(|it| (size(&it.1), it.clone())) {
                return Ok(Some(Difference {
                    side,
                    run: walk.run_to(index),
                    then: Contrast::Commitment { can, cannot },
                }));
            }
        }
        Ok(None)
    }

    /// Sequences that a state can do, and others that it cannot, which together fit none of its rivals.
    fn account(&mut self, state: StateId, rivals: &[StateId]) -> Result<Option<Account>, Limit> {
        let mut account: Account = Default::default();
        'rivals: for &rival in rivals {
            let theirs = self.subsets.around(rival)?;
            for (sequences, rival_can) in account.iter().zip([false, true]) {
                for sequence in sequences {
                    if self.subsets.can_do(theirs, sequence)? == Some(rival_can) {
                        continue 'rivals;
                    }
                }
            }
            let found = match self.sequence([state, rival], &[1])? {
                None => self.sequence([state, rival], &[0])?,
                found => found,
            };
            let Some(Difference { side, mut run, then: Contrast::Step { label, .. } }) = found else { return Ok(None) };
            run.push(label);
            account[side].push(run);
        }
        account.iter_mut().for_each(|sequences| sequences.sort());
        Ok(Some(account))
    }

    /// The longest run of the walk after which a side can be in a state that the other cannot be in.
    /// No two states may be weakly bisimilar.
    pub fn branching(&mut self, starts: [StateId; 2]) -> Result<Option<Difference>, Limit> {
        let (mut walk, mut last) = (Walk::new(&mut self.subsets, starts)?, None);
        while let Some(Visit { index, sets, .. }) = walk.next(&mut self.subsets, self.is_whole)? {
            let members = sets.map(|set| self.subsets.members(set));
            let has_own = |&side: &usize| members[side].iter().any(|it| members[1 - side].binary_search(it).is_err());
            last = (0..2).find(has_own).map(|side| (side, index)).or(last);
        }
        Ok(last.map(|(side, index)| Difference { side, run: walk.run_to(index), then: Contrast::Branching }))
    }
}

/// What a state can do, and what it cannot.
type Account = [Vec<Vec<Label>>; 2];
