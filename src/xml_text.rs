//! Any text in XML. Ids are name tokens, and XML has no way to write most control characters. What does not
//! fit is written as `_x0020_`, as SQL/XML does.

use std::borrow::Cow;

/// For an id or a name.
pub fn token(text: &str) -> String {
    escape(text, |c| c.is_ascii_alphanumeric() || "._-:".contains(c))
}

/// For the content of an element. A parser would turn a bare carriage return into a line feed.
pub fn content(text: &str) -> String {
    let text = escape(text, |c| matches!(c, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..));
    quick_xml::escape::partial_escape(text).replace('\r', "&#13;")
}

/// For that, or the value of an attribute, in which a parser would turn tabs and line feeds into spaces.
pub fn value(text: &str) -> String {
    content(text).replace('"', "&quot;").replace('\'', "&apos;").replace('\t', "&#9;").replace('\n', "&#10;")
}

fn escape(text: &str, is_allowed: impl Fn(char) -> bool) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        match is_allowed(character) && digits(&text[at..]).is_none() {
            true => escaped.push(character),
            false => escaped += &format!("_x{:04X}_", u32::from(character)),
        }
    }
    escaped
}

/// The digits, if the text starts as an escape does.
fn digits(text: &str) -> Option<&str> {
    let rest = text.strip_prefix("_x")?;
    let count = rest.bytes().take(6).take_while(u8::is_ascii_hexdigit).count();
    (count >= 4).then(|| &rest[..count])
}

pub fn unescape(mut text: &str) -> Cow<'_, str> {
    if !text.contains("_x") {
        return text.into();
    }
    let mut plain = String::with_capacity(text.len());
    while let Some(first) = text.chars().next() {
        let escaped = digits(text).and_then(|digits| {
            let rest = text["_x".len() + digits.len()..].strip_prefix('_')?;
            Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, rest))
        });
        let (character, rest) = escaped.unwrap_or((first, &text[first.len_utf8()..]));
        plain.push(character);
        text = rest;
    }
    plain.into()
}
