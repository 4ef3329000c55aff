//! Time in a net: a transition fires within an interval after it was enabled.
//!
//! The search never counts time. It keeps a [`Zone`] of what is known about the delays that remain, so the size of a
//! constant costs nothing.

mod inquiry;
mod leaders;
mod schedule;
mod stopwatch;
mod survey;
mod zone;

pub(super) use inquiry::analyse;
pub(super) use leaders::may_lead;
pub use schedule::{Stretch, schedule};
pub use stopwatch::{Completion, Extreme};
pub(super) use stopwatch::{Side, Stopwatch};
pub(super) use zone::{Trigger, Zone};

use super::{Net, Transition};

pub type Time = i64;
pub type ClockId = u32;

/// Both ends are in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub earliest: Time,
    pub latest: Option<Time>,
}

impl Interval {
    pub const ANY: Self = Self { earliest: 0, latest: None };
    pub const NOW: Self = Self { earliest: 0, latest: Some(0) };
}

impl Net {
    /// Whether some step has to take time.
    pub fn has_durations(&self) -> bool {
        self.clocks.iter().any(|&interval| interval != Interval::ANY)
    }

    /// If not, every run can happen in no time, so time rules out none.
    pub fn is_timed(&self) -> bool {
        self.has_durations() || self.transitions.iter().any(|transition| transition.rank > 0)
    }
}

impl Transition {
    pub(super) fn trigger(&self, clocks: &[Interval]) -> Trigger {
        match self.clock {
            None => Trigger::Now,
            Some(clock) if clocks[clock as usize] == Interval::ANY => Trigger::Any,
            Some(clock) => Trigger::Clock(clock),
        }
    }
}
