//! Gives scripts a function written in Rust: `cargo run --example host_function`.

use std::sync::Arc;

use regraft::diagnostic::{Result, Source};
use regraft::graph::{Graph, Metamodel};
use regraft::rewrite::{Grammar, GrammarFile, Helpers, RunOptions};
use regraft::rhai::{FuncRegistration, Module};

const METAMODEL: &str =
    r#"Metamodel(version: 1, name: "numbers", nodes: { "Number": (attributes: { "value": Int }) })"#;

const RULES: &str = r#"Grammar(
    version: 1,
    name: "primes",
    rules: [Rule(
        name: "drop_composite",
        lhs: (nodes: { "n": "Number" }, when: "!is_prime(n.value)"),
        dangling: Delete,
        rhs: (delete: ["n"]),
    )],
)"#;

fn main() -> Result<()> {
    let mut functions = Module::new();
    FuncRegistration::new("is_prime").set_into_module(&mut functions, |n: i64| n > 1 && (2..n).all(|d| n % d != 0));
    let helpers = Helpers { modules: vec![Arc::new(functions)], ..Helpers::default() };

    let metamodel = Metamodel::parse(&Source::new("metamodel", METAMODEL))?;
    let grammar = Grammar::compile(&[GrammarFile::parse(&Source::new("rules", RULES))?], &metamodel, &helpers)?;

    let mut graph = Graph::new(&metamodel);
    for value in 1..=20 {
        let number = graph.add_node(metamodel.node_type("Number")?)?;
        graph.set(number, "value", value)?;
    }
    let graph = grammar.run(graph, &RunOptions::default())?.graph;
    let primes: Vec<String> = graph.nodes().filter_map(|node| Some(graph.get(node, "value")?.to_string())).collect();
    println!("{}", primes.join(" "));
    assert_eq!(primes.join(" "), "2 3 5 7 11 13 17 19");
    Ok(())
}

#[test]
fn it_runs() {
    main().unwrap();
}
