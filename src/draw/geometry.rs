//! Points and rectangles, in pixels. `y` grows downwards.

use std::fmt;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

pub fn point(x: f64, y: f64) -> Point {
    Point { x, y }
}

impl Point {
    pub fn distance(self, other: Self) -> f64 {
        (self.x - other.x).hypot(self.y - other.y)
    }

    pub fn moved(self, by: Self) -> Self {
        point(self.x + by.x, self.y + by.y)
    }

    /// With `x` and `y` swapped, so that what is written for one axis serves the other.
    pub fn transposed(self) -> Self {
        point(self.y, self.x)
    }

    pub fn mean(points: &[Self]) -> Option<Self> {
        let (sum, count) = (points.iter().copied().reduce(Self::moved)?, points.len() as f64);
        Some(point(sum.x / count, sum.y / count))
    }

    pub fn towards(self, other: Self, length: f64) -> Self {
        let share = length / self.distance(other).max(f64::EPSILON);
        point(self.x + (other.x - self.x) * share, self.y + (other.y - self.y) * share)
    }
}

/// Where the lines through two segments meet, as a share of the way along each. None if they are parallel.
pub fn meeting([a, b]: [Point; 2], [c, d]: [Point; 2]) -> Option<[f64; 2]> {
    let cross = |p: Point, q: Point| p.x * q.y - p.y * q.x;
    let [first, second, offset] = [(a, b), (c, d), (a, c)].map(|(from, to)| point(to.x - from.x, to.y - from.y));
    let turn = cross(first, second);
    (turn.abs() > 1e-9).then(|| [cross(offset, second) / turn, cross(offset, first) / turn])
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", rounded(self.x), rounded(self.y))
    }
}

/// To a tenth of a pixel, and never minus zero.
pub fn rounded(length: f64) -> f64 {
    (length * 10.0).round() / 10.0 + 0.0
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Size {
    pub width: f64,
    pub height: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub centre: Point,
    pub size: Size,
}

impl Rect {
    pub fn new(left: f64, top: f64, width: f64, height: f64) -> Self {
        Self { centre: point(left + width / 2.0, top + height / 2.0), size: Size { width, height } }
    }

    pub fn hull(frames: impl IntoIterator<Item = Self>) -> Self {
        Self::around(frames.into_iter().flat_map(Self::corners))
    }

    pub fn transposed(self) -> Self {
        Self { centre: self.centre.transposed(), size: Size { width: self.size.height, height: self.size.width } }
    }

    pub fn contains(self, point: Point) -> bool {
        (self.left()..=self.right()).contains(&point.x) && (self.top()..=self.bottom()).contains(&point.y)
    }

    pub fn area(self) -> f64 {
        self.size.width * self.size.height
    }

    /// The area that the two share.
    pub fn overlap(self, other: Self) -> f64 {
        let width = self.right().min(other.right()) - self.left().max(other.left());
        let height = self.bottom().min(other.bottom()) - self.top().max(other.top());
        width.max(0.0) * height.max(0.0)
    }

    /// Its point that is nearest to this one.
    pub fn nearest(self, to: Point) -> Point {
        point(to.x.max(self.left()).min(self.right()), to.y.max(self.top()).min(self.bottom()))
    }

    pub fn is_cut_by(self, [a, b]: [Point; 2]) -> bool {
        let (mut enters, mut leaves) = (0.0_f64, 1.0_f64);
        for (from, to, low, high) in [(a.x, b.x, self.left(), self.right()), (a.y, b.y, self.top(), self.bottom())] {
            if from.max(to) <= low || from.min(to) >= high {
                return false;
            }
            if from != to {
                let [p, q] = [low, high].map(|side| (side - from) / (to - from));
                (enters, leaves) = (enters.max(p.min(q)), leaves.min(p.max(q)));
            }
        }
        enters < leaves
    }

    /// Clockwise from the top left corner.
    pub fn polygon(self) -> [Point; 4] {
        let [a, b] = self.corners();
        [a, point(b.x, a.y), b, point(a.x, b.y)]
    }

    /// With the middle of one side at `anchor`: to its left if `side` is -1, to its right if 1.
    pub fn beside(anchor: Point, side: f64, size: Size) -> Self {
        Self { centre: point(anchor.x + side * size.width / 2.0, anchor.y), size }
    }

    /// The smallest that holds all the points.
    pub fn around(points: impl Iterator<Item = Point>) -> Self {
        let (low, high) = points
            .map(|point| (point, point))
            .reduce(|(low, high), (p, _)| {
                (point(low.x.min(p.x), low.y.min(p.y)), point(high.x.max(p.x), high.y.max(p.y)))
            })
            .unwrap_or_default();
        let size = Size { width: high.x - low.x, height: high.y - low.y };
        Self { centre: point(low.x + size.width / 2.0, low.y + size.height / 2.0), size }
    }

    pub fn left(self) -> f64 {
        self.centre.x - self.size.width / 2.0
    }

    pub fn right(self) -> f64 {
        self.centre.x + self.size.width / 2.0
    }

    pub fn top(self) -> f64 {
        self.centre.y - self.size.height / 2.0
    }

    pub fn bottom(self) -> f64 {
        self.centre.y + self.size.height / 2.0
    }

    pub fn corners(self) -> [Point; 2] {
        [point(self.left(), self.top()), point(self.right(), self.bottom())]
    }

    pub fn grown(self, margin: f64) -> Self {
        Self { size: Size { width: self.size.width + 2.0 * margin, height: self.size.height + 2.0 * margin }, ..self }
    }
}

pub fn segments(points: &[Point]) -> impl Iterator<Item = [Point; 2]> + '_ {
    points.windows(2).map(|pair| [pair[0], pair[1]])
}

pub fn without_straight_corners(points: &[Point]) -> Vec<Point> {
    let mut kept: Vec<Point> = Vec::new();
    for &next in points {
        if let [.., a, b] = kept[..]
            && a.distance(b) + b.distance(next) - a.distance(next) < 1e-3
        {
            kept.pop();
        }
        kept.push(next);
    }
    kept
}

/// The first of the cheapest.
pub fn cheapest<T>(choices: impl IntoIterator<Item = T>, mut cost: impl FnMut(&T) -> f64) -> Option<(T, f64)> {
    let priced = choices.into_iter().map(|choice| (cost(&choice), choice));
    priced.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(cost, choice)| (choice, cost))
}
