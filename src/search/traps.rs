//! Where runs end up: at a stop, or in a set of states that they cannot leave.
//!
//! A search with stubborn sets can always stop just if the full one can (Valmari, *Stop it, and be
//! stubborn!*), provided that no trap puts off an enabled step for ever.

use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

use super::edge_index::EdgeIndex;
use super::{Explorer, StateId, StateSpace, Step};

/// States that all lead to each other and to no stop.
pub struct Trap {
    /// The first of them that was found.
    pub state: StateId,
    /// The steps taken among them, sorted.
    pub steps: Vec<Step>,
    /// Every enabled step is among those.
    pub is_fair: bool,
    pub is_certain: bool,
    /// Every step among them is exact.
    pub is_exact: bool,
}

impl<S: StateSpace> Explorer<S> {
    /// A state that is not fully explored is given the benefit of the doubt.
    pub fn traps(&mut self) -> Vec<Trap> {
        if self.edges.is_empty() {
            return Vec::new();
        }
        let open = (0..).zip(&self.records).filter(|(_, record)| record.stops || !record.expanded).map(|(id, _)| id);
        let may_stop = self.reaching(open.chain(self.deferred_from()).collect(), false);
        let mut trapped = DiGraph::<StateId, (Step, bool)>::new();
        let nodes: FxHashMap<StateId, NodeIndex> = (0..)
            .zip(&may_stop)
            .filter(|(_, may_stop)| !**may_stop)
            .map(|(id, _)| (id, trapped.add_node(id)))
            .collect();
        for edge in self.edges.iter().filter(|edge| !may_stop[edge.from as usize]) {
            trapped.add_edge(nodes[&edge.from], nodes[&edge.to], (edge.step, edge.exact));
        }
        let components = petgraph::algo::kosaraju_scc(&trapped);
        let mut component_of = vec![0; nodes.len()];
        for (component, members) in components.iter().enumerate() {
            members.iter().for_each(|node| component_of[node.index()] = component);
        }
        let mut traps = Vec::new();
        for (component, members) in components.iter().enumerate() {
            if members
                .iter()
                .flat_map(|&node| trapped.neighbors(node))
                .all(|next| component_of[next.index()] == component)
            {
                let edges = || members.iter().flat_map(|&node| trapped.edges(node)).map(|edge| *edge.weight());
                let state = members.iter().map(|&node| trapped[node]).min().expect("a component is not empty");
                traps.push(self.trap(state, edges().map(|(step, _)| step).collect(), edges().all(|(_, exact)| exact)));
            }
        }
        traps.sort_by_key(|trap| trap.state);
        traps
    }

    fn trap(&mut self, state: StateId, mut steps: Vec<Step>, is_exact: bool) -> Trap {
        steps.sort_unstable();
        steps.dedup();
        // A step that is put off stays enabled all round the trap, so any one state shows it.
        self.successors.clear();
        self.space.expand(self.store.get(state), Some(&steps), &mut self.successors);
        Trap {
            state,
            steps,
            is_fair: self.successors.steps.is_empty(),
            is_certain: self.records[state as usize].certain,
            is_exact,
        }
    }

    /// Whether from every state some run stops or reaches one of these traps, whichever way its
    /// inexact steps turn out. Asks for a finished exploration.
    pub fn always_settles(&self, traps: &[Trap]) -> bool {
        let stops = (0..).zip(&self.records).filter(|(_, record)| record.stops).map(|(id, _)| id);
        !self.space.may_loop()
            || self
                .reaching(stops.chain(traps.iter().map(|trap| trap.state)).collect(), true)
                .iter()
                .all(|&settles| settles)
    }

    /// The states that lead to these. If `surely`, an inexact step counts only once all its outcomes do.
    fn reaching(&self, mut stack: Vec<StateId>, surely: bool) -> Vec<bool> {
        let entering = EdgeIndex::new(&self.edges, self.records.len(), |edge| edge.to);
        let mut open_outcomes = FxHashMap::<_, u32>::default();
        for edge in self.edges.iter().filter(|edge| surely && !edge.exact) {
            *open_outcomes.entry((edge.from, edge.step)).or_default() += 1;
        }
        let mut reaches = vec![false; self.records.len()];
        stack.retain(|&id| !std::mem::replace(&mut reaches[id as usize], true));
        while let Some(id) = stack.pop() {
            for edge in entering.at(id).map(|edge| self.edges[edge]) {
                if let Some(open) = open_outcomes.get_mut(&(edge.from, edge.step)) {
                    *open -= 1;
                    if *open > 0 {
                        continue;
                    }
                }
                if !std::mem::replace(&mut reaches[edge.from as usize], true) {
                    stack.push(edge.from);
                }
            }
        }
        reaches
    }
}
