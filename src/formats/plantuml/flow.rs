//! Grows a graph along the arrow that leaves the latest statement.

use super::groups::Groups;
use super::line_ids::LineIds;
use super::variables::Branches;
use crate::diagnostic::Result;
use crate::formats::activity::{Activity, Inscription, NodeKind};
use crate::graph::NodeId;

/// An arrow whose target is still to come.
#[derive(Clone)]
pub(super) struct Arrow {
    pub from: NodeId,
    /// Some on the arrows that leave a decision, and only on those.
    guard: Option<String>,
    name: String,
    /// On those that leave a test with two branches: whether this is the one for "yes".
    answer: Option<bool>,
    /// Whether any path leads here from a start.
    pub reachable: bool,
}

impl Arrow {
    /// This arrow as one outcome of the decision that it leaves.
    pub fn outcome(&self, guard: String) -> Self {
        Self { guard: Some(guard), ..self.clone() }
    }

    pub fn branch(&self, answer: bool, guard: String) -> Self {
        Self { answer: Some(answer), ..self.outcome(guard) }
    }

    pub fn inscription(&self) -> Inscription<'_> {
        Inscription { name: &self.name, guard: self.guard.as_deref().unwrap_or(""), ..Inscription::NONE }
    }
}

pub(super) struct Flow<'a> {
    pub activity: Activity<'a>,
    /// None before the first statement and after one that ends the flow.
    pub arrow: Option<Arrow>,
    pub ids: LineIds,
    pub groups: Groups<NodeId>,
    pub branches: Branches,
}

impl<'a> Flow<'a> {
    pub fn new(activity: Activity<'a>) -> Self {
        Self {
            ids: LineIds::new(activity.model.span.clone()),
            activity,
            arrow: None,
            groups: Groups::default(),
            branches: Branches::default(),
        }
    }

    pub fn ignore(&mut self, message: impl Into<String>) {
        self.activity.ignore(self.ids.line(), message);
    }

    /// Adds the statement's own node, with no edges.
    pub fn add_node(&mut self, kind: NodeKind<'_>, name: &str) -> Result<NodeId> {
        let origin = self.ids.own();
        let node = self.activity.add_node(kind, name, origin)?;
        self.activity.set_signals(node, kind, &[name])?;
        self.groups.add(node);
        Ok(node)
    }

    fn add_implied(&mut self, kind: NodeKind<'_>) -> Result<NodeId> {
        let origin = self.ids.implied();
        let node = self.activity.add_node(kind, "", origin)?;
        self.groups.add(node);
        Ok(node)
    }

    fn connect(&mut self, arrow: &Arrow, to: NodeId) -> Result<()> {
        let flow = self.activity.add_flow([arrow.from, to], arrow.inscription(), self.ids.implied())?;
        if let Some(answer) = arrow.answer {
            self.branches.entry(arrow.from).or_default()[usize::from(answer)] = Some(flow);
        }
        Ok(())
    }

    fn leave(&mut self, from: NodeId, reachable: bool) -> Arrow {
        self.arrow.insert(Arrow { from, guard: None, name: String::new(), answer: None, reachable }).clone()
    }

    /// The arrow into the next node. A node without one would start with a token, so the first
    /// statement gets an initial node, and code after a `stop` gets a merge that nothing feeds.
    pub fn incoming(&mut self) -> Result<Arrow> {
        if let Some(arrow) = self.arrow.take() {
            return Ok(arrow);
        }
        let is_first = self.activity.model.graph.node_count() == 0;
        let from = self.add_implied(if is_first { NodeKind::Initial } else { NodeKind::Merge })?;
        Ok(self.leave(from, is_first))
    }

    pub fn start(&mut self) -> Result<()> {
        if self.arrow.is_some() {
            self.ignore("the arrow into this `start` is left out: the flow before it ends there");
            self.end()?;
        }
        let node = self.add_node(NodeKind::Initial, "")?;
        self.leave(node, true);
        Ok(())
    }

    /// Goes on through a new node, and returns the arrow that leaves it.
    pub fn step(&mut self, kind: NodeKind<'_>, name: &str) -> Result<Arrow> {
        let arrow = self.incoming()?;
        self.gather(&[arrow], kind, name)
    }

    /// Goes on through a merge that jumps may lead to. They may be still to come, so it counts as reachable.
    pub fn land(&mut self, name: &str) -> Result<NodeId> {
        let is_first = self.activity.model.graph.node_count() == 0;
        let arrow = if is_first { Some(self.incoming()?) } else { self.arrow.take() };
        let node = self.gather(arrow.as_slice(), NodeKind::Merge, name)?.from;
        Ok(self.leave(node, true).from)
    }

    /// Leads the arrows into a new node, and returns the arrow that leaves it.
    pub fn gather(&mut self, arrows: &[Arrow], kind: NodeKind<'_>, name: &str) -> Result<Arrow> {
        let node = self.add_node(kind, name)?;
        arrows.iter().try_for_each(|arrow| self.connect(arrow, node))?;
        Ok(self.leave(node, arrows.iter().any(|arrow| arrow.reachable)))
    }

    /// Goes on from wherever alternative branches have come to.
    pub fn merge(&mut self, mut arrows: Vec<Arrow>) -> Result<()> {
        self.arrow = if arrows.len() > 1 { Some(self.gather(&arrows, NodeKind::Merge, "")?) } else { arrows.pop() };
        Ok(())
    }

    /// Leads the flow back to the head of a loop, through its `backward` actions.
    pub fn loop_back(&mut self, backward: &[NodeId], head: NodeId) -> Result<()> {
        for &action in backward {
            let arrow = self.incoming()?;
            self.connect(&arrow, action)?;
            self.leave(action, arrow.reachable);
        }
        self.arrow.take().map_or(Ok(()), |arrow| self.connect(&arrow, head))
    }

    /// Ends the flow in a flow final, unless it has ended.
    pub fn end(&mut self) -> Result<()> {
        if self.arrow.is_some() {
            self.step(NodeKind::FlowFinal, "")?;
        }
        self.arrow = None;
        Ok(())
    }

    /// A label is a guard only on a decision's edge: elsewhere a guard would make the edge optional.
    pub fn label(&mut self, label: String) {
        match &mut self.arrow {
            Some(Arrow { guard: Some(guard), .. }) if guard.is_empty() => *guard = label,
            Some(arrow) if !label.is_empty() => arrow.name = label,
            _ => {}
        }
    }
}
