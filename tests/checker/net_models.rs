//! Random models of the `net` metamodel, and what a check says of one.

use std::collections::BTreeSet;
use std::fmt::Write;

use fastrand::Rng;
use regraft::diagnostic::Source;
use regraft::formats::{Model, write_ron};
use regraft::logic::Requirement;
use regraft::net::{Net, Watch};
use regraft::pipeline::{CheckOptions, FindingKind, Library, Via, check};
use regraft::rewrite::RunOptions;

use crate::diagram::Diagram;
use crate::temporal::Formula;
use crate::{kinds, nets, rich, variables};

pub fn parse(library: &Library, text: &str) -> Model {
    library.parse("net", text.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{text}")).remove(0)
}

pub fn ron(model: &Model) -> String {
    write_ron(&model.name, &model.id, &model.graph)
}

pub fn pnml(library: &Library, model: &Model, arctypes: bool) -> String {
    let route = library.route_for(&model.graph, "pnml", None).unwrap();
    let options = RunOptions { params: vec![("arctypes".into(), arctypes.to_string())], ..RunOptions::default() };
    route.translate(model.graph.clone(), &options, &|_, _| {}).unwrap().emitted.text().to_owned()
}

/// Puts a new place and a new transition behind some transitions, or before them.
fn stretch(net: &mut Net, random: &mut Rng) {
    for _ in 0..random.usize(1..7) {
        let (id, place) = (random.usize(..net.transitions.len()), net.places.len() as u32);
        let waiting = random.u32(..6) > 0;
        net.places.push(regraft::net::Place { initial: u32::from(random.u32(..15) == 0), waiting, watch: Watch::No });
        let (old, link) = (&mut net.transitions[id], regraft::net::arcs([place]));
        let (inputs, outputs) = match random.u32(..3) > 0 && !old.ends {
            true => (link.clone(), std::mem::replace(&mut old.outputs, link)),
            false => (std::mem::replace(&mut old.inputs, link.clone()), link),
        };
        net.transitions.push(regraft::net::Transition { inputs, outputs, ..Default::default() });
    }
}

/// A net of any shape that has sequences in it.
pub fn tangled(seed: u64, is_timed: bool) -> String {
    let mut random = Rng::with_seed(seed ^ 0x5eed);
    let mut net = if seed.is_multiple_of(3) { nets::random_net_with_tests(seed) } else { nets::random_net(seed) };
    stretch(&mut net, &mut random);
    let (mut nodes, mut edges) = (String::from(r#""stop": "MustStop","#), Vec::new());
    for (id, place) in net.places.iter().enumerate() {
        let (tokens, waiting, watched) = (place.initial, place.waiting, place.watch == Watch::Yes);
        let fields = format!(r#""name": "p{id}", "tokens": {tokens}, "waiting": {waiting}, "watched": {watched}"#);
        writeln!(nodes, r#""p{id}": ("Place", {{{fields}}}),"#).unwrap();
    }
    let unit = random.i64(1..3);
    for (id, transition) in net.transitions.iter().enumerate() {
        let step = id < 2 || seed.is_multiple_of(2) || random.u32(..4) > 0;
        let mut fields = format!(r#""name": "t{id}", "step": {step}, "ends": {}"#, transition.ends);
        let ty = if is_timed && random.u32(..3) > 0 { "Timed" } else { "Transition" };
        if ty == "Timed" {
            let (earliest, rank) = (unit * random.i64(0..3), i64::from(random.u32(..8) == 0));
            let latest = if random.u32(..10) == 0 { -1 } else { earliest + unit * random.i64(0..2) };
            write!(fields, r#", "earliest": {earliest}, "latest": {latest}, "rank": {rank}"#).unwrap();
        }
        writeln!(nodes, r#""t{id}": ("{ty}", {{{fields}}}),"#).unwrap();
        let each =
            |arcs: &[(u32, u32)]| Vec::from_iter(arcs.iter().flat_map(|&(at, weight)| vec![at; weight as usize]));
        edges.extend(each(&transition.inputs).iter().map(|at| format!(r#""p{at}", "Input", "t{id}""#)));
        edges.extend(each(&transition.outputs).iter().map(|at| format!(r#""t{id}", "Output", "p{at}""#)));
        edges.extend(transition.resets.iter().map(|at| format!(r#""t{id}", "Resets", "p{at}""#)));
        edges.extend(transition.inhibitors.iter().map(|at| format!(r#""p{at}", "Inhibits", "t{id}""#)));
        edges.extend(transition.superiors.iter().map(|other| format!(r#""t{other}", "Outranks", "t{id}""#)));
    }
    let edges: Vec<String> = edges.iter().enumerate().map(|(id, edge)| format!("\"e{id}\": ({edge}),\n")).collect();
    format!("Model(version: 1, metamodel: [\"net\"], nodes: {{{nodes}}}, edges: {{{}}})", edges.concat())
}

/// A plain diagram, one with variables, or one with every element.
pub fn activity(seed: u64) -> String {
    match seed % 4 {
        0 => variables::game::Diagram::random(seed).to_ron(),
        1 => rich::model::Model::parse(&rich::generate::random_activity(seed)).to_ron(),
        _ => Diagram::with_slips(seed).to_xmi(),
    }
}

/// Two names of steps, if the net has any that a requirement can spell.
pub fn some_steps(model: &Model, random: &mut Rng) -> Vec<String> {
    let graph = &model.graph;
    let steps = graph.nodes().filter(|&node| graph.get(node, "step") == Some(&true.into()));
    let is_simple = |name: &&str| !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || it == ' ');
    let names: Vec<&str> = steps.map(|node| graph.text(node, "name")).filter(is_simple).collect();
    (0..2).filter_map(|_| random.choice(&names)).map(|name| format!("{name:?}")).collect()
}

/// In LTL and CTL, with no `X`.
pub fn requirements(names: &[String], random: &mut Rng) -> String {
    let names = if names.is_empty() { &["FINAL".to_owned()] } else { names };
    let formulas = (0..).map(|index| Formula::random(random, names, index % 2 == 0, 2 + index % 4 / 2).to_string());
    formulas.filter(|formula| !formula.contains("X ")).take(8).collect::<Vec<_>>().join("\n")
}

#[derive(Debug, PartialEq)]
pub struct Answers {
    pub kinds: BTreeSet<FindingKind>,
    pub holds: Vec<Option<bool>>,
}

/// None at a limit.
pub fn answers(library: &Library, model: &Model, requirements: &str, fair: bool) -> Option<Answers> {
    let parsed =
        (!requirements.is_empty()).then(|| Requirement::parse_all(&Source::new("random", requirements)).unwrap());
    let requirements = &parsed.unwrap_or_default();
    let options =
        CheckOptions { via: Some(Via::Net), requirements, fair, max_states: 1_500, ..CheckOptions::default() };
    let checked = check(library, model.clone(), &options).unwrap_or_else(|error| panic!("{error}\n{}", ron(model)));
    assert_eq!(checked.requirements.len(), requirements.len(), "{checked:?}");
    let holds = checked.requirements.iter().map(|judged| judged.holds).collect();
    checked.undecided.is_empty().then(|| Answers { kinds: kinds(&checked), holds })
}
