//! Activity graphs in XMI 1.x, as ArgoUML and Enterprise Architect export them. They are state machines
//! whose states are actions.

use rustc_hash::{FxHashMap, FxHashSet};

use super::drawings::{self, LooseNode};
use super::roles;
use super::values::token_count;
use crate::diagnostic::Result;
use crate::formats::Model;
use crate::formats::activity::{Activity, NodeKind, Vocabulary, part_of};
use crate::formats::flowchart::{Arrow, Flowchart, Symbol};
use crate::formats::xml::{Document, Xml};

pub(super) fn read_activities<'a>(document: &'a Document<'a>, vocabulary: &'a Vocabulary) -> Result<Vec<Model>> {
    let Elements { graphs, nodes, transitions } = Elements::of(document)?;
    let links: Vec<_> = transitions.iter().filter_map(|&(_, ends)| ends).collect();
    let owners = nodes.iter().filter_map(|node| tagged(node.element, "owner")).collect();

    let (mut charts, mut places) = (Vec::new(), FxHashMap::default());
    for group in drawings::group(document, &nodes, &links) {
        let graph = group.container().and_then(|index| graphs.get(&index).copied());
        let whole = group.drawing.or(graph).unwrap_or(group.nodes[0].element);
        let mut chart = Flowchart::new(Activity::named_or_after_file(vocabulary, whole.name(), whole.origin()));
        for LooseNode { element, .. } in group.nodes {
            let symbol = chart.add(symbol(element, &owners), name(element), element.origin());
            places.insert(element.index, (charts.len(), symbol));
        }
        charts.push(chart);
    }

    for (transition, ends) in transitions {
        match ends.map(|ends| ends.map(|end| places[&end.index])) {
            Some([(chart, from), (_, to)]) => add_transition(document, &mut charts[chart], transition, [from, to]),
            None => charts.iter_mut().for_each(|chart| {
                chart.activity.ignore(transition.origin(), "this edge lacks an end, and is left out");
            }),
        }
    }
    charts.into_iter().map(Flowchart::finish).collect()
}

/// What the activity graphs of a document hold.
struct Elements<'a> {
    /// By their index.
    graphs: FxHashMap<usize, Xml<'a>>,
    nodes: Vec<LooseNode<'a>>,
    /// Each with its source and target, if it has both.
    transitions: Vec<(Xml<'a>, Option<[Xml<'a>; 2]>)>,
}

impl<'a> Elements<'a> {
    fn of(document: &Document<'a>) -> Result<Self> {
        let (mut graphs, mut nodes, mut transitions) = (FxHashMap::default(), Vec::new(), Vec::new());
        let mut containers = vec![None; document.element_count()];
        for element in document.root.subtree().filter(|element| element.link().is_none()) {
            let container = containers[element.parent().index];
            containers[element.index] = container;
            match element.local_tag() {
                "ActivityGraph" | "ActivityModel" => {
                    containers[element.index] = Some(element.index);
                    graphs.insert(element.index, element);
                }
                _ if container.is_none() => {}
                "Transition" => {
                    let ends = end(document, element, "source")?.zip(end(document, element, "target")?);
                    transitions.push((element, ends.map(<[_; 2]>::from)));
                }
                _ if is_vertex(element) => nodes.push(LooseNode { element, container }),
                _ => {}
            }
        }
        // Enterprise Architect keeps objects, pins and events outside the graph.
        let mut known: FxHashSet<_> = nodes.iter().map(|node| node.element.index).collect();
        let outside = transitions.iter().filter_map(|&(_, ends)| ends).flatten().filter(|end| known.insert(end.index));
        nodes.extend(outside.map(|element| LooseNode { element, container: None }));
        Ok(Self { graphs, nodes, transitions })
    }
}

fn is_vertex(element: Xml<'_>) -> bool {
    matches!(element.parent().local_tag(), "CompositeState.subvertex" | "CompositeState.substate")
        && tagged(element, "ea_stype") != Some("ActivityPartition")
}

fn end<'a>(document: &Document<'a>, transition: Xml<'a>, side: &str) -> Result<Option<Xml<'a>>> {
    let reference = transition.reference(side).or_else(|| feature(transition, side)?.link());
    reference.map(|id| document.find(id).ok_or_else(|| super::unknown_end(transition, side, id))).transpose()
}

/// The first value of a feature, which is written as in `<UML:Transition.guard><UML:Guard>`.
fn feature<'a>(element: Xml<'a>, name: &str) -> Option<Xml<'a>> {
    values(element, name).next()
}

fn values<'a>(element: Xml<'a>, name: &str) -> impl Iterator<Item = Xml<'a>> {
    element.children().filter(move |child| child.tag().rsplit('.').next() == Some(name)).flat_map(Xml::children)
}

/// Enterprise Architect says in tagged values what UML 1.x has no word for.
fn tagged<'a>(element: Xml<'a>, tag: &str) -> Option<&'a str> {
    values(element, "taggedValue").find(|value| value.attribute("tag") == Some(tag))?.attribute("value")
}

/// ArgoUML shows the script of an action's entry, and leaves its name empty.
fn name(vertex: Xml<'_>) -> &str {
    let script = || feature(feature(vertex, "entry")?, "script")?.attribute("body");
    Some(vertex.name()).filter(|name| !name.is_empty()).or_else(script).unwrap_or("")
}

/// `owners` are the ids of the elements that have nodes inside them.
fn symbol<'a>(vertex: Xml<'a>, owners: &FxHashSet<&str>) -> Symbol<'a> {
    let ty = tagged(vertex, "ea_stype").unwrap_or(vertex.local_tag());
    Symbol::Node(match (ty, tagged(vertex, "ea_ntype").or(vertex.attribute("kind")).unwrap_or("")) {
        ("Synchronization", _) | ("Pseudostate", "fork" | "join") => return Symbol::Bar,
        ("Decision", _) | ("Pseudostate", "junction" | "branch" | "choice") => return Symbol::Diamond,
        ("MergeNode", _) => NodeKind::Merge,
        ("StateNode", "100") | ("Pseudostate", "initial") => NodeKind::Initial,
        ("StateNode", "101") | ("Pseudostate", "final") | ("FinalState", _) => NodeKind::ActivityFinal,
        ("StateNode", "102") => NodeKind::FlowFinal,
        _ if vertex.id().is_some_and(|id| owners.contains(id)) => NodeKind::Other(ty),
        _ if vertex.attribute("isDynamic") == Some("true") => NodeKind::Other("isDynamic"),
        ("Action" | "Activity" | "ActionState" | "CallState", _) => {
            action_type(vertex).filter(|ty| roles::interacts(ty)).map_or(NodeKind::Action, NodeKind::Other)
        }
        _ => NodeKind::Other(ty),
    })
}

/// ArgoUML has it as the type of the entry, and Enterprise Architect in a list of custom properties.
fn action_type(action: Xml<'_>) -> Option<&str> {
    feature(action, "entry").map(Xml::local_tag).or_else(|| {
        let (_, kind) = tagged(action, "$ea_xref_property")?.split_once("@NAME=kind@")?;
        kind.split_once("@VALU=")?.1.split('@').next()
    })
}

fn add_transition<'a>(document: &Document<'a>, chart: &mut Flowchart<'a>, transition: Xml<'a>, [from, to]: [usize; 2]) {
    let origin = transition.origin();
    let resolved = |value: Xml<'a>| value.link().and_then(|id| document.find(id)).unwrap_or(value);
    for part in ["trigger", "effect"] {
        if let Some(value) = feature(transition, part).map(resolved) {
            chart.activity.ignore(origin.clone(), format!("the {part} `{}` of this edge is left out", value.name()));
        }
    }
    let guard = feature(transition, "guard").map(resolved).and_then(|it| feature(it, "expression")?.attribute("body"));
    let arrow = |ends, name: &str, guard: &str, weight, origin| Arrow {
        ends,
        weight,
        name: name.to_owned(),
        guard: guard.trim().to_owned(),
        label: String::new(),
        origin,
    };
    let (name, guard) = (transition.name(), guard.unwrap_or(""));
    let weight = weight(transition);
    let tokens = weight.unwrap_or(1);
    // As in UML 2, an edge that is more than a control flow becomes a node between its ends.
    let (ty, text) = match (tagged(transition, "ea_type").unwrap_or("ControlFlow"), weight) {
        ("ControlFlow", Ok(_)) => return chart.arrows.push(arrow([from, to], name, guard, tokens, origin)),
        ("ControlFlow", Err(text)) => ("weight", text),
        (ty, _) => (ty, name),
    };
    let stand_in = chart.add(Symbol::Node(NodeKind::Other(ty)), text, origin.clone());
    chart.arrows.push(arrow([from, stand_in], name, guard, tokens, part_of(&origin, "source")));
    chart.arrows.push(arrow([stand_in, to], "", "", 1, part_of(&origin, "target")));
}

/// UML 1.x has no weights, but Enterprise Architect exports the middle top label, which shows `{weight=2}`.
fn weight(transition: Xml<'_>) -> Result<i64, &str> {
    let written = tagged(transition, "mt").and_then(|label| label.split_once("{weight=")?.1.split('}').next());
    token_count(written.unwrap_or("").trim())
}
