//! Runs and state spaces of a grammar, for people to read.

use std::time::Duration;

use super::text::{counted, printable, table};
use crate::graph::{Element, Graph, Value};
use crate::rewrite::{Effect, Exploration, Grammar, Outcome, Step};

pub fn rewrite_text(grammar: &Grammar, outcome: &Outcome) -> String {
    let applications = counted(outcome.applications.iter().sum::<u64>() as usize, "application");
    let (nodes, edges) = (counted(outcome.graph.node_count(), "node"), counted(outcome.graph.edge_count(), "edge"));
    printable(&[format!("{}: {applications}, leaving {nodes} and {edges}", grammar.name())])
}

/// The dearest rule first.
pub fn profile_text(grammar: &Grammar, outcome: &Outcome) -> String {
    let mut rules: Vec<_> = grammar.rule_names().zip(&outcome.applications).zip(&outcome.times).collect();
    rules.sort_by_key(|(_, times)| std::cmp::Reverse(times[0] + times[1]));
    let time = |time: Duration| format!("{:.2} ms", time.as_secs_f64() * 1e3);
    let rows = rules
        .iter()
        .map(|((name, count), times)| vec![(*name).to_owned(), count.to_string(), time(times[0]), time(times[1])]);
    printable(&table(
        std::iter::once(["rule", "applications", "matching", "applying"].map(String::from).to_vec())
            .chain(rows)
            .collect(),
    ))
}

pub fn step_headline(step: &Step<'_>) -> String {
    format!(
        "{}. {}{}{}",
        step.number,
        step.rule,
        if step.bindings.is_empty() { "" } else { ": " },
        step.bindings_text()
    )
}

/// A line for each change. `graph` is the one after the step.
pub fn step_changes(step: &Step<'_>, graph: &Graph) -> Vec<String> {
    let value = |value: &Value| value.as_text().map_or_else(|| value.to_string(), |text| format!("{text:?}"));
    let label = |element: Element| match step.bindings.iter().find(|&&(_, bound)| bound == element) {
        Some((name, _)) => (*name).to_owned(),
        None => graph.describe(element),
    };
    let lines = |effect: &Effect<'_>| match effect {
        Effect::Created(element) => vec![format!("+ {}", graph.describe(*element))],
        Effect::Deleted(element) => vec![format!("- {}", graph.describe(*element))],
        Effect::Retyped { element, from } => {
            vec![format!("~ {}: {from} -> {}", label(*element), graph.declaration(*element).name)]
        }
        Effect::Set { element, attribute, from, to } => {
            vec![format!("~ {}.{attribute}: {} -> {}", label(*element), value(from), value(to))]
        }
        Effect::Variable { name, from, to } => vec![format!("~ vars.{name}: {} -> {}", value(from), value(to))],
        Effect::Emitted(text) => text.lines().map(|line| format!("> {line}")).collect(),
    };
    step.effects.iter().flat_map(lines).collect()
}

pub fn step_text(step: &Step<'_>, graph: &Graph) -> String {
    printable(
        &std::iter::once(step_headline(step))
            .chain(step_changes(step, graph).iter().map(|line| format!("    {line}")))
            .collect::<Vec<_>>(),
    )
}

pub fn rollback_text(applications: u64) -> String {
    format!(
        "the last {} rolled back\n",
        if applications == 1 { "step is".to_owned() } else { format!("{applications} steps are") }
    )
}

pub fn explore_text(grammar: &Grammar, explored: &Exploration) -> String {
    let counts = [(explored.states, "state"), (explored.transitions, "transition"), (explored.deadlocks, "deadlock")]
        .map(|(count, noun)| counted(count, noun));
    let mut lines = vec![format!(
        "{}: {}{}",
        grammar.name(),
        if explored.cut_short.is_some() { "at least " } else { "" },
        counts.join(", ")
    )];
    lines.extend(explored.cut_short.map(|limit| format!("  not finished: {limit}")));
    for (number, stuck) in (1..).zip(&explored.stuck) {
        lines.push(format!("  stuck graph {number}, after {}:", counted(stuck.path.len(), "step")));
        lines.extend((1..).zip(&stuck.path).map(|(number, step): (usize, _)| format!("    {number}. {step}")));
    }
    lines.extend(
        (explored.deadlocks > explored.stuck.len())
            .then(|| format!("  and {} more", explored.deadlocks - explored.stuck.len())),
    );
    printable(&lines)
}
