//! The layout of the model's own diagram, with what is missing from it filled in.
//!
//! The steps are `boxes`, `gaps`, `lines` and `notes`. Each of the last three tries a few places for one
//! element after another, and takes the one that is least in the way.

mod boxes;
mod cost;
mod gaps;
mod lines;
mod maze;
mod notes;

use super::{ArrowPlace, FigurePlace, HEADER_PADDING, Layout, NotePlace};
use crate::draw::geometry::{Rect, point};
use crate::draw::scene::Scene;
use crate::draw::text::Paragraph;
use crate::graph::Shape;

/// No diagram that somebody has drawn is wider or higher.
const MAX_EXTENT: f64 = 30_000.0;
/// A crowded diagram is spread out by this much and laid out again, unless it has too many figures for that.
const SPREAD: f64 = 1.4;
const MAX_SCALE: f64 = 3.0;
const MAX_RETRIED: usize = 150;

/// A layout in the making. The lists are by figure.
struct Sheet<'a> {
    scene: &'a Scene<'a>,
    /// From the editor's coordinates to ours.
    scale: f64,
    frames: Vec<Option<Rect>>,
    texts: Vec<Option<Paragraph>>,
}

/// None if the scene has no usable places of its own.
pub fn lay_out(scene: &Scene<'_>) -> Option<Layout> {
    let first = sheet(scene)?;
    let mut scale = first.scale;
    let mut best = finish(first)?;
    // Only now is it known whether the notes fit.
    while is_crowded(&best) && scale * SPREAD <= MAX_SCALE && scene.figures.len() <= MAX_RETRIED {
        scale *= SPREAD;
        let mut wider = Sheet::scaled(scene, scale);
        let Some(layout) = wider.fill_gaps().then(|| finish(wider)).flatten() else { break };
        best = layout;
    }
    Some(best)
}

fn is_crowded(layout: &Layout) -> bool {
    let notes = layout.figures.iter().map(|it| it.note).chain(layout.arrows.iter().map(|it| it.note));
    let crowded = notes.clone().filter(|note| note.is_crowded).count();
    crowded >= 3 && 5 * crowded > notes.filter(|note| note.frame.size.height > 0.0).count()
}

fn finish(mut sheet: Sheet<'_>) -> Option<Layout> {
    sheet.straighten();
    let Sheet { scene, scale, frames, texts } = sheet;
    let frames: Vec<_> = frames.into_iter().collect::<Option<_>>()?;
    let arrows =
        lines::route(scene, &frames, scale).into_iter().map(|points| ArrowPlace { points, ..ArrowPlace::default() });
    let place = |(figure, (frame, text))| FigurePlace { figure, frame, text, header: None, note: Default::default() };
    let mut layout =
        Layout { figures: frames.into_iter().zip(texts).enumerate().map(place).collect(), arrows: arrows.collect() };
    notes::place(scene, &mut layout);
    widen_panel(scene, &mut layout);
    Some(layout)
}

/// Makes the frame around a whole panel take in its lines and notes too.
fn widen_panel(scene: &Scene<'_>, layout: &mut Layout) {
    let holds_all = |frame: usize| {
        (0..scene.figures.len())
            .all(|it| it == frame || scene.ancestors(it).contains(&frame) || scene.figures[it].is_holder)
    };
    let is_panel =
        |&it: &usize| scene.figures[it].shape == Shape::Frame && scene.figures[it].is_holder && holds_all(it);
    let is_met = |&it: &usize| scene.arrows.iter().any(|arrow| arrow.ends().contains(&it));
    let Some(panel) = (0..scene.figures.len()).find(is_panel).filter(|panel| !is_met(panel)) else { return };
    let mut place = layout.figures.remove(panel);
    let title = scene.figures[panel].note.size();
    place.frame = gaps::frame_around(layout.bounds(), title);
    let corner =
        point(place.frame.left() + 2.0 * HEADER_PADDING, place.frame.top() + HEADER_PADDING + title.height / 2.0);
    place.note = NotePlace::beside(corner, 1.0, title);
    layout.figures.push(place);
}

pub fn is_usable(scene: &Scene<'_>) -> bool {
    sheet(scene).is_some()
}

fn sheet<'a>(scene: &'a Scene<'a>) -> Option<Sheet<'a>> {
    let standing: Vec<_> = scene.figures.iter().filter(|figure| !figure.is_holder && figure.host.is_none()).collect();
    let least = |[left, top, width, height]: [f64; 4]| Rect::new(left, top, width.max(8.0), height.max(8.0));
    let given: Vec<_> = standing.iter().filter_map(|figure| figure.bounds).map(least).collect();
    let is_buried = |&at: &usize| {
        given[..at].iter().any(|other| other.overlap(given[at]) > given[at].area().min(other.area()) / 2.0)
    };
    let extent = Rect::hull(scene.figures.iter().filter_map(|figure| figure.bounds).map(least)).size;
    if 2 * given.len() <= standing.len()
        || 4 * (0..given.len()).filter(is_buried).count() > given.len()
        || extent.width.max(extent.height) > MAX_EXTENT
    {
        return None;
    }
    let mut sheet = Sheet::new(scene);
    sheet.fill_gaps().then_some(sheet)
}

impl Sheet<'_> {
    /// The figures that have a place and are no holders.
    fn solids(&self) -> impl Iterator<Item = (usize, Rect)> + Clone + '_ {
        let placed = self.frames.iter().enumerate().filter_map(|(figure, frame)| Some((figure, (*frame)?)));
        placed.filter(|&(figure, _)| !self.scene.figures[figure].is_holder)
    }
}
