//! A finding's run, cut to a length that a page can show.

use std::collections::BTreeMap;

use super::counted;
use crate::pipeline::{Finding, FindingKind, Step};

/// A longer run starts with one step that sums up its beginning.
const MAX_STEPS: usize = 1_000;

pub(super) struct Run<'a> {
    pub steps: Vec<RunStep<'a>>,
}

#[derive(Default)]
pub(super) struct RunStep<'a> {
    /// Counted from 1, in the whole run.
    pub number: usize,
    /// None for the step that sums up others.
    pub id: Option<&'a str>,
    pub words: String,
    pub by: &'a str,
    pub takes: Vec<&'a str>,
    pub gives: Vec<&'a str>,
}

impl<'a> Run<'a> {
    /// None for a finding that no run shows.
    pub fn of(finding: &'a Finding) -> Option<Self> {
        let has_run = !matches!(finding.kind, FindingKind::Unreachable | FindingKind::Ignored);
        Self::along(&finding.trace, finding.repeats_from).filter(|_| has_run)
    }

    /// None for an empty trace.
    pub fn along(trace: &'a [Step], repeats_from: Option<usize>) -> Option<Self> {
        let ids = |edges: &'a [String]| edges.iter().map(String::as_str).collect();
        let mut steps =
            trace.iter().zip(Step::all_words(trace, repeats_from)).zip(1..).map(|((step, words), number)| RunStep {
                number,
                id: Some(&step.id),
                words,
                by: &step.by,
                takes: ids(&step.takes),
                gives: ids(&step.gives),
            });
        let earlier = trace.len().saturating_sub(MAX_STEPS);
        let summary = (earlier > 0).then(|| summed_up(steps.by_ref().take(earlier)));
        (!trace.is_empty()).then(|| Self { steps: summary.into_iter().chain(steps).collect() })
    }
}

/// One step that leaves the same tokens as these.
fn summed_up<'a>(steps: impl Iterator<Item = RunStep<'a>>) -> RunStep<'a> {
    let (mut tokens, mut number) = (BTreeMap::<&str, isize>::new(), 0);
    for step in steps {
        step.takes.iter().for_each(|edge| *tokens.entry(edge).or_default() -= 1);
        step.gives.iter().for_each(|edge| *tokens.entry(edge).or_default() += 1);
        number = step.number;
    }
    let gives = tokens.into_iter().flat_map(|(edge, count)| (0..count).map(move |_| edge)).collect();
    RunStep { number, words: counted(number, "earlier step"), gives, ..RunStep::default() }
}
