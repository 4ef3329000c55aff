//! Editors' own diagrams: layout in, colours out. The fixtures are one small activity in each editor's format.

mod corpus;
mod layout;

use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use regraft::formats::{Model, add_layout};
use regraft::graph::{Element, Graph, Value};
use regraft::pipeline::Library;

const MODEL_PART: &str = "com.nomagic.magicdraw.uml_model.model";

/// A scratch folder with a copy of the fixtures, and the MagicDraw one also as `magicdraw.mdzip`.
struct Desk(tempfile::TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        for file in files_in("tests/fixtures/editors") {
            std::fs::copy(&file, desk.0.path().join(file.file_name().unwrap())).unwrap();
        }
        let whole = desk.read("magicdraw.mdxml");
        let (start, end) = (whole.find("<mdOwnedViews>").unwrap(), whole.find("</filePart>").unwrap());
        let model = [&whole[..start], &whole[end..]].concat();
        let parts = [(MODEL_PART, model.as_str()), ("BINARY-0", "GIF89a"), ("BINARY-1", &whole[start..end])];
        desk.write("magicdraw.mdzip", archive(&parts));
        desk
    }

    fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.path(file)).unwrap()
    }

    fn write(&self, file: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        std::fs::write(self.path(file), contents).unwrap();
    }

    fn edit(&self, file: &str, old: &str, new: &str) {
        assert!(self.read(file).contains(old), "{file} does not hold {old}");
        self.write(file, self.read(file).replace(old, new));
    }
}

/// At any depth in a folder, which is given from the repository's root.
fn files_in(folder: &str) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).sort_by_file_name();
    entries.into_iter().map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file()).collect()
}

fn archive(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in parts {
        writer.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(contents.as_bytes()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn read(file: &Path) -> regraft::diagnostic::Result<Vec<Model>> {
    Library::new(&[])?.read(file)
}

fn laid_out(mut models: Vec<Model>) -> Vec<Graph> {
    add_layout(models.iter_mut().map(|model| &mut model.graph));
    models.into_iter().map(|model| model.graph).collect()
}

/// A node's bounds or a flow's bends.
fn place(graph: &Graph, element: impl Into<Element> + Copy) -> Vec<i64> {
    let number = |value: &Value| if let Value::Int(number) = value { *number } else { panic!("{value} is no integer") };
    match graph.get(element, "bounds").or_else(|| graph.get(element, "bends")) {
        Some(Value::List(numbers)) => numbers.iter().map(number).collect(),
        _ => Vec::new(),
    }
}
