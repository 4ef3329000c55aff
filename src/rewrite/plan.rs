//! Search plans: the order in which a pattern's labels are bound, and what is tested when.
//!
//! Whatever labels are bound beforehand, a plan binds the rest in match order. So it finds matches
//! from the least to the greatest, and can resume from any of them.

use std::ops::Range;
use std::sync::Arc;

use super::pattern::{Label, PathTest, Pattern, Slot};
use super::script::{Expression, Script};
use crate::graph::{Direction, Metamodel, Port, TypeId};

/// A set of a rule's top-level tests, a bit each. Several may share the last bit.
pub(super) type Guards = u64;

pub(super) const ALL_GUARDS: Guards = !0;

/// The bit of a pattern's nth test: its native conditions, then its nested patterns, then its paths.
pub(super) fn guard(test: usize) -> Guards {
    1 << test.min(62)
}

pub(super) const DANGLING_GUARD: Guards = 1 << 63;

#[derive(Default)]
pub(super) struct Plan {
    pub entry: Vec<Check>,
    pub steps: Vec<Step>,
    /// Tests that may call Rhai, whose reads are not known until they run.
    pub last: Vec<Check>,
}

pub(super) struct NestedSearch {
    pub plan: Plan,
    /// The labels around it that it stands on, and its own.
    pub outer: Vec<Slot>,
    pub own: Range<usize>,
}

pub(super) struct Step {
    pub bind: Bind,
    pub checks: Vec<Check>,
}

impl Step {
    /// Turns a scan whose node must be at the end of a path into a walk along that path.
    fn follow_a_path(&mut self) {
        let Bind::Scan { node, ty } = self.bind else { return };
        let leads_here = |check: &Check| matches!(check, Check::Path(path, _) if path.ends[0] != path.ends[1]);
        if let Some(Check::Path(path, guard)) = self.checks.iter().position(leads_here).map(|at| self.checks.remove(at))
        {
            self.bind = Bind::Reach { ty, from: usize::from(path.ends[0] == node), path, guard };
        }
    }
}

/// A type that is None needs no test.
pub(super) enum Bind {
    Scan {
        node: Slot,
        ty: Option<TypeId>,
    },
    /// A scan of only the nodes that a path leads to from its bound end, `path.ends[from]`.
    Reach {
        ty: Option<TypeId>,
        path: Arc<PathTest>,
        from: usize,
        guard: Guards,
    },
    Follow {
        edge: Slot,
        ty: Option<TypeId>,
        from: Slot,
        port: Port,
        to: Slot,
        to_type: Option<TypeId>,
    },
    Between {
        edge: Slot,
        ty: Option<TypeId>,
        ends: [Slot; 2],
        ports: [Port; 2],
    },
}

impl Bind {
    pub fn slots(&self) -> Vec<Slot> {
        match self {
            Self::Scan { node, .. } => vec![*node],
            Self::Reach { path, from, .. } => vec![path.ends[1 - from]],
            Self::Follow { edge, to, .. } => vec![*edge, *to],
            Self::Between { edge, .. } => vec![*edge],
        }
    }
}

#[derive(Clone)]
pub(super) enum Check {
    /// A label that was bound beforehand is still there, and of its type.
    Is(Slot, Option<TypeId>),
    Distinct(Slot, Slot),
    Unhandled(Slot),
    NotYetApplied(Vec<Slot>),
    Native(Expression, Guards),
    Path(Arc<PathTest>, Guards),
    Nested {
        wanted: bool,
        search: Arc<NestedSearch>,
        guard: Guards,
    },
    /// The whole condition. It is skipped where its native parts are all of it and all had an answer.
    Script {
        script: Arc<Script>,
        always: bool,
    },
    NoDanglingEdge,
}

pub(super) struct Planner<'a> {
    pub metamodel: &'a Metamodel,
    pub labels: &'a [Label],
}

/// What a pattern demands besides its nodes and edges, whatever the order of binding.
#[derive(Default)]
pub(super) struct Demands {
    /// Each with the labels that it reads.
    pub early: Vec<(Vec<Slot>, Check)>,
    pub last: Vec<Check>,
}

impl Planner<'_> {
    /// `guarded` is for a rule's left side, whose tests remember if they have ever failed.
    pub fn demands(&self, pattern: &Pattern, guarded: bool) -> Demands {
        let mut demands = Demands::default();
        let mut guards = (0..).map(|test| if guarded { guard(test) } else { 0 });
        let mut next_guard = || guards.next().unwrap_or(ALL_GUARDS);
        demands.early.extend(pattern.distinct.iter().map(|&(a, b)| (vec![a, b], Check::Distinct(a, b))));
        if let Some(condition) = &pattern.condition {
            demands
                .early
                .extend(condition.native.iter().map(|part| (part.slots(), Check::Native(part.clone(), next_guard()))));
            demands
                .last
                .push(Check::Script { script: Arc::clone(&condition.script), always: !condition.is_all_native });
        }
        for (wanted, nested) in &pattern.nested {
            let outer: Vec<Slot> =
                self.slots_read(nested).into_iter().filter(|slot| slot.index() < nested.labels.start).collect();
            let search =
                NestedSearch { plan: self.nested_plan(nested), outer: outer.clone(), own: nested.labels.clone() };
            let check = Check::Nested { wanted: *wanted, search: Arc::new(search), guard: next_guard() };
            match nested.calls_rhai() {
                true => demands.last.push(check),
                false => demands.early.push((outer, check)),
            }
        }
        demands
            .early
            .extend(pattern.paths.iter().map(|path| (path.ends.to_vec(), Check::Path(Arc::clone(path), next_guard()))));
        demands
    }

    /// The plan of a pattern whose surrounding labels are all bound.
    pub fn nested_plan(&self, pattern: &Pattern) -> Plan {
        self.plan(pattern, &self.demands(pattern, false), &[])
    }

    pub fn plan(&self, pattern: &Pattern, demands: &Demands, pinned: &[Slot]) -> Plan {
        let mut bound: Vec<bool> = (0..self.labels.len()).map(|index| !pattern.labels.contains(&index)).collect();
        pinned.iter().for_each(|slot| bound[slot.index()] = true);
        let mut waiting: Vec<&(Vec<Slot>, Check)> = demands.early.iter().collect();
        let ready = |waiting: &mut Vec<&(Vec<Slot>, Check)>, bound: &[bool]| -> Vec<Check> {
            let is_ready = |(reads, _): &mut &(Vec<Slot>, Check)| reads.iter().all(|slot| bound[slot.index()]);
            waiting.extract_if(.., is_ready).map(|(_, check)| check.clone()).collect()
        };
        let mut plan = Plan { entry: self.still_there(pinned), steps: Vec::new(), last: demands.last.clone() };
        plan.entry.extend(ready(&mut waiting, &bound));
        for label in &self.labels[pattern.labels.clone()] {
            if !bound[label.slot.index()] {
                let mut step = Step { bind: self.bind(label, &mut bound), checks: ready(&mut waiting, &bound) };
                step.follow_a_path();
                plan.steps.push(step);
            }
        }
        plan
    }

    /// A living edge vouches for its ends, unless their labels ask for more than its type does.
    fn still_there(&self, pinned: &[Slot]) -> Vec<Check> {
        let labels = || pinned.iter().map(|slot| &self.labels[slot.index()]);
        let vouches = |edge: &Label, node: &Label| {
            let at = |direction| edge.ends.is_some_and(|ends| ends[direction as usize] == node.slot);
            [Direction::Out, Direction::In]
                .into_iter()
                .any(|direction| at(direction) && self.end_test(edge, direction).is_none())
        };
        let edges = labels()
            .filter(|label| label.slot.is_edge)
            .map(|edge| Check::Is(edge.slot, edge.ty.filter(|&ty| !self.metamodel.heads_family(ty))));
        let nodes = labels().filter(|label| !label.slot.is_edge && !labels().any(|edge| vouches(edge, label)));
        edges.chain(nodes.map(|node| Check::Is(node.slot, node.ty))).collect()
    }

    /// The type that an edge label's end must be tested for.
    fn end_test(&self, edge: &Label, direction: Direction) -> Option<TypeId> {
        let wanted = self.labels[edge.ends?[direction as usize].index()].ty?;
        let given = self.metamodel.end_type(edge.ty?, direction);
        (!given.is_some_and(|given| self.metamodel.is_a(given, wanted))).then_some(wanted)
    }

    /// Binds a node by itself, or an edge that has a bound end together with its other end.
    pub fn bind(&self, label: &Label, bound: &mut [bool]) -> Bind {
        bound[label.slot.index()] = true;
        let Some((ends, edge_type)) = label.ends.zip(label.ty) else {
            return Bind::Scan { node: label.slot, ty: label.ty };
        };
        let (edge, ty) = (label.slot, (!self.metamodel.heads_family(edge_type)).then_some(edge_type));
        let port = |direction| self.metamodel.port(edge_type, direction);
        let direction = match ends.map(|end| bound[end.index()]) {
            [true, true] => return Bind::Between { edge, ty, ends, ports: [Direction::Out, Direction::In].map(port) },
            [true, false] => Direction::Out,
            [false, _] => Direction::In,
        };
        let (from, to) = (ends[direction as usize], ends[direction.reverse() as usize]);
        bound[to.index()] = true;
        Bind::Follow { edge, ty, from, port: port(direction), to, to_type: self.end_test(label, direction.reverse()) }
    }

    /// Every label that a nested pattern looks at, its own included.
    fn slots_read(&self, pattern: &Pattern) -> Vec<Slot> {
        let ends = self.labels[pattern.labels.clone()].iter().filter_map(|label| label.ends).flatten();
        let distinct = pattern.distinct.iter().map(|&(outer, _)| outer);
        let tested = pattern.native_conditions().iter().flat_map(Expression::slots);
        let nested = pattern.nested.iter().flat_map(|(_, nested)| self.slots_read(nested));
        ends.chain(pattern.paths.iter().flat_map(|path| path.ends))
            .chain(distinct)
            .chain(tested)
            .chain(nested)
            .collect()
    }
}

impl Pattern {
    pub(super) fn native_conditions(&self) -> &[Expression] {
        self.condition.as_ref().map_or(&[], |condition| &condition.native)
    }

    pub(super) fn calls_rhai(&self) -> bool {
        self.condition.as_ref().is_some_and(|condition| !condition.is_all_native)
            || self.nested.iter().any(|(_, nested)| nested.calls_rhai())
    }
}
