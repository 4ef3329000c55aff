//! Writes pictures as one standalone SVG. It has no style sheet and no ids, so it can be inlined in a page.

mod canvas;
mod elements;

use super::colour::{INK, MUTED, PAPER};
use super::geometry::{Rect, point};
use super::layout::Layout;
use super::text::{CAPTION, HEADING};
use super::{Picture, excerpt};
use canvas::{Anchor, Canvas, escape};

const MARGIN: f64 = 24.0;
const FONTS: &str = "Helvetica, Arial, 'Liberation Sans', sans-serif";
/// Text wraps at the width of the drawing, within these bounds.
const MIN_TEXT_WIDTH: f64 = 520.0;
const MAX_TEXT_WIDTH: f64 = 900.0;
const MIN_COLUMN_WIDTH: f64 = 340.0;
const MAX_CAPTION_LINES: usize = 50;

/// One standalone SVG; several pictures are stacked.
pub fn svg(pictures: &[Picture<'_>]) -> String {
    svg_in_columns(pictures, 1)
}

/// One standalone SVG, with the pictures in rows of this many.
pub fn svg_in_columns(pictures: &[Picture<'_>], columns: usize) -> String {
    let mut canvas = Canvas::default();
    let (mut width, mut y) = (0.0_f64, MARGIN);
    for (number, row) in pictures.chunks(columns.max(1)).enumerate() {
        y += if number > 0 { MARGIN } else { 0.0 };
        let (top, mut left) = (y, MARGIN);
        for picture in row {
            let mut bottom = top;
            let own = draw(&mut canvas, picture, left, &mut bottom);
            (width, y) = (width.max(left - MARGIN + own), y.max(bottom + MARGIN));
            left += own.max(MIN_COLUMN_WIDTH) + 2.0 * MARGIN;
        }
    }
    let (width, height) = ((width + 2.0 * MARGIN).ceil(), y.ceil());
    let titles: Vec<_> = pictures.iter().map(|picture| picture.title).filter(|title| !title.is_empty()).collect();
    let title = if titles.is_empty() { "Graph".into() } else { escape(&titles.join(", ")) };
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="{FONTS}">
<title>{title}</title>
<rect width="{width}" height="{height}" fill="{PAPER}"/>
{canvas}</svg>
"#
    )
}

/// Draws from `y` down, and moves it on. Returns the width.
fn draw(canvas: &mut Canvas, picture: &Picture<'_>, left: f64, y: &mut f64) -> f64 {
    let (panels, notice) = excerpt::choose(picture.graph);
    let layouts = Layout::of(&panels);
    let bounds = Rect::hull(layouts.iter().map(Layout::bounds));

    let text_width = bounds.size.width.clamp(MIN_TEXT_WIDTH, MAX_TEXT_WIDTH);
    let (shown, omitted) = picture.caption.split_at(picture.caption.len().min(MAX_CAPTION_LINES));
    let omitted = (!omitted.is_empty()).then(|| format!("… and {} more", omitted.len()));
    let texts = std::iter::once((HEADING.wrap(picture.title, text_width), INK))
        .chain(shown.iter().map(|line| (CAPTION.wrap(line, text_width), INK)))
        .chain(omitted.iter().chain(&notice).map(|line| (CAPTION.wrap(line, text_width), MUTED)));
    let (mut width, top) = (bounds.size.width, *y);
    canvas.line(r#"<g class="picture">"#);
    for (paragraph, colour) in texts.filter(|(paragraph, _)| !paragraph.lines.is_empty()) {
        canvas.text(&paragraph, point(left, *y), Anchor::Start, colour);
        width = width.max(paragraph.size().width);
        *y += paragraph.size().height + 5.0;
    }

    if !panels.is_empty() {
        *y += if *y > top { 16.0 } else { 0.0 };
        let shift =
            point((left + (width - bounds.size.width) / 2.0 - bounds.left()).round(), (*y - bounds.top()).round());
        // An unknown colour name falls back on what is inherited from here.
        canvas.line(format_args!(
            r#"<g transform="translate({shift})" fill="{PAPER}" stroke="{INK}" stroke-linejoin="round" stroke-linecap="round">"#
        ));
        panels.iter().zip(&layouts).for_each(|(scene, layout)| elements::draw(canvas, picture.graph, scene, layout));
        canvas.line("</g>");
        *y += bounds.size.height;
    }
    canvas.line("</g>");
    width
}
