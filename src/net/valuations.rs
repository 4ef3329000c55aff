//! Compiles variables away: a place for each value, and a transition for each valuation that passes a guard.
//! What is left is an ordinary net, so every reduction stays sound.

use std::collections::BTreeSet;

use super::{Arcs, Labelled, Move, Place, PlaceId, Transition, TransitionId};
use crate::data::{Expression, Update, Valuation, Variable};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::search::Limit;

/// How many valuations, each with each of its results, are tried for all transitions together.
const MAX_CASES: usize = 200_000;

/// A variable, the label of its places, and its value at the start unless that may be any.
pub(super) struct Declared<T> {
    pub variable: Variable,
    pub label: T,
    pub initial: Option<usize>,
}

/// What a transition has to do with variables.
#[derive(Default)]
pub(super) struct Inscription {
    pub guard: Option<Expression>,
    pub update: Update,
    /// The outputs that get a token only if their guard holds after the update.
    pub guarded_outputs: Vec<(PlaceId, Expression)>,
    pub span: Option<Span>,
}

/// What a compiled transition does to the variables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Variables and their new values, which may be the old ones.
    Assigns(Vec<(usize, usize)>),
    /// It gives up, since this variable would leave its values. With none, a guard has no value.
    Overflows(Option<usize>),
}

impl<T: Copy> Labelled<T> {
    /// `inscriptions` is by transition.
    pub(super) fn add_variables(&mut self, declared: Vec<Declared<T>>, inscriptions: &[Inscription]) -> Result<()> {
        for Declared { variable, label, initial } in &declared {
            let places = (0..variable.values.count()).map(|value| self.add_place(*label, *initial == Some(value)));
            let places = places.collect();
            self.variables.push((variable.clone(), places));
        }
        let (plain, moves) = (std::mem::take(&mut self.net.transitions), std::mem::take(&mut self.moves));
        let (mut budget, mut instances) = (MAX_CASES, Vec::new());
        for (origin, (transition, inscription)) in plain.iter().zip(inscriptions).enumerate() {
            let first = self.net.transitions.len() as TransitionId;
            for before in self.valuations(inscription, &mut budget)? {
                for (instance, effect) in self.instances(transition, inscription, &before) {
                    self.add_transition(instance, moves[origin], origin, effect);
                }
            }
            instances.push(first..self.net.transitions.len() as TransitionId);
        }
        for Transition { superiors, .. } in &mut self.net.transitions {
            *superiors = superiors.iter().flat_map(|&superior| instances[superior as usize].clone()).collect();
        }
        if !plain.iter().any(|transition| transition.gives_up) {
            self.net.cut_short = Some(Limit::Range);
        }
        self.choose_initial_values(&declared, plain.len());
        Ok(())
    }

    fn add_place(&mut self, label: T, is_marked: bool) -> PlaceId {
        self.net.places.push(Place { initial: is_marked.into(), ..Place::default() });
        self.places.push(label);
        self.places.len() as PlaceId - 1
    }

    fn add_transition(&mut self, transition: Transition, what: Move<T>, origin: usize, effect: Effect) {
        self.net.transitions.push(transition);
        self.moves.push(what);
        self.origins.push(origin as u32);
        self.effects.push(effect);
    }

    /// Of the variables that a transition reads or writes.
    fn valuations(&self, inscription: &Inscription, budget: &mut usize) -> Result<Vec<Valuation>> {
        let guards = inscription.guard.iter().chain(inscription.guarded_outputs.iter().map(|(_, guard)| guard));
        let used: BTreeSet<usize> =
            guards.flat_map(Expression::variables).chain(inscription.update.variables()).collect();
        let count = |variable: usize| self.variables[variable].1.len();
        let cases = used.iter().fold(inscription.update.choices(), |cases, &it| cases.saturating_mul(count(it)));
        *budget = budget.checked_sub(if used.is_empty() { 0 } else { cases }).ok_or_else(|| {
            Diagnostic::new(format!("with this one, the guards and assignments have over {MAX_CASES} cases"))
                .at(inscription.span.clone())
                .hint("give the variables fewer values, or use fewer of them in one guard or action")
                .limit()
        })?;
        Ok(used.into_iter().fold(vec![Valuation::new()], |valuations, variable| {
            let with = |known: &Valuation, value| known.clone().into_iter().chain([(variable, value)]).collect();
            valuations.iter().flat_map(|known| (0..count(variable)).map(move |value| with(known, value))).collect()
        }))
    }

    fn instances(
        &self,
        plain: &Transition,
        inscription: &Inscription,
        before: &Valuation,
    ) -> Vec<(Transition, Effect)> {
        let Inscription { guard, update, guarded_outputs, .. } = inscription;
        let inputs = with_places(&plain.inputs, self.places_of(before));
        let overflow = |variable| {
            let ending = Transition { inputs: inputs.clone(), outputs: Arcs::new(), ends: true, ..plain.clone() };
            (Transition { gives_up: true, ..ending }, Effect::Overflows(variable))
        };
        let instance = |after: Valuation| {
            let mut given = self.places_of(&after);
            for (place, guard) in guarded_outputs {
                given.extend(guard.evaluate(|variable| after[&variable]).ok_or(None)?.then_some(*place));
            }
            let outputs = if plain.ends { Arcs::new() } else { with_places(&plain.outputs, given) };
            let assigned = update.targets().into_iter().map(|variable| (variable, after[&variable])).collect();
            Ok((Transition { inputs: inputs.clone(), outputs, ..plain.clone() }, Effect::Assigns(assigned)))
        };
        match guard.as_ref().map_or(Some(true), |guard| guard.evaluate(|variable| before[&variable])) {
            None => vec![overflow(None)],
            Some(false) => Vec::new(),
            Some(true) => {
                let results = update.results(before).into_iter();
                results.map(|after| after.map_err(Some).and_then(instance).unwrap_or_else(overflow)).collect()
            }
        }
    }

    fn places_of(&self, valuation: &Valuation) -> Vec<PlaceId> {
        valuation.iter().map(|(&variable, &value)| self.variables[variable].1[value]).collect()
    }

    /// The variables that may start with any value get one in turn, and the last hands out the tokens of the start.
    /// Until then nothing else can fire, so no priority mistakes a missing value for a stop.
    fn choose_initial_values(&mut self, declared: &[Declared<T>], first_origin: usize) {
        let open: Vec<usize> = (0..declared.len()).filter(|&it| declared[it].initial.is_none()).collect();
        if open.is_empty() {
            return;
        }
        let own_places = self.variables[0].1[0] as usize;
        let start = (0..).zip(&mut self.net.places[..own_places]).map(|(id, it)| (id, std::mem::take(&mut it.initial)));
        let start: Arcs = start.filter(|&(_, tokens)| tokens > 0).collect();
        let turns: Vec<PlaceId> = open.iter().map(|&it| self.add_place(declared[it].label, it == open[0])).collect();
        for (turn, &variable) in open.iter().enumerate() {
            let next = turns.get(turn + 1).map_or_else(|| start.clone(), |&next| super::arcs([next]));
            for (value, place) in self.variables[variable].1.clone().into_iter().enumerate() {
                let (inputs, outputs) = (super::arcs([turns[turn]]), with_places(&next, vec![place]));
                let transition = Transition { inputs, outputs, ..Transition::default() };
                self.add_transition(
                    transition,
                    Move::Internal,
                    first_origin + turn,
                    Effect::Assigns(vec![(variable, value)]),
                );
            }
        }
    }
}

fn with_places(arcs: &Arcs, more: Vec<PlaceId>) -> Arcs {
    super::arcs(arcs.iter().flat_map(|&(place, weight)| (0..weight).map(move |_| place)).chain(more))
}
