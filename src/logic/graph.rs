//! What a search has seen: states, or pairs of a state and what a formula still asks, in the order of their distance.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Moves;
use crate::search::{Limit, Step};

pub type NodeId = u32;

#[derive(Clone, Copy)]
pub struct Edge {
    pub from: NodeId,
    pub to: NodeId,
    pub step: Step,
    /// A bit for each promise of the formula that this step puts off.
    pub put_off: u64,
}

#[derive(Default)]
pub struct Graph {
    /// In the order of their sources.
    pub edges: Vec<Edge>,
    /// By node that has had its turn: where its edges begin, and its state's moves unless a limit hid them.
    expanded: Vec<(usize, Option<Rc<Moves>>)>,
    /// The first that hid some.
    pub limit: Option<Limit>,
}

impl Graph {
    pub fn turns(&self) -> usize {
        self.expanded.len()
    }

    pub fn bytes(&self) -> usize {
        // The search for cycles takes as much again.
        2 * (size_of_val(self.edges.as_slice()) + size_of_val(self.expanded.as_slice()))
    }

    /// Starts the next node's turn, in which its edges are added.
    pub fn begin(&mut self, moves: Result<Rc<Moves>, Limit>) -> Option<Rc<Moves>> {
        let moves = moves.map_err(|limit| self.limit.get_or_insert(limit).to_owned()).ok();
        self.expanded.push((self.edges.len(), moves.clone()));
        moves
    }

    /// None if they are not known.
    pub fn moves(&self, node: NodeId) -> Option<&Moves> {
        self.expanded.get(node as usize)?.1.as_deref()
    }

    pub fn leaving(&self, node: NodeId) -> &[Edge] {
        let start = |node: NodeId| self.expanded.get(node as usize).map_or(self.edges.len(), |&(start, _)| start);
        &self.edges[start(node)..start(node + 1)]
    }

    /// A shortest path of at least one edge that ends in a wanted one, and otherwise has allowed ones alone.
    pub fn path(
        &self,
        from: NodeId,
        is_allowed: impl Fn(&Edge) -> bool,
        is_wanted: impl Fn(&Edge) -> bool,
    ) -> Option<Vec<Edge>> {
        let (mut came_by, mut open) = (FxHashMap::<NodeId, Edge>::default(), VecDeque::from([from]));
        while let Some(node) = open.pop_front() {
            if let Some(&last) = self.leaving(node).iter().find(|edge| is_wanted(edge)) {
                let mut path: Vec<Edge> =
                    std::iter::successors(Some(last), |edge| came_by.get(&edge.from).copied()).collect();
                path.reverse();
                return Some(path);
            }
            for edge in self.leaving(node).iter().filter(|edge| edge.to != from && is_allowed(edge)) {
                came_by.entry(edge.to).or_insert_with(|| {
                    open.push_back(edge.to);
                    *edge
                });
            }
        }
        None
    }
}

pub fn steps(path: &[Edge]) -> Vec<Step> {
    path.iter().map(|edge| edge.step).collect()
}
