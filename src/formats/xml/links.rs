//! Where a link to another file leads.

use std::path::{Path, PathBuf};

/// None for `pathmap://` and other URLs, for absolute paths and for missing files.
pub fn sibling_path(model: &str, reference: &str) -> Option<PathBuf> {
    let path = Path::new(model).parent()?.join(percent_decoded(reference));
    (!reference.contains(':') && !reference.starts_with('/') && path.is_file()).then_some(path)
}

pub fn percent_decoded(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut bytes = pieces.next().unwrap_or("").as_bytes().to_vec();
    for piece in pieces {
        let escaped = piece.split_at_checked(2).and_then(|(hex, rest)| Some((u8::from_str_radix(hex, 16).ok()?, rest)));
        let (byte, rest) = escaped.unwrap_or((b'%', piece));
        bytes.push(byte);
        bytes.extend(rest.as_bytes());
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
