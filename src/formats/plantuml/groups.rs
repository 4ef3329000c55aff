//! Swimlanes and partitions. They become nodes last, once it is known which have members.

use rustc_hash::FxHashMap;

use super::line_ids::LineIds;
use super::syntax::{Rule, Statement};
use crate::diagnostic::Result;
use crate::formats::activity::{Activity, Link, NodeKind};
use crate::graph::{NodeId, Origin};

struct Partition {
    title: String,
    origin: Origin,
    outer: Option<usize>,
    has_members: bool,
}

/// What makes two mentions one partition.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Lane(String),
    /// With the partition that it is in.
    Block(Option<usize>, String),
}

pub(super) struct Groups<Member> {
    partitions: Vec<Partition>,
    by_key: FxHashMap<Key, usize>,
    lane: Option<usize>,
    /// For each open block, the innermost partition. A `group` or a `card` is only a frame.
    open: Vec<Option<usize>>,
    members: Vec<(Member, usize)>,
}

impl<Member> Default for Groups<Member> {
    fn default() -> Self {
        Self { partitions: Vec::new(), by_key: FxHashMap::default(), lane: None, open: Vec::new(), members: Vec::new() }
    }
}

impl<Member: Copy> Groups<Member> {
    pub fn read(&mut self, statement: &Statement<'_>, ids: &mut LineIds) {
        match statement.rule() {
            Rule::swimlane => {
                let lane = self.mention(Key::Lane(statement.text(Rule::lane)), ids);
                let title = statement.text(Rule::lane_title);
                if !title.is_empty() {
                    self.partitions[lane].title = title;
                }
                self.lane = Some(lane);
            }
            Rule::open_group if statement.has(Rule::partition) => {
                let name = statement.first_text(&[Rule::group_name, Rule::bare_name]);
                let partition = self.mention(Key::Block(self.innermost(), name), ids);
                self.open.push(Some(partition));
            }
            Rule::open_group => self.open.push(self.innermost()),
            _ => drop(self.open.pop()),
        }
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    /// Puts a new node in the current lane and partition. The lane comes first, since it says who acts.
    pub fn add(&mut self, member: Member) {
        for partition in self.lane.into_iter().chain(self.innermost()) {
            self.join(member, partition);
        }
    }

    pub fn add_to(&mut self, member: Member, name: String, ids: &mut LineIds) {
        let partition = self.mention(Key::Block(None, name), ids);
        if self.innermost() != Some(partition) {
            self.join(member, partition);
        }
    }

    pub fn finish<Nodes: IntoIterator<Item = NodeId>>(
        self,
        activity: &mut Activity<'_>,
        nodes_of: impl Fn(Member) -> Nodes,
    ) -> Result<()> {
        let mut nodes = FxHashMap::default();
        let used = || self.partitions.iter().enumerate().filter(|(_, partition)| partition.has_members);
        for (index, partition) in used() {
            nodes.insert(index, activity.add_node(NodeKind::Partition, &partition.title, partition.origin.clone())?);
        }
        for &(member, partition) in &self.members {
            nodes_of(member)
                .into_iter()
                .try_for_each(|node| activity.link(node, Link::InPartition, nodes[&partition]))?;
        }
        let mut nested = used().filter_map(|(inner, partition)| Some((inner, partition.outer?)));
        nested.try_for_each(|(inner, outer)| activity.link(nodes[&inner], Link::InPartition, nodes[&outer]))
    }

    fn innermost(&self) -> Option<usize> {
        self.open.last().copied().flatten()
    }

    fn join(&mut self, member: Member, partition: usize) {
        self.members.push((member, partition));
        let mut next = Some(partition);
        while let Some(partition) = next.map(|index| &mut self.partitions[index]).filter(|it| !it.has_members) {
            (partition.has_members, next) = (true, partition.outer);
        }
    }

    fn mention(&mut self, key: Key, ids: &mut LineIds) -> usize {
        *self.by_key.entry(key).or_insert_with_key(|key| {
            let (outer, title) = match key {
                Key::Lane(name) => (None, name.clone()),
                Key::Block(outer, name) => (*outer, name.clone()),
            };
            self.partitions.push(Partition { title, origin: ids.own(), outer, has_members: false });
            self.partitions.len() - 1
        })
    }
}
