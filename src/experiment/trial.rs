//! One run of a case, and the text that its snapshot holds.

use std::path::{Path, PathBuf};

use super::cases::{Aspect, Plan, Verb};
use super::pairing::Pairing;
use super::{Comparison, snapshot};
use crate::diagnostic::Result;
use crate::formats::{Model, write_ron};
use crate::graph::Graph;
use crate::pipeline::{CheckOptions, Checked, FindingKind, Fired, Library, Translation, check};

pub struct Trial {
    pub name: String,
    /// The case, model and parameters: all but the rule set.
    pub subject: String,
    pub rules: String,
    pub snapshot: PathBuf,
    /// The text to keep, and how it compares.
    pub outcome: Result<(String, Comparison)>,
    /// For a `check`, one for each behaviour.
    pub checked: Vec<Checked>,
    /// For a `compare`, likewise.
    pub compared: Vec<Pairing>,
    pub(super) fired: Fired,
}

impl Trial {
    pub(super) fn run(plan: &Plan<'_>, library: &Library, snapshots: &Path) -> Self {
        let mut trial = Self {
            name: plan.name.clone(),
            subject: plan.subject.clone(),
            rules: plan.rules.to_owned(),
            snapshot: snapshots.join(format!("{}.snap", plan.name)),
            outcome: Ok((String::new(), Comparison::New)),
            checked: Vec::new(),
            compared: Vec::new(),
            fired: Vec::new(),
        };
        let text = trial
            .result(plan, library)
            .map_err(|error| error.at(plan.span.clone()).remark(format!("in trial {}", plan.name)));
        trial.outcome =
            text.and_then(|text| snapshot::compare(&trial.snapshot, &text).map(|comparison| (text, comparison)));
        trial
    }

    /// What `--accept` writes to [`Self::snapshot`], if that should change.
    pub fn new_snapshot(&self) -> Option<String> {
        let (text, comparison) = self.outcome.as_ref().ok()?;
        (!matches!(comparison, Comparison::Same)).then(|| snapshot::file_text(text))
    }

    fn result(&mut self, plan: &Plan<'_>, library: &Library) -> Result<String> {
        let models = match plan.verb {
            Verb::Rewrite => library.inputs(plan.rules, &plan.files)?,
            _ => library.read_together(&plan.files, &[])?,
        };
        let several = models.len() > 1;
        let mut text = String::new();
        for model in models {
            text.extend(several.then(|| format!("# {}\n", model.name)));
            let sections = self.sections(plan, library, model)?;
            text.extend(
                sections
                    .into_iter()
                    .filter(|(_, body)| !body.is_empty())
                    .map(|(aspect, body)| format!("## {aspect:?}\n{}\n", body.trim_end())),
            );
        }
        Ok(text)
    }

    fn sections(&mut self, plan: &Plan<'_>, library: &Library, model: Model) -> Result<Vec<(Aspect, String)>> {
        if let Some(baseline) = &plan.baseline {
            let mut pairing = Pairing::run(plan, baseline, library, model)?;
            let sections = plan.keep.iter().map(|&aspect| (aspect, pairing.section(aspect))).collect();
            self.fired.append(&mut pairing.equivalence.fired);
            self.compared.push(pairing);
            return Ok(sections);
        }
        let wants_rewriting =
            plan.keep.iter().any(|aspect| matches!(aspect, Aspect::Text | Aspect::Graph | Aspect::Counts));
        let translate = |graph: Graph, target, semantics| {
            library.route_for(&graph, target, semantics)?.translate(graph, &plan.options, &|_, _| {})
        };
        let translation = match plan.verb {
            Verb::Rewrite => {
                let grammar = library.grammar_for(plan.rules, &model.graph)?;
                let outcome = grammar.run(model.graph.clone(), &plan.options)?;
                Some(Translation {
                    unfolded: None,
                    took_detour: false,
                    graph: outcome.graph,
                    emitted: outcome.emitted,
                    fired: vec![(grammar, outcome.applications)],
                })
            }
            Verb::Translate => Some(translate(model.graph.clone(), plan.rules, None)?),
            Verb::Check | Verb::Compare => {
                wants_rewriting.then(|| translate(model.graph.clone(), "mwb", Some(plan.rules))).transpose()?
            }
        };
        let (name, id) = (model.name.clone(), model.id.clone());
        let options =
            CheckOptions { semantics: Some(plan.rules), run: plan.options.clone(), ..CheckOptions::default() };
        let checked = (plan.verb == Verb::Check).then(|| check(library, model, &options)).transpose()?;
        let body = |aspect| match (aspect, &translation, &checked) {
            (Aspect::Text, Some(made), _) => made.emitted.text().to_owned(),
            (Aspect::Graph, Some(made), _) => write_ron(&name, &id, &made.graph),
            (Aspect::Counts, Some(Translation { graph, fired, .. }), _) => {
                let applications: u64 = fired.iter().flat_map(|(_, counts)| counts).sum();
                format!("nodes: {}\nedges: {}\napplications: {applications}", graph.node_count(), graph.edge_count())
            }
            (Aspect::Verdict, _, Some(checked)) => verdict(checked),
            (Aspect::Trace, _, Some(checked)) => traces(checked),
            (Aspect::States, _, Some(checked)) => checked.states.to_string(),
            _ => String::new(),
        };
        let sections = plan.keep.iter().map(|&aspect| (aspect, body(aspect))).collect();
        self.fired.extend(
            translation
                .into_iter()
                .flat_map(|made| made.fired)
                .chain(checked.iter().flat_map(|checked| checked.fired.clone())),
        );
        self.checked.extend(checked);
        Ok(sections)
    }
}

/// Only what is exact, so that a search that finds another witness first changes nothing.
fn verdict(checked: &Checked) -> String {
    let unreachable = checked
        .findings
        .iter()
        .filter(|finding| finding.kind == FindingKind::Unreachable)
        .flat_map(|finding| &finding.nodes);
    unreachable.fold(checked.summary(), |text, node| format!("{text}\nnever runs: {}", node.name))
}

fn traces(checked: &Checked) -> String {
    let lines = checked.findings.iter().filter(|finding| !finding.trace.is_empty()).map(|finding| {
        let nodes: Vec<_> = finding.nodes.iter().map(|node| node.name.as_str()).collect();
        format!("{} at {}: {}\n", finding.kind, nodes.join(", "), finding.steps().join(", "))
    });
    lines.collect()
}
