//! Compiles a graph of the `net` metamodel.

use super::{Labelled, Move, Net, Place, Transition, Watch, arcs};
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
            arcs(graph.edges_at(node, ty, direction).map(|edge| index_of[graph.end(edge, direction.reverse()).index()]))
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
        Ok(Self {
            net,
            places: places.into_iter().map(Element::Node).collect(),
            moves: transitions
                .iter()
                .map(|&node| if is(node, step) { Move::Step(node.into()) } else { Move::Internal })
                .collect(),
            steps: transitions.into_iter().filter(|&node| is(node, step)).map(Element::Node).collect(),
        })
    }
}
