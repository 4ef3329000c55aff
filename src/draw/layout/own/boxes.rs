//! Puts figures in the boxes that the editor gave them, and fits their text in.

use super::Sheet;
use crate::draw::geometry::{Rect, Size};
use crate::draw::outline::{self, BAR_THICKNESS, PORT_SIZE};
use crate::draw::scene::{Figure, NAME_WIDTH, Scene, holds_text};
use crate::draw::text::{NAME, Paragraph};
use crate::graph::Shape;

/// An editor's letters are smaller than ours, so its diagram may have to grow.
const SCALES: [f64; 6] = [1.0, 1.1, 1.2, 1.35, 1.5, 1.7];
/// The shortest line that shows more than its arrowhead.
const MIN_LINE: f64 = 20.0;
const FONT_SIZES: [f64; 4] = [12.0, 11.0, 10.0, 9.0];
const PADDING: f64 = 4.0;

impl<'a> Sheet<'a> {
    /// At the least scale that is nearly as good as any.
    pub(super) fn new(scene: &'a Scene<'a>) -> Self {
        let mut sheets = Vec::from(SCALES.map(|scale| Self::scaled(scene, scale)));
        let flaws: Vec<_> = sheets.iter().map(Self::flaws).collect();
        let enough = flaws.iter().min().unwrap_or(&0) + sheets[0].solids().count() / 10;
        sheets.swap_remove(flaws.iter().position(|&flaws| flaws <= enough).unwrap_or(0))
    }

    pub(super) fn scaled(scene: &'a Scene<'a>, scale: f64) -> Self {
        let place = |(index, figure): (usize, &Figure<'_>)| {
            let Some(bounds) = figure.bounds.filter(|_| figure.host.is_none()) else { return (None, None) };
            let [left, top, width, height] = bounds.map(|length| (length * scale).round());
            let [width, height] = [width, height].map(|length| (length > 0.0).then_some(length));
            if figure.is_holder {
                return (width.zip(height).map(|(width, height)| Rect::new(left, top, width, height)), None);
            }
            let text = fitted(figure, width, height);
            let mut natural = outline::natural_size(figure, &text);
            if figure.shape == Shape::Bar && runs_across(scene, index) {
                natural = Size { width: natural.height, height: natural.width };
            }
            let given = Rect::new(left, top, width.unwrap_or(natural.width), height.unwrap_or(natural.height));
            let mut size = given.size;
            // A box grows only as far as its text needs, which leaves the rest to the lines.
            if figure.shape != Shape::Bar && !scene.figures.iter().any(|other| other.host == Some(index)) {
                let least = |grown: f64, needed: f64| needed.max((grown / scale).round()).min(grown);
                size = Size { width: least(size.width, natural.width), height: least(size.height, natural.height) };
            }
            (Some(Rect { size: trimmed(figure, size, &text), ..given }), Some(text))
        };
        let (frames, texts) = scene.figures.iter().enumerate().map(place).unzip();
        Self { scene, scale, frames, texts }
    }

    /// Counts small print, figures that touch, and lines that are too short for their notes.
    fn flaws(&self) -> usize {
        let small = self.texts.iter().flatten().map(|text| (FONT_SIZES[0] - text.font.size) as usize);
        let solids: Vec<_> = self.solids().map(|(_, frame)| frame.grown(8.0)).collect();
        let touching = (0..solids.len()).filter(|&at| solids[..at].iter().any(|other| other.overlap(solids[at]) > 0.0));
        let cramped = self.scene.arrows.iter().filter(|arrow| arrow.bends.is_empty()).filter_map(|arrow| {
            let [source, target] = arrow.ends().map(|end| self.scene.anchor(end));
            let (a, b, note) = (self.frames[source]?, self.frames[target]?, arrow.note.size());
            let ports = arrow.ends().iter().filter(|&&end| self.scene.figures[end].host.is_some()).count();
            let least = MIN_LINE + ports as f64 * PORT_SIZE;
            let room = Size {
                width: a.size.width + 2.0 * least.max(note.width + 8.0),
                height: a.size.height + 2.0 * least.max(note.height + 12.0),
            };
            (a.overlap(b) == 0.0 && Rect { size: room, ..a }.overlap(b) > 0.0).then_some(())
        });
        small.sum::<usize>() + 2 * touching.count() + 2 * cramped.count()
    }
}

/// The text in the largest letters that fit, or else in the smallest.
pub fn fitted(figure: &Figure<'_>, width: Option<f64>, height: Option<f64>) -> Paragraph {
    let label = if holds_text(figure.shape) { figure.label.as_str() } else { "" };
    let room = width
        .map_or(NAME_WIDTH, |width| (width - 2.0 * PADDING - outline::margins(figure).iter().sum::<f64>()).max(24.0));
    let fits = |text: &Paragraph| {
        text.font.keeps_words(label, room) && height.is_none_or(|height| text.size().height + 2.0 <= height)
    };
    let wrap = |size| NAME.sized(size).wrap(label, room);
    FONT_SIZES.into_iter().map(wrap).find(fits).unwrap_or_else(|| wrap(FONT_SIZES[3]))
}

/// An editor's box for a small shape may hold its label too, or be thicker than our pen.
fn trimmed(figure: &Figure<'_>, Size { width, height }: Size, text: &Paragraph) -> Size {
    let (width, height) = match figure.shape {
        Shape::Bar if height > width => (BAR_THICKNESS, height.max(20.0)),
        Shape::Bar => (width.max(20.0), BAR_THICKNESS),
        Shape::Dot => [width.min(height).clamp(16.0, 24.0); 2].into(),
        Shape::Bullseye | Shape::CrossedCircle => [width.min(height).clamp(20.0, 28.0); 2].into(),
        Shape::Diamond => (width.max(20.0), height.max(20.0)),
        shape if holds_text(shape) => {
            (width.max(text.size().width + 2.0 * PADDING), height.max(text.size().height + 2.0))
        }
        _ => return outline::natural_size(figure, text),
    };
    Size { width, height }
}

/// Whether the lines of a figure lead more to the sides than up and down.
fn runs_across(scene: &Scene<'_>, figure: usize) -> bool {
    let corner = |figure: usize| scene.figures[scene.anchor(figure)].bounds;
    let lines = scene.arrows.iter().filter(|arrow| arrow.ends().contains(&figure));
    let steps: Vec<_> = lines.filter_map(|arrow| Some((corner(arrow.source)?, corner(arrow.target)?))).collect();
    // Branches spread to both sides of the flow, so their steps aside cancel out.
    let [across, down] = [0, 1].map(|axis| steps.iter().map(|(from, to)| to[axis] - from[axis]).sum::<f64>().abs());
    across > down
}
