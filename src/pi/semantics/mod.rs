//! What agents can do, and when two states are the same. Every command asks this and nothing else.
//!
//! An agent is compiled to `Code`. A running agent is a list of `Thread`s, which `moves` takes a step
//! further. `States` numbers such lists up to structural congruence and renaming, and `Space` remembers
//! the moves between those numbers.

mod code;
mod compile;
mod congruence;
mod moves;
mod names;
mod persistent;
mod renaming;
mod roles;
mod space;
mod states;
mod system;
mod twins;

pub(super) use self::code::{Body, Code, Kind, LOCAL, Need, Point, PointId, Slot, Thread};
pub(super) use self::moves::{Action, Label, Move, Options};
pub(super) use self::names::{Condition, Name, Names, Nature, Supply, renumber};
pub(super) use self::space::{Edge, Instance, Space};
pub(super) use self::states::{Remains, States};
pub(super) use self::system::{Sameness, Start, System};
