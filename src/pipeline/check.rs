//! The main job: model, rule sets, net, search, findings.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::consultation::Tool;
use super::examination::Examination;
use super::lowering::Lowered;
use super::notation::for_the_net;
use super::witness::Tracer;
use super::{Checked, Finding, FindingKind, Level, Library, Named, Verdict, Via, feedback, requirements};
use crate::diagnostic::Result;
use crate::formats::{Ignored, Model};
use crate::logic::Requirement;
use crate::net::Question;
use crate::rewrite::RunOptions;
use crate::search::{Limit, Limits};

const USUAL_TIMEOUT_OF_A_TOOL: Duration = Duration::from_secs(600);

static NEVER: AtomicBool = AtomicBool::new(false);

/// News of a long check.
#[derive(Clone, Copy, Debug)]
pub enum Progress<'a> {
    Rewriting { rules: &'a str, steps: u64 },
    Searching { states: usize },
}

#[derive(Clone)]
pub struct CheckOptions<'a> {
    /// With none it is `Pi`, unless that route would make a detour through the net, or only `Net` takes the model.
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
    /// Other checkers by name, and their programs. Any that is not here is looked for.
    pub tools: &'a [(String, PathBuf)],
    /// Once it is set, such a program is ended.
    pub cancelled: &'a AtomicBool,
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
            tools: &[],
            cancelled: &NEVER,
            progress: &|_| {},
        }
    }
}

impl CheckOptions<'_> {
    /// If the work starts now.
    pub(super) fn deadline(&self) -> Option<Instant> {
        let usual = self.via.and_then(Via::checker).map(|_| USUAL_TIMEOUT_OF_A_TOOL);
        self.timeout.or(usual).and_then(|timeout| Instant::now().checked_add(timeout))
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
    let misfits = requirements::first_misfits(&model, options);
    let asked = options.requirements.iter().zip(&misfits.0).find(|(_, misfit)| misfit.is_none()).map(|(it, _)| it);
    if let Some((requirement, via)) = asked.zip(options.via.filter(|via| via.route() != Via::Net.route())) {
        let error = requirement.span.error(format!("the route `{via}` cannot check a requirement"));
        return Err(error.hint("leave out --via, or give `--via net`"));
    }
    let leads_to = |via: Via| library.route_for(&model.graph, via.route(), options.semantics).is_ok();
    let needs_net = asked.is_some() || options.via.is_none() && !leads_to(Via::Pi) && leads_to(Via::Net);
    let given = &CheckOptions { via: options.via.or(needs_net.then_some(Via::Net)), ..options.clone() };
    let (via, deadline) = (given.via.unwrap_or_default(), given.deadline());
    let tool = via.checker().map(|checker| Tool::find(checker, given, deadline)).transpose()?;
    let notation = tool.as_ref().filter(|_| via != Via::Mwb).map(|tool| tool.checker.route);
    let options = &notation.map_or(Ok(given.clone()), |notation| for_the_net(library, notation, given))?;
    let Model { id, name, kind, mut graph, span, mut ignored } = model;
    let route = library.route_for(&graph, via.route(), options.semantics)?;
    let mut checked = Checked { misfits, ..Checked::new(span.source.name().to_owned(), id, name, kind, via) };
    let Some(Lowered { mut translation, via, labelled: lowered }) = Lowered::of(&route, &graph, options, deadline)?
    else {
        checked.undecided.push(format!("all findings: {}", Limit::Time));
        return Ok(Checked { marked: options.mark.then_some(graph), ..checked });
    };
    checked.via = via;
    let model = translation.unfolded.as_mut().unwrap_or(&mut graph);
    let tracer = &Tracer { model, translated: &translation.graph, lowered: &lowered };
    let (emitted, tool) = (&translation.emitted, tool.as_ref());
    let examination = Examination { library, tracer, emitted, span: &span, tool, options: given, deadline };
    let (witnesses, is_open) = examination.run(&mut checked)?;
    ignored.extend(tracer.remarks());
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
    } else if is_open {
        Verdict::Unknown
    } else {
        Verdict::Ok
    };
    Ok(Checked { verdict, findings, marked: options.mark.then_some(graph), fired: translation.fired, ..checked })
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
