//! Writes a change into the text. Its blocks leave room for few: the word that closes a fork, and in the
//! legacy syntax a new arrow. No line of the diagram moves, so its nodes keep their ids.

use super::preprocessor;
use super::syntax::{self, Rule};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::splice::Edit;
use crate::formats::{Change, Model, Revision};
use crate::graph::{EdgeId, Element, Graph, NodeId};

pub(in crate::formats) fn revise(model: &Model, Revision { graph, changes }: &Revision) -> Result<Vec<Edit>> {
    let edit = |change: &Change| match *change {
        Change::Retyped(node) => close_fork(graph, node),
        Change::Added(Element::Edge(edge)) if super::legacy::is_legacy(model.span.text()) => arrow(model, graph, edge),
        _ => None,
    };
    let edits = changes.iter().map(edit).collect::<Option<_>>();
    edits.ok_or_else(|| Diagnostic::new("PlantUML has no way to say that here without moving other lines"))
}

/// `end fork` is a join and `end merge` a merge. Only `end split` closes a `split`.
fn close_fork(graph: &Graph, node: NodeId) -> Option<Edit> {
    let span = &graph.origin(node)?.span;
    let old = span.text().to_lowercase();
    let words = old.split([';', '<']).next()?.trim_end();
    let new = match (words.replace([' ', '\t'], "").as_str(), graph.declaration(node).name.as_str()) {
        ("endfork" | "forkend" | "endfork{and}", "Merge") => "end merge",
        ("endmerge", "Join") => "end fork",
        _ => return None,
    };
    Some(Edit::replace(span.range.start..span.range.start + words.len(), new))
}

/// From an action or a bar to the end, on a new last line.
fn arrow(model: &Model, graph: &Graph, edge: EdgeId) -> Option<Edit> {
    let (from, to) = (graph.source(edge), graph.target(edge));
    let span = &graph.origin(from).filter(|_| graph.declaration(to).name == "ActivityFinal")?.span;
    let line = preprocessor::expand(&span.source, span.range.clone()).ok()?;
    let head =
        syntax::next_statement(Rule::legacy_statement, &line, &mut (0..line.text().len())).ok()??.part(Rule::head)?;
    let written = |rule| head.text(rule).replace('\n', "\\n");
    let tail = match [Rule::code, Rule::bar_name, Rule::wording, Rule::words].into_iter().find(|&it| head.has(it))? {
        Rule::code => written(Rule::code),
        Rule::bar_name => format!("==={}===", written(Rule::bar_name)),
        rule => format!("\"{}\"", written(rule)),
    };
    let last_line = model.span.range.start + model.span.text().rfind('\n')? + 1;
    Some(Edit::insert(last_line, format!("{tail} --> (*)\n")))
}
