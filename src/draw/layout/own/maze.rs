//! Searches for a way between the figures, for a line that no simple course suits.

use petgraph::algo::astar;
use petgraph::graph::{NodeIndex, UnGraph};
use petgraph::visit::EdgeRef;

use super::cost::{BEND, Surroundings};
use crate::draw::geometry::{Point, Rect, point};

/// How far from a figure the ways around it run, and its doors lead.
pub const BERTH: f64 = 18.0;
/// Ways are looked for around this many figures, those nearest to the line's ends.
const MAX_FIGURES: usize = 16;

/// A way out of a figure: from a point on its outline to one in front of that.
pub type Door = [Point; 2];

/// The cheapest level and upright line from a door of the source to a door of the target.
pub fn search(surroundings: &Surroundings, ends: [Rect; 2], doors: &[Vec<Door>; 2]) -> Option<Vec<Point>> {
    let mut solids = surroundings.solids.clone();
    let distance =
        |solid: &Rect| ends.iter().map(|end| solid.nearest(end.centre).distance(end.centre)).fold(f64::MAX, f64::min);
    solids.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    solids.truncate(MAX_FIGURES);
    solids.extend(ends);
    let rings =
        solids.iter().map(|solid| solid.grown(BERTH)).chain([Rect::hull(solids.iter().copied()).grown(2.0 * BERTH)]);
    let marks: Vec<_> = rings.flat_map(Rect::corners).chain(doors.iter().flatten().map(|door| door[1])).collect();
    let [xs, ys] = [|mark: &Point| mark.x, |mark: &Point| mark.y].map(|coordinate| {
        let mut values: Vec<_> = marks.iter().map(coordinate).collect();
        values.sort_by(f64::total_cmp);
        values.dedup();
        values
    });

    // Each crossing of the grid is two nodes, for going across and for going down. A bend joins them.
    // An edge holds its cost, unless it is a stretch of the grid, which is priced only if it is reached.
    let mut grid = UnGraph::<Point, Option<f64>, usize>::default();
    let node =
        |column: usize, row: usize, is_down: bool| NodeIndex::new(2 * (column * ys.len() + row) + usize::from(is_down));
    for (column, row) in (0..xs.len()).flat_map(|column| (0..ys.len()).map(move |row| (column, row))) {
        let [across, down] = [(); 2].map(|()| grid.add_node(point(xs[column], ys[row])));
        grid.add_edge(across, down, Some(BEND));
        column.checked_sub(1).map(|left| grid.add_edge(node(left, row, false), across, None));
        row.checked_sub(1).map(|above| grid.add_edge(node(column, above, true), down, None));
    }
    let [start, goal] = ends.map(|end| grid.add_node(end.centre));
    for (end, hub) in [start, goal].into_iter().enumerate() {
        for &door @ [sill, step] in &doors[end] {
            let outside =
                node(xs.iter().position(|&x| x == step.x)?, ys.iter().position(|&y| y == step.y)?, sill.x == step.x);
            let sill = grid.add_node(sill);
            grid.add_edge(hub, sill, Some(0.0));
            grid.add_edge(sill, outside, Some(surroundings.cost_of_door(door, end)));
        }
    }
    let cost = |edge: petgraph::graph::EdgeReference<'_, Option<f64>, usize>| {
        edge.weight().unwrap_or_else(|| surroundings.cost_of_stretch([grid[edge.source()], grid[edge.target()]]))
    };
    let target = ends[1].grown(2.0 * BERTH);
    let (_, path) = astar(&grid, start, |at| at == goal, cost, |at| target.nearest(grid[at]).distance(grid[at]))?;
    let mut line: Vec<_> = path[1..path.len() - 1].iter().map(|&at| grid[at]).collect();
    line.dedup();
    (line.len() > 1).then_some(line)
}
