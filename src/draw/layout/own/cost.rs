//! How much a line is in the way.

use crate::draw::geometry::{Point, Rect, meeting, point, segments};
use crate::draw::outline::{BAR_THICKNESS, has_tips};
use crate::draw::scene::{Arrow, Scene};
use crate::graph::Shape;

// What each flaw of a course is worth, in pixels of length.
const THROUGH_FIGURE: f64 = 5_000.0;
pub const ALONG_LINE: f64 = 450.0;
const BACKWARDS: f64 = 400.0;
const CLOSE_SHAVE: f64 = 200.0;
const SLANT: f64 = 170.0;
const CROSSING: f64 = 130.0;
pub const BEND: f64 = 70.0;

/// A shorter stretch looks like a kink, or is all arrowhead.
const MIN_STRETCH: f64 = 15.0;

/// What a line might run into.
#[derive(Default)]
pub struct Surroundings {
    pub solids: Vec<Rect>,
    /// The line's own figures.
    ends: Vec<Rect>,
    /// By end, if that is a bar: the space on the side that its lines of the other direction use.
    wrong_sides: [Option<Rect>; 2],
    borders: Vec<[Point; 2]>,
    /// Each with whether the line may well share it, since both leave or enter the same tip.
    lines: Vec<([Point; 2], bool)>,
}

impl Surroundings {
    pub fn of(scene: &Scene<'_>, frames: &[Rect], lines: &[Vec<Point>], arrow: &Arrow<'_>, area: Rect) -> Self {
        let wrong_sides = [0, 1].map(|end| wrong_side(scene, frames, arrow.ends()[end], end));
        let mut found = Self { wrong_sides, ..Self::default() };
        for (index, &frame) in frames.iter().enumerate().filter(|(_, frame)| frame.overlap(area) > 0.0) {
            let [a, b, c, d] = frame.polygon();
            match (scene.figures[index].is_holder, arrow.ends().contains(&index)) {
                (true, _) => found.borders.extend([[a, b], [b, c], [c, d], [d, a]]),
                (false, true) => found.ends.push(frame),
                (false, false) => found.solids.push(frame),
            }
        }
        for (other, line) in scene.arrows.iter().zip(lines) {
            let shares =
                |end: usize| other.ends()[end] == arrow.ends()[end] && has_tips(scene.figures[arrow.ends()[end]].shape);
            let near = segments(line).filter(|&segment| area.is_cut_by(segment));
            // Branches that set out together would leave it unclear which note is whose.
            let may_share =
                other.ends() != arrow.ends() && (shares(1) || (shares(0) && arrow.note.size().height == 0.0));
            found.lines.extend(near.map(|segment| (segment, may_share)));
        }
        found
    }

    /// The first and the last stretch of a line may touch its own figures.
    fn cost_of_figures(&self, segment: [Point; 2], is_inner: bool) -> f64 {
        let close = self.solids.iter().filter(|solid| solid.grown(5.5).is_cut_by(segment));
        let others = close.map(|solid| if solid.is_cut_by(segment) { THROUGH_FIGURE } else { CLOSE_SHAVE });
        let margin = |end: &Rect| if is_inner { 3.0 } else { -0.3 * end.size.width.min(end.size.height) };
        let own = self.ends.iter().filter(|end| end.grown(margin(end)).is_cut_by(segment));
        others.sum::<f64>() + own.count() as f64 * THROUGH_FIGURE
    }

    fn cost_of_line_to_figures(&self, line: &[Point]) -> f64 {
        segments(line)
            .enumerate()
            .map(|(at, segment)| self.cost_of_figures(segment, at > 0 && at + 2 < line.len()))
            .sum()
    }

    /// Whether a line is level or upright throughout, and can be told from all else.
    pub fn is_clean(&self, line: &[Point]) -> bool {
        let is_hidden = |segment| self.lines.iter().any(|&(other, may_share)| !may_share && runs_along(segment, other));
        self.cost_of_line_to_figures(line) < THROUGH_FIGURE
            && !turns_back(line)
            && !segments(line).any(|it| is_slanted(it) || it[0].distance(it[1]) < MIN_STRETCH || is_hidden(it))
    }

    /// Its length, and what it crosses or hides.
    fn cost_of_ink(&self, segment @ [a, b]: [Point; 2]) -> f64 {
        let crosses = |other| meeting(segment, other).is_some_and(|at| at.iter().all(|it| (0.01..0.99).contains(it)));
        let meetings = self.lines.iter().map(|&(other, may_share)| match runs_along(segment, other) {
            true if may_share => BEND,
            true => ALONG_LINE,
            false => CROSSING * f64::from(crosses(other)),
        });
        let borders = self.borders.iter().filter(|&&border| runs_along(segment, border)).count() as f64;
        let slant = if is_slanted(segment) { SLANT + 0.5 * a.distance(b) } else { 0.0 };
        a.distance(b) + slant + meetings.sum::<f64>() + borders * CLOSE_SHAVE
    }

    fn cost_of_tip(&self, tip: Point, end: usize) -> f64 {
        BACKWARDS * f64::from(self.wrong_sides[end].is_some_and(|side| side.contains(tip)))
    }

    pub fn cost_of_stretch(&self, segment: [Point; 2]) -> f64 {
        self.cost_of_figures(segment, true) + self.cost_of_ink(segment)
    }

    /// `end` is 0 at the source and 1 at the target.
    pub fn cost_of_door(&self, door: [Point; 2], end: usize) -> f64 {
        self.cost_of_figures(door, false) + self.cost_of_ink(door) + self.cost_of_tip(door[0], end)
    }

    pub fn cost(&self, line: &[Point]) -> f64 {
        let [first, .., last] = *line else { return THROUGH_FIGURE };
        let kinks = segments(line).filter(|[a, b]| line.len() > 2 && a.distance(*b) < MIN_STRETCH).count();
        let bends = (line.len() - 2 + kinks) as f64 * BEND + THROUGH_FIGURE * f64::from(turns_back(line));
        let ink: f64 = segments(line).map(|segment| self.cost_of_ink(segment)).sum();
        self.cost_of_line_to_figures(line) + ink + bends + self.cost_of_tip(first, 0) + self.cost_of_tip(last, 1)
    }
}

/// Lines enter a bar on one side and leave it on the other.
fn wrong_side(scene: &Scene<'_>, frames: &[Rect], bar: usize, end: usize) -> Option<Rect> {
    let frame = (scene.figures[bar].shape == Shape::Bar).then_some(frames[bar])?;
    let is_flat = frame.size.width > frame.size.height;
    let opposite =
        scene.arrows.iter().filter(|other| other.ends()[1 - end] == bar).map(|other| frames[other.ends()[end]].centre);
    let votes: f64 =
        opposite.map(|far| if is_flat { far.y - frame.centre.y } else { far.x - frame.centre.x }.signum()).sum();
    let shift = BAR_THICKNESS / 2.0 * votes.signum();
    let centre = frame.centre.moved(if is_flat { point(0.0, shift) } else { point(shift, 0.0) });
    (votes != 0.0).then_some(Rect { centre, ..frame })
}

fn turns_back(line: &[Point]) -> bool {
    line.windows(3).any(|corner| runs_along([corner[0], corner[1]], [corner[1], corner[2]]))
}

fn is_slanted([a, b]: [Point; 2]) -> bool {
    (a.x - b.x).abs().min((a.y - b.y).abs()) > 1.5
}

/// Whether two segments would look like one for a stretch.
fn runs_along([a, b]: [Point; 2], other: [Point; 2]) -> bool {
    let length = a.distance(b).max(f64::EPSILON);
    let (x, y) = ((b.x - a.x) / length, (b.y - a.y) / length);
    let along = other.map(|p| (p.x - a.x) * x + (p.y - a.y) * y);
    other.iter().all(|p| ((p.x - a.x) * y - (p.y - a.y) * x).abs() < 6.0)
        && along[0].max(along[1]).min(length) - along[0].min(along[1]).max(0.0) > 4.0
}
