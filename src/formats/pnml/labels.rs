//! The texts and numbers that PNML hangs on its elements.

use std::ops::RangeInclusive;

use crate::diagnostic::{Diagnostic, Result};
use crate::formats::builder::Word;
use crate::formats::xml::Xml;

pub(super) fn tagged<'a>(parent: Xml<'a>, tag: &'static str) -> impl Iterator<Item = Xml<'a>> {
    parent.children().filter(move |child| child.local_tag() == tag)
}

/// The one child with this tag. Of two, either could be meant.
pub(super) fn label<'a>(parent: Xml<'a>, tag: &'static str) -> Result<Option<Xml<'a>>> {
    match tagged(parent, tag).nth(1) {
        Some(second) => {
            Err(second.span().error(format!("this `<{}>` has a second `<{tag}>`", parent.tag())).hint("keep one"))
        }
        None => Ok(tagged(parent, tag).next()),
    }
}

/// The standard has `<text>`. PIPE has `<value>`, and for the type of an arc an attribute, as TINA does.
pub(super) fn text(label: Xml<'_>) -> &str {
    let holder = label.children().find(|child| matches!(child.local_tag(), "text" | "value"));
    holder.map(Xml::text).or(label.attribute("value")).unwrap_or(label.text())
}

pub(super) fn required<'a>(element: Xml<'a>, name: &str) -> Result<Word<'a>> {
    let missing = || element.span().error(format!("this `<{}>` has no `{name}`", element.tag()));
    let text = element.attribute(name).ok_or_else(|| missing().hint(format!("add `{name}=\"...\"`")))?;
    Ok(Word::new(text, element.span()))
}

/// Zeros after the point do no harm.
pub(super) fn number(text: &str, at: Xml<'_>, what: &str, range: RangeInclusive<i64>) -> Result<i64> {
    let text = text.trim();
    let whole = text.split_once('.').filter(|(_, rest)| rest.bytes().all(|it| it == b'0')).map_or(text, |it| it.0);
    whole.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
        let hint = format!("write a whole number from {} to {}", range.start(), range.end());
        at.span().error(format!("`{text}` is no {what} that regraft reads")).hint(hint)
    })
}

pub(super) fn coloured(at: Xml<'_>, cause: &str) -> Diagnostic {
    at.span()
        .error(format!("regraft reads no coloured or high-level nets, and {cause}"))
        .hint("have your tool unfold it into a place/transition net")
}

/// Counts tokens, which PIPE gives by colour, as in `Default,1,Red,0`.
#[derive(Default)]
pub(super) struct Counter<'a> {
    /// The one that the net uses.
    colour: Option<&'a str>,
}

impl<'a> Counter<'a> {
    /// None if the label is missing or empty.
    pub fn count(&mut self, label: Option<Xml<'a>>, what: &str, most: i64) -> Result<Option<i64>> {
        let Some(label) = label else { return Ok(None) };
        if tagged(label, "structure").next().is_some() {
            return Err(coloured(label, "this is a term"));
        }
        let text = text(label).trim();
        if text.is_empty() {
            return match label.children().find(|it| !matches!(it.local_tag(), "text" | "value" | "graphics")) {
                Some(other) => Err(other.span().error(format!("this is no {what}")).hint("write `<text>1</text>`")),
                None => Ok(None),
            };
        }
        let parts: Vec<&str> = text.split(',').map(str::trim).collect();
        if parts.len() % 2 == 1 || parts[0].parse::<i64>().is_ok() {
            return number(text, label, what, 0..=most).map(Some);
        }
        let mut total = 0;
        for pair in parts.chunks_exact(2) {
            let count = number(pair[1], label, what, 0..=most - total)?;
            if count > 0 && *self.colour.get_or_insert(pair[0]) != pair[0] {
                return Err(coloured(label, &format!("`{}` is a second colour", pair[0])));
            }
            total += count;
        }
        Ok(Some(total))
    }
}
