//! Adjusts lanes, bars and notes, within the room that each band has.

use super::bands::{Owner, Stretch};
use super::body::PORT_SPACING;
use super::{Link, Plan, room_for};

impl Link {
    /// What it takes of a lane's band if it runs there at `x`.
    fn stretch(&self, lane: usize, x: f64) -> Stretch {
        let note = if lane == self.note_lane { self.note_side * room_for(self.note) } else { 0.0 };
        Stretch::between(x, x + note)
    }

    /// The lane next to the upper end (0) or to the lower end (1).
    pub(super) fn lane_at(&self, end: usize) -> f64 {
        self.lanes[end * (self.lanes.len() - 1)]
    }
}

impl Plan {
    pub(super) fn claim_all(&mut self) {
        for (index, body) in self.bodies.iter().enumerate() {
            self.bands.claim(body.band, Owner::Body(index), body.stretch());
        }
        for (room, span) in self.spans.iter().enumerate() {
            for (band, side) in span.bands.clone().flat_map(|band| [(band, 0), (band, 1)]) {
                self.bands.claim(band, Owner::Wall(room, side), Stretch::between(span.walls[side], span.walls[side]));
            }
        }
        (0..self.links.len()).for_each(|link| self.claim_lanes(link));
    }

    fn claim_lanes(&mut self, index: usize) {
        let link = &self.links[index];
        for (lane, &x) in link.lanes.iter().enumerate() {
            self.bands.claim(link.first_band + lane, Owner::Link(index), link.stretch(lane, x));
        }
    }

    /// Moves all the lanes of a link in line with one of its ports, where that saves it a detour.
    pub(super) fn straighten(&mut self) {
        // A link that has moved may have made room for an earlier one.
        for index in (0..self.links.len()).chain((0..self.links.len()).rev()) {
            let link = &self.links[index];
            let fits = |&x: &f64| {
                link.lanes.iter().enumerate().all(|(lane, &old)| {
                    // A lone lane between its ports may jump what the line has to cross anyway.
                    let may_jump = link.lanes.len() == 1
                        && link.note.height == 0.0
                        && Stretch::between(link.ports[0].x, link.ports[1].x).contains(old);
                    let swept = link.stretch(lane, x).including(if may_jump { x } else { old });
                    self.bands.is_free(link.first_band + lane, Owner::Link(index), swept)
                })
            };
            let is_in_line = link.ports.iter().any(|port| link.lanes.iter().all(|&x| x == port.x));
            if !is_in_line && let Some(x) = link.ports.iter().map(|port| port.x).find(fits) {
                self.links[index].lanes.fill(x);
                self.claim_lanes(index);
            }
        }
    }

    /// Makes each bar reach over its lanes, so that its lines run straight.
    pub(super) fn stretch_bars(&mut self) {
        for (index, body) in self.bodies.iter_mut().enumerate().filter(|(_, body)| body.is_bar()) {
            let above = body.above.iter().map(|&link| self.links[link].lane_at(1));
            let lanes = above.chain(body.below.iter().map(|&link| self.links[link].lane_at(0)));
            let room = self.bands.room_around(body.band, Owner::Body(index), body.frame.centre.x);
            let (mut left, mut right) = (body.frame.left(), body.frame.right());
            for x in lanes {
                left = left.min((x - PORT_SPACING).max(room.left + body.margin()));
                right = right.max((x + PORT_SPACING).min(room.right - body.margin()));
            }
            (body.frame.centre.x, body.frame.size.width) = ((left + right) / 2.0, right - left);
            self.bands.claim(body.band, Owner::Body(index), body.stretch());
        }
    }

    /// A guard is read where its arrow starts, but the ranking keeps room for it halfway along.
    pub(super) fn move_notes_to_sources(&mut self) {
        for index in 0..self.links.len() {
            let link = &self.links[index];
            let lane = if link.ends.is_reversed { link.lanes.len() - 1 } else { 0 };
            let source = &self.bodies[link.bodies()[0]];
            let x = link.lanes[lane];
            let outward = if x < source.frame.centre.x - 1.0 { -1.0 } else { 1.0 };
            // With room to spare, so that it is plain which line the note belongs to.
            let fits = |side: &f64| {
                let stretch = Stretch::between(x, x + side * (room_for(link.note) + 10.0));
                self.bands.is_free(link.first_band + lane, Owner::Link(index), stretch)
            };
            if let Some(side) = [outward, -outward].into_iter().find(fits) {
                (self.links[index].note_lane, self.links[index].note_side) = (lane, side);
                self.claim_lanes(index);
            }
        }
    }
}
