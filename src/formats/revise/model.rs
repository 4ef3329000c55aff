//! Changes the UML elements of an XMI 2 document, and every list that names them.
//!
//! Editors differ in their tags and in how they write references, so a new element copies the habits of
//! one beside it.

use super::patch::{Patch, Tag};
use super::plan::{Flow, Kind, NewNode, Plan, id};
use crate::formats::xml::Xml;

/// By side: a flow's source lists it as outgoing, and its target as incoming.
const FLOW_LISTS: [&str; 2] = ["outgoing", "incoming"];
const NODE_TAGS: [&str; 4] = ["node", "ownedNode", "containedNode", "executableNode"];
const EDGE_TAGS: [&str; 3] = ["edge", "ownedEdge", "containedEdge"];
/// What an element says about the groups that it is in.
const MEMBERSHIPS: [&str; 5] = ["activity", "inPartition", "inInterruptibleRegion", "inStructuredNode", "inGroup"];

/// The two ways in which XMI lists references.
#[derive(Clone, Copy)]
enum Listing {
    Attribute,
    Children,
}

impl Listing {
    fn of(element: Xml<'_>, list: &str) -> Option<Self> {
        let has_children = element.children().any(|child| child.tag() == list && child.link().is_some());
        element.attribute(list).map(|_| Self::Attribute).or(has_children.then_some(Self::Children))
    }

    /// None if nodes do not list their flows in this file.
    fn of_flows(plan: &Plan<'_>) -> Option<Self> {
        let ends = plan.flows.iter().flat_map(|flow| &flow.ends).filter_map(|end| plan.document.find(end));
        ends.flat_map(|node| FLOW_LISTS.map(|list| Self::of(node, list))).flatten().next()
    }

    fn list<'i>(self, tag: Tag, list: &str, ids: impl Iterator<Item = &'i str>) -> Tag {
        match (self, ids.collect::<Vec<_>>()) {
            (_, ids) if ids.is_empty() => tag,
            (Self::Attribute, ids) => tag.with(list, ids.join(" ")),
            (Self::Children, ids) => tag.holding(ids.into_iter().map(|id| link(list, id))),
        }
    }

    fn add<'a>(self, patch: &mut Patch<'a>, element: Xml<'a>, list: &'a str, id: &str) {
        match self {
            Self::Attribute => patch.change_list(element, list, |ids| ids.push(id.to_owned())),
            Self::Children => patch.add_child(element, link(list, id)),
        }
    }
}

fn link(list: &str, id: &str) -> Tag {
    Tag::new(list).with("xmi:idref", id)
}

fn is_reference_to(reference: &str, id: &str) -> bool {
    reference.strip_prefix('#').unwrap_or(reference) == id
}

pub(super) fn revise<'a>(patch: &mut Patch<'a>, plan: &Plan<'a>) {
    let listing = Listing::of_flows(plan);
    for &(node, kind) in &plan.retyped {
        retype(patch, node, kind);
    }
    for node in &plan.nodes {
        add_node(patch, plan, node, listing);
    }
    for flow in &plan.flows {
        match flow.old {
            Some([element, old_target]) => redirect(patch, flow, element, old_target),
            None => add_flow(patch, plan, flow),
        }
        for (end, list) in flow.ends.iter().zip(FLOW_LISTS).skip(usize::from(flow.old.is_some())) {
            if let Some((node, listing)) = plan.document.find(end).zip(listing) {
                Listing::of(node, list).unwrap_or(listing).add(patch, node, list, &flow.id);
            }
        }
    }
}

fn type_attribute(element: Xml<'_>) -> &'static str {
    if element.attribute("xsi:type").is_some() { "xsi:type" } else { "xmi:type" }
}

/// The new metaclass lacks these features of a join, of a decision and of Visual Paradigm's pseudostates.
fn retype<'a>(patch: &mut Patch<'a>, node: Xml<'a>, kind: Kind) {
    patch.set(node, type_attribute(node), format!("uml:{}", kind.metaclass()));
    for feature in ["joinSpec", "isCombineDuplicate", "decisionInput", "decisionInputFlow", "kind"] {
        patch.unset(node, feature);
        node.children().filter(|child| child.tag() == feature).for_each(|child| patch.remove(child));
    }
}

/// A new element in the groups of `other`, which list it wherever they list that one.
fn like<'a>(patch: &mut Patch<'a>, plan: &Plan<'a>, other: Xml<'a>, tag: &str, new: [&str; 2]) -> Tag {
    let [metaclass, new_id] = new;
    let lists: &[&'static str] = if EDGE_TAGS.contains(&tag) { &EDGE_TAGS } else { &NODE_TAGS };
    for group in plan.document.root.subtree() {
        for &list in lists.iter().filter(|list| group.references(list).any(|it| is_reference_to(it, id(other)))) {
            Listing::of(group, list).into_iter().for_each(|listing| listing.add(patch, group, list, new_id));
        }
    }
    let tag = Tag::new(tag).with(type_attribute(other), format!("uml:{metaclass}")).with("xmi:id", new_id);
    MEMBERSHIPS.iter().fold(tag.like(Some(other), &["visibility"]), |tag, list| match Listing::of(other, list) {
        Some(listing) => listing.list(tag, list, other.references(list)),
        None => tag,
    })
}

fn add_node<'a>(patch: &mut Patch<'a>, plan: &Plan<'a>, node: &NewNode<'a>, listing: Option<Listing>) {
    let is_pin = |element: Xml<'_>| {
        element.parent().uml_type().is_some_and(|ty| ty.ends_with("Action")) && !NODE_TAGS.contains(&element.tag())
    };
    let beside = if is_pin(node.beside) { node.beside.parent() } else { node.beside };
    // Some tags are for structured nodes alone.
    let name = if ["structuredNode", "group", "groups"].contains(&beside.tag()) { "node" } else { beside.tag() };
    let mut tag = like(patch, plan, beside, name, [&node.kind.metaclass(), &node.id]);
    for (listing, side) in listing.into_iter().flat_map(|listing| [(listing, 1), (listing, 0)]) {
        tag = listing.list(tag, FLOW_LISTS[side], plan.flows_at(&node.id, side).map(|flow| flow.id.as_str()));
    }
    patch.add_after(beside, &tag);
}

/// It goes after a flow that ends at the node beside it, or else after that node.
fn add_flow<'a>(patch: &mut Patch<'a>, plan: &Plan<'a>, flow: &Flow<'a>) {
    let ends_at = |edge: Xml<'_>, side| edge.reference(side).is_some_and(|it| is_reference_to(it, id(flow.beside)));
    let mut edges = plan.document.root.subtree().filter(|element| EDGE_TAGS.contains(&element.tag()));
    let other = edges.find(|&edge| ends_at(edge, "target") || ends_at(edge, "source"));
    let tag = match other {
        Some(other) => like(patch, plan, other, other.tag(), [flow.metaclass, &flow.id]),
        None => Tag::new("edge")
            .with(type_attribute(flow.beside), format!("uml:{}", flow.metaclass))
            .with("xmi:id", &flow.id),
    };
    patch.add_after(other.unwrap_or(flow.beside), &tag.with("source", &flow.ends[0]).with("target", &flow.ends[1]));
}

fn redirect<'a>(patch: &mut Patch<'a>, flow: &Flow<'a>, element: Xml<'a>, old_target: Xml<'a>) {
    match element.child("target") {
        Some(link) if link.attribute("href").is_some() => patch.set(link, "href", format!("#{}", flow.ends[1])),
        Some(link) => patch.set(link, "xmi:idref", &flow.ends[1]),
        None => patch.set(element, "target", &flow.ends[1]),
    }
    patch.change_list(old_target, "incoming", |ids| ids.retain(|it| !is_reference_to(it, &flow.id)));
    let links = old_target.children().filter(|child| child.tag() == "incoming");
    links.filter(|link| link.link().is_some_and(|it| is_reference_to(it, &flow.id))).for_each(|it| patch.remove(it));
}
