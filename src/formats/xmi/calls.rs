//! Ties each call to the activity that it calls, and reads that into the caller's graph.

use rustc_hash::{FxHashMap, FxHashSet};

use super::dialect::Dialect;
use super::project::Project;
use super::signals::Signals;
use super::{reader, uml1};
use crate::diagnostic::Result;
use crate::formats::Model;
use crate::formats::activity::{Activity, Link, NodeKind, Vocabulary};
use crate::graph::{Direction, Element, Graph, NodeId, Origin, Value};

/// Every model holds all that it calls, so a chain of calls grows with the square of its length.
const MAX_COPIED_NODES: usize = 2_000_000;

/// An activity without those that it calls.
pub(super) struct Body<'a> {
    pub activity: Activity<'a>,
    /// The index of the element that calls point to.
    pub element: usize,
    pub calls: Vec<CallSite>,
    /// The inputs and the outputs, each in order.
    pub parameters: [Vec<Parameter>; 2],
}

impl<'a> Body<'a> {
    pub fn new(activity: Activity<'a>, element: usize) -> Self {
        Self { activity, element, calls: Vec::new(), parameters: Default::default() }
    }
}

pub(super) struct CallSite {
    pub node: NodeId,
    /// The callee's part, and the index of its element there.
    pub target: (usize, usize),
    /// The arguments and the results, each in order.
    pub pins: [Vec<NodeId>; 2],
}

#[derive(Clone)]
pub(super) struct Parameter {
    pub key: String,
    pub name: String,
    pub sets: Vec<String>,
}

/// The activities of the named file, including those that have no nodes.
pub(super) fn read_models<'a>(project: &mut Project<'a>, vocabulary: &'a Vocabulary) -> Result<Vec<Model>> {
    let (bodies, by_element, read, signals) = Default::default();
    let mut linker = Linker { vocabulary, bodies, by_element, read, signals };
    (0..project.parts.len()).try_for_each(|part| linker.read_part(project, part))?;
    let own = linker.bodies.len();
    let callees = linker.resolve(project)?;

    let (mut called, mut copied) = (Vec::new(), 0);
    for (index, body) in linker.bodies[..own].iter().enumerate() {
        called.push(called_from(index, &callees));
        copied +=
            called[index].iter().map(|&it| linker.bodies[it].activity.model.graph.node_count() + 1).sum::<usize>();
        if copied > MAX_COPIED_NODES {
            let message = format!("with all that they call, this file's activities have over {MAX_COPIED_NODES} nodes");
            return Err(body
                .activity
                .model
                .span
                .error(message)
                .hint("move the called activities to a file of their own"));
        }
    }
    let with_callees = called
        .iter()
        .enumerate()
        .map(|(body, called)| (!called.is_empty()).then(|| linker.with_callees(body, called, &callees)).transpose());
    let with_callees = with_callees.collect::<Result<Vec<_>>>()?;
    Ok(with_callees.into_iter().zip(linker.bodies).map(|(whole, body)| whole.unwrap_or(body.activity).model).collect())
}

struct Linker<'a> {
    vocabulary: &'a Vocabulary,
    bodies: Vec<Body<'a>>,
    /// By part and element: an index of `bodies`.
    by_element: FxHashMap<(usize, usize), usize>,
    /// By part.
    read: FxHashMap<usize, Result<()>>,
    signals: Signals,
}

/// For each body: its calls, and the body that each one runs.
type Callees = Vec<Vec<(NodeId, usize)>>;

impl<'a> Linker<'a> {
    fn read_part(&mut self, project: &mut Project<'a>, part: usize) -> Result<()> {
        if let Some(outcome) = self.read.get(&part) {
            return outcome.clone();
        }
        let bodies = match project.parts[part].dialect {
            Dialect::Uml1 => uml1::read_activities(project.parts[part].document, part, self.vocabulary),
            _ => reader::read_activities(project, part, &mut self.signals, self.vocabulary),
        };
        let outcome = bodies.map(|bodies| {
            for body in bodies {
                self.by_element.entry((part, body.element)).or_insert(self.bodies.len());
                self.bodies.push(body);
            }
        });
        self.read.insert(part, outcome.clone());
        outcome
    }

    /// Reads the files that the calls lead into, and gives the calls' pins their parameters.
    fn resolve(&mut self, project: &mut Project<'a>) -> Result<Callees> {
        let (mut callees, mut open): (Callees, Vec<_>) = (Vec::new(), (0..self.bodies.len()).rev().collect());
        while let Some(caller) = open.pop() {
            let mut found = Vec::new();
            for call in std::mem::take(&mut self.bodies[caller].calls) {
                let outcome = self.read_part(project, call.target.0);
                let Some(&callee) = self.by_element.get(&call.target) else {
                    let activity = &mut self.bodies[caller].activity;
                    let cause = outcome.err().map(|error| format!(": {}", error.message())).unwrap_or_default();
                    if let Some(origin) = activity.model.graph.origin(call.node).cloned() {
                        activity.ignore(origin, format!("the called activity cannot be read, and is left out{cause}"));
                    }
                    continue;
                };
                for (pins, parameters) in call.pins.iter().zip(self.bodies[callee].parameters.clone()) {
                    bind(&mut self.bodies[caller].activity.model.graph, pins, &parameters)?;
                }
                found.push((call.node, callee));
                open.push(callee);
            }
            callees.resize_with(self.bodies.len(), Vec::new);
            callees[caller].extend(found);
        }
        Ok(callees)
    }

    fn with_callees(&self, own: usize, called: &[usize], callees: &Callees) -> Result<Activity<'a>> {
        let mut whole = self.bodies[own].activity.clone();
        let (mut calls, mut frames) = (callees[own].clone(), FxHashMap::default());
        for &callee in called {
            let model = &self.bodies[callee].activity.model;
            let (frame, nodes) = add_called(&mut whole, model)?;
            frames.insert(callee, frame);
            calls.extend(callees[callee].iter().map(|&(call, callee)| (nodes[call.index()], callee)));
            if callee != own {
                whole.model.ignored.extend_from_slice(&model.ignored);
            }
        }
        calls.into_iter().try_for_each(|(call, callee)| whole.link(call, Link::Calls, frames[&callee]))?;
        Ok(whole)
    }
}

/// The bodies that this one calls, directly or not, each once and the nearest first.
fn called_from(own: usize, callees: &Callees) -> Vec<usize> {
    let (mut called, mut seen, mut caller, mut next) = (Vec::new(), FxHashSet::default(), Some(own), 0);
    while let Some(body) = caller {
        called.extend(callees[body].iter().map(|&(_, callee)| callee).filter(|&callee| seen.insert(callee)));
        (caller, next) = (called.get(next).copied(), next + 1);
    }
    called
}

/// UML pairs pins with parameters by position. Editors keep pins in the order in which they were drawn,
/// though, so equal names go first.
fn bind(graph: &mut Graph, pins: &[NodeId], parameters: &[Parameter]) -> Result<()> {
    let named = parameters.iter().enumerate().rev().filter(|(_, parameter)| !parameter.name.is_empty());
    let mut by_name: FxHashMap<_, _> = named.map(|(at, parameter)| (&*parameter.name, at)).collect();
    let namesakes: Vec<_> = pins.iter().map(|&pin| by_name.remove(graph.text(pin, "name"))).collect();
    let taken: FxHashSet<_> = namesakes.iter().flatten().copied().collect();
    let mut rest = (0..parameters.len()).filter(|at| !taken.contains(at));
    for (&pin, namesake) in pins.iter().zip(namesakes) {
        let Some(parameter) = namesake.or_else(|| rest.next()).map(|at| &parameters[at]) else { continue };
        graph.set(pin, "parameter", &*parameter.key)?;
        if matches!(graph.get(pin, "sets"), Some(Value::List(own)) if own.is_empty()) {
            graph.set(pin, "sets", parameter.sets.iter().map(String::as_str).collect::<Value>())?;
        }
    }
    Ok(())
}

/// Gives the new `Activity` node, and the copy of each of the callee's nodes.
fn add_called(whole: &mut Activity<'_>, callee: &Model) -> Result<(NodeId, Vec<NodeId>)> {
    let origin = Origin { id: callee.id.as_str().into(), span: callee.span.clone() };
    let frame = whole.add_node(NodeKind::Activity, &callee.name, origin)?;
    let (from, to) = (&callee.graph, &mut whole.model.graph);
    let nodes = from.nodes().map(|node| to.add_node(from.type_of(node))).collect::<Result<Vec<_>>>()?;
    for element in from.elements() {
        let copy: Element = match element {
            Element::Node(node) => nodes[node.index()].into(),
            Element::Edge(edge) => to
                .add_edge(nodes[from.source(edge).index()], from.type_of(edge), nodes[from.target(edge).index()])?
                .into(),
        };
        for (attribute, value) in from.declaration(element).attributes.iter().zip(from.values(element)) {
            to.set_value(copy, attribute.id, value.clone())?;
        }
        if let Some(origin) = from.origin(element) {
            to.set_origin(copy, origin.clone());
        }
    }
    let (inside, pin) = (from.metamodel().edge_type(Link::In.type_name())?, from.metamodel().node_type("Pin")?);
    for node in from.nodes().filter(|&node| !from.is_a(node, pin) && from.degree(node, inside, Direction::Out) == 0) {
        whole.link(nodes[node.index()], Link::In, frame)?;
    }
    Ok((frame, nodes))
}
