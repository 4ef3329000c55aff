//! For agents that cannot be lowered: their whole state space, as a net with one token that moves.

use super::Lowered;
use crate::diagnostic::Result;
use crate::net::{Move, Net, Place, PlaceId, Watch};
use crate::pi::semantics::{Kind, Point, Remains, Sameness, States, System};
use crate::pi::syntax::{Definition, Marks, Program, Site};
use crate::search::{Limit, Limits, StateId};

/// The search of such a net takes time and memory in the square of this.
const MAX_STATES: usize = 50_000;

/// A waiting message is labelled with its output, and not with its channel.
pub fn lower(
    program: &Program,
    main: &Definition,
    is_watched: &dyn Fn(Site) -> bool,
    limits: Limits,
) -> Result<Lowered> {
    let system = System::new(program, &[main], &[], Sameness::Place)?;
    let mut channels = system.code.points.iter().flat_map(|point| &point.bodies).flat_map(|body| &body.new);
    let net = Net {
        must_stop: main.marks.must_stop,
        hides_pile_ups: channels.any(|&site| is_watched(site)),
        ..Net::default()
    };
    let lowered = Lowered { net, ..Lowered::default() };
    let mut machine = Machine { program, system: &system, lowered, places: Vec::new() };
    let own = Limits { max_states: limits.max_states.min(MAX_STATES), ..limits };
    machine.lowered.net.cut_short = match machine.explore(&mut States::new(&system, Remains::Noted, own)) {
        Err(Limit::States | Limit::Growth) if limits.max_states > MAX_STATES => Some(Limit::Mobility),
        ended => ended.err(),
    };
    Ok(machine.lowered)
}

struct Machine<'a> {
    program: &'a Program,
    system: &'a System,
    lowered: Lowered,
    /// By state.
    places: Vec<PlaceId>,
}

impl Machine<'_> {
    fn add_place(&mut self, site: Site, waiting: bool) -> PlaceId {
        let initial = u32::from(self.lowered.places.is_empty());
        self.lowered.net.places.push(Place { initial, waiting, watch: Watch::No });
        self.lowered.places.push(site);
        self.lowered.places.len() as PlaceId - 1
    }

    fn place(&mut self, state: StateId) -> PlaceId {
        if state as usize == self.places.len() {
            let place = self.add_place(0, false);
            self.places.push(place);
        }
        self.places[state as usize]
    }

    fn is_marked(&self, point: &Point, mark: fn(&Marks) -> bool) -> bool {
        point.agent.is_some_and(|agent| mark(&self.program.definitions[agent].marks))
    }

    /// At a limit, each state that is not done with gives up.
    fn explore(&mut self, states: &mut States<'_>) -> Result<(), Limit> {
        let (mut next, mut ended) = (0, states.store(self.system.starts[0].threads.clone()).map(drop));
        self.place(0);
        while let Some(&place) = self.places.get(next) {
            ended = ended.and_then(|()| self.expand(states, next as StateId));
            if ended.is_err() {
                self.lowered.add([place], [], true, Move::Internal);
                self.lowered.net.transitions.last_mut().into_iter().for_each(|transition| transition.gives_up = true);
            }
            next += 1;
        }
        ended
    }

    fn expand(&mut self, states: &mut States<'_>, state: StateId) -> Result<(), Limit> {
        let (code, from, mut supply) = (&self.system.code, self.places[state as usize], self.system.supply.clone());
        let threads = states.load(state, &mut supply);
        if threads.iter().any(|thread| self.is_marked(&code[thread], |marks| marks.end)) {
            self.lowered.add([from], [], true, Move::Internal);
            return Ok(());
        }
        let moves = states.moves(&threads, &mut supply)?;
        if moves.is_empty() {
            // A sum with no branch is what a step of an agent marked `keeps` left.
            let is_kept = |point: &Point| point.kind == Kind::Sum && point.bodies.is_empty();
            let is_message = |point: &Point| point.kind == Kind::Output && point.bodies[0].parts.is_empty();
            let rests = |point: &Point| {
                point.is_start && self.is_marked(point, |marks| marks.rest) && !is_message(point)
                    || self.is_marked(point, |marks| marks.bookkeeping)
            };
            let waiting: Vec<Site> = threads
                .iter()
                .map(|thread| &code[thread])
                .filter(|point| is_kept(point) || !rests(point))
                .map(|point| point.site)
                .collect();
            let places: Vec<PlaceId> = waiting.into_iter().map(|site| self.add_place(site, true)).collect();
            self.lowered.add([from], places, false, Move::Internal);
        }
        for taken in moves {
            let (point, to) = (&code[&taken.by.0], self.place(states.store(taken.target)?.0));
            self.lowered.add([from], [to], false, if point.is_step { Move::Step(point.site) } else { Move::Internal });
        }
        Ok(())
    }
}
