//! A `ColorProperty` among a shape's `properties`.

use std::ops::Range;

use super::{Part, Rgb, Style};
use crate::formats::Edit;
use crate::formats::editors::tags;
use crate::formats::xml::Xml;

pub(super) struct MagicDraw;

fn property_id(part: Part) -> &'static str {
    match part {
        Part::Fill => "FILL_COLOR",
        Part::Outline => "PEN_COLOR",
    }
}

fn property(shape: Xml<'_>, part: Part) -> Option<Xml<'_>> {
    let is_it = |it: &Xml<'_>| it.property("propertyID") == Some(property_id(part)) && it.child("value").is_some();
    shape.child("properties")?.children().find(is_it)
}

impl Style for MagicDraw {
    /// As Java has it: opaque, and so negative.
    fn encode(&self, _: Part, Rgb([red, green, blue]): Rgb) -> i64 {
        i64::from(i32::from_be_bytes([0xff, red, green, blue]))
    }

    fn find(&self, shape: Xml<'_>, part: Part) -> Option<Range<usize>> {
        tags::value_range(property(shape, part)?.child("value")?, "xmi:value")
    }

    fn has_holder(&self, shape: Xml<'_>) -> bool {
        shape.child("properties").is_some()
    }

    fn add(&self, shape: Xml<'_>, colours: &[(Part, i64)]) -> Option<Vec<Edit>> {
        let property = |&(part, colour): &(Part, i64)| {
            let id = property_id(part);
            format!(
                "<mdElement elementClass='ColorProperty'><propertyID>{id}</propertyID>\
                 <propertyDescriptionID>{id}_DESCRIPTION</propertyDescriptionID><value xmi:value='{colour}'/></mdElement>"
            )
        };
        let added: String = colours.iter().map(property).collect();
        Some(vec![match shape.child("properties").map(|properties| (properties, properties.children().last())) {
            Some((_, Some(last))) => Edit::insert(last.span().range.end, added),
            Some((properties, None)) => tags::add_first_child(properties, &added),
            None => {
                Edit::insert(shape.child("elementID")?.span().range.end, format!("<properties>{added}</properties>"))
            }
        }])
    }

    fn remove(&self, shape: Xml<'_>, parts: &[Part], keep_holder: bool) -> Vec<Edit> {
        match shape.child("properties").filter(|it| !keep_holder && it.children().count() == parts.len()) {
            Some(properties) => vec![tags::remove_element(properties)],
            None => parts.iter().filter_map(|&part| property(shape, part)).map(tags::remove_element).collect(),
        }
    }
}
