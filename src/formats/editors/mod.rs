//! The diagrams that editors keep with a model: where things are drawn, and in what colour.
//!
//! `project` finds them, and `shapes` tells which element each shape shows. `layout` reads places from
//! the shapes. No verdict depends on any of this.

pub(super) mod layout;
pub(super) mod project;
pub(super) mod shapes;

pub use layout::add_layout;
