//! Requirements on random diagrams and nets, against the naive evaluator.

use fastrand::Rng;
use rayon::prelude::*;
use regraft::diagnostic::Source;
use regraft::logic::{self, Atom, Requirement};
use regraft::net::{Net, Proposition, Setting, States};
use regraft::pipeline::{CheckOptions, Finding, FindingKind, Library, check};
use regraft::search::Limits;

use crate::diagram::{Diagram, index};
use crate::temporal::{Formula, Groups, Structure};
use crate::token_game::{Game, Move};
use crate::{checked, nets, seeds, variables};

fn requirement(formula: &Formula) -> Vec<Requirement> {
    Requirement::parse_all(&Source::new("random", formula.to_string())).unwrap_or_else(|error| panic!("{error}"))
}

fn truth(structure: &Structure, formula: &Formula, is_ctl: bool) -> Option<bool> {
    if is_ctl { Some(structure.ctl(formula)[0]) } else { structure.ltl(formula) }
}

pub fn expect_both_answers(answers: Vec<bool>, least: usize) {
    let holding = answers.iter().filter(|&&holds| holds).count();
    assert!(holding > least && answers.len() - holding > least, "{holding} of {} hold", answers.len());
}

/// The diagram's tokens, or None after an activity final; and whether nothing has moved.
type State = (Option<Vec<u8>>, bool);

/// A step counts as its node's way of taking tokens, and as each choice that it makes.
fn groups(game: &Game<'_>, step: usize) -> Groups {
    let own = &game.moves[step];
    let ways = game.moves.iter().filter(|other| other.node == own.node).flat_map(|other| &other.gives);
    let choices = ways.map(|&place| [own.node, 1 + usize::from(own.gives.contains(&place)), place]);
    choices.chain([[own.node, 0, own.takes[0]]]).collect()
}

fn successors(game: &Game<'_>, diagram: &Diagram, (tokens, _): &State) -> Vec<(usize, State)> {
    let after = |(at, step): (usize, &Move)| {
        let next = game.after(tokens.as_ref()?, step)?;
        Some((at, ((diagram.nodes[step.node] != crate::diagram::Kind::ActivityFinal).then_some(next), false)))
    };
    game.moves.iter().enumerate().filter_map(after).collect()
}

/// The states of a finding's run, which must be one of the diagram's. Its cycle must be fair.
fn replay(
    game: &Game<'_>,
    diagram: &Diagram,
    (structure, states): &(Structure, Vec<State>),
    finding: &Finding,
) -> Vec<usize> {
    let (mut run, mut taken) = (vec![0], Vec::new());
    for step in &finding.trace {
        let flows = |places: &[usize]| {
            places
                .iter()
                .copied()
                .filter(|&place| place < diagram.flows.len())
                .collect::<std::collections::BTreeSet<_>>()
        };
        let is_it = |&(at, _): &(usize, State)| {
            let (own, ids) =
                (&game.moves[at], |edges: &[String]| flows(&edges.iter().map(|edge| index(edge)).collect::<Vec<_>>()));
            (own.node, flows(&own.takes), flows(&own.gives)) == (index(&step.id), ids(&step.takes), ids(&step.gives))
        };
        let (at, next) = successors(game, diagram, &states[run[run.len() - 1]])
            .into_iter()
            .find(is_it)
            .unwrap_or_else(|| panic!("{step:?} is not possible\n{diagram:?}\n{finding:?}"));
        run.push(states.iter().position(|state| *state == next).unwrap());
        taken.push(groups(game, at));
    }
    if let Some(first) = finding.repeats_from {
        assert_eq!(run[first], run[run.len() - 1], "the cycle closes");
        let taken: Groups = taken[first..].iter().flatten().copied().collect();
        assert!(run[first..].iter().all(|&state| structure.owed[state].is_subset(&taken)), "the cycle is fair");
    }
    run
}

#[test]
fn verdicts_on_diagrams_agree_and_each_counterexample_is_one() {
    let library = Library::new(&[]).unwrap();
    let case = |seed: u64| {
        let mut random = Rng::with_seed(seed);
        let diagram =
            [Diagram::tangled, Diagram::with_slips, |seed| Diagram::nested(seed, 12)][seed as usize % 3](seed);
        let (game, is_ctl, fair) = (Game::new(&diagram), random.bool(), random.u8(..4) > 0);
        let nodes = [(); 2].map(|()| random.usize(..diagram.nodes.len()));
        let names = nodes.map(|node| format!("{:?} {node}", diagram.nodes[node]));
        let formula = Formula::random(&mut random, &names, is_ctl, 3);
        let explored = Structure::of((Some(game.start.clone()), true), fair, |state| {
            let next = successors(&game, &diagram, state);
            let is_final = next.is_empty() && state.0.iter().flatten().all(|&count| count == 0);
            let running = nodes.map(|node| next.iter().any(|&(step, _)| game.moves[step].node == node));
            (
                [[state.1, is_final], running].concat(),
                next.into_iter().map(|(step, next)| (groups(&game, step), next)).collect(),
            )
        })?;
        let (expected, requirements) = (truth(&explored.0, &formula, is_ctl)?, &requirement(&formula));
        for reduce in [true, false] {
            let found =
                checked(&library, &diagram, &CheckOptions { requirements, fair, reduce, ..CheckOptions::default() });
            let context = format!("seed {seed}: {formula}, fair: {fair}, reduce: {reduce}\n{diagram:?}");
            assert_eq!(found.requirements[0].holds, Some(expected), "{context}");
            let violation = found.findings.iter().find(|finding| finding.kind == FindingKind::Violation);
            assert_eq!(violation.is_none(), expected, "{context}");
            if let Some(finding) = violation {
                let run = replay(&game, &diagram, &explored, finding);
                let is_refuted =
                    (!is_ctl).then(|| explored.0.along(&run, finding.repeats_from).ltl(&formula.negation()));
                assert_ne!(is_refuted.flatten(), Some(false), "{context}\n{finding:?}");
            }
        }
        Some(expected)
    };
    expect_both_answers(seeds(1500).into_par_iter().filter_map(case).collect(), 250);
}

/// A net with a tail of plain steps beside it, so that there is something to reduce.
fn net_with_a_tail(seed: u64) -> Net {
    let (mut net, mut random) =
        ([nets::random_net, nets::random_net_with_tests][seed as usize % 2](seed), Rng::with_seed(!seed));
    let first = net.places.len() as u32;
    for at in first..first + 3 {
        net.places.push(regraft::net::Place { initial: (at == first).into(), waiting: true, ..Default::default() });
        let next = if at < first + 2 { at + 1 } else { random.u32(..first + 3) };
        let (inputs, outputs) = (regraft::net::arcs([at]), regraft::net::arcs([next]));
        net.transitions.push(regraft::net::Transition { inputs, outputs, ..Default::default() });
    }
    net
}

#[test]
fn verdicts_on_nets_agree_with_and_without_reduction() {
    let case = |seed: u64| {
        let (net, mut random) = (net_with_a_tail(seed), Rng::with_seed(seed));
        let (watched, is_ctl, is_fair) =
            ([(); 2].map(|()| random.usize(..net.transitions.len())), random.bool(), random.u8(..4) > 0);
        let formula = Formula::random(&mut random, &["0".into(), "1".into()], is_ctl, 3);
        let start: Vec<u32> = net.places.iter().map(|place| place.initial).collect();
        let (structure, _) = Structure::of((Some(start), true), is_fair, |(tokens, is_initial)| {
            let after = |id: usize| {
                nets::fire(&net, id, tokens.as_ref()?).map(|next| (!net.transitions[id].ends).then_some(next))
            };
            let next: Vec<_> = (0..net.transitions.len())
                .filter_map(|id| Some((Groups::from([[id; 3]]), (after(id)?, false))))
                .collect();
            let is_final = next.is_empty()
                && tokens.iter().flatten().zip(&net.places).all(|(&count, place)| count == 0 || !place.waiting);
            ([[*is_initial, is_final], watched.map(|id| after(id).is_some())].concat(), next)
        })?;
        let (expected, requirement) = (truth(&structure, &formula, is_ctl)?, requirement(&formula).remove(0));
        let proposition = |(atom, _): &(Atom, _)| match atom {
            Atom::Initial => Proposition::Initial,
            Atom::Final => Proposition::Final,
            Atom::Running(_) | Atom::Test(_) | Atom::Stable => unreachable!("the formula has only names"),
            Atom::Name(name) => {
                Proposition::Any { enabled: vec![watched[name.parse::<usize>().unwrap()] as u32], marked: Vec::new() }
            }
        };
        let (propositions, is_prompt) =
            (&requirement.atoms.iter().map(proposition).collect::<Vec<_>>(), &vec![false; net.transitions.len()]);
        for reduce in [true, false] {
            let setting = Setting {
                net: &net,
                variables: &[],
                groups: &[],
                propositions,
                is_prompt,
                is_hidden: is_prompt,
                transient: &[],
                keeps_time: false,
                is_fair,
                reduce,
                limits: Limits::default(),
            };
            let found = logic::judge(&requirement.formula, &mut States::new(&setting, &requirement.formula));
            assert_eq!(
                found.map(|found| found.holds),
                Ok(expected),
                "seed {seed}: {formula}, fair: {is_fair}, reduce: {reduce}\n{net:?}"
            );
        }
        Some(expected)
    };
    expect_both_answers(seeds(6000).into_par_iter().filter_map(case).collect(), 800);
}

/// On all runs, and with no `X`, since the game has neither fairness nor the net's hidden moves.
#[test]
fn verdicts_on_variables_agree_from_every_start() {
    let library = Library::new(&[]).unwrap();
    let case = |seed: u64| {
        let (diagram, mut random) = (variables::game::Diagram::random(seed), Rng::with_seed(seed));
        diagram.play().filter(|(kinds, _)| !kinds.contains(&FindingKind::Overflow))?;
        let formulas =
            std::iter::repeat_with(|| Formula::random(&mut random, &["b".into(), "n + 1 > 1".into()], false, 3));
        let formula = { formulas }.find(|formula| !formula.to_string().contains('X'))?;
        let from = |start| {
            let (structure, _) = Structure::of((start, true), false, |(state, is_initial)| {
                let (next, (b, n)) = (diagram.steps(state), state.values);
                let atoms = vec![*is_initial, state.tokens.iter().all(|&count| count == 0), b, n > 0];
                (atoms, next.into_iter().map(|(_, next)| (Groups::new(), (next, false))).collect())
            })?;
            structure.ltl(&formula)
        };
        let expected = diagram.starts().into_iter().map(from).collect::<Option<Vec<_>>>()?.into_iter().min();
        let (text, requirements) = (diagram.to_ron(), &requirement(&formula));
        for reduce in [true, false] {
            let model = library.parse("random.ron", text.as_bytes()).unwrap().remove(0);
            let found =
                check(&library, model, &CheckOptions { requirements, fair: false, reduce, ..CheckOptions::default() });
            assert_eq!(
                found.unwrap().requirements[0].holds,
                expected,
                "seed {seed}: {formula}, reduce: {reduce}\n{text}"
            );
        }
        expected
    };
    // In these, a choice has both a free and an evaluated guard.
    let mixed = [2550, 3227, 4353, 4603, 5420, 6762];
    expect_both_answers(seeds(600).into_par_iter().chain(mixed).filter_map(case).collect(), 60);
}

#[test]
fn a_wide_fork_costs_few_states() {
    let requirements =
        &Requirement::parse_all(&Source::new("wide", "F FINAL; AG EF FINAL; Action 5 leads to FINAL")).unwrap();
    let found = checked(
        &Library::new(&[]).unwrap(),
        &Diagram::fork(200, 5),
        &CheckOptions { requirements, ..CheckOptions::default() },
    );
    assert!(found.requirements.iter().all(|judged| judged.holds == Some(true)) && found.requirements.len() == 3);
    assert!(found.states < 2000, "{} states", found.states);
}
