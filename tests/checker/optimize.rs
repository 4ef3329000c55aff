//! The rule set `optimize` changes no answer and no time.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use fastrand::Rng;
use rayon::prelude::*;
use regraft::diagnostic::Result;
use regraft::formats::Model;
use regraft::graph::{Element, Graph, Value};
use regraft::net::Labelled;
use regraft::pipeline::{FindingKind, Library};
use regraft::rewrite::{Run, RunOptions};

use crate::net_models::{activity, answers, parse, pnml, requirements, ron, some_steps, tangled};
use crate::{nets, seeds};

/// The rules are loaded as a user's, with every check.
static LIBRARY: LazyLock<Library> =
    LazyLock::new(|| Library::new(&[concat!(env!("CARGO_MANIFEST_DIR"), "/rules").into()]).unwrap());

fn optimized(model: &Model, params: &[(&str, &str)], seed: Option<u64>) -> Result<Model> {
    let params = params.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
    let (grammar, options) = (
        LIBRARY.grammar_for("optimize", &model.graph)?,
        RunOptions { params, seed, trace_links: true, ..RunOptions::default() },
    );
    let graph = Run::start(&grammar, model.graph.clone(), &options)?.finish(&mut |_| {})?.graph;
    Ok(Model { graph, ..model.clone() })
}

fn all(graph: &Graph, ty: &str) -> Vec<Element> {
    graph.elements_of(graph.metamodel().node_type(ty).unwrap()).collect()
}

fn number(graph: &Graph, element: Element, attribute: &str) -> i64 {
    if let Some(&Value::Int(number)) = graph.get(element, attribute) { number } else { 0 }
}

/// Returns whether the net shrank and was decided.
fn keeps_answers(before: &Model, seed: u64) -> bool {
    let mut random = Rng::with_seed(seed);
    let names = some_steps(before, &mut random);
    let (keep, requirements) = (format!("[{}]", names.join(", ")), requirements(&names, &mut random));
    let after = optimized(before, &[("keep", &keep)], random.bool().then_some(seed)).unwrap();
    let after = parse(&LIBRARY, &ron(&after));
    if after.graph.node_count() == before.graph.node_count() {
        return false;
    }
    let fair = random.u32(..3) > 0;
    let Some(old) = answers(&LIBRARY, before, &requirements, fair) else { return false };
    let Some(new) = answers(&LIBRARY, &after, &requirements, fair) else { return false };
    let context = format!("seed {seed}, fair: {fair}\n{requirements}\n{}{}", ron(before), ron(&after));
    assert_eq!(old.holds, new.holds, "{context}");
    assert!(new.kinds.is_subset(&old.kinds), "{old:?} {new:?}\n{context}");
    let may_go = BTreeSet::from([FindingKind::PileUp, FindingKind::Unreachable]);
    assert!((&old.kinds - &new.kinds).is_subset(&may_go), "{old:?} {new:?}\n{context}");
    true
}

#[test]
fn nets_of_any_shape_keep_their_answers() {
    let keeps = |&seed: &u64| keeps_answers(&parse(&LIBRARY, &tangled(seed, false)), seed);
    let shrunk = seeds(800).into_par_iter().filter(keeps).count() as u64;
    assert!(shrunk > seeds(800).end / 5, "{shrunk} shrank");
}

#[test]
fn the_nets_of_diagrams_keep_their_answers() {
    let net = |seed| parse(&LIBRARY, &pnml(&LIBRARY, &parse(&LIBRARY, &activity(seed)), false));
    let shrunk = seeds(400).into_par_iter().filter(|&seed| keeps_answers(&net(seed), seed)).count() as u64;
    assert!(shrunk > seeds(400).end / 5, "{shrunk} shrank");
}

/// Each time up to a horizon at which a run can stop, and whether it is stuck then. It tries every whole time.
fn stops(graph: &Graph) -> Option<BTreeSet<(i64, bool)>> {
    let net = Labelled::from_graph(graph).unwrap().net;
    let unit = all(graph, "Scale").first().map_or(1, |&scale| number(graph, scale, "unit"));
    let read = |it| ["earliest", "latest", "rank"].map(|name| number(graph, it, name));
    let times: Vec<_> =
        all(graph, "Transition").into_iter().map(read).map(|[a, b, rank]| (a * unit, b * unit, rank)).collect();
    let (mut stops, mut seen) = (BTreeSet::new(), HashSet::new());
    let mut stack = vec![(0, net.replay(&[]), vec![0; times.len()])];
    while let Some(state) = stack.pop() {
        if state.0 > 14 || !seen.insert(state.clone()) {
            continue;
        } else if seen.len() > 2_000 {
            return None;
        }
        let (now, tokens, clocks) = state;
        let enabled: Vec<_> = (0..times.len()).filter_map(|id| Some((id, nets::fire(&net, id, &tokens)?))).collect();
        let first_rank = enabled.iter().filter(|(id, _)| times[*id].1 == 0).map(|(id, _)| times[*id].2).min();
        if enabled.is_empty() {
            stops.insert((now, tokens.iter().zip(&net.places).any(|(&count, place)| count > 0 && place.waiting)));
        } else if enabled.iter().all(|&(id, _)| clocks[id] != times[id].1) {
            let mut later = clocks.clone();
            enabled.iter().for_each(|&(id, _)| later[id] = (clocks[id] + 1).min(times[id].0.max(times[id].1)));
            stack.push((now + 1, tokens, later));
        }
        for (id, next) in enabled {
            if clocks[id] < times[id].0 || first_rank.is_some_and(|rank| rank < times[id].2) {
                continue;
            } else if net.transitions[id].ends {
                stops.insert((now, false));
                continue;
            }
            let kept = |other| if other != id && nets::fire(&net, other, &next).is_some() { clocks[other] } else { 0 };
            let clocks = (0..times.len()).map(kept).collect();
            stack.push((now, next, clocks));
        }
    }
    Some(stops)
}

#[test]
fn timed_nets_stop_at_the_same_times() {
    let compare = |seed: u64| {
        let before = parse(&LIBRARY, &tangled(seed, true));
        let after = optimized(&before, &[], seed.is_multiple_of(2).then_some(seed)).unwrap();
        assert_eq!(stops(&before.graph)?, stops(&after.graph)?, "seed {seed}\n{}{}", ron(&before), ron(&after));
        let slow = |model: &Model| {
            all(&model.graph, "Timed").into_iter().filter(|&it| number(&model.graph, it, "latest") != 0).count()
        };
        let places = |model: &Model| all(&model.graph, "Place").len();
        Some([places(&after) < places(&before), slow(&after) < slow(&before), !all(&after.graph, "Scale").is_empty()])
    };
    let changes: Vec<[bool; 3]> = seeds(3_000).into_par_iter().filter_map(compare).collect();
    let counts = [0, 1, 2].map(|kind| changes.iter().filter(|changed| changed[kind]).count());
    assert!(
        counts[0] > changes.len() / 5 && counts[1] > changes.len() / 100 && counts[2] > changes.len() / 5,
        "{counts:?}"
    );
}

/// `start`, then `a` in 10 to 20 and `b` in 30 to 50, with this many tokens at the start.
fn line(tokens: u32, more: &str) -> Model {
    let text = format!(
        r#"Model(version: 1, metamodel: ["net"], nodes: {{
            "p": ("Place", {{"tokens": {tokens}}}), "q": "Place", "r": "Place", {more}
            "start": ("Transition", {{"name": "start", "step": true}}),
            "a": ("Timed", {{"name": "a", "step": true, "earliest": 10, "latest": 20}}),
            "b": ("Timed", {{"name": "b", "step": true, "earliest": 30, "latest": 50}}),
        }}, edges: {{
            "1": ("p", "Input", "start"), "2": ("start", "Output", "q"), "3": ("q", "Input", "a"),
            "4": ("a", "Output", "r"), "5": ("r", "Input", "b"),
        }})"#
    );
    parse(&LIBRARY, &text)
}

fn times(model: &Model) -> Vec<String> {
    let graph = &model.graph;
    let describe =
        |it| format!("{} {}..{}", graph.text(it, "name"), number(graph, it, "earliest"), number(graph, it, "latest"));
    let timed = [all(graph, "Timed"), all(graph, "Deadline")].concat().into_iter().map(describe);
    timed.chain(all(graph, "Scale").into_iter().map(|it| format!("unit {}", number(graph, it, "unit")))).collect()
}

#[test]
fn times_add_up_only_for_one_token_at_a_time() {
    let (merged, apart) = (["a + b 4..7", "unit 10"].as_slice(), ["a 1..2", "b 3..5", "unit 10"].as_slice());
    assert_eq!(times(&optimized(&line(1, ""), &[], None).unwrap()), merged);
    assert_eq!(times(&optimized(&line(2, ""), &[], None).unwrap()), apart);
    assert_eq!(times(&optimized(&line(2, ""), &[("safe", "true")], None).unwrap()), merged);
    assert_eq!(times(&optimized(&line(1, ""), &[("keep", r#"["b"]"#)], None).unwrap()), apart);
}

#[test]
fn the_divisor_covers_deadlines_and_an_earlier_scale() {
    let model = line(1, r#""d": ("Deadline", {"earliest": 15}), "s": ("Scale", {"unit": 3}),"#);
    assert_eq!(times(&optimized(&model, &[], None).unwrap()), ["a + b 8..14", " 3..-1", "unit 15"]);
}

#[test]
fn a_merged_transition_leads_back_to_its_parts() {
    let graph = optimized(&line(1, ""), &[], None).unwrap().graph;
    let parts = graph.originals(all(&graph, "Timed")[0]);
    assert_eq!(parts.into_iter().map(|part| graph.origin(part).unwrap().id.as_str()).collect::<Vec<_>>(), ["a", "b"]);
}

#[test]
fn a_place_that_is_seen_stays() {
    for place in [r#"("Place", { "seen": true })"#, r#""Presence""#, r#""Event""#, r#""Transient""#] {
        let text = ron(&line(1, "")).replace(r#""r": "Place""#, &format!(r#""r": {place}"#));
        assert_eq!(times(&optimized(&parse(&LIBRARY, &text), &[], None).unwrap()), ["a 1..2", "b 3..5", "unit 10"]);
    }
}

#[test]
fn a_name_to_keep_must_be_there() {
    let error = optimized(&line(1, ""), &[("keep", r#"["c"]"#)], None).unwrap_err();
    assert!(error.message().contains(r#"names "c""#), "{error}");
}

/// A transition is `name:inputs>outputs`, with a digit for each place, and is hidden if its name is in upper case.
/// Places 0 and 9 have a token, 8 is not `waiting`, and 7 inhibits `k`.
fn sketch(transitions: &str) -> Model {
    let place = |at| format!(r#""{at}": ("Place", {{"tokens": {}, "waiting": {}}}),"#, u32::from(at % 9 == 0), at != 8);
    let (mut nodes, mut edges) = ((0..10).map(place).collect::<String>(), vec![r#""7", "Inhibits", "k""#.to_owned()]);
    for transition in transitions.split(' ') {
        let [name, inputs, outputs] = transition.split([':', '>']).collect::<Vec<_>>()[..] else {
            panic!("{transition}")
        };
        let step = name == name.to_lowercase();
        nodes.push_str(&format!(r#""{name}": ("Transition", {{"name": "{name}", "step": {step}}}),"#));
        edges.extend(inputs.chars().map(|at| format!(r#""{at}", "Input", "{name}""#)));
        edges.extend(outputs.chars().map(|at| format!(r#""{name}", "Output", "{at}""#)));
    }
    let edges = String::from_iter(edges.iter().enumerate().map(|(id, edge)| format!(r#""e{id}": ({edge}),"#)));
    parse(&LIBRARY, &format!(r#"Model(version: 1, metamodel: ["net"], nodes: {{{nodes}}}, edges: {{{edges}}})"#))
}

/// Random formulas seldom tell these apart. Each fails, and would hold with `a` and `b` merged.
#[test]
fn a_sequence_stays_where_a_requirement_could_tell() {
    for (transitions, keep, requirement) in [
        ("a:09>1 b:1>8 c:83> k:4>", r#"["a"]"#, "a U FINAL"),
        ("a:0>1 b:1>2 k:2>", r#"["k"]"#, "INITIAL U k"),
        ("a:0>1 b:1>7 c:7> k:9>9", r#"["a", "k"]"#, "a U !k"),
        // A fair run can hold `b` back until `u` has lost its other token.
        ("a:09>19 b:1>2 u:29>5 v:2>0 w:9>4 x:4>9 k:5>", r#"["k"]"#, "F k"),
        // The hidden `H` is part of the step `b`.
        ("a:0>1 b:1>2 H:2>3 k:3>", r#"["a", "k"]"#, "a U k"),
    ] {
        let before = sketch(transitions);
        let after = parse(&LIBRARY, &ron(&optimized(&before, &[("keep", keep)], None).unwrap()));
        for model in [before, after] {
            assert_eq!(answers(&LIBRARY, &model, requirement, true).unwrap().holds, [Some(false)], "{transitions}");
        }
    }
}

#[test]
fn times_add_up_in_a_loop_with_one_token() {
    let text = ron(&line(1, "")).replace(r#""5": ("#, r#""6": ("b", "Output", "q"), "5": ("#);
    assert_eq!(times(&optimized(&parse(&LIBRARY, &text), &[], None).unwrap()), ["a + b 4..7", "unit 10"]);
}
