//! `compare` against the naive token game, and with its reduction against without.

use fastrand::Rng;
use rayon::prelude::*;
use regraft::formats::Model;
use regraft::pipeline::{CheckOptions, Equivalence, Library, Observation, Side, Via, compare};
use regraft::search::{Label, Likeness, Limit, Lts};

use crate::bisimulation::{confirm, related};
use crate::diagram::Kind::*;
use crate::diagram::{Diagram, Flow};
use crate::seeds;
use crate::token_game::Game;

const END: Label = 1;
/// So few that one name often stands for several nodes.
const NAMES: usize = 3;

pub fn compared(library: &Library, sides: [(&Model, Via); 2], reduce: bool, max_states: usize) -> Equivalence {
    let sides = sides.map(|(model, via)| Side { library, model: model.clone(), via: Some(via), semantics: None });
    compare(sides, &CheckOptions { reduce, max_states, ..CheckOptions::default() }).unwrap()
}

fn label(diagram: &Diagram, node: usize) -> Label {
    if diagram.nodes[node] == Action { END + 1 + (node % NAMES) as Label } else { Lts::SILENT }
}

/// Each action is named after its label.
fn model(library: &Library, diagram: &Diagram) -> Model {
    let rename =
        |text: String, node| text.replace(&format!("\"Action {node}\""), &format!("\"{}\"", label(diagram, node)));
    library.parse("random.uml", (0..diagram.nodes.len()).fold(diagram.to_xmi(), rename).as_bytes()).unwrap().remove(0)
}

/// A diagram, and the same with a small change that may or may not show.
fn similar_pair(seed: u64) -> [Diagram; 2] {
    let mut random = Rng::with_seed(seed);
    let left = match seed % 3 {
        0 => Diagram::nested(seed, 9),
        1 => Diagram::with_slips(seed),
        _ => Diagram::tangled(seed),
    };
    let (mut right, new) = (left.clone(), left.nodes.len());
    let (Some(flow), node) = (random.choice(0..left.flows.len()), random.usize(..new)) else { return [left, right] };
    match random.u32(..5) {
        0 => right.flows[flow].guarded ^= true,
        1 => right.nodes[node] = random.choice([Action, Fork, Merge, FlowFinal, ActivityFinal]).unwrap(),
        2 => {
            right.nodes.push(random.choice([Merge, Fork, Action]).unwrap());
            right.flows.push(Flow { from: new, to: left.flows[flow].to, guarded: false });
            right.flows[flow].to = new;
        }
        // A way round a choice, so that it can be made one node earlier.
        _ => {
            let out_of_choice = left.flows.iter().filter(|flow| left.nodes[flow.from] == Decision);
            let Some(&way) = random.choice(out_of_choice.collect::<Vec<_>>()) else { return [left, right] };
            let into = |node| left.flows.iter().position(|flow| flow.to == node);
            let Some(before) = into(way.from).map(|flow| left.flows[flow].from) else { return [left, right] };
            let Some(entry) = into(before) else { return [left, right] };
            // The copy of `before` must get the same name, and the two ways meet in a merge.
            let copy = (new + 2..).find(|copy| copy % NAMES == before % NAMES).unwrap();
            right.nodes.resize(copy, Merge);
            right.nodes.push(left.nodes[before]);
            right.flows[entry].to = new;
            right.flows.iter_mut().filter(|flow| **flow == way).for_each(|flow| flow.to = new + 1);
            let added = [(new, before), (new, copy), (copy, new + 1), (new + 1, way.to)];
            right.flows.extend(added.map(|(from, to)| Flow { from, to, guarded: false }));
        }
    }
    [left, right]
}

/// Returns the kind of difference, or 3 for none, if the oracle can tell.
fn against_the_game(library: &Library, seed: u64) -> Option<usize> {
    let diagrams = similar_pair(seed);
    let [left, right] = diagrams.each_ref().map(|it| Game::new(it).observed(|node| label(it, node), END, 60));
    let (left, right, models) = (left?, right?, diagrams.each_ref().map(|diagram| model(library, diagram)));
    let is_same = related(&left, &right, true).contains(&(0, 0));
    let mut kind = 3;
    // The last may stop short, and must then be right or say nothing.
    for (vias, reduce, max_states) in
        [([Via::Pi, Via::Net], true, 100_000), ([Via::Net, Via::Pi], false, 100_000), ([Via::Pi; 2], true, 5)]
    {
        let found = compared(library, [0, 1].map(|side| (&models[side], vias[side])), reduce, max_states).likeness;
        let context = format!("seed {seed}, reduce: {reduce}, {max_states} states\n{diagrams:?}\n{found:?}");
        let is_whole = max_states > 5;
        match found.map(|seen| if seen == Observation::End { END } else { seen.to_string().parse().unwrap() }) {
            Likeness::Same => assert!(is_same, "{context}"),
            Likeness::Different(found) => {
                let confirmed = confirm([&left, &right], &found.unwrap(), is_whole);
                kind = kind.min(confirmed.unwrap_or_else(|why| panic!("{why}\n{context}")));
            }
            Likeness::Unknown(_) => assert!(!is_whole, "{context}"),
        }
    }
    Some(kind)
}

#[test]
fn comparisons_agree_with_the_token_game() {
    let library = Library::new(&[]).unwrap();
    let kinds: Vec<usize> = seeds(600).into_par_iter().filter_map(|seed| against_the_game(&library, seed)).collect();
    let counts = [0, 1, 3].map(|kind| kinds.iter().filter(|&&it| it == kind).count());
    assert!(counts.iter().all(|&count| count >= 15), "{counts:?}");
}

#[test]
fn only_the_places_between_actions_make_states() {
    let library = Library::new(&[]).unwrap();
    let fork = model(&library, &Diagram::fork(5, 3));
    let Equivalence { sides, likeness, .. } = compared(&library, [(&fork, Via::Pi), (&fork, Via::Net)], true, 100_000);
    assert_eq!((likeness, sides.map(|side| side.states)), (Likeness::Same, [4usize.pow(5); 2]));
}

#[test]
fn an_early_difference_is_found_in_a_space_too_large_to_search() {
    let library = Library::new(&[]).unwrap();
    let mut diagrams = [Diagram::fork(30, 5), Diagram::fork(30, 5)];
    diagrams[1].nodes[2] = Merge;
    let [left, right] = diagrams.each_ref().map(|diagram| model(&library, diagram));
    let chain = model(&library, &Diagram::fork(1, 5));
    let found = compared(&library, [(&left, Via::Pi), (&chain, Via::Pi)], true, usize::MAX);
    assert_eq!((found.verdict(), found.steps().len()), ("different", 1));
    let found = compared(&library, [(&left, Via::Pi), (&right, Via::Pi)], true, 5_000);
    assert_eq!(found.likeness, Likeness::Unknown(Limit::States));
}
