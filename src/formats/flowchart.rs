//! Notations without implicit joins: legacy PlantUML and UML 1.x.
//!
//! Several arrows into an action are a merge there, and several out of it a choice. Both become nodes,
//! so that the graph means the same under UML 2's rules. Arrows that carry data take no part in this: an
//! action that is drawn with an object and a next step gives to both.

use super::activity::{Activity, Degree, Inscription, NodeKind, part_of};
use crate::diagnostic::Result;
use crate::graph::{NodeId, Origin};

#[derive(Clone, Copy)]
pub(super) enum Symbol<'a> {
    Node(NodeKind<'a>),
    /// A fork or a join, as its arrows show.
    Bar,
    /// A decision or a merge, as its arrows show.
    Diamond,
    /// An input or an output pin, as its arrows show.
    Pin,
}

pub(super) struct Arrow {
    /// What `Flowchart::add` returned for the source and the target.
    pub ends: [usize; 2],
    pub weight: i64,
    pub name: String,
    pub guard: String,
    /// Free text that is the guard if the arrow is one outcome of a choice, and else the name.
    pub label: String,
    pub carries_data: bool,
    pub interrupts: bool,
    pub origin: Origin,
}

impl Arrow {
    pub fn plain(ends: [usize; 2], origin: Origin) -> Self {
        let [name, guard, label] = Default::default();
        Self { ends, weight: 1, name, guard, label, carries_data: false, interrupts: false, origin }
    }
}

pub(super) struct Flowchart<'a> {
    pub activity: Activity<'a>,
    symbols: Vec<(Symbol<'a>, String, Origin)>,
    pub arrows: Vec<Arrow>,
}

/// The nodes at which a symbol's arrows arrive and leave.
pub(super) struct Ports {
    pub node: NodeId,
    entry: NodeId,
    exit: NodeId,
    is_choice: bool,
}

impl<'a> Flowchart<'a> {
    pub fn new(activity: Activity<'a>) -> Self {
        Self { activity, symbols: Vec::new(), arrows: Vec::new() }
    }

    pub fn add(&mut self, symbol: Symbol<'a>, name: &str, origin: Origin) -> usize {
        self.symbols.push((symbol, name.to_owned(), origin));
        self.symbols.len() - 1
    }

    /// Also gives the nodes of each symbol.
    pub fn finish(self) -> Result<(Activity<'a>, Vec<Ports>)> {
        let Self { mut activity, symbols, arrows } = self;
        let degrees = Degree::count(symbols.len(), arrows.iter().map(|arrow| arrow.ends));
        let control = arrows.iter().filter(|arrow| !arrow.carries_data);
        let control_degrees = Degree::count(symbols.len(), control.map(|arrow| arrow.ends));
        let mut ports = Vec::new();
        for (index, (symbol, name, origin)) in symbols.into_iter().enumerate() {
            let kind = match symbol {
                Symbol::Node(kind) => kind,
                Symbol::Bar => degrees[index].bar(),
                Symbol::Diamond => degrees[index].diamond(),
                Symbol::Pin => degrees[index].pin(),
            };
            ports.push(add_with_ports(&mut activity, kind, &name, &origin, control_degrees[index])?);
        }
        for Arrow { ends, weight, mut name, mut guard, label, carries_data, interrupts, origin } in arrows {
            let [from, to] = ends.map(|end| &ports[end]);
            if !label.is_empty() {
                *(if from.is_choice && guard.is_empty() { &mut guard } else { &mut name }) = label;
            }
            let ends = if carries_data { [from.node, to.node] } else { [from.exit, to.entry] };
            let flow =
                activity.add_flow(ends, Inscription { name: &name, guard: &guard, weight, carries_data }, origin)?;
            if interrupts {
                activity.model.graph.set(flow, "interrupts", true)?;
            }
        }
        Ok((activity, ports))
    }
}

impl Ports {
    /// The symbol's own node, and the merge and decision that it implies. A group holds them all.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        [self.node].into_iter().chain([self.entry, self.exit].into_iter().filter(|&it| it != self.node))
    }
}

fn add_with_ports(
    activity: &mut Activity<'_>,
    kind: NodeKind<'_>,
    name: &str,
    origin: &Origin,
    degree: Degree,
) -> Result<Ports> {
    let node = activity.add_node(kind, name, origin.clone())?;
    let mut ports = Ports { node, entry: node, exit: node, is_choice: kind == NodeKind::Decision };
    if kind.is_action() && degree.incoming > 1 {
        ports.entry = activity.add_node(NodeKind::Merge, "", part_of(origin, "merge"))?;
        activity.add_flow([ports.entry, node], Inscription::NONE, part_of(origin, "in"))?;
    }
    if kind.is_action() && degree.outgoing > 1 {
        ports.exit = activity.add_node(NodeKind::Decision, "", part_of(origin, "choice"))?;
        ports.is_choice = true;
        activity.add_flow([node, ports.exit], Inscription::NONE, part_of(origin, "out"))?;
    }
    Ok(ports)
}
