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

    pub fn towards(self, other: Self, length: f64) -> Self {
        let share = length / self.distance(other).max(f64::EPSILON);
        point(self.x + (other.x - self.x) * share, self.y + (other.y - self.y) * share)
    }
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
