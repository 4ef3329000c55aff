//! `BCol` and `LCol` among the settings of a shape's `style`, and `Color` among those of a line's.

use std::ops::Range;

use super::{Part, Rgb, Style, blue_green_red};
use crate::formats::Edit;
use crate::formats::editors::shapes::settings;
use crate::formats::editors::tags;
use crate::formats::xml::Xml;

pub(super) struct EnterpriseArchitect;

fn key(shape: Xml<'_>, part: Part) -> &'static str {
    match part {
        Part::Fill => "BCol",
        Part::Outline if settings(shape.attribute("geometry").unwrap_or("")).any(|(key, ..)| key == "Left") => "LCol",
        Part::Outline => "Color",
    }
}

impl Style for EnterpriseArchitect {
    fn encode(&self, _: Part, colour: Rgb) -> i64 {
        blue_green_red(colour)
    }

    fn find(&self, shape: Xml<'_>, part: Part) -> Option<Range<usize>> {
        let (style, source) = (tags::value_range(shape, "style")?, shape.span().source);
        let (_, value, at) = settings(&source.text()[style.clone()]).find(|&(name, ..)| name == key(shape, part))?;
        Some(style.start + at..style.start + at + value.len())
    }

    fn has_holder(&self, shape: Xml<'_>) -> bool {
        shape.attribute("style").is_some()
    }

    /// At the front, since the last setting may lack its semicolon.
    fn add(&self, shape: Xml<'_>, colours: &[(Part, i64)]) -> Option<Vec<Edit>> {
        let added: String = colours.iter().map(|&(part, colour)| format!("{}={colour};", key(shape, part))).collect();
        Some(vec![match tags::value_range(shape, "style") {
            Some(style) => Edit::insert(style.start, added),
            None => tags::add_attribute(shape, "style", &added),
        }])
    }

    fn remove(&self, shape: Xml<'_>, parts: &[Part], keep_holder: bool) -> Vec<Edit> {
        let Some(style) = tags::value_range(shape, "style") else { return Vec::new() };
        if !keep_holder && settings(shape.attribute("style").unwrap_or("")).count() == parts.len() {
            return tags::remove_attribute(shape, "style").into_iter().collect();
        }
        let setting = |&part| {
            let value = self.find(shape, part)?;
            Some(Edit::delete(value.start - key(shape, part).len() - 1..style.end.min(value.end + 1)))
        };
        parts.iter().filter_map(setting).collect()
    }
}
