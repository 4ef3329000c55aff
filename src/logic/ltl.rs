//! Looks for a fair run on which a linear formula fails. States are made only as that search needs them.
//!
//! A node is a state and what the formula's negation still asks of the run from there. That is worked out
//! for the atoms that hold, so no automaton is ever built whole.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::fairness::{fair_components, lasso};
use super::formula::{Literal, Node};
use super::graph::{Edge, Graph, NodeId, steps};
use super::{FIRST_LOOK, Formula, GROWTH_BETWEEN_LOOKS, Judgement, Kripke, Run, Valuation};
use crate::search::{Limit, StateId};

/// In one state. Only a formula with dozens of temporal operators side by side has more.
const MAX_CASES: usize = 100_000;

type DemandsId = u32;
/// Nothing is left to ask.
const MET: DemandsId = 0;

/// One way to meet some demands in a state.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Case {
    next: Vec<Literal>,
    put_off: u64,
    open: Vec<Literal>,
    done: Vec<Literal>,
}

/// What is asked of the next state, and which promises that puts off.
type Cases = Rc<[(DemandsId, u64)]>;

struct Tableau<'a> {
    formula: &'a Formula,
    demands: Vec<Vec<Literal>>,
    numbers: FxHashMap<Vec<Literal>, DemandsId>,
    cases: FxHashMap<(DemandsId, Valuation), Cases>,
}

pub fn judge(formula: &Formula, system: &mut dyn Kripke) -> Result<Judgement, Limit> {
    let mut tableau =
        Tableau { formula, demands: Vec::new(), numbers: FxHashMap::default(), cases: FxHashMap::default() };
    let [_met, all] = [Vec::new(), vec![!formula.whole]].map(|demands| tableau.number(demands));
    let (mut nodes, mut numbers) =
        (vec![(0, all)], FxHashMap::<(StateId, DemandsId), NodeId>::from_iter([((0, all), 0)]));
    let (mut graph, mut look) = (Graph::default(), FIRST_LOOK);
    let fails = |run| Ok(Judgement { holds: false, run: Some(run) });
    loop {
        let (from, within_limits) = (graph.turns() as NodeId, system.check_limits(nodes.len(), graph.bytes()));
        let next = nodes.get(from as usize).copied().filter(|_| within_limits.is_ok());
        if next.is_none() || from as usize == look {
            look *= GROWTH_BETWEEN_LOOKS;
            let components = fair_components(&graph, system, (0..from).collect())?;
            if !components.is_empty() {
                return fails(lasso(&graph, system, Vec::new(), &components, |_| true));
            }
        }
        let Some((state, demands)) = next else {
            let is_whole =
                within_limits.or_else(|limit| if from as usize == nodes.len() { Ok(()) } else { Err(limit) });
            return is_whole.and(graph.limit.map_or(Ok(Judgement { holds: true, run: None }), Err));
        };
        let cases = tableau.cases(demands, system.valuation(state))?;
        if cases.iter().any(|&(next, _)| next == MET) {
            // Any run can go on fairly, so the way here is enough.
            let path = (from > 0).then(|| graph.path(0, |_| true, |edge| edge.to == from)).flatten();
            return fails(Run::prefix(steps(&path.unwrap_or_default())));
        }
        let moves = graph.begin(if cases.is_empty() { Ok(Rc::default()) } else { system.moves(state) });
        for &(step, target) in moves.iter().flat_map(|moves| &moves.edges) {
            for &(next, put_off) in cases.iter() {
                let to = *numbers.entry((target, next)).or_insert_with(|| {
                    nodes.push((target, next));
                    nodes.len() as NodeId - 1
                });
                graph.edges.push(Edge { from, to, step, put_off });
            }
        }
    }
}

impl Tableau<'_> {
    fn number(&mut self, demands: Vec<Literal>) -> DemandsId {
        *self.numbers.entry(demands).or_insert_with_key(|demands| {
            self.demands.push(demands.clone());
            self.demands.len() as DemandsId - 1
        })
    }

    fn cases(&mut self, demands: DemandsId, valuation: Valuation) -> Result<Cases, Limit> {
        if let Some(known) = self.cases.get(&(demands, valuation)) {
            return Ok(Rc::clone(known));
        }
        let (values, mut found) = (self.formula.values(valuation), Vec::new());
        let mut open = vec![Case { open: self.demands[demands as usize].clone(), ..Case::default() }];
        for tried in 0.. {
            let Some(case) = open.pop() else { break };
            if tried == MAX_CASES {
                return Err(Limit::Formula);
            } else if let Some(Case { mut next, put_off, .. }) = self.work_out(case, &values, &mut open) {
                next.sort_unstable();
                next.dedup();
                found.push((self.number(next), put_off));
            }
        }
        found.sort_unstable();
        found.dedup();
        Ok(Rc::clone(self.cases.entry((demands, valuation)).or_insert(found.into())))
    }

    /// Takes the first alternative at each choice, and adds the other to `others`. None if it cannot be met.
    fn work_out(&self, mut case: Case, values: &[bool], others: &mut Vec<Case>) -> Option<Case> {
        let value =
            |literal: Literal| self.formula.is_plain(literal).then(|| values[literal.node] != literal.is_negated);
        // An alternative that is plainly true leaves no reason to try the other.
        let mut either = |case: &mut Case, first: Literal, other: &dyn Fn(&mut Case)| match value(first) {
            Some(true) => {}
            Some(false) => other(case),
            None => {
                others.push(case.clone());
                others.last_mut().into_iter().for_each(other);
                case.open.push(first);
            }
        };
        while let Some(literal) = case.open.pop() {
            if let Some(holds) = value(literal) {
                holds.then_some(())?;
                continue;
            } else if case.done.contains(&literal) {
                continue;
            }
            case.done.push(literal);
            match (self.formula.nodes[literal.node].0, literal.is_negated) {
                (Node::And(one, other), false) => case.open.extend([one, other]),
                (Node::And(one, other), true) => {
                    let [first, second] = if self.formula.is_plain(other) { [other, one] } else { [one, other] };
                    either(&mut case, !first, &|case| case.open.push(!second));
                }
                (Node::Next(then), is_negated) => case.next.push(if is_negated { !then } else { then }),
                (Node::Until(meanwhile, goal), false) => either(&mut case, goal, &|case| {
                    case.open.push(meanwhile);
                    case.next.push(literal);
                    case.put_off |= self.promise(literal);
                }),
                (Node::Until(meanwhile, goal), true) => {
                    case.open.push(!goal);
                    either(&mut case, !meanwhile, &|case| case.next.push(literal));
                }
                (Node::True | Node::Atom(_) | Node::Always(_), _) => unreachable!("these are plain, or branching"),
            }
        }
        Some(case)
    }

    /// The parser allows no more of them than there are bits.
    fn promise(&self, until: Literal) -> u64 {
        1 << self.formula.nodes[..until.node].iter().filter(|(node, _)| matches!(node, Node::Until(..))).count()
    }
}
