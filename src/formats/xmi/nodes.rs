//! What kind of node an element is, where its type alone does not tell.

use super::dialect::Dialect;
use super::places::Place;
use super::project::Located;
use super::reader::{Node, Reader};
use super::roles::{self, Role};
use super::values;
use crate::diagnostic::Result;
use crate::formats::activity::NodeKind;
use crate::formats::xml::Xml;

impl<'a> Reader<'a, '_> {
    pub fn add_node(&mut self, element: Xml<'a>, activity: usize) -> Result<()> {
        let (mut kind, mut signals) = (self.kind(element, activity), Vec::new());
        let mut name = self.dialect.decoded(element.name());
        let mut target_name = None;
        match kind {
            NodeKind::Action => (kind, target_name) = self.action_kind(element),
            NodeKind::Send => signals.push(self.signals.sent(self.project, self.locate(element))),
            NodeKind::Accept => (kind, signals) = self.signals.accepted(self.project, self.locate(element)),
            NodeKind::Decision => self.mark_edges(element, "decisionInputFlow", "decides"),
            NodeKind::InputParameter | NodeKind::OutputParameter => {
                target_name = self.parameter(element).map(Xml::name)
            }
            NodeKind::Structured(kind @ ("loop" | "conditional")) => {
                self.ignore(
                    element,
                    format!("the tests of this {kind} node are not told from the rest of its contents"),
                );
            }
            _ => {}
        }
        if name.is_empty() {
            name = self.dialect.decoded(target_name.or(signals.first().map(String::as_str)).unwrap_or(""));
        }
        let effect = self.effect(element);
        let graph = &mut self.bodies[activity].activity;
        let id = graph.add_node(kind, &name, element.origin())?;
        graph.set_signals(id, kind, &signals)?;
        if kind.is_action() && !effect.is_empty() {
            graph.model.graph.set(id, "effect", &*self.dialect.decoded(&effect))?;
        }
        if let Some(delay) = (kind == NodeKind::Timer).then(|| self.delay(element)).flatten() {
            self.bodies[activity].activity.model.graph.set(id, "after", delay.to_string().as_str())?;
        }
        let graph = &mut self.bodies[activity].activity;
        if kind == NodeKind::InputPin && values::is_optional(self.document, element) {
            graph.model.graph.set(id, "optional", true)?;
        }
        self.nodes[element.index] = Some(Node { activity, id, kind });
        Ok(())
    }

    fn kind(&mut self, element: Xml<'a>, activity: usize) -> NodeKind<'a> {
        let ty = element.uml_type();
        if self.places.of(element).role == Role::Pin {
            return match self.nodes[element.parent().index] {
                Some(owner) if owner.kind.is_action() => {
                    roles::pin_kind(element).unwrap_or_else(|| self.degree(element).pin())
                }
                _ => NodeKind::Other(ty.unwrap_or("Pin")),
            };
        }
        let ty = match ty {
            Some("ActivityParameterNode") => return self.parameter_kind(element),
            Some("ExpansionNode") => return self.expansion_node(element).map_or(NodeKind::Object, |(kind, _)| kind),
            Some(ty @ "Pseudostate") => self.shape_types.get(&element.index).copied().unwrap_or(ty),
            ty => ty.unwrap_or_else(|| roles::implied_type(element)),
        };
        match roles::node_kind(ty) {
            // Enterprise Architect types its joins as forks.
            NodeKind::Fork if self.dialect == Dialect::EnterpriseArchitect => self.degree(element).bar(),
            NodeKind::Join => {
                let specification = values::of(self.document, element, "joinSpec");
                self.bodies[activity].activity.join_kind(specification, || element.origin())
            }
            NodeKind::Expansion(_) if element.property("mode") == Some("parallel") => NodeKind::Expansion("parallel"),
            NodeKind::Expansion(_) if element.property("mode") == Some("stream") => NodeKind::Expansion("stream"),
            kind => kind,
        }
    }

    /// `Call` or `Action`, and the name of what it calls.
    fn action_kind(&mut self, action: Xml<'a>) -> (NodeKind<'a>, Option<&'a str>) {
        if action.uml_type().is_some_and(|ty| ty.starts_with("Start")) {
            self.ignore(action, "the behaviour that this action starts is left out");
        }
        let (target, behaviour) = self.called(action).unwrap_or_else(|error| {
            let cause = error.message();
            self.ignore(
                action,
                format!("this call is a plain action, since the file of its target is unreadable: {cause}"),
            );
            (None, None)
        });
        let name = target.map(|target| target.element.name());
        let Some(behaviour) = behaviour else { return (NodeKind::Action, name) };
        let has = |tag| behaviour.element.child(tag).is_some();
        let left_out = match behaviour.element.uml_type() {
            Some("Activity") if !roles::has_nodes(behaviour.element) => return (NodeKind::Action, name),
            Some("Activity") if action.property("isSynchronous") == Some("false") => "does not wait for the activity",
            Some("Activity") => {
                self.calls.push((action, behaviour));
                return (NodeKind::Call, name);
            }
            _ if has("region") => "runs the state machine",
            _ if has("fragment") => "runs the interaction",
            _ => return (NodeKind::Action, name),
        };
        self.ignore(action, format!("this call {left_out} `{}`, which is left out", behaviour.element.name()));
        (NodeKind::Action, name)
    }

    /// What an action names as its target, and the behaviour that then runs.
    fn called(&mut self, action: Xml<'a>) -> Result<(Option<Located<'a>>, Option<Located<'a>>)> {
        let located = self.locate(action);
        match action.uml_type() {
            // Enterprise Architect draws an activity itself as a step.
            Some("Activity") => return Ok((None, Some(located))),
            Some("OpaqueAction") => return Ok((None, None)),
            _ => {}
        }
        if let Some(behaviour) = self.project.follow(located, "behavior")? {
            return Ok((Some(behaviour), Some(behaviour)));
        }
        let Some(operation) = self.project.follow(located, "operation")? else { return Ok((None, None)) };
        let mut methods = operation.element.references("method");
        let method = match methods.next() {
            Some(method) => self.project.resolve(operation.part, method)?,
            None => self.project.referrers(operation, "specification").first().map(|&method| operation.beside(method)),
        };
        if methods.next().is_some() {
            self.ignore(action, "the operation has several methods, and all but the first are left out");
        }
        Ok((Some(operation), method))
    }

    pub fn parameter(&self, node: Xml<'a>) -> Option<Xml<'a>> {
        self.document.find(node.reference("parameter")?)
    }

    /// A direction that is left out means `in`, but is as often one that the modeller never set.
    fn parameter_kind(&self, node: Xml<'a>) -> NodeKind<'a> {
        match self.parameter(node).and_then(|parameter| parameter.property("direction")) {
            Some("out" | "return") => NodeKind::OutputParameter,
            Some("in") => NodeKind::InputParameter,
            _ if self.degree(node).only_takes() => NodeKind::OutputParameter,
            _ => NodeKind::InputParameter,
        }
    }

    /// The kind of pin that an expansion node is, and its region. Either of the two may name the other.
    pub fn expansion_node(&self, node: Xml<'a>) -> Option<(NodeKind<'a>, Xml<'a>)> {
        let is_region = |region: &Xml<'a>| {
            let Place { role, activity } = self.places.of(*region);
            region.uml_type() == Some("ExpansionRegion")
                && role == Role::Node
                && activity == self.places.of(node).activity
        };
        let sides = [
            (NodeKind::InputPin, "regionAsInput", "inputElement"),
            (NodeKind::OutputPin, "regionAsOutput", "outputElement"),
        ];
        let stated = sides.into_iter().find_map(|(kind, to_region, to_node)| {
            let lists_it = |region: &Xml<'a>| self.targets(*region, to_node).any(|it| it.index == node.index);
            let holder = Some(node.parent()).filter(lists_it);
            Some((kind, self.targets(node, to_region).chain(holder).find(is_region)?))
        });
        stated.or_else(|| {
            // An input feeds the region's contents.
            let region = Some(node.parent()).filter(is_region)?;
            let mut targets =
                region.subtree().filter(|edge| edge.reference("source").is_some_and(|it| Some(it) == node.id()));
            let is_inside = |edge| {
                self.targets(edge, "target")
                    .any(|it| it.span().range.end < region.span().range.end && it.index > region.index)
            };
            Some((if targets.any(is_inside) { NodeKind::InputPin } else { NodeKind::OutputPin }, region))
        })
    }
}
