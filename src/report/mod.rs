//! Results as text and as JSON.

mod json;
mod text;

pub use json::{check_json, rewrite_json};
pub use text::{caption, check_text, rewrite_text};

use crate::diagnostic::Diagnostic;
use crate::pipeline::Checked;

/// What came of checking some files.
#[derive(Default)]
pub struct Report {
    pub results: Vec<Checked>,
    /// Each with the file that was being checked.
    pub errors: Vec<(String, Diagnostic)>,
}
