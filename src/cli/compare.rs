//! `regraft compare`.

use std::path::PathBuf;

use regraft::diagnostic::{Diagnostic, Result};
use regraft::pipeline::{CheckOptions, Equivalence, Library, Side, compare};
use regraft::report;
use regraft::search::Likeness;

use super::args::{Common, Format, Running, Searching};
use super::progress::Spinner;
use super::{Status, output};

#[derive(clap::Args)]
pub struct Compare {
    #[arg(value_name = "MODEL")]
    pub left: PathBuf,
    /// [default: the first again, with another --semantics, --only or --rules]
    #[arg(value_name = "MODEL")]
    pub right: Option<PathBuf>,
    #[arg(long, default_value = "text")]
    pub format: Format,
    /// Read the models as this route does; twice for one each. Once with one model, it is compared with the usual reading
    #[arg(long, value_name = "NAME")]
    pub semantics: Vec<String>,
    /// Take the behaviour with this name or id; twice for one each
    #[arg(long, value_name = "NAME")]
    pub only: Vec<String>,
    /// A folder of rule sets, metamodels and routes. With nothing else to compare, they are compared with the shipped ones
    #[arg(long, value_name = "DIR")]
    pub rules: Vec<PathBuf>,
    #[command(flatten)]
    pub searching: Searching,
    #[command(flatten)]
    pub running: Running,
}

impl Compare {
    fn has_one_behaviour(&self) -> bool {
        self.right.is_none() && self.only.len() < 2
    }

    fn is_about_rules(&self) -> bool {
        self.has_one_behaviour() && self.semantics.is_empty()
    }
}

pub fn run(args: &Compare) -> Result<Status> {
    let mut file = &args.left;
    let outcome = equivalence(args, &mut file).map_err(|error| (file.display().to_string(), error));
    let status = match outcome.as_ref().map(|equivalence| &equivalence.likeness) {
        Ok(Likeness::Same) => Status::Ok,
        Ok(Likeness::Different(_)) => Status::Fault,
        Ok(Likeness::Unknown(_)) => Status::Unknown,
        Err((_, error)) => output::failure(error),
    };
    let remarks = if args.is_about_rules() { [" under the shipped rules", " under your rules"] } else { [""; 2] };
    output::print(&match args.format {
        Format::Text => outcome.map(|equivalence| report::compare_text(&equivalence, remarks)).unwrap_or_default(),
        Format::Json => report::compare_json(outcome.as_ref()),
    })?;
    Ok(status)
}

/// `file` is left at the one that an error is about.
fn equivalence<'a>(args: &'a Compare, file: &mut &'a PathBuf) -> Result<Equivalence> {
    let only = for_each_side("--only", &args.only)?;
    let mut semantics = for_each_side("--semantics", &args.semantics)?;
    if args.has_one_behaviour() && args.semantics.len() == 1 {
        semantics[0] = None;
    }
    if args.is_about_rules() && args.rules.is_empty() {
        return Err(Diagnostic::new(format!("there is nothing to compare {} with", args.left.display()))
            .hint("give a second model, a reading with --semantics, your own rules with --rules, or --only twice"));
    }
    let library = Library::new(&args.rules)?;
    let shipped = args.is_about_rules().then(|| Library::new(&[])).transpose()?;
    let libraries = [shipped.as_ref().unwrap_or(&library), &library];
    let files = [&args.left, args.right.as_ref().unwrap_or(&args.left)];
    let mut side = |side: usize| -> Result<Side<'_>> {
        *file = files[side];
        let picking = Common { only: only[side].map(str::to_owned), rules: Vec::new() };
        let models = picking.select(libraries[side].read(file)?);
        let model =
            picking.select_one(file, models.map_err(|error| error.remark(format!("in {}", file.display())))?)?;
        if side == 0 || !args.has_one_behaviour() {
            output::warn_of_ignored(&model);
        }
        Ok(Side {
            library: libraries[side],
            model,
            via: args.searching.via.first().map(|&via| via.into()),
            semantics: semantics[side],
        })
    };
    let sides = [side(0)?, side(1)?];

    let spinner = Spinner::new();
    let options =
        CheckOptions { progress: &|progress| spinner.show(progress), ..args.searching.options(&args.running) };
    let equivalence = compare(sides, &options);
    drop(spinner);
    match &equivalence {
        Ok(_) => output::warn_of_unused_rules(&library),
        Err(error) if error.span().is_some_and(|span| args.left.as_os_str() == span.source.name()) => {
            *file = &args.left
        }
        Err(_) => {}
    }
    equivalence
}

fn for_each_side<'a>(flag: &str, values: &'a [String]) -> Result<[Option<&'a str>; 2]> {
    match values.len() {
        ..=2 => Ok([values.first(), values.last()].map(|value| value.map(String::as_str))),
        count => Err(Diagnostic::new(format!("{flag} is given {count} times, and there are two sides"))
            .hint("give it once for both, or twice for one each")),
    }
}
