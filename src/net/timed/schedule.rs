//! Gives each step of a run a time.

use rustc_hash::FxHashMap;

use super::{ClockId, Time};
use crate::net::settling::Settler;
use crate::net::{Net, TransitionId};

/// The run's last step comes at least this long after so many steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stretch {
    pub after: usize,
    pub time: Time,
}

/// One moment comes at least so long after another. Moment 0 is the start, and moment n the n-th step.
struct Gap {
    from: usize,
    to: usize,
    least: Time,
}

/// For each step: since when its clock has run, and when it fires. All are as early as they can be.
///
/// # Panics
/// If the run has no such timing, which would make a finding false.
pub fn schedule(net: &Net, run: &[TransitionId], stretch: Stretch) -> Vec<[Time; 2]> {
    let (mut gaps, since) = gaps(net, run);
    gaps.push(Gap { from: stretch.after, to: run.len(), least: stretch.time });
    // A sweep goes forwards along the lower bounds, and back along the upper ones.
    gaps.sort_by_key(|gap| if gap.from <= gap.to { gap.to } else { usize::MAX - gap.from });
    let mut times = vec![0; run.len() + 1];
    let mut sweep = || {
        let raised = gaps.iter().filter(|gap| {
            let least = times[gap.from] + gap.least;
            least > times[gap.to] && {
                times[gap.to] = least;
                true
            }
        });
        raised.count()
    };
    assert!((0..run.len() + 2).any(|_| sweep() == 0) && times[0] == 0, "a trace takes only steps that time allows");
    since.into_iter().zip(&times[1..]).map(|(since, &time)| [times[since], time]).collect()
}

/// Also gives, for each step, the moment at which its clock started.
fn gaps(net: &Net, run: &[TransitionId]) -> (Vec<Gap>, Vec<usize>) {
    let mut settler = Settler::new(net, &[], false);
    let (mut marking, mut started) = (settler.start().to_vec(), FxHashMap::<ClockId, usize>::default());
    let (mut gaps, mut since) = (Vec::new(), Vec::new());
    for (before, &step) in run.iter().enumerate() {
        let (now, enabled) = (before + 1, settler.enabled_in(&marking));
        let clocks = || enabled.iter().map(|&id| net.transitions[id as usize].clock);
        started = clocks().flatten().map(|clock| (clock, started.get(&clock).copied().unwrap_or(before))).collect();
        gaps.push(Gap { from: before, to: now, least: 0 });
        gaps.extend(clocks().any(|clock| clock.is_none()).then_some(Gap { from: now, to: before, least: 0 }));
        for (&clock, &start) in &started {
            gaps.extend(net.clocks[clock as usize].latest.map(|latest| Gap { from: now, to: start, least: -latest }));
        }
        let own = net.transitions[step as usize].clock.and_then(|clock| started.remove_entry(&clock));
        gaps.extend(own.map(|(clock, start)| Gap { from: start, to: now, least: net.clocks[clock as usize].earliest }));
        since.push(own.map_or(now, |(_, start)| start));
        marking = settler.settled(&marking, Some(step)).to_vec();
    }
    (gaps, since)
}
