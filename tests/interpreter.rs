//! The two larger examples: the interpreter of activities, and classes to SQL.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use regraft::diagnostic::Result;
use regraft::formats;
use regraft::graph::{Direction, Graph, NodeId};
use regraft::pipeline::Library;
use regraft::rewrite::{Outcome, RunOptions};

const SUM: &str = include_str!("../examples/activity-interpreter/sum.xmi");
const SUM_INPUT: &str = include_str!("../examples/activity-interpreter/sum_input.xmi");
const SHOP: &str = include_str!("../examples/class2sql/start.ron");

fn run(example: &str, files: &[(&str, &str)]) -> Result<Outcome> {
    let mut library = Library::new(&[])?;
    let rules = library.open(&Path::new("examples").join(example))?;
    let grammar = library.grammar(&rules)?;
    let files: Vec<_> = files.iter().map(|(name, text)| (*name, text.as_bytes())).collect();
    let model = formats::read_together(&files, &|_| Ok(Arc::clone(grammar.metamodel())))?.remove(0);
    grammar.run(model.graph, &RunOptions::default())
}

fn interpret(files: &[(&str, &str)]) -> Result<Outcome> {
    run("activity-interpreter", files)
}

fn printed(outcome: Result<Outcome>) -> String {
    outcome.unwrap_or_else(|error| panic!("{error}")).emitted.text().to_owned()
}

fn failure(outcome: Result<Outcome>) -> String {
    outcome.map(drop).unwrap_err().to_string()
}

/// The executed nodes, and the variables' values.
fn parts(text: &str) -> (Vec<&str>, Vec<&str>) {
    text.lines().partition(|line| !line.contains(" = "))
}

/// Replays the nodes, each of which must find its tokens. A decision's token may take any of its flows.
fn assert_follows_flows(graph: &Graph, executed: &[&str]) {
    let ty = |name| graph.metamodel().any_type(name).unwrap();
    let flows = |node, end| graph.edges_at(node, ty(end), Direction::In).map(|edge| graph.source(edge));
    let place = |flow| {
        let source = graph.target(graph.edges_at(flow, ty("source"), Direction::Out).next().unwrap());
        if graph.is_a(source, ty("DecisionNode")) { source } else { flow }
    };
    let nodes = graph.nodes().filter(|&node| graph.is_a(node, ty("ActivityNode")));
    let by_name: HashMap<_, _> = nodes.map(|node| (graph.text(node, "name"), node)).collect();
    let mut tokens = HashMap::<NodeId, u32>::new();
    for name in executed {
        let node = by_name[name];
        let mut take =
            |flow| tokens.get_mut(&place(flow)).filter(|count| **count > 0).map(|count| *count -= 1).is_some();
        let is_enabled = match graph.is_a(node, ty("EagerNode")) {
            true => flows(node, "target").any(&mut take),
            false => flows(node, "target").all(&mut take),
        };
        assert!(is_enabled, "{name} ran too early");
        let mut places: Vec<_> = flows(node, "source").map(place).collect();
        places.dedup();
        places.into_iter().for_each(|place| *tokens.entry(place).or_default() += 1);
    }
}

#[test]
fn the_example_loops_forks_and_joins() {
    // The input alone is enough, since it refers to the activity.
    let outcome = interpret(&[("examples/activity-interpreter/sum_input.xmi", SUM_INPUT)]);
    let outcome = outcome.unwrap_or_else(|error| panic!("{error}"));
    let (executed, values) = parts(outcome.emitted.text());
    assert_eq!(executed.join(" "), format!("start {}split double test both end", "again add enough ".repeat(3)));
    assert_eq!(values, ["one = 1", "i = 3", "sum = 12", "done = true", "more = false"]);
    assert_follows_flows(&outcome.graph, &executed);
}

#[test]
fn a_final_node_stops_the_other_branches() {
    let early = SUM.replace(r#"source="split" target="double""#, r#"source="split" target="end""#);
    let text = printed(interpret(&[("a", &early), ("b", SUM_INPUT)]));
    assert!(parts(&text).0.ends_with(&["split", "end"]), "{text}");
}

#[test]
fn an_activity_that_cannot_go_on_says_why() {
    assert!(failure(interpret(&[("a", SUM)])).contains("n has no first value"));
    let slips = [
        (r#"guard="done""#, r#"guard="more""#, "no guard of enough is true"),
        (r#"operand2="one""#, r#"operand2="done""#, "wrong types"),
    ];
    for (right, wrong, message) in slips {
        assert!(failure(interpret(&[("a", &SUM.replace(right, wrong)), ("b", SUM_INPUT)])).contains(message));
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_contest_models_give_the_published_results() {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/corpus/ttc2015");
    let file = |name: String| std::fs::read_to_string(corpus.join(format!("moliz__moliz.ttc2015__test{name}"))).ok();
    let large = ["1", "2", "3_1", "3_2"].map(|variant| format!("performance_variant{variant}"));
    for name in (1..=6).map(|number| number.to_string()).chain(large) {
        let model = file(format!("{name}.xmi")).unwrap();
        let input = file(format!("{name}_input.xmi")).or_else(|| file(format!("{name}_false_input.xmi")));
        let mut files = vec![("model.xmi", model.as_str())];
        files.extend(input.as_deref().map(|input| ("input.xmi", input)));
        let started = Instant::now();
        let outcome = interpret(&files).unwrap_or_else(|error| panic!("{error}"));
        println!("{name}: {:?}", started.elapsed());

        let published = file(format!("{name}.txt")).unwrap();
        let ((mut executed, values), (mut expected, expected_values)) =
            (parts(outcome.emitted.text()), parts(&published));
        assert_follows_flows(&outcome.graph, &executed);
        executed.sort_unstable();
        expected.sort_unstable();
        assert_eq!((executed, values), (expected, expected_values), "{name}");
    }

    // No result is published for this input.
    let (model, input) = (file("6.xmi".into()).unwrap(), file("6_true_input.xmi".into()).unwrap());
    let outcome = interpret(&[("model.xmi", &model), ("input.xmi", &input)]).unwrap();
    let (executed, values) = parts(outcome.emitted.text());
    assert_follows_flows(&outcome.graph, &executed);
    assert_eq!((executed.len(), values), (13, vec!["notinternal = false"]));
}

#[test]
fn classes_become_tables() {
    let schema = printed(run("class2sql", &[("shop.ron", SHOP)]));
    insta::with_settings!({
        snapshot_path => "../snapshots/formats", prepend_module_to_snapshot => false, omit_expression => true,
    }, {
        insta::assert_snapshot!("shop_schema", schema);
    });
}

#[test]
fn classes_without_a_schema_are_refused() {
    let slips = [
        (r#""Product""#, r#""ORDER""#, r#""ORDER" twice"#),
        (r#""name": "paid""#, r#""name": "ID""#, r#""Order"."ID" twice"#),
        (r#""Product""#, r#""sqlite_master""#, "reserves"),
        (r#""is":"#, r#""back": ("person", "Extends", "customer"), "is":"#, "Class `Person`"),
    ];
    for (right, wrong, message) in slips {
        let error = failure(run("class2sql", &[("shop.ron", &SHOP.replace(right, wrong))]));
        assert!(error.contains(message), "{error}");
    }
}
