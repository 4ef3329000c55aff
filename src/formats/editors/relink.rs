//! Keeps the references in Eclipse's files right when the files are copied to another name or folder.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::tags;
use crate::diagnostic::{Result, read_bytes};
use crate::formats::splice::range_in;
use crate::formats::xml::{self, percent_decoded};
use crate::formats::{Edit, splice};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// The files that Papyrus opens as one, by their common name.
pub const COMPANIONS: [&str; 2] = ["notation", "di"];

/// A `.di` file may be empty, but Papyrus needs one to open.
const EMPTY_DI: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
                        <xmi:XMI xmi:version=\"2.0\" xmlns:xmi=\"http://www.omg.org/XMI\"/>\n";

/// A model and its companions on their way from one name to another.
pub struct Move<'a> {
    pub from: &'a Path,
    pub to: &'a Path,
}

impl Move<'_> {
    /// The model, its diagrams and its `.di` file, each with its new path.
    pub fn project(&self, model: &[u8], diagrams: &[u8]) -> Result<[(PathBuf, Vec<u8>); 3]> {
        let [[notation, di], [new_notation, new_di]] =
            [self.from, self.to].map(|file| COMPANIONS.map(|extension| file.with_extension(extension)));
        let pages = if di.is_file() { read_bytes(&di)? } else { Vec::new() };
        Ok([
            (self.to.to_owned(), self.relinked(self.from, model)?),
            (new_notation, self.relinked(&notation, diagrams)?),
            (new_di, if pages.trim_ascii().is_empty() { EMPTY_DI.into() } else { self.relinked(&di, &pages)? }),
        ])
    }

    /// One of the files, as it must be in its new place.
    pub fn relinked(&self, file: &Path, bytes: &[u8]) -> Result<Vec<u8>> {
        let source = xml::decode(&file.display().to_string(), bytes)?;
        let tree = xml::parse(&source)?;
        let way_back = self.way_back();
        let (mut edits, mut pending) = (Vec::new(), vec![tree.root()]);
        while let Some(element) = pending.pop() {
            pending.extend(element.children());
            let value = |name| tags::value_range(element, name).map_or("", |range| &source.text()[range]);
            // Each location follows its namespace.
            let schemas = value("xsi:schemaLocation").split_whitespace().skip(1).step_by(2);
            for reference in schemas.chain([value("href")]) {
                let path = reference.split('#').next().unwrap_or("");
                edits.extend(
                    self.new_path(path, &way_back).map(|new| Edit::replace(range_in(source.text(), path), new)),
                );
            }
        }
        splice(bytes, &source, &edits)
    }

    /// None if it stays as it is.
    fn new_path(&self, path: &str, way_back: &str) -> Option<String> {
        if path.is_empty() || path.contains(':') || path.starts_with('/') {
            return None;
        }
        let companions = COMPANIONS.map(|extension| [self.from, self.to].map(|it| it.with_extension(extension)));
        let mut moved = [[self.from, self.to].map(Path::to_owned)].into_iter().chain(companions);
        let name = percent_decoded(&quick_xml::escape::unescape(path).ok()?);
        match moved.find(|[from, _]| from.file_name().is_some_and(|from| *from == *name)) {
            Some([_, to]) => to.file_name().filter(|&to| *to != *name).map(|to| escaped(to.as_ref())),
            None => (!way_back.is_empty()).then(|| format!("{way_back}/{path}")),
        }
    }

    /// From the new folder to the old one.
    fn way_back(&self) -> String {
        let folder = |file: &Path| std::path::absolute(file).ok()?.parent()?.canonicalize().ok();
        let way = folder(self.from).zip(folder(self.to)).and_then(|(old, new)| pathdiff::diff_paths(old, new));
        escaped(&way.unwrap_or_default())
    }
}

fn escaped(path: &Path) -> String {
    let steps = path.iter().map(|step| utf8_percent_encode(&step.to_string_lossy(), ESCAPED).to_string());
    steps.collect::<Vec<_>>().join("/")
}
