//! The states of a net that are kept one by one: a marking, what is known about its clocks, and some flags.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::markings::{Marking, Markings};
use super::settling::Settler;
use super::timed::{ClockId, Interval, Time, Trigger, Zone};
use super::{Net, PlaceId, TransitionId};
use crate::search::{Limit, Limits, StateId};

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Tag {
    flags: u64,
    has_ended: bool,
    /// Some enabled transition fires at once.
    is_urgent: bool,
    zone: usize,
}

/// A state, unpacked.
pub struct Opened {
    pub marking: Vec<(PlaceId, u32)>,
    pub flags: u64,
    /// By the marking alone.
    pub enabled: Vec<TransitionId>,
    /// Those that time and rank allow to fire next.
    pub possible: Vec<TransitionId>,
}

pub struct Classes<'a> {
    pub net: &'a Net,
    /// Those of the net's clocks, or narrower ones. With none, time plays no part.
    intervals: Option<&'a [Interval]>,
    pub(super) settler: Settler<'a>,
    /// By place: it keeps its token when the run ends.
    outlasts: Vec<bool>,
    markings: Markings,
    tags: IndexSet<Tag, FxBuildHasher>,
    zones: IndexSet<Zone, FxBuildHasher>,
    zone_bytes: usize,
    /// No zone is added beyond this. One state can have thousands of large successors.
    pub max_bytes: usize,
}

impl<'a> Classes<'a> {
    /// The start is state 0, and has these flags. The `counted` places keep their tokens though nothing takes them, and
    /// the `lasting` ones also when the run ends.
    pub fn new(
        net: &'a Net,
        intervals: Option<&'a [Interval]>,
        counted: &[PlaceId],
        lasting: &[PlaceId],
        flags: u64,
    ) -> Self {
        let mut outlasts = vec![false; net.places.len()];
        lasting.iter().for_each(|&place| outlasts[place as usize] = true);
        let mut this = Self {
            net,
            intervals,
            settler: Settler::new(net, &[], false).keeping(counted.iter().chain(lasting).copied()),
            outlasts,
            markings: Markings::new(net.places.len()),
            tags: IndexSet::default(),
            zones: IndexSet::from_iter([Zone::default()]),
            zone_bytes: 0,
            max_bytes: usize::MAX,
        };
        let start = this.settler.start().to_vec();
        this.insert(&start, Tag { flags, ..Tag::default() }, Trigger::Now, 0).expect("there is no limit yet");
        Self { max_bytes: Limits::MAX_BYTES, ..this }
    }

    pub fn count(&self) -> usize {
        self.markings.len()
    }

    pub fn bytes(&self) -> usize {
        self.markings.bytes() + self.tags.len() * 2 * size_of::<Tag>() + self.zone_bytes
    }

    /// Fails if this state should not be expanded.
    pub fn check(&self, state: StateId, limits: Limits) -> Result<(), Limit> {
        self.markings.check(state, limits)
    }

    /// The one from which it was first reached.
    pub fn parent(&self, state: StateId) -> StateId {
        self.markings.parent(state)
    }

    fn tag(&self, state: StateId) -> Tag {
        self.tags[self.markings.tag(state) as usize]
    }

    pub fn marking(&self, state: StateId) -> &Marking {
        self.markings.get(state)
    }

    pub fn zone(&self, state: StateId) -> &Zone {
        &self.zones[self.tag(state).zone]
    }

    pub fn is_urgent(&self, state: StateId) -> bool {
        self.tag(state).is_urgent
    }

    pub fn intervals(&self) -> &'a [Interval] {
        self.intervals.unwrap_or(&self.net.clocks)
    }

    pub fn trigger(&self, transition: TransitionId) -> Trigger {
        self.net.transitions[transition as usize].trigger(self.intervals())
    }

    /// Leaves the settler at this state's marking.
    pub fn open(&mut self, state: StateId) -> Opened {
        let (marking, tag) = (self.markings.get(state).to_vec(), self.tag(state));
        let enabled = if tag.has_ended { Vec::new() } else { self.settler.enabled_in(&marking) };
        let mut possible = enabled.clone();
        if self.intervals.is_some() {
            let transition = |&id: &TransitionId| &self.net.transitions[id as usize];
            let lowest = enabled.iter().map(transition).filter(|it| it.clock.is_none()).map(|it| it.rank).min();
            possible.retain(|id| {
                lowest.is_none_or(|lowest| transition(id).rank <= lowest)
                    && self.zones[tag.zone].allows(self.trigger(*id), tag.is_urgent)
            });
        }
        Opened { marking, flags: tag.flags, enabled, possible }
    }

    /// Whether nothing can fire at an earlier time than this transition.
    pub fn is_first_in_time(&self, state: StateId, opened: &Opened, transition: TransitionId) -> bool {
        let has_no_delay = || opened.enabled.iter().any(|&id| !matches!(self.trigger(id), Trigger::Clock(_)));
        match self.trigger(transition) {
            _ if self.intervals.is_none() => true,
            Trigger::Now => true,
            Trigger::Any => false,
            clock => self.zone(state).ensures([clock].into_iter(), has_no_delay()),
        }
    }

    /// Returns the state that a possible transition leads to, and whether it is new.
    pub fn after(
        &mut self,
        state: StateId,
        opened: &Opened,
        transition: TransitionId,
        flags: u64,
    ) -> Result<(StateId, bool), Limit> {
        let has_ended = self.net.transitions[transition as usize].ends;
        let marking = match has_ended {
            true => opened.marking.iter().copied().filter(|&(place, _)| self.outlasts[place as usize]).collect(),
            false => self.settler.settled(&opened.marking, Some(transition)).to_vec(),
        };
        self.insert(&marking, Tag { flags, has_ended, ..self.tag(state) }, self.trigger(transition), state)
    }

    /// The tag's zone and urgency are still those of the state before.
    fn insert(
        &mut self,
        marking: &Marking,
        mut tag: Tag,
        fired: Trigger,
        parent: StateId,
    ) -> Result<(StateId, bool), Limit> {
        if let Some(intervals) = self.intervals {
            let enabled = if tag.has_ended { Vec::new() } else { self.settler.enabled_in(marking) };
            let (clocks, before) = (running_clocks(self.net, intervals, &enabled), &self.zones[tag.zone]);
            if fired != Trigger::Now || clocks != before.clocks() {
                if self.zone_bytes + clocks.len().pow(2) * size_of::<Time>() > self.max_bytes {
                    return Err(Limit::Memory);
                }
                let zone = before.after(fired, tag.is_urgent, &clocks, intervals);
                let (bytes, (id, is_new)) = (zone.bytes(), self.zones.insert_full(zone));
                (tag.zone, self.zone_bytes) = (id, self.zone_bytes + if is_new { bytes } else { 0 });
            }
            tag.is_urgent = enabled.iter().any(|&id| self.trigger(id) == Trigger::Now);
        }
        Ok(self.markings.insert(marking, self.tags.insert_full(tag).0 as u32, parent))
    }
}

/// In order.
fn running_clocks(net: &Net, intervals: &[Interval], enabled: &[TransitionId]) -> Vec<ClockId> {
    let clocks = enabled.iter().filter_map(|&id| net.transitions[id as usize].clock);
    let mut clocks: Vec<ClockId> = clocks.filter(|&clock| intervals[clock as usize] != Interval::ANY).collect();
    clocks.sort_unstable();
    clocks.dedup();
    clocks
}
