//! What a reduction may change without a reset, an inhibitor or a priority seeing it.

use rustc_hash::FxHashMap;

use super::arcs::Vertex;
use super::dependence::Onlookers;
use super::{Net, PlaceId, TransitionId};

/// Describes the net as it was given. No reduction changes what is said here of the parts that it keeps.
pub(super) struct Visibility<'a> {
    net: &'a Net,
    /// All of these are empty for a plain net.
    onlookers: Vec<Onlookers>,
    /// By vertex: the transitions that a place inhibits, or that a transition outranks, in order.
    blocks: Vec<Vec<TransitionId>>,
    /// By vertex: the same for those that block and are reset by the same transitions. A transition that
    /// is not plain has one of its own.
    classes: Vec<u32>,
}

impl<'a> Visibility<'a> {
    pub fn new(net: &'a Net) -> Self {
        let (onlookers, places) = (Onlookers::of(net), net.places.len());
        let mut blocks = vec![Vec::new(); if onlookers.is_empty() { 0 } else { places + net.transitions.len() }];
        for (id, transition) in (0..).zip(&net.transitions) {
            transition.inhibitors.iter().for_each(|&place| blocks[place as usize].push(id));
            transition.superiors.iter().for_each(|&superior| blocks[places + superior as usize].push(id));
        }
        let mut known = FxHashMap::default();
        let class = |vertex: usize| {
            let resetters = onlookers.get(vertex).map_or(&[][..], |onlookers| &onlookers.resetters);
            let own = vertex.checked_sub(places).filter(|&transition| !net.transitions[transition].is_plain());
            *known.entry((&blocks[vertex], resetters, own)).or_insert(vertex as u32)
        };
        let classes = (0..blocks.len()).map(class).collect();
        Self { net, onlookers, blocks, classes }
    }

    pub fn class(&self, vertex: Vertex) -> u32 {
        self.classes.get(vertex as usize).copied().unwrap_or(0)
    }

    pub fn are_alike(&self, one: Vertex, others: &[Vertex]) -> bool {
        others.iter().all(|&other| self.class(other) == self.class(one))
    }

    fn is_plain(&self, transition: Vertex) -> bool {
        self.net.transitions[transition as usize - self.net.places.len()].is_plain()
    }

    pub fn is_unseen(&self, place: PlaceId) -> bool {
        self.onlookers.get(place as usize).is_none_or(Onlookers::is_empty)
    }

    pub fn is_reset(&self, place: PlaceId) -> bool {
        self.onlookers.get(place as usize).is_some_and(|onlookers| !onlookers.resetters.is_empty())
    }

    /// Whether `next`, which needs only a token in `place`, might as well fire before anything else does.
    /// So it might if whatever could tell the difference has to wait for it anyway.
    pub fn commutes(&self, place: PlaceId, next: Vertex, outputs: &[PlaceId]) -> bool {
        if self.onlookers.is_empty() {
            return true;
        }
        let touched = [&[place], outputs].concat();
        let waits = |other: TransitionId| self.is_blocked(other, place) || self.is_blocked(other, next);
        let resetters =
            |place: PlaceId| self.onlookers[place as usize].resetters.iter().filter(|&&other| !waits(other));
        let mut testers = touched.iter().flat_map(|&place| self.onlookers[place as usize].hurt.iter().flatten());
        self.is_plain(next)
            && outputs.iter().all(|&output| resetters(output).eq(resetters(place)))
            && testers.all(|&other| waits(other) || self.is_indifferent(other, &touched))
    }

    fn is_blocked(&self, transition: TransitionId, by: Vertex) -> bool {
        self.blocks[by as usize].binary_search(&transition).is_ok()
    }

    /// Whether its tests come out the same with a token in the first of these places as with one in each of the others.
    fn is_indifferent(&self, transition: TransitionId, touched: &[PlaceId]) -> bool {
        let inhibits = |places: &[PlaceId]| places.iter().any(|&place| self.is_blocked(transition, place));
        let is_steady = |&superior: &TransitionId| {
            let inputs = &self.net.transitions[superior as usize].inputs;
            inputs.iter().all(|(input, _)| !touched.contains(input)) && self.is_indifferent(superior, touched)
        };
        match (inhibits(&touched[..1]), inhibits(&touched[1..])) {
            (true, true) => true,
            (false, false) => self.net.transitions[transition as usize].superiors.iter().all(is_steady),
            _ => false,
        }
    }
}
