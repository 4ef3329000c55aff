//! Notations without implicit joins: legacy PlantUML and UML 1.x.
//!
//! Several arrows into an action are a merge there, and several out of it a choice. Both become nodes,
//! so that the graph means the same under UML 2's rules.

use super::Model;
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
}

pub(super) struct Arrow {
    /// What `Flowchart::add` returned for the source and the target.
    pub ends: [usize; 2],
    pub weight: i64,
    pub name: String,
    pub guard: String,
    /// Free text that is the guard if the arrow is one outcome of a choice, and else the name.
    pub label: String,
    pub origin: Origin,
}

pub(super) struct Flowchart<'a> {
    pub activity: Activity<'a>,
    symbols: Vec<(Symbol<'a>, String, Origin)>,
    pub arrows: Vec<Arrow>,
}

/// The nodes at which a symbol's arrows arrive and leave.
struct Ports {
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

    pub fn finish(self) -> Result<Model> {
        let Self { mut activity, symbols, arrows } = self;
        let degrees = Degree::count(symbols.len(), arrows.iter().map(|arrow| arrow.ends));
        let mut ports = Vec::new();
        for ((symbol, name, origin), degree) in symbols.into_iter().zip(degrees) {
            let kind = match symbol {
                Symbol::Node(kind) => kind,
                Symbol::Bar => degree.bar(),
                Symbol::Diamond => degree.diamond(),
            };
            ports.push(add_with_ports(&mut activity, kind, &name, &origin, degree)?);
        }
        for Arrow { ends: [from, to], weight, mut name, mut guard, label, origin } in arrows {
            if !label.is_empty() {
                *(if ports[from].is_choice { &mut guard } else { &mut name }) = label;
            }
            let written = Inscription { name: &name, guard: &guard, weight };
            activity.add_flow([ports[from].exit, ports[to].entry], written, origin)?;
        }
        Ok(activity.model)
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
    let mut ports = Ports { entry: node, exit: node, is_choice: kind == NodeKind::Decision };
    if kind == NodeKind::Action && degree.incoming > 1 {
        ports.entry = activity.add_node(NodeKind::Merge, "", part_of(origin, "merge"))?;
        activity.add_flow([ports.entry, node], Inscription::NONE, part_of(origin, "in"))?;
    }
    if kind == NodeKind::Action && degree.outgoing > 1 {
        ports.exit = activity.add_node(NodeKind::Decision, "", part_of(origin, "choice"))?;
        ports.is_choice = true;
        activity.add_flow([node, ports.exit], Inscription::NONE, part_of(origin, "out"))?;
    }
    Ok(ports)
}
