//! A net as the states and steps that a requirement speaks of.

use std::rc::Rc;

use super::classes::{Classes, Opened};
use super::haste::{hasty_transitions, passing_transitions};
use super::markings::Marking;
use super::stubborn::Stubborn;
use super::timed::{Side, Stopwatch, may_lead};
use super::{Extreme, Net, PlaceId, TransitionId};
use crate::data::{Expression, Variable};
use crate::logic::{Formula, Kripke, Moves, SETTLED, STUTTER, Valuation};
use crate::search::{Limit, Limits, StateId, Step};

const CHECKS_BETWEEN_CLOCK_READS: usize = 256;
/// A state's flags are this, and the bit of each atom that speaks of the step before it.
const AT_THE_START: u64 = 1;

/// What an atom means.
#[derive(Clone, Debug)]
pub enum Proposition {
    /// Nothing has moved yet.
    Initial,
    /// The run has ended properly.
    Final,
    /// Nothing is left to happen at once.
    Stable,
    /// One of the transitions is enabled, or one of the places holds a token. Both are in order.
    Any { enabled: Vec<TransitionId>, marked: Vec<PlaceId> },
    /// The last step fired one of these, which are in order.
    After(Vec<TransitionId>),
    /// It is true of the variables.
    Test(Expression),
}

#[derive(Clone, Copy)]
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
    /// A state with a token in one of these lies within a step.
    pub transient: &'a [PlaceId],
    /// Clocks and ranks play their part.
    pub keeps_time: bool,
    pub is_fair: bool,
    pub reduce: bool,
    pub limits: Limits,
}

impl Setting<'_> {
    pub(super) fn variable_places(&self) -> impl Iterator<Item = PlaceId> {
        self.variables.iter().flat_map(|(_, places)| places).copied()
    }

    pub fn has_one_start(&self) -> bool {
        self.variables.iter().all(|(_, places)| places.iter().any(|&at| self.net.places[at as usize].initial > 0))
    }

    /// The formula that says that this one holds whatever the variables start with.
    pub fn at_every_start(&self, formula: &Formula) -> Formula {
        if self.has_one_start() { formula.clone() } else { formula.at_starts(true) }
    }

    fn values_by_place(&self) -> Vec<Option<usize>> {
        let mut values = vec![None; self.net.places.len()];
        for (value, &place) in self.variables.iter().flat_map(|(_, places)| places.iter().enumerate()) {
            values[place as usize] = Some(value);
        }
        values
    }

    fn classes(&self) -> Classes<'_> {
        let seen = self
            .propositions
            .iter()
            .flat_map(|it| if let Proposition::Any { marked, .. } = it { &marked[..] } else { &[] });
        let counted: Vec<PlaceId> = seen.chain(self.transient).copied().collect();
        let (intervals, values) =
            (self.keeps_time.then_some(&self.net.clocks[..]), Vec::from_iter(self.variable_places()));
        Classes::new(self.net, intervals, &counted, &values, AT_THE_START)
    }

    /// The bits of the atoms that say that it has just fired.
    fn flags_after(&self, transition: TransitionId) -> u64 {
        let names_it =
            |it: &Proposition| matches!(it, Proposition::After(all) if all.binary_search(&transition).is_ok());
        self.propositions.iter().zip(1..).map(|(proposition, atom)| u64::from(names_it(proposition)) << atom).sum()
    }
}

pub struct States<'a> {
    setting: &'a Setting<'a>,
    /// By place: the value of a variable that it stands for.
    meanings: Vec<Option<usize>>,
    classes: Classes<'a>,
    stubborn: Stubborn,
    /// By transition, as are the next two: time and rank do not mind if it goes first.
    may_lead: Vec<bool>,
    is_passing: Vec<bool>,
    /// Where it is enabled and can come first, no other need be tried.
    is_hasty: Vec<bool>,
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
        let (net, classes) = (setting.net, setting.classes());
        let (topology, all) = (&classes.settler.topology, |value| vec![value; net.transitions.len()]);
        let may_lead = if setting.keeps_time { may_lead(net, topology, &net.clocks) } else { all(true) };
        let is_passing: Vec<bool> =
            passing_transitions(setting).into_iter().zip(&may_lead).map(|(it, &leads)| it && leads).collect();
        let sees_each_step = formula.counts_steps()
            || !setting.transient.is_empty()
            || setting.propositions.iter().any(|it| matches!(it, Proposition::Stable | Proposition::After(_)));
        let is_hasty = match setting.reduce && !sees_each_step {
            true => hasty_transitions(setting, topology, &is_passing, formula.logic()),
            false => all(false),
        };
        let (valuations, moves, has_overflowed, bytes, checks) = Default::default();
        let mut this = Self {
            setting,
            meanings: setting.values_by_place(),
            classes,
            stubborn: Stubborn::new(net, false),
            may_lead,
            is_passing,
            is_hasty,
            valuations,
            moves,
            has_overflowed,
            bytes,
            checks,
        };
        this.evaluate(0);
        this
    }

    pub fn count(&self) -> usize {
        self.classes.count()
    }

    /// The greatest time from a state with the premise, or with none from the start, to the next with the goal.
    /// The setting must keep time.
    pub fn longest_wait(&mut self, premise: Option<&Formula>, goal: &Formula) -> Result<Option<Extreme>, Limit> {
        let mut expanded = 0;
        while expanded < self.count() {
            self.moves(expanded as StateId)?;
            expanded += 1;
            self.check_limits(self.count(), 0)?;
        }
        let holds =
            |formula: &Formula, state: StateId| self.is_settled(state) && formula.holds_in(self.valuation(state));
        let is_start = |&state: &StateId| premise.map_or(state == 0, |premise| holds(premise, state));
        let starts: Vec<StateId> = (0..self.count() as StateId).filter(is_start).collect();
        let edges = &|state: StateId| self.moves[state as usize].as_ref().map_or(&[][..], |moves| &moves.edges);
        let stopwatch =
            Stopwatch { classes: &self.classes, edges, limits: self.setting.limits, max_bytes: Limits::MAX_BYTES };
        stopwatch.extreme(Side::Most, &starts, |state| holds(goal, state))
    }

    /// The state after a transition, if that is possible, and what a fair run owes before it.
    pub(super) fn take(&mut self, state: StateId, transition: TransitionId) -> Option<(StateId, Vec<u32>)> {
        let opened = Some(self.classes.open(state)).filter(|opened| opened.possible.contains(&transition))?;
        let tried = self.tried(state, &opened);
        let gives_up = self.setting.net.transitions[transition as usize].gives_up;
        let next = self.after(state, &opened, transition).ok().filter(|_| !gives_up)?;
        Some((next, self.owed(state, &opened, &tried)))
    }

    pub(super) fn has_stopped(&mut self, state: StateId) -> bool {
        self.classes.open(state).enabled.is_empty()
    }

    pub(super) fn has_marking_of(&self, state: StateId, other: StateId) -> bool {
        self.classes.marking(state) == self.classes.marking(other)
    }

    fn after(&mut self, state: StateId, opened: &Opened, transition: TransitionId) -> Result<StateId, Limit> {
        let kept = match self.is_settled(state) {
            true => 0,
            false if self.values(&opened.marking).is_none() => AT_THE_START,
            false => opened.flags & !AT_THE_START,
        };
        let (next, is_new) =
            self.classes.after(state, opened, transition, kept | self.setting.flags_after(transition))?;
        is_new.then(|| self.evaluate(next));
        Ok(next)
    }

    /// Within a step, nothing but the rest of that step can be taken.
    fn owed(&self, state: StateId, opened: &Opened, tried: &[TransitionId]) -> Vec<u32> {
        let possible = if self.is_settled(state) { &opened.possible } else { tried };
        possible.iter().filter(|_| self.setting.is_fair).map(|&id| self.group(id)).collect()
    }

    fn is_settled(&self, state: StateId) -> bool {
        self.valuations[state as usize] >> SETTLED & 1 == 1
    }

    /// By variable. None until each has one.
    fn values(&self, marking: &Marking) -> Option<Vec<usize>> {
        let values = marking.iter().filter_map(|&(place, _)| self.meanings[place as usize]);
        Some(values.collect::<Vec<_>>()).filter(|values| values.len() == self.setting.variables.len())
    }

    /// For the newest state.
    fn evaluate(&mut self, state: StateId) {
        let (opened, net) = (self.classes.open(state), self.setting.net);
        let is_within_step = self.rest_of_step(&opened).is_some();
        let Opened { marking, flags, enabled, .. } = opened;
        let values = self.values(&marking);
        let mut valuation = flags & !AT_THE_START | Valuation::from(values.is_some() && !is_within_step) << SETTLED;
        for (proposition, atom) in self.setting.propositions.iter().zip(1..) {
            let holds = match proposition {
                Proposition::Initial => flags & AT_THE_START != 0,
                Proposition::Test(test) => {
                    let truth = values.as_ref().map(|values| test.evaluate(|variable| values[variable]));
                    self.has_overflowed |= truth == Some(None);
                    truth == Some(Some(true))
                }
                Proposition::Final => {
                    enabled.is_empty() && marking.iter().all(|&(place, _)| !net.places[place as usize].waiting)
                }
                Proposition::Stable => enabled.iter().all(|&id| net.transitions[id as usize].clock.is_some()),
                Proposition::Any { enabled: wanted, marked } => {
                    enabled.iter().any(|id| wanted.binary_search(id).is_ok())
                        || marking.iter().any(|(place, _)| marked.binary_search(place).is_ok())
                }
                Proposition::After(_) => continue,
            };
            valuation |= Valuation::from(holds) << atom;
        }
        self.valuations.push(valuation);
        self.moves.push(None);
    }

    /// The ways in which a step goes on, if the state that was last opened lies within one.
    fn rest_of_step(&mut self, Opened { marking, flags, possible, .. }: &Opened) -> Option<Vec<TransitionId>> {
        let Setting { net, is_prompt, transient, .. } = self.setting;
        let waits_at = |id: TransitionId| {
            net.transitions[id as usize].inputs.iter().find(|&&(place, _)| net.places[place as usize].waiting)
        };
        if let Some(&first) = possible.iter().find(|&&id| is_prompt[id as usize]) {
            let options = possible.iter().copied();
            return Some(options.filter(|&id| is_prompt[id as usize] && waits_at(id) == waits_at(first)).collect());
        }
        let is_transient = !possible.is_empty() && marking.iter().any(|(place, _)| transient.contains(place));
        let may_pass = |&id: &TransitionId| match is_transient {
            true => self.may_lead[id as usize] && net.transitions[id as usize].clock.is_none(),
            false => flags & AT_THE_START == 0 && self.is_passing[id as usize],
        };
        let passing =
            possible.iter().copied().filter(may_pass).find(|&id| self.classes.settler.is_alone(&mut self.stubborn, id));
        passing.map(|id| vec![id]).or_else(|| is_transient.then(|| possible.clone()))
    }

    /// Of the possible transitions, those that are tried.
    fn tried(&mut self, state: StateId, opened: &Opened) -> Vec<TransitionId> {
        if let Some(rest) = (!self.is_settled(state)).then(|| self.rest_of_step(opened)).flatten() {
            return rest;
        }
        // The first step always changes `Initial`.
        let goes_first = |&&id: &&TransitionId| {
            (opened.flags & AT_THE_START == 0 && self.is_hasty[id as usize] && self.may_lead[id as usize])
                && self.classes.is_first_in_time(state, opened, id)
        };
        opened.possible.iter().find(goes_first).map_or_else(|| opened.possible.clone(), |&id| vec![id])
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
        let (net, opened) = (self.setting.net, self.classes.open(state));
        self.classes.check(state, self.setting.limits)?;
        if opened.possible.iter().any(|&id| net.transitions[id as usize].gives_up) {
            return Err(net.cut_short.unwrap_or(Limit::Depth));
        }
        let tried = self.tried(state, &opened);
        let mut edges =
            tried.iter().map(|&id| Ok((id, self.after(state, &opened, id)?))).collect::<Result<Vec<_>, Limit>>()?;
        edges.extend(edges.is_empty().then_some((STUTTER, state)));
        let owed = self.owed(state, &opened, &tried);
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
        } else if bytes + self.bytes + self.classes.bytes() > Limits::MAX_BYTES {
            Err(Limit::Memory)
        } else if checks.is_multiple_of(CHECKS_BETWEEN_CLOCK_READS) && limits.is_late() {
            Err(Limit::Time)
        } else {
            Ok(())
        }
    }
}
