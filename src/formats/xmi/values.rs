//! UML value specifications: guards, weights and join specifications.

use crate::formats::xml::{Document, Xml};

/// The value as a modeller reads it. A literal that holds its type's default is saved without one.
pub(super) fn text<'a>(document: &Document<'a>, value: Xml<'a>) -> &'a str {
    let written = |name| value.property(name).map(str::trim).filter(|text| !text.is_empty());
    match value.uml_type().unwrap_or("") {
        "LiteralBoolean" => written("value").unwrap_or("false"),
        "LiteralInteger" | "LiteralUnlimitedNatural" | "LiteralReal" => written("value").unwrap_or("0"),
        "LiteralNull" => "",
        "LiteralString" => written("value").unwrap_or(""),
        "OpaqueExpression" => written("body").unwrap_or(value.name()),
        // These have no text, yet must not read as absent.
        ty => {
            let instance = || Some(document.find(value.reference("instance")?)?.name());
            written("symbol").or_else(instance).or_else(|| written("name")).unwrap_or(ty)
        }
    }
}

/// Empty for the `true` literal that editors put on every edge.
pub(super) fn guard<'a>(document: &Document<'a>, edge: Xml<'a>) -> &'a str {
    let Some(guard) = edge.child("guard") else { return "" };
    match text(document, guard) {
        "true" if guard.uml_type().is_some_and(|ty| ty.starts_with("Literal")) => "",
        text => text,
    }
}

/// The text of a feature such as `weight`; empty if it has none.
pub(super) fn of<'a>(document: &Document<'a>, element: Xml<'a>, feature: &str) -> &'a str {
    element.child(feature).map_or("", |value| text(document, value))
}

/// Whether a pin states a lower bound of 0. Two blank bounds, `0..0`, are an editor's and state nothing.
pub(super) fn is_optional<'a>(document: &Document<'a>, pin: Xml<'a>) -> bool {
    of(document, pin, "lowerValue") == "0" && of(document, pin, "upperValue") != "0"
}
