//! What each XML element is to an activity, told by its tag, its type and its parent's role.

use crate::formats::activity::NodeKind;
use crate::formats::xml::Xml;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// Does not bear on any activity's behaviour, though it may hold an activity.
    Harmless,
    Activity,
    Partition,
    /// A node, or a region or handler, all of which become nodes of the graph.
    Node,
    Pin,
    Edge,
    Variable,
    JoinSpecification,
    Unknown,
}

impl Role {
    pub fn of(element: Xml<'_>, parent: Self) -> Self {
        let ty = element.uml_type();
        if ty == Some("Activity") && element.link().is_none() {
            return Self::Activity;
        }
        // Enterprise Architect and Visual Paradigm keep these in packages too.
        match (element.tag(), ty.filter(|_| element.link().is_none())) {
            ("edge", Some("ControlFlow" | "ObjectFlow")) => return Self::Edge,
            ("node" | "ownedMember" | "packagedElement", Some(ty)) if is_node_type(ty) => return Self::Node,
            _ => {}
        }
        if !matches!(parent, Self::Activity | Self::Partition | Self::Node) {
            return Self::Harmless;
        }
        let role = match element.tag() {
            "node" | "ownedNode" | "containedNode" | "structuredNode" | "executableNode" | "handler" => Self::Node,
            "edge" | "ownedEdge" | "containedEdge" => Self::Edge,
            "partition" | "subpartition" => Self::Partition,
            "group" | "groups" | "ownedGroup" | "ownedMember" if ty == Some("ActivityPartition") => Self::Partition,
            "group" | "groups" | "ownedGroup" => Self::Node,
            "variable" | "ownedAttribute" => Self::Variable,
            "joinSpec" => Self::JoinSpecification,
            _ if parent == Self::Node && pin_type(element).is_some() => Self::Pin,
            tag if HARMLESS_TAGS.contains(&tag) => Self::Harmless,
            _ => Self::Unknown,
        };
        match element.link() {
            None => role,
            // The node or edge itself is kept in another file.
            Some(link) if parent == Self::Activity && matches!(role, Self::Node | Self::Edge) && is_remote(link) => {
                Self::Unknown
            }
            Some(_) => Self::Harmless,
        }
    }
}

/// A bare `Node` is a machine in a deployment diagram.
fn is_node_type(ty: &str) -> bool {
    ty != "Node" && ["Action", "Node", "ActivityRegion", "ExpansionRegion", "Handler"].iter().any(|it| ty.ends_with(it))
}

fn is_remote(link: &str) -> bool {
    link.find('#').is_some_and(|at| at > 0)
}

/// Documentation, structure, and the details of nodes that are judged as a whole.
const HARMLESS_TAGS: &[&str] = &[
    "body",
    "clause",
    "effect",
    "elementImport",
    "generalization",
    "interfaceRealization",
    "language",
    "lowerValue",
    "name",
    "nameExpression",
    "nestedClassifier",
    "ownedBehavior",
    "ownedComment",
    "ownedConnector",
    "ownedOperation",
    "ownedParameter",
    "ownedReception",
    "ownedUseCase",
    "packageImport",
    "trigger",
    "upperBound",
    "upperValue",
    "value",
];

/// A pin's type is usually left out, since its tag implies it.
pub(super) fn pin_type(element: Xml<'_>) -> Option<&str> {
    if let Some(ty) = element.uml_type() {
        return ty.ends_with("Pin").then_some(ty);
    }
    match element.tag() {
        "result" | "outputValue" | "output" | "returnInformation" | "structuredNodeOutput" | "loopVariable" => {
            Some("OutputPin")
        }
        "argument"
        | "inputValue"
        | "input"
        | "target"
        | "object"
        | "value"
        | "insertAt"
        | "removeAt"
        | "request"
        | "exception"
        | "first"
        | "second"
        | "collection"
        | "replyValue"
        | "structuredNodeInput"
        | "loopVariableInput" => Some("InputPin"),
        _ => None,
    }
}

/// A call is an action here; what it calls can still make it more than that.
pub(super) fn node_kind<'a>(element: Xml<'a>, ty: Option<&'a str>) -> NodeKind<'a> {
    let implied = || match element.tag() {
        "handler" => "ExceptionHandler",
        "structuredNode" => "StructuredActivityNode",
        "group" | "groups" | "ownedGroup" => "ActivityGroup",
        _ => "ActivityNode",
    };
    match ty.unwrap_or_else(implied) {
        "InitialNode" => NodeKind::Initial,
        "ForkNode" => NodeKind::Fork,
        "JoinNode" => NodeKind::Join,
        "DecisionNode" if element.reference("decisionInputFlow").is_some() => NodeKind::Other("decisionInputFlow"),
        "DecisionNode" => NodeKind::Decision,
        "MergeNode" => NodeKind::Merge,
        "ActivityFinalNode" => NodeKind::ActivityFinal,
        "FlowFinalNode" => NodeKind::FlowFinal,
        ty if ty.ends_with("Action") && !interacts(ty) => NodeKind::Action,
        ty => NodeKind::Other(ty),
    }
}

/// Whether an action of this type waits for, starts or aborts other behaviour.
pub(super) fn interacts(action_type: &str) -> bool {
    ["Accept", "Send", "Broadcast", "Reply", "Raise", "Start"].iter().any(|verb| action_type.starts_with(verb))
}

/// Whether this applies a stereotype of the DMOSES profile, which gives time, priority and buffering.
pub(super) fn is_behavioural_stereotype(element: Xml<'_>) -> bool {
    matches!(
        element.local_tag(),
        "WCET" | "constraints" | "priority" | "async" | "resource" | "active" | "ParameterSet" | "bufferd"
    )
}
