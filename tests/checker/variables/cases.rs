//! Models in each notation, and what is done about texts that cannot be read.

use regraft::diagnostic::{Result, Severity};
use regraft::pipeline::{CheckOptions, Checked, Library, Via, check};

const PLANTUML: &str = include_str!("../../../examples/variables/express.puml");
const RETRY: &str = include_str!("../../../examples/variables/retry.puml");
const RON: &str = include_str!("../../fixtures/variables/express.ron");
const XMI: &str = include_str!("../../fixtures/variables/express.uml");

fn check_with(text: &str, options: &CheckOptions<'_>) -> Result<Checked> {
    let library = Library::new(&[])?;
    check(&library, library.parse("model", text.as_bytes())?.remove(0), options)
}

fn checked(text: &str) -> Checked {
    check_with(text, &CheckOptions::default()).unwrap_or_else(|error| panic!("{error}"))
}

fn summary(text: &str) -> String {
    checked(text).summary()
}

fn diagram(lines: &str) -> String {
    format!("@startuml\n{}\n@enduml", lines.replace(" / ", "\n"))
}

#[test]
fn two_decisions_on_one_variable_agree() {
    for text in [PLANTUML, RON, XMI] {
        assert_eq!((summary(text).as_str(), checked(text).via), ("ok", Via::Net));
    }
    assert_eq!(summary(&PLANTUML.replace("'@variable", "'")), "fault (deadlock)");
    assert_eq!(summary(&PLANTUML.replace(":pack;", ":express := !express;")), "fault (deadlock)");
    assert_eq!(summary(&XMI.replace("#Boolean", "#String")), "fault (deadlock, ignored)");
}

#[test]
fn routes_to_pi_refuse_variables() {
    for semantics in [None, Some("paper")] {
        let error = check_with(RON, &CheckOptions { via: Some(Via::Pi), semantics, ..CheckOptions::default() });
        assert!(error.unwrap_err().message().contains("takes no variables, and the model has `express`"));
    }
    let via_pi = |lines| check_with(&diagram(lines), &CheckOptions { via: Some(Via::Pi), ..CheckOptions::default() });
    assert!(via_pi("'@variable n: 0..1 / :n++;").is_err());
    assert_eq!(via_pi("'@variable n: 0..1 / :n := any;").unwrap().summary(), "ok");
}

#[test]
fn a_case_that_no_guard_covers_is_named_with_its_values() {
    let finding = checked(RETRY).findings.remove(0);
    assert_eq!((finding.nodes[0].slip.as_str(), finding.nodes[0].line), ("uncovered", Some(9)));
    assert!(finding.nodes[0].reason.ends_with("none holds when answer = timeout"), "{finding:?}");
    assert!(finding.steps().iter().any(|step| step.ends_with("{tries = 3, answer = timeout}")), "{finding:?}");
    assert_eq!(summary(&RETRY.replace("case (declined)", "case (else)")), "ok");
}

#[test]
fn an_overflow_is_a_fault_even_if_the_activity_can_end() {
    let racing = diagram("'@variable n: 0..1 = 1 / start / fork / :n++; / fork again / stop / end fork");
    let finding = checked(&racing).findings.remove(0);
    assert_eq!((finding.kind.to_string().as_str(), finding.nodes[0].line), ("overflow", Some(5)));
    assert_eq!(summary(&XMI.replace("parcels + 2", "parcels + 3")), "fault (overflow)");
    assert_eq!(summary(&diagram("'@variable n: 0..1 / if (1/n > 0) then / :a; / endif")), "fault (overflow)");
}

#[test]
fn a_test_picks_its_branch_whatever_the_labels() {
    let never = |test: &str, no: &str| {
        let text = diagram(&format!("'@variable n: 0..3 = 2 / if {test} / :first; / else {no} / :second; / endif"));
        checked(&text).findings.iter().flat_map(|it| &it.nodes).map(|it| it.name.clone()).collect::<String>()
    };
    assert_eq!(never("(n > 1) then", ""), "second");
    assert_eq!(never("(n > 2) then (many)", "(few)"), "first");
    assert_eq!(never("(n > 1?) then (no)", "(yes)"), "first");
    assert_eq!(never("(n) is (2) then", ""), "second");
    assert_eq!(never("() then (n == 0)", "(or not)"), "first");
    assert_eq!(never("(is it late?) then (yes)", "(no)"), "");
}

#[test]
fn what_cannot_be_read_is_not_taken_to_be_constant() {
    let waiting = |declared: &str, body: &str| {
        summary(&diagram(&format!("'@variable {declared} / start / while (!paid) / :{body}; / endwhile / stop")))
    };
    assert_eq!(waiting("paid: bool = false", "remind"), "fault (livelock, unreachable)");
    assert_eq!(waiting("paid: bool = false", "paid = bank.ask()"), "ok (ignored)");
    assert_eq!(waiting("paid: bool", "remind"), "ok (ignored)");
    assert_eq!(summary(&PLANTUML.replace("express?", "express or late?")), "fault (deadlock, ignored)");
    assert_eq!(summary(&XMI.replace("parcels + 2", "count()")), "fault (deadlock, ignored)");
    assert_eq!(summary(&RON.replace("not express", "not express or late")), "fault (deadlock, ignored)");
}

#[test]
fn the_legacy_syntax_has_variables_too() {
    let text = diagram(
        "'@variable x: bool = true / (*) --> if \"x\" then / -->[true] A / --> (*) / else / -->[false] B / --> (*) / endif",
    );
    assert_eq!(checked(&text).findings[0].nodes[0].name, "B");
}

#[test]
fn a_guard_holds_back_the_data_in_a_pin_and_an_interrupt() {
    let model = |initial: bool| {
        checked(&format!(
            r#"Model(version: 1, metamodel: ["activity"], nodes: {{
                "x": ("Variable", {{"name": "x", "values": "bool", "initial": "{initial}"}}),
                "make": "Action", "out": "OutputPin", "use": "Action", "region": "Region", "end": "ActivityFinal",
            }}, edges: {{
                "1": ("out", "PinOf", "make"), "2": ("out", "ObjectFlow", "use", {{"guard": "x"}}),
                "3": ("use", "InRegion", "region"), "4": ("use", "Flow", "end", {{"guard": "!x", "interrupts": true}}),
            }})"#
        ))
    };
    let stuck = |initial| model(initial).findings.remove(0).nodes.remove(0);
    assert_eq!(
        [stuck(false), stuck(true)].map(|it| format!("{} {}", it.id, it.slip)),
        ["make uncovered", "use uncovered"]
    );
}

#[test]
fn each_call_has_its_own_variables_afresh() {
    let calls = |inherited: bool, own: &str| {
        summary(&format!(
            r#"Model(version: 1, metamodel: ["activity"], nodes: {{
                "outer": ("Variable", {{"name": "n", "values": "0..2", "initial": "0", "inherited": {inherited}}}),
                "start": "Initial", "fork": "Fork", "twice": "Merge", "call": "Call", "other": "Call", "end": "FlowFinal",
                "callee": "Activity", "inner": ("Variable", {{"name": "{own}", "values": "0..1", "initial": "0"}}),
                "count": ("Action", {{"name": "n++"}}),
            }}, edges: {{
                "1": ("start", "Flow", "fork"), "2": ("fork", "Flow", "twice"), "3": ("fork", "Flow", "twice"),
                "4": ("twice", "Flow", "call"), "5": ("fork", "Flow", "other"), "6": ("call", "Flow", "end"),
                "7": ("call", "Calls", "callee"), "8": ("other", "Calls", "callee"),
                "9": ("inner", "In", "callee"), "10": ("count", "In", "callee"),
            }})"#
        ))
    };
    assert_eq!(calls(true, "n"), "ok (pile-up)");
    assert_eq!(calls(true, "m"), "fault (overflow, pile-up)");
    assert_eq!(calls(false, "m"), "ok (pile-up, ignored)");
}

#[test]
fn bad_declarations_are_errors_with_their_line() {
    let error =
        |lines: &str| check_with(&diagram(&format!("start / {lines} / stop")), &CheckOptions::default()).unwrap_err();
    for (lines, line, message) in [
        ("'@variable n", 3, "is not a declaration"),
        ("'@variable n: int", 3, "is not a set of values"),
        ("'@variable n: 3..0", 3, "is empty"),
        ("'@variable n: 0..3 = 4", 3, "`4` is no value of `n`"),
        ("'@variable true: bool", 3, "cannot be the name"),
        ("'@variable n: 0..1000", 3, "at most 1000 values"),
        ("'@variable n: bool / '@variable n: bool", 4, "declared twice"),
    ] {
        let error = error(lines);
        assert!(error.message().contains(message) && error.span().unwrap().line() == line, "{error}");
    }
    assert_eq!(error("'@variable n: 0..999 / :n := any;").severity(), Severity::Limit);
}
