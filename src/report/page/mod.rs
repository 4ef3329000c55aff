//! The HTML report: one page that needs no other file. The template escapes every text.

use askama::Template;

use super::run::Run;
use super::sequence::Sequence;
use super::text::causes_first;
use super::{Report, counted};
use crate::diagnostic::{Diagnostic, Result};
use crate::draw::{self, Picture};
use crate::pipeline::{Checked, Completion, Finding, FindingKind, Named, Verdict};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");

/// Of one model. The later findings are listed without their runs.
const MAX_RUNS: usize = 20;
/// Of one finding. The others are folded away, as are those that only follow from a cause.
const MAX_OPEN_NODES: usize = 6;

#[derive(Template)]
#[template(path = "page/page.html")]
struct Page<'a> {
    title: String,
    models: Vec<ModelView<'a>>,
    errors: &'a [(String, Diagnostic)],
}

struct ModelView<'a> {
    checked: &'a Checked,
    diagram: String,
    findings: Vec<FindingView<'a>>,
    answers: Vec<AnswerView<'a>>,
}

/// What is worth knowing, and is no finding: a requirement that holds, or a time.
struct AnswerView<'a> {
    heading: &'static str,
    words: String,
    run: Option<RunView<'a>>,
}

struct FindingView<'a> {
    finding: &'a Finding,
    open_nodes: &'a [Named],
    folded_nodes: &'a [Named],
    /// How many more findings of its kind only follow from those that are shown.
    results: usize,
    run: Option<RunView<'a>>,
}

struct RunView<'a> {
    run: Run<'a>,
    svg: String,
    plantuml: String,
}

/// The results need their marked models, or the page has no diagrams.
pub fn check_html(report: &Report) -> Result<String> {
    let title = match report.results.as_slice() {
        [checked] if report.errors.is_empty() => format!("{}: {}", checked.name, checked.verdict),
        results => counted(results.len(), "model"),
    };
    let page = Page { title, models: report.results.iter().map(ModelView::of).collect(), errors: &report.errors };
    page.render().map_err(|error| Diagnostic::new(format!("cannot write the report: {error}")))
}

impl<'a> RunView<'a> {
    fn of(checked: &Checked, outcome: String, run: Run<'a>) -> Self {
        let sequence = Sequence::ending_in(checked, outcome, &run);
        let (svg, plantuml) = (sequence.svg().to_string(), sequence.plantuml());
        Self { run, svg, plantuml }
    }

    fn length(&self) -> String {
        counted(self.run.steps.last().map_or(0, |step| step.number), "step")
    }
}

impl<'a> ModelView<'a> {
    fn of(checked: &'a Checked) -> Self {
        let diagram = checked.marked.as_ref().map(|graph| draw::svg(&[Picture { title: "", caption: &[], graph }]));
        let findings = causes_first(checked).enumerate().map(|(at, (finding, results))| {
            // A violation names the nodes of its steps.
            let nodes = if finding.kind == FindingKind::Violation { &[] } else { &finding.nodes[..] };
            let causes = nodes.iter().take_while(|node| !node.follows).count();
            let (open_nodes, folded_nodes) = nodes.split_at(causes.clamp(1, MAX_OPEN_NODES).min(nodes.len()));
            let run = (at < MAX_RUNS).then(|| Run::of(finding)).flatten();
            let run = run.map(|run| RunView::of(checked, format!("{}: {}", finding.kind, finding.message), run));
            FindingView { finding, open_nodes, folded_nodes, results, run }
        });
        let holding = checked.requirements.iter().filter(|judged| judged.holds == Some(true));
        let holding = holding.map(|judged| ("Holds", judged.words(), Run::along(&judged.witness, None)));
        let cases = checked.completion.iter().flat_map(Completion::cases);
        let cases = cases.map(|(words, case)| ("Time", words, Run::along(&case.trace, case.repeats_from)));
        let answers = holding.chain(cases).map(|(heading, words, run)| AnswerView {
            heading,
            run: run.map(|run| RunView::of(checked, words.clone(), run)),
            words,
        });
        Self { checked, diagram: diagram.unwrap_or_default(), findings: findings.collect(), answers: answers.collect() }
    }

    /// In the order of the page.
    fn runs(&self) -> Vec<&RunView<'a>> {
        self.findings.iter().flat_map(|it| &it.run).chain(self.answers.iter().flat_map(|it| &it.run)).collect()
    }

    /// How many findings there are of each kind.
    fn tally(&self) -> String {
        let kinds = self.checked.findings.chunk_by(|one, other| one.kind == other.kind);
        let tally = |alike: &[Finding]| match alike.len() {
            1 => alike[0].kind.to_string(),
            count => format!("{} ×{count}", alike[0].kind),
        };
        kinds.map(tally).collect::<Vec<_>>().join(", ")
    }
}

impl Page<'_> {
    fn has_overview(&self) -> bool {
        self.models.len() != 1 || !self.errors.is_empty()
    }

    fn count(&self, verdict: Verdict) -> usize {
        self.models.iter().filter(|model| model.checked.verdict == verdict).count()
    }

    /// Those that need attention first, each with its place in the report.
    fn by_urgency(&self) -> Vec<(usize, &ModelView<'_>)> {
        let mut models: Vec<_> = self.models.iter().enumerate().collect();
        models.sort_by_key(|(_, ModelView { checked, .. })| {
            (checked.verdict != Verdict::Fault, checked.verdict != Verdict::Unknown, checked.findings.is_empty())
        });
        models
    }
}

/// The whole path is at the top of a model's page.
fn file_name(path: &str) -> &str {
    path.rsplit(['/', std::path::MAIN_SEPARATOR]).next().unwrap_or(path)
}

fn json(ids: &[&str]) -> String {
    serde_json::Value::from(ids).to_string()
}
