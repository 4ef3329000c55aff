//! The shipped matcher against a naive one, on random grammars.

mod control;
mod generate;
mod naive;
mod native;
mod spec;

use std::sync::Arc;

use regraft::diagnostic::Source;
use regraft::graph::{Element, Graph, Metamodel};
use regraft::rewrite::{Grammar, GrammarFile, Helpers, Match, Run, RunOptions};

use self::naive::{Found, Naive};
use self::spec::{METAMODEL, Spec};

const STEPS: usize = 40;

fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..usual * std::env::var("REGRAFT_EFFORT").map_or(1, |effort| effort.parse().unwrap())
}

fn compile(spec: &Spec, metamodel: &Arc<Metamodel>) -> Grammar {
    let source = Source::new("random.ron", spec.to_ron());
    let grammar =
        GrammarFile::parse(&source).and_then(|file| Grammar::compile(&[file], metamodel, &Helpers::default()));
    grammar.unwrap_or_else(|error| panic!("{error}\n{}", source.text()))
}

fn graph_of(naive: &Naive, metamodel: &Arc<Metamodel>) -> Graph {
    let mut graph = Graph::new(metamodel);
    let nodes: Vec<_> =
        naive.nodes.iter().map(|node| graph.add_node(metamodel.find(node.ty).unwrap()).unwrap()).collect();
    nodes.iter().zip(&naive.nodes).for_each(|(&id, node)| graph.set(id, "v", node.value).unwrap());
    for edge in &naive.edges {
        let id = graph.add_edge(nodes[edge.ends[0]], metamodel.find(edge.ty).unwrap(), nodes[edge.ends[1]]).unwrap();
        graph.set(id, "v", edge.value).unwrap();
    }
    graph
}

fn index(element: Element) -> usize {
    match element {
        Element::Node(node) => node.index(),
        Element::Edge(edge) => edge.index(),
    }
}

fn as_found(found: &Match<'_>) -> Found {
    (found.rule().to_owned(), found.bindings().map(|(label, element)| (label.to_owned(), index(element))).collect())
}

/// The same text as `Naive::dump`, by way of the edge lists.
fn dump(graph: &Graph) -> String {
    let mut text = String::new();
    for node in graph.nodes() {
        text.push_str(&format!("{} {} {}:", node.index(), graph.declaration(node).name, graph.get(node, "v").unwrap()));
        for direction in [regraft::graph::Direction::Out, regraft::graph::Direction::In] {
            for edge in graph.all_edges_at(node, direction) {
                let (ty, far) = (&graph.declaration(edge).name, graph.end(edge, direction.reverse()).index());
                text.push_str(&format!(" {} {ty} {} {far},", edge.index(), graph.get(edge, "v").unwrap()));
            }
            text.push(';');
        }
        text.push('\n');
    }
    text
}

fn links(graph: &Graph) -> Vec<String> {
    graph
        .elements()
        .map(|element| format!("{element} {:?} {:?}", graph.trace_links(element), graph.values(element)))
        .collect()
}

#[test]
fn both_make_the_same_applications_in_the_same_order() {
    let metamodel = Metamodel::parse(&Source::new("metamodel.ron", METAMODEL)).unwrap();
    let mut applications = 0;
    for seed in seeds(2_000) {
        let (spec, mut naive) = generate::case(seed);
        let grammar = compile(&spec, &metamodel);
        let mut run = Run::start(&grammar, graph_of(&naive, &metamodel), &RunOptions::default()).unwrap();
        for step in 0..STEPS {
            let context = || format!("seed {seed}, step {step}\n{}\n{}", spec.to_ron(), naive.dump());
            let expected = naive.matches(&spec);
            let found = run.next_match().unwrap();
            assert_eq!(found.as_ref().map(as_found).as_ref(), expected.first(), "{}", context());
            // Now and then another match, as a user would pick it, which the agenda must survive.
            let pick = if step % 5 == 4 { seed as usize % expected.len().max(1) } else { 0 };
            let all = if step % 5 == 4 { run.matches().unwrap() } else { found.into_iter().collect() };
            if step % 5 == 4 {
                assert_eq!(all.iter().map(as_found).collect::<Vec<_>>(), expected, "{}", context());
            }
            let Some(chosen) = all.get(pick) else { break };
            run.apply(chosen).unwrap();
            naive.apply(&spec, &expected[pick]);
            assert_eq!(dump(run.graph()), naive.dump(), "seed {seed}, step {step}\n{}", spec.to_ron());
            assert_eq!(run.emitted().text(), naive.emitted, "seed {seed}, step {step}\n{}", spec.to_ron());
            applications += 1;
            if naive.size() > 50 {
                break;
            }
        }
    }
    assert!(applications > 12_000, "only {applications} applications: the grammars test too little");
}

#[test]
fn rollback_restores_everything_and_the_run_repeats() {
    let metamodel = Metamodel::parse(&Source::new("metamodel.ron", METAMODEL)).unwrap();
    let options = RunOptions { trace_links: true, ..RunOptions::default() };
    for seed in seeds(600) {
        let (spec, naive) = generate::case(seed);
        let grammar = compile(&spec, &metamodel);
        let mut run = Run::start(&grammar, graph_of(&naive, &metamodel), &options).unwrap();
        let go_on = |run: &mut Run<'_>, steps: u64| {
            let mut applied = Vec::new();
            while (applied.len() as u64) < steps
                && run.graph().edge_count() + run.graph().node_count() < 40
                && let Some(found) = run.next_match().unwrap()
            {
                run.apply(&found).unwrap();
                applied.push(as_found(&found));
            }
            (applied, dump(run.graph()), links(run.graph()), run.emitted())
        };
        go_on(&mut run, seed % 4);
        let (before, checkpoint) = (go_on(&mut run, 0), run.checkpoint());
        let first = go_on(&mut run, 10);
        run.rollback(&checkpoint);
        assert_eq!(go_on(&mut run, 0), before, "seed {seed}");
        assert_eq!(go_on(&mut run, 10), first, "seed {seed}");
        run.rollback(&checkpoint);
        assert_eq!(go_on(&mut run, 10), first, "seed {seed}, the second time");
    }
}
