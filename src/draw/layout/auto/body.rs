//! The geometry of one figure: its size, its outline, its note and its self-loops.

use super::bands::Stretch;
use super::pins::Pin;
use super::ports::SIDE_REACH;
use super::room_for;
use crate::draw::geometry::{Point, Rect, Size, point};
use crate::draw::layout::{ArrowPlace, HEADER_PADDING, NOTE_GAP, NotePlace};
use crate::draw::outline;
use crate::draw::scene::{Figure, holds_text};
use crate::draw::text::Paragraph;
use crate::graph::Shape;

/// Between lines that meet the same side of a figure.
pub const PORT_SPACING: f64 = 18.0;
const MAX_HALF_WIDTH: f64 = 125.0;
const LOOP_REACH: f64 = 30.0;
const LOOP_HEIGHT: f64 = 18.0;

/// An arrow from a body to itself.
pub struct Loop {
    pub arrow: usize,
    pub note: Size,
    /// At its source, then at its target.
    pub pins: [Option<usize>; 2],
}

#[derive(Default)]
pub struct Body {
    /// None for a gate, which is a stretch of a frame's top or bottom.
    pub figure: Option<usize>,
    pub shape: Shape,
    pub text: Option<Paragraph>,
    pub frame: Rect,
    pub band: usize,
    pub room: Option<usize>,
    /// The body whose band it takes; mostly itself.
    pub level: usize,
    /// The links to figures above it and below it.
    pub above: Vec<usize>,
    pub below: Vec<usize>,
    /// They go on the left.
    pub loops: Vec<Loop>,
    pub pins: Vec<Pin>,
    /// How many lines go around it to reach a pin.
    pub detours: usize,
    /// By face: how many lines meet the body itself there.
    plain_lines: [usize; 2],
    closes_loop: bool,
    /// The height of a frame's title, which hangs under its top gate.
    title_height: f64,
    pub note: Size,
    pub note_side: f64,
    /// The note sits above (1) or below (-1) the middle, clear of a line that meets the figure's side.
    pub note_lift: f64,
}

impl Body {
    pub fn new(index: usize, figure: &Figure<'_>, text: Paragraph) -> Self {
        Self {
            figure: Some(index),
            shape: figure.shape,
            frame: Rect { centre: Point::default(), size: outline::natural_size(figure, &text) },
            text: Some(text),
            note: figure.note.size(),
            note_side: 1.0,
            note_lift: if figure.shape == Shape::Diamond { 1.0 } else { 0.0 },
            ..Self::default()
        }
    }

    pub fn gate(title: Size) -> Self {
        let title_height = if title.height > 0.0 { title.height + HEADER_PADDING } else { 0.0 };
        Self { shape: Shape::Bar, frame: Rect::new(0.0, 0.0, title.width, 0.0), title_height, ..Self::default() }
    }

    pub fn is_pointed(&self) -> bool {
        outline::has_tips(self.shape) && self.pins.is_empty()
    }

    pub fn is_bar(&self) -> bool {
        self.shape == Shape::Bar && self.figure.is_some()
    }

    pub fn add_link(&mut self, link: usize, face: usize, pin: Option<usize>, is_reversed: bool) {
        if face == 0 { &mut self.below } else { &mut self.above }.push(link);
        self.plain_lines[face] += usize::from(pin.is_none());
        self.detours += usize::from(pin.is_some_and(|pin| self.pins[pin].face != face));
        pin.inspect(|&pin| self.pins[pin].has_line = true);
        self.closes_loop |= is_reversed;
    }

    pub fn add_loop(&mut self, own: Loop) {
        self.detours += usize::from(own.pins != [None; 2]);
        self.loops.push(own);
    }

    pub fn make_room_for_lines(&mut self) {
        for face in [0, 1].into_iter().filter(|_| !self.is_pointed()).collect::<Vec<_>>() {
            let pins = self.pins.iter().filter(|pin| pin.face == face);
            let row = pins.clone().map(Pin::room).sum::<f64>() + self.plain_lines[face] as f64 * PORT_SPACING;
            // A lone line is best in the middle, where it runs straight, so the row must fit into one half.
            let lines = pins.filter(|pin| pin.has_line).count() + self.plain_lines[face];
            let width = if lines == 1 && row < MAX_HALF_WIDTH { 2.0 * row - 14.0 } else { 0.0 };
            self.frame.size.width = self.frame.size.width.max(width).max(row + PORT_SPACING);
        }
        if holds_text(self.shape) {
            self.frame.size.height = self.frame.size.height.max(self.loops_height());
        }
    }

    fn loops_height(&self) -> f64 {
        self.loops.iter().map(|own| loop_row(own.note)).sum()
    }

    /// What it needs beyond its frame. The same on both sides, since the note may go to either.
    pub fn margin(&self) -> f64 {
        let beside = room_for(self.note).max(if self.closes_loop && self.is_pointed() { SIDE_REACH } else { 0.0 });
        self.detour_reach() + self.loops.iter().map(|own| LOOP_REACH + room_for(own.note)).fold(beside, f64::max)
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
        let above = (half + self.pin_reach(1)).max(self.frame.centre.y - note.top());
        [above, (half + self.pin_reach(0) + self.title_height).max(note.bottom() - self.frame.centre.y)]
    }

    pub fn note_place(&self) -> NotePlace {
        let lift = self.note_lift * (self.note.height / 2.0 + 6.0);
        // A diamond's slope leaves room already.
        let gap = self.detour_reach() + if self.shape == Shape::Diamond { 0.0 } else { NOTE_GAP };
        let Point { x, y } = self.frame.centre;
        let lift = if self.note.height > 0.0 { lift } else { 0.0 };
        NotePlace::beside(
            point(x + self.note_side * (self.frame.size.width / 2.0 + gap), y - lift),
            self.note_side,
            self.note,
        )
    }

    /// Where a vertical line meets the top (`side` is -1) or the bottom (1).
    pub fn outline_at_x(&self, x: f64, side: f64) -> Point {
        let y = self.frame.centre.y;
        outline::clip(self.shape, self.frame, point(x, y + side * (self.frame.size.height + 1.0)), point(x, y))
    }

    /// Where a horizontal line meets the left (`side` is -1) or the right (1).
    pub fn outline_at_y(&self, y: f64, side: f64) -> Point {
        let x = self.frame.centre.x;
        outline::clip(self.shape, self.frame, point(x + side * (self.frame.size.width + 1.0), y), point(x, y))
    }

    /// The self-loops, one under another.
    pub fn loop_places(&self) -> impl Iterator<Item = (usize, ArrowPlace)> {
        let (middle, total) = (self.frame.centre.y, self.loops_height());
        let squeeze = (self.frame.size.height / total).min(1.0);
        let (near, far) = (self.frame.left() - LOOP_REACH / 2.0, self.frame.left() - self.detour_reach() - LOOP_REACH);
        let end = move |pin: Option<usize>, y: f64| match pin {
            Some(pin) => self.detour(pin, self.detours - 1, far),
            None => vec![self.outline_at_y(middle + (y - middle) * squeeze, -1.0), point(near, y), point(far, y)],
        };
        self.loops.iter().scan(middle - total / 2.0, move |top, own| {
            let y = *top + loop_row(own.note) / 2.0;
            *top += loop_row(own.note);
            let (out, back) = (end(own.pins[0], y + LOOP_HEIGHT / 2.0), end(own.pins[1], y - LOOP_HEIGHT / 2.0));
            let points = out.into_iter().chain(back.into_iter().rev()).collect();
            Some((own.arrow, ArrowPlace { points, note: NotePlace::beside(point(far - NOTE_GAP, y), -1.0, own.note) }))
        })
    }
}

fn loop_row(note: Size) -> f64 {
    (note.height + 6.0).max(LOOP_HEIGHT + 14.0)
}
