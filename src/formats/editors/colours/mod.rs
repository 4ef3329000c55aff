//! Colours the shapes in an editor's XML, and takes the colours off again.
//!
//! Each coloured shape gets a note of what was written and what was there before. So clearing gives back
//! the very bytes, and leaves alone a colour that the user has changed since.

mod enterprise_architect;
mod magic_draw;
mod note;
mod papyrus;

use std::ops::Range;

use self::note::{Change, Note};
use super::marks::{Marks, Painting, Rgb};
use super::shapes::{self, Editor, Shape};
use crate::formats::Edit;
use crate::formats::xml::Xml;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Fill,
    Outline,
}

/// How one editor keeps the colours of a shape.
trait Style {
    fn encode(&self, part: Part, colour: Rgb) -> i64;

    /// Where the number of a colour is, if the shape has its own.
    fn find(&self, shape: Xml<'_>, part: Part) -> Option<Range<usize>>;

    /// Whether the shape has the attribute or the child that its colours go into.
    fn has_holder(&self, shape: Xml<'_>) -> bool;

    /// Gives a shape colours that it lacks. None if it has no place for them.
    fn add(&self, shape: Xml<'_>, colours: &[(Part, i64)]) -> Option<Vec<Edit>>;

    /// The holder goes too if nothing else is in it, unless it is to be kept.
    fn remove(&self, shape: Xml<'_>, parts: &[Part], keep_holder: bool) -> Vec<Edit>;

    /// Whether the note can be an annotation, which lasts, rather than an attribute, which the editor drops.
    fn has_annotations(&self) -> bool {
        false
    }
}

/// Red is the lowest byte, as in Windows and in Eclipse.
fn blue_green_red(Rgb([red, green, blue]): Rgb) -> i64 {
    i64::from(u32::from_le_bytes([red, green, blue, 0]))
}

fn styled_shapes(root: Xml<'_>) -> impl Iterator<Item = (&'static dyn Style, Shape<'_>)> {
    let styled = shapes::diagrams(root).into_iter().filter_map(|diagram| {
        let style: &dyn Style = match diagram.editor {
            Editor::Papyrus => &papyrus::Papyrus,
            Editor::EnterpriseArchitect => &enterprise_architect::EnterpriseArchitect,
            Editor::MagicDraw => &magic_draw::MagicDraw,
            Editor::VisualParadigm => return None,
        };
        Some(diagram.shapes().map(move |shape| (style, shape)))
    });
    styled.flatten()
}

/// The ids of the elements that have a shape which can be coloured.
pub fn subjects(root: Xml<'_>) -> impl Iterator<Item = &str> {
    styled_shapes(root).map(|(_, shape)| shape.subject)
}

pub fn clear(root: Xml<'_>, marks: &Marks) -> Vec<Edit> {
    let (source, mut edits) = (root.span().source, Vec::new());
    for (style, Shape { element: shape, .. }) in styled_shapes(root).filter(|(_, shape)| !marks.spares(shape.subject)) {
        let (note, removal) = Note::read(shape).unzip();
        let mut added = Vec::new();
        for part in [Part::Fill, Part::Outline] {
            let Some(range) = style.find(shape, part) else { continue };
            let Ok(now) = source.text()[range.clone()].parse::<i64>() else { continue };
            let is_in_palette = || marks.palette().iter().any(|&colour| style.encode(part, colour) == now);
            match note.as_ref().map(|note| note.changes.iter().find(|it| it.part == part && it.written == now)) {
                Some(Some(Change { before: Some(before), .. })) => edits.push(Edit::replace(range, before)),
                Some(Some(Change { before: None, .. })) => added.push(part),
                None if !style.has_annotations() && is_in_palette() => added.push(part),
                _ => {}
            }
        }
        if !added.is_empty() {
            edits.extend(style.remove(shape, &added, note.is_some_and(|note| !note.made_holder)));
        }
        edits.extend(removal);
    }
    edits
}

/// The text must have been cleared.
pub fn paint<'a>(root: Xml<'_>, marks: &'a Marks) -> Painting<'a> {
    let mut painting = Painting::default();
    for (style, shape) in styled_shapes(root) {
        let Some(mark) = marks.of(shape.subject) else { continue };
        let colours = [(Part::Fill, mark.fill), (Part::Outline, mark.outline)];
        let colours = colours.into_iter().filter_map(|(part, colour)| Some((part, style.encode(part, colour?))));
        if let Some(edits) = paint_shape(style, shape.element, colours) {
            painting.edits.extend(edits);
            painting.shown.push(mark);
        }
    }
    painting
}

fn paint_shape(style: &dyn Style, shape: Xml<'_>, colours: impl Iterator<Item = (Part, i64)>) -> Option<Vec<Edit>> {
    let source = shape.span().source;
    let mut note = Note { changes: Vec::new(), made_holder: !style.has_holder(shape) };
    let (mut edits, mut lacking) = (Vec::new(), Vec::new());
    for (part, written) in colours {
        let range = style.find(shape, part);
        let before = range.clone().map(|range| source.text()[range].to_owned());
        if !before.as_deref().is_none_or(note::can_hold) {
            return None;
        }
        match range {
            Some(range) => edits.push(Edit::replace(range, written.to_string())),
            None => lacking.push((part, written)),
        }
        note.changes.push(Change { part, written, before });
    }
    if !lacking.is_empty() {
        edits.extend(style.add(shape, &lacking)?);
    }
    edits.push(if style.has_annotations() { note.as_annotation(shape) } else { note.as_attribute(shape) });
    Some(edits)
}
