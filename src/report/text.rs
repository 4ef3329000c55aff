//! Results for people to read.

use std::collections::BTreeMap;

use super::Report;
use crate::pipeline::{Checked, Completion, Finding, FindingKind, Judged, Listed, Named, Step, Verdict};

const MAX_NODES: usize = 8;
/// Of the nodes that only follow from a cause.
const MAX_RESULTS: usize = 3;
/// A longer trace shows this many steps from each end. JSON has them all.
const STEPS_AT_EACH_END: usize = 12;

pub fn check_text(report: &Report) -> String {
    let mut lines: Vec<String> = report.results.iter().flat_map(result_lines).collect();
    if report.results.len() + report.errors.len() + report.passed_over.len() > 1 {
        let with = |verdict| report.results.iter().filter(|checked| checked.verdict == verdict).count();
        let (ok, fault, unknown) = (with(Verdict::Ok), with(Verdict::Fault), with(Verdict::Unknown));
        let passed_over = match report.passed_over.len() {
            0 => String::new(),
            count => format!("; passed over {} with no activity", counted(count, "file")),
        };
        lines.push(format!(
            "{ok} ok, {fault} with a fault, {unknown} unknown, {}{passed_over}",
            counted(report.errors.len(), "error")
        ));
    }
    printable(&lines)
}

pub(super) fn result_lines(checked: &Checked) -> Vec<String> {
    let states = counted(checked.states, "state");
    let how =
        if checked.via.checker().is_some() { checked.via.to_string() } else { format!("{}, {states}", checked.via) };
    let mut lines = vec![format!("{}: {}: {} (via {how})", checked.file, checked.name, checked.verdict)];
    lines.extend(comparison(checked).into_iter().map(|row| format!("  {row}")));
    for judged in checked.requirements.iter().filter(|judged| judged.holds == Some(true)) {
        lines.push(format!("  holds: {}", judged.words()));
        add_steps(&mut lines, &Step::all_words(&judged.witness, None));
    }
    for (finding, results) in causes_first(checked) {
        lines.push(format!("  {}", headline(finding)));
        add_details(&mut lines, &checked.file, finding, results);
    }
    for (heading, case) in checked.completion.iter().flat_map(Completion::cases) {
        lines.push(format!("  {heading}"));
        if case.time.is_some_and(|time| time > 0) || case.repeats_from.is_some() {
            add_steps(&mut lines, &Step::all_words(&case.trace, case.repeats_from));
        }
    }
    let others = checked.also.iter().flat_map(|other| &other.undecided).filter(|it| !checked.undecided.contains(it));
    lines.extend(checked.undecided.iter().chain(others).map(|undecided| format!("  not decided: {undecided}")));
    lines
}

/// A column for each way in which it was checked, if there are several.
fn comparison(checked: &Checked) -> Vec<String> {
    let row = |heading: &str, cell: &dyn Fn(&Checked) -> String| {
        [heading.to_owned()].into_iter().chain([checked].into_iter().chain(&checked.also).map(cell)).collect()
    };
    let word =
        |answer: Option<bool>, yes: &str, no: &str| answer.map_or("unknown", |it| if it { yes } else { no }).to_owned();
    let requirement = |judged: &Judged| row(&judged.name, &|it| word(it.answer_to(judged), "holds", "fails"));
    let rows = [row("", &|it| it.via.to_string()), row("deadlock", &|it| word(it.has_deadlock(), "found", "none"))];
    let rows = rows
        .into_iter()
        .chain(checked.requirements.iter().map(requirement))
        .chain([row("verdict", &|it| it.verdict.to_string())]);
    if checked.also.is_empty() { Vec::new() } else { table(rows.collect()) }
}

/// Lines as one text. A name in a model must not be able to drive the terminal.
pub fn printable(lines: &[String]) -> String {
    lines.iter().map(|line| line.replace(char::is_control, " ") + "\n").collect()
}

/// Pads the cells so that the columns line up.
pub(super) fn table(rows: Vec<Vec<String>>) -> Vec<String> {
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
    let line = |row: &Vec<String>| {
        row.iter()
            .zip(&widths)
            .map(|(cell, width)| format!("{cell}{}", " ".repeat(width + 3 - cell.chars().count())))
            .collect::<String>()
    };
    rows.iter().map(|row| line(row).trim_end().to_owned()).collect()
}

pub fn listing_text(listing: &[Listed]) -> String {
    let row = |listed: &Listed| {
        vec![
            listed.name.clone(),
            (if listed.is_shipped { "shipped" } else { "yours" }).to_owned(),
            listed.holds.join(", "),
            listed.about.clone(),
        ]
    };
    printable(&table(listing.iter().map(row).collect()))
}

/// The lines under a picture's title.
pub fn caption(checked: &Checked) -> Vec<String> {
    let verdict = match checked.verdict {
        Verdict::Ok => Some("ok: it cannot get stuck".to_owned()),
        Verdict::Unknown => Some(format!("unknown: {}", checked.undecided.join("; "))),
        Verdict::Fault => None,
    };
    let cases = checked.completion.iter().flat_map(Completion::cases).map(|(heading, _)| heading);
    verdict.into_iter().chain(headlines(checked)).chain(cases).collect()
}

/// With no places to tell them apart, those that read the same are given once.
pub(super) fn headlines(checked: &Checked) -> impl Iterator<Item = String> {
    let all: Vec<String> = causes_first(checked).map(|(finding, _)| headline(finding)).collect();
    let mut counts = BTreeMap::<String, usize>::new();
    all.iter().for_each(|line| *counts.entry(line.clone()).or_default() += 1);
    all.into_iter().filter_map(move |line| match counts.remove(&line)? {
        1 => Some(line),
        count => Some(format!("{line} ({count} times)")),
    })
}

fn headline(finding: &Finding) -> String {
    format!("{} ({}): {}", finding.kind, finding.level, finding.message)
}

/// Leaves out the findings that follow from another of their kind. The last one that is left of each
/// kind comes with their number.
pub(super) fn causes_first(checked: &Checked) -> impl Iterator<Item = (&Finding, usize)> {
    checked.findings.chunk_by(|one, other| one.kind == other.kind).flat_map(|alike| {
        let has_cause = alike.iter().any(|finding| !finding.follows);
        let shown: Vec<&Finding> = alike.iter().filter(|finding| !has_cause || !finding.follows).collect();
        let (count, folded) = (shown.len(), alike.len() - shown.len());
        shown.into_iter().zip(1..).map(move |(finding, number)| (finding, if number == count { folded } else { 0 }))
    })
}

/// `file:line: name`, with the path to a node inside a call.
pub(super) fn placed(file: &str, node: &Named) -> String {
    let line = node.line.map(|line| format!(":{line}")).unwrap_or_default();
    format!("{}{line}: {}", node.file.as_deref().unwrap_or(file), node.path.as_ref().unwrap_or(&node.name))
}

fn add_nodes(lines: &mut Vec<String>, file: &str, nodes: &[Named]) {
    let (results, causes): (Vec<&Named>, Vec<&Named>) = nodes.iter().partition(|node| node.follows);
    let mut hints = Vec::new();
    for node in causes.iter().take(MAX_NODES) {
        let reason = if node.reason.is_empty() { String::new() } else { format!(": {}", node.reason) };
        lines.push(format!("    {}{reason}", placed(file, node)));
        lines.extend(node.see.iter().map(|other| format!("      see: {}", placed(file, other))));
        if !node.hint.is_empty() && !hints.contains(&&node.hint) {
            lines.push(format!("      help: {}", node.hint));
            hints.push(&node.hint);
        }
    }
    if causes.len() > MAX_NODES {
        lines.push(format!("    and {} more", causes.len() - MAX_NODES));
    }
    if !causes.is_empty() && !results.is_empty() {
        let names: Vec<&str> = results.iter().take(MAX_RESULTS).map(|node| node.name.as_str()).collect();
        let more = (results.len() > MAX_RESULTS).then(|| format!(" and {} more", results.len() - MAX_RESULTS));
        lines.push(format!("    as a result, also: {}{}", names.join(", "), more.unwrap_or_default()));
    }
}

fn add_details(lines: &mut Vec<String>, file: &str, finding: &Finding, results: usize) {
    // A violation names the nodes of its steps.
    add_nodes(lines, file, if finding.kind == FindingKind::Violation { &[] } else { &finding.nodes });
    if results > 0 {
        lines.push(format!("    as a result, also: {} further on", counted(results, &finding.kind.to_string())));
    }
    if !matches!(finding.kind, FindingKind::Unreachable | FindingKind::Ignored) {
        add_steps(lines, &finding.steps());
    }
}

fn add_steps(lines: &mut Vec<String>, steps: &[String]) {
    lines.extend((!steps.is_empty()).then(|| "    steps:".to_owned()));
    lines.extend(numbered(steps).map(|line| format!("      {line}")));
}

pub(super) fn numbered(steps: &[String]) -> impl Iterator<Item = String> {
    let (count, width) = (steps.len(), steps.len().to_string().len());
    let hidden = if count > 2 * STEPS_AT_EACH_END + 1 { STEPS_AT_EACH_END..count - STEPS_AT_EACH_END } else { 0..0 };
    steps.iter().enumerate().filter_map(move |(index, step)| match hidden.contains(&index) {
        false => Some(format!("{:>width$}. {step}", index + 1)),
        true => (index == hidden.start).then(|| format!("... {} more steps", hidden.len())),
    })
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
