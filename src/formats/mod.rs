//! Files to graphs and back. The only Rust that knows a file format.
//!
//! Whatever bears on behaviour is in the graph, in [`Model::ignored`] or in an error.

mod activity;
mod builder;
mod detect;
mod editors;
mod emf;
mod flowchart;
mod graphml;
mod ids;
mod json;
mod plantuml;
mod pnml;
mod revise;
mod ron;
mod splice;
mod xmi;
mod xml;

use std::path::Path;
use std::sync::Arc;

use self::detect::Format;
pub use self::detect::is_model_file;
pub use self::editors::{ColouredCopy, EDITOR_FORMATS, Marks, add_layout, coloured_copy, copies_among};
pub use self::graphml::write_graphml;
pub use self::json::write_json;
pub use self::revise::{Change, Draft, Revision};
pub use self::ron::write_ron;
pub use self::splice::{Edit, splice};
use crate::diagnostic::{Result, Source, Span};
use crate::graph::{Graph, Metamodel};

/// One activity, diagram or graph of a file.
#[derive(Clone, Debug)]
pub struct Model {
    pub id: String,
    pub name: String,
    /// `activity`, or the name of the model's first metamodel.
    pub kind: String,
    pub graph: Graph,
    pub span: Span,
    pub ignored: Vec<Ignored>,
}

/// Something that was left out though it may bear on behaviour, such as an edge with one end.
#[derive(Clone, Debug)]
pub struct Ignored {
    pub id: String,
    pub message: String,
    pub span: Span,
}

/// Gives the combined metamodel for these names. For no names, it gives the one that the caller expects,
/// or an error if there is none.
pub type Metamodels<'a> = &'a dyn Fn(&[&str]) -> Result<Arc<Metamodel>>;

/// Reads the models in a file, of which there is at least one. The content tells the format.
///
/// `name` is the file's path: an XMI file's references to other files are relative to it.
pub fn read(name: &str, bytes: &[u8], metamodels: Metamodels<'_>) -> Result<Vec<Model>> {
    if xmi::is_archive(bytes) {
        return xmi::read_archive(name, bytes, metamodels);
    }
    let source = xml::decode(name, bytes)?;
    match Format::of(source.text()) {
        Some(Format::Xml) => read_xml(&source, metamodels),
        Some(Format::PlantUml) => plantuml::read(&source, metamodels),
        Some(Format::Ron) => Ok(vec![ron::read(&source, metamodels)?]),
        Some(Format::Json) => Ok(vec![json::read(&source, metamodels)?]),
        None => Err(detect::unknown_format(&source)),
    }
}

/// Reads several EMF files, each a path and its contents, into one graph that is named after the first.
///
/// Their references lead only to each other. One file alone may be of any format, as for [`read`].
pub fn read_together(files: &[(&str, &[u8])], metamodels: Metamodels<'_>) -> Result<Vec<Model>> {
    if let [(name, bytes)] = files {
        return read(name, bytes, metamodels);
    }
    let sources = files.iter().map(|(name, bytes)| xml::decode(name, bytes)).collect::<Result<Vec<_>>>()?;
    Ok(vec![emf::read_together(&sources, metamodels)?])
}

fn read_xml(source: &Arc<Source>, metamodels: Metamodels<'_>) -> Result<Vec<Model>> {
    let tree = xml::parse(source)?;
    match tree.root() {
        root if root.local_tag() == "graphml" => graphml::read(root, metamodels),
        root if root.local_tag() == "pnml" => pnml::read(root, metamodels),
        root if xmi::is_plain_emf(root) => Ok(vec![emf::read(root, metamodels)?]),
        _ => xmi::read(&[tree], metamodels),
    }
}

/// What a model is called if it has no name of its own.
fn file_stem(source: &Source) -> String {
    Path::new(source.name()).file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
