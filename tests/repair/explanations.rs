//! Which node gets the blame, and for what.

use regraft::pipeline::{CheckOptions, Finding, FindingKind, Library, Via};

use crate::diagram::Diagram;
use crate::{checked, draft, seeds};

/// Each node with its slip and the nodes that it points to, for the findings of one kind.
fn blame(diagram: &Diagram, kind: FindingKind, via: Via) -> String {
    let checked = checked(
        &Library::new(&[]).unwrap(),
        &draft(diagram),
        &CheckOptions { via: Some(via), ..CheckOptions::default() },
    );
    let slips = |finding: &Finding| {
        let nodes = finding.nodes.iter().filter(|node| !node.slip.is_empty()).map(|node| {
            format!("{} {}{}", node.id, node.slip, node.see.iter().map(|it| format!(" {}", it.id)).collect::<String>())
        });
        nodes.collect::<Vec<_>>().join(", ")
    };
    let mut findings: Vec<_> = checked.findings.iter().filter(|it| it.kind == kind && !it.follows).map(slips).collect();
    findings.sort();
    findings.join("; ")
}

fn assert_blame(kind: FindingKind, cases: &[(&str, &str, &str)]) {
    for &(nodes, flows, expected) in cases {
        for via in [Via::Pi, Via::Net] {
            assert_eq!(blame(&Diagram::parse(nodes, flows), kind, via), expected, "via {via}: {nodes}: {flows}");
        }
    }
}

#[test]
fn a_deadlock_is_traced_to_its_cause() {
    assert_blame(
        FindingKind::Deadlock,
        &[
            ("Initial Decision Action Action Join FlowFinal", "0>1 1>2 1>3 2>4 3>4 4>5", "n4 alternatives n1"),
            ("Initial Action Action Decision FlowFinal", "0>1 1>2 2>3 3>1 3>4", "n1 loop n3"),
            ("Initial Fork Decision FlowFinal Action Join", "0>1 1>2 2>3 2>4 4>5 1>5", "n5 branch-skipped n2"),
            ("Initial Fork Action Join", "0>1 1?2 2>3 1>3", "n3 branch-skipped n1"),
            ("Initial Fork Action Join", "0>3 1>2 2>3", "n3 fed-by-nothing n1"),
            ("Initial Decision Action ActivityFinal", "0>1 1>2 1>3", "n2 dead-end"),
            ("Initial Decision FlowFinal", "0>1 1>0 1>2", "n0 into-initial"),
            ("Initial Fork Merge Join Decision FlowFinal", "0>1 1>2 2>3 1>3 3>4 4>2 4>5", "n3 used-up"),
            ("Initial Fork Action Action", "0>1 1>2 1>3 2>3 3>2", "n2 mutual-wait n3, n3 downstream n2"),
            // The choice that was merged again is not the one to blame.
            (
                "Initial Fork Decision FlowFinal Decision Merge Join",
                "0>1 1>2 2>3 2>4 4>5 4>5 5>6 1>6",
                "n6 branch-skipped n2",
            ),
        ],
    );
}

#[test]
fn causes_come_before_the_nodes_that_wait_for_them() {
    let nodes = "Join Initial Fork Action Decision Action Decision FlowFinal";
    let flows = "1>2 2>0 2>3 3>4 4>3 4>0 2>5 5>6 6>5 6>0 0>7";
    assert_blame(FindingKind::Deadlock, &[(nodes, flows, "n3 loop n4, n5 loop n6, n0 downstream n3")]);
}

#[test]
fn a_pile_up_is_blamed_where_it_starts() {
    assert_blame(
        FindingKind::PileUp,
        &[
            (
                "Initial Fork Merge Action Decision Merge FlowFinal",
                "0>1 1>2 1>2 2>3 3>4 4>5 4>5 5>6",
                "n2 parallel-merge",
            ),
            ("Initial Merge Fork Decision Action FlowFinal", "0>1 1>2 2>3 3>1 3>5 2>4 4>5", "n2 spawns"),
        ],
    );
}

#[test]
fn only_the_first_unreachable_nodes_get_a_reason() {
    assert_blame(
        FindingKind::Unreachable,
        &[
            ("Initial FlowFinal Action Join", "0>1 3>2", "n3 no-input, n2 downstream"),
            ("Initial FlowFinal Action", "0>1 1>2", "n2 after-final"),
            ("Initial FlowFinal Action Action", "0>1 2>3 3>2", "n2 cut-off, n3 downstream"),
            (
                "Initial Fork ActivityFinal Decision Join Action",
                "0>1 1>2 1>3 3>4 3>4 4>5",
                "n4 never-all, n5 downstream",
            ),
            ("Initial Action Action", "0>1 1>2 2>1", ""),
        ],
    );
}

#[test]
fn every_deadlock_has_a_cause_and_every_cause_a_reason() {
    let library = Library::new(&[]).unwrap();
    for diagram in seeds(100).flat_map(|seed| [Diagram::with_slips(seed), Diagram::tangled(seed)]) {
        let options = CheckOptions { via: Some(Via::Net), max_states: 20_000, ..CheckOptions::default() };
        for finding in checked(&library, &draft(&diagram), &options).findings {
            let is_explained = |all: bool| match all {
                true => finding.nodes.iter().all(|node| node.follows || !node.reason.is_empty()),
                false => finding.nodes.iter().any(|node| !node.follows && !node.reason.is_empty()),
            };
            let names_each = matches!(finding.kind, FindingKind::Deadlock | FindingKind::Unreachable);
            assert!(
                finding.follows || is_explained(false) && (!names_each || is_explained(true)),
                "{diagram:?}\n{finding:?}"
            );
        }
    }
}
