//! The main job: model, rule sets, net, search, findings.

use std::time::{Duration, Instant};

use super::fit::{misfit, near_miss};
use super::lowering::Lowered;
use super::requirements::{Judged, Ruling, judge};
use super::witness::{Tracer, Witness};
use super::{Checked, Finding, FindingKind, Level, Library, Named, Translation, Verdict, feedback};
use crate::diagnostic::{Result, Source};
use crate::formats::{Ignored, Model};
use crate::graph::{Element, Graph};
use crate::logic::Requirement;
use crate::net::{self, Labelled, Question};
use crate::pi::{self, Program};
use crate::rewrite::RunOptions;
use crate::search::{Limit, Limits};

/// What a model is turned into for the search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Via {
    /// The text of the route `mwb`.
    #[default]
    Pi,
    /// The graph of the route `net`.
    Net,
}

impl Via {
    pub(super) fn route(self) -> &'static str {
        match self {
            Self::Pi => "mwb",
            Self::Net => "net",
        }
    }

    pub(super) fn lower(
        self,
        translation: &Translation,
        route: &str,
        limits: Limits,
    ) -> Result<Labelled<Option<Element>>> {
        let Translation { graph, emitted, .. } = translation;
        if self == Self::Net {
            return Ok(Labelled::from_graph(graph)?.map(Some));
        }
        let text = Source::new(format!("the text that route `{route}` wrote"), emitted.text());
        let is_watched = |site| {
            let edge = emitted.source_at(site).and_then(Element::as_edge);
            edge.is_some_and(|edge| graph.get(edge, "watched") != Some(&false.into()))
        };
        Ok(pi::lower(&Program::parse(&text)?, "Main", is_watched, limits)?.map(|site| emitted.source_at(site)))
    }
}

/// News of a long check.
#[derive(Clone, Copy, Debug)]
pub enum Progress<'a> {
    Rewriting { rules: &'a str, steps: u64 },
    Searching { states: usize },
}

#[derive(Clone)]
pub struct CheckOptions<'a> {
    /// With none it is `Pi`, unless that route would make a detour through the net.
    pub via: Option<Via>,
    /// The route to take in place of the usual one.
    pub semantics: Option<&'a str>,
    pub run: RunOptions,
    /// Warnings are faults.
    pub strict: bool,
    /// Stop at the first fault.
    pub first: bool,
    /// Those that do not fit the model are left out.
    pub requirements: &'a [Requirement],
    /// Judge them on fair runs alone.
    pub fair: bool,
    pub reduce: bool,
    pub max_states: usize,
    pub timeout: Option<Duration>,
    /// Return the model with its findings marked.
    pub mark: bool,
    /// The repairs have been tried, so no hint should advise them.
    pub after_fix: bool,
    pub progress: &'a (dyn Fn(Progress<'_>) + Sync),
}

impl Default for CheckOptions<'_> {
    fn default() -> Self {
        Self {
            via: None,
            semantics: None,
            run: RunOptions::default(),
            strict: false,
            first: false,
            requirements: &[],
            fair: true,
            reduce: true,
            max_states: Limits::default().max_states,
            timeout: None,
            mark: false,
            after_fix: false,
            progress: &|_| {},
        }
    }
}

impl CheckOptions<'_> {
    /// If the work starts now.
    pub(super) fn deadline(&self) -> Option<Instant> {
        self.timeout.and_then(|timeout| Instant::now().checked_add(timeout))
    }

    pub(super) fn level(&self, kind: FindingKind) -> Level {
        if self.strict
            || matches!(
                kind,
                FindingKind::Deadlock | FindingKind::Livelock | FindingKind::Overflow | FindingKind::Violation
            )
        {
            Level::Fault
        } else {
            Level::Warning
        }
    }
}

/// Finds deadlocks, livelocks, pile-ups and unreachable nodes.
pub fn check(library: &Library, model: Model, options: &CheckOptions<'_>) -> Result<Checked> {
    let requirements: Vec<&Requirement> =
        options.requirements.iter().filter(|it| misfit(it, &model).is_none()).collect();
    let passed_over = options.requirements.iter().filter_map(|it| Some((it, near_miss(it, &model)?)));
    let passed_over: Vec<String> = passed_over.map(|(it, reason)| not_decided(it, reason.message())).collect();
    if let Some(first) = requirements.first().filter(|_| options.via == Some(Via::Pi)) {
        return Err(first
            .span
            .error("the route `pi` cannot check a requirement")
            .hint("leave out --via, or give `--via net`"));
    }
    let options = &CheckOptions { via: options.via.or(requirements.first().map(|_| Via::Net)), ..options.clone() };
    let Model { id, name, kind, mut graph, span, mut ignored } = model;
    let deadline = options.deadline();
    let via = options.via.unwrap_or_default();
    let route = library.route_for(&graph, via.route(), options.semantics)?;
    let mut checked = Checked::new(span.source.name().to_owned(), id, name, kind, via);
    let Some(Lowered { mut translation, via, labelled: lowered }) = Lowered::of(&route, &graph, options, deadline)?
    else {
        checked.undecided.push(format!("all findings: {}", Limit::Time));
        return Ok(Checked { marked: options.mark.then_some(graph), ..checked });
    };
    checked.via = via;
    let search = net::Options {
        reduce: options.reduce,
        first: options.first,
        strict: options.strict,
        limits: Limits { max_states: options.max_states, deadline },
        progress: &|states| (options.progress)(Progress::Searching { states }),
    };
    let analysis = net::analyse(&lowered.net, &search);

    let model = translation.unfolded.as_mut().unwrap_or(&mut graph);
    let tracer = Tracer { model, translated: &translation.graph, lowered: &lowered };
    let mut witnesses = tracer.witnesses(&analysis);
    witnesses.extend(lowered.overflow(&analysis, &search).map(|run| tracer.overflow(&run)));
    ignored.extend(tracer.remarks());
    checked.states = analysis.states;
    checked
        .undecided
        .extend(analysis.undecided.iter().map(|&(question, limit)| format!("{}: {limit}", kind_asked(question))));
    checked.undecided.extend(passed_over);
    for requirement in requirements {
        if options.first && witnesses.iter().any(|witness| options.level(witness.kind) == Level::Fault) {
            checked.undecided.push(not_decided(requirement, "the check stops at its first fault (--first)"));
            continue;
        }
        let ruling = judge(&tracer, requirement, options, search.limits)?;
        witnesses.extend(record(ruling, model, &mut checked, options));
    }
    witnesses.sort_by_key(|witness| witness.kind);
    let mut findings = feedback::explain(model, &checked, &witnesses, &route, options)?;
    if let Some(unfolded) = translation.unfolded.filter(|_| options.mark) {
        feedback::copy_attributes(&unfolded, &mut graph)?;
    }
    findings.extend(ignored.into_iter().map(|ignored| ignored_finding(ignored, &checked, options)));
    if let Some(fault) = findings.iter().position(|finding| finding.level == Level::Fault).filter(|_| options.first) {
        findings.truncate(fault + 1);
    }
    let verdict = if findings.iter().any(|finding| finding.level == Level::Fault) {
        Verdict::Fault
    } else if analysis.undecided.iter().any(|&(question, _)| options.level(kind_asked(question)) == Level::Fault)
        || checked.requirements.iter().any(|judged| judged.holds.is_none())
    {
        Verdict::Unknown
    } else {
        Verdict::Ok
    };
    Ok(Checked { verdict, findings, marked: options.mark.then_some(graph), fired: translation.fired, ..checked })
}

fn not_decided(requirement: &Requirement, reason: impl std::fmt::Display) -> String {
    format!("the requirement \"{}\": {reason}", requirement.name)
}

/// Returns the findings that it makes.
fn record(ruling: Ruling<'_>, model: &Graph, checked: &mut Checked, options: &CheckOptions<'_>) -> Vec<Witness> {
    let Ruling { requirement, holds, mut shown, vacuous, states } = ruling;
    let witness =
        shown.take_if(|_| holds == Ok(true)).map(|run| feedback::plain_finding(model, checked, &run, options).trace);
    checked.states = checked.states.max(states);
    checked.undecided.extend(holds.err().map(|limit| not_decided(requirement, limit)));
    let (name, formula) = (requirement.name.clone(), requirement.span.text().to_owned());
    checked.requirements.push(Judged { name, formula, holds: holds.ok(), witness: witness.unwrap_or_default() });
    shown.into_iter().chain(vacuous).collect()
}

pub(super) fn kind_asked(question: Question) -> FindingKind {
    match question {
        Question::Deadlock => FindingKind::Deadlock,
        Question::Livelock => FindingKind::Livelock,
        Question::PileUp => FindingKind::PileUp,
        Question::Firings => FindingKind::Unreachable,
    }
}

fn ignored_finding(Ignored { id, message, span }: Ignored, about: &Checked, options: &CheckOptions<'_>) -> Finding {
    let named = Named { name: id.clone(), id, ..Named::at(&span, about) };
    Finding::new(FindingKind::Ignored, options.level(FindingKind::Ignored), message, vec![named])
}
