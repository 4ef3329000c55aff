//! Strong and weak open bisimilarity.

mod difference;
mod game;

use rustc_hash::FxHashMap;
use serde::Serialize;

pub use self::difference::{Difference, Turn};
use self::game::{Game, Pair};
use super::printer::Printer;
use super::semantics::{Action, Instance, Space, Start, System};
use super::syntax::Program;
use crate::search::{Label, Limit, Limits, Lts, bisimilar};

/// The game stops at a difference and needs no more of the agents than that. But it may look at every
/// pair of states, so after this many it is worth trying partition refinement.
const POSITIONS_BEFORE_REFINING: usize = 2000;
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
    let mut has_ended = game.play(if reduce { POSITIONS_BEFORE_REFINING } else { usize::MAX })?;
    if !has_ended
        && let mut labels = FxHashMap::default()
        && let Some(first) = plain_system(&mut game.space, &start[0], &mut labels)?
        && let Some(second) = plain_system(&mut game.space, &start[1], &mut labels)?
    {
        if let Some(classes) = bisimilar(&first, &second, is_weak, limits)? {
            return equal(classes);
        }
        has_ended = game.play(POSITIONS_TO_EXPLAIN).unwrap_or(false);
        if !has_ended {
            return differ(None);
        }
    }
    if !has_ended {
        game.play(usize::MAX)?;
    }
    match game.relation() {
        Some(size) => equal(size),
        None => differ(difference::explain(&mut game, printer, start)),
    }
}

fn head(start: &Start, printer: &mut Printer<'_>) -> String {
    match (start.takes.len(), start.gives.len()) {
        (0, 0) => "is a process".to_owned(),
        (_, 0) => format!("takes ({})", printer.names(&start.takes)),
        _ => format!("gives [{}]", printer.names(&start.gives)),
    }
}

/// An agent's whole transition system, unless a step has a condition or passes a name. With no such step,
/// open bisimilarity is the ordinary one.
fn plain_system(
    space: &mut Space<'_>,
    start: &Instance,
    labels: &mut FxHashMap<Action, Label>,
) -> Result<Option<Lts>, Limit> {
    let (mut found, mut numbers, mut edges) =
        (vec![start.clone()], FxHashMap::from_iter([(start.state, 0)]), Vec::new());
    for from in 0.. {
        let Some(agent) = found.get(from as usize) else { break };
        for edge in space.edges(agent)?.iter() {
            if !(edge.label.condition.is_trivial() && edge.label.objects.is_empty()) {
                return Ok(None);
            }
            let to = *numbers.entry(edge.target.state).or_insert_with(|| {
                found.push(edge.target.clone());
                found.len() as u32 - 1
            });
            let next = Lts::SILENT + 1 + labels.len() as Label;
            edges.push((
                from,
                if edge.label.is_silent() { Lts::SILENT } else { *labels.entry(edge.label.action).or_insert(next) },
                to,
            ));
        }
    }
    Ok(Some(Lts { states: found.len(), edges }))
}
