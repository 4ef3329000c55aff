//! UPPAAL's `verifyta`. Its flags and words are those of published logs of versions 4.1 and 5.0.

use super::{Answer, Checker, Desk, Output, Question, Stop, Trace};

pub const CHECKER: Checker = Checker {
    name: "uppaal",
    route: "uppaal",
    programs: &["verifyta"],
    install: "get UPPAAL and a licence from https://uppaal.org; `verifyta` is in its folder `bin`",
    ask,
};

const FILE: &str = "model.xml";

fn ask(question: &Question<'_>, desk: &Desk) -> Result<Answer, Stop> {
    desk.write(FILE, question.text)?;
    // Some trace, and no progress indicator.
    Ok(read(question.text, &desk.run(desk.program, &["-t0", "-s", FILE], "")?))
}

/// The claim holds if every query in the `text` does.
pub fn read(text: &str, output: &Output) -> Answer {
    let queries: Vec<&str> = text.split("<formula>").skip(1).collect();
    // A terminal's escapes may come first.
    let verdicts = output.text.lines().filter_map(|line| Some(line.split_once("-- Formula ")?.1.trim_end()));
    let verdicts: Vec<&str> = verdicts.collect();
    if verdicts.contains(&"is NOT satisfied.") {
        // The logs do not show how a cycle is marked, nor which of several queries a trace belongs to.
        let is_invariant = matches!(queries[..], [query] if query.starts_with("A[]"));
        Answer::Fails(if is_invariant { trace(&output.text) } else { None })
    } else if output.succeeded && !queries.is_empty() && verdicts == vec!["is satisfied."; queries.len()] {
        Answer::Holds
    } else if let Some(line) = output.text.lines().find(|line| line.contains("[error]") || line.contains("license")) {
        Answer::Unknown(format!("it says `{}`", line.trim().chars().take(200).collect::<String>()))
    } else {
        Answer::not_understood(&output.text)
    }
}

/// Transition 4 is an edge such as `Net.ready->Net.t4_ship { ... }`. Every trace has the edge that leaves the start.
fn trace(output: &str) -> Option<Trace> {
    let edges = || output.lines().map(str::trim_start);
    let number = |name: &str| name.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok();
    edges().find(|edge| edge.starts_with("Net.update->Net.updated"))?;
    let steps = edges().filter_map(|edge| edge.strip_prefix("Net.ready->Net.t")).map(number);
    Some(Trace { steps: steps.collect::<Option<_>>()?, cycle: Vec::new() })
}
