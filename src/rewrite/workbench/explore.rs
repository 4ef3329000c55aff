//! A grammar's state space, breadth first and up to isomorphism.
//!
//! No graph is copied. The run moves from one state to the next by undoing as far as their common
//! ancestor, and applying the steps from there.

use std::time::Instant;

use super::snapshot::States;
use crate::diagnostic::{Diagnostic, Result};
use crate::graph::Graph;
use crate::rewrite::{Match, Run};

const MAX_BYTES: usize = 4 << 30;
const STATES_BETWEEN_REPORTS: usize = 1 << 8;
/// So many stuck graphs come with their path; all are counted.
const MAX_STUCK: usize = 20;

pub struct Exploration {
    pub states: usize,
    /// One for each match of the best priority, in each state.
    pub transitions: usize,
    /// The states in which no rule applies.
    pub deadlocks: usize,
    /// The nearest of them.
    pub stuck: Vec<Stuck>,
    /// The limit that was reached, if the counts are only lower bounds.
    pub cut_short: Option<&'static str>,
}

pub struct Stuck {
    /// A shortest way there: each rule with its bindings.
    pub path: Vec<String>,
    pub graph: Graph,
}

/// The states and how each was first reached, and the way to where the run now is.
struct Tree<'g> {
    /// By state, from state 1 on: its parent, its depth and the step from its parent.
    arrivals: Vec<(u32, usize, Match<'g>)>,
    /// Each state on the way, with the length of the journal there.
    trail: Vec<(u32, usize)>,
}

impl<'g> Tree<'g> {
    fn depth(&self, state: u32) -> usize {
        state.checked_sub(1).map_or(0, |index| self.arrivals[index as usize].1)
    }

    /// `before_step` sees each step that is taken on the way.
    fn go_to(
        &mut self,
        run: &mut Run<'g>,
        mut state: u32,
        mut before_step: impl FnMut(&Match<'g>, &Graph),
    ) -> Result<()> {
        let mut way = Vec::new();
        while self.trail.get(self.depth(state)).is_none_or(|&(there, _)| there != state) {
            way.push(state);
            state = self.arrivals[state as usize - 1].0;
        }
        self.trail.truncate(self.depth(state) + 1);
        run.world.undo_to(self.trail[self.depth(state)].1);
        for state in way.into_iter().rev() {
            let step = &self.arrivals[state as usize - 1].2;
            before_step(step, run.graph());
            run.rewrite(step)?;
            self.trail.push((state, run.world.journal.changes.len()));
        }
        Ok(())
    }
}

impl<'g> Run<'g> {
    /// Two states are one if their graphs, variables and marks are isomorphic; emitted text does not count.
    pub fn explore(mut self, max_states: usize, progress: &dyn Fn(usize)) -> Result<Exploration> {
        if self.grammar.control.is_some() {
            return Err(Diagnostic::new(format!(
                "rule set `{}` has a control program, and only priorities can be explored",
                self.grammar.name()
            )));
        }
        let (mut states, mut tree) =
            (States::default(), Tree { arrivals: Vec::new(), trail: vec![(0, self.world.journal.changes.len())] });
        let (mut transitions, mut dead, mut cut_short) = (0, Vec::new(), None);
        states.number(&self, true);
        for state in 0.. {
            if state as usize == states.shapes.len() || cut_short.is_some() {
                break;
            }
            tree.go_to(&mut self, state, |_, _| {})?;
            let (choices, here) = (self.choices()?, self.world.journal.changes.len());
            dead.extend(choices.is_empty().then_some(state));
            for choice in choices {
                self.rewrite(&choice)?;
                if states.number(&self, true) as usize > tree.arrivals.len() {
                    tree.arrivals.push((state, tree.depth(state) + 1, choice));
                }
                self.world.undo_to(here);
                transitions += 1;
                cut_short = self.limit_reached(&states, max_states, transitions);
                if cut_short.is_some() {
                    break;
                }
            }
            if (state as usize).is_multiple_of(STATES_BETWEEN_REPORTS) {
                progress(states.shapes.len());
            }
        }
        let mut stuck = Vec::new();
        for &state in dead.iter().take(MAX_STUCK) {
            let mut path = Vec::new();
            tree.go_to(&mut self, 0, |_, _| {})?;
            tree.go_to(&mut self, state, |step, graph| path.push(step.describe(graph)))?;
            stuck.push(Stuck { path, graph: self.graph().clone() });
        }
        Ok(Exploration { states: states.shapes.len(), transitions, deadlocks: dead.len(), stuck, cut_short })
    }

    fn limit_reached(&self, states: &States, max_states: usize, transitions: usize) -> Option<&'static str> {
        if states.shapes.len() > max_states {
            Some("the limit on states was reached (--max-states)")
        } else if states.shapes.bytes > MAX_BYTES {
            Some("the limit of 4 GiB of states was reached")
        } else {
            let is_late = self
                .options
                .deadline
                .is_some_and(|deadline| transitions.is_multiple_of(16) && Instant::now() >= deadline);
            is_late.then_some("the time limit was reached (--timeout)")
        }
    }

    /// Applies a match that is known to hold, with no word to the agenda.
    fn rewrite(&mut self, found: &Match<'g>) -> Result<()> {
        self.rebind(found);
        self.rewrite_bound(found.rule)
    }
}
