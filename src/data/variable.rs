//! Variables and their declarations.

use super::{Expression, Rule, parse};
use crate::diagnostic::{Diagnostic, Result};

pub const MAX_VALUES: usize = 1_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    pub name: String,
    pub values: Values,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Values {
    /// `false`, and then `true`.
    Boolean,
    /// Both ends are in it.
    Range(i64, i64),
    Literals(Vec<String>),
}

impl Values {
    /// From `bool`, `0..3` or `{red, green}`.
    pub fn parse(text: &str) -> Result<Self> {
        let hint = "write `bool`, a range such as `0..3`, or literals such as `{red, green}`";
        let mut pairs = parse(Rule::values, text, "a set of values").map_err(|error| error.hint(hint))?;
        let kind = pairs.next().expect("the grammar asks for one kind");
        let parts: Vec<String> = kind.clone().into_inner().map(|part| part.as_str().to_owned()).collect();
        let too_many = || {
            Diagnostic::new(format!("a variable has at most {MAX_VALUES} values, and `{text}` has more"))
                .hint("keep only the values that the guards tell apart")
        };
        match kind.as_rule() {
            Rule::boolean => Ok(Self::Boolean),
            Rule::range => match (parts[0].parse::<i64>(), parts[1].parse::<i64>()) {
                (Ok(low), Ok(high)) if low > high => {
                    Err(Diagnostic::new(format!("the range `{text}` is empty")).hint("put the lower bound first"))
                }
                (Ok(low), Ok(high)) if low.abs_diff(high) < MAX_VALUES as u64 => Ok(Self::Range(low, high)),
                _ => Err(too_many()),
            },
            _ if parts.len() > MAX_VALUES => Err(too_many()),
            _ => match (0..parts.len()).find(|&at| parts[..at].contains(&parts[at])) {
                Some(at) => Err(Diagnostic::new(format!("`{}` is in `{text}` twice", parts[at])).hint("remove one")),
                None => Ok(Self::Literals(parts)),
            },
        }
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Boolean => 2,
            Self::Range(low, high) => low.abs_diff(*high) as usize + 1,
            Self::Literals(literals) => literals.len(),
        }
    }

    /// As a guard would write it.
    pub fn text(&self, value: usize) -> String {
        match self {
            Self::Boolean => (value == 1).to_string(),
            Self::Range(low, _) => (low + value as i64).to_string(),
            Self::Literals(literals) => literals[value].clone(),
        }
    }
}

impl Variable {
    pub fn new(name: &str, values: &str) -> Result<Self> {
        let variable = Self { name: name.to_owned(), values: Values::parse(values)? };
        let flag = [Self { values: Values::Boolean, ..variable.clone() }];
        let is_one_word = parse(Rule::name, name, "a name").is_ok_and(|word| word.as_str() == name);
        if !is_one_word || !Expression::parse(name, &flag).is_ok_and(|it| it.variables() == [0]) {
            return Err(Diagnostic::new(format!("`{name}` cannot be the name of a variable"))
                .hint("use letters, digits and `_`, and no word of the guard language"));
        }
        Ok(variable)
    }

    /// Without the number that tells it from its namesakes.
    pub fn written_name(&self) -> &str {
        self.name.split('@').next().unwrap_or(&self.name)
    }

    /// The value that a constant such as `2` or `red` stands for.
    pub fn value(&self, text: &str) -> Result<usize> {
        let test = Expression::parse(&format!("{} == ({text})", self.name), std::slice::from_ref(self));
        let fitting: Vec<usize> =
            (0..self.values.count()).filter(|&value| test.as_ref().is_ok_and(|test| test.holds(|_| value))).collect();
        match fitting[..] {
            [value] => Ok(value),
            _ => {
                let [first, last] = [0, self.values.count() - 1].map(|value| self.values.text(value));
                Err(Diagnostic::new(format!("`{text}` is no value of `{}`", self.written_name()))
                    .hint(format!("its values go from `{first}` to `{last}`")))
            }
        }
    }
}

/// A text such as `tries: 0..3 = 0`.
pub struct Declaration<'a> {
    pub variable: Variable,
    pub values: &'a str,
    /// Empty if it may start with any value.
    pub initial: &'a str,
}

impl<'a> Declaration<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let parts = parse(Rule::declaration, text, "a declaration")
            .map_err(|error| error.hint("write it as in `tries: 0..3 = 0`, or `paid: bool` for any value"))?;
        let parts: Vec<&str> = parts.map(|part| part.as_str().trim()).collect();
        let (values, initial) = (parts[1], parts[2]);
        let variable = Variable::new(parts[0], values)?;
        if !initial.is_empty() {
            variable.value(initial)?;
        }
        Ok(Self { variable, values, initial })
    }
}
