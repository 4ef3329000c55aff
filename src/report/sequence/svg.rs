//! Lays a sequence diagram out, for `sequence.svg` to write down.

use askama::Template;

use super::Sequence;
use crate::draw::text::{Font, NAME, NOTE};

const COLUMN: f64 = 210.0;
const BOX_WIDTH: f64 = 170.0;
const MARGIN: f64 = 12.0;
const PADDING: f64 = 6.0;
const GAP: f64 = 10.0;

#[derive(Template)]
#[template(path = "sequence/sequence.svg")]
pub struct Drawing {
    title: String,
    width: f64,
    height: f64,
    /// The heads are a picture of their own, so that they can stay in view.
    heads_height: f64,
    heads: Vec<Label>,
    rows: Vec<(Vec<Arrow>, Label)>,
    outcome: Label,
}

/// Lines of text, centred in a box.
struct Label {
    centre: f64,
    top: f64,
    width: f64,
    height: f64,
    size: f64,
    /// Each with its baseline.
    lines: Vec<(f64, String)>,
}

struct Arrow {
    from: f64,
    to: f64,
    y: f64,
    /// From the tip back to the barbs.
    back: f64,
    label: Label,
}

impl Label {
    fn new(text: &str, font: Font, centre: f64, top: f64, width: f64) -> Self {
        let (lines, pitch) = (font.wrap(text, width - 2.0 * PADDING).lines, font.line_height().round());
        let height = 2.0 * PADDING + pitch * lines.len().max(1) as f64;
        let lines =
            lines.into_iter().zip(0..).map(|(line, row)| (top + PADDING + font.size + pitch * f64::from(row), line));
        Self { centre, top, width, height, size: font.size, lines: lines.collect() }
    }

    fn left(&self) -> f64 {
        self.centre - self.width / 2.0
    }

    fn bottom(&self) -> f64 {
        self.top + self.height
    }
}

impl Sequence<'_> {
    pub fn svg(&self) -> Drawing {
        let inner = COLUMN * self.lifelines.len().max(2) as f64;
        let middle = MARGIN + inner / 2.0;
        let x = |lifeline: usize| middle + COLUMN * (lifeline as f64 - (self.lifelines.len() as f64 - 1.0) / 2.0);
        let heads = self
            .lifelines
            .iter()
            .enumerate()
            .map(|(at, name)| Label::new(name, NAME, x(at), MARGIN, COLUMN - 2.0 * GAP));
        let heads: Vec<_> = heads.collect();
        let heads_height = heads.iter().map(Label::bottom).fold(MARGIN, f64::max) + 1.0;
        let mut y = GAP;
        let mut rows = Vec::new();
        for row in &self.rows {
            let (to, mut arrows) = (row.lifeline.map_or(middle, x), Vec::new());
            for message in &row.messages {
                // The label keeps to the first column that the arrow crosses, clear of the lifelines.
                let (from, way) = (x(message.from), (to - x(message.from)).signum());
                let label = Label::new(&message.label, NOTE, from + way * COLUMN / 2.0, y - PADDING, COLUMN - GAP);
                y = label.bottom() + GAP;
                arrows.push(Arrow { from, to, y: label.bottom(), back: -8.0 * way, label });
            }
            let step = Label::new(&row.label(), NAME, to, y, BOX_WIDTH);
            y = step.bottom() + GAP;
            rows.push((arrows, step));
        }
        let outcome = Label::new(&self.outcome, NAME, middle, y + GAP, inner - 2.0 * GAP);
        let (width, height) = (inner + 2.0 * MARGIN, outcome.bottom() + MARGIN);
        Drawing {
            title: format!("Sequence diagram of a run of {}", self.title),
            width,
            height,
            heads_height,
            heads,
            rows,
            outcome,
        }
    }
}
