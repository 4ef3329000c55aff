//! Random nets with clocks and ranks.

use std::collections::BTreeSet;

use fastrand::Rng;
use rayon::prelude::*;
use regraft::diagnostic::Source;
use regraft::logic::{self, Atom, Requirement, Sequel};
use regraft::net::{Extreme, Interval, Net, Options, Place, Proposition, Question, Setting, States, Stretch};
use regraft::net::{Transition, Watch, analyse, arcs, schedule};
use regraft::search::{Limit, Limits};

use super::Ticking;
use crate::nets::{fire, random_net, random_net_with_tests};
use crate::seeds;
use crate::temporal::{Formula, Groups, Structure};

/// Parallel chains, some with a choice or a loop, and so with no race but that for the end.
fn branches(random: &mut Rng) -> Net {
    let (mut net, mut last) = (Net { must_stop: true, ..Net::default() }, Vec::new());
    let mut add = |from: &[u32], to: &[u32], ends| {
        let (inputs, outputs) = (arcs(from.iter().copied()), arcs(to.iter().copied()));
        net.transitions.push(Transition { inputs, outputs, ends, ..Transition::default() });
    };
    for first in [0, 3, 6] {
        add(&[first], &[first + 1], false);
        add(&[first + 1], &[first + 2], false);
        random
            .choice([first, first + 2, 5])
            .filter(|_| random.u8(..3) == 0)
            .into_iter()
            .for_each(|to| add(&[first + 1], &[to], false));
        last.push(first + 2);
    }
    add(&last[..random.usize(1..4)], &[], random.bool());
    let place = |at| Place { initial: u32::from(at % 3 == 0), waiting: random.u8(..3) > 0, watch: Watch::Yes };
    Net { places: (0..9).map(place).collect(), ..net }
}

fn timed_net(seed: u64) -> Net {
    let mut random = Rng::with_seed(seed ^ 0x7157);
    let mut net = match seed % 3 {
        0 => random_net(seed),
        1 => random_net_with_tests(seed),
        _ => branches(&mut random),
    };
    let has_ranks = seed % 3 < 2 && random.u8(..3) == 0;
    for id in 0..net.transitions.len() {
        let is_a_choice = net.transitions.iter().filter(|it| it.inputs == net.transitions[id].inputs).count() > 1;
        net.transitions[id].rank = if has_ranks { random.u32(..3) } else { 0 };
        if id == 0 && seed % 3 < 2 || random.u8(..4) > 0 && !(is_a_choice && seed % 3 == 2) {
            let earliest = random.i64(i64::from(id == 0)..4);
            let latest = (random.u8(..8) > 0).then(|| (earliest + random.i64(0..3)).max(1));
            net.transitions[id].clock = Some(net.clocks.len() as u32);
            net.clocks.push(Interval { earliest, latest });
        }
    }
    net
}

/// The tokens, unless it has ended; and by transition, for how long it has been enabled.
type State = (Option<Vec<u32>>, Vec<i64>);

fn start(net: &Net) -> State {
    (Some(net.places.iter().map(|place| place.initial).collect()), vec![0; net.transitions.len()])
}

fn is_enabled(net: &Net, id: usize, tokens: &Option<Vec<u32>>) -> bool {
    tokens.as_ref().is_some_and(|tokens| fire(net, id, tokens).is_some())
}

fn next(net: &Net, (tokens, waited): &State) -> Vec<(Option<usize>, State)> {
    let enabled: Vec<usize> = (0..waited.len()).filter(|&id| is_enabled(net, id, tokens)).collect();
    let interval = |id: usize| net.transitions[id].clock.map_or(Interval::NOW, |clock| net.clocks[clock as usize]);
    let at_once = || enabled.iter().map(|&id| &net.transitions[id]).filter(|it| it.clock.is_none());
    let may_fire =
        |&&id: &&usize| waited[id] >= interval(id).earliest && at_once().all(|it| it.rank >= net.transitions[id].rank);
    let fired = |&id: &usize| {
        let after = fire(net, id, tokens.as_ref().unwrap()).filter(|_| !net.transitions[id].ends);
        let kept = |other| if other != id && is_enabled(net, other, &after) { waited[other] } else { 0 };
        (Some(id), (after.clone(), (0..waited.len()).map(kept).collect()))
    };
    let mut steps: Vec<_> = enabled.iter().filter(may_fire).map(fired).collect();
    if !enabled.is_empty() && enabled.iter().all(|&id| interval(id).latest != Some(waited[id])) {
        let most = |id| interval(id).latest.unwrap_or(interval(id).earliest);
        let later = (0..waited.len()).map(|id| if enabled.contains(&id) { most(id).min(waited[id] + 1) } else { 0 });
        steps.push((None, (tokens.clone(), later.collect())));
    }
    steps
}

fn holds(net: &Net, (tokens, _): &State, test: fn(&Place, u32) -> bool) -> bool {
    tokens.iter().flatten().zip(&net.places).any(|(&count, place)| test(place, count))
}

fn is_proper(net: &Net, state: &State) -> bool {
    !holds(net, state, |place, count| place.waiting && count > 0)
}

/// Plays a run at the times that it is given. Returns the last state, and the time from its stretch's start.
fn replay(net: &Net, run: &[u32], stretch: Stretch) -> (State, i64) {
    let (mut state, mut times) = (start(net), vec![0]);
    for (&step, [_, at]) in run.iter().zip(schedule(net, run, stretch)) {
        for wanted in (times[times.len() - 1]..at).map(|_| None).chain([Some(step as usize)]) {
            state = next(net, &state).into_iter().find(|edge| edge.0 == wanted).expect("the schedule is possible").1;
        }
        times.push(at);
    }
    (state, times[run.len()] - times[stretch.after])
}

fn confirm(net: &Net, extreme: &Extreme) -> State {
    let cycle = if let Sequel::Repeats(cycle) = &extreme.run.then { cycle.repeat(20) } else { Vec::new() };
    let stretch = Stretch { after: extreme.after, time: extreme.time.unwrap_or(20) };
    let (state, time) = replay(net, &[extreme.run.steps.clone(), cycle].concat(), stretch);
    assert!(extreme.time.map_or(time >= 20, |most| time == most), "{extreme:?} takes {time}");
    state
}

#[test]
fn findings_and_times_agree_with_unit_steps() {
    let case = |seed: u64| {
        let net = timed_net(seed);
        let ticking = Ticking::of(start(&net), |state| next(&net, state))?;
        let expected = [
            (Question::Deadlock, ticking.has(|at, state| ticking.has_stopped(at) && !is_proper(&net, state))),
            (Question::Livelock, ticking.has_livelock()),
            (
                Question::PileUp,
                ticking.has(|_, state| holds(&net, state, |it, count| it.watch == Watch::Yes && count > 1)),
            ),
        ];
        let fired: Vec<bool> = (0..net.transitions.len()).map(|id| ticking.fires(|step| step == id)).collect();
        let (completion, mut is_bounded) = (ticking.completion(|state| is_proper(&net, state)), false);
        // With few states, the answers come from the searches that bound them.
        for (reduce, max_states) in [(true, 100_000), (false, 100_000), (true, 12), (true, 25)] {
            let limits = Limits { max_states, deadline: None };
            let found = analyse(&net, &Options { reduce, first: false, strict: false, limits, progress: &|_| {} });
            let context = format!("seed {seed}, reduce: {reduce}, {max_states} states\n{net:?}\n{found:?}");
            let counts = [found.deadlocks.len(), found.livelocks.len(), found.pile_ups.len()];
            for ((question, expected), count) in expected.into_iter().zip(counts) {
                match found.undecided.iter().find(|open| open.0 == question) {
                    Some(&(_, limit)) => assert!(max_states < 100 || limit == Limit::Timing, "{context}"),
                    None => assert_eq!(count > 0, expected, "{question:?}, {context}"),
                }
            }
            assert!(found.fired.as_ref().map_or(max_states < 100, |found| *found == fired), "{context}");
            for deadlock in &found.deadlocks {
                let (state, _) = replay(&net, &deadlock.run, Stretch::default());
                assert!(next(&net, &state).is_empty() && !is_proper(&net, &state), "{context}");
            }
            for pile_up in &found.pile_ups {
                assert!(replay(&net, &pile_up.run, Stretch::default()).0.0.unwrap()[pile_up.place as usize] > 1);
            }
            match found.completion.clone().transpose() {
                Err(_) => assert!(max_states < 100, "{context}"),
                Ok(_) if !net.has_durations() => {}
                Ok(times) => {
                    assert_eq!(times.as_ref().map(|it| [it.best.time, it.worst.time]), completion, "{context}");
                    times.iter().flat_map(|it| [&it.best, &it.worst]).for_each(|extreme| _ = confirm(&net, extreme));
                    is_bounded |= times.is_some() && found.states > max_states;
                }
            }
        }
        let worst = completion.map(|[_, worst]| worst);
        Some([expected[0].1, expected[1].1, expected[2].1, worst == Some(None), worst > Some(Some(3)), is_bounded])
    };
    let answers: Vec<_> = seeds(4_000).into_par_iter().filter_map(case).collect();
    for kind in 0..6 {
        let having = answers.iter().filter(|answer| answer[kind]).count();
        assert!((40..answers.len() - 40).contains(&having), "{having} of {} are of kind {kind}", answers.len());
    }
}

/// The atoms are `0` and `1`, which say that a transition is enabled.
fn with_setting<T>(net: &Net, text: &str, watched: [usize; 2], ask: impl Fn(Setting<'_>, &Requirement) -> T) -> T {
    let requirement = Requirement::parse_all(&Source::new("random", text)).unwrap().remove(0);
    let proposition = |(atom, _): &(Atom, _)| match atom {
        Atom::Name(name) => {
            Proposition::Any { enabled: vec![watched[usize::from(name == "1")] as u32], marked: vec![] }
        }
        Atom::Initial => Proposition::Initial,
        _ => Proposition::Final,
    };
    let (propositions, none) =
        (&requirement.atoms.iter().map(proposition).collect::<Vec<_>>(), &vec![false; net.transitions.len()]);
    let setting = Setting {
        net,
        variables: &[],
        groups: &[],
        propositions,
        is_prompt: none,
        is_hidden: none,
        transient: &[],
        keeps_time: true,
        is_fair: false,
        reduce: false,
        limits: Limits::default(),
    };
    ask(setting, &requirement)
}

/// A formula sees no clock, so its state is all those that the steps so far can have led to.
#[test]
fn formulas_agree_with_unit_steps() {
    let case = |seed: u64| {
        let (net, mut random) = (timed_net(seed), Rng::with_seed(seed));
        let ticking = Ticking::of(start(&net), |state| next(&net, state))?;
        let (watched, is_ctl, is_fair) =
            ([(); 2].map(|()| random.usize(..net.transitions.len())), random.bool(), random.bool());
        let formula = Formula::random(&mut random, &["0".into(), "1".into()], is_ctl, 3);
        let after = |states: &BTreeSet<usize>, step| -> BTreeSet<usize> {
            states.iter().flat_map(|&at| &ticking.edges[at]).filter(|edge| edge.0 == step).map(|edge| edge.1).collect()
        };
        let in_time = |mut states: BTreeSet<usize>| {
            while !after(&states, None).is_subset(&states) {
                states.extend(after(&states, None));
            }
            states
        };
        let (structure, _) = Structure::of((in_time([0].into()), true), is_fair, |(states, is_initial)| {
            let steps = (0..net.transitions.len())
                .map(|id| (Groups::from([[id; 3]]), (in_time(after(states, Some(id))), false)));
            let (steps, state): (Vec<_>, _) =
                (steps.filter(|step| !step.1.0.is_empty()).collect(), &ticking.states[*states.first().unwrap()]);
            let is_final = steps.is_empty() && is_proper(&net, state);
            ([[*is_initial, is_final], watched.map(|id| is_enabled(&net, id, &state.0))].concat(), steps)
        })?;
        let expected = if is_ctl { structure.ctl(&formula)[0] } else { structure.ltl(&formula)? };
        for reduce in [false, !is_ctl && !is_fair] {
            let found = with_setting(&net, &formula.to_string(), watched, |setting, it| {
                logic::judge(&it.formula, &mut States::new(&Setting { is_fair, reduce, ..setting }, &it.formula))
                    .unwrap()
            });
            assert_eq!(found.holds, expected, "seed {seed}: {formula}, fair: {is_fair}, reduce: {reduce}\n{net:?}");
            if let Some(run) = found.run {
                let cycle = if let Sequel::Repeats(cycle) = run.then { cycle.repeat(3) } else { Vec::new() };
                replay(&net, &[run.steps, cycle].concat(), Stretch::default());
            }
        }
        Some(expected)
    };
    crate::requirements::expect_both_answers(seeds(3_000).into_par_iter().filter_map(case).collect(), 300);
}

#[test]
fn the_longest_wait_agrees_with_unit_steps() {
    let case = |seed: u64| {
        let (net, mut random) = (timed_net(seed), Rng::with_seed(seed));
        let ticking = Ticking::of(start(&net), |state| next(&net, state))?;
        let watched = [(); 2].map(|()| random.usize(..net.transitions.len()));
        let shows = |atom: usize, at: usize| is_enabled(&net, watched[atom], &ticking.states[at].0);
        let times = ticking.times(|at| shows(1, at), i64::max);
        let expected =
            (0..times.len()).filter(|&at| shows(0, at)).filter_map(|at| times[at]).max().map(|it| ticking.bounded(it));
        for reduce in [true, false] {
            let found = with_setting(&net, "0 leads to 1 within 1", watched, |setting, it| {
                let deadline = it.deadline.as_ref().unwrap();
                States::new(&Setting { reduce, ..setting }, &it.formula)
                    .longest_wait(deadline.premise.as_ref(), &deadline.goal)
            });
            let found = found.unwrap().inspect(|longest| _ = confirm(&net, longest));
            assert_eq!(found.map(|it| it.time), expected, "seed {seed}: {watched:?}, reduce: {reduce}\n{net:?}");
        }
        Some(expected? > Some(1))
    };
    crate::requirements::expect_both_answers(seeds(3_000).into_par_iter().filter_map(case).collect(), 100);
}
