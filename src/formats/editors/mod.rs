//! The diagrams that editors keep with a model: where things are drawn, and in what colour.
//!
//! `project` finds them, and `shapes` tells which element each shape shows. `layout` reads places from
//! the shapes, and `colours` writes `marks` onto them. `copy` makes the coloured files, for which
//! `relink` keeps references right. No verdict depends on any of this.

mod colours;
mod copy;
pub(super) mod layout;
mod marks;
pub(super) mod project;
pub(super) mod relink;
pub(super) mod shapes;
pub(super) mod tags;

pub use copy::{ColouredCopy, EDITOR_FORMATS, coloured_copy, copies_among};
pub use layout::add_layout;
pub use marks::Marks;
pub(super) use marks::{Mark, Painting};
