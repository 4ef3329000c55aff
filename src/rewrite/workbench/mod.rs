//! Tools for rule authors, all built on the engine's own matcher and journal.

mod confluence;
mod explore;
mod lint;
mod miss;
mod shape;
mod sketch;
mod snapshot;
mod why;
mod wording;

pub use explore::{Exploration, Stuck};
pub use sketch::Sketch;
