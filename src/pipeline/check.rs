//! The main job: model, rule sets, net, search, findings.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::consultation::{Consultation, Tool};
use super::lowering::Lowered;
use super::notation::{Notation, for_the_net};
use super::steps::Steps;
use super::witness::Tracer;
use super::{Checked, Finding, FindingKind, Level, Library, Named, Verdict, Via};
use super::{completion, feedback, requirements, second_opinion};
use crate::diagnostic::Result;
use crate::formats::{Ignored, Model};
use crate::logic::Requirement;
use crate::net::{self, Question};
use crate::rewrite::RunOptions;
use crate::search::{Limit, Limits};

/// Beside another checker, the built-in one only takes the questions that the other is not asked.
const STATES_BESIDE_A_TOOL: usize = 100_000;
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
    let max_states = options.max_states.min(if tool.is_some() { STATES_BESIDE_A_TOOL } else { usize::MAX });
    let search = net::Options {
        reduce: options.reduce,
        first: options.first,
        strict: options.strict,
        limits: Limits { max_states, deadline },
        progress: &|states| (options.progress)(Progress::Searching { states }),
    };
    let mut analysis = net::analyse(&lowered.net, &search);

    let model = translation.unfolded.as_mut().unwrap_or(&mut graph);
    let tracer = Tracer { model, translated: &translation.graph, lowered: &lowered };
    let steps = (asked.is_some() || notation.is_some()).then(|| Steps::of(&tracer));
    let consultation = tool.as_ref().zip(notation).zip(steps.as_ref()).map(|((tool, notation), steps)| {
        let notation = Notation { library, route: library.route(notation)?, tracer: &tracer, steps, options: given };
        Consultation::begin(tool, notation, &span, !analysis.pile_ups.is_empty())
    });
    let (consultation, mut is_open) = (consultation.transpose()?, false);
    if let Some(tool) = &tool {
        let reply = match &consultation {
            Some(consultation) => consultation.deadlock(search.limits)?,
            None => second_opinion::ask_mwb(tool, &translation.emitted, &tracer, &analysis)?,
        };
        let reason =
            second_opinion::adopt(reply, &mut analysis).ok_or_else(|| tool.disagreement(&span, "deadlock"))?.err();
        is_open = reason.is_some();
        checked.undecided.extend(reason.map(|reason| format!("deadlock: {via}: {reason}")));
    }
    let mut witnesses = tracer.witnesses(&analysis);
    witnesses.extend(lowered.overflow(&analysis, &search).map(|run| tracer.overflow(&run)));
    completion::blame_time(&tracer, &mut witnesses, &search);
    ignored.extend(tracer.remarks());
    checked.states = analysis.states;
    checked
        .undecided
        .extend(analysis.undecided.iter().map(|&(question, limit)| format!("{}: {limit}", kind_asked(question))));
    is_open |= analysis.undecided.iter().any(|&(question, _)| options.level(kind_asked(question)) == Level::Fault);
    match analysis.completion {
        Some(Ok(found)) => witnesses.extend(completion::record(&tracer, found, &mut checked, options)),
        Some(Err(limit)) => {
            checked.undecided.push(format!("best and worst case: {limit}"));
            is_open |= lowered.net.deadline.is_some();
        }
        None => {}
    }
    if let Some(steps) = steps.as_ref().filter(|_| asked.is_some()) {
        let bench = requirements::Bench {
            tracer: &tracer,
            steps,
            consultation: consultation.as_ref(),
            options,
            limits: search.limits,
        };
        bench.judge_all(&mut checked, &mut witnesses)?;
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
    } else if is_open || checked.requirements.iter().any(|judged| judged.holds.is_none()) {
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
