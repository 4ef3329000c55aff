//! Colours in a PlantUML text. `spots` finds where they can go, and `notes` writes and removes them.
//!
//! The reader never sees them, so they change no name, id or verdict.

mod legacy;
mod notes;
mod spots;

use std::collections::BTreeMap;
use std::sync::Arc;

use super::syntax::{self, Rule};
use crate::diagnostic::{Result, Source, Span};
use crate::formats::editors::{Mark, Marks, Painting};
use crate::formats::splice::edited;
use crate::formats::{Edit, Model};
use crate::graph::{Element, Metamodel};

/// Reads a text as it was before it was coloured. The places in the models are those of the text as it is.
pub fn read_uncoloured(source: &Arc<Source>, read: impl Fn(&Arc<Source>) -> Result<Vec<Model>>) -> Result<Vec<Model>> {
    let clearing = notes::clear(source.text(), |_| true);
    if clearing.is_empty() {
        return read(source);
    }
    let cleared = edited(source, &clearing);
    // The end of each edit, in the cleared text and in the coloured one.
    let mut ends = vec![(0, 0)];
    for edit in &clearing {
        let (in_cleared, in_source) = ends[ends.len() - 1];
        ends.push((in_cleared + edit.range.start - in_source + edit.text.len(), edit.range.end));
    }
    let offset = |at: usize| {
        let (in_cleared, in_source) = ends[ends.partition_point(|&(end, _)| end <= at) - 1];
        in_source + at - in_cleared
    };
    let relocate = |span: &mut Span| {
        if Arc::ptr_eq(&span.source, &cleared) {
            // A statement ends before the note on its line.
            let end = offset(span.range.end);
            *span = source.span(offset(span.range.start)..notes::without_last_note(&source.text()[..end]).len());
        }
    };
    let mut models = read(&cleared)?;
    for model in &mut models {
        relocate(&mut model.span);
        model.ignored.iter_mut().for_each(|ignored| relocate(&mut ignored.span));
        for element in model.graph.elements().collect::<Vec<_>>() {
            let Some(mut origin) = model.graph.origin(element).cloned() else { continue };
            relocate(&mut origin.span);
            model.graph.set_origin(element, origin);
        }
    }
    Ok(models)
}

/// For an included file, whose places no model keeps.
pub(super) fn uncoloured(source: &Arc<Source>) -> Arc<Source> {
    edited(source, &notes::clear(source.text(), |_| true))
}

pub fn clear_colours(source: &Source, marks: &Marks) -> Vec<Edit> {
    notes::clear(source.text(), |line_start| !marks.spares_text_at(line_start))
}

/// An element that a statement stands for or implies.
struct Member<'a, 'm> {
    name: &'a str,
    is_node: bool,
    mark: Option<&'m Mark>,
}

/// What is to be written into one statement for one mark. With no edits, it gets only a note.
struct Spot<'m> {
    mark: &'m Mark,
    start: usize,
    edits: Vec<Edit>,
}

/// The diagrams that `marks` are for must have been cleared.
pub fn paint<'m>(source: &Arc<Source>, metamodel: &Arc<Metamodel>, marks: &'m Marks) -> Result<Painting<'m>> {
    let mut found = Vec::new();
    for model in super::read(source, &|_| Ok(Arc::clone(metamodel)))? {
        let mut statements: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for element in model.graph.elements() {
            let Some(origin) = model.graph.origin(element) else { continue };
            // The end of the text is a node, but `@enduml` is no statement.
            if Arc::ptr_eq(&origin.span.source, source) && origin.span.range.end < model.span.range.end {
                let (name, is_node) = (model.graph.text(element, "name"), matches!(element, Element::Node(_)));
                let members = statements.entry((origin.span.range.start, origin.span.range.end)).or_default();
                members.push(Member { name, is_node, mark: marks.of(&origin.id) });
            }
        }
        let mut actions = legacy::Actions::default();
        for ((start, end), members) in statements {
            let span = source.span(start..end);
            let parse = |syntax| syntax::as_written(syntax, &span);
            match parse(Rule::legacy_statement).filter(|statement| statement.rule() == Rule::link) {
                Some(link) => found.extend(actions.spots(&link, &members)),
                None => found.extend(parse(Rule::statement).and_then(|statement| spots::spot(&statement, &members))),
            }
        }
    }
    Ok(notes::write(source.text(), found))
}
