//! Chooses where each line meets its figures.

use super::Plan;
use super::bands::{Owner, Stretch};
use super::body::{Body, PORT_SPACING};
use crate::graph::Shape;

/// The shortest line out of a figure's side: room for a bend and an arrowhead.
pub const SIDE_REACH: f64 = 18.0;
/// How far a port stays from the end of a side, which may be rounded.
const CORNER: f64 = 11.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Port {
    /// Where the line enters the figure's band.
    pub x: f64,
    /// The line turns there, and meets the figure's left (-1) or right (1).
    pub side: Option<f64>,
}

/// One end of a link, seen from its figure.
#[derive(Clone, Copy)]
pub struct Contact {
    pub link: usize,
    /// 0 at the link's upper end, so under the figure; 1 at its lower end.
    pub end: usize,
    pub lane: f64,
    pub is_reversed: bool,
}

impl Plan {
    pub(super) fn attach(&mut self) {
        for index in 0..self.bodies.len() {
            let body = &self.bodies[index];
            let mut faces = self.faces(body);
            let wanted = [-1.0, 1.0].map(|side| (side, self.side_contact(index, &faces, side)));
            // A line that comes down to a side would cross a note there, so the note takes the other side.
            let [left, right] = wanted.map(|(_, contact)| contact.is_some_and(|contact| contact.end == 1));
            let note_side = if right && !left && body.loops.is_empty() { -1.0 } else { 1.0 };
            self.bodies[index].note_side = note_side;
            let mut stretch = self.bodies[index].stretch();
            for (side, contact) in wanted {
                let body = &mut self.bodies[index];
                let is_under_note = side == note_side && body.note.height > 0.0;
                let Some(contact) = contact.filter(|contact| !is_under_note || contact.end == 0) else { continue };
                body.is_note_raised |= is_under_note;
                faces[contact.end].retain(|other| other.link != contact.link);
                self.links[contact.link].ports[contact.end] = Port { x: contact.lane, side: Some(side) };
                stretch = stretch.including(contact.lane);
            }
            self.bands.claim(self.bodies[index].band, Owner::Body(index), stretch);
            for face in faces {
                for (contact, x) in face.iter().zip(self.spread(index, &face)) {
                    self.links[contact.link].ports[contact.end] = Port { x, side: None };
                }
            }
        }
    }

    /// The contacts under a figure and those above it, each from left to right.
    pub(super) fn faces(&self, body: &Body) -> [Vec<Contact>; 2] {
        [self.contacts(&body.below, 0), self.contacts(&body.above, 1)]
    }

    fn contacts(&self, links: &[usize], end: usize) -> Vec<Contact> {
        let contact = |&link: &usize| {
            let (lane, is_reversed) = (self.links[link].lane_at(end), self.links[link].ends.is_reversed);
            Contact { link, end, lane, is_reversed }
        };
        let mut contacts: Vec<_> = links.iter().map(contact).collect();
        contacts.sort_by(|a, b| a.lane.total_cmp(&b.lane));
        contacts
    }

    /// The line that should meet this side: one that closes a loop, or a branch of a pointed figure.
    fn side_contact(&self, index: usize, faces: &[Vec<Contact>; 2], side: f64) -> Option<Contact> {
        let body = &self.bodies[index];
        if body.shape == Shape::Bar || (side < 0.0 && !body.loops.is_empty()) {
            return None;
        }
        let edge = body.frame.centre.x + side * body.frame.size.width / 2.0;
        let outermost = faces.iter().filter_map(|face| if side < 0.0 { face.first() } else { face.last() });
        outermost
            .filter(|contact| contact.is_reversed || (body.is_pointed() && faces[contact.end].len() > 1))
            .filter(|contact| (contact.lane - edge) * side >= SIDE_REACH)
            .filter(|contact| self.bands.is_free(body.band, Owner::Body(index), Stretch::between(edge, contact.lane)))
            .min_by_key(|contact| !contact.is_reversed)
            .copied()
    }

    /// An `x` on the top or the bottom for each contact.
    fn spread(&self, index: usize, face: &[Contact]) -> Vec<f64> {
        let body = &self.bodies[index];
        let (centre, width) = (body.frame.centre.x, body.frame.size.width);
        if body.is_pointed() {
            // Lines share the tip, except that one coming in must not hide one going out.
            let forward = face.iter().position(|contact| !contact.is_reversed);
            let offset = |at: usize| match forward {
                Some(forward) if face[at].is_reversed => width * if at < forward { -0.3 } else { 0.3 },
                _ => 0.0,
            };
            return (0..face.len()).map(|at| centre + offset(at)).collect();
        }
        let range = Stretch { left: body.frame.left() + CORNER, right: body.frame.right() - CORNER };
        let even = |at: usize| body.frame.left() + width * (at + 1) as f64 / (face.len() + 1) as f64;
        let mut least = range.left;
        let place = |(at, contact): (usize, &Contact)| {
            let wanted = if body.shape == Shape::Bar || range.contains(contact.lane) { contact.lane } else { even(at) };
            let x = wanted.min(range.right - (face.len() - 1 - at) as f64 * PORT_SPACING).max(least);
            least = x + PORT_SPACING;
            x
        };
        face.iter().enumerate().map(place).collect()
    }
}
