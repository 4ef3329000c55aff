//! The geometry of one figure: its size, its outline, its note and its self-loops.

use super::bands::Stretch;
use super::{ArrowPlace, NOTE_GAP, NotePlace, room_for};
use crate::draw::geometry::{Point, Rect, Size, point};
use crate::draw::scene::{Figure, holds_text};
use crate::graph::Shape;

/// Between lines that meet the same side of a figure.
pub const PORT_SPACING: f64 = 18.0;
const LOOP_REACH: f64 = 30.0;
const LOOP_HEIGHT: f64 = 18.0;

pub struct Body {
    pub shape: Shape,
    pub frame: Rect,
    pub band: usize,
    /// The links to figures above it and below it.
    pub above: Vec<usize>,
    pub below: Vec<usize>,
    /// The arrows to itself, with the sizes of their notes. They go on the left.
    pub loops: Vec<(usize, Size)>,
    pub note: Size,
    pub note_side: f64,
    /// The note sits above the middle, clear of a line that meets the figure's side.
    pub is_note_raised: bool,
}

impl Body {
    pub fn new(figure: &Figure<'_>) -> Self {
        let text = figure.inside.size();
        let (width, height) = match figure.shape {
            _ if figure.node.is_none() => (text.width + 8.0, text.height + 6.0),
            Shape::Box
            | Shape::RoundedBox
            | Shape::Pointed
            | Shape::Notched
            | Shape::Hourglass
            | Shape::Port
            | Shape::Frame
            | Shape::DashedFrame
            | Shape::Lane => ((text.width + 28.0).max(72.0), (text.height + 20.0).max(36.0)),
            Shape::Ellipse => ((text.width * 1.42 + 12.0).max(40.0), (text.height * 1.42 + 12.0).max(40.0)),
            Shape::Diamond => (34.0, 34.0),
            Shape::Bar => (80.0, 6.0),
            Shape::Dot => (20.0, 20.0),
            Shape::Bullseye | Shape::CrossedCircle => (26.0, 26.0),
        };
        Self {
            shape: figure.shape,
            frame: Rect { centre: Point::default(), size: Size { width, height } },
            band: 0,
            above: Vec::new(),
            below: Vec::new(),
            loops: Vec::new(),
            note: figure.note.size(),
            note_side: 1.0,
            is_note_raised: figure.shape == Shape::Diamond,
        }
    }

    /// Lines meet it at its four tips rather than anywhere along a side.
    pub fn is_pointed(&self) -> bool {
        !holds_text(self.shape) && self.shape != Shape::Bar
    }

    pub fn make_room_for_lines(&mut self) {
        if !self.is_pointed() {
            let ports = self.above.len().max(self.below.len());
            self.frame.size.width = self.frame.size.width.max((ports + 1) as f64 * PORT_SPACING);
        }
        if holds_text(self.shape) {
            self.frame.size.height = self.frame.size.height.max(self.loops_height());
        }
    }

    fn loops_height(&self) -> f64 {
        self.loops.iter().map(|&(_, note)| loop_row(note)).sum()
    }

    /// What it needs beyond its frame. The same on both sides, since the note may go to either.
    pub fn margin(&self) -> f64 {
        self.loops.iter().map(|&(_, note)| LOOP_REACH + room_for(note)).fold(room_for(self.note), f64::max)
    }

    pub fn reserved_width(&self) -> f64 {
        self.frame.size.width + 2.0 * self.margin()
    }

    pub fn stretch(&self) -> Stretch {
        Stretch { left: self.frame.left() - self.margin(), right: self.frame.right() + self.margin() }
    }

    /// How far it reaches above its middle, and below.
    pub fn heights(&self) -> [f64; 2] {
        let half = self.frame.size.height.max(self.loops_height()) / 2.0;
        let note = self.note_place().frame;
        [half.max(self.frame.centre.y - note.top()), half.max(note.bottom() - self.frame.centre.y)]
    }

    pub fn note_place(&self) -> NotePlace {
        let lift = if self.is_note_raised { self.note.height / 2.0 + 6.0 } else { 0.0 };
        // A diamond's slope leaves room already.
        let gap = if self.shape == Shape::Diamond { 0.0 } else { NOTE_GAP };
        let Point { x, y } = self.frame.centre;
        let anchor = point(x + self.note_side * (self.frame.size.width / 2.0 + gap), y - lift);
        NotePlace { frame: Rect::beside(anchor, self.note_side, self.note), side: self.note_side }
    }

    /// How far out the outline is on one axis, at an offset on the other; both as shares of the half size.
    fn extent(&self, offset: f64) -> f64 {
        let offset = offset.abs().min(1.0);
        match self.shape {
            Shape::Box
            | Shape::RoundedBox
            | Shape::Bar
            | Shape::Pointed
            | Shape::Notched
            | Shape::Hourglass
            | Shape::Port
            | Shape::Frame
            | Shape::DashedFrame
            | Shape::Lane => 1.0,
            Shape::Diamond => 1.0 - offset,
            Shape::Ellipse | Shape::Dot | Shape::Bullseye | Shape::CrossedCircle => (1.0 - offset * offset).sqrt(),
        }
    }

    /// Where a vertical line meets the top (`side` is -1) or the bottom (1).
    pub fn outline_at_x(&self, x: f64, side: f64) -> Point {
        let Rect { centre, size } = self.frame;
        point(x, centre.y + side * size.height / 2.0 * self.extent((x - centre.x) * 2.0 / size.width))
    }

    /// Where a horizontal line meets the left (`side` is -1) or the right (1).
    pub fn outline_at_y(&self, y: f64, side: f64) -> Point {
        let Rect { centre, size } = self.frame;
        point(centre.x + side * size.width / 2.0 * self.extent((y - centre.y) * 2.0 / size.height), y)
    }

    /// The self-loops, one under another.
    pub fn loop_places(&self) -> impl Iterator<Item = (usize, ArrowPlace)> {
        let (middle, total) = (self.frame.centre.y, self.loops_height());
        let squeeze = (self.frame.size.height / total).min(1.0);
        let (near, far) = (self.frame.left() - LOOP_REACH / 2.0, self.frame.left() - LOOP_REACH);
        let on_outline = move |y: f64| self.outline_at_y(middle + (y - middle) * squeeze, -1.0);
        self.loops.iter().scan(middle - total / 2.0, move |top, &(arrow, note)| {
            let y = *top + loop_row(note) / 2.0;
            *top += loop_row(note);
            let (out, back) = (y + LOOP_HEIGHT / 2.0, y - LOOP_HEIGHT / 2.0);
            let ear = [point(near, out), point(far, out), point(far, back), point(near, back)];
            let points = [on_outline(out)].into_iter().chain(ear).chain([on_outline(back)]).collect();
            let note = NotePlace { frame: Rect::beside(point(far - NOTE_GAP, y), -1.0, note), side: -1.0 };
            Some((arrow, ArrowPlace { points, note }))
        })
    }
}

fn loop_row(note: Size) -> f64 {
    (note.height + 6.0).max(LOOP_HEIGHT + 14.0)
}
