//! PlantUML activity diagrams, in the current (not the legacy) syntax.
//!
//! `syntax` reads one statement at a time, `blocks` gives it meaning, and `flow` adds to the graph.

mod blocks;
mod flow;
mod syntax;

use std::ops::Range;
use std::sync::Arc;

use self::blocks::Builder;
use super::activity::{Activity, Vocabulary};
use super::detect::after_keyword;
use super::{Ignored, Metamodels, Model, file_stem};
use crate::diagnostic::{Diagnostic, Result, Source, Span};
use crate::graph::Origin;

pub(super) fn read(source: &Arc<Source>, metamodels: Metamodels<'_>) -> Result<Vec<Model>> {
    let vocabulary = Vocabulary::new(metamodels)?;
    let (mut models, mut skipped) = (Vec::new(), Vec::new());
    for diagram in diagrams(source)? {
        match diagram.read(&vocabulary)? {
            Some(model) => models.push(model),
            None => skipped.push(diagram.opening),
        }
    }
    let Some(first) = models.first_mut() else {
        let error = Diagnostic::new("this file has no activity diagram");
        return Err(error.at(skipped.pop()).hint("an activity diagram has steps such as `start`, `:pay;` and `stop`"));
    };
    let message = "this is no activity diagram, and is not checked";
    first.ignored.extend(skipped.into_iter().map(|span| Ignored::new(&line_id(&span), span, message)));
    Ok(models)
}

/// PlantUML has no ids, so an element is known by its line.
fn line_id(span: &Span) -> String {
    format!("L{}", span.line())
}

/// The lines `@startuml` and `@enduml`, or those of another kind such as `@startmindmap`.
struct Diagram {
    opening: Span,
    closing: Span,
}

/// The text outside diagrams is free, as it is to PlantUML.
fn diagrams(source: &Arc<Source>) -> Result<Vec<Diagram>> {
    let (mut diagrams, mut open, mut offset) = (Vec::new(), None, 0);
    for line in source.text().split_inclusive('\n') {
        let span = || source.span(offset..offset + line.trim_end().len());
        if after_keyword(line, "@start").is_some() {
            if open.is_some() {
                break;
            }
            open = Some(span());
        } else if let Some(kind) = after_keyword(line, "@end") {
            let closes = |opening: &mut Span| {
                after_keyword(opening.text(), "@startuml").is_some() == after_keyword(kind, "uml").is_some()
            };
            diagrams.extend(open.take_if(closes).map(|opening| Diagram { opening, closing: span() }));
        }
        offset += line.len();
    }
    match open {
        Some(opening) => Err(opening.error("this diagram never ends").hint("add `@enduml` after its last line")),
        None => Ok(diagrams),
    }
}

impl Diagram {
    fn body(&self) -> Range<usize> {
        self.opening.range.end..self.closing.range.start
    }

    /// None if it is empty or of another kind.
    fn read(&self, vocabulary: &Vocabulary) -> Result<Option<Model>> {
        let Some(name) = after_keyword(self.opening.text(), "@startuml") else { return Ok(None) };
        let error = match self.build(name.trim().trim_matches('"'), vocabulary) {
            Ok(model) => return Ok(Some(model).filter(|model| model.graph.node_count() > 0)),
            Err(error) => error,
        };
        // `@startuml` does not tell a broken activity diagram from a sound class diagram; its lines do.
        let body = self.opening.source.span(self.body());
        if let Some(at) = legacy_terminal(body.text()) {
            let start = body.range.start + at;
            return Err(body
                .source
                .span(start..start + "(*)".len())
                .error("this is PlantUML's legacy activity syntax, which regraft does not read")
                .hint("write `start`, `:pay;` and `stop` in place of `(*) --> \"pay\"` and `--> (*)`"));
        }
        if body.text().lines().any(syntax::is_activity_line) { Err(error) } else { Ok(None) }
    }

    fn build(&self, name: &str, vocabulary: &Vocabulary) -> Result<Model> {
        let source = &self.opening.source;
        let span = source.span(self.opening.range.start..self.closing.range.end);
        let activity = Activity::new(vocabulary, name, Origin { id: line_id(&span).into(), span });
        let (mut builder, mut rest) = (Builder::new(activity), self.body());
        while let Some(statement) = syntax::next_statement(source, &mut rest)? {
            builder.add(&statement)?;
        }
        let mut model = builder.finish(&self.closing)?;
        if model.name.is_empty() {
            model.name = file_stem(source);
        }
        Ok(model)
    }
}

/// Where the legacy syntax's `(*)` first stands at an end of an arrow.
fn legacy_terminal(text: &str) -> Option<usize> {
    text.match_indices("(*").map(|(at, _)| at).find(|&at| {
        let after = text[at..].strip_prefix("(*)").or_else(|| text[at..].strip_prefix("(*top)"));
        after.is_some_and(|after| after.trim_start().starts_with('-') || text[..at].trim_end().ends_with("->"))
    })
}
