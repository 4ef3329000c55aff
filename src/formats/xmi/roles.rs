//! What each XML element is to an activity, told by its tag, its type and its parent's role.

use crate::formats::activity::NodeKind;
use crate::formats::xml::Xml;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// Does not bear on any activity's behaviour, though it may hold an activity.
    Harmless,
    Activity,
    /// A partition or an interruptible region.
    Group,
    Handler,
    Node,
    Pin,
    Edge,
    Variable,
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
            (_, Some("ActivityPartition" | "InterruptibleActivityRegion")) => return Self::Group,
            (_, Some("ExceptionHandler")) => return Self::Handler,
            ("node" | "ownedMember" | "packagedElement", Some(ty)) if is_node_type(ty) => return Self::Node,
            _ => {}
        }
        if !matches!(parent, Self::Activity | Self::Group | Self::Node) {
            return Self::Harmless;
        }
        let role = match element.tag() {
            "node" | "ownedNode" | "containedNode" | "structuredNode" | "executableNode" => Self::Node,
            "handler" => Self::Handler,
            "edge" | "ownedEdge" | "containedEdge" => Self::Edge,
            "partition" | "subpartition" => Self::Group,
            "group" | "groups" | "ownedGroup" => Self::Node,
            "variable" | "ownedAttribute" => Self::Variable,
            _ if parent == Self::Node && is_pin(element) => Self::Pin,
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
    ty != "Node" && ["Action", "Node", "ExpansionRegion"].iter().any(|it| ty.ends_with(it))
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
    "joinSpec",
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
    "ownedParameterSet",
    "ownedReception",
    "ownedUseCase",
    "packageImport",
    "trigger",
    "upperBound",
    "upperValue",
    "value",
];

fn is_pin(element: Xml<'_>) -> bool {
    element.uml_type().map_or_else(|| pin_kind(element).is_some(), |ty| ty.ends_with("Pin"))
}

/// A pin's type is usually left out, since its tag implies it.
pub(super) fn pin_kind(pin: Xml<'_>) -> Option<NodeKind<'static>> {
    const OUTPUTS: &[&str] = &["result", "outputValue", "output", "returnInformation", "structuredNodeOutput"];
    const INPUTS: &[&str] = &[
        "argument",
        "inputValue",
        "input",
        "target",
        "object",
        "value",
        "insertAt",
        "removeAt",
        "request",
        "exception",
        "first",
        "second",
        "collection",
        "replyValue",
        "structuredNodeInput",
        "loopVariableInput",
    ];
    match (pin.tag(), pin.uml_type()) {
        // UML calls it an output, but it feeds the loop's contents as an input pin does.
        ("loopVariable", _) | (_, Some("InputPin" | "ValuePin" | "ActionInputPin")) => Some(NodeKind::InputPin),
        (_, Some("OutputPin")) => Some(NodeKind::OutputPin),
        (tag, _) if OUTPUTS.contains(&tag) => Some(NodeKind::OutputPin),
        (tag, _) => INPUTS.contains(&tag).then_some(NodeKind::InputPin),
    }
}

/// The type that a node has if none is written.
pub(super) fn implied_type(node: Xml<'_>) -> &'static str {
    match node.tag() {
        "structuredNode" => "StructuredActivityNode",
        "group" | "groups" | "ownedGroup" => "ActivityGroup",
        _ => "ActivityNode",
    }
}

/// As far as the type alone tells it.
pub(super) fn node_kind(ty: &str) -> NodeKind<'_> {
    match ty {
        "InitialNode" => NodeKind::Initial,
        "ForkNode" => NodeKind::Fork,
        "JoinNode" => NodeKind::Join,
        "DecisionNode" => NodeKind::Decision,
        "MergeNode" => NodeKind::Merge,
        "ActivityFinalNode" => NodeKind::ActivityFinal,
        "FlowFinalNode" => NodeKind::FlowFinal,
        "SendSignalAction" | "SendObjectAction" | "BroadcastSignalAction" | "SendAction" => NodeKind::Send,
        "AcceptEventAction" | "AcceptCallAction" => NodeKind::Accept,
        "RaiseExceptionAction" => NodeKind::Raise,
        "StructuredActivityNode" => NodeKind::Structured("structured"),
        "SequenceNode" => NodeKind::Structured("sequence"),
        "LoopNode" => NodeKind::Structured("loop"),
        "ConditionalNode" => NodeKind::Structured("conditional"),
        "ExpansionRegion" => NodeKind::Expansion("iterative"),
        "DataStoreNode" => NodeKind::DataStore,
        "CentralBufferNode" | "ObjectNode" | "ObjectFlowState" => NodeKind::Object,
        // What Enterprise Architect lets an edge end on.
        "InstanceSpecification" | "Object" | "Class" | "Artifact" | "InformationItem" => NodeKind::Object,
        "Activity" | "ExceptionHandler" => NodeKind::Action,
        _ if ty.ends_with("Action") => NodeKind::Action,
        _ => NodeKind::Other(ty),
    }
}

pub(super) fn group_kind(group: Xml<'_>) -> NodeKind<'static> {
    if group.uml_type() == Some("InterruptibleActivityRegion") { NodeKind::Region } else { NodeKind::Partition }
}

pub(super) fn has_nodes(activity: Xml<'_>) -> bool {
    activity.children().any(|child| match Role::of(child, Role::Activity) {
        Role::Group => has_nodes(child),
        role => role == Role::Node,
    })
}

/// Whether this applies a stereotype of the DMOSES profile, which gives time, priority and buffering.
pub(super) fn is_behavioural_stereotype(element: Xml<'_>) -> bool {
    matches!(element.local_tag(), "WCET" | "constraints" | "priority" | "async" | "resource" | "active" | "bufferd")
}
