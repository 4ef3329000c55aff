//! Files to graphs and back. The only Rust that knows XMI or PlantUML.
//!
//! Whatever bears on behaviour is in the graph, in [`Model::ignored`] or in an error.

mod activity;
mod detect;
mod plantuml;
mod ron;
mod xmi;

use std::path::Path;
use std::sync::Arc;

use self::detect::Format;
pub use self::detect::is_model_file;
pub use self::ron::write_ron;
use crate::diagnostic::{Diagnostic, Result, Source, Span};
use crate::graph::{Graph, Metamodel};

/// One activity, diagram or graph of a file.
#[derive(Clone, Debug)]
pub struct Model {
    pub id: String,
    pub name: String,
    /// `activity`, or the name of a RON model's first metamodel.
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

/// Gives the combined metamodel for these names.
pub type Metamodels<'a> = &'a dyn Fn(&[&str]) -> Result<Arc<Metamodel>>;

/// Reads the models in a file, of which there is at least one. The content tells the format.
///
/// `name` is the file's path: an XMI file's references to other files are relative to it.
pub fn read(name: &str, bytes: &[u8], metamodels: Metamodels<'_>) -> Result<Vec<Model>> {
    if bytes.starts_with(detect::ZIP_MAGIC) {
        return Err(Diagnostic::new(format!("{name} is a zip archive, such as a MagicDraw or Cameo project"))
            .hint(xmi::EXPORT_HINT));
    }
    let source = Source::decode(name, bytes, xmi::declared_encoding(name, bytes)?)?;
    match Format::of(source.text()) {
        Some(Format::Xml) => xmi::read(&source, metamodels),
        Some(Format::PlantUml) => plantuml::read(&source, metamodels),
        Some(Format::Ron) => Ok(vec![ron::read(&source, metamodels)?]),
        None => Err(detect::unknown_format(&source)),
    }
}

/// What a model is called if it has no name of its own.
fn file_stem(source: &Source) -> String {
    Path::new(source.name()).file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
