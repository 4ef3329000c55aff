//! Time, against searches that let it pass one unit at a time.

mod cases;
pub mod diagrams;
mod nets;
mod workflows;

use std::collections::HashMap;
use std::hash::Hash;

const MAX_STATES: usize = 4_000;

/// A step, or with none one unit of time.
type Edge = (Option<usize>, usize);

struct Ticking<S> {
    states: Vec<S>,
    /// A state that has stopped has none.
    edges: Vec<Vec<Edge>>,
}

impl<S: Clone + Eq + Hash> Ticking<S> {
    /// None if the states are too many.
    fn of(start: S, next: impl Fn(&S) -> Vec<(Option<usize>, S)>) -> Option<Self> {
        let (mut known, mut states, mut edges) = (HashMap::from([(start.clone(), 0)]), vec![start], Vec::new());
        while let Some(state) = states.get(edges.len()).cloned() {
            let mut number = |state: S| {
                *known.entry(state.clone()).or_insert_with(|| {
                    states.push(state);
                    states.len() - 1
                })
            };
            edges.push(next(&state).into_iter().map(|(step, state)| (step, number(state))).collect());
            (states.len() < MAX_STATES).then_some(())?;
        }
        Some(Self { states, edges })
    }

    fn has(&self, test: impl Fn(usize, &S) -> bool) -> bool {
        self.states.iter().enumerate().any(|(at, state)| test(at, state))
    }

    fn has_stopped(&self, state: usize) -> bool {
        self.edges[state].is_empty()
    }

    fn fires(&self, step: impl Fn(usize) -> bool) -> bool {
        self.edges.iter().flatten().any(|edge| edge.0.is_some_and(&step))
    }

    /// By state: the best of the times to the first goal, where any above the number of states means no bound.
    fn times(&self, is_goal: impl Fn(usize) -> bool, best: fn(i64, i64) -> i64) -> Vec<Option<i64>> {
        let mut times: Vec<Option<i64>> = (0..self.states.len()).map(|at| is_goal(at).then_some(0)).collect();
        loop {
            let before = times.clone();
            for at in (0..times.len()).rev().filter(|&at| !is_goal(at)) {
                let onward =
                    self.edges[at].iter().filter_map(|&(step, to)| Some(times[to]? + i64::from(step.is_none())));
                times[at] = onward.reduce(best).map(|time| time.min(self.states.len() as i64 + 1));
            }
            if times == before {
                return times;
            }
        }
    }

    fn bounded(&self, time: i64) -> Option<i64> {
        (time <= self.states.len() as i64).then_some(time)
    }

    /// The best and the worst time to a proper end, if there is one.
    fn completion(&self, is_proper: impl Fn(&S) -> bool) -> Option<[Option<i64>; 2]> {
        let is_end = |at| self.has_stopped(at) && is_proper(&self.states[at]);
        Some([self.bounded(self.times(is_end, i64::min)[0]?), self.bounded(self.times(is_end, i64::max)[0]?)])
    }

    fn has_livelock(&self) -> bool {
        self.times(|at| self.has_stopped(at), i64::min).contains(&None)
    }
}
