//! Gives everything in a scene its place: the one that it has in the model's `own` diagram, or else an
//! `auto`matic one.

mod auto;
mod own;

use super::geometry::{Point, Rect, Size, cheapest, point};
use super::scene::Scene;
use super::text::Paragraph;

/// Between a note and the line or figure that it belongs to.
const NOTE_GAP: f64 = 7.0;
/// Around the title in a lane's header.
const HEADER_PADDING: f64 = 6.0;
const PANEL_GAP: f64 = 40.0;
/// Panels go side by side up to this width.
const PAGE_WIDTH: f64 = 1300.0;

/// Where a note is, and on which side of its owner: -1 for left, 1 for right, 0 for neither.
#[derive(Clone, Copy, Debug, Default)]
pub struct NotePlace {
    pub frame: Rect,
    pub side: f64,
    /// It reads from the bottom up.
    pub is_turned: bool,
    /// There was no free place, so it needs a backing.
    pub is_crowded: bool,
}

impl NotePlace {
    fn beside(anchor: Point, side: f64, size: Size) -> Self {
        Self { frame: Rect::beside(anchor, side, size), side, ..Self::default() }
    }
}

#[derive(Clone, Debug)]
pub struct FigurePlace {
    /// An index of [`Scene::figures`].
    pub figure: usize,
    pub frame: Rect,
    /// The text inside, wrapped for this frame.
    pub text: Option<Paragraph>,
    /// The strip that holds a lane's title.
    pub header: Option<Rect>,
    pub note: NotePlace,
}

#[derive(Clone, Debug, Default)]
pub struct ArrowPlace {
    /// The corners, from the source's outline to the target's.
    pub points: Vec<Point>,
    pub note: NotePlace,
}

pub struct Layout {
    /// A frame that is drawn in pieces has several.
    pub figures: Vec<FigurePlace>,
    /// In the order of the scene.
    pub arrows: Vec<ArrowPlace>,
}

impl Layout {
    /// One for each panel, all clear of each other.
    pub fn of(panels: &[Scene<'_>]) -> Vec<Self> {
        let mut layouts: Vec<_> =
            panels.iter().map(|it| own::lay_out(it).unwrap_or_else(|| auto::lay_out(it))).collect();
        let page = layouts.iter().map(|layout| layout.bounds().size.width).fold(PAGE_WIDTH, f64::max);
        let mut taken: Vec<Rect> = Vec::new();
        for layout in &mut layouts {
            let bounds = layout.bounds();
            let Size { width, height } = bounds.size;
            let lefts = [0.0].into_iter().chain(taken.iter().map(|other| other.right() + PANEL_GAP));
            let places = lefts.filter(|left| left + width <= page).map(|left| {
                let over =
                    taken.iter().filter(|it| it.left() < left + width + PANEL_GAP && left < it.right() + PANEL_GAP);
                Rect::new(left, over.map(|other| other.bottom() + PANEL_GAP).fold(0.0, f64::max), width, height)
            });
            let place = cheapest(places, |place| place.top()).map_or(bounds, |(place, _)| place);
            layout.shift(point((place.left() - bounds.left()).round(), (place.top() - bounds.top()).round()));
            taken.push(place);
        }
        layouts
    }

    pub fn bounds(&self) -> Rect {
        let figures = self.figures.iter().flat_map(|figure| [figure.frame, figure.note.frame]);
        let frames = figures.chain(self.arrows.iter().map(|arrow| arrow.note.frame));
        let lines = self.arrows.iter().flat_map(|arrow| arrow.points.iter().copied());
        Rect::around(frames.filter(|frame| frame.size.height > 0.0).flat_map(Rect::corners).chain(lines))
    }

    fn shift(&mut self, by: Point) {
        let frames = self
            .figures
            .iter_mut()
            .flat_map(|it| [&mut it.frame, &mut it.note.frame].into_iter().chain(&mut it.header));
        let lines = self.arrows.iter_mut().flat_map(|it| it.points.iter_mut().chain([&mut it.note.frame.centre]));
        frames.map(|frame| &mut frame.centre).chain(lines).for_each(|point| *point = point.moved(by));
    }
}

/// Whether the layout will take about a second at most.
pub fn is_affordable(panels: &[Scene<'_>]) -> bool {
    let automatic = panels.iter().filter(|panel| !own::is_usable(panel));
    automatic.map(auto::effort).sum::<usize>() <= auto::MAX_EFFORT
}
