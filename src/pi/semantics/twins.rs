//! Finds definitions that differ only in what they and their callees are called, as generated text has many.

use super::{Code, PointId};
use crate::search::{Interner, Label, Limits, Lts, classes};

/// For each point, a number that it shares with those that have the same code all the way down.
pub fn identities(code: &Code) -> Vec<PointId> {
    let (mut kinds, mut words, mut edges) = (Interner::default(), Vec::new(), Vec::new());
    for (point, id) in code.points.iter().zip(0..) {
        words.clear();
        words.extend(
            [point.kind as usize, point.parameters, point.binds.len(), point.uses.len()].map(|word| word as u32),
        );
        words.extend(&point.uses);
        for body in &point.bodies {
            words.extend([body.new.len() as u32, body.parts.len() as u32]);
            body.parts.iter().for_each(|(_, slots)| words.extend([slots.len() as u32].iter().chain(slots)));
        }
        // Odd labels say what a point is, and even ones which of its parts is meant.
        edges.push((id, 2 * kinds.insert(&words).0 + 1, id));
        let parts = point.bodies.iter().flat_map(|body| &body.parts).zip(1..);
        edges.extend(parts.map(|(&(part, _), position): (_, Label)| (id, 2 * position, part)));
    }
    let states = code.points.len();
    classes(&Lts { states, edges }, false, None, Limits::default()).unwrap_or_else(|_| (0..states as PointId).collect())
}
