//! Finds rule sets, metamodels, routes and helpers by name: in the user's folders, then among those shipped.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use include_dir::{Dir, include_dir};

use super::route::Manifest;
use crate::diagnostic::{Diagnostic, Result, Source};
use crate::graph::MetamodelFile;
use crate::notation::Header;
use crate::rewrite::GrammarFile;

static SHIPPED: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/rules");

/// What a folder can hold, one file of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Rules,
    Metamodel,
    Route,
    Helpers,
    Start,
}

impl Part {
    pub fn file_name(self) -> &'static str {
        match self {
            Self::Rules => "rules.ron",
            Self::Metamodel => "metamodel.ron",
            Self::Route => "route.ron",
            Self::Helpers => "helpers.rhai",
            Self::Start => "start.ron",
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Rules => "rule set",
            Self::Metamodel => "metamodel",
            Self::Route => "route",
            Self::Helpers => "helper file",
            Self::Start => "start graph",
        }
    }

    /// The name that a file gives itself. A broken file is an error even if nothing asks for it,
    /// or it would leave a shipped one in force unnoticed.
    fn declared_name(self, source: &Arc<Source>) -> Result<Option<String>> {
        match (self, Header::of(source).and_then(|header| header.name)) {
            (Self::Helpers | Self::Start, _) => Ok(None),
            (_, Some(name)) => Ok(Some(name)),
            (Self::Rules, None) => GrammarFile::parse(source).map(|file| Some(file.name().to_owned())),
            (Self::Metamodel, None) => MetamodelFile::parse(source).map(|file| Some(file.name().to_owned())),
            (Self::Route, None) => Manifest::parse(source).map(|manifest| Some(manifest.name.to_string())),
        }
    }
}

pub(super) struct Entry {
    part: Part,
    /// Its folder's name, and the one that it declares.
    pub names: Vec<String>,
    /// None if it is shipped.
    folder: Option<PathBuf>,
    pub source: Arc<Source>,
    used: AtomicBool,
    parsed: Parsed,
}

/// A file is parsed once, however many rule sets and metamodels it is part of.
#[derive(Default)]
struct Parsed {
    grammar: OnceLock<Result<GrammarFile>>,
    metamodel: OnceLock<Result<MetamodelFile>>,
}

/// A folder of rule files.
pub struct Listed {
    pub name: String,
    pub holds: Vec<&'static str>,
    pub is_shipped: bool,
    /// The first sentence of its first file's opening comment.
    pub about: String,
}

/// Earlier entries shadow later ones.
pub(super) struct Shelf(Vec<Entry>);

impl Shelf {
    pub fn new(folders: &[PathBuf]) -> Result<Self> {
        let mut shelf = Self(Vec::new());
        for folder in folders {
            let before = shelf.0.len();
            shelf.add_tree(folder)?;
            if shelf.0.len() == before {
                return Err(Diagnostic::new(format!("{} holds no rule set", folder.display()))
                    .hint("a rule set is a folder with a rules.ron; give that folder, or the one around it"));
            }
        }
        for folder in SHIPPED.dirs() {
            for part in [Part::Rules, Part::Metamodel, Part::Route, Part::Helpers] {
                let name = folder.path().display().to_string();
                if let Some(text) =
                    folder.get_file(folder.path().join(part.file_name())).and_then(|file| file.contents_utf8())
                {
                    let source = Source::new(format!("rules/{name}/{}", part.file_name()), text);
                    shelf.0.push(Entry {
                        part,
                        names: vec![name],
                        folder: None,
                        source,
                        used: AtomicBool::new(true),
                        parsed: Parsed::default(),
                    });
                }
            }
        }
        Ok(shelf)
    }

    /// Adds a folder and those directly inside it.
    fn add_tree(&mut self, folder: &Path) -> Result<()> {
        let cannot = |error| Diagnostic::new(format!("cannot read the folder {}: {error}", folder.display()));
        let mut inner = folder
            .read_dir()
            .map_err(cannot)?
            .map(|entry| Ok(entry?.path()))
            .collect::<Result<Vec<_>, _>>()
            .map_err(cannot)?;
        inner.sort();
        for folder in std::iter::once(folder).chain(inner.iter().map(PathBuf::as_path)) {
            for part in [Part::Rules, Part::Metamodel, Part::Route, Part::Helpers, Part::Start] {
                let file = folder.join(part.file_name());
                if file.is_file() {
                    self.0.push(Entry::read(part, &file)?);
                }
            }
        }
        Ok(())
    }

    /// Puts a folder behind the user's others, and a rule file in it under its own path. Nothing here
    /// was asked for by name, so nothing is missed if it plays no part.
    pub fn add_quietly(&mut self, folder: &Path, rule_file: Option<&Path>) -> Result<()> {
        let shipped = self.0.split_off(self.0.partition_point(|entry| entry.folder.is_some()));
        let before = self.0.len();
        let named = |file: &Path| {
            Entry::read(Part::Rules, file).map(|entry| Entry { names: vec![file.display().to_string()], ..entry })
        };
        let added = rule_file.map(named).transpose().and_then(|entry| {
            self.0.extend(entry);
            self.add_tree(folder)
        });
        self.0[before..].iter().for_each(|entry| entry.used.store(true, Ordering::Relaxed));
        self.0.extend(shipped);
        added
    }

    pub fn is_shipped(&self, source: &Arc<Source>) -> bool {
        self.0.iter().any(|entry| entry.is_shipped() && Arc::ptr_eq(&entry.source, source))
    }

    pub fn files(&self, name: &str) -> Result<Vec<(&'static str, String)>> {
        let files: Vec<_> = self
            .0
            .iter()
            .filter(|entry| entry.name() == name)
            .map(|entry| (entry.part.file_name(), entry.source.text().to_owned()))
            .collect();
        match files.is_empty() {
            true => Err(Diagnostic::new(format!("nothing that is shipped is called `{name}`"))
                .suggest(name, self.0.iter().map(Entry::name))),
            false => Ok(files),
        }
    }

    pub fn listing(&self) -> Vec<Listed> {
        let folders = self.0.chunk_by(|a, b| a.folder == b.folder && (a.folder.is_some() || a.names == b.names));
        let listed = |entries: &[Entry]| {
            let comment = entries[0]
                .source
                .text()
                .lines()
                .map_while(|line| line.strip_prefix("//"))
                .map(str::trim)
                .collect::<Vec<_>>()
                .join(" ");
            Listed {
                name: entries[0].name().to_owned(),
                holds: entries.iter().map(|entry| entry.part.noun()).collect(),
                is_shipped: entries[0].is_shipped(),
                about: comment.split_inclusive(". ").next().unwrap_or_default().trim_end().to_owned(),
            }
        };
        folders.map(listed).collect()
    }

    pub fn all(&self, part: Part) -> impl Iterator<Item = &Entry> {
        self.0.iter().filter(move |entry| entry.part == part)
    }

    /// Leaves out the entries in `except`, so that a rule set can extend the one that it shadows.
    pub fn find(&self, part: Part, name: &str, except: &[&Entry]) -> Result<&Entry> {
        let is_open = |entry: &&Entry| except.iter().all(|taken| taken.source.name() != entry.source.name());
        let Some(entry) = self.all(part).filter(is_open).find(|entry| entry.names.iter().any(|known| known == name))
        else {
            let known = self.all(part).filter(is_open).flat_map(|entry| &entry.names).map(String::as_str);
            let error = Diagnostic::new(format!("no {} is called `{name}`", part.noun())).suggest(name, known);
            return Err(error
                .hint(format!("your own is found if its folder, with a {}, is given to --rules", part.file_name())));
        };
        entry.used.store(true, Ordering::Relaxed);
        Ok(entry)
    }

    /// Another file in the same folder.
    pub fn beside(&self, entry: &Entry, part: Part) -> Option<&Entry> {
        self.all(part)
            .find(|other| other.folder == entry.folder && (other.folder.is_some() || other.names == entry.names))
    }

    /// The user's rule files that nothing has asked for.
    pub fn unused(&self) -> impl Iterator<Item = &str> {
        self.all(Part::Rules).filter(|entry| !entry.used.load(Ordering::Relaxed)).map(|entry| entry.source.name())
    }
}

pub(super) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

impl Entry {
    fn read(part: Part, file: &Path) -> Result<Self> {
        let source = Source::read(file)?;
        let folder = folder_of(file);
        let folder = folder
            .canonicalize()
            .map_err(|error| Diagnostic::new(format!("cannot read the folder {}: {error}", folder.display())))?;
        let folder_name = folder.file_name().map(|name| name.to_string_lossy().into_owned());
        let names = folder_name.into_iter().chain(part.declared_name(&source)?).collect();
        Ok(Self { part, names, folder: Some(folder), source, used: AtomicBool::new(false), parsed: Parsed::default() })
    }

    pub fn is_shipped(&self) -> bool {
        self.folder.is_none()
    }

    pub fn grammar(&self) -> Result<&GrammarFile> {
        self.parsed.grammar.get_or_init(|| GrammarFile::parse(&self.source)).as_ref().map_err(Clone::clone)
    }

    pub fn metamodel(&self) -> Result<&MetamodelFile> {
        self.parsed.metamodel.get_or_init(|| MetamodelFile::parse(&self.source)).as_ref().map_err(Clone::clone)
    }

    /// The name that it is surest to be found by.
    pub fn name(&self) -> &str {
        self.names.last().map_or("", String::as_str)
    }
}
