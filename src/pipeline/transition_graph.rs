//! An agent's transition system as a graph of the metamodel `lts`, which can be drawn and rewritten.

use super::Library;
use crate::diagnostic::Result;
use crate::graph::Graph;
use crate::pi::TransitionSystem;

/// More would not fit in a picture's box.
const MAX_PARTS: usize = 8;
const MAX_LETTERS: usize = 56;

pub fn transition_graph(library: &Library, system: &TransitionSystem) -> Result<Graph> {
    let metamodel = library.metamodel(&["lts"])?;
    let (state, step) = (metamodel.node_type("State")?, metamodel.edge_type("Step")?);
    let (mut graph, mut nodes) = (Graph::new(&metamodel), Vec::new());
    let start = graph.add_node(metamodel.node_type("Start")?)?;
    for parts in &system.states {
        let node = graph.add_node(state)?;
        graph.set(node, "name", caption(parts).as_str())?;
        graph.set(node, "is_dead", true)?;
        nodes.push(node);
    }
    graph.add_edge(start, metamodel.edge_type("Starts")?, nodes[0])?;
    for transition in &system.steps {
        let from = nodes[transition.from as usize];
        let edge = graph.add_edge(from, step, nodes[transition.to as usize])?;
        graph.set(edge, "name", transition.label.as_str())?;
        graph.set(edge, "message", transition.message.as_deref().unwrap_or_default())?;
        graph.set(from, "is_dead", false)?;
    }
    Ok(graph)
}

fn caption(parts: &[String]) -> String {
    let shortened = |part: &String| part.get(..MAX_LETTERS).map_or_else(|| part.clone(), |start| format!("{start}..."));
    let more = (parts.len() > MAX_PARTS).then(|| format!("and {} more", parts.len() - MAX_PARTS));
    let lines: Vec<String> = parts.iter().take(MAX_PARTS).map(shortened).chain(more).collect();
    if lines.is_empty() { "0".to_owned() } else { lines.join("\n") }
}
