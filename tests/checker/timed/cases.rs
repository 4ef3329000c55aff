//! Times and workflows in each notation, with answers that were worked out on paper.

use regraft::diagnostic::{Result, Source};
use regraft::logic::Requirement;
use regraft::pipeline::{CheckOptions, Checked, Library, Via, check};

const XMI: &str = include_str!("../../fixtures/timed.uml");
const BILLING: &str = include_str!("../../../examples/workflow/billing.puml");

fn check_with(text: &str, options: &CheckOptions<'_>) -> Result<Checked> {
    let library = Library::new(&[])?;
    check(&library, library.parse("model", text.as_bytes())?.remove(0), options)
}

fn words(checked: Result<Checked>) -> String {
    let checked = checked.unwrap_or_else(|error| panic!("{error}"));
    let time = |time: Option<i64>| time.map_or("*".to_owned(), |time| time.to_string());
    let times = checked.completion.iter().map(|it| format!(" {}..{}", time(it.best.time), time(it.worst.time)));
    [checked.summary(), times.collect()].concat()
}

fn timed(text: &str) -> String {
    words(check_with(text, &CheckOptions::default()))
}

fn workflow(text: &str) -> String {
    words(check_with(text, &CheckOptions { semantics: Some("workflow"), ..CheckOptions::default() }))
}

fn answers(text: &str, semantics: Option<&str>, fair: bool, formulas: &str) -> Vec<bool> {
    let requirements = &Requirement::parse_all(&Source::new("test", formulas)).unwrap();
    let checked = check_with(text, &CheckOptions { semantics, fair, requirements, ..CheckOptions::default() }).unwrap();
    assert_eq!(checked.requirements.len(), requirements.len(), "{:?}", checked.misfits);
    checked.requirements.iter().map(|judged| judged.holds.unwrap()).collect()
}

fn diagram(lines: &str) -> String {
    format!("@startuml\n{}\n@enduml", lines.replace(" | ", "\n"))
}

fn model(nodes: &str, edges: &str) -> String {
    let edge = |(id, edge): (usize, &str)| format!(r#""e{id}": ({edge})"#);
    let edges: Vec<String> = edges.split(" | ").enumerate().map(edge).collect();
    format!(r#"Model(version: 1, metamodel: ["activity"], nodes: {{{nodes}}}, edges: {{{}}})"#, edges.join(", "))
        .replace('\'', "\"")
}

#[test]
fn stereotypes_and_constraints_give_times_units_priorities_and_a_deadline() {
    assert_eq!(timed(XMI), "ok 13..23");
    assert_eq!(timed(&XMI.replace(r#"level="1""#, r#"level="3""#)), "fault (violation) 13..33");
    assert_eq!(timed(&XMI.replace("H:resource", "H:other")), "ok 13..20");
    assert_eq!(timed(&XMI.replace(r#"maxTime="23""#, r#"minTime="14""#)), "fault (violation) 13..23");
    assert_eq!(timed(&XMI.replace(r#"cycles="3""#, r#"cycles="3" time="2""#)), "ok 12..22");
    assert_eq!(timed(&XMI.replace(r#" constrainedElement="filter""#, "")), "ok 13..13");
}

#[test]
fn what_cannot_be_read_may_take_any_time() {
    assert_eq!(timed(&XMI.replace(r#"cycles="3""#, r#"time="3 ms""#)), "fault (violation, ignored) 10..*");
    assert_eq!(timed(&XMI.replace(r#" isRelative="true""#, "")), "fault (violation) 3..*");
    assert_eq!(
        timed(&XMI.replace(r#"D:priority xmi:id="s3""#, r#"D:async xmi:id="s3""#)),
        "fault (violation, ignored) 13..33"
    );
}

#[test]
fn the_size_of_a_constant_costs_nothing() {
    let race = |time: u64| {
        let text = diagram(&format!(
            "start | fork | '@time 0..{time} | :a; | '@time 3..* | :b; | fork again | repeat | '@time {time} | :c; | repeat while () | end fork"
        ));
        check_with(&text, &CheckOptions::default()).unwrap().states
    };
    assert_eq!([race(86_400), race(1_000_000_000_000)], [race(5); 2]);
    let options = CheckOptions { semantics: Some("workflow"), ..CheckOptions::default() };
    let billing = |time: &str| check_with(&BILLING.replace("14", time), &options).unwrap().states;
    assert_eq!(billing("86400"), billing("5"));
}

#[test]
fn a_wide_fork_of_ranges_gets_its_times_from_the_extremes() {
    let branch = |at: usize| format!("'@time 1..{} | :a{at}; | '@time {at}..50 | :b{at};", at + 2);
    let text = diagram(&format!(
        "start | fork | {} | end fork | stop",
        (0..40).map(branch).collect::<Vec<_>>().join(" | fork again | ")
    ));
    assert_eq!(timed(&text), "ok 40..91");
    assert_eq!(answers(&text, None, true, "FINAL within 91; FINAL within 90"), [true, false]);
}

#[test]
fn the_limit_on_memory_holds_within_one_state() {
    let branches = vec!["'@time 1..9 | :a;"; 600].join(" | fork again | ");
    let options = CheckOptions { max_states: 10_000, ..CheckOptions::default() };
    let checked = check_with(&diagram(&format!("start | fork | {branches} | end fork | stop")), &options).unwrap();
    assert!(checked.summary() == "ok" && checked.completion.is_none() && checked.states < 100, "{}", checked.states);
}

#[test]
fn a_timeout_interrupts_and_the_unit_comes_back() {
    let race = |work: &str| {
        model(
            &format!(
                "'t': ('Timing', {{'units': 1}}), 's': 'Initial', 'r': 'Region', 'work': ('Action', {{'time': '{work}'}}),
                'late': ('Timer', {{'name': 'after(5)'}}), 'undo': ('Action', {{'time': '100'}}), 'end': 'ActivityFinal'"
            ),
            "'s', 'Flow', 'work' | 'work', 'InRegion', 'r' | 'late', 'InRegion', 'r' | 'work', 'Flow', 'end' \
             | 'late', 'Flow', 'undo', {'interrupts': true} | 'undo', 'Flow', 'end'",
        )
    };
    assert_eq!(timed(&race("2..4")), "ok (unreachable) 2..4");
    assert_eq!(timed(&race("2..9")), "ok 2..105");
    assert_eq!(timed(&race("6..9")), "ok (unreachable) 105..105");
}

#[test]
fn a_call_lasts_while_its_contents_wait_for_a_unit() {
    let text = model(
        "'t': ('Timing', {'units': 1}), 's': 'Initial', 'f': 'Fork', 'long': ('Action', {'time': '7'}), 'call': 'Call', 'sub': 'Activity',
         'in': 'InputParameter', 'inner': ('Action', {'time': '2'}), 'after': ('Action', {'time': '1', 'unit': 'own'})",
        "'s', 'Flow', 'f' | 'f', 'Flow', 'long', {'priority': 0} | 'f', 'Flow', 'call', {'priority': 1} | 'call', 'Flow', 'after' \
         | 'call', 'Calls', 'sub' | 'in', 'In', 'sub' | 'inner', 'In', 'sub' | 'in', 'ObjectFlow', 'inner'",
    );
    assert_eq!(timed(&text), "ok 10..10");
}

#[test]
fn a_running_action_keeps_its_clock_when_a_variable_changes() {
    let text =
        "'@variable n: 0..2 = 0 | start | fork | '@time 5 | :n++; | fork again | '@time 3 | :n := 1; | end fork | stop";
    assert_eq!(timed(&diagram(text)), "ok 5..5");
    assert_eq!(
        answers(&diagram(text), None, true, "n == 2 within 5; n == 2 within 4; n == 1 leads to FINAL within 2"),
        [true, false, true]
    );
    assert_eq!(timed(&diagram(&text.replace("n := 1", "n := 2"))), "fault (overflow)");
}

#[test]
fn a_loop_that_takes_no_time_stops_the_clock() {
    let polling = |time: &str| {
        timed(&diagram(&format!(
            "'@variable done: bool = false | start | fork | while (!done) | {time}:poll; | endwhile | fork again | '@time 5 | :done := true; | end fork | stop"
        )))
    };
    assert_eq!((polling("").as_str(), polling("'@time 2 | ").as_str()), ("fault (livelock, unreachable)", "ok 6..6"));
}

#[test]
fn an_event_holds_once_it_has_come() {
    let text = diagram("start | :order< | '@time 2 | :pack; | :invoice> | stop");
    let formulas = "order leads to invoice within 2; IN(order) leads to invoice within 99; order precedes pack; EF (stable & IN(order)); EF (stable & FINAL)";
    assert_eq!(answers(&text, None, true, formulas), [true, false, true, true, true]);
}

#[test]
fn routes_with_no_time_refuse_it_unless_it_is_left_out() {
    for semantics in [None, Some("paper")] {
        let mut options = CheckOptions { via: Some(Via::Pi), semantics, ..CheckOptions::default() };
        assert!(check_with(XMI, &options).unwrap_err().message().contains("`--param time=false`"));
        options.run.params.push(("time".into(), "false".into()));
        assert_eq!(words(check_with(XMI, &options)), "ok");
    }
}

#[test]
fn bad_times_are_errors_with_their_line() {
    for (lines, line, message) in [
        ("'@time 5 s | :a;", 4, "`5 s` is no time"),
        ("'@time 5..2 | :a;", 4, "is empty"),
        ("'@time 1000000000001 | :a;", 4, "at most"),
        ("'@time 1 | '@time 2 | :a;", 4, "given twice"),
        (":a; | '@time 1", 4, "no action follows"),
        ("'@time 1 | if (x) then | :a; | endif", 3, "no action follows"),
        ("'@units 0 | :a;", 3, "no value for `@units`"),
        ("'@priority high | :a;", 3, "no value for `@priority`"),
        ("'@deadline soon | :a;", 3, "`soon` is no time"),
    ] {
        let error = check_with(&diagram(&format!("start | {lines} | stop")), &CheckOptions::default()).unwrap_err();
        assert!(error.message().contains(message) && error.span().unwrap().line() == line, "{}", error.render(false));
    }
}

#[test]
fn a_workflow_with_a_loop_a_timeout_and_data_ends_only_under_fairness() {
    assert_eq!([true, false].map(|fair| answers(BILLING, Some("workflow"), fair, "F G FINAL")[0]), [true, false]);
    let formulas = "payment precedes ship; G (payment -> !stable); G (stable & ship -> paid); wait for payment leads to !wait for payment within 14; \
                    wait for payment leads to !wait for payment within 13; G F stable";
    assert_eq!(answers(BILLING, Some("workflow"), true, formulas), [true, true, true, true, false, true]);
}

#[test]
fn a_sent_event_lasts_for_one_step() {
    let text = |before: &str| {
        diagram(&format!(
            "start | fork | :work; | -> / done; | fork again | {before}:wait; | -> done; | :go on; | end fork | stop"
        ))
    };
    let sender = |text: String| text.replace("-> / done;", "-> / done;\n:rest;");
    assert_eq!(workflow(&sender(text(""))), "ok");
    assert_eq!(workflow(&sender(text(":other work; | "))), "fault (deadlock)");
    assert_eq!(workflow(&diagram("start | fork | :done> | fork again | :done< | end fork | stop")), "ok");
}

#[test]
fn writers_of_one_variable_take_turns_and_a_condition_changes_by_itself() {
    let text = diagram(
        "'@variable x: bool = false | start | fork | :x := true; | fork again | :x := false; | fork again | :other; | end fork | stop",
    );
    let formulas =
        r#"not together "x := true", "x := false"; not together "x := true", other; EF (FINAL & x); EF (FINAL & !x)"#;
    assert_eq!(answers(&text, Some("workflow"), true, formulas), [true, false, true, true]);
    let waiting = diagram("'@variable in_stock: bool = false | start | :wait; | -> [in_stock]; | :ship; | stop");
    assert_eq!(
        answers(&waiting, Some("workflow"), true, "F ship; in_stock precedes ship; EF (stable & wait)"),
        [true; 3]
    );
}

#[test]
fn the_workflow_reading_names_what_it_lacks() {
    let error = |text: &str| {
        check_with(text, &CheckOptions { semantics: Some("workflow"), ..CheckOptions::default() }).unwrap_err()
    };
    assert!(
        error(&model("'r': 'Region', 'a': 'Action'", "'a', 'InRegion', 'r'"))
            .message()
            .contains("no interruptible region")
    );
    assert!(error(&diagram("start | fork | fork again | end merge | stop")).message().contains("two tokens"));
    assert!(
        error(&diagram("'@variable n: 0..1 | start | :wait; | -> pay / n := 1; | stop"))
            .message()
            .contains("no assignment")
    );
    assert_eq!(workflow(&diagram("start | :a; | -> after(5); | :b; | stop")), "ok (ignored)");
}

#[test]
fn a_choice_in_a_workflow_does_not_look_at_the_join_after_it() {
    let optional =
        diagram("start | fork | :b; | fork again | if (needed?) then | :c; | endif | fork again | end fork | stop");
    assert_eq!(
        (workflow(&optional).as_str(), answers(&optional, Some("workflow"), true, "F c; F FINAL")),
        ("ok", vec![false, true])
    );
    let starved = model(
        "'s': 'Initial', 'd': 'Decision', 'a': 'Action', 'j': 'Join', 'e': 'ActivityFinal'",
        "'s', 'Flow', 'd' | 'd', 'Flow', 'j' | 'd', 'Flow', 'e' | 'a', 'Flow', 'j' | 'd', 'Flow', 'j' | 'j', 'Flow', 'e'",
    );
    assert_eq!(workflow(&starved), "fault (deadlock, unreachable)");
}

#[test]
fn rows_and_loops_of_control_nodes_stay_small() {
    let row = format!("start | {}stop", "if (x) then | :a; | endif | ".repeat(200));
    assert_eq!(workflow(&diagram(&row)), "ok");
    assert_eq!(workflow(&diagram("start | while (more) | if (x) then | :a; | endif | endwhile | stop")), "ok");
}

#[test]
fn times_of_sends_and_accepts_and_guards_in_labels_count_in_a_workflow() {
    let signal = diagram("start | fork | '@time 20 | :go> | fork again | '@time 1 | :go< | end fork | stop");
    assert_eq!([workflow(&signal), timed(&signal)], ["ok 21..21"; 2]);
    let waiting = |label: &str| {
        workflow(&diagram(&format!("'@variable n: 0..3 = 0 | start | :n := 1; | :wait; | -> {label}; | stop")))
    };
    assert_eq!(
        ["when(n > 2)", "when(n == 1)", "n is big"].map(waiting),
        ["fault (deadlock, unreachable)", "ok", "ok (ignored)"]
    );
    assert_eq!(waiting("pay[n == 2]/thanks"), "fault (livelock, unreachable)");
}

#[test]
fn a_deadline_is_read_however_it_is_written_and_asks_for_an_end() {
    let with = |line: &str| timed(&diagram(&format!("{line} | start | '@Time=10 | :a; | stop")));
    assert_eq!(
        ["'@deadline: 5", "'@deadlin 5", "'@author me"].map(with),
        ["fault (violation) 10..10", "ok (ignored) 10..10", "ok 10..10"]
    );
    let endless = model(
        "'t': ('Timing', {'deadline': '5'}), 's': 'Initial', 'm': 'Merge', 'a': ('Action', {'time': '1'})",
        "'s', 'Flow', 'm' | 'm', 'Flow', 'a' | 'a', 'Flow', 'm'",
    );
    assert_eq!(timed(&endless), "fault (livelock)");
}

#[test]
fn a_timer_that_listens_does_come() {
    let text = model(
        "'t': ('Timer', {'time': '7'}), 'w': ('Action', {'time': '2'}), 'e': 'ActivityFinal'",
        "'t', 'Flow', 'w' | 'w', 'Flow', 'e'",
    );
    assert_eq!(timed(&text), "ok 9..9");
}

#[test]
fn what_time_rules_out_is_blamed_on_it() {
    let slips = |lines: &str| {
        let findings = check_with(&diagram(lines), &CheckOptions::default()).unwrap().findings;
        findings
            .iter()
            .map(|finding| format!("{} {}", finding.nodes[0].name, finding.nodes[0].slip))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        slips("start | fork | '@time 1 | :a; | stop | fork again | '@time 2 | :b; | :c; | end fork | stop"),
        ["b timed-out"]
    );
    let polling = "'@variable x: bool = false | start | fork | while (!x) | :poll; | endwhile | fork again | '@time 5 | :x := true; | end fork | stop";
    assert!(slips(polling)[0].ends_with("timed-out"));
    assert!(slips("start | '@time 1 | :a; | stop | :b;")[0].ends_with("no-input"));
}
