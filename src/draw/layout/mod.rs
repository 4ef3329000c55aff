//! Gives everything in a scene its place.
//!
//! The picture is a stack of horizontal bands, one for each rank. Figures and notes lie inside a band,
//! and a line crosses a band straight down, in a lane of its own. Lines move sideways only in the gaps
//! between the bands, or over a stretch of a band that is known to be free. So no line runs through a
//! figure or a text.
//!
//! The steps are `ranks`, `columns`, `lanes`, `ports` and `route`.

mod bands;
mod body;
mod columns;
mod lanes;
mod ports;
mod ranks;
mod route;

use super::geometry::{Point, Rect, Size};
use super::scene::Scene;
use bands::Bands;
use body::Body;
use ports::Port;
use ranks::Downward;

/// Between a note and the line or figure that it belongs to.
const NOTE_GAP: f64 = 7.0;

/// Where a note is, and on which side of its owner: -1 for left, 1 for right.
#[derive(Clone, Copy, Debug, Default)]
pub struct NotePlace {
    pub frame: Rect,
    pub side: f64,
}

#[derive(Clone, Debug)]
pub struct FigurePlace {
    pub frame: Rect,
    pub note: NotePlace,
}

#[derive(Clone, Debug, Default)]
pub struct ArrowPlace {
    /// The corners, from the source's outline to the target's.
    pub points: Vec<Point>,
    pub note: NotePlace,
}

/// In the order of the scene.
pub struct Layout {
    pub figures: Vec<FigurePlace>,
    pub arrows: Vec<ArrowPlace>,
}

impl Layout {
    pub fn of(scene: &Scene<'_>) -> Self {
        let mut plan = Plan::new(scene);
        plan.line_up();
        plan.claim_all();
        plan.stretch_bars();
        plan.attach();
        plan.move_notes_to_sources();
        plan.straighten();
        plan.route(scene.arrows.len())
    }

    pub fn bounds(&self) -> Rect {
        let figures = self.figures.iter().flat_map(|figure| [figure.frame, figure.note.frame]);
        let frames = figures.chain(self.arrows.iter().map(|arrow| arrow.note.frame));
        let lines = self.arrows.iter().flat_map(|arrow| arrow.points.iter().copied());
        Rect::around(frames.filter(|frame| frame.size.height > 0.0).flat_map(Rect::corners).chain(lines))
    }
}

/// Whether the layout will take about a second at most.
pub fn is_affordable(scene: &Scene<'_>) -> bool {
    ranks::is_affordable(scene.figures.len(), &between_figures(scene).1)
}

/// The arrows that are no self-loops, and their ends.
fn between_figures(scene: &Scene<'_>) -> (Vec<usize>, Vec<(usize, usize)>) {
    let ends = scene.arrows.iter().map(|arrow| (arrow.source, arrow.target));
    ends.enumerate().filter(|(_, (source, target))| source != target).unzip()
}

/// An arrow between two figures, seen from the top down.
struct Link {
    arrow: usize,
    ends: Downward,
    /// The band of the first lane.
    first_band: usize,
    /// An `x` for each band between the ends; never empty.
    lanes: Vec<f64>,
    note: Size,
    note_lane: usize,
    note_side: f64,
    /// At the upper figure, then at the lower.
    ports: [Port; 2],
}

/// A layout in the making. It has no `y` until the last step.
struct Plan {
    bodies: Vec<Body>,
    links: Vec<Link>,
    bands: Bands,
}

impl Plan {
    fn new(scene: &Scene<'_>) -> Self {
        let (arrows, ends) = between_figures(scene);
        let ends = ranks::turn_downward(scene.figures.len(), &ends);
        let mut bodies: Vec<_> = scene.figures.iter().map(Body::new).collect();
        for (index, arrow) in scene.arrows.iter().enumerate().filter(|(_, arrow)| arrow.source == arrow.target) {
            bodies[arrow.source].loops.push((index, arrow.note.size()));
        }
        for (link, ends) in ends.iter().enumerate() {
            bodies[ends.upper].below.push(link);
            bodies[ends.lower].above.push(link);
        }
        bodies.iter_mut().for_each(Body::make_room_for_lines);

        let note = |arrow: usize| scene.arrows[arrow].note.size();
        let widths: Vec<_> = bodies.iter().map(Body::reserved_width).collect();
        let edges: Vec<_> = ends.iter().zip(&arrows).map(|(&ends, &arrow)| (ends, room_for(note(arrow)))).collect();
        let (places, courses) = ranks::arrange(&widths, &edges);
        for (body, place) in bodies.iter_mut().zip(&places) {
            (body.band, body.frame.centre.x) = (place.rank, place.x);
        }
        let links = arrows.into_iter().zip(ends).zip(courses).map(|((arrow, ends), course)| Link {
            arrow,
            ends,
            first_band: places[ends.upper].rank + 1,
            lanes: course.lanes,
            note: note(arrow),
            note_lane: course.label_lane,
            note_side: 1.0,
            ports: [Port::default(); 2],
        });
        Self { bodies, links: links.collect(), bands: Bands::default() }
    }
}

/// The width that a note takes beside its owner.
fn room_for(note: Size) -> f64 {
    if note.height > 0.0 { note.width + NOTE_GAP } else { 0.0 }
}
