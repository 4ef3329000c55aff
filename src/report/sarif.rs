//! Findings as SARIF 2.1.0, which CI services show beside the lines of a file.

use serde_json::{Value, json};

use super::Report;
use crate::pipeline::{Checked, Finding, FindingKind, Level, Named, Verdict};

const RULES: [(FindingKind, &str); 8] = [
    (FindingKind::Deadlock, "The activity can reach a state in which a token is left and nothing can move."),
    (FindingKind::Livelock, "The activity can reach a state from which no run ever stops."),
    (FindingKind::Overflow, "A variable can leave its values, or an expression can have none."),
    (FindingKind::Violation, "A requirement fails."),
    (FindingKind::Vacuous, "A requirement holds, but its premise never occurs."),
    (FindingKind::PileUp, "A flow can hold two tokens."),
    (FindingKind::Unreachable, "A node runs in no execution."),
    (FindingKind::Ignored, "Something in the file that may bear on behaviour was left out."),
];

pub fn check_sarif(report: &Report) -> String {
    let rules = RULES.map(|(kind, text)| json!({ "id": kind, "shortDescription": { "text": text } }));
    let results =
        report.results.iter().flat_map(|checked| checked.findings.iter().map(move |finding| result(checked, finding)));
    let errors = report.errors.iter().map(|(file, error)| {
        let place =
            error.span().map_or_else(|| location(file, None), |span| location(span.source.name(), Some(span.line())));
        json!({ "level": "error", "message": message(error.message()), "locations": [place] })
    });
    // An open question must not look like a clean result.
    let open = report.results.iter().flat_map(|checked| checked.undecided.iter().map(move |undecided| {
        let level = if checked.verdict == Verdict::Unknown { "error" } else { "warning" };
        json!({ "level": level, "message": message(&format!("{}: not decided: {undecided}", checked.name)), "locations": [location(&checked.file, None)] })
    }));
    let is_complete =
        report.errors.is_empty() && report.results.iter().all(|checked| checked.verdict != Verdict::Unknown);
    super::json::pretty(&json!({
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "regraft", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "invocations": [{ "executionSuccessful": is_complete, "toolExecutionNotifications": errors.chain(open).collect::<Vec<_>>() }],
            "results": results.collect::<Vec<_>>(),
        }],
    }))
}

/// Square brackets would start a link.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]") })
}

fn location(file: &str, line: Option<usize>) -> Value {
    let escape = |byte: u8| {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            char::from(byte).to_string()
        } else {
            format!("%{byte:02X}")
        }
    };
    let uri: String = file.replace(std::path::MAIN_SEPARATOR, "/").bytes().map(escape).collect();
    json!({ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": { "startLine": line.unwrap_or(1) } } })
}

fn result(checked: &Checked, finding: &Finding) -> Value {
    let mut text = format!("{}: {}.", checked.name, finding.message);
    if let Some(node) = finding.nodes.iter().find(|node| !node.reason.is_empty()) {
        text.push_str(&format!(" {}: {}. Help: {}.", node.name, node.reason, node.hint));
    }
    let place_of = |node: &Named| location(node.file.as_ref().unwrap_or(&checked.file), node.line);
    let others = (0..).zip(finding.nodes.iter().skip(1)).map(|(id, node): (usize, _)| {
        let mut place = place_of(node);
        (place["id"], place["message"]) = (id.into(), message(&node.name));
        place
    });
    let mut result = json!({
        "ruleId": finding.kind,
        "level": if finding.level == Level::Fault { "error" } else { "warning" },
        "message": message(&text),
        "locations": [finding.nodes.first().map_or_else(|| location(&checked.file, None), place_of)],
        "relatedLocations": others.collect::<Vec<_>>(),
    });
    let steps = finding.trace.iter().zip(finding.steps()).map(|(step, words)| {
        let mut place = location(step.file.as_ref().unwrap_or(&checked.file), step.line);
        place["message"] = message(&words);
        json!({ "location": place })
    });
    if !finding.trace.is_empty() {
        result["codeFlows"] = json!([{ "threadFlows": [{ "locations": steps.collect::<Vec<_>>() }] }]);
    }
    result
}
