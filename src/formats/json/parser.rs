//! JSON as a tree whose values know their places: serde_json's raw values point into the source.
//! Objects keep their order and their repeated keys, and numbers keep their digits.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::diagnostic::{Diagnostic, Result, Source};
use crate::notation::Pairs;

/// Keeps the recursion within the stack.
const MAX_DEPTH: usize = 128;

pub(super) struct Json<'a> {
    pub shape: Shape<'a>,
    pub bytes: Range<usize>,
}

pub(super) enum Shape<'a> {
    Null,
    Bool(bool),
    Number(&'a str),
    Text(Cow<'a, str>),
    Array(Vec<Json<'a>>),
    Object(Vec<Member<'a>>),
}

pub(super) struct Member<'a> {
    pub key: Cow<'a, str>,
    pub key_bytes: Range<usize>,
    pub value: Json<'a>,
}

pub(super) fn parse(source: &Arc<Source>) -> Result<Json<'_>> {
    tree(source, decode(source, source.text())?, 0)
}

/// The keys of the outermost object; None if it is malformed.
pub fn outer_keys(text: &str) -> Option<Vec<String>> {
    let members: Pairs<String, serde::de::IgnoredAny> = serde_json::from_str(text).ok()?;
    Some(members.0.into_iter().map(|(key, _)| key).collect())
}

fn place(source: &Source, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - source.text().as_ptr().addr();
    start..start + part.len()
}

/// `part` is a slice of the source.
fn decode<'a, T: Deserialize<'a>>(source: &Arc<Source>, part: &'a str) -> Result<T> {
    serde_json::from_str(part).map_err(|error| {
        let line_start: usize = part.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let at = place(source, part).start + line_start + error.column().saturating_sub(1);
        let cause = error.to_string();
        let malformed: Diagnostic = source
            .span(at..at + 1)
            .error(format!("malformed JSON: {}", cause.split(" at line ").next().unwrap_or_default()));
        malformed.hint(match error.is_eof() {
            true => "the file ends here: is it cut short, or is a bracket left open?",
            false => "look for a missing or extra comma, quote or bracket at or before this place",
        })
    })
}

fn string<'a>(source: &Arc<Source>, literal: &'a str) -> Result<Cow<'a, str>> {
    if literal.contains('\\') {
        decode::<String>(source, literal).map(Cow::Owned)
    } else {
        decode(source, literal).map(Cow::Borrowed)
    }
}

fn tree<'a>(source: &Arc<Source>, raw: &'a RawValue, depth: usize) -> Result<Json<'a>> {
    let (text, inner) = (raw.get(), |raw| tree(source, raw, depth + 1));
    let member = |(key, value): (&'a RawValue, _)| {
        Ok(Member { key: string(source, key.get())?, key_bytes: place(source, key.get()), value: inner(value)? })
    };
    let shape = match text.as_bytes().first() {
        _ if depth > MAX_DEPTH => {
            return Err(source.span(place(source, text)).error(format!("values nest more than {MAX_DEPTH} deep")));
        }
        Some(b'[') => Shape::Array(decode::<Vec<_>>(source, text)?.into_iter().map(inner).collect::<Result<_>>()?),
        Some(b'{') => {
            Shape::Object(decode::<Pairs<_, _>>(source, text)?.0.into_iter().map(member).collect::<Result<_>>()?)
        }
        Some(b'"') => Shape::Text(string(source, text)?),
        Some(b'n') => Shape::Null,
        Some(b't' | b'f') => Shape::Bool(text == "true"),
        _ => Shape::Number(text),
    };
    Ok(Json { shape, bytes: place(source, text) })
}
