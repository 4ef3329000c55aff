//! Variables with few values, and the one language of guards and assignments over them.
//!
//! A variable is known by its position in the list that a text was parsed with, and a value by its position
//! among that variable's values.

mod expression;
mod prose;
mod term;
mod update;
mod variable;

use pest::Parser;
use pest::error::InputLocation;
use pest::iterators::Pairs;

pub use expression::Expression;
pub use prose::{assigned, mentioned, outcome};
pub use update::{Update, Valuation};
pub use variable::{Declaration, MAX_VALUES, Values, Variable};

use crate::diagnostic::{Diagnostic, Result};

const MAX_BRACKETS: usize = 40;

#[derive(pest_derive::Parser)]
#[grammar = "../grammars/data.pest"]
struct Grammar;

/// `what` names the kind of text, for the message.
fn parse<'a>(rule: Rule, text: &'a str, what: &str) -> Result<Pairs<'a, Rule>> {
    let mut depths = text.chars().scan(0_usize, |depth, it| {
        *depth = (*depth + usize::from(it == '(')).saturating_sub(usize::from(it == ')'));
        Some(*depth)
    });
    if depths.any(|depth| depth > MAX_BRACKETS) {
        return Err(Diagnostic::new(format!("brackets nest at most {MAX_BRACKETS} deep in {what}")));
    }
    Grammar::parse(rule, text).map_err(|error| {
        let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
        Diagnostic::new(match text[at..].trim() {
            rest if rest.is_empty() || at == 0 => format!("`{text}` is not {what}"),
            rest => format!("`{text}` is not {what}, from `{rest}` on"),
        })
    })
}
