//! Tells what cannot bear on behaviour from what may, among all that the reader does not read.

use rustc_hash::FxHashSet;

use super::labels::{coloured, tagged, text};
use crate::diagnostic::Result;
use crate::formats::Ignored;
use crate::formats::xml::Xml;

/// Pictures and notes, which any element may have.
const DECORATIONS: [&str; 7] = ["name", "graphics", "label", "labels", "description", "orientation", "arcpath"];
const HIGH_LEVEL: [&str; 4] = ["hlinitialMarking", "hlinscription", "condition", "declaration"];

/// Their sections hold layout, resources, or a structure that follows from the net.
const HARMLESS_TOOLS: [&str; 5] = ["regraft", "ProM", "WoPeD", "nupn", "org.pnml.tool"];

/// The children and attributes that are read, or that are PIPE's rates and queries. None for what is no part of a net.
fn known(tag: &str) -> Option<(&'static [&'static str], &'static [&'static str])> {
    const OBJECTS: [&str; 10] = [
        "page",
        "place",
        "transition",
        "arc",
        "referencePlace",
        "referenceTransition",
        "finalmarkings",
        "token",
        "definition",
        "stategroup",
    ];
    Some(match tag {
        "pnml" => (&["net"], &[]),
        "net" | "page" => (&OBJECTS, &["type"]),
        "finalmarkings" => (&["marking"], &[]),
        "place" => (&["initialMarking", "capacity", "tagged"], &[]),
        "transition" => (&["delay", "timed", "priority", "rate", "infiniteServer"], &["invisible"]),
        "arc" => (&["inscription", "arctype", "type", "tagged"], &["source", "target", "type"]),
        "referencePlace" | "referenceTransition" => (&[], &["ref"]),
        _ => return None,
    })
}

#[derive(Default)]
pub(super) struct Unread {
    pub ignored: Vec<Ignored>,
    said: FxHashSet<String>,
}

impl Unread {
    /// Each message is given once, at its first place.
    pub fn report(&mut self, at: Xml<'_>, message: String) {
        if self.said.insert(message.clone()) {
            let id = at.attribute("id").or(at.parent().attribute("id")).unwrap_or(at.local_tag());
            self.ignored.push(Ignored { id: id.to_owned(), message, span: at.span() });
        }
    }

    /// Looks through an element's own attributes and children.
    pub fn note(&mut self, element: Xml<'_>) -> Result<()> {
        let tag = element.local_tag();
        let Some((children, attributes)) = known(tag) else { return Ok(()) };
        for (name, _) in element.attributes().filter(|(name, _)| !name.contains(':') && !attributes.contains(name)) {
            match name {
                "id" | "xmlns" => {}
                "initialMarking" | "inscription" | "weight" => {
                    let error =
                        element.span().error(format!("regraft reads no `{name}` attribute, as TAPAAL writes it"));
                    return Err(error.hint("export the net as standard PNML"));
                }
                _ => self.report(element, format!("the attribute `{name}` is left out of every `<{tag}>`")),
            }
        }
        for child in element.children() {
            match child.local_tag() {
                name if children.contains(&name) || DECORATIONS.contains(&name) => {}
                name if HIGH_LEVEL.contains(&name) => return Err(coloured(child, &format!("this has `<{name}>`"))),
                "toolspecific" => self.note_tool(child),
                "net" => {
                    let id = element.attribute("id").unwrap_or("");
                    self.report(
                        child,
                        format!("the subprocess `{id}` is read as one transition, without its contents"),
                    );
                }
                name => self.report(child, format!("`<{name}>` is left out of every `<{tag}>`")),
            }
        }
        Ok(())
    }

    fn note_tool(&mut self, section: Xml<'_>) {
        let tool = section.attribute("tool").unwrap_or("");
        if !HARMLESS_TOOLS.contains(&tool) {
            self.report(section, format!("what is specific to the tool `{tool}` is left out"));
        } else if tagged(section, "time").any(|time| text(time).trim() != "0") {
            self.report(section, format!("the service times of `{tool}` are left out"));
        }
    }
}
