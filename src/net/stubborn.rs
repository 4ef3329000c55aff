//! Stubborn sets: transitions that nothing outside the set can enable or disable, so that trying
//! only these loses no dead state.

use super::dependence::{GAIN, LOSS, Onlookers};
use super::topology::Topology;
use super::{Net, PlaceId, Transition, TransitionId, Watch, weight};

const MAX_SEEDS: usize = 16;

/// Some of the transitions around a place.
#[derive(Clone, Copy)]
enum Side {
    /// Its consumers and resetters, and those whose tests need its tokens.
    Takers,
    /// Those that can leave it with fewer tokens.
    Drainers,
    Givers,
    /// Those that do not commute with a giver.
    Resenters,
    /// All but those that set it to one token.
    NonSetters,
}

pub(super) struct Stubborn {
    /// Whether pile-ups are looked for. Each is then like a transition that takes two tokens.
    watching: bool,
    /// When each transition joined the set, and each side of each place did.
    joined: Vec<u64>,
    opened: Vec<[u64; 5]>,
    round: u64,
    queue: Vec<TransitionId>,
}

impl Stubborn {
    pub fn new(net: &Net, watching: bool) -> Self {
        Self {
            watching,
            joined: vec![0; net.transitions.len()],
            opened: vec![[0; 5]; net.places.len()],
            round: 0,
            queue: Vec::new(),
        }
    }

    /// The enabled transitions of a small stubborn set, starting from an enabled one.
    pub fn near(
        &mut self,
        seed: TransitionId,
        net: &Net,
        topology: &Topology,
        tokens: impl Fn(PlaceId) -> u32 + Copy,
    ) -> Vec<TransitionId> {
        let mut best = self.around(seed, net, topology, tokens);
        // The set around a member is never larger, and the furthest member is the likeliest to need less.
        while let [_, .., furthest] = best[..] {
            let smaller = self.around(furthest, net, topology, tokens);
            if smaller.len() >= best.len() {
                break;
            }
            best = smaller;
        }
        // Resets and tests tie far parts of a net together, so there the furthest is no better than any other.
        let mut untried = if topology.onlookers.is_empty() { Vec::new() } else { best.clone() };
        untried.truncate(MAX_SEEDS);
        while let Some(member) = untried.pop().filter(|_| best.len() > 1) {
            let smaller = self.around(member, net, topology, tokens);
            if smaller.len() < best.len() {
                untried.retain(|other| smaller.contains(other));
                best = smaller;
            }
        }
        best
    }

    /// The enabled transitions of a stubborn set that holds `seed`.
    pub fn around(
        &mut self,
        seed: TransitionId,
        net: &Net,
        topology: &Topology,
        tokens: impl Fn(PlaceId) -> u32 + Copy,
    ) -> Vec<TransitionId> {
        self.round += 1;
        self.queue.clear();
        self.join(&[seed]);
        let (mut enabled, mut next) = (Vec::new(), 0);
        while let Some(&id) = self.queue.get(next) {
            next += 1;
            if !self.keep_disabled(&net.transitions[id as usize], net, topology, tokens) {
                enabled.push(id);
                self.keep_independent(&net.transitions[id as usize], net, topology);
            }
        }
        enabled
    }

    /// Takes in all that could remove one of its obstacles. Returns false if it has none.
    fn keep_disabled(
        &mut self,
        transition: &Transition,
        net: &Net,
        topology: &Topology,
        tokens: impl Fn(PlaceId) -> u32 + Copy,
    ) -> bool {
        let marked = || transition.inhibitors.iter().copied().filter(|&place| tokens(place) > 0);
        let is_ahead = |&superior: &TransitionId| net.is_enabled(superior, tokens);
        // An obstacle that the set guards already costs nothing.
        if marked().any(|place| self.opened[place as usize][..=Side::Drainers as usize].contains(&self.round))
            || transition.superiors.iter().any(|other| self.joined[*other as usize] == self.round && is_ahead(other))
        {
            return true;
        }
        let lacking = transition.inputs.iter().filter(|&&(place, weight)| tokens(place) < weight);
        let cost =
            |&&(place, _): &&(PlaceId, u32)| match self.opened[place as usize][Side::Givers as usize] == self.round {
                true => 0,
                false => topology.producers[place as usize].len(),
            };
        if let Some(&(place, _)) = lacking.min_by_key(cost) {
            self.open(place, Side::Givers, net, topology);
        } else if let Some(place) = marked().next() {
            self.open(place, Side::Drainers, net, topology);
        } else if let Some(superior) = transition.superiors.iter().copied().find(is_ahead) {
            self.join(&[superior]);
        } else {
            return false;
        }
        true
    }

    /// Takes in all that could disable an enabled transition, be disabled by it, or not commute with it.
    fn keep_independent(&mut self, transition: &Transition, net: &Net, topology: &Topology) {
        for &(place, _) in &transition.inputs {
            if !transition.drains(place) {
                self.open(place, Side::Drainers, net, topology);
                continue;
            }
            self.open(place, Side::Takers, net, topology);
            if self.watching && net.places[place as usize].watch == Watch::Yes {
                self.open(place, Side::Givers, net, topology);
            }
        }
        if topology.onlookers.is_empty() {
            return;
        }
        for &(place, gives) in &transition.outputs {
            if gives != weight(&transition.inputs, place) && !transition.sets(place) {
                self.open(place, Side::Resenters, net, topology);
            }
        }
        transition.inhibitors.iter().for_each(|&place| self.open(place, Side::Givers, net, topology));
        for &place in &transition.resets {
            let sides = if transition.sets(place) { &[Side::NonSetters][..] } else { &[Side::Takers, Side::Givers] };
            sides.iter().for_each(|&side| self.open(place, side, net, topology));
        }
        self.join(&transition.superiors);
    }

    fn open(&mut self, place: PlaceId, side: Side, net: &Net, topology: &Topology) {
        let place = place as usize;
        if std::mem::replace(&mut self.opened[place][side as usize], self.round) == self.round {
            return;
        }
        match side {
            Side::Givers => return self.join(&topology.producers[place]),
            Side::Takers => self.join(&topology.consumers[place]),
            Side::Drainers => {
                let drains = |&&consumer: &&TransitionId| net.transitions[consumer as usize].drains(place as PlaceId);
                topology.consumers[place].iter().filter(drains).for_each(|&consumer| self.join(&[consumer]));
            }
            Side::Resenters => {}
            Side::NonSetters => {
                let Onlookers { resetters, hurt } = &topology.onlookers[place];
                let writers = topology.producers[place].iter().chain(resetters);
                let others = writers.filter(|&&other| !net.transitions[other as usize].sets(place as PlaceId));
                let all = others.chain(&topology.consumers[place]).chain(hurt.iter().flatten());
                return all.for_each(|&other| self.join(&[other]));
            }
        }
        let Some(onlookers) = topology.onlookers.get(place) else { return };
        self.join(&onlookers.resetters);
        match side {
            Side::Takers => self.join(&onlookers.hurt[LOSS]),
            Side::Resenters => self.join(&onlookers.hurt[GAIN]),
            Side::Givers | Side::Drainers | Side::NonSetters => {}
        }
    }

    fn join(&mut self, transitions: &[TransitionId]) {
        for &transition in transitions {
            if std::mem::replace(&mut self.joined[transition as usize], self.round) != self.round {
                self.queue.push(transition);
            }
        }
    }
}
