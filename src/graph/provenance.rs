//! Where elements came from: a place in a file, or a rule and other elements.

use rustc_hash::FxHashSet;

use super::{Element, Graph, Text};
use crate::diagnostic::Span;

/// The place in a file that an element was read from.
#[derive(Clone, Debug)]
pub struct Origin {
    /// The file's own id for it.
    pub id: Text,
    pub span: Span,
}

/// Says that `rule` made an element out of `from`.
#[derive(Clone, Debug, PartialEq)]
pub struct TraceLink {
    made: u32,
    pub rule: Text,
    pub from: Element,
}

/// Both arrays hold the nodes' entries, then the edges'.
#[derive(Clone, Debug, Default)]
pub(super) struct Provenance {
    origins: [Vec<Option<Origin>>; 2],
    /// In the order of `made`, since ids count up.
    links: [Vec<TraceLink>; 2],
}

impl Provenance {
    pub fn forget(&mut self, element: Element) {
        let (side, id) = element.split();
        self.origins[side].truncate(id as usize);
        let links = &mut self.links[side];
        links.truncate(links.partition_point(|link| link.made < id));
    }
}

impl Graph {
    pub fn origin(&self, element: impl Into<Element>) -> Option<&Origin> {
        let (side, id) = element.into().split();
        self.provenance.origins[side].get(id as usize)?.as_ref()
    }

    pub fn set_origin(&mut self, element: impl Into<Element>, origin: Origin) {
        let (side, id) = element.into().split();
        let origins = &mut self.provenance.origins[side];
        if origins.len() <= id as usize {
            origins.resize(id as usize + 1, None);
        }
        origins[id as usize] = Some(origin);
    }

    /// The element's place in a file, or that of the first original that it was made from.
    pub fn span(&self, element: impl Into<Element>) -> Option<Span> {
        self.originals(element.into()).into_iter().find_map(|original| Some(self.origin(original)?.span.clone()))
    }

    /// Gives each element that a rule has made the origin of the first original that it was made from.
    pub fn inherit_origins(&mut self) {
        for made in self.elements().filter(|&element| self.origin(element).is_none()).collect::<Vec<_>>() {
            let origin = self.originals(made).into_iter().find_map(|original| self.origin(original).cloned());
            origin.into_iter().for_each(|origin| self.set_origin(made, origin));
        }
    }

    /// `made` must be no older than any element that already has a link.
    pub(crate) fn link(&mut self, made: Element, rule: &Text, from: Element) {
        let (side, made) = made.split();
        self.provenance.links[side].push(TraceLink { made, rule: rule.clone(), from });
    }

    /// The links to the elements that this one was made from.
    pub fn trace_links(&self, element: impl Into<Element>) -> &[TraceLink] {
        let (side, id) = element.into().split();
        let links = &self.provenance.links[side];
        &links[links.partition_point(|link| link.made < id)..links.partition_point(|link| link.made <= id)]
    }

    /// Follows trace links, through any number of rules, to elements that no rule made.
    pub fn originals(&self, element: Element) -> Vec<Element> {
        self.ancestors(element, |_| false)
    }

    /// The same, but it goes no further than an element that is `enough`.
    pub fn ancestors(&self, element: Element, enough: impl Fn(Element) -> bool) -> Vec<Element> {
        let (mut originals, mut seen, mut stack) = (Vec::new(), FxHashSet::default(), vec![element]);
        while let Some(element) = stack.pop() {
            match self.trace_links(element) {
                links if links.is_empty() || enough(element) => originals.push(element),
                links => stack.extend(links.iter().rev().map(|link| link.from).filter(|&from| seen.insert(from))),
            }
        }
        originals
    }
}
