//! Pins, objects, calls, signals, regions and the rest, against a token game played naively.

pub mod cases;
mod comparison;
mod game;
pub mod generate;
pub mod model;

use std::collections::{BTreeSet, HashMap};

use rayon::prelude::*;
use regraft::pipeline::{CheckOptions, Checked, FindingKind, Library, Via, check};

use self::game::{Game, Spot, State};
use self::model::Model;
use crate::{kinds, seeds};

const MAX_STATES: usize = 600;

pub fn checked(library: &Library, text: &str, options: &CheckOptions<'_>) -> Checked {
    let model = library.parse("rich.ron", Model::parse(text).to_ron().as_bytes()).unwrap().remove(0);
    check(library, model, options).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn named(checked: &Checked, kind: FindingKind) -> BTreeSet<String> {
    let findings = checked.findings.iter().filter(|finding| finding.kind == kind);
    findings.flat_map(|finding| &finding.nodes).map(|node| node.id.clone()).collect()
}

/// The kinds of finding, and the unreachable nodes.
type Answer = (BTreeSet<FindingKind>, BTreeSet<String>);

/// None if there are too many states.
fn play(model: &Model) -> Option<Answer> {
    let game = Game::new(model);
    let mut states = vec![game.start(None, State::new())];
    let mut known = HashMap::from([(states[0].clone(), 0)]);
    let (mut kinds, mut ran) = (BTreeSet::new(), BTreeSet::new());
    let (mut successors, mut stops) = (Vec::<Vec<usize>>::new(), Vec::new());
    while let Some(state) = states.get(stops.len()).cloned() {
        if states.len() > MAX_STATES || state.values().any(|&count| count > 20) {
            return None;
        }
        let moves = game.moves(&state);
        let is_still = moves.iter().all(|step| step.is_optional);
        let is_pile = |(spot, &count): (&Spot, &u8)| matches!(*spot, Spot::Flow(flow) if count > 1 && game.model.flows[flow].weight == 1);
        kinds.extend((is_still && !game.has_ended(None, &state)).then_some(FindingKind::Deadlock));
        kinds.extend(state.iter().any(is_pile).then_some(FindingKind::PileUp));
        stops.push(is_still || moves.iter().any(|step| step.next.is_none()));
        ran.extend(moves.iter().map(|step| &game.model.nodes[step.node].name));
        let index = |next: State| {
            *known.entry(next).or_insert_with_key(|next| {
                states.push(next.clone());
                states.len() - 1
            })
        };
        successors.push(moves.into_iter().filter_map(|step| step.next).map(index).collect());
    }
    while let Some(state) = (0..stops.len()).rfind(|&it| !stops[it] && successors[it].iter().any(|&next| stops[next])) {
        stops[state] = true;
    }
    let all =
        (0..game.model.nodes.len()).filter(|&node| game.takes_steps(node)).map(|node| &game.model.nodes[node].name);
    let unreachable: BTreeSet<String> = all.filter(|name| !ran.contains(name)).cloned().collect();
    kinds.extend((game.has_final() && stops.contains(&false)).then_some(FindingKind::Livelock));
    kinds.extend((!unreachable.is_empty()).then_some(FindingKind::Unreachable));
    Some((kinds, unreachable))
}

/// Both routes must agree with the game, and the net with and without reduction. Says how they do not.
fn difference(library: &Library, text: &str, expected: &Answer) -> Option<String> {
    [(Via::Pi, true), (Via::Net, true), (Via::Net, false)].into_iter().find_map(|(via, reduce)| {
        let options = CheckOptions { via: Some(via), reduce, max_states: 10_000, ..CheckOptions::default() };
        let checked = checked(library, text, &options);
        let found = (kinds(&checked), named(&checked, FindingKind::Unreachable));
        let agrees = if checked.undecided.is_empty() { found == *expected } else { !reduce };
        (!agrees).then(|| {
            format!("{text}\nvia {via}, reduce: {reduce}: {found:?} {:?}, not {expected:?}", checked.undecided)
        })
    })
}

#[test]
fn random_activities_with_every_element_agree_with_the_token_game() {
    let library = Library::new(&[]).unwrap();
    let texts = seeds(1_000).into_par_iter().map(generate::random_activity);
    let answers: Vec<_> = texts.filter_map(|text| Some((play(&Model::parse(&text))?, text))).collect();
    let mut wrong: Vec<_> =
        answers.par_iter().filter_map(|(answer, text)| difference(&library, text, answer)).collect();
    wrong.sort_by_key(String::len);
    assert!(wrong.is_empty(), "{} differ. The smallest:\n{}", wrong.len(), wrong[..wrong.len().min(8)].join("\n\n"));
    let elements =
        "InputPin (set1) Object DataStore ^ >2 Call OutputParameter Structured Expansion Send Accept Region ~";
    for element in elements.split(' ') {
        for is_stuck in [true, false] {
            let shows = |((kinds, _), text): &&(Answer, String)| {
                text.contains(element) && kinds.contains(&FindingKind::Deadlock) == is_stuck
            };
            assert!(answers.iter().filter(shows).count() >= 2, "{element}, stuck: {is_stuck}");
        }
    }
}
