//! Random questions, put to the workbench and to the naive semantics.

use rayon::prelude::*;
use regraft::diagnostic::Source;
use regraft::net;
use regraft::pi::{self, Program, Reply, Settings};
use regraft::search::Limits;

use crate::naive::Naive;
use crate::terms::{FREE, Generator, Term, list, new, par};
use crate::{reply, reply_with, seeds, verdict};

/// Runs a case for each seed. Most must be within the naive semantics' reach, and both answers common.
fn for_seeds(count: u64, case: impl Fn(&mut Generator) -> Option<bool> + Sync) {
    let answers: Vec<Option<bool>> = seeds(count).into_par_iter().map(|seed| case(&mut Generator::new(seed))).collect();
    let share = |answer| 100 * answers.iter().filter(|&&other| other == answer).count() / answers.len();
    let shares = [None, Some(false), Some(true)].map(share);
    assert!(shares[0] < 40 && shares[1] >= 4 && shares[2] >= 10, "percent unanswered, no and yes: {shares:?}");
}

#[test]
fn equivalences_agree_and_each_formula_tells_the_agents_apart() {
    for_seeds(1000, |generator| {
        let one = generator.agent(3);
        let (other, is_weak) = (generator.variant(&one, &FREE), generator.random.bool());
        let distinct = &FREE[..[0, 1, 3][generator.random.usize(..3)]];
        let expected = Naive::new(&generator.definitions).bisimilar(&one, &other, distinct, is_weak)?;
        let names = if distinct.is_empty() { String::new() } else { format!("d ({})", list(distinct)) };
        let preamble = generator.preamble();
        let script = format!("{preamble}{}eq{names} {one} {other}", if is_weak { "w" } else { "" });
        assert_eq!(verdict(&script), expected, "{script}");
        if let Reply::Equivalence(found) = reply(&script)
            && !found.equal
        {
            let difference = found.difference.unwrap_or_else(|| panic!("no reason is given:\n{script}"));
            for (formula, side) in difference.formula.iter().zip(difference.true_of) {
                let holds = [&one, &other].map(|agent| verdict(&format!("{preamble}prove {agent} ({formula})")));
                assert_eq!(holds, [side == "first", side == "second"], "{script}\n{formula}");
            }
        }
        Some(expected)
    });
}

fn closed_system(generator: &mut Generator) -> Term {
    let parts = (0..generator.random.usize(2..6)).map(|at| generator.agent(at % 3)).reduce(par).unwrap();
    FREE.into_iter().fold(parts, |term, name| new(name, term))
}

#[test]
fn deadlocks_agree_and_the_first_run_is_a_shortest() {
    for_seeds(1500, |generator| {
        let system = closed_system(generator);
        let expected = Naive::new(&generator.definitions).nearest_deadlock(&system)?;
        let script = format!("{}deadlocks {system}", generator.preamble());
        for reduce in [true, false] {
            let Reply::Deadlocks(found) = reply_with(&script, Settings { reduce, max_states: 20_000, timeout: None })
            else {
                panic!("{script}")
            };
            assert_eq!(found.deadlocks.first().map(|deadlock| deadlock.trace.len()), expected, "{script}");
            // The state that is shown is an agent again, and a dead one.
            for deadlock in &found.deadlocks {
                let again = reply(&format!("{}transitions {}", generator.preamble(), deadlock.state));
                assert!(matches!(again, Reply::Commitments { commitments } if commitments.is_empty()), "{script}");
            }
        }
        Some(expected.is_some())
    });
}

#[test]
fn reduction_keeps_the_nearest_deadlock_of_an_open_agent() {
    for_seeds(500, |generator| {
        let script =
            format!("{}deadlocks (^n2)({} | {})", generator.preamble(), generator.agent(2), generator.agent(2));
        let [fast, slow] = [true, false].map(|reduce| {
            match reply_with(&script, Settings { reduce, max_states: 5000, timeout: None }) {
                Reply::Deadlocks(found) if found.shortest => {
                    Some(found.deadlocks.first().map(|deadlock| deadlock.trace.len()))
                }
                _ => None,
            }
        });
        assert_eq!(fast?, slow?, "{script}");
        Some(fast?.is_some())
    });
}

/// With fixed channels this is the lowering, and otherwise the state machine that stands in for it.
#[test]
fn the_net_of_an_agent_stops_just_if_the_agent_does() {
    for_seeds(1000, |generator| {
        let system = closed_system(generator);
        let expected = Naive::new(&generator.definitions).nearest_deadlock(&system)?.is_some();
        // `idle` always waits, so that `0` counts too.
        let text = format!("{}agent Main = {system} | (^idle)idle.0", generator.preamble());
        let limits = Limits { max_states: 1000, deadline: None };
        let lowered =
            pi::lower(&Program::parse(&Source::new("text", &text)).unwrap(), "Main", |_| false, limits).unwrap();
        let found = net::analyse(
            &lowered.net,
            &net::Options { reduce: true, first: true, strict: false, limits, progress: &|_| {} },
        );
        assert_eq!((!found.deadlocks.is_empty(), expected || found.undecided.is_empty()), (expected, true), "{text}");
        Some(expected)
    });
}

#[test]
fn formulas_agree() {
    for_seeds(3000, |generator| {
        let (agent, formula) = (par(generator.agent(2), generator.agent(1)), generator.formula(&FREE, &[], 4));
        let expected = Naive::new(&generator.definitions).satisfies(&agent, &formula)?;
        let script = format!("{}prove {agent} ({formula})", generator.preamble());
        assert_eq!(verdict(&script), expected, "{script}");
        Some(expected)
    });
}

/// These are too large for the game to settle before the outline is made.
#[test]
fn refinement_agrees_with_the_game() {
    for_seeds(24, |generator| {
        let passed = ["", "(x)"][generator.random.usize(..2)];
        let cells = format!("agent C(a,b) = a{passed}.(t.b.C(a,b) + t.C(a,b))\n");
        let (load, weak) = ("C(a,b) | C(c,d) | C(e,f)", ["", "w"][generator.random.usize(..2)]);
        let last = ["(t.C(m,n) + t.n.C(m,n) + t.C(m,n))", "(t.C(m,n) + t.n.m.(t.C(m,n) + t.n.m.0))"]
            [generator.random.usize(..2)];
        let names = "(a,b,c,d,e,f,m,n)";
        let wait = "a.".repeat(generator.random.usize(..3));
        Some(verdict(&format!("{cells}{weak}eqd {names} ({load} | {wait}C(m,n)) ({load} | {wait}m{passed}.{last})")))
    });
}
