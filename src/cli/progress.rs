//! A line of progress on a terminal, once a run has turned out to be long.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar};
use regraft::pipeline::Progress;

const QUIET_START: Duration = Duration::from_millis(300);

pub struct Spinner {
    started: Instant,
    bar: OnceLock<ProgressBar>,
}

impl Spinner {
    pub fn new() -> Self {
        Self { started: Instant::now(), bar: OnceLock::new() }
    }

    /// indicatif draws nothing unless standard error is a terminal.
    pub fn say(&self, message: impl FnOnce() -> String) {
        if self.started.elapsed() > QUIET_START {
            self.bar.get_or_init(ProgressBar::new_spinner).set_message(message());
        }
    }

    pub fn show(&self, progress: Progress<'_>) {
        self.say(|| match progress {
            Progress::Rewriting { rules, steps } => format!("{rules}: {} applications", HumanCount(steps)),
            Progress::Searching { states } => format!("searching: {} states", HumanCount(states as u64)),
        });
    }
}

impl Drop for Spinner {
    fn drop(&mut self) {
        self.bar.get().into_iter().for_each(ProgressBar::finish_and_clear);
    }
}
