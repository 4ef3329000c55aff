//! The transition systems of two agents of which no step has a condition or passes a name. For those,
//! open bisimilarity is the ordinary one.

use rustc_hash::FxHashMap;

use super::game::Pair;
use crate::pi::semantics::{Action, Instance, Names, Space};
use crate::search::{Label, Limit, Lts, StateId};

pub enum Explored {
    Partly,
    Wholly([Lts; 2]),
    NotPlain,
}

pub struct Plain {
    sides: [Side; 2],
    labels: FxHashMap<Action, Label>,
}

struct Side {
    found: Vec<StateId>,
    numbers: FxHashMap<StateId, StateId>,
    /// Its states are those that have been expanded.
    system: Lts,
}

impl Plain {
    pub fn new(start: &Pair) -> Self {
        let side = |&Instance { state, .. }| Side {
            found: vec![state],
            numbers: FxHashMap::from_iter([(state, 0)]),
            system: Lts { states: 0, edges: Vec::new() },
        };
        Self { sides: start.each_ref().map(side), labels: FxHashMap::from_iter([(Action::Silent, Lts::SILENT)]) }
    }

    /// Goes on until each side has so many states.
    pub fn explore(&mut self, space: &mut Space<'_>, states: usize) -> Result<Explored, Limit> {
        for Side { found, numbers, system } in &mut self.sides {
            while let Some(&state) = found.get(system.states).filter(|_| system.states < states) {
                for edge in space.edges(&Instance { state, names: Names::new() })?.iter() {
                    if !(edge.label.condition.is_trivial() && edge.label.objects.is_empty()) {
                        return Ok(Explored::NotPlain);
                    }
                    let to = *numbers.entry(edge.target.state).or_insert_with(|| {
                        found.push(edge.target.state);
                        found.len() as StateId - 1
                    });
                    let unused = self.labels.len() as Label;
                    system.edges.push((
                        system.states as StateId,
                        *self.labels.entry(edge.label.action).or_insert(unused),
                        to,
                    ));
                }
                system.states += 1;
            }
        }
        let is_whole = self.sides.iter().all(|side| side.system.states == side.found.len());
        Ok(if is_whole {
            Explored::Wholly(self.sides.each_ref().map(|side| side.system.clone()))
        } else {
            Explored::Partly
        })
    }
}
