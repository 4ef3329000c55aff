//! `regraft rules` and `regraft test`.

use std::path::{Path, PathBuf};

use regraft::diagnostic::{Diagnostic, Result, Severity};
use regraft::draw::{self, Picture};
use regraft::experiment::{self, CASES_FILE, Comparison};
use regraft::pipeline::Library;
use regraft::report;

use super::Status;
use super::args::{Draw, Lint, Rules, Test, Why};
use super::output::{self};

const TEMPLATES: [(&str, &str); 4] = [
    ("metamodel.ron", include_str!("../../templates/metamodel.ron")),
    ("start.ron", include_str!("../../templates/start.ron")),
    ("rules.ron", include_str!("../../templates/rules.ron")),
    (CASES_FILE, include_str!("../../templates/cases.ron")),
];

pub fn rules(verb: &Rules) -> Result<Status> {
    match verb {
        Rules::List { rules } => output::print(&report::listing_text(&Library::new(rules)?.listing()))?,
        Rules::New { folder } => {
            let name = std::path::absolute(folder)
                .ok()
                .and_then(|folder| Some(format!("{:?}", folder.file_name()?.to_string_lossy())));
            let name = name.ok_or_else(|| Diagnostic::new("give the new rule set's folder a name"))?;
            create(folder, &TEMPLATES.map(|(file, text)| (file, text.replace("\"NAME\"", &name))))?;
            output::print(&format!("try it: regraft rewrite {} --trace\n", folder.display()))?;
        }
        Rules::Copy { name, folder } => {
            let folder = folder.clone().unwrap_or_else(|| name.into());
            create(&folder, &Library::shipped_files(name)?)?;
            output::print(&format!("use it in place of the shipped one with: --rules {}\n", folder.display()))?;
        }
        Rules::Lint(args) => return lint(args),
        Rules::Draw(args) => draw(args)?,
        Rules::Why(args) => why(args)?,
    }
    Ok(Status::Ok)
}

/// Writes none of the files if one of them is there already.
fn create(folder: &Path, files: &[(&str, String)]) -> Result<()> {
    if let Some(taken) = files.iter().map(|(name, _)| folder.join(name)).find(|file| file.symlink_metadata().is_ok()) {
        return Err(Diagnostic::new(format!("{} is there already", taken.display())).hint("name another folder"));
    }
    output::make_folder(folder)?;
    for (name, text) in files {
        output::write(&folder.join(name), text)?;
        output::print(&format!("wrote {}\n", folder.join(name).display()))?;
    }
    Ok(())
}

fn lint(args: &Lint) -> Result<Status> {
    let mut library = Library::new(&args.common.rules)?;
    let rules = library.open(&args.rule_set)?;
    let mut findings = library.grammar(&rules)?.lint();
    for file in &args.models {
        for model in args.common.select(library.inputs(&rules, std::slice::from_ref(file))?)? {
            let found =
                match library.grammar_for(&rules, &model.graph)?.order_conflicts(&model.graph, &args.running.options())
                {
                    Err(endless) if endless.severity() == Severity::Limit => vec![endless.warning()],
                    found => found?,
                };
            findings.extend(found.into_iter().map(|finding| finding.remark(format!("on {}", file.display()))));
        }
    }
    let warnings = findings.iter().filter(|finding| finding.severity() == Severity::Warning).count();
    findings.iter().try_for_each(|finding| output::print(&format!("{}\n\n", output::rendered(finding))))?;
    let untested = if args.models.is_empty() { "; give a model to test the order of matches too" } else { "" };
    output::print(&format!(
        "{}, {}{untested}\n",
        report::counted(warnings, "warning"),
        report::counted(findings.len() - warnings, "note")
    ))?;
    Ok(if warnings > 0 { Status::Fault } else { Status::Ok })
}

fn draw(args: &Draw) -> Result<()> {
    output::expect_formats(&args.output, &output::PICTURE_FORMATS)?;
    let mut library = Library::new(&args.rules)?;
    let rules = library.open(&args.rule_set)?;
    let sketches = library.grammar(&rules)?.sketches(args.only.as_deref())?;
    let pictures: Vec<_> = sketches
        .iter()
        .map(|sketch| Picture { title: &sketch.title, caption: &sketch.caption, graph: &sketch.graph })
        .collect();
    match args.output.as_slice() {
        [] => output::print(&draw::svg_in_columns(&pictures, 2)),
        files => files.iter().try_for_each(|file| output::write(file, output::drawing(file, &pictures, 2)?)),
    }
}

fn why(args: &Why) -> Result<()> {
    let mut library = Library::new(&args.input.common.rules)?;
    let rules = match &args.rule_set {
        Some(rules) => library.open(rules)?,
        None => {
            let beside_model = args.input.model.as_deref().and_then(Path::parent);
            beside_model.into_iter().chain([Path::new(".")]).try_for_each(|folder| library.add_folder(folder))?;
            library.rule_set_with(&args.rule).map_err(|error| error.hint("name its rule set with --in"))?
        }
    };
    let model = args.input.model_for(&library, &rules)?;
    let (_, explanation) =
        library.grammar_for(&rules, &model.graph)?.why(&args.rule, &model.graph, &args.input.running.options())?;
    output::print(&format!("{}\n", output::rendered(&explanation)))
}

pub fn test(args: &Test) -> Result<Status> {
    let files: Vec<PathBuf> = match args.folder.is_dir() {
        true => output::files_in(&args.folder)?.into_iter().filter(|file| file.ends_with(CASES_FILE)).collect(),
        false => vec![args.folder.clone()],
    };
    let (mut status, mut passed, mut failed, mut accepted) = (Status::Ok, 0, 0, 0);
    for file in &files {
        // A folder's name can pick all its trials.
        let filter = args.filter.as_deref().filter(|filter| {
            !file
                .strip_prefix(&args.folder)
                .is_ok_and(|path| path.parent().is_some_and(|path| path.to_string_lossy().contains(filter)))
        });
        let experiment = experiment::run(file, &args.rules, filter.unwrap_or(""))?;
        for trial in &experiment.trials {
            match (&trial.outcome, trial.new_snapshot()) {
                (Ok((_, Comparison::Same)), _) => passed += 1,
                (Ok(_), Some(text)) if args.accept => {
                    trial.snapshot.parent().into_iter().try_for_each(output::make_folder)?;
                    output::write(&trial.snapshot, &text)?;
                    accepted += 1;
                }
                (outcome, _) => {
                    outcome.iter().for_each(|_| status = status.max(Status::Fault));
                    outcome.as_ref().err().into_iter().for_each(|error| status = status.max(output::failure(error)));
                    failed += 1;
                }
            }
        }
        if !experiment.trials.is_empty() {
            output::print(&report::experiment_text(&experiment, args.accept))?;
        }
    }
    if passed + failed + accepted == 0 {
        let filter = args.filter.as_ref().map(|filter| format!(" whose name holds `{filter}`")).unwrap_or_default();
        return Err(Diagnostic::new(format!("{} has no case{filter}", args.folder.display()))
            .hint(format!("cases are listed in a {CASES_FILE}; `regraft rules new` writes one")));
    }
    let ending = match status {
        _ if accepted > 0 => format!(", {accepted} accepted"),
        Status::Fault => "; if the results are right, run again with --accept".to_owned(),
        _ => String::new(),
    };
    output::print(&format!("{passed} passed, {failed} failed{ending}\n")).map(|()| status)
}
