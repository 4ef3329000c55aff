//! Decides requirements on a model's net, and turns their verdicts into findings.

use serde::Serialize;

use super::atoms::Vocabulary;
use super::consultation::{Consultation, Reply};
use super::fit::{picks_another, picks_behaviour};
use super::steps::Steps;
use super::telling::{late, told, violation};
use super::witness::{Tracer, Witness};
use super::{CheckOptions, Checked, FindingKind, Level, Misfits, Step, feedback};
use crate::diagnostic::Diagnostic;
use crate::formats::Model;
use crate::logic::{self, Atom, Formula, Judgement, Logic, Requirement, Run, Sequel};
use crate::net::{Extreme, Proposition, Setting, States, Stretch, Time};
use crate::search::{Limit, Limits};

const STATES_WITHOUT_TIME: usize = 50_000;

/// The answer for one requirement. One that fails is a finding too.
#[derive(Clone, Debug, Serialize)]
pub struct Judged {
    pub name: String,
    pub formula: String,
    /// None at a limit.
    pub holds: Option<bool>,
    /// For one with `within`: the longest that it takes, if that has a bound.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<Time>,
    /// For one that holds because some run exists: that run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub witness: Vec<Step>,
}

impl Judged {
    /// For one that holds.
    pub fn words(&self) -> String {
        self.time.map_or(self.name.clone(), |time| format!("{} (it takes at most {time})", self.name))
    }
}

/// Before the model is translated, only a path can tell that a requirement is about another.
pub(super) fn first_misfits(model: &Model, options: &CheckOptions<'_>) -> Misfits {
    Misfits(options.requirements.iter().map(|requirement| picks_another(requirement, model)).collect())
}

/// What all requirements on one model are judged with.
#[derive(Clone, Copy)]
pub(super) struct Bench<'a> {
    pub tracer: &'a Tracer<'a>,
    pub steps: &'a Steps,
    /// With one, the built-in checker only finds the runs that it does not give.
    pub consultation: Option<&'a Consultation<'a>>,
    pub options: &'a CheckOptions<'a>,
    pub limits: Limits,
    /// The longest run that ends, if that is known.
    pub worst: Option<&'a Extreme>,
}

impl Bench<'_> {
    /// Decides those whose names the model has, and notes why the others do not fit.
    pub fn judge_all(self, checked: &mut Checked, witnesses: &mut Vec<Witness>) -> crate::diagnostic::Result<()> {
        let (Self { tracer, steps, consultation, options, limits, worst }, name) = (self, checked.name.clone());
        let vocabulary = Vocabulary::new(tracer, &name, &steps.runners);
        for (at, requirement) in options.requirements.iter().enumerate() {
            if checked.misfits.0[at].is_some() {
                continue;
            }
            let meanings: Vec<_> = requirement.atoms.iter().map(|atom| vocabulary.proposition(atom)).collect();
            let reasons: Vec<&Diagnostic> = meanings.iter().filter_map(|meaning| meaning.as_ref().err()).collect();
            if let Some(&reason) = reasons.first() {
                // With some of the names, this behaviour may have been meant.
                let is_name = |(atom, _): &&(Atom, _)| !matches!(atom, Atom::Initial | Atom::Final | Atom::Stable);
                if !picks_behaviour(requirement) && reasons.len() < requirement.atoms.iter().filter(is_name).count() {
                    checked.undecided.push(not_decided(requirement, reason.message()));
                }
                checked.misfits.0[at] = Some(reason.clone());
            } else if options.first && witnesses.iter().any(|witness| options.level(witness.kind) == Level::Fault) {
                checked.undecided.push(not_decided(requirement, "the check stops at its first fault (--first)"));
            } else {
                let propositions = &meanings.into_iter().flatten().collect::<Vec<_>>();
                let (is_fair, reduce) = (options.fair, options.reduce);
                let setting = Setting { propositions, is_fair, reduce, ..steps.setting(tracer, limits) };
                witnesses.extend(Judge { tracer, requirement, setting, checked, options, worst }.judge(consultation)?);
            }
        }
        Ok(())
    }
}

fn not_decided(requirement: &Requirement, reason: impl std::fmt::Display) -> String {
    format!("the requirement \"{}\": {reason}", requirement.name)
}

struct Judge<'a> {
    tracer: &'a Tracer<'a>,
    requirement: &'a Requirement,
    setting: Setting<'a>,
    checked: &'a mut Checked,
    options: &'a CheckOptions<'a>,
    worst: Option<&'a Extreme>,
}

impl Judge<'_> {
    /// Records the answer, and returns the findings that it makes.
    fn judge(mut self, consultation: Option<&Consultation<'_>>) -> crate::diagnostic::Result<Vec<Witness>> {
        let requirement = self.requirement;
        let (name, formula) = (requirement.name.clone(), requirement.span.text().to_owned());
        let subject = format!("the requirement \"{name}\"");
        let mut judged = Judged { name, formula, holds: None, time: None, witness: Vec::new() };
        let failure: Reply<Option<Witness>> = match consultation {
            None => self.failure(&subject, &mut judged).map_err(|limit| limit.to_string()),
            Some(consultation) => match consultation.judge(requirement, &self.setting)? {
                Ok(Judgement { holds: false, run: None }) => match self.failure(&subject, &mut judged) {
                    Ok(None) => return Err(consultation.tool.disagreement(&requirement.span, "this requirement")),
                    shown => Ok(shown.unwrap_or_else(|_| Some(violation(self.tracer, &subject, None)))),
                },
                Ok(found) => Ok(self.tell(found, &subject, &mut judged)),
                Err(reason) => Err(format!("{}: {reason}", consultation.tool.checker.name)),
            },
        };
        judged.holds = failure.as_ref().ok().map(Option::is_none);
        self.checked.requirements.push(judged);
        Ok(match failure {
            Ok(None) => self.vacuities(&subject),
            Ok(Some(violation)) => vec![violation],
            Err(reason) => {
                self.checked.undecided.push(not_decided(requirement, reason));
                Vec::new()
            }
        })
    }

    /// The violation, if there is one.
    fn failure(&mut self, subject: &str, judged: &mut Judged) -> Result<Option<Witness>, Limit> {
        let found = self.formula()?;
        self.tell(found, subject, judged).map_or_else(|| self.deadline(subject, &mut judged.time), |it| Ok(Some(it)))
    }

    /// A run is the violation of one that fails, and the witness of one that holds.
    fn tell(&self, Judgement { holds, run }: Judgement, subject: &str, judged: &mut Judged) -> Option<Witness> {
        if let Some(run) = run.clone().filter(|_| holds) {
            let shown = told(self.tracer, run, Stretch::default());
            judged.witness = feedback::plain_finding(self.tracer.model, self.checked, &shown, self.options).trace;
        }
        (!holds).then(|| violation(self.tracer, subject, run))
    }

    fn search<T>(
        &mut self,
        setting: &Setting<'_>,
        formula: &Formula,
        ask: impl FnOnce(&mut States<'_>) -> Result<T, Limit>,
    ) -> Result<T, Limit> {
        let mut states = States::new(setting, formula);
        let answer = ask(&mut states);
        self.checked.states = self.checked.states.max(states.count());
        if states.has_overflowed { Err(Limit::Range) } else { answer }
    }

    fn decide(&mut self, formula: &Formula, is_fair: bool, reduce: bool) -> Result<Judgement, Limit> {
        self.search(&Setting { is_fair, reduce, ..self.setting }, formula, |states| logic::judge(formula, states))
    }

    /// The order of steps in one instant can tell something about the clocks, and so about what is possible later.
    /// A reduction of a timed net therefore keeps its runs, but neither their fairness nor their branching.
    fn decide_as_asked(&mut self, formula: &Formula) -> Result<Judgement, Limit> {
        let Setting { is_fair, reduce, keeps_time, .. } = self.setting;
        if keeps_time && reduce && formula.logic() == Logic::Linear {
            // Time only rules runs out, and the net has far fewer states without it.
            if self.sees_only_the_end() && !formula.counts_steps() {
                let limits = Limits {
                    max_states: self.setting.limits.max_states.min(STATES_WITHOUT_TIME),
                    ..self.setting.limits
                };
                let untimed = Setting { keeps_time: false, is_fair: false, limits, ..self.setting };
                if let Ok(found @ Judgement { holds: true, .. }) =
                    self.search(&untimed, formula, |it| logic::judge(formula, it))
                {
                    return Ok(found);
                }
            }
            let found = self.decide(formula, false, true)?;
            if !is_fair || !matches!(found.run, Some(Run { then: Sequel::Repeats(_), .. })) {
                return Ok(found);
            }
        }
        self.decide(formula, is_fair, reduce && !keeps_time)
    }

    fn sees_only_the_end(&self) -> bool {
        self.setting.transient.is_empty() && matches!(self.setting.propositions, [Proposition::Final])
    }

    fn formula(&mut self) -> Result<Judgement, Limit> {
        let formula = &self.requirement.formula;
        let mut found = self.decide_as_asked(&self.setting.at_every_start(formula))?;
        if found.holds && formula.logic() == Logic::Branching && !self.setting.has_one_start() {
            found.run = self.decide_as_asked(&formula.at_starts(false)).ok().and_then(|from_one| from_one.run);
        }
        Ok(found)
    }

    /// The violation, if the goal can come too late.
    fn deadline(&mut self, subject: &str, time: &mut Option<Time>) -> Result<Option<Witness>, Limit> {
        let Some(deadline) = &self.requirement.deadline else { return Ok(None) };
        let (setting, formula) = (Setting { keeps_time: true, ..self.setting }, &self.requirement.formula);
        let is_the_end = self.sees_only_the_end() && deadline.goal.holds_in(1 << 1) && !deadline.goal.holds_in(0);
        let longest = match self.worst.filter(|_| setting.reduce && is_the_end && deadline.premise.is_none()) {
            Some(worst) => Some(worst.clone()),
            None => self.search(&setting, formula, |it| it.longest_wait(deadline.premise.as_ref(), &deadline.goal))?,
        };
        *time = longest.as_ref().and_then(|longest| longest.time);
        Ok(longest.and_then(|longest| late(self.tracer, subject, longest, deadline.time)))
    }

    fn vacuities(&mut self, subject: &str) -> Vec<Witness> {
        let (requirement, mut reasons) = (self.requirement, Vec::new());
        for premise in &requirement.premises {
            if self.decide(&premise.occurs, false, self.setting.reduce).is_ok_and(|found| !found.holds) {
                reasons.push(format!("`{}` never occurs", premise.text));
            }
        }
        if requirement.deadline.is_some() && !self.setting.net.has_durations() {
            reasons.push("no action has a time".to_owned());
        }
        let warning = |reason| Witness {
            message: Some(format!("{subject} holds, but {reason}")),
            ..Witness::new(FindingKind::Vacuous, Vec::new(), Vec::new())
        };
        reasons.into_iter().map(warning).collect()
    }
}
