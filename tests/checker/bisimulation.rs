//! Bisimilarity against its definition, on random transition systems.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use fastrand::Rng;
use regraft::search::{Label, Limit, Limits, Lts, StateId, bisimilar};

use crate::seeds;

pub type States = BTreeSet<StateId>;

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
    let answers =
        |lts, from, label| if weak { after(lts, from, &[label]) } else { targets(lts, &[from].into(), label) };
    let mut pairs: BTreeSet<_> =
        (0..left.states as StateId).flat_map(|p| (0..right.states as StateId).map(move |q| (p, q))).collect();
    loop {
        let before = pairs.clone();
        pairs.retain(|&(p, q)| {
            let mut lefts = left.edges.iter().filter(|edge| edge.0 == p);
            let mut rights = right.edges.iter().filter(|edge| edge.0 == q);
            lefts.all(|&(_, label, p)| answers(right, q, label).iter().any(|&q| before.contains(&(p, q))))
                && rights.all(|&(_, label, q)| answers(left, p, label).iter().any(|&p| before.contains(&(p, q))))
        });
        if pairs == before {
            return pairs;
        }
    }
}

/// A system, and one that is made from it by changes that some equivalences do not see.
pub fn similar_pair(seed: u64) -> (Lts, Lts) {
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
        let pairs = related(&left, &left, false);
        let classes = (0..left.states as StateId).filter(|&p| (0..p).all(|q| !pairs.contains(&(p, q)))).count();
        assert_eq!(bisimilar(&left, &left, false, Limits::default()), Ok(Some(classes)), "seed {seed}");
    }
    assert!(outcomes.as_flattened().iter().all(|&count| count > 400), "{outcomes:?}");
    assert!(outcomes[1][1] > outcomes[0][1] + 400, "{outcomes:?}");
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
