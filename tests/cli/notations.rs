//! `translate` to the notations of other checkers.

use crate::{Desk, assert_snapshot};

/// Between them they have plain control flow, variables, requirements, times and ranks.
const EXAMPLES: [(&str, &str); 6] = [
    ("order", "order/order.uml"),
    ("retry", "variables/retry.puml"),
    ("shop", "requirements/shop.puml --require examples/requirements/shop.tl"),
    ("alarm", "time/alarm.puml --require 'FINAL within 12'"),
    ("billing", "workflow/billing.puml --semantics workflow"),
    ("claim", "nets/claim.pnml"),
];

fn assert_snapshots(notation: &str) {
    let desk = Desk::new();
    for (name, arguments) in EXAMPLES {
        let arguments = arguments.split(" --require").next().filter(|_| notation == "pnml").unwrap_or(arguments);
        let ran = desk.run(&format!("translate examples/{arguments} --to {notation}"));
        assert_snapshot(&format!("{notation}_{name}"), &ran.transcript());
    }
}

#[test]
fn pnml() {
    assert_snapshots("pnml");
}

#[test]
fn smv() {
    assert_snapshots("smv");
}

#[test]
fn promela() {
    assert_snapshots("promela");
}

#[test]
fn pes() {
    assert_snapshots("pes");
}

#[test]
fn uppaal() {
    assert_snapshots("uppaal");
}
