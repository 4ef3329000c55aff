//! Loads rule sets, metamodels and models, and compiles each rule set once.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::shelf::{Entry, Listed, Part, Shelf, folder_of};
use crate::diagnostic::{Diagnostic, Result, Source, Span, read_bytes};
use crate::formats::{self, Model};
use crate::graph::{Graph, Metamodel};
use crate::rewrite::{Grammar, GrammarFile, Helpers, Loading};

pub(super) struct Cache<T>(Mutex<FxHashMap<String, Result<Arc<T>>>>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Cache<T> {
    /// Other threads wait while it loads, which costs less than loading twice.
    pub fn get(&self, key: &str, load: impl FnOnce() -> Result<Arc<T>>) -> Result<Arc<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key.to_owned()).or_insert_with(load).clone()
    }
}

/// All that a rule set is compiled from.
struct Ingredients<'a> {
    files: Vec<&'a GrammarFile>,
    metamodel: Arc<Metamodel>,
    helpers: Helpers,
    loading: Loading,
}

/// The shipped rule sets, and the user's own in front of them.
pub struct Library {
    pub(super) shelf: Shelf,
    modules: Vec<Arc<rhai::Module>>,
    metamodels: Cache<Metamodel>,
    /// By rule set.
    own_metamodels: Cache<Metamodel>,
    grammars: Cache<Grammar>,
    pub(super) manifests: Cache<super::route::Manifest>,
}

impl Library {
    /// Each folder is a rule set, or holds some. They shadow later ones, and the shipped ones, by name.
    pub fn new(folders: &[PathBuf]) -> Result<Self> {
        Ok(Self {
            shelf: Shelf::new(folders)?,
            modules: Vec::new(),
            metamodels: Cache::default(),
            own_metamodels: Cache::default(),
            grammars: Cache::default(),
            manifests: Cache::default(),
        })
    }

    /// Lets every script call a module's functions. They get elements as [`Element`](crate::graph::Element).
    pub fn add_functions(&mut self, module: rhai::Module) {
        self.modules.push(Arc::new(module));
        (self.grammars, self.own_metamodels) = Default::default();
    }

    /// Adds what a folder holds, behind the other folders of the user's.
    pub fn add_folder(&mut self, folder: &Path) -> Result<()> {
        self.shelf.add_quietly(if folder.as_os_str().is_empty() { Path::new(".") } else { folder }, None)
    }

    /// Makes a folder or a file known as a rule set, and returns the name to ask for it by.
    /// Anything that is no path is taken to be a name already.
    pub fn open(&mut self, rules: &Path) -> Result<String> {
        let file = if rules.is_dir() { rules.join(Part::Rules.file_name()) } else { rules.to_owned() };
        if !file.exists() && rules.components().count() == 1 && rules.extension().is_none() {
            return Ok(rules.display().to_string());
        }
        self.shelf.add_quietly(folder_of(&file), Some(&file))?;
        Ok(file.display().to_string())
    }

    /// The types of these metamodels and of all that they use.
    pub fn metamodel(&self, names: &[&str]) -> Result<Arc<Metamodel>> {
        self.metamodel_at(names.iter().map(|&name| (name.to_owned(), None)).collect())
    }

    fn metamodel_at(&self, mut wanted: Vec<(String, Option<Span>)>) -> Result<Arc<Metamodel>> {
        let mut seen = rustc_hash::FxHashSet::default();
        wanted.retain(|(name, _)| seen.insert(name.clone()));
        let key = format!("{:?}", wanted.iter().map(|(name, _)| name).collect::<Vec<_>>());
        self.metamodels.get(&key, || {
            let (mut entries, mut files) = (Vec::<&Entry>::new(), Vec::new());
            wanted.reverse();
            while let Some((name, span)) = wanted.pop() {
                let entry = self.shelf.find(Part::Metamodel, &name, &[]).map_err(|error| error.at(span))?;
                if !entries.iter().any(|known| std::ptr::eq(*known, entry)) {
                    let file = entry.metamodel()?;
                    wanted.extend(file.uses().map(|(name, span)| (name.to_owned(), Some(span))));
                    entries.push(entry);
                    files.push(file);
                }
            }
            Metamodel::combine(&files)
        })
    }

    pub fn grammar(&self, name: &str) -> Result<Arc<Grammar>> {
        self.compiled(name, &[])
    }

    /// The types that a rule set names itself. One of the user's is compiled against just these, so
    /// that it cannot lean on those of the rule sets around it.
    pub(super) fn own_metamodel(&self, name: &str) -> Result<Arc<Metamodel>> {
        self.own_metamodels.get(name, || {
            let Ingredients { metamodel, loading, .. } = self.ingredients(name, &[])?;
            if loading == Loading::Checked {
                self.grammar(name)?;
            }
            Ok(metamodel)
        })
    }

    /// Rule sets that can run one after another on a graph. Each knows the types of the graph and of
    /// all the others, and leaves alone those that it does not mention.
    pub fn grammars_for(&self, names: &[&str], graph: &Graph) -> Result<Vec<Arc<Grammar>>> {
        let own = names.iter().map(|name| self.own_metamodel(name)).collect::<Result<Vec<_>>>()?;
        let mut all = Vec::new();
        for name in graph.metamodel().names().iter().chain(own.iter().flat_map(|metamodel| metamodel.names())) {
            if !all.contains(&name.as_str()) {
                all.push(name);
            }
        }
        // Those before a widened one share its metamodel, which saves copying the graph between them.
        let widened = own.iter().rposition(|metamodel| metamodel.names().len() != all.len()).map_or(0, |last| last + 1);
        let compiled = |(index, name): (usize, &&str)| self.compiled(name, if index < widened { &all } else { &[] });
        names.iter().enumerate().map(compiled).collect()
    }

    /// One rule set, for a graph that has a metamodel in common with it.
    pub fn grammar_for(&self, name: &str, graph: &Graph) -> Result<Arc<Grammar>> {
        let (own, given) = (self.own_metamodel(name)?, graph.metamodel().names());
        let known = own.names();
        if !given.iter().any(|name| known.contains(name)) {
            return Err(Diagnostic::new(format!(
                "rule set `{}` is for `{}`, and the model is of `{}`",
                self.grammar(name)?.name(),
                known.join("`, `"),
                given.join("`, `")
            )));
        }
        Ok(self.grammars_for(&[name], graph)?.remove(0))
    }

    fn compiled(&self, name: &str, more_metamodels: &[&str]) -> Result<Arc<Grammar>> {
        self.grammars.get(&format!("{name:?} {more_metamodels:?}"), || {
            let Ingredients { files, metamodel, helpers, loading } = self.ingredients(name, more_metamodels)?;
            Grammar::load(&files, &metamodel, &helpers, loading).map(Arc::new)
        })
    }

    fn ingredients(&self, name: &str, more_metamodels: &[&str]) -> Result<Ingredients<'_>> {
        let lineage = self.lineage(name)?;
        let mut metamodels: Vec<_> = more_metamodels.iter().map(|&name| (name.to_owned(), None)).collect();
        let mut helpers = Vec::new();
        for (entry, file) in &lineage {
            metamodels.extend(file.metamodels().map(|(name, span)| (name.to_owned(), Some(span))));
            for (name, span) in file.helpers() {
                helpers.push(self.shelf.find(Part::Helpers, name, &[]).map_err(|error| error.at(span))?);
            }
            helpers.extend(self.shelf.beside(entry, Part::Helpers));
        }
        if metamodels.is_empty() {
            return Err(lineage[0]
                .0
                .source
                .span(0..0)
                .error("this rule set names no metamodel")
                .hint("add `metamodel: [\"name\"],`"));
        }
        let metamodel = self.metamodel_at(metamodels)?;
        // A file of the user's can break a shipped one that builds on it.
        let is_shipped = lineage.iter().map(|(entry, _)| entry).chain(&helpers).all(|entry| entry.is_shipped())
            && metamodel
                .names()
                .iter()
                .all(|name| self.shelf.find(Part::Metamodel, name, &[]).is_ok_and(Entry::is_shipped));
        Ok(Ingredients {
            files: lineage.into_iter().map(|(_, file)| file).collect(),
            metamodel,
            helpers: Helpers {
                modules: self.modules.clone(),
                files: helpers.into_iter().map(|entry| Arc::clone(&entry.source)).collect(),
            },
            loading: if is_shipped { Loading::Trusted } else { Loading::Checked },
        })
    }

    /// A rule set, after those that it extends.
    fn lineage(&self, name: &str) -> Result<Vec<(&Entry, &GrammarFile)>> {
        let (mut entries, mut files) = (Vec::new(), Vec::new());
        let mut next = Some((name.to_owned(), None));
        while let Some((name, span)) = next {
            let entry = self.shelf.find(Part::Rules, &name, &entries).map_err(|error| error.at(span))?;
            let file = entry.grammar()?;
            next = file.extends().map(|(name, span)| (name.to_owned(), Some(span)));
            entries.push(entry);
            files.push(file);
        }
        Ok(entries.into_iter().zip(files).rev().collect())
    }

    pub(super) fn lineage_names(&self, name: &str) -> Result<Vec<String>> {
        Ok(self.lineage(name)?.into_iter().flat_map(|(entry, _)| entry.names.clone()).collect())
    }

    /// The first rule set that has a rule of this name.
    pub fn rule_set_with(&self, rule: &str) -> Result<String> {
        let mut known = Vec::new();
        for name in self.shelf.all(Part::Rules).map(Entry::name) {
            known.extend(self.grammar(name)?.rule_names().map(str::to_owned));
            if known.iter().any(|known| known == rule) {
                return Ok(name.to_owned());
            }
        }
        Err(Diagnostic::new(format!("no rule set here has a rule `{rule}`"))
            .suggest(rule, known.iter().map(String::as_str)))
    }

    /// The rule set's `start.ron`, or else an empty graph.
    pub fn start_graph(&self, name: &str) -> Result<Graph> {
        Ok(self.inputs(name, &[])?.remove(0).graph)
    }

    /// What a rule set is to run on: the models in these files or, with none, its start graph.
    pub fn inputs(&self, rules: &str, files: &[PathBuf]) -> Result<Vec<Model>> {
        let (grammar, lineage) = (self.grammar(rules)?, self.lineage(rules)?);
        let expected = grammar.metamodel().names();
        match lineage.iter().rev().find_map(|(entry, _)| self.shelf.beside(entry, Part::Start)) {
            _ if !files.is_empty() => self.read_together(files, expected),
            Some(start) => self.parse(start.source.name(), start.source.text().as_bytes()),
            None => Ok(vec![Model {
                id: grammar.name().to_owned(),
                name: grammar.name().to_owned(),
                kind: expected.first().cloned().unwrap_or_default(),
                graph: Graph::new(grammar.metamodel()),
                span: lineage[0].0.source.span(0..0),
                ignored: Vec::new(),
            }]),
        }
    }

    /// Every behaviour in a file.
    pub fn read(&self, file: &Path) -> Result<Vec<Model>> {
        self.read_together(&[file.to_owned()], &[])
    }

    /// Several files are plain EMF that refer to each other, and become one graph. A file that does
    /// not name its metamodels is read against `expected`.
    pub fn read_together(&self, files: &[PathBuf], expected: &[String]) -> Result<Vec<Model>> {
        let contents =
            files.iter().map(|file| Ok((file.display().to_string(), read_bytes(file)?))).collect::<Result<Vec<_>>>()?;
        let metamodels = |names: &[&str]| self.named_or_expected(names, expected);
        match contents.iter().map(|(name, bytes)| (name.as_str(), bytes.as_slice())).collect::<Vec<_>>().as_slice() {
            [(name, bytes)] => formats::read(name, bytes, &metamodels),
            several => formats::read_together(several, &metamodels),
        }
    }

    /// Every behaviour in a file's contents.
    pub fn parse(&self, name: &str, bytes: &[u8]) -> Result<Vec<Model>> {
        formats::read(name, bytes, &|names| self.named_or_expected(names, &[]))
    }

    fn named_or_expected(&self, names: &[&str], expected: &[String]) -> Result<Arc<Metamodel>> {
        match (names, expected) {
            ([], []) => Err(Diagnostic::new("this file does not say which metamodel it is of")
                .hint("name it with --metamodel, and give its folder to --rules")),
            ([], expected) => self.metamodel(&expected.iter().map(String::as_str).collect::<Vec<_>>()),
            _ => self.metamodel(names),
        }
    }

    /// The rule files in the user's folders that have played no part so far.
    pub fn unused(&self) -> impl Iterator<Item = &str> {
        self.shelf.unused()
    }

    /// A row for each folder: the user's, then the shipped ones.
    pub fn listing(&self) -> Vec<Listed> {
        self.shelf.listing()
    }

    pub fn is_shipped(&self, source: &Arc<Source>) -> bool {
        self.shelf.is_shipped(source)
    }

    /// The names and contents of the files in a shipped folder.
    pub fn shipped_files(name: &str) -> Result<Vec<(&'static str, String)>> {
        Shelf::new(&[])?.files(name)
    }
}
