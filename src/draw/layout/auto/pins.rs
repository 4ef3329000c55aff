//! Ports on the top and the bottom of a body.

use super::body::{Body, PORT_SPACING};
use crate::draw::geometry::{Point, Rect, Size, point};
use crate::draw::layout::{FigurePlace, NotePlace};
use crate::draw::outline::PORT_SIZE;

const LABEL_OFFSET: f64 = PORT_SIZE / 2.0 + 3.0;
/// Between a body and the first line that goes around it, and between such lines.
const DETOUR_GAP: f64 = 14.0;
const DETOUR_SPACING: f64 = 8.0;

pub struct Pin {
    pub figure: usize,
    pub note: Size,
    /// 0 under the body and 1 above it, as for contacts.
    pub face: usize,
    pub has_line: bool,
    pub x: f64,
}

impl Pin {
    pub fn new(figure: usize, note: Size, face: usize) -> Self {
        Self { figure, note, face, has_line: false, x: 0.0 }
    }

    /// From its middle to that of the next thing on its right.
    pub fn room(&self) -> f64 {
        (LABEL_OFFSET + self.note.width + PORT_SIZE).max(PORT_SPACING)
    }

    fn outward(&self) -> f64 {
        if self.face == 0 { 1.0 } else { -1.0 }
    }
}

impl Body {
    /// How far the pins of a face and their notes reach out.
    fn pin_depth(&self, face: usize) -> f64 {
        let pins = self.pins.iter().filter(|pin| pin.face == face);
        pins.map(|pin| (pin.note.height + 3.0).max(PORT_SIZE)).fold(0.0, f64::max)
    }

    /// The same, with the lines that come around the body to them.
    pub fn pin_reach(&self, face: usize) -> f64 {
        let depth = self.pin_depth(face);
        if depth > 0.0 { depth + self.detour_reach() } else { 0.0 }
    }

    /// How far out the last line runs that goes around the body.
    pub fn detour_reach(&self) -> f64 {
        self.detours.checked_sub(1).map_or(0.0, detour_offset)
    }

    fn beyond(&self, pin: &Pin, distance: f64) -> Point {
        point(pin.x, self.frame.centre.y + pin.outward() * (self.frame.size.height / 2.0 + distance))
    }

    /// Where a line meets a pin.
    pub fn pin_tip(&self, pin: usize) -> Point {
        self.beyond(&self.pins[pin], PORT_SIZE)
    }

    /// The corners from a pin to the `x` at which its line passes the body.
    pub fn detour(&self, pin: usize, number: usize, x: f64) -> Vec<Point> {
        let turn = self.beyond(&self.pins[pin], self.pin_depth(self.pins[pin].face) + detour_offset(number));
        vec![self.pin_tip(pin), turn, point(x, turn.y)]
    }

    pub fn pin_places(&self) -> impl Iterator<Item = FigurePlace> {
        self.pins.iter().map(|pin| {
            let frame =
                Rect { centre: self.beyond(pin, PORT_SIZE / 2.0), size: Size { width: PORT_SIZE, height: PORT_SIZE } };
            let anchor = self.beyond(pin, pin.note.height / 2.0 + 2.0).moved(point(LABEL_OFFSET, 0.0));
            FigurePlace {
                figure: pin.figure,
                frame,
                text: None,
                header: None,
                note: NotePlace::beside(anchor, 1.0, pin.note),
            }
        })
    }
}

pub fn detour_offset(number: usize) -> f64 {
    DETOUR_GAP + number as f64 * DETOUR_SPACING
}
