//! Editors' own diagrams: layout in, colours out. The fixtures are one small activity in each editor's format.

mod colours;
mod corpus;
mod layout;
mod plantuml;

use std::io::{Cursor, Read, Write};
use std::path::{Path, PathBuf};

use regraft::formats::{Marks, Model, add_layout, coloured_copy};
use regraft::graph::{Element, Graph, Value};
use regraft::pipeline::Library;

const MODEL_PART: &str = "com.nomagic.magicdraw.uml_model.model";

#[derive(Debug, PartialEq)]
struct Ran {
    status: i32,
    stdout: String,
    stderr: String,
}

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

    fn bytes(&self, file: &str) -> Vec<u8> {
        std::fs::read(self.path(file)).unwrap()
    }

    fn check(&self, arguments: &str) -> Ran {
        self.run("check", arguments)
    }

    fn run(&self, verb: &str, arguments: &str) -> Ran {
        let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_regraft"));
        let output = command.arg(verb).args(arguments.split(' ')).current_dir(&self.0).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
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

/// The parts of an archive, or else the file itself.
fn parts(file: &[u8]) -> Vec<(Vec<u8>, Vec<u8>)> {
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(file)) else { return vec![(Vec::new(), file.to_vec())] };
    let count = archive.len();
    let part = |index| {
        let (mut entry, mut contents) = (archive.by_index(index).unwrap(), Vec::new());
        entry.read_to_end(&mut contents).unwrap();
        (entry.name_raw().to_vec(), contents)
    };
    (0..count).map(part).collect()
}

const FILL: &str = "#FEDCBA";
const OUTLINE: &str = "#123456";

/// The file that takes a model's colours.
fn sheet(model: &Path) -> PathBuf {
    Some(model.with_extension("notation")).filter(|notation| notation.is_file()).unwrap_or_else(|| model.to_owned())
}

/// Colours every node and flow of a model in place, or else none. False if it has no diagram.
fn colour_in_place(file: &Path, everything: bool) -> bool {
    let (models, mut marks) = (read(file).unwrap(), Marks::new(file, []));
    for mut graph in models.iter().map(|model| model.graph.clone()) {
        for element in graph.elements().filter(|_| everything).collect::<Vec<_>>() {
            for (attribute, value) in [("fill", FILL), ("outline", OUTLINE), ("badge", "stuck")] {
                if graph.get(element, attribute).is_some() {
                    graph.set(element, attribute, value).unwrap();
                }
            }
        }
        marks.add(&graph, |_| false).unwrap();
    }
    match coloured_copy(&models, &marks, &sheet(file)) {
        Ok(copy) => copy.files.iter().for_each(|(file, contents)| std::fs::write(file, contents).unwrap()),
        Err(error) if error.message().contains("has no diagram") => return false,
        Err(error) => panic!("{error}"),
    }
    true
}

/// All that is read from a file, with each element's id and line.
fn reading(file: &Path) -> Vec<String> {
    let mut lines = Vec::new();
    for model in read(file).unwrap_or_else(|error| panic!("{error}")) {
        lines.push(regraft::formats::write_ron(&model.name, &model.id, &model.graph));
        lines.extend(model.graph.elements().map(|element| format!("{:?}", model.graph.origin(element))));
        lines.push(format!("{:?}", model.ignored));
    }
    lines
}

/// Colours all of a model, and checks that this changes nothing that is read, can be repeated, and can be
/// undone. Gives the coloured bytes, or none if it has no diagram.
fn round_trip(file: &Path) -> Option<Vec<u8>> {
    let bytes = || std::fs::read(sheet(file)).unwrap();
    let (name, original, meaning) = (file.display(), bytes(), reading(file));
    if !colour_in_place(file, true) {
        return None;
    }
    let coloured = bytes();
    assert!(coloured != original, "{name} got no colour");
    assert!(reading(file) == meaning, "{name} reads differently");
    assert!(colour_in_place(file, true) && bytes() == coloured, "{name} changes when it is coloured again");
    assert!(colour_in_place(file, false) && parts(&bytes()) == parts(&original), "{name} is not restored");
    Some(coloured)
}

fn assert_snapshot(name: &str, text: &str) {
    insta::with_settings!({ snapshot_path => "../../snapshots/editors", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, text);
    });
}
