//! Variables, guards and assignments.

mod cases;
pub mod game;
mod language;

use std::collections::BTreeSet;

use rayon::prelude::*;
use regraft::pipeline::{CheckOptions, FindingKind, Library, Verdict, check};

use self::game::Diagram;
use crate::{kinds, seeds};

#[test]
fn diagrams_with_variables_agree_with_the_token_game() {
    let library = Library::new(&[]).unwrap();
    let compare = |seed| {
        let diagram = Diagram::random(seed);
        let (expected, never) = diagram.play()?;
        let text = diagram.to_ron();
        for reduce in [true, false] {
            let model = library.parse("random.ron", text.as_bytes()).unwrap().remove(0);
            let checked = check(&library, model, &CheckOptions { reduce, ..CheckOptions::default() }).unwrap();
            let context = format!("seed {seed}, reduce: {reduce}\n{text}\n{checked:#?}");
            let mut found = kinds(&checked);
            let overflows = expected.contains(&FindingKind::Overflow);
            if overflows {
                // What lies beyond an overflow is not known, so no node is called unreachable.
                found.extend(expected.get(&FindingKind::Unreachable));
            } else {
                let findings = checked.findings.iter().filter(|finding| finding.kind == FindingKind::Unreachable);
                let named: BTreeSet<usize> =
                    findings.flat_map(|it| &it.nodes).map(|it| it.id[1..].parse().unwrap()).collect();
                assert_eq!((named, checked.undecided.len()), (never.clone(), 0), "{context}");
            }
            assert_eq!(found, expected, "{context}");
            let is_faulty =
                overflows || expected.contains(&FindingKind::Deadlock) || expected.contains(&FindingKind::Livelock);
            assert_eq!(checked.verdict, if is_faulty { Verdict::Fault } else { Verdict::Ok }, "{context}");
        }
        Some(expected)
    };
    let answers: Vec<_> = seeds(400).into_par_iter().filter_map(compare).collect();
    for kind in crate::ALL_KINDS.iter().chain(&[FindingKind::Overflow]) {
        let having = answers.iter().filter(|answer| answer.contains(kind)).count();
        assert!((5..answers.len() - 5).contains(&having), "{having} of {} have a {kind}", answers.len());
    }
}
