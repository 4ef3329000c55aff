//! Assignments, which are made one after the other.

use std::collections::{BTreeMap, BTreeSet};

use pest::iterators::Pair;

use super::expression::{Names, Reader, Type, Typed, combine};
use super::term::Term;
use super::{Rule, Variable, parse};
use crate::diagnostic::{Diagnostic, Result};

/// The values of some variables.
pub type Valuation = BTreeMap<usize, usize>;

#[derive(Clone, Debug, Default)]
pub struct Update {
    assignments: Vec<Assignment>,
}

#[derive(Clone, Debug)]
struct Assignment {
    target: usize,
    /// What each value of the target stands for.
    numbers: Vec<i64>,
    /// None for any value.
    term: Option<Term>,
    names: Names,
}

impl Update {
    pub fn parse(text: &str, variables: &[Variable]) -> Result<Self> {
        let parts = parse(Rule::update, text, "an assignment")?.filter(|part| part.as_rule() == Rule::assignment);
        Ok(Self { assignments: parts.map(|part| Assignment::read(part, variables)).collect::<Result<_>>()? })
    }

    /// Those that it reads or writes.
    pub fn variables(&self) -> BTreeSet<usize> {
        self.assignments.iter().flat_map(|assignment| assignment.names.variables()).collect()
    }

    pub fn targets(&self) -> BTreeSet<usize> {
        self.assignments.iter().map(|assignment| assignment.target).collect()
    }

    /// At most how many results it has.
    pub fn choices(&self) -> usize {
        let free = self.assignments.iter().filter(|assignment| assignment.term.is_none());
        free.fold(1, |product, assignment| product.saturating_mul(assignment.numbers.len()))
    }

    /// `before` must have all of its variables. An error is the variable that would leave its values.
    pub fn results(&self, before: &Valuation) -> BTreeSet<Result<Valuation, usize>> {
        self.assignments.iter().fold(BTreeSet::from([Ok(before.clone())]), |results, assignment| {
            let go_on = |result| match result {
                Ok(values) => assignment.results(&values),
                failed => vec![failed],
            };
            results.into_iter().flat_map(go_on).collect()
        })
    }

    /// A text that means the same among any variables, if these have the new names there.
    pub fn renamed(&self, names: &[String]) -> String {
        self.assignments.iter().map(|assignment| assignment.names.replaced(names)).collect::<Vec<_>>().join("; ")
    }
}

impl Assignment {
    fn read(whole: Pair<'_, Rule>, variables: &[Variable]) -> Result<Self> {
        let (mut reader, text) = (Reader::new(&whole, variables), whole.as_str().trim());
        let parts: Vec<_> = whole.into_inner().collect();
        let old = reader.operand(parts[0].clone())?;
        let (Term::Variable(target, numbers), ty) = (old.term.clone(), old.ty.clone()) else {
            return Err(Diagnostic::new(format!("`{}` is no variable", parts[0].as_str())));
        };
        let last = &parts[parts.len() - 1];
        let operand = match last.as_rule() {
            Rule::expression => reader.expression(last.clone())?,
            _ => Typed::constant(1, Type::Number),
        };
        let new = match parts[1].as_rule() {
            Rule::any => None,
            Rule::up | Rule::raise => Some(combine(old, Rule::add, operand, parts[1].as_str())?),
            Rule::down | Rule::lower => Some(combine(old, Rule::subtract, operand, parts[1].as_str())?),
            _ => Some(operand),
        };
        if new.as_ref().is_some_and(|new| !new.ty.fits(&ty)) {
            return Err(Diagnostic::new(format!("`{text}` assigns a value of the wrong type")));
        }
        Ok(Self { target, numbers, term: new.map(|new| new.term), names: reader.names })
    }

    fn results(&self, before: &Valuation) -> Vec<Result<Valuation, usize>> {
        let with = |value| {
            let mut after = before.clone();
            after.insert(self.target, value);
            after
        };
        let Some(term) = &self.term else { return (0..self.numbers.len()).map(with).map(Ok).collect() };
        let number = term.evaluate(&|variable| before[&variable]);
        vec![self.numbers.iter().position(|&it| Some(it) == number).map(with).ok_or(self.target)]
    }
}
