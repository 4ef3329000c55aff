//! Two transition systems side by side, and their quotients.

use petgraph::graph::DiGraph;

use super::refinement::refine;
use super::{Budget, Label, Lts};
use crate::search::edge_index::EdgeIndex;
use crate::search::{Limit, Limits, StateId};

/// What an edge takes at the peak of a refinement, with the copies and indices of it.
const BYTES_PER_EDGE: usize = 48;
const MAX_EDGES: usize = Limits::MAX_BYTES / BYTES_PER_EDGE;

/// A label and a target.
pub(super) type Arrow = (Label, StateId);

pub(super) struct System {
    pub starts: [StateId; 2],
    /// What has become of some more states, through all quotients.
    pub followed: Vec<StateId>,
    /// Where each state's arrows begin, and then where the last end.
    offsets: Vec<u32>,
    /// Those of a state are sorted, so the silent ones come first.
    arrows: Vec<Arrow>,
}

impl System {
    pub fn new(starts: [StateId; 2]) -> Self {
        Self { starts, followed: Vec::new(), offsets: vec![0], arrows: Vec::new() }
    }

    pub fn of(left: &Lts, right: &Lts) -> Result<Self, Limit> {
        let mut system = Self::new([0, left.states as StateId]);
        let mut arrows = Vec::new();
        for (lts, first) in [left, right].into_iter().zip(system.starts) {
            let leaving = EdgeIndex::new(&lts.edges, lts.states, |edge| edge.0);
            for state in 0..lts.states as StateId {
                arrows.extend(leaving.at(state).map(|edge| (lts.edges[edge].1, first + lts.edges[edge].2)));
                system.add_state(&mut arrows)?;
            }
        }
        Ok(system)
    }

    /// Leaves `arrows` empty.
    pub fn add_state(&mut self, arrows: &mut Vec<Arrow>) -> Result<(), Limit> {
        arrows.sort_unstable();
        arrows.dedup();
        if self.arrows.len() + arrows.len() > MAX_EDGES {
            return Err(Limit::Memory);
        }
        self.arrows.append(arrows);
        self.offsets.push(self.arrows.len() as u32);
        Ok(())
    }

    pub fn states(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn starts_coincide(&self) -> bool {
        self.starts[0] == self.starts[1]
    }

    pub fn arrows(&self, state: StateId) -> &[Arrow] {
        &self.arrows[self.offsets[state as usize] as usize..self.offsets[state as usize + 1] as usize]
    }

    pub fn silent_targets(&self, state: StateId) -> impl Iterator<Item = StateId> + '_ {
        self.arrows(state).iter().take_while(|arrow| arrow.0 == Lts::SILENT).map(|arrow| arrow.1)
    }

    /// Whether nothing that a start leads to is unexplored.
    pub fn is_whole(&self) -> bool {
        let (mut seen, mut stack) = (vec![false; self.states()], self.starts.to_vec());
        while let Some(state) = stack.pop() {
            for &(label, to) in self.arrows(state) {
                if label == Lts::UNEXPLORED {
                    return false;
                }
                stack.extend((!std::mem::replace(&mut seen[to as usize], true)).then_some(to));
            }
        }
        true
    }

    fn has_silent_arrows(&self) -> bool {
        self.arrows.iter().any(|arrow| arrow.0 == Lts::SILENT)
    }

    /// The same with every arrow turned round, and the silent ones first.
    pub fn reversed(&self) -> Self {
        let mut offsets = vec![0; self.offsets.len()];
        self.arrows.iter().for_each(|&(_, to)| offsets[to as usize] += 1);
        (1..offsets.len()).for_each(|state| offsets[state] += offsets[state - 1]);
        let mut arrows = vec![(0, 0); self.arrows.len()];
        for silent in [false, true] {
            for from in 0..self.states() as StateId {
                for &(label, to) in self.arrows(from).iter().filter(|arrow| (arrow.0 == Lts::SILENT) == silent) {
                    offsets[to as usize] -= 1;
                    arrows[offsets[to as usize] as usize] = (label, from);
                }
            }
        }
        Self { starts: self.starts, followed: Vec::new(), offsets, arrows }
    }

    /// Classes count up from 0. If `weak`, a silent arrow within one is dropped.
    fn quotient(self, class_of: &[StateId], weak: bool) -> Result<Self, Limit> {
        let classes = class_of.iter().max().map_or(0, |last| last + 1);
        let members = EdgeIndex::new(class_of, classes as usize, |&class| class);
        let mut quotient = Self::new(self.starts.map(|start| class_of[start as usize]));
        quotient.followed = self.followed.iter().map(|&state| class_of[state as usize]).collect();
        let mut arrows = Vec::new();
        for class in 0..classes {
            let all = members.at(class).flat_map(|state| self.arrows(state as StateId));
            let renamed = all.map(|&(label, to)| (label, class_of[to as usize]));
            arrows.extend(renamed.filter(|&arrow| !weak || arrow != (Lts::SILENT, class)));
            quotient.add_state(&mut arrows)?;
        }
        Ok(quotient)
    }

    /// Afterwards every silent arrow leads to a lower state.
    fn without_silent_cycles(self) -> Result<Self, Limit> {
        if !self.has_silent_arrows() {
            return Ok(self);
        }
        let mut silent = DiGraph::<(), ()>::with_capacity(self.states(), 0);
        (0..self.states()).for_each(|_| _ = silent.add_node(()));
        for from in 0..self.states() as StateId {
            self.silent_targets(from).for_each(|to| _ = silent.add_edge(from.into(), to.into(), ()));
        }
        let mut class_of = vec![0; self.states()];
        for (class, members) in (0..).zip(petgraph::algo::kosaraju_scc(&silent)) {
            members.into_iter().for_each(|state| class_of[state.index()] = class);
        }
        drop(silent);
        self.quotient(&class_of, true)
    }

    pub fn strong_quotient(self, budget: &mut Budget) -> Result<Self, Limit> {
        let class_of = refine(&self, false, budget)?;
        self.quotient(&class_of, false)
    }

    pub fn branching_quotient(self, budget: &mut Budget) -> Result<Self, Limit> {
        let system = self.without_silent_cycles()?;
        let class_of = refine(&system, true, budget)?;
        system.quotient(&class_of, true)
    }

    /// Asks for a branching quotient, since saturation can square the number of arrows.
    pub fn weak_quotient(self, budget: &mut Budget) -> Result<Self, Limit> {
        if !self.has_silent_arrows() {
            return Ok(self);
        }
        let system = self.without_silent_cycles()?;
        let class_of = refine(&system.saturated(budget)?, false, budget)?;
        system.quotient(&class_of, true)
    }

    /// With an arrow for each weak step. Silent arrows must lead to lower states.
    fn saturated(&self, budget: &mut Budget) -> Result<Self, Limit> {
        let (mut closure, mut saturated) = (Self::new(self.starts), Self::new(self.starts));
        let mut arrows = Vec::new();
        for state in 0..self.states() as StateId {
            arrows.push((Lts::SILENT, state));
            for next in self.silent_targets(state) {
                gather(&mut arrows, closure.arrows(next).iter().copied(), budget)?;
            }
            closure.add_state(&mut arrows)?;
        }
        for state in 0..self.states() as StateId {
            arrows.push((Lts::SILENT, state));
            for &(label, next) in self.arrows(state) {
                match label {
                    Lts::SILENT => gather(&mut arrows, saturated.arrows(next).iter().copied(), budget)?,
                    _ => gather(&mut arrows, closure.silent_targets(next).map(|to| (label, to)), budget)?,
                }
            }
            saturated.add_state(&mut arrows)?;
        }
        Ok(saturated)
    }
}

/// Adds arrows, and keeps their repetitions from filling the memory.
fn gather(arrows: &mut Vec<Arrow>, more: impl Iterator<Item = Arrow>, budget: &mut Budget) -> Result<(), Limit> {
    let before = arrows.len();
    arrows.extend(more);
    budget.spend(arrows.len() - before)?;
    if arrows.len() > MAX_EDGES {
        arrows.sort_unstable();
        arrows.dedup();
        if arrows.len() > MAX_EDGES / 2 {
            return Err(Limit::Memory);
        }
    }
    Ok(())
}
