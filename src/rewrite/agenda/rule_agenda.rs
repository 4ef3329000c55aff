//! Where one rule's matches may be.
//!
//! They are ordered by their first label, the root. Each is behind a root that is yet to be scanned or
//! is marked dirty, or is not below one of the leads, or follows from a pending change, or is parked.
//!
//! A change usually just marks a root dirty. Searching a hub from the start after each change would be
//! quadratic, so a root whose search was once long is heavy, and gets leads pinned to the change.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use crate::graph::{EdgeId, Graph, IdSet};
use crate::rewrite::matcher::{LIGHT_WORK, Matcher};
use crate::rewrite::plan::Guards;
use crate::rewrite::rule::Rule;
use crate::rewrite::trigger::Anchor;
use crate::rewrite::world::{Key, World};

/// A mark copies this many leads and pending changes at most. With more, a rollback starts the rule afresh.
const MAX_COPIED: usize = 32;

/// Which of a rule's plans a lead follows.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Route {
    FromRoot,
    Recheck,
    Anchor(u32),
}

/// A search that is paused at a match. Its other matches are all greater.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Lead {
    key: Key,
    route: Route,
    /// When the match was last seen to hold; reversed, so that a fresh lead goes before its stale twin.
    seen: Reverse<u64>,
}

#[derive(Default)]
pub(super) struct RuleAgenda {
    /// No candidate for the first label has been tried from this id on.
    pub scan_from: u32,
    dirty: IdSet,
    heavy: IdSet,
    /// Anchors and the ids of their changed elements.
    pub pending: Vec<(u32, u32)>,
    leads: BinaryHeap<Reverse<Lead>>,
    pub failed: Guards,
    /// While a mark is held: the roots that have stopped being dirty.
    cleaned: Option<Vec<u32>>,
    /// How often it has started afresh.
    restarts: u64,
}

/// What it takes to return to an earlier moment.
#[derive(Clone)]
pub(super) struct RuleMark {
    scan_from: u32,
    pending: Vec<(u32, u32)>,
    leads: BinaryHeap<Reverse<Lead>>,
    cleaned: usize,
    restarts: u64,
}

impl RuleAgenda {
    /// Sees to it that a root is searched again from the start, unless it is heavy.
    #[inline(always)]
    pub fn covers(&mut self, root: u32) -> bool {
        if root >= self.scan_from {
            return true;
        }
        let is_light = !self.heavy.contains(root);
        if is_light {
            self.dirty.insert(root);
        }
        is_light
    }

    pub fn restart(&mut self) {
        *self = Self { restarts: self.restarts + 1, ..Self::default() };
    }

    pub fn recheck(&mut self, key: Key) {
        self.leads.push(Reverse(Lead { key, route: Route::Recheck, seen: Reverse(0) }));
    }

    #[inline(always)]
    fn clean(&mut self, root: u32) {
        if self.dirty.contains(root) {
            self.dirty.remove(root);
            self.cleaned.iter_mut().for_each(|cleaned| cleaned.push(root));
        }
    }

    /// None if it would cost too much.
    pub fn mark(&mut self) -> Option<RuleMark> {
        let Self { scan_from, restarts, .. } = *self;
        let cleaned = self.cleaned.get_or_insert_default().len();
        (self.pending.len() + self.leads.len() <= MAX_COPIED).then(|| RuleMark {
            scan_from,
            pending: self.pending.clone(),
            leads: self.leads.clone(),
            cleaned,
            restarts,
        })
    }

    /// Returns whether that loses much searching.
    pub fn restore(&mut self, mark: Option<&RuleMark>) -> bool {
        let (Some(mark), Some(cleaned)) = (mark.filter(|mark| mark.restarts == self.restarts), &mut self.cleaned)
        else {
            let was_searched = self.scan_from > 0;
            self.restart();
            return was_searched;
        };
        let lost = self.scan_from.saturating_sub(mark.scan_from) as usize
            + cleaned.len().saturating_sub(mark.cleaned)
            + mark.pending.len();
        cleaned.drain(mark.cleaned.min(cleaned.len())..).for_each(|root| self.dirty.insert(root));
        while let Some(root) = self.dirty.first_from(mark.scan_from) {
            self.dirty.remove(root);
        }
        (self.scan_from, self.pending, self.leads) = (mark.scan_from, mark.pending.clone(), mark.leads.clone());
        lost as u64 > LIGHT_WORK
    }

    pub fn forget_marks(&mut self) {
        self.cleaned = None;
    }

    #[inline(always)]
    fn catch_up(&mut self, rule: &Rule, world: &World, matcher: &mut Matcher<'_>, now: u64) {
        while let Some((anchor, id)) = self.pending.pop() {
            self.look_around(&rule.anchors[anchor as usize], Route::Anchor(anchor), id, &world.graph, matcher, now);
        }
    }

    /// Binds a match of the first root that has one, going round from a root that `draw` picks. So the
    /// same draw gives the same match, whatever the agenda happens to hold.
    pub fn any_match(
        &mut self,
        rule: &Rule,
        world: &World,
        matcher: &mut Matcher<'_>,
        now: u64,
        draw: [u64; 2],
    ) -> bool {
        self.catch_up(rule, world, matcher, now);
        let is_unrooted = |lead: &Reverse<Lead>| matches!(lead.0.route, Route::Anchor(anchor) if !rule.anchors[anchor as usize].finds_root);
        if self.leads.iter().any(is_unrooted) {
            self.restart();
            matcher.notes.failed = 0;
        }
        self.leads.drain().for_each(|lead| self.dirty.insert(lead.0.key.first().copied().unwrap_or(0)));
        while let Some(root) = rule.next_root(world, self.scan_from) {
            self.dirty.insert(root);
            self.scan_from = root + 1;
        }
        let start = (draw[0] % u64::from(world.graph.node_bound().max(1))) as u32;
        while let Some(root) =
            self.dirty.first_from(start).or(self.dirty.first()).filter(|_| matcher.notes.error.is_none())
        {
            let mut keys = Vec::new();
            matcher.notes.ids[0] = root;
            matcher.all(&rule.from_root, |matcher| keys.push(matcher.key()));
            if let Some(key) = keys.get((draw[1] % keys.len().max(1) as u64) as usize) {
                matcher.notes.ids[..key.len()].copy_from_slice(key);
                return true;
            }
            self.clean(root);
        }
        false
    }

    #[inline]
    pub fn least_match(&mut self, rule: &Rule, world: &World, matcher: &mut Matcher<'_>, now: u64) -> bool {
        self.catch_up(rule, world, matcher, now);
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
                self.clean(root);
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
