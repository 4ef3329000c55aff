//! Tells a run of the net as steps of the model's nodes, and tokens on its edges.
//!
//! A node may pick its edge, or hand over its token, some moves after its step. So each token remembers
//! the step that it came from.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::Assigned;
use super::witness::Tracer;
use crate::graph::{EdgeId, Element, NodeId};
use crate::net::{Effect, Move, PlaceId, Stretch, Time, TransitionId, schedule};

/// A node that runs, and the edges that lose and get a token by it.
pub(super) struct Moment {
    pub node: NodeId,
    pub takes: Vec<EdgeId>,
    pub gives: Vec<EdgeId>,
    pub sets: Vec<Assigned>,
    pub time: Option<[Time; 2]>,
}

#[derive(Clone, Default)]
struct Token {
    /// An index of the moments; None for one that no step has touched.
    maker: Option<usize>,
    /// Where a picture still shows it.
    shown: Vec<EdgeId>,
}

struct Playback<'a> {
    tracer: &'a Tracer<'a>,
    moments: Vec<Moment>,
    /// Those that were there at the start are left out.
    tokens: FxHashMap<PlaceId, VecDeque<Token>>,
    /// Those that no step has shown yet.
    sets: Vec<Assigned>,
}

pub(super) fn moments(tracer: &Tracer<'_>, run: &[TransitionId]) -> Vec<Moment> {
    timed_moments(tracer, run, Stretch::default())
}

pub(super) fn timed_moments(tracer: &Tracer<'_>, run: &[TransitionId], stretch: Stretch) -> Vec<Moment> {
    let net = &tracer.lowered.net;
    let times = if net.has_durations() || stretch.time > 0 { schedule(net, run, stretch) } else { Vec::new() };
    let mut playback = Playback { tracer, moments: Vec::new(), tokens: FxHashMap::default(), sets: Vec::new() };
    run.iter().enumerate().for_each(|(at, &transition)| playback.fire(transition as usize, times.get(at).copied()));
    playback.moments
}

impl Playback<'_> {
    fn fire(&mut self, id: usize, time: Option<[Time; 2]>) {
        let Tracer { lowered, .. } = self.tracer;
        let (transition, what) = (&lowered.net.transitions[id], lowered.moves[id]);
        let places = transition.inputs.iter().flat_map(|&(place, weight)| (0..weight).map(move |_| place));
        let taken: Vec<Token> = places.filter_map(|place| self.tokens.get_mut(&place)?.pop_front()).collect();
        let mut makers: Vec<usize> = taken.iter().filter_map(|token| token.maker).collect();
        let mut shown: Vec<EdgeId> = taken.into_iter().flat_map(|token| token.shown).collect();
        if let Some(Effect::Assigns(values)) = lowered.effects.get(id) {
            self.sets.extend(values.iter().map(|&(variable, value)| self.tracer.assigned(variable, value)));
        }
        if let Some(node) = self.tracer.runner(what) {
            makers = vec![self.moments.len()];
            self.moments.push(Moment {
                node,
                takes: std::mem::take(&mut shown),
                gives: Vec::new(),
                sets: std::mem::take(&mut self.sets),
                time,
            });
        }
        let latest = self.moments.len().checked_sub(1);
        for place in &transition.resets {
            let cleared = self.tokens.remove(place).into_iter().flatten().flat_map(|token| token.shown).collect();
            self.take(latest, cleared);
        }

        let maker = makers.iter().copied().max();
        let handed = if let Move::Handshake(label) = what { self.give(label, &makers) } else { None };
        shown.extend(handed);
        let mut given: Vec<(PlaceId, Token)> = Vec::new();
        // The places of variables come last. What they hold is no token of the model.
        let first_value = lowered.variables.first().map_or(PlaceId::MAX, |(_, places)| places[0]);
        let outputs = transition.outputs.iter().filter(|&&(place, _)| place < first_value);
        for place in outputs.flat_map(|&(place, weight)| (0..weight).map(move |_| place)) {
            let label = lowered.places[place as usize];
            let own = self.tracer.elements(label);
            let owner = makers.iter().copied().find(|&step| own.contains(&self.moments[step].node.into()));
            given.push((
                place,
                Token { maker: owner.or(maker), shown: self.give(label, &makers).into_iter().collect() },
            ));
        }
        // A token that moves on unseen stays in the picture until it shows up elsewhere.
        let shows_up = given.iter().any(|(_, token)| !token.shown.is_empty());
        let waits = |(place, _): &&mut (PlaceId, Token)| lowered.net.places[*place as usize].waiting;
        match given.iter_mut().find(waits).filter(|_| !shows_up) {
            Some((_, token)) => token.shown = shown,
            None => self.take(maker.or(latest), shown),
        }
        given.into_iter().for_each(|(place, token)| self.tokens.entry(place).or_default().push_back(token));
    }

    /// Credits a token on a drawn edge to the step of its source, or else to the last that led to it.
    fn give(&mut self, label: Option<Element>, makers: &[usize]) -> Option<EdgeId> {
        let model = self.tracer.model;
        let edge =
            self.tracer.elements(label).into_iter().find_map(Element::as_edge).filter(|&edge| model.is_line(edge))?;
        let source = model.host(model.source(edge));
        let own = makers.iter().copied().find(|&step| self.moments[step].node == source);
        let step = own.or(makers.iter().copied().max()).or(self.moments.len().checked_sub(1))?;
        self.moments[step].gives.push(edge);
        Some(edge)
    }

    fn take(&mut self, step: Option<usize>, edges: Vec<EdgeId>) {
        if let Some(step) = step {
            self.moments[step].takes.extend(edges);
        }
    }
}
