//! `regraft compare`, and its cases in experiments.

use serde_json::json;

use crate::{Desk, assert_snapshot};

const ORDER: &str = "examples/order/order.uml";

fn diagram(name: &str, statements: &str) -> String {
    format!("@startuml {name}\nstart\n{}\nstop\n@enduml\n", statements.replace(", ", "\n"))
}

fn desk_with(diagrams: &[(&str, &str)]) -> Desk {
    let desk = Desk::new();
    diagrams.iter().for_each(|(name, statements)| desk.write(&format!("{name}.puml"), diagram(name, statements)));
    desk
}

fn transcripts(desk: &Desk, commands: &[&str]) -> String {
    let run = |command: &&str| {
        let command = command.replace("ORDER", ORDER);
        format!("$ regraft {command}\n{}\n", desk.run(&command).transcript())
    };
    commands.iter().map(run).collect()
}

#[test]
fn each_kind_of_difference_is_put_into_words() {
    let desk = desk_with(&[
        ("three", ":x;, switch (s), case (1), :a;, case (2), :b;, case (3), :c;, endswitch"),
        ("nested", ":x;, if (s) then, :a;, elseif (t) then, :b;, else, :c;, endif"),
        ("fork", "fork, :a;, fork again, :b;, end fork"),
        ("either", "if (s) then, :a;, :b;, else, :b;, :a;, endif"),
        ("named", ":pack  the\\nbox;, :ship;"),
        ("unnamed", ":pack the box;, :;"),
        ("escape", ":pack the box;, :\u{1b}[2J;"),
    ]);
    let commands = [
        "compare ORDER examples/order/order.puml",
        "compare ORDER examples/order/order-stuck.uml",
        "compare ORDER examples/order/order-out-of-stock.puml",
        "compare fork.puml either.puml",
        "compare three.puml nested.puml",
        "compare unnamed.puml named.puml",
        "compare escape.puml named.puml",
        "compare examples/order/two-choices.ron --rules examples/experiments/choice --semantics by-readiness",
    ];
    assert_snapshot("compare", &transcripts(&desk, &commands));
}

#[test]
fn json_has_the_run_and_the_sides() {
    let desk = Desk::new();
    let stuck = desk.run(&format!("compare examples/order/order-stuck.uml {ORDER} --format json")).json();
    let steps = ["receiveorder", "fillorder", "sendinvoice", "delliverorder", "(end)"];
    assert_eq!(stuck["difference"], json!({ "side": "right", "kind": "sequence", "shortest": true, "steps": steps }));
    assert_eq!(stuck["right"], json!({ "file": ORDER, "id": "_order", "name": "Order", "via": "pi", "states": 6 }));

    let [late, early] = ["late", "early"].map(|when| format!("examples/experiments/equivalence/decide-{when}.puml"));
    assert_eq!(
        desk.run(&format!("compare {late} {early} --format json")).json()["difference"],
        json!({ "side": "right", "kind": "commitment", "steps": [], "can": [], "cannot": [["inspect", "refund"]] })
    );
    let same = desk.run(&format!("compare {ORDER} --semantics paper --format json")).json();
    assert_eq!((&same["verdict"], same.get("difference"), &same["errors"]), (&json!("same"), None, &json!([])));
    let missing = desk.run(&format!("compare {ORDER} missing.uml --format json"));
    assert_eq!((missing.status, &missing.json()["errors"][0]["file"]), (2, &json!("missing.uml")));
}

#[test]
fn flags_pick_the_two_sides() {
    let desk = Desk::new();
    desk.write("both.puml", [diagram("One", ":a;"), diagram("Two", ":b;")].concat());
    desk.write("one.puml", diagram("One", ":a;"));
    let meet = "examples/experiments/implicit-join/parallel-meet.ron";
    let status = |arguments: &str| desk.run(&format!("compare {}", arguments.replace("MEET", meet))).status;
    assert_eq!(status("both.puml one.puml --only One"), 0);
    assert_eq!(status("both.puml one.puml --only Two --only One"), 1);
    assert_eq!(status("both.puml --only One --only Two"), 1);
    assert_eq!(status("MEET --semantics informal"), 1);
    assert_eq!(status("MEET MEET --semantics informal"), 0);
    assert_eq!(status("MEET MEET --semantics informal --semantics mwb"), 1);
    assert_eq!(status("MEET --semantics net --semantics informal --via net"), 1);

    desk.write("own/rules.ron", r#"Grammar(version: 1, name: "own", extends: "ad2pi", params: { "mine": 1 })"#);
    assert_eq!(status("MEET --rules own --semantics own --param mine=2"), 0);
    assert_eq!(status("MEET --rules own --semantics own --param nobodys=2"), 2);
}

#[test]
fn the_rules_and_the_metamodel_say_what_is_seen() {
    let desk = Desk::new();
    desk.run("rules copy ad2pi");
    let unchanged = desk.run(&format!("compare {ORDER} --rules ad2pi"));
    assert_eq!((unchanged.status, unchanged.stderr.as_str()), (0, ""));
    desk.edit("ad2pi/rules.ron", "bar_outputs(outputs))", "one_of(outputs))");
    desk.run("rules copy activity");
    desk.edit("activity/metamodel.ron", r#"noun: "fork""#, r#"noun: "fork", observable: true"#);
    let mut text = transcripts(&desk, &["compare ORDER --rules ad2pi", "compare ORDER --rules activity"]);
    desk.edit("activity/metamodel.ron", "observable: true", "observable: false");
    text.push_str(&transcripts(&desk, &["compare ORDER ORDER --rules activity"]));
    assert_snapshot("compare_rules", &text);
}

#[test]
fn limits_give_unknown_unless_a_difference_lies_within_them() {
    let spawning = |rest| format!("repeat, fork, :work;, end, fork again, :next;, {rest}end fork, repeat while (more)");
    let desk = desk_with(&[("spawn", &spawning("")), ("logged", &spawning(":log;, "))]);
    let recursive = r#"Model(version: 1, metamodel: ["activity"],
        nodes: { "first": "Call", "round": "Activity", "step": ("Action", { "name": "step" }), "again": "Call" },
        edges: { "a": ("first", "Calls", "round"), "b": ("again", "Calls", "round"), "c": ("step", "In", "round"),
            "d": ("again", "In", "round"), "e": ("step", "Flow", "again") })"#;
    desk.write("recursive.ron", recursive);
    desk.write("loop.puml", "@startuml\nstart\nlabel top\n:step;\ngoto top\n@enduml\n");
    desk.write("twice.puml", diagram("twice", ":step;, :step;"));
    let commands = [
        "compare spawn.puml spawn.puml --max-states 20000",
        "compare spawn.puml logged.puml",
        "compare recursive.ron loop.puml",
        "compare recursive.ron twice.puml",
        "compare ORDER ORDER --max-states 3",
        "compare ORDER ORDER --timeout 0",
    ];
    assert_snapshot("compare_limits", &transcripts(&desk, &commands));
}

#[test]
fn mistakes_get_a_hint() {
    let desk = Desk::new();
    desk.write("both.puml", [diagram("One", ":a;"), diagram("Two", ":b;")].concat());
    let case = |fields| format!(r#"Cases(version: 1, cases: [Case(name: "c", models: ["../both.puml"], {fields})])"#);
    desk.write("keeps/cases.ron", case(r#"compare: ["paper"], keep: [Text]"#));
    desk.write("stray/cases.ron", case(r#"check: ["mwb"], against: "../both.puml""#));
    let commands = [
        "compare ORDER",
        "compare ORDER both.puml",
        "compare both.puml --only One --only Tow",
        "compare ORDER --semantics mwb --semantics paper --semantics informal",
        "test keeps",
        "test stray",
    ];
    assert_snapshot("compare_mistakes", &transcripts(&desk, &commands));
}

#[test]
fn a_case_pairs_behaviours_by_name_and_notices_a_change() {
    let desk = Desk::new();
    desk.write("lab/old.puml", [diagram("One", ":a;"), diagram("Two", ":b;")].concat());
    desk.write("lab/new.puml", [diagram("Two", ":b;"), diagram("One", ":a;")].concat());
    let case =
        r#"Case(name: "c", models: ["new.puml"], against: "old.puml", compare: ["mwb"], keep: [Verdict, Trace])"#;
    desk.write("lab/cases.ron", format!("Cases(version: 1, cases: [{case}])"));
    assert_eq!([desk.run("test lab --accept").status, desk.run("test lab").status], [0, 0]);
    desk.edit("lab/new.puml", ":a;", ":a;\n:c;");
    assert_snapshot("compare_case", &transcripts(&desk, &["test lab"]));
}
