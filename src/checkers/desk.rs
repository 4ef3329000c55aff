//! A temporary folder in which programs run, with no shell and against the clock.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};
use tempfile::TempDir;

use crate::diagnostic::Diagnostic;

const MAX_OUTPUT: u64 = 256 << 20;
const LONGEST_NAP: Duration = Duration::from_millis(20);

/// Why a question has no answer at all.
#[derive(Debug)]
pub enum Stop {
    Late,
    /// The program wrote more than is kept.
    Flood,
    Failed(Diagnostic),
}

impl From<Diagnostic> for Stop {
    fn from(error: Diagnostic) -> Self {
        Self::Failed(error)
    }
}

pub struct Output {
    /// Standard output and standard error, as they came.
    pub text: String,
    /// It exited with 0.
    pub succeeded: bool,
}

pub struct Desk<'a> {
    folder: TempDir,
    /// The checker itself.
    pub program: &'a Path,
    deadline: Option<Instant>,
    /// Once it is set, a program is ended as at the deadline.
    cancelled: &'a AtomicBool,
}

/// The absolute path of a file, or of a name on the `PATH`, if it can be run.
pub fn find_program(name: impl AsRef<OsStr>) -> Option<PathBuf> {
    which::which(name).ok().and_then(|path| std::path::absolute(path).ok())
}

fn failed(what: impl std::fmt::Display) -> impl FnOnce(std::io::Error) -> Stop {
    move |error| Diagnostic::new(format!("cannot {what}: {error}")).into()
}

impl<'a> Desk<'a> {
    pub fn new(program: &'a Path, deadline: Option<Instant>, cancelled: &'a AtomicBool) -> Result<Self, Stop> {
        let folder = TempDir::with_prefix("regraft-").map_err(failed("make a temporary folder"))?;
        Ok(Self { folder, program, deadline, cancelled })
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    pub fn write(&self, file: &str, text: &str) -> Result<(), Stop> {
        std::fs::write(self.path(file), text).map_err(failed(format!("write {file} in a temporary folder")))
    }

    /// None if there is no such file.
    pub fn read(&self, file: &str) -> Result<Option<String>, Stop> {
        let Ok(opened) = File::open(self.path(file)) else { return Ok(None) };
        let mut bytes = Vec::new();
        opened.take(MAX_OUTPUT + 1).read_to_end(&mut bytes).map_err(failed(format!("read {file}")))?;
        if bytes.len() as u64 > MAX_OUTPUT {
            Err(Stop::Flood)
        } else {
            Ok(Some(String::from_utf8_lossy(&bytes).into_owned()))
        }
    }

    /// Runs a program in the folder, with this as its standard input. Whatever it has started ends with it.
    pub fn run(&self, program: &Path, arguments: &[&str], input: &str) -> Result<Output, Stop> {
        self.run_for(Duration::MAX, program, arguments, input)
    }

    /// The same, but it is also late once it has run for this long.
    pub fn run_for(&self, most: Duration, program: &Path, arguments: &[&str], input: &str) -> Result<Output, Stop> {
        let start = Instant::now();
        let cannot_run = || failed(format!("run {}", program.display()));
        self.write(".input", input)?;
        let (input, output) = (File::open(self.path(".input")), File::create(self.path(".output")));
        let (input, output) = (input.map_err(cannot_run())?, output.map_err(cannot_run())?);
        let copy = || output.try_clone().map(Stdio::from).map_err(cannot_run());
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.folder.path()).stdin(input).stdout(copy()?).stderr(copy()?);
        let mut child = in_own_group(command).map_err(cannot_run())?;
        let mut nap = Duration::from_micros(500);
        let status = loop {
            match child.try_wait() {
                Ok(None) if self.is_over() || start.elapsed() >= most => break Err(Stop::Late),
                Ok(None) if output.metadata().is_ok_and(|file| file.len() > MAX_OUTPUT) => break Err(Stop::Flood),
                Ok(None) => std::thread::sleep(nap),
                Ok(Some(status)) => break Ok(status),
                Err(error) => break Err(cannot_run()(error)),
            }
            nap = LONGEST_NAP.min(nap + nap / 4);
        };
        let _none_was_left = child.kill();
        Ok(Output { succeeded: status?.success(), text: self.read(".output")?.unwrap_or_default() })
    }

    fn is_over(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed) || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

fn in_own_group(command: Command) -> std::io::Result<Box<dyn ChildWrapper>> {
    let mut command = CommandWrap::from(command);
    #[cfg(unix)]
    command.wrap(process_wrap::std::ProcessGroup::leader());
    #[cfg(windows)]
    command.wrap(process_wrap::std::JobObject);
    command.spawn()
}
