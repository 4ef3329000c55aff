//! Asks a timed net its questions. Where its own states are many, cheaper searches bound the answers from both sides.
//!
//! Time only rules runs out, so what the net lacks without time it lacks with it. And fixing each duration only rules
//! out more, so what it has then it has anyway.

use super::survey::Survey;
use super::{Completion, Interval, Side};
use crate::net::analysis::analyse_untimed;
use crate::net::topology::Topology;
use crate::net::{Analysis, Net, Options, Question};
use crate::search::Limit;

/// For a first try, with a few more for each transition.
const FEW_STATES: usize = 10_000;
/// For a search that no verdict depends on.
const MANY_STATES: usize = 500_000;

/// What is known apart from a search of the timed net itself.
#[derive(Default)]
struct Bounds<'a> {
    untimed: Option<Analysis>,
    has_no_livelock: bool,
    /// With every duration at its least, and at its most. Only where these give the best and the worst case.
    extremes: Option<[Survey<'a>; 2]>,
}

pub fn analyse(net: &Net, options: &Options<'_>) -> Analysis {
    let survey = |states| Survey::new(net, &net.clocks, &options.within(states));
    let is_settled = |found: &Analysis| found.undecided.is_empty() && !matches!(found.completion, Some(Err(_)));
    let first = survey(if options.reduce { FEW_STATES + 4 * net.transitions.len() } else { usize::MAX });
    let found = conclude(net, &first, &Bounds::default());
    if is_settled(&found) || !options.reduce {
        return found;
    }

    let (topology, thrifty) = (Topology::new(net), Options { first: false, ..options.within(MANY_STATES) });
    let is_monotone = topology.can_always_stop && has_no_race(net, &topology);
    let fixed = |pick: fn(&Interval) -> Interval| net.clocks.iter().map(pick).collect::<Vec<_>>();
    let fastest = fixed(|it| Interval { latest: Some(it.earliest), ..*it });
    let slowest = fixed(|it| Interval { earliest: it.latest.unwrap_or(it.earliest), ..*it });
    let bounds = Bounds {
        untimed: Some(analyse_untimed(net, &thrifty)),
        has_no_livelock: is_monotone || !topology.on_cycle.contains(&true),
        extremes: is_monotone.then(|| [&fastest, &slowest].map(|intervals| Survey::new(net, intervals, &thrifty))),
    };
    let found = conclude(net, &first, &bounds);
    let has_fault = !found.deadlocks.is_empty() || !found.livelocks.is_empty();
    if is_settled(&found) || options.first && has_fault {
        return found;
    }
    let is_fault = |&(question, _): &(Question, Limit)| options.strict || question <= Question::Livelock;
    let is_needed = found.undecided.iter().any(is_fault) || net.deadline.is_some();
    conclude(net, &survey(if is_needed && !has_fault { usize::MAX } else { MANY_STATES }), &bounds)
}

/// Whether time decides nothing but when things happen. Then a longer duration makes nothing earlier.
fn has_no_race(net: &Net, topology: &Topology) -> bool {
    let transition = |&id: &u32| &net.transitions[id as usize];
    let is_free_choice = |rivals: &[u32]| {
        rivals.len() < 2
            || rivals.iter().map(transition).all(|it| it.clock.is_none() && it.inputs == transition(&rivals[0]).inputs)
    };
    net.transitions.iter().all(|it| it.is_plain() && it.rank == 0)
        && topology.consumers.iter().all(|it| is_free_choice(it))
}

fn conclude(net: &Net, exact: &Survey<'_>, bounds: &Bounds<'_>) -> Analysis {
    let surveys = || std::iter::once(exact).chain(bounds.extremes.iter().flatten());
    let mut found = Analysis {
        deadlocks: surveys().map(Survey::deadlocks).find(|found| !found.is_empty()).unwrap_or_default(),
        pile_ups: surveys().map(Survey::pile_ups).find(|found| !found.is_empty()).unwrap_or_default(),
        given_up: exact.runs_given_up(),
        states: surveys().map(Survey::count).max().unwrap_or(0),
        completion: if net.has_durations() || net.deadline.is_some() {
            completion(exact, bounds).transpose()
        } else {
            None
        },
        ..Analysis::default()
    };
    match if net.must_stop && !bounds.has_no_livelock { exact.livelocks() } else { Ok(Vec::new()) } {
        Ok(livelocks) => found.livelocks = livelocks,
        Err(limit) => found.undecided.push((Question::Livelock, limit)),
    }

    let fired: Vec<bool> = (0..net.transitions.len()).map(|id| surveys().any(|survey| survey.fired[id])).collect();
    let untimed = |question| bounds.untimed.as_ref().filter(|it| it.undecided.iter().all(|open| open.0 != question));
    let settled = [
        (
            Question::Deadlock,
            !found.deadlocks.is_empty() || untimed(Question::Deadlock).is_some_and(|it| it.deadlocks.is_empty()),
        ),
        (
            Question::PileUp,
            !found.pile_ups.is_empty() || untimed(Question::PileUp).is_some_and(|it| it.pile_ups.is_empty()),
        ),
        (
            Question::Firings,
            !fired.contains(&false) || untimed(Question::Firings).is_some_and(|it| it.fired.as_ref() == Some(&fired)),
        ),
    ];
    found.fired = (exact.limit.is_none() || settled[2].1).then_some(fired);
    let open = settled.into_iter().filter(|&(_, is_settled)| !is_settled);
    found.undecided.extend(open.filter_map(|(question, _)| Some((question, exact.limit?))));
    found.undecided.sort_by_key(|&(question, _)| question);
    found.doubt_if_given_up(net);
    found
}

fn completion(exact: &Survey<'_>, bounds: &Bounds<'_>) -> Result<Option<Completion>, Limit> {
    let [fastest, slowest] = bounds.extremes.as_ref().map_or([exact; 2], <[_; 2]>::each_ref);
    let worst = slowest.extreme(Side::Most)?;
    Ok(fastest.extreme(Side::Least)?.zip(worst).map(|(best, worst)| Completion { best, worst }))
}
