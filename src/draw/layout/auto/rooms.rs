//! Frames and swimlanes: which bands they span, and where they end up.

use std::ops::RangeInclusive;

use super::bands::Owner;
use super::{Link, Plan};
use crate::draw::geometry::{Rect, Size, point};
use crate::draw::layout::{FigurePlace, HEADER_PADDING, NotePlace};
use crate::draw::scene::Scene;

/// Between a swimlane's top or bottom and what is in it.
const LANE_PADDING: f64 = 14.0;

/// What the layout knows of a room.
pub struct Span {
    pub bands: RangeInclusive<usize>,
    pub gates: Option<[usize; 2]>,
    pub title: Size,
    /// The `x` of its left and its right side.
    pub walls: [f64; 2],
}

impl Plan {
    pub(super) fn add_spans(&mut self, scene: &Scene<'_>, gates: &[Option<[usize; 2]>]) {
        let last = self.bodies.iter().map(|body| body.band).max().unwrap_or(0);
        for (room, &gates) in self.nesting.rooms.iter().zip(gates) {
            let bands = match (gates, room.parent.map(|parent| &self.spans[parent])) {
                (Some([top, bottom]), _) => self.bodies[top].band..=self.bodies[bottom].band,
                (None, Some(Span { bands, gates: Some(_), .. })) => bands.start() + 1..=bands.end() - 1,
                (None, Some(parent)) => parent.bands.clone(),
                (None, None) => 0..=last,
            };
            self.spans.push(Span { bands, gates, title: scene.figures[room.figure].note.size(), walls: [0.0; 2] });
        }
    }

    /// The room in which a link crosses a band: its source's, until it comes to its target's frame.
    pub(super) fn room_of_link(&self, link: &Link, band: usize) -> Option<usize> {
        let [source, target] = link.bodies().map(|body| {
            self.nesting.outwards(self.bodies[body].room).find(|&room| self.spans[room].bands.contains(&band))
        });
        let is_new = |room: usize| !self.nesting.outwards(source).any(|around| around == room);
        let enters_frame = self.nesting.outwards(target).any(|room| is_new(room) && self.spans[room].gates.is_some());
        let is_deeper = self.nesting.outwards(target).any(|room| Some(room) == source) || source.is_none();
        if enters_frame || is_deeper { target } else { source }
    }

    /// Makes neighbouring swimlanes share a wall, and fill the swimlane that they are in.
    pub(super) fn close_up_lanes(&mut self) {
        let rooms = &self.nesting.rooms;
        for index in (0..rooms.len()).filter(|&index| rooms[index].is_lane) {
            let parent = rooms[index].parent;
            let is_sibling = |other: &usize| rooms[*other].is_lane && rooms[*other].parent == parent;
            let outer = parent.filter(|&parent| rooms[parent].is_lane).map(|parent| self.spans[parent].walls);
            let has_others = self.bodies.iter().any(|body| body.room == parent)
                || rooms.iter().any(|room| !room.is_lane && room.parent == parent);
            if let (Some([left, _]), None) = (outer, (0..index).find(is_sibling)) {
                self.spans[index].walls[0] = left;
            }
            let next = (index + 1..rooms.len()).find(is_sibling).map(|next| self.spans[next].walls[0]);
            if let Some(right) = next.or(outer.filter(|_| !has_others).map(|[_, right]| right)) {
                self.spans[index].walls[1] = right;
            }
        }
    }

    fn header_height(&self) -> f64 {
        let lanes = self.spans.iter().filter(|span| span.gates.is_none());
        lanes.map(|span| span.title.height).fold(10.0, f64::max) + 2.0 * HEADER_PADDING
    }

    /// How many headers are stacked down to a swimlane's own.
    fn lane_depth(&self, room: usize) -> f64 {
        self.nesting.outwards(Some(room)).take_while(|&room| self.nesting.rooms[room].is_lane).count() as f64
    }

    /// By band: what the headers of swimlanes take above it.
    pub(super) fn headroom(&self) -> Vec<f64> {
        let (mut headroom, height) = (vec![0.0_f64; self.bands.count()], self.header_height());
        for (room, span) in self.spans.iter().enumerate().filter(|(_, span)| span.gates.is_none()) {
            let room_above = &mut headroom[*span.bands.start()];
            *room_above = room_above.max(self.lane_depth(room) * height + LANE_PADDING);
        }
        headroom
    }

    /// Takes the top and the bottom of each band, headroom included.
    pub(super) fn room_places(&self, extents: &[[f64; 2]]) -> Vec<FigurePlace> {
        let height = self.header_height();
        let place = |(room, span): (usize, &Span)| {
            let ([left, right], figure) = (span.walls, self.nesting.rooms[room].figure);
            let Some([top, bottom]) = span.gates else {
                let top = extents[*span.bands.start()][0] + (self.lane_depth(room) - 1.0) * height;
                let frame = Rect::new(left, top, right - left, extents[*span.bands.end()][1] + LANE_PADDING - top);
                let header = Rect::new(left, top, right - left, height);
                let note = NotePlace::beside(header.centre, 0.0, span.title);
                return FigurePlace { figure, frame, text: None, header: Some(header), note };
            };
            let (gate, y) = (&self.bodies[top], self.bodies[top].frame.centre.y);
            let frame = Rect::new(left, y, right - left, self.bodies[bottom].frame.centre.y - y);
            let free = self.bands.room_around(gate.band, Owner::Body(top), gate.frame.centre.x).left - 4.0;
            let anchor = point(free.max(left).min(gate.frame.left()), y + HEADER_PADDING + span.title.height / 2.0);
            FigurePlace { figure, frame, text: None, header: None, note: NotePlace::beside(anchor, 1.0, span.title) }
        };
        self.spans.iter().enumerate().map(place).collect()
    }
}

/// Makes one frame of a holder's pieces, where that takes in nothing that is not in it.
pub fn join_pieces(scene: &Scene<'_>, places: &mut Vec<FigurePlace>) {
    for holder in (0..scene.figures.len()).filter(|&figure| scene.figures[figure].is_holder) {
        let pieces: Vec<_> = places.iter().filter(|place| place.figure == holder).collect();
        let hull = Rect::hull(pieces.iter().map(|piece| piece.frame));
        let is_intruder = |place: &FigurePlace| {
            let is_caught = !scene.figures[place.figure].is_holder && hull.grown(4.0).overlap(place.frame) > 0.0;
            is_caught && !scene.ancestors(place.figure).contains(&holder)
        };
        if pieces.len() > 1
            && !places.iter().any(is_intruder)
            && let Some(&first) = pieces.iter().min_by(|a, b| a.frame.top().total_cmp(&b.frame.top()))
        {
            let whole = FigurePlace { frame: hull, ..first.clone() };
            places.retain(|place| place.figure != holder);
            places.push(whole);
        }
    }
}
