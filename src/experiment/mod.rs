//! Experiments: cases that a RON file lists, run and compared with snapshots.

mod cases;
mod pairing;
mod snapshot;
mod trial;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use self::cases::Cases;
pub use self::pairing::Pairing;
pub use self::snapshot::Comparison;
pub use self::trial::Trial;
use crate::diagnostic::{Diagnostic, Result, Source};
use crate::pipeline::Library;

pub const CASES_FILE: &str = "cases.ron";

/// What came of one cases file.
pub struct Experiment {
    pub file: PathBuf,
    pub trials: Vec<Trial>,
    /// The user's own rules that no trial applied, each as its name and its place.
    pub unfired: Vec<String>,
    /// Snapshots that belong to no case.
    pub orphans: Vec<PathBuf>,
}

/// Runs the trials whose names hold `filter`. `rules` are folders besides the file's own.
pub fn run(file: &Path, rules: &[PathBuf], filter: &str) -> Result<Experiment> {
    let (source, folder) = (Source::read(file)?, file.parent().unwrap_or(Path::new("")));
    let cases = Cases::parse(&source)?;
    let snapshots = folder.join(&cases.snapshots);
    let mut plans = Vec::new();
    for case in &cases.cases {
        plans.extend(case.plans(&source, folder)?);
    }
    let mut names = rustc_hash::FxHashSet::default();
    if let Some(twin) = plans.iter().find(|plan| !names.insert(plan.name.to_lowercase())) {
        return Err(Diagnostic::new(format!("two trials would have the snapshot `{}`", twin.name))
            .at(twin.span.clone())
            .hint("give the cases, or the models, different names"));
    }
    let all = plans.len();
    plans.retain(|plan| plan.name.contains(filter));

    // The cases' own rule sets go first, or a namesake elsewhere would be tested in their place.
    let mut library = Library::new(&[])?;
    std::iter::once(folder)
        .chain(rules.iter().map(PathBuf::as_path))
        .try_for_each(|folder| library.add_folder(folder))?;
    let trials: Vec<Trial> = plans.par_iter().map(|plan| Trial::run(plan, &library, &snapshots)).collect();
    let is_whole = trials.len() == all && trials.iter().all(|trial| trial.outcome.is_ok());
    let orphans = snapshot::all_in(&snapshots).filter(|file| trials.iter().all(|trial| trial.snapshot != *file));
    Ok(Experiment {
        file: file.to_owned(),
        unfired: if is_whole { unfired(&trials, &library) } else { Vec::new() },
        orphans: orphans.filter(|_| is_whole).collect(),
        trials,
    })
}

/// A rule that several rule sets share counts once.
fn unfired(trials: &[Trial], library: &Library) -> Vec<String> {
    let mut counts = BTreeMap::<_, (u64, String)>::new();
    for (grammar, applications) in trials.iter().flat_map(|trial| &trial.fired) {
        for ((name, span), count) in grammar.rule_names().zip(grammar.rule_spans()).zip(applications) {
            if !library.is_shipped(&span.source) {
                counts
                    .entry((span.source.name(), span.range.start))
                    .or_insert_with(|| (0, format!("`{name}` ({span:?})")))
                    .0 += count;
            }
        }
    }
    counts.into_values().filter(|(count, _)| *count == 0).map(|(_, rule)| rule).collect()
}
