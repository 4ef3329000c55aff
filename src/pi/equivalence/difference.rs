//! Shows how two agents differ: by one play of the winning strategy, and by the whole of it as a formula.

use serde::Serialize;

use super::SIDES;
use super::game::{Attack, Game, Pair, Round};
use super::quickest::{Strategy, quickest_strategy};
use crate::pi::printer::Printer;
use crate::pi::semantics::{Action, Instance, Name, Start, System};

/// A longer formula helps nobody.
const MAX_MODALITIES: usize = 40;
const TURNS_TO_EXPLAIN: usize = 100_000;

#[derive(Debug, Default, Serialize)]
pub struct Difference {
    /// The other agent follows each of these moves but the last.
    pub trace: Vec<Turn>,
    pub reason: String,
    /// For `prove`. There is none if names have to be made equal on the way.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub formula: Option<String>,
    /// The one agent of which the formula is true.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub true_of: Option<&'static str>,
}

#[derive(Debug, Serialize)]
pub struct Turn {
    pub agent: &'static str,
    pub action: String,
}

struct Explainer<'a> {
    game: Game<'a>,
    /// If there is none, the game's own is used.
    quickest: Option<Strategy>,
    printer: Printer<'a>,
    modalities: usize,
}

/// The winning move from a pair, and every answer to it.
struct Exchange {
    side: usize,
    round: Round,
    first_new: usize,
    answers: Vec<Instance>,
}

pub fn explain<'a>(mut game: Game<'a>, system: &System, printer: Printer<'a>, start: Pair) -> Option<Difference> {
    // Wins that rest on the classes explain nothing.
    let is_guided = !std::mem::take(&mut game.classes).is_empty();
    let quickest = quickest_strategy(&mut game, &start);
    if quickest.is_none() && is_guided {
        game = Game::new(game.space, &start, game.is_weak);
        game.play(TURNS_TO_EXPLAIN).ok()?;
    }
    // The rest only goes over old ground.
    game.space.states.limits.deadline = None;
    let mut explainer = Explainer { game, quickest, printer, modalities: 0 };
    let (mut pair, mut trace) = (start.clone(), Vec::new());
    let reason = loop {
        let Exchange { side, round, first_new, answers } = explainer.exchange(&pair)?;
        let action = explainer.printer.label(&round.label, first_new);
        let endurance = |pair: &Pair| explainer.winning_attack(pair).map(|(_, order)| order);
        let next = answers.into_iter().map(|answer| round.pair(answer)).max_by_key(endurance);
        trace.push(Turn { agent: SIDES[side], action: action.clone() });
        let Some(next) = next else {
            break format!("the {} can do {action}, and the {} cannot", SIDES[side], SIDES[1 - side]);
        };
        pair = next;
    };
    explainer.printer.forget();
    let Start { takes, gives, .. } = &system.starts[0];
    let (quantifiers, given) =
        explainer.quantifiers(&[takes.as_slice(), gives].concat(), takes.is_empty(), system.free.len());
    let whole = |formula| format!("{quantifiers}{}", conjunction(&[given, vec![formula]].concat()));
    let (formula, true_of) = explainer.formula(&start).map(|(formula, side)| (whole(formula), SIDES[side])).unzip();
    Some(Difference { trace, reason, formula, true_of })
}

impl Explainer<'_> {
    fn winning_attack(&self, pair: &Pair) -> Option<(Attack, usize)> {
        match &self.quickest {
            Some(strategy) => strategy.get(&self.game.key(pair)).copied(),
            None => self.game.winning_attack(pair),
        }
    }

    fn exchange(&mut self, pair: &Pair) -> Option<Exchange> {
        let ((attack, _), first_new) = (self.winning_attack(pair)?, self.printer.supply.next_age());
        let round = self.game.round(pair, attack, first_new).ok()?;
        let binds = &self.game.space.states.code.points[round.edge.by as usize].binds;
        for (at, name) in round.label.objects.iter().enumerate() {
            if name.age() == self.printer.supply.next_age() {
                self.printer.supply.fresh(binds.get(at).copied(), name.nature());
            }
        }
        Some(Exchange { side: attack.side, answers: self.game.answers(&round).ok()?, round, first_new })
    }

    /// With the side of which it is true.
    fn formula(&mut self, pair: &Pair) -> Option<(String, usize)> {
        self.modalities += 1;
        let Exchange { side, round, first_new, answers } = self.exchange(pair)?;
        if self.modalities > MAX_MODALITIES || !round.label.condition.is_trivial() {
            return None;
        }
        let (action, objects) = (round.label.action, &round.label.objects);
        let is_output = matches!(action, Action::Output(_));
        let modality = match self.game.is_weak {
            true => format!("<<{}>>", self.printer.action(action)),
            false => format!("<{}>", self.printer.action(action)),
        };
        let (quantifiers, mut conjuncts) = self.quantifiers(objects, is_output, first_new);
        if self.passes_more(&round)? {
            conjuncts.push(if is_output { "not (Sigma z.TT | Bsigma z.TT)" } else { "Pi z.FF" }.to_owned());
        }
        let mut then = Vec::new();
        for answer in answers {
            let (formula, true_of) = self.formula(&round.pair(answer))?;
            let formula = if true_of == side { formula } else { format!("not {formula}") };
            then.extend((!then.contains(&formula)).then_some(formula));
        }
        match self.game.is_weak && !objects.is_empty() && !then.is_empty() {
            true => conjuncts.push(format!("<<t>>{}", conjunction(&then))),
            false => conjuncts.extend(then),
        }
        Some((format!("{modality}{quantifiers}{}", conjunction(&conjuncts)), side))
    }

    /// With what must hold of their variables, if these are the names that are passed.
    fn quantifiers(&mut self, objects: &[Name], is_output: bool, first_new: usize) -> (String, Vec<String>) {
        let (mut text, mut conjuncts) = (String::new(), Vec::new());
        for (at, &name) in objects.iter().enumerate() {
            let spelled = self.printer.name(name);
            if is_output && name.age() >= first_new && !objects[..at].contains(&name) {
                text += &format!("Bsigma {spelled}.");
            } else {
                // A name that is free in the formula alone differs from all others, as a new one must.
                let variable = self.printer.unused("z");
                text += &format!("{} {variable}.", if is_output { "Sigma" } else { "exists" });
                conjuncts.push(format!("{variable}={spelled}"));
            }
        }
        (text, conjuncts)
    }

    /// Whether the defender can pass more names on the same channel, which the formula must then rule out.
    fn passes_more(&mut self, round: &Round) -> Option<bool> {
        let (space, mut defenders) = (&mut self.game.space, vec![round.defender.clone()]);
        if self.game.is_weak {
            defenders = space.closure(defenders).ok()?;
        }
        for defender in &defenders {
            let edges = space.edges(defender.state).ok()?;
            let mut labels = edges.iter().map(|edge| space.label(defender, edge, self.printer.supply.next_age()));
            if labels.any(|label| label.action == round.label.action && label.objects.len() > round.label.objects.len())
            {
                return Some(true);
            }
        }
        Some(false)
    }
}

fn conjunction(parts: &[String]) -> String {
    match parts {
        [] => "TT".to_owned(),
        [only] => only.clone(),
        _ => format!("({})", parts.join(" & ")),
    }
}
