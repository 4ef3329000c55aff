//! Hands findings to a route's feedback rules as nodes of the `findings` metamodel, and reads back
//! their words and their marks.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::findings::{id_of, lane_of};
use super::playback::Moment;
use super::witness::Witness;
use super::{Assigned, CheckOptions, Checked, Finding, FindingKind, Named, Progress, Route, Step};
use crate::diagnostic::Result;
use crate::graph::{Direction, EdgeId, Element, Graph, NodeId, Value};

/// Leaves the marks on `model`.
pub(super) fn explain(
    model: &mut Graph,
    about: &Checked,
    witnesses: &[Witness],
    route: &Route<'_>,
    options: &CheckOptions<'_>,
) -> Result<Vec<Finding>> {
    let mut findings: Vec<Finding> =
        witnesses.iter().map(|witness| plain_finding(model, about, witness, options)).collect();
    if findings.is_empty() && !options.mark {
        return Ok(findings);
    }
    let grammars = route.feedback(model)?;
    let Some(first) = grammars.first() else { return Ok(findings) };
    let mut graph = model.clone().into_metamodel(first.metamodel())?;
    let added = witnesses
        .iter()
        .zip(&findings)
        .map(|(witness, finding)| add_finding(&mut graph, witness, finding, options))
        .collect::<Result<Vec<_>>>()?;
    for grammar in &grammars {
        graph = route
            .run(grammar, graph, &options.run, &|rules, steps| {
                (options.progress)(Progress::Rewriting { rules, steps })
            })?
            .graph;
    }
    let graph = Arc::new(graph);
    for (finding, (node, edges)) in findings.iter_mut().zip(added) {
        finding.message = graph.text(node, "message").to_owned();
        finding.follows = follows(&graph, node.into());
        finding.explained = options.mark.then(|| (Arc::clone(&graph), node));
        finding.nodes.iter_mut().zip(edges).for_each(|(named, edge)| read_back(named, &graph, edge, model, about));
        finding.nodes.sort_by_key(|named| named.follows);
        // One element can unfold into several nodes in one place, as an expansion region does into its rounds.
        let mut seen = BTreeSet::new();
        finding.nodes.retain(|named| {
            let place = named.path.as_deref().and_then(|path| path.strip_suffix(&named.name));
            seen.insert((named.id.clone(), place.map(str::to_owned)))
        });
    }
    if options.mark {
        copy_attributes(&graph, model)?;
    }
    Ok(findings)
}

fn follows(graph: &Graph, element: Element) -> bool {
    graph.get(element, "follows") == Some(&Value::Bool(true))
}

/// Takes what the rules have written on a finding's edge to a node.
fn read_back(named: &mut Named, graph: &Graph, edge: EdgeId, model: &Graph, about: &Checked) {
    [named.reason, named.hint, named.slip] = ["reason", "hint", "slip"].map(|name| graph.text(edge, name).to_owned());
    named.follows = follows(graph, edge.into());
    if let Some(Value::List(see)) = graph.get(edge, "see") {
        let nodes = see.iter().filter_map(|item| if let Value::Element(it) = item { it.as_node() } else { None });
        named.see = nodes.filter(|&node| model.contains(node)).map(|node| Named::of(model, node, about)).collect();
    }
}

/// In words that suit any formalism.
pub(super) fn plain_finding(model: &Graph, about: &Checked, witness: &Witness, options: &CheckOptions<'_>) -> Finding {
    let ids = |edges: &[EdgeId]| edges.iter().map(|&edge| id_of(model, edge)).collect();
    let named = |node| Named::of(model, node, about);
    let nodes = witness.nodes.iter().map(|(node, held)| Named { tokens: ids(&held.before), ..named(*node) });
    let step = |Moment { node, takes, gives, sets, time }: &Moment| {
        let ways_out = model.all_edges_at(*node, Direction::Out).filter(|&edge| model.is_line(edge));
        let chose = ways_out.take(gives.len() + 1).any(|edge| !gives.contains(&edge));
        let labels: Vec<String> = gives.iter().filter(|_| chose).flat_map(|&edge| model.label(edge)).collect();
        let Named { id, name, path, file, line, .. } = named(*node);
        let by = lane_of(model, *node).map(|lane| model.title(lane)).unwrap_or_default();
        Step {
            id,
            name,
            path,
            file,
            line,
            by,
            takes: ids(takes),
            gives: ids(gives),
            choice: labels.join(" "),
            sets: sets.clone(),
            time: *time,
        }
    };
    let message = match witness.kind {
        FindingKind::Deadlock => "a run can get stuck",
        FindingKind::Livelock => "a run can enter a cycle that it can never leave",
        FindingKind::Overflow => "a variable can leave its values, or an expression can have none",
        FindingKind::PileUp => "an edge can hold two tokens",
        _ => witness.message.as_deref().unwrap_or("some nodes never run"),
    };
    let finding = Finding::new(witness.kind, options.level(witness.kind), message.to_owned(), nodes.collect());
    Finding { trace: witness.trace.iter().map(step).collect(), repeats_from: witness.repeats_from, ..finding }
}

/// Returns the finding's node, and its edge to each node that it names.
fn add_finding(
    graph: &mut Graph,
    witness: &Witness,
    finding: &Finding,
    options: &CheckOptions<'_>,
) -> Result<(NodeId, Vec<EdgeId>)> {
    let (finding_type, names_type) = (graph.metamodel().node_type("Finding")?, graph.metamodel().edge_type("Names")?);
    let node = graph.add_node(finding_type)?;
    graph.set(node, "kind", finding.kind.to_string().as_str())?;
    graph.set(node, "level", finding.level.to_string().as_str())?;
    graph.set(node, "message", finding.message.as_str())?;
    graph.set(node, "after_fix", options.after_fix)?;
    if !witness.values.is_empty() {
        let pair = |it: &Assigned| [it.variable.as_str(), it.value.as_str()].into_iter().collect::<Value>();
        graph.set(node, "state", witness.values.iter().map(pair).collect::<Value>())?;
    }
    let path = witness
        .trace
        .iter()
        .flat_map(|step| std::iter::once(Element::Node(step.node)).chain(step.gives.iter().map(|&edge| edge.into())));
    let mut path: Vec<Element> = path.collect();
    path.sort_unstable();
    path.dedup();
    graph.set(node, "path", path.into_iter().collect::<Value>())?;
    let mut edges = Vec::new();
    for (named, held) in &witness.nodes {
        let edge = graph.add_edge(node, names_type, *named)?;
        graph.set(edge, "tokens", held.before.iter().map(|&edge| Element::Edge(edge)).collect::<Value>())?;
        graph.set(edge, "inside", held.inside)?;
        if held.by_time {
            graph.set(edge, "by_time", true)?;
        }
        edges.push(edge);
    }
    add_last_runs(graph, node, witness)?;
    Ok((node, edges))
}

fn add_last_runs(graph: &mut Graph, finding: NodeId, witness: &Witness) -> Result<()> {
    let ran_type = graph.metamodel().edge_type("Ran")?;
    // A call gives its tokens many steps after its own, and counts as having run then.
    let mut last = BTreeMap::<NodeId, (usize, Vec<EdgeId>)>::new();
    for (step, Moment { node, gives, .. }) in witness.trace.iter().enumerate() {
        last.insert(*node, (step, Vec::new()));
        for &edge in gives {
            let (when, gave) = last.entry(graph.host(graph.source(edge))).or_default();
            *when = step;
            gave.push(edge);
        }
    }
    let mut runs: Vec<_> = last.into_iter().collect();
    runs.sort_by_key(|&(node, (step, _))| (step, witness.trace[step].node != node));
    for (order, (node, (_, gave))) in (0_i64..).zip(runs) {
        let edge = graph.add_edge(finding, ran_type, node)?;
        graph.set(edge, "step", order)?;
        graph.set(edge, "gave", gave.iter().map(|&edge| Element::Edge(edge)).collect::<Value>())?;
    }
    Ok(())
}

pub(super) fn copy_attributes(from: &Graph, model: &mut Graph) -> Result<()> {
    let metamodel = Arc::clone(model.metamodel());
    for element in model.elements().collect::<Vec<_>>() {
        for attribute in &metamodel[model.type_of(element)].attributes {
            if let Some(value) = from.get(element, &attribute.name) {
                model.set_value(element, attribute.id, value.clone())?;
            }
        }
    }
    Ok(())
}
