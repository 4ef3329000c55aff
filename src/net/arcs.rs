//! A net that can be edited: an arc is added or removed in constant time at any degree.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

/// Places and transitions share one range of numbers.
pub(super) type Vertex = u32;

pub(super) const OUT: usize = 0;
pub(super) const IN: usize = 1;

/// The arrays hold what belongs to its source, then to its target.
struct Arc {
    ends: [Vertex; 2],
    positions: [u32; 2],
    weight: u32,
}

#[derive(Clone, Default)]
struct Neighbourhood {
    arcs: [SmallVec<[u32; 4]>; 2],
    /// The same for vertices with the same arcs.
    fingerprint: u64,
    removed: bool,
    is_touched: bool,
}

pub(super) struct ArcGraph {
    arcs: Vec<Arc>,
    vertices: Vec<Neighbourhood>,
    touched: Vec<Vertex>,
}

impl ArcGraph {
    /// Every vertex starts out touched.
    pub fn new(vertices: usize) -> Self {
        Self {
            arcs: Vec::new(),
            vertices: vec![Neighbourhood { is_touched: true, ..Neighbourhood::default() }; vertices],
            touched: (0..vertices as Vertex).rev().collect(),
        }
    }

    /// A vertex whose arcs have changed since it was last returned.
    pub fn next_touched(&mut self) -> Option<Vertex> {
        let vertex =
            std::iter::from_fn(|| self.touched.pop()).find(|&vertex| !self.vertices[vertex as usize].removed)?;
        self.vertices[vertex as usize].is_touched = false;
        Some(vertex)
    }

    pub fn contains(&self, vertex: Vertex) -> bool {
        !self.vertices[vertex as usize].removed
    }

    pub fn degree(&self, vertex: Vertex, side: usize) -> usize {
        self.vertices[vertex as usize].arcs[side].len()
    }

    /// With their weights, in no particular order.
    pub fn neighbours(&self, vertex: Vertex, side: usize) -> impl Iterator<Item = (Vertex, u32)> + '_ {
        let arcs = self.vertices[vertex as usize].arcs[side].iter().map(|&arc| &self.arcs[arc as usize]);
        arcs.map(move |arc| (arc.ends[1 - side], arc.weight))
    }

    /// The neighbour, if there is just one and its weight is 1.
    pub fn only(&self, vertex: Vertex, side: usize) -> Option<Vertex> {
        self.neighbours(vertex, side)
            .next()
            .filter(|&(_, weight)| weight == 1 && self.degree(vertex, side) == 1)
            .map(|(other, _)| other)
    }

    pub fn fingerprint(&self, vertex: Vertex) -> u64 {
        self.vertices[vertex as usize].fingerprint
    }

    pub fn have_same_arcs(&self, a: Vertex, b: Vertex) -> bool {
        let sorted = |vertex, side| {
            let mut neighbours: SmallVec<[_; 8]> = self.neighbours(vertex, side).collect();
            neighbours.sort_unstable();
            neighbours
        };
        self.fingerprint(a) == self.fingerprint(b)
            && [OUT, IN].into_iter().all(|side| sorted(a, side) == sorted(b, side))
    }

    /// Adds to the weight of an arc that is already there.
    pub fn connect(&mut self, from: Vertex, to: Vertex, mut weight: u32) {
        let ends = [from, to];
        let side = usize::from(self.degree(to, IN) < self.degree(from, OUT));
        let existing =
            self.vertices[ends[side] as usize].arcs[side].iter().find(|&&arc| self.arcs[arc as usize].ends == ends);
        if let Some(&arc) = existing {
            weight += self.arcs[arc as usize].weight;
            self.disconnect(arc);
        }
        self.add(from, to, weight);
    }

    /// There must be no arc between the two yet.
    pub fn add(&mut self, from: Vertex, to: Vertex, weight: u32) {
        let arc = self.arcs.len() as u32;
        self.arcs.push(Arc {
            ends: [from, to],
            positions: [self.degree(from, OUT) as u32, self.degree(to, IN) as u32],
            weight,
        });
        for side in [OUT, IN] {
            self.account(arc, side).arcs[side].push(arc);
        }
    }

    pub fn disconnect_all(&mut self, vertex: Vertex, side: usize) {
        while let Some(&arc) = self.vertices[vertex as usize].arcs[side].last() {
            self.disconnect(arc);
        }
    }

    pub fn remove(&mut self, vertex: Vertex) {
        self.disconnect_all(vertex, OUT);
        self.disconnect_all(vertex, IN);
        self.vertices[vertex as usize].removed = true;
    }

    fn disconnect(&mut self, arc: u32) {
        for side in [OUT, IN] {
            let position = self.arcs[arc as usize].positions[side];
            let list = &mut self.account(arc, side).arcs[side];
            list.swap_remove(position as usize);
            if let Some(&moved) = list.get(position as usize) {
                self.arcs[moved as usize].positions[side] = position;
            }
        }
    }

    /// Takes an arc into, or out of, the fingerprint of one of its ends.
    fn account(&mut self, arc: u32, side: usize) -> &mut Neighbourhood {
        let Arc { ends, weight, .. } = self.arcs[arc as usize];
        let vertex = &mut self.vertices[ends[side] as usize];
        vertex.fingerprint ^= FxBuildHasher.hash_one(FxBuildHasher.hash_one((ends[1 - side], weight, side)));
        if !std::mem::replace(&mut vertex.is_touched, true) {
            self.touched.push(ends[side]);
        }
        vertex
    }
}
