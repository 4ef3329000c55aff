//! A run as a sequence diagram: a lifeline for each partition, and a message wherever a token changes hands.

mod plantuml;
mod svg;

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::Report;
use super::run::{Run, RunStep};
use crate::pipeline::{Checked, Finding};

pub(super) struct Sequence<'a> {
    title: String,
    lifelines: Vec<&'a str>,
    rows: Vec<Row<'a>>,
    /// What the run ends in.
    outcome: String,
}

/// One step, and the messages that lead to it.
struct Row<'a> {
    step: &'a RunStep<'a>,
    /// None for the step that sums up others.
    lifeline: Option<usize>,
    messages: Vec<Message>,
}

#[derive(PartialEq)]
struct Message {
    from: usize,
    label: String,
}

impl<'a> Sequence<'a> {
    pub fn of(checked: &'a Checked, finding: &Finding, run: &'a Run<'a>) -> Self {
        Self::ending_in(checked, format!("{}: {}", finding.kind, finding.message), run)
    }

    pub fn ending_in(checked: &'a Checked, outcome: String, run: &'a Run<'a>) -> Self {
        let has_partitions = run.steps.iter().any(|step| !step.by.is_empty());
        let nobody = if has_partitions { "(no partition)" } else { &checked.name };
        let (mut lifelines, mut by_name, mut rows) = (Vec::new(), FxHashMap::default(), Vec::<Row<'_>>::new());
        // For each edge: the rows that gave it its tokens, oldest first.
        let mut givers = FxHashMap::<&str, VecDeque<usize>>::default();
        for step in &run.steps {
            let taken: Vec<_> =
                step.takes.iter().filter_map(|edge| Some(&rows[givers.get_mut(edge)?.pop_front()?])).collect();
            // Editors often leave control nodes out of every partition. Nothing changes hands at those.
            let inherited = taken.iter().find_map(|giver| giver.lifeline).filter(|_| step.by.is_empty());
            let own = |_| {
                *by_name.entry(step.by).or_insert_with(|| {
                    lifelines.push(if step.by.is_empty() { nobody } else { step.by });
                    lifelines.len() - 1
                })
            };
            let lifeline = inherited.or_else(|| step.id.map(own));
            let mut messages = Vec::new();
            for giver in taken {
                let from = giver.lifeline.filter(|&from| Some(from) != lifeline);
                messages.extend(from.map(|from| Message { from, label: format!("after {}", giver.step.words) }));
            }
            messages.dedup();
            step.gives.iter().for_each(|edge| givers.entry(edge).or_default().push_back(rows.len()));
            rows.push(Row { step, lifeline, messages });
        }
        Self { title: checked.name.clone(), lifelines, rows, outcome }
    }
}

impl Row<'_> {
    fn label(&self) -> String {
        if self.lifeline.is_some() {
            format!("{}. {}", self.step.number, self.step.words)
        } else {
            self.step.words.clone()
        }
    }
}

/// A PlantUML sequence diagram for each finding that has a run.
pub fn check_sequences(report: &Report) -> String {
    let findings = report.results.iter().flat_map(|checked| checked.findings.iter().map(move |it| (checked, it)));
    let diagrams: String = findings
        .filter_map(|(checked, finding)| Some(Sequence::of(checked, finding, &Run::of(finding)?).plantuml()))
        .collect();
    if diagrams.is_empty() { plantuml::NO_RUN.to_owned() } else { diagrams }
}
