//! Where the pieces of an XML element are in its text.

use std::ops::Range;

use crate::formats::Edit;
use crate::formats::xml::Xml;

/// Each attribute's name, its range with the space before it, and the range of its value.
pub fn attribute_ranges(element: Xml<'_>) -> Vec<(&str, Range<usize>, Range<usize>)> {
    let (text, mut at) = (element.source().text(), element.span().range.start + 1 + element.tag().len());
    let ranges = element.attributes().map_while(|(name, _)| {
        let open = at + text[at..].find(['"', '\''])?;
        let close = open + 1 + text[open + 1..].find(&text[open..=open])?;
        Some((name, std::mem::replace(&mut at, close + 1)..close + 1, open + 1..close))
    });
    ranges.collect()
}

/// An attribute's value as it is written, without its quotes.
pub fn value_range(element: Xml<'_>, name: &str) -> Option<Range<usize>> {
    attribute_ranges(element).into_iter().find(|&(own, ..)| own == name).map(|(.., value)| value)
}

fn end_of_attributes(element: Xml<'_>) -> usize {
    attribute_ranges(element)
        .pop()
        .map_or(element.span().range.start + 1 + element.tag().len(), |(_, whole, _)| whole.end)
}

/// `value` must need no escapes.
pub fn add_attribute(element: Xml<'_>, name: &str, value: &str) -> Edit {
    Edit::insert(end_of_attributes(element), format!(" {name}=\"{value}\""))
}

pub fn remove_attribute(element: Xml<'_>, name: &str) -> Option<Edit> {
    attribute_ranges(element).into_iter().find(|&(own, ..)| own == name).map(|(_, whole, _)| Edit::delete(whole))
}

/// Adds no line, so that all else stays on its own.
pub fn add_first_child(element: Xml<'_>, child: &str) -> Edit {
    let (span, start) = (element.span(), end_of_attributes(element));
    match span.source.text()[start..span.range.end].split_once('>') {
        Some((rest_of_tag, content)) if !content.is_empty() => Edit::insert(start + rest_of_tag.len() + 1, child),
        _ => Edit::replace(start..span.range.end, format!(">{child}</{}>", element.tag())),
    }
}

/// With the line of its own that an editor gives it on saving.
pub fn remove_element(element: Xml<'_>) -> Edit {
    let span = element.span();
    Edit::delete(span.source.text()[..span.range.start].trim_end().len()..span.range.end)
}
