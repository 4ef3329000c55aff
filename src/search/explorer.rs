//! Visits states depth first, one at a time, so that the caller decides when it has seen enough.

use std::collections::VecDeque;

use super::edge_index::EdgeIndex;
use super::store::Store;
use super::{Effect, Limit, Limits, StateId, StateSpace, Step, Successors};

const VISITS_BETWEEN_CLOCK_READS: usize = 256;
/// Looking for traps again and again is work too, and counts towards the limit on states at this rate.
const RETRACED_EDGES_PER_STATE: usize = 20;

/// A state to expand and, if it is expanded again, the steps that were already taken.
type Job = (StateId, Option<Vec<Step>>);

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub from: StateId,
    pub to: StateId,
    pub step: Step,
    pub exact: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Record {
    parent: StateId,
    step: Step,
    /// Reached by exact steps alone, so it can really happen.
    pub certain: bool,
    pub expanded: bool,
    /// Nothing can move here, or a step ends the run.
    pub stops: bool,
}

pub struct Visit<'a> {
    pub id: StateId,
    pub state: &'a [u64],
    pub certain: bool,
    /// Empty if nothing can move.
    pub steps: &'a [(Step, Effect)],
}

pub struct Explorer<S> {
    pub space: S,
    limits: Limits,
    pub(super) store: Store,
    pub(super) records: Vec<Record>,
    /// Empty unless the space may loop.
    pub(super) edges: Vec<Edge>,
    stack: Vec<StateId>,
    /// Uncertain successors wait until every certain state is known.
    deferred: Vec<(StateId, Step, Box<[u64]>)>,
    /// States of traps in which a step has been put off for ever, with the steps that were taken.
    neglected: Vec<(StateId, Vec<Step>)>,
    pub(super) successors: Successors,
    visits: usize,
    /// The edges that the searches for traps have been through.
    retraced: usize,
}

impl<S: StateSpace> Explorer<S> {
    pub fn new(space: S, limits: Limits) -> Self {
        let initial = space.initial();
        let mut store = Store::new(initial.len());
        store.insert(&initial);
        Self {
            space,
            limits,
            store,
            records: vec![Record { parent: 0, step: 0, certain: true, expanded: false, stops: false }],
            edges: Vec::new(),
            stack: vec![0],
            deferred: Vec::new(),
            neglected: Vec::new(),
            successors: Successors::default(),
            visits: 0,
            retraced: 0,
        }
    }

    pub fn state_count(&self) -> usize {
        self.store.len()
    }

    pub fn state(&self, id: StateId) -> &[u64] {
        self.store.get(id)
    }

    /// Expands one more state; None when no step is left untried or put off for ever.
    pub fn advance(&mut self) -> Result<Option<Visit<'_>>, Limit> {
        let Some((id, taken)) = self.next_state()? else { return Ok(None) };
        self.successors.clear();
        self.space.expand(self.store.get(id), taken.as_deref(), &mut self.successors);
        let successors = std::mem::take(&mut self.successors);
        let record = &mut self.records[id as usize];
        record.expanded = true;
        record.stops =
            successors.steps.is_empty() || successors.steps.iter().any(|&(_, effect)| effect == Effect::Ends);
        let (certain, width) = (record.certain, self.store.get(0).len());
        // Reversed, so that the first step is followed first.
        for (&(step, effect), state) in successors.steps.iter().zip(successors.states.chunks_exact(width)).rev() {
            match effect {
                Effect::Exact => self.connect(id, step, state, true),
                Effect::Possible if certain => self.deferred.push((id, step, state.into())),
                Effect::Possible => self.connect(id, step, state, false),
                Effect::Ends => {}
            }
        }
        self.successors = successors;
        Ok(Some(Visit { id, state: self.store.get(id), certain, steps: &self.successors.steps }))
    }

    #[inline]
    fn connect(&mut self, from: StateId, step: Step, state: &[u64], exact: bool) {
        let (to, is_new) = self.store.insert(state);
        if is_new {
            let certain = exact && self.records[from as usize].certain;
            self.records.push(Record { parent: from, step, certain, expanded: false, stops: false });
            self.stack.push(to);
        }
        if self.space.may_loop() {
            self.edges.push(Edge { from, to, step, exact });
        }
    }

    fn next_state(&mut self) -> Result<Option<Job>, Limit> {
        if self.stack.is_empty() {
            std::mem::take(&mut self.deferred)
                .into_iter()
                .for_each(|(from, step, state)| self.connect(from, step, &state, false));
        }
        if self.stack.is_empty() && self.neglected.is_empty() && self.space.may_put_off_for_ever() {
            self.retraced += self.edges.len();
            let unfair = self.traps().into_iter().filter(|trap| !trap.is_fair);
            self.neglected = unfair.map(|trap| (trap.state, trap.steps)).collect();
        }
        if !(self.stack.is_empty() && self.neglected.is_empty()) {
            self.check_limits()?;
        }
        Ok(self.stack.pop().map(|id| (id, None)).or_else(|| self.neglected.pop().map(|(id, taken)| (id, Some(taken)))))
    }

    fn check_limits(&mut self) -> Result<(), Limit> {
        let deferred = self.deferred.len() * (size_of_val(self.store.get(0)) + 48);
        let bytes =
            self.store.bytes() + size_of_val(self.records.as_slice()) + size_of_val(self.edges.as_slice()) + deferred;
        let reads_clock = self.visits.is_multiple_of(VISITS_BETWEEN_CLOCK_READS) || !self.neglected.is_empty();
        self.visits += 1;
        if self.store.len().max(self.retraced / RETRACED_EDGES_PER_STATE) > self.limits.max_states {
            Err(Limit::States)
        } else if bytes > Limits::MAX_BYTES {
            Err(Limit::Memory)
        } else if reads_clock && self.limits.is_late() {
            Err(Limit::Time)
        } else {
            Ok(())
        }
    }

    /// The edges that an expanded state is still owed.
    pub(super) fn deferred_from(&self) -> impl Iterator<Item = StateId> + '_ {
        self.deferred.iter().map(|&(from, ..)| from)
    }

    /// The steps from the initial state to each of these certain states, by the shortest way known.
    pub fn paths_to(&mut self, targets: &[StateId]) -> Vec<Vec<Step>> {
        if !targets.is_empty() && !self.edges.is_empty() {
            self.shorten_paths();
        }
        let path_to = |&target: &StateId| {
            let states = std::iter::successors(Some(target), |&id| Some(self.records[id as usize].parent))
                .take_while(|&id| id != 0);
            let mut path: Vec<Step> = states.map(|id| self.records[id as usize].step).collect();
            path.reverse();
            path
        };
        targets.iter().map(path_to).collect()
    }

    fn shorten_paths(&mut self) {
        let leaving = EdgeIndex::new(&self.edges, self.records.len(), |edge| edge.from);
        let mut seen = vec![false; self.records.len()];
        let mut queue = VecDeque::from([0]);
        seen[0] = true;
        while let Some(id) = queue.pop_front() {
            for edge in leaving.at(id).rev().map(|edge| self.edges[edge]).filter(|edge| edge.exact) {
                if !std::mem::replace(&mut seen[edge.to as usize], true) {
                    (self.records[edge.to as usize].parent, self.records[edge.to as usize].step) = (id, edge.step);
                    queue.push_back(edge.to);
                }
            }
        }
    }
}
