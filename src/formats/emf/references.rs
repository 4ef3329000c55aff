//! Finds the object that each reference stands for, and makes the edges.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::features::Feature;
use super::objects::{Objects, Target};
use crate::diagnostic::{Diagnostic, Result, read_bytes};
use crate::formats::builder::{Builder, Word};
use crate::formats::xml::{self, percent_decoded, sibling_path};
use crate::graph::NodeId;

/// Which files a reference may lead to.
#[derive(Clone, Copy)]
pub(super) enum Reach {
    Given,
    /// Those that a relative path finds, which are then read too.
    Siblings,
}

pub(super) struct Resolver {
    objects: Objects,
    reach: Reach,
    /// Each file's index, by its real path, so that files may refer to each other in a circle.
    by_path: FxHashMap<PathBuf, usize>,
    /// The same by the file that refers to it and the name used there, to spare the disk.
    by_mention: FxHashMap<(usize, String), usize>,
}

impl Resolver {
    pub fn new(objects: Objects, reach: Reach) -> Self {
        let by_path = objects.files.iter().map(|file| real_path(file.source.name().as_ref())).zip(0..).collect();
        Self { objects, reach, by_path, by_mention: FxHashMap::default() }
    }

    pub fn add_edges(mut self) -> Result<Builder> {
        let metamodel = Arc::clone(self.objects.builder.metamodel());
        while let Some(link) = self.objects.links.pop_front() {
            let target = match link.target {
                Target::Contained(node) => node,
                Target::Reference(text) => {
                    self.object(link.file, &text).map_err(|error| error.at(link.span.clone()))?
                }
            };
            let ty = Word::new(&metamodel[link.ty].name, link.span);
            let edge = self.objects.builder.add_edge(link.source, &ty, target)?;
            self.objects.builder.identify_if_free(edge, None, ty.span);
        }
        Ok(self.objects.builder)
    }

    fn object(&mut self, from: usize, reference: &str) -> Result<NodeId> {
        let (file, fragment) = reference.split_once('#').unwrap_or(("", reference));
        let index = if file.is_empty() { from } else { self.file(from, file)? };
        let file = &self.objects.files[index];
        let nowhere = || Diagnostic::new(format!("`{reference}` leads to no object of {}", file.source.name()));
        match fragment.strip_prefix('/') {
            Some(path) => self.walk(&file.roots, path).map_err(|reason| nowhere().hint(reason)),
            None => file.by_id.get(fragment).copied().ok_or_else(|| {
                nowhere()
                    .suggest(fragment, file.by_id.keys().map(String::as_str))
                    .hint("a reference is an `xmi:id`, or a path such as `//@items.0`")
            }),
        }
    }

    /// Follows a path such as `0/@shelves.2/@label`, or says why not. A number that is left out is 0.
    fn walk(&self, roots: &[NodeId], path: &str) -> Result<NodeId, String> {
        let graph = self.objects.builder.graph();
        let index = |number: &str| if number.is_empty() { Some(0) } else { number.parse::<usize>().ok() };
        let mut steps = path.split('/');
        let root = steps.next().and_then(index).and_then(|index| roots.get(index));
        let root = *root.ok_or_else(|| format!("roots count from 0, and the file has {}", roots.len()))?;
        steps.try_fold(root, |node, step| {
            let step = step.strip_prefix('@').filter(|step| !step.contains('['));
            let step = step.ok_or("each step of a path is `@feature` or `@feature.number`")?;
            let (name, number) = step.split_once('.').unwrap_or((step, ""));
            let contents = match self.objects.features.find(graph.metamodel(), graph.type_of(node), name) {
                Ok(Feature::Edge(ty)) => self.objects.contents.get(&(node, ty)).map_or(&[][..], Vec::as_slice),
                Ok(Feature::Attribute(_)) => return Err(format!("`{name}` is an attribute")),
                Err(error) => return Err([&[error.message().to_owned()], error.hints()].concat().join("; ")),
            };
            match index(number).and_then(|index| contents.get(index)) {
                Some(child) => child.ok_or_else(|| format!("`@{step}` is itself a reference; name its target")),
                None => Err(format!("`{name}` count from 0, and {} has {}", graph.describe(node), contents.len())),
            }
        })
    }

    fn file(&mut self, from: usize, name: &str) -> Result<usize> {
        let mention = (from, name.to_owned());
        if let Some(&index) = self.by_mention.get(&mention) {
            return Ok(index);
        }
        let path = sibling_path(self.objects.files[from].source.name(), name);
        let known = path.as_ref().and_then(|path| self.by_path.get(&real_path(path)));
        let index = match (known, self.reach, path) {
            (Some(&index), ..) => index,
            (None, Reach::Given, _) => self.given_file(from, name)?,
            (None, Reach::Siblings, Some(path)) => self.load(&path)?,
            (None, Reach::Siblings, None) => {
                return Err(Diagnostic::new(format!("this refers to `{name}`, which is not beside this file"))
                    .hint("put it there, or give both files together; URLs and absolute paths are not followed"));
            }
        };
        self.by_mention.insert(mention, index);
        Ok(index)
    }

    /// Files get moved and renamed, so the name alone is enough, and so is being the only other one.
    fn given_file(&self, from: usize, name: &str) -> Result<usize> {
        let (files, decoded) = (&self.objects.files, percent_decoded(name));
        let namesakes: Vec<_> =
            (0..files.len()).filter(|&index| file_name(files[index].source.name()) == file_name(&decoded)).collect();
        match namesakes[..] {
            [index] => Ok(index),
            [] if files.len() == 2 && !name.contains("://") => Ok(1 - from),
            [] => Err(Diagnostic::new(format!("this refers to `{name}`, which is not among the files given"))
                .suggest(file_name(&decoded), files.iter().map(|file| file_name(file.source.name())))),
            _ => {
                Err(Diagnostic::new(format!("several of the files given could be `{name}`")).hint("rename one of them"))
            }
        }
    }

    fn load(&mut self, path: &Path) -> Result<usize> {
        let index = self.objects.files.len();
        super::add_source(&mut self.objects, &xml::decode(&path.display().to_string(), &read_bytes(path)?)?)?;
        self.by_path.insert(real_path(path), index);
        Ok(index)
    }
}

fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
