//! The Mobility Workbench. It prints a dead term and no run, so the term must tell who is stuck.

use std::collections::BTreeSet;

use super::{Answer, Checker, Desk, Stop};

pub const CHECKER: Checker = Checker {
    name: "mwb",
    route: "mwb",
    programs: &["mwb", "mwb.sh"],
    install: "build the Mobility Workbench with SML/NJ, and put a script `mwb` on the PATH that runs `sml @SMLload=` with its heap image",
    ask: |question, desk| Ok(answer(&deadlocks(question.text, desk)?)),
};

const DEAD: &str = "Deadlock found in ";
const END_OF_TERM: &str = "reachable by";

/// What it prints for `deadlocks Main`.
pub fn deadlocks(text: &str, desk: &Desk<'_>) -> Result<String, Stop> {
    desk.write("model.mwb", text)?;
    // Its cache of commitments makes the text with a referee run out of memory.
    let setting = if text.contains("(*@atomic*)") { "set remember off\n" } else { "" };
    Ok(desk.run(desk.program, &[], &format!("{setting}input \"model.mwb\"\ndeadlocks Main\nquit\n"))?.text)
}

pub fn answer(output: &str) -> Answer {
    // It repairs a syntax error and goes on. A dead term has the user's names, and may have any of these words.
    let before = output.split(DEAD).next().unwrap_or("");
    if ["rror", "bad character", "Unbound", "Sorting"].iter().any(|complaint| before.contains(complaint)) {
        Answer::not_understood(before.lines().find(|line| line.contains("rror")).unwrap_or(before))
    } else if dead_term(output).is_some() {
        Answer::Fails(None)
    } else if output.contains("No deadlocks found.") {
        Answer::Holds
    } else {
        Answer::not_understood(output)
    }
}

fn dead_term(output: &str) -> Option<&str> {
    Some(output.split_once(DEAD)?.1.split_once(END_OF_TERM)?.0.trim())
}

/// The parts of a term that stand side by side, inside its restriction.
fn components(term: &str) -> Vec<&str> {
    let body = term.strip_prefix("(^").and_then(|rest| rest.split_once(')')).map_or(term, |(_, body)| body);
    let body = body.strip_prefix('(').and_then(|body| body.strip_suffix(')')).unwrap_or(body);
    let mut depth = 0;
    let is_border = |sign| {
        depth += i32::from(sign == '(') - i32::from(sign == ')');
        sign == '|' && depth == 0
    };
    body.split(is_border).map(str::trim).collect()
}

/// The channels that a process receives on before its first other prefix.
fn awaited(process: &str) -> impl Iterator<Item = &str> {
    let is_channel = |name: &&str| {
        *name != "t" && name.starts_with(|it: char| it == '~' || it.is_ascii_lowercase()) && !name.contains([' ', '('])
    };
    process.trim().split('.').take_while(is_channel)
}

/// The agents of `text` at which a token waits in the first dead term: those with a message on a channel that they
/// await, and those that have had some of what they await.
pub fn stuck_agents<'a>(output: &'a str, text: &str) -> BTreeSet<&'a str> {
    let components = dead_term(output).map(components).unwrap_or_default();
    let pending: BTreeSet<&str> = components.iter().filter_map(|it| it.strip_prefix('\'')?.split('.').next()).collect();
    let stuck = |component: &&'a str| {
        let before_arguments = component.rsplit_once('<')?.0;
        let agent = before_arguments.rsplit([' ', '.', '(']).next()?;
        let definition =
            text.lines().find_map(|line| line.strip_prefix("agent ")?.strip_prefix(agent)?.strip_prefix('('))?;
        let has_begun = awaited(component).count() < awaited(definition.split_once('=')?.1).count();
        (has_begun || awaited(component).any(|channel| pending.contains(channel))).then_some(agent)
    };
    components.iter().filter_map(stuck).collect()
}
