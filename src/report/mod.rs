//! Results as text, JSON, SARIF and HTML.

mod coloured;
mod compare;
mod experiment;
mod json;
mod page;
mod pi;
mod repair;
mod rewriting;
mod run;
mod sarif;
mod sequence;
mod stepper;
mod text;

pub use coloured::coloured_copy;
pub use compare::{compare_json, compare_text};
pub use experiment::experiment_text;
pub use json::{TracedStep, check_json, explore_json, rewrite_json};
pub use page::check_html;
pub use pi::{aldebaran, answer_text, answer_verdict, answers_json};
pub use repair::{FixReport, fix_json, fix_text};
pub use rewriting::{explore_text, profile_text, rewrite_text, rollback_text, step_text};
pub use sarif::check_sarif;
pub use sequence::check_sequences;
pub use stepper::Stepper;
pub use text::{caption, check_text, counted, listing_text, printable};

use crate::diagnostic::Diagnostic;
use crate::pipeline::Checked;

/// What came of checking some files.
#[derive(Default)]
pub struct Report {
    pub results: Vec<Checked>,
    /// Each with the file that was being checked.
    pub errors: Vec<(String, Diagnostic)>,
    /// The files in folders that hold only other kinds of model.
    pub passed_over: Vec<String>,
}
