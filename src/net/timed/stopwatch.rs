//! The least and the greatest time from some states to others, each with a run that takes it.
//!
//! A node is a state with a stopwatch in its zone. Each edge weighs what its step adds to the reading, so the
//! answer is a shortest or a longest path.

use indexmap::IndexSet;
use petgraph::algo::{astar, kosaraju_scc};
use petgraph::graph::{DiGraph, EdgeReference, NodeIndex};
use petgraph::visit::{EdgeFiltered, EdgeRef};
use rustc_hash::FxBuildHasher;

use super::{Stretch, Time, Zone};
use crate::logic::{Run, STUTTER, Sequel};
use crate::net::TransitionId;
use crate::net::classes::Classes;
use crate::search::{Limit, Limits, StateId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Least,
    Most,
}

#[derive(Clone, Debug)]
pub struct Extreme {
    /// None is no bound. Then the run has a step that can wait for ever, or ends in a cycle that takes time.
    pub time: Option<Time>,
    pub run: Run,
    /// How many of its steps come before the stopwatch starts.
    pub after: usize,
    /// The step that can wait for ever.
    pub idler: Option<TransitionId>,
    /// What its steps add, with one round of a cycle.
    laps: Time,
}

impl Extreme {
    /// What makes a schedule of its run take this time or, if a step can wait for ever, one of `instead`.
    pub fn stretch(&self, instead: Time) -> Stretch {
        Stretch { after: self.after, time: if self.idler.is_some() { instead } else { self.laps } }
    }
}

/// Of the runs that end properly.
#[derive(Clone, Debug)]
pub struct Completion {
    pub best: Extreme,
    pub worst: Extreme,
}

/// Every state has been expanded.
pub struct Stopwatch<'a> {
    pub classes: &'a Classes<'a>,
    pub edges: &'a dyn Fn(StateId) -> &'a [(TransitionId, StateId)],
    pub limits: Limits,
    pub max_bytes: usize,
}

/// A step, and what it adds; None if that has no bound.
type Lap = (TransitionId, Option<Time>);

/// Each node has its state, and whether that is a goal. The root leads to those at which the stopwatch starts.
type Laps = DiGraph<(StateId, bool), Lap>;
type Edge<'a> = EdgeReference<'a, Lap>;

fn root() -> NodeIndex {
    NodeIndex::new(0)
}

impl Stopwatch<'_> {
    /// From one of the starts to the first goal after it. None if no run gets there.
    pub fn extreme(
        &self,
        side: Side,
        starts: &[StateId],
        is_goal: impl Fn(StateId) -> bool,
    ) -> Result<Option<Extreme>, Limit> {
        let laps = self.laps(side, starts, is_goal)?;
        let Some((time, path, cycle)) = (if side == Side::Most { longest(&laps) } else { shortest(&laps) }) else {
            return Ok(None);
        };
        let steps = |path: &[Edge<'_>]| path.iter().map(|edge| edge.weight().0).collect::<Vec<_>>();
        let before = run_to(self.classes, self.edges, laps[path[0].target()].0);
        let then = if cycle.is_empty() { Sequel::Anything } else { Sequel::Repeats(steps(&cycle)) };
        let laps = path.iter().chain(&cycle).filter_map(|edge| edge.weight().1).sum();
        let idler = path.iter().find(|edge| edge.weight().1.is_none()).map(|edge| edge.weight().0);
        Ok(Some(Extreme {
            time,
            idler,
            laps,
            after: before.len(),
            run: Run { steps: [before, steps(&path[1..])].concat(), then },
        }))
    }

    fn laps(&self, side: Side, starts: &[StateId], is_goal: impl Fn(StateId) -> bool) -> Result<Laps, Limit> {
        let (classes, mut laps, mut bytes) = (self.classes, Laps::new(), self.classes.bytes());
        let mut zones = IndexSet::<Zone, FxBuildHasher>::default();
        let mut nodes = IndexSet::<(StateId, usize), FxBuildHasher>::from_iter([(StateId::MAX, 0)]);
        laps.add_node((0, false));
        for from in 0.. {
            let Some(&(state, zone)) = nodes.get_index(from) else { break };
            let start = |&state: &StateId| ((STUTTER, Some(0)), state, classes.zone(state).timing(side));
            let (here, is_over) = (zones.get_index(zone).cloned().unwrap_or_default(), laps[NodeIndex::new(from)].1);
            let step = |&(step, next): &(TransitionId, StateId)| {
                let (fired, clocks) = (classes.trigger(step), classes.zone(next).clocks());
                let mut zone = here.after(fired, classes.is_urgent(state), clocks, classes.intervals());
                ((step, zone.lap(side)), next, zone)
            };
            let edges = if from == 0 || is_over { &[] } else { (self.edges)(state) };
            let firsts = starts.iter().filter(|_| from == 0).map(start);
            for (lap, next, zone) in firsts.chain(edges.iter().filter(|edge| edge.0 != STUTTER).map(step)) {
                let (size, (zone, is_new)) = (zone.bytes(), zones.insert_full(zone));
                let (to, is_unseen) = nodes.insert_full((next, zone));
                is_unseen.then(|| laps.add_node((next, is_goal(next))));
                laps.add_edge(NodeIndex::new(from), NodeIndex::new(to), lap);
                bytes += 96 + if is_new { size } else { 0 };
                within(self.limits, nodes.len(), bytes > self.max_bytes)?;
            }
        }
        Ok(laps)
    }
}

pub(super) fn within(limits: Limits, states: usize, is_too_large: bool) -> Result<(), Limit> {
    let reached =
        [(states > limits.max_states, Limit::States), (is_too_large, Limit::Memory), (limits.is_late(), Limit::Time)];
    reached.into_iter().find(|&(is_reached, _)| is_reached).map_or(Ok(()), |(_, limit)| Err(limit))
}

/// The way by which a state was first reached.
pub(super) fn run_to<'a>(
    classes: &Classes<'_>,
    edges: impl Fn(StateId) -> &'a [(TransitionId, StateId)],
    state: StateId,
) -> Vec<TransitionId> {
    let states = std::iter::successors(Some(state), |&state| Some(classes.parent(state))).take_while(|&it| it > 0);
    let step = |state| edges(classes.parent(state)).iter().find(|edge| edge.1 == state).map(|edge| edge.0);
    let mut run: Vec<TransitionId> = states.filter_map(step).collect();
    run.reverse();
    run
}

/// The cheapest over the edges that have a cost.
fn path<'a>(
    laps: &'a Laps,
    from: NodeIndex,
    is_end: impl Fn(NodeIndex) -> bool,
    cost: impl Fn(Edge<'_>) -> Option<Time>,
) -> Option<Vec<Edge<'a>>> {
    let usable = EdgeFiltered::from_fn(laps, |edge| cost(edge).is_some());
    let (_, nodes) = astar(&usable, from, is_end, |edge| cost(edge).unwrap_or(0), |_| 0)?;
    let cheapest = |pair: &[NodeIndex]| {
        laps.edges_connecting(pair[0], pair[1]).filter(|&edge| cost(edge).is_some()).min_by_key(|&edge| cost(edge))
    };
    nodes.windows(2).map(cheapest).collect()
}

/// Its time, its edges from the root, and the cycle that it ends in if it has one.
type Found<'a> = (Option<Time>, Vec<Edge<'a>>, Vec<Edge<'a>>);

fn shortest(laps: &Laps) -> Option<Found<'_>> {
    let path = path(laps, root(), |node| laps[node].1, |edge| edge.weight().1)?;
    Some((path.iter().map(|edge| edge.weight().1).sum(), path, Vec::new()))
}

fn longest(laps: &Laps) -> Option<Found<'_>> {
    // By node that leads to a goal: the most that is still added.
    let mut rest: Vec<Option<Time>> = vec![None; laps.node_count()];
    let (mut component_of, mut endless) = (vec![usize::MAX; laps.node_count()], None);
    let any = |from, to| path(laps, from, |node| node == to, |_| Some(1));
    for (component, members) in kosaraju_scc(laps).into_iter().enumerate() {
        members.iter().for_each(|node| component_of[node.index()] = component);
        let edges = || members.iter().flat_map(|&node| laps.edges(node));
        let onward =
            edges().filter_map(|edge| Some(rest[edge.target().index()]?.saturating_add(edge.weight().1.unwrap_or(0))));
        let most = onward.max().or(laps[members[0]].1.then_some(0));
        members.iter().for_each(|node| rest[node.index()] = most);
        let is_inside = |edge: &Edge<'_>| component_of[edge.target().index()] == component;
        let is_endless = |edge: &Edge<'_>| edge.weight().1.is_none_or(|time| time > 0 && is_inside(edge));
        // The components come last first, and the earliest such edge makes the shortest story.
        let found = edges().filter(|edge| rest[edge.target().index()].is_some() && is_endless(edge));
        endless = found.min_by_key(|edge| (edge.weight().1.is_some(), edge.source())).or(endless);
    }
    let time = rest[root().index()]?;
    let Some(edge) = endless else {
        let is_tight = |edge: Edge<'_>| {
            rest[edge.target().index()].zip(edge.weight().1).map(|(rest, lap)| rest.saturating_add(lap))
                == rest[edge.source().index()]
        };
        return Some((
            Some(time),
            path(laps, root(), |node| laps[node].1, |edge| is_tight(edge).then_some(1))?,
            Vec::new(),
        ));
    };
    let there = any(root(), edge.source())?;
    Some(match edge.weight().1 {
        Some(_) => (None, there, [vec![edge], any(edge.target(), edge.source())?].concat()),
        None => (
            None,
            [there, vec![edge], path(laps, edge.target(), |node| laps[node].1, |_| Some(1))?].concat(),
            Vec::new(),
        ),
    })
}
