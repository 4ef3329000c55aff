//! What is to be coloured, and which old colours may go.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::project::file_of;
use crate::diagnostic::{Result, Span};
use crate::formats::{Edit, Model};
use crate::graph::{Element, Graph, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rgb(pub [u8; 3]);

impl Rgb {
    fn parse(text: &str) -> Option<Self> {
        text.parse().ok().map(|svgtypes::Color { red, green, blue, .. }| Self([red, green, blue]))
    }
}

impl fmt::Display for Rgb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}

/// One element's marks, of which it has at least a fill or an outline.
#[derive(Debug)]
pub struct Mark {
    pub fill: Option<Rgb>,
    pub outline: Option<Rgb>,
    pub badge: String,
    pub title: String,
    pub span: Span,
    is_at_fault: bool,
}

impl Mark {
    /// Where two marks fall on one shape, the graver shows.
    pub fn gravity(&self) -> impl Ord + use<> {
        (self.fill.is_some(), self.is_at_fault)
    }
}

/// The changes that colour a text, and the marks that they show.
#[derive(Default)]
pub struct Painting<'a> {
    pub edits: Vec<Edit>,
    pub shown: Vec<&'a Mark>,
}

/// The marks on all the activities of one file.
#[derive(Default)]
pub struct Marks {
    /// A called activity may be in another.
    file: PathBuf,
    by_id: FxHashMap<Text, Mark>,
    elsewhere: Vec<Mark>,
    checked: FxHashSet<Text>,
    unchecked: FxHashSet<Text>,
    unchecked_text: Vec<Range<usize>>,
    palette: Vec<Rgb>,
}

impl Marks {
    /// The colours of `palette` count as ours wherever an editor may have dropped the note that says so.
    pub fn new<'a>(file: &Path, palette: impl IntoIterator<Item = &'a str>) -> Self {
        Self { file: file.to_owned(), palette: palette.into_iter().filter_map(Rgb::parse).collect(), ..Self::default() }
    }

    /// Takes the marks of a checked activity. `is_at_fault` tells, by id, the nodes that a fault names.
    pub fn add(&mut self, graph: &Graph, is_at_fault: impl Fn(&str) -> bool) -> Result<()> {
        for element in graph.elements() {
            let Some(origin) = graph.origin(element) else { continue };
            let is_here = self.file == file_of(&origin.span.source);
            if is_here {
                self.checked.insert(origin.id.clone());
            }
            let (fill, outline) = (colour(graph, element, "fill")?, colour(graph, element, "outline")?);
            if fill.or(outline).is_none() {
                continue;
            }
            let mark = Mark {
                fill,
                outline,
                badge: graph.text(element, "badge").to_owned(),
                title: graph.title(element),
                span: origin.span.clone(),
                is_at_fault: is_at_fault(&origin.id),
            };
            if !is_here {
                self.elsewhere.push(mark);
            } else if self.of(&origin.id).is_none_or(|known| known.gravity() < mark.gravity()) {
                self.by_id.insert(origin.id.clone(), mark);
            }
        }
        Ok(())
    }

    /// An activity that was not checked keeps its old colours, since their going would say that it is sound.
    pub fn spare(&mut self, model: &Model) {
        let origins = model.graph.elements().filter_map(|element| model.graph.origin(element));
        self.unchecked.extend(origins.map(|origin| origin.id.clone()));
        self.unchecked_text.push(model.span.range.clone());
    }

    pub(in crate::formats) fn of(&self, id: &str) -> Option<&Mark> {
        self.by_id.get(id)
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Mark> {
        self.by_id.values().chain(&self.elsewhere)
    }

    pub(super) fn spares(&self, id: &str) -> bool {
        self.unchecked.contains(id) && !self.checked.contains(id)
    }

    pub(in crate::formats) fn spares_text_at(&self, offset: usize) -> bool {
        self.unchecked_text.iter().any(|range| range.contains(&offset))
    }

    pub(super) fn palette(&self) -> &[Rgb] {
        &self.palette
    }
}

fn colour(graph: &Graph, element: Element, attribute: &str) -> Result<Option<Rgb>> {
    match graph.text(element, attribute) {
        "" => Ok(None),
        text => Rgb::parse(text).map(Some).ok_or_else(|| {
            graph
                .error_at(element, format!("the {attribute} `{text}` is no colour"))
                .hint("a colour is `#rrggbb`, or a CSS name such as `pink`")
        }),
    }
}
