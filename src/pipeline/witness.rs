//! Carries what the net's analysis found back through its labels and the trace links, to the
//! elements of the model.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use rustc_hash::FxHashMap;

use super::FindingKind;
use crate::graph::{EdgeId, Element, Graph, NodeId};
use crate::net::{Analysis, Labelled, Move, PlaceId, TransitionId};

/// A finding as elements of the model.
pub(super) struct Witness {
    pub kind: FindingKind,
    pub nodes: Vec<(NodeId, Held)>,
    /// The nodes that run, each with the edges that it gives a token.
    pub trace: Vec<(NodeId, Vec<EdgeId>)>,
}

/// The tokens at a node.
#[derive(Clone, Default)]
pub(super) struct Held {
    pub before: Vec<EdgeId>,
    pub inside: bool,
}

pub(super) struct Tracer<'a> {
    pub model: &'a Graph,
    /// What the passes made of it.
    pub translated: &'a Graph,
    pub lowered: &'a Labelled<Option<Element>>,
}

impl Tracer<'_> {
    pub fn witnesses(&self, analysis: &Analysis) -> Vec<Witness> {
        let mut witnesses = Vec::<Witness>::new();
        let mut add = |kind, nodes: Vec<(NodeId, Held)>, run: &[TransitionId]| {
            let earlier: BTreeSet<NodeId> = witnesses
                .iter()
                .filter(|witness| witness.kind == kind)
                .flat_map(|witness| &witness.nodes)
                .map(|&(node, _)| node)
                .collect();
            if witnesses.iter().all(|witness| witness.kind != kind)
                || nodes.iter().any(|(node, _)| !earlier.contains(node))
            {
                witnesses.push(Witness { kind, nodes, trace: self.trace(run) });
            }
        };
        let plain = |nodes: BTreeSet<NodeId>| nodes.into_iter().map(|node| (node, Held::default())).collect();
        for deadlock in &analysis.deadlocks {
            add(FindingKind::Deadlock, self.holders(&deadlock.waiting), &deadlock.run);
        }
        for livelock in &analysis.livelocks {
            add(
                FindingKind::Livelock,
                plain(self.runners(livelock.cycle.iter().map(|&transition| transition as usize))),
                &livelock.run,
            );
        }
        for pile_up in &analysis.pile_ups {
            let mut nodes = self.holders(&[pile_up.place]);
            let source = nodes.first().and_then(|(_, held)| held.before.first()).map(|&edge| self.model.source(edge));
            nodes.splice(0..0, source.filter(|&source| source != nodes[0].0).map(|source| (source, Held::default())));
            add(FindingKind::PileUp, nodes, &pile_up.run);
        }
        if let Some(fired) = &analysis.fired {
            let ran = self.runners((0..fired.len()).filter(|&transition| fired[transition]));
            let all = self.lowered.steps.iter().flat_map(|&label| self.elements(label)).filter_map(Element::as_node);
            let never: BTreeSet<NodeId> = all.filter(|node| !ran.contains(node)).collect();
            if !never.is_empty() {
                add(FindingKind::Unreachable, plain(never), &[]);
            }
        }
        witnesses
    }

    /// The elements of the model that a label stands for: those of its own sort if it has any.
    fn elements(&self, source: Option<Element>) -> Vec<Element> {
        let Some(source) = source else { return Vec::new() };
        let mut originals = self.translated.originals(source);
        originals.retain(|&original| self.model.contains(original));
        let is_alike = |original: &Element| original.split().0 == source.split().0;
        if originals.iter().any(is_alike) {
            originals.retain(is_alike);
        }
        originals
    }

    fn runners(&self, transitions: impl Iterator<Item = usize>) -> BTreeSet<NodeId> {
        let labels = transitions.filter_map(|transition| {
            if let Move::Step(label) = self.lowered.moves[transition] { Some(label) } else { None }
        });
        labels.flat_map(|label| self.elements(label)).filter_map(Element::as_node).collect()
    }

    /// A token on an edge waits at its target.
    fn holders(&self, places: &[PlaceId]) -> Vec<(NodeId, Held)> {
        let mut holders = BTreeMap::<NodeId, Held>::new();
        for element in places.iter().flat_map(|&place| self.elements(self.lowered.places[place as usize])) {
            match element {
                Element::Node(node) => holders.entry(node).or_default().inside = true,
                Element::Edge(edge) => holders.entry(self.model.target(edge)).or_default().before.push(edge),
            }
        }
        holders.values_mut().for_each(|held| held.before.sort_unstable());
        holders.into_iter().collect()
    }

    /// A node may pick its edge, or hand over its token, some moves after its step. So each token
    /// remembers the step that it came from.
    fn trace(&self, run: &[TransitionId]) -> Vec<(NodeId, Vec<EdgeId>)> {
        let mut trace = Vec::<(NodeId, Vec<EdgeId>)>::new();
        let mut makers = FxHashMap::<PlaceId, VecDeque<usize>>::default();
        for &id in run {
            let (transition, what) = (&self.lowered.net.transitions[id as usize], self.lowered.moves[id as usize]);
            let taken = transition.inputs.iter().flat_map(|&(place, weight)| (0..weight).map(move |_| place));
            let mut steps: Vec<usize> = taken.filter_map(|place| makers.get_mut(&place)?.pop_front()).collect();
            if let Move::Step(label) = what {
                let node = self.elements(label).into_iter().find_map(Element::as_node);
                steps = node.iter().map(|_| trace.len()).collect();
                trace.extend(node.map(|node| (node, Vec::new())));
            }
            let given = transition.outputs.iter().map(|&(place, _)| self.lowered.places[place as usize]);
            let handed = if let Move::Handshake(label) = what { Some(label) } else { None };
            for edge in given.chain(handed).flat_map(|label| self.elements(label)).filter_map(Element::as_edge) {
                if let Some(&step) = steps.iter().find(|&&step| trace[step].0 == self.model.source(edge)) {
                    trace[step].1.push(edge);
                }
            }
            for &(place, weight) in &transition.outputs {
                let own = self.elements(self.lowered.places[place as usize]);
                let maker = steps.iter().find(|&&step| own.contains(&trace[step].0.into())).or(steps.first());
                makers.entry(place).or_default().extend((0..weight).filter_map(|_| maker));
            }
        }
        trace
    }
}
