//! Checks that agents fit together: each is defined, guards its recursion, and gets the names that it takes.

use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

use super::syntax::{Definition, Prefix, Process, Program, Site};
use crate::diagnostic::{Diagnostic, Result};

/// How deep agents may call each other before one of them has a prefix, and into how many they may unfold.
const MAX_DEPTH: usize = 1000;
const MAX_WIDTH: usize = 10_000_000;

/// An abstraction takes names, a concretion gives some, and a process does neither.
#[derive(Clone, Default)]
pub(super) struct Arity {
    /// Where each is bound.
    pub takes: Vec<Site>,
    pub gives: usize,
    /// The first prefixes that it unfolds into.
    pub width: usize,
    depth: usize,
}

/// Of the agents that some others can reach.
pub(super) struct Arities {
    agents: FxHashMap<usize, Arity>,
    pub widest: usize,
    pub warnings: Vec<Diagnostic>,
}

impl Arities {
    pub fn of(program: &Program, roots: &[&Definition]) -> Result<Self> {
        let mut this = Self { agents: FxHashMap::default(), widest: 1, warnings: Vec::new() };
        let order = callees_first(program, roots)?;
        for &agent in &order {
            let definition = &program.definitions[agent];
            let mut arity = this.head(program, definition, &definition.body)?;
            arity.takes.splice(0..0, definition.names[..definition.parameters].iter().copied());
            arity.depth += 1;
            this.agents.insert(agent, arity);
        }
        for definition in order.iter().map(|&agent| &program.definitions[agent]).chain(roots.iter().copied()) {
            this.head(program, definition, &definition.body)?;
            this.check_continuations(program, definition, &definition.body)?;
        }
        Ok(this)
    }

    pub fn agent(&self, agent: usize) -> &Arity {
        &self.agents[&agent]
    }

    /// Looks as far as the first inputs, outputs and silent steps.
    pub fn head(&self, program: &Program, within: &Definition, process: &Process) -> Result<Arity> {
        let arity = match process {
            Process::Nil => Arity::default(),
            Process::Call { agent, arguments, site } => {
                let name = || format!("agent `{}`", program.definitions[*agent].name);
                applied(self.agent(*agent), arguments.len(), name).map_err(|error| error.at(program.span(*site)))?
            }
            Process::Apply { process, arguments, site } => {
                applied(&self.head(program, within, process)?, arguments.len(), || "this agent".to_owned())
                    .map_err(|error| error.at(program.span(*site)))?
            }
            Process::Sum(parts) | Process::Parallel(parts) => {
                let mut whole = Arity::default();
                for part in parts {
                    let arity = self.head(program, within, part)?;
                    let is_sum = matches!(process, Process::Sum(_));
                    let may = (!is_sum && whole.gives == 0, !is_sum && whole.takes.is_empty());
                    self.expect(program, &arity, may, part, None)?;
                    whole.takes.extend(arity.takes);
                    whole.gives += arity.gives;
                    whole.width += arity.width;
                    whole.depth = whole.depth.max(arity.depth + 1);
                }
                whole
            }
            Process::Chain { prefixes, then } => self.chain(program, within, prefixes, then)?,
        };
        let refuse = |message| Err(program.span(process.site().unwrap_or(within.text.start)).error(message).limit());
        if arity.depth > MAX_DEPTH {
            return refuse(format!("agents nest more than {MAX_DEPTH} deep before this one does anything"));
        } else if arity.width.max(arity.gives).max(arity.takes.len()) > MAX_WIDTH {
            return refuse(format!("this unfolds into more than {MAX_WIDTH} agents"));
        }
        Ok(arity)
    }

    fn chain(
        &self,
        program: &Program,
        within: &Definition,
        prefixes: &[(Prefix, Site)],
        then: &Process,
    ) -> Result<Arity> {
        let before = prefixes.iter().take_while(|(prefix, _)| !is_action(prefix)).count();
        let (mut arity, culprit) = match before == prefixes.len() {
            true => (self.head(program, within, then)?, then),
            false => (Arity { width: 1, ..Arity::default() }, &Process::Nil),
        };
        arity.takes.reverse();
        for (prefix, site) in prefixes[..before].iter().rev() {
            match prefix {
                Prefix::Abstraction(name) => arity.takes.push(within.names[*name as usize]),
                Prefix::Concretion(_) => {
                    self.expect(program, &arity, (false, true), culprit, Some(*site))?;
                    arity.gives += 1;
                }
                Prefix::Match(..) => {
                    self.expect(program, &arity, (false, false), culprit, Some(*site))?;
                    arity.depth += 1;
                }
                _ => {}
            }
        }
        arity.takes.reverse();
        Ok(arity)
    }

    /// An input may lead to an abstraction and an output to a concretion.
    fn check_continuations(&mut self, program: &Program, within: &Definition, process: &Process) -> Result<()> {
        match process {
            Process::Nil => Ok(()),
            Process::Call { agent, arguments, site } => {
                let (takes, name) = (self.agent(*agent).takes.len(), &program.definitions[*agent].name);
                if (1..takes).contains(&arguments.len()) {
                    let warning =
                        program.span(*site).error(mismatch(&format!("agent `{name}`"), takes, arguments.len()));
                    self.warnings.push(warning.remark("as in MWB, it is an abstraction over the others").warning());
                }
                Ok(())
            }
            Process::Apply { process, .. } => self.check_continuations(program, within, process),
            Process::Sum(parts) | Process::Parallel(parts) => {
                parts.iter().try_for_each(|part| self.check_continuations(program, within, part))
            }
            Process::Chain { prefixes, then } => {
                let last = prefixes.iter().rposition(|(prefix, _)| is_action(prefix));
                for (at, (prefix, site)) in prefixes.iter().enumerate().filter(|(_, (prefix, _))| is_action(prefix)) {
                    let arity = self.chain(program, within, &prefixes[at + 1..], then)?;
                    let may = (matches!(prefix, Prefix::Input { .. }), matches!(prefix, Prefix::Output { .. }));
                    self.expect(
                        program,
                        &arity,
                        may,
                        if Some(at) == last { then } else { &Process::Nil },
                        Some(*site),
                    )?;
                    self.widest = self.widest.max(arity.width);
                }
                self.check_continuations(program, within, then)
            }
        }?;
        if let Process::Parallel(_) = process {
            self.widest = self.widest.max(self.head(program, within, process)?.width);
        }
        Ok(())
    }

    /// The blame goes to `culprit` if that is a call with too few names, and else to the prefix before it.
    fn expect(
        &self,
        program: &Program,
        arity: &Arity,
        (may_take, may_give): (bool, bool),
        culprit: &Process,
        prefix: Option<Site>,
    ) -> Result<()> {
        if (may_take || arity.takes.is_empty()) && (may_give || arity.gives == 0) {
            return Ok(());
        }
        if let Process::Call { agent, arguments, site } = culprit
            && let takes = self.agent(*agent).takes.len()
            && takes > arguments.len()
        {
            let name = format!("agent `{}`", program.definitions[*agent].name);
            return Err(program.span(*site).error(mismatch(&name, takes, arguments.len())));
        }
        let what = if arity.gives == 0 { "an abstraction" } else { "a concretion" };
        let message = format!("{what} cannot {}", if prefix.is_some() { "follow this" } else { "stand here" });
        Err(Diagnostic::new(message)
            .at(prefix.or(culprit.site()).map(|site| program.span(site)))
            .hint("an abstraction `(\\x)P` follows an input, and a concretion `[x]P` an output"))
    }
}

fn is_action(prefix: &Prefix) -> bool {
    matches!(prefix, Prefix::Silent { .. } | Prefix::Input { .. } | Prefix::Output { .. })
}

fn mismatch(what: &str, takes: usize, given: usize) -> String {
    format!("{what} takes {takes} name{}, and is given {given}", if takes == 1 { "" } else { "s" })
}

fn applied(arity: &Arity, given: usize, what: impl Fn() -> String) -> Result<Arity> {
    let takes = arity.takes.get(given..).ok_or_else(|| Diagnostic::new(mismatch(&what(), arity.takes.len(), given)))?;
    Ok(Arity { takes: takes.to_vec(), ..*arity })
}

/// Each with its site, and whether a prefix guards it.
fn calls(process: &Process, is_guarded: bool, found: &mut Vec<(usize, Site, bool)>) {
    match process {
        Process::Nil => {}
        Process::Call { agent, site, .. } => found.push((*agent, *site, is_guarded)),
        Process::Apply { process, .. } => calls(process, is_guarded, found),
        Process::Sum(parts) | Process::Parallel(parts) => parts.iter().for_each(|part| calls(part, is_guarded, found)),
        Process::Chain { prefixes, then } => {
            calls(then, is_guarded || prefixes.iter().any(|(prefix, _)| is_action(prefix)), found)
        }
    }
}

/// The agents that the roots reach, each after those that it calls without a guard.
fn callees_first(program: &Program, roots: &[&Definition]) -> Result<Vec<usize>> {
    let (mut graph, mut nodes) = (DiGraph::<usize, Site>::new(), FxHashMap::<usize, NodeIndex>::default());
    let mut unread: Vec<(Option<NodeIndex>, &Definition)> = roots.iter().rev().map(|&root| (None, root)).collect();
    let mut found = Vec::new();
    while let Some((caller, definition)) = unread.pop() {
        calls(&definition.body, false, &mut found);
        for (agent, site, is_guarded) in found.drain(..) {
            let callee = &program.definitions[agent];
            if !callee.is_defined {
                let error = program.no_such_agent(&callee.name).at(program.span(site));
                let is_name = definition.names.iter().any(|&name| program.word(name) == &*callee.name);
                return Err(if is_name { error.hint("an input needs a continuation: add `.0`") } else { error });
            }
            let node = *nodes.entry(agent).or_insert_with(|| {
                let node = graph.add_node(agent);
                unread.push((Some(node), callee));
                node
            });
            caller.filter(|_| !is_guarded).map(|caller| graph.add_edge(caller, node, site));
        }
    }
    let components = petgraph::algo::kosaraju_scc(&graph);
    for members in &components {
        if let Some(call) = members.iter().find_map(|&member| graph.find_edge(members[0], member)) {
            let name = &program.definitions[graph[members[0]]].name;
            let message = format!("unguarded recursion: agent `{name}` can call itself before it does anything");
            return Err(program
                .span(graph[call])
                .error(message)
                .hint("put an input, an output or `t` before this call"));
        }
    }
    Ok(components.into_iter().map(|members| graph[members[0]]).collect())
}
