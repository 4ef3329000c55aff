//! What `regraft pi` prints. Verdicts are in MWB's words, and all that is added to them is indented.

use serde::Serialize;

use super::json::{Error, errors, pretty};
use super::text::{counted, printable};
use crate::diagnostic::Diagnostic;
use crate::pi::{
    Answer, Deadlocks, Difference, Equivalence, Event, Reply, Satisfaction, Sort, Sorting, Transition, TransitionSystem,
};
use crate::pipeline::Verdict;

const NO_PLAY: &str = "  A limit was reached before a play that shows it was found.";

pub fn answer_verdict(answer: &Answer) -> Verdict {
    match &answer.reply {
        Reply::Unknown { .. } => Verdict::Unknown,
        reply if reply.is_fault() => Verdict::Fault,
        _ => Verdict::Ok,
    }
}

pub fn answer_text(answer: &Answer) -> String {
    printable(&match &answer.reply {
        Reply::Lines { lines } | Reply::Traces { traces: lines } => lines.clone(),
        Reply::Deadlocks(found) => deadlocks(found),
        Reply::Equivalence(Equivalence { relation: Some(size), .. }) => {
            vec!["The two agents are equal.".to_owned(), format!("Bisimulation relation size = {size}.")]
        }
        Reply::Equivalence(found) => ["The two agents are NOT equal.".to_owned()]
            .into_iter()
            .chain(found.difference.as_ref().map_or_else(|| vec![NO_PLAY.to_owned()], difference))
            .collect(),
        &Reply::Satisfaction(Satisfaction { holds, inferences }) => {
            let effort = format!(" ({})", counted(inferences, "inference"));
            match answer.command.as_str() {
                "prove" => vec![format!("Model Prover says: {}", if holds { "YES!" } else { "NO." }), effort],
                _ => vec![format!("{}{effort}", if holds { "Yes!" } else { "No." })],
            }
        }
        Reply::Verification { number, agrees } => {
            [format!("[{number}]")].into_iter().chain((!agrees).then(|| format!("Disagreement:{number}"))).collect()
        }
        Reply::Commitments { commitments } if commitments.is_empty() => vec!["NO commitments.".to_owned()],
        Reply::Commitments { commitments } => {
            let head = if answer.command == "wtransitions" { "Weak commitments:" } else { "Commitments:" };
            let count = (commitments.len() > 5).then(|| format!("(that's {} commitments)", commitments.len()));
            [head.to_owned()].into_iter().chain(commitments.iter().cloned()).chain(count).collect()
        }
        Reply::Size { states } => vec![states.to_string()],
        Reply::Sorting(Sorting::Clash { clash }) => vec![format!("Sorting error: {clash}")],
        Reply::Sorting(Sorting::Sorted { object_sort, sorts }) => sorting(object_sort, sorts),
        Reply::Time { elapsed } => vec![format!("Real time elapsed: {:.3}", elapsed.as_secs_f64())],
        Reply::Unknown { limit } => vec![format!("unknown: {limit}")],
    })
}

fn numbered(steps: impl ExactSizeIterator<Item = String>) -> impl Iterator<Item = String> {
    let width = steps.len().to_string().len();
    steps.zip(1..).map(move |(step, number)| format!("    {number:>width$}. {step}"))
}

fn deadlocks(found: &Deadlocks) -> Vec<String> {
    let mut lines = Vec::from_iter(found.deadlocks.is_empty().then(|| "No deadlocks found.".to_owned()));
    for deadlock in &found.deadlocks {
        lines.push(format!("Deadlock found in {}", deadlock.state));
        lines.push(format!(" reachable by {} commitments", deadlock.trace.len()));
        lines.extend(numbered(deadlock.trace.iter().map(|Event { agent, what, .. }| format!("{agent} {what}"))));
        lines.push(if deadlock.stuck.is_empty() { "  all agents have finished" } else { "  stuck:" }.to_owned());
        lines.extend(
            deadlock
                .stuck
                .iter()
                .map(|Event { agent, what, file, line, .. }| format!("    {file}:{line}: {agent} {what}")),
        );
    }
    lines.extend(
        (!found.shortest).then(|| "  There are too many states to tell if a shorter run gets stuck.".to_owned()),
    );
    lines.extend((!found.complete).then(|| "  There may be more deadlocks, further on.".to_owned()));
    lines
}

fn difference(Difference { trace, reason, formula, true_of }: &Difference) -> Vec<String> {
    let followed = trace.split_last().map_or(&[][..], |(_, before)| before);
    let mut lines = Vec::from_iter((!followed.is_empty()).then(|| "  after".to_owned()));
    lines.extend(numbered(
        followed.iter().map(|turn| format!("the {} does {}, and the other follows", turn.agent, turn.action)),
    ));
    lines.push(format!("  {reason}"));
    lines.extend(formula.iter().zip(true_of).map(|(formula, side)| format!("  only the {side} satisfies: {formula}")));
    lines
}

fn sorting(object_sort: &[String], sorts: &[Sort]) -> Vec<String> {
    let class = |sort: &Sort| format!("[{}]", sort.names.join("="));
    let entry = |sort: &Sort| match &sort.carries {
        Some(carried) => {
            format!("{}->({})", class(sort), carried.iter().map(|&at| class(&sorts[at])).collect::<Vec<_>>().join(","))
        }
        None => format!("{}->?", class(sort)),
    };
    let entries = if sorts.is_empty() { vec!["empty".to_owned()] } else { sorts.iter().map(entry).collect() };
    let text = format!(
        "Object sort: ({})\nSorting:\n {{{}}}",
        object_sort.join(","),
        entries.join(if sorts.len() > 3 { ",\n " } else { "," })
    );
    text.lines().map(str::to_owned).collect()
}

#[derive(Serialize)]
struct Answers<'a> {
    results: Vec<Answered<'a>>,
    errors: Vec<Error<'a>>,
}

#[derive(Serialize)]
struct Answered<'a> {
    command: &'a str,
    text: &'a str,
    file: &'a str,
    line: usize,
    verdict: Verdict,
    #[serde(flatten)]
    reply: &'a Reply,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<&'a str>,
}

/// Each error comes with the file that it is in.
pub fn answers_json(answers: &[Answer], failures: &[(String, Diagnostic)]) -> String {
    let results = answers.iter().map(|answer| Answered {
        command: &answer.command,
        text: answer.span.text(),
        file: answer.span.source.name(),
        line: answer.span.line(),
        verdict: answer_verdict(answer),
        reply: &answer.reply,
        warnings: answer.warnings.iter().map(Diagnostic::message).collect(),
    });
    pretty(&Answers { results: results.collect(), errors: errors(failures) })
}

/// The `.aut` format of CADP and mCRL2. A label holds no quotation mark, since no name can.
pub fn aldebaran(system: &TransitionSystem) -> String {
    let head = format!("des (0,{},{})\n", system.steps.len(), system.states.len());
    let steps = system.steps.iter().map(|Transition { from, label, to, .. }| {
        // Those two tools would take an input on `tau` or on `i` to be silent.
        let label = match label.as_str() {
            "t" => "tau",
            "tau" => "tau()",
            "i" => "i()",
            other => other,
        };
        format!("({from},\"{label}\",{to})\n")
    });
    [head].into_iter().chain(steps).collect()
}
