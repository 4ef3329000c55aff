//! Whether two labelled transition systems behave alike.

mod refinement;
mod system;

use self::system::System;
use super::{Limit, Limits, StateId};

pub type Label = u32;

/// A labelled transition system. State 0 is the start.
#[derive(Clone, Debug)]
pub struct Lts {
    pub states: usize,
    pub edges: Vec<(StateId, Label, StateId)>,
}

impl Lts {
    pub const SILENT: Label = 0;
}

/// If the two starts are bisimilar, the number of classes of a bisimulation that relates them. A strong
/// one is the coarsest. A weak one does not see silent cycles, and is no finer than branching bisimilarity.
pub fn bisimilar(left: &Lts, right: &Lts, weak: bool, limits: Limits) -> Result<Option<usize>, Limit> {
    let mut budget = Budget::new(limits);
    let mut system = System::of(left, right)?;
    system = if weak { system.branching_quotient(&mut budget)? } else { system.strong_quotient(&mut budget)? };
    if weak && !system.starts_coincide() {
        system = system.weak_quotient(&mut budget)?;
    }
    Ok(system.starts_coincide().then(|| system.states()))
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
