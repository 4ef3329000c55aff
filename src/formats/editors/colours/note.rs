//! The note on a coloured shape, such as `fill=14079743/65535 outline=3089617`: each colour that was
//! written, and after a slash the one that it replaced.

use std::fmt;

use super::Part;
use crate::formats::Edit;
use crate::formats::editors::tags;
use crate::formats::xml::Xml;

/// The attribute, or the source of the annotation, that holds a note.
const NAME: &str = "regraft";
const MADE_HOLDER: &str = "new";
const PARTS: [(Part, &str); 2] = [(Part::Fill, "fill"), (Part::Outline, "outline")];

pub(super) struct Change {
    pub part: Part,
    pub written: i64,
    pub before: Option<String>,
}

pub(super) struct Note {
    pub changes: Vec<Change>,
    /// Whether the attribute or the child that holds the colours is ours too.
    pub made_holder: bool,
}

/// An old value goes into a note and back with no escapes, so it must be a number or nothing.
pub(super) fn can_hold(before: &str) -> bool {
    before.is_empty() || before.parse::<i64>().is_ok()
}

impl Note {
    /// A shape's note, and the edit that removes it.
    pub fn read(shape: Xml<'_>) -> Option<(Self, Edit)> {
        let is_ours = |child: &Xml<'_>| child.tag() == "eAnnotations" && child.attribute("source") == Some(NAME);
        if let Some(annotation) = shape.children().find(is_ours) {
            let text = annotation.child("details").and_then(|details| details.attribute("value")).unwrap_or("");
            return Some((Self::parse(text), tags::remove_element(annotation)));
        }
        Some((Self::parse(shape.attribute(NAME)?), tags::remove_attribute(shape, NAME)?))
    }

    fn parse(text: &str) -> Self {
        let change = |word: &str| {
            let (name, numbers) = word.split_once('=')?;
            let (written, before) = numbers.split_once('/').map_or((numbers, None), |(new, old)| (new, Some(old)));
            if !before.is_none_or(can_hold) {
                return None;
            }
            let &(part, _) = PARTS.iter().find(|&&(_, known)| known == name)?;
            Some(Change { part, written: written.parse().ok()?, before: before.map(str::to_owned) })
        };
        Self {
            changes: text.split(' ').filter_map(change).collect(),
            made_holder: text.split(' ').any(|word| word == MADE_HOLDER),
        }
    }

    pub fn as_annotation(&self, shape: Xml<'_>) -> Edit {
        let annotation =
            format!(r#"<eAnnotations source="{NAME}"><details key="colours" value="{self}"/></eAnnotations>"#);
        tags::add_first_child(shape, &annotation)
    }

    pub fn as_attribute(&self, shape: Xml<'_>) -> Edit {
        tags::add_attribute(shape, NAME, &self.to_string())
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let changes = PARTS.iter().filter_map(|(part, name)| {
            let Change { written, before, .. } = self.changes.iter().find(|change| change.part == *part)?;
            Some(format!("{name}={written}{}", before.as_ref().map_or_else(String::new, |before| format!("/{before}"))))
        });
        f.write_str(&changes.chain(self.made_holder.then(|| MADE_HOLDER.to_owned())).collect::<Vec<_>>().join(" "))
    }
}
