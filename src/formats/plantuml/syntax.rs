//! Statements, and the texts in them.

use std::ops::Range;

use pest::Parser;
use pest::iterators::Pair;

use super::preprocessor::Expanded;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::formats::activity::{Activity, NodeKind};

#[derive(pest_derive::Parser)]
#[grammar = "../grammars/plantuml.pest"]
#[grammar = "../grammars/plantuml-legacy.pest"]
struct Grammar;

pub(super) struct Statement<'a> {
    pair: Pair<'a, Rule>,
    pub span: Span,
}

/// Takes a statement off the front of `rest`, which is a range of the expanded text. Going one by one keeps
/// memory flat, and stops at the first label that never ends instead of searching for the end of each.
pub(super) fn next_statement<'a>(
    syntax: Rule,
    body: &'a Expanded,
    rest: &mut Range<usize>,
) -> Result<Option<Statement<'a>>> {
    let mut pairs = Grammar::parse(syntax, &body.text()[rest.clone()])
        .map_err(|error| body.span(rest.clone()).error(error.variant.message()))?;
    let Some(pair) = pairs.next().filter(|pair| pair.as_rule() != Rule::EOI) else { return Ok(None) };
    let range = rest.start + pair.as_span().start()..rest.start + pair.as_span().end();
    rest.start = range.end;
    Ok(Some(Statement { pair, span: body.span(range) }))
}

/// A statement as it stands in the file, with no macro expanded. Its parts are slices of the file's text.
pub(super) fn as_written(syntax: Rule, span: &Span) -> Option<Statement<'_>> {
    Some(Statement { pair: Grammar::parse(syntax, span.text()).ok()?.next()?, span: span.clone() })
}

pub(super) fn is_activity_line(line: &str) -> bool {
    Grammar::parse(Rule::activity_line, line).is_ok()
}

impl Statement<'_> {
    pub fn rule(&self) -> Rule {
        self.pair.as_rule()
    }

    pub fn parts(&self, rule: Rule) -> impl Iterator<Item = &str> {
        let parts = self.pair.clone().into_inner().flatten().filter(move |part| part.as_rule() == rule);
        parts.map(|part| part.clone().into_inner().next().unwrap_or(part).as_str())
    }

    /// A part that has parts of its own, such as one end of an arrow.
    pub fn part(&self, rule: Rule) -> Option<Self> {
        let pair = self.pair.clone().into_inner().find(|part| part.as_rule() == rule)?;
        Some(Self { pair, span: self.span.clone() })
    }

    pub fn has(&self, rule: Rule) -> bool {
        self.parts(rule).next().is_some()
    }

    /// The text of a part without its indentation; empty if there is no such part.
    pub fn text(&self, rule: Rule) -> String {
        let text = self.parts(rule).next().unwrap_or("").replace("\\n", "\n");
        text.trim().lines().map(str::trim).collect::<Vec<_>>().join("\n")
    }

    /// The text of the first of these parts that there is.
    pub fn first_text(&self, rules: &[Rule]) -> String {
        rules.iter().find(|&&rule| self.has(rule)).map(|&rule| self.text(rule)).unwrap_or_default()
    }

    /// An action's shape can make it a signal or an object.
    pub fn action_kind(&self) -> NodeKind<'static> {
        let mut shapes = self.parts(Rule::terminator).chain(self.parts(Rule::stereotype));
        let kind = shapes.find_map(|shape| match shape.to_lowercase().replace(' ', "").as_str() {
            ">" | "<<output>>" | "<<sendsignal>>" => Some(NodeKind::Send),
            "<" | "<<input>>" | "<<acceptevent>>" | "<<trigger>>" => Some(NodeKind::Accept),
            "<<timeevent>>" => Some(NodeKind::Timer),
            "<<object>>" | "<<objectsignal>>" => Some(NodeKind::Object),
            _ => None,
        });
        kind.unwrap_or(NodeKind::Action)
    }

    /// A line of a label that was likely meant as a statement. PlantUML, too, reads it as text.
    pub fn swallowed_line(&self) -> Option<&str> {
        let labels = [Rule::label, Rule::arrow_label].into_iter().flat_map(|rule| self.parts(rule));
        let mut later_lines = labels.flat_map(|label| label.lines().skip(1));
        later_lines.find(|line| Grammar::parse(Rule::statement_like, line).is_ok()).map(str::trim)
    }

    /// Explains a later error, since what a label swallows is missing from the blocks around it.
    pub fn missing_semicolon_hint(&self) -> Option<String> {
        let swallowed = self.swallowed_line()?;
        let label = self.pair.as_str().lines().enumerate().skip(1).take_while(|(_, line)| line.trim() != swallowed);
        let last = label.filter(|(_, line)| !line.trim().is_empty()).last().map_or(0, |(offset, _)| offset);
        let line = self.span.line() + last;
        Some(format!("line {line} does not end in `;`, so `{swallowed}` after it is read as part of its label"))
    }

    /// For the statements that are no part of the flow, which both syntaxes share.
    pub fn apply_to_diagram(&self, activity: &mut Activity<'_>) -> Result<()> {
        match self.rule() {
            Rule::title if activity.model.name.is_empty() => {
                activity.model.name = self.text(Rule::line).replace('\n', " ")
            }
            Rule::title | Rule::decoration => {}
            _ => return Err(self.refusal()),
        }
        Ok(())
    }

    /// Why a statement that has no meaning here is refused.
    fn refusal(&self) -> Diagnostic {
        let text = self.pair.as_str();
        let word = text.split_whitespace().next().unwrap_or("");
        let (message, hint) = match self.rule() {
            Rule::unclosed if text.starts_with([':', '#', '-']) => {
                ("this label never ends".to_owned(), "add `;` at the end of its last line")
            }
            Rule::unclosed => {
                (format!("`{word}` is never closed"), "the closers are `end note`, `end legend`, `</style>` and `'/`")
            }
            _ => {
                let keyword = word.split('(').next().unwrap_or(word);
                let mut error = self.span.error("this is no statement of a PlantUML activity diagram");
                if !self.span.text().contains(text) {
                    error = error.remark(format!("the preprocessor makes `{text}` of it"));
                }
                return match KEYWORDS.iter().any(|known| known.eq_ignore_ascii_case(keyword)) {
                    true => error.hint("conditions and labels go in brackets, as in `if (paid?) then (yes)`"),
                    false => error.suggest(keyword, KEYWORDS).hint("an action is written `:text;`"),
                };
            }
        };
        self.span.error(message).hint(hint)
    }
}

const KEYWORDS: [&str; 24] = [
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
    "goto",
    "label",
    "fork",
    "split",
    "partition",
    "note",
    "title",
];
