//! Formulas as trees with negation at the atoms alone, and the forms in which other checkers can be asked about them.

use super::formula::{Literal, Node};
use super::{Formula, Logic};

/// `<->` doubles its parts, so a short formula can be a large tree.
const MAX_NODES: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    And,
    Or,
    Next,
    Always,
    Eventually,
    Until,
    Release,
}

/// The runs that a temporal operator speaks of. In a linear formula it has none of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Path {
    All,
    Some,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Term<A> {
    Constant(bool),
    /// With whether it holds.
    Atom(A, bool),
    Compound(Operator, Option<Path>, Vec<Self>),
}

/// A term whose truth decides a formula.
#[derive(Clone, Debug)]
pub struct Form<A> {
    pub term: Term<A>,
    pub logic: Logic,
    /// Only fair runs count. A branching term never needs this.
    pub is_fair: bool,
    /// The formula holds if the term fails.
    pub is_inverted: bool,
    /// If it fails, one run shows that.
    pub has_counterexample: bool,
}

impl<A: Clone + PartialEq> std::ops::Not for Term<A> {
    type Output = Self;

    fn not(self) -> Self {
        use Operator::*;
        match self {
            Self::Constant(value) => Self::Constant(!value),
            Self::Atom(atom, holds) => Self::Atom(atom, !holds),
            Self::Compound(operator, path, parts) => {
                let duals =
                    [(And, Or), (Always, Eventually), (Until, Release)].into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
                let dual = duals.filter(|pair| pair.0 == operator).fold(Next, |_, pair| pair.1);
                let path = path.map(|path| if path == Path::All { Path::Some } else { Path::All });
                Self::Compound(dual, path, parts.into_iter().map(Self::not).collect())
            }
        }
    }
}

impl<A: Clone + PartialEq> Term<A> {
    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut kept = Vec::new();
        for part in parts {
            match part {
                Self::Constant(true) => {}
                Self::Constant(false) => return part,
                Self::Compound(Operator::And, _, inner) => kept.extend(inner),
                _ => kept.push(part),
            }
        }
        kept.dedup();
        if kept.len() > 1 {
            Self::Compound(Operator::And, None, kept)
        } else {
            kept.pop().unwrap_or(Self::Constant(true))
        }
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        !Self::all(parts.into_iter().map(|part| !part))
    }

    /// `atoms` begins with what it means to be settled. None if the tree would be too large.
    pub fn of(formula: &Formula, atoms: &[Self]) -> Option<Self> {
        Self::of_part(formula, formula.whole, atoms, &mut (0..MAX_NODES))
    }

    fn of_part(
        formula: &Formula,
        literal: Literal,
        atoms: &[Self],
        budget: &mut std::ops::Range<usize>,
    ) -> Option<Self> {
        budget.next()?;
        let (mut part, path) = (
            |part| Self::of_part(formula, part, atoms, budget),
            (formula.logic == Logic::Branching).then_some(Path::Some),
        );
        let unary = |operator, only| {
            if let Self::Constant(_) = only { only } else { Self::Compound(operator, path, vec![only]) }
        };
        let term = match formula.nodes[literal.node].0 {
            Node::True => Self::Constant(true),
            Node::Atom(atom) => atoms[atom].clone(),
            Node::And(one, other) => Self::all([part(one)?, part(other)?]),
            Node::Next(then) => unary(Operator::Next, part(then)?),
            Node::Always(invariant) => unary(Operator::Always, part(invariant)?),
            Node::Until(meanwhile, goal) => match (part(meanwhile)?, part(goal)?) {
                (Self::Constant(false), goal) | (_, goal @ Self::Constant(_)) => goal,
                (Self::Constant(true), goal) => unary(Operator::Eventually, goal),
                (meanwhile, goal) => Self::Compound(Operator::Until, path, vec![meanwhile, goal]),
            },
        };
        Some(if literal.is_negated { !term } else { term })
    }

    fn has(&self, test: fn(Operator, Option<Path>) -> bool) -> bool {
        matches!(self, Self::Compound(operator, path, parts) if test(*operator, *path) || parts.iter().any(|part| part.has(test)))
    }

    pub fn is_temporal(&self) -> bool {
        self.has(|operator, _| !matches!(operator, Operator::And | Operator::Or))
    }

    /// Any run can go on fairly, so fairness matters only where a run must go on for ever to show something.
    fn needs_fairness(&self) -> bool {
        self.has(|operator, path| match operator {
            Operator::Eventually | Operator::Until => path != Some(Path::Some),
            Operator::Always | Operator::Release => path == Some(Path::Some),
            _ => false,
        })
    }

    /// Whether it says the same in both logics, since the state at hand always tells what is asked of the runs from there.
    fn is_common(&self) -> bool {
        let Self::Compound(operator, path, parts) = self else { return true };
        let temporal = parts.iter().filter(|part| part.is_temporal()).count();
        (*path != Some(Path::Some) && parts.iter().all(Self::is_common))
            && match operator {
                Operator::And | Operator::Next | Operator::Always => true,
                Operator::Or => temporal < 2,
                Operator::Eventually | Operator::Until => temporal == 0,
                Operator::Release => !parts[0].is_temporal(),
            }
    }

    fn along(&self, path: Option<Path>) -> Self {
        let Self::Compound(operator, _, parts) = self else { return self.clone() };
        let own = path.filter(|_| !matches!(operator, Operator::And | Operator::Or));
        Self::Compound(*operator, own, parts.iter().map(|part| part.along(path)).collect())
    }

    /// The linear one first. Where `is_timed`, a state of the other checker knows more than ours, so they branch differently.
    pub fn forms(&self, logic: Logic, is_fair: bool, is_timed: bool) -> Vec<Form<A>> {
        let universal = match logic {
            Logic::Linear => Some((self.clone(), false)),
            Logic::Branching => {
                [(self.clone(), false), (!self.clone(), true)].into_iter().find(|(term, _)| term.is_common())
            }
        };
        let branching = match logic {
            Logic::Linear => self.is_common().then(|| self.along(Some(Path::All))),
            Logic::Branching => (!is_timed || universal.is_some()).then(|| self.clone()),
        };
        let has_counterexample = self.is_common();
        let linear = universal.map(|(term, is_inverted)| {
            let is_fair = is_fair && term.needs_fairness();
            Form { term: term.along(None), logic: Logic::Linear, is_fair, is_inverted, has_counterexample: true }
        });
        let branching = branching.filter(|term| !is_fair || !term.needs_fairness());
        let branching = branching.map(|term| Form {
            term,
            logic: Logic::Branching,
            is_fair: false,
            is_inverted: false,
            has_counterexample,
        });
        linear.into_iter().chain(branching).collect()
    }
}
