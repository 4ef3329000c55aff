//! Standard output, standard error and files.

use std::io::{ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use regraft::diagnostic::{Diagnostic, Result};
use regraft::draw::{self, Picture};
use regraft::formats::{self, Model};
use regraft::graph::Graph;
use regraft::pipeline::Library;
use regraft::rewrite::RunOptions;

use super::Status;

/// The extensions under which a graph can be written, apart from `json`, which `check` has for its report.
pub const GRAPH_FORMATS: [&str; 6] = ["svg", "png", "dot", "gv", "ron", "graphml"];
pub const PICTURE_FORMATS: [&str; 4] = ["svg", "png", "dot", "gv"];

/// The one extension in two parts: `run.puml` is an activity, and `run.sequence.puml` is not.
pub const SEQUENCES: &str = "sequence.puml";

pub fn extension(file: &Path) -> String {
    if file.to_string_lossy().to_lowercase().ends_with(&format!(".{SEQUENCES}")) {
        return SEQUENCES.to_owned();
    }
    file.extension().map(|extension| extension.to_string_lossy().to_lowercase()).unwrap_or_default()
}

/// Refuses before any work is done.
pub fn expect_formats(files: &[PathBuf], known: &[&str]) -> Result<()> {
    match files.iter().find(|file| !known.contains(&extension(file).as_str())) {
        Some(file) => Err(Diagnostic::new(format!("cannot tell a format from the name {}", file.display()))
            .hint(format!("end it in .{}", known.join(", .")))),
        None => Ok(()),
    }
}

/// Graphs in the format that a file's name asks for, each with its model's id.
pub fn graphs(file: &Path, pictures: Vec<(&str, Picture<'_>)>) -> Result<Vec<u8>> {
    let (ids, pictures): (Vec<_>, Vec<_>) = pictures.into_iter().unzip();
    let write = match extension(file).as_str() {
        "ron" => formats::write_ron,
        "json" => formats::write_json,
        "graphml" => formats::write_graphml,
        _ => return drawing(file, &pictures, 1),
    };
    match pictures.as_slice() {
        [picture] => Ok(write(picture.title, ids[0], picture.graph).into()),
        _ => Err(Diagnostic::new(format!("{} can hold one model, and there are {}", file.display(), pictures.len()))
            .hint("pick one with --only")),
    }
}

/// A net, or the net of a model, as the route `pnml` writes it.
pub fn pnml(library: &Library, name: &str, graph: &Graph) -> Result<String> {
    let route = library.route_for(graph, "pnml", None)?;
    let options = RunOptions { params: vec![("name".to_owned(), name.to_owned())], ..RunOptions::default() };
    Ok(route.translate(graph.clone(), &options, &|_, _| {})?.emitted.text().to_owned())
}

/// Pictures in the format that a file's name asks for, in rows of this many.
pub fn drawing(file: &Path, pictures: &[Picture<'_>], columns: usize) -> Result<Vec<u8>> {
    match extension(file).as_str() {
        "svg" => Ok(draw::svg_in_columns(pictures, columns).into()),
        "png" => draw::png(&draw::svg_in_columns(pictures, columns)),
        _ => Ok(draw::dot(pictures).into()),
    }
}

/// A reader that has gone away is no error.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Diagnostic::new(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn note(text: &str) {
    let _nowhere_to_report_it = writeln!(std::io::stderr(), "{}", text.trim_end());
}

fn is_coloured(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// A diagnostic that is a result, for standard output.
pub fn rendered(diagnostic: &Diagnostic) -> String {
    diagnostic.render(is_coloured(&std::io::stdout()))
}

/// Reports an error, and returns the status that it calls for.
pub fn failure(error: &Diagnostic) -> Status {
    note(&error.render(is_coloured(&std::io::stderr())));
    error.into()
}

pub fn warn_of_ignored(model: &Model) {
    model.ignored.iter().for_each(|ignored| note(&format!("warning: {:?}: {}", ignored.span, ignored.message)));
}

/// The files at any depth in a folder, by name. Hidden ones are left out.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_visible =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_visible);
    let paths = entries
        .map(|entry| entry.map(walkdir::DirEntry::into_path).map_err(|error| Diagnostic::new(error.to_string())));
    paths.filter(|path| path.as_ref().map_or(true, |path| path.is_file())).collect()
}

pub fn make_folder(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)
        .map_err(|error| Diagnostic::new(format!("cannot make the folder {}: {error}", folder.display())))
}

pub fn warn_of_unused_rules(library: &Library) {
    for file in library.unused() {
        note(&format!("warning: {file} played no part; to replace a shipped rule set, give it that one's `name`"));
    }
}

/// Writes the file whole or not at all.
pub fn write(file: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let replace = || -> std::io::Result<()> {
        // Through a link, the file that it names is the one to replace.
        let target = file.canonicalize().unwrap_or_else(|_| file.to_owned());
        let existing = target.metadata().ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return std::fs::write(file, &contents);
        }
        let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        folder.metadata()?;
        let mut draft =
            tempfile::Builder::new().prefix(".regraft").make_in(folder, |path| std::fs::File::create_new(path))?;
        draft.write_all(contents.as_ref())?;
        existing.map_or(Ok(()), |existing| draft.as_file().set_permissions(existing.permissions()))?;
        draft.persist(&target).map(drop).map_err(|failure| failure.error)
    };
    replace().map_err(|error| Diagnostic::new(format!("cannot write {}: {error}", file.display())))
}
