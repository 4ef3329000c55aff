//! Makes a node of each object, and notes the edges that are still to be made.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::features::{Feature, Features};
use crate::diagnostic::{Result, Source, Span};
use crate::formats::Metamodels;
use crate::formats::builder::{Builder, Word};
use crate::formats::ids::used_twice;
use crate::formats::xml::Xml;
use crate::graph::{Attribute, Direction, Kind, NodeId, TypeId, Value};

/// What references into one file start from.
pub(super) struct File {
    pub source: Arc<Source>,
    pub roots: Vec<NodeId>,
    pub by_id: FxHashMap<String, NodeId>,
}

/// An edge that is still to be made.
pub(super) struct Link {
    /// An index of `Objects::files`.
    pub file: usize,
    pub source: NodeId,
    pub ty: TypeId,
    pub target: Target,
    pub span: Span,
}

pub(super) enum Target {
    Contained(NodeId),
    Reference(String),
}

pub(super) struct Objects {
    pub builder: Builder,
    pub features: Features,
    pub files: Vec<File>,
    /// In file order.
    pub links: VecDeque<Link>,
    /// The children of an object by feature. One that is saved elsewhere is None, but keeps its place.
    pub contents: FxHashMap<(NodeId, TypeId), Vec<Option<NodeId>>>,
}

impl Objects {
    pub fn new(metamodels: Metamodels<'_>, span: Span) -> Result<Self> {
        let builder = Builder::new(metamodels, &[], span)?;
        let features = Features::new(builder.metamodel());
        Ok(Self { builder, features, files: Vec::new(), links: VecDeque::new(), contents: FxHashMap::default() })
    }

    pub fn add_file(&mut self, root: Xml<'_>) -> Result<()> {
        let mut file = File { source: root.span().source, roots: Vec::new(), by_id: FxHashMap::default() };
        let roots = if root.tag() == "xmi:XMI" { children(root).collect() } else { vec![root] };
        for root in roots {
            let node = self.add_object(&mut file, root, root.written_type().unwrap_or(root.local_tag()))?;
            file.roots.push(node);
            self.add_features(&mut file, root, node)?;
        }
        self.files.push(file);
        Ok(())
    }

    fn add_object(&mut self, file: &mut File, object: Xml<'_>, ty: &str) -> Result<NodeId> {
        let node = self.builder.add_node(&Word::new(ty, object.span()))?;
        if !object.text().trim().is_empty() {
            let error = object.span().error(format!("`<{}>` stands for a node, so it can hold no text", object.tag()));
            return Err(error.hint("declare it as an attribute, or write a reference as `href=\"#...\"`"));
        }
        if let Some(id) = object.id()
            && let Some(first) = file.by_id.insert(id.to_owned(), node)
        {
            return Err(used_twice(id, &object.span(), self.builder.graph().span(first)));
        }
        // Ids need only be unique within their file.
        self.builder.identify_if_free(node.into(), object.id(), object.span());
        Ok(node)
    }

    /// Recurses as deep as the XML, whose parser limits that.
    fn add_features(&mut self, file: &mut File, object: Xml<'_>, node: NodeId) -> Result<()> {
        for (child, ty) in self.set_attributes(object, node)? {
            let (target, contained) = match child.link() {
                Some(reference) => (Target::Reference(reference.to_owned()), None),
                None => {
                    let contained = self.add_contained(file, child, ty)?;
                    (Target::Contained(contained), Some(contained))
                }
            };
            self.link(node, ty, target, child.span());
            self.contents.entry((node, ty)).or_default().push(contained);
            if let Some(contained) = contained {
                self.add_features(file, child, contained)?;
            }
        }
        Ok(())
    }

    fn add_contained(&mut self, file: &mut File, object: Xml<'_>, feature: TypeId) -> Result<NodeId> {
        let metamodel = Arc::clone(self.builder.metamodel());
        let implied = || Some(metamodel[metamodel.end_type(feature, Direction::In)?].name.as_str());
        let ty = object.written_type().or_else(implied).ok_or_else(|| {
            let error = object.span().error(format!("nothing says what type this `<{}>` has", object.tag()));
            error.hint(format!("give it an `xsi:type`, or give the edge type `{}` a `to`", metamodel[feature].name))
        })?;
        self.add_object(file, object, ty)
    }

    /// Reads the XML attributes and the children that are values. Returns the other children.
    fn set_attributes<'a>(&mut self, object: Xml<'a>, node: NodeId) -> Result<Vec<(Xml<'a>, TypeId)>> {
        let (metamodel, owner) = (Arc::clone(self.builder.metamodel()), self.builder.graph().type_of(node));
        let (mut lists, mut others) = (Vec::<(&Attribute, Vec<Value>)>::new(), Vec::new());
        let inline = object.attributes().filter(|(name, _)| !is_markup(name)).map(|(name, text)| (name, text, object));
        let nested = children(object).map(|child| (child.local_tag(), child.text(), child));
        for (name, text, holder) in inline.chain(nested) {
            let (is_inline, span) = (holder.index == object.index, holder.span());
            match self.features.find(&metamodel, owner, name).map_err(|error| error.at(span.clone()))? {
                _ if !is_inline && holder.attribute("xsi:nil") == Some("true") => {}
                Feature::Edge(ty) if is_inline => {
                    references(text).for_each(|it| self.link(node, ty, Target::Reference(it.to_owned()), span.clone()));
                }
                Feature::Edge(ty) => others.push((holder, ty)),
                Feature::Attribute(_) if !is_inline && !is_plain_value(holder) => {
                    return Err(span
                        .error(format!("`{name}` is an attribute, but this is an object"))
                        .hint("declare it as an edge type"));
                }
                Feature::Attribute(attribute) if attribute.kind == Kind::List => {
                    let index = lists.iter().position(|(known, _)| known.id == attribute.id).unwrap_or_else(|| {
                        lists.push((attribute, Vec::new()));
                        lists.len() - 1
                    });
                    match is_inline {
                        true => lists[index].1.extend(text.split_whitespace().map(Value::from)),
                        false => lists[index].1.push(text.into()),
                    }
                }
                Feature::Attribute(attribute) => {
                    let name = Word::new(&attribute.name, span.clone());
                    self.builder.set_from_text(node.into(), &name, &Word::new(text, span))?;
                }
            }
        }
        for (attribute, items) in lists {
            let name = Word::new(&attribute.name, object.span());
            self.builder.set(node.into(), &name, Value::List(items.into()), object.span())?;
        }
        Ok(others)
    }

    fn link(&mut self, source: NodeId, ty: TypeId, target: Target, span: Span) {
        self.links.push_back(Link { file: self.files.len(), source, ty, target, span });
    }
}

/// Whether a name belongs to XML or XMI, and so is no feature.
fn is_markup(name: &str) -> bool {
    name == "xmlns" || name.split_once(':').is_some_and(|(prefix, _)| matches!(prefix, "xml" | "xmlns" | "xmi" | "xsi"))
}

fn children(parent: Xml<'_>) -> impl Iterator<Item = Xml<'_>> {
    parent.children().filter(|child| !is_markup(child.tag()))
}

fn is_plain_value(element: Xml<'_>) -> bool {
    element.children().next().is_none() && element.attributes().all(|(name, _)| is_markup(name))
}

/// A reference into another file may follow its type, as in `lib:Book books.xmi#//@books.0`.
fn references(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split_whitespace();
    let next_words = words.clone().skip(1).chain([""]);
    let is_type = |word: &str, next: &str| word.contains(':') && !word.contains('#') && next.contains('#');
    words.zip(next_words).filter(move |(word, next)| !is_type(word, next)).map(|(word, _)| word)
}
