//! Statements, and the texts in them.

use std::ops::Range;
use std::sync::Arc;

use pest::Parser;
use pest::iterators::Pair;

use crate::diagnostic::{Diagnostic, Result, Source, Span};
use crate::formats::activity::NodeKind;

#[derive(pest_derive::Parser)]
#[grammar = "../grammars/plantuml.pest"]
struct Grammar;

pub(super) struct Statement<'a> {
    pair: Pair<'a, Rule>,
    pub span: Span,
}

/// Takes a statement off the front of `rest`. Going one by one keeps memory flat, and stops at the
/// first label that never ends instead of searching for the end of each.
pub(super) fn next_statement<'a>(source: &'a Arc<Source>, rest: &mut Range<usize>) -> Result<Option<Statement<'a>>> {
    let mut pairs = Grammar::parse(Rule::statement, &source.text()[rest.clone()])
        .map_err(|error| source.span(rest.clone()).error(error.variant.message()))?;
    let Some(pair) = pairs.next().filter(|pair| pair.as_rule() != Rule::EOI) else { return Ok(None) };
    let span = source.span(rest.start + pair.as_span().start()..rest.start + pair.as_span().end());
    rest.start = span.range.end;
    Ok(Some(Statement { pair, span }))
}

pub(super) fn is_activity_line(line: &str) -> bool {
    Grammar::parse(Rule::activity_line, line).is_ok()
}

impl Statement<'_> {
    pub fn rule(&self) -> Rule {
        self.pair.as_rule()
    }

    fn parts(&self, rule: Rule) -> impl Iterator<Item = &str> {
        let parts = self.pair.clone().into_inner().flatten().filter(move |part| part.as_rule() == rule);
        parts.map(|part| part.clone().into_inner().next().unwrap_or(part).as_str())
    }

    pub fn has(&self, rule: Rule) -> bool {
        self.parts(rule).next().is_some()
    }

    /// The text of a part without its indentation; empty if there is no such part.
    pub fn text(&self, rule: Rule) -> String {
        let text = self.parts(rule).next().unwrap_or("").replace("\\n", "\n");
        text.trim().lines().map(str::trim).collect::<Vec<_>>().join("\n")
    }

    /// An action's shape can make it a signal or an object.
    pub fn action_kind(&self) -> NodeKind<'static> {
        let mut shapes = self.parts(Rule::terminator).chain(self.parts(Rule::stereotype));
        let kind = shapes.find_map(|shape| match shape.to_lowercase().replace(' ', "").as_str() {
            ">" | "<<output>>" | "<<sendsignal>>" => Some("SendSignalAction"),
            "<" | "<<input>>" | "<<acceptevent>>" | "<<timeevent>>" | "<<trigger>>" => Some("AcceptEventAction"),
            "<<object>>" | "<<objectsignal>>" => Some("ObjectNode"),
            _ => None,
        });
        kind.map_or(NodeKind::Action, NodeKind::Other)
    }

    /// A line of a label that was likely meant as a statement. PlantUML, too, reads it as text.
    pub fn swallowed_line(&self) -> Option<&str> {
        let labels = [Rule::label, Rule::arrow_label].into_iter().flat_map(|rule| self.parts(rule));
        let mut later_lines = labels.flat_map(|label| label.lines().skip(1));
        later_lines.find(|line| Grammar::parse(Rule::statement_like, line).is_ok()).map(str::trim)
    }

    /// Why a statement that has no meaning here is refused.
    pub fn refusal(&self) -> Diagnostic {
        let text = self.span.text();
        let word = text.split_whitespace().next().unwrap_or("");
        let (message, hint) = match self.rule() {
            Rule::preprocessor => (
                format!("the preprocessor's `{word}` is not supported"),
                "expand it with `plantuml -preproc`, and check the result",
            ),
            Rule::jump => (format!("`{word}` is not supported"), "write the jump with `repeat`, `while` or `break`"),
            Rule::connector => {
                (format!("the connector `{word}` is not supported"), "write the flow in one piece, without connectors")
            }
            Rule::unclosed if text.starts_with([':', '#', '-']) => {
                ("this label never ends".to_owned(), "add `;` at the end of its last line")
            }
            Rule::unclosed => {
                (format!("`{word}` is never closed"), "the closers are `end note`, `end legend`, `</style>` and `'/`")
            }
            _ => {
                let keyword = word.split('(').next().unwrap_or(word);
                let error = self.span.error("this is no statement of a PlantUML activity diagram");
                return match KEYWORDS.iter().any(|known| known.eq_ignore_ascii_case(keyword)) {
                    true => error.hint("conditions and labels go in brackets, as in `if (paid?) then (yes)`"),
                    false => error.suggest(keyword, KEYWORDS).hint("an action is written `:text;`"),
                };
            }
        };
        self.span.error(message).hint(hint)
    }
}

const KEYWORDS: [&str; 22] = [
    "start",
    "stop",
    "end",
    "kill",
    "detach",
    "if",
    "elseif",
    "else",
    "endif",
    "switch",
    "case",
    "endswitch",
    "while",
    "endwhile",
    "repeat",
    "backward",
    "break",
    "fork",
    "split",
    "partition",
    "note",
    "title",
];
