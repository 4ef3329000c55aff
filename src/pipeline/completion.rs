//! How long a run takes at best and at worst, and whether that is in time.

use serde::Serialize;

use super::telling::{endless, late, told};
use super::witness::{Tracer, Witness};
use super::{CheckOptions, Checked, Step, feedback};
use crate::net::{self, Extreme, Interval, Time};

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
    early
        .into_iter()
        .chain(latest.and_then(|latest| late(tracer, &format!("the deadline of {latest}"), worst, latest)))
        .collect()
}
