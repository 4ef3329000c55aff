//! Place/transition nets in PNML (ISO/IEC 15909-2), as graphs of the `net` metamodel. The rule set `net2pnml` writes them.

mod arcs;
mod ending;
mod labels;
mod own;
mod priorities;
mod reader;
mod timing;
mod unread;

pub(super) use reader::read;
