//! Random agents and formulas, as trees and in MWB's syntax.

use std::fmt;

use fastrand::Rng;

/// Every binder has a number of its own, so substitution never captures.
pub type Name = u32;

/// The free names of every question: `n0`, `n1` and `n2`.
pub const FREE: [Name; 3] = [0, 1, 2];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    Silent,
    Input(Name),
    Output(Name),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    Nil,
    /// An input binds its names, and an output uses them.
    Prefix(Action, Vec<Name>, Box<Term>),
    New(Name, Box<Term>),
    Match(Name, Name, Box<Term>),
    Sum(Box<Term>, Box<Term>),
    Par(Box<Term>, Box<Term>),
    Call(usize, Vec<Name>),
}

pub fn sum(one: Term, other: Term) -> Term {
    Term::Sum(one.into(), other.into())
}

pub fn par(one: Term, other: Term) -> Term {
    Term::Par(one.into(), other.into())
}

pub fn new(name: Name, term: Term) -> Term {
    Term::New(name, term.into())
}

pub fn tau(term: Term) -> Term {
    Term::Prefix(Action::Silent, Vec::new(), term.into())
}

impl Action {
    pub fn map(self, rename: &mut impl FnMut(Name) -> Name) -> Self {
        match self {
            Self::Silent => self,
            Self::Input(channel) => Self::Input(rename(channel)),
            Self::Output(channel) => Self::Output(rename(channel)),
        }
    }
}

impl Term {
    /// Renames free and bound names alike, from left to right.
    pub fn map(&self, rename: &mut impl FnMut(Name) -> Name) -> Self {
        match self {
            Self::Nil => Self::Nil,
            Self::Prefix(action, names, then) => Self::Prefix(
                action.map(rename),
                names.iter().map(|&name| rename(name)).collect(),
                then.map(rename).into(),
            ),
            Self::New(name, then) => new(rename(*name), then.map(rename)),
            Self::Match(one, other, then) => Self::Match(rename(*one), rename(*other), then.map(rename).into()),
            Self::Sum(one, other) => sum(one.map(rename), other.map(rename)),
            Self::Par(one, other) => par(one.map(rename), other.map(rename)),
            Self::Call(agent, names) => Self::Call(*agent, names.iter().map(|&name| rename(name)).collect()),
        }
    }

    pub fn replace(&self, old: &[Name], new: &[Name]) -> Self {
        self.map(&mut |name| old.iter().position(|&old| old == name).map_or(name, |at| new[at]))
    }

    pub fn free(&self) -> Vec<Name> {
        let without = |term: &Self, bound: &[Name]| {
            term.free().into_iter().filter(|name| !bound.contains(name)).collect::<Vec<_>>()
        };
        match self {
            Self::Nil => Vec::new(),
            Self::Prefix(Action::Silent, _, then) => then.free(),
            Self::Prefix(Action::Input(channel), binds, then) => [vec![*channel], without(then, binds)].concat(),
            Self::Prefix(Action::Output(channel), sends, then) => [vec![*channel], sends.clone(), then.free()].concat(),
            Self::New(name, then) => without(then, &[*name]),
            Self::Match(one, other, then) => [vec![*one, *other], then.free()].concat(),
            Self::Sum(one, other) | Self::Par(one, other) => [one.free(), other.free()].concat(),
            Self::Call(_, names) => names.clone(),
        }
    }

    /// A copy with binders of its own.
    pub fn refreshed(&self, fresh: &mut impl FnMut() -> Name) -> Self {
        let (free, mut renamed) = (self.free(), std::collections::HashMap::new());
        self.map(&mut |name| if free.contains(&name) { name } else { *renamed.entry(name).or_insert_with(&mut *fresh) })
    }
}

pub fn list(names: &[Name]) -> String {
    names.iter().map(|name| format!("n{name}")).collect::<Vec<_>>().join(",")
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Silent => write!(f, "t"),
            Self::Input(channel) => write!(f, "n{channel}"),
            Self::Output(channel) => write!(f, "'n{channel}"),
        }
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nil => write!(f, "0"),
            Self::Prefix(action, names, then) if names.is_empty() => write!(f, "{action}.{then}"),
            Self::Prefix(action @ Action::Input(_), names, then) => write!(f, "{action}({}).{then}", list(names)),
            Self::Prefix(action, names, then) => write!(f, "{action}<{}>.{then}", list(names)),
            Self::New(name, then) => write!(f, "(^n{name}){then}"),
            Self::Match(one, other, then) => write!(f, "[n{one}=n{other}]{then}"),
            Self::Sum(one, other) => write!(f, "({one} + {other})"),
            Self::Par(one, other) => write!(f, "({one} | {other})"),
            Self::Call(agent, names) => write!(f, "A{agent}({})", list(names)),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Formula {
    True,
    Same(Name, Name),
    Not(Box<Formula>),
    And(Box<Formula>, Box<Formula>),
    Diamond(Action, Box<Formula>),
    /// With its keyword: `exists`, `Sigma` or `Bsigma`.
    Quantify(&'static str, Name, Box<Formula>),
    /// Least or not, its number, its parameter, its body and its argument.
    Fixpoint(bool, Name, Name, Box<Formula>, Name),
    Again(Name, Name),
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::True => write!(f, "TT"),
            Self::Same(one, other) => write!(f, "n{one}=n{other}"),
            // The duals are spelled out where they can be.
            Self::Not(inner) => match &**inner {
                Self::True => write!(f, "FF"),
                Self::Same(one, other) => write!(f, "n{one}#n{other}"),
                Self::And(one, other) => write!(f, "({} | {})", not(*one.clone()), not(*other.clone())),
                Self::Diamond(action, then) => write!(f, "[{action}]{}", not(*then.clone())),
                Self::Quantify("exists", name, then) => write!(f, "Pi n{name}.{}", not(*then.clone())),
                _ => write!(f, "not {inner}"),
            },
            Self::And(one, other) => write!(f, "({one} & {other})"),
            Self::Diamond(action, then) => write!(f, "<{action}>{then}"),
            Self::Quantify(keyword, name, then) => write!(f, "{keyword} n{name}.{then}"),
            Self::Fixpoint(is_least, number, parameter, body, argument) => {
                write!(f, "({} X{number}(n{parameter}).{body})(n{argument})", if *is_least { "mu" } else { "nu" })
            }
            Self::Again(number, argument) => write!(f, "X{number}(n{argument})"),
        }
    }
}

fn not(formula: Formula) -> Formula {
    Formula::Not(formula.into())
}

pub struct Generator {
    pub random: Rng,
    /// Each has the parameters `FREE`, and no `|`, so that all agents have finitely many states.
    pub definitions: Vec<Term>,
    /// If not, channels are fixed and there is no match.
    pub is_mobile: bool,
    next_name: Name,
    agents: usize,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let (agents, is_mobile) = (random.usize(..4), random.u8(..4) > 0);
        let mut this = Self { random, definitions: Vec::new(), is_mobile, next_name: 10, agents };
        for _ in 0..agents {
            let body = match this.definitions.last().cloned() {
                Some(twin) if this.random.u8(..4) == 0 => twin,
                _ => sum(this.prefix(&FREE, 2, false), this.term(&FREE, 1, false, false)),
            };
            this.definitions.push(body);
        }
        this
    }

    pub fn preamble(&self) -> String {
        self.definitions
            .iter()
            .zip(0..)
            .map(|(body, agent)| format!("agent A{agent}({}) = {body}\n", list(&FREE)))
            .collect()
    }

    pub fn fresh(&mut self) -> Name {
        self.next_name += 1;
        self.next_name
    }

    /// Leans to the youngest.
    pub fn pick(&mut self, scope: &[Name]) -> Name {
        scope[self.random.usize(..scope.len()).max(self.random.usize(..scope.len()))]
    }

    pub fn agent(&mut self, depth: usize) -> Term {
        self.term(&FREE, depth, true, true)
    }

    pub fn action(&mut self, scope: &[Name]) -> Action {
        [Action::Silent, Action::Input(self.pick(scope)), Action::Output(self.pick(scope))]
            [self.random.usize(..5).div_ceil(2)]
    }

    pub fn prefix(&mut self, scope: &[Name], depth: usize, may_fork: bool) -> Term {
        let count = if self.is_mobile { [0, 1, 1, 1, 2][self.random.usize(..5)] } else { 0 };
        let (action, mut inner) = (self.action(scope), scope.to_vec());
        let names: Vec<Name> = match action {
            Action::Silent => Vec::new(),
            Action::Input(_) => (0..count).map(|_| self.fresh()).inspect(|&name| inner.push(name)).collect(),
            Action::Output(_) => (0..count).map(|_| self.pick(scope)).collect(),
        };
        Term::Prefix(action, names, self.term(&inner, depth.saturating_sub(1), may_fork, true).into())
    }

    pub fn term(&mut self, scope: &[Name], depth: usize, may_fork: bool, may_call: bool) -> Term {
        let part = |this: &mut Self, scope: &[Name]| this.term(scope, depth - 1, may_fork, may_call);
        match self.random.u8(..12) {
            _ if depth == 0 && may_call && self.agents > 0 && self.random.u8(..3) > 0 => {
                Term::Call(self.random.usize(..self.agents), FREE.map(|_| self.pick(scope)).to_vec())
            }
            _ if depth == 0 => Term::Nil,
            0 | 1 => sum(part(self, scope), part(self, scope)),
            2..=4 if may_fork => par(part(self, scope), part(self, scope)),
            5 | 6 if self.is_mobile => {
                let name = self.fresh();
                new(name, self.term(&[scope, &[name]].concat(), depth, may_fork, may_call))
            }
            7 if self.is_mobile => Term::Match(self.pick(scope), self.pick(scope), part(self, scope).into()),
            _ => self.prefix(scope, depth, may_fork),
        }
    }

    /// Changes one subterm, most often in a way that some equivalence does not see.
    pub fn variant(&mut self, term: &Term, scope: &[Name]) -> Term {
        match (term, self.random.u8(..4) > 0) {
            (Term::Prefix(action, names, then), true) => {
                Term::Prefix(*action, names.clone(), self.variant(then, &[scope, names].concat()).into())
            }
            (Term::New(name, then), true) => new(*name, self.variant(then, &[scope, &[*name]].concat())),
            (Term::Match(one, other, then), true) => Term::Match(*one, *other, self.variant(then, scope).into()),
            (Term::Sum(one, other), true) => sum(*other.clone(), self.variant(one, scope)),
            (Term::Par(one, other), true) => par(*other.clone(), self.variant(one, scope)),
            _ => {
                let (copy, link) = (term.refreshed(&mut || self.fresh()), self.fresh());
                let (one, other) = (self.pick(scope), self.pick(scope));
                let on_link =
                    |action: fn(Name) -> Action, then: Term| Term::Prefix(action(link), Vec::new(), then.into());
                match (self.random.u8(..8), term) {
                    (0, _) => tau(copy),
                    (1, _) => sum(term.clone(), tau(copy)),
                    (2, _) => new(link, par(on_link(Action::Output, Term::Nil), on_link(Action::Input, copy))),
                    (3, _) => sum(term.clone(), Term::Match(one, other, copy.replace(&[one], &[other]).into())),
                    (4, _) => sum(copy, Term::Match(one, other, self.prefix(scope, 1, false).into())),
                    (5, _) => copy.replace(&[one], &[other]),
                    (6, Term::Call(agent, names)) => {
                        self.definitions[*agent].clone().refreshed(&mut || self.fresh()).replace(&FREE, names)
                    }
                    _ => sum(copy, self.variant(term, scope)),
                }
            }
        }
    }

    /// `fixpoints` are those in reach, each with whether it is now negated.
    pub fn formula(&mut self, scope: &[Name], fixpoints: &[(Name, bool)], depth: usize) -> Formula {
        let negated: Vec<_> = fixpoints.iter().map(|&(number, is_negated)| (number, !is_negated)).collect();
        let name = self.fresh();
        let inner = [scope, &[name]].concat();
        match self.random.u8(..10) {
            _ if depth == 0 && !fixpoints.is_empty() && self.random.u8(..3) > 0 => {
                let (number, is_negated) = fixpoints[self.random.usize(..fixpoints.len())];
                let again = Formula::Again(number, self.pick(scope));
                if is_negated { not(again) } else { again }
            }
            0..4 if depth == 0 => Formula::Same(self.pick(scope), self.pick(scope)),
            4..8 if depth == 0 => Formula::Diamond(self.action(scope), Formula::True.into()),
            _ if depth == 0 => Formula::True,
            0..3 => not(self.formula(scope, &negated, depth)),
            3 | 4 => Formula::And(
                self.formula(scope, fixpoints, depth - 1).into(),
                self.formula(scope, fixpoints, depth - 1).into(),
            ),
            5 | 6 if fixpoints.len() < 2 => {
                let (number, fixpoints) = (name, [fixpoints, &[(name, false)]].concat());
                let body = self.formula(&[&FREE[..], &[name]].concat(), &fixpoints, depth.max(3) - 1);
                Formula::Fixpoint(self.random.bool(), number, name, body.into(), self.pick(scope))
            }
            _ => {
                let action = self.action(scope);
                let keyword = match action {
                    Action::Input(_) if self.is_mobile => "exists",
                    Action::Output(_) if self.is_mobile => ["Sigma", "Sigma", "Bsigma"][self.random.usize(..3)],
                    _ => return Formula::Diamond(action, self.formula(scope, fixpoints, depth - 1).into()),
                };
                Formula::Diamond(
                    action,
                    Formula::Quantify(keyword, name, self.formula(&inner, fixpoints, depth - 1).into()).into(),
                )
            }
        }
    }
}
