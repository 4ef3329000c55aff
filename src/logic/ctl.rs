//! Labels states with the subformulas of a branching formula. Where a part is unexplored, each
//! subformula has the states in which it surely holds and those in which it may.

use super::fairness::{fair_components, lasso};
use super::formula::{Literal, Node};
use super::graph::{Edge, Graph, NodeId, steps};
use super::{FIRST_LOOK, Formula, GROWTH_BETWEEN_LOOKS, Judgement, Kripke, Run};
use crate::search::{EdgeIndex, Limit};

const SURELY: usize = 0;
const MAYBE: usize = 1;

struct Labelling<'a> {
    formula: &'a Formula,
    system: &'a dyn Kripke,
    graph: &'a Graph,
    entering: EdgeIndex,
    states: NodeId,
    /// By node of the formula, by `SURELY` or `MAYBE`, and by state.
    sets: Vec<[Vec<bool>; 2]>,
}

pub fn judge(formula: &Formula, system: &mut dyn Kripke) -> Result<Judgement, Limit> {
    let (mut graph, mut states, mut look) = (Graph::default(), 1, FIRST_LOOK);
    loop {
        let mut within_limits = Ok(());
        while graph.turns() < look.min(states as usize) && within_limits.is_ok() {
            let from = graph.turns() as NodeId;
            for &(step, to) in graph.begin(system.moves(from)).iter().flat_map(|moves| &moves.edges) {
                graph.edges.push(Edge { from, to, step, put_off: 0 });
                states = states.max(to + 1);
            }
            within_limits = system.check_limits(states as usize, graph.bytes());
        }
        let entering = EdgeIndex::new(&graph.edges, states as usize, |edge| edge.to);
        let mut labelling = Labelling { formula, system, graph: &graph, entering, states, sets: Vec::new() };
        labelling.label()?;
        for (claim, holds) in [(formula.whole, true), (!formula.whole, false)] {
            if labelling.holds(claim, SURELY, 0) {
                return Ok(Judgement { holds, run: labelling.show(claim, Vec::new())? });
            }
        }
        within_limits?;
        if graph.turns() == states as usize {
            return Err(graph.limit.expect("with every state known, a formula holds or it does not"));
        }
        look *= GROWTH_BETWEEN_LOOKS;
    }
}

impl Labelling<'_> {
    fn holds(&self, literal: Literal, mode: usize, state: NodeId) -> bool {
        self.sets[literal.node][mode ^ usize::from(literal.is_negated)][state as usize] != literal.is_negated
    }

    fn label(&mut self) -> Result<(), Limit> {
        let is_whole = (0..self.states).all(|state| self.graph.moves(state).is_some());
        for &(node, _) in &self.formula.nodes {
            let surely = self.set(node, SURELY)?;
            let maybe = if is_whole { surely.clone() } else { self.set(node, MAYBE)? };
            self.sets.push([surely, maybe]);
        }
        Ok(())
    }

    fn set(&self, node: Node, mode: usize) -> Result<Vec<bool>, Limit> {
        let holds = |literal, state| self.holds(literal, mode, state);
        let is_open = |state| mode == MAYBE && self.graph.moves(state).is_none();
        let each = |test: &dyn Fn(NodeId) -> bool| (0..self.states).map(test).collect::<Vec<_>>();
        Ok(match node {
            Node::True => each(&|_| true),
            Node::Atom(atom) => each(&|state| self.system.valuation(state) >> atom & 1 == 1),
            Node::And(one, other) => each(&|state| holds(one, state) && holds(other, state)),
            Node::Next(then) => {
                each(&|state| is_open(state) || self.graph.leaving(state).iter().any(|edge| holds(then, edge.to)))
            }
            Node::Until(meanwhile, goal) => self.reaching(
                each(&|state| holds(goal, state) || is_open(state) && holds(meanwhile, state)),
                meanwhile,
                mode,
            ),
            Node::Always(invariant) => {
                let mut goals = each(&|state| is_open(state) && holds(invariant, state));
                self.components(invariant, mode)?.into_iter().flatten().for_each(|state| goals[state as usize] = true);
                self.reaching(goals, invariant, mode)
            }
        })
    }

    fn components(&self, invariant: Literal, mode: usize) -> Result<Vec<Vec<NodeId>>, Limit> {
        fair_components(
            self.graph,
            self.system,
            (0..self.states).filter(|&state| self.holds(invariant, mode, state)).collect(),
        )
    }

    fn reaching(&self, mut found: Vec<bool>, meanwhile: Literal, mode: usize) -> Vec<bool> {
        let mut open: Vec<NodeId> = (0..self.states).filter(|&state| found[state as usize]).collect();
        while let Some(state) = open.pop() {
            for from in self.entering.at(state).map(|edge| self.graph.edges[edge].from) {
                if self.holds(meanwhile, mode, from) && !std::mem::replace(&mut found[from as usize], true) {
                    open.push(from);
                }
            }
        }
        found
    }

    /// The claim surely holds after `path`. Goes on as far as one run can show that; None if it shows nothing.
    fn show(&self, claim: Literal, mut path: Vec<Edge>) -> Result<Option<Run>, Limit> {
        let (at, graph) = (path.last().map_or(0, |edge| edge.to), self.graph);
        let arrives = |literal| move |edge: &Edge| self.holds(literal, SURELY, edge.to);
        let then = match (self.formula.nodes[claim.node].0, claim.is_negated) {
            (Node::And(one, other), is_negated) if !self.formula.is_plain(claim) => {
                for part in if is_negated { [!one, !other] } else { [one, other] } {
                    if self.holds(part, SURELY, at)
                        && let Some(run) = self.show(part, path.clone())?
                    {
                        return Ok(Some(run));
                    }
                }
                return Ok(None);
            }
            (Node::Always(invariant), false) => {
                return Ok(Some(lasso(
                    graph,
                    self.system,
                    path,
                    &self.components(invariant, SURELY)?,
                    arrives(invariant),
                )));
            }
            (Node::Until(_, goal), false) if self.holds(goal, SURELY, at) => goal,
            (Node::Until(meanwhile, goal), false) => {
                path.extend(graph.path(at, arrives(meanwhile), arrives(goal)).expect("the label says so"));
                goal
            }
            (Node::Next(then), false) => {
                path.extend(graph.leaving(at).iter().copied().find(arrives(then)));
                then
            }
            _ => return Ok(None),
        };
        Ok(self.show(then, path.clone())?.or_else(|| Some(Run::prefix(steps(&path)))))
    }
}
