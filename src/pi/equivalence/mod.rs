//! Strong and weak open bisimilarity.

mod difference;
mod game;
mod plain;

use serde::Serialize;

pub use self::difference::{Difference, Turn};
use self::game::{Game, Pair};
use self::plain::{Explored, Plain};
use super::printer::Printer;
use super::semantics::{Space, Start, System};
use super::syntax::Program;
use crate::search::{Limit, Limits, bisimilar};

/// The game stops at a difference, and needs no more of the agents than that. But it may look at every
/// pair of states. So it takes ever longer turns with the making of whole systems for partition refinement.
const FIRST_POSITIONS: usize = 1000;
const STATES_PER_POSITION: usize = 2;
/// When refinement has found a difference, the game gets this many more to show it.
const POSITIONS_TO_EXPLAIN: usize = 500_000;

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
    let (mut plain, mut positions) = (reduce.then(|| Plain::new(&start)), FIRST_POSITIONS);
    while !game.play(positions)? {
        positions = positions.saturating_mul(2);
        let Some(systems) = &mut plain else { continue };
        match systems.explore(&mut game.space, positions.saturating_mul(STATES_PER_POSITION))? {
            Explored::Partly => {}
            Explored::NotPlain => plain = None,
            Explored::Wholly([first, second]) => match bisimilar(&first, &second, is_weak, limits)? {
                Some(classes) => return equal(classes),
                None if game.play(POSITIONS_TO_EXPLAIN).unwrap_or(false) => break,
                None => return differ(None),
            },
        }
    }
    match game.relation() {
        Some(size) => equal(size),
        None => differ(difference::explain(&mut game, system, printer, start)),
    }
}

fn head(start: &Start, printer: &mut Printer<'_>) -> String {
    match (start.takes.len(), start.gives.len()) {
        (0, 0) => "is a process".to_owned(),
        (_, 0) => format!("takes ({})", printer.names(&start.takes)),
        _ => format!("gives [{}]", printer.names(&start.gives)),
    }
}
