//! What time does to a model: how long a run takes at best and at worst, whether that is in time, and what it rules out.

use serde::Serialize;

use super::check::kind_asked;
use super::telling::{endless, late, told};
use super::witness::{Tracer, Witness};
use super::{CheckOptions, Checked, FindingKind, Judged, Step, feedback};
use crate::net::{self, Extreme, Interval, Net, Time};
use crate::search::Limits;

const STATES_FOR_A_REASON: usize = 50_000;

/// Of the runs that end properly.
#[derive(Clone, Debug, Serialize)]
pub struct Completion {
    pub best: Case,
    pub worst: Case,
}

/// A time, and a run that takes it.
#[derive(Clone, Debug, Serialize)]
pub struct Case {
    /// None is no bound.
    pub time: Option<Time>,
    /// Why it has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub trace: Vec<Step>,
    /// The index of the step from which the trace can come round any number of times.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeats_from: Option<usize>,
}

impl Completion {
    /// Each with its heading. If both take the same time, one will do.
    pub fn cases(&self) -> Vec<(String, &Case)> {
        let words = |case: &Case| match (case.time, case.reason.as_deref()) {
            (Some(time), _) => time.to_string(),
            (None, reason) => format!("no bound, since {}", reason.unwrap_or_default()),
        };
        match self.best.time == self.worst.time {
            true => vec![(format!("best and worst case: {}", words(&self.worst)), &self.worst)],
            false => [("best", &self.best), ("worst", &self.worst)]
                .map(|(it, case)| (format!("{it} case: {}", words(case)), case))
                .into(),
        }
    }
}

/// Records it, and returns the violations of the model's deadline.
pub(super) fn record(
    tracer: &Tracer<'_>,
    net::Completion { best, worst }: net::Completion,
    checked: &mut Checked,
    options: &CheckOptions<'_>,
) -> Vec<Witness> {
    let shown = |extreme: &Extreme| told(tracer, extreme.run.clone(), extreme.stretch(0));
    let case = |extreme: &Extreme| {
        let finding = feedback::plain_finding(tracer.model, checked, &shown(extreme), options);
        let reason = extreme.time.is_none().then(|| endless(tracer, extreme));
        Case { time: extreme.time, reason, trace: finding.trace, repeats_from: finding.repeats_from }
    };
    checked.completion = Some(Completion { best: case(&best), worst: case(&worst) });
    let Interval { earliest, latest } = tracer.lowered.net.deadline.unwrap_or(Interval::ANY);
    let early = best.time.filter(|&time| time < earliest).map(|time| Witness {
        message: Some(format!("the least time of {earliest} fails: it can end at {time}")),
        ..shown(&best)
    });
    let deadline = latest.map(|latest| format!("the deadline of {latest}"));
    if let Some(name) = deadline.clone().filter(|_| worst.time.is_some() && worst.time <= latest) {
        let formula = name.clone();
        checked.requirements.push(Judged { name, formula, holds: Some(true), time: worst.time, witness: Vec::new() });
    }
    let late = deadline.zip(latest).and_then(|(name, latest)| late(tracer, &name, worst, latest));
    early.into_iter().chain(late).collect()
}

/// Marks the livelocks and the unreachable nodes that would not be there if every step could take any time.
pub(super) fn blame_time(tracer: &Tracer<'_>, witnesses: &mut [Witness], search: &net::Options<'_>) {
    let (net, kinds) = (&tracer.lowered.net, [FindingKind::Livelock, FindingKind::Unreachable]);
    if !net.has_durations() || witnesses.iter().all(|witness| !kinds.contains(&witness.kind)) {
        return;
    }
    let free = Net { clocks: vec![Interval::ANY; net.clocks.len()], deadline: None, ..net.clone() };
    let limits = Limits { max_states: search.limits.max_states.min(STATES_FOR_A_REASON), ..search.limits };
    let found = net::analyse(&free, &net::Options { first: false, limits, ..*search });
    for witness in witnesses.iter_mut().filter(|it| kinds.contains(&it.kind)) {
        let is_known = found.undecided.iter().all(|open| kind_asked(open.0) != witness.kind);
        let anyway = match witness.kind {
            FindingKind::Livelock => {
                tracer.runners(found.livelocks.iter().flat_map(|it| &it.cycle).map(|&id| id as usize))
            }
            _ => found.fired.iter().flat_map(|fired| tracer.unreached(fired)).collect(),
        };
        witness.nodes.iter_mut().for_each(|(node, held)| held.by_time = is_known && !anyway.contains(node));
    }
}
