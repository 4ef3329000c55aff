//! The transition system of all stored states, without the steps that have a condition, and with all
//! names alike that are not the question's own.
//!
//! Agents that are open bisimilar are bisimilar in this outline. If it leaves nothing out, the converse holds too.

use rustc_hash::FxHashMap;

use crate::pi::semantics::{Action, Name, Names, Space};
use crate::search::{Label, Limit, Lts, StateId};

pub struct Outline {
    /// Its states are those that have been expanded.
    pub system: Lts,
    /// No step has a condition or passes a name.
    pub is_exact: bool,
    labels: FxHashMap<(Action, Names), Label>,
}

impl Outline {
    pub fn new() -> Self {
        let labels = FxHashMap::from_iter([((Action::Silent, Names::new()), Lts::SILENT)]);
        Self { system: Lts { states: 0, edges: Vec::new() }, is_exact: true, labels }
    }

    /// Goes on until it has so many states. Returns whether it has them all.
    pub fn explore(&mut self, space: &mut Space<'_>, states: usize) -> Result<bool, Limit> {
        let constants = space.states.constants;
        let blurred = |name: Name| if name.is_constant(constants) { name } else { Name::UNUSED };
        while self.system.states < states.min(space.states.count()) {
            let from = self.system.states as StateId;
            for edge in space.edges(from)?.iter() {
                self.is_exact &= edge.label.condition.is_trivial() && edge.label.objects.is_empty();
                if edge.label.condition.is_trivial() {
                    let label =
                        (edge.label.action.renamed(blurred), edge.label.objects.iter().copied().map(blurred).collect());
                    let unused = self.labels.len() as Label;
                    self.system.edges.push((from, *self.labels.entry(label).or_insert(unused), edge.target.state));
                }
            }
            self.system.states += 1;
        }
        Ok(self.system.states == space.states.count())
    }
}
