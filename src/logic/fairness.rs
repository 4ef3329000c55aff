//! Finds where a fair run can stay for ever and keep every promise of its formula.

use petgraph::graph::DiGraph;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Kripke;
use super::graph::{Edge, Graph, NodeId, steps};
use super::{Run, STUTTER};
use crate::search::Limit;

/// Sets of these nodes, in each of which one fair run can visit every node and edge again and again.
pub fn fair_components(graph: &Graph, system: &dyn Kripke, nodes: Vec<NodeId>) -> Result<Vec<Vec<NodeId>>, Limit> {
    let (mut open, mut fair) = (vec![nodes], Vec::new());
    while let Some(nodes) = open.pop() {
        system.check_limits(0, 0)?;
        for mut members in cyclic_components(graph, &nodes) {
            let inside: FxHashSet<NodeId> = members.iter().copied().collect();
            let edges =
                || members.iter().flat_map(|&node| graph.leaving(node)).filter(|edge| inside.contains(&edge.to));
            if edges().fold(u64::MAX, |always, edge| always & edge.put_off) != 0 {
                continue;
            }
            // A run that stays in here must shun the nodes that owe a step which leads out.
            let taken: FxHashSet<u32> = edges().filter_map(|edge| group(system, edge)).collect();
            members.retain(|&node| owed(graph, node).iter().all(|group| taken.contains(group)));
            if members.len() == inside.len() { fair.push(members) } else { open.push(members) }
        }
    }
    Ok(fair)
}

fn group(system: &dyn Kripke, edge: &Edge) -> Option<u32> {
    (edge.step != STUTTER).then(|| system.group(edge.step))
}

fn owed(graph: &Graph, node: NodeId) -> &[u32] {
    graph.moves(node).map_or(&[], |moves| &moves.owed)
}

fn cyclic_components(graph: &Graph, nodes: &[NodeId]) -> Vec<Vec<NodeId>> {
    let (places, mut part): (FxHashMap<NodeId, u32>, _) =
        (nodes.iter().copied().zip(0..).collect(), DiGraph::<NodeId, ()>::new());
    nodes.iter().for_each(|&node| _ = part.add_node(node));
    for (&node, from) in nodes.iter().zip(0u32..) {
        let targets = graph.leaving(node).iter().filter_map(|edge| places.get(&edge.to));
        targets.for_each(|&to| _ = part.add_edge(from.into(), to.into(), ()));
    }
    let mut components = petgraph::algo::kosaraju_scc(&part);
    components.retain(|members| members.len() > 1 || part.contains_edge(members[0], members[0]));
    components.into_iter().map(|members| members.into_iter().map(|member| part[member]).collect()).collect()
}

/// Extends a path from the start, by allowed edges, to the nearest of the components and fairly round it.
pub fn lasso(
    graph: &Graph,
    system: &dyn Kripke,
    mut path: Vec<Edge>,
    components: &[Vec<NodeId>],
    is_allowed: impl Fn(&Edge) -> bool,
) -> Run {
    let component_of: FxHashMap<NodeId, usize> = components
        .iter()
        .zip(0..)
        .flat_map(|(members, number)| members.iter().map(move |&node| (node, number)))
        .collect();
    let end = |path: &[Edge], start| path.last().map_or(start, |edge| edge.to);
    if !component_of.contains_key(&end(&path, 0)) {
        let way = graph.path(end(&path, 0), is_allowed, |edge| component_of.contains_key(&edge.to));
        path.extend(way.expect("a component can be reached"));
    }
    let (start, mut cycle) = (end(&path, 0), Vec::<Edge>::new());
    let is_inside = |edge: &Edge| component_of.get(&edge.to) == component_of.get(&start);
    let (mut put_off, mut taken, mut due) = (u64::MAX, FxHashSet::default(), FxHashSet::from_iter(owed(graph, start)));
    while put_off != 0 || !due.is_empty() || end(&cycle, start) != start {
        let helps = |edge: &Edge| match put_off == 0 && due.is_empty() {
            true => edge.to == start,
            false => put_off & !edge.put_off != 0 || group(system, edge).is_some_and(|group| due.contains(&group)),
        };
        let way = graph.path(end(&cycle, start), is_inside, |edge| is_inside(edge) && helps(edge));
        for edge in way.expect("a fair component has all that its runs owe") {
            put_off &= edge.put_off;
            taken.extend(group(system, &edge));
            due.extend(owed(graph, edge.to));
            due.retain(|group| !taken.contains(*group));
            cycle.push(edge);
        }
    }
    Run::lasso(steps(&path), steps(&cycle))
}
