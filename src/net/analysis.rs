//! Asks a net its four questions: deadlock, livelock, pile-up, and what can never fire.

use std::borrow::Cow;

use super::inquiries::{Firings, MAX_WITNESSES, Piles, STATES_FOR_MORE, Stops};
use super::pile_up::mark_implied_watches;
use super::reduction::{Preserve, Reduction};
use super::token_game::Aim;
use super::topology::Topology;
use super::widening::inquire;
use super::{Completion, Net, PileUp, PlaceId, TransitionId, Watch, timed};
use crate::search::{Limit, Limits};

/// A net that was too large for the search for deadlocks would only use up the limit again on the warnings.
const STATES_ONCE_UNDECIDED: usize = 100_000;

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// Shrink the net and use stubborn sets.
    pub reduce: bool,
    /// Stop at the first fault.
    pub first: bool,
    /// A pile-up is a fault.
    pub strict: bool,
    pub limits: Limits,
    /// Hears how many states a long search has.
    pub progress: &'a dyn Fn(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Question {
    Deadlock,
    Livelock,
    PileUp,
    Firings,
}

#[derive(Clone, Debug)]
pub struct Deadlock {
    pub run: Vec<TransitionId>,
    /// Where tokens wait after the run.
    pub waiting: Vec<PlaceId>,
}

#[derive(Clone, Debug)]
pub struct Livelock {
    pub run: Vec<TransitionId>,
    /// What fires for ever after the run.
    pub cycle: Vec<TransitionId>,
}

/// Runs are runs of the net that was given, whatever the reductions.
#[derive(Clone, Debug, Default)]
pub struct Analysis {
    pub deadlocks: Vec<Deadlock>,
    pub livelocks: Vec<Livelock>,
    pub pile_ups: Vec<PileUp>,
    /// Which transitions can fire, if that is known.
    pub fired: Option<Vec<bool>>,
    /// What was neither found nor ruled out, and why. A search that stops at its first fault leaves
    /// the other questions unasked, and they are not listed.
    pub undecided: Vec<(Question, Limit)>,
    pub states: usize,
    /// For a net in which steps take time, unless no run ends properly.
    pub completion: Option<Result<Completion, Limit>>,
    /// For a timed net: some runs that end with a transition which gives up.
    pub(super) given_up: Vec<Vec<TransitionId>>,
}

impl Analysis {
    /// What was found before such an end is real, but nothing is known of what comes after it.
    pub(super) fn doubt_if_given_up(&mut self, net: &Net) {
        let Self { deadlocks, livelocks, pile_ups, fired, undecided, .. } = self;
        let may_fire = |id: usize| fired.as_ref().is_none_or(|fired| fired[id]);
        if !net.transitions.iter().enumerate().any(|(id, transition)| transition.gives_up && may_fire(id)) {
            return;
        }
        // If all can fire before that end, it leaves nothing open.
        fired.take_if(|fired| fired.contains(&false));
        let open = [
            (Question::Deadlock, deadlocks.is_empty()),
            (Question::Livelock, livelocks.is_empty() && net.must_stop),
            (Question::PileUp, pile_ups.is_empty()),
            (Question::Firings, fired.is_none()),
        ];
        for (question, is_open) in open {
            if is_open && undecided.iter().all(|&(other, _)| other != question) {
                undecided.push((question, net.cut_short.unwrap_or(Limit::Depth)));
            }
        }
    }
}

pub fn analyse(net: &Net, options: &Options<'_>) -> Analysis {
    if net.is_timed() || net.deadline.is_some() { timed::analyse(net, options) } else { analyse_untimed(net, options) }
}

/// Clocks and ranks play no part.
pub(super) fn analyse_untimed(net: &Net, options: &Options<'_>) -> Analysis {
    let topology = Topology::new(net);
    let mut watched = Cow::Borrowed(net);
    let shared = options.reduce.then(|| {
        mark_implied_watches(watched.to_mut(), &topology);
        Reduction::new(&watched, Preserve { stops: true, tokens: true })
    });
    let hasty = options.within(STATES_ONCE_UNDECIDED);
    let mut analyst =
        Analyst { net, topology: &topology, shared: shared.as_ref(), options, found: Analysis::default() };
    let mut tokens = analyst.view(Preserve { stops: false, tokens: true });
    let mut fired = Firings::new(&tokens.net);
    // A pile-up is the cheaper fault to find, and it may be what makes the other search long.
    let pile_ups_first = options.strict && options.reduce;
    if pile_ups_first {
        analyst.find_pile_ups(&mut tokens, &mut fired);
    }
    let is_safe = !analyst.is_done() && analyst.find_stops(&mut fired);
    if analyst.found.undecided.iter().any(|&(question, _)| question == Question::Deadlock) {
        analyst.options = &hasty;
    }
    if !analyst.is_done() && !pile_ups_first && !is_safe {
        analyst.find_pile_ups(&mut tokens, &mut fired);
    }
    if !analyst.is_done() {
        analyst.find_firings(&tokens, fired);
        analyst.found.undecided.extend(net.hides_pile_ups.then_some((Question::PileUp, Limit::Mobility)));
        analyst.found.doubt_if_given_up(net);
    }
    analyst.found
}

/// If there is no deadlock, how many states it took to prove that.
pub fn rule_out_deadlock(net: &Net, limits: Limits) -> Option<usize> {
    let (topology, shared) = (Topology::new(net), Reduction::new(net, Preserve { stops: true, tokens: true }));
    let options = &Options { reduce: true, first: true, strict: false, limits, progress: &|_| {} };
    let mut analyst = Analyst { net, topology: &topology, shared: Some(&shared), options, found: Analysis::default() };
    analyst.find_stops(&mut Firings::new(net));
    let Analysis { deadlocks, livelocks, undecided, states, .. } = analyst.found;
    (deadlocks.is_empty() && livelocks.is_empty() && undecided.is_empty()).then_some(states)
}

impl Options<'_> {
    pub(super) fn within(&self, states: usize) -> Self {
        Self { limits: Limits { max_states: self.limits.max_states.min(states), ..self.limits }, ..*self }
    }
}

/// The net as one kind of question sees it, and the reductions that led there, the last first.
struct View<'a> {
    net: Net,
    own: Option<Reduction>,
    shared: Option<&'a Reduction>,
}

impl View<'_> {
    fn lift_run(&self, run: Vec<TransitionId>) -> Vec<TransitionId> {
        self.own.iter().chain(self.shared).fold(run, |run, reduction| reduction.lift_run(&run))
    }

    fn lift_fired(&self, fired: Vec<bool>) -> Vec<bool> {
        self.own.iter().chain(self.shared).fold(fired, |fired, reduction| reduction.lift_fired(&fired))
    }
}

struct Analyst<'a> {
    net: &'a Net,
    topology: &'a Topology,
    shared: Option<&'a Reduction>,
    options: &'a Options<'a>,
    found: Analysis,
}

impl<'a> Analyst<'a> {
    fn view(&self, preserve: Preserve) -> View<'a> {
        let mut own = self.shared.map(|shared| Reduction::new(&shared.net, preserve));
        View {
            net: own.as_mut().map_or_else(|| self.net.clone(), |own| std::mem::take(&mut own.net)),
            own,
            shared: self.shared,
        }
    }

    fn is_done(&self) -> bool {
        let Analysis { deadlocks, livelocks, pile_ups, .. } = &self.found;
        self.options.first && (deadlocks.len() + livelocks.len() > 0 || self.options.strict && !pile_ups.is_empty())
    }

    /// Without reduction this one search may answer the other questions too. Returns whether it
    /// has shown that no place ever holds two tokens.
    fn find_stops(&mut self, fired: &mut Firings) -> bool {
        let view = self.view(Preserve { stops: true, tokens: false });
        let mut stops = Stops::new(&view.net, self.options.first, (!self.options.reduce).then_some(fired));
        if let Err(limit) = inquire(&view.net, Aim::Stops, self.options, &mut stops, &mut self.found.states) {
            let open = [(Question::Deadlock, stops.deadlock_settled), (Question::Livelock, stops.livelock_settled)];
            self.found
                .undecided
                .extend(open.into_iter().filter(|(_, settled)| !settled).map(|(question, _)| (question, limit)));
        }
        for run in stops.deadlocks.into_iter().map(|run| view.lift_run(run)) {
            self.found.deadlocks.push(Deadlock { waiting: self.net.waiting_after(&run), run });
        }
        for Livelock { run, cycle } in stops.livelocks {
            let fires = view.lift_fired(
                (0..view.net.transitions.len() as u32).map(|id| cycle.binary_search(&id).is_ok()).collect(),
            );
            let cycle =
                (0..).zip(fires).filter(|&(id, fires)| fires && self.topology.on_cycle[id as usize]).map(|(id, _)| id);
            self.found.livelocks.push(Livelock { run: view.lift_run(run), cycle: cycle.collect() });
        }
        stops.is_safe
    }

    /// After each one it stops watching what lies downstream, which would only repeat it.
    fn find_pile_ups(&mut self, view: &mut View<'_>, fired: &mut Firings) {
        let mut options = *self.options;
        while view.net.places.iter().any(|place| place.watch == Watch::Yes) && self.found.pile_ups.len() < MAX_WITNESSES
        {
            let mut piles = Piles::new(&view.net, fired);
            let settled = inquire(&view.net, Aim::PileUps, &options, &mut piles, &mut self.found.states);
            let Some(((_, place), run)) = piles.seen.zip(piles.run) else {
                self.found.undecided.extend(
                    settled.err().filter(|_| self.found.pile_ups.is_empty()).map(|limit| (Question::PileUp, limit)),
                );
                return;
            };
            let pile_up = PileUp::from_run(self.net, &view.lift_run(run));
            if self.found.pile_ups.iter().all(|earlier| earlier.place != pile_up.place) {
                self.found.pile_ups.push(pile_up);
            }
            if self.is_done() {
                return;
            }
            Topology::new(&view.net).places_from(place).for_each(|place| view.net.places[place].watch = Watch::No);
            options = options.within(STATES_FOR_MORE / 5);
        }
    }

    fn find_firings(&mut self, view: &View<'_>, mut fired: Firings) {
        // Most nodes can run, and short searches that head for those not yet seen show it soonest.
        let short = self.options.within(4 * view.net.transitions.len());
        let mut unseen = usize::MAX;
        while self.options.reduce && !fired.is_settled() && fired.unseen < std::mem::replace(&mut unseen, fired.unseen)
        {
            let _cut_short = inquire(&view.net, Aim::Firings, &short, &mut fired, &mut self.found.states);
        }
        let settled = if fired.is_settled() {
            Ok(())
        } else {
            inquire(&view.net, Aim::Firings, self.options, &mut fired, &mut self.found.states)
        };
        match settled {
            Ok(()) => self.found.fired = Some(view.lift_fired(fired.certain)),
            Err(limit) => self.found.undecided.push((Question::Firings, limit)),
        }
    }
}
