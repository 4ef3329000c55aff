//! Takes a run to its end: by priorities or by the control program, in the chosen mode, within the limits.

use std::time::{Duration, Instant};

use fastrand::Rng;
use rustc_hash::FxHashSet;

use super::control::Control;
use super::rule::Rule;
use super::script::Computed;
use super::{Match, Mode, Observer, Run, Step, step};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::graph::Value;

const STEPS_BETWEEN_REPORTS: u64 = 1 << 12;
const MIN_IDLE_ROUNDS: u64 = 10_000_000;

/// A point of a run at which a probe may search.
pub(super) enum Moment<'a, 'g> {
    /// This is about to be applied.
    Before(&'a Match<'g>),
    /// A step by these rules has found no match.
    Failed(&'a [usize]),
}

pub(super) type Probe<'a, 'g> = &'a mut dyn FnMut(&mut Run<'g>, Moment<'_, 'g>) -> Result<()>;

pub(super) struct Driver<'a, 'g> {
    run: &'a mut Run<'g>,
    observer: &'a mut dyn Observer,
    probe: Option<Probe<'a, 'g>>,
    random: Option<Rng>,
    /// Nothing asks for more than the oldest match, applied with no one watching.
    is_plain: bool,
    steps: u64,
    idle_rounds: u64,
    /// Counts the applications that changed something and are not rolled back.
    progress: u64,
    /// By rule.
    last_applied: Vec<u64>,
    times: Vec<[Duration; 2]>,
    latest: Option<&'g Rule>,
    /// The step of the control program that failed last.
    failure: Option<(&'g [usize], &'g Option<Span>)>,
    /// The user has picked no match.
    quit: bool,
}

impl<'a, 'g> Driver<'a, 'g> {
    pub fn new(run: &'a mut Run<'g>, observer: &'a mut dyn Observer) -> Self {
        let (options, rules) = (&run.options, run.applications.len());
        Self {
            probe: None,
            random: options.seed.map(Rng::with_seed),
            is_plain: options.mode == Mode::First
                && options.seed.is_none()
                && !options.profile
                && !observer.wants_steps(),
            steps: run.applications.iter().sum(),
            idle_rounds: 0,
            progress: 0,
            last_applied: vec![0; rules],
            times: vec![[Duration::ZERO; 2]; if options.profile { rules } else { 0 }],
            latest: None,
            failure: None,
            quit: false,
            run,
            observer,
        }
    }

    pub fn with_probe(self, probe: Probe<'a, 'g>) -> Self {
        Self { probe: Some(probe), is_plain: false, ..self }
    }

    pub fn drive(mut self) -> Result<Vec<[Duration; 2]>> {
        if self.observer.wants_steps() {
            self.observer.started(self.run.graph());
        }
        let grammar = self.run.grammar;
        let Some(control) = &grammar.control else {
            let all: Vec<usize> = (0..grammar.rules.len()).collect();
            self.repeat_while(|this| {
                if this.is_plain {
                    this.run.bind_next()?.map_or(Ok(false), |rule| this.apply(rule))
                } else {
                    this.step(&all)
                }
            })?;
            return Ok(self.times);
        };
        if !self.execute(control)? && !self.quit {
            let (rules, span) = self.failure.unwrap_or((&[], &None));
            let names: Vec<_> = rules.iter().map(|&rule| grammar.rules[rule].name.as_str()).collect();
            return Err(Diagnostic::new(format!(
                "the control program fails here, after {} steps: `{}` has no match",
                self.steps,
                names.join("`, `")
            ))
            .at(span.clone())
            .hint("`Try(..., Skip)` or `AsLongAsPossible(...)` lets it fail; `regraft rules why` says why it does"));
        }
        Ok(self.times)
    }

    /// Returns whether it succeeded. What a failure leaves is undone by whoever catches it.
    fn execute(&mut self, control: &'g Control) -> Result<bool> {
        match control {
            Control::Step { rules, arguments, span } => {
                let applied = if arguments.is_empty() { self.step(rules)? } else { self.call(rules, arguments)? };
                if !applied {
                    self.failure = Some((rules, span));
                }
                Ok(applied)
            }
            Control::Sequence(parts) => self.all(parts.iter()),
            Control::Repeat(times, body) => match self.value(times)? {
                Value::Int(count) => self.all((0..count).map(|_| &**body)),
                other => Err(times
                    .span()
                    .error(format!("`Repeat` needs a whole number, and this is the {} `{other}`", other.kind_name()))
                    .hint("write a script such as \"3\" or \"params.n\"")),
            },
            Control::AsLongAsPossible(body) => self.repeat_while(|this| this.attempt(body)).map(|()| true),
            Control::Try(parts) => Ok(self.attempt(&parts[0])? || self.execute(&parts[1])?),
        }
    }

    fn all(&mut self, parts: impl Iterator<Item = &'g Control>) -> Result<bool> {
        for part in parts {
            let before = self.steps;
            if !self.execute(part)? {
                return Ok(false);
            }
            // Doing nothing, very often, must reach the limit too.
            if self.steps == before && !matches!(part, Control::Step { .. }) {
                self.count_idle_round()?;
            }
        }
        Ok(true)
    }

    /// Like `execute`, but a failure leaves no trace.
    fn attempt(&mut self, control: &'g Control) -> Result<bool> {
        if let Control::Step { .. } = control {
            return self.execute(control);
        }
        let (checkpoint, progress) = (self.run.checkpoint(), self.progress);
        let succeeded = self.execute(control)?;
        let undone = self.run.applications.iter().sum::<u64>() - checkpoint.applications.iter().sum::<u64>();
        if !succeeded && !self.quit && undone > 0 {
            self.run.rollback(&checkpoint);
            self.progress = progress;
            if self.observer.wants_steps() {
                self.observer.rolled_back(undone, self.run.graph());
            }
        }
        self.run.release(checkpoint);
        Ok(succeeded)
    }

    #[inline]
    fn repeat_while(&mut self, mut round: impl FnMut(&mut Self) -> Result<bool>) -> Result<()> {
        // Another choice, or the next random number, may get a run out of a round that changes nothing.
        let is_repeatable = self.random.is_none() && self.run.options.mode != Mode::Pick;
        loop {
            let (progress, steps) = (self.progress, self.steps);
            if !round(self)? || self.quit {
                return Ok(());
            }
            if self.progress == progress && (is_repeatable || self.steps == steps) {
                return Err(self.idles(self.latest.filter(|_| self.steps > steps)));
            }
        }
    }

    fn value(&self, computed: &Computed) -> Result<Value> {
        let mut values = Vec::with_capacity(1);
        self.run.grammar.sandbox.compute(computed, &self.run.world, &[], (&[], &[]), &mut values)?;
        Ok(values.swap_remove(0))
    }

    /// A step with other values for a rule's parameters, which get their own back afterwards.
    fn call(&mut self, rules: &[usize], arguments: &[(usize, Computed)]) -> Result<bool> {
        let given = arguments
            .iter()
            .map(|(variable, value)| Ok((*variable, self.value(value)?)))
            .collect::<Result<Vec<_>>>()?;
        let usual = given.iter().map(|&(variable, _)| (variable, self.run.world.variables[variable].clone())).collect();
        self.assign(given);
        let applied = self.step(rules)?;
        self.assign(usual);
        Ok(applied)
    }

    fn assign(&mut self, values: Vec<(usize, Value)>) {
        let start = self.run.world.journal.changes.len();
        values.into_iter().for_each(|(variable, value)| self.run.world.set_variable(variable, value));
        self.run.notice(start);
    }

    /// One step of the mode, by these rules. Returns whether any applied.
    fn step(&mut self, rules: &[usize]) -> Result<bool> {
        let all = &self.run.grammar.rules;
        let mut first = None;
        for (at, rule) in rules.iter().map(|&rule| &all[rule]).enumerate() {
            if !self.quit && self.timed(rule, 0, |this| this.run.bind_least(rule))? {
                first = Some((at, rule));
                break;
            }
        }
        let Some((at, first)) = first else {
            return self.probe.as_mut().map_or(Ok(()), |probe| probe(self.run, Moment::Failed(rules))).map(|()| false);
        };
        let level = || rules[at..].iter().map(|&rule| &all[rule]).take_while(|rule| rule.priority == first.priority);
        match (self.run.options.mode, self.random.is_some()) {
            (Mode::First, false) => self.apply(first),
            (Mode::First, true) => self.apply_any(level().collect()),
            (Mode::Parallel, _) => self.apply_disjoint(first),
            (Mode::Pick, _) => {
                let matches = self.run.matches_of(level())?;
                let picked = if matches.len() == 1 { Some(0) } else { self.observer.pick(&matches, self.run.graph()) };
                let picked = picked.and_then(|picked| matches.get(picked));
                self.quit = picked.is_none();
                picked.map_or(Ok(false), |found| self.apply_if_holds(found))
            }
        }
    }

    fn apply_any(&mut self, mut level: Vec<&'g Rule>) -> Result<bool> {
        let Some(random) = &mut self.random else { return Ok(false) };
        random.shuffle(&mut level);
        let draw = [random.u64(..), random.u64(..)];
        for rule in level {
            let seek = |this: &mut Self| {
                let Run { agenda, grammar, world, notes, .. } = &mut *this.run;
                agenda.seek(rule, &grammar.sandbox, world, notes, Some(draw))
            };
            if self.timed(rule, 0, seek)? {
                return self.apply(rule);
            }
        }
        Ok(false)
    }

    fn apply_disjoint(&mut self, rule: &'g Rule) -> Result<bool> {
        let mut matches = self.timed(rule, 0, |this| this.run.matches_of([rule]))?;
        self.random.iter_mut().for_each(|random| random.shuffle(&mut matches));
        let mut taken = FxHashSet::default();
        for found in &matches {
            let nodes = || found.bindings().filter_map(|(_, element)| element.as_node());
            if nodes().all(|node| !taken.contains(&node)) && self.apply_if_holds(found)? {
                taken.extend(nodes());
            }
        }
        Ok(true)
    }

    fn apply_if_holds(&mut self, found: &Match<'g>) -> Result<bool> {
        Ok(self.run.bind(found)? && self.apply(found.rule)?)
    }

    #[inline]
    fn timed<T>(&mut self, rule: &Rule, phase: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        let started = (!self.times.is_empty()).then(Instant::now);
        let result = work(self);
        started.into_iter().for_each(|started| self.times[rule.index][phase] += started.elapsed());
        result
    }

    /// Applies the match that is bound. Always true, for the callers' convenience.
    #[inline]
    fn apply(&mut self, rule: &'g Rule) -> Result<bool> {
        if Some(self.steps) >= self.run.options.max_steps {
            return Err(self.endless(rule));
        }
        self.steps += 1;
        let changed = if self.is_plain { self.run.apply_bound(rule)? } else { self.apply_watched(rule)? };
        self.progress += u64::from(changed);
        (self.last_applied[rule.index], self.latest) = (self.steps, Some(rule));
        if self.steps.is_multiple_of(STEPS_BETWEEN_REPORTS) {
            self.observer.progress(self.steps);
            if self.run.options.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Err(Diagnostic::new(format!(
                    "the time limit was reached in rule set `{}`",
                    self.run.grammar.name()
                ))
                .limit());
            }
        }
        Ok(true)
    }

    fn apply_watched(&mut self, rule: &'g Rule) -> Result<bool> {
        if let Some(probe) = &mut self.probe {
            let found = self.run.bound(rule);
            probe(self.run, Moment::Before(&found))?;
            self.run.rebind(&found);
        }
        if !self.observer.wants_steps() {
            return self.timed(rule, 1, |this| this.run.apply_bound(rule));
        }
        let bindings: Vec<_> = self.run.bound(rule).bindings().collect();
        let described = bindings.iter().map(|&(_, element)| self.run.graph().describe(element)).collect();
        let lengths: Vec<usize> = self.run.world.sections.iter().map(|section| section.text().len()).collect();
        let start = self.run.world.journal.changes.len();
        self.run.holds += 1;
        let changed = self.timed(rule, 1, |this| this.run.apply_bound(rule))?;
        let effects = step::effects(self.run.grammar, &self.run.world, start, &lengths);
        self.observer
            .stepped(&Step { number: self.steps, rule: &rule.name, bindings, described, effects }, self.run.graph());
        self.run.let_go();
        Ok(changed)
    }

    fn count_idle_round(&mut self) -> Result<()> {
        self.idle_rounds += 1;
        match Some(self.idle_rounds) > self.run.options.max_steps.max(Some(MIN_IDLE_ROUNDS)) {
            true => Err(self.idles(None)),
            false => Ok(()),
        }
    }

    #[cold]
    fn idles(&self, rule: Option<&Rule>) -> Diagnostic {
        match rule {
            Some(rule) => rule
                .span
                .error(format!("rule `{}` would apply for ever: it changes nothing that could stop it", rule.name))
                .hint("add `once: [\"label\"]` to apply it once to each element, or give it a right side"),
            None => Diagnostic::new(format!("the control program of `{}` goes round without applying a rule", self.run.grammar.name()))
                .hint("`AsLongAsPossible` ends only when its body fails, which `Skip` and another `AsLongAsPossible` never do"),
        }
        .limit()
    }

    /// The rules that loop are taken to be those applied in the last tenth of the run.
    #[cold]
    fn endless(&self, next: &Rule) -> Diagnostic {
        let (grammar, steps) = (self.run.grammar, self.steps);
        let looping = grammar
            .rules
            .iter()
            .filter(|rule| rule.index == next.index || self.last_applied[rule.index] > steps - steps / 10);
        let looping: Vec<_> =
            looping.map(|rule| format!("`{}` ({} times)", rule.name, self.run.applications[rule.index])).collect();
        next.span
            .error(format!("rule set `{}` has not ended after {steps} steps", grammar.name()))
            .hint(format!("still applying: {}", looping.join(", ")))
            .hint("stop a rule with `once`, `when` or `unless`; if the run is just long, raise --max-steps or the grammar's `max_steps`")
            .limit()
    }
}
