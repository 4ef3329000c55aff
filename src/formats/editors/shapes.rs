//! The diagrams in an XML text, and the element that each shape or line on them shows.

use crate::formats::xml::Xml;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Editor {
    Papyrus,
    EnterpriseArchitect,
    MagicDraw,
    VisualParadigm,
}

#[derive(Clone, Copy)]
pub struct Diagram<'a> {
    pub editor: Editor,
    pub element: Xml<'a>,
}

/// A shape or a line.
#[derive(Clone, Copy)]
pub struct Shape<'a> {
    pub element: Xml<'a>,
    /// The id of the model's element.
    pub subject: &'a str,
}

pub fn diagrams(root: Xml<'_>) -> Vec<Diagram<'_>> {
    let (mut diagrams, mut pending) = (Vec::new(), vec![root]);
    while let Some(element) = pending.pop() {
        let editor = match element.tag() {
            "notation:Diagram" => Editor::Papyrus,
            "diagram" | "UML:Diagram" => Editor::EnterpriseArchitect,
            "mdOwnedViews" => Editor::MagicDraw,
            "uml:Diagram" => Editor::VisualParadigm,
            _ => {
                pending.extend(element.children());
                continue;
            }
        };
        diagrams.push(Diagram { editor, element });
    }
    diagrams.sort_by_key(|diagram| diagram.element.index);
    diagrams
}

impl<'a> Diagram<'a> {
    pub fn shapes(self) -> impl Iterator<Item = Shape<'a>> {
        self.element.subtree().filter_map(move |element| {
            let reference = match self.editor {
                Editor::Papyrus if is_papyrus_shape(element) => element.reference("element")?,
                Editor::Papyrus => return None,
                Editor::MagicDraw => element.reference("elementID")?,
                Editor::EnterpriseArchitect | Editor::VisualParadigm => element.attribute("subject")?,
            };
            Some(Shape { element, subject: reference.rsplit('#').next()? })
        })
    }
}

/// Labels and compartments are views too, and may name the same element as their shape.
pub fn is_papyrus_shape(view: Xml<'_>) -> bool {
    match view.tag() {
        "children" => matches!(view.written_type(), Some("Shape" | "Node") | None),
        tag => tag == "edges",
    }
}

/// The `key=value;` pairs in which Enterprise Architect writes places and styles, each value with its offset.
pub fn settings(text: &str) -> impl Iterator<Item = (&str, &str, usize)> {
    let mut next = 0;
    text.split(';').filter_map(move |setting| {
        let start = next;
        next += setting.len() + 1;
        let (key, value) = setting.split_once('=')?;
        Some((key, value, start + key.len() + 1))
    })
}
