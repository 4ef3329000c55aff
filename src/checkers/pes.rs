//! TimeSolver, which proves predicate equation systems about timed automata. It gives no run.

use super::{Answer, Checker, Desk, Output, Question, Stop, find_program};

pub const CHECKER: Checker = Checker {
    name: "pes",
    route: "pes",
    programs: &["timesolver-ta"],
    install: "build `timesolver-ta` from https://github.com/jkeiren/TimeSolver, with CMake, flex and bison",
    ask,
};

const FILE: &str = "model.in";
const STACK: &str = "--stack=2147483648:";

fn ask(question: &Question<'_>, desk: &Desk) -> Result<Answer, Stop> {
    desk.write(FILE, question.text)?;
    Ok(read(question.text, &prove(desk)?))
}

/// The proof recurses at every step of a run, and the usual stack of 8 MiB ends after some hundreds. The tool's build asks
/// for more on macOS alone.
fn prove(desk: &Desk) -> Result<Output, Stop> {
    if let Some((prlimit, program)) = find_program("prlimit").zip(desk.program.to_str()) {
        let output = desk.run(&prlimit, &[STACK, program, FILE], "")?;
        if !output.text.starts_with("prlimit:") {
            return Ok(output);
        }
    }
    desk.run(desk.program, &[FILE], "")
}

/// The `text` says at its head what each result means, because a claim about some run is asked as its opposite.
pub fn read(text: &str, output: &Output) -> Answer {
    let mut results = output.text.lines().filter_map(|line| line.strip_prefix("--==Program Result:  **"));
    let Some((result, _)) = results.next().and_then(|rest| rest.split_once("**")) else {
        let has_begun = output.text.trim_end().lines().last().is_some_and(|line| line.starts_with("max constant"));
        return if has_begun && !output.succeeded {
            Answer::Unknown("it crashed in its proof, perhaps for lack of stack or memory".into())
        } else {
            Answer::not_understood(&output.text)
        };
    };
    let legend = text.lines().find_map(|line| line.strip_prefix("//   ")).unwrap_or("");
    match legend.split('.').find_map(|sentence| sentence.trim().strip_prefix(result)) {
        Some(" means that it holds") => Answer::Holds,
        Some(" means that it fails") => Answer::Fails(None),
        Some(" proves nothing") => Answer::Unknown(
            "it found no proof, but in a timed loop it can take a run that ends for an endless one".into(),
        ),
        _ => Answer::Unknown(format!("its result is `{result}`, and the text does not say what that means")),
    }
}
