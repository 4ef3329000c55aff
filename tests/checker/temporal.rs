//! Random formulas, and their truth by the book: fixpoints for CTL, and a whole tableau for LTL.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::hash::Hash;

use fastrand::Rng;

const MAX_STATES: usize = 120;

#[derive(Clone, Debug, PartialEq)]
pub enum Formula {
    /// An index of the names, after `INITIAL` and `FINAL`.
    Atom(usize, String),
    /// With its operator, which has `A` or `E` before it in CTL.
    Unary(String, Box<Formula>),
    Binary(String, Box<Formula>, Box<Formula>),
}

use Formula::*;

impl Formula {
    pub fn random(random: &mut Rng, names: &[String], is_ctl: bool, depth: usize) -> Self {
        let part = |random: &mut Rng| Box::new(Self::random(random, names, is_ctl, depth - 1));
        let path = if is_ctl { ["A", "E"][random.usize(..2)] } else { "" };
        match random.usize(..16) {
            0 if depth == 0 => Atom(0, "INITIAL".into()),
            1..3 if depth == 0 => Atom(1, "FINAL".into()),
            at if depth == 0 => Atom(2 + at % names.len(), names[at % names.len()].clone()),
            0 | 1 => Unary("!".into(), part(random)),
            2 => Unary(format!("{path}X"), part(random)),
            3..6 => Unary(format!("{path}F"), part(random)),
            6..9 => Unary(format!("{path}G"), part(random)),
            9 | 10 if is_ctl => Binary(format!("{path}U"), part(random), part(random)),
            9 | 10 => Binary(
                ["U", "U", "W", "R", "leads to", "precedes"][random.usize(..6)].into(),
                part(random),
                part(random),
            ),
            11 => Self::random(random, names, is_ctl, 0),
            at => Binary(["&", "|", "->", "<->"][at % 4].into(), part(random), part(random)),
        }
    }

    pub fn negation(&self) -> Self {
        Unary("!".into(), self.clone().into())
    }

    fn parts<'a>(&'a self, found: &mut Vec<&'a Self>) {
        match self {
            Atom(..) => {}
            Unary(_, only) => only.parts(found),
            Binary(_, one, other) => [one, other].into_iter().for_each(|part| part.parts(found)),
        }
        found.extend((!found.contains(&self)).then_some(self));
    }

    /// With the patterns spelled out.
    fn plain(&self) -> Self {
        let unary = |operator: &str, only: Self| Unary(operator.into(), only.into());
        let binary = |operator: &str, one: Self, other: Self| Binary(operator.into(), one.into(), other.into());
        match self {
            Atom(..) => self.clone(),
            Unary(operator, only) => unary(operator, only.plain()),
            Binary(operator, one, other) => match operator.as_str() {
                "leads to" => unary("G", binary("->", one.plain(), unary("F", other.plain()))),
                "precedes" => binary("W", other.plain().negation(), one.plain()),
                _ => binary(operator, one.plain(), other.plain()),
            },
        }
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Atom(_, name) => write!(f, "{name}"),
            Unary(operator, only) => write!(f, "{operator} {only}"),
            Binary(operator, one, other) if matches!(operator.as_str(), "AU" | "EU") => {
                write!(f, "{}[{one} U {other}]", &operator[..1])
            }
            Binary(operator, one, other) => write!(f, "({one} {operator} {other})"),
        }
    }
}

fn connective(operator: &str, one: bool, other: bool) -> Option<bool> {
    let table = [("&", one && other), ("|", one || other), ("->", !one || other), ("<->", one == other)];
    table.into_iter().find(|&(sign, _)| sign == operator).map(|(_, value)| value)
}

/// What fairness counts a step as; a step may count as several things.
pub type Groups = BTreeSet<[usize; 3]>;

#[derive(Clone, Default)]
pub struct Structure {
    pub atoms: Vec<Vec<bool>>,
    /// A state that has stopped leads to itself.
    pub next: Vec<Vec<(Groups, usize)>>,
    pub owed: Vec<Groups>,
}

impl Structure {
    /// `expand` gives a state's atoms and steps. Returns the states too, unless they are too many.
    pub fn of<S: Clone + Eq + Hash>(
        start: S,
        is_fair: bool,
        expand: impl Fn(&S) -> (Vec<bool>, Vec<(Groups, S)>),
    ) -> Option<(Self, Vec<S>)> {
        let (mut this, mut states, mut known) = (Self::default(), vec![start.clone()], HashMap::from([(start, 0)]));
        while let Some(state) = states.get(this.next.len()).cloned() {
            let (atoms, mut steps) = expand(&state);
            steps.extend(steps.is_empty().then(|| (Groups::new(), state)));
            this.atoms.push(atoms);
            this.owed.push(steps.iter().filter(|_| is_fair).flat_map(|(groups, _)| groups.clone()).collect());
            let mut number = |state: S| {
                *known.entry(state.clone()).or_insert_with(|| {
                    states.push(state);
                    states.len() - 1
                })
            };
            this.next.push(steps.into_iter().map(|(groups, next)| (groups, number(next))).collect());
            (states.len() < MAX_STATES).then_some(())?;
        }
        Some((this, states))
    }

    fn reaching(&self, through: &[bool], mut found: Vec<bool>) -> Vec<bool> {
        loop {
            let before = found.clone();
            (0..found.len())
                .rev()
                .for_each(|at| found[at] |= through[at] && self.next[at].iter().any(|(_, to)| found[*to]));
            if found == before {
                return found;
            }
        }
    }

    /// Where a fair run starts that stays `inside`, and is in each of the `goals` again and again.
    fn fair_always(&self, inside: &[bool], goals: &[Vec<bool>]) -> Vec<bool> {
        let (mut core, all) = (inside.to_vec(), 0..inside.len());
        loop {
            let before = core.clone();
            let steps = |test: &dyn Fn(usize, &Groups) -> bool| {
                let can =
                    |at: usize| before[at] && self.next[at].iter().any(|(groups, to)| before[*to] && test(at, groups));
                self.reaching(&before, all.clone().map(can).collect())
            };
            for can in goals.iter().map(|goal| steps(&|at, _| goal[at])).chain([steps(&|_, _| true)]) {
                all.clone().for_each(|at| core[at] &= can[at]);
            }
            for group in self.owed.iter().flatten().collect::<BTreeSet<_>>() {
                let can = steps(&|_, groups| groups.contains(group));
                all.clone().for_each(|at| core[at] &= can[at] || !self.owed[at].contains(group));
            }
            if core == before {
                return self.reaching(inside, core);
            }
        }
    }

    pub fn ctl(&self, formula: &Formula) -> Vec<bool> {
        let not = |set: &[bool]| set.iter().map(|holds| !holds).collect::<Vec<_>>();
        let each = |test: &dyn Fn(usize) -> bool| (0..self.next.len()).map(test).collect::<Vec<_>>();
        match formula {
            Atom(atom, _) => each(&|at| self.atoms[at][*atom]),
            Unary(operator, only) => match (operator.as_str(), self.ctl(only), each(&|_| true)) {
                ("EX", set, _) => each(&|at| self.next[at].iter().any(|(_, to)| set[*to])),
                ("AX", set, _) => each(&|at| self.next[at].iter().all(|(_, to)| set[*to])),
                ("EF", set, all) => self.reaching(&all, set),
                ("AG", set, all) => not(&self.reaching(&all, not(&set))),
                ("EG", set, _) => self.fair_always(&set, &[]),
                ("AF", set, _) => not(&self.fair_always(&not(&set), &[])),
                (_, set, _) => not(&set),
            },
            Binary(operator, one, other) => match (operator.as_str(), self.ctl(one), self.ctl(other)) {
                ("EU", one, other) => self.reaching(&one, other),
                ("AU", one, other) => {
                    let (early, never) = (
                        self.reaching(&not(&other), each(&|at| !one[at] && !other[at])),
                        self.fair_always(&not(&other), &[]),
                    );
                    each(&|at| !early[at] && !never[at])
                }
                (_, one, other) => each(&|at| connective(operator, one[at], other[at]).unwrap()),
            },
        }
    }

    /// On all fair runs from state 0. A node of the tableau guesses the next value of each temporal part.
    pub fn ltl(&self, formula: &Formula) -> Option<bool> {
        let (formula, mut parts) = (formula.plain(), Vec::new());
        formula.parts(&mut parts);
        let place = |part: &Formula| parts.iter().position(|other| *other == part).unwrap();
        let is_temporal = |part: &&&Formula| matches!(part, Unary(sign, _) | Binary(sign, ..) if sign.starts_with(char::is_uppercase));
        let temporal: Vec<&Formula> = parts.iter().filter(is_temporal).copied().collect();
        let guesses = Some(1 << temporal.len()).filter(|guesses| guesses * self.next.len() <= 1000)?;
        // By node: the value of each part, and whether each temporal one has no promise open.
        let (mut values, mut kept) = (Vec::new(), vec![Vec::new(); temporal.len()]);
        for (state, guess) in (0..self.next.len()).flat_map(|state| (0..guesses).map(move |guess| (state, guess))) {
            let mut value = Vec::<bool>::new();
            for part in &parts {
                let at = temporal.iter().position(|other| other == part);
                let later = at.is_some_and(|at| guess >> at & 1 == 1);
                let (sign, one, other) = match part {
                    Atom(atom, _) => ("", self.atoms[state][*atom], false),
                    Unary(sign, only) => (sign.as_str(), value[place(only)], false),
                    Binary(sign, one, other) => (sign.as_str(), value[place(one)], value[place(other)]),
                };
                let (holds, is_kept) = match sign {
                    "" => (one, true),
                    "!" => (!one, true),
                    "X" => (later, true),
                    "F" => (one || later, one || !later),
                    "G" => (one && later, !one || later),
                    "U" => (other || one && later, other || !(one && later)),
                    "W" => (other || one && later, other || !one || later),
                    "R" => (other && (one || later), !other || one || later),
                    _ => (connective(sign, one, other).unwrap(), true),
                };
                value.push(holds);
                at.into_iter().for_each(|at| kept[at].push(is_kept));
            }
            values.push(value);
        }
        let asked = |part: &Formula| {
            place(
                if let Unary(sign, only) = part
                    && sign == "X"
                {
                    only
                } else {
                    part
                },
            )
        };
        let guess_of = |node: usize| {
            temporal.iter().rev().fold(0, |guess, part| guess << 1 | usize::from(values[node][asked(part)]))
        };
        let (guessed, mut tableau): (Vec<usize>, _) = ((0..values.len()).map(guess_of).collect(), Self::default());
        for node in 0..values.len() {
            let steps = self.next[node / guesses]
                .iter()
                .flat_map(|(groups, to)| (to * guesses..(to + 1) * guesses).map(move |to| (groups, to)));
            tableau.next.push(
                steps
                    .filter(|&(_, to)| guessed[to] == node % guesses)
                    .map(|(groups, to)| (groups.clone(), to))
                    .collect(),
            );
            tableau.owed.push(self.owed[node / guesses].clone());
        }
        let is_live = tableau.fair_always(&vec![true; values.len()], &kept);
        Some((0..guesses).all(|node| !is_live[node] || values[node][parts.len() - 1]))
    }

    /// The runs that begin with these states, and then go back to one of them for ever or else on in any way.
    pub fn along(&self, states: &[usize], back_to: Option<usize>) -> Self {
        let (last, mut along) = (states.len() - 1, Self::default());
        let moved =
            |state: usize| self.next[state].iter().map(|(groups, to)| (groups.clone(), states.len() + to)).collect();
        for (at, state) in states.iter().copied().chain(0..self.next.len()).enumerate() {
            along.atoms.push(self.atoms[state].clone());
            along.owed.push(if at <= last { Groups::new() } else { self.owed[state].clone() });
            along.next.push(match back_to {
                Some(first) if at + 1 == last => vec![(Groups::new(), first)],
                _ if at < last => vec![(Groups::new(), at + 1)],
                _ => moved(state),
            });
        }
        along
    }
}
