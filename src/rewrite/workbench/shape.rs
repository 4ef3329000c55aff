//! Coloured graphs up to isomorphism.
//!
//! Colour refinement gives a hash that isomorphic graphs share, and nearly always an order of the
//! vertices in which they are equal. Where it does not, petgraph decides. A hash alone never does.

use petgraph::algo::is_isomorphic_matching;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Shape {
    pub colours: Vec<u32>,
    /// Source, target and colour.
    pub arcs: Vec<[u32; 3]>,
}

#[inline]
fn mix(value: u64) -> u64 {
    let product = u128::from(value ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}

/// A hash for each vertex, of its colour and of all that surrounds it.
#[derive(Default)]
struct Refinement {
    hashes: Vec<u64>,
    next: Vec<u64>,
    sorted: Vec<(u64, u32)>,
}

impl Refinement {
    fn start(&mut self, shape: &Shape) {
        self.hashes.clear();
        self.hashes.extend(shape.colours.iter().map(|&colour| mix(colour.into())));
        self.refine(shape);
    }

    fn sum(&self) -> u64 {
        self.hashes.iter().fold(0, |sum, &hash| sum.wrapping_add(hash))
    }

    /// Goes on until no more vertices can be told apart.
    fn refine(&mut self, shape: &Shape) {
        let mut classes = 0;
        loop {
            // Two rounds for each count, which is the dearer part.
            for _ in 0..2 {
                self.next.clear();
                self.next.extend(self.hashes.iter().map(|&hash| mix(hash)));
                for &[from, to, colour] in &shape.arcs {
                    let (from, to, colour) = (from as usize, to as usize, u64::from(colour) * 2);
                    self.next[from] = self.next[from].wrapping_add(mix(self.hashes[to].wrapping_add(colour + 1)));
                    self.next[to] = self.next[to].wrapping_add(mix(self.hashes[from].wrapping_add(colour + 2)));
                }
                std::mem::swap(&mut self.hashes, &mut self.next);
            }
            self.sorted.clear();
            self.sorted.extend(self.hashes.iter().copied().zip(0..));
            self.sorted.sort_unstable();
            let count = self.sorted.chunk_by(|a, b| a.0 == b.0).count();
            if count == self.hashes.len() || count <= std::mem::replace(&mut classes, count) {
                return;
            }
        }
    }

    /// Singles out one of each set of alike vertices, until all differ. Returns whether it had to.
    fn break_ties(&mut self, shape: &Shape) -> bool {
        let mut has_ties = false;
        let mut degrees = Vec::new();
        for _ in 0..self.hashes.len() {
            let mut tied =
                self.sorted.windows(2).filter(|pair| pair[0].0 == pair[1].0).map(|pair| pair[0].1 as usize).peekable();
            if tied.peek().is_some() && !std::mem::replace(&mut has_ties, true) {
                degrees = vec![0u32; self.hashes.len()];
                shape.arcs.iter().flat_map(|arc| &arc[..2]).for_each(|&end| degrees[end as usize] += 1);
            }
            // Alike vertices with no arc, or one to a vertex that is singled out, can stand in any order.
            let Some(vertex) = tied.find(|&vertex| degrees[vertex] > 1) else { break };
            self.hashes[vertex] = mix(!self.hashes[vertex]);
            self.refine(shape);
        }
        has_ties
    }

    fn renumber(&self, shape: &Shape, into: &mut Shape) {
        let mut rank = SmallVec::<[u32; 64]>::from_elem(0, self.sorted.len());
        (0..).zip(&self.sorted).for_each(|(position, &(_, vertex))| rank[vertex as usize] = position);
        into.colours.clear();
        into.colours.extend(self.sorted.iter().map(|&(_, vertex)| shape.colours[vertex as usize]));
        into.arcs.clear();
        into.arcs.extend(shape.arcs.iter().map(|&[from, to, colour]| [rank[from as usize], rank[to as usize], colour]));
        into.arcs.sort_unstable_by_key(|&[from, to, colour]| {
            u128::from(from) << 64 | u128::from(to) << 32 | u128::from(colour)
        });
    }
}

impl Shape {
    /// Refines by what singling out each vertex would reveal. It costs a refinement for each, and tells
    /// apart what plain refinement cannot, such as two triangles and a hexagon.
    fn close_up(&self) -> CloseUp {
        let (mut plain, mut probe) = (Refinement::default(), Refinement::default());
        plain.start(self);
        let mut reveal = |vertex: usize| {
            probe.hashes.clone_from(&plain.hashes);
            probe.hashes[vertex] = mix(!probe.hashes[vertex]);
            probe.refine(self);
            probe.sum()
        };
        plain.hashes = (0..self.colours.len()).map(&mut reveal).collect();
        plain.refine(self);
        let (hash, hashes, mut ordered) = (plain.sum(), plain.hashes.clone(), Self::default());
        plain.break_ties(self);
        plain.renumber(self, &mut ordered);
        CloseUp { hash, hashes, ordered }
    }

    /// petgraph's test takes no parallel edges, so each arc becomes a vertex.
    fn subdivided(&self, hashes: &[u64]) -> DiGraph<(u32, Option<u64>), ()> {
        let mut graph = DiGraph::new();
        self.colours.iter().zip(hashes).for_each(|(&colour, &hash)| _ = graph.add_node((colour, Some(hash))));
        for &[from, to, colour] in &self.arcs {
            let middle = graph.add_node((colour, None));
            graph.extend_with_edges([(from.into(), middle), (middle, to.into())]);
        }
        graph
    }
}

struct CloseUp {
    hash: u64,
    /// By vertex of the shape that it was made from.
    hashes: Vec<u64>,
    ordered: Shape,
}

/// Numbers shapes from 0, with one number for those that are isomorphic.
#[derive(Default)]
pub(super) struct Shapes {
    by_hash: FxHashMap<u64, SmallVec<[u32; 2]>>,
    known: Vec<Shape>,
    close_ups: FxHashMap<u32, CloseUp>,
    pub bytes: usize,
    refinement: Refinement,
    ordered: Shape,
}

impl Shapes {
    pub fn len(&self) -> usize {
        self.known.len()
    }

    pub fn number(&mut self, shape: &Shape) -> u32 {
        self.refinement.start(shape);
        let hash = self.refinement.sum();
        let guessed = self.refinement.break_ties(shape);
        self.refinement.renumber(shape, &mut self.ordered);
        let (candidates, ordered) = (self.by_hash.entry(hash).or_default(), &self.ordered);
        if let Some(&number) = candidates.iter().find(|&&number| self.known[number as usize] == *ordered) {
            return number;
        }
        let mut own = None;
        for &number in candidates.iter().filter(|_| guessed) {
            let known = &self.known[number as usize];
            let (a, b) = (
                own.get_or_insert_with(|| ordered.close_up()),
                self.close_ups.entry(number).or_insert_with(|| known.close_up()),
            );
            let is_isomorphic = || {
                is_isomorphic_matching(
                    &ordered.subdivided(&a.hashes),
                    &known.subdivided(&b.hashes),
                    |a, b| a == b,
                    |(), ()| true,
                )
            };
            if a.hash == b.hash && (a.ordered == b.ordered || is_isomorphic()) {
                return number;
            }
        }
        let size = size_of_val(ordered.colours.as_slice()) + size_of_val(ordered.arcs.as_slice()) + 100;
        self.bytes += if own.is_some() { 3 * size } else { size };
        self.known.push(ordered.clone());
        candidates.push(self.known.len() as u32 - 1);
        self.known.len() as u32 - 1
    }
}

#[cfg(test)]
mod tests {
    use super::{Shape, Shapes};

    fn permuted(shape: &Shape, order: &[u32]) -> Shape {
        let mut colours = shape.colours.clone();
        order.iter().zip(&shape.colours).for_each(|(&to, &colour)| colours[to as usize] = colour);
        let mut arcs: Vec<_> =
            shape.arcs.iter().map(|&[from, to, colour]| [order[from as usize], order[to as usize], colour]).collect();
        arcs.sort_unstable();
        Shape { colours, arcs }
    }

    fn permutations(size: u32) -> Vec<Vec<u32>> {
        (0..size).fold(vec![Vec::new()], |all, next| {
            all.iter()
                .flat_map(|order| (0..=order.len()).map(move |at| [&order[..at], &[next], &order[at..]].concat()))
                .collect()
        })
    }

    #[test]
    fn numbers_are_equal_just_if_some_permutation_makes_the_shapes_equal() {
        let (mut random, orders) = (fastrand::Rng::with_seed(3), permutations(6));
        let (mut shapes, mut numbers) = (Shapes::default(), std::collections::BTreeMap::new());
        for round in 0..600 {
            // Unions of cycles look alike to refinement, so every other shape is one.
            let arcs = match round % 2 {
                0 => (0..6).zip(&orders[random.usize(..orders.len())]).map(|(from, &to)| [from, to, 0]).collect(),
                _ => (0..random.usize(..5)).map(|_| [random.u32(..6), random.u32(..6), random.u32(..5) / 4]).collect(),
            };
            let shape = Shape { colours: (0..6).map(|_| random.u32(..12) / 11).collect(), arcs };
            let least = orders
                .iter()
                .map(|order| permuted(&shape, order))
                .map(|shape| (shape.colours, shape.arcs))
                .min()
                .unwrap();
            let next = numbers.len() as u32;
            assert_eq!(shapes.number(&shape), *numbers.entry(least).or_insert(next), "{shape:?}");
        }
        assert!((50..400).contains(&numbers.len()));
    }
}
