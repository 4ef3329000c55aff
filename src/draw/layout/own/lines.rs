//! Leads each line through its bends if they make a clean course, or else along the best of a few
//! simple ones. If those are all poor, it searches.

use super::cost::{ALONG_LINE, BEND, Surroundings};
use super::maze::{self, BERTH, Door};
use crate::draw::geometry::{Point, Rect, cheapest, point, without_straight_corners};
use crate::draw::outline;
use crate::draw::scene::{Arrow, Scene};
use crate::graph::Shape;

/// The shortest stretch out of a figure: room for a bend and an arrowhead.
const REACH: f64 = 20.0;
/// Between lines that meet the same side.
const SPACING: f64 = 14.0;
/// Only a diagram that is beyond help needs more, and it should not be slow as well.
const MAX_SEARCHES: usize = 80;

#[derive(Clone, Copy)]
struct End {
    shape: Shape,
    frame: Rect,
}

impl End {
    fn transposed(self) -> Self {
        Self { frame: self.frame.transposed(), ..self }
    }

    fn core(self) -> Rect {
        outline::core(self.shape, self.frame)
    }

    /// No line meets the thin ends of a bar.
    fn takes_vertical(self) -> bool {
        self.shape != Shape::Bar || self.frame.size.width > self.frame.size.height
    }

    /// Where a vertical line might meet it that is bound for `x`, the best first.
    fn columns(self, x: f64) -> Vec<f64> {
        let (core, middle) = (self.core(), self.frame.centre.x);
        let first = if self.shape == Shape::Bar { x.max(core.left()).min(core.right()) } else { middle };
        let aside = SPACING.copysign(x - middle);
        let is_on = |x: &f64| self.takes_vertical() && (x - middle).abs() <= core.size.width / 2.0 + 0.01;
        [first, first + aside, first - aside].into_iter().filter(is_on).collect()
    }

    fn doors(self, other: Self) -> Vec<Door> {
        let mut doors = Vec::new();
        for is_turned in [false, true] {
            let [own, other] = [self, other].map(|end| if is_turned { end.transposed() } else { end });
            let turn = |x, y| if is_turned { point(y, x) } else { point(x, y) };
            for x in own.columns(other.frame.centre.x).into_iter().chain(own.columns(own.frame.centre.x).pop()) {
                for step in [own.frame.top() - BERTH, own.frame.bottom() + BERTH].map(|y| turn(x, y)) {
                    doors.push([outline::clip(self.shape, self.frame, step, turn(x, own.frame.centre.y)), step]);
                }
            }
        }
        doors
    }

    /// The point inside from which a line runs to `to`, level or upright if it can.
    fn aim(self, to: Point) -> Point {
        let (nearest, centre) = (self.core().nearest(to), self.frame.centre);
        match ((nearest.x - to.x).abs() < 4.0, (nearest.y - to.y).abs() < 4.0) {
            (true, false) => point(to.x, centre.y),
            (false, true) => point(centre.x, to.y),
            _ if self.shape == Shape::Bar => nearest,
            _ => centre,
        }
    }
}

/// By arrow: its corners.
pub fn route(scene: &Scene<'_>, frames: &[Rect], scale: f64) -> Vec<Vec<Point>> {
    let mut router =
        Router { scene, frames, scale, lines: vec![Vec::new(); scene.arrows.len()], searches_left: MAX_SEARCHES };
    // Those with the least choice go first.
    let mut order: Vec<_> = (0..scene.arrows.len()).collect();
    order.sort_by_cached_key(|&index| {
        let [a, b] = scene.arrows[index].ends().map(|end| frames[end].centre);
        let askew = (a.x - b.x).abs().min((a.y - b.y).abs());
        let ends = scene.arrows[index].ends();
        let is_in_way = |it: usize| !ends.contains(&it) && !scene.figures[it].is_holder && frames[it].is_cut_by([a, b]);
        let is_straight = askew <= 3.0 && !(0..frames.len()).any(is_in_way);
        let freedom = if scene.arrows[index].bends.is_empty() { 2 * u8::from(!is_straight) } else { 1 };
        (freedom, (askew + a.distance(b) / 10.0) as u64)
    });
    for index in order {
        router.lines[index] = router.best(&scene.arrows[index]);
    }
    router.lines
}

struct Router<'a> {
    scene: &'a Scene<'a>,
    frames: &'a [Rect],
    scale: f64,
    lines: Vec<Vec<Point>>,
    searches_left: usize,
}

impl Router<'_> {
    fn best(&mut self, arrow: &Arrow<'_>) -> Vec<Point> {
        let ends = self.ends(arrow);
        let [a, b] = ends;
        let around = Rect::hull([a.frame, b.frame]);
        let surroundings = Surroundings::of(self.scene, self.frames, &self.lines, arrow, around.grown(300.0));
        let best_of = |courses: Vec<Vec<Point>>| {
            cheapest(courses.into_iter().map(|course| clipped(ends, &course)), |line| surroundings.cost(line))
        };
        let mut given = self.given(arrow, ends);
        // Bends that need a corner more may be wrong, unless it is we who placed an end.
        let is_moved = arrow.ends().iter().any(|&end| self.scene.figures[self.scene.anchor(end)].bounds.is_none());
        let mut trusted = given.iter().take(if is_moved { given.len() } else { 1 }).map(|course| clipped(ends, course));
        if let Some(clean) = trusted.find(|line| surroundings.is_clean(line)) {
            return clean;
        }
        if arrow.source == arrow.target {
            given.extend(ears(a));
            return best_of(given).map(|(line, _)| line).unwrap_or_default();
        }
        let best = best_of(given).map(|(line, cost)| (line, cost - BEND));
        let direct = vec![a.aim(b.aim(a.frame.centre)), b.aim(a.aim(b.frame.centre))];
        let mut choices: Vec<_> =
            best.into_iter().chain(best_of([both_ways(ends, simple), vec![direct]].concat())).collect();
        let is_poor = choices.iter().all(|(_, cost)| *cost > ALONG_LINE + a.frame.centre.distance(b.frame.centre));
        if is_poor && self.searches_left > 0 {
            self.searches_left -= 1;
            let found = maze::search(&surroundings, [a.frame, b.frame], &[a.doors(b), b.doors(a)]);
            choices.extend(cheapest(found.map(|line| without_straight_corners(&line)), |line| surroundings.cost(line)));
        }
        cheapest(choices, |(_, cost)| *cost).map(|((line, _), _)| line).unwrap_or_default()
    }

    /// A line between a frame and something inside it meets the nearest point of the frame.
    fn ends(&self, arrow: &Arrow<'_>) -> [End; 2] {
        [[arrow.source, arrow.target], [arrow.target, arrow.source]].map(|[own, other]| {
            let (frame, Point { x, y }) = (self.frames[own], self.frames[other].centre);
            if own == other || !self.scene.figures[own].is_holder || !frame.contains(point(x, y)) {
                return End { shape: self.scene.figures[own].shape, frame };
            }
            let sides =
                [point(x, frame.top()), point(x, frame.bottom()), point(frame.left(), y), point(frame.right(), y)];
            spot(cheapest(sides, |side| side.distance(point(x, y))).map_or(frame.centre, |(side, _)| side))
        })
    }

    /// The course through the bends: as it is, and with a corner more where an end would be slanted.
    fn given(&self, arrow: &Arrow<'_>, [a, b]: [End; 2]) -> Vec<Vec<Point>> {
        let bends = arrow.bends.iter().map(|bend| point((bend.x * self.scale).round(), (bend.y * self.scale).round()));
        let sheet = Rect::hull(self.frames.iter().copied()).grown(500.0);
        let is_free =
            |&bend: &Point| sheet.contains(bend) && [a, b].iter().all(|end| !end.frame.grown(5.0).contains(bend));
        let mut course: Vec<_> = bends.filter(is_free).collect();
        // Our shapes are not quite the editor's, so a bend that is nearly in line with one is put in line.
        for end in [b, a] {
            course.reverse();
            let Some(bend) = course.first_mut() else { return Vec::new() };
            let nearest = end.core().nearest(*bend);
            for (own, wanted) in [(&mut bend.x, nearest.x), (&mut bend.y, nearest.y)] {
                *own = if (*own - wanted).abs() < 10.0 { wanted } else { *own };
            }
        }
        let approaches = |end: End, bend: Point| {
            let inside = end.aim(bend);
            let corners = [point(inside.x, bend.y), point(bend.x, inside.y)].into_iter();
            let elbows = corners.filter(|&corner| corner != bend && !end.frame.grown(5.0).contains(corner));
            [vec![inside]].into_iter().chain(elbows.map(|corner| vec![inside, corner])).collect::<Vec<_>>()
        };
        let mut courses = Vec::new();
        for start in approaches(a, course[0]) {
            for finish in approaches(b, course[course.len() - 1]) {
                courses.push(start.iter().chain(&course).chain(finish.iter().rev()).copied().collect());
            }
        }
        courses
    }
}

fn spot(at: Point) -> End {
    End { shape: Shape::Port, frame: Rect::new(at.x, at.y, 0.0, 0.0) }
}

fn clipped([a, b]: [End; 2], course: &[Point]) -> Vec<Point> {
    let (mut line, last) = (course.to_vec(), course.len() - 1);
    line[0] = outline::clip(a.shape, a.frame, course[1], course[0]);
    line[last] = outline::clip(b.shape, b.frame, course[last - 1], course[last]);
    without_straight_corners(&line)
}

fn transposed(course: &[Point]) -> Vec<Point> {
    course.iter().map(|point| point.transposed()).collect()
}

fn both_ways(ends: [End; 2], courses: fn([End; 2]) -> Vec<Vec<Point>>) -> Vec<Vec<Point>> {
    let flipped = courses(ends.map(End::transposed));
    courses(ends).into_iter().chain(flipped.iter().map(|course| transposed(course))).collect()
}

/// The courses that start upright and need no detour: straight, with one bend, or with a step aside.
fn simple([a, b]: [End; 2]) -> Vec<Vec<Point>> {
    let (from, to) = (a.frame.centre, b.frame.centre);
    let (left, right) = (a.core().left().max(b.core().left()), a.core().right().min(b.core().right()));
    let mut courses = Vec::new();
    if left <= right + 3.0 && a.takes_vertical() && b.takes_vertical() {
        let narrower = if a.frame.size.width < b.frame.size.width { from.x } else { to.x };
        let middle = if (left..=right).contains(&narrower) { narrower } else { left.midpoint(right) };
        let xs = [middle]
            .into_iter()
            .chain([middle + SPACING, middle - SPACING].into_iter().filter(|x| (left..=right).contains(x)));
        courses.extend(xs.map(|x| vec![point(x, from.y), point(x, to.y)]));
    }
    let gap = [a.frame.bottom().min(b.frame.bottom()), a.frame.top().max(b.frame.top())];
    for x in a.columns(to.x) {
        let is_clear = |y: &f64| [a, b].iter().all(|end| !end.frame.grown(11.0).contains(point(x, *y)));
        let levels = b.transposed().columns(from.y).into_iter().filter(is_clear);
        courses.extend(levels.map(|y| vec![point(x, from.y), point(x, y), point(to.x, y)]));
        for other in b.columns(x).into_iter().filter(|other| gap[1] - gap[0] >= 1.2 * REACH && (other - x).abs() > 10.0)
        {
            let levels = [gap[0].midpoint(gap[1]), gap[0] + REACH, gap[1] - REACH];
            let levels = levels.into_iter().take(if gap[1] - gap[0] > 3.0 * REACH { 3 } else { 1 });
            courses.extend(levels.map(|y| vec![point(x, from.y), point(x, y), point(other, y), point(other, to.y)]));
        }
    }
    courses
}

/// The self-loops around each corner.
fn ears(end: End) -> Vec<Vec<Point>> {
    let corners = end.frame.grown(REACH).polygon().into_iter().chain(end.frame.grown(1.6 * REACH).polygon());
    let ear = |corner: Point| {
        let inside = end.core().nearest(corner).towards(end.frame.centre, end.core().size.height.min(8.0));
        vec![inside, point(corner.x, inside.y), corner, point(inside.x, corner.y), inside]
    };
    corners.map(ear).collect()
}
