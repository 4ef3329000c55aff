//! The definitions so far, and the texts that they came from.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Definition, Marks, Site, first_word, lines};
use crate::diagnostic::{Diagnostic, Result, Source, Span};

/// Agent definitions. An agent has its place from when it is first named, defined or not.
#[derive(Default)]
pub struct Program {
    sources: Vec<(Site, Arc<Source>)>,
    pub(in crate::pi) definitions: Vec<Definition>,
    places: FxHashMap<Arc<str>, usize>,
}

impl Program {
    /// Returns the site of its first byte.
    pub(in crate::pi) fn add_source(&mut self, source: &Arc<Source>) -> Site {
        let start = self.sources.last().map_or(0, |(start, last)| start + last.text().len() + 1);
        self.sources.push((start, Arc::clone(source)));
        start
    }

    fn source_at(&self, site: Site) -> (&Arc<Source>, usize) {
        let (start, source) = &self.sources[self.sources.partition_point(|&(start, _)| start <= site) - 1];
        (source, site - start)
    }

    pub(in crate::pi) fn stretch(&self, sites: Range<Site>) -> Span {
        let (source, at) = self.source_at(sites.start);
        source.span(at..at + sites.len())
    }

    /// The word at a site, or else its one character.
    pub fn span(&self, site: Site) -> Span {
        self.stretch(site..site + self.word(site).len().max(1))
    }

    pub fn word(&self, site: Site) -> &str {
        let (source, at) = self.source_at(site);
        first_word(source.text().get(at..).unwrap_or_default())
    }

    /// The place of the agent with this name, if it is defined.
    pub(in crate::pi) fn find(&self, name: &str) -> Option<usize> {
        self.places.get(name).copied().filter(|&agent| self.definitions[agent].is_defined)
    }

    /// In the order in which they were defined.
    pub(in crate::pi) fn defined(&self) -> Vec<usize> {
        let mut agents: Vec<usize> = self.places.keys().filter_map(|name| self.find(name)).collect();
        agents.sort_unstable_by_key(|&agent| self.definitions[agent].text.start);
        agents
    }

    /// Fails if the text is one word, and no agent has that name.
    pub fn expect_agent(&self, text: &str) -> Result<()> {
        let is_missing = first_word(text) == text && self.find(text).is_none();
        if is_missing { Err(self.no_such_agent(text)) } else { Ok(()) }
    }

    pub(in crate::pi) fn no_such_agent(&self, name: &str) -> Diagnostic {
        let known = self.defined().into_iter().map(|agent| &*self.definitions[agent].name);
        Diagnostic::new(format!("no agent is called `{name}`")).suggest(name, known)
    }

    /// Forgets one definition, or all.
    pub(in crate::pi) fn clear(&mut self, name: Option<&str>) {
        for definition in
            self.definitions.iter_mut().filter(|definition| name.is_none_or(|name| *definition.name == *name))
        {
            *definition = Definition { name: Arc::clone(&definition.name), ..Definition::default() };
        }
    }

    /// One definition or all, each on a line.
    pub(in crate::pi) fn listed(&self, name: Option<&str>) -> Result<Vec<String>> {
        let one = name.map(|name| self.find(name).ok_or_else(|| self.no_such_agent(name))).transpose()?;
        let line = |agent: usize| {
            let text = lines::blanked(self.stretch(self.definitions[agent].text.clone()).text()).unwrap_or_default();
            text.split_whitespace().fold("agent".to_owned(), |line, word| line + " " + word)
        };
        Ok(one.map_or_else(|| self.defined(), |agent| vec![agent]).into_iter().map(line).collect())
    }

    pub(super) fn place_of(&mut self, name: &str) -> usize {
        if let Some(&place) = self.places.get(name) {
            return place;
        }
        let name = Arc::<str>::from(name);
        self.places.insert(Arc::clone(&name), self.definitions.len());
        self.definitions.push(Definition { name, ..Definition::default() });
        self.definitions.len() - 1
    }

    /// The name of the agent in whose definition each site lies.
    pub fn agents_by_site<'a>(&'a self) -> impl Fn(Site) -> &'a str {
        let agents = self.defined();
        move |site| {
            let after = agents.partition_point(|&agent| self.definitions[agent].text.start <= site);
            after.checked_sub(1).map_or("", |at| &self.definitions[agents[at]].name)
        }
    }

    pub fn has_marks(&self) -> bool {
        self.definitions.iter().any(|definition| definition.is_defined && definition.marks != Marks::default())
    }
}
