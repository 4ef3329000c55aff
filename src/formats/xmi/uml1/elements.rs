//! Finds the states and transitions of XMI 1.x, and reads what is written on them.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::Result;
use crate::formats::activity::NodeKind;
use crate::formats::flowchart::Symbol;
use crate::formats::xmi::drawings::LooseNode;
use crate::formats::xmi::{roles, unknown_end};
use crate::formats::xml::{Document, Xml};

/// What the activity graphs of a document hold.
pub(super) struct Elements<'a> {
    /// By their index.
    pub graphs: FxHashMap<usize, Xml<'a>>,
    pub nodes: Vec<LooseNode<'a>>,
    /// Each with its source and target, if it has both.
    pub transitions: Vec<(Xml<'a>, Option<[Xml<'a>; 2]>)>,
    /// By the index of a state: the partitions that list it.
    pub partitions: FxHashMap<usize, Vec<Xml<'a>>>,
}

impl<'a> Elements<'a> {
    pub fn of(document: &Document<'a>) -> Result<Self> {
        let (mut graphs, mut nodes, mut transitions) = (FxHashMap::default(), Vec::new(), Vec::new());
        let mut partitions = FxHashMap::<_, Vec<_>>::default();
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
                "Partition" => {
                    for member in values(element, "contents") {
                        partitions.entry(resolved(document, member).index).or_default().push(element);
                    }
                }
                _ if is_vertex(element) => nodes.push(LooseNode { element, container }),
                _ => {}
            }
        }
        // Enterprise Architect keeps objects, pins and events outside the graph.
        let mut known: FxHashSet<_> = nodes.iter().map(|node| node.element.index).collect();
        let outside = transitions.iter().filter_map(|&(_, ends)| ends).flatten().filter(|end| known.insert(end.index));
        nodes.extend(outside.map(|element| LooseNode { element, container: None }));
        let pins = nodes.iter().filter(|node| is_pin(document, node.element));
        let actions: Vec<_> =
            pins.filter_map(|pin| owner(document, pin.element)).filter(|it| known.insert(it.index)).collect();
        nodes.extend(actions.into_iter().map(|element| LooseNode { element, container: None }));
        Ok(Self { graphs, nodes, transitions, partitions })
    }
}

fn is_vertex(element: Xml<'_>) -> bool {
    matches!(element.parent().local_tag(), "CompositeState.subvertex" | "CompositeState.substate")
        && group_kind(element).is_none()
}

fn end<'a>(document: &Document<'a>, transition: Xml<'a>, side: &str) -> Result<Option<Xml<'a>>> {
    let reference = transition.reference(side).or_else(|| feature(transition, side)?.link());
    reference.map(|id| document.find(id).ok_or_else(|| unknown_end(transition, side, id))).transpose()
}

/// The first value of a feature, which is written as in `<UML:Transition.guard><UML:Guard>`.
pub(super) fn feature<'a>(element: Xml<'a>, name: &str) -> Option<Xml<'a>> {
    values(element, name).next()
}

pub(super) fn values<'a>(element: Xml<'a>, name: &str) -> impl Iterator<Item = Xml<'a>> {
    element.children().filter(move |child| child.tag().rsplit('.').next() == Some(name)).flat_map(Xml::children)
}

/// Enterprise Architect says in tagged values what UML 1.x has no word for.
pub(super) fn tagged<'a>(element: Xml<'a>, tag: &str) -> Option<&'a str> {
    values(element, "taggedValue").find(|value| value.attribute("tag") == Some(tag))?.attribute("value")
}

/// ArgoUML shows the script of an action's entry, and leaves its name empty.
pub(super) fn name(vertex: Xml<'_>) -> &str {
    let script = || feature(feature(vertex, "entry")?, "script")?.attribute("body");
    Some(vertex.name()).filter(|name| !name.is_empty()).or_else(script).unwrap_or("")
}

/// The element itself, where this only points to it.
pub(super) fn resolved<'a>(document: &Document<'a>, value: Xml<'a>) -> Xml<'a> {
    value.link().and_then(|id| document.find(id)).unwrap_or(value)
}

/// A feature that is written as an id or as a child.
pub(super) fn target<'a>(document: &Document<'a>, element: Xml<'a>, name: &str) -> Option<Xml<'a>> {
    let by_id = element.attribute(name).and_then(|id| document.find(id));
    by_id.or_else(|| Some(resolved(document, feature(element, name)?)))
}

/// The state, partition or region that an element is drawn in.
pub(super) fn owner<'a>(document: &Document<'a>, element: Xml<'a>) -> Option<Xml<'a>> {
    let composite = || Some(element.parent().parent()).filter(|&outer| is_vertex(element) && is_vertex(outer));
    tagged(element, "owner").and_then(|id| document.find(id)).or_else(composite)
}

pub(super) fn group_kind(element: Xml<'_>) -> Option<NodeKind<'static>> {
    match type_of(element) {
        "ActivityPartition" | "Partition" => Some(NodeKind::Partition),
        "InterruptibleActivityRegion" => Some(NodeKind::Region),
        _ => None,
    }
}

fn type_of(element: Xml<'_>) -> &str {
    tagged(element, "ea_stype").unwrap_or(element.local_tag())
}

/// An object node that an action owns is drawn on its border, and serves as a pin.
pub(super) fn is_pin(document: &Document<'_>, element: Xml<'_>) -> bool {
    let is_action = |owner| matches!(symbol(owner), Symbol::Node(kind) if kind.is_action());
    matches!(type_of(element), "ActionPin" | "ObjectNode" | "ExpansionNode" | "ActivityParameter")
        && tagged(element, "owner").and_then(|id| document.find(id)).is_some_and(is_action)
}

/// As far as the element alone tells it.
pub(super) fn symbol(vertex: Xml<'_>) -> Symbol<'_> {
    let ty = type_of(vertex);
    Symbol::Node(match (ty, tagged(vertex, "ea_ntype").or(vertex.attribute("kind")).unwrap_or("")) {
        ("Synchronization", _) | ("Pseudostate", "fork" | "join") => return Symbol::Bar,
        ("Decision", _) | ("Pseudostate", "junction" | "branch" | "choice") => return Symbol::Diamond,
        // A synch state only passes tokens on.
        ("StateNode", "6") | ("SynchState", _) => NodeKind::Merge,
        ("StateNode", "100") | ("Pseudostate", "initial") => NodeKind::Initial,
        ("StateNode", "101") | ("Pseudostate", "final") | ("FinalState", _) => NodeKind::ActivityFinal,
        ("StateNode", "102") => NodeKind::FlowFinal,
        ("Event", "0") => NodeKind::Send,
        ("Event", "2") => NodeKind::Timer,
        ("Event", _) => NodeKind::Accept,
        ("Object", _) if tagged(vertex, "stereotype") == Some("datastore") => NodeKind::DataStore,
        ("ActionPin" | "ExpansionNode" | "ActivityParameter", _) => NodeKind::Object,
        ("SimpleState" | "State" | "CompositeState" | "SubactivityState" | "SubmachineState", _) => NodeKind::Action,
        ("Action" | "Activity" | "ActionState" | "CallState", _) => match action_type(vertex) {
            Some("AcceptEventTimer") => NodeKind::Timer,
            Some(ty) => {
                let ty = format!("{}Action", ty.trim_end_matches("Action"));
                let special = [NodeKind::Send, NodeKind::Accept, NodeKind::Raise];
                special.into_iter().find(|&kind| kind == roles::node_kind(&ty)).unwrap_or(NodeKind::Action)
            }
            None => NodeKind::Action,
        },
        _ => roles::node_kind(ty),
    })
}

/// The name of the signal that an action sends or an event stands for; empty if there is none.
pub(super) fn signal<'a>(document: &Document<'a>, element: Xml<'a>) -> &'a str {
    let element = feature(element, "entry").unwrap_or(element);
    match target(document, element, "signal") {
        Some(signal) => Some(signal.name()).filter(|name| !name.is_empty()).or(signal.id()).unwrap_or(""),
        // Enterprise Architect's event shapes have only their names.
        None if type_of(element) == "Event" => element.name(),
        None => "",
    }
}

/// ArgoUML has it as the type of the entry, and Enterprise Architect in a list of custom properties.
fn action_type(action: Xml<'_>) -> Option<&str> {
    feature(action, "entry").map(Xml::local_tag).or_else(|| {
        let (_, kind) = tagged(action, "$ea_xref_property")?.split_once("@NAME=kind@")?;
        kind.split_once("@VALU=")?.1.split('@').next()
    })
}

/// UML 1.x has no weights, but Enterprise Architect exports the middle top label, which shows `{weight=2}`.
pub(super) fn weight(transition: Xml<'_>) -> &str {
    tagged(transition, "mt").and_then(|label| label.split_once("{weight=")?.1.split('}').next()).unwrap_or("").trim()
}
