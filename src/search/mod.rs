//! Explores a state space, and compares two. Knows only the [`StateSpace`] trait and the [`Lts`].

mod edge_index;
mod equivalence;
mod explorer;
mod interner;
mod parity;
mod store;
mod traps;

use std::fmt;
use std::time::Instant;

pub(crate) use edge_index::EdgeIndex;
pub use equivalence::{Contrast, Difference, Label, Likeness, Lts, classes, distinguish};
pub use explorer::{Explorer, Visit};
pub use interner::Interner;
pub use parity::ParityGame;
pub use traps::Trap;

pub type StateId = u32;

/// What leads from one state to another.
pub type Step = u32;

/// A system whose states are equally long arrays of words.
pub trait StateSpace {
    fn initial(&self) -> Vec<u64>;

    /// Whether a run can go on for ever. If not, no edges need to be kept.
    fn may_loop(&self) -> bool;

    /// Whether `expand` may leave out an enabled step all the way round a cycle.
    fn may_put_off_for_ever(&self) -> bool;

    /// Adds all the steps of a state, or a stubborn set of them. Given `taken`, a sorted list, the
    /// set must hold a step outside that list, and is empty if no such step is enabled.
    fn expand(&mut self, state: &[u64], taken: Option<&[Step]>, successors: &mut Successors);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// The step leads to this state and no other.
    Exact,
    /// The state stands for many, and the step leads to one of several, which are listed together.
    Possible,
    /// The step ends the run properly.
    Ends,
}

#[derive(Default)]
pub struct Successors {
    steps: Vec<(Step, Effect)>,
    states: Vec<u64>,
}

impl Successors {
    /// Adds a copy of `state` and returns it, to be changed into the successor.
    #[inline]
    pub fn push(&mut self, step: Step, effect: Effect, state: &[u64]) -> &mut [u64] {
        let start = self.states.len();
        self.steps.push((step, effect));
        self.states.extend_from_slice(state);
        &mut self.states[start..]
    }

    fn clear(&mut self) {
        self.steps.clear();
        self.states.clear();
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub max_states: usize,
    pub deadline: Option<Instant>,
}

impl Limits {
    pub const MAX_BYTES: usize = 4 << 30;

    pub fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self { max_states: 20_000_000, deadline: None }
    }
}

/// Why a search gave no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    States,
    Time,
    Memory,
    Tokens,
    Depth,
    Growth,
    Listing,
    Moves,
    Mobility,
    Range,
    Formula,
    Timing,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::States => "the limit on states was reached (--max-states)",
            Self::Time => "the time limit was reached (--timeout)",
            Self::Memory => "the limit on memory for states was reached",
            Self::Tokens => "tokens pile up beyond the limit that the search can count",
            Self::Growth => "the agent keeps growing, so it may have infinitely many states (--max-states)",
            Self::Listing => "the list would be longer than 100,000 lines or 64 MiB",
            Self::Mobility => "marked agents that pass or make channels are followed for 50,000 states, and their messages are not counted",
            Self::Range => "a run is not followed beyond an overflow",
            Self::Formula => "the formula has too many cases; split it into several",
            Self::Timing => "a loop's exit is a race, and some timing of the other branches may always lose it",
            Self::Moves => "the steps of one state would take more than 256 MiB",
            Self::Depth => "a run goes deeper than the model was unfolded (--param recursion=N)",
        })
    }
}
