//! The bisimulation game. One side moves, making names equal as its move needs, and the other must follow.
//!
//! A pair is taken to be bisimilar until one of its challenges has run out of answers. Each challenge
//! relies on one answer at a time, so equal agents are often settled without a look at the others.

use std::collections::VecDeque;

use smallvec::SmallVec;

use crate::pi::semantics::{Edge, Instance, Label, Name, Space, renumber};
use crate::search::{Interner, Limit, StateId};

pub type Pair = [Instance; 2];
/// The same for pairs that differ only in the numbers of their names.
pub type Key = SmallVec<[u32; 8]>;
type PositionId = u32;

/// A move by one side: an index of the edges of its state.
#[derive(Clone, Copy)]
pub struct Attack {
    pub side: usize,
    pub edge: usize,
}

/// What an attack leaves.
pub struct Round {
    pub edge: Edge,
    pub label: Label,
    side: usize,
    attacker: Instance,
    pub defender: Instance,
    next_age: usize,
}

struct Challenge {
    position: PositionId,
    attack: Attack,
    /// The last is the next to try. None until the first answer has failed.
    untried: Option<Vec<Instance>>,
}

#[derive(Default)]
struct Position {
    is_queued: bool,
    is_expanded: bool,
    /// The attack that wins, and how many positions fell before this one.
    lost: Option<(Attack, usize)>,
    /// The challenges that rely on it.
    dependents: SmallVec<[u32; 4]>,
}

pub struct Game<'a> {
    pub space: Space<'a>,
    pub is_weak: bool,
    /// By state, where known. An answer in another class than the attacker's is not tried.
    pub classes: Vec<StateId>,
    keys: Interner,
    positions: Vec<Position>,
    challenges: Vec<Challenge>,
    queue: VecDeque<PositionId>,
    unanswered: Vec<u32>,
    losses: usize,
}

impl Round {
    pub fn pair(&self, answer: Instance) -> Pair {
        let mut pair = [self.attacker.clone(), answer];
        pair.rotate_left(self.side);
        pair
    }
}

impl<'a> Game<'a> {
    pub fn new(space: Space<'a>, start: &Pair, is_weak: bool) -> Self {
        let (classes, keys, positions, challenges, queue, unanswered, losses) = Default::default();
        let mut this = Self { space, is_weak, classes, keys, positions, challenges, queue, unanswered, losses };
        this.position(start);
        this.queue.push_back(0);
        this
    }

    /// Returns whether the game is decided, before it has seen to so many more positions and failed answers.
    pub fn play(&mut self, mut turns: usize) -> Result<bool, Limit> {
        while self.positions[0].lost.is_none() {
            if turns == 0 {
                return Ok(false);
            } else if let Some(challenge) = self.unanswered.pop() {
                turns -= 1;
                self.answer_again(challenge)?;
                continue;
            }
            let Some(next) = self.queue.pop_front() else { break };
            self.positions[next as usize].is_queued = false;
            let mut dependents = self.positions[next as usize].dependents.iter();
            if next == 0 || dependents.any(|&challenge| !self.is_lost(self.challenges[challenge as usize].position)) {
                turns -= 1;
                self.expand(next)?;
            }
        }
        Ok(true)
    }

    /// After the game: the size of the bisimulation, if there is one.
    pub fn relation(&self) -> Option<usize> {
        let held = self.positions.iter().filter(|position| position.is_expanded && position.lost.is_none());
        (!self.is_lost(0)).then(|| held.count())
    }

    /// If the pair is known to differ: the attack that shows it, and a number that falls with each round.
    pub fn winning_attack(&self, pair: &Pair) -> Option<(Attack, usize)> {
        self.positions[self.keys.find(&self.key(pair))? as usize].lost
    }

    fn is_lost(&self, position: PositionId) -> bool {
        self.positions[position as usize].lost.is_some()
    }

    pub fn key(&self, [first, second]: &Pair) -> Key {
        let mut names: SmallVec<[Name; 12]> = first.names.iter().chain(&second.names).copied().collect();
        renumber(&mut names, self.space.states.constants);
        [first.state, second.state, first.names.len() as u32]
            .into_iter()
            .chain(names.iter().map(|name| name.0))
            .collect()
    }

    /// With the age from which its new names are numbered.
    fn pair(&self, position: PositionId) -> (Pair, usize) {
        let (head, names) = self.keys.key(position).split_at(3);
        let (first, second) = names.split_at(head[2] as usize);
        let agent = |state, names: &[u32]| Instance { state, names: names.iter().copied().map(Name).collect() };
        ([agent(head[0], first), agent(head[1], second)], self.space.states.constants + names.len())
    }

    fn position(&mut self, pair: &Pair) -> PositionId {
        let key = self.key(pair);
        let (position, is_new) = self.keys.insert(&key);
        if is_new {
            self.positions.push(Position::default());
            self.space.states.other_bytes += size_of::<Position>() + 4 * key.len() + 24;
        }
        position
    }

    fn expand(&mut self, position: PositionId) -> Result<(), Limit> {
        self.space.states.check_limits()?;
        if self.positions.len() > self.space.states.limits.max_states {
            return Err(Limit::States);
        }
        self.positions[position as usize].is_expanded = true;
        let (pair, next_age) = self.pair(position);
        if pair[0] == pair[1] {
            return Ok(());
        }
        // An attack with no answer settles it before any other adds a position.
        let mut answered = Vec::new();
        for (attack, _) in self.attacks(&pair)? {
            let round = self.round(&pair, attack, next_age)?;
            let Some(answer) = self.likeliest_answer(&round)? else {
                self.lose(position, attack);
                return Ok(());
            };
            answered.extend((answer != round.attacker).then(|| (attack, round.pair(answer))));
        }
        for (attack, pair) in answered {
            self.challenges.push(Challenge { position, attack, untried: None });
            self.space.states.other_bytes += size_of::<Challenge>() + 4;
            self.rely_on(&pair, self.challenges.len() as u32 - 1);
        }
        Ok(())
    }

    fn rely_on(&mut self, pair: &Pair, challenge: u32) {
        let id = self.position(pair);
        let position = &mut self.positions[id as usize];
        if position.lost.is_some() {
            return self.unanswered.push(challenge);
        }
        position.dependents.push(challenge);
        if !position.is_expanded && !std::mem::replace(&mut position.is_queued, true) {
            self.queue.push_back(id);
        }
    }

    fn lose(&mut self, position: PositionId, attack: Attack) {
        let position = &mut self.positions[position as usize];
        position.lost = Some((attack, self.losses));
        self.unanswered.extend(std::mem::take(&mut position.dependents));
        self.losses += 1;
    }

    fn answer_again(&mut self, challenge: u32) -> Result<(), Limit> {
        let Challenge { position, attack, .. } = self.challenges[challenge as usize];
        let untried = self.challenges[challenge as usize].untried.take();
        if self.is_lost(position) {
            return Ok(());
        }
        self.space.states.check_limits()?;
        let (pair, next_age) = self.pair(position);
        let round = self.round(&pair, attack, next_age)?;
        let mut untried = match untried {
            Some(untried) => untried,
            None => {
                let answers: Vec<Instance> = self.answers(&round)?.into_iter().rev().collect();
                self.space.states.other_bytes += size_of_val(answers.as_slice());
                answers
            }
        };
        let next = std::iter::from_fn(|| untried.pop())
            .map(|answer| round.pair(answer))
            .find(|pair| self.winning_attack(pair).is_none());
        match next {
            Some(pair) => self.rely_on(&pair, challenge),
            None => self.lose(position, attack),
        }
        self.challenges[challenge as usize].untried = Some(untried);
        Ok(())
    }

    /// Each with whether it has a condition.
    pub fn attacks(&mut self, pair: &Pair) -> Result<Vec<(Attack, bool)>, Limit> {
        let mut attacks = Vec::new();
        for (side, agent) in pair.iter().enumerate() {
            let edges = self.space.edges(agent.state)?;
            attacks.extend(
                edges.iter().zip(0..).map(|(own, edge)| (Attack { side, edge }, !own.label.condition.is_trivial())),
            );
        }
        Ok(attacks)
    }

    fn may_match(&self, one: &Instance, other: &Instance) -> bool {
        let [one, other] = [one, other].map(|agent| self.classes.get(agent.state as usize));
        one.zip(other).is_none_or(|(one, other)| one == other)
    }

    pub fn round(&mut self, pair: &Pair, Attack { side, edge }: Attack, next_age: usize) -> Result<Round, Limit> {
        let edge = self.space.edges(pair[side].state)?[edge].clone();
        let label = self.space.label(&pair[side], &edge, next_age);
        let attacker = self.space.target(&pair[side], &edge, &label, next_age);
        let defender = match label.condition.is_trivial() {
            true => pair[1 - side].clone(),
            false => self.space.renamed(&pair[1 - side], |name| label.condition.apply(name), next_age)?,
        };
        Ok(Round { edge, label, side, attacker, defender, next_age })
    }

    /// The answers that take no silent step of their own.
    fn direct_answers(&mut self, round: &Round, defenders: &[Instance]) -> Result<Vec<Instance>, Limit> {
        if self.is_weak && round.label.action.channel().is_none() {
            return Ok(defenders.to_vec());
        }
        let mut answers = Vec::new();
        defenders
            .iter()
            .try_for_each(|defender| self.space.add_targets(defender, &round.label, round.next_age, &mut answers))?;
        Ok(answers)
    }

    /// None only if there is no answer.
    pub fn likeliest_answer(&mut self, round: &Round) -> Result<Option<Instance>, Limit> {
        let mut answers = self.direct_answers(round, std::slice::from_ref(&round.defender))?;
        answers.retain(|answer| self.may_match(answer, &round.attacker));
        if answers.is_empty() && self.is_weak {
            answers = self.answers(round)?;
        }
        Ok(answers.iter().find(|&answer| *answer == round.attacker).or(answers.first()).cloned())
    }

    pub fn answers(&mut self, round: &Round) -> Result<Vec<Instance>, Limit> {
        let defenders = vec![round.defender.clone()];
        let before = if self.is_weak { self.space.closure(defenders)? } else { defenders };
        let mut answers = self.direct_answers(round, &before)?;
        if self.is_weak && round.label.action.channel().is_some() {
            answers = self.space.closure(answers)?;
        }
        answers.retain(|answer| self.may_match(answer, &round.attacker));
        Ok(answers)
    }
}
