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

pub(super) fn weight<'a>(document: &Document<'a>, edge: Xml<'a>) -> Result<i64, &'a str> {
    token_count(edge.child("weight").map_or("", |weight| text(document, weight)))
}

/// The number of tokens, or the text if that is no number. Editors write 0 by default, and mean 1.
pub(super) fn token_count(weight: &str) -> Result<i64, &str> {
    match weight {
        "" => Ok(1),
        text => text.parse::<u32>().map(|weight| weight.max(1).into()).map_err(|_| text),
    }
}

/// Whether a join specification is one of the ways in which editors write "all edges".
pub(super) fn is_default_join(specification: &str) -> bool {
    ["", "true", "and", "1"].iter().any(|default| specification.eq_ignore_ascii_case(default))
}
