//! Draws figures, arrows and their notes.

use super::canvas::{Anchor, Canvas, escape};
use crate::draw::colour::{Colour, INK, MUTED, PAPER};
use crate::draw::geometry::{Point, Rect, cheapest, point};
use crate::draw::layout::{ArrowPlace, FigurePlace, Layout, NotePlace};
use crate::draw::outline;
use crate::draw::scene::{Arrow, Figure, Marks, Note, Scene};
use crate::graph::{Element, Graph, Line, Shape};

const BEND_RADIUS: f64 = 12.0;
const HALO: f64 = 5.0;
const BOLT_LENGTH: f64 = 20.0;

pub fn draw(canvas: &mut Canvas, graph: &Graph, scene: &Scene<'_>, layout: &Layout) {
    let mut places = vec![Vec::new(); scene.figures.len()];
    layout.figures.iter().for_each(|place| places[place.figure].push(place));
    // Holders lie under the rest, the largest at the bottom, and ports on top.
    let mut figures: Vec<_> = scene.figures.iter().zip(places).collect();
    figures.sort_by_key(|(figure, places)| {
        let area = places.iter().filter(|_| figure.is_holder).map(|place| place.frame.area()).fold(0.0, f64::max);
        (std::cmp::Reverse(area as u64), figure.host.is_some())
    });
    for (figure, places) in figures {
        open_group(canvas, graph, figure.node.map(Element::Node));
        for place in places {
            if figure.is_holder {
                draw_holder(canvas, figure, place)
            } else {
                draw_figure(canvas, figure, place)
            }
            draw_note(
                canvas,
                &figure.note,
                place.note,
                figure.marks,
                place.header.map_or(INK, |_| figure.fill().contrast()),
            );
        }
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

fn dashes(shape: Shape) -> &'static str {
    if shape == Shape::DashedFrame { r#" stroke-dasharray="7 5""# } else { "" }
}

fn corner_radius(shape: Shape, frame: Rect) -> f64 {
    let is_round = matches!(shape, Shape::RoundedBox | Shape::DashedFrame | Shape::Frame);
    if is_round { (frame.size.height.min(frame.size.width) / 3.0).floor().min(11.0) } else { 0.0 }
}

/// Its fill is faint, so that what is inside can be read.
fn draw_holder(canvas: &mut Canvas, figure: &Figure<'_>, place: &FigurePlace) {
    let marks = figure.marks;
    let stroke = stroke(marks.outline.unwrap_or(MUTED), marks.stroke_width());
    let fill = marks.fill.map_or(r#"fill="none""#.into(), |fill| format!(r#"fill="{fill}" fill-opacity="0.4""#));
    canvas.rect(
        place.frame,
        corner_radius(figure.shape, place.frame),
        &format!("{fill} {stroke}{}", dashes(figure.shape)),
    );
    place.header.inspect(|&header| canvas.rect(header, 0.0, &format!(r#"fill="{}" {stroke}"#, figure.fill())));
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
        Shape::Box | Shape::RoundedBox | Shape::Port | Shape::Frame | Shape::DashedFrame | Shape::Lane => {
            canvas.rect(frame, corner_radius(figure.shape, frame), &[&hollow, dashes(figure.shape)].concat());
        }
        Shape::Ellipse => canvas.ellipse(frame, &hollow),
        Shape::Diamond | Shape::Pointed | Shape::Notched | Shape::Hourglass => {
            canvas.polygon(&outline::polygon(figure.shape, frame), &hollow);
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
    if let Some(text) = &place.text {
        let [left, right] = outline::margins(figure);
        canvas.text(text, point(x + (left - right) / 2.0, y - text.size().height / 2.0), Anchor::Middle, colour);
    }
    if figure.has_rake {
        let foot = point(frame.right() - 17.0, (frame.bottom() - 7.0).max(y + 5.0));
        canvas.path(format_args!("M{foot} v-6 h10 v6 m-5,0 v-11"), &self::stroke(colour, 1.25));
    }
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
        Line::Solid | Line::Zigzag => "",
        Line::Dashed => r#" stroke-dasharray="6 6""#,
        Line::Dotted | Line::OnBorder | Line::Inside | Line::Detail => r#" stroke-dasharray="0.5 4.5""#,
    };
    canvas.path(rounded_path(&points, arrow.line == Line::Zigzag), &format!("{stroke}{dashes}"));
    canvas.path(format_args!("M{} L{tip} L{}", barbs[0], barbs[1]), &stroke);
    draw_note(canvas, &arrow.note, place.note, arrow.marks, INK);
}

fn rounded_path(points: &[Point], has_bolt: bool) -> String {
    let Some(first) = points.first() else { return String::new() };
    // At the end of the longest stretch, since labels keep to the start of a line.
    let longest = cheapest(1..points.len(), |&at| -points[at - 1].distance(points[at])).filter(|_| has_bolt);
    let mut path = format!("M{first}");
    for at in 1..points.len() {
        let (before, corner) = (points[at - 1], points[at]);
        if longest.is_some_and(|(longest, _)| longest == at) {
            bolt(before, corner).iter().for_each(|point| path += &format!(" L{point}"));
        }
        let short_of = |other: Point| corner.towards(other, BEND_RADIUS.min(corner.distance(other) / 2.0));
        path += &match points.get(at + 1) {
            Some(&after) => format!(" L{} Q{corner} {}", short_of(before), short_of(after)),
            None => format!(" L{corner}"),
        };
    }
    path
}

fn bolt(from: Point, to: Point) -> [Point; 4] {
    let length = from.distance(to);
    let half = BOLT_LENGTH.min(length / 2.0) / 2.0;
    let middle = from.towards(to, (length - 2.0 * BOLT_LENGTH).max(length / 2.0));
    let (start, end) = (middle.towards(from, half), middle.towards(to, half));
    let barb =
        |base: Point, side: f64| base.moved(point(side * 0.6 * (end.y - middle.y), side * 0.6 * (middle.x - end.x)));
    [start, barb(middle.towards(to, half / 3.0), 1.0), barb(middle.towards(from, half / 3.0), -1.0), end]
}

/// Aligned towards what it belongs to.
fn draw_note(canvas: &mut Canvas, note: &Note, place: NotePlace, marks: Marks<'_>, colour: Colour<'_>) {
    let (frame, side) = (Rect { size: note.size(), ..place.frame }, place.side);
    let x = frame.centre.x - side * frame.size.width / 2.0;
    let anchor = if side == 0.0 {
        Anchor::Middle
    } else if side < 0.0 {
        Anchor::End
    } else {
        Anchor::Start
    };
    if place.is_turned {
        canvas.line(format_args!(r#"<g transform="rotate(-90,{})">"#, frame.centre));
    }
    if place.is_crowded && !note.label.lines.is_empty() {
        let size = note.label.size();
        let backing = Rect::beside(point(x, frame.top() + size.height / 2.0), side, size);
        canvas.rect(backing, 2.0, &format!(r#"fill="{PAPER}" fill-opacity="0.8" stroke="none""#));
    }
    canvas.text(&note.label, point(x, frame.top()), anchor, colour);
    if let Some(size) = note.pill() {
        let pill = Rect::beside(point(x, frame.bottom() - size.height / 2.0), side, size);
        canvas.rect(pill, size.height / 2.0, &format!(r#"fill="{}" stroke="none""#, marks.ink()));
        let top = point(pill.centre.x, pill.centre.y - note.badge.size().height / 2.0);
        canvas.text(&note.badge, top, Anchor::Middle, marks.ink().contrast());
    }
    if place.is_turned {
        canvas.line("</g>");
    }
}
