//! RON files, read so that every name and script in them remembers its place.

use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;

use ron::extensions::Extensions;
use ron::value::RawValue;
use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::diagnostic::{Diagnostic, Result, Source, Span, offset_at};

/// The version of the model, metamodel, grammar and route formats.
pub const FORMAT_VERSION: u32 = 1;

/// The fields that every file has, whatever its kind and version.
#[derive(Deserialize)]
pub(crate) struct Header {
    pub version: Option<Located<u32>>,
    pub name: Option<String>,
}

impl Header {
    /// None if the file is malformed.
    pub fn of(source: &Source) -> Option<Self> {
        // Without its leading struct name, a file of any kind reads as a header.
        struct Anonymous(Header);
        impl<'de> Deserialize<'de> for Anonymous {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_any(HeaderVisitor).map(Self)
            }
        }
        options().from_str::<Anonymous>(source.text()).ok().map(|header| header.0)
    }
}

struct HeaderVisitor;

impl<'de> Visitor<'de> for HeaderVisitor {
    type Value = Header;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a struct")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Header, A::Error> {
        Header::deserialize(de::value::MapAccessDeserializer::new(map))
    }
}

fn options() -> ron::Options {
    ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME)
}

/// Parses a file whose `version` field is returned by `version`.
pub(crate) fn parse<T: DeserializeOwned>(source: &Arc<Source>, version: fn(&T) -> &Located<u32>) -> Result<T> {
    let check = |version: &Located<u32>| check_version(&version.to_string(), version.span(source));
    match options().from_str::<T>(source.text()) {
        Ok(file) => check(version(&file)).map(|()| file),
        Err(error) => {
            // A later format is expected to fail here; its version is the cause worth naming.
            if let Some(version) = Header::of(source).and_then(|header| header.version) {
                check(&version)?;
            }
            Err(syntax_error(source, error))
        }
    }
}

pub(crate) fn check_version(version: &str, span: Span) -> Result<()> {
    if version.trim().parse() == Ok(FORMAT_VERSION) {
        return Ok(());
    }
    let message = format!("this file has format version {version}, and this regraft reads version {FORMAT_VERSION}");
    Err(span.error(message).hint("a higher version needs a newer regraft"))
}

fn syntax_error(source: &Arc<Source>, error: ron::error::SpannedError) -> Diagnostic {
    let offset = |at: ron::error::Position| offset_at(source.text(), at.line, at.col);
    let (start, end) = (offset(error.span.start), offset(error.span.end));
    let skipped = source.text()[start..end.max(start)].len() - source.text()[start..end.max(start)].trim_start().len();
    let span = source.span(start + skipped..end);
    match error.code {
        ron::Error::NoSuchStructField { expected, found, .. } => {
            span.error(format!("unknown field `{found}`")).suggest(&found, expected.iter().copied())
        }
        ron::Error::NoSuchEnumVariant { expected, found, .. } => {
            span.error(format!("unknown choice `{found}`")).suggest(&found, expected.iter().copied())
        }
        ron::Error::MissingStructField { field: "version", .. } => span
            .error("the format version is missing")
            .hint(format!("add `version: {FORMAT_VERSION},` as the first field")),
        other @ (ron::Error::Message(_)
        | ron::Error::InvalidValueForType { .. }
        | ron::Error::MissingStructField { .. }) => span.error(other.to_string()),
        other if source.text()[end..].trim().is_empty() => {
            span.error(other.to_string()).hint("the file ends here: is it cut short, or is a bracket left open?")
        }
        other => {
            span.error(other.to_string()).hint("look for a missing comma, quote or bracket at or before this place")
        }
    }
}

/// A value with its place in the text that it was parsed from.
#[derive(Clone, Debug)]
pub(crate) struct Located<T> {
    value: T,
    /// RON reports no positions, but a borrowed raw value points into the source.
    address: usize,
    length: usize,
}

pub(crate) type Name = Located<String>;

impl<T> Located<T> {
    pub fn span(&self, source: &Arc<Source>) -> Span {
        let start = self.address.wrapping_sub(source.text().as_ptr().addr());
        source.span(start..start.saturating_add(self.length))
    }
}

impl<T> Deref for Located<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Located<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let written = <&RawValue>::deserialize(deserializer)?;
        // Nearly all are plain strings, which need no second parser.
        let raw = written.get_ron().trim();
        let plain =
            plain_string(raw).and_then(|text| T::deserialize(StrDeserializer::<de::value::Error>::new(text)).ok());
        let (value, raw) = match plain {
            Some(value) => (value, raw),
            None => {
                let raw = written.trim().get_ron();
                (options().from_str(raw).map_err(|error| de::Error::custom(error.code))?, raw)
            }
        };
        Ok(Self { value, address: raw.as_ptr().addr(), length: raw.len() })
    }
}

/// The contents of a string literal with no escape in it and no comment around it.
fn plain_string(literal: &str) -> Option<&str> {
    match literal.strip_prefix("r#\"") {
        Some(rest) => rest.strip_suffix("\"#").filter(|text| !text.contains("\"#")),
        None => literal.strip_prefix('"')?.strip_suffix('"').filter(|text| !text.contains(['"', '\\'])),
    }
}

/// A map in the order written, duplicates included.
#[derive(Clone, Debug)]
pub(crate) struct Pairs<K, V>(pub Vec<(K, V)>);

pub(crate) type Entries<V> = Pairs<Name, V>;

impl<K, V> Default for Pairs<K, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K, V> Deref for Pairs<K, V> {
    type Target = [(K, V)];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<'de, K: Deserialize<'de>, V: Deserialize<'de>> Deserialize<'de> for Pairs<K, V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct InOrder<K, V>(PhantomData<(K, V)>);
        impl<'de, K: Deserialize<'de>, V: Deserialize<'de>> Visitor<'de> for InOrder<K, V> {
            type Value = Pairs<K, V>;

            fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str("a map such as { \"name\": ... }")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Pairs)
            }
        }
        deserializer.deserialize_map(InOrder(PhantomData))
    }
}

/// Code inside a file: a whole helper file, or the contents of a RON string.
#[derive(Clone, Debug)]
pub(crate) struct Code {
    pub text: String,
    pub span: Span,
    quoted: bool,
}

impl Code {
    pub fn quoted(string: &Name, source: &Arc<Source>) -> Self {
        Self { text: string.value.clone(), span: string.span(source), quoted: true }
    }

    pub fn file(source: &Arc<Source>) -> Self {
        Self { text: source.text().to_owned(), span: source.span(0..source.text().len()), quoted: false }
    }

    /// The word at a line and column of the code, as a place in the file.
    pub fn locate(&self, line: usize, column: usize) -> Span {
        let offset = offset_at(&self.text, line, column);
        let start = self.span.range.start
            + if self.quoted { offset_in_literal(self.span.text(), &self.text[..offset]) } else { offset };
        let word =
            self.text[offset..].find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(self.text.len() - offset);
        self.span.source.span(start..start + word.max(1))
    }
}

/// How far into a string literal its first characters, `decoded`, reach.
fn offset_in_literal(literal: &str, decoded: &str) -> usize {
    let opening = literal.find('"').map_or(0, |at| at + 1);
    if literal.starts_with('r') {
        return opening + decoded.len();
    }
    decoded.chars().fold(opening, |at, character| {
        let rest = literal.get(at..).unwrap_or("");
        at + match rest.as_bytes() {
            [b'\\', b'u', ..] => rest.find('}').map_or(2, |close| close + 1),
            [b'\\', b'x', ..] => 4 * character.len_utf8(),
            [b'\\', ..] => 2,
            _ => character.len_utf8(),
        }
    })
}
