//! The verbs and their flags.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Parser, Subcommand, ValueEnum};
use regraft::diagnostic::{Diagnostic, Result};
use regraft::formats::Model;
use regraft::pipeline::{self, CheckOptions, Library};
use regraft::rewrite::{Mode, RunOptions};
use regraft::search::Limits;

/// Checks UML activity diagrams for deadlocks, with a graph-grammar engine that runs your rules too.
#[derive(Parser)]
#[command(version, after_help = "Exit status: 0 ok, 1 fault, 2 bad input or usage, 3 unknown (a limit was reached).")]
pub struct Args {
    #[command(subcommand)]
    pub verb: Verb,
}

#[derive(Subcommand)]
pub enum Verb {
    /// Find deadlocks, livelocks, pile-ups and unreachable nodes
    #[command(after_help = "Example: regraft check order.uml -o order.svg")]
    Check(Check),
    /// Repair the usual slips, and check the result
    #[command(after_help = "Example: regraft fix order.uml -o repaired.uml")]
    Fix(super::fix::Fix),
    /// Say whether two models, or two readings of one, behave the same
    #[command(after_help = "Example: regraft compare order.uml order.puml")]
    Compare(super::compare::Compare),
    /// Write a model in a checker's notation
    #[command(after_help = "Example: regraft translate order.uml --to mwb -o order.mwb")]
    Translate(Translate),
    /// Answer the Mobility Workbench's commands about pi-calculus agents
    #[command(after_help = "Example: regraft pi examples/pi/buffer.mwb -e 'size Chain(i,o)'")]
    Pi(super::pi::Pi),
    /// Run a rule set
    #[command(after_help = "Example: regraft rewrite examples/sierpinski --param generations=2 -o triangles.svg")]
    Rewrite(Rewrite),
    /// Build a rule set's state space, up to isomorphism
    #[command(after_help = "Example: regraft explore examples/philosophers --param n=4")]
    Explore(Explore),
    /// Run the cases in a folder, and compare their results with snapshots
    #[command(after_help = "Example: regraft test examples/experiments")]
    Test(Test),
    /// Start, inspect and debug rule sets
    #[command(subcommand)]
    Rules(Rules),
    /// Write a model as RON, JSON, GraphML, PNML, DOT, SVG or PNG
    #[command(after_help = "Example: regraft convert order.uml -o order.ron")]
    Convert(Convert),
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ReportFormat {
    Text,
    Json,
    Sarif,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Via {
    /// The pi-calculus text of `translate --to mwb`
    Pi,
    /// A place/transition net
    Net,
    /// The Mobility Workbench (`check` only, as are the rest)
    Mwb,
    Spin,
    Nusmv,
    /// UPPAAL's verifyta
    Uppaal,
    /// TimeSolver
    Pes,
}

impl From<Via> for pipeline::Via {
    fn from(via: Via) -> Self {
        match via {
            Via::Pi => Self::Pi,
            Via::Net => Self::Net,
            Via::Mwb => Self::Mwb,
            Via::Spin => Self::Spin,
            Via::Nusmv => Self::Nusmv,
            Via::Uppaal => Self::Uppaal,
            Via::Pes => Self::Pes,
        }
    }
}

#[derive(clap::Args)]
pub struct Check {
    /// Files (.uml, PlantUML, .ron, .mwb), or folders of them
    #[arg(required = true, value_name = "MODEL")]
    pub models: Vec<PathBuf>,
    /// Also write the marked model (.svg, .png, .dot, .ron, .graphml), a coloured copy in its own format,
    /// or the report (.html, .json, .sarif, .txt, .sequence.puml)
    #[arg(short, long, value_name = "FILE")]
    pub output: Vec<PathBuf>,
    #[arg(long, default_value = "text")]
    pub format: ReportFormat,
    /// Check again whenever a model or a rule changes
    #[arg(long)]
    pub watch: bool,
    /// Stop each check at its first fault
    #[arg(long)]
    pub first: bool,
    /// Also check a requirement in LTL or CTL, or those of a .tl file
    #[arg(long, value_name = "FILE.tl|FORMULA")]
    pub require: Vec<String>,
    /// Judge requirements on all runs, also those that never take a step which keeps coming up
    #[arg(long, requires = "require")]
    pub unfair: bool,
    /// Where a checker of --via is, if not on the PATH
    #[arg(long, value_name = "NAME=PATH", value_parser = tool)]
    pub tool: Vec<(String, PathBuf)>,
    /// Check this many files at once [default: one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    #[command(flatten)]
    pub checking: Checking,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    pub running: Running,
}

/// What `check` and `fix` have in common.
#[derive(clap::Args)]
pub struct Checking {
    /// Treat warnings as faults
    #[arg(long)]
    pub strict: bool,
    #[command(flatten)]
    pub searching: Searching,
    /// Read the model as this route does, such as `paper`
    #[arg(long, value_name = "NAME")]
    pub semantics: Option<String>,
}

impl Checking {
    pub fn options(&self, running: &Running) -> CheckOptions<'_> {
        CheckOptions { semantics: self.semantics.as_deref(), strict: self.strict, ..self.searching.options(running) }
    }
}

/// What they have in common with `compare`.
#[derive(clap::Args)]
pub struct Searching {
    /// What to search, or which checker to ask; `check` takes several [default: pi, or net where that cannot say all]
    #[arg(long, value_delimiter = ',')]
    pub via: Vec<Via>,
    /// Explore every interleaving
    #[arg(long)]
    pub no_reduce: bool,
    /// Give up a search beyond this many states
    #[arg(long, value_name = "N", default_value_t = Limits::default().max_states)]
    pub max_states: usize,
    /// Give up after this many seconds
    #[arg(long, value_name = "S", value_parser = seconds)]
    pub timeout: Option<Duration>,
}

impl Searching {
    /// For the verbs that ask no other checker.
    pub fn expect_built_in(&self) -> Result<()> {
        match self.via[..] {
            [] | [Via::Pi | Via::Net] => Ok(()),
            _ => Err(Diagnostic::new("here --via is one of `pi` and `net`").hint("`regraft check` takes the others")),
        }
    }

    pub fn options(&self, running: &Running) -> CheckOptions<'static> {
        CheckOptions {
            via: self.via.first().map(|&via| via.into()),
            run: running.options(),
            reduce: !self.no_reduce,
            max_states: self.max_states,
            timeout: self.timeout,
            ..CheckOptions::default()
        }
    }
}

#[derive(clap::Args)]
pub struct Translate {
    pub model: PathBuf,
    /// `mwb`, `promela`, `smv`, `uppaal`, `pes`, `pnml`, or a route of your own
    #[arg(long, value_name = "NAME")]
    pub to: String,
    /// Write these requirements, in place of the question of deadlock
    #[arg(long, value_name = "FILE.tl|FORMULA")]
    pub require: Vec<String>,
    /// Write them with no fairness
    #[arg(long, requires = "require")]
    pub unfair: bool,
    /// Write the text here, not to standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Vec<PathBuf>,
    /// Read the model as this route does, such as `paper`
    #[arg(long, value_name = "NAME")]
    pub semantics: Option<String>,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    pub running: Running,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ModeArg {
    /// The oldest match of the first rule
    First,
    /// Ask which match of the best priority
    Pick,
    /// All matches of the first rule that share no node
    Parallel,
}

impl From<ModeArg> for Mode {
    fn from(mode: ModeArg) -> Self {
        match mode {
            ModeArg::First => Self::First,
            ModeArg::Pick => Self::Pick,
            ModeArg::Parallel => Self::Parallel,
        }
    }
}

/// What a rule set runs on.
#[derive(clap::Args)]
pub struct Input {
    /// [default: the rule set's start.ron, or an empty graph]
    pub model: Option<PathBuf>,
    /// Another EMF file that belongs to the model
    #[arg(long, value_name = "FILE", requires = "model")]
    pub with: Vec<PathBuf>,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    pub running: Running,
}

impl Input {
    pub fn model_for(&self, library: &Library, rules: &str) -> Result<Model> {
        let files: Vec<PathBuf> = self.model.iter().chain(&self.with).cloned().collect();
        let model = self
            .common
            .select_one(self.model.as_deref().unwrap_or(Path::new(rules)), library.inputs(rules, &files)?)?;
        super::output::warn_of_ignored(&model);
        Ok(model)
    }
}

#[derive(clap::Args)]
pub struct Rewrite {
    /// A folder, a file, or the name of a shipped rule set
    #[arg(value_name = "RULES")]
    pub rule_set: PathBuf,
    /// Write the graph (.svg, .png, .dot, .ron, .json, .graphml, .pnml), the steps (.html), or the emitted text (any other name)
    #[arg(short, long, value_name = "FILE")]
    pub output: Vec<PathBuf>,
    #[arg(long, default_value = "text")]
    pub format: Format,
    /// Which match to apply
    #[arg(long, default_value = "first")]
    pub mode: ModeArg,
    /// Take matches in a random order, the same for the same number
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Show each step with its bindings and changes
    #[arg(long)]
    pub trace: bool,
    /// Show the applications and the time of each rule
    #[arg(long)]
    pub profile: bool,
    #[command(flatten)]
    pub input: Input,
}

#[derive(clap::Args)]
pub struct Explore {
    /// A folder, a file, or the name of a shipped rule set
    #[arg(value_name = "RULES")]
    pub rule_set: PathBuf,
    /// Draw the stuck graphs (.svg, .png, .dot)
    #[arg(short, long, value_name = "FILE")]
    pub output: Vec<PathBuf>,
    #[arg(long, default_value = "text")]
    pub format: Format,
    /// Give up beyond this many states
    #[arg(long, value_name = "N", default_value_t = 2_000_000)]
    pub max_states: usize,
    /// Give up after this many seconds
    #[arg(long, value_name = "S", value_parser = seconds)]
    pub timeout: Option<Duration>,
    #[command(flatten)]
    pub input: Input,
}

#[derive(clap::Args)]
pub struct Test {
    /// A cases.ron, or a folder with some at any depth
    #[arg(value_name = "DIR")]
    pub folder: PathBuf,
    /// Run only the trials whose name or folder holds this
    pub filter: Option<String>,
    /// Take the results as the new snapshots
    #[arg(long)]
    pub accept: bool,
    /// A folder of rule sets, besides the cases' own
    #[arg(long, value_name = "DIR")]
    pub rules: Vec<PathBuf>,
}

#[derive(Subcommand)]
pub enum Rules {
    /// List the shipped rule sets, and those of --rules
    #[command(after_help = "Example: regraft rules list")]
    List {
        /// A folder of rule sets to list too
        #[arg(long, value_name = "DIR")]
        rules: Vec<PathBuf>,
    },
    /// Start a rule set, with a metamodel, a model and a test
    #[command(after_help = "Example: regraft rules new planner")]
    New {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Copy a shipped rule set, to change it
    #[command(after_help = "Example: regraft rules copy ad2pi")]
    Copy {
        name: String,
        /// [default: NAME]
        #[arg(value_name = "DIR")]
        folder: Option<PathBuf>,
    },
    /// Find rules that never fire or never stop, and results that depend on the order of matches
    #[command(after_help = "Example: regraft rules lint planner planner/start.ron")]
    Lint(Lint),
    /// Draw left and right sides
    #[command(after_help = "Example: regraft rules draw examples/sierpinski -o rules.svg")]
    Draw(Draw),
    /// Say why a rule does not apply
    #[command(after_help = "Example: regraft rules why flow_final examples/order/order.uml")]
    Why(Why),
}

#[derive(clap::Args)]
pub struct Lint {
    /// A folder, a file, or the name of a shipped rule set
    #[arg(value_name = "RULES")]
    pub rule_set: PathBuf,
    /// Models on which to test the order of matches
    #[arg(value_name = "MODEL")]
    pub models: Vec<PathBuf>,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    pub running: Running,
}

#[derive(clap::Args)]
pub struct Draw {
    /// A folder, a file, or the name of a shipped rule set
    #[arg(value_name = "RULES")]
    pub rule_set: PathBuf,
    /// Draw only the rule with this name
    #[arg(long, value_name = "NAME")]
    pub only: Option<String>,
    /// An .svg, .png or .dot file [default: SVG on standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Vec<PathBuf>,
    /// A folder of rule sets and metamodels that it needs
    #[arg(long, value_name = "DIR")]
    pub rules: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub struct Why {
    pub rule: String,
    /// Its rule set [default: the first that has it: of --rules, beside the model, here, or shipped]
    #[arg(long = "in", value_name = "RULES")]
    pub rule_set: Option<PathBuf>,
    #[command(flatten)]
    pub input: Input,
}

#[derive(clap::Args)]
pub struct Convert {
    pub model: PathBuf,
    /// A .ron, .json, .graphml, .pnml, .dot, .svg or .png file [default: RON on standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Vec<PathBuf>,
    /// The metamodel of a file that names none, such as plain EMF XMI
    #[arg(long, value_name = "NAME")]
    pub metamodel: Vec<String>,
    /// Another EMF file that belongs to the model
    #[arg(long, value_name = "FILE")]
    pub with: Vec<PathBuf>,
    #[command(flatten)]
    pub common: Common,
}

#[derive(clap::Args)]
pub struct Common {
    /// Take only the behaviour with this name or id
    #[arg(long, value_name = "NAME")]
    pub only: Option<String>,
    /// A folder of rule sets, metamodels and routes; they shadow shipped ones by name
    #[arg(long, value_name = "DIR")]
    pub rules: Vec<PathBuf>,
}

impl Common {
    pub fn wants(&self, model: &Model) -> bool {
        self.only.as_ref().is_none_or(|only| *only == model.name || *only == model.id)
    }

    pub fn no_such_behaviour<'a>(&self, known: impl IntoIterator<Item = &'a str>) -> Diagnostic {
        let only = self.only.as_deref().unwrap_or_default();
        Diagnostic::new(format!("no behaviour is called `{only}`")).suggest(only, known)
    }

    pub fn select(&self, models: Vec<Model>) -> Result<Vec<Model>> {
        match models.iter().any(|model| self.wants(model)) {
            true => Ok(models.into_iter().filter(|model| self.wants(model)).collect()),
            false => Err(self.no_such_behaviour(models.iter().map(|model| model.name.as_str()))),
        }
    }

    pub fn select_one(&self, file: &Path, models: Vec<Model>) -> Result<Model> {
        <[Model; 1]>::try_from(self.select(models)?).map(|[model]| model).map_err(|models| {
            let choices: Vec<_> = models.iter().map(|model| format!("`{}` (id {})", model.name, model.id)).collect();
            Diagnostic::new(format!("{} holds {} behaviours", file.display(), models.len()))
                .hint(format!("pick one with --only: {}", choices.join(", ")))
        })
    }
}

#[derive(clap::Args)]
pub struct Running {
    /// Set a parameter of the rules
    #[arg(long = "param", value_name = "K=V", value_parser = assignment)]
    params: Vec<(String, String)>,
    /// Give up a rule set after this many applications [default: 10 million, and 20 for each element]
    #[arg(long, value_name = "N")]
    max_steps: Option<u64>,
}

impl Running {
    pub fn options(&self) -> RunOptions {
        RunOptions { params: self.params.clone(), max_steps: self.max_steps, ..RunOptions::default() }
    }
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())).ok_or("write it as NAME=VALUE")
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    text.parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("give a number of seconds, such as 2.5")
}

fn tool(text: &str) -> std::result::Result<(String, PathBuf), String> {
    let is_checker =
        |name: &str| Via::from_str(name, false).is_ok_and(|via| pipeline::Via::from(via).checker().is_some());
    let given = text.split_once('=').filter(|&(name, path)| is_checker(name) && !path.is_empty());
    given
        .map(|(name, path)| (name.to_owned(), path.into()))
        .ok_or_else(|| "write such as `spin=/opt/spin/bin/spin`, with a checker of --via".to_owned())
}
