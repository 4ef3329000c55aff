//! Says a requirement's atoms and steps with places and ranks alone, so that another checker needs no more than a net.

use std::collections::BTreeSet;

use super::haste::passing_transitions;
use super::timed::may_lead;
use super::topology::Topology;
use super::{Net, Place, PlaceId, Proposition, Setting, Transition, TransitionId};
use crate::data::Expression;
use crate::logic::Term;

const MAX_CASES: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact {
    Marked(PlaceId),
    Enabled(TransitionId),
    /// The other checker leaves the tokens where they are.
    Ended,
    Stopped,
}

fn holds(fact: Fact) -> Term<Fact> {
    Term::Atom(fact, true)
}

/// A net with the same transitions, and perhaps more places.
pub struct Observer {
    pub net: Net,
    /// Of the net without those places.
    topology: Topology,
    /// By transition: it is surely the rest of a step. Such ones have rank 0, and all others more.
    is_prompt: Vec<bool>,
    /// By transition: it is the rest of a step where nothing can interfere with it, which depends on the state.
    is_doubtful: Vec<bool>,
    /// The places that hold a token while the first values are being chosen.
    turns: Vec<PlaceId>,
}

impl Observer {
    /// The setting's atoms play no part.
    pub fn new(setting: &Setting<'_>) -> Self {
        let (net, topology) = (setting.net, Topology::new(setting.net));
        let first_turn = setting.variable_places().max().map_or(net.places.len() as PlaceId, |last| last + 1);
        let is_chooser = |it: &&Transition| it.inputs[0].0 >= first_turn;
        let handed_out = net.transitions.iter().filter(is_chooser).flat_map(|it| &it.outputs).map(|&(place, _)| place);
        let at_start: BTreeSet<PlaceId> =
            (0..).zip(&net.places).filter(|(_, it)| it.initial > 0).map(|(id, _)| id).chain(handed_out).collect();
        let is_unwatched = |place: PlaceId| topology.onlookers.get(place as usize).is_none_or(|it| it.is_empty());
        let is_always_alone = |it: &Transition| {
            (it.is_plain() && it.inputs.iter().any(|(place, _)| !at_start.contains(place)))
                && it.inputs.iter().all(|&(place, _)| topology.consumers[place as usize].len() == 1)
                && it.inputs.iter().chain(&it.outputs).all(|&(place, _)| is_unwatched(place))
        };
        let (is_passing, leaders) = (passing_transitions(setting), may_lead(net, &topology, &net.clocks));
        let (mut is_prompt, mut is_doubtful) = (setting.is_prompt.to_vec(), vec![false; net.transitions.len()]);
        for (id, transition) in net.transitions.iter().enumerate() {
            if is_passing[id] && (leaders[id] || !setting.keeps_time) {
                *(if is_always_alone(transition) { &mut is_prompt[id] } else { &mut is_doubtful[id] }) = true;
            }
        }
        let turns = (first_turn..net.places.len() as PlaceId).collect();
        let mut this = Self { net: net.clone(), topology, is_prompt, is_doubtful, turns };
        if this.is_prompt.contains(&true) {
            this.net
                .transitions
                .iter_mut()
                .zip(&this.is_prompt)
                .for_each(|(it, &is_prompt)| it.rank += u32::from(!is_prompt));
        }
        this
    }

    /// What it means to be settled, and then each of the setting's atoms. An error says why they cannot be told.
    pub fn atoms(&mut self, setting: &Setting<'_>, counts_steps: bool) -> Result<Vec<Term<Fact>>, &'static str> {
        if self.sees_a_doubtful_move(setting, counts_steps) {
            return Err(
                "it can see where a call, a signal, a region or a guard passes a token on, and only the built-in checker knows when that is a step of its own",
            );
        }
        let prompt =
            (0..).zip(&self.is_prompt).filter(|(_, is_prompt)| **is_prompt).map(|(id, _)| holds(Fact::Enabled(id)));
        let within = self.turns.iter().chain(setting.transient).copied().collect::<Vec<_>>();
        let settled = !Term::any(prompt.chain([while_running(&within)]));
        let atoms = setting.propositions.iter().map(|proposition| self.atom(setting, proposition));
        [Ok(settled)].into_iter().chain(atoms).collect()
    }

    fn atom(&mut self, setting: &Setting<'_>, proposition: &Proposition) -> Result<Term<Fact>, &'static str> {
        let any_enabled =
            |all: &mut dyn Iterator<Item = TransitionId>| Term::any(all.map(|id| holds(Fact::Enabled(id))));
        let transitions = || (0..).zip(&setting.net.transitions);
        Ok(match proposition {
            Proposition::Initial => {
                let is_move = |id: usize| !self.turns.contains(&setting.net.transitions[id].inputs[0].0);
                self.flag(true, &[], (0..self.is_prompt.len()).filter(|&id| is_move(id)).collect())
            }
            Proposition::After(givers) => {
                self.flag(false, givers, (0..self.is_prompt.len()).filter(|&id| !self.is_prompt[id]).collect())
            }
            Proposition::Final => {
                let waiting = (0..)
                    .zip(&setting.net.places)
                    .filter(|(_, place)| place.waiting)
                    .map(|(id, _)| !holds(Fact::Marked(id)));
                Term::any([holds(Fact::Ended), Term::all([holds(Fact::Stopped)].into_iter().chain(waiting))])
            }
            Proposition::Stable => {
                !any_enabled(&mut transitions().filter(|(_, it)| it.clock.is_none()).map(|(id, _)| id))
            }
            Proposition::Any { enabled, marked } => {
                Term::any([any_enabled(&mut enabled.iter().copied()), while_running(marked)])
            }
            Proposition::Test(test) => cases(test, setting)?,
        })
    }

    /// A new place that some transitions fill, and others empty.
    fn flag(&mut self, is_set: bool, givers: &[TransitionId], clearers: Vec<usize>) -> Term<Fact> {
        let place = self.net.places.len() as PlaceId;
        self.net.places.push(Place { initial: is_set.into(), ..Place::default() });
        clearers.into_iter().for_each(|id| self.net.transitions[id].resets.push(place));
        givers.iter().for_each(|&id| self.net.transitions[id as usize].outputs.push((place, 1)));
        while_running(&[place])
    }

    /// Whether the answer could depend on which of those moves are steps of their own.
    fn sees_a_doubtful_move(&self, setting: &Setting<'_>, counts_steps: bool) -> bool {
        let (net, propositions) = (setting.net, setting.propositions);
        let mut seen = BTreeSet::<PlaceId>::new();
        for proposition in propositions {
            match proposition {
                Proposition::Any { enabled, marked } => {
                    seen.extend(marked);
                    let mut open = enabled.clone();
                    while let Some(it) = open.pop().map(|id| &net.transitions[id as usize]) {
                        seen.extend(it.inputs.iter().map(|&(place, _)| place).chain(it.inhibitors.iter().copied()));
                        open.extend(&it.superiors);
                    }
                }
                Proposition::Stable | Proposition::After(_) => return self.is_doubtful.contains(&true),
                _ => {}
            }
        }
        // A hidden move only reads the variables.
        setting.variable_places().for_each(|place| _ = seen.remove(&place));
        let sees_the_end = propositions.len() > 1 && propositions.iter().any(|it| matches!(it, Proposition::Final));
        let (mut open, mut reached): (Vec<usize>, _) =
            ((0..net.transitions.len()).filter(|&id| self.is_doubtful[id]).collect(), self.is_doubtful.clone());
        while let Some(Transition { inputs, outputs, resets, .. }) = open.pop().map(|id| &net.transitions[id]) {
            let may_be_last = outputs.iter().all(|&(place, _)| !net.places[place as usize].waiting);
            let mut touched = inputs.iter().chain(outputs).map(|(place, _)| place).chain(resets);
            if counts_steps || sees_the_end && may_be_last || touched.any(|place| seen.contains(place)) {
                return true;
            }
            let next =
                outputs.iter().flat_map(|&(place, _)| &self.topology.consumers[place as usize]).map(|&id| id as usize);
            open.extend(next.filter(|&id| self.is_prompt[id] && !std::mem::replace(&mut reached[id], true)));
        }
        false
    }
}

/// One of the places holds a token, and the run has not ended.
fn while_running(places: &[PlaceId]) -> Term<Fact> {
    Term::all([Term::any(places.iter().map(|&place| holds(Fact::Marked(place)))), !holds(Fact::Ended)])
}

/// The values under which a test holds.
fn cases(test: &Expression, setting: &Setting<'_>) -> Result<Term<Fact>, &'static str> {
    let mut read: Vec<usize> = test.variables().into_iter().collect();
    read.sort_unstable();
    read.dedup();
    let places = |variable: usize| &setting.variables[variable].1;
    let count = read
        .iter()
        .try_fold(1, |count: usize, &it| count.checked_mul(places(it).len()).filter(|&count| count <= MAX_CASES));
    let case = |number: usize| {
        let before = |variable: usize| {
            read.iter().take_while(|&&it| it != variable).map(|&it| places(it).len()).product::<usize>()
        };
        let value = |variable: usize| number / before(variable) % places(variable).len();
        let values = Term::all(read.iter().map(|&it| holds(Fact::Marked(places(it)[value(it)]))));
        Ok(Term::all([Term::Constant(test.evaluate(value).ok_or("a comparison in it can divide by zero")?), values]))
    };
    (0..count.ok_or("a comparison in it has over 10,000 cases")?)
        .map(case)
        .collect::<Result<Vec<_>, _>>()
        .map(Term::any)
}
