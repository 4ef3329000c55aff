//! Explanations and repairs: each usual slip, random diagrams, and other people's models.

#[allow(dead_code, reason = "the checker's tests use the rest")]
#[path = "../checker/diagram.rs"]
mod diagram;
mod elements;
mod explanations;
mod shared;

use rayon::prelude::*;
use regraft::formats::Draft;
use regraft::pipeline::{CheckOptions, Checked, FindingKind, Level, Library, Repaired, Verdict, check, repair};

use self::diagram::{Diagram, Kind};

fn draft(diagram: &Diagram) -> Draft {
    Draft::new("random.uml", diagram.to_xmi().into())
}

fn checked(library: &Library, draft: &Draft, options: &CheckOptions<'_>) -> Checked {
    let model = library.parse(&draft.name, &draft.bytes).unwrap().remove(0);
    check(library, model, options).unwrap_or_else(|error| panic!("{error}"))
}

fn repaired(library: &Library, mut draft: Draft, options: &CheckOptions<'_>) -> (Repaired, Draft) {
    let model = library.parse(&draft.name, &draft.bytes).unwrap().remove(0);
    (repair(library, &mut draft, 0, &model, options).unwrap_or_else(|error| panic!("{error}")), draft)
}

/// The rules that were kept, each with its node, and then what a new check finds.
fn outcome(nodes: &str, flows: &str, options: &CheckOptions<'_>) -> String {
    let library = Library::new(&[]).unwrap();
    let (result, draft) = repaired(&library, draft(&Diagram::parse(nodes, flows)), options);
    let rules: String = result.repairs.iter().map(|repair| format!("{} {}, ", repair.rule, repair.node.id)).collect();
    format!("{rules}{}", checked(&library, &draft, options).summary())
}

#[test]
fn each_usual_slip_has_its_repair() {
    for (nodes, flows, expected) in [
        ("Initial Action Decision ActivityFinal", "0>1 1>2 2>1 2>3", "merge_all_inputs n1, ok"),
        ("Initial Action Decision FlowFinal", "0>1 1>2 2>1 2>3 1>3", "merge_all_inputs n1, ok (pile-up)"),
        ("Initial Action ActivityFinal", "0>1 1?1 1?2", "merge_all_inputs n1, ok"),
        ("Initial Decision Action Action ActivityFinal", "0>1 1>2 1>3 2>3 3>4", "merge_all_inputs n3, ok"),
        ("Initial Decision Action Join ActivityFinal", "0>1 1>2 1>3 2>3 3>4", "join_to_merge n3, ok"),
        ("Initial Decision Action Fork FlowFinal", "0>1 1>2 1>3 2>3 3>4 3>4", "merge_all_inputs n3, ok"),
        ("Initial Action Decision ActivityFinal", "0>1 1>2 2>0 2>3", "merge_after_initial n0, ok"),
        ("Initial Fork Action Merge ActivityFinal", "0>1 1>2 1>3 2>3 3>4", "merge_to_join n3, ok"),
        ("Initial Fork Decision FlowFinal FlowFinal", "0>1 1>2 1>2 2>3 2>4", "join_before_decision n2, ok"),
        ("Initial Action ActivityFinal", "0>1", "connect_loose_ends n1, ok"),
        ("Initial Fork Action Action ActivityFinal", "0>1 1>2 1>3", "end_the_flow n2, connect_loose_ends n3, ok"),
        ("Initial Decision Action ActivityFinal", "0>1 1>2 1>3", "end_the_flow n2, ok"),
    ] {
        assert_eq!(outcome(nodes, flows, &CheckOptions::default()), expected, "{nodes}: {flows}");
    }
}

#[test]
fn parallel_flows_are_not_merged() {
    for (nodes, flows, expected) in [
        // (a or b) and c
        ("Initial Fork Decision Action ActivityFinal", "0>1 1>2 2>3 2>3 1>3 3>4", "merge_alternatives n3, ok"),
        // (a or b) and (c or d or e)
        (
            "Initial Fork Decision Decision Join ActivityFinal",
            "0>1 1>2 1>3 2>4 2>4 3>4 3>4 3>4 4>5",
            "merge_alternatives n4, ok",
        ),
        // (a and b) or c, with either branch first
        ("Initial Decision Fork Action ActivityFinal", "0>1 1>2 1>3 2>3 2>3 3>4", "join_then_merge n3, ok"),
        ("Initial Decision Fork Action ActivityFinal", "0>1 1>3 1>2 2>3 2>3 3>4", "join_then_merge n3, ok"),
        // (a and b) or once more
        ("Initial Fork Action Decision ActivityFinal", "0>1 1>2 1>2 2>3 3>2 3>4", "join_then_merge n2, ok"),
    ] {
        assert_eq!(outcome(nodes, flows, &CheckOptions::default()), expected, "{nodes}: {flows}");
    }
}

#[test]
fn a_repair_that_brings_in_a_fault_is_not_kept() {
    for (nodes, flows, expected) in [
        // A merge would pile up tokens when the branch does not end early.
        ("Initial Fork Decision FlowFinal Join ActivityFinal", "0>1 1>2 2>3 2>4 1>4 4>5", "fault (deadlock)"),
        // A join would wait for the branch that does.
        ("Initial Fork Decision FlowFinal Merge FlowFinal", "0>1 1>2 2>3 2>4 1>4 4>5", "ok (pile-up)"),
        // A merge would make it a loop with no way out.
        ("Initial Action Action FlowFinal", "0>1 1>2 2>1", "fault (deadlock, unreachable)"),
    ] {
        assert_eq!(outcome(nodes, flows, &CheckOptions::default()), expected, "{nodes}: {flows}");
    }
}

#[test]
fn a_fault_that_another_was_hiding_is_repaired_next() {
    let nodes = "Initial Action Decision Decision Join Decision Action ActivityFinal";
    assert_eq!(
        outcome(nodes, "0>1 1>2 2>1 2>3 3>4 3>4 4>5 5>6 5>7", &CheckOptions::default()),
        "merge_all_inputs n1, join_to_merge n4, end_the_flow n6, ok"
    );
}

#[test]
fn an_unknown_is_no_repair() {
    let (nodes, flows) =
        ("Initial Action Decision Fork Action Action Join FlowFinal", "0>1 1>2 2>1 2>3 3>4 3>5 4>6 5>6 6>7");
    let limited = |max_states| CheckOptions { reduce: false, max_states, ..CheckOptions::default() };
    assert_eq!(outcome(nodes, flows, &limited(8)), "fault (deadlock, unreachable)");
    assert_eq!(outcome(nodes, flows, &limited(1_000)), "merge_all_inputs n1, ok");
}

fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..usual * std::env::var("REGRAFT_EFFORT").map_or(1, |effort| effort.parse().unwrap())
}

#[test]
fn a_sound_diagram_is_restored_after_any_one_slip() {
    let (library, options) = (Library::new(&[]).unwrap(), CheckOptions::default());
    let is_repaired = |seed: u64| {
        let mut diagram = Diagram::nested(seed, 16);
        let gathers = |&node: &usize| matches!(diagram.nodes[node], Kind::Merge | Kind::Join);
        let mut random = fastrand::Rng::with_seed(seed);
        let Some(node) = random.choice((0..diagram.nodes.len()).filter(gathers).collect::<Vec<_>>()) else {
            return false;
        };
        diagram.nodes[node] = match diagram.nodes[node] {
            Kind::Join => Kind::Merge,
            _ => [Kind::Action, Kind::Join][random.usize(..2)],
        };
        let (result, after) = repaired(&library, draft(&diagram), &options);
        assert_eq!(checked(&library, &after, &options).summary(), "ok", "{diagram:?}\n{result:?}");
        let at: Vec<_> = result.repairs.iter().map(|repair| diagram::index(&repair.node.id)).collect();
        assert_eq!(at, [node], "{diagram:?}\n{result:?}");
        true
    };
    assert!(seeds(150).into_par_iter().filter(|&seed| is_repaired(seed)).count() > 100);
}

/// Returns whether anything was repaired.
fn repair_does_no_harm(library: &Library, diagram: &Diagram) -> bool {
    let options = CheckOptions { max_states: 20_000, ..CheckOptions::default() };
    let (before, (result, draft_after)) =
        (checked(library, &draft(diagram), &options), repaired(library, draft(diagram), &options));
    let after = checked(library, &draft_after, &options);
    let context = format!("{diagram:?}\n{result:?}\n{after:?}");
    assert_eq!((result.before, result.unwritten.len()), (before.verdict, 0), "{context}");
    if result.repairs.is_empty() {
        assert_eq!(draft_after.bytes, draft(diagram).bytes, "{context}");
        return false;
    }
    assert!(
        after.verdict == Verdict::Ok || (before.verdict, after.verdict) == (Verdict::Fault, Verdict::Fault),
        "{context}"
    );
    let named = |checked: &Checked, wanted: &dyn Fn(FindingKind, Level) -> bool| -> Vec<String> {
        let findings = checked.findings.iter().filter(|finding| wanted(finding.kind, finding.level));
        findings.flat_map(|finding| finding.nodes.iter().map(|node| node.id.clone())).collect()
    };
    let stuck = named(&after, &|kind, _| kind == FindingKind::Deadlock);
    assert!(stuck.iter().all(|id| !id.starts_with("_regraft")), "a new node is stuck\n{context}");
    let last = result.repairs.last().unwrap();
    assert!(!named(&after, &|kind, _| kind == last.kind).contains(&last.node.id), "{context}");
    if result.repairs.iter().all(|repair| repair.kind == FindingKind::PileUp) {
        let old = named(&before, &|_, level| level == Level::Fault);
        assert!(named(&after, &|_, level| level == Level::Fault).iter().all(|id| old.contains(id)), "{context}");
    }
    let (again, same) = repaired(library, draft_after.clone(), &options);
    assert!(again.repairs.is_empty() && same.bytes == draft_after.bytes, "a second run finds more\n{context}");
    assert_eq!(repaired(library, draft(diagram), &options).1.bytes, draft_after.bytes, "{context}");
    true
}

#[test]
fn random_diagrams_get_no_worse() {
    let library = Library::new(&[]).unwrap();
    for make in [Diagram::with_slips, Diagram::tangled] {
        assert!(seeds(150).into_par_iter().filter(|&seed| repair_does_no_harm(&library, &make(seed))).count() > 20);
    }
}
