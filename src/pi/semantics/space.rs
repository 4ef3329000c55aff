//! States with their moves, which are worked out once for all the names that a state can be given.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{Action, Condition, Label, Name, Names, Options, PointId, Remains, States, Supply, System, Thread};
use crate::search::{Limit, Limits, StateId};

/// A state, and the names in place of its free ones. Those are distinct and no constants.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instance {
    pub state: StateId,
    pub names: Names,
}

/// In the names of the state that it leaves. The new ones follow those.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Edge {
    pub label: Label,
    pub target: Instance,
    /// The prefix that fires, which says what the user calls the new names.
    pub by: PointId,
}

pub struct Space<'a> {
    pub states: States<'a>,
    /// Skips silent steps that have no alternative, which keeps weak bisimilarity alone.
    is_hasty: bool,
    supply: Supply,
    edges: Vec<Option<Rc<[Edge]>>>,
}

impl<'a> Space<'a> {
    pub fn new(system: &'a System, is_hasty: bool, limits: Limits) -> Self {
        let states = States::new(system, Remains::Dropped, limits);
        Self { states, is_hasty, supply: system.supply.clone(), edges: Vec::new() }
    }

    pub fn start(&mut self, system: &System, agent: usize) -> Result<Instance, Limit> {
        self.supply.clone_from(&system.supply);
        self.store(system.starts[agent].threads.clone())
    }

    fn store(&mut self, mut threads: Vec<Thread>) -> Result<Instance, Limit> {
        if self.is_hasty {
            threads = self.states.code.hasten(threads, &mut self.supply);
        }
        self.states.store(threads).map(|(state, names)| Instance { state, names })
    }

    /// `rename` may make two names one.
    pub fn renamed(
        &mut self,
        agent: &Instance,
        rename: impl Fn(Name) -> Name,
        next_age: usize,
    ) -> Result<Instance, Limit> {
        let threads = self.states.load_as(agent.state, &agent.names, next_age, &mut self.supply);
        let threads = self.states.code.renamed(threads, rename, &mut self.supply);
        self.store(threads)
    }

    pub fn edges(&mut self, state: StateId) -> Result<Rc<[Edge]>, Limit> {
        if let Some(Some(known)) = self.edges.get(state as usize) {
            return Ok(Rc::clone(known));
        }
        let threads = self.states.load(state, &mut self.supply);
        let (options, mut edges) = (Options::of(self.states.code, &threads, &mut self.supply), Vec::new());
        let (first_new, next_age) = (self.states.constants + self.states.free_names(state), self.supply.next_age());
        for step in &options.steps {
            self.supply.rewind(next_age);
            let taken = options.take(step, &mut self.supply);
            let new = taken.label.objects.iter().map(|name| name.age()).filter(|&age| age >= next_age).min();
            let rename = |name: Name| match new.and_then(|new| name.age().checked_sub(new)) {
                Some(at) => Name::new(first_new + at, name.nature()),
                None => name,
            };
            let mut target = self.store(taken.target)?;
            target.names.iter_mut().for_each(|name| *name = rename(*name));
            edges.push(Edge { label: taken.label.renamed(rename), target, by: taken.by.0.point });
        }
        let mut seen = FxHashSet::default();
        if edges.len() > 1 {
            edges.retain(|edge| seen.insert((edge.label.clone(), edge.target.clone())));
        }
        self.states.other_bytes += size_of_val(edges.as_slice()) + 48;
        self.edges.resize(self.states.count(), None);
        Ok(Rc::clone(self.edges[state as usize].insert(edges.into())))
    }

    /// Turns the names of an agent's state into the agent's own, and new ones into those from `next_age` on.
    fn translation<'b>(&self, agent: &'b Instance, next_age: usize) -> impl Fn(Name) -> Name + use<'b> {
        let constants = self.states.constants;
        move |name| match name.age().checked_sub(constants) {
            Some(at) => agent
                .names
                .get(at)
                .copied()
                .unwrap_or_else(|| Name::new(next_age + at - agent.names.len(), name.nature())),
            None => name,
        }
    }

    /// Of an edge with no condition.
    pub fn action(&self, agent: &Instance, edge: &Edge) -> Action {
        edge.label.action.renamed(self.translation(agent, 0))
    }

    pub fn label(&self, agent: &Instance, edge: &Edge, next_age: usize) -> Label {
        edge.label.renamed(self.translation(agent, next_age))
    }

    /// `label` is what `Self::label` gave.
    pub fn target(&self, agent: &Instance, edge: &Edge, label: &Label, next_age: usize) -> Instance {
        let translate = self.translation(agent, next_age);
        let names = edge.target.names.iter().map(|&name| label.condition.apply(translate(name)));
        Instance { state: edge.target.state, names: names.collect() }
    }

    /// Adds what an agent can become by a move that has no condition and is otherwise like `wanted`.
    pub fn add_targets(
        &mut self,
        agent: &Instance,
        wanted: &Label,
        next_age: usize,
        targets: &mut Vec<Instance>,
    ) -> Result<(), Limit> {
        let translate = self.translation(agent, next_age);
        for edge in self.edges(agent.state)?.iter().filter(|edge| edge.label.condition.is_trivial()) {
            let objects = edge.label.objects.iter().map(|&name| translate(name));
            if self.action(agent, edge) == wanted.action && objects.eq(wanted.objects.iter().copied()) {
                targets.push(self.target(agent, edge, &edge.label, next_age));
            }
        }
        Ok(())
    }

    /// These agents and what silent steps with no condition make of them, each once and the nearest first.
    pub fn closure(&mut self, mut found: Vec<Instance>) -> Result<Vec<Instance>, Limit> {
        let silent = Label { condition: Condition::default(), action: Action::Silent, objects: Names::new() };
        let (mut seen, mut next, mut targets) = (FxHashSet::default(), 0, Vec::new());
        found.retain(|agent| seen.insert(agent.clone()));
        while let Some(agent) = found.get(next) {
            next += 1;
            self.states.check_limits()?;
            self.add_targets(agent, &silent, 0, &mut targets)?;
            found.extend(targets.drain(..).filter(|target| seen.insert(target.clone())));
        }
        Ok(found)
    }
}
