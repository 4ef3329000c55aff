//! The JSON contract of `check`, `rewrite` and `explore`.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Report;
use super::rewriting::step_changes;
use crate::diagnostic::Diagnostic;
use crate::graph::Graph;
use crate::pipeline::Checked;
use crate::rewrite::{Exploration, Grammar, Outcome, Step};

#[derive(Serialize)]
struct Check<'a> {
    results: &'a [Checked],
    errors: Vec<Error<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    passed_over: &'a [String],
}

#[derive(Serialize)]
pub(super) struct Error<'a> {
    file: &'a str,
    message: &'a str,
    /// The file that `line` is in, if that is another, such as a rule set.
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    hints: &'a [String],
}

#[derive(Serialize)]
struct Rewrite<'a> {
    nodes: usize,
    edges: usize,
    applications: u64,
    rules: Vec<Applied<'a>>,
    text: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    steps: Option<&'a Vec<TracedStep>>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum TracedStep {
    Applied { rule: String, bindings: BTreeMap<String, String>, changes: Vec<String> },
    RolledBack { rolled_back: u64 },
}

impl TracedStep {
    pub fn applied(step: &Step<'_>, graph: &Graph) -> Self {
        let bindings = step.bindings.iter().map(|&(name, _)| name.to_owned()).zip(step.described.iter().cloned());
        Self::Applied { rule: step.rule.to_owned(), bindings: bindings.collect(), changes: step_changes(step, graph) }
    }
}

#[derive(Serialize)]
struct Explore<'a> {
    states: usize,
    transitions: usize,
    deadlocks: usize,
    complete: bool,
    /// To each of the nearest stuck graphs.
    paths: Vec<&'a [String]>,
}

#[derive(Serialize)]
struct Applied<'a> {
    name: &'a str,
    applications: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    matching_seconds: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    applying_seconds: Option<f64>,
}

pub(super) fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("reports hold only strings, numbers and lists") + "\n"
}

pub fn check_json(report: &Report) -> String {
    pretty(&Check { results: &report.results, errors: errors(&report.errors), passed_over: &report.passed_over })
}

pub(super) fn errors(errors: &[(String, Diagnostic)]) -> Vec<Error<'_>> {
    let errors = errors.iter().map(|(file, error)| Error {
        file,
        message: error.message(),
        source: error.span().map(|span| span.source.name()).filter(|source| source != file),
        line: error.span().map(|span| span.line()),
        hints: error.hints(),
    });
    errors.collect()
}

pub fn rewrite_json(grammar: &Grammar, outcome: &Outcome, steps: Option<&Vec<TracedStep>>) -> String {
    let rules = grammar.rule_names().zip(&outcome.applications).enumerate().map(|(rule, (name, &applications))| {
        let seconds = |phase: usize| outcome.times.get(rule).map(|times| times[phase].as_secs_f64());
        Applied { name, applications, matching_seconds: seconds(0), applying_seconds: seconds(1) }
    });
    pretty(&Rewrite {
        nodes: outcome.graph.node_count(),
        edges: outcome.graph.edge_count(),
        applications: outcome.applications.iter().sum(),
        rules: rules.collect(),
        text: outcome.emitted.text(),
        steps,
    })
}

pub fn explore_json(explored: &Exploration) -> String {
    let Exploration { states, transitions, deadlocks, .. } = *explored;
    let paths = explored.stuck.iter().map(|stuck| stuck.path.as_slice()).collect();
    pretty(&Explore { states, transitions, deadlocks, complete: explored.cut_short.is_none(), paths })
}
