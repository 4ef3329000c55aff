//! Changes pieces of a user's file, and leaves every other byte as it was.

use std::io::{Cursor, Write};
use std::ops::Range;
use std::sync::Arc;

use encoding_rs::{Decoder, Encoding, UTF_16BE, UTF_16LE};
use zip::{ZipArchive, ZipWriter};

use super::{xmi, xml};
use crate::diagnostic::{Diagnostic, Result, Source};

/// A byte range of a [`Source`]'s text, and what takes its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub range: Range<usize>,
    /// Each `\n` becomes the file's line ending. A character that the file's encoding lacks becomes a
    /// character reference, since only XML can be in such an encoding.
    pub text: String,
}

impl Edit {
    pub fn replace(range: Range<usize>, text: impl Into<String>) -> Self {
        Self { range, text: text.into() }
    }

    pub fn insert(at: usize, text: impl Into<String>) -> Self {
        Self::replace(at..at, text)
    }

    pub fn delete(range: Range<usize>) -> Self {
        Self::replace(range, "")
    }
}

/// The file that `source` was read from, with the edits made. If the file is a zip archive, `source` is one
/// of its parts, and the other parts are copied as they are.
///
/// The edits may come in any order but must not overlap. Insertions at one place keep their order.
pub fn splice(file: &[u8], source: &Source, edits: &[Edit]) -> Result<Vec<u8>> {
    match edits {
        [] => Ok(file.to_vec()),
        _ if xmi::is_archive(file) => splice_part(file, source, edits),
        _ => splice_text(file, source, edits),
    }
}

/// What the file will read as once it has been spliced. The edits must add no line.
pub(super) fn edited(source: &Arc<Source>, edits: &[Edit]) -> Arc<Source> {
    if edits.is_empty() { Arc::clone(source) } else { Source::new(source.name(), edited_text(source.text(), edits)) }
}

/// An edit that overlaps an earlier one is left out; [`splice`] refuses it.
pub(super) fn edited_text(text: &str, edits: &[Edit]) -> String {
    let (mut edited, mut done) = (String::new(), 0);
    for edit in in_order(edits) {
        let Some(kept) = text.get(done..edit.range.start) else { continue };
        edited.extend([kept, &edit.text]);
        done = edit.range.end;
    }
    edited + &text[done..]
}

/// Where a slice of `text` is in it.
pub(super) fn range_in(text: &str, slice: &str) -> Range<usize> {
    let start = slice.as_ptr().addr() - text.as_ptr().addr();
    start..start + slice.len()
}

fn in_order(edits: &[Edit]) -> Vec<&Edit> {
    let mut edits: Vec<&Edit> = edits.iter().collect();
    edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
    edits
}

fn splice_text(file: &[u8], source: &Source, edits: &[Edit]) -> Result<Vec<u8>> {
    let name = source.name();
    if xml::decode(name, file)?.text() != source.text() {
        return Err(Diagnostic::new(format!("{name} has changed since it was read")).hint("run the command again"));
    }
    let (encoding, mark) = match Encoding::for_bom(file) {
        Some(marked) => marked,
        None => (xml::declared_encoding(name, file)?, 0),
    };
    // Unlike the source's text, this one has lone carriage returns as they are.
    let text = encoding.decode_without_bom_handling(&file[mark..]).0;

    let mut place = Place { decoder: encoding.new_decoder_without_bom_handling(), in_file: mark, in_text: 0 };
    let (mut spliced, mut expected) = (file[..mark].to_vec(), String::new());
    for edit in in_order(edits) {
        let (Some(kept), Some(_)) = (text.get(place.in_text..edit.range.start), text.get(edit.range.clone())) else {
            return Err(Diagnostic::new(format!("the change to bytes {:?} of {name} does not fit in", edit.range)));
        };
        let new = encode(&with_line_ending(&edit.text, &text, edit.range.start), encoding);
        expected.extend([kept, &encoding.decode_without_bom_handling(&new).0]);
        spliced.extend_from_slice(place.advance(file, edit.range.start));
        spliced.extend(new);
        place.advance(file, edit.range.end);
    }
    spliced.extend_from_slice(&file[place.in_file..]);
    expected.push_str(&text[place.in_text..]);

    // In an encoding with shift states, such as ISO-2022-JP, bytes mean something else in another place.
    if encoding.decode_without_bom_handling(&spliced[mark..]).0 != expected {
        let message = format!("{name} cannot be changed piece by piece, since it is in {}", encoding.name());
        return Err(Diagnostic::new(message).hint("save the file as UTF-8"));
    }
    Ok(spliced)
}

/// One place, as an offset into the file and into its decoded text.
struct Place {
    decoder: Decoder,
    in_file: usize,
    in_text: usize,
}

impl Place {
    /// Moves on to an offset of the text, and gives the bytes on the way.
    fn advance<'a>(&mut self, file: &'a [u8], to: usize) -> &'a [u8] {
        let (start, mut decoded) = (self.in_file, [0; 4096]);
        while self.in_text < to && self.in_file < file.len() {
            // No byte decodes to more than four, so this many cannot lead too far.
            let safe = ((to - self.in_text) / 4).clamp(1, file.len() - self.in_file);
            let (_, read, written, _) = self.decoder.decode_to_utf8(&file[self.in_file..][..safe], &mut decoded, false);
            self.in_file += read;
            self.in_text += written;
        }
        &file[start..self.in_file]
    }
}

/// A file may mix line endings, so the nearest one counts.
fn with_line_ending(new: &str, text: &str, at: usize) -> String {
    if !new.contains('\n') {
        return new.to_owned();
    }
    let ending = match text[at..].find('\n').map(|next| at + next).or_else(|| text.rfind('\n')) {
        Some(end) if text[..end].ends_with('\r') => "\r\n",
        None if text.contains('\r') => "\r",
        _ => "\n",
    };
    new.replace("\r\n", "\n").replace('\n', ending)
}

fn encode(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    // encoding_rs reads UTF-16 but does not write it.
    if encoding == UTF_16LE {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    } else if encoding == UTF_16BE {
        text.encode_utf16().flat_map(u16::to_be_bytes).collect()
    } else {
        encoding.encode(text).0.into_owned()
    }
}

fn splice_part(file: &[u8], source: &Source, edits: &[Edit]) -> Result<Vec<u8>> {
    let (name, part) = source.name().rsplit_once('!').unwrap_or((source.name(), ""));
    let Some(old) = xmi::unpack_part(name, file, part)? else {
        return Err(Diagnostic::new(format!("{name} has no part `{part}`")).hint("run the command again"));
    };
    repack(file, part, &splice_text(&old, source, edits)?)
        .map_err(|error| Diagnostic::new(format!("cannot pack {name} again: {error}")).hint("save the project again"))
}

fn repack(file: &[u8], part: &str, contents: &[u8]) -> zip::result::ZipResult<Vec<u8>> {
    let mut old = ZipArchive::new(Cursor::new(file))?;
    let mut new = ZipWriter::new(Cursor::new(Vec::new()));
    new.set_raw_comment(old.comment().into())?;
    let changed = old.index_for_name(part);
    for index in 0..old.len() {
        let entry = old.by_index_raw(index)?;
        if Some(index) == changed {
            new.start_file(part, entry.options())?;
            new.write_all(contents)?;
        } else {
            new.raw_copy_file(entry)?;
        }
    }
    Ok(new.finish()?.into_inner())
}

#[cfg(test)]
mod tests {
    use encoding_rs::{ISO_2022_JP, SHIFT_JIS, UTF_8, WINDOWS_1252};
    use zip::write::SimpleFileOptions;

    use super::*;

    /// Replaces the first `old`.
    fn replaced(file: &[u8], old: &str, new: &str) -> Result<Vec<u8>> {
        let source = xml::decode("model", file)?;
        let at = source.text().find(old).unwrap();
        splice(file, &source, &[Edit::replace(at..at + old.len(), new)])
    }

    fn declared(encoding: &'static Encoding, body: &str) -> Vec<u8> {
        encode(&format!("<?xml version='1.0' encoding='{}'?>{body}", encoding.name()), encoding)
    }

    #[test]
    fn a_byte_order_mark_and_its_encoding_stay() {
        for encoding in [UTF_8, UTF_16LE, UTF_16BE] {
            let file = |text| encode(&format!("\u{feff}注文 🙂🙂 {text} é"), encoding);
            assert_eq!(replaced(&file("old"), "old", "新🙂").unwrap(), file("新🙂"));
        }
    }

    #[test]
    fn a_character_that_the_encoding_lacks_becomes_a_reference() {
        let spliced = replaced(&declared(WINDOWS_1252, "<a b='€€€€€é' c='old'/>"), "old", "ü注").unwrap();
        assert_eq!(spliced, declared(WINDOWS_1252, "<a b='€€€€€é' c='ü&#27880;'/>"));
    }

    #[test]
    fn a_character_with_two_codes_keeps_its_own() {
        // Shift_JIS has `≒` at 0x8790 too, but encodes it as 0x81E0.
        let file = |text: &str| [declared(SHIFT_JIS, "<a>注文"), vec![0x87, 0x90], encode(text, SHIFT_JIS)].concat();
        assert_eq!(replaced(&file("表</a>"), "表", "ソ").unwrap(), file("ソ</a>"));
    }

    #[test]
    fn a_change_that_shift_states_would_garble_is_refused() {
        let error = replaced(&declared(ISO_2022_JP, "<a>注文</a>"), "文", "x").unwrap_err();
        assert_eq!(error.message(), "model cannot be changed piece by piece, since it is in ISO-2022-JP");
    }

    #[test]
    fn new_lines_end_like_their_neighbours() {
        for (file, expected) in [
            ("a\r\nb\r\n", "a\r\n1\r\n2\r\n"),
            ("a\r\nb", "a\r\n1\r\n2"),
            ("a\rb\r", "a\r1\r2\r"),
            ("a\r\nb\n", "a\r\n1\n2\n"),
        ] {
            assert_eq!(replaced(file.as_bytes(), "b", "1\n2").unwrap(), expected.as_bytes());
        }
    }

    #[test]
    fn edits_come_in_any_order_but_must_fit() {
        let spliced = |edits: &[Edit]| splice("abcdé".as_bytes(), &Source::new("model", "abcdé"), edits);
        let edits = [Edit::insert(6, "!"), Edit::delete(1..3), Edit::insert(1, "x"), Edit::insert(1, "y")];
        assert_eq!(spliced(&edits).unwrap(), "axydé!".as_bytes());
        assert!(spliced(&[Edit::delete(0..2), Edit::delete(1..3)]).is_err());
        assert!(spliced(&[Edit::insert(5, "x")]).is_err());
        assert!(spliced(&[Edit::insert(7, "x")]).is_err());
        let error = splice(b"other", &Source::new("model", "abc"), &edits).unwrap_err();
        assert_eq!(error.message(), "model has changed since it was read");
    }

    #[test]
    fn one_part_of_an_archive_changes() {
        let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
        for part in ["first", "second", "third"] {
            writer.start_file(part, SimpleFileOptions::default()).unwrap();
            writer.write_all(b"<old/>").unwrap();
        }
        let file = writer.finish().unwrap().into_inner();
        let spliced = splice(&file, &Source::new("a!b.mdzip!second", "<old/>"), &[Edit::replace(1..4, "new")]).unwrap();
        let parts = ["first", "second", "third"].map(|part| xmi::unpack_part("", &spliced, part).unwrap().unwrap());
        assert_eq!(parts, [b"<old/>", b"<new/>", b"<old/>"]);
    }
}
