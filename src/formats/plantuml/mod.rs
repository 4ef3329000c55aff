//! PlantUML activity diagrams.
//!
//! `preprocessor` expands macros, `syntax` reads one statement at a time, `blocks` gives it meaning, and `flow` adds to the graph.
//! `legacy` gives meaning to the older syntax.

mod blocks;
mod colours;
mod directives;
mod expression;
mod flow;
mod groups;
mod jumps;
mod legacy;
mod line_ids;
mod preprocessor;
mod revise;
mod syntax;
mod timing;
mod variables;

use std::ops::Range;
use std::sync::Arc;

use self::blocks::Builder;
pub(super) use self::colours::{clear_colours, paint};
use self::line_ids::line_id;
use self::preprocessor::Expanded;
pub(super) use self::revise::revise;
use self::syntax::Rule;
use super::activity::{Activity, Vocabulary};
use super::detect::after_keyword;
use super::{Ignored, Metamodels, Model, file_stem};
use crate::diagnostic::{Diagnostic, Result, Source, Span};
use crate::graph::Origin;

pub(super) fn read(source: &Arc<Source>, metamodels: Metamodels<'_>) -> Result<Vec<Model>> {
    colours::read_uncoloured(source, |source| read_diagrams(source, metamodels))
}

fn read_diagrams(source: &Arc<Source>, metamodels: Metamodels<'_>) -> Result<Vec<Model>> {
    let vocabulary = Vocabulary::new(metamodels)?;
    let (mut models, mut skipped) = (Vec::new(), Vec::new());
    for diagram in diagrams(source)? {
        match diagram.read(&vocabulary)? {
            Some(model) => models.push(model),
            None => skipped.push(diagram.opening),
        }
    }
    let Some(first) = models.first_mut() else {
        let error = Diagnostic::new("this file has no activity diagram").other_kind();
        return Err(error.at(skipped.pop()).hint("an activity diagram has steps such as `start`, `:pay;` and `stop`"));
    };
    let message = "this is no activity diagram, and is not checked";
    first.ignored.extend(skipped.into_iter().map(|span| Ignored::new(&line_id(&span), span, message)));
    Ok(models)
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
        let span = self.opening.source.span(self.opening.range.start..self.closing.range.end);
        let origin = Origin { id: line_id(&span).into(), span };
        let activity = || Activity::new(vocabulary, name.trim().trim_matches('"'), origin.clone());
        let looks_like_one = |text: &str| legacy::is_legacy(text) || text.lines().any(syntax::is_activity_line);
        let expanded = match preprocessor::expand(&self.opening.source, self.body()) {
            Ok(expanded) => expanded,
            Err(error) if looks_like_one(&self.opening.source.text()[self.body()]) => return Err(error),
            Err(_) => return Ok(None),
        };
        let body = expanded.text();
        let mut model = match self.build(activity(), &expanded) {
            Ok(model) => model,
            Err(_) if legacy::is_legacy(body) => legacy::read(activity(), &expanded)?,
            // `@startuml` does not tell a broken activity diagram from a sound class diagram; its lines do.
            Err(error) if looks_like_one(body) => return Err(error),
            Err(_) => return Ok(None),
        };
        model.ignored.extend(expanded.misspelt_directives());
        model.ignored.splice(..0, expanded.ignored);
        if model.name.is_empty() {
            model.name = file_stem(&self.opening.source);
        }
        Ok(Some(model).filter(|model| model.graph.node_count() > 0))
    }

    /// Reads the current syntax.
    fn build(&self, activity: Activity<'_>, body: &Expanded) -> Result<Model> {
        let (mut builder, mut rest, mut hint) = (Builder::new(activity), 0..body.text().len(), None);
        let explained = |error, hint: &Option<String>| hint.iter().fold(error, Diagnostic::hint);
        while let Some(statement) = syntax::next_statement(Rule::statement, body, &mut rest)? {
            builder.add(&statement).map_err(|error| explained(error, &hint))?;
            hint = statement.missing_semicolon_hint().or(hint);
        }
        builder.finish(&self.closing, body).map_err(|error| explained(error, &hint))
    }
}
