//! Stacks the bands, and leads the lines through the gaps between them.

use super::bands::Stretch;
use super::{Link, Plan};
use crate::draw::geometry::{Point, point, without_straight_corners};
use crate::draw::layout::{ArrowPlace, FigurePlace, Layout, NOTE_GAP, NotePlace};

const PLAIN_GAP: f64 = 17.0;
/// Between a track and a band of figures: room for a bend and an arrowhead.
const FIGURE_MARGIN: f64 = 20.0;
const NOTE_MARGIN: f64 = 10.0;
const TRACK_SPACING: f64 = 10.0;
/// A shorter step aside looks better as a slant than as two bends.
const MIN_JOG: f64 = 10.0;
/// How many jogs may be passed over to find one that can turn; more would make wide forks slow.
const LOOK_AHEAD: usize = 12;

/// A link's step aside in a gap.
#[derive(Clone, Copy)]
struct Jog {
    link: usize,
    from: f64,
    to: f64,
    /// The horizontal track that it runs on, counted from the top; None for a slant.
    track: Option<usize>,
}

/// A band, and the gap under it.
#[derive(Clone, Default)]
struct Row {
    /// Above the band's middle, and below.
    heights: [f64; 2],
    /// Above the headers of the swimlanes that begin here.
    top: f64,
    middle: f64,
    jogs: Vec<Jog>,
    first_track: f64,
    gap_bottom: f64,
}

impl Plan {
    pub(super) fn route(mut self, arrow_count: usize) -> Layout {
        let rows = self.rows();
        let mut arrows = vec![ArrowPlace::default(); arrow_count];
        for body in &mut self.bodies {
            body.frame.centre.y = rows[body.band].middle;
            body.loop_places().for_each(|(arrow, place)| arrows[arrow] = place);
        }
        for (index, link) in self.links.iter().enumerate() {
            let y = rows[link.first_band + link.note_lane].middle;
            let anchor = point(link.lanes[link.note_lane] + link.note_side * NOTE_GAP, y);
            let note = NotePlace::beside(anchor, link.note_side, link.note);
            arrows[link.arrow] = ArrowPlace { points: self.corners(index, &rows), note };
        }
        arrows.iter_mut().for_each(|arrow| arrow.points = without_straight_corners(&arrow.points));
        let extents: Vec<_> = rows.iter().map(|row| [row.top, row.middle + row.heights[1]]).collect();
        let mut figures = self.room_places(&extents);
        for body in &self.bodies {
            let (frame, text, note) = (body.frame, body.text.clone(), body.note_place());
            figures.extend(body.figure.map(|figure| FigurePlace { figure, frame, text, header: None, note }));
            figures.extend(body.pin_places());
        }
        Layout { figures, arrows }
    }

    fn rows(&self) -> Vec<Row> {
        let mut rows = vec![Row::default(); self.bands.count()];
        let notes = self.links.iter().map(|link| (link.first_band + link.note_lane, [link.note.height / 2.0; 2]));
        for (band, [above, below]) in self.bodies.iter().map(|body| (body.band, body.heights())).chain(notes) {
            let heights = &mut rows[band].heights;
            *heights = [heights[0].max(above), heights[1].max(below)];
        }
        for (index, link) in self.links.iter().enumerate() {
            let xs = [&[link.ports[0].x], &link.lanes[..], &[link.ports[1].x]].concat();
            for (step, pair) in xs.windows(2).enumerate().filter(|(_, pair)| !same(pair[0], pair[1])) {
                rows[link.first_band - 1 + step].jogs.push(Jog {
                    link: index,
                    from: pair[0],
                    to: pair[1],
                    track: None,
                });
            }
        }
        let (mut y, headroom) = (0.0, self.headroom());
        for (band, row) in rows.iter_mut().enumerate() {
            (row.top, row.middle) = (y, y + headroom[band] + row.heights[0]);
            y = row.middle + row.heights[1];
            row.first_track = y + if band % 2 == 0 { FIGURE_MARGIN } else { NOTE_MARGIN };
            y += match assign_tracks(&mut row.jogs) {
                Some(last) => FIGURE_MARGIN + NOTE_MARGIN + last as f64 * TRACK_SPACING,
                None if row.jogs.is_empty() => PLAIN_GAP,
                None => FIGURE_MARGIN + NOTE_MARGIN,
            };
            row.gap_bottom = y;
        }
        rows
    }

    fn corners(&self, index: usize, rows: &[Row]) -> Vec<Point> {
        let link = &self.links[index];
        let mut points = self.approach(link, 0);
        for row in &rows[link.first_band - 1..link.first_band + link.lanes.len()] {
            if let Some(jog) = row.jogs.iter().find(|jog| jog.link == index) {
                let (start, end) = match jog.track.map(|track| row.first_track + track as f64 * TRACK_SPACING) {
                    Some(y) => (y, y),
                    None => (row.first_track - 6.0, row.gap_bottom - 10.0),
                };
                points.extend([point(jog.from, start), point(jog.to, end)]);
            }
        }
        points.extend(self.approach(link, 1).into_iter().rev());
        if link.ends.is_reversed {
            points.reverse();
        }
        points
    }

    /// The corners from a figure's outline until the line runs vertically.
    fn approach(&self, link: &Link, end: usize) -> Vec<Point> {
        let (body, face) = if end == 0 { (link.ends.upper, 1.0) } else { (link.ends.lower, -1.0) };
        let (body, port) = (&self.bodies[body], link.ports[end]);
        let middle = body.frame.centre.y;
        match (link.pins[end], port.detour, port.side) {
            (Some(pin), Some(number), _) => body.detour(pin, number, port.x),
            (Some(pin), None, _) => vec![body.pin_tip(pin)],
            (None, _, Some(side)) => vec![body.outline_at_y(middle, side), point(port.x, middle)],
            (None, _, None) => vec![body.outline_at_x(port.x, face)],
        }
    }
}

fn same(a: f64, b: f64) -> bool {
    (a - b).abs() < 0.05
}

/// Returns the last track that is used.
fn assign_tracks(jogs: &mut [Jog]) -> Option<usize> {
    // Of jogs that head the same way, the foremost must turn first, or they would cross.
    let order = |jog: &Jog| if jog.to > jog.from { (false, -jog.from) } else { (true, jog.from) };
    jogs.sort_by(|a, b| order(a).0.cmp(&order(b).0).then(order(a).1.total_cmp(&order(b).1)));
    for index in 0..jogs.len() {
        // A line must have left its lane before another comes into it.
        let is_due = |at: &usize| {
            !jogs[index..].iter().any(|other| (other.from - jogs[*at].to).abs() < 4.0 && other.link != jogs[*at].link)
        };
        let due = (index..jogs.len()).take(LOOK_AHEAD).find(is_due).unwrap_or(index);
        jogs[index..=due].rotate_right(1);
        let jog = jogs[index];
        let stretch = Stretch::between(jog.from, jog.to);
        let (mut track, mut is_slant) = (0, (jog.to - jog.from).abs() < MIN_JOG);
        for (other, taken) in jogs[..index].iter().filter_map(|other| Some((other, other.track?))) {
            if same(other.from, jog.from) || same(other.to, jog.to) {
                track = track.max(taken);
            } else if stretch.is_near(Stretch::between(other.from, other.to)) {
                track = track.max(taken + 1);
                // On a lower track, this one would run down the other's line for a while.
                is_slant |= (other.to - jog.from).abs() < 4.0;
            }
        }
        jogs[index].track = (!is_slant).then_some(track);
    }
    jogs.iter().filter_map(|jog| jog.track).max()
}
