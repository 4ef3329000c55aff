//! `check --require`.

use crate::{Desk, assert_snapshot};

const SHOP: &str = "check examples/requirements/shop.puml";

fn answers(desk: &Desk, command: &str) -> Vec<Option<bool>> {
    let json = desk.run(&format!("{command} --format json")).json();
    let results = json["results"].as_array().unwrap().iter();
    results.flat_map(|result| result["requirements"].as_array().unwrap()).map(|it| it["holds"].as_bool()).collect()
}

#[test]
fn a_file_gives_verdicts_a_witness_and_a_counterexample() {
    let desk = Desk::new();
    let ran = desk.run(&format!("{SHOP} --require examples/requirements/shop.tl -o shop.svg -o shop.html"));
    assert_snapshot("requirements", &ran.transcript());
    assert!(desk.read("shop.svg").contains("last step") && desk.read("shop.html").contains("Every order is shipped"));
}

#[test]
fn a_loop_ends_only_under_fairness() {
    let (desk, command) = (Desk::new(), format!("{SHOP} --require 'F G FINAL' --require 'AF FINAL'"));
    assert_eq!(answers(&desk, &command), [Some(true); 2]);
    assert_eq!(answers(&desk, &format!("{command} --unfair")), [Some(false); 2]);
}

#[test]
fn fairness_does_not_choose_the_value_that_a_step_finds() {
    let desk = Desk::new();
    let body = "fork\nrepeat\n:x := !x;\nrepeat while (!y)\nfork again\nrepeat\n:y := x;\nrepeat while (!y)\nend fork";
    desk.write(
        "race.puml",
        format!("@startuml\n'@variable x: bool = false\n'@variable y: bool = false\nstart\n{body}\nstop\n@enduml"),
    );
    assert_eq!(answers(&desk, "check race.puml --require 'F y; AG EF y'"), [Some(false), Some(true)]);
}

#[test]
fn a_requirement_must_hold_from_every_start() {
    let formulas =
        "EF post; express | EF post; INITIAL & (express | !express); G (express -> G express); G (express -> !post)";
    let found = answers(&Desk::new(), &format!("check examples/variables/express.puml --require '{formulas}'"));
    assert_eq!(found, [false, true, true, true, true].map(Some));
}

#[test]
fn a_call_runs_while_its_contents_do() {
    let desk = Desk::new();
    let nodes = r#""s": ("Initial", {}), "box": ("Structured", {"name": "box"}), "a": ("Action", {"name": "a"}),
        "b": ("Action", {"name": "b"}), "e": ("ActivityFinal", {})"#;
    let edges =
        r#""1": ("s", "Flow", "box"), "2": ("box", "Flow", "b"), "3": ("b", "Flow", "e"), "4": ("a", "In", "box")"#;
    desk.write(
        "box.ron",
        format!(r#"Model(version: 1, metamodel: ["activity"], nodes: {{{nodes}}}, edges: {{{edges}}})"#),
    );
    assert_eq!(
        answers(
            &desk,
            "check box.ron --require 'F a; G (a -> box); not together box, b; F G box; G (box -> box U b); G (a -> X b)'"
        ),
        [true, true, true, false, true, true].map(Some)
    );
}

#[test]
fn mistakes_and_empty_promises_are_named() {
    let (desk, mut transcript) = (Desk::new(), String::new());
    let formulas = [
        "F shipp",
        "never ship & never apologise",
        "F ship #2",
        "G !(1 / 0 == 1) // no value",
        "F ship & F nothing",
        "G (ship ->",
        "AG F ship",
        "F piad == true",
        "F Shopp :: ship",
        "",
        "ship & apologise leads to FINAL",
    ];
    for formula in formulas {
        transcript += &desk.run(&format!("{SHOP} --require '{formula}'")).transcript();
    }
    transcript += &desk.run(&format!("{SHOP} --require TRUE --via pi")).transcript();
    assert_snapshot("requirement_mistakes", &transcript);
}

#[test]
fn a_name_that_can_never_run_is_refused() {
    let desk = Desk::new();
    desk.write("lanes.puml", "@startuml\n|Clerk|\nstart\n:a;\nstop\n@enduml");
    let nodes = r#""c": ("Call", {"name": "c"}), "Sub": ("Activity", {"name": "Sub"}), "a": ("Action", {"name": "a"})"#;
    let edges = r#""1": ("c", "Calls", "Sub"), "2": ("a", "In", "Sub")"#;
    desk.write(
        "call.ron",
        format!(r#"Model(version: 1, metamodel: ["activity"], nodes: {{{nodes}}}, edges: {{{edges}}})"#),
    );
    for (arguments, hint) in
        [("lanes.puml --require 'never Clerk'", "a node in it"), ("call.ron --require 'never Sub'", "a call of it")]
    {
        let ran = desk.run(&format!("check {arguments}"));
        assert!(ran.status == 2 && ran.stderr.contains(hint), "{}", ran.transcript());
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_models_of_uml_vt_get_their_answers() {
    let desk = Desk::new();
    desk.copy("../shared/corpus/activity/papyrus/agentlab__UML-VT__Simple_Model_model", "simple");
    desk.copy("../shared/corpus/activity/papyrus/agentlab__UML-VT__Infusion_Pump_model", "pump");
    assert_eq!(answers(&desk, "check simple --require 'AF Activity1 :: Action2 :: ActionB'"), [Some(false)]);
    assert_eq!(answers(&desk, "check simple --require 'AF Activity2 :: ActionB'"), [Some(true)]);
    assert_eq!(answers(&desk, "check pump --require examples/requirements/infusion-pump.tl"), [Some(true); 4]);
}
