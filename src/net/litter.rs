//! Finds tokens that can no longer matter, such as a signal whose only listener has ended for good.
//! States that differ in these alone are one.

use super::topology::Topology;
use super::{Net, PlaceId, TransitionId, Watch};

pub(super) struct Litter {
    /// The places where a token is no finding, and waits for another before anything takes it.
    suspects: Vec<PlaceId>,
    /// By transition: whether it can leave such a token behind.
    may_litter: Vec<bool>,
    /// By transition, its inputs that cannot be marked again; and by place, whether it can.
    lacking: Vec<usize>,
    markable: Vec<bool>,
    open: Vec<PlaceId>,
}

impl Litter {
    /// None for a plain net, whose reductions leave few such places.
    pub fn of(net: &Net, topology: &Topology) -> Option<Self> {
        let is_suspect = |place: usize| {
            let (onlookers, own) = (topology.onlookers.get(place)?, net.places[place]);
            let needs_more = |&consumer: &TransitionId| net.transitions[consumer as usize].inputs.len() > 1;
            let stays = onlookers.resetters.is_empty() && topology.consumers[place].iter().all(needs_more);
            Some(stays && !own.waiting && own.watch == Watch::No)
        };
        let mut suspect: Vec<bool> = (0..net.places.len()).map(|place| is_suspect(place) == Some(true)).collect();
        net.transitions.iter().flat_map(|it| &it.inhibitors).for_each(|&place| suspect[place as usize] = false);
        let may_litter = net.transitions.iter().map(|it| {
            it.resets.len() > 1
                || it
                    .outputs
                    .iter()
                    .any(|&(place, _)| suspect[place as usize] && !it.inputs.iter().any(|input| input.0 == place))
        });
        let (may_litter, suspects): (_, Vec<_>) =
            (may_litter.collect(), (0..).zip(&suspect).filter(|it| *it.1).map(|it| it.0).collect());
        (!suspects.is_empty()).then(|| Self {
            suspects,
            may_litter,
            lacking: Vec::new(),
            markable: Vec::new(),
            open: Vec::new(),
        })
    }

    /// The places to empty after a transition has fired, given the tokens then.
    pub fn after(
        &mut self,
        fired: TransitionId,
        net: &Net,
        topology: &Topology,
        tokens: impl Fn(PlaceId) -> u32,
    ) -> Vec<PlaceId> {
        if !self.may_litter[fired as usize] || self.suspects.iter().all(|&place| tokens(place) == 0) {
            return Vec::new();
        }
        self.lacking.clear();
        self.lacking.extend(net.transitions.iter().map(|transition| transition.inputs.len()));
        self.markable.clear();
        self.markable.extend((0..net.places.len() as PlaceId).map(|place| tokens(place) > 0));
        self.open.extend((0..).zip(&self.markable).filter(|(_, marked)| **marked).map(|(place, _)| place));
        while let Some(place) = self.open.pop() {
            for &consumer in &topology.consumers[place as usize] {
                self.lacking[consumer as usize] -= 1;
                if self.lacking[consumer as usize] == 0 {
                    let outputs = net.transitions[consumer as usize].outputs.iter().map(|&(output, _)| output);
                    self.open.extend(
                        outputs.filter(|&output| !std::mem::replace(&mut self.markable[output as usize], true)),
                    );
                }
            }
        }
        let is_unwanted =
            |place: PlaceId| topology.consumers[place as usize].iter().all(|&it| self.lacking[it as usize] > 0);
        self.suspects.iter().copied().filter(|&place| tokens(place) > 0 && is_unwanted(place)).collect()
    }
}
