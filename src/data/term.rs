//! Expressions whose names are resolved and whose types fit. Truths and literals are numbers here.

use super::Rule;

#[derive(Clone, Debug)]
pub(super) enum Term {
    Constant(i64),
    /// With the number that each of its values stands for.
    Variable(usize, Vec<i64>),
    Binary(Rule, Box<[Term; 2]>),
}

impl Term {
    /// None after a division by zero, or beyond 64 bits.
    pub fn evaluate(&self, value_of: &dyn Fn(usize) -> usize) -> Option<i64> {
        let (operator, [left, right]) = match self {
            Self::Constant(number) => return Some(*number),
            Self::Variable(variable, numbers) => return Some(numbers[value_of(*variable)]),
            Self::Binary(operator, sides) => (*operator, &**sides),
        };
        let left = left.evaluate(value_of)?;
        if matches!((operator, left), (Rule::and, 0) | (Rule::or, 1)) {
            return Some(left);
        }
        let right = right.evaluate(value_of)?;
        match operator {
            Rule::add => left.checked_add(right),
            Rule::subtract => left.checked_sub(right),
            Rule::multiply => left.checked_mul(right),
            Rule::divide => left.checked_div(right),
            Rule::remainder => left.checked_rem(right),
            Rule::equal => Some((left == right).into()),
            Rule::unequal => Some((left != right).into()),
            Rule::less => Some((left < right).into()),
            Rule::at_most => Some((left <= right).into()),
            Rule::greater => Some((left > right).into()),
            Rule::at_least => Some((left >= right).into()),
            _ => Some(right),
        }
    }
}
