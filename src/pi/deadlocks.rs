//! Finds the states in which nothing can move, each with a shortest run to it.

use std::collections::VecDeque;

use serde::Serialize;

use super::lowering::never_stops;
use super::printer::Printer;
use super::semantics::{Action, Move, Need, Options, Remains, States, Supply, System, Thread};
use super::syntax::{Definition, Program, Site};
use crate::search::{Limit, Limits, StateId};

const MAX_SHOWN: usize = 20;
/// Once there is a verdict, the search for other deadlocks may store this many more states.
const STATES_FOR_MORE: usize = 50_000;
/// The parts of the limit on states for a first look and, if that finds a deadlock, for a shortest run.
const SHARE_FOR_A_LOOK: usize = 250;
const SHARE_TO_SHORTEN: usize = 10;

#[derive(Debug, Serialize)]
pub struct Deadlocks {
    /// The nearest first.
    pub deadlocks: Vec<Deadlock>,
    /// There are no others.
    pub complete: bool,
    pub shortest: bool,
    pub states: usize,
}

#[derive(Debug, Serialize)]
pub struct Deadlock {
    pub state: String,
    pub trace: Vec<Event>,
    /// Empty if all agents have finished.
    pub stuck: Vec<Event>,
}

/// What an agent does, or waits for.
#[derive(Debug, Serialize)]
pub struct Event {
    pub agent: String,
    pub what: String,
    /// For a step: what it is to an observer.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub action: String,
    pub file: String,
    pub line: usize,
}

/// How a state was first reached: from which other, and by a prefix of what shape.
type Link = (StateId, u32);

struct Search<'a> {
    states: States<'a>,
    links: Vec<Link>,
    dead: Vec<StateId>,
}

/// `system` is that of `agent`. Without `reduce` it takes no short cut.
pub(super) fn deadlocks(
    program: &Program,
    agent: &Definition,
    system: &System,
    reduce: bool,
    limits: Limits,
) -> Result<Deadlocks, Limit> {
    let by_net = |limits| {
        let states = reduce.then(|| never_stops(program, agent, limits))??;
        Some(Ok(Deadlocks { deadlocks: Vec::new(), complete: true, shortest: true, states }))
    };
    let run = |limits, in_depth| {
        let mut search =
            Search { states: States::new(system, Remains::Noted, limits), links: Vec::new(), dead: Vec::new() };
        match search.explore(system, reduce, in_depth) {
            Err(limit) if search.dead.is_empty() => Err(limit),
            ended => {
                let deadlocks =
                    (0..search.dead.len().min(MAX_SHOWN)).map(|at| search.replay(program, system, at)).collect();
                let complete = ended.is_ok() && search.dead.len() <= MAX_SHOWN;
                Ok(Deadlocks { deadlocks, complete, shortest: !in_depth, states: search.states.count() })
            }
        }
    };
    let share = |part: usize| Limits { max_states: limits.max_states.div_ceil(part), ..limits };
    // The net is the better with many parts or unbounded messages, and the general search with symmetry.
    by_net(share(SHARE_FOR_A_LOOK)).unwrap_or_else(|| match run(share(SHARE_FOR_A_LOOK), true) {
        Ok(none) if none.deadlocks.is_empty() => Ok(Deadlocks { shortest: true, ..none }),
        Ok(deep) => Ok(run(share(SHARE_TO_SHORTEN), false).unwrap_or(deep)),
        Err(_) => by_net(limits).unwrap_or_else(|| run(limits, false)),
    })
}

impl Search<'_> {
    /// In depth it stops at the first deadlock.
    fn explore(&mut self, system: &System, reduce: bool, in_depth: bool) -> Result<(), Limit> {
        let (mut open, mut supply, mut spare) = (VecDeque::new(), system.supply.clone(), Supply::default());
        // A state is looked at as soon as it is found, which saves a whole level of the search in breadth.
        let mut reach = |this: &mut Self, open: &mut VecDeque<StateId>, threads, link| {
            let (state, _) = this.states.store(threads)?;
            if state as usize == this.links.len() {
                this.links.push(link);
                if Options::of(&system.code, &this.states.load(state, &mut spare), &mut spare).steps.is_empty() {
                    this.dead.push(state);
                    this.states.allow_only(if in_depth || this.dead.len() > MAX_SHOWN { 0 } else { STATES_FOR_MORE });
                } else {
                    open.push_back(state);
                }
            }
            Ok(())
        };
        reach(self, &mut open, system.starts[0].threads.clone(), (0, 0))?;
        while let Some(state) = if in_depth { open.pop_back() } else { open.pop_front() } {
            let threads = self.states.load(state, &mut supply);
            let mut options = Options::of(&system.code, &threads, &mut supply);
            if reduce && options.steps.len() > 1 {
                options.keep_persistent(options.steps.len() - 1);
            }
            for step in &options.steps {
                let link = (state, system.code[options.prefix(step)].shape as u32);
                reach(self, &mut open, options.take(step, &mut supply).target, link)?;
            }
        }
        Ok(())
    }

    /// Stored states have no names, so the run is made again from the start with the user's own.
    fn replay(&mut self, program: &Program, system: &System, dead: usize) -> Deadlock {
        let parent = |&state: &StateId| Some(self.links[state as usize].0);
        let path: Vec<StateId> =
            std::iter::successors(Some(self.dead[dead]), parent).take_while(|&state| state != 0).collect();
        let mut teller = Teller { program, system, printer: Printer::new(program, system) };
        let (mut threads, mut trace) = (system.starts[0].threads.clone(), Vec::new());
        for &state in path.iter().rev() {
            let first_new = teller.printer.supply.next_age();
            let taken = self.move_to(state, &threads, &mut teller.printer).unwrap_or_else(|| {
                // Only a state that was stored twice can be missed. The stored one does lead there.
                let stored = self.states.load(self.links[state as usize].0, &mut teller.printer.supply);
                teller.printer.forget();
                self.move_to(state, &stored, &mut teller.printer).expect("the search made this move")
            });
            trace.push(teller.step(&taken, first_new));
            threads = taken.target;
        }
        threads.retain(|thread| !thread.is_spent);
        let state = teller.printer.agent(&threads);
        Deadlock { state, trace, stuck: threads.iter().map(|thread| teller.waiting(thread)).collect() }
    }

    fn move_to(&mut self, state: StateId, threads: &[Thread], printer: &mut Printer<'_>) -> Option<Move> {
        let (code, shape) = (self.states.code, self.links[state as usize].1);
        let options = Options::of(code, threads, &mut printer.supply);
        let likely = options.steps.iter().filter(|step| code[options.prefix(step)].shape as u32 == shape);
        likely
            .map(|step| options.take(step, &mut printer.supply))
            .find(|taken| self.states.find(taken.target.clone()) == Some(state))
    }
}

/// Puts steps and waiting threads into words.
struct Teller<'a> {
    program: &'a Program,
    system: &'a System,
    printer: Printer<'a>,
}

impl Teller<'_> {
    fn event(&self, agent: Option<usize>, site: Site, what: String, action: String) -> Event {
        let (agent, span) = (self.printer.agent_name(agent).to_owned(), self.program.span(site));
        Event { agent, what, action, file: span.source.name().to_owned(), line: span.line() }
    }

    fn step(&mut self, taken: &Move, first_new: usize) -> Event {
        let (prefix, partner) = &taken.by;
        let point = &self.system.code[prefix];
        self.printer.follow(taken);
        let action = self.printer.label(&taken.label, first_new);
        let what = match partner {
            Some(partner) => {
                let message = self.printer.message(prefix);
                let receiver = self.system.code.points[*partner as usize].agent;
                let receiver = receiver.map_or("another part", |_| self.printer.agent_name(receiver));
                format!("sends {}{message} to {receiver}", self.printer.condition(&taken.label.condition))
            }
            None => format!("does {action}"),
        };
        self.event(point.agent, point.site, what, action)
    }

    fn waiting(&mut self, thread: &Thread) -> Event {
        let (point, mut wishes) = (&self.system.code[thread], Vec::new());
        for action in self.system.code.actions(thread, &mut self.printer.supply) {
            let verb = if matches!(action, Action::Input(_)) { "receive" } else { "send" };
            let wish = action.channel().map(|channel| format!("to {verb} on {}", self.printer.name(channel)));
            wishes.extend(wish.filter(|wish| !wishes.contains(wish)));
        }
        let what = if wishes.is_empty() {
            let matches = point.needs.iter().filter_map(|need| match *need {
                Need::Match(one, other) => Some([one, other].map(|slot| self.printer.name(thread.name(slot, &[])))),
                _ => None,
            });
            matches.fold("is at a match that fails".to_owned(), |text, [one, other]| format!("{text} [{one}={other}]"))
        } else {
            format!("waits {}", wishes.join(", or "))
        };
        self.event(point.agent, point.site, what, String::new())
    }
}
