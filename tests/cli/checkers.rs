//! `check --via` with other checkers. A script that prints MWB's recorded output stands in for the program.

#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;

use crate::{Desk, assert_snapshot};

fn with_script(body: &str) -> Desk {
    let desk = Desk::new();
    desk.copy("tests/fixtures/mwb", "recorded");
    desk.write("a tool", format!("#!/bin/sh\ncd \"$(dirname \"$0\")\"\n{body}\n"));
    std::fs::set_permissions(desk.path("a tool"), PermissionsExt::from_mode(0o755)).unwrap();
    desk
}

fn check(desk: &Desk, arguments: &str) -> crate::Ran {
    desk.run(&format!("check examples/order/{arguments} --tool 'mwb=./a tool'"))
}

#[test]
fn the_dead_term_names_the_stuck_nodes() {
    let desk = with_script("cat recorded/two-choices.txt");
    let ran = check(&desk, "two-choices.ron --via mwb,net -o stuck.svg");
    assert_snapshot("via_mwb", &ran.transcript());
    assert!(desk.read("stuck.svg").contains(">stuck<"));
    let recorded = desk.read("recorded/two-choices.txt");
    let stuck = regraft::checkers::mwb::stuck_agents(
        &recorded,
        &desk.run("translate examples/order/two-choices.ron --to mwb").stdout,
    );
    assert_eq!(Vec::from_iter(stuck), ["Deliver_by_courier", "Deliver_by_post"]);
    let dead_end =
        check(&with_script("cat recorded/order-stuck.txt"), "order-stuck.uml --via mwb --format json").json();
    assert_eq!(dead_end["results"][0]["findings"][0]["nodes"][0]["name"], "delliverorder");
}

#[test]
fn only_a_clear_answer_is_ok() {
    let status = |body: &str| check(&with_script(body), "order.uml --via mwb").status;
    let bodies = [
        "cat recorded/order.txt",
        "cat recorded/repaired.txt",
        "echo MWB",
        "exit 1",
        "head -c 9 recorded/two-choices.txt",
    ];
    assert_eq!(bodies.map(status), [0, 3, 3, 3, 3]);
}

#[test]
fn a_disagreement_is_an_error() {
    for (recorded, model) in [("order", "order-stuck.uml"), ("order-stuck", "order.uml")] {
        let ran = check(&with_script(&format!("cat recorded/{recorded}.txt")), &format!("{model} --via net,mwb"));
        assert!(ran.status == 2 && ran.stderr.contains("disagree on deadlock"), "{}", ran.transcript());
    }
}

#[test]
fn a_timeout_ends_the_children_too_and_leaves_no_folder() {
    let desk = with_script("echo \"$OLDPWD\" > folder\nmkfifo alive\nsleep 600 > alive &\ncat alive");
    let ran = check(&desk, "order.uml --via mwb --timeout 3");
    assert!(ran.status == 3 && ran.stdout.contains("deadlock: mwb: the time limit"), "{}", ran.transcript());
    assert!(!std::path::Path::new(desk.read("folder").trim()).exists());
    // With a writer left, reading the pipe would wait for it.
    let pipe = std::fs::OpenOptions::new().read(true).write(true).open(desk.path("alive")).unwrap();
    let reader = std::fs::File::open(desk.path("alive")).unwrap();
    drop(pipe);
    assert_eq!(std::io::read_to_string(reader).unwrap(), "");
}

#[test]
fn mistakes_are_named() {
    let (desk, mut transcript) = (Desk::new(), String::new());
    for arguments in [
        "check examples/order/order.uml --via spin --tool spin=./nowhere",
        "check examples/order/order.uml --via spin --tool spinn=spin",
        "check examples/order/order.uml --via mwb --require 'F FINAL'",
        "fix examples/order/order.uml --via nusmv",
        "translate examples/order/order.uml --to mwb --require 'F FINAL'",
        "translate examples/requirements/shop.puml --to smv --require 'AG EG ship'",
        "translate examples/time/alarm.puml --to smv --require 'X FINAL'",
    ] {
        transcript += &format!("$ regraft {arguments}\n{}\n", desk.run(arguments).transcript());
    }
    assert_snapshot("checker_mistakes", &transcript);
}
