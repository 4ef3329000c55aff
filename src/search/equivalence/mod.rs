//! Whether two labelled transition systems behave alike.

mod difference;
mod refinement;
mod subsets;
mod system;

use self::difference::Search;
pub use self::difference::{Contrast, Difference};
use self::subsets::Subsets;
use self::system::System;
use super::{Limit, Limits, StateId};

/// The search for a run may work out this many members of sets for each state that the limit allows, and some more.
const WORK_PER_STATE: usize = 16;
const LEAST_WORK: usize = 1 << 20;

pub type Label = u32;

/// A labelled transition system. State 0 is the start.
#[derive(Clone, Debug)]
pub struct Lts {
    pub states: usize,
    pub edges: Vec<(StateId, Label, StateId)>,
}

impl Lts {
    pub const SILENT: Label = 0;
    /// To [`distinguish`], an edge with this label says that its source may have edges that are not listed.
    pub const UNEXPLORED: Label = Label::MAX;
}

/// Numbers the classes of bisimilar states from 0, and gives each state's. Weak ones cost more than branching
/// ones, which are finer, so those are returned if they put the two states of `enough` together.
pub fn classes(lts: &Lts, weak: bool, enough: Option<[StateId; 2]>, limits: Limits) -> Result<Vec<StateId>, Limit> {
    let (mut budget, mut system) = (Budget::new(limits), System::of(lts, &Lts { states: 0, edges: Vec::new() })?);
    (system.starts, system.followed) = (enough.unwrap_or_default(), (0..lts.states as StateId).collect());
    system = if weak { system.branching_quotient(&mut budget)? } else { system.strong_quotient(&mut budget)? };
    if weak && !(enough.is_some() && system.starts_coincide()) {
        system = system.weak_quotient(&mut budget)?;
    }
    Ok(system.followed)
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Likeness<L = Label> {
    /// Weakly bisimilar.
    Same,
    /// With no run if the search for one reached a limit.
    Different(Option<Difference<L>>),
    Unknown(Limit),
}

impl<L> Likeness<L> {
    pub fn map<M>(self, rename: impl Fn(L) -> M) -> Likeness<M> {
        match self {
            Self::Same => Likeness::Same,
            Self::Different(difference) => Likeness::Different(difference.map(|difference| difference.map(rename))),
            Self::Unknown(limit) => Likeness::Unknown(limit),
        }
    }
}

/// Decides weak bisimilarity, and finds a run that shows a difference. Where a part is unexplored,
/// the two are never the same, and differ only if they do whatever that part holds.
pub fn distinguish(left: &Lts, right: &Lts, limits: Limits) -> Likeness {
    likeness(left, right, &mut Budget::new(limits)).unwrap_or_else(Likeness::Unknown)
}

fn likeness(left: &Lts, right: &Lts, budget: &mut Budget) -> Result<Likeness, Limit> {
    let allowance = |states: usize| states.saturating_mul(WORK_PER_STATE).saturating_add(LEAST_WORK);
    let most = allowance(budget.limits.max_states).min(Limits::MAX_BYTES / WORK_PER_STATE);
    let system = System::of(left, right)?.branching_quotient(budget)?;
    let is_whole = system.is_whole();
    if is_whole && system.starts_coincide() {
        return Ok(Likeness::Same);
    }
    // A sequence is the best account, and mostly cheaper than saturation. But its search can be exponential.
    let some = if is_whole { most.min(allowance(system.states())) } else { most };
    let mut search = Search { subsets: Subsets::new(&system, some, budget), is_whole };
    let first_try = search.sequence(system.starts, &[0, 1]);
    if let Ok(Some(difference)) = first_try {
        return Ok(Likeness::Different(Some(difference)));
    } else if !is_whole {
        first_try?;
        let difference = search.commitment(system.starts)?.ok_or(Limit::States)?;
        return Ok(Likeness::Different(Some(difference)));
    }
    drop(search);
    let system = system.weak_quotient(budget)?;
    if system.starts_coincide() {
        return Ok(Likeness::Same);
    }
    let mut search = Search { subsets: Subsets::new(&system, most, budget), is_whole };
    let mut found = if first_try.is_ok() { Ok(None) } else { search.sequence(system.starts, &[0, 1]) };
    for next_best in [Search::commitment, Search::branching] {
        if found == Ok(None) {
            found = next_best(&mut search, system.starts);
        }
    }
    Ok(Likeness::Different(found.ok().flatten()))
}

/// Reads the clock now and then.
struct Budget {
    limits: Limits,
    work_until_clock: usize,
}

impl Budget {
    const WORK_BETWEEN_CLOCK_READS: usize = 1 << 14;

    fn new(limits: Limits) -> Self {
        Self { limits, work_until_clock: 0 }
    }

    fn spend(&mut self, work: usize) -> Result<(), Limit> {
        self.work_until_clock = match self.work_until_clock.checked_sub(work) {
            Some(rest) => rest,
            None if self.limits.is_late() => return Err(Limit::Time),
            None => Self::WORK_BETWEEN_CLOCK_READS,
        };
        Ok(())
    }
}
