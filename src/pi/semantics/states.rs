//! The states seen, up to structural congruence and renaming, and the limits on them.

use std::ops::Range;

use super::congruence::Classes;
use super::renaming::Renaming;
use super::{Code, Move, Name, Names, Nature, Options, Supply, System, Thread};
use crate::search::{Interner, Limit, Limits, StateId};

/// An agent with finitely many states has a bound on its threads. So work on the threads beyond what its
/// text suggests is counted, and this much of it is allowed for each state of the limit.
const GROWTH_PER_STATE: usize = 2;
const GROWTH_FOR_ALL: usize = 100_000;
const MAX_BYTES_OF_MOVES: usize = 256 << 20;
const WORK_BETWEEN_CLOCK_READS: usize = 4096;

/// What becomes of a thread that can never move again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Remains {
    Dropped,
    /// One of each shape stays, without its names, so that different deadlocks stay different.
    Noted,
}

pub struct States<'a> {
    pub code: &'a Code,
    pub constants: usize,
    pub limits: Limits,
    /// What others hold on account of these states.
    pub other_bytes: usize,
    remains: Remains,
    usual_width: usize,
    growth: usize,
    work: usize,
    classes: Classes<'a>,
    /// A state is the number of its names and of its free ones, and then the class and names of each thread, sorted.
    keys: Interner,
    renaming: Renaming,
    words: Vec<u32>,
    ranges: Vec<Range<usize>>,
    key: Vec<u32>,
}

impl<'a> States<'a> {
    pub fn new(system: &'a System, remains: Remains, limits: Limits) -> Self {
        let (code, classes) = (&system.code, Classes::new(&system.code, system.sameness));
        let (constants, usual_width) = (system.constants, 16 + system.width);
        let (other_bytes, growth, work, keys, renaming, words, ranges, key) = Default::default();
        Self {
            code,
            constants,
            limits,
            other_bytes,
            remains,
            usual_width,
            growth,
            work,
            classes,
            keys,
            renaming,
            words,
            ranges,
            key,
        }
    }

    /// Ids count up from 0.
    pub fn count(&self) -> usize {
        self.keys.count()
    }

    /// Returns the state, and which of the threads' names are its free ones, constants aside.
    pub fn store(&mut self, threads: Vec<Thread>) -> Result<(StateId, Names), Limit> {
        let free = self.make_key(threads);
        self.check_limits()?;
        Ok((self.keys.insert(&self.key).0, free))
    }

    pub fn find(&mut self, threads: Vec<Thread>) -> Option<StateId> {
        self.make_key(threads);
        self.keys.find(&self.key)
    }

    /// All moves, but one for each of several threads that are alike.
    pub fn moves(&mut self, threads: &[Thread], supply: &mut Supply) -> Result<Vec<Move>, Limit> {
        let options = Options::of(self.code, threads, supply);
        if options.steps.len() * size_of_val(threads) > MAX_BYTES_OF_MOVES {
            return Err(Limit::Moves);
        }
        self.check_limits()?;
        Ok(options.steps.iter().map(|step| options.take(step, supply)).collect())
    }

    /// Lowers the limits to about so many more states.
    pub fn allow_only(&mut self, more: usize) {
        let spent = self.count().max(self.growth / GROWTH_PER_STATE);
        self.limits.max_states = self.limits.max_states.min(spent + more);
    }

    /// Counts a step of other work against the limits.
    pub fn check_limits(&mut self) -> Result<(), Limit> {
        self.work += 1;
        if self.count() > self.limits.max_states {
            Err(Limit::States)
        } else if self.growth > self.limits.max_states.saturating_mul(GROWTH_PER_STATE).saturating_add(GROWTH_FOR_ALL) {
            Err(Limit::Growth)
        } else if self.keys.bytes() + self.other_bytes > Limits::MAX_BYTES {
            Err(Limit::Memory)
        } else if self.work > WORK_BETWEEN_CLOCK_READS && std::mem::take(&mut self.work) > 0 && self.limits.is_late() {
            Err(Limit::Time)
        } else {
            Ok(())
        }
    }

    /// Constants aside.
    pub fn free_names(&self, state: StateId) -> usize {
        self.keys.key(state)[1] as usize
    }

    /// The threads of a state, under its own names. The supply goes on from those.
    pub fn load(&self, state: StateId, supply: &mut Supply) -> Vec<Thread> {
        self.load_as(state, &[], self.constants, supply)
    }

    /// The same, with these in place of its free names, and no private name older than `next_age`.
    pub fn load_as(&self, state: StateId, free: &[Name], next_age: usize, supply: &mut Supply) -> Vec<Thread> {
        let (count, mut words) = (self.keys.key(state)[0], &self.keys.key(state)[2..]);
        let shift = next_age - self.constants;
        supply.rewind(self.constants + count as usize + shift);
        let rename = |name: Name| match name.age().checked_sub(self.constants) {
            _ if name.is_private() => Name::new(name.age() + shift, Nature::Private),
            at => at.and_then(|at| free.get(at).copied()).unwrap_or(name),
        };
        std::iter::from_fn(|| (!words.is_empty()).then(|| self.classes.read(&mut words, rename))).collect()
    }

    fn make_key(&mut self, mut threads: Vec<Thread>) -> Names {
        let mut rounds = self.collect_remains(&mut threads);
        let (free, more_rounds) = self.renaming.number(self.constants);
        rounds += more_rounds;
        self.growth += threads.len().saturating_sub(self.usual_width) * rounds;
        self.work += threads.len() * rounds;
        self.words.clear();
        self.ranges.clear();
        for thread in &mut threads {
            thread.names.iter_mut().for_each(|name| *name = self.renaming.renamed(*name));
            let start = self.words.len();
            self.classes.write(thread, &mut self.words);
            if !(thread.is_spent && self.ranges.iter().any(|range| self.words[range.start] == self.words[start])) {
                self.ranges.push(start..self.words.len());
            }
        }
        self.ranges.sort_unstable_by_key(|range| &self.words[range.clone()]);
        self.key.clear();
        self.key.extend([self.renaming.count() as u32, free.len() as u32]);
        self.ranges.iter().for_each(|range| self.key.extend_from_slice(&self.words[range.clone()]));
        free
    }

    /// Leaves the names surveyed. Returns how many rounds it took.
    fn collect_remains(&mut self, threads: &mut Vec<Thread>) -> usize {
        for rounds in 1.. {
            self.renaming.survey(self.code, threads, self.constants);
            let mut has_changed = false;
            for thread in threads.iter_mut().filter(|thread| !thread.is_spent) {
                thread.is_spent = self.renaming.is_inert(self.code, thread);
                has_changed |= thread.is_spent;
            }
            if !has_changed {
                return rounds;
            } else if self.remains == Remains::Dropped {
                threads.retain(|thread| !thread.is_spent);
            }
        }
        unreachable!("each round spends a thread")
    }
}
