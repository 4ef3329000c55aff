//! Runs search plans against the graph.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::pattern::Slot;
use super::plan::{ALL_GUARDS, Bind, Check, DANGLING_GUARD, Guards, NestedSearch, Plan};
use super::replacement::{Each, Instance};
use super::rule::Rule;
use super::script::{Dependency, Expression, Sandbox, Scalar};
use super::world::{Key, World};
use crate::diagnostic::{Diagnostic, Result};
use crate::graph::{Direction, EdgeId, Element, NO_EDGE, NodeId, Port, TypeId, Value};

/// A search that tries more candidates than this is long.
pub(super) const LIGHT_WORK: u64 = 12;
/// What a call of Rhai counts as, in candidates.
const SCRIPT_WORK: u64 = 8;

/// What searches leave behind for the scheduler, and the buffer that they share.
#[derive(Default)]
pub(super) struct Notes {
    /// The element bound to each label.
    pub ids: Vec<u32>,
    /// The top-level tests that have failed.
    pub failed: Guards,
    /// Matches that a script turned down, with what it read.
    pub turned_down: Vec<(Key, Vec<Dependency>)>,
    /// Ends the search.
    pub error: Option<Diagnostic>,
    reads: Vec<Dependency>,
    /// By nested pattern and the elements around it: when it was last found, and where.
    bookmarks: FxHashMap<(usize, Key), (u64, Key)>,
}

impl Notes {
    /// Ends a search that the agenda has no part in.
    pub fn settle(&mut self, rule: &Rule) -> Result<()> {
        self.turned_down.clear();
        self.error.take().map_or(Ok(()), |error| Err(error.hint(format!("while matching rule `{}`", rule.name))))
    }
}

pub(super) struct Matcher<'a> {
    world: &'a World,
    sandbox: &'a Sandbox,
    rule: &'a Rule,
    pub notes: &'a mut Notes,
    /// A native condition had no answer, so Rhai must give it.
    undecided: bool,
    /// How many patterns deep the search is; the left side is 0.
    depth: usize,
    /// Counts the candidates that led nowhere.
    pub work: u64,
}

/// Called at each match; true ends the search.
type Visit<'a, 'm> = Option<&'a mut dyn FnMut(&mut Matcher<'m>) -> bool>;

impl<'m> Matcher<'m> {
    #[inline]
    pub fn new(world: &'m World, sandbox: &'m Sandbox, rule: &'m Rule, notes: &'m mut Notes) -> Self {
        Self { world, sandbox, rule, notes, undecided: false, depth: 0, work: 0 }
    }

    /// Binds the least match or, with `resume`, the least that is not below the bound ids.
    #[inline]
    pub fn first(&mut self, plan: &Plan, resume: bool) -> bool {
        self.passes(&plan.entry) && self.step(plan, 0, resume, &mut None) && self.notes.error.is_none()
    }

    /// Visits every match in order.
    pub fn all(&mut self, plan: &Plan, mut visit: impl FnMut(&mut Self)) {
        self.until(plan, |matcher| {
            visit(matcher);
            false
        });
    }

    /// Visits matches in order until `visit` returns true.
    pub fn until(&mut self, plan: &Plan, mut visit: impl FnMut(&mut Self) -> bool) {
        let mut visit = |matcher: &mut Self| visit(matcher) || matcher.notes.error.is_some();
        let _stopped = self.passes(&plan.entry) && self.step(plan, 0, false, &mut Some(&mut visit));
    }

    pub fn value_of<'a>(&'a self, leaf: &'a Expression) -> Option<&'a Value> {
        leaf.leaf_value(self.world, &self.notes.ids)
    }

    /// The left side's ids.
    #[inline]
    pub fn key(&self) -> Key {
        Key::from_slice(&self.notes.ids[..self.rule.lhs_size])
    }

    /// All the matches of these for-all patterns, and of those inside them.
    pub fn instances(&mut self, each: &[Each]) -> Vec<Vec<Instance>> {
        self.depth += 1;
        let mut rows_of = |each: &Each| {
            let mut rows = Vec::new();
            self.all(&each.plan, |matcher| rows.push(Instance::new(&each.part, matcher)));
            rows
        };
        let instances = each.iter().map(&mut rows_of).collect();
        self.depth -= 1;
        instances
    }

    fn step(&mut self, plan: &Plan, at: usize, mut resume: bool, visit: &mut Visit<'_, 'm>) -> bool {
        let Some(step) = plan.steps.get(at) else {
            let accepted = plan.last.is_empty() || self.passes_last(&plan.last);
            return self.notes.error.is_some() || accepted && visit.as_mut().is_none_or(|visit| visit(self));
        };
        let graph = &self.world.graph;
        let has_type = |element: Element, ty: Option<TypeId>| ty.is_none_or(|ty| graph.is_a(element, ty));
        match step.bind {
            Bind::Scan { node, ty } => {
                let start = if resume { self.notes.ids[node.index()] } else { 0 };
                let mut from = start;
                while let Some(found) = graph.first_node_from(from, ty) {
                    self.notes.ids[node.index()] = found;
                    if self.passes(&step.checks) && self.step(plan, at + 1, resume && found == start, visit) {
                        return true;
                    }
                    from = found + 1;
                    self.work += 1;
                }
            }
            Bind::Reach { ty, ref path, from, guard } => {
                let (node, ends) =
                    (path.ends[1 - from], path.ways[from].ends(graph, path.ends[from].node(&self.notes.ids)));
                let start = if resume { self.notes.ids[node.index()] } else { 0 };
                // Every node that it does not reach has failed the test.
                self.notes.failed |= guard;
                self.work += ends.len() as u64;
                for found in ends.into_iter().filter(|&found| found.0 >= start && has_type(found.into(), ty)) {
                    self.notes.ids[node.index()] = found.0;
                    if self.passes(&step.checks) && self.step(plan, at + 1, resume && found.0 == start, visit) {
                        return true;
                    }
                }
            }
            Bind::Follow { edge, ty, from, port, to, to_type } => {
                let direction = port.direction;
                let mut candidate = self.first_edge(edge, from, port, &mut resume);
                while candidate != NO_EDGE {
                    let far = graph.end(candidate, direction.reverse());
                    if has_type(candidate.into(), ty) && has_type(far.into(), to_type) {
                        (self.notes.ids[edge.index()], self.notes.ids[to.index()]) = (candidate.0, far.0);
                        if self.passes(&step.checks) && self.step(plan, at + 1, resume, visit) {
                            return true;
                        }
                    }
                    (candidate, resume) = (graph.next_in_list(candidate, direction), false);
                    self.work += 1;
                }
            }
            Bind::Between { edge, ty, ends, ports } => {
                // Look from the end with fewer edges, so that a hub costs nothing.
                let length = |side: usize| graph.list(ends[side].node(&self.notes.ids), ports[side]).length;
                let near = usize::from(length(0) > 1 && length(1) < length(0));
                let (direction, far) = (ports[near].direction, ends[1 - near].node(&self.notes.ids));
                let mut candidate = self.first_edge(edge, ends[near], ports[near], &mut resume);
                while candidate != NO_EDGE {
                    if graph.end(candidate, direction.reverse()) == far && has_type(candidate.into(), ty) {
                        self.notes.ids[edge.index()] = candidate.0;
                        if self.passes(&step.checks) && self.step(plan, at + 1, resume, visit) {
                            return true;
                        }
                    }
                    (candidate, resume) = (graph.next_in_list(candidate, direction), false);
                    self.work += 1;
                }
            }
        }
        self.notes.error.is_some()
    }

    /// Clears `resume` if the edge to resume at has gone.
    #[inline(always)]
    fn first_edge(&self, edge: Slot, from: Slot, port: Port, resume: &mut bool) -> EdgeId {
        let graph = &self.world.graph;
        if !*resume {
            return graph.list(from.node(&self.notes.ids), port).first;
        }
        let mut candidate = EdgeId(self.notes.ids[edge.index()]);
        while candidate != NO_EDGE && !graph.contains(candidate) {
            (candidate, *resume) = (graph.next_in_list(candidate, port.direction), false);
        }
        candidate
    }

    #[inline(always)]
    pub fn passes(&mut self, checks: &[Check]) -> bool {
        for check in checks {
            // The commonest test, spared the call.
            let passed = match check {
                Check::Distinct(a, b) => self.notes.ids[a.index()] != self.notes.ids[b.index()],
                _ => self.check(check),
            };
            if !passed {
                return false;
            }
        }
        true
    }

    fn passes_last(&mut self, checks: &[Check]) -> bool {
        if self.depth > 0 {
            return self.passes(checks);
        }
        self.notes.reads.clear();
        let passed = self.passes(checks);
        if !passed && !self.notes.reads.is_empty() {
            let turned_down = (self.key(), std::mem::take(&mut self.notes.reads));
            self.notes.turned_down.push(turned_down);
        }
        passed
    }

    fn check(&mut self, check: &Check) -> bool {
        let (graph, ids) = (&self.world.graph, &self.notes.ids);
        let (passed, guard) = match check {
            Check::Is(slot, ty) => {
                return graph.contains(slot.element(ids)) && ty.is_none_or(|ty| graph.is_a(slot.element(ids), ty));
            }
            Check::Distinct(..) => unreachable!("tested in `passes`"),
            Check::Unhandled(slot) => return !self.world.is_handled(slot.element(ids)),
            Check::NotYetApplied(slots) => return !self.world.was_applied(self.rule.index, &key_of(slots, ids)),
            Check::Native(condition, guard) => match condition.evaluate(self.world, ids) {
                Some(Scalar::Bool(holds)) => (holds, *guard),
                _ => {
                    self.undecided = true;
                    return true;
                }
            },
            Check::Path(path, guard) => {
                let ends = path.ways[0].ends(graph, path.ends[0].node(ids));
                self.work += ends.len() as u64;
                (ends.binary_search(&path.ends[1].node(ids)).is_ok(), *guard)
            }
            Check::Nested { wanted, search, guard } => {
                self.depth += 1;
                let found = self.is_there(search);
                self.depth -= 1;
                (found == *wanted && self.notes.error.is_none(), *guard)
            }
            Check::Script { always, .. } if !always && !self.undecided => return true,
            Check::Script { script, always } => {
                self.work += SCRIPT_WORK;
                let holds = self.sandbox.test(script, self.world, ids, &mut self.notes.reads);
                let holds = holds.map_err(|error| self.notes.error = Some(error)).unwrap_or(false);
                (holds, if *always && !self.undecided { 0 } else { ALL_GUARDS })
            }
            Check::NoDanglingEdge => (self.leaves_no_dangling_edge(), DANGLING_GUARD),
        };
        if !passed {
            self.notes.failed |= guard;
        }
        passed
    }

    /// Where the last search was long, this one starts at what that found. So "unless some neighbour is
    /// unfinished" does not walk through all the finished ones each time that another finishes.
    #[inline]
    fn is_there(&mut self, search: &NestedSearch) -> bool {
        let place = |ids: &[u32]| (std::ptr::from_ref(search).addr(), key_of(&search.outer, ids));
        let (work, notes) = (self.work, &mut *self.notes);
        let bookmark = (!notes.bookmarks.is_empty()).then(|| notes.bookmarks.remove(&place(&notes.ids))).flatten();
        // An undo frees ids, which may now be those of other elements.
        let bookmark = bookmark.filter(|(undos, _)| *undos == self.world.undos);
        bookmark.iter().for_each(|(_, ids)| notes.ids[search.own.clone()].copy_from_slice(ids));
        let found = bookmark.is_some() && self.first(&search.plan, true) || self.first(&search.plan, false);
        if found && (bookmark.is_some() || self.work > work + LIGHT_WORK) {
            self.notes
                .bookmarks
                .insert(place(&self.notes.ids), (self.world.undos, self.notes.ids[search.own.clone()].into()));
        }
        found
    }

    /// What applying the rule here would delete, sorted.
    pub fn doomed(&mut self) -> SmallVec<[Element; 16]> {
        let body = &self.rule.body;
        let mut deleted = SmallVec::<[Element; 16]>::new();
        let mut whole = Instance::new(body, self);
        whole.visit(body, &mut self.notes.ids, &mut |part, _, ids| {
            deleted.extend(part.replacement.delete.iter().map(|slot| slot.element(ids)));
        });
        deleted.sort_unstable();
        deleted.dedup();
        deleted
    }

    fn leaves_no_dangling_edge(&mut self) -> bool {
        let deleted = self.doomed();
        self.work += deleted.len() as u64 / 4;
        let graph = &self.world.graph;
        let is_deleted = |node: NodeId| deleted.binary_search(&node.into()).is_ok();
        let edges = deleted.iter().filter_map(|element| element.as_edge());
        let ends_freed = edges.flat_map(|edge| [Direction::Out, Direction::In].map(|end| graph.end(edge, end)));
        let ends_there: usize =
            deleted.iter().filter_map(|element| element.as_node()).map(|node| graph.total_degree(node)).sum();
        ends_freed.filter(|&node| is_deleted(node)).count() == ends_there
    }
}

pub(super) fn key_of(slots: &[Slot], ids: &[u32]) -> Key {
    slots.iter().map(|slot| ids[slot.index()]).collect()
}
