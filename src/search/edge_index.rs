//! Edges, grouped by one of their ends.

use super::StateId;

pub struct EdgeIndex {
    starts: Vec<u32>,
    edges: Vec<u32>,
}

impl EdgeIndex {
    pub fn new<E>(edges: &[E], states: usize, end: impl Fn(&E) -> StateId) -> Self {
        let mut starts = vec![0; states + 1];
        edges.iter().for_each(|edge| starts[end(edge) as usize] += 1);
        (1..starts.len()).for_each(|state| starts[state] += starts[state - 1]);
        let mut grouped = vec![0; edges.len()];
        for (index, edge) in edges.iter().enumerate().rev() {
            starts[end(edge) as usize] -= 1;
            grouped[starts[end(edge) as usize] as usize] = index as u32;
        }
        Self { starts, edges: grouped }
    }

    /// Their positions in the list that was given, in order.
    pub fn at(&self, state: StateId) -> impl DoubleEndedIterator<Item = usize> + '_ {
        self.edges[self.starts[state as usize] as usize..self.starts[state as usize + 1] as usize]
            .iter()
            .map(|&edge| edge as usize)
    }
}
