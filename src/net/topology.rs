//! What the net's shape alone tells: who touches a place, what lies on a cycle, what comes first.

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, DfsPostOrder};
use smallvec::SmallVec;

use super::dependence::Onlookers;
use super::ranking::can_always_stop;
use super::{Net, PlaceId, Transition, TransitionId};

pub(super) struct Topology {
    /// The places, then the transitions.
    graph: DiGraph<(), ()>,
    /// By place.
    pub consumers: Vec<SmallVec<[TransitionId; 4]>>,
    pub producers: Vec<SmallVec<[TransitionId; 4]>>,
    pub onlookers: Vec<Onlookers>,
    /// Whether more tokens can disable a transition.
    pub has_tests: bool,
    /// By transition.
    pub on_cycle: Vec<bool>,
    /// Later parts of the net before earlier ones, and each branch in one piece.
    pub downstream_first: Vec<TransitionId>,
    /// Some run stops from any marking at all, such as when every loop has a way out.
    pub can_always_stop: bool,
}

impl Topology {
    pub fn new(net: &Net) -> Self {
        let (places, transitions) = (net.places.len(), net.transitions.len());
        let mut graph = DiGraph::with_capacity(places + transitions, 2 * transitions);
        (0..places + transitions).for_each(|_| _ = graph.add_node(()));
        let (mut consumers, mut producers) = (vec![SmallVec::new(); places], vec![SmallVec::new(); places]);
        for (id, transition) in (0..).zip(&net.transitions) {
            let vertex = NodeIndex::new(places + id as usize);
            for &(place, _) in &transition.inputs {
                graph.add_edge(place.into(), vertex, ());
                consumers[place as usize].push(id);
            }
            for &(place, _) in &transition.outputs {
                graph.add_edge(vertex, place.into(), ());
                producers[place as usize].push(id);
            }
        }

        let mut finished = vec![0; places + transitions];
        let (mut search, mut clock) = (DfsPostOrder::empty(&graph), 0..);
        for start in (0..places).filter(|&place| net.places[place].initial > 0).chain(0..places) {
            search.move_to(NodeIndex::new(start));
            std::iter::from_fn(|| search.next(&graph))
                .zip(&mut clock)
                .for_each(|(vertex, time)| finished[vertex.index()] = time);
        }
        let (mut on_cycle, mut rank) = (vec![false; transitions], vec![(0, 0); transitions]);
        for component in petgraph::algo::kosaraju_scc(&graph) {
            let last = component.iter().map(|vertex| finished[vertex.index()]).max().unwrap_or(0u32);
            for transition in component.iter().filter_map(|vertex| vertex.index().checked_sub(places)) {
                (on_cycle[transition], rank[transition]) = (component.len() > 1, (last, finished[places + transition]));
            }
        }
        let mut downstream_first: Vec<TransitionId> = (0..transitions as u32).collect();
        downstream_first.sort_unstable_by_key(|&transition| rank[transition as usize]);
        let has_tests = net.transitions.iter().any(Transition::has_tests);
        Self {
            can_always_stop: can_always_stop(net, &producers),
            onlookers: Onlookers::of(net),
            has_tests,
            graph,
            consumers,
            producers,
            on_cycle,
            downstream_first,
        }
    }

    /// This place and all that its tokens can flow on to.
    pub fn places_from(&self, place: PlaceId) -> impl Iterator<Item = usize> + '_ {
        let mut search = Dfs::new(&self.graph, place.into());
        std::iter::from_fn(move || search.next(&self.graph))
            .map(NodeIndex::index)
            .filter(|&vertex| vertex < self.consumers.len())
    }
}
