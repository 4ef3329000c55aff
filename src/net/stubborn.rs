//! Stubborn sets: transitions that nothing outside the set can enable or disable, so that trying
//! only these loses no dead state.

use super::topology::Topology;
use super::{Net, PlaceId, TransitionId, Watch};

pub(super) struct Stubborn {
    /// Whether pile-ups are looked for. Each is then like a transition that takes two tokens.
    watching: bool,
    /// When each transition joined the set, and each place's consumers and producers did.
    joined: Vec<u64>,
    opened: Vec<[u64; 2]>,
    round: u64,
    queue: Vec<TransitionId>,
}

impl Stubborn {
    pub fn new(net: &Net, watching: bool) -> Self {
        Self {
            watching,
            joined: vec![0; net.transitions.len()],
            opened: vec![[0; 2]; net.places.len()],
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
            if smaller.len() == best.len() {
                break;
            }
            best = smaller;
        }
        best
    }

    /// The enabled transitions of a stubborn set that holds `seed`.
    pub fn around(
        &mut self,
        seed: TransitionId,
        net: &Net,
        topology: &Topology,
        tokens: impl Fn(PlaceId) -> u32,
    ) -> Vec<TransitionId> {
        self.round += 1;
        self.joined[seed as usize] = self.round;
        self.queue.clear();
        self.queue.push(seed);
        let (mut enabled, mut next) = (Vec::new(), 0);
        while let Some(&transition) = self.queue.get(next) {
            next += 1;
            let inputs = &net.transitions[transition as usize].inputs;
            let lacking = inputs.iter().filter(|&&(place, weight)| tokens(place) < weight);
            if let Some(&(place, _)) = lacking.min_by_key(|&&(place, _)| topology.producers[place as usize].len()) {
                self.open(place, true, topology);
                continue;
            }
            enabled.push(transition);
            for &(place, _) in inputs {
                self.open(place, false, topology);
                if self.watching && net.places[place as usize].watch == Watch::Yes {
                    self.open(place, true, topology);
                }
            }
        }
        enabled
    }

    fn open(&mut self, place: PlaceId, producers: bool, topology: &Topology) {
        if std::mem::replace(&mut self.opened[place as usize][usize::from(producers)], self.round) == self.round {
            return;
        }
        for &transition in &(if producers { &topology.producers } else { &topology.consumers })[place as usize] {
            if std::mem::replace(&mut self.joined[transition as usize], self.round) != self.round {
                self.queue.push(transition);
            }
        }
    }
}
