//! Puts all questions to a model's net, and gives what it finds in the model's elements.

use std::time::Instant;

use super::check::kind_asked;
use super::consultation::{Consultation, Tool};
use super::notation::Notation;
use super::requirements::Bench;
use super::steps::Steps;
use super::witness::{Tracer, Witness};
use super::{CheckOptions, Checked, Level, Library, Progress, Via, completion, second_opinion};
use crate::diagnostic::{Result, Span};
use crate::net::{self, Analysis};
use crate::rewrite::Emitted;
use crate::search::Limits;

/// Beside another checker, the built-in one only takes the questions that the other is not asked.
const STATES_BESIDE_A_TOOL: usize = 100_000;

pub(super) struct Examination<'a> {
    pub library: &'a Library,
    pub tracer: &'a Tracer<'a>,
    pub emitted: &'a Emitted,
    /// The model's.
    pub span: &'a Span,
    pub tool: Option<&'a Tool<'a>>,
    pub options: &'a CheckOptions<'a>,
    pub deadline: Option<Instant>,
}

impl Examination<'_> {
    /// Records all but the findings, which it returns. The flag says that a fault was neither found nor ruled out.
    pub fn run(&self, checked: &mut Checked) -> Result<(Vec<Witness>, bool)> {
        let Self { tracer, tool, options, deadline, .. } = *self;
        let max_states = options.max_states.min(if tool.is_some() { STATES_BESIDE_A_TOOL } else { usize::MAX });
        let search = net::Options {
            reduce: options.reduce,
            first: options.first,
            strict: options.strict,
            limits: Limits { max_states, deadline },
            progress: &|states| (options.progress)(Progress::Searching { states }),
        };
        let (mut analysis, limits) = (net::analyse(&tracer.lowered.net, &search), search.limits);
        let is_asked = checked.misfits.0.iter().any(Option::is_none);
        let steps = (is_asked || tool.is_some()).then(|| Steps::of(tracer));
        let consultation = steps.as_ref().map(|steps| self.consultation(steps, &analysis)).transpose()?.flatten();
        let silence = tool.map(|tool| self.ask_about_deadlock(tool, consultation.as_ref(), &mut analysis, limits));
        checked.undecided.extend(silence.transpose()?.flatten());
        let mut is_open = !checked.undecided.is_empty();

        let mut witnesses = tracer.witnesses(&analysis);
        witnesses.extend(tracer.lowered.overflow(&analysis, &search).map(|run| tracer.overflow(&run)));
        completion::blame_time(tracer, &mut witnesses, &search);
        checked.states = analysis.states;
        for &(question, limit) in &analysis.undecided {
            checked.undecided.push(format!("{}: {limit}", kind_asked(question)));
            is_open |= options.level(kind_asked(question)) == Level::Fault;
        }
        match analysis.completion.clone() {
            Some(Ok(found)) => witnesses.extend(completion::record(tracer, found, checked, options)),
            Some(Err(limit)) => {
                checked.undecided.push(format!("best and worst case: {limit}"));
                is_open |= tracer.lowered.net.deadline.is_some();
            }
            None => {}
        }
        if let Some(steps) = steps.as_ref().filter(|_| is_asked) {
            let worst = analysis.completion.as_ref().and_then(|found| Some(&found.as_ref().ok()?.worst));
            Bench { tracer, steps, consultation: consultation.as_ref(), options, limits, worst }
                .judge_all(checked, &mut witnesses)?;
        }
        witnesses.sort_by_key(|witness| witness.kind);
        Ok((witnesses, is_open || checked.requirements.iter().any(|judged| judged.holds.is_none())))
    }

    /// None for the built-in checker, and for MWB, which reads the text that is there already.
    fn consultation<'a>(&'a self, steps: &'a Steps, own: &Analysis) -> Result<Option<Consultation<'a>>> {
        let Self { library, tracer, span, options, .. } = *self;
        let Some(tool) = self.tool.filter(|_| options.via != Some(Via::Mwb)) else { return Ok(None) };
        let notation = Notation { library, route: library.route(tool.checker.route)?, tracer, steps, options };
        Consultation::begin(tool, notation, span, !own.pile_ups.is_empty()).map(Some)
    }

    /// Puts the tool's answer into the analysis, or returns why it has none.
    fn ask_about_deadlock(
        &self,
        tool: &Tool<'_>,
        consultation: Option<&Consultation<'_>>,
        analysis: &mut Analysis,
        limits: Limits,
    ) -> Result<Option<String>> {
        let answer = match consultation {
            Some(consultation) => consultation.deadlock(limits)?,
            None => second_opinion::ask_mwb(tool, self.emitted, self.tracer, analysis)?,
        };
        let reason = answer.as_ref().err().map(|reason| format!("deadlock: {}: {reason}", tool.checker.name));
        if second_opinion::adopt(answer.ok(), analysis) {
            Ok(reason)
        } else {
            Err(tool.disagreement(self.span, "deadlock"))
        }
    }
}
