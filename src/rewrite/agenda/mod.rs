//! Finds a rule's next match by looking only around what has changed since it last had none.

mod rule_agenda;
mod watchers;

use rustc_hash::{FxHashMap, FxHashSet};

use self::rule_agenda::{RuleAgenda, RuleMark};
use self::watchers::Watcher;
pub(super) use self::watchers::Watchers;
use super::matcher::{Matcher, Notes};
use super::rule::Rule;
use super::script::{Dependency, Sandbox};
use super::world::{Change, Key, World};
use crate::diagnostic::Result;
use crate::graph::{Direction, EdgeId, Element, Graph, IdSet, NodeId, TypeId};

#[derive(Default)]
pub(super) struct Agenda {
    rules: Vec<RuleAgenda>,
    /// The rules that may have a match.
    awake: IdSet,
    /// Matches that a script turned down, under each thing that it read.
    parked: FxHashMap<Dependency, FxHashSet<(usize, Key)>>,
    /// Counts the changes to `parked`.
    parkings: u64,
    /// Counts the batches of changes.
    now: u64,
}

/// The agenda of an earlier moment holds again once the world is back at that moment.
#[derive(Clone)]
pub(super) struct Mark {
    rules: Vec<Option<RuleMark>>,
    parkings: u64,
}

impl Agenda {
    pub fn new(rule_count: usize) -> Self {
        let mut this = Self::default();
        this.rules.resize_with(rule_count, RuleAgenda::default);
        this.wake_all();
        this
    }

    fn wake_all(&mut self) {
        self.now += 1;
        (0..self.rules.len() as u32).for_each(|rule| self.awake.insert(rule));
    }

    fn restart(&mut self) {
        self.rules.iter_mut().for_each(RuleAgenda::restart);
        self.parked.clear();
        self.wake_all();
    }

    pub fn mark(&mut self) -> Mark {
        Mark { rules: self.rules.iter_mut().map(RuleAgenda::mark).collect(), parkings: self.parkings }
    }

    /// Returns the rules that it sets back by a long way.
    pub fn restore(&mut self, mark: &Mark) -> Vec<usize> {
        if mark.parkings != self.parkings {
            self.restart();
            return Vec::new();
        }
        self.wake_all();
        (0..self.rules.len()).filter(|&rule| self.rules[rule].restore(mark.rules[rule].as_ref())).collect()
    }

    pub fn forget_marks(&mut self) {
        self.rules.iter_mut().for_each(RuleAgenda::forget_marks);
    }

    #[inline]
    pub fn first_awake(&self) -> Option<usize> {
        self.awake.first().map(|rule| rule as usize)
    }

    /// Binds in `notes.ids` the rule's least match or, given two random numbers, any.
    #[inline]
    pub fn seek(
        &mut self,
        rule: &Rule,
        sandbox: &Sandbox,
        world: &World,
        notes: &mut Notes,
        draw: Option<[u64; 2]>,
    ) -> Result<bool> {
        if !self.awake.contains(rule.index as u32) {
            return Ok(false);
        }
        let agenda = &mut self.rules[rule.index];
        notes.failed = agenda.failed;
        let matcher = &mut Matcher::new(world, sandbox, rule, notes);
        let found = match draw {
            None => agenda.least_match(rule, world, matcher, self.now),
            Some(draw) => agenda.any_match(rule, world, matcher, self.now, draw),
        };
        agenda.failed = notes.failed;
        while let Some((key, reads)) = notes.turned_down.pop() {
            self.parkings += 1;
            reads
                .into_iter()
                .for_each(|read| _ = self.parked.entry(read).or_default().insert((rule.index, key.clone())));
        }
        if notes.error.is_some() {
            self.restart();
            notes.settle(rule)?;
        }
        if !found {
            self.awake.remove(rule.index as u32);
        }
        Ok(found)
    }

    #[inline]
    pub fn notice(&mut self, changes: &[Change], watchers: &Watchers, graph: &Graph) {
        self.now += 1;
        for change in changes {
            let (watchers, element) = match *change {
                Change::Added(element) => (&watchers.added[graph.type_of(element).index()], element),
                Change::Removed(element) => (&watchers.removed[graph.type_of(element).index()], element),
                Change::Set(element, attribute) => (&watchers.set[attribute.index()], element),
                Change::Variable(variable) => (&watchers.variables[variable as usize], Element::Node(NodeId(0))),
                Change::Retyped(element, before) => {
                    self.notice_retyping(element, before, watchers, graph);
                    continue;
                }
                _ => continue,
            };
            for watcher in watchers {
                self.tell(watcher, element, graph);
            }
        }
        if !self.parked.is_empty() {
            changes.iter().for_each(|change| self.unpark(change, graph));
        }
    }

    /// As if it had been deleted and made anew, and a node's edges with it.
    fn notice_retyping(&mut self, element: Element, before: TypeId, watchers: &Watchers, graph: &Graph) {
        let edges = element
            .as_node()
            .into_iter()
            .flat_map(|node| [Direction::Out, Direction::In].map(|direction| graph.all_edges_at(node, direction)))
            .flatten();
        for (element, before) in edges.map(|edge| (edge.into(), graph.type_of(edge))).chain([(element, before)]) {
            for watcher in
                watchers.removed[before.index()].iter().chain(&watchers.added[graph.type_of(element).index()])
            {
                self.tell(watcher, element, graph);
            }
        }
    }

    /// A watcher with no anchor does not look at the element.
    #[inline(always)]
    fn tell(&mut self, watcher: &Watcher, element: Element, graph: &Graph) {
        let agenda = &mut self.rules[watcher.rule as usize];
        if watcher.guards.is_some_and(|guards| guards & agenda.failed == 0)
            || watcher.only_for.is_some_and(|ty| !graph.is_a(element, ty))
        {
            return;
        }
        let id = |at| match at {
            0 => element.split().1,
            1 => graph.source(EdgeId(element.split().1)).0,
            _ => graph.target(EdgeId(element.split().1)).0,
        };
        self.awake.insert(watcher.rule);
        if !watcher.root_at.map_or(agenda.scan_from == 0, |at| agenda.covers(id(at))) {
            // A rule that has long been kept waiting is better off with a new scan than with its backlog.
            let backlog = agenda.pending.len() > 2 * (graph.node_count() + graph.edge_count()) + 1_000;
            match watcher.anchor.filter(|_| !backlog) {
                Some(anchor) => agenda.pending.push((anchor, id(watcher.anchor_at))),
                None => agenda.restart(),
            }
        }
    }

    fn unpark(&mut self, change: &Change, graph: &Graph) {
        let changed = match *change {
            Change::Added(element) | Change::Removed(element) | Change::Retyped(element, _) => {
                let ends =
                    element.as_edge().map(|edge| [graph.source(edge), graph.target(edge)].map(Dependency::Edges));
                ends.into_iter().flatten().chain([Dependency::Element(element), Dependency::Population]).collect()
            }
            Change::Set(element, _) => vec![Dependency::Element(element)],
            Change::Variable(variable) => vec![Dependency::Variable(variable as usize)],
            _ => return,
        };
        for (rule, key) in changed.iter().filter_map(|changed| self.parked.remove(changed)).flatten() {
            self.parkings += 1;
            self.rules[rule].recheck(key);
            self.awake.insert(rule as u32);
        }
    }
}
