//! An activity's parameters and parameter sets, and the pins that its calls pass them through.

use rustc_hash::FxHashMap;

use super::calls::{CallSite, Parameter};
use super::reader::{Node, Reader};
use crate::diagnostic::Result;
use crate::formats::activity::NodeKind;
use crate::formats::xml::Xml;
use crate::graph::Value;

/// By the index of a pin, a parameter or a parameter node: the sets that it is in.
type Sets = FxHashMap<usize, Vec<String>>;

impl<'a> Reader<'a, '_> {
    pub fn add_parameters(&mut self, elements: &[Xml<'a>]) -> Result<()> {
        let sets = self.sets();
        let sets_of = |element: Xml<'_>| sets.get(&element.index).cloned().unwrap_or_default();
        // By the index of a parameter, or of a node that has none: its activity, sides and sets.
        let mut signature = std::collections::BTreeMap::new();
        for (activity, &(element, _)) in self.places.activities.iter().enumerate() {
            for parameter in element.children().filter(|child| child.tag() == "ownedParameter") {
                signature.insert((activity, parameter.index), (parameter, Vec::new(), sets_of(parameter)));
            }
        }
        for &element in elements {
            let Some(Node { activity, id, kind }) = self.nodes[element.index].filter(|it| it.kind.holds_data()) else {
                continue;
            };
            let mut sets = sets_of(element);
            if matches!(kind, NodeKind::InputParameter | NodeKind::OutputParameter) {
                let parameter = self.parameter(element).unwrap_or(element);
                let (_, kinds, all_sets) =
                    signature.entry((activity, parameter.index)).or_insert((parameter, Vec::new(), Vec::new()));
                kinds.push(kind);
                all_sets.append(&mut sets);
                sets.clone_from(all_sets);
                self.bodies[activity].activity.model.graph.set(id, "parameter", parameter.origin().id.as_str())?;
            } else if !kind.is_pin() {
                continue;
            }
            self.bodies[activity].activity.model.graph.set(
                id,
                "sets",
                sets.iter().map(String::as_str).collect::<Value>(),
            )?;
        }

        for ((activity, _), (element, kinds, sets)) in signature {
            let sides = match element.property("direction").unwrap_or("in") {
                "inout" => [true, true],
                direction if kinds.is_empty() => [direction == "in", direction != "in"],
                _ => [NodeKind::InputParameter, NodeKind::OutputParameter].map(|kind| kinds.contains(&kind)),
            };
            let name = self.dialect.decoded(element.name()).into_owned();
            let parameter = Parameter { key: element.origin().id.to_string(), name, sets };
            for (list, _) in self.bodies[activity].parameters.iter_mut().zip(sides).filter(|&(_, is_on)| is_on) {
                list.push(parameter.clone());
            }
        }
        self.add_call_sites();
        Ok(())
    }

    /// UML's sets hold parameters and go by their ids. DMOSES numbers pins and parameter nodes.
    fn sets(&self) -> Sets {
        let mut sets = Sets::default();
        for &(activity, _) in &self.places.activities {
            for set in activity.children().filter(|child| child.tag() == "ownedParameterSet") {
                for parameter in self.targets(set, "parameter") {
                    sets.entry(parameter.index).or_default().push(set.origin().id.to_string());
                }
            }
        }
        for application in self.document.root.children().filter(|child| child.local_tag() == "ParameterSet") {
            let Some(base) = self.stereotyped(application) else { continue };
            let children = application.children().filter(|child| child.tag() == "Number").map(Xml::text);
            let written = application.attribute("Number").into_iter().chain(children).flat_map(str::split_whitespace);
            let numbers = sets.entry(base.index).or_default();
            numbers.extend(written.map(str::to_owned));
            // The profile's default, which is left out of the file.
            if numbers.is_empty() {
                numbers.push("0".to_owned());
            }
        }
        sets
    }

    fn add_call_sites(&mut self) {
        for (action, callee) in std::mem::take(&mut self.calls) {
            let Some(call) = self.nodes[action.index] else { continue };
            // The target is the object whose operation is called, and no argument.
            let pins = || action.children().filter(|pin| pin.tag() != "target").filter_map(|pin| self.nodes[pin.index]);
            let pins = [NodeKind::InputPin, NodeKind::OutputPin].map(|kind| {
                pins().filter(|pin| pin.kind == kind && pin.activity == call.activity).map(|pin| pin.id).collect()
            });
            self.bodies[call.activity].calls.push(CallSite { node: call.id, target: callee.key(), pins });
        }
    }
}
