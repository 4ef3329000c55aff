//! `fillColor` and `lineColor`, on a view or on one of its styles.

use std::ops::Range;

use super::{Part, Rgb, Style, blue_green_red};
use crate::formats::Edit;
use crate::formats::editors::tags;
use crate::formats::xml::Xml;

pub(super) struct Papyrus;

fn attribute(part: Part) -> &'static str {
    match part {
        Part::Fill => "fillColor",
        Part::Outline => "lineColor",
    }
}

/// Eclipse refuses a file in which an object has an attribute that its type lacks.
fn holder(view: Xml<'_>, part: Part) -> Option<Xml<'_>> {
    let styles = view.children().filter(|child| child.tag() == "styles");
    [view].into_iter().chain(styles).find(|it| match it.written_type() {
        Some("Shape" | "ShapeStyle") => true,
        Some("FillStyle") => part == Part::Fill,
        Some("Connector" | "ConnectorStyle" | "LineStyle") => part == Part::Outline,
        _ => false,
    })
}

impl Style for Papyrus {
    /// A value that equals the notation's default counts as unset, so that the style sheet would win.
    fn encode(&self, part: Part, colour: Rgb) -> i64 {
        let default = Rgb([if part == Part::Fill { 0xff } else { 0xb0 }; 3]);
        blue_green_red(colour) - i64::from(colour == default)
    }

    fn find(&self, view: Xml<'_>, part: Part) -> Option<Range<usize>> {
        tags::value_range(holder(view, part)?, attribute(part))
    }

    fn has_holder(&self, _: Xml<'_>) -> bool {
        true
    }

    fn add(&self, view: Xml<'_>, colours: &[(Part, i64)]) -> Option<Vec<Edit>> {
        let add = |&(part, colour): &(Part, i64)| {
            Some(tags::add_attribute(holder(view, part)?, attribute(part), &colour.to_string()))
        };
        colours.iter().map(add).collect()
    }

    fn remove(&self, view: Xml<'_>, parts: &[Part], _: bool) -> Vec<Edit> {
        parts.iter().filter_map(|&part| tags::remove_attribute(holder(view, part)?, attribute(part))).collect()
    }

    fn has_annotations(&self) -> bool {
        true
    }
}
