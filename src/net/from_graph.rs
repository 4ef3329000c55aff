//! Compiles a graph of the `net` metamodel.

use super::valuations::{Declared, Inscription};
use super::{Labelled, Move, Net, Place, Transition, Watch, arcs};
use crate::data::{Expression, Update, Variable};
use crate::diagnostic::Result;
use crate::graph::{Direction, Element, Graph, NodeId, Value};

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
        let transition = |&node: &NodeId| {
            let ends = is(node, ends) || is(node, gives_up);
            Transition {
                inputs: beside(node, input, Direction::In),
                outputs: if ends { arcs([]) } else { beside(node, output, Direction::Out) },
                ends,
                gives_up: is(node, gives_up),
                resets: listed(node, resets, Direction::Out),
                inhibitors: listed(node, inhibits, Direction::In),
                superiors: listed(node, outranks, Direction::In),
            }
        };
        let net = Net {
            places: places.iter().map(place).collect(),
            transitions: transitions.iter().map(transition).collect(),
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
