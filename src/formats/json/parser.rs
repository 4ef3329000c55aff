//! JSON as a tree whose values know their places, which serde does not tell. Objects keep their order
//! and their repeated keys, and numbers keep their digits.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use crate::diagnostic::{Result, Source};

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

/// What should have stood where the parser stopped.
type Expected = &'static str;

pub(super) fn parse(source: &Arc<Source>) -> Result<Json<'_>> {
    let mut parser = Parser { text: source.text(), at: 0 };
    let parsed = parser.value(0).and_then(|json| parser.peek().map_or(Ok(json), |_| Err("the end of the file")));
    parsed.map_err(|expected| {
        let error = source.span(parser.at..parser.at + 1).error(format!("malformed JSON: expected {expected}"));
        error.hint(match parser.peek() {
            None => "the file ends here: is it cut short, or is a bracket left open?",
            Some(_) => "look for a missing or extra comma, quote or bracket at or before this place",
        })
    })
}

/// The keys of the outermost object as far as it can be read, and whether that was to its end.
pub fn outer_keys(text: &str) -> (Vec<Cow<'_, str>>, bool) {
    let (mut parser, mut keys) = (Parser { text, at: 0 }, Vec::new());
    let is_whole = parser.take(b'{')
        && parser
            .items(b'}', |parser| {
                keys.push(parser.key()?.0);
                parser.value(1).map(drop)
            })
            .is_ok();
    (keys, is_whole)
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Parser<'a> {
    /// Skips white space.
    fn peek(&mut self) -> Option<u8> {
        self.at = self.text.len() - self.text[self.at..].trim_ascii_start().len();
        self.text.as_bytes().get(self.at).copied()
    }

    fn take(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    fn value(&mut self, depth: usize) -> Result<Json<'a>, Expected> {
        let (first, start) = (self.peek(), self.at);
        let shape = if depth > MAX_DEPTH {
            return Err("values nested at most 128 deep");
        } else if self.take(b'[') {
            Shape::Array(self.items(b']', |parser| parser.value(depth + 1))?)
        } else if self.take(b'{') {
            Shape::Object(self.items(b'}', |parser| {
                let (key, key_bytes) = parser.key()?;
                Ok(Member { key, key_bytes, value: parser.value(depth + 1)? })
            })?)
        } else if first == Some(b'"') {
            Shape::Text(self.string()?)
        } else {
            self.literal()?
        };
        Ok(Json { shape, bytes: start..self.at })
    }

    fn items<T>(
        &mut self,
        close: u8,
        mut item: impl FnMut(&mut Self) -> Result<T, Expected>,
    ) -> Result<Vec<T>, Expected> {
        let mut items = Vec::new();
        while !self.take(close) {
            if !items.is_empty() && !self.take(b',') {
                return Err(if close == b']' { "`,` or `]`" } else { "`,` or `}`" });
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn key(&mut self) -> Result<(Cow<'a, str>, Range<usize>), Expected> {
        if self.peek() != Some(b'"') {
            return Err("a key in double quotes");
        }
        let (start, key, end) = (self.at, self.string()?, self.at);
        self.take(b':').then_some((key, start..end)).ok_or("`:`")
    }

    fn string(&mut self) -> Result<Cow<'a, str>, Expected> {
        let rest = &self.text[self.at..];
        // Only a string without escapes can be borrowed.
        let mut plain = serde_json::Deserializer::from_str(rest).into_iter::<&str>();
        if let Some(Ok(text)) = plain.next() {
            self.at += plain.byte_offset();
            return Ok(text.into());
        }
        let mut escaped = serde_json::Deserializer::from_str(rest).into_iter::<String>();
        let text = escaped.next().and_then(Result::ok).ok_or("a string that ends on its line and has valid escapes")?;
        self.at += escaped.byte_offset();
        Ok(text.into())
    }

    fn literal(&mut self) -> Result<Shape<'a>, Expected> {
        let rest = &self.text[self.at..];
        let word = &rest[..rest.find(|c: char| !c.is_ascii_alphanumeric() && !"+-.".contains(c)).unwrap_or(rest.len())];
        let shape = match word {
            "null" => Shape::Null,
            "true" | "false" => Shape::Bool(word == "true"),
            _ if serde_json::from_str::<serde::de::IgnoredAny>(word).is_ok() => Shape::Number(word),
            _ => return Err("a value"),
        };
        self.at += word.len();
        Ok(shape)
    }
}
