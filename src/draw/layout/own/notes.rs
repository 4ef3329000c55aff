//! Puts titles, labels and badges where they hide the least.

use crate::draw::geometry::{Point, Rect, Size, cheapest, point, segments};
use crate::draw::layout::{HEADER_PADDING, Layout, NotePlace};
use crate::draw::scene::Scene;
use crate::graph::Shape;

const GAP: f64 = 4.0;
/// What it is worth to keep a note off a line, and off a frame's border, in square pixels hidden.
const ON_LINE: f64 = 150.0;
const ON_BORDER: f64 = 45.0;
/// Likewise, to keep it further from other lines than from its own.
const MISLEADING: f64 = 140.0;

#[derive(Default)]
struct Page {
    taken: Vec<Rect>,
    lines: Vec<([Point; 2], f64)>,
}

pub fn place(scene: &Scene<'_>, layout: &mut Layout) {
    let mut page = Page::default();
    for place in &layout.figures {
        let [a, b, c, d] = place.frame.polygon();
        match scene.figures[place.figure] {
            ref figure if figure.is_holder => {
                page.lines.extend(segments(&[a, b, c, d, a]).map(|side| (side, ON_BORDER)))
            }
            ref figure if figure.shape == Shape::Diamond => {
                page.taken.push(place.frame.grown(-place.frame.size.width.min(place.frame.size.height) / 6.0));
            }
            _ => page.taken.push(place.frame),
        }
    }
    for arrow in &layout.arrows {
        page.lines.extend(segments(&arrow.points).map(|segment| (segment, ON_LINE)));
        page.taken.extend(arrow.points.last().map(|tip| Rect::new(tip.x, tip.y, 0.0, 0.0).grown(5.0)));
    }
    let frames: Vec<_> = layout.figures.iter().map(|place| place.frame).collect();
    let (holders, others): (Vec<_>, Vec<_>) =
        layout.figures.iter_mut().partition(|it| scene.figures[it.figure].is_holder);
    for place in holders {
        let (figure, frame) = (&scene.figures[place.figure], place.frame);
        let size = figure.note.size();
        if figure.shape == Shape::Lane {
            let is_turned = lies_flat(scene, &frames, place.figure);
            let turn = |frame: Rect| if is_turned { frame.transposed() } else { frame };
            let upright = turn(frame);
            let header =
                Rect::new(upright.left(), upright.top(), upright.size.width, size.height.max(12.0) + HEADER_PADDING);
            place.note = NotePlace { frame: turn(Rect { size, ..header }), is_turned, ..NotePlace::default() };
            place.header = Some(turn(header));
            page.taken.push(turn(header));
        } else {
            let inner = frame.grown(-HEADER_PADDING);
            let levels = [
                inner.top() + size.height / 2.0,
                frame.top() - GAP - size.height / 2.0,
                inner.bottom() - size.height / 2.0,
            ];
            let corners = levels.map(|y| {
                [(inner.left(), 1.0), (inner.right(), -1.0)]
                    .map(|(x, side)| NotePlace::beside(point(x + 2.0 * side, y), side, size))
            });
            place.note = page.choose(corners.concat(), |_| false);
        }
    }
    // A guard means nothing away from its line, so it chooses first.
    for (index, arrow) in scene.arrows.iter().enumerate().filter(|(_, arrow)| arrow.note.size().height > 0.0) {
        let others = layout.arrows.iter().enumerate().filter(|&(other, _)| other != index);
        let others: Vec<_> = others.flat_map(|(_, other)| segments(&other.points)).collect();
        let place = &mut layout.arrows[index];
        let misleads = |frame: Rect| {
            let mut rings = [1.5, 3.5, 6.0, 10.0].into_iter().map(|gaps| frame.grown(gaps * GAP));
            let ring = rings.find(|ring| segments(&place.points).any(|own| ring.is_cut_by(own)));
            ring.is_none_or(|ring| others.iter().any(|&other| ring.is_cut_by(other)))
        };
        place.note = page.choose(along(&place.points, arrow.note.size()), misleads);
    }
    for place in others {
        let figure = &scene.figures[place.figure];
        let mut choices = around(place.frame, figure.note.size());
        if figure.shape == Shape::Diamond {
            // Its slopes leave room at the corners.
            let inner = place.frame.grown(-place.frame.size.width.min(place.frame.size.height) / 5.0);
            choices.splice(4..4, around(inner, figure.note.size()).drain(4..8));
        }
        place.note = page.choose(choices, |_| false);
    }
}

/// Whether a lane runs from left to right. Its neighbours tell, or else its own proportions.
fn lies_flat(scene: &Scene<'_>, frames: &[Rect], lane: usize) -> bool {
    let (own, figure) = (frames[lane], &scene.figures[lane]);
    let lanes = (0..frames.len()).filter(|&other| other != lane && scene.figures[other].shape == Shape::Lane);
    let is_level = |a: f64, b: f64| (a - b).abs() < 12.0;
    let mut verdicts = lanes.filter_map(|other| {
        let (frame, is_sibling) = (frames[other], scene.figures[other].containers == figure.containers);
        let (same_left, same_top) = (is_level(frame.left(), own.left()), is_level(frame.top(), own.top()));
        // Lanes lie along each other, and an inner one begins after the outer one's header.
        (same_left != same_top && is_sibling).then_some(same_left)
    });
    verdicts.next().unwrap_or(own.size.width > 1.3 * own.size.height)
}

impl Page {
    /// The choices come with the best first.
    fn choose(&mut self, choices: Vec<NotePlace>, misleads: impl Fn(Rect) -> bool) -> NotePlace {
        if choices.first().is_none_or(|choice| choice.frame.size.height == 0.0) {
            return NotePlace::default();
        }
        let area = Rect::hull(choices.iter().map(|choice| choice.frame)).grown(GAP);
        let taken: Vec<_> = self.taken.iter().filter(|frame| frame.overlap(area) > 0.0).collect();
        let lines: Vec<_> = self.lines.iter().filter(|(segment, _)| area.is_cut_by(*segment)).collect();
        let hidden = |frame: Rect| {
            let crossed =
                lines.iter().filter(|(segment, _)| frame.grown(2.0).is_cut_by(*segment)).map(|(_, cost)| cost);
            crossed.sum::<f64>() + taken.iter().map(|other| 2.0 * other.overlap(frame.grown(1.0))).sum::<f64>()
        };
        let best = cheapest(choices.into_iter().enumerate(), |(rank, choice)| {
            hidden(choice.frame) + MISLEADING * f64::from(misleads(choice.frame)) + 1.5 * *rank as f64
        });
        let Some(((_, place), _)) = best else { return NotePlace::default() };
        let is_crowded = hidden(place.frame) >= ON_BORDER;
        self.taken.push(place.frame);
        NotePlace { is_crowded, ..place }
    }
}

/// At the four sides, then at the corners, then flush with the corners, and all that again further out.
fn around(frame: Rect, size: Size) -> Vec<NotePlace> {
    let ring = |gap: f64| {
        let (outer, Point { x, y }) = (frame.grown(gap), frame.centre);
        let (left, right, half) = (outer.left(), outer.right(), size.height / 2.0);
        let (above, below) = (outer.top() - half, outer.bottom() + half);
        let (high, low) = (y - half - GAP, y + half + GAP);
        let sides = [(right, y, 1.0), (left, y, -1.0), (x, above, 0.0), (x, below, 0.0)];
        let corners = [
            (right, above + gap, 1.0),
            (left, above + gap, -1.0),
            (right, below - gap, 1.0),
            (left, below - gap, -1.0),
        ];
        let by_lines = [(right, high, 1.0), (left, high, -1.0), (right, low, 1.0), (left, low, -1.0)];
        let by_tips = [(x + 8.0, above, 1.0), (x - 8.0, above, -1.0), (x + 8.0, below, 1.0), (x - 8.0, below, -1.0)];
        [sides, corners, by_lines, by_tips].concat()
    };
    [ring(GAP), ring(4.0 * GAP)]
        .concat()
        .into_iter()
        .map(|(x, y, side)| NotePlace::beside(point(x, y), side, size))
        .collect()
}

/// On both sides of a line, from its start on. Last come places some way off, for a line that is too short.
fn along(line: &[Point], size: Size) -> Vec<NotePlace> {
    let (mut near, mut far) = (Vec::new(), Vec::new());
    for [a, b] in segments(line).take(4) {
        let length = a.distance(b).max(1.0);
        let (x, y) = ((b.x - a.x) / length, (b.y - a.y) / length);
        // Half of the note, measured along the line and across it.
        let [half, depth] = [(x, y), (y, x)].map(|(p, q)| (p.abs() * size.width + q.abs() * size.height) / 2.0);
        let steps = (0..6).map(|step| half + 8.0 + f64::from(step) * 18.0).take_while(|at| at + half < length - 8.0);
        let first = if y - x >= 0.0 || x.abs() > y.abs() && x > 0.0 { 1.0 } else { -1.0 };
        let beside = |at: Point, gap: f64| {
            [first, -first].map(|way| {
                let offset = point(y * way * (depth + gap), -x * way * (depth + gap));
                let side = if y.abs() > 0.5 { offset.x.signum() } else { 0.0 };
                NotePlace { frame: Rect { centre: at.moved(offset), size }, side, ..NotePlace::default() }
            })
        };
        for at in steps.chain([length / 2.0]).map(|distance| a.towards(b, distance)) {
            near.extend(beside(at, GAP));
        }
        for (gap, shift) in
            [GAP, 12.0, 22.0].into_iter().flat_map(|gap| [0.0, -0.5, 0.5, -1.0, 1.0].map(|it| (gap, it)))
        {
            far.extend(beside(a.towards(b, length / 2.0 + shift * half), gap));
        }
    }
    [near, far].concat()
}
