//! Turns each match of a repair rule into a change to the model.
//!
//! The rules work on the graph that the feedback rules left. Besides the model, that holds the findings
//! and may hold copies, so what they change is carried over to the originals.

use rustc_hash::FxHashMap;

use super::{Checked, Finding, Route};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::{Change, Revision};
use crate::graph::{EdgeId, Element, Graph, NodeId};
use crate::rewrite::{Match, RunOptions};

pub(super) struct Proposal<'c> {
    pub rule: String,
    pub finding: &'c Finding,
    /// The node of the model at which the fault should then be gone.
    pub node: NodeId,
    pub message: String,
    pub revision: Revision,
}

/// Offers the proposals to `accept` until it returns something: first those for the findings that
/// follow from no other, then in the order of the rules. It skips those that `is_wanted` turns down by
/// their rule and node.
pub(super) fn find<'c, T>(
    route: &Route<'_>,
    model: &Graph,
    checked: &'c Checked,
    options: &RunOptions,
    is_wanted: &dyn Fn(&str, NodeId) -> bool,
    accept: &mut dyn FnMut(Proposal<'c>) -> Result<Option<T>>,
) -> Result<Option<T>> {
    let Some((explained, _)) = checked.findings.iter().find_map(|it| it.explained.as_ref()) else { return Ok(None) };
    for grammar in route.repair(explained)? {
        let mut run = route.start(&grammar, Graph::clone(explained), options)?;
        let (before, start) = (run.graph().clone(), run.checkpoint());
        let subject = |found: Match<'_>| subject(&found, &before, model, checked);
        let matches = run.matches()?.into_iter().map(|found| Ok((subject(found.clone())?, found)));
        let mut matches = matches.collect::<Result<Vec<_>>>()?;
        matches.sort_by_key(|((finding, _), _)| finding.follows);
        for ((finding, node), found) in matches.into_iter().filter(|((_, node), found)| is_wanted(found.rule(), *node))
        {
            run.apply(&found)?;
            let (message, revision) = (run.emitted().text().trim().to_owned(), revision(model, &before, run.graph())?);
            run.rollback(&start);
            if let Some(accepted) =
                accept(Proposal { rule: found.rule().to_owned(), finding, node, message, revision })?
            {
                return Ok(Some(accepted));
            }
        }
    }
    Ok(None)
}

/// The finding and the node that a match is about: the ends of its first edge that leaves a finding.
fn subject<'c>(found: &Match<'_>, graph: &Graph, model: &Graph, checked: &'c Checked) -> Result<(&'c Finding, NodeId)> {
    let finding = |node| checked.findings.iter().find(|it| it.explained.as_ref().is_some_and(|it| it.1 == node));
    let mut edges = found.bindings().filter_map(|(_, element)| element.as_edge());
    let subject = edges.find_map(|edge| {
        Some((finding(graph.source(edge))?, original(model, graph, graph.target(edge).into())?.as_node()?))
    });
    subject.ok_or_else(|| {
        Diagnostic::new(format!("repair rule `{}` does not say which fault it repairs", found.rule()))
            .hint(r#"match an edge from a finding, as in `"at": ("f", "Names", "n")`"#)
    })
}

fn original(model: &Graph, graph: &Graph, element: Element) -> Option<Element> {
    let bound = if element.as_node().is_some() { model.node_bound() } else { model.edge_bound() };
    let is_alike = |original: &Element| original.split().0 == element.split().0 && original.split().1 < bound;
    std::iter::once(element).chain(graph.originals(element)).find(is_alike)
}

/// Does to the model what was done to `before`.
fn revision(model: &Graph, before: &Graph, after: &Graph) -> Result<Revision> {
    let mut carrier =
        Carrier { model, before, after, graph: model.clone(), changes: Vec::new(), added: FxHashMap::default() };
    let (kept, mut deleted): (Vec<_>, Vec<_>) = before.elements().partition(|&element| after.contains(element));
    kept.into_iter().try_for_each(|element| carrier.update(element))?;
    for element in after.elements().filter(|&element| !before.contains(element)) {
        let is_replaced = |old: &Element| {
            let alike =
                |(old, new)| before.source(old) == after.source(new) && before.type_of(old) == after.type_of(new);
            old.as_edge().zip(element.as_edge()).is_some_and(alike)
        };
        let old = deleted.iter().position(is_replaced).and_then(|at| deleted.remove(at).as_edge());
        carrier.add(element, old)?;
    }
    deleted.into_iter().rev().for_each(|element| carrier.delete(element));
    Ok(Revision { graph: carrier.graph, changes: carrier.changes })
}

struct Carrier<'a> {
    model: &'a Graph,
    before: &'a Graph,
    after: &'a Graph,
    graph: Graph,
    changes: Vec<Change>,
    added: FxHashMap<NodeId, NodeId>,
}

impl Carrier<'_> {
    fn node(&self, node: NodeId) -> Option<NodeId> {
        self.added.get(&node).copied().or_else(|| original(self.model, self.before, node.into())?.as_node())
    }

    fn update(&mut self, element: Element) -> Result<()> {
        let Some(own) = original(self.model, self.before, element) else { return Ok(()) };
        let ty = self.after.declaration(element);
        if self.before.type_of(element) != self.after.type_of(element) {
            self.graph.retype(own, self.model.metamodel().any_type(&ty.name)?)?;
            self.changes.push(own.as_node().map_or(Change::Other(own), Change::Retyped));
        }
        for attribute in &ty.attributes {
            let (old, new) = (self.before.value(element, attribute.id), self.after.value(element, attribute.id));
            if let Some(value) = new.filter(|&new| new != old.unwrap_or(&attribute.default)) {
                self.graph.set(own, &attribute.name, value.clone())?;
                self.changes.push(Change::Other(own));
            }
        }
        Ok(())
    }

    /// An edge that replaces `old` is that edge with a new target. What the model has no type for is left out.
    fn add(&mut self, element: Element, old: Option<EdgeId>) -> Result<()> {
        let declared = self.after.declaration(element);
        let Some(ty) = self.model.metamodel().find(&declared.name) else { return Ok(()) };
        let own: Element = match element {
            Element::Node(node) => (*self.added.entry(node).or_insert(self.graph.add_node(ty)?)).into(),
            Element::Edge(edge) => match (self.node(self.after.source(edge)), self.node(self.after.target(edge))) {
                (Some(source), Some(target)) => self.graph.add_edge(source, ty, target)?.into(),
                _ => return Ok(()),
            },
        };
        let old = old.and_then(|old| original(self.model, self.before, old.into())?.as_edge());
        let (from, like) = old.map_or((self.after, element), |old| (self.model, old.into()));
        for attribute in &declared.attributes {
            if let Some(value) = from.get(like, &attribute.name) {
                self.graph.set(own, &attribute.name, value.clone())?;
            }
        }
        let Some((old, new)) = old.zip(own.as_edge()) else {
            self.changes.push(Change::Added(own));
            let is_plain = declared.attributes.iter().all(|it| from.get(like, &it.name) == Some(&it.default));
            self.changes.extend((!is_plain).then_some(Change::Other(own)));
            return Ok(());
        };
        self.model.origin(old).into_iter().for_each(|origin| self.graph.set_origin(new, origin.clone()));
        self.graph.remove_edge(old);
        self.changes.push(Change::Redirected { old, new });
        Ok(())
    }

    fn delete(&mut self, element: Element) {
        let Some(own) = original(self.model, self.before, element).filter(|&own| self.graph.contains(own)) else {
            return;
        };
        match own {
            Element::Node(node) => self.graph.remove_node(node),
            Element::Edge(edge) => self.graph.remove_edge(edge),
        }
        self.changes.push(Change::Other(own));
    }
}
