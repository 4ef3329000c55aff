//! The pest parser, and its errors in the language's own terms.

use pest::Parser;
use pest::error::{ErrorVariant, InputLocation};

use super::{Script, first_word};
use crate::diagnostic::Result;

#[derive(pest_derive::Parser)]
#[grammar = "../grammars/mwb.pest"]
struct Mwb;

pub type Token<'a> = pest::iterators::Pair<'a, Rule>;
pub type Tokens<'a> = std::iter::Peekable<pest::iterators::Pairs<'a, Rule>>;

impl Script {
    /// `text` is a slice of this script's.
    pub(super) fn parse<'a>(&self, rule: Rule, text: &'a str) -> Result<Tokens<'a>> {
        self.check_nesting(text)?;
        Mwb::parse(rule, text).map(Iterator::peekable).map_err(|error| {
            let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
            let rest = text[at..].trim_start();
            let found = rest.chars().next().map(|next| &rest[..first_word(rest).len().max(next.len_utf8())]);
            let diagnostic = match found {
                Some(found) => self.error(found, format!("syntax error at `{found}`")),
                None => self.error(&text[text.trim_end().len()..], "the command ends too soon"),
            };
            match error.variant {
                ErrorVariant::ParsingError { positives, .. } => diagnostic.hint(expectation(&positives, rest)),
                ErrorVariant::CustomError { message } => diagnostic.remark(message),
            }
        })
    }
}

fn expectation(rules: &[Rule], found: &str) -> String {
    if found.starts_with('!') {
        return "there is no replication: write a recursive agent, such as `agent R(a) = a.(P | R(a))`".to_owned();
    }
    let mut expected = Vec::new();
    for rule in rules {
        let words = match rule {
            Rule::names => "a name, which begins in lower case and is not `t`",
            Rule::equals => "`=`",
            Rule::close => "`)`",
            Rule::plus => "`+`",
            Rule::bar => "`|`",
            Rule::and => "`&`",
            Rule::EOI => "the end of the command",
            Rule::definition => "the agent's name",
            Rule::word | Rule::sent => "a name",
            Rule::agent | Rule::nil => "an agent",
            Rule::term | Rule::formula | Rule::not => "a formula",
            _ => continue,
        };
        expected.extend((!expected.contains(&words)).then_some(words));
    }
    format!("expected {}", expected.join(", or "))
}

/// The list of names that comes next, if one does.
pub fn names<'a>(tokens: &mut Tokens<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    let list = tokens.next_if(|token| token.as_rule() == Rule::names);
    list.into_iter().flat_map(|list| list.as_str().split(',')).map(str::trim_ascii)
}
