//! Reads an expression: precedence, names and types.

use std::ops::Range;
use std::sync::LazyLock;

use pest::iterators::Pair;
use pest::pratt_parser::{Assoc, Op, PrattParser};

use super::term::Term;
use super::{Rule, Values, Variable, parse};
use crate::diagnostic::{Diagnostic, Result};

const MAX_DEPTH: usize = 500;

static PRECEDENCE: LazyLock<PrattParser<Rule>> = LazyLock::new(|| {
    let infix = |rule| Op::infix(rule, Assoc::Left);
    PrattParser::new()
        .op(infix(Rule::or))
        .op(infix(Rule::and))
        .op(Op::prefix(Rule::not))
        .op(infix(Rule::equal) | infix(Rule::unequal))
        .op(infix(Rule::less) | infix(Rule::at_most) | infix(Rule::greater) | infix(Rule::at_least))
        .op(infix(Rule::add) | infix(Rule::subtract))
        .op(infix(Rule::multiply) | infix(Rule::divide) | infix(Rule::remainder))
        .op(Op::prefix(Rule::bang) | Op::prefix(Rule::minus))
});

/// Something that is true or false.
#[derive(Clone, Debug)]
pub struct Expression {
    term: Term,
    names: Names,
}

impl Expression {
    /// Of two variables with one name, the first is meant.
    pub fn parse(text: &str, variables: &[Variable]) -> Result<Self> {
        let whole = parse(Rule::guard, text, "an expression")?.next().expect("the grammar asks for one");
        let mut reader = Reader::new(&whole, variables);
        let Typed { term, ty, .. } = reader.expression(whole)?;
        if ty != Type::Truth {
            return Err(Diagnostic::new(format!("`{text}` is neither true nor false")).hint("compare it with a value"));
        }
        Ok(Self { term, names: reader.names })
    }

    /// Those that it reads, in order and each once.
    pub fn variables(&self) -> Vec<usize> {
        self.names.variables()
    }

    /// None if it divides by zero, or leaves 64 bits.
    pub fn evaluate(&self, value_of: impl Fn(usize) -> usize) -> Option<bool> {
        self.term.evaluate(&value_of).map(|truth| truth == 1)
    }

    pub fn holds(&self, value_of: impl Fn(usize) -> usize) -> bool {
        self.evaluate(value_of) == Some(true)
    }

    /// A text that means the same among any variables, if these have the new names there.
    pub fn renamed(&self, names: &[String]) -> String {
        self.names.replaced(names)
    }
}

/// A text, and the places in it that name a variable or a literal.
#[derive(Clone, Debug)]
pub(super) struct Names {
    text: String,
    uses: Vec<(Range<usize>, Named)>,
}

#[derive(Clone, Debug)]
enum Named {
    Variable(usize),
    Literal(String),
}

impl Names {
    pub fn variables(&self) -> Vec<usize> {
        let variable = |(_, named): &(_, Named)| if let Named::Variable(it) = named { Some(*it) } else { None };
        let mut variables: Vec<usize> = self.uses.iter().filter_map(variable).collect();
        variables.sort_unstable();
        variables.dedup();
        variables
    }

    pub fn replaced(&self, names: &[String]) -> String {
        let mut text = self.text.clone();
        for (place, named) in self.uses.iter().rev() {
            match named {
                Named::Variable(variable) => text.replace_range(place.clone(), &names[*variable]),
                Named::Literal(literal) => text.replace_range(place.clone(), &format!("\"{literal}\"")),
            }
        }
        text.trim().to_owned()
    }
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Type {
    Truth,
    Number,
    /// One of these.
    Literal(Vec<i64>),
}

impl Type {
    pub fn fits(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Literal(these), Self::Literal(those)) => these.iter().any(|it| those.contains(it)),
            _ => self == other,
        }
    }
}

pub(super) struct Typed {
    pub term: Term,
    pub ty: Type,
    depth: usize,
}

impl Typed {
    pub fn constant(number: i64, ty: Type) -> Self {
        Self { term: Term::Constant(number), ty, depth: 0 }
    }
}

/// Must be given the parts of a text from left to right.
pub(super) struct Reader<'a> {
    variables: &'a [Variable],
    /// A literal's number is its position here.
    literals: Vec<&'a str>,
    /// Where the text of `names` starts in the input.
    start: usize,
    pub names: Names,
}

impl<'a> Reader<'a> {
    pub fn new(whole: &Pair<'_, Rule>, variables: &'a [Variable]) -> Self {
        let names = Names { text: whole.as_str().to_owned(), uses: Vec::new() };
        Self { variables, literals: Vec::new(), start: whole.as_span().start(), names }
    }

    pub fn expression(&mut self, expression: Pair<'_, Rule>) -> Result<Typed> {
        PRECEDENCE
            .map_primary(|operand| self.operand(operand))
            .map_prefix(|sign, operand| match sign.as_rule() {
                Rule::minus => combine(Typed::constant(0, Type::Number), Rule::subtract, operand?, sign.as_str()),
                _ => combine(Typed::constant(0, Type::Truth), Rule::equal, operand?, sign.as_str()),
            })
            .map_infix(|left, sign, right| combine(left?, sign.as_rule(), right?, sign.as_str()))
            .parse(expression.into_inner())
    }

    pub fn operand(&mut self, operand: Pair<'_, Rule>) -> Result<Typed> {
        let text = operand.as_str();
        match operand.as_rule() {
            Rule::expression => return self.expression(operand),
            Rule::truth => return Ok(Typed::constant(text.eq_ignore_ascii_case("true").into(), Type::Truth)),
            Rule::number => {
                let number = text.parse().map_err(|_| Diagnostic::new(format!("`{text}` does not fit in 64 bits")))?;
                return Ok(Typed::constant(number, Type::Number));
            }
            _ => {}
        }
        let place = operand.as_span().start() - self.start..operand.as_span().end() - self.start;
        let name = text.strip_prefix("self.").or(text.strip_prefix("this.")).unwrap_or(text);
        if let Some(variable) = self.variables.iter().position(|variable| variable.name == name) {
            self.names.uses.push((place, Named::Variable(variable)));
            return Ok(self.variable(variable));
        }
        let last = operand.into_inner().last().map_or(text, |part| part.as_str());
        let mut literals = self.variables.iter().flat_map(|variable| match &variable.values {
            Values::Literals(literals) => literals.as_slice(),
            _ => &[],
        });
        let Some(literal) = literals.find(|literal| *literal == last) else {
            let known = self.variables.iter().map(|variable| variable.name.as_str());
            return Err(Diagnostic::new(format!("`{text}` is no variable and no literal")).suggest(text, known));
        };
        self.names.uses.push((place, Named::Literal(literal.clone())));
        let number = self.number_of(literal);
        Ok(Typed::constant(number, Type::Literal(vec![number])))
    }

    fn variable(&mut self, variable: usize) -> Typed {
        let (numbers, ty) = match &self.variables[variable].values {
            Values::Boolean => (vec![0, 1], Type::Truth),
            Values::Range(low, high) => ((*low..=*high).collect(), Type::Number),
            Values::Literals(literals) => {
                let numbers: Vec<i64> = literals.iter().map(|literal| self.number_of(literal)).collect();
                (numbers.clone(), Type::Literal(numbers))
            }
        };
        Typed { term: Term::Variable(variable, numbers), ty, depth: 0 }
    }

    fn number_of(&mut self, literal: &'a str) -> i64 {
        let known = self.literals.iter().position(|&known| known == literal);
        known.unwrap_or_else(|| {
            self.literals.push(literal);
            self.literals.len() - 1
        }) as i64
    }
}

/// `sign` is the operator as it was written.
pub(super) fn combine(left: Typed, operator: Rule, right: Typed, sign: &str) -> Result<Typed> {
    let (takes, ty) = match operator {
        Rule::and | Rule::or => (&Type::Truth, Type::Truth),
        Rule::equal | Rule::unequal => (&left.ty, Type::Truth),
        Rule::less | Rule::at_most | Rule::greater | Rule::at_least => (&Type::Number, Type::Truth),
        _ => (&Type::Number, Type::Number),
    };
    if !left.ty.fits(takes) || !right.ty.fits(takes) {
        return Err(Diagnostic::new(format!("`{sign}` is given a value of the wrong type")));
    }
    let depth = left.depth.max(right.depth) + 1;
    if depth > MAX_DEPTH {
        return Err(Diagnostic::new(format!("an expression is at most {MAX_DEPTH} operators deep")));
    }
    Ok(Typed { term: Term::Binary(operator, Box::new([left.term, right.term])), ty, depth })
}
