//! Bisimilarity against its definition, on random transition systems.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use fastrand::Rng;
use regraft::search::{Contrast, Difference, Label, Likeness, Limit, Limits, Lts, StateId, classes, distinguish};

use crate::seeds;

type States = BTreeSet<StateId>;

fn targets(lts: &Lts, from: &States, label: Label) -> States {
    lts.edges.iter().filter(|edge| from.contains(&edge.0) && edge.1 == label).map(|edge| edge.2).collect()
}

fn closure(lts: &Lts, mut states: States) -> States {
    loop {
        let before = states.len();
        states.extend(targets(lts, &states, Lts::SILENT));
        if states.len() == before {
            return states;
        }
    }
}

/// Where these labels lead, with any silent steps around them.
pub fn after(lts: &Lts, from: StateId, run: &[Label]) -> States {
    let visible = run.iter().filter(|&&label| label != Lts::SILENT);
    visible.fold(closure(lts, [from].into()), |states, &label| closure(lts, targets(lts, &states, label)))
}

/// The greatest bisimulation, by striking out pairs.
pub fn related(left: &Lts, right: &Lts, weak: bool) -> BTreeSet<(StateId, StateId)> {
    let table = |lts: &Lts| -> BTreeMap<_, States> {
        let labels: BTreeSet<Label> = left.edges.iter().chain(&right.edges).map(|edge| edge.1).collect();
        let all = (0..lts.states as StateId).flat_map(|from| labels.iter().map(move |&label| (from, label)));
        let answers = |from, label| if weak { after(lts, from, &[label]) } else { targets(lts, &[from].into(), label) };
        all.map(|(from, label)| ((from, label), answers(from, label))).collect()
    };
    let answers = [table(left), table(right)];
    let mut pairs: BTreeSet<_> =
        (0..left.states as StateId).flat_map(|p| (0..right.states as StateId).map(move |q| (p, q))).collect();
    loop {
        let before = pairs.clone();
        pairs.retain(|&(p, q)| {
            let mut lefts = left.edges.iter().filter(|edge| edge.0 == p);
            let mut rights = right.edges.iter().filter(|edge| edge.0 == q);
            lefts.all(|&(_, label, p)| answers[1][&(q, label)].iter().any(|&q| before.contains(&(p, q))))
                && rights.all(|&(_, label, q)| answers[0][&(p, label)].iter().any(|&p| before.contains(&(p, q))))
        });
        if pairs == before {
            return pairs;
        }
    }
}

/// A system, and one that is made from it by changes that some equivalences do not see.
fn similar_pair(seed: u64) -> (Lts, Lts) {
    let mut random = Rng::with_seed(seed);
    let (states, labels) = (random.u32(1..10), random.u32(2..5));
    let forwards = random.bool();
    let edge = |random: &mut Rng| {
        let from = random.u32(..states);
        let to = if forwards { (from + random.u32(1..4)).min(states) } else { random.u32(..=states) };
        (from, random.u32(..labels), to)
    };
    let left =
        Lts { states: states as usize + 1, edges: (0..random.u32(1..3 * states)).map(|_| edge(&mut random)).collect() };
    let mut right = left.clone();
    for _ in 0..random.u32(1..5) {
        let (index, new) = (random.usize(..right.edges.len()), right.states as StateId);
        let (from, label, to) = right.edges[index];
        let onward: Vec<_> = right.edges.iter().filter(|edge| edge.0 == to).map(|edge| (new, edge.1, edge.2)).collect();
        right.states += 1;
        match random.u32(..7) {
            0 => right.edges.push(edge(&mut random)),
            1 => {
                right.edges[index].2 = new;
                right.edges.push((new, Lts::SILENT, to));
            }
            2 => {
                right.edges[index].2 = new;
                right.edges.extend(onward);
            }
            3 | 4 => right.edges.extend(random.choice(after(&right, from, &[label])).map(|to| (from, label, to))),
            _ => {
                right.edges.push((from, label, new));
                right.edges.extend(onward.into_iter().filter(|_| random.bool()));
            }
        }
    }
    if random.bool() { (left, right) } else { (right, left) }
}

/// If the starts are, the number of classes.
fn bisimilar(left: &Lts, right: &Lts, weak: bool, limits: Limits) -> Result<Option<usize>, Limit> {
    let second = left.states as StateId;
    let moved = right.edges.iter().map(|&(from, label, to)| (second + from, label, second + to));
    let both = Lts { states: left.states + right.states, edges: left.edges.iter().copied().chain(moved).collect() };
    let found = classes(&both, weak, Some([0, second]), limits)?;
    Ok(found.iter().max().filter(|_| found[0] == found[second as usize]).map(|&last| last as usize + 1))
}

#[test]
fn refinement_agrees_with_the_definition() {
    let mut outcomes = [[0; 2]; 2];
    for seed in seeds(4_000) {
        let (left, right) = similar_pair(seed);
        for weak in [false, true] {
            let expected = related(&left, &right, weak).contains(&(0, 0));
            let classes = bisimilar(&left, &right, weak, Limits::default()).unwrap();
            assert_eq!(classes.is_some(), expected, "seed {seed}, weak: {weak}\n{left:?}\n{right:?}");
            outcomes[usize::from(weak)][usize::from(expected)] += 1;
        }
        let (found, weakly) = (classes(&left, true, None, Limits::default()).unwrap(), related(&left, &left, true));
        for (p, q) in (0..left.states).flat_map(|p| (0..p).map(move |q| (p, q))) {
            assert_eq!(found[p] == found[q], weakly.contains(&(p as StateId, q as StateId)), "seed {seed}");
        }
        let pairs = related(&left, &left, false);
        let classes = (0..left.states as StateId).filter(|&p| (0..p).all(|q| !pairs.contains(&(p, q)))).count();
        assert_eq!(bisimilar(&left, &left, false, Limits::default()), Ok(Some(classes)), "seed {seed}");
    }
    assert!(outcomes.as_flattened().iter().all(|&count| count > 400), "{outcomes:?}");
    assert!(outcomes[1][1] > outcomes[0][1] + 400, "{outcomes:?}");
}

/// The length of the shortest sequence that only one side can do, if there is one.
pub fn shortest_sequence(sides: [&Lts; 2]) -> Option<usize> {
    let labels: BTreeSet<Label> =
        sides.iter().flat_map(|lts| &lts.edges).map(|edge| edge.1).filter(|&it| it > 0).collect();
    let (mut level, mut seen) = (vec![sides.map(|lts| after(lts, 0, &[]))], BTreeSet::new());
    for length in 0.. {
        if level.iter().any(|[left, right]| left.is_empty() != right.is_empty()) {
            return Some(length);
        }
        let step =
            |sets: &[States; 2], label| [0, 1].map(|it| closure(sides[it], targets(sides[it], &sets[it], label)));
        let next = level.iter().flat_map(|sets| labels.iter().map(|&label| step(sets, label)));
        level = next.filter(|sets| seen.insert(sets.clone())).collect();
        if level.is_empty() {
            break;
        }
    }
    None
}

/// Replays a difference on the whole systems. Returns a number for its kind.
pub fn confirm(
    sides: [&Lts; 2],
    Difference { side, run, then }: &Difference,
    is_whole: bool,
) -> Result<usize, &'static str> {
    let (one, other) = (sides[*side], sides[1 - side]);
    let (ours, theirs) = (after(one, 0, run), after(other, 0, run));
    let fits = |lts: &Lts, states: &States, can: &[Vec<Label>], cannot: &[Vec<Label>]| {
        let does = |state, run: &Vec<Label>| !after(lts, state, run).is_empty();
        states.iter().any(|&it| can.iter().all(|run| does(it, run)) && !cannot.iter().any(|run| does(it, run)))
    };
    let tells = |can: &[_], cannot: &[_]| fits(one, &ours, can, cannot) && !fits(other, &theirs, can, cannot);
    match then {
        _ if ours.is_empty() || theirs.is_empty() => Err("not both can do the run"),
        Contrast::Step { label, .. } if !tells(&[vec![*label]], &[]) => Err("the last step does not tell them apart"),
        Contrast::Step { is_shortest, .. } => match shortest_sequence(sides) == Some(run.len() + 1) {
            false if *is_shortest => Err("there is a shorter sequence"),
            _ if is_whole && !is_shortest => Err("it should be known as the shortest"),
            _ => Ok(0),
        },
        _ if is_whole && shortest_sequence(sides).is_some() => Err("a sequence would tell them apart"),
        Contrast::Commitment { can, cannot } => tells(can, cannot).then_some(1).ok_or("that is no commitment"),
        Contrast::Branching => {
            let pairs = related(one, other, true);
            let is_unmatched = |&p: &StateId| theirs.iter().all(|&q| !pairs.contains(&(p, q)));
            ours.iter().any(is_unmatched).then_some(2).ok_or("every state is matched")
        }
    }
}

#[test]
fn differences_can_be_replayed() {
    let mut kinds = [0; 3];
    for seed in seeds(4_000) {
        let (left, right) = similar_pair(seed);
        let context = format!("seed {seed}\n{left:?}\n{right:?}");
        match distinguish(&left, &right, Limits::default()) {
            Likeness::Same => assert!(related(&left, &right, true).contains(&(0, 0)), "{context}"),
            Likeness::Different(Some(found)) => {
                kinds[confirm([&left, &right], &found, true)
                    .unwrap_or_else(|why| panic!("{why}: {found:?}\n{context}"))] += 1
            }
            other => panic!("{other:?}\n{context}"),
        }
    }
    assert!(kinds[0] > 100 && kinds[1] > 100 && kinds[2] > 0, "{kinds:?}");
}

#[test]
fn what_is_unexplored_proves_nothing() {
    let (mut kinds, mut unknown) = ([0; 3], 0);
    for seed in seeds(4_000) {
        let (whole, mut random) = (similar_pair(seed), Rng::with_seed(!seed));
        let [left, right] = [&whole.0, &whole.1].map(|lts| {
            let (mut part, cut) = (lts.clone(), random.u32(..lts.states as StateId));
            part.edges.retain(|edge| edge.0 != cut);
            part.edges.push((cut, Lts::UNEXPLORED, cut));
            part
        });
        let (sides, context) = ([&whole.0, &whole.1], format!("seed {seed}\n{left:?}\n{right:?}"));
        match distinguish(&left, &right, Limits::default()) {
            Likeness::Same => assert!(related(sides[0], sides[1], true).contains(&(0, 0)), "{context}"),
            Likeness::Different(found) => {
                kinds[confirm(sides, &found.unwrap(), false).unwrap_or_else(|why| panic!("{why}\n{context}"))] += 1
            }
            Likeness::Unknown(_) => unknown += 1,
        }
    }
    assert!(kinds[0] > 50 && kinds[1] > 20 && unknown > 500, "{kinds:?}, {unknown}");
}

fn chain(length: u32, label: impl Fn(u32) -> Label) -> Lts {
    Lts { states: length as usize + 1, edges: (0..length).map(|at| (at, label(at), at + 1)).collect() }
}

#[test]
fn long_chains_are_not_quadratic() {
    const LENGTH: u32 = 100_000;
    let limits = Limits { deadline: Some(Instant::now() + Duration::from_secs(60)), ..Limits::default() };
    let plain = chain(LENGTH, |_| 1);
    for weak in [false, true] {
        assert_eq!(bisimilar(&plain, &plain, weak, limits), Ok(Some(LENGTH as usize + 1)));
        assert_eq!(bisimilar(&plain, &chain(LENGTH + 1, |_| 1), weak, limits), Ok(None));
    }
    assert_eq!(bisimilar(&plain, &chain(2 * LENGTH, |at| at % 2), true, limits), Ok(Some(LENGTH as usize + 1)));
    assert_eq!(bisimilar(&chain(0, |_| 0), &chain(LENGTH, |_| Lts::SILENT), true, limits), Ok(Some(1)));

    // A silent chain, from each state of which a step leads into a visible one.
    let mut comb = chain(2 * LENGTH, |at| (at >= LENGTH).into());
    comb.edges.extend((0..LENGTH).map(|at| (at, 2, LENGTH + at)));
    assert_eq!(bisimilar(&comb, &comb, true, limits), Ok(Some(2 * LENGTH as usize + 1)));
}

#[test]
fn a_deadline_is_kept() {
    let limits = Limits { deadline: Some(Instant::now()), ..Limits::default() };
    assert_eq!(bisimilar(&chain(9, |_| 1), &chain(9, |_| 1), true, limits), Err(Limit::Time));
}
