//! Pictures of graphs, as SVG, PNG or DOT. Knows no formalism: shapes and labels come from the metamodel.
//!
//! `excerpt` chooses what to show and `scene` says how each element looks. `layout` gives it all a
//! place, `svg` writes that down and `png` paints it. `dot` writes the scene, and leaves the layout to
//! Graphviz.

mod colour;
mod dot;
mod excerpt;
mod geometry;
mod layout;
mod nesting;
mod outline;
mod png;
mod scene;
mod svg;
pub(crate) mod text;

pub use dot::dot;
pub use excerpt::{MAX_EDGES, MAX_NODES};
pub use png::png;
pub use svg::{svg, svg_in_columns};

use crate::graph::Graph;

/// A graph under a heading and some lines of text.
#[derive(Clone, Copy, Debug)]
pub struct Picture<'a> {
    pub title: &'a str,
    pub caption: &'a [String],
    pub graph: &'a Graph,
}
