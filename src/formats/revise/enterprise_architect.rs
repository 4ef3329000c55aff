//! Enterprise Architect repeats each node and flow in an extension, and believes that on import.

use super::patch::{Patch, Tag};
use super::plan::{Flow, Kind, Plan, id};
use crate::formats::xml::Xml;

/// Its `sType` and `nType`.
fn own_type(kind: Kind) -> (&'static str, u8) {
    match kind {
        Kind::Merge => ("MergeNode", 0),
        Kind::Join => ("Synchronization", 0),
        Kind::FlowFinal => ("StateNode", 102),
    }
}

fn entry<'a>(list: Option<Xml<'a>>, id: &str) -> Option<Xml<'a>> {
    list?.children().find(|entry| entry.link() == Some(id))
}

pub(super) fn revise<'a>(patch: &mut Patch<'a>, plan: &Plan<'a>) {
    let is_own = |child: &Xml<'_>| child.attribute("extender") == Some("Enterprise Architect");
    let Some(extension) = plan.document.root.children().find(is_own) else { return };
    let (elements, connectors) = (extension.child("elements"), extension.child("connectors"));
    for &(node, kind) in &plan.retyped {
        retype(patch, [elements, connectors], id(node), kind);
    }
    for node in &plan.nodes {
        let Some(beside) = entry(elements, id(node.beside)) else { continue };
        let (name, number) = own_type(node.kind);
        let links = plan.flows_at(&node.id, 0).chain(plan.flows_at(&node.id, 1)).map(link);
        let tag = Tag::new("element").with("xmi:idref", &node.id).with("xmi:type", format!("uml:{name}"));
        let parts = [
            Tag::new("model").like(beside.child("model"), &["package", "owner", "tpos", "ea_eleType"]),
            Tag::new("properties").with("sType", name).with("nType", number).with("scope", "public"),
            Tag::new("links").holding(links),
        ];
        patch.add_after(beside, &tag.with("scope", "public").holding(parts));
    }
    for flow in &plan.flows {
        relink(patch, elements, flow);
        let end = |side: usize| end_model(plan, elements, &flow.ends[side]);
        match (entry(connectors, &flow.id).and_then(|connector| connector.child("target")), connectors) {
            (Some(target), _) => {
                patch.set(target, "xmi:idref", &flow.ends[1]);
                if let Some(model) = target.child("model") {
                    patch.add_after(model, &end(1));
                    patch.remove(model);
                }
            }
            (None, Some(connectors)) if flow.old.is_none() => {
                let ends = [("source", 0), ("target", 1)]
                    .map(|(name, side)| Tag::new(name).with("xmi:idref", &flow.ends[side]).holding([end(side)]));
                let properties =
                    Tag::new("properties").with("ea_type", flow.metaclass).with("direction", "Source -> Destination");
                let connector = Tag::new("connector").with("xmi:idref", &flow.id);
                patch.add_child(connectors, connector.holding(ends).holding([properties]));
            }
            (None, _) => {}
        }
    }
}

fn retype<'a>(patch: &mut Patch<'a>, [elements, connectors]: [Option<Xml<'a>>; 2], id: &str, kind: Kind) {
    let (name, number) = own_type(kind);
    if let Some(element) = entry(elements, id) {
        patch.set(element, "xmi:type", format!("uml:{name}"));
        if let Some(properties) = element.child("properties") {
            patch.set(properties, "sType", name);
            patch.set(properties, "nType", number);
        }
    }
    let ends = connectors.into_iter().flat_map(Xml::children).flat_map(Xml::children);
    for model in ends.filter(|end| end.link() == Some(id)).filter_map(|end| end.child("model")) {
        patch.set(model, "type", name);
    }
}

fn link(flow: &Flow<'_>) -> Tag {
    Tag::new(flow.metaclass).with("xmi:id", &flow.id).with("start", &flow.ends[0]).with("end", &flow.ends[1])
}

/// Both ends of a flow list it among their links.
fn relink<'a>(patch: &mut Patch<'a>, elements: Option<Xml<'a>>, flow: &Flow<'a>) {
    let old_target = flow.old.map(|[_, target]| id(target));
    let mut nodes: Vec<&str> = flow.ends.iter().map(String::as_str).chain(old_target).collect();
    nodes.sort_unstable();
    nodes.dedup();
    for (node, element) in nodes.into_iter().filter_map(|node| Some((node, entry(elements, node)?))) {
        let Some(links) = element.child("links") else {
            patch.add_child(element, Tag::new("links").holding([link(flow)]));
            continue;
        };
        let (listed, is_end) =
            (links.children().filter(|it| id(*it) == flow.id), flow.ends.iter().any(|it| it == node));
        match listed.collect::<Vec<_>>().as_slice() {
            [] if is_end => patch.add_child(links, link(flow)),
            listed if is_end => listed.iter().for_each(|&link| patch.set(link, "end", &flow.ends[1])),
            listed => listed.iter().for_each(|&link| patch.remove(link)),
        }
    }
}

/// What a connector says about the node at one of its ends.
fn end_model(plan: &Plan<'_>, elements: Option<Xml<'_>>, node: &str) -> Tag {
    let element = entry(elements, node);
    let new = plan.nodes.iter().find(|new| new.id == node).map(|new| own_type(new.kind).0);
    let ty = new.or_else(|| element?.written_type()).unwrap_or("Action");
    let tag = Tag::new("model").like(element.and_then(|element| element.child("model")), &["ea_localid"]);
    tag.with("type", ty).like(element, &["name"])
}
