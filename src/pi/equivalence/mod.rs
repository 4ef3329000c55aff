//! Strong and weak open bisimilarity.

mod difference;
mod game;
mod outline;
mod quickest;

use serde::Serialize;

pub use self::difference::{Difference, Turn};
use self::game::{Game, Pair};
use self::outline::Outline;
use super::printer::Printer;
use super::semantics::{Space, Start, System};
use super::syntax::Program;
use crate::search::{Limit, Limits, classes};

/// The game stops at a difference, and needs no more of the agents than that. But it may look at every pair of
/// states. So it takes ever longer turns with the making of an outline, whose classes settle it or guide it.
const FIRST_TURNS: usize = 500;
const SIDES: [&str; 2] = ["first", "second"];

#[derive(Debug, Serialize)]
pub struct Equivalence {
    pub equal: bool,
    /// The pairs or classes of the bisimulation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub relation: Option<usize>,
    #[serde(flatten)]
    pub difference: Option<Difference>,
}

/// Of the two agents of `system`. Without `reduce` it plays the game alone, on every step.
pub(super) fn equivalence(
    program: &Program,
    system: &System,
    is_weak: bool,
    reduce: bool,
    limits: Limits,
) -> Result<Equivalence, Limit> {
    let (equal, differ) = (
        |size| Ok(Equivalence { equal: true, relation: Some(size), difference: None }),
        |difference| Ok(Equivalence { equal: false, relation: None, difference }),
    );
    let mut printer = Printer::new(program, system);
    let heads = [0, 1].map(|side| head(&system.starts[side], &mut printer));
    if heads[0] != heads[1] {
        let reason = format!("the first {}, and the second {}", heads[0], heads[1]);
        return differ(Some(Difference { reason, ..Difference::default() }));
    }
    let mut space = Space::new(system, is_weak && reduce, limits);
    let start: Pair = [space.start(system, 0)?, space.start(system, 1)?];
    let mut game = Game::new(space, &start, is_weak);
    let (mut outline, mut turns) = (reduce.then(Outline::new), FIRST_TURNS);
    while !game.play(turns)? {
        turns = turns.saturating_mul(2);
        let is_whole = outline.as_mut().map_or(Ok(false), |outline| outline.explore(&mut game.space, turns))?;
        let Some(outline) = outline.take_if(|_| is_whole) else { continue };
        let starts = start.each_ref().map(|agent| agent.state);
        let classes = classes(&outline.system, is_weak, outline.is_exact.then_some(starts), limits)?;
        if classes[starts[0] as usize] != classes[starts[1] as usize] {
            return differ(difference::explain(game, system, printer.clone(), start).or_else(|| {
                let reason = outline.contrast(starts, is_weak, &mut printer, limits)?;
                Some(Difference { reason, ..Difference::default() })
            }));
        } else if outline.is_exact {
            return equal(classes.into_iter().max().map_or(0, |last| last as usize + 1));
        }
        game = Game::new(game.space, &start, is_weak);
        game.classes = classes;
    }
    match game.relation() {
        Some(size) => equal(size),
        None => differ(difference::explain(game, system, printer, start)),
    }
}

fn head(start: &Start, printer: &mut Printer<'_>) -> String {
    match (start.takes.len(), start.gives.len()) {
        (0, 0) => "is a process".to_owned(),
        (_, 0) => format!("takes ({})", printer.names(&start.takes)),
        _ => format!("gives [{}]", printer.names(&start.gives)),
    }
}
