//! Expressions that are evaluated natively against the same ones in Rhai.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use regraft::diagnostic::Source;
use regraft::graph::{Graph, Metamodel};
use regraft::rewrite::{Grammar, GrammarFile, Helpers, RunOptions};

const METAMODEL: &str = r#"Metamodel(version: 1, name: "m", nodes: { "N": (
    attributes: { "i": Int, "big": Int, "least": Int, "b": Bool, "s": Text, "f": Float },
    defaults: { "i": 7, "big": 9223372036854775807, "least": -9223372036854775808, "b": true, "s": "b", "f": 7.0 },
) })"#;

fn expression() -> impl Strategy<Value = String> {
    let leaves = [
        "n.i", "n.i", "n.big", "n.least", "n.b", "n.s", "n.f", "params.p", "vars.v", "0", "(-1)", "2", "false",
        r#""a""#,
    ];
    let operators = ["+", "-", "*", "/", "%", "==", "!=", "<", "<=", ">", ">=", "&&", "||"];
    prop::sample::select(leaves.to_vec()).prop_map(str::to_owned).prop_recursive(2, 6, 2, move |inner| {
        prop_oneof![
            5 => (inner.clone(), prop::sample::select(operators.to_vec()), inner.clone()).prop_map(|(a, operator, b)| format!("({a} {operator} {b})")),
            1 => (prop::sample::select(vec!["!", "-"]), inner).prop_map(|(operator, a)| format!("({operator}{a})")),
        ]
    })
}

/// What a rule with this field does to a node; None for an error.
fn effect(field: &str) -> Option<String> {
    let metamodel = Metamodel::parse(&Source::new("metamodel.ron", METAMODEL)).unwrap();
    let text = format!(
        r#"Grammar(version: 1, name: "g", params: {{ "p": -3 }}, vars: {{ "v": 7 }}, rules: [Rule(name: "r", once: [], {field})])"#
    );
    let grammar = Grammar::compile(
        &[GrammarFile::parse(&Source::new("rules.ron", text)).unwrap()],
        &metamodel,
        &Helpers::default(),
    )
    .ok()?;
    let mut graph = Graph::new(&metamodel);
    let node = graph.add_node(metamodel.find("N").unwrap()).unwrap();
    let outcome = grammar.run(graph, &RunOptions::default()).ok()?;
    Some(format!(
        "{:?} {:?}",
        outcome.applications,
        ["i", "b", "s"].map(|attribute| outcome.graph.get(node, attribute).cloned())
    ))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn native_evaluation_means_what_rhai_means(native in expression()) {
        // A statement before it keeps the whole from being evaluated natively.
        let in_rhai = format!("let value = {native}; value");
        for attribute in ["i", "b", "s"] {
            let set = |code: &str| effect(&format!(r#"lhs: (nodes: {{ "n": "N" }}), rhs: (set: {{ "n.{attribute}": {code:?} }})"#));
            prop_assert_eq!(set(&native), set(&in_rhai));
        }
        // A condition may be ruled out by a later operand of `&&` before an earlier one can fail.
        let when = |code: &str| effect(&format!(r#"lhs: (nodes: {{ "n": "N" }}, when: {code:?})"#));
        let (fast, slow) = (when(&native), when(&in_rhai));
        prop_assert!(fast == slow || slow.is_none() && native.contains("&&") && fast == when("false"), "{fast:?} and {slow:?}");
    }
}
