//! The comment that ends each coloured line. It says in words what the colour means, and lists from left
//! to right what was written, each piece with what it replaced:
//!
//! ```text
//! --> "ship" #ffd6d6/' regraft marked: stuck `#ffd6d6` was `#lime` '/
//! ```
//!
//! Clearing looks for those pieces, so the user may edit the rest of the line in between.

use std::collections::BTreeMap;

use super::Spot;
use crate::formats::Edit;
use crate::formats::editors::{Mark, Painting};
use crate::formats::splice::{edited_text, range_in};

/// With a space before it, old releases would draw the `;` of `repeat :text;`.
const OPENER: &str = "/' regraft marked:";
const CLOSER: &str = " '/";
const WAS: &str = " was ";

/// In the order of the text.
pub(super) fn clear(text: &str, may_clear: impl Fn(usize) -> bool) -> Vec<Edit> {
    let lines = text.lines().filter(|line| line.contains(OPENER)).map(|line| (range_in(text, line).start, line));
    let lines = lines.filter(|&(start, _)| may_clear(start));
    lines.flat_map(|(start, line)| clear_line(line).into_iter().map(move |edit| moved(edit, 0, start))).collect()
}

pub(super) fn without_last_note(text: &str) -> &str {
    let line = text.rfind('\n').map_or(0, |end| end + 1);
    text[line..].find(OPENER).filter(|_| text.ends_with(CLOSER)).map_or(text, |note| &text[..line + note])
}

/// For a text that starts at `to` rather than at `from`.
fn moved(edit: Edit, from: usize, to: usize) -> Edit {
    Edit { range: edit.range.start - from + to..edit.range.end - from + to, ..edit }
}

fn clear_line(line: &str) -> Vec<Edit> {
    let Some((code, rest)) = line.split_once(OPENER) else { return Vec::new() };
    let Some((note, after)) = rest.split_once(CLOSER) else { return Vec::new() };
    let (mut edits, mut done) = (Vec::new(), 0);
    let pieces: Vec<_> = note.split('`').collect();
    for at in (1..pieces.len()).step_by(2).filter(|&at| pieces[at - 1] != WAS) {
        let Some(start) = code[done..].find(pieces[at]).map(|found| done + found) else { continue };
        let before = pieces.get(at + 2).filter(|_| pieces[at + 1] == WAS);
        done = start + pieces[at].len();
        edits.push(Edit::replace(start..done, *before.unwrap_or(&"")));
    }
    edits.push(Edit::delete(code.len()..line.len() - after.len()));
    edits
}

/// Words that are safe in a comment and in a label.
pub(super) fn plain(text: &str) -> String {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

#[derive(Default)]
struct Line<'m> {
    edits: Vec<Edit>,
    /// Each with whether it has an edit here.
    marks: Vec<(&'m Mark, bool)>,
}

pub(super) fn write<'m>(text: &str, spots: Vec<Spot<'m>>) -> Painting<'m> {
    let line_start = |at: usize| text[..at].rfind('\n').map_or(0, |end| end + 1);
    let mut lines: BTreeMap<usize, Line<'m>> = BTreeMap::new();
    for Spot { mark, start, edits } in spots {
        if edits.is_empty() && mark.fill.is_some() {
            lines.entry(line_start(start)).or_default().marks.push((mark, false));
        }
        for edit in edits {
            let start = line_start(edit.range.start);
            let line = lines.entry(start).or_default();
            line.edits.push(moved(edit, start, 0));
            line.marks.push((mark, true));
        }
    }
    let mut painting = Painting::default();
    for (start, line) in lines {
        let Some(edits) = line.with_note(text[start..].lines().next().unwrap_or("")) else { continue };
        painting.edits.extend(edits.into_iter().map(|edit| moved(edit, 0, start)));
        painting.shown.extend(line.marks.iter().filter(|(_, is_drawn)| *is_drawn).map(|(mark, _)| mark));
    }
    painting
}

impl Line<'_> {
    /// None if the line cannot have a note, or could not be restored from it.
    fn with_note(&self, line: &str) -> Option<Vec<Edit>> {
        // PlantUML takes one comment off a line, joins the next line to one that ends in a backslash, and
        // has rules of its own for the preprocessor's.
        if line.contains("/'") || line.contains("'/") || line.ends_with('\\') || line.trim_start().starts_with('!') {
            return None;
        }
        let mut edits = self.edits.clone();
        edits.sort_by_key(|edit| edit.range.start);
        let mut badges: Vec<_> = self.marks.iter().map(|(mark, _)| plain(&mark.badge)).collect();
        badges.retain(|badge| !badge.is_empty());
        badges.dedup();
        let changes = edits.iter().map(|edit| match &line[edit.range.clone()] {
            "" => format!("`{}`", edit.text),
            before => format!("`{}`{WAS}`{before}`", edit.text),
        });
        let note = badges.into_iter().chain(changes).collect::<Vec<_>>().join(" ");
        edits.push(Edit::insert(line.len(), format!("{OPENER} {note}{CLOSER}")));
        let coloured = edited_text(line, &edits);
        (edited_text(&coloured, &clear_line(&coloured)) == line).then_some(edits)
    }
}
