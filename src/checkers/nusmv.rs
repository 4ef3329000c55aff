//! NuSMV, with BDDs. Its bounded search is not used: it proves nothing, and takes no account of `COMPASSION`.

use std::collections::BTreeMap;
use std::time::Duration;

use super::{Answer, Checker, Desk, Question, Stop, Trace};

pub const CHECKER: Checker = Checker {
    name: "nusmv",
    route: "smv",
    programs: &["NuSMV", "nusmv"],
    install: "get NuSMV from https://nusmv.fbk.eu, and put its folder `bin` on the PATH",
    ask,
};

/// The text declares its variables in a good order, which NuSMV would undo by interleaving their bits. Sorting the claims
/// by their cones of influence takes cubic time, and a trace's defines are of no use.
const COMMANDS: &str = "\
set on_failure_script_quits
set vars_order_type topological
set bdd_static_order_heuristics none
set partition_method Iwls95CP
set use_coi_size_sorting 0
set traces_show_defines 0
go
check_ctlspec
check_ltlspec
check_invar
quit
";

/// With no initial state, or no fair one, it warns so and then finds everything true.
const NO_RUN: &str = "might make results of model checking not trustable";

/// NuSMV has no limit on its memory or its states, and tokens that pile up can keep it busy for hours.
const PATIENCE_IF_CUT: Duration = Duration::from_secs(5);

fn ask(question: &Question<'_>, desk: &Desk<'_>) -> Result<Answer, Stop> {
    if !question.is_cut {
        return decide(question.text, desk, Duration::MAX);
    }
    match decide(question.text, desk, PATIENCE_IF_CUT) {
        Err(Stop::Late) => {
            Ok(Answer::Unknown("a run is not followed to its end, and a short search decides nothing".to_owned()))
        }
        answer => answer,
    }
}

/// Under `COMPASSION` NuSMV's verdict is right, but its counterexample is empty or unfair. The comments that start with
/// `--+` say the same with more variables and `JUSTICE`, for which it is sound.
fn decide(text: &str, desk: &Desk<'_>, patience: Duration) -> Result<Answer, Stop> {
    let is_compassion = |line: &str| line.starts_with("COMPASSION");
    if !text.lines().any(is_compassion) {
        return run(desk, patience, "", text);
    }
    let verdict = run(desk, patience, "set counter_examples 0\n", text)?;
    if verdict != Answer::Fails(None) {
        return Ok(verdict);
    }
    let lines = text.lines().filter(|line| !is_compassion(line));
    let with_justice: String = lines.flat_map(|line| [line.strip_prefix("--+").unwrap_or(line), "\n"]).collect();
    match run(desk, patience, "", &with_justice) {
        Ok(Answer::Holds) => {
            Ok(Answer::Unknown("it answers one way with COMPASSION, and another with JUSTICE".to_owned()))
        }
        Ok(Answer::Unknown(_)) | Err(Stop::Late | Stop::Flood) => Ok(verdict),
        shown => shown,
    }
}

fn run(desk: &Desk<'_>, patience: Duration, settings: &str, text: &str) -> Result<Answer, Stop> {
    desk.write("model.smv", text)?;
    desk.write("commands", &format!("{settings}{COMMANDS}"))?;
    // `-s` keeps the user's own `.nusmvrc` out of it.
    let output = desk.run_for(patience, desk.program, &["-s", "-source", "commands", "model.smv"], "")?;
    // For LTL it warns about the runs that break the formula, and there may well be none.
    let is_ltl = text.lines().any(|line| line.starts_with("LTLSPEC"));
    let printed = if is_ltl { output.text.replace(NO_RUN, "") } else { output.text };
    Ok(if output.succeeded { answer(&printed) } else { Answer::not_understood(&printed) })
}

/// Reads what NuSMV prints for a text with one claim.
pub fn answer(output: &str) -> Answer {
    if output.contains(NO_RUN) {
        return Answer::Unknown("it finds no run at all".to_owned());
    }
    let is_verdict = |line: &&str| line.starts_with("-- invariant ") || line.starts_with("-- specification ");
    match output.lines().filter(is_verdict).map(str::trim_end).collect::<Vec<_>>()[..] {
        [verdict] if verdict.ends_with(" is true") => Answer::Holds,
        [verdict] if verdict.ends_with(" is false") => Answer::Fails(trace(output)),
        _ => Answer::not_understood(output),
    }
}

/// A state lists only the variables that have changed, so a transition that fires twice in a row is named once.
fn trace(output: &str) -> Option<Trace> {
    let (mut steps, mut loop_start, mut fired) = (Vec::new(), None, BTreeMap::new());
    let mut states = output.split("-> State: ");
    let mut before = states.next()?;
    for state in states {
        for (lane, value) in state.lines().filter_map(|line| line.trim().strip_prefix("did")?.split_once(" = ")) {
            match value {
                "none" => fired.remove(lane),
                _ => fired.insert(lane, value.strip_prefix('t')?.split('_').next()?.parse::<u32>().ok()?),
            };
        }
        steps.extend(fired.values());
        // Each state that is like the last has this mark.
        if before.trim_end().ends_with("-- Loop starts here") {
            loop_start.get_or_insert(steps.len());
        }
        before = state;
    }
    let cycle = steps.split_off(loop_start.unwrap_or(steps.len()));
    output.contains("-> State: ").then_some(Trace { steps, cycle })
}
