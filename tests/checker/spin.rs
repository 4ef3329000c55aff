//! The text for SPIN, the reading of its output, and the real program against our own answers.

use std::collections::{BTreeSet, HashSet};
use std::fmt::Write;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use fastrand::Rng;
use rayon::prelude::*;
use regraft::checkers::spin::{CHECKER, Outcome, read_trail};
use regraft::checkers::{Answer, Desk, Question, Trace, find_program};
use regraft::net::{Net, Place, Transition, Watch, arcs};
use regraft::pipeline::{CheckOptions, Library, Translation, Via, check, translate};
use regraft::rewrite::RunOptions;

use crate::external::{self, Case};
use crate::{nets, seeds};

fn recorded(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/fixtures/spin/{name}.txt", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn is_open(output: &str) -> bool {
    matches!(Outcome::read(output), Outcome::Open(Answer::Unknown(_)))
}

#[test]
fn reads_what_a_search_found() {
    assert_eq!(Outcome::read(&recorded("clean")), Outcome::Clean);
    assert_eq!(Outcome::read(&recorded("deadlock")), Outcome::InvalidEnd);
    assert_eq!(Outcome::read(&recorded("assertion")), Outcome::Assertion);
    assert_eq!(Outcome::read(&recorded("cycle")), Outcome::Cycle);
}

#[test]
fn the_count_of_errors_is_no_verdict() {
    // The first has missed a deadlock and says `errors: 0`, as does the third.
    assert_eq!(Outcome::read(&recorded("too-deep")), Outcome::TooDeep);
    assert_eq!(Outcome::read(&recorded("depth-limit")), Outcome::TooDeep);
    assert_eq!(Outcome::read(&recorded("memory")), Outcome::TooLarge);
    assert!(is_open(&recorded("vector")));
    assert!(is_open(recorded("clean").split("State-vector").next().unwrap()));
    assert!(is_open(""));
}

#[test]
fn reads_a_trail() {
    let trace = |steps: &[u32], cycle: &[u32]| Some(Trace { steps: steps.to_vec(), cycle: cycle.to_vec() });
    assert_eq!(read_trail(&recorded("deadlock-trail")), trace(&[0, 2, 6, 4, 3, 7, 5], &[]));
    assert_eq!(read_trail(&recorded("cycle-trail")), trace(&[0, 1, 13], &[2, 3, 15, 20, 14]));
    assert_eq!(read_trail(recorded("cycle-trail").split("fire 20").next().unwrap()), None);
}

/// A net with one token in place 0, in which every token waits.
fn net_of(transitions: impl IntoIterator<Item = (Vec<u32>, Vec<u32>)>) -> Net {
    let step = |(inputs, outputs)| Transition { inputs: arcs(inputs), outputs: arcs(outputs), ..Transition::default() };
    let transitions: Vec<_> = transitions.into_iter().map(step).collect();
    let last = transitions.iter().flat_map(|it| it.inputs.iter().chain(&it.outputs)).map(|arc| arc.0).max().unwrap();
    let place = |id| Place { initial: u32::from(id == 0), waiting: true, watch: Watch::No };
    Net { places: (0..=last).map(place).collect(), transitions, ..Net::default() }
}

/// Parallel chains and their join, which leaves its token in place 1.
fn fork(branches: u32, length: u32) -> Net {
    let at = move |branch, step| 2 + branch * (length + 1) + step;
    let all_at = |step| Vec::from_iter((0..branches).map(|branch| at(branch, step)));
    let chain = |branch| (0..length).map(move |step| (vec![at(branch, step)], vec![at(branch, step + 1)]));
    net_of([(vec![0], all_at(0)), (all_at(length), vec![1])].into_iter().chain((0..branches).flat_map(chain)))
}

fn written(library: &Library, net: &Net, most: &[u32], claim: &str) -> Translation {
    let (mut nodes, mut edges) = (format!(r#""claim": ("{claim}", {{}}),"#), Vec::new());
    for (id, Place { initial, waiting, .. }) in net.places.iter().enumerate() {
        let most = most[id % most.len()].max(*initial);
        let fields = format!(r#""number": {id}, "tokens": {initial}, "waiting": {waiting}, "most": {most}"#);
        writeln!(nodes, r#""p{id}": ("Place", {{{fields}}}),"#).unwrap();
    }
    for (id, it) in net.transitions.iter().enumerate() {
        writeln!(nodes, r#""t{id}": ("Transition", {{"number": {id}, "ends": {}}}),"#, it.ends).unwrap();
        let distinct = |ids: &[u32]| BTreeSet::from_iter(ids.to_vec()).into_iter();
        edges.extend(it.inputs.iter().map(|(at, n)| format!(r#""p{at}", "Input", "t{id}", {{"weight": {n}}}"#)));
        edges.extend(it.outputs.iter().map(|(at, n)| format!(r#""t{id}", "Output", "p{at}", {{"weight": {n}}}"#)));
        edges.extend(distinct(&it.resets).map(|at| format!(r#""t{id}", "Resets", "p{at}""#)));
        edges.extend(distinct(&it.inhibitors).map(|at| format!(r#""p{at}", "Inhibits", "t{id}""#)));
        edges.extend(distinct(&it.superiors).map(|other| format!(r#""t{other}", "Outranks", "t{id}""#)));
    }
    let edges: Vec<String> = edges.iter().enumerate().map(|(id, edge)| format!("\"e{id}\": ({edge}),\n")).collect();
    let text =
        format!(r#"Model(version: 1, metamodel: ["ground"], nodes: {{{nodes}}}, edges: {{{}}})"#, edges.concat());
    let graph = library.parse("net.ron", text.as_bytes()).unwrap().remove(0).graph;
    library.route(CHECKER.route).unwrap().translate(graph, &RunOptions::default(), &|_, _| {}).unwrap()
}

fn ask(written: &Translation) -> Answer {
    ask_knowing(written, false)
}

fn ask_knowing(Translation { graph, emitted, .. }: &Translation, is_cut: bool) -> Answer {
    let claim = graph.nodes().find(|&node| graph.is_a(node, graph.metamodel().node_type("Claim").unwrap())).unwrap();
    let (program, cancelled) = (find_program("spin").unwrap(), AtomicBool::new(false));
    let desk = Desk::new(&program, Some(Instant::now() + Duration::from_secs(300)), &cancelled).unwrap();
    (CHECKER.ask)(&Question { text: emitted.text(), graph, claim, is_cut }, &desk).unwrap()
}

fn diagram(library: &Library, body: &str, requirements: &str) -> Case {
    let text = format!("@startuml\nstart\n{body}\nstop\n@enduml\n");
    Case::new(body, library.parse("test.puml", text.as_bytes()).unwrap().remove(0), requirements)
}

#[test]
fn no_counter_wraps_and_no_process_is_one_too_many() {
    let library = Library::new(&[]).unwrap();
    let text = |net, most| written(&library, &net, &[most], "NoCut").emitted.text().to_owned();
    assert!(text(fork(1, 1), 254).contains("byte p1;"));
    assert!(text(fork(1, 1), 255).contains("short p1;"));
    assert_eq!(text(fork(300, 1), 1).matches("active proctype").count(), 251);
}

#[test]
fn names_stay_names_and_what_spin_cannot_say_is_left_out() {
    let library = Library::new(&[]).unwrap();
    let requirements = "\"one */ c_code\": never FINAL\nnested: AG EF FINAL";
    let Case { model, requirements, .. } = diagram(&library, ":a */ c_code { exit(0) } \"%n;", requirements);
    let options = CheckOptions { requirements: &requirements, fair: false, ..CheckOptions::default() };
    let written = translate(&library, model, "promela", &options).unwrap();
    assert!(written.text.contains("_a_c_code_exit_0_n ") && written.text.contains("ltl r1_one_c_code {"));
    assert!(!written.text.contains(" c_code") && !written.text.contains('%'), "{}", written.text);
    let refusals: Vec<_> = written.refusals.iter().map(|refusal| refusal.message()).collect();
    assert!(matches!(refusals[..], [only] if only.contains("\"nested\"") && only.contains("no CTL")), "{refusals:?}");
}

#[test]
#[ignore = "needs spin and gcc"]
fn agrees_on_the_examples_and_on_random_diagrams() {
    let library = Library::new(&[]).unwrap();
    let mut cases = external::examples(&library);
    cases.extend(seeds(100).map(|seed| external::random(&library, seed)));
    let counts = external::agree(Via::Spin, &library, cases, &["SPIN takes no CTL"]);
    println!("{counts:?}");
    assert!(["holds", "fails", "deadlock", "no deadlock"].iter().all(|word| counts[word] >= 10), "{counts:?}");
}

/// Whether some run is cut, and whether one that is not gets stuck.
fn search(net: &Net, most: &[u32]) -> (bool, bool) {
    let start: Vec<u32> = net.places.iter().map(|place| place.initial).collect();
    let (mut known, mut open, mut found) = (HashSet::from([start.clone()]), vec![start], (false, false));
    while let Some(state) = open.pop() {
        let fired = |id: usize| Some((id, nets::fire(net, id, &state)?));
        let steps: Vec<_> = (0..net.transitions.len()).filter_map(fired).collect();
        found.1 |= steps.is_empty() && net.places.iter().zip(&state).any(|(place, &count)| place.waiting && count > 0);
        for (_, next) in steps.into_iter().filter(|&(id, _)| !net.transitions[id].ends) {
            if (0..next.len()).any(|id| next[id] > most[id % most.len()].max(net.places[id].initial)) {
                found.0 = true;
            } else if known.insert(next.clone()) {
                open.push(next);
            }
        }
    }
    found
}

/// Mostly steps that SPIN may take first, with two tokens that can meet.
fn loose_net(seed: u64) -> Net {
    let mut random = Rng::with_seed(seed);
    let mut net = net_of((0..10).map(|_| {
        let from = random.u32(..8);
        let inputs = if random.u32(..8) == 0 { vec![from, random.u32(..8)] } else { vec![from] };
        let outputs = (0..[0, 1, 1, 1, 1, 1, 2][random.usize(..7)])
            .map(|_| if random.u32(..8) == 0 { random.u32(..8) } else { random.u32(from + 1..(from + 4).min(9)) });
        (inputs, outputs.collect())
    }));
    let (id, place) = (random.usize(1..10), random.u32(..net.places.len() as u32));
    net.places[random.usize(1..4)].initial = 1;
    match random.u32(..6) {
        0 => net.transitions[id].resets.push(place),
        1 => net.transitions[id].inhibitors.push(place),
        2 => net.transitions[id].superiors.push(random.u32(..id as u32)),
        3 => net.transitions[id].ends = true,
        _ => {}
    }
    net
}

/// SPIN takes `local` on trust, so nothing else would notice a step that is wrongly taken first.
#[test]
#[ignore = "needs spin and gcc"]
fn the_reduction_hides_no_deadlock_and_no_overflow() {
    let library = Library::new(&[]).unwrap();
    let compare = |seed: u64| {
        let (net, most) = (loose_net(seed), [&[1][..], &[2], &[2, 1, 2]][seed as usize % 3]);
        let (is_cut, is_stuck) = search(&net, most);
        for (claim, fails) in [("NoCut", is_cut), ("NoDeadlock", is_stuck)] {
            let written = written(&library, &net, most, claim);
            let answer = ask_knowing(&written, is_cut && seed.is_multiple_of(2));
            let is_right = if fails { matches!(answer, Answer::Fails(Some(_))) } else { answer == Answer::Holds };
            assert!(is_right, "seed {seed}, {claim}: {answer:?}\n{}", written.emitted.text());
        }
        (is_cut, is_stuck)
    };
    let kinds: HashSet<_> = seeds(30).into_par_iter().map(compare).collect();
    assert_eq!(kinds.len(), 4);
}

#[test]
#[ignore = "needs spin and gcc"]
fn an_overflow_is_found_though_the_step_after_it_could_go_first() {
    let library = Library::new(&[]).unwrap();
    let meet = || vec![(vec![0], vec![1, 2]), (vec![1], vec![3]), (vec![2], vec![3])];
    let sink = vec![(vec![3], vec![])];
    let circle = vec![(vec![3], vec![4]), (vec![4], vec![3])];
    let roomier = vec![(vec![3], vec![4])];
    for (rest, most) in [(sink, 1), (circle, 1), (roomier, 2)] {
        let written = written(&library, &net_of([meet(), rest].concat()), &[1, 1, 1, 1, most], "NoCut");
        assert!(matches!(ask(&written), Answer::Fails(Some(_))), "{}", written.emitted.text());
    }
}

#[test]
#[ignore = "needs spin and gcc"]
fn a_thousand_transitions_in_three_hundred_branches_cost_few_states() {
    let (library, mut net) = (Library::new(&[]).unwrap(), fork(334, 3));
    net.places[1].waiting = false;
    assert_eq!(ask(&written(&library, &net, &[1], "NoDeadlock")), Answer::Holds);
}

#[test]
#[ignore = "needs spin and gcc"]
fn a_deadlock_beyond_the_first_depth_is_found() {
    let (library, mut net) = (Library::new(&[]).unwrap(), net_of([(vec![0], vec![1])]));
    net.places[0].initial = 60_000;
    let found = ask(&written(&library, &net, &[60_000], "NoDeadlock"));
    assert_eq!(found, Answer::Fails(Some(Trace { steps: vec![0; 60_000], cycle: Vec::new() })));
}

#[test]
#[ignore = "needs spin and gcc"]
fn fairness_is_strong_and_next_and_time_count_right() {
    let library = Library::new(&[]).unwrap();
    // The way out is open only now and then, so weak fairness would not take it.
    let rounds = "repeat\n:a;\n:b;\nrepeat while (again?)";
    let timed = "'@time 2..300\n:a;";
    let expected = [
        (rounds, "eventually FINAL", true, true),
        (rounds, "eventually FINAL", false, false),
        (rounds, "G F a", true, false),
        (":a;\n:b;\n:c;", "G (a -> X X c)", true, true),
        (":a;\n:b;\n:c;", "G (a -> X c)", true, false),
        (":a;", "X X X X X !FINAL", true, false),
        (timed, "eventually FINAL", false, true),
        (timed, "FINAL within 300", true, true),
        (timed, "FINAL within 299", true, false),
    ];
    expected.into_par_iter().for_each(|(body, requirement, fair, holds)| {
        let Case { model, requirements, .. } = diagram(&library, body, requirement);
        let options = CheckOptions { via: Some(Via::Spin), requirements: &requirements, fair, ..Default::default() };
        let checked = check(&library, model, &options).unwrap();
        assert_eq!(checked.requirements[0].holds, Some(holds), "{requirement}, fair: {fair}\n{checked:#?}");
    });
}
