//! What belongs to what: pins, contents, regions, partitions and handlers.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::reader::{Node, Reader};
use super::roles::{self, Role};
use crate::diagnostic::Result;
use crate::formats::activity::Link;
use crate::formats::xml::Xml;
use crate::graph::NodeId;

impl<'a> Reader<'a, '_> {
    pub fn add_links(&mut self, elements: &[Xml<'a>]) -> Result<()> {
        // Either side may name the other, or both. Each is a group's index and a member's.
        let (mut memberships, mut groups) = (BTreeSet::new(), FxHashMap::default());
        for &element in elements {
            match (self.places.of(element).role, self.nodes[element.index]) {
                (Role::Group, _) => {
                    groups.insert(element.index, element);
                    let members = ["node", "containedNode"].into_iter().flat_map(|it| self.targets(element, it));
                    memberships.extend(members.chain(element.children()).map(|member| (element.index, member.index)));
                }
                (Role::Handler, _) => self.add_handler(element)?,
                (_, Some(node)) => {
                    self.add_owner(element, node)?;
                    let features = ["inPartition", "inInterruptibleRegion", "inGroup"];
                    let named = features.into_iter().flat_map(|feature| self.targets(element, feature));
                    memberships.extend(named.map(|group| (group.index, element.index)));
                }
                _ => {}
            }
        }

        let members = memberships.iter().filter_map(|&(group, member)| {
            Some((*groups.get(&group)?, member, self.nodes[member].filter(|node| !node.kind.is_pin())?))
        });
        let members: Vec<_> = members.collect();
        // A node of an inner group is often listed in the outer ones too.
        for &(group, member, _) in &members {
            for outer in std::iter::successors(self.outer_group(group), |&it| self.outer_group(it)) {
                if roles::group_kind(outer) == roles::group_kind(group) {
                    memberships.remove(&(outer.index, member));
                }
            }
        }
        let mut added = FxHashMap::default();
        for (group, _, node) in
            members.into_iter().filter(|&(group, member, _)| memberships.contains(&(group.index, member)))
        {
            self.add_to_group(node.activity, node.id, group, &mut added)?;
        }
        Ok(())
    }

    fn outer_group(&self, group: Xml<'a>) -> Option<Xml<'a>> {
        Some(group.parent()).filter(|&outer| self.places.of(outer).role == Role::Group && outer.index != group.index)
    }

    /// A group becomes a node in each activity that has one of its members, since loose nodes of several
    /// diagrams may share it. `added` has those nodes, by activity and element.
    fn add_to_group(
        &mut self,
        activity: usize,
        member: NodeId,
        group: Xml<'a>,
        added: &mut FxHashMap<(usize, usize), NodeId>,
    ) -> Result<()> {
        let (mut member, mut next) = (member, Some(group));
        while let Some(group) = next {
            let kind = roles::group_kind(group);
            if let Some(&node) = added.get(&(activity, group.index)) {
                return self.bodies[activity].activity.link(member, Link::into_group(kind), node);
            }
            let represented = || self.targets(group, "represents").next().map_or("", Xml::name);
            let name = self.dialect.decoded(Some(group.name()).filter(|it| !it.is_empty()).unwrap_or_else(represented));
            let graph = &mut self.bodies[activity].activity;
            let node = graph.add_node(kind, &name, group.origin())?;
            graph.link(member, Link::into_group(kind), node)?;
            added.insert((activity, group.index), node);
            (member, next) = (node, self.outer_group(group));
        }
        Ok(())
    }

    /// Links a pin to its action, and any other node to the structured node that it is in.
    fn add_owner(&mut self, element: Xml<'a>, node: Node<'a>) -> Result<()> {
        let (link, owner) = if !node.kind.is_pin() {
            let around = std::iter::successors(Some(element), |&it| self.outer_group(it));
            (Link::In, around.last().unwrap_or(element).parent())
        } else if element.uml_type() == Some("ExpansionNode") {
            (Link::PinOf, self.expansion_node(element).map_or(element.parent(), |(_, region)| region))
        } else {
            (Link::PinOf, element.parent())
        };
        match self.nodes[owner.index] {
            Some(owner) if owner.activity == node.activity && (link == Link::PinOf || owner.kind.has_contents()) => {
                self.bodies[node.activity].activity.link(node.id, link, owner.id)
            }
            _ => Ok(()),
        }
    }

    fn add_handler(&mut self, handler: Xml<'a>) -> Result<()> {
        let protected = self.targets(handler, "protectedNode").next().unwrap_or(handler.parent());
        let body = self.targets(handler, "handlerBody").next();
        match [Some(protected), body].map(|end| self.nodes[end?.index].filter(|node| node.kind.is_action())) {
            [Some(protected), Some(body)] if protected.activity == body.activity => {
                self.bodies[body.activity].activity.link(protected.id, Link::HandledBy, body.id)
            }
            _ => {
                self.ignore(handler, "this handler does not join two actions of one activity, and is left out");
                Ok(())
            }
        }
    }
}
