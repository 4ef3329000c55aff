//! Compiles a graph of the `net` metamodel.

use super::valuations::{Declared, Inscription};
use super::{ClockId, Interval, Labelled, Move, Net, Place, Time, Transition, Watch, arcs};
use crate::data::{Expression, Update, Variable};
use crate::diagnostic::Result;
use crate::graph::{Direction, Element, Graph, NodeId, Value};
use crate::logic::MAX_TIME;

impl Labelled<Element> {
    /// Each place and step is labelled with its node. The graph must conform to its metamodel.
    pub fn from_graph(graph: &Graph) -> Result<Self> {
        let metamodel = graph.metamodel();
        let nodes = |ty| {
            metamodel.node_type(ty).map(|ty| graph.elements_of(ty).filter_map(Element::as_node).collect::<Vec<_>>())
        };
        let (places, transitions) = (nodes("Place")?, nodes("Transition")?);
        let edge_type = |name| metamodel.edge_type(name);
        let (input, output) = (edge_type("Input")?, edge_type("Output")?);
        let (resets, inhibits, outranks) = (edge_type("Resets")?, edge_type("Inhibits")?, edge_type("Outranks")?);
        let [tokens, waiting, watched, step, ends, gives_up] =
            ["tokens", "waiting", "watched", "step", "ends", "gives_up"].map(|name| metamodel.attribute_id(name));
        let value = |node: NodeId, attribute: Option<_>| graph.value(node, attribute?);
        let is = |node, attribute| value(node, attribute) == Some(&Value::Bool(true));

        let mut index_of = vec![0; graph.node_bound() as usize];
        for nodes in [&places, &transitions] {
            nodes.iter().zip(0..).for_each(|(node, index)| index_of[node.index()] = index);
        }
        let place = |&node: &NodeId| Place {
            initial: if let Some(&Value::Int(count)) = value(node, tokens) { count as u32 } else { 0 },
            waiting: is(node, waiting),
            watch: if is(node, watched) { Watch::Yes } else { Watch::No },
        };
        let beside = |node, ty, direction: Direction| {
            let sure = graph
                .edges_at(node, ty, direction)
                .filter(|&edge| ty != output || graph.text(edge, "guard").is_empty());
            arcs(sure.map(|edge| index_of[graph.end(edge, direction.reverse()).index()]))
        };
        let listed = |node, ty, direction| beside(node, ty, direction).into_iter().map(|(id, _)| id).collect();
        let (unit, timed, mut clocks) = (time_unit(graph)?, metamodel.node_type("Timed").ok(), Vec::new());
        let transition = |&node: &NodeId| {
            let ends = is(node, ends) || is(node, gives_up);
            let is_timed = timed.is_some_and(|timed| graph.is_a(node, timed));
            let delay = if is_timed { interval(graph, node.into(), unit)? } else { Interval::NOW };
            clocks.extend((delay != Interval::NOW).then_some(delay));
            Ok(Transition {
                inputs: beside(node, input, Direction::In),
                outputs: if ends { arcs([]) } else { beside(node, output, Direction::Out) },
                ends,
                gives_up: is(node, gives_up),
                resets: listed(node, resets, Direction::Out),
                inhibitors: listed(node, inhibits, Direction::In),
                superiors: listed(node, outranks, Direction::In),
                clock: (delay != Interval::NOW).then(|| clocks.len() as ClockId - 1),
                rank: if is_timed { number(graph, node.into(), "rank") as u32 } else { 0 },
            })
        };
        let net = Net {
            places: places.iter().map(place).collect(),
            transitions: transitions.iter().map(transition).collect::<Result<_>>()?,
            clocks,
            deadline: deadline(graph, unit)?,
            must_stop: !nodes("MustStop")?.is_empty(),
            ..Net::default()
        };
        net.check_priorities()?;
        let moves =
            transitions.iter().map(|&node| if is(node, step) { Move::Step(node.into()) } else { Move::Internal });
        let steps = transitions.iter().filter(|&&node| is(node, step)).map(|&node| node.into());
        let mut labelled = Self {
            net,
            places: places.into_iter().map(Element::Node).collect(),
            moves: moves.collect(),
            steps: steps.collect(),
            ..Self::default()
        };

        let registers = nodes("Register").unwrap_or_default();
        let declared = registers.into_iter().map(|node| declared(graph, node)).collect::<Result<Vec<_>>>()?;
        let variables: Vec<Variable> = declared.iter().map(|it| it.variable.clone()).collect();
        let inscription = |&node: &NodeId| {
            let mut guarded_outputs = Vec::new();
            for arc in graph.edges_at(node, output, Direction::Out) {
                let guard = read(graph, arc.into(), "guard", |text| Expression::parse(text, &variables))?;
                guarded_outputs.extend(guard.map(|guard| (index_of[graph.target(arc).index()], guard)));
            }
            let guard = read(graph, node.into(), "guard", |text| Expression::parse(text, &variables))?;
            let update = read(graph, node.into(), "update", |text| Update::parse(text, &variables))?;
            let is_plain = guard.is_none() && update.is_none() && guarded_outputs.is_empty();
            let span = if is_plain { None } else { graph.span(node) };
            Ok(Inscription { guard, update: update.unwrap_or_default(), guarded_outputs, span })
        };
        let inscriptions = transitions.iter().map(inscription).collect::<Result<Vec<_>>>()?;
        if !declared.is_empty() || inscriptions.iter().any(|it| it.guard.is_some() || !it.guarded_outputs.is_empty()) {
            labelled.add_variables(declared, &inscriptions)?;
        }
        Ok(labelled)
    }
}

/// A metamodel of the user's may lack the type.
fn all(graph: &Graph, ty: &str) -> impl Iterator<Item = Element> {
    graph.metamodel().node_type(ty).into_iter().flat_map(|ty| graph.elements_of(ty))
}

fn number(graph: &Graph, element: Element, attribute: &str) -> i64 {
    if let Some(&Value::Int(number)) = graph.get(element, attribute) { number } else { 0 }
}

fn time_unit(graph: &Graph) -> Result<Time> {
    all(graph, "Scale").try_fold(1, |unit, scale| scaled(graph, scale, number(graph, scale, "unit"), unit))
}

fn scaled(graph: &Graph, element: Element, time: Time, unit: Time) -> Result<Time> {
    let time = time.checked_mul(unit).filter(|&time| time <= MAX_TIME);
    time.ok_or_else(|| graph.error_at(element, "a time is at most 1,000,000,000,000").hint("count in a longer unit"))
}

fn interval(graph: &Graph, element: Element, unit: Time) -> Result<Interval> {
    let [earliest, latest] = ["earliest", "latest"].map(|bound| number(graph, element, bound));
    let latest = (latest >= 0).then(|| scaled(graph, element, latest, unit)).transpose()?;
    Ok(Interval { earliest: scaled(graph, element, earliest, unit)?, latest })
}

/// What all of them allow.
fn deadline(graph: &Graph, unit: Time) -> Result<Option<Interval>> {
    let all = all(graph, "Deadline").map(|deadline| interval(graph, deadline, unit)).collect::<Result<Vec<_>>>()?;
    let latest = all.iter().filter_map(|it| it.latest).min();
    Ok(all.iter().map(|it| it.earliest).max().map(|earliest| Interval { earliest, latest }))
}

fn declared(graph: &Graph, node: NodeId) -> Result<Declared<Element>> {
    let variable = Variable::new(graph.text(node, "name"), graph.text(node, "values"));
    let variable = variable.map_err(|error| error.at(graph.span(node)))?;
    let initial = read(graph, node.into(), "initial", |text| variable.value(text))?;
    Ok(Declared { variable, label: node.into(), initial })
}

/// None if the attribute is empty.
fn read<T>(graph: &Graph, element: Element, attribute: &str, parse: impl Fn(&str) -> Result<T>) -> Result<Option<T>> {
    let text = Some(graph.text(element, attribute)).filter(|text| !text.is_empty());
    text.map(parse).transpose().map_err(|error| error.at(graph.span(element)))
}
