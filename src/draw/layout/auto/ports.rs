//! Chooses where each line meets its figures.

use super::Plan;
use super::bands::{Owner, Stretch};
use super::body::{Body, PORT_SPACING};
use super::pins::detour_offset;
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
    /// The line passes the figure there, to reach a pin on the far face. Such lines are numbered outwards.
    pub detour: Option<usize>,
}

/// One end of a link, seen from its figure.
#[derive(Clone, Copy)]
pub struct Contact {
    pub link: usize,
    /// 0 at the link's upper end, so under the figure; 1 at its lower end.
    pub end: usize,
    pub lane: f64,
    pub is_reversed: bool,
    pub pin: Option<usize>,
}

/// A place on a face: for one line, or for a pin and all its lines.
struct Slot {
    pin: Option<usize>,
    contacts: Vec<Contact>,
}

impl Plan {
    pub(super) fn attach(&mut self) {
        for index in 0..self.bodies.len() {
            let mut faces = self.faces(&self.bodies[index]);
            self.attach_detours(index, &mut faces);
            self.attach_to_sides(index, &mut faces);
            for (face, contacts) in faces.iter().enumerate() {
                let slots = self.slots(index, face, contacts);
                for (slot, x) in slots.iter().zip(self.spread(index, &slots)) {
                    slot.pin.inspect(|&pin| self.bodies[index].pins[pin].x = x);
                    for contact in &slot.contacts {
                        self.links[contact.link].ports[contact.end] = Port { x, ..Port::default() };
                    }
                }
            }
        }
    }

    fn attach_detours(&mut self, index: usize, faces: &mut [Vec<Contact>; 2]) {
        let body = &self.bodies[index];
        let is_detour = |contact: &mut Contact| contact.pin.is_some_and(|pin| body.pins[pin].face != contact.end);
        let detours: Vec<_> = faces.iter_mut().flat_map(|face| face.extract_if(.., is_detour)).collect();
        for (number, contact) in detours.into_iter().enumerate() {
            let side = if contact.lane < body.frame.centre.x { -1.0 } else { 1.0 };
            let near = body.frame.centre.x + side * (body.frame.size.width / 2.0 + detour_offset(number));
            let is_free = self.bands.is_free(body.band, Owner::Body(index), Stretch::between(near, contact.lane));
            let keeps_lane =
                is_free && body.detours == 1 && body.note.height == 0.0 && (contact.lane - near) * side > 0.0;
            let x = if keeps_lane { contact.lane } else { near };
            self.links[contact.link].ports[contact.end] = Port { x, side: None, detour: Some(number) };
        }
    }

    fn attach_to_sides(&mut self, index: usize, faces: &mut [Vec<Contact>; 2]) {
        let body = &self.bodies[index];
        let ports = [&body.below, &body.above]
            .into_iter()
            .enumerate()
            .flat_map(|(end, links)| links.iter().map(move |&link| (link, end)));
        let detours = ports.map(|(link, end)| self.links[link].ports[end]).filter(|port| port.detour.is_some());
        let mut stretch = detours.fold(body.stretch(), |stretch, port| stretch.including(port.x));
        // By side: the face whose lines have moved there.
        let mut taken = [None; 2];
        let wanted = [-1.0, 1.0].map(|side| (side, self.side_contacts(index, faces, side)));
        for ((side, contacts), taken) in wanted.into_iter().zip(&mut taken) {
            for (contact, x) in contacts {
                faces[contact.end].retain(|other| other.link != contact.link);
                self.links[contact.link].ports[contact.end] = Port { x, side: Some(side), detour: None };
                (stretch, *taken) = (stretch.including(x), Some(contact.end));
            }
        }
        self.bands.claim(self.bodies[index].band, Owner::Body(index), stretch);
        // The note keeps out of the corner that a line turns through.
        let body = &mut self.bodies[index];
        let goes_left = taken[1] == Some(1) && taken[0] != Some(1) && body.loops.is_empty();
        body.note_side = if goes_left { -1.0 } else { 1.0 };
        if let Some(face) = taken[usize::from(!goes_left)] {
            body.note_lift = if face == 0 { 1.0 } else { -1.0 };
        }
    }

    /// The contacts under a figure and those above it, each from left to right.
    pub(super) fn faces(&self, body: &Body) -> [Vec<Contact>; 2] {
        [self.contacts(&body.below, 0), self.contacts(&body.above, 1)]
    }

    fn contacts(&self, links: &[usize], end: usize) -> Vec<Contact> {
        let contact = |&link: &usize| {
            let (lane, is_reversed) = (self.links[link].lane_at(end), self.links[link].ends.is_reversed);
            Contact { link, end, lane, is_reversed, pin: self.links[link].pins[end] }
        };
        let mut contacts: Vec<_> = links.iter().map(contact).collect();
        contacts.sort_by(|a, b| a.lane.total_cmp(&b.lane));
        contacts
    }

    /// The lines that should meet this side, each with the `x` at which it turns: those that close a loop,
    /// or a branch of a pointed figure.
    fn side_contacts(&self, index: usize, faces: &[Vec<Contact>; 2], side: f64) -> Vec<(Contact, f64)> {
        let body = &self.bodies[index];
        let is_on_frame = body.level != index;
        if body.shape == Shape::Bar || body.detours > 0 || is_on_frame || (side < 0.0 && !body.loops.is_empty()) {
            return Vec::new();
        }
        let edge = body.frame.centre.x + side * body.frame.size.width / 2.0;
        let own_lane = |contact: &Contact| {
            let is_free = self.bands.is_free(body.band, Owner::Body(index), Stretch::between(edge, contact.lane));
            (is_free && (contact.lane - edge) * side >= SIDE_REACH).then_some(contact.lane)
        };
        let of_face = |face: &Vec<Contact>| {
            let mut inwards = face.clone();
            if side > 0.0 {
                inwards.reverse();
            }
            // Loops that would crowd the flow at a tip all move out, and share the side.
            let loops = inwards.iter().take_while(|contact| contact.is_reversed).count();
            if body.is_pointed() && (1..face.len()).contains(&loops) {
                let turn = |contact: &Contact| own_lane(contact).unwrap_or(edge + side * SIDE_REACH);
                return inwards[..loops].iter().map(|contact| (*contact, turn(contact))).collect();
            }
            let is_wanted =
                |it: &&Contact| it.pin.is_none() && (it.is_reversed || (body.is_pointed() && face.len() > 1));
            Vec::from_iter(inwards.first().filter(is_wanted).and_then(|contact| Some((*contact, own_lane(contact)?))))
        };
        let choices = faces.iter().map(of_face).filter(|contacts: &Vec<_>| !contacts.is_empty());
        choices.min_by_key(|contacts| !contacts[0].0.is_reversed).unwrap_or_default()
    }

    /// From left to right. Pins that no line meets on this face come last.
    fn slots(&self, index: usize, face: usize, contacts: &[Contact]) -> Vec<Slot> {
        let mut slots: Vec<Slot> = Vec::new();
        let pins = self.bodies[index].pins.iter().enumerate().filter(|(_, pin)| pin.face == face);
        let lines = contacts.iter().map(|&contact| (contact.pin, Some(contact)));
        for (pin, contact) in lines.chain(pins.map(|(pin, _)| (Some(pin), None))) {
            match slots.iter_mut().find(|slot| pin.is_some() && slot.pin == pin) {
                Some(slot) => slot.contacts.extend(contact),
                None => slots.push(Slot { pin, contacts: Vec::from_iter(contact) }),
            }
        }
        slots
    }

    /// An `x` on the top or the bottom for each slot.
    fn spread(&self, index: usize, slots: &[Slot]) -> Vec<f64> {
        let body = &self.bodies[index];
        let (centre, width) = (body.frame.centre.x, body.frame.size.width);
        if body.is_pointed() {
            // Lines share the tip, except that one coming in must not hide one going out.
            let is_reversed = |slot: &Slot| slot.contacts.iter().any(|contact| contact.is_reversed);
            let forward = slots.iter().position(|slot| !is_reversed(slot));
            let offset = |at: usize| match forward {
                Some(forward) if is_reversed(&slots[at]) => width * if at < forward { -0.3 } else { 0.3 },
                _ => 0.0,
            };
            return (0..slots.len()).map(|at| centre + offset(at)).collect();
        }
        let range = Stretch { left: body.frame.left() + CORNER, right: body.frame.right() - CORNER };
        let even = |at: usize| body.frame.left() + width * (at + 1) as f64 / (slots.len() + 1) as f64;
        let room = |slot: &Slot| slot.pin.map_or(PORT_SPACING, |pin| body.pins[pin].room());
        let (mut least, mut needed) = (range.left, slots.iter().map(room).sum::<f64>() - PORT_SPACING);
        let place = |(at, slot): (usize, &Slot)| {
            let lane = slot.contacts.get(slot.contacts.len() / 2).map(|contact| contact.lane);
            let wanted =
                lane.filter(|&lane| body.shape == Shape::Bar || range.contains(lane)).unwrap_or_else(|| even(at));
            let x = wanted.min(range.right - needed).max(least);
            (least, needed) = (x + room(slot), needed - room(slot));
            x
        };
        slots.iter().enumerate().map(place).collect()
    }
}
