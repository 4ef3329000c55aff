//! The whole path from diagram to findings, against a token game played naively.

mod automata;
mod bisimulation;
mod comparison;
mod diagram;
mod external;
mod mwb;
mod net_models;
mod nets;
mod nusmv;
mod optimize;
mod pes;
mod pnml;
mod requirements;
mod rich;
mod routes;
mod scale;
mod shared;
mod spin;
mod temporal;
mod timed;
mod token_game;
mod uppaal;
mod variables;

use std::collections::BTreeSet;

use rayon::prelude::*;
use regraft::pipeline::{CheckOptions, Checked, FindingKind, Library, Verdict, Via, check};

use self::diagram::Diagram;
use self::token_game::{Answer, Game};

fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..usual * std::env::var("REGRAFT_EFFORT").map_or(1, |effort| effort.parse().unwrap())
}

fn checked(library: &Library, diagram: &Diagram, options: &CheckOptions<'_>) -> Checked {
    let model = library.parse("random.uml", diagram.to_xmi().as_bytes()).unwrap().remove(0);
    check(library, model, options).unwrap_or_else(|error| panic!("{error}\n{diagram:?}"))
}

fn kinds(checked: &Checked) -> BTreeSet<FindingKind> {
    checked.findings.iter().map(|finding| finding.kind).collect()
}

fn unreachable(checked: &Checked) -> BTreeSet<usize> {
    let findings = checked.findings.iter().filter(|finding| finding.kind == FindingKind::Unreachable);
    findings.flat_map(|finding| &finding.nodes).map(|node| diagram::index(&node.id)).collect()
}

/// Returns the oracle's answer.
fn compare(library: &Library, diagram: &Diagram) -> Answer {
    let game = Game::new(diagram);
    let answer = game.play();
    let ways = [(Via::Pi, true), (Via::Pi, false), (Via::Net, true), (Via::Net, false)];
    for (via, reduce) in ways.into_iter().filter(|&(_, reduce)| reduce || answer.is_complete) {
        let checked = checked(
            library,
            diagram,
            &CheckOptions { via: Some(via), reduce, max_states: 50_000, ..CheckOptions::default() },
        );
        let context = format!("via {via}, reduce: {reduce}\n{diagram:?}\n{checked:#?}");
        checked
            .findings
            .iter()
            .for_each(|finding| game.confirm(finding).unwrap_or_else(|why| panic!("{why}\n{context}")));
        if answer.is_complete {
            assert_eq!(
                (kinds(&checked), unreachable(&checked)),
                (answer.kinds.clone(), answer.unreachable.clone()),
                "{context}"
            );
            assert!(checked.undecided.is_empty(), "{context}");
        } else {
            // The oracle gave up, but what it found until then is so.
            let is_open =
                |kind: &FindingKind| checked.undecided.iter().any(|undecided| undecided.starts_with(&kind.to_string()));
            assert!(
                answer.kinds.iter().all(|kind| kinds(&checked).contains(kind) || is_open(kind)),
                "{answer:?}\n{context}"
            );
            assert!(unreachable(&checked).is_subset(&answer.unreachable), "{context}");
        }
        let has_fault = answer.kinds.iter().any(|kind| matches!(kind, FindingKind::Deadlock | FindingKind::Livelock));
        assert!(!has_fault || checked.verdict != Verdict::Ok, "{context}");
        if answer.is_complete && reduce {
            for strict in [true, false] {
                let first = self::checked(
                    library,
                    diagram,
                    &CheckOptions { via: Some(via), first: true, strict, ..CheckOptions::default() },
                );
                let expected =
                    if has_fault || strict && !answer.kinds.is_empty() { Verdict::Fault } else { Verdict::Ok };
                assert_eq!(first.verdict, expected, "--first, strict: {strict}\n{context}");
            }
        }
    }
    answer
}

/// Also makes sure that the diagrams have each of these kinds of finding, and lack each, often enough.
fn compare_many(count: u64, make: fn(u64) -> Diagram, expected: &[FindingKind]) {
    let library = Library::new(&[]).unwrap();
    let answers: Vec<Answer> = seeds(count).into_par_iter().map(|seed| compare(&library, &make(seed))).collect();
    let complete: Vec<_> = answers.iter().filter(|answer| answer.is_complete).collect();
    assert!(complete.len() > answers.len() / 2);
    for kind in expected {
        let having = complete.iter().filter(|answer| answer.kinds.contains(kind)).count();
        assert!((10..complete.len() - 10).contains(&having), "{having} of {} have a {kind}", complete.len());
    }
}

const ALL_KINDS: [FindingKind; 4] =
    [FindingKind::Deadlock, FindingKind::Livelock, FindingKind::PileUp, FindingKind::Unreachable];

#[test]
fn well_nested_diagrams_have_no_finding() {
    let library = Library::new(&[]).unwrap();
    seeds(400)
        .into_par_iter()
        .for_each(|seed| assert_eq!(compare(&library, &Diagram::nested(seed, 14)).kinds, BTreeSet::new()));
}

#[test]
fn nested_diagrams_with_slips_agree_with_the_token_game() {
    compare_many(1_500, Diagram::with_slips, &ALL_KINDS);
}

#[test]
fn tangled_diagrams_agree_with_the_token_game() {
    compare_many(1_500, Diagram::tangled, &ALL_KINDS);
}
