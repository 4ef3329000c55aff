//! A grammar at work on a graph. The core is `matches`, `apply`, `checkpoint` and `rollback`.

use std::time::Instant;

use super::agenda::Agenda;
use super::matcher::{Matcher, Notes};
use super::rule::{Rule, Scratch};
use super::script::Script;
use super::world::{Change, Journal, Key, World};
use super::{Emitted, Grammar};
use crate::diagnostic::{Diagnostic, Result};
use crate::graph::{Element, Graph};

/// The step limit where none is given: this many, and more for each element at the start.
const BASE_STEPS: u64 = 10_000_000;
const STEPS_PER_ELEMENT: u64 = 20;
const STEPS_BETWEEN_REPORTS: u64 = 1 << 12;

#[derive(Clone, Debug, Default)]
pub struct RunOptions {
    /// Names and values, as on the command line.
    pub params: Vec<(String, String)>,
    pub max_steps: Option<u64>,
    pub deadline: Option<Instant>,
    /// Keep trace links even if no script of the grammar reads them.
    pub trace_links: bool,
}

/// A place where a rule applies.
#[derive(Clone)]
pub struct Match<'g> {
    rule: &'g Rule,
    key: Key,
}

impl<'g> Match<'g> {
    pub fn rule(&self) -> &'g str {
        &self.rule.name
    }

    /// The left side's labels and their elements, in match order.
    pub fn bindings(&self) -> impl Iterator<Item = (&'g str, Element)> + '_ {
        let body = &self.rule.body;
        body.names
            .iter()
            .zip(&body.slots)
            .take(self.key.len())
            .map(|(name, slot)| (name.as_str(), slot.element(&self.key)))
    }
}

/// A moment to return to.
#[derive(Clone, Debug)]
pub struct Checkpoint {
    changes: usize,
    applications: Vec<u64>,
}

/// What a finished run leaves.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub graph: Graph,
    pub emitted: Emitted,
    /// By rule, in the order of [`Grammar::rule_names`].
    pub applications: Vec<u64>,
}

pub struct Run<'g> {
    grammar: &'g Grammar,
    world: World,
    agenda: Agenda,
    notes: Notes,
    scratch: Scratch,
    applications: Vec<u64>,
    max_steps: u64,
    deadline: Option<Instant>,
    traced: bool,
    /// Whether the journal must be kept for a checkpoint.
    undoable: bool,
    /// The node and edge ids below these were there at the start.
    given: [u32; 2],
}

impl Grammar {
    /// Runs to the end.
    pub fn run(&self, graph: Graph, options: &RunOptions) -> Result<Outcome> {
        Run::start(self, graph, options)?.finish(&|_| {})
    }
}

impl<'g> Run<'g> {
    /// Checks the graph against the grammar's metamodel, and runs the initial action.
    pub fn start(grammar: &'g Grammar, graph: Graph, options: &RunOptions) -> Result<Self> {
        let graph = graph.into_metamodel(grammar.metamodel())?;
        let (rules, sections) = (grammar.rules.len(), grammar.sandbox.vocabulary().sections.len().max(1));
        let mut notes = Notes::default();
        notes.ids = vec![0; grammar.rules.iter().map(|rule| rule.label_count).max().unwrap_or(0) + 1];
        let mut run = Self {
            grammar,
            given: [graph.node_bound(), graph.edge_bound()],
            world: World::new(graph, grammar.params_with(&options.params)?, grammar.variables.clone(), sections, rules),
            agenda: Agenda::new(rules),
            notes,
            scratch: Scratch::default(),
            applications: vec![0; rules],
            max_steps: 0,
            deadline: options.deadline,
            traced: options.trace_links || grammar.sandbox.reads_trace_links(),
            undoable: false,
        };
        grammar.conformance.check(&run.world)?;
        run.act(&grammar.initial)?;
        run.world.journal = Journal::default();
        let size = (run.graph().node_count() + run.graph().edge_count()) as u64;
        run.max_steps = options.max_steps.or(grammar.max_steps).unwrap_or(BASE_STEPS + STEPS_PER_ELEMENT * size);
        Ok(run)
    }

    pub fn graph(&self) -> &Graph {
        &self.world.graph
    }

    /// The text so far, one section after another.
    pub fn emitted(&self) -> Emitted {
        let mut whole = Emitted::default();
        self.world.sections.iter().for_each(|section| whole.append(section));
        whole
    }

    /// Every match of every rule: by priority, then file order, then match order.
    pub fn matches(&mut self) -> Result<Vec<Match<'g>>> {
        let mut matches = Vec::new();
        for rule in &self.grammar.rules {
            let mut matcher = Matcher::new(&self.world, &self.grammar.sandbox, rule, &mut self.notes);
            for root in
                std::iter::successors(rule.next_root(&self.world, 0), |root| rule.next_root(&self.world, root + 1))
            {
                matcher.notes.ids[0] = root;
                matcher.all(&rule.from_root, |matcher| matches.push(Match { rule, key: matcher.key() }));
            }
            self.notes.turned_down.clear();
            self.notes.error.take().map_or(Ok(()), Err)?;
        }
        Ok(matches)
    }

    /// The first of [`Self::matches`], found without looking for the others.
    pub fn next_match(&mut self) -> Result<Option<Match<'g>>> {
        Ok(self.bind_next()?.map(|rule| Match { rule, key: Key::from_slice(&self.notes.ids[..rule.lhs_size]) }))
    }

    /// Refuses a match that no longer holds. An application that fails changes nothing.
    pub fn apply(&mut self, found: &Match<'g>) -> Result<()> {
        self.notes.ids[..found.key.len()].copy_from_slice(&found.key);
        let holds = Matcher::new(&self.world, &self.grammar.sandbox, found.rule, &mut self.notes)
            .first(&found.rule.recheck, false);
        self.notes.turned_down.clear();
        match holds {
            true => self.apply_bound(found.rule).map(drop),
            false => Err(self
                .notes
                .error
                .take()
                .unwrap_or_else(|| Diagnostic::new(format!("rule `{}` no longer matches there", found.rule())))),
        }
    }

    pub fn checkpoint(&mut self) -> Checkpoint {
        self.undoable = true;
        Checkpoint { changes: self.world.journal.changes.len(), applications: self.applications.clone() }
    }

    /// Undoes everything since the checkpoint, which can be used again. Later ones cannot.
    pub fn rollback(&mut self, checkpoint: &Checkpoint) {
        self.world.undo_to(checkpoint.changes.min(self.world.journal.changes.len()));
        self.applications.clone_from(&checkpoint.applications);
        self.agenda = Agenda::new(self.grammar.rules.len());
    }

    /// Applies rules until none matches, then runs the final action. `progress` hears of long runs.
    pub fn finish(mut self, progress: &dyn Fn(u64)) -> Result<Outcome> {
        let mut steps: u64 = self.applications.iter().sum();
        let mut last_applied = vec![0; self.applications.len()];
        while let Some(rule) = self.bind_next()? {
            if steps >= self.max_steps {
                return Err(self.endless(rule, &last_applied, steps));
            }
            if !self.apply_bound(rule)? {
                return Err(rule
                    .span
                    .error(format!("rule `{}` would apply for ever: it changes nothing that could stop it", rule.name))
                    .hint("add `once: [\"label\"]` to apply it once to each element, or give it a right side")
                    .limit());
            }
            steps += 1;
            last_applied[rule.index] = steps;
            if steps.is_multiple_of(STEPS_BETWEEN_REPORTS) {
                progress(steps);
                if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                    return Err(Diagnostic::new(format!(
                        "the time limit was reached in rule set `{}`",
                        self.grammar.name()
                    ))
                    .limit());
                }
            }
        }
        self.check_all_handled()?;
        self.act(&self.grammar.r#final)?;
        let conforms = self.grammar.conformance.check(&self.world);
        conforms
            .map_err(|error| error.hint(format!("this is the graph that rule set `{}` left", self.grammar.name())))?;
        Ok(Outcome { emitted: self.emitted(), graph: self.world.graph, applications: self.applications })
    }

    #[inline]
    fn bind_next(&mut self) -> Result<Option<&'g Rule>> {
        self.agenda.next(&self.grammar.rules, &self.grammar.sandbox, &self.world, &mut self.notes)
    }

    /// Returns whether it changed anything that a match depends on.
    #[inline]
    fn apply_bound(&mut self, rule: &'g Rule) -> Result<bool> {
        let before = self.world.journal.changes.len();
        if let Err(error) =
            rule.apply(&self.grammar.sandbox, &mut self.world, &mut self.notes, &mut self.scratch, self.traced)
        {
            self.world.undo_to(before);
            return Err(self.in_application(error, rule));
        }
        let changes = &self.world.journal.changes[before..];
        let progressed = changes.iter().any(|change| !matches!(change, Change::Emitted(_) | Change::Named));
        self.agenda.notice(changes, &self.grammar.watchers, &self.world.graph);
        self.applications[rule.index] += 1;
        if !self.undoable {
            self.world.journal.clear();
        }
        Ok(progressed)
    }

    fn act(&mut self, action: &Option<Script>) -> Result<()> {
        action.as_ref().map_or(Ok(()), |action| self.grammar.sandbox.act(action, &mut self.world, &[], (&[], &[])))
    }

    #[cold]
    fn in_application(&self, error: Diagnostic, rule: &'g Rule) -> Diagnostic {
        let found = Match { rule, key: Key::from_slice(&self.notes.ids[..rule.lhs_size]) };
        let named = found.bindings().filter(|(name, _)| *name != "_");
        let bindings: String =
            named.map(|(name, element)| format!(", {name} = {}", self.graph().describe(element))).collect();
        error.at(rule.span.clone()).hint(format!("while applying rule `{}`{bindings}", rule.name))
    }

    /// The rules that loop are taken to be those applied in the last tenth of the run.
    fn endless(&self, next: &Rule, last_applied: &[u64], steps: u64) -> Diagnostic {
        let loops = |rule: &&Rule| rule.index == next.index || last_applied[rule.index] > steps - steps / 10;
        let looping = self.grammar.rules.iter().filter(loops);
        let looping: Vec<_> =
            looping.map(|rule| format!("`{}` ({} times)", rule.name, self.applications[rule.index])).collect();
        next.span
            .error(format!("rule set `{}` has not ended after {steps} steps", self.grammar.name()))
            .hint(format!("still applying: {}", looping.join(", ")))
            .hint("stop a rule with `once`, `when` or `unless`; if the run is just long, raise --max-steps or the grammar's `max_steps`")
            .limit()
    }

    fn check_all_handled(&self) -> Result<()> {
        let graph = self.graph();
        let was_given = |element: &Element| element.split().1 < self.given[element.split().0];
        let demanded = self.grammar.must_handle.iter().flat_map(|&ty| graph.elements_of(ty));
        let mut left = demanded.filter(was_given).filter(|&element| !self.world.is_handled(element));
        let Some(first) = left.next() else { return Ok(()) };
        let others = match left.count() {
            0 => String::new(),
            count => format!(" (and {count} more)"),
        };
        Err(graph
            .error_at(first, format!("no rule of `{}` handles {}{others}", self.grammar.name(), graph.describe(first)))
            .hint("a result that left it out could be wrong, so none is given"))
    }
}
