//! Requirements in LTL and CTL, decided on any [`Kripke`] structure under strong fairness.

mod ctl;
mod fairness;
mod formula;
mod graph;
mod ltl;
mod parser;
mod term;

use std::rc::Rc;

pub use formula::{Formula, Logic, MAX_ATOMS, SETTLED};
pub use parser::{Atom, Deadline, Premise, Requirement};
pub use term::{Form, Operator, Path, Term};

use crate::search::{Limit, StateId, Step};

/// A bit for each atom that holds.
pub type Valuation = u64;

/// The step by which a run that has stopped repeats its last state.
pub const STUTTER: Step = Step::MAX;

/// The longest time that a model or a requirement can state. A sum of millions of these still fits.
pub const MAX_TIME: i64 = 1_000_000_000_000;

/// A search looks at what it has whenever that has grown by this factor, and may then know enough.
const GROWTH_BETWEEN_LOOKS: usize = 4;
const FIRST_LOOK: usize = 256;

#[derive(Default)]
pub struct Moves {
    /// At least one.
    pub edges: Vec<(Step, StateId)>,
    /// The groups of all steps that are possible here, whether a reduction keeps them or not. A fair run
    /// that is here again and again takes a step of each again and again.
    pub owed: Vec<u32>,
}

/// States are numbered as they are found, from the start, which is 0.
pub trait Kripke {
    /// The bit [`SETTLED`] is off in a state that lies within a step. Formulas do not see such a state.
    fn valuation(&self, state: StateId) -> Valuation;

    fn moves(&mut self, state: StateId) -> Result<Rc<Moves>, Limit>;

    /// What fairness counts a step as.
    fn group(&self, step: Step) -> u32;

    /// Fails if a search with so many nodes and bytes of its own should stop.
    fn check_limits(&self, nodes: usize, bytes: usize) -> Result<(), Limit>;
}

/// A run from the start.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Run {
    pub steps: Vec<Step>,
    pub then: Sequel,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Sequel {
    /// What follows does not matter.
    #[default]
    Anything,
    Stops,
    /// These steps come round for ever.
    Repeats(Vec<Step>),
}

#[derive(Clone, Debug)]
pub struct Judgement {
    pub holds: bool,
    /// A counterexample or a witness, where one run can show the answer.
    pub run: Option<Run>,
}

pub fn judge(formula: &Formula, system: &mut dyn Kripke) -> Result<Judgement, Limit> {
    match formula.logic() {
        Logic::Linear => ltl::judge(formula, system),
        Logic::Branching => ctl::judge(formula, system),
    }
}

impl Run {
    fn lasso(mut steps: Vec<Step>, mut cycle: Vec<Step>) -> Self {
        [&mut steps, &mut cycle].into_iter().for_each(|steps| steps.retain(|&step| step != STUTTER));
        Self { steps, then: if cycle.is_empty() { Sequel::Stops } else { Sequel::Repeats(cycle) } }
    }

    fn prefix(steps: Vec<Step>) -> Self {
        Self { then: Sequel::Anything, ..Self::lasso(steps, Vec::new()) }
    }
}
