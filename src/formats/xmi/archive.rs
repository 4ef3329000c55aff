//! Takes the model out of a MagicDraw or Cameo project, which is a zip archive.

use std::fmt::Display;
use std::io::{Cursor, Read};
use std::sync::Arc;

use zip::ZipArchive;

use crate::diagnostic::{Diagnostic, Result, Source};
use crate::formats::xml;

/// The project's own part, and the one that it shares with other projects. The rest is layout, options
/// and copies of libraries.
const MODEL_PARTS: [&str; 2] = ["com.nomagic.magicdraw.uml_model.model", SHARED_PART];
pub(super) const SHARED_PART: &str = "com.nomagic.magicdraw.uml_model.shared_model";

const MAX_PART_MIB: u64 = 256;

pub fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04")
}

/// The XMI texts of the project, of which there is at least one. Each is named `archive!part`.
pub(super) fn unpack(name: &str, bytes: &[u8]) -> Result<Vec<Arc<Source>>> {
    let mut sources = Vec::new();
    for part in MODEL_PARTS {
        let Some(text) = unpack_part(name, bytes, part)? else { continue };
        sources.push(xml::decode(&format!("{name}!{part}"), &text)?);
    }
    if sources.is_empty() {
        return Err(Diagnostic::new(format!("{name} is a zip archive, but no MagicDraw or Cameo project"))
            .hint("unpack it, and check the models in it"));
    }
    Ok(sources)
}

/// None if the archive has no such part.
pub fn unpack_part(name: &str, bytes: &[u8], part: &str) -> Result<Option<Vec<u8>>> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged(name, &error))?;
    archive.index_for_name(part).map(|index| unpack_entry(name, &mut archive, index)).transpose()
}

pub fn damaged(name: &str, cause: &dyn Display) -> Diagnostic {
    Diagnostic::new(format!("{name} is a damaged zip archive: {cause}")).hint("save the project again")
}

pub fn unpack_entry(name: &str, archive: &mut ZipArchive<Cursor<&[u8]>>, index: usize) -> Result<Vec<u8>> {
    let entry = archive.by_index(index).map_err(|error| damaged(name, &error))?;
    let stated_size = entry.size();
    if stated_size > MAX_PART_MIB << 20 {
        let message = format!("the model in {name} unpacks to more than the limit of {MAX_PART_MIB} MiB");
        return Err(Diagnostic::new(message).hint("export only the package that holds the activities"));
    }
    // The stated size may be a lie, so it also ends the unpacking.
    let mut text = Vec::new();
    entry.take(stated_size + 1).read_to_end(&mut text).map_err(|error| damaged(name, &error))?;
    if text.len() as u64 > stated_size {
        return Err(damaged(name, &"the model is larger than its stated size"));
    }
    Ok(text)
}
