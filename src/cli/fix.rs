//! `regraft fix`.

use std::path::{Path, PathBuf};

use regraft::diagnostic::{Diagnostic, Result};
use regraft::draw::Picture;
use regraft::formats::{Draft, Model};
use regraft::pipeline::{CheckOptions, Library, check, repair};
use regraft::report::{self, FixReport};

use super::Status;
use super::args::{Checking, Common, Format, Running};
use super::output::{self, extension};
use super::progress::Spinner;

#[derive(clap::Args)]
pub struct Fix {
    pub model: PathBuf,
    /// Write the repaired model, in its own format or as .ron, .json or .graphml; to repair a Papyrus
    /// model in place, name its .notation too [default: only say what would change]
    #[arg(short, long, value_name = "FILE")]
    pub output: Vec<PathBuf>,
    #[arg(long, default_value = "text")]
    pub format: Format,
    #[command(flatten)]
    pub checking: Checking,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    pub running: Running,
}

pub fn run(args: &Fix) -> Result<Status> {
    let mut report = FixReport { file: args.model.display().to_string(), ..FixReport::default() };
    if let Err(error) = fix(args, &mut report) {
        report.results.clear();
        report.errors.push((report.file.clone(), error));
    }
    let errors: Vec<Status> = report.errors.iter().map(|(_, error)| output::failure(error)).collect();
    output::print(&match args.format {
        Format::Text => report::fix_text(&report),
        Format::Json => report::fix_json(&report),
    })?;
    Ok(report.results.iter().map(|(_, checked)| checked.verdict.into()).chain(errors).max().unwrap_or(Status::Ok))
}

fn fix(args: &Fix, report: &mut FixReport) -> Result<()> {
    let library = Library::new(&args.common.rules)?;
    let mut draft = Draft::open(&args.model)?;
    let file = model_output(args, &draft)?;
    let mut models = library.parse(&draft.name, &draft.bytes)?;
    if !models.iter().any(|model| args.common.wants(model)) {
        return Err(args.common.no_such_behaviour(models.iter().map(|model| model.name.as_str())));
    }
    if let Some(file) = file.filter(|file| !draft.fits(file)) {
        models = vec![args.common.select_one(&args.model, models)?];
        draft = converted(&models[0], file)?;
    }

    let spinner = Spinner::new();
    let options = CheckOptions {
        after_fix: true,
        progress: &|progress| spinner.show(progress),
        ..args.checking.options(&args.running)
    };
    let mut repaired = Vec::new();
    // From the end, since a new line would change the ids of a PlantUML diagram below it.
    for (index, model) in models.iter().enumerate().rev().filter(|(_, model)| args.common.wants(model)) {
        match repair(&library, &mut draft, index, model, &options) {
            Ok(result) => repaired.push(result),
            Err(error) => report.errors.insert(0, (report.file.clone(), error)),
        }
    }
    if repaired.is_empty() {
        return Ok(());
    }

    let is_changed = repaired.iter().any(|result| !result.repairs.is_empty());
    let files = file.map(|file| draft.files(file)).transpose()?.unwrap_or_default();
    for (file, bytes) in &files {
        let is_input = same_file::is_same_file(file, args.model.with_extension(extension(file))).unwrap_or(false);
        if !is_input || is_changed && args.output.contains(file) {
            output::write(file, bytes)?;
            report.written.push(file.display().to_string());
        } else if is_changed && extension(file) == "notation" {
            output::note(&format!("note: to draw the change in Papyrus too, add -o {}", file.display()));
        }
    }
    // Under its new name, since that is where its references to other files now start from.
    let written = match files.first() {
        Some((file, bytes)) => library.parse(&file.display().to_string(), bytes)?,
        None => library.parse(&draft.name, &draft.bytes)?,
    };
    for result in repaired.into_iter().rev() {
        let model = written.get(result.index).ok_or_else(|| Diagnostic::new("the repaired file lacks a behaviour"))?;
        report.results.push((result.clone(), check(&library, model.clone(), &options)?));
    }
    Ok(())
}

/// Where the model goes. Any other `-o` allows its Papyrus diagrams to be overwritten.
fn model_output<'a>(args: &'a Fix, draft: &Draft) -> Result<Option<&'a Path>> {
    let (notations, files): (Vec<&Path>, Vec<&Path>) =
        args.output.iter().map(PathBuf::as_path).partition(|file| extension(file) == "notation");
    let is_graph = |file| ["ron", "json", "graphml"].contains(&extension(file).as_str());
    let has = |file, notation| draft.files(file).is_ok_and(|files| files.iter().any(|(own, _)| own == notation));
    match (files.as_slice(), notations.as_slice()) {
        ([], []) => Ok(None),
        (&[file], []) if draft.fits(file) || is_graph(file) => Ok(Some(file)),
        (&[file], []) => Err(Diagnostic::new(format!("{} does not name the format of {}", file.display(), draft.name))
            .hint("end it as the model's name ends, or in .ron, .json or .graphml")),
        (&[file], &[notation]) if draft.fits(file) && has(file, notation) => Ok(Some(file)),
        _ => Err(Diagnostic::new("`fix` writes one model")
            .hint("give -o once; or, for a Papyrus model with diagrams, `-o NAME.uml -o NAME.notation`")),
    }
}

fn converted(model: &Model, file: &Path) -> Result<Draft> {
    output::warn_of_ignored(model);
    let picture = Picture { title: &model.name, caption: &[], graph: &model.graph };
    Ok(Draft::new(file.display().to_string(), output::graphs(file, vec![(&model.id, picture)])?))
}
