//! What `regraft test` prints.

use super::text::printable;
use crate::experiment::{Comparison, Experiment, Pairing, Trial};
use crate::search::Likeness;

const MAX_LINES_SHOWN: usize = 60;
const MAX_STEPS_SHOWN: usize = 30;

/// `accepted` says that the snapshots have been brought up to date.
pub fn experiment_text(experiment: &Experiment, accepted: bool) -> String {
    let mut lines = vec![experiment.file.display().to_string()];
    for trial in &experiment.trials {
        let (status, details) = match &trial.outcome {
            Ok((_, Comparison::Same)) => continue,
            Ok((text, Comparison::New)) => ("new", text.as_str()),
            Ok((_, Comparison::Changed(diff))) => ("changed", diff.as_str()),
            Err(error) => ("error", error.message()),
        };
        lines.push(format!(
            "  {status}{}: {}",
            if accepted && trial.outcome.is_ok() { ", accepted" } else { "" },
            trial.name
        ));
        lines.extend(details.lines().take(MAX_LINES_SHOWN).map(|line| format!("    {line}")));
        lines.extend(
            details
                .lines()
                .count()
                .checked_sub(MAX_LINES_SHOWN + 1)
                .map(|more| format!("    ... {} more lines", more + 1)),
        );
    }
    let checks: Vec<&Trial> =
        experiment.trials.iter().filter(|trial| !trial.checked.is_empty() || !trial.compared.is_empty()).collect();
    let rows: Vec<&[&Trial]> = checks.chunk_by(|a, b| a.subject == b.subject).collect();
    let same_columns =
        |a: &&[&Trial], b: &&[&Trial]| a.iter().map(|trial| &trial.rules).eq(b.iter().map(|trial| &trial.rules));
    for table in rows.chunk_by(same_columns) {
        add_table(&mut lines, table);
        table.iter().for_each(|row| add_difference(&mut lines, row));
        table.iter().copied().flatten().for_each(|trial| add_contrasts(&mut lines, trial));
    }
    lines.extend(experiment.unfired.iter().map(|rule| format!("  no case fired the rule {rule}")));
    lines.extend(experiment.orphans.iter().map(|file| format!("  no case has the snapshot {}", file.display())));
    printable(&lines)
}

fn cell(trial: &Trial) -> String {
    let likenesses = trial.compared.iter().map(|pairing| pairing.equivalence.verdict().to_owned());
    trial.checked.iter().map(|checked| checked.summary()).chain(likenesses).collect::<Vec<_>>().join("; ")
}

fn add_table(lines: &mut Vec<String>, rows: &[&[&Trial]]) {
    let header = std::iter::once(String::new()).chain(rows[0].iter().map(|trial| trial.rules.clone())).collect();
    let body = rows
        .iter()
        .map(|row| std::iter::once(row[0].subject.clone()).chain(row.iter().map(|trial| cell(trial))).collect());
    lines.extend(
        super::text::table(std::iter::once(header).chain(body).collect()).into_iter().map(|line| format!("  {line}")),
    );
}

/// Shows each run that one reading has a finding for, and another has none of its kind.
fn add_difference(lines: &mut Vec<String>, row: &[&Trial]) {
    let findings =
        |trial: &'_ Trial| -> Vec<_> { trial.checked.iter().flat_map(|checked| checked.findings.clone()).collect() };
    for trial in row {
        let lacking = |kind| row.iter().find(|other| findings(other).iter().all(|finding| finding.kind != kind));
        let shown = findings(trial)
            .into_iter()
            .filter(|finding| !finding.trace.is_empty())
            .find_map(|finding| Some((lacking(finding.kind)?, finding)));
        if let Some((other, finding)) = shown {
            lines.push(format!(
                "  {}: under {} but not {}, {}",
                trial.subject, trial.rules, other.rules, finding.message
            ));
            add_steps(lines, finding.steps());
        }
    }
}

fn add_contrasts(lines: &mut Vec<String>, trial: &Trial) {
    for Pairing { names, equivalence } in &trial.compared {
        if equivalence.likeness != Likeness::Same {
            let reading = if names[1] == trial.rules { String::new() } else { format!(" under {}", trial.rules) };
            let behaviour =
                if trial.compared.len() > 1 { format!(" {}:", equivalence.sides[1].name) } else { String::new() };
            let message = super::compare::message(equivalence, [&names[0], &names[1]]);
            lines.push(format!("  {}{reading}:{behaviour} {message}", trial.subject));
            add_steps(lines, equivalence.steps());
        }
    }
}

fn add_steps(lines: &mut Vec<String>, mut steps: Vec<String>) {
    if steps.len() > MAX_STEPS_SHOWN {
        steps.splice(..steps.len() - MAX_STEPS_SHOWN, ["...".to_owned()]);
    }
    lines.extend((!steps.is_empty()).then(|| format!("    steps: {}", steps.join(", "))));
}
