//! One breadth-first search of a timed net's states, and what it shows.

use std::collections::BTreeSet;

use petgraph::graph::DiGraph;

use super::stopwatch::{run_to, within};
use super::{Extreme, Interval, Side, Stopwatch, Trigger, may_lead};
use crate::net::classes::{Classes, Opened};
use crate::net::inquiries::MAX_WITNESSES;
use crate::net::stubborn::Stubborn;
use crate::net::{Deadlock, Livelock, Net, Options, PileUp, PlaceId, TransitionId, Watch};
use crate::search::{Limit, Limits, StateId};

/// Beside the limit on states, which says little where zones are large.
const BYTES_FOR_A_STATE: usize = 1 << 10;
const LEAST_BYTES: usize = 16 << 20;
const STATES_BETWEEN_REPORTS: usize = 1 << 14;

pub struct Survey<'a> {
    classes: Classes<'a>,
    limits: Limits,
    edges: Vec<(TransitionId, StateId)>,
    /// Where the edges of each expanded state begin, and then where the last end.
    starts: Vec<usize>,
    /// Why some states were not expanded.
    pub limit: Option<Limit>,
    /// By transition.
    pub fired: Vec<bool>,
    /// The states in which a run has ended properly.
    ends: BTreeSet<StateId>,
    dead: Vec<(StateId, Vec<PlaceId>)>,
    piles: Vec<(StateId, PlaceId)>,
    /// Each with the state in which it can fire.
    given_up: Vec<(StateId, TransitionId)>,
}

fn max_bytes(limits: Limits) -> usize {
    limits.max_states.saturating_mul(BYTES_FOR_A_STATE).clamp(LEAST_BYTES, Limits::MAX_BYTES)
}

impl<'a> Survey<'a> {
    pub fn new(net: &'a Net, intervals: &'a [Interval], options: &Options<'_>) -> Self {
        let mut is_watched: Vec<bool> = net.places.iter().map(|place| place.watch != Watch::No).collect();
        let watched: Vec<PlaceId> = (0..).zip(&is_watched).filter(|(_, is)| **is).map(|(place, _)| place).collect();
        let (limit, edges, ends, dead, piles, given_up) = Default::default();
        let (classes, fired) =
            (Classes::new(net, Some(intervals), &watched, &[], 0), vec![false; net.transitions.len()]);
        let mut this =
            Self { classes, limits: options.limits, edges, starts: vec![0], limit, fired, ends, dead, piles, given_up };
        let (leaders, mut stubborn) =
            (may_lead(net, &this.classes.settler.topology, intervals), Stubborn::new(net, true));
        this.classes.max_bytes = max_bytes(this.limits);
        while this.expanded() < this.classes.count() {
            let state = this.expanded() as StateId;
            let is_too_large = this.classes.bytes() + size_of_val(this.edges.as_slice()) > max_bytes(this.limits);
            this.limit = this.classes.check(state, this.limits).and(within(this.limits, 0, is_too_large)).err();
            if this.limit.is_some() {
                break;
            }
            let opened = this.classes.open(state);
            let leader = opened.possible.iter().copied().find(|&id| {
                (options.reduce && opened.possible.len() > 1 && leaders[id as usize])
                    && this.classes.is_first_in_time(state, &opened, id)
                    && this.classes.settler.is_alone(&mut stubborn, id)
            });
            this.observe(state, &opened, &mut is_watched);
            let tried = opened.possible.iter().filter(|&&id| leader.is_none_or(|leader| leader == id));
            match tried.map(|&id| Ok((id, this.classes.after(state, &opened, id, 0)?.0))).collect::<Result<Vec<_>, _>>()
            {
                Ok(edges) => this.edges.extend(edges),
                Err(limit) => return Self { limit: Some(limit), ..this },
            }
            this.starts.push(this.edges.len());
            this.expanded().is_multiple_of(STATES_BETWEEN_REPORTS).then(|| (options.progress)(this.classes.count()));
        }
        this
    }

    pub fn count(&self) -> usize {
        self.classes.count()
    }

    fn expanded(&self) -> usize {
        self.starts.len() - 1
    }

    fn leaving(&self, state: StateId) -> &[(TransitionId, StateId)] {
        self.starts.get(state as usize..state as usize + 2).map_or(&[], |range| &self.edges[range[0]..range[1]])
    }

    fn run_to(&self, state: StateId) -> Vec<TransitionId> {
        run_to(&self.classes, |state| self.leaving(state), state)
    }

    /// After a pile-up it stops watching what lies downstream, which would only repeat it.
    fn observe(&mut self, state: StateId, Opened { marking, possible, .. }: &Opened, is_watched: &mut [bool]) {
        let net = self.classes.net;
        for &id in possible {
            if !std::mem::replace(&mut self.fired[id as usize], true) && net.transitions[id as usize].gives_up {
                self.given_up.push((state, id));
            }
        }
        for &(place, count) in marking {
            if count > 1 && is_watched[place as usize] && self.piles.len() < MAX_WITNESSES {
                self.piles.push((state, place));
                self.classes.settler.topology.places_from(place).for_each(|place| is_watched[place] = false);
            }
        }
        if possible.is_empty() {
            let places = marking.iter().map(|&(place, _)| place);
            let waiting: Vec<PlaceId> = places.filter(|&place| net.places[place as usize].waiting).collect();
            if waiting.is_empty() {
                self.ends.insert(state);
            } else if self.dead.len() < MAX_WITNESSES && self.dead.iter().all(|(_, known)| *known != waiting) {
                self.dead.push((state, waiting));
            }
        }
    }

    pub fn deadlocks(&self) -> Vec<Deadlock> {
        self.dead
            .iter()
            .map(|(state, waiting)| Deadlock { run: self.run_to(*state), waiting: waiting.clone() })
            .collect()
    }

    pub fn pile_ups(&self) -> Vec<PileUp> {
        self.piles.iter().map(|&(state, place)| PileUp { run: self.run_to(state), place }).collect()
    }

    /// Each ends with a transition that gives up.
    pub fn runs_given_up(&self) -> Vec<Vec<TransitionId>> {
        let first = self.given_up.iter().take(MAX_WITNESSES);
        first.map(|&(state, last)| [self.run_to(state), vec![last]].concat()).collect()
    }

    /// Of the runs that end properly.
    pub fn extreme(&self, side: Side) -> Result<Option<Extreme>, Limit> {
        let gave_up = (!self.given_up.is_empty()).then(|| self.classes.net.cut_short.unwrap_or(Limit::Depth));
        self.limit.or(gave_up).map_or(Ok(()), Err)?;
        let (limits, edges) = (self.limits, &|state| self.leaving(state));
        let stopwatch = Stopwatch { classes: &self.classes, edges, limits, max_bytes: max_bytes(limits) };
        stopwatch.extreme(side, &[0], |state| self.ends.contains(&state))
    }

    /// An error if it has neither found one nor ruled them out.
    pub fn livelocks(&self) -> Result<Vec<Livelock>, Limit> {
        let mut graph = DiGraph::<(), ()>::with_capacity(self.count(), self.edges.len());
        (0..self.count()).for_each(|_| _ = graph.add_node(()));
        for state in 0..self.expanded() as StateId {
            graph.extend_with_edges(self.leaving(state).iter().map(|&(_, next)| (state, next)));
        }
        let (mut component_of, mut found) = (vec![usize::MAX; self.count()], Vec::new());
        for (component, members) in petgraph::algo::kosaraju_scc(&graph).into_iter().enumerate() {
            members.iter().for_each(|state| component_of[state.index()] = component);
            let edges = || members.iter().flat_map(|state| self.leaving(state.index() as StateId));
            if edges().next().is_some() && edges().all(|&(_, next)| component_of[next as usize] == component) {
                let cycle: BTreeSet<TransitionId> = edges().map(|&(step, _)| step).collect();
                found.extend(members.iter().min().map(|first| (first.index() as StateId, cycle)));
            }
        }
        found.sort();
        let livelock =
            |(state, cycle)| Livelock { run: self.run_to(state), cycle: Vec::from_iter::<BTreeSet<_>>(cycle) };
        match self.limit {
            _ if !found.is_empty() => Ok(found.into_iter().take(MAX_WITNESSES).map(livelock).collect()),
            None if self.every_timing_can_stop(&graph) => Ok(Vec::new()),
            limit => Err(limit.unwrap_or(Limit::Timing)),
        }
    }

    /// Every state has a run that stops, but a state stands for many timings, and that run may need one of them.
    /// It needs none where all clocks start afresh.
    fn every_timing_can_stop(&self, graph: &DiGraph<(), ()>) -> bool {
        let (classes, mut is_sure) = (&self.classes, vec![false; self.count()]);
        let mut open: Vec<StateId> = (0..self.count() as StateId).collect();
        while let Some(state) = open.pop() {
            let (zone, edges) = (classes.zone(state), self.leaving(state));
            let is_good = |&&(step, next): &&(TransitionId, StateId)| {
                let is_fresh =
                    |&clock| classes.trigger(step) == Trigger::Clock(clock) || !zone.clocks().contains(&clock);
                is_sure[next as usize] || classes.zone(next).clocks().iter().all(is_fresh)
            };
            let good = edges.iter().filter(is_good).map(|&(step, _)| classes.trigger(step));
            if !is_sure[state as usize] && (edges.is_empty() || zone.ensures(good, classes.is_urgent(state))) {
                is_sure[state as usize] = true;
                open.extend(graph.neighbors_directed(state.into(), petgraph::Incoming).map(|it| it.index() as StateId));
            }
        }
        !is_sure.contains(&false)
    }
}
