//! Snapshot files in insta's format: a YAML header between two lines of dashes, then the text.

use std::path::{Path, PathBuf};

use crate::diagnostic::{Result, Source};

pub enum Comparison {
    Same,
    /// There is no snapshot yet.
    New,
    /// A unified diff from the snapshot to the result.
    Changed(String),
}

pub(super) fn file_text(result: &str) -> String {
    format!("---\nsource: {}\n---\n{}\n", super::CASES_FILE, result.trim_end())
}

/// As in insta, line ends and space at the end do not count.
pub(super) fn compare(file: &Path, result: &str) -> Result<Comparison> {
    if !file.exists() {
        return Ok(Comparison::New);
    }
    let tidy = |text: &str| text.replace("\r\n", "\n").trim_end().to_owned() + "\n";
    let source = Source::read(file)?;
    let stored = source.text().replace("\r\n", "\n");
    let Some((_, stored)) = stored.strip_prefix("---").and_then(|rest| rest.split_once("\n---\n")) else {
        return Err(source
            .span(0..0)
            .error("this is no snapshot: it has no header between two lines of `---`")
            .hint("delete it, and accept a new one"));
    };
    let (stored, result) = (tidy(stored), tidy(result));
    Ok(match stored == result {
        true => Comparison::Same,
        false => {
            let diff =
                similar::TextDiff::configure().timeout(std::time::Duration::from_secs(1)).diff_lines(&stored, &result);
            Comparison::Changed(diff.unified_diff().context_radius(2).header("snapshot", "result").to_string())
        }
    })
}

pub(super) fn all_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let files = walkdir::WalkDir::new(folder)
        .max_depth(1)
        .sort_by_file_name()
        .into_iter()
        .flatten()
        .map(walkdir::DirEntry::into_path);
    files.filter(|file| file.extension().is_some_and(|extension| extension == "snap"))
}
