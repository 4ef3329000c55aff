//! The ids of elements in files. Nodes and edges share them, so that an id in a report names one thing.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Diagnostic, Span};
use crate::graph::{Element, Graph, Text};

/// An id for each element of a graph, and none twice.
pub(super) struct Ids(FxHashMap<Element, Text>);

impl Ids {
    /// Ids from files are handed out first, so that a made-up one never displaces them.
    pub fn new(graph: &Graph) -> Self {
        let (mut ids, mut taken) = (FxHashMap::default(), FxHashSet::default());
        for element in graph.elements() {
            if let Some(origin) = graph.origin(element).filter(|it| !it.id.is_empty() && taken.insert(it.id.clone())) {
                ids.insert(element, origin.id.clone());
            }
        }
        for element in graph.elements() {
            ids.entry(element).or_insert_with(|| made_up(element, |id| taken.contains(id)));
        }
        Self(ids)
    }

    /// A list may still refer to a deleted element, which has no id in the file.
    pub fn of(&self, element: impl Into<Element>) -> Text {
        let element = element.into();
        self.0.get(&element).cloned().unwrap_or_else(|| format!("deleted {element}").into())
    }
}

/// No two elements get the same one, so only the ids from files can be taken.
pub(super) fn made_up(element: Element, is_taken: impl Fn(&str) -> bool) -> Text {
    let mut id = element.to_string();
    while is_taken(&id) {
        id.push('_');
    }
    id.into()
}

pub(super) fn used_twice(id: &str, second: &Span, first: impl Into<Option<Span>>) -> Diagnostic {
    let error = second.error(format!("the id `{id}` is used twice"));
    match first.into() {
        Some(first) => error.hint(format!("its first use is on line {}", first.line())),
        None => error,
    }
}
