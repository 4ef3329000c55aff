//! What `regraft compare` prints.

use serde::Serialize;

use super::json::{Error, errors, pretty};
use super::text::{counted, numbered, printable};
use crate::diagnostic::Diagnostic;
use crate::pipeline::{Compared, Equivalence, Observation};
use crate::search::{Contrast, Difference, Likeness};

const SIDES: [&str; 2] = ["left", "right"];
const MAX_LISTED: usize = 6;
const MAX_STEPS_IN_A_LINE: usize = 12;

/// `remarks` say, for each side, what else sets it apart.
pub fn compare_text(equivalence: &Equivalence, remarks: [&str; 2]) -> String {
    let mut lines = Vec::new();
    for ((side, compared), remark) in SIDES.iter().zip(&equivalence.sides).zip(remarks) {
        let Compared { file, name, via, states, semantics, .. } = compared;
        let reading = semantics.as_ref().map(|name| format!(" under {name}")).unwrap_or_default();
        let (side, states) = (format!("{side}:"), counted(*states, "state"));
        lines.push(format!("{side:6} {file}: {name}{reading}{remark} (via {via}, {states})"));
    }
    lines.push(format!("{}: {}", equivalence.verdict(), message(equivalence, SIDES)));
    let steps = equivalence.steps();
    if !steps.is_empty() {
        lines.push("  steps:".to_owned());
        lines.extend(numbered(&steps).map(|line| format!("    {line}")));
    }
    for (side, names) in SIDES.iter().zip(own_names(equivalence)) {
        if !names.is_empty() && equivalence.likeness != Likeness::Same {
            lines.push(format!("  only {side} has: {}", listed(names.iter().map(quoted).collect(), "and")));
        }
    }
    printable(&lines)
}

/// One sentence, in which the sides have these names.
pub(super) fn message(equivalence: &Equivalence, names: [&str; 2]) -> String {
    let Difference { side, run, then } = match &equivalence.likeness {
        Likeness::Same => return "each can match every step of the other".to_owned(),
        Likeness::Unknown(limit) => return format!("no difference was found, but {limit}"),
        Likeness::Different(None) => {
            return "they are not weakly bisimilar, but a limit ended the search for a run".to_owned();
        }
        Likeness::Different(Some(difference)) => difference,
    };
    let (one, other) = (names[*side], names[1 - side]);
    let when = match run.as_slice() {
        [] => "at the start".to_owned(),
        [only] => format!("after {}", quoted(only)),
        [.., last] => format!("after step {}, {}", run.len(), quoted(last)),
    };
    match then {
        Contrast::Step { label, .. } => {
            format!("{when}, {one} can {} and {other} cannot", doing(std::slice::from_ref(label)))
        }
        Contrast::Commitment { can, cannot } => {
            let each =
                |sequences: &[Vec<Observation>], word| listed(sequences.iter().map(|it| doing(it)).collect(), word);
            match (can.as_slice(), cannot.as_slice()) {
                ([], [_]) => {
                    format!("{when}, {one} may have decided not to {}, which {other} still can", each(cannot, "or"))
                }
                ([], _) => format!(
                    "{when}, {one} may have decided not to {}, while {other} can still do one of these",
                    each(cannot, "or")
                ),
                (_, []) => format!(
                    "{when}, {one} may still be able to {}, and {other} is never able to do all of these",
                    each(can, "and")
                ),
                _ => format!(
                    "{when}, {one} may have decided not to {} while it can still {}; {other} has no such state",
                    each(cannot, "or"),
                    each(can, "and")
                ),
            }
        }
        Contrast::Branching => format!(
            "{when}, {one} may be in a state that {other} cannot match: the same runs follow, but they are chosen at other moments"
        ),
    }
}

fn quoted(observation: &Observation) -> String {
    if let Observation::Named(name) = observation { format!("\"{name}\"") } else { observation.to_string() }
}

fn doing(sequence: &[Observation]) -> String {
    let mut steps: Vec<String> = sequence.iter().map(quoted).collect();
    if steps.len() > MAX_STEPS_IN_A_LINE {
        steps.splice(MAX_STEPS_IN_A_LINE / 2..steps.len() - MAX_STEPS_IN_A_LINE / 2, ["...".to_owned()]);
    }
    if sequence == [Observation::End] { "end".to_owned() } else { format!("do {}", steps.join(" then ")) }
}

fn listed(mut items: Vec<String>, conjunction: &str) -> String {
    if items.len() > MAX_LISTED {
        items.splice(MAX_LISTED - 1.., [format!("{} more", items.len() + 1 - MAX_LISTED)]);
    }
    match items.as_slice() {
        [most @ .., last] if !most.is_empty() => format!("{} {conjunction} {last}", most.join(", ")),
        _ => items.concat(),
    }
}

/// A name that is spelled in two ways is the commonest difference.
fn own_names(equivalence: &Equivalence) -> [Vec<Observation>; 2] {
    let [left, right] = equivalence.sides.each_ref().map(|side| &side.alphabet);
    [left.difference(right).cloned().collect(), right.difference(left).cloned().collect()]
}

#[derive(Serialize)]
struct Json<'a> {
    #[serde(flatten)]
    result: Option<JsonResult<'a>>,
    errors: Vec<Error<'a>>,
}

#[derive(Serialize)]
struct JsonResult<'a> {
    verdict: &'static str,
    message: String,
    left: &'a Compared,
    right: &'a Compared,
    #[serde(skip_serializing_if = "Option::is_none")]
    difference: Option<JsonDifference>,
}

#[derive(Serialize)]
struct JsonDifference {
    side: &'static str,
    steps: Vec<String>,
    #[serde(flatten)]
    kind: JsonContrast,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum JsonContrast {
    Sequence { shortest: bool },
    Commitment { can: Vec<Vec<String>>, cannot: Vec<Vec<String>> },
    Branching,
}

/// An error comes with the file that it is about.
pub fn compare_json(outcome: Result<&Equivalence, &(String, Diagnostic)>) -> String {
    let equivalence = match outcome {
        Ok(equivalence) => equivalence,
        Err(error) => return pretty(&Json { result: None, errors: errors(std::slice::from_ref(error)) }),
    };
    let difference = match equivalence.likeness.clone().map(|observation| observation.to_string()) {
        Likeness::Different(Some(Difference { side, then, .. })) => Some(JsonDifference {
            side: SIDES[side],
            steps: equivalence.steps(),
            kind: match then {
                Contrast::Step { is_shortest, .. } => JsonContrast::Sequence { shortest: is_shortest },
                Contrast::Commitment { can, cannot } => JsonContrast::Commitment { can, cannot },
                Contrast::Branching => JsonContrast::Branching,
            },
        }),
        _ => None,
    };
    let ([left, right], verdict, message) = (&equivalence.sides, equivalence.verdict(), message(equivalence, SIDES));
    pretty(&Json { result: Some(JsonResult { verdict, message, left, right, difference }), errors: Vec::new() })
}
