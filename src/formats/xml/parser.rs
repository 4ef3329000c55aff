//! Turns XML text into a [`Tree`].

use std::borrow::Cow;
use std::error::Error;
use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};
use quick_xml::escape::unescape;
use quick_xml::events::attributes::Attributes;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::tree::{Record, Tree};
use crate::diagnostic::{Diagnostic, Result, Source};

/// Real models stay below 30 levels. The limit bounds the work of walking nested activities.
const MAX_DEPTH: usize = 1_000;

const CUT_SHORT: &str = "the file ends here: is it cut short?";

/// Text in the encoding of its byte-order mark or its XML declaration, or else in UTF-8.
pub fn decode(name: &str, bytes: &[u8]) -> Result<Arc<Source>> {
    Source::decode(name, bytes, declared_encoding(name, bytes)?)
}

/// The encoding that an XML declaration names, or else UTF-8.
pub fn declared_encoding(name: &str, bytes: &[u8]) -> Result<&'static Encoding> {
    let Ok(Event::Decl(declaration)) = Reader::from_reader(bytes).read_event() else { return Ok(UTF_8) };
    let Some(Ok(label)) = declaration.encoding() else { return Ok(UTF_8) };
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    Encoding::for_label_no_replacement(label.as_bytes()).map(Encoding::output_encoding).ok_or_else(|| {
        Diagnostic::new(format!("{name} declares the unknown encoding `{label}`")).hint("save the file as UTF-8")
    })
}

pub fn parse(source: &Arc<Source>) -> Result<Tree<'_>> {
    let mut reader = Reader::from_str(source.text());
    let mut parser = Parser { tree: Tree { source, records: Vec::new(), attributes: Vec::new() }, open: Vec::new() };
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event();
        let bytes = start..reader.buffer_position() as usize;
        match event.map_err(|error| parser.malformed(&bytes, error.source().unwrap_or(&error)))? {
            Event::Start(tag) => parser.open(&tag, bytes)?,
            Event::Empty(tag) => {
                parser.open(&tag, bytes.clone())?;
                parser.close(bytes.end);
            }
            Event::End(_) => parser.close(bytes.end),
            Event::Text(text) => parser.add_text(&bytes, || text.xml10_content())?,
            Event::CData(text) => parser.add_text(&bytes, || text.xml10_content())?,
            // Only XML's own entities are known, so no declared one is ever expanded.
            Event::GeneralRef(_) => {
                let text = unescape(&source.text()[bytes.clone()]).map_err(|error| parser.malformed(&bytes, error))?;
                parser.add_text(&bytes, || text)?;
            }
            Event::Decl(_) | Event::DocType(_) | Event::PI(_) | Event::Comment(_) => {}
            Event::Eof => return parser.finish(),
        }
    }
}

struct Parser<'a> {
    tree: Tree<'a>,
    /// The elements whose end tags are still to come.
    open: Vec<usize>,
}

impl<'a> Parser<'a> {
    fn open(&mut self, tag: &BytesStart<'_>, bytes: Range<usize>) -> Result<()> {
        let index = self.tree.records.len();
        if self.open.len() == MAX_DEPTH {
            return Err(self.tree.source.span(bytes).error(format!("elements are nested more than {MAX_DEPTH} deep")));
        }
        if self.open.is_empty() && index > 0 {
            return Err(self.malformed(&bytes, "a second root element"));
        }
        // Taken from the source rather than from the event, so that the attributes outlive the event.
        let content = &self.tree.source.text()[bytes.start + 1..][..tag.len()];
        let name_length = tag.name().0.len();
        let first_attribute = self.tree.attributes.len();
        for attribute in Attributes::new(content, name_length) {
            let attribute = attribute.map_err(|error| self.malformed(&bytes, error))?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0);
            let value = value.map_err(|error| self.malformed(&bytes, error))?;
            self.tree.attributes.push((attribute.key.0, value));
        }
        self.tree.records.push(Record {
            tag: &content[..name_length],
            parent: self.open.last().copied().unwrap_or(index),
            end: index + 1,
            attributes: first_attribute..self.tree.attributes.len(),
            bytes,
            text: Cow::Borrowed(""),
        });
        self.open.push(index);
        Ok(())
    }

    /// quick-xml has checked that the end tag matches.
    fn close(&mut self, end_byte: usize) {
        let end = self.tree.records.len();
        if let Some(index) = self.open.pop() {
            let record = &mut self.tree.records[index];
            (record.end, record.bytes.end) = (end, end_byte);
        }
    }

    /// Text arrives in pieces, split at each entity. The indentation between elements is not decoded.
    fn add_text(&mut self, bytes: &Range<usize>, text: impl FnOnce() -> Cow<'a, str>) -> Result<()> {
        match self.open.last() {
            Some(&index) if index + 1 == self.tree.records.len() => self.tree.records[index].text += text(),
            None if !text().trim().is_empty() => return Err(self.malformed(bytes, "text outside the root element")),
            _ => {}
        }
        Ok(())
    }

    fn finish(self) -> Result<Tree<'a>> {
        let end = self.tree.source.text().trim_end().len();
        let message = match self.open.last() {
            Some(&index) => {
                let record = &self.tree.records[index];
                let line = self.tree.source.span(record.bytes.clone()).line();
                format!("`<{}>` of line {line} is never closed", record.tag)
            }
            None if self.tree.records.is_empty() => "the XML has no root element".to_owned(),
            None => return Ok(self.tree),
        };
        Err(self.tree.source.span(end..end).error(message).hint(CUT_SHORT))
    }

    #[cold]
    fn malformed(&self, bytes: &Range<usize>, cause: impl Display) -> Diagnostic {
        let error = self.tree.source.span(bytes.clone()).error(format!("malformed XML: {cause}"));
        if bytes.end >= self.tree.source.text().len() && !self.open.is_empty() {
            return error.hint(CUT_SHORT);
        }
        match unescape(self.tree.source.span(bytes.clone()).text()) {
            Ok(_) => error,
            Err(_) => error.hint("only XML's own entities are read; write the text itself, and `&` as `&amp;`"),
        }
    }
}
