//! The size and the outline of each shape.

use std::f64::consts::TAU;

use super::geometry::{Point, Rect, Size, meeting, point};
use super::scene::{Figure, holds_text};
use super::text::Paragraph;
use crate::graph::Shape;

pub const PORT_SIZE: f64 = 12.0;
pub const BAR_THICKNESS: f64 = 6.0;
/// The width that a rake takes from a label.
pub const RAKE_ROOM: f64 = 14.0;
/// How deep a point or a notch is.
const TIP: f64 = 12.0;
const HOURGLASS: Size = Size { width: 24.0, height: 32.0 };

/// What a figure takes with this text inside it.
pub fn natural_size(figure: &Figure<'_>, text: &Paragraph) -> Size {
    let text = text.size();
    let (width, height) = match figure.shape {
        _ if figure.node.is_none() => (text.width + 8.0, text.height + 6.0),
        Shape::Ellipse => ((text.width * 1.42 + 12.0).max(40.0), (text.height * 1.42 + 12.0).max(40.0)),
        Shape::Diamond => (34.0, 34.0),
        Shape::Bar => (80.0, BAR_THICKNESS),
        Shape::Dot => (20.0, 20.0),
        Shape::Bullseye | Shape::CrossedCircle => (26.0, 26.0),
        Shape::Hourglass => return HOURGLASS,
        Shape::Port => (PORT_SIZE, PORT_SIZE),
        _ => ((text.width + 28.0 + margins(figure).iter().sum::<f64>()).max(72.0), (text.height + 20.0).max(36.0)),
    };
    Size { width, height }
}

/// What the text inside must leave free on the left and on the right.
pub fn margins(figure: &Figure<'_>) -> [f64; 2] {
    let rake = if figure.has_rake { RAKE_ROOM } else { 0.0 };
    match figure.shape {
        Shape::Pointed => [0.0, rake + TIP / 2.0],
        Shape::Notched => [TIP, rake],
        _ => [0.0, rake],
    }
}

/// Lines meet it at its four tips rather than anywhere along a side.
pub fn has_tips(shape: Shape) -> bool {
    !holds_text(shape) && !matches!(shape, Shape::Bar | Shape::Lane)
}

/// The part that a line may aim at.
pub fn core(shape: Shape, frame: Rect) -> Rect {
    let shrink = |length: f64| if has_tips(shape) { 0.0 } else { (length - 16.0).max(0.0) };
    Rect { size: Size { width: shrink(frame.size.width), height: shrink(frame.size.height) }, ..frame }
}

/// The corners of the outline; many, for a round one.
pub fn polygon(shape: Shape, frame: Rect) -> Vec<Point> {
    let (Point { x, y }, [a, b, c, d]) = (frame.centre, frame.polygon());
    let tip = TIP.min(frame.size.width / 3.0);
    match shape {
        Shape::Diamond => vec![point(x, a.y), point(b.x, y), point(x, c.y), point(a.x, y)],
        Shape::Pointed => vec![a, point(b.x - tip, b.y), point(b.x, y), point(c.x - tip, c.y), d],
        Shape::Notched => vec![a, b, c, d, point(a.x + tip, y)],
        Shape::Hourglass => vec![a, b, point(x + 0.3, y), c, d, point(x - 0.3, y)],
        Shape::Ellipse | Shape::Dot | Shape::Bullseye | Shape::CrossedCircle => (0..48)
            .map(|step| (f64::from(step) * TAU / 48.0).sin_cos())
            .map(|(sin, cos)| point(x + cos * frame.size.width / 2.0, y + sin * frame.size.height / 2.0))
            .collect(),
        _ => vec![a, b, c, d],
    }
}

/// Where a line first meets the outline on its way from one point through another; that one if it misses.
pub fn clip(shape: Shape, frame: Rect, from: Point, through: Point) -> Point {
    let corners = polygon(shape, frame);
    let sides = corners.iter().zip(corners.iter().cycle().skip(1));
    let hits = sides.filter_map(|(&a, &b)| meeting([from, through], [a, b]));
    let ahead = hits.filter(|&[along, across]| along >= 0.0 && (-1e-6..=1.0 + 1e-6).contains(&across));
    let first = ahead.map(|[along, _]| along).min_by(f64::total_cmp);
    first.map_or(through, |along| from.towards(through, along * from.distance(through)))
}
