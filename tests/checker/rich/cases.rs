//! For each element, small diagrams that pass and that fail, with the answers that the manual gives.

use regraft::pipeline::{CheckOptions, FindingKind, Library, Verdict, Via};
use regraft::rewrite::RunOptions;

use super::{checked, named};

const TABLE: &str = include_str!("../../fixtures/elements.tsv");

/// What it shows, the diagram, its summary, and the nodes at which it is stuck.
pub fn all() -> impl Iterator<Item = [&'static str; 4]> {
    TABLE.lines().map(|row| {
        let mut cells = row.split('\t');
        [(); 4].map(|()| cells.next().unwrap_or(""))
    })
}

pub fn diagram(about: &str) -> &'static str {
    all().find(|case| case[0] == about).unwrap()[1]
}

#[test]
fn each_element_passes_and_fails_on_both_routes() {
    let library = Library::new(&[]).unwrap();
    let mut wrong = Vec::new();
    for ([about, text, summary, stuck], via) in all().flat_map(|case| [(case, Via::Pi), (case, Via::Net)]) {
        let checked = checked(&library, text, &CheckOptions { via: Some(via), ..CheckOptions::default() });
        let found = (checked.summary(), Vec::from_iter(named(&checked, FindingKind::Deadlock)).join(" "));
        wrong.extend(
            (found != (summary.to_owned(), stuck.to_owned())).then(|| format!("{about}, via {via}: {found:?}")),
        );
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_fault_inside_a_call_has_its_path() {
    let checked = checked(&Library::new(&[]).unwrap(), diagram("call: stuck two calls deep"), &CheckOptions::default());
    assert_eq!(checked.via, Via::Net);
    let paths: Vec<_> = checked.findings[0].nodes.iter().filter_map(|node| node.path.as_deref()).collect();
    assert!(paths.contains(&"Main::ship::pack::j"), "{paths:?}");
}

#[test]
fn the_bounds_on_recursion_and_elements_are_parameters() {
    let library = Library::new(&[]).unwrap();
    let verdict = |about, name: &str, value: &str| {
        let run = RunOptions { params: vec![(name.into(), value.into())], ..RunOptions::default() };
        checked(&library, diagram(about), &CheckOptions { run, ..CheckOptions::default() }).verdict
    };
    assert_eq!(verdict("recursion: ended by signals", "recursion", "1"), Verdict::Unknown);
    assert_eq!(verdict("expansion: more elements than signals", "elements", "1"), Verdict::Ok);
}

/// What a picture of the run shows must be tokens that are there.
#[test]
fn a_step_takes_only_tokens_that_earlier_steps_gave() {
    let library = Library::new(&[]).unwrap();
    let mut taken = 0;
    for [about, text, ..] in all() {
        for finding in checked(&library, text, &CheckOptions::default()).findings {
            let mut shown = Vec::new();
            for step in &finding.trace {
                shown.extend(&step.gives);
                for edge in &step.takes {
                    shown.swap_remove(shown.iter().position(|&other| other == edge).expect(about));
                    taken += 1;
                }
            }
        }
    }
    assert!(taken > 30);
}
