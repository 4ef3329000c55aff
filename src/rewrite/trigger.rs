//! Which changes can give a rule a new match, and where to look for it.
//!
//! A match appears when one of its elements is added, or when something that one of its tests reads
//! changes. From the changed element, a walk back along the match order reaches the labels that the
//! search is then pinned to. If several elements of a nested pattern change at once, the walk from the
//! one nearest to the left side is still intact, so that one is enough.

use super::pattern::{Label, PathTest, Pattern, Slot};
use super::plan::{DANGLING_GUARD, Demands, Guards, Plan, Planner, Step, guard};
use super::replacement::Part;
use super::script::{Expression, Read};
use crate::graph::{AttributeId, Direction, TypeId};

/// A type that is None stands for every type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Event {
    Added(Option<TypeId>),
    Removed(Option<TypeId>),
    /// An edge was removed that left (`Out`) or entered the anchor.
    Detached(Direction),
    Set(Option<TypeId>, AttributeId),
    Variable(usize),
}

pub(super) struct Trigger {
    pub event: Event,
    /// The change matters only if one of these tests has ever failed. None: it always matters.
    pub guards: Option<Guards>,
    /// None if the change says nothing about where the match is.
    pub anchor: Option<usize>,
}

/// A label that a search can start from.
pub(super) struct Anchor {
    pub slot: Slot,
    pub ends: Option<[Slot; 2]>,
    pub walk: Plan,
    /// Whether the walk binds the left side's first label.
    pub finds_root: bool,
    pub plan: Plan,
}

/// What makes a test of a nested pattern pass that failed before.
#[derive(Clone, Copy)]
struct Helps {
    adding: bool,
    removing: bool,
}

impl Helps {
    fn events(self, ty: Option<TypeId>) -> impl Iterator<Item = Event> {
        self.adding.then_some(Event::Added(ty)).into_iter().chain(self.removing.then_some(Event::Removed(ty)))
    }
}

pub(super) struct Triggers<'a> {
    planner: &'a Planner<'a>,
    lhs: &'a Pattern,
    demands: &'a Demands,
    pub triggers: Vec<Trigger>,
    pub anchors: Vec<Anchor>,
}

impl<'a> Triggers<'a> {
    pub fn of(planner: &'a Planner<'a>, lhs: &'a Pattern, demands: &'a Demands) -> Self {
        let mut this = Self { planner, lhs, demands, triggers: Vec::new(), anchors: Vec::new() };
        this.watch_elements(lhs, Helps { adding: true, removing: false }, None);
        let conditions = lhs.native_conditions();
        for (test, condition) in conditions.iter().enumerate() {
            this.watch_reads(condition, guard(test));
        }
        for (test, (wanted, nested)) in (conditions.len()..).zip(&lhs.nested) {
            this.watch_nested(nested, Helps { adding: *wanted, removing: !*wanted }, guard(test));
        }
        for (test, path) in (conditions.len() + lhs.nested.len()..).zip(&lhs.paths) {
            this.watch_path(path, Helps { adding: true, removing: false }, guard(test));
        }
        this
    }

    /// Any edge of its types can make or break a path, anywhere.
    fn watch_path(&mut self, path: &PathTest, helps: Helps, guards: Guards) {
        for ty in path.ways[0].edge_types() {
            helps.events(Some(ty)).for_each(|event| self.add(event, Some(guards), None));
        }
    }

    /// For a rule that refuses to leave dangling edges: a node may lose one, or a for-all may take it.
    pub fn watch_dangling(&mut self, part: &Part) {
        for &node in part.replacement.delete.iter().filter(|slot| !slot.is_edge) {
            for direction in [Direction::Out, Direction::In] {
                self.add(Event::Detached(direction), Some(DANGLING_GUARD), Some(node));
            }
        }
        for each in &part.each {
            self.watch_nested(&each.pattern, Helps { adding: true, removing: true }, DANGLING_GUARD);
            self.watch_dangling(&each.part);
        }
    }

    fn watch_nested(&mut self, pattern: &Pattern, helps: Helps, guards: Guards) {
        self.watch_elements(pattern, helps, Some(guards));
        pattern.paths.iter().for_each(|path| self.watch_path(path, helps, guards));
        pattern.native_conditions().iter().for_each(|condition| self.watch_reads(condition, guards));
        for (wanted, nested) in &pattern.nested {
            self.watch_nested(
                nested,
                if *wanted { helps } else { Helps { adding: helps.removing, removing: helps.adding } },
                guards,
            );
        }
    }

    fn watch_elements(&mut self, pattern: &Pattern, helps: Helps, guards: Option<Guards>) {
        let labels = &self.planner.labels[pattern.labels.clone()];
        // A node comes and goes with its edges, so theirs are the only triggers it needs.
        let has_edge = |node: &Label| labels.iter().any(|edge| edge.ends.is_some_and(|ends| ends.contains(&node.slot)));
        for label in labels.iter().filter(|label| !has_edge(label)) {
            helps.events(label.ty).for_each(|event| self.add(event, guards, Some(label.slot)));
        }
    }

    fn watch_reads(&mut self, condition: &Expression, guards: Guards) {
        for read in condition.reads() {
            match read {
                Read::Attribute(slot, attribute) => {
                    self.add(Event::Set(self.planner.labels[slot.index()].ty, attribute), Some(guards), Some(slot));
                }
                Read::Variable(variable) => self.add(Event::Variable(variable), Some(guards), None),
            }
        }
    }

    fn add(&mut self, event: Event, guards: Option<Guards>, slot: Option<Slot>) {
        let anchor = slot.and_then(|slot| self.anchor(slot));
        match self.triggers.iter_mut().find(|trigger| trigger.event == event && trigger.anchor == anchor) {
            Some(same) => same.guards = same.guards.zip(guards).map(|(a, b)| a | b),
            None => self.triggers.push(Trigger { event, guards, anchor }),
        }
    }

    fn anchor(&mut self, slot: Slot) -> Option<usize> {
        if let Some(known) = self.anchors.iter().position(|anchor| anchor.slot == slot) {
            return Some(known);
        }
        let labels = self.planner.labels;
        let ends = labels[slot.index()].ends;
        let starts = ends.map_or(vec![slot], Vec::from);
        let mut bound = vec![false; labels.len()];
        starts.iter().chain([&slot]).for_each(|slot| bound[slot.index()] = true);
        let mut walk = Plan::default();
        for mut node in starts {
            while let Some(edge) = labels[node.index()].reached_by.map(|edge| &labels[edge.index()]) {
                node = edge.ends?.into_iter().min()?;
                if !bound[node.index()] {
                    walk.steps.push(Step { bind: self.planner.bind(edge, &mut bound), checks: Vec::new() });
                }
            }
        }
        let pinned: Vec<Slot> =
            labels[self.lhs.labels.clone()].iter().map(|label| label.slot).filter(|slot| bound[slot.index()]).collect();
        if pinned.is_empty() {
            return None;
        }
        let plan = self.planner.plan(self.lhs, self.demands, &pinned);
        self.anchors.push(Anchor { slot, ends, walk, finds_root: bound[0], plan });
        Some(self.anchors.len() - 1)
    }
}
