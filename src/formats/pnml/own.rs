//! What `net2pnml` writes into `<toolspecific tool="regraft">`.

use super::labels::{label, required, tagged};
use super::reader::Reader;
use crate::diagnostic::Result;
use crate::formats::builder::{Builder, Word, check_version};
use crate::formats::xml::Xml;
use crate::graph::Element;
use crate::xml_text::unescape;

fn sections(element: Xml<'_>) -> impl Iterator<Item = Xml<'_>> {
    tagged(element, "toolspecific").filter(|section| section.attribute("tool") == Some("regraft"))
}

pub(super) fn section(element: Xml<'_>) -> Result<Option<Xml<'_>>> {
    if let Some(second) = sections(element).nth(1) {
        return Err(second.span().error("this is a second section for regraft").hint("keep one"));
    }
    let Some(section) = sections(element).next() else { return Ok(None) };
    check_version(&required(section, "version")?)?;
    let known: &[&str] = match element.local_tag() {
        "net" => &["node", "edge"],
        "arc" => &["token"],
        _ => &["node"],
    };
    match section.children().find(|child| !known.contains(&child.local_tag())) {
        Some(other) => {
            let error = other.span().error(format!("regraft reads no `<{}>` here", other.tag()));
            Err(error.suggest(other.local_tag(), known.iter().copied()))
        }
        None => Ok(Some(section)),
    }
}

/// It only spells out for other tools what an attribute says to us.
pub(super) fn is_scaffold(element: Xml<'_>) -> bool {
    sections(element).any(|section| tagged(section, "scaffold").next().is_some())
}

/// The type and the attributes of a place or a transition.
pub(super) fn details(element: Xml<'_>, is_own: bool) -> Result<Option<Xml<'_>>> {
    if let Some(stray) = sections(element).next().filter(|_| !is_own) {
        let error = stray.span().error("regraft wrote this net, and the section for the net as a whole is gone");
        return Err(error.hint("write it again, or remove every `<toolspecific tool=\"regraft\">`"));
    }
    section(element)?.map_or(Ok(None), |section| label(section, "node"))
}

/// One for each of an arc's tokens that has a guard.
pub(super) fn guards(arc: Xml<'_>) -> Result<Vec<Xml<'_>>> {
    Ok(section(arc)?.into_iter().flat_map(Xml::children).collect())
}

pub(super) fn set_attributes(builder: &mut Builder, element: Element, holder: Xml<'_>) -> Result<()> {
    holder.attributes().filter(|&(name, _)| name != "type").try_for_each(|(name, value)| {
        builder.set_from_text(element, &Word::new(name, holder.span()), &Word::new(unescape(value), holder.span()))
    })
}

/// Adds the nodes and edges that PNML has no element for.
pub(super) fn add_rest(reader: &mut Reader<'_>, net: Xml<'_>) -> Result<()> {
    for item in section(net)?.into_iter().flat_map(Xml::children) {
        let ty = required(item, "type")?;
        if item.local_tag() == "node" {
            let node = reader.imply(&ty.text, item)?;
            set_attributes(&mut reader.builder, node.into(), item)?;
        } else {
            let (from, to) = (reader.node(&required(item, "source")?)?, reader.node(&required(item, "target")?)?);
            reader.connect(from, &ty.text, to, item)?;
        }
    }
    Ok(())
}
