//! What is known about the delays that remain, as bounds on their differences: a state class of Berthomieu and Diaz.

use super::{ClockId, Interval, Side, Time};

const UNBOUNDED: Time = Time::MAX;
/// A clock that started at some earlier moment and never fires. Its remaining delay is minus the time since then.
const STOPWATCH: ClockId = ClockId::MAX;
/// The row and column of the present moment.
const NOW: usize = 0;

/// What decides when a transition fires.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trigger {
    /// No time passes while it is enabled.
    Now,
    /// It may wait for as long as it likes.
    Any,
    Clock(ClockId),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Zone {
    /// Those that run, in order.
    clocks: Vec<ClockId>,
    /// By row and column, the present first: the most by which the row's moment can follow the column's. Each is tight.
    bounds: Vec<Time>,
}

fn sum(one: Time, other: Time) -> Time {
    if one == UNBOUNDED || other == UNBOUNDED { UNBOUNDED } else { one + other }
}

impl Default for Zone {
    fn default() -> Self {
        Self { clocks: Vec::new(), bounds: vec![0] }
    }
}

impl Zone {
    pub fn clocks(&self) -> &[ClockId] {
        &self.clocks
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(self.clocks.as_slice()) + size_of_val(self.bounds.as_slice())
    }

    fn bound(&self, later: usize, earlier: usize) -> Time {
        self.bounds[later * (self.clocks.len() + 1) + earlier]
    }

    fn position(&self, clock: ClockId) -> Option<usize> {
        self.clocks.binary_search(&clock).ok().map(|at| at + 1)
    }

    fn running(&self, clock: ClockId) -> usize {
        self.position(clock).expect("the clock of an enabled transition runs")
    }

    /// The moments that time cannot pass by.
    fn rivals(&self, is_urgent: bool) -> std::ops::Range<usize> {
        usize::from(!is_urgent)..self.clocks.len() + usize::from(self.clocks.last() != Some(&STOPWATCH))
    }

    /// Whether some timing lets it fire next. `is_urgent` says that no time can pass.
    pub fn allows(&self, trigger: Trigger, is_urgent: bool) -> bool {
        let Trigger::Clock(clock) = trigger else { return true };
        let own = self.running(clock);
        self.rivals(is_urgent).all(|rival| self.bound(rival, own) >= 0)
    }

    /// Whether every timing lets one of these fire next.
    pub fn ensures(&self, triggers: impl Iterator<Item = Trigger>, is_urgent: bool) -> bool {
        let position = |trigger| if let Trigger::Clock(clock) = trigger { Some(self.running(clock)) } else { None };
        triggers.map(position).collect::<Option<Vec<_>>>().is_none_or(|own| {
            !own.is_empty() && self.rivals(is_urgent).all(|rival| own.iter().any(|&own| self.bound(own, rival) <= 0))
        })
    }

    /// After a firing that it allows. Of the clocks that run then, those that ran before go on, except the one that fired.
    pub fn after(&self, fired: Trigger, is_urgent: bool, clocks: &[ClockId], intervals: &[Interval]) -> Self {
        let own = if let Trigger::Clock(clock) = fired { self.running(clock) } else { NOW };
        let waits = fired == Trigger::Any && !is_urgent;
        let clocks: Vec<ClockId> = clocks.iter().copied().chain(self.position(STOPWATCH).map(|_| STOPWATCH)).collect();
        // For each: its old position, and by how much it can follow the firing, and precede it.
        let row = |&clock: &ClockId| match self.position(clock).filter(|&old| old != own) {
            Some(old) => {
                let rivals = self.rivals(is_urgent).chain((!waits).then_some(own));
                (Some(old), self.bound(old, own), rivals.map(|it| self.bound(it, old)).min().unwrap_or(UNBOUNDED))
            }
            None => {
                let Interval { earliest, latest } = intervals[clock as usize];
                (None, latest.unwrap_or(UNBOUNDED), -earliest)
            }
        };
        let rows: Vec<_> = std::iter::once((None, 0, 0)).chain(clocks.iter().map(row)).collect();
        let mut bounds = Vec::with_capacity(rows.len() * rows.len());
        for (at, &(later, follows, _)) in rows.iter().enumerate() {
            bounds.extend(rows.iter().map(|&(earlier, _, precedes)| {
                let known = later.zip(earlier).map_or(UNBOUNDED, |(later, earlier)| self.bound(later, earlier));
                known.min(sum(follows, precedes))
            }));
            bounds[at * rows.len() + at] = 0;
        }
        Self { clocks, bounds }
    }

    /// With a stopwatch that starts now.
    pub fn timing(&self, side: Side) -> Self {
        let positions = || (0..=self.clocks.len()).chain([NOW]);
        let bounds = positions().flat_map(|later| positions().map(move |earlier| self.bound(later, earlier))).collect();
        let mut timing = Self { clocks: self.clocks.iter().copied().chain([STOPWATCH]).collect(), bounds };
        timing.lap(side);
        timing
    }

    /// Reads the stopwatch's least or greatest time, and sets it back by that. It keeps only that side of what is known,
    /// so it has finitely many states. None is no bound.
    pub fn lap(&mut self, side: Side) -> Option<Time> {
        let (own, size) = (self.clocks.len(), self.clocks.len() + 1);
        let cell = |other: usize, side: Side| if side == Side::Most { other * size + own } else { own * size + other };
        let reading = self.bounds[cell(NOW, side)];
        for other in 0..own {
            let kept = self.bounds[cell(other, side)];
            self.bounds[cell(other, side)] = if reading == UNBOUNDED { UNBOUNDED } else { sum(kept, -reading) };
            self.bounds[cell(other, if side == Side::Most { Side::Least } else { Side::Most })] = UNBOUNDED;
        }
        (reading != UNBOUNDED).then(|| reading.abs())
    }
}
