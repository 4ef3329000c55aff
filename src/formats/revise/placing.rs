//! Finds room for a new shape, and the ends of a straight line between two.

use crate::formats::editors::layout::{Bounds, Point};

/// Between a new shape and the one that it is put beside: the first is enough for an arrowhead.
const GAPS: [i32; 3] = [18, 40, 70];

/// Between a new shape and any other.
const CLEARANCE: i32 = 12;

pub(super) fn centre([left, top, width, height]: Bounds) -> Point {
    [left + width / 2, top + height / 2]
}

pub(super) fn sized([x, y]: Point, [width, height]: Point) -> Bounds {
    [x - width / 2, y - height / 2, width, height]
}

fn overlap(one: Bounds, other: Bounds) -> bool {
    (0..2).all(|axis| one[axis] < other[axis] + other[axis + 2] && other[axis] < one[axis] + one[axis + 2])
}

/// A place at a side of `beside` that covers the fewest shapes, and then is nearest to `towards`.
pub(super) fn place(size: Point, beside: Bounds, towards: Point, shapes: &[Bounds]) -> Bounds {
    let [x, y] = centre(beside);
    let places = GAPS.into_iter().flat_map(|gap| {
        let [across, down] = [0, 1].map(|axis| (beside[axis + 2] + size[axis]) / 2 + gap);
        [[x, y - down], [x - across, y], [x + across, y], [x, y + down]].map(|centre| (gap, sized(centre, size)))
    });
    // Frames and lanes are around the old shape too, and are better not left.
    let (around, others): (Vec<Bounds>, Vec<Bounds>) =
        shapes.iter().partition(|&&it| it != beside && overlap(it, beside));
    let cost = |&(gap, place): &(i32, Bounds)| {
        let room = sized(centre(place), size.map(|side| side + 2 * CLEARANCE));
        let covered = others.iter().filter(|&&other| overlap(other, room)).count();
        let left = around.iter().filter(|&&frame| !overlap(frame, place)).count();
        let distance: u32 = (0..2).map(|axis| centre(place)[axis].abs_diff(towards[axis])).sum();
        (place[0] < 0 || place[1] < 0, covered + left, gap, distance)
    };
    places.min_by_key(cost).map_or(beside, |(_, place)| place)
}

/// Where the line between two shapes' centres leaves each of them.
pub(super) fn line(from: Bounds, to: Bounds) -> [Point; 2] {
    [(from, to), (to, from)].map(|(own, other)| {
        let (start, end) = (centre(own), centre(other));
        let reach = |axis: usize| f64::from(own[axis + 2]) / 2.0 / f64::from(end[axis].abs_diff(start[axis]).max(1));
        let part = reach(0).min(reach(1)).min(1.0);
        [0, 1].map(|axis| start[axis] + (f64::from(end[axis] - start[axis]) * part).round() as i32)
    })
}
