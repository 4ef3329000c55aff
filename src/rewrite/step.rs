//! What an application did, read off the journal, and who gets to hear of it.

use super::world::{Change, World};
use super::{Grammar, Match};
use crate::graph::{Element, Graph, Value};

#[derive(Clone, Debug)]
pub struct Step<'g> {
    /// Counted from 1, with the steps that were rolled back.
    pub number: u64,
    pub rule: &'g str,
    /// The named labels of the left side.
    pub bindings: Vec<(&'g str, Element)>,
    /// The same elements in words, as they were before the step.
    pub described: Vec<String>,
    pub effects: Vec<Effect<'g>>,
}

impl Step<'_> {
    /// Each label with its element, for a message.
    pub fn bindings_text(&self) -> String {
        self.bindings
            .iter()
            .zip(&self.described)
            .map(|((name, _), element)| format!("{name} = {element}"))
            .collect::<Vec<_>>()
            .join(", ")
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Effect<'g> {
    Created(Element),
    Deleted(Element),
    Retyped {
        element: Element,
        from: &'g str,
    },
    /// `to` is the value at the end of the step.
    Set {
        element: Element,
        attribute: &'g str,
        from: Value,
        to: Value,
    },
    Variable {
        name: &'g str,
        from: Value,
        to: Value,
    },
    Emitted(String),
}

/// Watches a run. A closure is an observer that hears only of progress.
pub trait Observer {
    /// Called now and then in a long run.
    fn progress(&mut self, _steps: u64) {}

    /// Whether to call the next three, which costs time.
    fn wants_steps(&self) -> bool {
        false
    }

    /// The graph after the initial action.
    fn started(&mut self, _graph: &Graph) {}

    /// A step, and the graph after it.
    fn stepped(&mut self, _step: &Step<'_>, _graph: &Graph) {}

    /// The control program has undone this many applications.
    fn rolled_back(&mut self, _applications: u64, _graph: &Graph) {}

    /// In [`Mode::Pick`](super::Mode::Pick): which of several matches to apply. None ends the run.
    fn pick(&mut self, _matches: &[Match<'_>], _graph: &Graph) -> Option<usize> {
        Some(0)
    }
}

impl<F: FnMut(u64)> Observer for F {
    fn progress(&mut self, steps: u64) {
        self(steps);
    }
}

/// The effects of the changes from `start` on. `lengths` are those of the sections before them.
pub(super) fn effects<'g>(grammar: &'g Grammar, world: &World, start: usize, lengths: &[usize]) -> Vec<Effect<'g>> {
    let (changes, metamodel) = (&world.journal.changes[start..], grammar.metamodel());
    let mut replaced = world.journal.replaced_since(start).iter().cloned();
    let mut effects = Vec::new();
    for &change in changes {
        effects.extend(match change {
            Change::Added(element) => Some(Effect::Created(element)),
            Change::Removed(element) => Some(Effect::Deleted(element)),
            Change::Retyped(element, from) => Some(Effect::Retyped { element, from: &metamodel[from].name }),
            Change::Set(element, id) => replaced
                .next()
                .zip(world.graph.value(element, id).cloned())
                .map(|(from, to)| Effect::Set { element, attribute: metamodel.attribute_name(id), from, to }),
            Change::Variable(variable) => replaced
                .next()
                .zip(grammar.sandbox.vocabulary().variables.get(variable as usize))
                .map(|(from, name)| Effect::Variable { name, from, to: world.variables[variable as usize].clone() }),
            Change::Once(_) | Change::Handled(_) | Change::Emitted(_) | Change::Named => None,
        });
    }
    let emitted = world.sections.iter().zip(lengths).map(|(section, &length)| &section.text()[length..]);
    effects.extend(emitted.filter(|text| !text.is_empty()).map(|text| Effect::Emitted(text.to_owned())));
    effects
}
