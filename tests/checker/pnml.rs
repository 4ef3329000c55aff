//! PNML that we write reads back the same, and one from another tool ends as the manual says.

use std::collections::BTreeSet;

use fastrand::Rng;
use rayon::prelude::*;
use regraft::formats::Model;
use regraft::graph::Element;
use regraft::net::{Labelled, Net};
use regraft::pipeline::{FindingKind, Library};

use crate::net_models::{activity, answers, parse, pnml, requirements, some_steps, tangled};
use crate::{nets, seeds};

/// Every element with its type and its attributes, apart from ids and order. Nodes must differ in these.
fn contents(model: &Model) -> Vec<String> {
    let graph = &model.graph;
    let own = |it: Element| format!("{} {:?}", graph.declaration(it).name, graph.values(it));
    let edge = |it| format!("{} {} {}", own(graph.source(it).into()), own(it.into()), own(graph.target(it).into()));
    let mut lines: Vec<String> = graph.nodes().map(|it| own(it.into())).chain(graph.edges().map(edge)).collect();
    lines.sort();
    lines
}

#[test]
fn random_nets_read_back_the_same() {
    let library = Library::new(&[]).unwrap();
    seeds(400).into_par_iter().for_each(|seed| {
        let model = parse(&library, &tangled(seed, seed % 4 < 2));
        let back = parse(&library, &pnml(&library, &model, seed.is_multiple_of(2)));
        assert_eq!((contents(&back), back.ignored.len()), (contents(&model), 0));
    });
}

#[test]
fn every_type_and_attribute_reads_back_whatever_its_text() {
    let library = Library::new(&[]).unwrap();
    let text = format!("{:?}", " <a b='c'>&amp;\"]]>\t\r\n\u{0}\u{1b}\u{85}\u{ffff}é😀_x0041_ ${x} ");
    let model = r#"Model(version: 1, metamodel: ["net"], nodes: {
        "p": ("Place", {"name": TEXT, "tokens": 3, "waiting": false, "watched": true, "seen": true}),
        "q": "Presence", "r": "Event", "s": "Transient",
        "t": ("Transition", {"name": TEXT, "step": true, "ends": true, "gives_up": true, "guard": TEXT, "update": TEXT, "seen": true}),
        "u": ("Timed", {"earliest": 2, "latest": -1, "rank": 4}),
        "d": ("Deadline", {"earliest": 1, "latest": 9}), "c": ("Scale", {"unit": 5}), "m": "MustStop",
        "v": ("Register", {"name": TEXT, "values": TEXT, "initial": TEXT}), "k": ("Remark", {"message": TEXT}),
    }, edges: {
        "1": ("p", "Input", "t"), "2": ("q", "Input", "t"), "3": ("p", "Input", "t"), "4": ("r", "Input", "u"),
        "5": ("u", "Output", "s"), "6": ("u", "Output", "s", {"guard": TEXT}), "7": ("u", "Output", "s", {"guard": "x"}),
        "8": ("u", "Resets", "p"), "9": ("s", "Inhibits", "t"), "10": ("t", "Outranks", "u"),
    })"#;
    let model = parse(&library, &model.replace("TEXT", &text));
    let (graph, written) = (&model.graph, pnml(&library, &model, false));
    // What is added to the metamodel must be added here, and so to `net2pnml`.
    for (id, ty) in graph.metamodel().types() {
        assert!(graph.elements_of(id).next().is_some(), "no {}", ty.name);
        for attribute in &ty.attributes {
            let is_set = |it: Element| graph.value(it, attribute.id).is_some_and(|value| *value != attribute.default);
            assert!(graph.elements().any(is_set), "no {}", attribute.name);
        }
    }
    assert!(!written.contains(['\0', '\u{1b}', '\r', '\t', '\u{ffff}']), "{written}");
    assert_eq!(contents(&parse(&library, &written)), contents(&model));
}

#[test]
fn a_diagram_has_the_same_faults_as_its_pnml() {
    let library = Library::new(&[]).unwrap();
    let compare = |seed| {
        let diagram = parse(&library, &activity(seed));
        let net = parse(&library, &pnml(&library, &diagram, false));
        // Only in a plain diagram is each node no more than the transitions of its name.
        let random = &mut Rng::with_seed(seed);
        let asked = if seed % 4 < 2 { String::new() } else { requirements(&some_steps(&net, random), random) };
        let [Some(mut old), Some(mut new)] = [&diagram, &net].map(|it| answers(&library, it, &asked, true)) else {
            return None;
        };
        // A node can run though one of its transitions cannot.
        [&mut old, &mut new].into_iter().for_each(|it| it.kinds.retain(|&kind| kind != FindingKind::Unreachable));
        assert_eq!(old, new, "seed {seed}\n{asked}");
        Some(old.kinds.contains(&FindingKind::Deadlock))
    };
    let stuck: Vec<bool> = seeds(300).into_par_iter().filter_map(compare).collect();
    assert!([true, false].iter().all(|answer| stuck.iter().filter(|&it| it == answer).count() > 30));
}

/// The markings in which a run stops. None if there are many states.
fn dead_markings(net: &Net) -> Option<Vec<Vec<u32>>> {
    let (mut seen, mut stack, mut dead) = (BTreeSet::new(), vec![net.replay(&[])], Vec::new());
    while let Some(tokens) = stack.pop() {
        if seen.len() > 200 {
            return None;
        } else if seen.insert(tokens.clone()) {
            let next: Vec<_> = (0..net.transitions.len()).filter_map(|id| nets::fire(net, id, &tokens)).collect();
            dead.extend(next.is_empty().then_some(tokens));
            stack.extend(next);
        }
    }
    Some(dead)
}

/// What a tool sees that skips `<toolspecific>`.
fn foreign(written: &str) -> String {
    let mut pieces = written.split("<toolspecific");
    let first = pieces.next();
    first.into_iter().chain(pieces.map(|piece| piece.split_once("</toolspecific>").unwrap().1)).collect()
}

fn plain_net(model: &Model) -> Net {
    Labelled::from_graph(&model.graph).unwrap().net
}

#[test]
fn a_foreign_net_is_stuck_exactly_if_it_can_stop_outside_its_final_markings() {
    let library = Library::new(&[]).unwrap();
    let compare = |seed| {
        let ours = tangled(seed, false).replace(r#""ends": true"#, r#""ends": false"#);
        let (ours, mut random) = (parse(&library, &ours), Rng::with_seed(seed));
        let mut net = plain_net(&ours);
        net.transitions.iter_mut().for_each(|transition| transition.superiors.clear());
        let dead = dead_markings(&net)?;
        // Some are stops, and some a token off from one.
        let mut finals: Vec<Vec<u32>> = dead.iter().filter(|_| random.u32(..8) > 0).cloned().collect();
        for marking in &dead {
            let (mut near, at) = (marking.clone(), random.usize(..marking.len()));
            near[at] = near[at].saturating_add_signed(if random.bool() { 1 } else { -1 });
            finals.extend(random.bool().then_some(near));
        }
        finals.retain(|marking| marking.iter().any(|&count| count > 0));
        let place = |(at, count): (usize, &u32)| format!(r#"<place idref="p{}"><text>{count}</text></place>"#, at + 1);
        let marking =
            |it: &Vec<u32>| format!("<marking>{}</marking>", String::from_iter(it.iter().enumerate().map(place)));
        let list = format!(
            "<finalmarkings>{}</finalmarkings></net>",
            String::from_iter(finals.first().map(|_| &finals)?.iter().map(marking))
        );
        let text = foreign(&pnml(&library, &ours, true)).replace("</net>", &list);
        let is_stuck = answers(&library, &parse(&library, &text), "", true)?.kinds.contains(&FindingKind::Deadlock);
        assert_eq!(is_stuck, dead.iter().any(|marking| !finals.contains(marking)), "{text}");
        Some(is_stuck)
    };
    let stuck: Vec<bool> = seeds(1_000).into_par_iter().filter_map(compare).collect();
    assert!([true, false].iter().all(|answer| stuck.iter().filter(|&it| it == answer).count() > 30));
}

#[test]
fn nothing_fires_after_an_end_for_a_tool_that_skips_our_sections() {
    let library = Library::new(&[]).unwrap();
    let ours = r#"Model(version: 1, metamodel: ["net"], nodes: {
        "p": ("Place", {"tokens": 1}), "q": ("Place", {"tokens": 1}), "end": ("Transition", {"ends": true}), "spin": "Transition",
    }, edges: {"1": ("p", "Input", "end"), "2": ("q", "Input", "spin"), "3": ("spin", "Output", "q")})"#;
    let net = plain_net(&parse(&library, &foreign(&pnml(&library, &parse(&library, ours), false))));
    assert!(nets::fire(&net, 1, &net.replay(&[1, 1])).is_some());
    assert!(nets::fire(&net, 1, &net.replay(&[1, 0])).is_none());
}
