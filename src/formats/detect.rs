//! Tells formats apart by content, since `.uml`, `.xml` and `.txt` are each used for several.

use std::path::Path;
use std::sync::Arc;

use encoding_rs::UTF_8;

use super::json;
use super::xmi::EXPORT_HINT;
use crate::diagnostic::{Diagnostic, Result, Source};

const EXTENSIONS: [&str; 14] =
    ["uml", "xmi", "xml", "mdxml", "mdzip", "puml", "plantuml", "pu", "wsd", "txt", "ron", "json", "graphml", "pnml"];

#[derive(Clone, Copy)]
pub(super) enum Format {
    Xml,
    PlantUml,
    Ron,
    Json,
}

impl Format {
    pub fn of(text: &str) -> Option<Self> {
        if text.trim_start().starts_with('<') {
            Some(Self::Xml)
        } else if ron_struct_name(text) == Some("Model") {
            Some(Self::Ron)
        } else if text.split(['\n', '\r']).any(|line| after_keyword(line, "@start").is_some()) {
            Some(Self::PlantUml)
        } else {
            (text.trim_start().starts_with('{') && !is_star_uml(text)).then_some(Self::Json)
        }
    }
}

/// Whether a file found in a folder is a model. `contents` is asked only where the name leaves it open.
/// If it fails, the answer is yes, so that reading the file says why.
pub fn is_model_file(path: &Path, contents: impl FnOnce() -> Result<Vec<u8>>) -> bool {
    let lower = |part: Option<&std::ffi::OsStr>| part.unwrap_or_default().to_string_lossy().to_lowercase();
    let extension = lower(path.extension());
    if !EXTENSIONS.contains(&extension.as_str()) || lower(path.file_stem()) == "readme" {
        return false;
    }
    let Some(Ok(bytes)) = (!["uml", "mdzip", "pnml"].contains(&extension.as_str())).then(contents) else { return true };
    let (text, ..) = UTF_8.decode(&bytes);
    match Format::of(&text) {
        Some(Format::Xml) if text.contains("<graphml") => {
            [r#"attr.name="metamodel""#, r#"attr.name="type""#].iter().any(|key| text.replace('\'', "\"").contains(key))
        }
        Some(Format::Xml) => ["xmlns:uml", "xmlns:UML", "<XMI", "<pnml"].iter().any(|sign| text.contains(sign)),
        Some(Format::PlantUml) => text.split(['\n', '\r']).any(|line| after_keyword(line, "@startuml").is_some()),
        Some(Format::Ron) => true,
        Some(Format::Json) => json::is_a_model(&text),
        None => false,
    }
}

fn is_star_uml(text: &str) -> bool {
    text.contains("\"_type\"") && json::outer_keys(text).is_none_or(|keys| keys.iter().any(|key| key == "_type"))
}

/// The rest of a line that starts with `keyword`, in any letter case.
pub(super) fn after_keyword<'a>(line: &'a str, keyword: &str) -> Option<&'a str> {
    let (start, rest) = line.trim_start().split_at_checked(keyword.len())?;
    start.eq_ignore_ascii_case(keyword).then_some(rest)
}

/// The name before the first bracket, past comments and `#![enable(..)]` lines.
fn ron_struct_name(mut text: &str) -> Option<&str> {
    loop {
        text = text.trim_start();
        let skipped = [("//", "\n"), ("/*", "*/"), ("#!", "]")].into_iter().find(|(open, _)| text.starts_with(open));
        let Some((_, close)) = skipped else { break };
        text = text.split_once(close)?.1;
    }
    let (name, rest) = text.split_at(text.find(|c: char| !c.is_ascii_alphabetic())?);
    rest.trim_start().starts_with('(').then_some(name)
}

pub(super) fn unknown_format(source: &Arc<Source>) -> Diagnostic {
    const FORMATS: &str = "a model is XMI, GraphML, PNML, JSON, PlantUML between `@startuml` and `@enduml`, or RON that starts with `Model(`";
    let (name, text) = (source.name(), source.text().trim_start());
    match ron_struct_name(text) {
        _ if text.is_empty() => Diagnostic::new(format!("{name} is empty")).hint(FORMATS),
        _ if text.lines().any(|line| line.starts_with("agent ") && line.contains('=')) => {
            Diagnostic::new(format!("{name} holds pi-calculus agents, not a diagram"))
                .hint("`regraft pi` takes it, and so does `regraft check` if its name ends in .mwb")
        }
        _ if is_star_uml(text) => {
            Diagnostic::new(format!("{name} is a StarUML project, which regraft does not read")).hint(EXPORT_HINT)
        }
        Some(kind) if !kind.is_empty() => {
            Diagnostic::new(format!("{name} holds a `{kind}`, not a `Model`")).hint(FORMATS)
        }
        _ => Diagnostic::new(format!("{name} is in no format that regraft reads")).hint(FORMATS),
    }
}
