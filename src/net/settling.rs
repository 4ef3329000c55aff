//! Fires a transition, and then the silent ones that nothing can interfere with.
//!
//! A silent transition that is a stubborn set by itself commutes with all else that can happen, so
//! the markings before and after it are branching bisimilar, and only the later one need be kept.

use super::markings::Marking;
use super::stubborn::Stubborn;
use super::topology::Topology;
use super::{Net, PlaceId, TransitionId};
use crate::search::{Label, Lts};

pub(super) struct Settler<'a> {
    net: &'a Net,
    labels: &'a [Label],
    pub topology: Topology,
    /// None takes no step but the one asked for.
    stubborn: Option<Stubborn>,
    /// By place: its tokens, and the most that can make a difference.
    tokens: Vec<u32>,
    most: Vec<u32>,
    /// Every place that holds a token is among these.
    marking: Vec<(PlaceId, u32)>,
    /// By transition, the round in which it was last taken unasked. Once in each ends a silent loop.
    taken: Vec<u64>,
    round: u64,
}

impl<'a> Settler<'a> {
    pub fn new(net: &'a Net, labels: &'a [Label], reduce: bool) -> Self {
        let topology = Topology::new(net);
        // Of a place that nothing takes from, it can only matter whether it is empty.
        let mut most: Vec<u32> = net.places.iter().map(|place| place.waiting.into()).collect();
        net.transitions.iter().flat_map(|it| &it.inhibitors).for_each(|&place| most[place as usize] = 1);
        net.transitions.iter().flat_map(|it| &it.inputs).for_each(|&(place, _)| most[place as usize] = u32::MAX);
        Self {
            net,
            labels,
            topology,
            stubborn: reduce.then(|| Stubborn::new(net, false)),
            tokens: vec![0; net.places.len()],
            most,
            marking: Vec::new(),
            taken: vec![0; net.transitions.len()],
            round: 0,
        }
    }

    /// These places keep their token though nothing takes it.
    pub fn keeping(mut self, places: impl Iterator<Item = PlaceId>) -> Self {
        places.for_each(|place| self.most[place as usize] = u32::MAX);
        self
    }

    pub fn enabled_in(&mut self, marking: &Marking) -> Vec<TransitionId> {
        self.load(marking);
        self.enabled(|_| true)
    }

    /// Whether nothing can interfere with a transition that the marking last looked at enables.
    pub fn is_alone(&self, stubborn: &mut Stubborn, transition: TransitionId) -> bool {
        stubborn.around(transition, self.net, &self.topology, |place| self.tokens[place as usize]) == [transition]
    }

    /// The first marking, after the silent steps that follow it.
    pub fn start(&mut self) -> &Marking {
        let initial: Vec<_> = (0..).zip(&self.net.places).map(|(id, place)| (id, place.initial)).collect();
        self.settled(&initial, None)
    }

    /// The marking after an enabled transition, if one is given, and the silent steps that follow it.
    pub fn settled(&mut self, marking: &Marking, first: Option<TransitionId>) -> &Marking {
        self.load(marking);
        first.into_iter().for_each(|transition| self.fire(transition));
        self.round += 1;
        self.tidy();
        if let Some(mut stubborn) = self.stubborn.take() {
            while self.take_silent_steps(&mut stubborn) {
                self.tidy();
            }
            self.stubborn = Some(stubborn);
        }
        &self.marking
    }

    /// Returns whether it took any.
    fn take_silent_steps(&mut self, stubborn: &mut Stubborn) -> bool {
        let is_candidate = |id: usize| {
            self.labels[id] == Lts::SILENT && !self.net.transitions[id].ends && self.taken[id] != self.round
        };
        let mut took_any = false;
        // One that is taken disables none of the others.
        for transition in self.enabled(is_candidate) {
            if self.is_alone(stubborn, transition) {
                self.fire(transition);
                (self.taken[transition as usize], took_any) = (self.round, true);
            }
        }
        took_any
    }

    fn enabled(&self, is_wanted: impl Fn(usize) -> bool) -> Vec<TransitionId> {
        let mut enabled = Vec::new();
        for &(place, _) in &self.marking {
            enabled.extend(self.topology.consumers[place as usize].iter().filter(|&&transition| {
                is_wanted(transition as usize)
                    && self.net.transitions[transition as usize].inputs[0].0 == place
                    && self.net.is_enabled(transition, |place| self.tokens[place as usize])
            }));
        }
        enabled
    }

    fn load(&mut self, marking: &Marking) {
        self.marking.drain(..).for_each(|(place, _)| self.tokens[place as usize] = 0);
        self.marking.extend_from_slice(marking);
        marking.iter().for_each(|&(place, count)| self.tokens[place as usize] = count);
    }

    fn fire(&mut self, transition: TransitionId) {
        self.net.fire(transition, &mut self.tokens);
        self.marking.extend_from_slice(&self.net.transitions[transition as usize].outputs);
    }

    /// Makes `marking` say just what `tokens` does.
    fn tidy(&mut self) {
        self.marking.retain_mut(|(place, count)| {
            *count = self.tokens[*place as usize].min(self.most[*place as usize]);
            self.tokens[*place as usize] = *count;
            *count > 0
        });
        self.marking.sort_unstable();
        self.marking.dedup();
    }
}
