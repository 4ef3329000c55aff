//! An XML document as a flat array of elements that borrow from its text.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::diagnostic::{Result, Source, Span};
use crate::formats::ids::used_twice;
use crate::graph::Origin;

pub struct Record<'a> {
    pub tag: &'a str,
    /// The root is its own parent.
    pub parent: usize,
    /// The index after its last descendant.
    pub end: usize,
    pub attributes: Range<usize>,
    pub bytes: Range<usize>,
    /// Kept for elements without children only.
    pub text: Cow<'a, str>,
}

/// Elements are in file order, so a parent comes before its children. There is always a root.
pub struct Tree<'a> {
    pub source: &'a Arc<Source>,
    pub records: Vec<Record<'a>>,
    pub attributes: Vec<(&'a str, Cow<'a, str>)>,
}

impl Tree<'_> {
    pub fn root(&self) -> Xml<'_> {
        Xml { tree: self, index: 0 }
    }

    /// Refuses an id that is used twice, since a reference to it could mean either element.
    pub fn indexed(&self) -> Result<Document<'_>> {
        let root = self.root();
        let mut by_id = FxHashMap::with_capacity_and_hasher(self.records.len(), Default::default());
        for element in root.subtree().filter(|element| !element.may_repeat_an_id()) {
            let Some(id) = element.id() else { continue };
            if let Some(index) = by_id.insert(id, element.index) {
                return Err(used_twice(id, &element.span(), root.at(index).span()));
            }
        }
        Ok(Document { root, by_id })
    }
}

/// A tree whose references can be followed.
pub struct Document<'a> {
    pub root: Xml<'a>,
    by_id: FxHashMap<&'a str, usize>,
}

impl<'a> Document<'a> {
    /// The element that a reference within the file stands for.
    pub fn find(&self, reference: &str) -> Option<Xml<'a>> {
        self.by_id.get(reference.strip_prefix('#').unwrap_or(reference)).map(|&index| self.root.at(index))
    }

    pub fn element_count(&self) -> usize {
        self.root.tree.records.len()
    }
}

/// One element of a tree.
#[derive(Clone, Copy)]
pub struct Xml<'a> {
    tree: &'a Tree<'a>,
    pub index: usize,
}

impl<'a> Xml<'a> {
    fn at(self, index: usize) -> Self {
        Self { index, ..self }
    }

    fn record(self) -> &'a Record<'a> {
        &self.tree.records[self.index]
    }

    pub fn tag(self) -> &'a str {
        self.record().tag
    }

    pub fn local_tag(self) -> &'a str {
        without_prefix(self.tag())
    }

    pub fn text(self) -> &'a str {
        &self.record().text
    }

    pub fn parent(self) -> Self {
        self.at(self.record().parent)
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let within = move |index| (index < self.record().end).then(|| self.at(index));
        std::iter::successors(within(self.index + 1), move |child| within(child.record().end))
    }

    pub fn child(self, tag: &str) -> Option<Self> {
        self.children().find(|child| child.tag() == tag)
    }

    /// This element and its descendants, without the editor's private data, which may repeat the model.
    pub fn subtree(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), move |previous| {
            let mut next = previous.index + 1;
            while next < self.record().end
                && matches!(self.at(next).tag(), "xmi:Extension" | "XMI.extensions" | "eAnnotations")
            {
                next = self.at(next).record().end;
            }
            (next < self.record().end).then(|| self.at(next))
        })
    }

    pub fn attributes(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.tree.attributes[self.record().attributes.clone()].iter().map(|(key, value)| (*key, &**value))
    }

    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.attributes().find(|&(key, _)| key == name).map(|(_, value)| value)
    }

    /// A text property, which XMI writes as an attribute or as a child.
    pub fn property(self, name: &str) -> Option<&'a str> {
        self.attribute(name).or_else(|| Some(self.child(name)?.text()))
    }

    /// A reference property, which XMI writes as an attribute or as a child that is a link.
    pub fn reference(self, name: &str) -> Option<&'a str> {
        self.attribute(name).or_else(|| self.child(name)?.link()).filter(|reference| !reference.is_empty())
    }

    /// All values of a reference property.
    pub fn references(self, name: &'a str) -> impl Iterator<Item = &'a str> {
        let links = self.children().filter(move |child| child.tag() == name).filter_map(Self::link);
        self.attribute(name).unwrap_or("").split_whitespace().chain(links)
    }

    /// What this element points to, if it only stands for another.
    pub fn link(self) -> Option<&'a str> {
        self.attributes().find(|(key, _)| matches!(*key, "href" | "xmi:idref" | "xmi.idref")).map(|(_, value)| value)
    }

    pub fn id(self) -> Option<&'a str> {
        self.attribute("xmi:id").or_else(|| self.attribute("xmi.id"))
    }

    pub fn name(self) -> &'a str {
        self.property("name").unwrap_or("")
    }

    /// The metaclass, if it is written. XMI leaves it out where the tag implies it.
    pub fn uml_type(self) -> Option<&'a str> {
        self.written_type().or_else(|| self.tag().strip_prefix("uml:"))
    }

    pub fn written_type(self) -> Option<&'a str> {
        self.attributes().find(|(key, _)| matches!(*key, "xmi:type" | "xsi:type")).map(|(_, ty)| without_prefix(ty))
    }

    /// Papyrus repeats ids in the values of stereotypes, and Enterprise Architect in literals. No activity
    /// refers to either.
    fn may_repeat_an_id(self) -> bool {
        self.attribute("xmi:type").is_some_and(|ty| !ty.starts_with("uml:") || ty.starts_with("uml:Literal"))
    }

    pub fn source(self) -> &'a Arc<Source> {
        self.tree.source
    }

    pub fn span(self) -> Span {
        self.tree.source.span(self.record().bytes.clone())
    }

    /// An element with no id gets one from its place in the file.
    pub fn origin(self) -> Origin {
        let id = self.id().map_or_else(|| format!("@{}", self.record().bytes.start).into(), Into::into);
        Origin { id, span: self.span() }
    }
}

fn without_prefix(name: &str) -> &str {
    name.bytes().position(|byte| byte == b':').map_or(name, |colon| &name[colon + 1..])
}
