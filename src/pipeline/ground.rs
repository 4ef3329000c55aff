//! Makes the graph of the `ground` metamodel that a notation's rules get.

use std::sync::Arc;

use super::witness::Tracer;
use crate::diagnostic::{Result, Span};
use crate::graph::{Element, Graph, Metamodel, NodeId, Origin, Value};
use crate::logic::{Form, Logic, Path, Term};
use crate::net::{Fact, Interval, Move, Net, PlaceId, Time};

pub(super) const METAMODEL: &str = "ground";

#[derive(Clone)]
pub(super) enum Claim {
    NoDeadlock,
    NoCut,
    Formula(Form<Fact>),
    /// The premise if there is one, and the goal.
    Within(Vec<Term<Fact>>, Time),
}

pub(super) struct Ground {
    pub graph: Graph,
    places: Vec<NodeId>,
    transitions: Vec<NodeId>,
    /// All times are divided by this.
    unit: Time,
    claims: usize,
}

impl Ground {
    /// `net` is the tracer's, or one that an observer has added to. A place holds at least `tokens`.
    pub fn new(
        metamodel: &Arc<Metamodel>,
        tracer: &Tracer<'_>,
        net: &Net,
        groups: &[u32],
        tokens: u32,
    ) -> Result<Self> {
        let bounds = net.clocks.iter().flat_map(|it| [it.earliest, it.latest.unwrap_or(0)]);
        let unit = bounds.fold(0, num_integer::gcd).max(1);
        let mut this =
            Self { graph: Graph::new(metamodel), places: Vec::new(), transitions: Vec::new(), unit, claims: 0 };
        let is_flag = this.add_places(tracer, net, tokens)?;
        this.add_transitions(tracer, net, groups, &is_flag)?;
        Ok(this)
    }

    fn node(&mut self, ty: &str, number: usize, name: &str, more: &[(&str, Value)]) -> Result<NodeId> {
        let node = self.graph.add_node(self.graph.metamodel().node_type(ty)?)?;
        self.graph.set(node, "number", number as i64)?;
        self.graph.set(node, "name", name)?;
        more.iter().try_for_each(|(attribute, value)| self.graph.set(node, attribute, value.clone()))?;
        Ok(node)
    }

    fn edge(&mut self, from: NodeId, ty: &str, to: NodeId, attribute: Option<(&str, Value)>) -> Result<()> {
        let edge = self.graph.add_edge(from, self.graph.metamodel().edge_type(ty)?, to)?;
        attribute.map_or(Ok(()), |(attribute, value)| self.graph.set(edge, attribute, value))
    }

    /// Returns, by place, whether nothing takes from it, so that one token there is as good as many.
    fn add_places(&mut self, tracer: &Tracer<'_>, net: &Net, tokens: u32) -> Result<Vec<bool>> {
        let mut most: Vec<u32> = net.places.iter().map(|place| place.initial.max(tokens)).collect();
        let (mut is_flag, mut is_only_set) = (vec![true; most.len()], vec![true; most.len()]);
        for transition in &net.transitions {
            for &(place, weight) in transition.inputs.iter().chain(&transition.outputs) {
                most[place as usize] = most[place as usize].max(weight);
            }
            transition.inputs.iter().for_each(|&(place, _)| is_flag[place as usize] = false);
            transition.outputs.iter().for_each(|&(place, _)| is_only_set[place as usize] &= transition.sets(place));
        }
        let mut names: Vec<String> = (0..most.len()).map(|place| place_name(tracer, place as PlaceId)).collect();
        for (variable, places) in &tracer.lowered.variables {
            for (value, &place) in places.iter().enumerate() {
                names[place as usize] = format!("{} = {}", variable.written_name(), variable.values.text(value));
                (is_flag[place as usize], is_only_set[place as usize]) = (false, true);
            }
        }
        for (id, place) in net.places.iter().enumerate() {
            let is_safe = is_flag[id] || is_only_set[id] && place.initial < 2 && most[id] <= tokens;
            let most = i64::from(if is_safe { 1 } else { most[id] });
            let more = [
                ("tokens", most.min(place.initial.into()).into()),
                ("waiting", place.waiting.into()),
                ("most", most.into()),
                ("safe", is_safe.into()),
            ];
            let node = self.node("Place", id, &names[id], &more)?;
            self.places.push(node);
        }
        for (id, (variable, places)) in tracer.lowered.variables.iter().enumerate() {
            let node = self.node("Variable", id, variable.written_name(), &[])?;
            for (value, &place) in places.iter().enumerate() {
                self.edge(
                    node,
                    "Value",
                    self.places[place as usize],
                    Some(("text", variable.values.text(value).as_str().into())),
                )?;
            }
        }
        Ok(is_flag)
    }

    fn add_transitions(&mut self, tracer: &Tracer<'_>, net: &Net, groups: &[u32], is_flag: &[bool]) -> Result<()> {
        let mut clocks: Vec<Option<NodeId>> = vec![None; net.clocks.len()];
        let (mut count, weight) = (0..usize::MAX, |weight: u32| Some(("weight", i64::from(weight).into())));
        for (id, transition) in net.transitions.iter().enumerate() {
            let (name, interval) =
                (transition_name(tracer, id), transition.clock.map(|clock| net.clocks[clock as usize]));
            let more = [
                ("ends", (transition.ends && !transition.gives_up).into()),
                ("gives_up", transition.gives_up.into()),
                ("rank", i64::from(transition.rank).into()),
                ("lazy", (interval == Some(Interval::ANY)).into()),
                ("group", groups.get(id).map_or(id as i64, |&group| group.into()).into()),
            ];
            let node = self.node("Transition", id, &name, &more)?;
            self.transitions.push(node);
            let (outputs, mut resets) =
                if transition.ends { Default::default() } else { (&transition.outputs[..], transition.resets.clone()) };
            resets.extend(outputs.iter().map(|&(place, _)| place).filter(|&place| is_flag[place as usize]));
            for &(place, takes) in &transition.inputs {
                self.edge(self.places[place as usize], "Input", node, weight(takes))?;
            }
            for &(place, gives) in outputs {
                self.edge(
                    node,
                    "Output",
                    self.places[place as usize],
                    weight(if is_flag[place as usize] { 1 } else { gives }),
                )?;
            }
            distinct(&resets).try_for_each(|place| self.edge(node, "Resets", self.places[place], None))?;
            distinct(&transition.inhibitors)
                .try_for_each(|place| self.edge(self.places[place], "Inhibits", node, None))?;
            let Some((clock, Interval { earliest, latest })) =
                transition.clock.zip(interval).filter(|it| it.1 != Interval::ANY)
            else {
                continue;
            };
            let bounds = [
                ("earliest", (earliest / self.unit).into()),
                ("latest", latest.map_or(-1, |latest| latest / self.unit).into()),
            ];
            let own = clocks[clock as usize]
                .map_or_else(|| self.node("Clock", count.next().unwrap_or(0), &name, &bounds), Ok)?;
            self.edge(*clocks[clock as usize].insert(own), "Times", node, None)?;
        }
        for (id, transition) in net.transitions.iter().enumerate() {
            distinct(&transition.superiors)
                .try_for_each(|other| self.edge(self.transitions[other], "Outranks", self.transitions[id], None))?;
        }
        Ok(())
    }

    /// A refusal points at the span.
    pub fn claim(&mut self, claim: &Claim, name: &str, span: &Span) -> Result<NodeId> {
        let (ty, attribute, terms) = match claim {
            Claim::NoDeadlock => ("NoDeadlock", None, &[][..]),
            Claim::NoCut => ("NoCut", None, &[][..]),
            Claim::Formula(Form { term, logic: Logic::Branching, .. }) => {
                ("Branching", None, std::slice::from_ref(term))
            }
            Claim::Formula(Form { term, is_fair, .. }) => {
                ("Linear", Some(("fair", (*is_fair).into())), std::slice::from_ref(term))
            }
            Claim::Within(terms, time) => ("Within", Some(("time", (time / self.unit).into())), &terms[..]),
        };
        let node = self.node(ty, self.claims, name, attribute.as_slice())?;
        self.graph.set_origin(node, Origin { id: format!("claim {}", self.claims).into(), span: span.clone() });
        self.claims += 1;
        for term in terms {
            let part = self.term(term)?;
            self.edge(node, "Part", part, None)?;
        }
        Ok(node)
    }

    fn term(&mut self, term: &Term<Fact>) -> Result<NodeId> {
        let (operator, about, parts) = match term {
            Term::Constant(value) => (value.to_string(), None, Vec::new()),
            &Term::Atom(fact, false) => ("not".to_owned(), None, vec![self.term(&Term::Atom(fact, true))?]),
            &Term::Atom(Fact::Marked(place), _) => ("marked".to_owned(), Some(self.places[place as usize]), Vec::new()),
            &Term::Atom(Fact::Enabled(id), _) => {
                ("enabled".to_owned(), Some(self.transitions[id as usize]), Vec::new())
            }
            Term::Atom(fact, _) => (format!("{fact:?}"), None, Vec::new()),
            Term::Compound(operator, _, parts) => {
                (format!("{operator:?}"), None, parts.iter().map(|part| self.term(part)).collect::<Result<_>>()?)
            }
        };
        let node = self.graph.add_node(self.graph.metamodel().node_type("Term")?)?;
        self.graph.set(node, "operator", operator.to_lowercase().as_str())?;
        self.graph.set(node, "temporal", term.is_temporal())?;
        if let Term::Compound(_, Some(path), _) = term {
            self.graph.set(node, "path", if *path == Path::All { "all" } else { "some" })?;
        }
        about.into_iter().try_for_each(|about| self.edge(node, "About", about, None))?;
        parts.into_iter().try_for_each(|part| self.edge(node, "Part", part, None))?;
        Ok(node)
    }
}

fn distinct(ids: &[u32]) -> impl Iterator<Item = usize> + use<> {
    ids.iter().map(|&id| id as usize).collect::<std::collections::BTreeSet<_>>().into_iter()
}

/// What it stands for in the model, or else its own name.
fn name_of(tracer: &Tracer<'_>, label: Option<Element>) -> String {
    let own = || label.map_or("", |label| tracer.translated.text(label, "name")).to_owned();
    tracer.elements(label).first().map_or_else(own, |&element| tracer.model.title(element))
}

fn place_name(tracer: &Tracer<'_>, place: PlaceId) -> String {
    name_of(tracer, tracer.lowered.places.get(place as usize).copied().flatten())
}

/// One that is no step is called after where it leads.
fn transition_name(tracer: &Tracer<'_>, id: usize) -> String {
    let leads_to = || tracer.lowered.net.transitions[id].outputs.first().map(|&(place, _)| place_name(tracer, place));
    match tracer.lowered.moves[id] {
        Move::Step(label) => name_of(tracer, label),
        _ => leads_to().unwrap_or_default(),
    }
}
