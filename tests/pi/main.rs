//! The pi-calculus: against a naive semantics, against its laws, and against the answers of MWB.

mod language;
mod laws;
mod naive;
mod oracle;
mod recorded;
mod terms;

use regraft::diagnostic::{Result, Source};
use regraft::pi::{Answer, Reply, Settings, Workbench};

fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..usual * std::env::var("REGRAFT_EFFORT").map_or(1, |effort| effort.parse().unwrap())
}

fn answers(script: &str, settings: Settings) -> Vec<Result<Answer>> {
    let mut answers = Vec::new();
    Workbench::new(settings).run(&Source::new("script", script), &mut answers);
    answers
}

/// To the script's one question.
fn reply_with(script: &str, settings: Settings) -> Reply {
    let [answer] = answers(script, settings).try_into().unwrap_or_else(|all| panic!("{script}\n{all:?}"));
    answer.unwrap_or_else(|error| panic!("{script}\n{error}")).reply
}

fn reply(script: &str) -> Reply {
    reply_with(script, Settings::default())
}

/// Equal, a deadlock found, or true.
fn is_yes(reply: &Reply) -> bool {
    match reply {
        Reply::Deadlocks(found) => !found.deadlocks.is_empty(),
        Reply::Equivalence(found) => found.equal,
        Reply::Satisfaction(found) => found.holds,
        _ => panic!("{reply:?} is no verdict"),
    }
}

/// It must be the same with and without the short cuts.
fn verdict(script: &str) -> bool {
    let [fast, slow] =
        [true, false].map(|reduce| is_yes(&reply_with(script, Settings { reduce, ..Settings::default() })));
    assert_eq!(fast, slow, "with and without reduction:\n{script}");
    fast
}

fn size(script: &str) -> usize {
    let Reply::Size { states } = reply(script) else { panic!("{script} gives no size") };
    states
}
