//! Writes running agents and their steps in MWB's syntax, with the user's own names.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

use super::semantics::{Action, Body, Code, Condition, Kind, Label, Move, Name, Names, Nature, Supply, System, Thread};
use super::syntax::{Program, Site};

/// Calls each name after its binder, with a number where two would be called alike.
#[derive(Clone)]
pub(super) struct Printer<'a> {
    program: &'a Program,
    system: &'a System,
    /// All names that are printed come from this.
    pub supply: Supply,
    spellings: FxHashMap<Name, String>,
    taken: FxHashSet<String>,
    numbers: FxHashMap<&'a str, usize>,
}

impl<'a> Printer<'a> {
    pub fn new(program: &'a Program, system: &'a System) -> Self {
        let (spellings, taken, numbers) = Default::default();
        let mut this = Self { program, system, supply: system.supply.clone(), spellings, taken, numbers };
        this.forget();
        this
    }

    /// Frees the spellings of all names but the question's own.
    pub fn forget(&mut self) {
        self.spellings = self.system.free.iter().map(|(text, &name)| (name, text.clone())).collect();
        self.taken = self.system.free.keys().cloned().collect();
        self.spellings.insert(Name::UNUSED, "_".to_owned());
        self.numbers.clear();
        for start in &self.system.starts {
            self.names(&start.takes);
            self.names(&start.gives);
        }
    }

    fn code(&self) -> &'a Code {
        &self.system.code
    }

    pub fn name(&mut self, name: Name) -> String {
        if let Some(known) = self.spellings.get(&name) {
            return known.clone();
        }
        let word = self.supply.binder(name).map_or("v", |binder| self.program.word(binder));
        let text = self.unused(word);
        self.spellings.insert(name, text.clone());
        text
    }

    /// A spelling that no name has, or gets.
    pub fn unused(&mut self, word: &'a str) -> String {
        let mut text = word.to_owned();
        while !self.taken.insert(text.clone()) {
            let number = self.numbers.entry(word).or_default();
            *number += 1;
            text =
                format!("{word}{}{number}", if word.ends_with(|last: char| last.is_ascii_digit()) { "_" } else { "" });
        }
        text
    }

    pub fn names(&mut self, names: &[Name]) -> String {
        names.iter().map(|&name| self.name(name)).collect::<Vec<_>>().join(",")
    }

    /// Lets the names that a move extrudes keep their spellings.
    pub fn follow(&mut self, taken: &Move) {
        for &(private, free) in &taken.extruded.0 {
            self.spellings.remove(&private).map(|text| self.spellings.insert(free, text));
        }
    }

    pub fn agent_name(&self, agent: Option<usize>) -> &'a str {
        agent.map_or("the agent", |agent| &self.program.definitions[agent].name)
    }

    pub fn condition(&mut self, condition: &Condition) -> String {
        let pairs: Vec<_> = condition
            .0
            .iter()
            .map(|&(younger, older)| format!("{}={}", self.name(older), self.name(younger)))
            .collect();
        if pairs.is_empty() { String::new() } else { format!("[{}]", pairs.join(",")) }
    }

    /// `t`, `a` or `'a`.
    pub fn action(&mut self, action: Action) -> String {
        match action {
            Action::Silent => "t".to_owned(),
            Action::Input(channel) => self.name(channel),
            Action::Output(channel) => format!("'{}", self.name(channel)),
        }
    }

    /// `a(x)` or `'a<x>`.
    pub fn prefix(&mut self, action: Action, objects: &[Name]) -> String {
        match (self.action(action), action) {
            (text, _) if objects.is_empty() => text,
            (text, Action::Input(_)) => format!("{text}({})", self.names(objects)),
            (text, _) => format!("{text}<{}>", self.names(objects)),
        }
    }

    /// `[a=b](^x)'a<x>`. Names from `first_new` on are new.
    pub fn label(&mut self, label: &Label, first_new: usize) -> String {
        let (condition, prefix) = (self.condition(&label.condition), self.prefix(label.action, &label.objects));
        format!("{condition}{}{prefix}", self.extruded(label, first_new))
    }

    pub fn extruded(&mut self, label: &Label, first_new: usize) -> String {
        let is_output = matches!(label.action, Action::Output(_));
        self.restriction(label.objects.iter().copied().filter(|name| is_output && name.age() >= first_new))
    }

    /// MWB's form of a move: `|[a=b]>'a.(^x)[x]P`.
    pub fn commitment(&mut self, label: &Label, target: &[Thread], arrow: &str, first_new: usize) -> String {
        let head = format!("|{}{arrow}{}.", self.condition(&label.condition), self.action(label.action));
        let objects = match label.action {
            _ if label.objects.is_empty() => String::new(),
            Action::Input(_) => format!("(\\{})", self.names(&label.objects)),
            _ => format!("{}[{}]", self.extruded(label, first_new), self.names(&label.objects)),
        };
        format!("{head}{objects}{}", self.agent(target))
    }

    fn restriction(&mut self, names: impl Iterator<Item = Name>) -> String {
        let mut seen = FxHashSet::default();
        let names: Vec<Name> = names.filter(|&name| seen.insert(name)).collect();
        if names.is_empty() { String::new() } else { format!("(^{})", self.names(&names)) }
    }

    /// Settles what the threads' names are called, so that bound and new names can avoid that.
    pub fn spell(&mut self, threads: &[Thread]) {
        threads.iter().flat_map(|thread| &thread.names).for_each(|&name| _ = self.name(name));
    }

    pub fn agent(&mut self, threads: &[Thread]) -> String {
        self.spell(threads);
        let names = threads.iter().flat_map(|thread| thread.names.iter().copied());
        let mut text = self.restriction(names.filter(|name| name.is_private()));
        self.group(threads, " | ", &mut text, |this, thread, text| text.push_str(&this.part(thread)));
        text
    }

    pub fn part(&mut self, thread: &Thread) -> String {
        let mut text = String::new();
        match &self.code()[thread].title {
            Some(slots) => {
                self.call(thread, &slots.iter().map(|&slot| thread.name(slot, &[])).collect::<Names>(), &mut text)
            }
            None => self.term(thread.clone(), &mut text),
        }
        text
    }

    /// The prefix of a thread that is at an output.
    pub fn message(&mut self, sender: &Thread) -> String {
        let used: Names = self.code()[sender].uses.iter().map(|&slot| sender.name(slot, &[])).collect();
        self.prefix(Action::Output(used[0]), &used[1..])
    }

    fn group<T>(&mut self, parts: &[T], operator: &str, text: &mut String, write: impl Fn(&mut Self, &T, &mut String)) {
        text.push_str(["0", "", "("][parts.len().min(2)]);
        for (at, part) in parts.iter().enumerate() {
            text.push_str(if at > 0 { operator } else { "" });
            write(self, part, text);
        }
        text.push_str(if parts.len() > 1 { ")" } else { "" });
    }

    fn call(&mut self, thread: &Thread, arguments: &[Name], text: &mut String) {
        text.push_str(self.agent_name(self.code()[thread].agent));
        if !arguments.is_empty() {
            _ = write!(text, "<{}>", self.names(arguments));
        }
    }

    /// Loops along a chain of prefixes, and recurses only where the text had brackets.
    fn term(&mut self, mut thread: Thread, text: &mut String) {
        let first_bound = self.supply.next_age();
        loop {
            let point = &self.code()[&thread];
            let used: Names = point.uses.iter().map(|&slot| thread.name(slot, &[])).collect();
            let received = self.bound(&point.binds);
            let prefix = match point.kind {
                Kind::Silent => "t.".to_owned(),
                Kind::Input => self.prefix(Action::Input(used[0]), &received) + ".",
                Kind::Output => self.message(&thread) + ".",
                Kind::Match => format!("[{}={}]", self.name(used[0]), self.name(used[1])),
                Kind::Agent => break self.call(&thread, &thread.names, text),
                Kind::Sum => {
                    break self.group(&point.bodies, " + ", text, |this, body, text| {
                        this.body(&thread, body, &[], text).into_iter().for_each(|only| this.term(only, text))
                    });
                }
            };
            text.push_str(&prefix);
            let Some(only) = self.body(&thread, &point.bodies[0], &received, text) else { break };
            thread = only;
        }
        for age in first_bound..self.supply.next_age() {
            if let Some(text) = self.spellings.remove(&Name::new(age, Nature::Private)) {
                self.taken.remove(&text);
                self.numbers.clear();
            }
        }
        self.supply.rewind(first_bound);
    }

    fn bound(&mut self, binders: &[Site]) -> Names {
        binders.iter().map(|&binder| self.supply.fresh(binder, Nature::Private)).collect()
    }

    /// If it has just one part, that is returned and not written.
    fn body(&mut self, thread: &Thread, body: &Body, received: &[Name], text: &mut String) -> Option<Thread> {
        let locals = body.locals(received, &mut self.supply);
        text.push_str(&self.restriction(locals[received.len()..].iter().copied()));
        let mut parts: Vec<Thread> = thread.parts(body, &locals).collect();
        if parts.len() == 1 {
            return parts.pop();
        }
        self.group(&parts, " | ", text, |this, part, text| this.term(part.clone(), text));
        None
    }
}
