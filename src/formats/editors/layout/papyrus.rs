//! Papyrus places a shape relative to the one around it, and a bend relative to the ends of its line.

use rustc_hash::FxHashMap;

use super::{Bounds, Place, Point, bends, coordinate, coordinates};
use crate::formats::editors::shapes::{Diagram, is_papyrus_shape};
use crate::formats::xml::Xml;

/// Where a compartment starts in an activity's frame, below its title. The file does not say, since it
/// depends on fonts; this is the usual distance between absolute bends and the shapes that they touch.
const FRAME_INSET: Point = [5, 41];
/// The same in a partition or a structured node, whose title has one line.
const GROUP_INSET: Point = [5, 22];

/// In place of a point's distance from the target, this says that the point is absolute.
const ABSOLUTE: i32 = -643_984;

pub fn places(diagram: Diagram<'_>) -> Vec<(&str, Place)> {
    let views = views(diagram.element);
    let by_id: FxHashMap<_, _> = views.values().filter_map(|view| Some((view.element.id()?, view))).collect();
    let lines = diagram.element.children().filter_map(|edge| Some((edge.index, Line::of(edge, &by_id)?)));
    let lines: FxHashMap<_, _> = lines.collect();
    let drift = drift(lines.values());
    let place = |element: Xml<'_>| match lines.get(&element.index) {
        Some(line) => Some(bends(line.points(drift))),
        None => views.get(&element.index).map(|view| Place::Shape(view.bounds)),
    };
    diagram.shapes().filter_map(|shape| Some((shape.subject, place(shape.element)?))).collect()
}

struct View<'a> {
    element: Xml<'a>,
    bounds: Bounds,
}

/// The visible shapes and compartments, by their elements' indices.
fn views(diagram: Xml<'_>) -> FxHashMap<usize, View<'_>> {
    let mut views: FxHashMap<usize, View<'_>> = FxHashMap::default();
    for element in diagram.subtree().filter(|it| it.tag() == "children" && it.attribute("visible") != Some("false")) {
        let parent = element.parent();
        let [left, top, ..] = match views.get(&parent.index) {
            Some(parent) => parent.bounds,
            None if parent.index == diagram.index => [0; 4],
            None => continue,
        };
        let constraint = element.child("layoutConstraint");
        let [x, y, width, height] = ["x", "y", "width", "height"]
            .map(|name| constraint.and_then(|it| coordinate(it.attribute(name)?)).unwrap_or(0));
        let [x, y] = match is_papyrus_shape(element) {
            true => [x, y],
            false if parent.parent().index == diagram.index => FRAME_INSET,
            false => GROUP_INSET,
        };
        views.insert(element.index, View { element, bounds: [left + x, top + y, width.max(0), height.max(0)] });
    }
    views
}

/// Where a line meets a shape.
#[derive(Clone, Copy)]
struct Anchor {
    point: Point,
    /// It is a guess along an axis on which the shape has its default size.
    is_exact: [bool; 2],
}

impl Anchor {
    /// An anchor's `id` has fractions of the shape's size, as in `(0.5,1.0)`. With none it is the centre.
    fn of(view: &View<'_>, anchor: Option<Xml<'_>>) -> Self {
        let fractions = anchor.and_then(|anchor| {
            let (x, y) = anchor.attribute("id")?.strip_prefix('(')?.split_once(')')?.0.split_once(',')?;
            Some([x.trim().parse::<f64>().ok()?, y.trim().parse().ok()?])
        });
        let fractions = fractions.unwrap_or([0.5; 2]);
        let usual = match view.element.child("element").and_then(Xml::written_type).unwrap_or("") {
            ty if ty.ends_with("Pin") => [16, 16],
            ty if ty.ends_with("Action") => [80, 40],
            _ => [20, 20],
        };
        let is_exact = [0, 1].map(|axis| view.bounds[axis + 2] > 0);
        let point = [0, 1].map(|axis| {
            let size = if is_exact[axis] { view.bounds[axis + 2] } else { usual[axis] };
            view.bounds[axis] + (f64::from(size) * fractions[axis].clamp(0.0, 1.0)).round() as i32
        });
        Self { point, is_exact }
    }
}

struct Line {
    ends: [Anchor; 2],
    /// Each point's distance from the source's anchor, then from the target's.
    offsets: Vec<[i32; 4]>,
}

impl Line {
    fn of(edge: Xml<'_>, views: &FxHashMap<&str, &View<'_>>) -> Option<Self> {
        let end = |side, anchor| Some(Anchor::of(views.get(edge.attribute(side)?)?, edge.child(anchor)));
        let points = edge.child("bendpoints")?.attribute("points").unwrap_or("");
        let offsets = points.split_terminator('$').map(|point| coordinates(point.trim_matches(['[', ']']), ','));
        Some(Self {
            ends: [end("source", "sourceAnchor")?, end("target", "targetAnchor")?],
            offsets: offsets.collect::<Option<_>>()?,
        })
    }

    /// All points follow the same end, so that right angles stay right.
    fn points(&self, drift: Point) -> Vec<Point> {
        let [source, target] = self.ends;
        let along = |axis: usize, offset: &[i32; 4]| {
            let (from_source, from_target) = (source.point[axis] + offset[axis], target.point[axis] + offset[axis + 2]);
            match (source.is_exact[axis], target.is_exact[axis]) {
                _ if offset[2] == ABSOLUTE => offset[axis] + drift[axis],
                (true, false) => from_source,
                (false, true) => from_target,
                _ => from_source.midpoint(from_target),
            }
        };
        self.offsets.iter().map(|offset| [along(0, offset), along(1, offset)]).collect()
    }
}

/// How far the true inset is from [`FRAME_INSET`]: the commonest gap between an absolute line's end and its
/// anchor. Papyrus leaves an end behind when its shape moves, so one gap alone says nothing.
fn drift<'a>(lines: impl Iterator<Item = &'a Line>) -> Point {
    let mut gaps: FxHashMap<Point, usize> = FxHashMap::default();
    for line in lines {
        for (anchor, offset) in line.ends.iter().zip([line.offsets.first(), line.offsets.last()]) {
            if let (Some(&[x, y, ABSOLUTE, _]), [true, true]) = (offset, anchor.is_exact) {
                *gaps.entry([anchor.point[0] - x, anchor.point[1] - y]).or_default() += 1;
            }
        }
    }
    gaps.into_iter().filter(|&(_, count)| count > 2).max_by_key(|&(gap, count)| (count, gap)).map_or([0, 0], |it| it.0)
}
