//! Decides formulas of the mu-calculus, as a parity game that is built only as far as the verdict needs.
//!
//! All free names differ. An input is late: the step comes first, and then a quantifier picks each name.

use serde::Serialize;
use smallvec::SmallVec;

use super::semantics::{Action, Instance, Name, Names, Nature, Space, System, renumber};
use super::syntax::{Formula, Modality, Node, Program, Quantifier, Variable};
use crate::search::{Interner, Limit, Limits, ParityGame};

/// The game is solved whenever it has grown by this factor, in case what is left cannot matter.
const GROWTH_BETWEEN_SOLVES: usize = 4;
const POSITIONS_BEFORE_SOLVING: usize = 256;

#[derive(Debug, Serialize)]
pub struct Satisfaction {
    pub holds: bool,
    /// The pairs of a state and a subformula that were looked at.
    pub inferences: usize,
}

#[derive(Clone)]
struct Position {
    node: usize,
    agent: Instance,
    /// What an abstraction has yet to take or a concretion to give, each with the quantifier that it is for.
    pending: SmallVec<[(Name, Quantifier); 2]>,
    /// By variable.
    names: Names,
}

struct Checker<'a> {
    space: Space<'a>,
    formula: &'a Formula,
    /// By node: the variables that can still be read.
    live: Vec<Vec<Variable>>,
    keys: Interner,
}

const QUANTIFIERS: [Quantifier; 3] = [Quantifier::Received, Quantifier::Sent, Quantifier::Extruded];

/// `system` holds the free names of the formula too, and all as distinct.
pub(super) fn satisfaction(
    program: &Program,
    system: &System,
    formula: &Formula,
    limits: Limits,
) -> Result<Satisfaction, Limit> {
    let mut checker = Checker {
        space: Space::new(system, false, limits),
        formula,
        live: live_variables(formula),
        keys: Interner::default(),
    };
    let (start, mut names) = (&system.starts[0], Names::from_elem(Name::UNUSED, formula.variables.len()));
    formula.free.iter().for_each(|&variable| names[variable] = system.free[program.word(formula.variables[variable])]);
    let pending = match start.gives.is_empty() {
        true => pending(Action::Input(Name::UNUSED), &start.takes, 0),
        false => pending(Action::Output(Name::UNUSED), &start.gives, system.free.len()),
    };
    let agent = checker.space.start(system, 0)?;
    checker.id(Position { node: 0, agent, pending, names });

    let (mut game, mut goal) = (ParityGame::default(), POSITIONS_BEFORE_SOLVING);
    loop {
        let grown = checker.grow(&mut game, goal);
        let is_whole = game.count() == checker.keys.count();
        let holds = game.prover_wins(false, limits)?;
        if is_whole || holds || !game.prover_wins(true, limits)? {
            return Ok(Satisfaction { holds, inferences: game.count() });
        }
        grown?;
        goal *= GROWTH_BETWEEN_SOLVES;
    }
}

/// Names from `first_new` on are new.
fn pending(action: Action, objects: &[Name], first_new: usize) -> SmallVec<[(Name, Quantifier); 2]> {
    let quantifier = |at: usize| match action {
        Action::Input(_) => Quantifier::Received,
        _ if objects[at].age() >= first_new && !objects[..at].contains(&objects[at]) => Quantifier::Extruded,
        _ => Quantifier::Sent,
    };
    (0..objects.len()).map(|at| (objects[at], quantifier(at))).collect()
}

fn live_variables(formula: &Formula) -> Vec<Vec<Variable>> {
    let (mut live, mut has_changed) = (vec![Vec::new(); formula.nodes.len()], true);
    while std::mem::take(&mut has_changed) {
        for (id, node) in formula.nodes.iter().enumerate().rev() {
            let without = |node: usize, bound: &[Variable]| {
                live[node].iter().copied().filter(|variable| !bound.contains(variable)).collect::<Vec<_>>()
            };
            let mut own = match node {
                Node::Junction { parts, .. } => parts.iter().flat_map(|&part| without(part, &[])).collect(),
                Node::Compare { names, .. } => names.to_vec(),
                Node::Step { modality: Modality::Talk { channel, binds: false, .. }, then, .. } => {
                    [without(*then, &[]), vec![*channel]].concat()
                }
                Node::Step { modality: Modality::Talk { channel: variable, .. }, then, .. }
                | Node::Quantify { variable, then, .. } => without(*then, &[*variable]),
                Node::Step { then, .. } | Node::Fixpoint { body: then, .. } => without(*then, &[]),
                Node::Enter { fixpoint, arguments } => {
                    [without(*fixpoint, parameters(formula, *fixpoint)), arguments.clone()].concat()
                }
            };
            own.sort_unstable();
            own.dedup();
            has_changed |= own != live[id];
            live[id] = own;
        }
    }
    live
}

fn parameters(formula: &Formula, fixpoint: usize) -> &[Variable] {
    match &formula.nodes[fixpoint] {
        Node::Fixpoint { parameters, .. } => parameters,
        _ => &[],
    }
}

impl Checker<'_> {
    fn id(&mut self, Position { mut node, mut agent, mut pending, mut names }: Position) -> u32 {
        match &self.formula.nodes[node] {
            Node::Enter { fixpoint, arguments } => {
                let given: Names = arguments.iter().map(|&argument| names[argument]).collect();
                parameters(self.formula, *fixpoint)
                    .iter()
                    .zip(given)
                    .for_each(|(&parameter, name)| names[parameter] = name);
                node = *fixpoint;
            }
            // `TT` and `FF` are the same for every agent.
            Node::Junction { parts, .. } if parts.is_empty() => {
                (agent, pending) = (Instance { state: 0, names: Names::new() }, SmallVec::new())
            }
            _ => {}
        }
        // The pending names come first, so that they keep their order of age.
        let all = pending.iter().map(|&(name, _)| name).chain(self.live[node].iter().map(|&variable| names[variable]));
        let mut all: SmallVec<[Name; 12]> = all.chain(agent.names).collect();
        renumber(&mut all, self.space.states.constants);
        let head = [node as u32, agent.state, pending.len() as u32]
            .into_iter()
            .chain(pending.iter().map(|&(_, quantifier)| quantifier as u32));
        self.keys.insert(&head.chain(all.iter().map(|name| name.0)).collect::<SmallVec<[u32; 16]>>()).0
    }

    /// With the age from which its new names are numbered.
    fn position(&self, id: u32) -> (Position, usize) {
        let (head, rest) = self.keys.key(id).split_at(3);
        let (node, (quantifiers, all)) = (head[0] as usize, rest.split_at(head[2] as usize));
        let (mut listed, mut names) =
            (all.iter().copied().map(Name), Names::from_elem(Name::UNUSED, self.formula.variables.len()));
        let pending = quantifiers
            .iter()
            .zip(&mut listed)
            .map(|(&quantifier, name)| (name, QUANTIFIERS[quantifier as usize]))
            .collect();
        self.live[node].iter().zip(&mut listed).for_each(|(&variable, name)| names[variable] = name);
        (
            Position { node, agent: Instance { state: head[1], names: listed.collect() }, pending, names },
            self.space.states.constants + all.len(),
        )
    }

    fn grow(&mut self, game: &mut ParityGame, goal: usize) -> Result<(), Limit> {
        while game.count() < goal.min(self.keys.count()) {
            let (before, (position, next_age)) = (game.bytes() + self.keys.bytes(), self.position(game.count() as u32));
            self.space.states.check_limits()?;
            let priority = match self.formula.nodes[position.node] {
                Node::Fixpoint { priority, .. } => priority,
                _ => u32::MAX,
            };
            let (all, next) = self.choices(position, next_age)?;
            game.add(!all, priority, next.into_iter().map(|position| self.id(position)));
            // Solving takes about as much again.
            self.space.states.other_bytes += 2 * (game.bytes() + self.keys.bytes() - before);
        }
        Ok(())
    }

    /// The successors, looking through the junctions and modalities in which the same player goes on choosing.
    fn choices(&mut self, mut position: Position, next_age: usize) -> Result<(bool, Vec<Position>), Limit> {
        let formula = self.formula;
        if let Node::Fixpoint { body, .. } = formula.nodes[position.node] {
            position.node = body;
        }
        let Node::Junction { all, .. } = formula.nodes[position.node] else {
            return self.successors(position, next_age);
        };
        let (mut open, mut found) = (vec![position.node], Vec::new());
        while let Some(node) = open.pop() {
            position.node = node;
            match &formula.nodes[node] {
                Node::Junction { all: inner, parts } if *inner == all => open.extend(parts),
                Node::Step { .. } | Node::Compare { .. } => match self.successors(position.clone(), next_age)? {
                    (inner, next) if inner == all || next.len() == 1 => found.extend(next),
                    (inner, next) if next.is_empty() => return Ok((inner, next)),
                    _ => found.push(position.clone()),
                },
                _ => found.push(position.clone()),
            }
        }
        Ok((all, found))
    }

    /// Says whether all of them must hold, or one.
    fn successors(&mut self, mut position: Position, next_age: usize) -> Result<(bool, Vec<Position>), Limit> {
        Ok(match self.formula.nodes[position.node] {
            Node::Junction { .. } | Node::Fixpoint { .. } | Node::Enter { .. } => (true, vec![position]),
            Node::Compare { same, names: [one, other] } => {
                (same == (position.names[one] == position.names[other]), Vec::new())
            }
            Node::Step { all, .. } if !position.pending.is_empty() => (all, Vec::new()),
            Node::Step { all, modality, then } => {
                (all, self.steps(&Position { node: then, ..position }, modality, next_age)?)
            }
            Node::Quantify { all, quantifier, .. }
                if position.pending.first().is_none_or(|&(_, next)| next != quantifier) =>
            {
                (all, Vec::new())
            }
            Node::Quantify { all, quantifier, variable, then } => {
                let (name, _) = position.pending.remove(0);
                (position.node, position.names[variable]) = (then, name);
                (
                    all,
                    if quantifier == Quantifier::Received {
                        self.receptions(position, variable, next_age)?
                    } else {
                        vec![position]
                    },
                )
            }
        })
    }

    fn steps(&mut self, from: &Position, modality: Modality, next_age: usize) -> Result<Vec<Position>, Limit> {
        let mut next = Vec::new();
        for edge in self.space.edges(from.agent.state)?.iter() {
            let bound = match (modality, self.space.action(&from.agent, edge)) {
                (Modality::Silent, Action::Silent) => None,
                (Modality::Talk { is_output: false, channel, binds }, Action::Input(name))
                | (Modality::Talk { is_output: true, channel, binds }, Action::Output(name))
                    if binds || from.names[channel] == name =>
                {
                    Some((channel, name))
                }
                _ => continue,
            };
            let (label, mut names) = (self.space.label(&from.agent, edge, next_age), Names::from_slice(&from.names));
            bound.into_iter().for_each(|(channel, name)| names[channel] = name);
            let agent = self.space.target(&from.agent, edge, &label, next_age);
            next.push(Position {
                node: from.node,
                agent,
                pending: pending(label.action, &label.objects, next_age),
                names,
            });
        }
        Ok(next)
    }

    /// The variable holds a stand-in, which becomes each name that anyone knows, or else a new one.
    fn receptions(&mut self, from: Position, variable: Variable, next_age: usize) -> Result<Vec<Position>, Limit> {
        let stand_in = from.names[variable];
        let constants = (0..self.space.states.constants.min(stand_in.age())).chain([stand_in.age()]);
        let known = from.names.iter().chain(&from.agent.names).copied().filter(|name| name.nature() == Nature::Rigid);
        let mut candidates: Vec<Name> = constants.map(|age| Name::new(age, Nature::Rigid)).chain(known).collect();
        candidates.sort_unstable();
        candidates.dedup();
        let receive = |candidate| {
            let agent =
                self.space.renamed(&from.agent, |name| if name == stand_in { candidate } else { name }, next_age)?;
            let mut position = Position { agent, ..from.clone() };
            position.names[variable] = candidate;
            Ok(position)
        };
        candidates.into_iter().map(receive).collect()
    }
}
