//! Says why a rule does not apply, by following it through a run.

use super::miss::Miss;
use crate::diagnostic::{Diagnostic, Result};
use crate::graph::Graph;
use crate::rewrite::driver::{Driver, Moment};
use crate::rewrite::rule::Rule;
use crate::rewrite::{Grammar, Run, RunOptions};

/// A near miss is looked for before this many of the first steps, then ever more rarely, and at the end.
const STEPS_EXAMINED: u64 = 100;

impl Grammar {
    /// Runs the grammar, and returns whether the rule was applied, with the explanation.
    pub fn why(&self, rule: &str, graph: &Graph, options: &RunOptions) -> Result<(bool, Diagnostic)> {
        let mut inquest = Inquest {
            rule: self.rule(rule)?,
            steps: 0,
            applied: 0,
            first: None,
            nearest: None,
            matching: None,
            taken_by: None,
        };
        let mut run = Run::start(self, graph.clone(), options)?;
        let ended = Driver::new(&mut run, &mut |_| {}).with_probe(&mut |run, moment| inquest.look(run, moment)).drive();
        let explanation = inquest.conclude(&mut run)?.note();
        let early = ended.err().map(|error| format!("the run ends early: {}", error.message()));
        Ok((inquest.applied > 0, early.into_iter().fold(explanation, Diagnostic::remark)))
    }
}

/// Follows one rule through a run.
struct Inquest<'g> {
    rule: &'g Rule,
    steps: u64,
    applied: u64,
    /// Its first application.
    first: Option<String>,
    /// With whether the control program was trying it, which counts most, and the steps until then.
    nearest: Option<(bool, Miss, u64)>,
    /// The step that was taken while it had a match, and the one that took its last match away.
    matching: Option<String>,
    taken_by: Option<String>,
}

impl<'g> Inquest<'g> {
    fn look(&mut self, run: &mut Run<'g>, moment: Moment<'_, 'g>) -> Result<()> {
        let has_match = run.bind_least(self.rule)?;
        self.taken_by = self.taken_by.take().or(self.matching.take().filter(|_| !has_match));
        let (next, is_tried) = match moment {
            Moment::Before(next) => (Some(next), false),
            Moment::Failed(rules) => (None, run.grammar.control.is_some() && rules.contains(&self.rule.index)),
        };
        let is_own = next.is_some_and(|next| next.rule.index == self.rule.index);
        let is_first_match = has_match && self.nearest.as_ref().is_none_or(|(_, miss, _)| miss.nearness.1 <= 0);
        let is_first_try = is_tried && self.nearest.as_ref().is_none_or(|(was_tried, ..)| !was_tried);
        let is_due = self.steps < STEPS_EXAMINED || self.steps.is_power_of_two();
        if !is_own && (is_first_match || is_first_try || is_due && self.applied == 0) {
            self.consider(is_tried, run.miss(self.rule, next)?);
        }
        let Some(next) = next else { return Ok(()) };
        self.steps += 1;
        self.applied += u64::from(is_own);
        let step = || format!("step {}, with {}", self.steps, next.describe(run.graph()));
        (self.first, self.matching) =
            (self.first.clone().or_else(|| is_own.then(step)), (has_match && self.taken_by.is_none()).then(step));
        Ok(())
    }

    fn consider(&mut self, is_tried: bool, miss: Miss) {
        if self
            .nearest
            .as_ref()
            .is_none_or(|(was_tried, best, _)| (is_tried, miss.nearness) > (*was_tried, best.nearness))
        {
            self.nearest = Some((is_tried, miss, self.steps));
        }
    }

    fn conclude(&mut self, run: &mut Run<'g>) -> Result<Diagnostic> {
        let (rule, at_the_end) = (self.rule, run.miss(self.rule, None)?);
        if let Some(first) = &self.first {
            let undone = self.applied - run.applications[rule.index];
            let tried = self
                .nearest
                .as_ref()
                .filter(|(was_tried, ..)| *was_tried)
                .map(|(_, miss, steps)| (format!("after step {steps}"), miss));
            let (when, miss) = tried.unwrap_or(("in the end".to_owned(), &at_the_end));
            let remarks = [
                Some(format!("the first is {first}")),
                (undone > 0)
                    .then(|| format!("a later part of the control program fails, which rolls back {undone} of them")),
                Some(format!("{when}, {}", miss.diagnostic.message())),
            ];
            let message = format!("rule `{}` does apply, in {} of {} steps", rule.name, self.applied, self.steps);
            return Ok(remarks.into_iter().flatten().fold(rule.span.error(message), Diagnostic::remark));
        }
        self.consider(false, at_the_end);
        let Some((_, miss, steps)) = self.nearest.take() else { return Ok(rule.span.error("it has no match")) };
        let moment = if steps == 0 { "at the start".to_owned() } else { format!("after step {steps}") };
        let remarks = [
            (self.steps > 0).then(|| format!("it comes nearest {moment}")),
            self.taken_by.as_ref().map(|step| format!("its last match goes at {step}")),
            (self.steps > STEPS_EXAMINED && miss.nearness.1 <= 0).then(|| {
                format!("it never matches; beyond step {STEPS_EXAMINED}, only some steps were searched for a near miss")
            }),
        ];
        Ok(remarks.into_iter().flatten().fold(miss.diagnostic, Diagnostic::remark))
    }
}
