//! Follows a run that another checker has found, to see that it is one and shows what it should.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Setting, States, TransitionId};
use crate::logic::{Formula, Kripke, Moves, STUTTER, Valuation};
use crate::search::{Limit, StateId, Step};

/// One run as a structure of its own. Unless it stops or comes round, what follows its last state is not known.
pub struct Replay<'a> {
    states: States<'a>,
    /// By position.
    visited: Vec<StateId>,
    moves: Vec<Rc<Moves>>,
}

impl<'a> Replay<'a> {
    /// None if it is no run of the net, or its cycle does not close.
    pub fn of(
        setting: &'a Setting<'a>,
        formula: &Formula,
        steps: &[TransitionId],
        cycle: &[TransitionId],
    ) -> Option<Self> {
        let mut this = Self { states: States::new(setting, formula), visited: vec![0], moves: Vec::new() };
        steps.iter().try_for_each(|&step| this.take(step))?;
        // What is known about the clocks may take some rounds to settle.
        let mut rounds = FxHashMap::from_iter([(this.last(), steps.len())]);
        while !cycle.is_empty() {
            cycle.iter().try_for_each(|&step| this.take(step))?;
            this.states.has_marking_of(this.last(), this.visited[steps.len()]).then_some(())?;
            this.states.check_limits(this.visited.len(), 0).ok()?;
            if let Some(first) = rounds.insert(this.last(), this.moves.len()) {
                this.visited.pop();
                Rc::get_mut(this.moves.last_mut()?)?.edges[0].1 = first as StateId;
                return Some(this);
            }
        }
        if this.has_stopped() {
            this.moves.push(Rc::new(Moves { edges: vec![(STUTTER, steps.len() as StateId)], owed: Vec::new() }));
        }
        Some(this)
    }

    fn last(&self) -> StateId {
        self.visited[self.visited.len() - 1]
    }

    fn take(&mut self, step: TransitionId) -> Option<()> {
        let (next, owed) = self.states.take(self.last(), step)?;
        self.moves.push(Rc::new(Moves { edges: vec![(step, self.visited.len() as StateId)], owed }));
        self.visited.push(next);
        Some(())
    }

    pub fn has_stopped(&mut self) -> bool {
        self.states.has_stopped(self.last())
    }
}

impl Kripke for Replay<'_> {
    fn valuation(&self, position: StateId) -> Valuation {
        self.states.valuation(self.visited[position as usize])
    }

    fn moves(&mut self, position: StateId) -> Result<Rc<Moves>, Limit> {
        self.moves.get(position as usize).cloned().ok_or(Limit::Depth)
    }

    fn group(&self, step: Step) -> u32 {
        self.states.group(step)
    }

    fn check_limits(&self, nodes: usize, bytes: usize) -> Result<(), Limit> {
        self.states.check_limits(nodes, bytes)
    }
}
