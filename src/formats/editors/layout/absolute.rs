//! The editors that write where each shape is on the whole diagram.

use super::{Bounds, Place, Point, bends, coordinate, coordinates};
use crate::formats::editors::shapes::settings;
use crate::formats::xml::Xml;

/// `Left=10;Top=20;Right=90;Bottom=60;`, or `Path=50:-80$120:-80$;`, which has the bends alone, and y upwards.
pub fn enterprise_architect(shape: Xml<'_>) -> Option<Place> {
    let geometry = shape.attribute("geometry")?;
    let setting = |name| settings(geometry).find(|&(key, value, _)| key == name && !value.is_empty()).map(|it| it.1);
    if let Some(path) = setting("Path") {
        let points = path.split_terminator('$').map(|point| coordinates(point, ':').map(|[x, y]| [x, -y]));
        return points.collect::<Option<_>>().map(Place::Line);
    }
    match ["Left", "Top", "Right", "Bottom"].map(|side| coordinate(setting(side)?)) {
        [Some(left), Some(top), Some(right), Some(bottom)] => {
            Some(Place::Shape([left, top, (right - left).max(0), (bottom - top).max(0)]))
        }
        _ => Some(Place::Line(Vec::new())),
    }
}

/// A flow's points run from its target to its source.
pub fn magic_draw(shape: Xml<'_>) -> Option<Place> {
    let geometry = shape.property("geometry")?;
    if geometry.contains(';') {
        return Some(bends(points(geometry)?.into_iter().rev().collect()));
    }
    let is_header = shape.attribute("elementClass") == Some("SwimlaneHeader");
    Some(lane_or_shape(bounds(shape)?, is_header.then(|| bounds(shape.parent().parent())).flatten()))
}

pub fn visual_paradigm(shape: Xml<'_>) -> Option<Place> {
    let geometry = shape.property("geometry")?;
    if geometry.contains(';') {
        return Some(bends(points(geometry)?));
    }
    let own = bounds(shape)?;
    let is = |shape: Xml<'_>, kind| shape.attribute("preferredShapeType") == Some(kind);
    let is_around = |table: &Bounds| (0..2).all(|axis| (0..table[axis + 2]).contains(&(own[axis] - table[axis])));
    let table =
        || shape.parent().children().filter(|&it| is(it, "ActivitySwimlane2")).filter_map(bounds).find(is_around);
    Some(lane_or_shape(own, is(shape, "ActivityPartitionHeader").then(table).flatten()))
}

fn points(geometry: &str) -> Option<Vec<Point>> {
    geometry.trim_end().split_terminator(';').map(|point| coordinates(point, ',')).collect()
}

fn bounds(shape: Xml<'_>) -> Option<Bounds> {
    let [left, top, width, height] = coordinates(shape.property("geometry")?, ',')?;
    Some([left, top, width.max(0), height.max(0)])
}

/// A partition is drawn as a header, whose lane reaches to the far side of the table around it.
fn lane_or_shape([left, top, width, height]: Bounds, table: Option<Bounds>) -> Place {
    Place::Shape(match table {
        Some([_, y, _, tall]) if width > height => [left, top, width, height.max(y + tall - top)],
        Some([x, _, wide, _]) => [left, top, width.max(x + wide - left), height],
        None => [left, top, width, height],
    })
}
