//! Draws figures, arrows and their notes.

use super::canvas::{Anchor, Canvas, escape};
use crate::draw::colour::{Colour, INK, MUTED};
use crate::draw::geometry::{Point, Rect, point};
use crate::draw::layout::{ArrowPlace, FigurePlace, Layout, NotePlace};
use crate::draw::scene::{Arrow, Figure, Marks, Note, Scene};
use crate::graph::{Element, Graph, Line, Shape};

const BEND_RADIUS: f64 = 12.0;
const HALO: f64 = 5.0;

pub fn draw(canvas: &mut Canvas, graph: &Graph, scene: &Scene<'_>, layout: &Layout) {
    for (figure, place) in scene.figures.iter().zip(&layout.figures) {
        open_group(canvas, graph, figure.node.map(Element::Node));
        draw_figure(canvas, figure, place);
        canvas.line("</g>");
    }
    // Where lines share a stretch, the marked one must be on top.
    let mut arrows: Vec<_> = scene.arrows.iter().zip(&layout.arrows).collect();
    arrows.sort_by_key(|(arrow, _)| arrow.marks.urgency());
    for (arrow, place) in arrows {
        open_group(canvas, graph, arrow.edge.map(Element::Edge));
        draw_arrow(canvas, arrow, place, [arrow.source, arrow.target].map(|end| scene.figures[end].marks));
        canvas.line("</g>");
    }
}

fn open_group(canvas: &mut Canvas, graph: &Graph, element: Option<Element>) {
    let Some(element) = element else { return canvas.line(r#"<g class="cut">"#) };
    let class = if element.as_node().is_some() { "node" } else { "edge" };
    let id = graph.origin(element).map(|origin| format!(r#" data-id="{}""#, escape(&origin.id))).unwrap_or_default();
    let badge = Marks::of(graph, element).badge.map(|badge| format!(" ({badge})")).unwrap_or_default();
    canvas.line(format_args!(
        r#"<g class="{class}"{id}><title>{}</title>"#,
        escape(&[graph.title(element), badge].concat())
    ));
}

fn stroke(colour: Colour<'_>, width: f64) -> String {
    format!(r#"stroke="{colour}" stroke-width="{width}""#)
}

fn draw_figure(canvas: &mut Canvas, figure: &Figure<'_>, place: &FigurePlace) {
    let (frame, marks) = (place.frame, figure.marks);
    let Point { x, y } = frame.centre;
    let stroke = stroke(marks.ink(), marks.stroke_width());
    let hollow = format!(r#"fill="{}" {stroke}"#, figure.fill());
    let solid = format!(r#"fill="{}" {stroke}"#, marks.ink());
    // A solid shape would lose its meaning if it were filled, so its fill goes around it.
    let halo = marks.fill.map(|fill| format!(r#"fill="{fill}" stroke="none""#));
    match figure.shape {
        _ if figure.node.is_none() => {}
        Shape::Box
        | Shape::Pointed
        | Shape::Notched
        | Shape::Hourglass
        | Shape::Port
        | Shape::Frame
        | Shape::DashedFrame
        | Shape::Lane => canvas.rect(frame, 0.0, &hollow),
        Shape::RoundedBox => canvas.rect(frame, 11.0, &hollow),
        Shape::Ellipse => canvas.ellipse(frame, &hollow),
        Shape::Diamond => {
            let tips =
                [point(x, frame.top()), point(frame.right(), y), point(x, frame.bottom()), point(frame.left(), y)];
            canvas.polygon(&tips, &hollow);
        }
        Shape::Bar => {
            halo.inspect(|halo| canvas.rect(frame.grown(HALO), HALO, halo));
            canvas.rect(frame, 1.0, &solid);
        }
        Shape::Dot => {
            halo.inspect(|halo| canvas.ellipse(frame.grown(HALO), halo));
            canvas.ellipse(frame, &solid);
        }
        Shape::Bullseye => {
            canvas.ellipse(frame, &hollow);
            canvas.ellipse(frame.grown(-5.5), &solid);
        }
        Shape::CrossedCircle => {
            canvas.ellipse(frame, &hollow);
            let [a, b] = frame.grown(frame.size.width / 2.0 * (std::f64::consts::FRAC_1_SQRT_2 - 1.0)).corners();
            canvas.path(format_args!("M{a} L{b} M{} L{}", point(a.x, b.y), point(b.x, a.y)), &stroke);
        }
    }
    let colour = if figure.node.is_some() { figure.fill().contrast() } else { MUTED };
    canvas.text(&figure.inside, point(x, y - figure.inside.size().height / 2.0), Anchor::Middle, colour);
    draw_note(canvas, &figure.note, place.note, marks);
}

fn draw_arrow(canvas: &mut Canvas, arrow: &Arrow<'_>, place: &ArrowPlace, ends: [Marks<'_>; 2]) {
    let width = arrow.marks.stroke_width();
    let mut points = place.points.clone();
    // Both strokes have a thickness; this makes the painted line just touch the painted outline.
    let [start_inset, tip_inset] = ends.map(|marks| (width + marks.stroke_width()) / 2.0 - 0.4);
    let [start, after, ..] = &mut points[..] else { return };
    *start = start.towards(*after, start_inset - width / 4.0);
    let [.., before, tip] = &mut points[..] else { return };
    *tip = tip.towards(*before, tip_inset);
    let (tip, base) = (*tip, tip.towards(*before, 7.0 + width));
    let across = point((tip.y - base.y) / 2.0, (base.x - tip.x) / 2.0);
    let barbs = [1.0, -1.0].map(|side| point(base.x + side * across.x, base.y + side * across.y));

    let stroke = stroke(if arrow.edge.is_some() { arrow.marks.ink() } else { MUTED }, width);
    let dashes = match arrow.line {
        Line::Solid => "",
        Line::Dashed => r#" stroke-dasharray="6 6""#,
        Line::Dotted | Line::OnBorder | Line::Inside => r#" stroke-dasharray="0.5 4.5""#,
    };
    canvas.path(rounded_path(&points), &format!("{stroke}{dashes}"));
    canvas.path(format_args!("M{} L{tip} L{}", barbs[0], barbs[1]), &stroke);
    draw_note(canvas, &arrow.note, place.note, arrow.marks);
}

fn rounded_path(points: &[Point]) -> String {
    let (Some(first), Some(last)) = (points.first(), points.last()) else { return String::new() };
    let bend = |corner: &[Point]| {
        let (before, at, after) = (corner[0], corner[1], corner[2]);
        let [start, end] = [before, after].map(|other| at.towards(other, BEND_RADIUS.min(at.distance(other) / 2.0)));
        format!(" L{start} Q{at} {end}")
    };
    format!("M{first}{} L{last}", points.windows(3).map(bend).collect::<String>())
}

/// Aligned towards what it belongs to.
fn draw_note(canvas: &mut Canvas, note: &Note, place: NotePlace, marks: Marks<'_>) {
    let NotePlace { frame, side } = place;
    let (x, anchor) = if side < 0.0 { (frame.right(), Anchor::End) } else { (frame.left(), Anchor::Start) };
    canvas.text(&note.label, point(x, frame.top()), anchor, INK);
    if let Some(size) = note.pill() {
        let pill = Rect::beside(point(x, frame.bottom() - size.height / 2.0), side, size);
        canvas.rect(pill, size.height / 2.0, &format!(r#"fill="{}" stroke="none""#, marks.ink()));
        let top = point(pill.centre.x, pill.centre.y - note.badge.size().height / 2.0);
        canvas.text(&note.badge, top, Anchor::Middle, marks.ink().contrast());
    }
}
