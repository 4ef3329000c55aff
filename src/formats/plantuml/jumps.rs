//! `goto` and connectors, whose targets may come later in the text.

use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::{Arrow, Flow};
use crate::diagnostic::Result;
use crate::formats::activity::{NodeKind, part_of};
use crate::graph::{NodeId, Origin};

#[derive(Clone, PartialEq, Eq, Hash)]
enum Target {
    Label(String),
    Connector(String),
}

struct Landing {
    node: NodeId,
    /// Whether no arrow leads into it, so that it can only be jumped to.
    is_entry: bool,
}

#[derive(Default)]
pub(super) struct Jumps {
    landings: FxHashMap<Target, Vec<Landing>>,
    jumps: Vec<(Arrow, Target, Origin)>,
    letters: FxHashMap<NodeId, String>,
    /// The connectors at which the flow ends, to go on at another of their letter.
    exits: FxHashSet<NodeId>,
}

impl Jumps {
    pub fn add_label(&mut self, flow: &mut Flow<'_>, name: String) -> Result<()> {
        let target = Target::Label(name.clone());
        if self.landings.contains_key(&target) {
            let error = flow.ids.line().span.error(format!("the label `{name}` is used twice"));
            return Err(error.hint("rename one, so that a `goto` has one target"));
        }
        self.add_landing(flow, target, &name).map(drop)
    }

    pub fn add_connector(&mut self, flow: &mut Flow<'_>, letter: String) -> Result<()> {
        let node = self.add_landing(flow, Target::Connector(letter.clone()), &letter)?;
        self.letters.insert(node, letter);
        Ok(())
    }

    fn add_landing(&mut self, flow: &mut Flow<'_>, target: Target, name: &str) -> Result<NodeId> {
        let is_entry = flow.arrow.is_none();
        let node = flow.land(name)?;
        self.landings.entry(target).or_default().push(Landing { node, is_entry });
        Ok(node)
    }

    pub fn add_goto(&mut self, flow: &mut Flow<'_>, name: String) -> Result<()> {
        self.jumps.push((flow.incoming()?, Target::Label(name), flow.ids.own()));
        flow.arrow = None;
        Ok(())
    }

    /// Ends the flow without a symbol. Right after a connector, that is a jump.
    pub fn end(&mut self, flow: &mut Flow<'_>) -> Result<()> {
        let Some(arrow) = flow.arrow.take_if(|arrow| self.letters.contains_key(&arrow.from)) else { return flow.end() };
        self.exits.insert(arrow.from);
        let target = Target::Connector(self.letters[&arrow.from].clone());
        self.jumps.push((arrow, target, flow.ids.own()));
        Ok(())
    }

    pub fn finish(mut self, flow: &mut Flow<'_>) -> Result<()> {
        for landings in self.landings.values_mut() {
            landings.retain(|landing| !self.exits.contains(&landing.node));
            if landings.iter().any(|landing| landing.is_entry) {
                landings.retain(|landing| landing.is_entry);
            }
        }
        for (arrow, target, origin) in self.jumps {
            let (Target::Label(name) | Target::Connector(name)) = &target;
            let landings = self.landings.get(&target).map_or(&[][..], Vec::as_slice);
            if landings.len() > 1 {
                flow.activity
                    .ignore(origin.clone(), format!("several flows go on from `{name}`; this leads to the first"));
            }
            let to = match landings.first() {
                Some(landing) => landing.node,
                None => {
                    flow.activity
                        .ignore(origin.clone(), format!("nothing goes on from `{name}`, so the flow ends here"));
                    flow.activity.add_node(NodeKind::FlowFinal, "", origin.clone())?
                }
            };
            flow.activity.add_flow([arrow.from, to], arrow.inscription(), part_of(&origin, "jump"))?;
        }
        Ok(())
    }
}
