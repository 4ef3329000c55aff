//! Lists what an agent can do: its first steps, its runs, and its whole transition system.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::printer::Printer;
use super::semantics::{Action, Condition, Label, Move, Names, Remains, States, System, Thread};
use super::syntax::Program;
use crate::search::{Limit, Limits, StateId};

/// A list is for reading.
const MAX_LISTED: usize = 100_000;
const MAX_LISTED_BYTES: usize = 64 << 20;

/// An agent's states up to renaming, of which the first is its start.
pub struct TransitionSystem {
    /// The parallel parts of each, as they were when it was first reached.
    pub states: Vec<Vec<String>>,
    pub steps: Vec<Transition>,
}

pub struct Transition {
    pub from: StateId,
    /// It has the names of the state that it leaves.
    pub label: String,
    /// What two parts say to each other, if they do.
    pub message: Option<String>,
    pub to: StateId,
}

pub(super) struct Lister<'a> {
    system: &'a System,
    states: States<'a>,
    printer: Printer<'a>,
    lines: Vec<String>,
    bytes: usize,
}

impl<'a> Lister<'a> {
    pub fn new(program: &'a Program, system: &'a System, limits: Limits) -> Self {
        let (states, printer) = (States::new(system, Remains::Dropped, limits), Printer::new(program, system));
        Self { system, states, printer, lines: Vec::new(), bytes: 0 }
    }

    fn start(&self) -> Vec<Thread> {
        self.system.starts[0].threads.clone()
    }

    fn moves(&mut self, threads: &[Thread]) -> Result<Vec<Move>, Limit> {
        self.states.moves(threads, &mut self.printer.supply)
    }

    /// Returns whether they are a new state.
    fn visit(&mut self, threads: &[Thread]) -> Result<(StateId, bool), Limit> {
        let before = self.states.count();
        self.states.store(threads.to_vec()).map(|(state, _)| (state, state as usize == before))
    }

    fn list(&mut self, line: String) -> Result<(), Limit> {
        self.bytes += line.len();
        self.lines.push(line);
        self.printer.forget();
        if self.states.limits.is_late() {
            return Err(Limit::Time);
        }
        if self.lines.len() > MAX_LISTED || self.bytes > MAX_LISTED_BYTES { Err(Limit::Listing) } else { Ok(()) }
    }

    pub fn size(mut self) -> Result<usize, Limit> {
        self.states.store(self.start())?;
        let mut next = 0;
        while next < self.states.count() {
            let threads = self.states.load(next as StateId, &mut self.printer.supply);
            self.moves(&threads)?.into_iter().try_for_each(|taken| self.states.store(taken.target).map(drop))?;
            next += 1;
        }
        Ok(next)
    }

    pub fn commitments(mut self, is_weak: bool) -> Result<Vec<String>, Limit> {
        let (first_new, mut seen) = (self.printer.supply.next_age(), FxHashSet::default());
        let found = match is_weak {
            true => self.weak_moves()?,
            false => self.moves(&self.start())?.into_iter().map(|taken| (taken.label, taken.target)).collect(),
        };
        for (label, target) in found {
            let line = self.printer.commitment(&label, &target, if is_weak { ">>" } else { ">" }, first_new);
            self.list(line)?;
        }
        self.lines.retain(|line| seen.insert(line.clone()));
        Ok(self.lines)
    }

    /// Any silent steps, with at most one other among them. A condition cannot speak of a name that comes later.
    fn weak_moves(&mut self) -> Result<Vec<(Label, Vec<Thread>)>, Limit> {
        let first_new = self.printer.supply.next_age();
        let silent = Label { condition: Condition::default(), action: Action::Silent, objects: Names::new() };
        let (mut open, mut found, mut seen) =
            (VecDeque::from([(silent, self.start())]), Vec::new(), FxHashSet::default());
        while let Some((label, threads)) = open.pop_front() {
            // New names are told apart by their place among the objects.
            let (state, free) = self.states.store(threads.clone())?;
            let placed = |name| {
                label.objects.iter().position(|&object| object == name).filter(|_| name.age() >= first_new).ok_or(name)
            };
            let names: Vec<_> = label.objects.iter().chain(&free).map(|&name| placed(name)).collect();
            if !seen.insert((state, label.condition.clone(), label.action, label.objects.len(), names)) {
                continue;
            } else if seen.len() > MAX_LISTED {
                return Err(Limit::Listing);
            }
            for Move { label: next, target, .. } in self.moves(&threads)? {
                let is_possible = next.condition.0.iter().all(|(younger, _)| younger.age() < first_new);
                let visible = if next.action == Action::Silent { &label } else { &next };
                if let Some(condition) = label.condition.clone().and(next.condition.0.iter().copied())
                    && is_possible
                    && (next.action == Action::Silent || label.action == Action::Silent)
                {
                    open.push_back((Label { condition, ..visible.clone() }.renamed(|name| name), target));
                }
            }
            found.push((label, threads));
        }
        Ok(found)
    }

    /// Depth first. A run that comes to a state of an earlier one is cut off with `->...`.
    pub fn traces(mut self) -> Result<Vec<String>, Limit> {
        let (mut open, mut path) = (vec![(0, None, self.start())], Vec::<Label>::new());
        while let Some((depth, label, threads)) = open.pop() {
            path.truncate(depth);
            path.extend(label);
            let (moves, (_, is_new)) = (self.moves(&threads)?, self.visit(&threads)?);
            if is_new && !moves.is_empty() {
                self.states.other_bytes += moves.len() * size_of_val(threads.as_slice());
                open.extend(moves.into_iter().rev().map(|taken| (path.len(), Some(taken.label), taken.target)));
                continue;
            }
            let printer = &mut self.printer;
            let steps: String = path
                .iter()
                .map(|label| format!("-{}{}", printer.condition(&label.condition), printer.action(label.action)))
                .collect();
            let line = format!("{steps}-> {}{}", printer.agent(&threads), if moves.is_empty() { "" } else { "->..." });
            self.list(line)?;
        }
        Ok(self.lines)
    }

    pub fn transition_system(mut self) -> Result<TransitionSystem, Limit> {
        let (mut open, mut found) =
            (VecDeque::from([self.start()]), TransitionSystem { states: Vec::new(), steps: Vec::new() });
        self.visit(&open[0])?;
        while let Some(threads) = open.pop_front() {
            let (from, first_new, mut seen) =
                (found.states.len() as StateId, self.printer.supply.next_age(), FxHashSet::default());
            for taken in self.moves(&threads)? {
                self.printer.forget();
                self.printer.spell(&threads);
                self.printer.follow(&taken);
                let (label, (to, is_new)) = (self.printer.label(&taken.label, first_new), self.visit(&taken.target)?);
                self.states.other_bytes += label.len() + 64;
                let message = taken.by.1.map(|_| self.printer.message(&taken.by.0));
                found.steps.extend(seen.insert((label.clone(), to)).then_some(Transition { from, label, message, to }));
                open.extend(is_new.then_some(taken.target));
            }
            self.printer.forget();
            self.printer.spell(&threads);
            found.states.push(threads.iter().map(|thread| self.printer.part(thread)).collect());
            self.states.other_bytes += found.states[from as usize].iter().map(|part| part.len() + 80).sum::<usize>();
        }
        Ok(found)
    }
}
