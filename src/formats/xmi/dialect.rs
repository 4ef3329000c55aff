//! Tells editors apart, since they use the same words differently, and refuses the XML that would be
//! misread.

use std::borrow::Cow;

use super::archive::SHARED_PART;
use crate::diagnostic::Result;
use crate::formats::xml::{Xml, percent_decoded};

pub const EXPORT_HINT: &str = "export the model as Eclipse UML2 XMI (`.uml`), or write the diagram in PlantUML";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    /// Eclipse UML2, Papyrus, GenMyModel, MagicDraw, Modelio and UModel.
    Standard,
    EnterpriseArchitect,
    StarUml,
    VisualParadigm,
    /// XMI 1.1 and 1.2, from ArgoUML or Enterprise Architect.
    Uml1,
}

/// By a part of the name that the editor gives itself.
const EXPORTERS: [(&str, Dialect); 6] = [
    ("MagicDraw", Dialect::Standard),
    ("Modelio", Dialect::Standard),
    ("UModel", Dialect::Standard),
    ("Enterprise Architect", Dialect::EnterpriseArchitect),
    ("StarUML", Dialect::StarUml),
    ("Visual Paradigm", Dialect::VisualParadigm),
];

impl Dialect {
    pub fn of(root: Xml<'_>) -> Result<Self> {
        let refuse = |format: &str, sign: Xml<'_>| {
            Err(sign.span().error(format!("this is {format}, which regraft does not read")).hint(EXPORT_HINT))
        };
        if let Some(part) = embedded_shared_activities(root) {
            return refuse("a shared part of a MagicDraw project in XML form", part);
        }
        match root.tag() {
            "mxfile" | "mxGraphModel" => refuse("a draw.io drawing", root),
            "gaphor" => refuse("a Gaphor model", root),
            // XMI 1.0 has other tags, and a child for every attribute.
            _ if root.attribute("xmi.version") == Some("1.0") => refuse("XMI 1.0", root),
            _ if root.attribute("xmi.version").is_some() => Ok(Self::Uml1),
            // Eclipse names no exporter, and a tool that writes for Eclipse uses its namespace.
            _ if uml_namespace(root).is_some_and(|uri| uri.contains("eclipse.org/uml2")) => Ok(Self::Standard),
            _ => match root.children().find_map(|child| Some((exporter(child)?, child))) {
                Some((name, sign)) => match EXPORTERS.iter().find(|(known, _)| name.contains(known)) {
                    Some(&(_, dialect)) => Ok(dialect),
                    None => refuse(&format!("XMI from {}", name.trim()), sign),
                },
                None if uml_namespace(root).is_some() => Ok(Self::Standard),
                None if root.attribute("xmlns:notation").is_some() => refuse("a Papyrus layout file", root),
                None => refuse(&format!("XML with the root `<{}>` and no `uml` namespace", root.tag()), root),
            },
        }
    }

    /// Whether nodes may lie outside any activity, so that only a diagram shows which belong together.
    pub fn has_loose_nodes(self) -> bool {
        matches!(self, Self::EnterpriseArchitect | Self::VisualParadigm)
    }

    /// Whether the exporter made this activity up, to hold the elements of any number of diagrams.
    pub fn is_made_up(self, activity: Xml<'_>) -> bool {
        match self {
            Self::EnterpriseArchitect => activity.name().starts_with("EA_Activity"),
            Self::VisualParadigm => activity.id() == Some("activity_id"),
            Self::Standard | Self::StarUml | Self::Uml1 => false,
        }
    }

    /// A name or a guard as the modeller wrote it.
    pub fn decoded(self, text: &str) -> Cow<'_, str> {
        if self == Self::StarUml { percent_decoded(text).into() } else { text.into() }
    }
}

/// Whether this is XMI that has nothing to do with UML or its editors.
pub fn is_plain_emf(root: Xml<'_>) -> bool {
    ["xmi:version", "xmlns:xmi"].iter().any(|sign| root.attribute(sign).is_some())
        && root.attribute("xmlns:notation").is_none()
        && uml_namespace(root).is_none()
        && root.children().all(|child| !child.tag().starts_with("xmi:") || exporter(child).is_none())
}

/// Such a part lies among the editor's private data, where its activities would be overlooked.
fn embedded_shared_activities(root: Xml<'_>) -> Option<Xml<'_>> {
    let parts = root.children().flat_map(Xml::children).filter(|it| it.tag() == "filePart");
    parts.filter(|part| part.name() == SHARED_PART).find(|it| it.subtree().any(|it| it.uml_type() == Some("Activity")))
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
