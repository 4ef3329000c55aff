//! Carries what the net's analysis found back through its labels and the trace links, to the
//! elements of the model.

use std::collections::{BTreeMap, BTreeSet};

use super::playback::{Moment, moments};
use super::{Assigned, FindingKind};
use crate::formats::Ignored;
use crate::graph::{EdgeId, Element, Graph, NodeId};
use crate::net::{Analysis, Effect, Labelled, Move, PlaceId, TransitionId};

/// A finding as elements of the model.
pub(super) struct Witness {
    pub kind: FindingKind,
    pub nodes: Vec<(NodeId, Held)>,
    pub trace: Vec<Moment>,
    /// Those of the variables after it. For an overflow, only that of the variable which cannot take its new one.
    pub values: Vec<Assigned>,
    /// The step from which the trace comes round for ever.
    pub repeats_from: Option<usize>,
    /// In place of the usual words for its kind.
    pub message: Option<String>,
}

impl Witness {
    pub fn new(kind: FindingKind, nodes: Vec<(NodeId, Held)>, trace: Vec<Moment>) -> Self {
        Self { kind, nodes, trace, values: Vec::new(), repeats_from: None, message: None }
    }
}

/// The tokens at a node.
#[derive(Clone, Default)]
pub(super) struct Held {
    pub before: Vec<EdgeId>,
    pub inside: bool,
    /// With no times, it would not be in a finding of this kind.
    pub by_time: bool,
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
                witnesses.push(Witness { values: self.values(run), ..Witness::new(kind, nodes, moments(self, run)) });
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
            let source = nodes
                .first()
                .and_then(|(_, held)| held.before.first())
                .map(|&edge| self.model.host(self.model.source(edge)));
            nodes.splice(0..0, source.filter(|&source| source != nodes[0].0).map(|source| (source, Held::default())));
            add(FindingKind::PileUp, nodes, &pile_up.run);
        }
        if let Some(never) = analysis.fired.as_ref().map(|fired| self.unreached(fired)).filter(|it| !it.is_empty()) {
            add(FindingKind::Unreachable, plain(never), &[]);
        }
        witnesses
    }

    /// A node has run if any of its copies has, and is named once.
    pub fn unreached(&self, fired: &[bool]) -> BTreeSet<NodeId> {
        let ran = self.runners((0..fired.len()).filter(|&transition| fired[transition]));
        let original = |node: NodeId| self.model.originals(node.into())[0];
        let mut settled: BTreeSet<Element> = ran.into_iter().map(original).collect();
        let mut never: BTreeSet<NodeId> =
            self.lowered.steps.iter().filter_map(|&label| self.runner(Move::Step(label))).collect();
        never.retain(|&node| settled.insert(original(node)));
        never
    }

    /// The run ends with the transition that overflows.
    pub fn overflow(&self, run: &[TransitionId]) -> Witness {
        let (&last, before) = run.split_last().expect("the run has that transition");
        let transition = &self.lowered.net.transitions[last as usize];
        let mut values = self.values(before);
        values = match self.lowered.effects[last as usize] {
            Effect::Overflows(Some(variable)) => vec![values.swap_remove(variable)],
            _ => Vec::new(),
        };
        let nodes = match self.runner(self.lowered.moves[last as usize]) {
            Some(node) => vec![(node, Held::default())],
            None => self.holders(&[transition.inputs[0].0]),
        };
        Witness { values, ..Witness::new(FindingKind::Overflow, nodes, moments(self, run)) }
    }

    /// What the passes have left out. The copies of an element have one warning.
    pub fn remarks(&self) -> Vec<Ignored> {
        let ty = self.translated.metamodel().node_type("Remark").ok();
        let remarks = ty.into_iter().flat_map(|ty| self.translated.elements_of(ty)).filter_map(|remark| {
            let about = self.translated.ancestors(remark, |element| self.model.contains(element));
            let origin = about.into_iter().find_map(|element| self.model.origin(element))?;
            let message = self.translated.text(remark, "message").to_owned();
            Some(Ignored { id: origin.id.to_string(), message, span: origin.span.clone() })
        });
        let mut seen = BTreeSet::new();
        remarks.filter(|it| seen.insert((it.id.clone(), it.message.clone()))).collect()
    }

    pub fn assigned(&self, variable: usize, value: usize) -> Assigned {
        let variable = &self.lowered.variables[variable].0;
        Assigned { variable: variable.written_name().to_owned(), value: variable.values.text(value) }
    }

    fn values(&self, run: &[TransitionId]) -> Vec<Assigned> {
        let Labelled { net, variables, .. } = self.lowered;
        let tokens = if variables.is_empty() { Vec::new() } else { net.replay(run) };
        let value = |places: &[PlaceId]| places.iter().position(|&place| tokens[place as usize] > 0);
        variables.iter().enumerate().filter_map(|(id, (_, places))| Some(self.assigned(id, value(places)?))).collect()
    }

    /// The net's places of a type, each with its node. A metamodel of the user's may lack the type.
    pub fn places_of(&self, ty: &str) -> impl Iterator<Item = (PlaceId, Element)> + use<'_> {
        let ty = self
            .translated
            .metamodel()
            .node_type(ty)
            .ok()
            .filter(|&ty| self.translated.elements_of(ty).next().is_some());
        let labels = (0..).zip(&self.lowered.places).take_while(move |_| ty.is_some());
        labels.filter_map(move |(place, &label)| {
            label.zip(ty).filter(|&(it, ty)| self.translated.is_a(it, ty)).map(|it| (place, it.0))
        })
    }

    /// The elements of the model that a label stands for: those of its own sort if it has any.
    pub fn elements(&self, source: Option<Element>) -> Vec<Element> {
        let Some(source) = source else { return Vec::new() };
        let mut originals = self.translated.ancestors(source, |element| self.model.contains(element));
        originals.retain(|&original| self.model.contains(original));
        let is_alike = |original: &Element| original.split().0 == source.split().0;
        if originals.iter().any(is_alike) {
            originals.retain(is_alike);
        }
        originals
    }

    /// The node whose step this is. One that sits on another's border takes none of its own.
    pub fn runner(&self, what: Move<Option<Element>>) -> Option<NodeId> {
        let Move::Step(label) = what else { return None };
        self.elements(label).into_iter().find_map(Element::as_node).filter(|&node| self.model.host(node) == node)
    }

    pub fn runners(&self, transitions: impl Iterator<Item = usize>) -> BTreeSet<NodeId> {
        transitions.filter_map(|transition| self.runner(self.lowered.moves[transition])).collect()
    }

    /// A token on an edge waits at its target.
    pub fn holders(&self, places: &[PlaceId]) -> Vec<(NodeId, Held)> {
        let mut holders = BTreeMap::<NodeId, Held>::new();
        for element in places.iter().flat_map(|&place| self.elements(self.lowered.places[place as usize])) {
            match element {
                Element::Node(node) => holders.entry(self.model.host(node)).or_default().inside = true,
                Element::Edge(edge) => {
                    holders.entry(self.model.host(self.model.target(edge))).or_default().before.push(edge)
                }
            }
        }
        holders.values_mut().for_each(|held| held.before.sort_unstable());
        holders.into_iter().collect()
    }
}
