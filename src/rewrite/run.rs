//! A grammar at work on a graph. The core is `matches`, `apply`, `checkpoint` and `rollback`.

use std::time::{Duration, Instant};

use super::agenda::{self, Agenda};
use super::driver::Driver;
use super::matcher::{Matcher, Notes};
use super::rule::{Rule, Scratch};
use super::script::Script;
use super::world::{Change, Journal, Key, World};
use super::{Emitted, Grammar, Observer};
use crate::diagnostic::{Diagnostic, Result};
use crate::graph::{Element, Graph};

/// The step limit where none is given: this many, and more for each element at the start.
const BASE_STEPS: u64 = 10_000_000;
const STEPS_PER_ELEMENT: u64 = 20;
const MAX_MATCHES: usize = 10_000_000;

/// Which match is applied, among those of the best priority.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
pub enum Mode {
    /// The first rule's oldest.
    #[default]
    First,
    /// The one that the observer picks.
    Pick,
    /// All of the first rule's that share no node, oldest first, in one pass.
    Parallel,
}

#[derive(Clone, Debug, Default)]
pub struct RunOptions {
    /// Names and values, as on the command line. A rule's parameter is `rule.name`.
    pub params: Vec<(String, String)>,
    pub mode: Mode,
    /// Takes matches in a random order, the same for the same seed, in place of the oldest first.
    pub seed: Option<u64>,
    pub max_steps: Option<u64>,
    pub deadline: Option<Instant>,
    /// Keep trace links even if no script of the grammar reads them.
    pub trace_links: bool,
    /// Measure the time that each rule takes.
    pub profile: bool,
}

/// A place where a rule applies.
#[derive(Clone)]
pub struct Match<'g> {
    pub(super) rule: &'g Rule,
    pub(super) key: Key,
}

impl<'g> Match<'g> {
    pub fn rule(&self) -> &'g str {
        &self.rule.name
    }

    /// The left side's named labels and their elements, in match order.
    pub fn bindings(&self) -> impl Iterator<Item = (&'g str, Element)> + '_ {
        let named = self.rule.labels[..self.key.len()].iter().filter(|label| label.is_named());
        named.map(|label| (label.name.as_str(), label.slot.element(&self.key)))
    }

    /// The rule and its bindings, for a message.
    pub fn describe(&self, graph: &Graph) -> String {
        let bindings: String =
            self.bindings().map(|(name, element)| format!(", {name} = {}", graph.describe(element))).collect();
        format!("`{}`{bindings}", self.rule())
    }
}

/// A moment to return to.
#[derive(Clone)]
pub struct Checkpoint {
    changes: usize,
    pub(super) applications: Vec<u64>,
    agenda: agenda::Mark,
}

/// What a finished run leaves.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub graph: Graph,
    pub emitted: Emitted,
    /// By rule, in the order of [`Grammar::rule_names`].
    pub applications: Vec<u64>,
    /// With [`RunOptions::profile`], by rule: the time spent matching, and applying.
    pub times: Vec<[Duration; 2]>,
}

pub struct Run<'g> {
    pub(super) grammar: &'g Grammar,
    pub(super) options: RunOptions,
    pub(super) world: World,
    pub(super) agenda: Agenda,
    pub(super) notes: Notes,
    scratch: Scratch,
    pub(super) applications: Vec<u64>,
    /// How many checkpoints the journal must be kept for.
    pub(super) holds: usize,
    /// The node and edge ids below these were there at the start.
    given: [u32; 2],
}

impl Grammar {
    /// Runs to the end.
    pub fn run(&self, graph: Graph, options: &RunOptions) -> Result<Outcome> {
        Run::start(self, graph, options)?.finish(&mut |_| {})
    }
}

impl<'g> Run<'g> {
    /// Checks the graph against the grammar's metamodel, and runs the initial action.
    pub fn start(grammar: &'g Grammar, graph: Graph, options: &RunOptions) -> Result<Self> {
        let graph = graph.into_metamodel(grammar.metamodel())?;
        let (rules, sections) = (grammar.rules.len(), grammar.sandbox.vocabulary().sections.len().max(1));
        let (params, variables) = grammar.values_with(&options.params)?;
        let mut notes = Notes::default();
        notes.ids = vec![0; grammar.rules.iter().map(|rule| rule.labels.len()).max().unwrap_or(0) + 1];
        let mut run = Self {
            grammar,
            options: RunOptions {
                trace_links: options.trace_links || grammar.sandbox.reads_trace_links(),
                ..options.clone()
            },
            given: [graph.node_bound(), graph.edge_bound()],
            world: World::new(graph, params, variables, sections, rules),
            agenda: Agenda::new(rules),
            notes,
            scratch: Scratch::default(),
            applications: vec![0; rules],
            holds: 0,
        };
        grammar.conformance.check(&run.world)?;
        run.act(&grammar.initial)?;
        run.world.journal = Journal::default();
        let size = (run.graph().node_count() + run.graph().edge_count()) as u64;
        run.options.max_steps = options.max_steps.or(grammar.max_steps).or(Some(BASE_STEPS + STEPS_PER_ELEMENT * size));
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
        self.matches_of(&self.grammar.rules)
    }

    /// The matches of the best priority that has any.
    pub fn choices(&mut self) -> Result<Vec<Match<'g>>> {
        for level in self.grammar.rules.chunk_by(|a, b| a.priority == b.priority) {
            let matches = self.matches_of(level)?;
            if !matches.is_empty() {
                return Ok(matches);
            }
        }
        Ok(Vec::new())
    }

    pub(super) fn matches_of(&mut self, rules: impl IntoIterator<Item = &'g Rule>) -> Result<Vec<Match<'g>>> {
        let mut matches = Vec::new();
        for rule in rules {
            let mut matcher = Matcher::new(&self.world, &self.grammar.sandbox, rule, &mut self.notes);
            for root in
                std::iter::successors(rule.next_root(&self.world, 0), |root| rule.next_root(&self.world, root + 1))
            {
                matcher.notes.ids[0] = root;
                matcher.until(&rule.from_root, |matcher| {
                    matches.push(Match { rule, key: matcher.key() });
                    matches.len() > MAX_MATCHES
                });
                if matches.len() > MAX_MATCHES {
                    let error = rule.span.error(format!(
                        "rule `{}` has more than {MAX_MATCHES} matches, which is too many to list",
                        rule.name
                    ));
                    return self
                        .notes
                        .settle(rule)
                        .and(Err(error.hint("labels that no edge joins match in every combination").limit()));
                }
            }
            self.notes.settle(rule)?;
        }
        Ok(matches)
    }

    /// The first of [`Self::matches`], found without looking for the others.
    pub fn next_match(&mut self) -> Result<Option<Match<'g>>> {
        Ok(self.bind_next()?.map(|rule| self.bound(rule)))
    }

    /// Refuses a match that no longer holds. An application that fails changes nothing.
    pub fn apply(&mut self, found: &Match<'g>) -> Result<()> {
        match self.bind(found)? {
            true => self.apply_bound(found.rule).map(drop),
            false => Err(Diagnostic::new(format!("rule `{}` no longer matches there", found.rule()))),
        }
    }

    /// From here on every change is kept, until the checkpoint is released.
    pub fn checkpoint(&mut self) -> Checkpoint {
        self.holds += 1;
        Checkpoint {
            changes: self.world.journal.changes.len(),
            applications: self.applications.clone(),
            agenda: self.agenda.mark(),
        }
    }

    /// Undoes everything since the checkpoint, which can be used again. Later ones cannot.
    pub fn rollback(&mut self, checkpoint: &Checkpoint) {
        self.world.undo_to(checkpoint.changes.min(self.world.journal.changes.len()));
        self.applications.clone_from(&checkpoint.applications);
        // Searched again here, a rule keeps its progress through the next try, and a loop of tries stays linear.
        for rule in self.agenda.restore(&checkpoint.agenda) {
            let _reported_if_the_run_gets_there = self.bind_least(&self.grammar.rules[rule]);
        }
    }

    /// Gives up a checkpoint, and with the last one the memory that undoing takes.
    pub fn release(&mut self, _checkpoint: Checkpoint) {
        self.let_go();
    }

    pub(super) fn let_go(&mut self) {
        self.holds = self.holds.saturating_sub(1);
        if self.holds == 0 {
            self.world.journal.clear();
            self.agenda.forget_marks();
        }
    }

    /// Runs the control program, or else applies rules until none matches; then the final action.
    pub fn finish(mut self, observer: &mut dyn Observer) -> Result<Outcome> {
        let times = self.run_rules(observer)?;
        Ok(Outcome { emitted: self.emitted(), graph: self.world.graph, applications: self.applications, times })
    }

    /// All of [`Self::finish`], in a way that can be rolled back.
    pub(super) fn run_rules(&mut self, observer: &mut dyn Observer) -> Result<Vec<[Duration; 2]>> {
        let times = Driver::new(self, observer).drive()?;
        self.check_all_handled()?;
        self.act(&self.grammar.r#final)?;
        let conforms = self.grammar.conformance.check(&self.world);
        conforms
            .map_err(|error| error.hint(format!("this is the graph that rule set `{}` left", self.grammar.name())))?;
        Ok(times)
    }

    #[inline]
    pub(super) fn bind_next(&mut self) -> Result<Option<&'g Rule>> {
        while let Some(rule) = self.agenda.first_awake().map(|rule| &self.grammar.rules[rule]) {
            if self.bind_least(rule)? {
                return Ok(Some(rule));
            }
        }
        Ok(None)
    }

    #[inline]
    pub(super) fn bind_least(&mut self, rule: &Rule) -> Result<bool> {
        self.agenda.seek(rule, &self.grammar.sandbox, &self.world, &mut self.notes, None)
    }

    /// Returns whether the match still holds.
    pub(super) fn bind(&mut self, found: &Match<'g>) -> Result<bool> {
        self.rebind(found);
        let holds = Matcher::new(&self.world, &self.grammar.sandbox, found.rule, &mut self.notes)
            .first(&found.rule.recheck, false);
        self.notes.settle(found.rule).map(|()| holds)
    }

    pub(super) fn rebind(&mut self, found: &Match<'g>) {
        self.notes.ids[..found.key.len()].copy_from_slice(&found.key);
    }

    pub(super) fn bound(&self, rule: &'g Rule) -> Match<'g> {
        Match { rule, key: Key::from_slice(&self.notes.ids[..rule.lhs_size]) }
    }

    /// Leaves the agenda out of date.
    #[inline]
    pub(super) fn rewrite_bound(&mut self, rule: &'g Rule) -> Result<()> {
        let before = self.world.journal.changes.len();
        rule.apply(&self.grammar.sandbox, &mut self.world, &mut self.notes, &mut self.scratch, self.options.trace_links)
            .map_err(|error| {
                self.world.undo_to(before);
                error
                    .at(rule.span.clone())
                    .hint(format!("while applying rule {}", self.bound(rule).describe(self.graph())))
            })
    }

    /// Returns whether it changed anything that a match depends on.
    #[inline]
    pub(super) fn apply_bound(&mut self, rule: &'g Rule) -> Result<bool> {
        let before = self.world.journal.changes.len();
        self.rewrite_bound(rule)?;
        self.applications[rule.index] += 1;
        Ok(self.notice(before))
    }

    /// Tells the agenda of the changes from `start` on, and returns whether any bears on matching.
    #[inline]
    pub(super) fn notice(&mut self, start: usize) -> bool {
        let changes = &self.world.journal.changes[start..];
        let matters = changes.iter().any(|change| !matches!(change, Change::Emitted(_) | Change::Named));
        self.agenda.notice(changes, &self.grammar.watchers, &self.world.graph);
        if self.holds == 0 {
            self.world.journal.clear();
        }
        matters
    }

    fn act(&mut self, action: &Option<Script>) -> Result<()> {
        action.as_ref().map_or(Ok(()), |action| self.grammar.sandbox.act(action, &mut self.world, &[], (&[], &[])))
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
