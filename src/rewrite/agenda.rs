//! Finds the next match under priorities, without starting again from the first rule each time.
//!
//! A rule's matches are ordered by their first label, the root. Each is behind a root that is yet to
//! be scanned or is marked dirty, or is not below one of the rule's leads, or follows from a pending
//! change, or is parked under something that a script read.
//!
//! A change usually just marks a root dirty. Searching a hub from the start after each change would be
//! quadratic, so a root whose search was once long is heavy, and gets leads pinned to the change.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use rustc_hash::{FxHashMap, FxHashSet};

use super::matcher::{Matcher, Notes};
use super::plan::Guards;
use super::rule::Rule;
use super::script::{Dependency, Sandbox};
use super::trigger::{Anchor, Event};
use super::world::{Change, Key, World};
use crate::diagnostic::Result;
use crate::graph::{Direction, EdgeId, Element, Graph, IdSet, Metamodel, NodeId, TypeId};

/// A search that tries more candidates than this makes its root heavy.
const LIGHT_WORK: u64 = 12;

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
    /// For an attribute, the type that the element must have.
    only_for: Option<TypeId>,
    /// Which of the changed element, its source and its target the anchor is, and the root if any.
    anchor_at: u8,
    root_at: Option<u8>,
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
        for (rule, trigger) in rules.iter().flat_map(|rule| rule.triggers.iter().map(move |trigger| (rule, trigger))) {
            let anchor_at = if let Event::Detached(end) = trigger.event { 1 + end as u8 } else { 0 };
            let root_at = trigger.anchor.map(|anchor| &rule.anchors[anchor]).and_then(|anchor| match anchor.ends {
                Some(ends) => ends.iter().position(|end| end.index() == 0).map(|end| 1 + end as u8),
                None => (anchor.slot.index() == 0).then_some(anchor_at),
            });
            let watcher = Watcher {
                rule: rule.index as u32,
                anchor: trigger.anchor.map(|anchor| anchor as u32),
                guards: trigger.guards,
                only_for: if let Event::Set(ty, _) = trigger.event { ty } else { None },
                anchor_at,
                root_at,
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
    dirty: IdSet,
    heavy: IdSet,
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
        while let Some(index) = self.awake.first() {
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
                Change::Added(element) => (&watchers.added[graph.type_of(element).index()], element),
                Change::Removed(element) => (&watchers.removed[graph.type_of(element).index()], element),
                Change::Set(element, attribute) => (&watchers.set[attribute.index()], element),
                Change::Variable(variable) => (&watchers.variables[variable as usize], Element::Node(NodeId(0))),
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
                None => *agenda = RuleAgenda::default(),
            }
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
            Change::Variable(variable) => vec![Dependency::Variable(variable as usize)],
            _ => return,
        };
        for (rule, key) in changed.iter().filter_map(|changed| self.parked.remove(changed)).flatten() {
            self.rules[rule].leads.push(Reverse(Lead { key, route: Route::Recheck, seen: Reverse(0) }));
            self.awake.insert(rule as u32);
        }
    }
}

impl RuleAgenda {
    /// Sees to it that a root is searched again from the start, unless it is heavy.
    #[inline(always)]
    fn covers(&mut self, root: u32) -> bool {
        if root >= self.scan_from {
            return true;
        }
        let is_light = !self.heavy.contains(root);
        if is_light {
            self.dirty.insert(root);
        }
        is_light
    }

    #[inline]
    fn least_match(&mut self, rule: &Rule, world: &World, matcher: &mut Matcher<'_>, now: u64) -> bool {
        while let Some((anchor, id)) = self.pending.pop() {
            self.look_around(&rule.anchors[anchor as usize], Route::Anchor(anchor), id, &world.graph, matcher, now);
        }
        while matcher.notes.error.is_none() {
            let least = self.leads.peek().map(|lead| lead.0.key.first().copied().unwrap_or(0));
            let root = self.dirty.first().or_else(|| rule.next_root(world, self.scan_from));
            if let Some(root) = root.filter(|&root| least.is_none_or(|least| root <= least)) {
                (matcher.notes.ids[0], matcher.work) = (root, 0);
                let (found, is_light) = (matcher.first(&rule.from_root, false), matcher.work <= LIGHT_WORK);
                if found && is_light {
                    self.scan_from = self.scan_from.max(root);
                    return true;
                }
                self.dirty.remove(root);
                self.scan_from = self.scan_from.max(root + 1);
                if !is_light {
                    self.heavy.insert(root);
                    self.leads.extend(
                        found.then(|| Reverse(Lead { key: matcher.key(), route: Route::FromRoot, seen: Reverse(now) })),
                    );
                }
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
        // Collected first, since a search rebinds the nested labels that the walk stands on.
        let mut starts = Vec::new();
        matcher.all(&anchor.walk, |matcher| {
            if !(anchor.finds_root && self.covers(matcher.notes.ids[0])) {
                starts.push(matcher.key());
            }
        });
        for start in starts {
            matcher.notes.ids[..start.len()].copy_from_slice(&start);
            if matcher.first(&anchor.plan, false) {
                self.leads.push(Reverse(Lead { key: matcher.key(), route, seen: Reverse(now) }));
            }
        }
    }
}
