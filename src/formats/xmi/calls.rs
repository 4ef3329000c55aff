//! Finds out what a call action calls, in this file or in one beside it.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::archive;
use super::roles::Role;
use crate::diagnostic::{Result, read_bytes};
use crate::formats::xml::{self, Document, Xml, sibling_path};

/// A behaviour or an operation. The default stands for a missing one.
#[derive(Clone, Default)]
pub(super) struct Callee {
    pub name: String,
    /// Whether running it is more than one opaque step.
    pub has_content: bool,
}

/// By id.
type Callees = FxHashMap<String, Callee>;

/// Each file is searched once, when a call first points into it.
pub(super) struct Calls<'a> {
    /// The parts of the project that is being read.
    parts: &'a [Document<'a>],
    own: Option<Callees>,
    siblings: FxHashMap<PathBuf, Result<Callees>>,
}

impl<'a> Calls<'a> {
    pub fn new(parts: &'a [Document<'a>]) -> Self {
        Self { parts, own: None, siblings: FxHashMap::default() }
    }

    /// An error means that the callee's file is there but cannot be read.
    pub fn callee(&mut self, action: Xml<'_>) -> Result<Callee> {
        let Some(reference) = action.reference("behavior").or_else(|| action.reference("operation")) else {
            return Ok(Callee::default());
        };
        let (file, id) = reference.split_once('#').unwrap_or(("", reference));
        // MagicDraw points from one part of a project into another with `local:`.
        let callees = if file.is_empty() || file.starts_with("local:") {
            &*self.own.get_or_insert_with(|| self.parts.iter().flat_map(callees_in).collect())
        } else {
            let Some(path) = sibling_path(action.span().source.name(), file) else { return Ok(Callee::default()) };
            self.siblings.entry(path).or_insert_with_key(|path| read_callees(path)).as_ref().map_err(Clone::clone)?
        };
        Ok(callees.get(id).cloned().unwrap_or_default())
    }
}

fn read_callees(path: &Path) -> Result<Callees> {
    let (name, bytes) = (path.display().to_string(), read_bytes(path)?);
    let sources =
        if archive::is_archive(&bytes) { archive::unpack(&name, &bytes)? } else { vec![xml::decode(&name, &bytes)?] };
    let mut callees = Callees::default();
    for source in &sources {
        callees.extend(callees_in(&xml::parse(source)?.indexed()?));
    }
    Ok(callees)
}

fn callees_in(document: &Document<'_>) -> Callees {
    let mut callees = Callees::default();
    for element in document.root.subtree().filter(|&element| is_callable(element)) {
        let Some(id) = element.id() else { continue };
        let has_content = has_content(element);
        let callee = callees.entry(id.to_owned()).or_default();
        element.name().clone_into(&mut callee.name);
        callee.has_content |= has_content;
        // Calling an operation runs the behaviour that it specifies.
        if let Some(operation) = element.reference("specification") {
            callees.entry(operation.to_owned()).or_default().has_content |= has_content;
        }
    }
    callees
}

fn is_callable(element: Xml<'_>) -> bool {
    element.tag() == "ownedOperation"
        || matches!(
            element.uml_type(),
            Some("Activity" | "OpaqueBehavior" | "FunctionBehavior" | "StateMachine" | "Interaction")
        )
}

pub(super) fn has_content(behaviour: Xml<'_>) -> bool {
    behaviour
        .children()
        .any(|child| matches!(child.tag(), "region" | "fragment") || Role::of(child, Role::Activity) == Role::Node)
}
