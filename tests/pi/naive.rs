//! The pi-calculus by the book: terms, substitution, and every identification of names tried in turn.

use std::cell::Cell;
use std::collections::{BTreeSet, HashMap, HashSet};

use crate::terms::{Action, FREE, Formula, Name, Term, new, par};

/// Beyond this many states or pairs there is no answer.
const MAX_SEEN: usize = 250;
const FIRST_NEW: Name = 1000;

/// A commitment. `bound` are those of its objects that are received or extruded.
#[derive(Clone)]
pub struct Step {
    pub action: Action,
    pub objects: Vec<Name>,
    pub bound: Vec<Name>,
    pub then: Term,
}

/// Two agents, and the pairs of names that must stay apart.
type Position = (Term, Term, BTreeSet<(Name, Name)>);

pub struct Naive<'a> {
    definitions: &'a [Term],
    next_name: Cell<Name>,
}

fn pair(one: Name, other: Name) -> (Name, Name) {
    (one.min(other), one.max(other))
}

/// Drops finished parts and unused restrictions.
fn tidy(term: &Term) -> Term {
    match term {
        Term::New(_, then) if term.free().len() == then.free().len() => tidy(then),
        Term::New(name, then) => new(*name, tidy(then)),
        Term::Par(one, other) => match (tidy(one), tidy(other)) {
            (Term::Nil, only) | (only, Term::Nil) => only,
            (one, other) => par(one, other),
        },
        _ => term.clone(),
    }
}

/// Numbers all names but `FREE` as they come.
fn numbering() -> impl FnMut(Name) -> Name {
    let mut seen = HashMap::from(FREE.map(|name| (name, name)));
    move |name| {
        let next = seen.len() as Name;
        *seen.entry(name).or_insert(next)
    }
}

impl Step {
    /// With its bound names numbered from `FIRST_NEW`, so that labels can be compared.
    fn standard(&self) -> Self {
        let mut bound: Vec<Name> = Vec::new();
        self.objects
            .iter()
            .for_each(|name| bound.extend((self.bound.contains(name) && !bound.contains(name)).then_some(name)));
        let new: Vec<Name> = (FIRST_NEW..).take(bound.len()).collect();
        let objects =
            self.objects.iter().map(|name| bound.iter().position(|other| other == name).map_or(*name, |at| new[at]));
        Self {
            action: self.action,
            objects: objects.collect(),
            then: tidy(&self.then.replace(&bound, &new)),
            bound: new,
        }
    }
}

impl<'a> Naive<'a> {
    pub fn new(definitions: &'a [Term]) -> Self {
        Self { definitions, next_name: Cell::new(2 * FIRST_NEW) }
    }

    fn fresh(&self) -> Name {
        self.next_name.replace(self.next_name.get() + 1)
    }

    /// With all free names distinct.
    pub fn steps(&self, term: &Term) -> Vec<Step> {
        match term {
            Term::Nil => Vec::new(),
            Term::Prefix(action, names, then) => {
                let bound = if matches!(action, Action::Input(_)) { names.clone() } else { Vec::new() };
                vec![Step { action: *action, objects: names.clone(), bound, then: *then.clone() }]
            }
            Term::Match(one, other, then) => self.steps(then).into_iter().filter(|_| one == other).collect(),
            Term::Sum(one, other) => [self.steps(one), self.steps(other)].concat(),
            Term::Call(agent, names) => {
                self.steps(&self.definitions[*agent].refreshed(&mut || self.fresh()).replace(&FREE, names))
            }
            Term::New(name, then) => {
                let passes = |step: &Step| ![Action::Input(*name), Action::Output(*name)].contains(&step.action);
                let restrict = |step: Step| match step.objects.contains(name) {
                    true => Step { bound: [step.bound.as_slice(), &[*name]].concat(), ..step },
                    false => Step { then: new(*name, step.then.clone()), ..step },
                };
                self.steps(then).into_iter().filter(passes).map(restrict).collect()
            }
            Term::Par(one, other) => {
                let (left, right, mut steps) = (self.steps(one), self.steps(other), Vec::new());
                steps.extend(
                    left.iter().map(|step| Step { then: par(step.then.clone(), *other.clone()), ..step.clone() }),
                );
                steps.extend(
                    right.iter().map(|step| Step { then: par(*one.clone(), step.then.clone()), ..step.clone() }),
                );
                for (one, other) in left.iter().flat_map(|one| right.iter().map(move |other| (one, other))) {
                    let (input, output) =
                        if matches!(one.action, Action::Input(_)) { (one, other) } else { (other, one) };
                    if matches!((input.action, output.action), (Action::Input(a), Action::Output(b)) if a == b)
                        && input.objects.len() == output.objects.len()
                    {
                        let both = par(one.then.clone(), other.then.clone()).replace(&input.objects, &output.objects);
                        let then = output.bound.iter().fold(both, |term, &name| new(name, term));
                        steps.push(Step { action: Action::Silent, objects: Vec::new(), bound: Vec::new(), then });
                    }
                }
                steps
            }
        }
    }

    /// Renames bound names alone, so that equal terms can be told.
    fn alpha(&self, term: &Term) -> Term {
        let mut next = FIRST_NEW / 2;
        tidy(term).refreshed(&mut || {
            next += 1;
            next
        })
    }

    fn closure(&self, term: &Term) -> Option<Vec<Term>> {
        let (mut found, mut next) = (vec![self.alpha(term)], 0);
        while let Some(term) = found.get(next) {
            next += 1;
            for step in self.steps(term).iter().filter(|step| step.action == Action::Silent) {
                let then = self.alpha(&step.then);
                found.extend((!found.contains(&then)).then_some(then));
            }
            (found.len() < 30).then_some(())?;
        }
        Some(found)
    }

    fn answers(&self, term: &Term, challenge: &Step, is_weak: bool) -> Option<Vec<Term>> {
        let around = |term: &Term| if is_weak { self.closure(term) } else { Some(vec![term.clone()]) };
        if is_weak && challenge.action == Action::Silent {
            return around(term);
        }
        let steps = around(term)?.into_iter().flat_map(|before| self.steps(&before)).map(|step| step.standard());
        let alike = steps.filter(|step| (step.action, &step.objects) == (challenge.action, &challenge.objects));
        Some(alike.map(|step| around(&step.then)).collect::<Option<Vec<_>>>()?.concat())
    }

    fn position(&self, one: &Term, other: &Term, apart: impl IntoIterator<Item = (Name, Name)>) -> Position {
        let (free, mut rename) = ([one.free(), other.free()].concat(), numbering());
        let [one, other] = [one, other].map(|term| tidy(term).refreshed(&mut || self.fresh()).map(&mut rename));
        let apart = apart.into_iter().filter(|(one, other)| free.contains(one) && free.contains(other));
        (one, other, apart.map(|(one, other)| pair(rename(one), rename(other))).collect())
    }

    /// Each challenge as the positions that would answer it. To make two names one is a challenge too.
    fn challenges(&self, (one, other, apart): &Position, is_weak: bool) -> Option<Vec<Vec<Position>>> {
        let (free, mut challenges): (BTreeSet<Name>, _) =
            ([one.free(), other.free()].concat().into_iter().collect(), Vec::new());
        for (kept, lost) in free.iter().flat_map(|&kept| free.range(kept + 1..).map(move |&lost| (kept, lost))) {
            let merge = |name| if name == lost { kept } else { name };
            let merged = apart.iter().map(|&(one, other)| (merge(one), merge(other)));
            if !apart.contains(&(kept, lost)) {
                challenges.push(vec![self.position(
                    &one.replace(&[lost], &[kept]),
                    &other.replace(&[lost], &[kept]),
                    merged,
                )]);
            }
        }
        for (attacker, defender, is_swapped) in [(one, other, false), (other, one, true)] {
            for step in self.steps(attacker).iter().map(Step::standard) {
                let extruded = step.bound.iter().filter(|_| matches!(step.action, Action::Output(_)));
                let known = || free.iter().chain(&step.bound);
                let more =
                    extruded.flat_map(|&new| known().filter(move |&&name| name != new).map(move |&name| (name, new)));
                let apart: Vec<_> = apart.iter().copied().chain(more).collect();
                let next = |answer: &Term| match is_swapped {
                    false => self.position(&step.then, answer, apart.clone()),
                    true => self.position(answer, &step.then, apart.clone()),
                };
                challenges.push(self.answers(defender, &step, is_weak)?.iter().map(next).collect());
            }
        }
        Some(challenges)
    }

    pub fn bisimilar(&self, one: &Term, other: &Term, distinct: &[Name], is_weak: bool) -> Option<bool> {
        let apart =
            distinct.iter().flat_map(|&name| FREE.map(|other| (name, other))).filter(|(one, other)| one != other);
        let start = self.position(one, other, apart);
        let (mut found, mut numbers, mut game) = (vec![start.clone()], HashMap::from([(start, 0)]), Vec::new());
        while let Some(position) = found.get(game.len()) {
            let challenges = self.challenges(position, is_weak).filter(|_| found.len() < MAX_SEEN)?;
            let mut number = |position: Position| {
                *numbers.entry(position.clone()).or_insert_with(|| {
                    found.push(position);
                    found.len() - 1
                })
            };
            game.push(
                challenges
                    .into_iter()
                    .map(|answers| answers.into_iter().map(&mut number).collect())
                    .collect::<Vec<Vec<_>>>(),
            );
        }
        let mut holds = vec![true; game.len()];
        loop {
            let is_answered = |answers: &Vec<usize>| answers.iter().any(|&answer| holds[answer]);
            let next: Vec<bool> = game.iter().map(|challenges| challenges.iter().all(is_answered)).collect();
            if std::mem::replace(&mut holds, next.clone()) == next {
                return Some(holds[0]);
            }
        }
    }

    /// For a closed agent: the length of a shortest run to a state with no step, if there is one.
    pub fn nearest_deadlock(&self, term: &Term) -> Option<Option<usize>> {
        let (mut level, mut seen) = (vec![self.alpha(term)], HashSet::new());
        for depth in 0.. {
            let steps: Vec<Vec<Step>> = level.iter().map(|term| self.steps(term)).collect();
            if steps.iter().any(Vec::is_empty) || level.is_empty() {
                return Some((!level.is_empty()).then_some(depth));
            }
            level = steps
                .iter()
                .flatten()
                .map(|step| self.alpha(&step.then))
                .filter(|term| seen.insert(term.clone()))
                .collect();
            (seen.len() < MAX_SEEN).then_some(())?;
        }
        None
    }

    pub fn satisfies(&self, term: &Term, formula: &Formula) -> Option<bool> {
        let agent = Step { action: Action::Silent, objects: Vec::new(), bound: Vec::new(), then: term.clone() };
        Evaluator { naive: self, fuel: 5000, guesses: HashMap::new() }.holds(
            &agent,
            formula,
            &HashMap::from(FREE.map(|name| (name, name))),
        )
    }
}

/// An agent and the argument of a fixpoint, with their names numbered, and what is so far believed of them.
type Guesses = Vec<((Action, Vec<Name>, Vec<Name>, Term, Name), bool)>;

/// An agent is what is left of a step: the objects that no quantifier has had yet, and a process.
struct Evaluator<'a> {
    naive: &'a Naive<'a>,
    fuel: usize,
    /// By fixpoint, with the value that a new guess starts from.
    guesses: HashMap<Name, (bool, Guesses)>,
}

impl Evaluator<'_> {
    fn holds(&mut self, agent: &Step, formula: &Formula, names: &HashMap<Name, Name>) -> Option<bool> {
        self.fuel = self.fuel.checked_sub(1)?;
        let mut any = |cases: Vec<(Step, HashMap<Name, Name>)>, then: &Formula| {
            cases.iter().try_fold(false, |found, (agent, names)| Some(self.holds(agent, then, names)? | found))
        };
        match formula {
            Formula::True => Some(true),
            Formula::Same(one, other) => Some(names[one] == names[other]),
            Formula::Not(inner) => self.holds(agent, inner, names).map(|holds| !holds),
            Formula::And(one, other) => Some(self.holds(agent, one, names)? & self.holds(agent, other, names)?),
            Formula::Diamond(action, then) => {
                let (wanted, naive) = (action.map(&mut |name| names[&name]), self.naive);
                let steps = naive.steps(&agent.then.refreshed(&mut || naive.fresh())).into_iter();
                let steps = steps.filter(|step| step.action == wanted && agent.objects.is_empty());
                steps.into_iter().try_fold(false, |found, step| Some(self.holds(&step, then, names)? | found))
            }
            Formula::Quantify(keyword, variable, then) => {
                let Some((&first, rest)) = agent.objects.split_first() else { return Some(false) };
                let known = names.values().copied().chain(agent.then.free()).filter(|name| !agent.bound.contains(name));
                let values: BTreeSet<Name> = match (*keyword, agent.action, agent.bound.contains(&first)) {
                    ("exists", Action::Input(_), _) => known.chain([first]).collect(),
                    ("Sigma", Action::Output(_), false) | ("Bsigma", Action::Output(_), true) => [first].into(),
                    _ => [].into(),
                };
                let case = |value: Name| {
                    let bound = agent.bound.iter().copied().filter(|&name| name != first).collect();
                    let next =
                        Step { objects: rest.to_vec(), bound, then: agent.then.replace(&[first], &[value]), ..*agent };
                    (next, names.clone().into_iter().chain([(*variable, value)]).collect())
                };
                any(values.into_iter().map(case).collect(), then)
            }
            Formula::Again(number, argument) => Some(self.guess(*number, agent, names[argument])),
            Formula::Fixpoint(is_least, number, parameter, body, argument) => {
                self.guesses.insert(*number, (!is_least, Vec::new()));
                self.guess(*number, agent, names[argument]);
                loop {
                    let before = self.guesses[number].1.clone();
                    for (at, ((action, objects, bound, then, argument), _)) in before.iter().cloned().enumerate() {
                        let names = FREE.map(|name| (name, name)).into_iter().chain([(*parameter, argument)]).collect();
                        let holds = self.holds(&Step { action, objects, bound, then }, body, &names)?;
                        self.guesses.get_mut(number)?.1[at].1 = holds;
                    }
                    // A new guess can undo what was concluded without it, so all start again.
                    let (start, guesses) = self.guesses.get_mut(number)?;
                    if guesses.len() > before.len() {
                        guesses.iter_mut().for_each(|(_, holds)| *holds = *start);
                    } else if *guesses == before {
                        return Some(before[0].1);
                    }
                }
            }
        }
    }

    fn guess(&mut self, fixpoint: Name, agent: &Step, argument: Name) -> bool {
        let mut rename = numbering();
        let [objects, bound] =
            [&agent.objects, &agent.bound].map(|names| names.iter().map(|&name| rename(name)).collect::<Vec<_>>());
        let action = if objects.is_empty() { Action::Silent } else { agent.action.map(&mut |_| 0) };
        let key = (action, objects, bound, tidy(&agent.then).map(&mut rename), rename(argument));
        let (start, guesses) = self.guesses.get_mut(&fixpoint).expect("it is inside its fixpoint");
        guesses.iter().find(|(known, _)| *known == key).map(|&(_, holds)| holds).unwrap_or_else(|| {
            guesses.push((key, *start));
            *start
        })
    }
}
