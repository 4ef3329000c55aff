//! What `fix` did, as text and as JSON.

use serde::Serialize;

use super::json::{Error, errors, pretty};
use super::text::{counted, headlines, placed, printable, result_lines};
use crate::diagnostic::Diagnostic;
use crate::pipeline::{Checked, Repair, Repaired};

/// What came of repairing a file.
#[derive(Default)]
pub struct FixReport {
    /// As it was given.
    pub file: String,
    /// Each with a check of the repaired file.
    pub results: Vec<(Repaired, Checked)>,
    pub errors: Vec<(String, Diagnostic)>,
    pub written: Vec<String>,
}

impl FixReport {
    pub fn repair_count(&self) -> usize {
        self.results.iter().map(|(repaired, _)| repaired.repairs.len()).sum()
    }
}

pub fn fix_text(report: &FixReport) -> String {
    let line = |repair: &Repair| format!("{}: {}", placed(&report.file, &repair.node), repair.message);
    let mut lines = Vec::new();
    for (repaired, checked) in &report.results {
        if !repaired.repairs.is_empty() || !repaired.unwritten.is_empty() {
            let count = counted(repaired.repairs.len(), "repair");
            lines.push(format!("{}: {}: {count}", report.file, checked.name));
        }
        lines.extend(repaired.repairs.iter().map(|repair| format!("  {}: {}", repair.kind, line(repair))));
        for repair in &repaired.unwritten {
            lines.push(format!("  {}, to repair yourself: {}", repair.kind, line(repair)));
            lines.push(format!("    not written: {}", repair.obstacle));
        }
        lines.extend(
            repaired.cut_short.then(|| "  the limit on trials was reached; run `fix` on the result".to_owned()),
        );
        if report.written.is_empty() && report.repair_count() > 0 {
            // Its lines would be those of a file that nobody has.
            let verdict = if repaired.repairs.is_empty() { "" } else { "would then be " };
            lines.push(format!("{}: {}: {verdict}{}", report.file, checked.name, checked.verdict));
            lines.extend(headlines(checked).map(|headline| format!("  {headline}")));
        } else {
            lines.extend(result_lines(checked));
        }
    }
    let has_findings = report.results.iter().any(|(_, checked)| !checked.findings.is_empty());
    let idle = if has_findings { "no repair was made" } else { "nothing to repair" };
    lines.extend(match (report.written.as_slice(), report.repair_count()) {
        (_, 0) if report.results.is_empty() => None,
        ([], 0) => Some(idle.to_owned()),
        ([], _) => Some("nothing was written; name a file with -o".to_owned()),
        (files, 0) => Some(format!("{idle}; copied the model as it is to {}", files.join(", "))),
        (files, _) => Some(format!("wrote {}", files.join(", "))),
    });
    printable(&lines)
}

#[derive(Serialize)]
struct Fix<'a> {
    results: Vec<Fixed<'a>>,
    errors: Vec<Error<'a>>,
    written: &'a [String],
}

#[derive(Serialize)]
struct Fixed<'a> {
    #[serde(flatten)]
    checked: &'a Checked,
    #[serde(flatten)]
    repaired: &'a Repaired,
}

pub fn fix_json(report: &FixReport) -> String {
    let results = report.results.iter().map(|(repaired, checked)| Fixed { checked, repaired });
    pretty(&Fix { results: results.collect(), errors: errors(&report.errors), written: &report.written })
}
