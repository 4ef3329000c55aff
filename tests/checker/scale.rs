//! Large and unbounded diagrams. State counts stand in for time, which tests do not measure.

use regraft::pipeline::{CheckOptions, Checked, FindingKind, Library, Verdict};

use crate::diagram::{Diagram, Kind};
use crate::kinds;

fn checked(diagram: &Diagram) -> Checked {
    crate::checked(&Library::new(&[]).unwrap(), diagram, &CheckOptions::default())
}

#[test]
fn a_wide_fork_and_a_large_nested_diagram_need_only_a_few_states() {
    for diagram in [Diagram::fork(1_000, 2), Diagram::nested(7, 10_000)] {
        let checked = checked(&diagram);
        assert_eq!((checked.verdict, checked.findings.len()), (Verdict::Ok, 0));
        assert!(checked.states < 10, "{} states", checked.states);
    }
}

#[test]
fn one_slip_in_a_large_diagram_is_found() {
    let mut diagram = Diagram::nested(7, 10_000);
    let merges = (0..diagram.nodes.len()).filter(|&node| diagram.nodes[node] == Kind::Merge).collect::<Vec<_>>();
    let slip = merges[merges.len() / 2];
    diagram.nodes[slip] = Kind::Join;
    let checked = checked(&diagram);
    assert_eq!(checked.findings[0].kind, FindingKind::Deadlock);
    assert!(checked.findings[0].nodes.iter().any(|node| node.id == format!("n{slip}")));
    assert!(checked.undecided.is_empty() && checked.states < 2_000, "{} states", checked.states);
}

#[test]
fn without_reduction_every_interleaving_is_a_state() {
    let options = CheckOptions { reduce: false, ..CheckOptions::default() };
    let checked = crate::checked(&Library::new(&[]).unwrap(), &Diagram::fork(4, 5), &options);
    // Before the initial node, before the fork, after the join; and six positions in each branch.
    assert_eq!(checked.states, 3 + 6usize.pow(4));
}

#[test]
fn a_loop_that_spawns_work_is_proved_ok() {
    for (nodes, flows) in [
        ("Initial Merge Fork Action FlowFinal Decision FlowFinal", "0>1 1>2 2>3 3>4 2>5 5>1 5>6"),
        ("Initial Merge Fork Action FlowFinal Decision ActivityFinal", "0>1 1>2 2>3 3>4 2>5 5>1 5>6"),
        // The work piles up before a join, which takes one piece of it once the loop is over.
        ("Initial Merge Fork Action Join Decision ActivityFinal", "0>1 1>2 2>3 3>4 2>5 5>1 5>4 4>6"),
    ] {
        let checked = checked(&Diagram::parse(nodes, flows));
        assert_eq!((checked.verdict, kinds(&checked)), (Verdict::Ok, [FindingKind::PileUp].into()), "{nodes}");
        assert!(checked.undecided.is_empty());
    }
}

#[test]
fn work_that_is_left_before_a_join_is_a_deadlock() {
    let checked = checked(&Diagram::parse(
        "Initial Merge Fork Action Join Decision FlowFinal",
        "0>1 1>2 2>3 3>4 2>5 5>1 5>4 4>6",
    ));
    assert_eq!(kinds(&checked), [FindingKind::Deadlock, FindingKind::PileUp].into());
}

#[test]
fn a_search_that_is_cut_short_is_unknown() {
    let options = CheckOptions { reduce: false, max_states: 100, ..CheckOptions::default() };
    let checked = crate::checked(&Library::new(&[]).unwrap(), &Diagram::fork(4, 5), &options);
    assert_eq!(checked.verdict, Verdict::Unknown);
    assert_eq!(checked.undecided[0], "deadlock: the limit on states was reached (--max-states)");
}

fn checked_plantuml(body: &str) -> Checked {
    let library = Library::new(&[]).unwrap();
    let model =
        library.parse("large.puml", format!("@startuml\nstart\n{body}stop\n@enduml\n").as_bytes()).unwrap().remove(0);
    regraft::pipeline::check(&library, model, &CheckOptions::default()).unwrap()
}

fn fork_of(branch: &str, width: usize) -> String {
    format!("fork\n{}end fork\n", vec![branch; width].join("fork again\n"))
}

#[test]
fn a_deadlock_in_spawned_work_is_found_however_wide_its_join() {
    let work = fork_of("if (fine?) then\n:work;\nelse\nend\nendif\n", 30);
    let checked =
        checked_plantuml(&format!("while (more?)\nfork\n:next;\nfork again\n{work}end\nend fork\nendwhile\nend\n"));
    assert_eq!((checked.verdict, checked.findings[0].kind), (Verdict::Fault, FindingKind::Deadlock));
}

#[test]
fn many_ways_out_of_a_fork_do_not_hide_that_its_join_runs() {
    let checked = checked_plantuml(&format!(
        "repeat\n{}repeat while (again?)\n",
        fork_of("if (fine?) then\n:work;\nelse\nbreak\nendif\n", 40)
    ));
    assert!(checked.undecided.is_empty() && !kinds(&checked).contains(&FindingKind::Unreachable));
    assert!(checked.states < 50_000, "{} states", checked.states);
}

#[test]
fn a_node_with_many_inputs_and_outputs_has_a_text_of_linear_size() {
    let text_size = |width: usize| {
        let diagram = Diagram::parse(
            "Initial Decision Merge FlowFinal",
            &format!("0>1 {}{}", "1>2 ".repeat(width), "2>3 ".repeat(width)),
        );
        assert_eq!(checked(&diagram).verdict, Verdict::Ok);
        crate::mwb::translation(&Library::new(&[]).unwrap(), &diagram, "mwb").len()
    };
    assert!(text_size(1_000) < 13 * text_size(100));
}

#[test]
fn running_out_of_time_is_unknown_at_any_stage() {
    let options = CheckOptions { timeout: Some(std::time::Duration::ZERO), ..CheckOptions::default() };
    for branches in [2, 3_000] {
        let checked = crate::checked(&Library::new(&[]).unwrap(), &Diagram::fork(branches, 1), &options);
        assert!(checked.verdict == Verdict::Unknown && checked.undecided[0].contains("time limit"));
    }
}
