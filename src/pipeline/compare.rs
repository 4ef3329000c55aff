//! Whether two models, or two readings of one, look the same to an observer of their named steps.

use std::collections::BTreeSet;
use std::fmt;
use std::time::Instant;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::lowering::Lowered;
use super::witness::Tracer;
use super::{CheckOptions, Fired, Library, Progress, Via};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::Model;
use crate::graph::{Graph, NodeId};
use crate::net::Behaviour;
use crate::search::{Contrast, Difference, Label, Likeness, Limit, Limits, Lts, distinguish};

/// The sides are compared at each of these sizes, since an early difference saves exploring the rest.
const PAUSES: [usize; 3] = [2_000, 100_000, usize::MAX];

/// A model, and how to read it.
pub struct Side<'a> {
    pub library: &'a Library,
    pub model: Model,
    pub via: Option<Via>,
    pub semantics: Option<&'a str>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Observation {
    /// The run has ended properly.
    End,
    Named(String),
    /// A step of a node that has no name, by the noun of its type.
    Unnamed(String),
}

impl fmt::Display for Observation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::End => f.write_str("(end)"),
            Self::Named(name) => f.write_str(name),
            Self::Unnamed(noun) => write!(f, "(unnamed {noun})"),
        }
    }
}

/// What one side was.
#[derive(Clone, Debug, Serialize)]
pub struct Compared {
    pub file: String,
    pub id: String,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub semantics: Option<String>,
    pub via: Via,
    /// How many were stored, after reduction.
    pub states: usize,
    /// All that its nodes could show, whether they ever run or not.
    #[serde(skip)]
    pub alphabet: BTreeSet<Observation>,
}

pub struct Equivalence {
    pub sides: [Compared; 2],
    pub likeness: Likeness<Observation>,
    pub fired: Fired,
}

impl Equivalence {
    pub fn verdict(&self) -> &'static str {
        match self.likeness {
            Likeness::Same => "same",
            Likeness::Different(_) => "different",
            Likeness::Unknown(_) => "unknown",
        }
    }

    /// Those that both sides can do, and then the one that only one side can, if that is the difference.
    pub fn steps(&self) -> Vec<String> {
        let Likeness::Different(Some(Difference { run, then, .. })) = &self.likeness else { return Vec::new() };
        let last = if let Contrast::Step { label, .. } = then { Some(label) } else { None };
        run.iter().chain(last).map(Observation::to_string).collect()
    }
}

/// Decides weak bisimilarity. Of the options, the sides' own `via` and `semantics` replace those given,
/// and those about findings play no part.
pub fn compare(sides: [Side<'_>; 2], options: &CheckOptions<'_>) -> Result<Equivalence> {
    let limits = Limits { max_states: options.max_states, deadline: options.deadline() };
    let mut compared = sides.each_ref().map(|Side { model, via, semantics, .. }| Compared {
        file: model.span.source.name().to_owned(),
        id: model.id.clone(),
        name: model.name.clone(),
        semantics: semantics.map(str::to_owned),
        via: via.unwrap_or_default(),
        states: 0,
        alphabet: BTreeSet::new(),
    });
    let Some(lowered) = lower(&sides, options, limits.deadline)? else {
        return Ok(Equivalence { sides: compared, likeness: Likeness::Unknown(Limit::Time), fired: Fired::new() });
    };
    let seen = [0, 1].map(|side| observations(&sides[side].model.graph, &lowered[side]));
    for (side, compared) in compared.iter_mut().enumerate() {
        (compared.via, compared.alphabet) = (lowered[side].via, seen[side].iter().flatten().cloned().collect());
    }

    // In order, so that the run that is shown does not depend on the order of the nodes. `End` is the first.
    let all = compared.iter().flat_map(|side| side.alphabet.iter().cloned()).chain([Observation::End]);
    let alphabet: Vec<Observation> = all.collect::<BTreeSet<_>>().into_iter().collect();
    let label = |seen: Option<Observation>| {
        seen.map_or(Lts::SILENT, |seen| Behaviour::END + alphabet.partition_point(|other| *other < seen) as Label)
    };
    let labels: [Vec<Label>; 2] = seen.map(|seen| seen.into_iter().map(label).collect());
    let mut behaviours = [0, 1].map(|side| Behaviour::new(&lowered[side].labelled.net, &labels[side], options.reduce));
    let likeness = decide(&mut behaviours, limits, &|states| (options.progress)(Progress::Searching { states }));
    compared.iter_mut().zip(behaviours).for_each(|(side, behaviour)| side.states = behaviour.state_count());
    Ok(Equivalence {
        sides: compared,
        likeness: likeness.map(|label| alphabet[(label - Behaviour::END) as usize].clone()),
        fired: lowered.into_iter().flat_map(|lowered| lowered.translation.fired).collect(),
    })
}

/// None if the time runs out.
fn lower(sides: &[Side<'_>; 2], options: &CheckOptions<'_>, deadline: Option<Instant>) -> Result<Option<Vec<Lowered>>> {
    let mut routes = Vec::new();
    for Side { library, model: Model { graph, .. }, via, semantics } in sides {
        routes.push(library.route_for(graph, via.unwrap_or_default().route(), *semantics)?);
        if !graph.metamodel().types().any(|(_, ty)| ty.is_observable) {
            let message = format!("no type of metamodel `{}` is observable", graph.metamodel().names().join("`, `"));
            return Err(Diagnostic::new(message).hint("give `observable: true` to the node types whose names count"));
        }
    }
    let lower = |side: usize| {
        // A parameter may belong to one reading alone. One that belongs to neither is refused as usual.
        let has = |side: usize, name: &str| routes[side].has_param(&sides[side].model.graph, name);
        let mut options = CheckOptions { via: sides[side].via, ..options.clone() };
        options.run.params.retain(|(name, _)| has(side, name) || !has(1 - side, name));
        let lowered = Lowered::of(&routes[side], &sides[side].model.graph, &options, deadline)?;
        if lowered.as_ref().is_some_and(|lowered| lowered.labelled.net.is_timed()) {
            let error =
                sides[side].model.span.error("`compare` takes no model with times or ranks, nor the workflow reading");
            return Err(error.hint("`--param time=false` leaves an activity's times out"));
        }
        Ok(lowered)
    };
    (0..2).map(lower).collect()
}

/// What an observer sees of each transition. A node that stands for others is seen through them alone.
fn observations(model: &Graph, lowered: &Lowered) -> Vec<Option<Observation>> {
    let model = lowered.translation.unfolded.as_ref().unwrap_or(model);
    let tracer = Tracer { model, translated: &lowered.translation.graph, lowered: &lowered.labelled };
    let frames: FxHashSet<NodeId> = model.nodes().flat_map(|node| model.containers(node)).collect();
    let is_seen = |&node: &NodeId| {
        model.declaration(node).is_observable
            && [node].into_iter().chain(model.detail(node)).all(|it| !frames.contains(&it))
    };
    let observation = |node: NodeId| match model.text(node, "name").trim() {
        "" => Observation::Unnamed(model.declaration(node).noun.clone()),
        _ => Observation::Named(model.title(node)),
    };
    lowered.labelled.moves.iter().map(|&what| tracer.runner(what).filter(is_seen).map(observation)).collect()
}

fn decide(behaviours: &mut [Behaviour<'_>; 2], limits: Limits, progress: &dyn Fn(usize)) -> Likeness {
    let mut likeness = Likeness::Unknown(Limit::States);
    for pause in PAUSES {
        let explored = behaviours.each_mut().map(|behaviour| behaviour.explore(pause, limits, progress));
        let is_whole = explored == [Ok(true); 2];
        let states = behaviours.iter().map(Behaviour::state_count).sum();
        let limits = if is_whole { limits } else { Limits { max_states: limits.max_states.min(states), ..limits } };
        likeness = match (distinguish(behaviours[0].lts(), behaviours[1].lts(), limits), likeness) {
            (Likeness::Unknown(_) | Likeness::Different(None), found @ Likeness::Different(_)) => found,
            (Likeness::Unknown(limit), _) if limit != Limit::Time => {
                Likeness::Unknown(explored.iter().find_map(|explored| explored.err()).unwrap_or(limit))
            }
            (decided, _) => decided,
        };
        let is_best = matches!(
            likeness,
            Likeness::Different(Some(Difference { then: Contrast::Step { is_shortest: true, .. }, .. }))
        );
        if is_best || !explored.contains(&Ok(false)) {
            break;
        }
    }
    likeness
}
