//! The files of a model: those that were named, and the ones beside them that references lead into.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use typed_arena::Arena;

use super::archive;
use super::dialect::Dialect;
use crate::diagnostic::{Result, Source, read_bytes};
use crate::formats::xml::{self, Document, Tree, Xml, sibling_path};

/// Keeps the files that are read on the way, since their elements borrow from them.
pub(super) struct Storage<'s, 't, 'a> {
    pub sources: &'s Arena<Arc<Source>>,
    pub trees: &'t Arena<Tree<'s>>,
    pub documents: &'a Arena<Document<'t>>,
}

/// An XMI text. An archive has several.
#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    pub document: &'a Document<'a>,
    pub dialect: Dialect,
    /// An index of `Project::files`.
    file: usize,
}

/// An element of any part.
#[derive(Clone, Copy)]
pub(super) struct Located<'a> {
    pub part: usize,
    pub element: Xml<'a>,
}

impl<'a> Located<'a> {
    pub fn key(self) -> (usize, usize) {
        (self.part, self.element.index)
    }

    /// Another element of the same part.
    pub fn beside(self, element: Xml<'a>) -> Self {
        Self { element, ..self }
    }
}

type Load<'a> = Box<dyn Fn(&Path) -> Result<Vec<&'a Document<'a>>> + 'a>;

pub(super) struct Project<'a> {
    /// Those of the named file come first.
    pub parts: Vec<Part<'a>>,
    load: Load<'a>,
    /// The indices of each file's parts.
    files: Vec<Vec<usize>>,
    /// By canonical path, so that no file is read twice under two names.
    by_path: FxHashMap<PathBuf, Result<usize>>,
    /// By a part and a feature: for each id, the elements whose feature points to it.
    referrers: FxHashMap<(usize, &'static str), FxHashMap<&'a str, Vec<Xml<'a>>>>,
}

impl<'a> Project<'a> {
    pub fn new<'s: 't, 't: 'a>(trees: &'t [Tree<'_>], storage: Storage<'s, 't, 'a>) -> Result<Self> {
        let Storage { sources, trees: more_trees, documents } = storage;
        let load = move |path: &Path| {
            let (name, bytes) = (path.display().to_string(), read_bytes(path)?);
            let texts = match archive::is_archive(&bytes) {
                true => archive::unpack(&name, &bytes)?,
                false => vec![xml::decode(&name, &bytes)?],
            };
            let index = |text| Ok(&*documents.alloc(more_trees.alloc(xml::parse(sources.alloc(text))?).indexed()?));
            texts.into_iter().map(index).collect()
        };
        let (by_path, referrers) = Default::default();
        let mut project = Self { parts: Vec::new(), load: Box::new(load), files: Vec::new(), by_path, referrers };
        // A format that is refused is named before anything in it is found wrong.
        trees.iter().try_for_each(|tree| Dialect::of(tree.root()).map(drop))?;
        project.add_file(trees.iter().map(|tree| Ok(&*documents.alloc(tree.indexed()?))).collect::<Result<_>>()?)?;
        Ok(project)
    }

    fn add_file(&mut self, documents: Vec<&'a Document<'a>>) -> Result<usize> {
        let file = self.files.len();
        let part = |document: &'a Document<'a>| Ok(Part { document, dialect: Dialect::of(document.root)?, file });
        let parts = documents.into_iter().map(part).collect::<Result<Vec<_>>>()?;
        self.files.push((self.parts.len()..).take(parts.len()).collect());
        self.parts.extend(parts);
        Ok(file)
    }

    /// The element that a reference in `part` stands for. An error means that its file is there but cannot
    /// be read.
    pub fn resolve(&mut self, part: usize, reference: &str) -> Result<Option<Located<'a>>> {
        let (path, id) = reference.split_once('#').unwrap_or(("", reference));
        // MagicDraw points from one part of a project into another with `local:`.
        let file = if path.is_empty() || path.starts_with("local:") {
            self.parts[part].file
        } else {
            let Some(path) = sibling_path(self.parts[part].document.root.source().name(), path) else {
                return Ok(None);
            };
            self.file_at(&path)?
        };
        let find = |&part: &usize| Some(Located { part, element: self.parts[part].document.find(id)? });
        Ok(self.files[file].iter().find_map(find))
    }

    /// The value of a feature, which is a reference or a child.
    pub fn follow(&mut self, from: Located<'a>, feature: &str) -> Result<Option<Located<'a>>> {
        match from.element.reference(feature) {
            Some(reference) => self.resolve(from.part, reference),
            None => Ok(from.element.child(feature).map(|child| from.beside(child))),
        }
    }

    /// The elements of the same part whose `feature` points to this one.
    pub fn referrers(&mut self, target: Located<'a>, feature: &'static str) -> &[Xml<'a>] {
        let index = self.referrers.entry((target.part, feature)).or_insert_with(|| {
            let mut index = FxHashMap::<_, Vec<_>>::default();
            for element in self.parts[target.part].document.root.subtree() {
                if let Some(id) = element.reference(feature) {
                    index.entry(id.trim_start_matches('#')).or_default().push(element);
                }
            }
            index
        });
        target.element.id().and_then(|id| index.get(id)).map_or(&[], Vec::as_slice)
    }

    fn file_at(&mut self, path: &Path) -> Result<usize> {
        let canonical = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if self.by_path.is_empty() {
            self.by_path.insert(canonical(self.parts[0].document.root.source().name().as_ref()), Ok(0));
        }
        let key = canonical(path);
        if let Some(file) = self.by_path.get(&key) {
            return file.clone();
        }
        let file = (self.load)(path).and_then(|documents| self.add_file(documents));
        self.by_path.insert(key, file.clone());
        file
    }
}
