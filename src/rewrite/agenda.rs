//! Finds the next match under priorities, without starting again from the first rule each time.
//!
//! Invariant: every match of a rule is still ahead of its scan, or is not below one of its leads, or
//! follows from a pending change, or is parked under something that a script read.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use rustc_hash::{FxHashMap, FxHashSet};

use super::matcher::{Matcher, Notes};
use super::plan::{Guards, Plan};
use super::rule::Rule;
use super::script::{Dependency, Sandbox};
use super::trigger::{Anchor, Event};
use super::world::{Change, Key, World};
use crate::diagnostic::Result;
use crate::graph::{Direction, EdgeId, Element, Graph, IdSet, Metamodel, TypeId};

/// A grammar's triggers, by what sets them off.
pub(super) struct Watchers {
    /// By type.
    added: Vec<Vec<Watcher>>,
    removed: Vec<Vec<Watcher>>,
    /// By attribute.
    set: Vec<Vec<Watcher>>,
    variables: Vec<Vec<Watcher>>,
}

#[derive(Clone, Copy)]
struct Watcher {
    rule: u32,
    anchor: Option<u32>,
    guards: Option<Guards>,
    event: Event,
}

impl Watchers {
    pub fn new(rules: &[Rule], metamodel: &Metamodel, variables: usize) -> Self {
        let by_type = vec![Vec::new(); metamodel.types().count()];
        let (set, variables) = (vec![Vec::new(); metamodel.attributes().count()], vec![Vec::new(); variables]);
        let mut this = Self { added: by_type.clone(), removed: by_type, set, variables };
        let types = |wanted: Option<TypeId>, edges: bool| {
            let fits = move |id, is_edge| wanted.map_or(is_edge == edges, |wanted| metamodel.is_a(id, wanted));
            metamodel.types().filter(move |(id, ty)| fits(*id, ty.is_edge())).map(|(id, _)| id.index())
        };
        for (rule, trigger) in
            rules.iter().flat_map(|rule| rule.triggers.iter().map(|trigger| (rule.index as u32, trigger)))
        {
            let watcher = Watcher {
                rule,
                anchor: trigger.anchor.map(|anchor| anchor as u32),
                guards: trigger.guards,
                event: trigger.event,
            };
            match trigger.event {
                Event::Added(ty) => types(ty, false).for_each(|ty| this.added[ty].push(watcher)),
                Event::Removed(ty) => types(ty, false).for_each(|ty| this.removed[ty].push(watcher)),
                Event::Detached(_) => types(None, true).for_each(|ty| this.removed[ty].push(watcher)),
                Event::Set(_, attribute) => this.set[attribute.index()].push(watcher),
                Event::Variable(variable) => this.variables[variable].push(watcher),
            }
        }
        this
    }
}

/// Which of a rule's plans a lead follows.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Route {
    FromRoot,
    Recheck,
    Anchor(u32),
}

/// A search that is paused at a match. Its other matches are all greater.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Lead {
    key: Key,
    route: Route,
    /// When the match was last seen to hold; reversed, so that a fresh lead goes before its stale twin.
    seen: Reverse<u64>,
}

#[derive(Default)]
struct RuleAgenda {
    /// No candidate for the first label has been tried from this id on.
    scan_from: u32,
    /// Anchors and the ids of their changed elements.
    pending: Vec<(u32, u32)>,
    leads: BinaryHeap<Reverse<Lead>>,
    failed: Guards,
}

#[derive(Default)]
pub(super) struct Agenda {
    rules: Vec<RuleAgenda>,
    /// The rules that may have a match.
    awake: IdSet,
    parked: FxHashMap<Dependency, FxHashSet<(usize, Key)>>,
    /// Counts the batches of changes.
    now: u64,
}

impl Agenda {
    pub fn new(rule_count: usize) -> Self {
        let mut this = Self { now: 1, ..Self::default() };
        this.rules.resize_with(rule_count, RuleAgenda::default);
        (0..rule_count as u32).for_each(|rule| this.awake.insert(rule));
        this
    }

    /// Binds in `notes.ids` the least match of the first rule that has one.
    #[inline]
    pub fn next<'g>(
        &mut self,
        rules: &'g [Rule],
        sandbox: &Sandbox,
        world: &World,
        notes: &mut Notes,
    ) -> Result<Option<&'g Rule>> {
        while let Some(index) = self.awake.first_from(0) {
            let (rule, agenda) = (&rules[index as usize], &mut self.rules[index as usize]);
            notes.failed = agenda.failed;
            let found = agenda.least_match(rule, world, &mut Matcher::new(world, sandbox, rule, notes), self.now);
            agenda.failed = notes.failed;
            while let Some((key, reads)) = notes.turned_down.pop() {
                reads
                    .into_iter()
                    .for_each(|read| _ = self.parked.entry(read).or_default().insert((rule.index, key.clone())));
            }
            if let Some(error) = notes.error.take() {
                *self = Self::new(rules.len());
                return Err(error.hint(format!("while matching rule `{}`", rule.name)));
            }
            if found {
                return Ok(Some(rule));
            }
            self.awake.remove(index);
        }
        Ok(None)
    }

    #[inline]
    pub fn notice(&mut self, changes: &[Change], watchers: &Watchers, graph: &Graph) {
        self.now += 1;
        for change in changes {
            let (watchers, element) = match *change {
                Change::Added(element) => (&watchers.added[graph.type_of(element).index()], Some(element)),
                Change::Removed(element) => (&watchers.removed[graph.type_of(element).index()], Some(element)),
                Change::Set(element, attribute, _) => (&watchers.set[attribute.index()], Some(element)),
                Change::Variable(variable, _) => (&watchers.variables[variable], None),
                _ => continue,
            };
            watchers.iter().for_each(|watcher| self.tell(watcher, element, graph));
            if !self.parked.is_empty() {
                self.unpark(change, graph);
            }
        }
    }

    #[inline]
    fn tell(&mut self, watcher: &Watcher, element: Option<Element>, graph: &Graph) {
        let agenda = &mut self.rules[watcher.rule as usize];
        if watcher.guards.is_some_and(|guards| guards & agenda.failed == 0) {
            return;
        }
        let id = match (watcher.event, element) {
            (Event::Set(Some(ty), _), Some(element)) if !graph.is_a(element, ty) => return,
            (Event::Detached(direction), Some(Element::Edge(edge))) => graph.end(edge, direction).0,
            _ => element.map_or(0, |element| element.split().1),
        };
        self.awake.insert(watcher.rule);
        // A rule that has long been kept waiting is better off with a new scan than with its backlog.
        let backlog = agenda.pending.len() > 2 * (graph.node_count() + graph.edge_count()) + 1_000;
        match watcher.anchor.filter(|_| !backlog) {
            Some(_) if agenda.scan_from == 0 => {}
            Some(anchor) => agenda.pending.push((anchor, id)),
            None => *agenda = RuleAgenda::default(),
        }
    }

    fn unpark(&mut self, change: &Change, graph: &Graph) {
        let changed = match *change {
            Change::Added(Element::Edge(edge)) | Change::Removed(Element::Edge(edge)) => {
                let ends = [Direction::Out, Direction::In].map(|end| Dependency::Edges(graph.end(edge, end)));
                vec![Dependency::Element(edge.into()), Dependency::Population, ends[0], ends[1]]
            }
            Change::Added(node) | Change::Removed(node) => vec![Dependency::Element(node), Dependency::Population],
            Change::Set(element, ..) => vec![Dependency::Element(element)],
            Change::Variable(variable, _) => vec![Dependency::Variable(variable)],
            _ => return,
        };
        for (rule, key) in changed.iter().filter_map(|changed| self.parked.remove(changed)).flatten() {
            self.rules[rule].leads.push(Reverse(Lead { key, route: Route::Recheck, seen: Reverse(0) }));
            self.awake.insert(rule as u32);
        }
    }
}

impl RuleAgenda {
    #[inline]
    fn least_match(&mut self, rule: &Rule, world: &World, matcher: &mut Matcher<'_>, now: u64) -> bool {
        while let Some((anchor, id)) = self.pending.pop() {
            self.look_around(&rule.anchors[anchor as usize], Route::Anchor(anchor), id, &world.graph, matcher, now);
        }
        while matcher.notes.error.is_none() {
            let least = self.leads.peek().map(|lead| lead.0.key.first().copied().unwrap_or(0));
            let behind = least.is_some_and(|least| least < self.scan_from);
            if !behind
                && let Some(root) =
                    rule.next_root(world, self.scan_from).filter(|&root| least.is_none_or(|least| root <= least))
            {
                (matcher.notes.ids[0], self.scan_from) = (root, root + 1);
                self.follow(&rule.from_root, Route::FromRoot, matcher, now);
                continue;
            }
            let Some(top) = self.leads.peek_mut() else { break };
            let Reverse(Lead { key, route, seen }) = &*top;
            matcher.notes.ids[..key.len()].copy_from_slice(key);
            if seen.0 == now {
                return true;
            }
            let (route, stale) = (*route, PeekMut::pop(top).0);
            // Two searches that have met would run side by side from here on.
            while self.leads.peek().is_some_and(|twin| twin.0.route == route && twin.0.key == stale.key) {
                self.leads.pop();
            }
            let plan = match route {
                Route::FromRoot => &rule.from_root,
                Route::Recheck => &rule.recheck,
                Route::Anchor(anchor) => &rule.anchors[anchor as usize].plan,
            };
            if matcher.first(plan, true) {
                self.leads.push(Reverse(Lead { key: matcher.key(), route, seen: Reverse(now) }));
            }
        }
        false
    }

    #[inline]
    fn follow(&mut self, plan: &Plan, route: Route, matcher: &mut Matcher<'_>, now: u64) {
        if matcher.first(plan, false) {
            self.leads.push(Reverse(Lead { key: matcher.key(), route, seen: Reverse(now) }));
        }
    }

    #[inline]
    fn look_around(
        &mut self,
        anchor: &Anchor,
        route: Route,
        id: u32,
        graph: &Graph,
        matcher: &mut Matcher<'_>,
        now: u64,
    ) {
        let ids = &mut matcher.notes.ids;
        ids[anchor.slot.index()] = id;
        if let Some([source, target]) = anchor.ends {
            let ends = (graph.source(EdgeId(id)).0, graph.target(EdgeId(id)).0);
            if source == target && ends.0 != ends.1 {
                return;
            }
            (ids[source.index()], ids[target.index()]) = ends;
        }
        let scan_from = self.scan_from;
        let is_scanned = |ids: &[u32]| !anchor.finds_root || ids[0] < scan_from;
        if anchor.walk.steps.is_empty() {
            if is_scanned(ids) {
                self.follow(&anchor.plan, route, matcher, now);
            }
            return;
        }
        // Collected first, since a search rebinds the nested labels that the walk stands on.
        let mut starts = smallvec::SmallVec::<[Key; 2]>::new();
        matcher.all(&anchor.walk, |matcher| starts.extend(is_scanned(&matcher.notes.ids).then(|| matcher.key())));
        for start in starts {
            matcher.notes.ids[..start.len()].copy_from_slice(&start);
            self.follow(&anchor.plan, route, matcher, now);
        }
    }
}
