//! Formulas over a few basic operators, with equal subformulas shared.

use rustc_hash::FxHashMap;

use super::Valuation;

/// The atom that holds in every state but those within a step.
pub const SETTLED: usize = 0;
/// Atoms are numbered from 1 to this.
pub const MAX_ATOMS: usize = Valuation::BITS as usize - 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logic {
    Linear,
    Branching,
}

/// A node, or its negation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Literal {
    pub node: usize,
    pub is_negated: bool,
}

impl std::ops::Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self { is_negated: !self.is_negated, ..self }
    }
}

/// In a branching formula, each temporal operator speaks of some run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    True,
    Atom(usize),
    And(Literal, Literal),
    Next(Literal),
    Until(Literal, Literal),
    /// Only in branching formulas.
    Always(Literal),
}

#[derive(Clone, Debug)]
pub struct Formula {
    /// Each after its parts, and with whether it is free of temporal operators.
    pub(super) nodes: Vec<(Node, bool)>,
    numbers: FxHashMap<Node, usize>,
    pub(super) whole: Literal,
    pub(super) logic: Logic,
    counts_steps: bool,
}

/// It always holds.
impl Default for Formula {
    fn default() -> Self {
        let (nodes, numbers) = (vec![(Node::True, true)], FxHashMap::default());
        Self { nodes, numbers, whole: Self::TRUE, logic: Logic::Linear, counts_steps: false }
    }
}

impl Formula {
    pub(super) const TRUE: Literal = Literal { node: 0, is_negated: false };

    pub fn logic(&self) -> Logic {
        self.logic
    }

    /// Whether it has an `X`, and so can tell if a step comes sooner or later.
    pub fn counts_steps(&self) -> bool {
        self.counts_steps
    }

    /// For a system that begins by choosing among several starts: it holds in all of them, or else in one.
    pub fn at_starts(&self, all: bool) -> Self {
        let mut this = self.clone();
        this.whole = if all { !this.until(!Self::TRUE, !self.whole) } else { this.until(!Self::TRUE, self.whole) };
        this
    }

    /// For a formula with no temporal operator.
    pub fn holds_in(&self, valuation: Valuation) -> bool {
        self.values(valuation)[self.whole.node] != self.whole.is_negated
    }

    pub(super) fn is_plain(&self, literal: Literal) -> bool {
        self.nodes[literal.node].1
    }

    /// By node. Only those that are plain mean anything.
    pub(super) fn values(&self, valuation: Valuation) -> Vec<bool> {
        let mut values = Vec::<bool>::with_capacity(self.nodes.len());
        for &(node, _) in &self.nodes {
            let value = |literal: Literal| values[literal.node] != literal.is_negated;
            values.push(match node {
                Node::Atom(atom) => valuation >> atom & 1 == 1,
                Node::And(one, other) => value(one) && value(other),
                _ => true,
            });
        }
        values
    }

    fn add(&mut self, node: Node) -> Literal {
        let is_plain = match node {
            Node::True | Node::Atom(_) => true,
            Node::And(one, other) => self.is_plain(one) && self.is_plain(other),
            _ => false,
        };
        let number = *self.numbers.entry(node).or_insert_with(|| {
            self.nodes.push((node, is_plain));
            self.nodes.len() - 1
        });
        Literal { node: number, is_negated: false }
    }

    pub(super) fn atom(&mut self, atom: usize) -> Literal {
        self.add(Node::Atom(atom))
    }

    pub(super) fn and(&mut self, one: Literal, other: Literal) -> Literal {
        self.add(Node::And(one, other))
    }

    pub(super) fn or(&mut self, one: Literal, other: Literal) -> Literal {
        !self.and(!one, !other)
    }

    /// It is settled here, and this holds.
    fn seen(&mut self, literal: Literal) -> Literal {
        let settled = self.atom(SETTLED);
        self.and(settled, literal)
    }

    pub(super) fn until(&mut self, meanwhile: Literal, goal: Literal) -> Literal {
        let (meanwhile, goal) = (!self.seen(!meanwhile), self.seen(goal));
        self.add(Node::Until(meanwhile, goal))
    }

    pub(super) fn eventually(&mut self, goal: Literal) -> Literal {
        self.until(Self::TRUE, goal)
    }

    pub(super) fn next(&mut self, then: Literal) -> Literal {
        self.counts_steps = true;
        let soon = self.until(!Self::TRUE, then);
        self.add(Node::Next(soon))
    }

    pub(super) fn always_on_some_run(&mut self, invariant: Literal) -> Literal {
        let invariant = !self.seen(!invariant);
        self.add(Node::Always(invariant))
    }
}
