//! Finds the texts that hold a model's diagrams.

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use zip::ZipArchive;

use crate::diagnostic::{Diagnostic, Result, Source, read_bytes};
use crate::formats::{xmi, xml};

/// For all the diagrams and images of an archive together.
const MAX_UNPACKED_MIB: u64 = 256;

/// The file that a source was read from, which is an archive if the source is one of its parts.
pub fn file_of(source: &Source) -> &Path {
    Path::new(source.name().rsplit_once("!com.nomagic.").map_or(source.name(), |(archive, _)| archive))
}

/// Where Papyrus would keep the diagrams, if this is a model in its format.
pub fn notation_of(model: &Source) -> Option<PathBuf> {
    let tag = model.text().split('>').find(|tag| tag.contains("xmlns:uml"))?;
    tag.contains("eclipse.org/uml2").then(|| Path::new(model.name()).with_extension("notation"))
}

/// The XML texts in which the diagrams of a model are, if it has any.
pub fn sheets(model: &Arc<Source>) -> Result<Vec<Arc<Source>>> {
    let file = file_of(model);
    if file != Path::new(model.name()) {
        return archived_sheets(&file.display().to_string(), &read_bytes(file)?);
    }
    match notation_of(model) {
        Some(notation) => Ok(vec![xml::decode(&notation.display().to_string(), &read_bytes(&notation)?)?]),
        None => Ok(vec![Arc::clone(model)]),
    }
}

/// MagicDraw keeps each diagram in a part of its own, named like those that hold images.
pub fn archived_sheets(name: &str, bytes: &[u8]) -> Result<Vec<Arc<Source>>> {
    let damaged = |error| xmi::damaged(name, &error);
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let (mut parts, mut size) = (Vec::new(), 0u64);
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(damaged)?;
        if entry.name_raw().starts_with(b"BINARY-") {
            parts.push((index, String::from_utf8_lossy(entry.name_raw()).into_owned()));
            size = size.saturating_add(entry.size());
        }
    }
    if size > MAX_UNPACKED_MIB << 20 {
        let message = format!("the diagrams in {name} unpack to more than the limit of {MAX_UNPACKED_MIB} MiB");
        return Err(Diagnostic::new(message).hint("export only the package that holds the activities"));
    }
    let mut sheets = Vec::new();
    for (index, part) in parts {
        let contents = xmi::unpack_entry(name, &mut archive, index)?;
        if String::from_utf8_lossy(&contents[..contents.len().min(200)]).contains("<mdOwnedViews") {
            sheets.push(xml::decode(&format!("{name}!{part}"), &contents)?);
        }
    }
    Ok(sheets)
}
