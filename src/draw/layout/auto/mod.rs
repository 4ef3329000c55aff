//! The automatic layout, from the top down.
//!
//! The picture is a stack of horizontal bands, one for each rank. Figures and notes lie inside a band,
//! and a line crosses a band straight down, in a lane of its own. Lines move sideways only in the gaps
//! between the bands, or over a stretch of a band that is known to be free. So no line runs through a
//! figure or a text.
//!
//! A frame or a swimlane has two walls, which cross the bands as lines do.
//!
//! The steps are `skeleton`, `ranks`, `walls`, `columns`, `lanes`, `ports` and `route`.

mod bands;
mod body;
mod columns;
mod lanes;
mod pins;
mod ports;
mod ranks;
mod rooms;
mod route;
mod skeleton;
mod walls;

use super::{Layout, NOTE_GAP};
use crate::draw::geometry::Size;
use crate::draw::nesting::Nesting;
use crate::draw::scene::Scene;
use bands::Bands;
use body::{Body, Loop};
use ports::Port;
use ranks::Downward;
use rooms::Span;
use skeleton::Skeleton;

/// The time goes with the number of places where a line or a wall passes a rank, which no count of nodes bounds.
pub const MAX_EFFORT: usize = 2_000;

pub fn lay_out(scene: &Scene<'_>) -> Layout {
    let mut plan = Plan::new(scene);
    plan.line_up();
    plan.close_up_lanes();
    plan.claim_all();
    plan.stretch_bars();
    plan.attach();
    plan.move_notes_to_sources();
    plan.straighten();
    let mut layout = plan.route(scene.arrows.len());
    rooms::join_pieces(scene, &mut layout.figures);
    layout
}

/// To be held against [`MAX_EFFORT`].
pub fn effort(scene: &Scene<'_>) -> usize {
    let skeleton = Skeleton::of(scene);
    let edges = [skeleton.downward_edges(), skeleton.braces].concat();
    let depths = ranks::depths(skeleton.bodies.len(), &edges);
    let lanes = skeleton.gates.iter().filter(|gates| gates.is_none()).count();
    ranks::passed(&depths, &edges) + lanes * depths.iter().max().map_or(1, |depth| depth + 1) / 2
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
    /// Likewise.
    pins: [Option<usize>; 2],
}

impl Link {
    /// The source, then the target.
    fn bodies(&self) -> [usize; 2] {
        let Downward { upper, lower, is_reversed } = self.ends;
        if is_reversed { [lower, upper] } else { [upper, lower] }
    }
}

/// A layout in the making. It has no `y` until the last step.
struct Plan {
    bodies: Vec<Body>,
    links: Vec<Link>,
    bands: Bands,
    nesting: Nesting,
    /// By room.
    spans: Vec<Span>,
}

impl Plan {
    fn new(scene: &Scene<'_>) -> Self {
        let skeleton = Skeleton::of(scene);
        let turned: Vec<_> = skeleton.ends.iter().map(|[source, target]| skeleton.turn(source.0, target.0)).collect();
        let Skeleton { nesting, mut bodies, gates, ends, braces, .. } = skeleton;
        let mut links = Vec::new();
        for (arrow, ([source, target], ends)) in ends.into_iter().zip(turned).enumerate() {
            let note = scene.arrows[arrow].note.size();
            if source.0 == target.0 {
                bodies[source.0].add_loop(Loop { arrow, note, pins: [source.1, target.1] });
                continue;
            }
            let pins = if ends.is_reversed { [target.1, source.1] } else { [source.1, target.1] };
            bodies[ends.upper].add_link(links.len(), 0, pins[0], ends.is_reversed);
            bodies[ends.lower].add_link(links.len(), 1, pins[1], ends.is_reversed);
            let (lanes, ports) = (Vec::new(), [Port::default(); 2]);
            links.push(Link { arrow, ends, first_band: 0, lanes, note, note_lane: 0, note_side: 1.0, ports, pins });
        }
        bodies.iter_mut().for_each(Body::make_room_for_lines);

        let widths: Vec<_> = bodies.iter().map(Body::reserved_width).collect();
        let edge = |link: &Link| {
            let (upper, lower) = (bodies[link.ends.upper].level, bodies[link.ends.lower].level);
            (Downward { upper, lower, ..link.ends }, room_for(link.note))
        };
        let (places, courses) = ranks::arrange(&widths, &links.iter().map(edge).collect::<Vec<_>>(), &braces);
        for body in &mut bodies {
            (body.band, body.frame.centre.x) = (places[body.level].rank, places[body.level].x);
        }
        for (link, course) in links.iter_mut().zip(courses) {
            link.first_band = bodies[link.ends.upper].band + 1;
            (link.lanes, link.note_lane) = (course.lanes, course.label_lane);
        }
        let mut plan = Self { bodies, links, bands: Bands::default(), nesting, spans: Vec::new() };
        plan.add_spans(scene, &gates);
        plan
    }
}

/// The width that a note takes beside its owner.
fn room_for(note: Size) -> f64 {
    if note.height > 0.0 { note.width + NOTE_GAP } else { 0.0 }
}
