//! Writes a change to a model's structure into the file that the model was read from.
//!
//! For XMI, `plan` puts the change in UML's terms, and `model`, `enterprise_architect` and `diagrams`
//! each keep one part of the file true to it, through a `patch`.

mod diagrams;
mod enterprise_architect;
mod model;
mod patch;
mod placing;
mod plan;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::patch::Patch;
use self::plan::Plan;
use super::detect::Format;
use super::editors::project;
use super::editors::relink::Move;
use super::splice::splice;
use super::{Model, plantuml, write_graphml, write_json, write_ron, xmi, xml};
use crate::diagnostic::{Diagnostic, Result, Source, read_bytes};
use crate::graph::{EdgeId, Element, Graph, NodeId};

/// A model's graph after a change. What it keeps has the same ids, and what it lost can still be read.
pub struct Revision {
    pub graph: Graph,
    pub changes: Vec<Change>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Added(Element),
    Retyped(NodeId),
    /// The same edge, with another target.
    Redirected {
        old: EdgeId,
        new: EdgeId,
    },
    /// It is deleted, or has another attribute.
    Other(Element),
}

/// A model file in memory.
#[derive(Clone)]
pub struct Draft {
    /// The path that its references to other files start from.
    pub name: String,
    pub bytes: Vec<u8>,
    /// The file beside it in which Papyrus keeps the diagrams.
    notation: Option<Vec<u8>>,
}

impl Draft {
    pub fn new(name: impl Into<String>, bytes: Vec<u8>) -> Self {
        Self { name: name.into(), bytes, notation: None }
    }

    pub fn open(file: &Path) -> Result<Self> {
        let draft = Self::new(file.display().to_string(), read_bytes(file)?);
        // Diagrams that cannot be read are no reason to leave the model as it is.
        let is_sound = |bytes: &Vec<u8>| xml::decode("", bytes).is_ok_and(|source| xml::parse(&source).is_ok());
        Ok(Self { notation: draft.notation_path().and_then(|file| read_bytes(&file).ok()).filter(is_sound), ..draft })
    }

    /// Whether a file of this name is taken to be in the draft's format.
    pub fn fits(&self, file: &Path) -> bool {
        let extension = |file: &Path| file.extension().map(std::ffi::OsStr::to_ascii_lowercase);
        let usual: &[&str] = match xml::decode(&self.name, &self.bytes).ok().and_then(|it| Format::of(it.text())) {
            _ if xmi::is_archive(&self.bytes) => &["mdzip"],
            Some(Format::Xml) if !self.name.ends_with(".graphml") => &["uml", "xmi", "xml", "mdxml"],
            Some(Format::PlantUml) => &["puml", "plantuml", "pu", "wsd", "txt"],
            _ => &[],
        };
        extension(file)
            .is_none_or(|own| usual.iter().any(|it| own == *it) || Some(own) == extension(self.name.as_ref()))
    }

    /// What to write where, to save it as `file`: the model first, and then Papyrus's other files.
    pub fn files(&self, file: &Path) -> Result<Vec<(PathBuf, Vec<u8>)>> {
        let moving = Move { from: self.name.as_ref(), to: file };
        match &self.notation {
            Some(notation) => moving.project(&self.bytes, notation).map(Vec::from),
            None if self.notation_path().is_some() => {
                Ok(vec![(file.to_owned(), moving.relinked(moving.from, &self.bytes)?)])
            }
            None => Ok(vec![(file.to_owned(), self.bytes.clone())]),
        }
    }

    /// None if the model is not in Eclipse's format.
    fn notation_path(&self) -> Option<PathBuf> {
        xml::decode(&self.name, &self.bytes).ok().and_then(|source| project::notation_of(&source))
    }

    fn notation_name(&self) -> String {
        Path::new(&self.name).with_extension("notation").display().to_string()
    }

    /// The file with the change made to `model`, which is one of `count` in it. An error says why the
    /// format cannot hold the change.
    pub fn revised(&self, model: &Model, count: usize, revision: &Revision) -> Result<Self> {
        let source = &model.span.source;
        let whole = |write: fn(&str, &str, &Graph) -> String| match count {
            1 => Ok(write(&model.name, &model.id, &revision.graph).into_bytes()),
            _ => Err(Diagnostic::new("this file would be written anew, and lose its other graphs")),
        };
        let bytes = match Format::of(source.text()) {
            Some(Format::Ron) => whole(write_ron)?,
            Some(Format::Json) => whole(write_json)?,
            Some(Format::PlantUml) => splice(&self.bytes, source, &plantuml::revise(model, revision)?)?,
            _ if xml::parse(source)?.root().local_tag() == "graphml" => whole(write_graphml)?,
            _ => return self.revised_xmi(model, revision),
        };
        Ok(Self::new(self.name.clone(), bytes))
    }

    fn revised_xmi(&self, model: &Model, revision: &Revision) -> Result<Self> {
        let source = plan::source_of(revision).unwrap_or_else(|| Arc::clone(&model.span.source));
        if project::file_of(&source) != Path::new(&self.name) {
            let file = project::file_of(&source).display();
            return Err(Diagnostic::new(format!("it is in another file; run `regraft fix {file}`")));
        }
        let tree = xml::parse(&source)?;
        let document = tree.indexed()?;
        let plan = Plan::new(&document, revision)?;
        let mut patch = Patch::default();
        model::revise(&mut patch, &plan);
        enterprise_architect::revise(&mut patch, &plan);
        diagrams::list_in_magic_draw(&mut patch, &plan);
        diagrams::revise(&mut patch, &tree, &plan);

        let mut bytes = splice(&self.bytes, &source, &patch.finish())?;
        if xmi::is_archive(&bytes) {
            for sheet in project::archived_sheets(&self.name, &bytes)? {
                bytes = redrawn(&bytes, &sheet, &plan)?;
            }
        }
        let redraw = |notation: &Vec<u8>| redrawn(notation, &xml::decode(&self.notation_name(), notation)?, &plan);
        Ok(Self { name: self.name.clone(), bytes, notation: self.notation.as_ref().map(redraw).transpose()? })
    }
}

fn redrawn(file: &[u8], sheet: &Arc<Source>, plan: &Plan<'_>) -> Result<Vec<u8>> {
    let tree = xml::parse(sheet)?;
    let mut patch = Patch::default();
    diagrams::revise(&mut patch, &tree, plan);
    splice(file, sheet, &patch.finish())
}
