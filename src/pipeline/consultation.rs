//! Puts a model's questions to another checker, and believes no run of its that our own net does not have.

use std::path::PathBuf;
use std::time::Instant;

use super::CheckOptions;
use super::ground::Claim;
use super::notation::{Notation, claims_for, stated_tokens};
use crate::checkers::{Answer, Checker, Desk, Question, Stop, Trace, find_program};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::logic::{self, Formula, Judgement, Requirement};
use crate::net::{Deadlock, Net, Observer, Replay, Setting};
use crate::search::{Limit, Limits};

/// How many tokens a place can hold, in turn, until no run has more.
const BOUNDS: [u32; 3] = [1, 3, 15];
const NO_RUN: &str = "its counterexample is none on our own net";

/// An answer, or why there is none.
pub(super) type Reply<T> = std::result::Result<T, String>;

pub(super) enum Stuck {
    Never,
    /// With the run to it, if that is known.
    Sometimes(Option<Deadlock>),
}

/// A checker that has been found.
pub(super) struct Tool<'a> {
    pub checker: &'static Checker,
    program: PathBuf,
    deadline: Option<Instant>,
    options: &'a CheckOptions<'a>,
}

impl<'a> Tool<'a> {
    pub fn find(checker: &'static Checker, options: &'a CheckOptions<'a>, deadline: Option<Instant>) -> Result<Self> {
        let (name, variable) = (checker.name, format!("REGRAFT_{}", checker.name.to_uppercase()));
        let given = options.tools.iter().rfind(|(tool, _)| tool == name).map(|(_, path)| path.clone());
        let program =
            match given.or_else(|| std::env::var_os(&variable).filter(|it| !it.is_empty()).map(PathBuf::from)) {
                Some(path) => find_program(&path)
                    .ok_or_else(|| format!("{} is no program that can be run as {name}", path.display())),
                None => checker
                    .programs
                    .iter()
                    .find_map(find_program)
                    .ok_or_else(|| format!("`{}` is not on the PATH", checker.programs[0])),
            };
        let missing = |message| {
            Diagnostic::new(message)
                .hint(checker.install)
                .hint(format!("`--tool {name}=PATH` or {variable} says where it is"))
        };
        Ok(Self { checker, program: program.map_err(missing)?, deadline, options })
    }

    /// Lets some work be done at a desk of its own.
    pub fn at_desk<T>(&self, work: impl FnOnce(&Desk<'_>) -> std::result::Result<T, Stop>) -> Result<Reply<T>> {
        match Desk::new(&self.program, self.deadline, self.options.cancelled).and_then(|desk| work(&desk)) {
            Ok(done) => Ok(Ok(done)),
            Err(Stop::Late) => Ok(Err(Limit::Time.to_string())),
            Err(Stop::Flood) => Ok(Err("it wrote more than 256 MiB".to_owned())),
            Err(Stop::Failed(error)) => Err(error),
        }
    }

    /// One of the two is wrong, so there is no verdict.
    pub fn disagreement(&self, span: &Span, about: &str) -> Diagnostic {
        let error = span.error(format!("{} and the built-in checker disagree on {about}", self.checker.name));
        error.hint("this is a fault of regraft or of that checker; `regraft translate` writes what it was given")
    }
}

pub(super) struct Consultation<'a> {
    pub tool: &'a Tool<'a>,
    notation: Notation<'a>,
    span: &'a Span,
    tokens: u32,
    /// Why it has not seen every run, so that what it does not find may still be there.
    cut: Option<String>,
}

impl<'a> Consultation<'a> {
    /// Begins by finding how many tokens a place must hold. `piles_up` spares the try with one.
    pub fn begin(tool: &'a Tool<'a>, notation: Notation<'a>, span: &'a Span, piles_up: bool) -> Result<Self> {
        let bounds = stated_tokens(&notation.options.run)?
            .map_or(BOUNDS[usize::from(piles_up)..].to_vec(), |tokens| vec![tokens]);
        let (net, mut this) = (&notation.tracer.lowered.net, Self { tool, notation, span, tokens: 0, cut: None });
        for tokens in bounds {
            this.tokens = tokens;
            let gives_up = |trace: &Trace| {
                trace.steps.last().and_then(|&last| net.transitions.get(last as usize)).is_some_and(|it| it.gives_up)
            };
            let (cut, is_final) = match this.ask(net, &Claim::NoCut, "no run is cut", span)?? {
                Answer::Holds => (None, true),
                Answer::Unknown(reason) => (Some(reason), true),
                Answer::Fails(Some(trace)) if gives_up(&trace) => {
                    (Some(net.cut_short.unwrap_or(Limit::Depth).to_string()), true)
                }
                Answer::Fails(_) => (
                    Some(format!(
                        "a run is not followed beyond an overflow, or {tokens} tokens in a place (--param tokens=N)"
                    )),
                    false,
                ),
            };
            this.cut = cut;
            if is_final {
                break;
            }
        }
        Ok(this)
    }

    /// The inner error is the notation's refusal.
    fn ask(&self, net: &Net, claim: &Claim, name: &str, span: &Span) -> Result<Result<Answer>> {
        let (written, claims) = match self.notation.write(net, self.tokens, &[(claim, name, span)]) {
            Ok(written) => written,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let is_cut = self.cut.is_some();
        let question = Question { text: written.emitted.text(), graph: &written.graph, claim: claims[0], is_cut };
        Ok(Ok(self.tool.at_desk(|desk| (self.tool.checker.ask)(&question, desk))?.unwrap_or_else(Answer::Unknown)))
    }

    fn unless_cut<T>(&self, answer: T) -> Reply<T> {
        self.cut.clone().map_or(Ok(answer), Err)
    }

    pub fn deadlock(&self, limits: Limits) -> Result<Reply<Stuck>> {
        let Notation { tracer, steps, .. } = self.notation;
        let (net, setting) = (&tracer.lowered.net, steps.setting(tracer, limits));
        let confirm = |Trace { steps: run, .. }: Trace| {
            Replay::of(&setting, &Formula::default(), &run, &[])?.has_stopped().then_some(())?;
            Some(Deadlock { waiting: net.waiting_after(&run), run }).filter(|found| !found.waiting.is_empty())
        };
        Ok(match self.ask(net, &Claim::NoDeadlock, "no deadlock", self.span)?? {
            Answer::Holds => self.unless_cut(Stuck::Never),
            Answer::Fails(None) => Ok(Stuck::Sometimes(None)),
            Answer::Fails(Some(trace)) => {
                confirm(trace).map(|found| Stuck::Sometimes(Some(found))).ok_or_else(|| NO_RUN.to_owned())
            }
            Answer::Unknown(reason) => Err(reason),
        })
    }

    /// One that fails has no run if the checker gives none, or if only its deadline fails.
    pub fn judge(&self, requirement: &Requirement, setting: &Setting<'_>) -> Result<Reply<Judgement>> {
        let mut observer = Observer::new(setting);
        let claims = match claims_for(&mut observer, setting, requirement) {
            Ok(claims) => claims,
            Err(reason) => return Ok(Err(reason)),
        };
        let ask = |claim| self.ask(&observer.net, claim, &requirement.name, &requirement.span);
        let mut taken = Err(String::new());
        for claim in &claims.formula {
            taken = ask(claim)?.map(|answer| (claim, answer)).map_err(|refusal| refusal.message().to_owned());
            if taken.is_ok() {
                break;
            }
        }
        if let Some(claim) = claims.stronger.as_ref().filter(|_| taken.is_err())
            && let Ok(Answer::Holds) = ask(claim)?
        {
            taken = Ok((claim, Answer::Holds));
        }
        let reply = taken.and_then(|(claim, answer)| self.judgement(claim, answer, requirement, setting));
        let Some(claim) = claims.deadline.as_ref().filter(|_| reply.as_ref().is_ok_and(|it| it.holds)) else {
            return Ok(reply);
        };
        Ok(ask(claim)?
            .map_err(|refusal| refusal.message().to_owned())
            .and_then(|answer| self.judgement(claim, answer, requirement, setting)))
    }

    fn judgement(
        &self,
        claim: &Claim,
        answer: Answer,
        requirement: &Requirement,
        setting: &Setting<'_>,
    ) -> Reply<Judgement> {
        let form = if let Claim::Formula(form) = claim { Some(form) } else { None };
        let is_inverted = form.is_some_and(|form| form.is_inverted);
        match (answer, form.filter(|form| form.has_counterexample)) {
            (Answer::Unknown(reason), _) => Err(reason),
            (Answer::Holds, _) => self.unless_cut(Judgement { holds: !is_inverted, run: None }),
            (Answer::Fails(Some(Trace { steps, cycle })), Some(form)) => {
                let (setting, formula) = (
                    Setting { is_fair: form.is_fair, reduce: false, ..*setting },
                    &setting.at_every_start(&requirement.formula),
                );
                let found = Replay::of(&setting, formula, &steps, &cycle)
                    .and_then(|mut run| logic::judge(formula, &mut run).ok());
                found
                    .filter(|found| found.holds == is_inverted)
                    .ok_or_else(|| self.cut.clone().unwrap_or_else(|| NO_RUN.to_owned()))
            }
            (Answer::Fails(_), _) => self.unless_cut(Judgement { holds: is_inverted, run: None }),
        }
    }
}
