//! How much a line is in the way.

use crate::draw::geometry::{Point, Rect, meeting, segments};
use crate::draw::outline::has_tips;
use crate::draw::scene::{Arrow, Scene};

// What each flaw of a course is worth, in pixels of length.
const THROUGH_FIGURE: f64 = 5_000.0;
pub const ALONG_LINE: f64 = 450.0;
const CLOSE_SHAVE: f64 = 200.0;
const SLANT: f64 = 170.0;
const CROSSING: f64 = 130.0;
pub const BEND: f64 = 70.0;

/// A shorter stretch looks like a kink, or is all arrowhead.
const MIN_STRETCH: f64 = 15.0;

/// What a line might run into.
pub struct Surroundings {
    pub solids: Vec<Rect>,
    /// The line's own figures.
    ends: Vec<Rect>,
    borders: Vec<[Point; 2]>,
    /// Each with whether the line may well share it, since both leave or enter the same tip.
    lines: Vec<([Point; 2], bool)>,
}

impl Surroundings {
    pub fn of(scene: &Scene<'_>, frames: &[Rect], lines: &[Vec<Point>], arrow: &Arrow<'_>, area: Rect) -> Self {
        let mut found = Self { solids: Vec::new(), ends: Vec::new(), borders: Vec::new(), lines: Vec::new() };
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

    fn cost_of_figures(&self, line: &[Point]) -> f64 {
        let cost = |(at, segment): (usize, [Point; 2])| {
            let close = self.solids.iter().filter(|solid| solid.grown(5.5).is_cut_by(segment));
            let others = close.map(|solid| if solid.is_cut_by(segment) { THROUGH_FIGURE } else { CLOSE_SHAVE });
            let is_inner = at > 0 && at + 2 < line.len();
            let own = self.ends.iter().filter(|end| {
                end.grown(if is_inner { 0.0 } else { -end.size.width.min(end.size.height) * 0.3 }).is_cut_by(segment)
            });
            others.sum::<f64>() + own.count() as f64 * THROUGH_FIGURE
        };
        segments(line).enumerate().map(cost).sum()
    }

    /// Whether a line is level or upright throughout, and can be told from all else.
    pub fn is_clean(&self, line: &[Point]) -> bool {
        let is_hidden = |segment| self.lines.iter().any(|&(other, may_share)| !may_share && runs_along(segment, other));
        self.cost_of_figures(line) < THROUGH_FIGURE
            && !segments(line).any(|it| is_slanted(it) || it[0].distance(it[1]) < MIN_STRETCH || is_hidden(it))
    }

    pub fn cost(&self, line: &[Point]) -> f64 {
        let cost = |segment @ [a, b]: [Point; 2]| {
            let crosses =
                |other| meeting(segment, other).is_some_and(|at| at.iter().all(|it| (0.01..0.99).contains(it)));
            let meetings = self.lines.iter().map(|&(other, may_share)| match runs_along(segment, other) {
                true if may_share => BEND,
                true => ALONG_LINE,
                false => CROSSING * f64::from(crosses(other)),
            });
            let borders = self.borders.iter().filter(|&&border| runs_along(segment, border)).count() as f64;
            let length = a.distance(b);
            let slant = if is_slanted(segment) { SLANT + 0.5 * length } else { 0.0 };
            let kink = if line.len() > 2 && length < MIN_STRETCH { BEND } else { 0.0 };
            length + slant + kink + meetings.sum::<f64>() + borders * CLOSE_SHAVE
        };
        self.cost_of_figures(line) + segments(line).map(cost).sum::<f64>() + line.len().saturating_sub(2) as f64 * BEND
    }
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
