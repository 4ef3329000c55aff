//! Refuses the XML that would be misread as Eclipse UML2.
//!
//! Other editors use the same words differently: Enterprise Architect calls its joins `ForkNode`,
//! and Visual Paradigm keeps actions outside their activity.

use crate::diagnostic::Result;
use crate::formats::xml::Xml;

pub const EXPORT_HINT: &str = "export the model as Eclipse UML2 XMI (`.uml`), or write the diagram in PlantUML";

pub(super) fn require_eclipse(root: Xml<'_>) -> Result<()> {
    match foreign_format(root) {
        Some((format, sign)) => {
            Err(sign.span().error(format!("this is {format}, which regraft does not read")).hint(EXPORT_HINT))
        }
        None => Ok(()),
    }
}

/// Whether this is XMI that has nothing to do with UML or its editors.
pub fn is_plain_emf(root: Xml<'_>) -> bool {
    ["xmi:version", "xmlns:xmi"].iter().any(|sign| root.attribute(sign).is_some())
        && root.attribute("xmlns:notation").is_none()
        && uml_namespace(root).is_none()
        && root.children().all(|child| !child.tag().starts_with("xmi:") || exporter(child).is_none())
}

/// What the file is, and the element that shows it.
fn foreign_format(root: Xml<'_>) -> Option<(String, Xml<'_>)> {
    let format = match root.tag() {
        "mxfile" | "mxGraphModel" => "a draw.io drawing".to_owned(),
        "gaphor" => "a Gaphor model".to_owned(),
        _ if root.attribute("xmi.version").is_some() => {
            let exporter = root.subtree().find_map(|element| element.property("XMI.exporter"));
            format!("XMI 1.x{}", exporter.map(|name| format!(" from {}", name.trim())).unwrap_or_default())
        }
        // Eclipse names no exporter, and a tool that writes for Eclipse uses its namespace.
        _ if uml_namespace(root).is_some_and(|uri| uri.contains("eclipse.org/uml2")) => return None,
        _ => match root.children().find_map(|child| Some((exporter(child)?, child))) {
            Some((name, sign)) => return Some((format!("XMI from {}", name.trim()), sign)),
            None if uml_namespace(root).is_some() => return None,
            None if root.attribute("xmlns:notation").is_some() => "a Papyrus layout file".to_owned(),
            None => format!("XML with the root `<{}>` and no `uml` namespace", root.tag()),
        },
    };
    Some((format, root))
}

fn uml_namespace(root: Xml<'_>) -> Option<&str> {
    root.attribute("xmlns:uml").or_else(|| root.children().find_map(|child| child.attribute("xmlns:uml")))
}

fn exporter(element: Xml<'_>) -> Option<&str> {
    match element.local_tag() {
        "Documentation" | "documentation" => {
            ["exporter", "xmi:exporter", "xmi:Exporter"].into_iter().find_map(|name| element.property(name))
        }
        "Extension" => element.attribute("extender"),
        _ => None,
    }
}
