//! Times, processing units and priorities, which are stated in comments.

use rustc_hash::FxHashSet;

use super::line_ids::LineIds;
use super::preprocessor::Expanded;
use crate::diagnostic::Result;
use crate::formats::activity::{Activity, NodeKind};
use crate::graph::{Direction, Element, NodeId, Value};

/// `@units` and `@deadline` are about the diagram. The others are about the action that comes next in the text.
pub(super) fn declare(activity: &mut Activity<'_>, body: &Expanded) -> Result<()> {
    let directives = body.directives(&["@time", "@unit", "@priority", "@units", "@deadline"]);
    let graph = &activity.model.graph;
    if directives.is_empty() || graph.node_count() == 0 {
        return Ok(());
    }
    let (action, flow) = (graph.metamodel().node_type("Action")?, graph.metamodel().edge_type("Flow")?);
    let partition = graph.metamodel().node_type("Partition")?;
    // A statement may imply control nodes beside its action, which then comes first.
    let start = |node: NodeId| Some((graph.span(node)?.range.start, !graph.is_a(node, action), node));
    let mut nodes: Vec<_> = graph.nodes().filter(|&node| !graph.is_a(node, partition)).filter_map(start).collect();
    nodes.sort_unstable();
    let (mut timing, mut given, mut ids) = (None, FxHashSet::default(), LineIds::new(activity.model.span.clone()));
    for (keyword, text, span) in directives {
        let subject = match (keyword, timing) {
            ("@units" | "@deadline", Some(timing)) => timing,
            ("@units" | "@deadline", None) => {
                ids.move_to(&span);
                *timing.insert(activity.add_node(NodeKind::Timing, "", ids.own())?)
            }
            _ => {
                let next = nodes.get(nodes.partition_point(|&(start, ..)| start < span.range.start)).filter(|it| !it.1);
                let error = || span.error(format!("no action follows this `{keyword}`"));
                next.ok_or_else(|| error().hint("put it on the line before its action"))?.2
            }
        };
        if !given.insert((keyword, subject)) {
            let error = span.error(format!("`{keyword}` is given twice"));
            return Err(error.hint("`@time`, `@unit` and `@priority` each go on a line before their action"));
        }
        let value = match keyword {
            "@units" | "@priority" => {
                text.parse::<u32>().ok().filter(|&it| it > 0 || keyword == "@priority").map(|it| Value::Int(it.into()))
            }
            _ => (!text.is_empty()).then(|| text.into()),
        };
        let example = if keyword == "@unit" { "cpu" } else { "2" };
        let value = value.ok_or_else(|| {
            span.error(format!("`{text}` is no value for `{keyword}`"))
                .hint(format!("write such as `'{keyword} {example}`"))
        })?;
        let graph = &mut activity.model.graph;
        let holders: Vec<Element> = match keyword {
            "@priority" => graph.edges_at(subject, flow, Direction::In).map(Element::Edge).collect(),
            _ => vec![subject.into()],
        };
        holders.into_iter().try_for_each(|holder| graph.set(holder, &keyword[1..], value.clone()))?;
    }
    Ok(())
}
