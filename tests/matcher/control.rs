//! Control programs and the parallel and random modes, against the naive matcher.

use std::collections::BTreeSet;

use regraft::diagnostic::Source;
use regraft::graph::{Graph, Metamodel};
use regraft::rewrite::{Mode, Observer, Run, RunOptions, Step};

use crate::naive::{Found, Naive};
use crate::spec::{Control, METAMODEL, Spec};
use crate::{compile, dump, generate, graph_of, index, seeds};

const STEPS: usize = 30;

/// Each step, with the graph after it.
#[derive(Default)]
struct Log(Vec<(Found, String)>);

impl Observer for Log {
    fn wants_steps(&self) -> bool {
        true
    }

    fn stepped(&mut self, step: &Step<'_>, graph: &Graph) {
        let bindings = step.bindings.iter().map(|&(label, element)| (label.to_owned(), index(element)));
        self.0.push(((step.rule.to_owned(), bindings.collect()), dump(graph)));
    }
}

struct Interpreter<'a> {
    spec: &'a Spec,
    mode: Mode,
    naive: Naive,
    log: Log,
    rollbacks: usize,
}

impl Interpreter<'_> {
    fn apply(&mut self, found: &Found) -> Option<()> {
        (self.log.0.len() < STEPS && self.naive.size() <= 50).then(|| {
            self.naive.apply(self.spec, found);
            self.log.0.push((found.clone(), self.naive.dump()));
        })
    }

    fn step(&mut self, rules: &[String]) -> Option<bool> {
        let matches: Vec<Found> = (self.naive.size() <= 50).then(|| self.naive.matches(self.spec))?;
        let Some(first) = matches.iter().find(|(rule, _)| rules.contains(rule)) else { return Some(false) };
        let (mut taken, mode) = (BTreeSet::new(), self.mode);
        for found in
            matches.iter().filter(|found| if mode == Mode::Parallel { found.0 == first.0 } else { *found == first })
        {
            let nodes = found.1.iter().filter(|(label, _)| label.starts_with('n')).map(|(_, &node)| node);
            if nodes.clone().all(|node| !taken.contains(&node))
                && (self.naive.size() <= 50).then(|| self.naive.matches(self.spec))?.contains(found)
            {
                self.apply(found)?;
                taken.extend(nodes);
            }
        }
        Some(true)
    }

    fn attempt(&mut self, control: &Control) -> Option<bool> {
        let before = self.naive.clone();
        let succeeded = self.execute(control)?;
        if !succeeded {
            self.rollbacks += usize::from(before.emitted != self.naive.emitted);
            self.naive = before;
        }
        Some(succeeded)
    }

    /// None if it is cut short.
    fn execute(&mut self, control: &Control) -> Option<bool> {
        match control {
            Control::AnyOf(rules) => self.step(rules),
            Control::Call(rule, value) => {
                self.naive.argument = *value;
                let applied = self.step(std::slice::from_ref(rule));
                self.naive.argument = 0;
                applied
            }
            Control::Sequence(parts) => parts.iter().try_fold(true, |so_far, part| Some(so_far && self.execute(part)?)),
            Control::Repeat(times, body) => (0..*times).try_fold(true, |so_far, _| Some(so_far && self.execute(body)?)),
            Control::Try(parts) => Some(self.attempt(&parts[0])? || self.execute(&parts[1])?),
            Control::AsLongAsPossible(body) => {
                (0..STEPS).map(|_| self.attempt(body)).find(|round| *round != Some(true))?.map(|_| true)
            }
        }
    }
}

#[test]
fn control_programs_do_the_same_in_both_modes() {
    let metamodel = Metamodel::parse(&Source::new("metamodel.ron", METAMODEL)).unwrap();
    let (mut finished, mut rollbacks) = (0, 0);
    for seed in seeds(1_500) {
        let ((mut spec, naive), mode) =
            (generate::case(seed), if seed % 4 == 0 { Mode::Parallel } else { Mode::First });
        let control = generate::control(seed, &spec);
        spec.control = Some(control.clone());
        let (grammar, graph) = (compile(&spec, &metamodel), graph_of(&naive, &metamodel));
        let mut expected = Interpreter { spec: &spec, mode, naive, log: Log::default(), rollbacks: 0 };
        let succeeded = expected.execute(&control);
        if expected.naive.size() > 200 {
            continue;
        }

        let (mut log, options) = (
            Log::default(),
            RunOptions { mode, max_steps: Some(expected.log.0.len() as u64), ..RunOptions::default() },
        );
        let outcome = Run::start(&grammar, graph, &options).unwrap().finish(&mut log);
        let context = format!("seed {seed}\n{}", spec.to_ron());
        assert_eq!(log.0, expected.log.0[..log.0.len()], "{context}");
        match (succeeded, outcome) {
            (Some(true), Ok(outcome)) => {
                assert_eq!(
                    (dump(&outcome.graph), outcome.emitted.text()),
                    (expected.naive.dump(), expected.naive.emitted.as_str()),
                    "{context}"
                );
                (finished, rollbacks) = (finished + 1, rollbacks + expected.rollbacks);
            }
            (Some(false), Err(error)) => {
                assert!(error.message().contains("the control program fails"), "{error}\n{context}")
            }
            (None, _) => {}
            (expected, outcome) => panic!("expected {expected:?}, but got {:?}\n{context}", outcome.map(drop)),
        }
    }
    assert!(finished > 300 && rollbacks > 60, "{finished} programs finished, with {rollbacks} rollbacks");
}

#[test]
fn a_random_order_takes_only_matches_of_the_best_priority_and_repeats() {
    let metamodel = Metamodel::parse(&Source::new("metamodel.ron", METAMODEL)).unwrap();
    let mut unusual = 0;
    for seed in seeds(400) {
        let (mut spec, mut naive) = generate::case(seed);
        // A for-all can multiply the graph, and nothing here could stop it in time.
        spec.rules.iter_mut().for_each(|rule| rule.body.each.clear());
        let (grammar, graph) = (compile(&spec, &metamodel), graph_of(&naive, &metamodel));
        let run = || {
            let (mut log, options) =
                (Log::default(), RunOptions { seed: Some(seed), max_steps: Some(10), ..RunOptions::default() });
            let ended = Run::start(&grammar, graph.clone(), &options).unwrap().finish(&mut log).is_ok();
            (log.0, ended)
        };
        let (log, ended) = run();
        assert_eq!(run(), (log.clone(), ended));
        let priority = |(name, _): &Found| spec.rules.iter().find(|rule| rule.name == *name).unwrap().priority;
        for (found, _) in &log {
            let matches = naive.matches(&spec);
            assert!(
                matches.contains(found) && priority(found) == priority(&matches[0]),
                "seed {seed}\n{}",
                spec.to_ron()
            );
            unusual += usize::from(*found != matches[0]);
            naive.apply(&spec, found);
        }
        assert_eq!(naive.matches(&spec).is_empty(), ended, "seed {seed}");
    }
    assert!(unusual > 500, "only {unusual} steps left the usual order");
}
