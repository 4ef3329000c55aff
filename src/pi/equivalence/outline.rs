//! The transition system of all stored states, without the steps that have a condition, and with all
//! names alike that are not the question's own.
//!
//! Agents that are open bisimilar are bisimilar in this outline. If it leaves nothing out, the converse holds too.

use rustc_hash::FxHashMap;

use super::SIDES;
use crate::pi::printer::Printer;
use crate::pi::semantics::{Action, Name, Names, Space};
use crate::search::{Contrast, Label, Likeness, Limit, Limits, Lts, StateId, distinguish};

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

    /// Says by sequences of steps how two states differ in the outline. `_` stands for a name that was passed.
    pub fn contrast(
        &self,
        starts: [StateId; 2],
        is_weak: bool,
        printer: &mut Printer<'_>,
        limits: Limits,
    ) -> Option<String> {
        // Only weak systems can be told apart, so for strong ones `t` becomes a label like any other.
        let shift = Label::from(!is_weak);
        let [first, second] = starts.map(|start| {
            let swapped = |state| {
                if state == start {
                    0
                } else if state == 0 {
                    start
                } else {
                    state
                }
            };
            let edges = self.system.edges.iter().map(|&(from, label, to)| (swapped(from), label + shift, swapped(to)));
            Lts { states: self.system.states, edges: edges.collect() }
        });
        let words: FxHashMap<Label, String> = self
            .labels
            .iter()
            .map(|((action, objects), label)| (label + shift, printer.prefix(*action, objects)))
            .collect();
        let Likeness::Different(Some(found)) = distinguish(&first, &second, limits).map(|label| words[&label].as_str())
        else {
            return None;
        };
        let (side, other) = (SIDES[found.side], SIDES[1 - found.side]);
        let run = |steps: &[&str]| steps.join(".");
        let runs = |verb: &str, runs: &[Vec<&str>]| {
            runs.iter().map(|steps| format!("{verb} do {}", run(steps))).collect::<Vec<_>>()
        };
        let after = if found.run.is_empty() { String::new() } else { format!("after {}, ", run(&found.run)) };
        Some(match found.then {
            Contrast::Step { label, .. } => format!("{after}the {side} can do {label}, and the {other} cannot"),
            Contrast::Commitment { can, cannot } => {
                format!(
                    "{after}only the {side} may be in a state that {}",
                    [runs("can", &can), runs("cannot", &cannot)].concat().join(" and ")
                )
            }
            Contrast::Branching => format!("{after}the {side} may be in a state that the {other} cannot match"),
        })
    }
}
