//! The command line. It reads flags, calls the library and writes what comes back.

mod args;
mod check;
mod compare;
mod fix;
mod interrupt;
mod output;
mod pi;
mod progress;
mod rewrite;
mod transform;
mod workbench;

use std::process::ExitCode;

use clap::Parser;
use regraft::diagnostic::{Diagnostic, Result, Severity};
use regraft::pipeline::Verdict;

use self::args::{Args, Verb};

/// Rhai's interpreter recurses, and a main thread may have as little as 1 MiB.
const STACK_BYTES: usize = 64 << 20;

/// Where there are several, the last in this order is the exit status.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Ok,
    Unknown,
    Fault,
    BadInput,
}

impl From<&Diagnostic> for Status {
    fn from(error: &Diagnostic) -> Self {
        if error.severity() == Severity::Limit { Self::Unknown } else { Self::BadInput }
    }
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Ok => Self::Ok,
            Verdict::Fault => Self::Fault,
            Verdict::Unknown => Self::Unknown,
        }
    }
}

pub fn main() -> ExitCode {
    let status = run(&Args::parse().verb).unwrap_or_else(|error| output::failure(&error));
    ExitCode::from(match status {
        Status::Ok => 0,
        Status::Fault => 1,
        Status::BadInput => 2,
        Status::Unknown => 3,
    })
}

fn run(verb: &Verb) -> Result<Status> {
    let threads = match verb {
        Verb::Check(check) => check.threads.map_or(0, usize::from),
        Verb::Test(_) => 0,
        _ => 1,
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build();
    pool.map_err(|error| Diagnostic::new(format!("cannot start threads: {error}")))?.install(|| match verb {
        Verb::Check(args) => check::run(args),
        Verb::Fix(args) => args.checking.searching.expect_built_in().and_then(|()| fix::run(args)),
        Verb::Compare(args) => args.searching.expect_built_in().and_then(|()| compare::run(args)),
        Verb::Pi(args) => pi::run(args),
        Verb::Translate(args) => transform::translate(args).map(|()| Status::Ok),
        Verb::Rewrite(args) => rewrite::rewrite(args).map(|()| Status::Ok),
        Verb::Explore(args) => rewrite::explore(args),
        Verb::Test(args) => workbench::test(args),
        Verb::Rules(verb) => workbench::rules(verb),
        Verb::Convert(args) => transform::convert(args).map(|()| Status::Ok),
    })
}
