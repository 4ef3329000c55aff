//! `regraft check`.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, SystemTime};

use rayon::prelude::*;
use regraft::diagnostic::{Diagnostic, Result, Source, read_bytes};
use regraft::draw::Picture;
use regraft::formats::{self, EDITOR_FORMATS, Model};
use regraft::logic::Requirement;
use regraft::pipeline::{AGENT_EXTENSIONS, CheckOptions, Checked, Library, Misfits, Via, check_agents, check_each_way};
use regraft::report::{self, Report};

use super::args::{Check, ReportFormat};
use super::output::{self, GRAPH_FORMATS, SEQUENCES, extension};
use super::progress::Spinner;
use super::{Status, interrupt};

const BETWEEN_LOOKS: Duration = Duration::from_millis(200);

pub fn run(args: &Check) -> Result<Status> {
    let known =
        [GRAPH_FORMATS.as_slice(), &["json", "sarif", "txt", "html", SEQUENCES], &EDITOR_FORMATS.concat()].concat();
    output::expect_formats(&args.output, &known)?;
    if let Some(copy) = coloured_copies(args).first()
        && !matches!(args.models.as_slice(), [model] if !model.is_dir())
    {
        return Err(Diagnostic::new(format!("{} can be the coloured copy of one model file only", copy.display()))
            .hint("check each file on its own, or draw them all with `-o NAME.svg`"));
    }
    if !args.watch {
        return once(args);
    }
    loop {
        let before = inputs(args);
        // A half-written rule is one more thing to report, not the end of the watch.
        let _status = once(args).map_err(|error| output::failure(&error));
        output::note("watching for changes; Ctrl-C stops");
        while inputs(args) == before {
            std::thread::sleep(BETWEEN_LOOKS);
        }
    }
}

/// The files that a check may read, with their sizes and times. Editors replace files when they save
/// them, so looking again is surer than asking to be told.
fn inputs(args: &Check) -> Vec<(PathBuf, Option<(u64, SystemTime)>)> {
    let written: Vec<PathBuf> = args.output.iter().filter_map(|file| std::path::absolute(file).ok()).collect();
    let files =
        args.models.iter().chain(&args.common.rules).flat_map(|path| output::files_in(path).unwrap_or_default());
    let files = files.chain(args.require.iter().filter(|given| is_requirements_file(given)).map(PathBuf::from));
    let stamp =
        |file: &Path| file.metadata().ok().and_then(|metadata| Some((metadata.len(), metadata.modified().ok()?)));
    let is_input = |file: &PathBuf| !std::path::absolute(file).is_ok_and(|file| written.contains(&file));
    files.filter(is_input).map(|file| (file.clone(), stamp(&file))).collect()
}

fn once(args: &Check) -> Result<Status> {
    let library = Library::new(&args.common.rules)?;
    let requirements = read_requirements(&args.require)?;
    let asks_a_tool = args.checking.searching.via.iter().any(|&via| Via::from(via).checker().is_some());
    let report = interrupt::deferred(asks_a_tool, |cancelled| check_all(args, &library, &requirements, cancelled))?;

    let mut shown = std::collections::HashSet::new();
    // A broken rule set fails every model in the same way.
    report
        .errors
        .iter()
        .filter(|(_, error)| shown.insert((error.message(), format!("{:?}", error.span()))))
        .for_each(|(_, error)| _ = output::failure(error));
    output::print(&match args.format {
        ReportFormat::Text => report::check_text(&report),
        ReportFormat::Json => report::check_json(&report),
        ReportFormat::Sarif => report::check_sarif(&report),
    })?;
    for file in &args.output {
        match extension(file).as_str() {
            "json" => output::write(file, report::check_json(&report))?,
            "sarif" => output::write(file, report::check_sarif(&report))?,
            "html" => output::write(file, report::check_html(&report)?)?,
            SEQUENCES => output::write(file, report::check_sequences(&report))?,
            "txt" => output::write(file, report::check_text(&report))?,
            format if report.results.is_empty() || EDITOR_FORMATS.concat().contains(&format) => {}
            _ => output::write(file, marked_models(file, &report.results)?)?,
        }
    }
    // Last, so that a file with no place for colours costs no other output.
    for file in coloured_copies(args).into_iter().filter(|_| !report.results.is_empty()) {
        let copy = report::coloured_copy(&library, &args.models[0], &report.results, file)?;
        copy.files.iter().try_for_each(|(file, contents)| output::write(file, contents))?;
        copy.warning.iter().for_each(|warning| _ = output::failure(warning));
    }
    if report.errors.is_empty() && !args.first {
        output::warn_of_unused_rules(&library);
    }
    if !args.watch {
        // The process is about to end, which frees the rules faster.
        std::mem::forget(library);
    }
    let verdicts = report.results.iter().map(|checked| checked.verdict.into());
    Ok(verdicts.chain(report.errors.iter().map(|(_, error)| error.into())).max().unwrap_or(Status::Ok))
}

fn is_requirements_file(given: &str) -> bool {
    extension(Path::new(given)) == "tl"
}

pub fn read_requirements(all: &[String]) -> Result<Vec<Requirement>> {
    let read = |given: &String| {
        let source =
            if is_requirements_file(given) { Source::read(Path::new(given))? } else { Source::new("--require", given) };
        Requirement::parse_all(&source)
    };
    Ok(all.iter().map(read).collect::<Result<Vec<_>>>()?.concat())
}

fn check_all(args: &Check, library: &Library, requirements: &[Requirement], cancelled: &AtomicBool) -> Report {
    let spinner = Spinner::new();
    let is_drawn =
        args.output.iter().any(|file| GRAPH_FORMATS.contains(&extension(file).as_str()) || extension(file) == "html");
    let options = CheckOptions {
        first: args.first,
        requirements,
        fair: !args.unfair,
        tools: &args.tool,
        cancelled,
        mark: is_drawn || !coloured_copies(args).is_empty(),
        progress: &|progress| spinner.show(progress),
        ..args.checking.options(&args.running)
    };
    let ways: Vec<Via> = args.checking.searching.via.iter().map(|&via| via.into()).collect();
    let mut report = Report::default();
    let (mut files, mut folders) = (Vec::new(), Vec::new());
    for path in &args.models {
        match model_files(path) {
            Ok(found) => {
                folders.extend(path.is_dir().then(|| (path, files.len()..files.len() + found.len())));
                files.extend(found);
            }
            Err(error) => report.errors.push((path.display().to_string(), error)),
        }
    }
    let done = AtomicUsize::new(0);
    let unwanted = |model: &Model| {
        if args.common.wants(model) { Misfits::of_unwanted(requirements, model) } else { Some(Misfits::default()) }
    };
    // Each file gives the results of the behaviours that are wanted, and the names of the others with what they lack.
    let check_file = |file: &PathBuf| -> (Vec<Result<Checked>>, Vec<(String, Misfits)>) {
        spinner.say(|| format!("{} of {} files", done.load(Ordering::Relaxed), files.len()));
        if AGENT_EXTENSIONS.contains(&extension(file).as_str()) {
            return (vec![check_agents(file, args.common.only.as_deref(), &options)], Vec::new());
        }
        let outcome = library.read(file).map(|models| {
            let (mut wanted, others): (Vec<_>, Vec<_>) =
                models.into_iter().partition(|model| unwanted(model).is_none());
            if is_drawn {
                formats::add_layout(wanted.iter_mut().map(|model| &mut model.graph));
            }
            (
                wanted.into_iter().flat_map(|model| check_each_way(library, model, &ways, &options)).collect(),
                others.iter().filter_map(|model| Some((model.name.clone(), unwanted(model)?))).collect(),
            )
        });
        done.fetch_add(1, Ordering::Relaxed);
        outcome.unwrap_or_else(|error| (vec![Err(error)], Vec::new()))
    };
    let (mut outcomes, unwanted): (Vec<_>, Vec<_>) = files.par_iter().with_max_len(1).map(check_file).unzip();
    for (folder, within) in folders {
        let is_other_kind = |&at: &usize| matches!(outcomes[at].as_slice(), [Err(error)] if error.is_other_kind());
        let others: Vec<usize> = within.clone().filter(is_other_kind).collect();
        if others.len() == within.len() {
            let error = Diagnostic::new(format!("the folder {} holds no activity", folder.display()))
                .hint("regraft checks activity diagrams, and passes over the other kinds");
            report.errors.push((folder.display().to_string(), error));
        }
        for at in others {
            outcomes[at].clear();
            report.passed_over.push(files[at].display().to_string());
        }
    }
    for (file, outcome) in
        files.iter().zip(outcomes).flat_map(|(file, outcomes)| outcomes.into_iter().map(move |outcome| (file, outcome)))
    {
        match outcome {
            Ok(checked) => report.results.push(checked),
            Err(error) => report.errors.push((file.display().to_string(), error)),
        }
    }
    let (names, unwanted): (Vec<_>, Vec<_>) = unwanted.into_iter().flatten().unzip();
    if report.errors.is_empty() {
        let misfits = Misfits::of_all(requirements, &report.results, &unwanted);
        report.errors.extend(misfits.into_iter().map(|error| (args.models[0].display().to_string(), error)));
    }
    if report.results.is_empty() && report.errors.is_empty() {
        let error = args.common.no_such_behaviour(names.iter().map(String::as_str));
        report.errors.push((args.models[0].display().to_string(), error));
    }
    report
}

fn coloured_copies(args: &Check) -> Vec<&Path> {
    let mut copies = formats::copies_among(&args.output, &args.models[0]);
    copies.retain(|file| extension(file) != SEQUENCES);
    copies
}

/// A file itself, or the model files in a folder.
fn model_files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = output::files_in(path)?;
    files.retain(|file| extension(file) == "mwb" || formats::is_model_file(file, || read_bytes(file)));
    match files.is_empty() {
        true => Err(Diagnostic::new(format!("the folder {} holds no model", path.display()))
            .hint("models are .uml, PlantUML, .ron, .mwb, .json and .graphml files")),
        false => Ok(files),
    }
}

fn marked_models(file: &Path, results: &[Checked]) -> Result<Vec<u8>> {
    let captions: Vec<_> = results.iter().map(report::caption).collect();
    let pictures = results.iter().zip(&captions).filter_map(|(checked, caption)| {
        Some((checked.id.as_str(), Picture { title: &checked.name, caption, graph: checked.marked.as_ref()? }))
    });
    let pictures: Vec<_> = pictures.collect();
    if pictures.is_empty() {
        let error = Diagnostic::new(format!("agents have no diagram to write to {}", file.display()));
        return Err(error.hint("`regraft pi FILE -o` draws their transition system"));
    }
    output::graphs(file, pictures)
}
