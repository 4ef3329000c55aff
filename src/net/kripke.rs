//! A net as the states and steps that a requirement speaks of.

use std::rc::Rc;

use super::haste::{hasty_transitions, passing_transitions};
use super::markings::{Marking, Markings};
use super::settling::Settler;
use super::stubborn::Stubborn;
use super::{Net, PlaceId, TransitionId};
use crate::data::{Expression, Variable};
use crate::logic::{Formula, Kripke, Moves, SETTLED, STUTTER, Valuation};
use crate::search::{Limit, Limits, StateId, Step};

const CHECKS_BETWEEN_CLOCK_READS: usize = 256;

/// What an atom means.
#[derive(Clone, Debug)]
pub enum Proposition {
    /// Nothing has moved yet.
    Initial,
    /// The run has ended properly.
    Final,
    /// One of the transitions is enabled, or one of the places holds a token.
    Any { enabled: Vec<TransitionId>, marked: Vec<PlaceId> },
    /// It is true of the variables.
    Test(Expression),
}

pub struct Setting<'a> {
    pub net: &'a Net,
    /// Each with a place for each value. While one has no value, the start is still being chosen.
    pub variables: &'a [(Variable, Vec<PlaceId>)],
    /// By transition, what fairness counts it as. If there are none, each counts as itself.
    pub groups: &'a [u32],
    /// The first is atom 1.
    pub propositions: &'a [Proposition],
    /// By transition: it is the rest of a step that another began, and follows that at once.
    pub is_prompt: &'a [bool],
    /// By transition: it is no step of the model. Where nothing can interfere with it, it too follows at once.
    pub is_hidden: &'a [bool],
    pub is_fair: bool,
    pub reduce: bool,
    pub limits: Limits,
}

impl Setting<'_> {
    pub(super) fn variable_places(&self) -> impl Iterator<Item = PlaceId> {
        self.variables.iter().flat_map(|(_, places)| places).copied()
    }

    fn values_by_place(&self) -> Vec<Option<usize>> {
        let mut values = vec![None; self.net.places.len()];
        for (value, &place) in self.variables.iter().flat_map(|(_, places)| places.iter().enumerate()) {
            values[place as usize] = Some(value);
        }
        values
    }
}

pub struct States<'a> {
    setting: &'a Setting<'a>,
    /// By place: the value of a variable that it stands for.
    meanings: Vec<Option<usize>>,
    settler: Settler<'a>,
    stubborn: Stubborn,
    is_passing: Vec<bool>,
    /// By transition: where it is enabled, no other need be tried.
    is_hasty: Vec<bool>,
    /// Two places beyond the net's own mark the start and the end.
    markings: Markings,
    valuations: Vec<Valuation>,
    moves: Vec<Option<Rc<Moves>>>,
    /// In some state, a test has no value.
    pub has_overflowed: bool,
    bytes: usize,
    checks: std::cell::Cell<usize>,
}

impl<'a> States<'a> {
    /// The reduction is one that keeps the truth of this formula.
    pub fn new(setting: &'a Setting<'a>, formula: &Formula) -> Self {
        let (net, is_passing) = (setting.net, passing_transitions(setting));
        let settler = Settler::new(net, &[], false).keeping(setting.variable_places());
        let is_hasty = match setting.reduce && !formula.counts_steps() {
            true => hasty_transitions(setting, &settler.topology, &is_passing, formula.logic()),
            false => vec![false; net.transitions.len()],
        };
        let (meanings, markings) = (setting.values_by_place(), Markings::new(net.places.len() + 2));
        let (valuations, moves, has_overflowed, bytes, checks) = Default::default();
        let mut this = Self {
            setting,
            meanings,
            settler,
            stubborn: Stubborn::new(net, false),
            is_passing,
            is_hasty,
            markings,
            valuations,
            moves,
            has_overflowed,
            bytes,
            checks,
        };
        let mut start = this.settler.start().to_vec();
        start.push((this.start_place(), 1));
        this.add(&start, 0);
        this
    }

    pub fn count(&self) -> usize {
        self.markings.len()
    }

    fn start_place(&self) -> PlaceId {
        self.setting.net.places.len() as PlaceId
    }

    fn end_place(&self) -> PlaceId {
        self.start_place() + 1
    }

    /// The net's own part of a marking, and the transitions that it enables.
    fn open(&mut self, marking: &Marking) -> (Vec<(PlaceId, u32)>, Vec<TransitionId>) {
        let own: Vec<_> = marking.iter().copied().filter(|&(place, _)| place < self.start_place()).collect();
        let has_ended = marking.last().is_some_and(|&(place, _)| place == self.end_place());
        let enabled = if has_ended { Vec::new() } else { self.settler.enabled_in(&own) };
        (own, enabled)
    }

    /// By variable. None until each has one.
    fn values(&self, own: &Marking) -> Option<Vec<usize>> {
        let values = own.iter().filter_map(|&(place, _)| self.meanings[place as usize]);
        Some(values.collect::<Vec<_>>()).filter(|values| values.len() == self.setting.variables.len())
    }

    fn is_start(&self, marking: &Marking) -> bool {
        marking.last().is_some_and(|&(place, _)| place == self.start_place())
    }

    fn add(&mut self, marking: &Marking, parent: StateId) -> StateId {
        let (state, is_new) = self.markings.insert(marking, parent);
        if is_new {
            let ((own, enabled), setting) = (self.open(marking), self.setting);
            let is_within_step = self.rest_of_step(marking, &enabled).is_some();
            let (values, mut has_overflowed) = (self.values(&own), false);
            let mut holds = |proposition: &Proposition| match proposition {
                Proposition::Initial => self.is_start(marking),
                Proposition::Test(test) => {
                    let truth = values.as_ref().map(|values| test.evaluate(|variable| values[variable]));
                    has_overflowed |= truth == Some(None);
                    truth == Some(Some(true))
                }
                Proposition::Final => {
                    enabled.is_empty() && own.iter().all(|&(place, _)| !setting.net.places[place as usize].waiting)
                }
                Proposition::Any { enabled: wanted, marked } => {
                    enabled.iter().any(|id| wanted.binary_search(id).is_ok())
                        || own.iter().any(|(place, _)| marked.binary_search(place).is_ok())
                }
            };
            let is_settled = values.is_some() && !is_within_step;
            let atoms = setting
                .propositions
                .iter()
                .zip(1..)
                .map(|(proposition, atom)| Valuation::from(holds(proposition)) << atom);
            let valuation = atoms.sum::<Valuation>() | Valuation::from(is_settled) << SETTLED;
            self.valuations.push(valuation);
            self.has_overflowed |= has_overflowed;
            self.moves.push(None);
        }
        state
    }

    /// The ways in which a step goes on, if the marking that was last opened lies within one.
    fn rest_of_step(&mut self, marking: &Marking, enabled: &[TransitionId]) -> Option<Vec<TransitionId>> {
        let Setting { net, is_prompt, .. } = self.setting;
        let waits_at = |id: TransitionId| {
            net.transitions[id as usize].inputs.iter().find(|&&(place, _)| net.places[place as usize].waiting)
        };
        if let Some(&first) = enabled.iter().find(|&&id| is_prompt[id as usize]) {
            let options = enabled.iter().copied();
            return Some(options.filter(|&id| is_prompt[id as usize] && waits_at(id) == waits_at(first)).collect());
        }
        let has_moved = !self.is_start(marking);
        let mut passing = enabled.iter().copied().filter(|&id| has_moved && self.is_passing[id as usize]);
        passing.find(|&id| self.settler.is_alone(&mut self.stubborn, id)).map(|id| vec![id])
    }

    /// Of the enabled transitions, those that are tried.
    fn tried(&mut self, marking: &Marking, enabled: &[TransitionId]) -> Vec<TransitionId> {
        if let Some(rest) = self.rest_of_step(marking, enabled) {
            return rest;
        }
        // The first step always changes `Initial`.
        enabled
            .iter()
            .find(|&&id| !self.is_start(marking) && self.is_hasty[id as usize])
            .map_or_else(|| enabled.to_vec(), |&id| vec![id])
    }
}

impl Kripke for States<'_> {
    fn valuation(&self, state: StateId) -> Valuation {
        self.valuations[state as usize]
    }

    fn moves(&mut self, state: StateId) -> Result<Rc<Moves>, Limit> {
        if let Some(known) = &self.moves[state as usize] {
            return Ok(Rc::clone(known));
        }
        let (net, marking) = (self.setting.net, self.markings.get(state).to_vec());
        let (own, enabled) = self.open(&marking);
        self.markings.check(state, self.setting.limits)?;
        if enabled.iter().any(|&id| net.transitions[id as usize].gives_up) {
            return Err(net.cut_short.unwrap_or(Limit::Depth));
        }
        let (tried, mut edges) = (self.tried(&marking, &enabled), Vec::new());
        let is_starting = self.values(&own).is_none();
        for &id in &tried {
            let mut next = match net.transitions[id as usize].ends {
                true => {
                    let values = own.iter().copied().filter(|&(place, _)| self.meanings[place as usize].is_some());
                    values.chain([(self.end_place(), 1)]).collect()
                }
                false => self.settler.settled(&own, Some(id)).to_vec(),
            };
            next.extend(is_starting.then_some((self.start_place(), 1)));
            edges.push((id, self.add(&next, state)));
        }
        edges.extend(edges.is_empty().then_some((STUTTER, state)));
        // Within a step, nothing but the rest of that step can be taken.
        let possible = if self.valuations[state as usize] >> SETTLED & 1 == 1 { &enabled } else { &tried };
        let owed: Vec<u32> = possible.iter().filter(|_| self.setting.is_fair).map(|&id| self.group(id)).collect();
        self.bytes += size_of_val(edges.as_slice()) + size_of_val(owed.as_slice()) + 112;
        Ok(Rc::clone(self.moves[state as usize].insert(Rc::new(Moves { edges, owed }))))
    }

    fn group(&self, step: Step) -> u32 {
        self.setting.groups.get(step as usize).copied().unwrap_or(step)
    }

    fn check_limits(&self, nodes: usize, bytes: usize) -> Result<(), Limit> {
        let (limits, checks) = (self.setting.limits, self.checks.replace(self.checks.get() + 1));
        if nodes > limits.max_states {
            Err(Limit::States)
        } else if bytes + self.bytes + self.markings.bytes() > Limits::MAX_BYTES {
            Err(Limit::Memory)
        } else if checks.is_multiple_of(CHECKS_BETWEEN_CLOCK_READS) && limits.is_late() {
            Err(Limit::Time)
        } else {
            Ok(())
        }
    }
}
