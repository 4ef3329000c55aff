//! The JSON contract of `check` and `rewrite`.

use serde::Serialize;

use super::Report;
use crate::pipeline::Checked;
use crate::rewrite::{Grammar, Outcome};

#[derive(Serialize)]
struct Check<'a> {
    results: &'a [Checked],
    errors: Vec<Error<'a>>,
}

#[derive(Serialize)]
struct Error<'a> {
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
}

#[derive(Serialize)]
struct Applied<'a> {
    name: &'a str,
    applications: u64,
}

fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("reports hold only strings, numbers and lists") + "\n"
}

pub fn check_json(report: &Report) -> String {
    let errors = report.errors.iter().map(|(file, error)| Error {
        file,
        message: error.message(),
        source: error.span().map(|span| span.source.name()).filter(|source| source != file),
        line: error.span().map(|span| span.line()),
        hints: error.hints(),
    });
    pretty(&Check { results: &report.results, errors: errors.collect() })
}

pub fn rewrite_json(grammar: &Grammar, outcome: &Outcome) -> String {
    pretty(&Rewrite {
        nodes: outcome.graph.node_count(),
        edges: outcome.graph.edge_count(),
        applications: outcome.applications.iter().sum(),
        rules: grammar
            .rule_names()
            .zip(&outcome.applications)
            .map(|(name, &applications)| Applied { name, applications })
            .collect(),
        text: outcome.emitted.text(),
    })
}
