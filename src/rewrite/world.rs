//! Everything that a run can change. Each change goes through the journal, which drives
//! re-matching and undo.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Emitted;
use crate::diagnostic::{Diagnostic, Result};
use crate::graph::{AttributeId, EdgeId, Element, Graph, IdSet, NodeId, Rows, Text, TypeId, Value};

const MAX_EMITTED_BYTES: usize = 1 << 30;
const MAX_UNIQUE_NAMES: usize = 50_000_000;

/// The ids of some labels' elements.
pub(super) type Key = SmallVec<[u32; 8]>;

#[derive(Clone, Copy)]
pub(super) enum Change {
    Added(Element),
    Removed(Element),
    /// With the type that it had.
    Retyped(Element, TypeId),
    Set(Element, AttributeId),
    Variable(u32),
    Once(u32),
    Handled(Element),
    Emitted(u32),
    Named,
}

/// What it takes to undo a change is kept beside it, so that the changes stay small and plain.
#[derive(Default)]
pub(super) struct Journal {
    pub changes: Vec<Change>,
    replaced: Vec<Value>,
    rows: Vec<Rows>,
    keys: Vec<Box<[u32]>>,
    names: Vec<Text>,
}

impl Journal {
    #[inline]
    pub fn clear(&mut self) {
        self.changes.clear();
        self.replaced.clear();
        self.rows.clear();
        self.keys.clear();
        self.names.clear();
    }

    /// The values that the changes from `start` on have replaced, in order.
    pub fn replaced_since(&self, start: usize) -> &[Value] {
        let count = self.changes[start..]
            .iter()
            .filter(|change| matches!(change, Change::Set(..) | Change::Variable(_)))
            .count();
        &self.replaced[self.replaced.len() - count..]
    }
}

pub(super) struct World {
    pub graph: Graph,
    pub params: Vec<Value>,
    pub variables: Vec<Value>,
    pub sections: Vec<Emitted>,
    /// By rule, the keys that it has been applied to.
    pub once: Vec<FxHashSet<Box<[u32]>>>,
    handled: [IdSet; 2],
    pub names: FxHashMap<Text, u32>,
    pub journal: Journal,
    /// How often something has been undone.
    pub undos: u64,
    /// The rule whose action is running, if trace links are kept.
    pub acting: Option<Text>,
}

impl World {
    pub fn new(graph: Graph, params: Vec<Value>, variables: Vec<Value>, sections: usize, rules: usize) -> Self {
        Self {
            graph,
            params,
            variables,
            sections: vec![Emitted::default(); sections],
            once: vec![FxHashSet::default(); rules],
            handled: Default::default(),
            names: FxHashMap::default(),
            journal: Journal::default(),
            undos: 0,
            acting: None,
        }
    }

    #[inline(always)]
    pub fn add_node(&mut self, ty: TypeId) -> Result<NodeId> {
        let node = self.graph.add_node(ty)?;
        self.journal.changes.push(Change::Added(node.into()));
        Ok(node)
    }

    #[inline(always)]
    pub fn add_edge(&mut self, source: NodeId, ty: TypeId, target: NodeId) -> Result<EdgeId> {
        let edge = self.graph.add_edge(source, ty, target)?;
        self.journal.changes.push(Change::Added(edge.into()));
        Ok(edge)
    }

    /// Notes what an action made its newest element from.
    pub fn link(&mut self, made: Element, from: Option<Element>) -> Element {
        self.acting.iter().zip(from).for_each(|(rule, from)| self.graph.link(made, rule, from));
        made
    }

    /// A node takes its edges with it. Does nothing to an element that is already deleted.
    #[inline(always)]
    pub fn remove(&mut self, element: Element) {
        if !self.graph.contains(element) {
            return;
        }
        match element {
            Element::Edge(edge) => self.graph.remove_edge(edge),
            Element::Node(node) => {
                while let Some(edge) = self.graph.any_edge_at(node) {
                    self.graph.remove_edge(edge);
                    self.journal.changes.push(Change::Removed(edge.into()));
                }
                self.graph.remove_node(node);
            }
        }
        self.journal.changes.push(Change::Removed(element));
    }

    #[inline(always)]
    pub fn set(&mut self, element: Element, attribute: AttributeId, value: Value) -> Result<()> {
        // Counters are the commonest case, and a number needs no check but that it replaces one.
        if let (&Value::Int(new), Some(Value::Int(old))) = (&value, self.graph.value_mut(element, attribute)) {
            if *old != new {
                self.journal.replaced.push(Value::Int(std::mem::replace(old, new)));
                self.journal.changes.push(Change::Set(element, attribute));
            }
            return Ok(());
        }
        let before = self.graph.set_value(element, attribute, value)?;
        if self.graph.value(element, attribute) != Some(&before) {
            self.journal.changes.push(Change::Set(element, attribute));
            self.journal.replaced.push(before);
        }
        Ok(())
    }

    /// Does nothing to an element that is deleted or has the type already.
    pub fn retype(&mut self, element: Element, ty: TypeId) -> Result<()> {
        if self.graph.contains(element) && self.graph.type_of(element) != ty {
            let before = self.graph.retype(element, ty)?;
            self.journal.changes.push(Change::Retyped(element, before.ty));
            self.journal.rows.push(before);
        }
        Ok(())
    }

    pub fn set_variable(&mut self, variable: usize, value: Value) {
        if self.variables[variable] != value {
            let before = std::mem::replace(&mut self.variables[variable], value);
            self.journal.changes.push(Change::Variable(variable as u32));
            self.journal.replaced.push(before);
        }
    }

    pub fn was_applied(&self, rule: usize, key: &[u32]) -> bool {
        self.once[rule].contains(key)
    }

    pub fn mark_applied(&mut self, rule: usize, key: &[u32]) {
        if self.once[rule].insert(key.into()) {
            self.journal.changes.push(Change::Once(rule as u32));
            self.journal.keys.push(key.into());
        }
    }

    #[inline]
    pub fn is_handled(&self, element: Element) -> bool {
        let (side, id) = element.split();
        self.handled[side].contains(id)
    }

    pub fn mark_handled(&mut self, element: Element) {
        if !self.is_handled(element) {
            let (side, id) = element.split();
            self.handled[side].insert(id);
            self.journal.changes.push(Change::Handled(element));
        }
    }

    pub fn emit(&mut self, section: usize, source: Option<Element>, parts: [&str; 2]) -> Result<()> {
        if self.sections.iter().map(Emitted::size).sum::<usize>() > MAX_EMITTED_BYTES {
            return Err(Diagnostic::new("the rules have emitted more than the limit of 1 GiB of text").limit());
        }
        self.sections[section].push(source, parts);
        self.journal.changes.push(Change::Emitted(section as u32));
        Ok(())
    }

    /// `wanted` the first time, then `wanted_2` and so on; never the same text twice.
    pub fn unique(&mut self, wanted: Text) -> Result<Text> {
        let mut name = wanted.clone();
        while self.count_name(&name) > 1 {
            let count = if name == wanted { self.names[&wanted] } else { self.count_name(&wanted) };
            name = format!("{wanted}_{count}").into();
        }
        match self.names.len() > MAX_UNIQUE_NAMES {
            true => Err(Diagnostic::new(format!("the rules have made more than {MAX_UNIQUE_NAMES} names")).limit()),
            false => Ok(name),
        }
    }

    fn count_name(&mut self, name: &Text) -> u32 {
        let count = self.names.entry(name.clone()).or_default();
        self.journal.changes.push(Change::Named);
        self.journal.names.push(name.clone());
        *count += 1;
        *count
    }

    /// Undoes the changes after the first `length`.
    pub fn undo_to(&mut self, length: usize) {
        const KEPT: &str = "the journal keeps this for each such change";
        self.undos += 1;
        let Journal { changes, replaced, rows, keys, names } = &mut self.journal;
        for change in changes.drain(length..).rev() {
            match change {
                Change::Added(element) => self.graph.forget(element),
                Change::Removed(Element::Node(node)) => self.graph.revive_node(node),
                Change::Removed(Element::Edge(edge)) => self.graph.revive_edge(edge),
                Change::Retyped(element, _) => self.graph.restore_type(element, rows.pop().expect(KEPT)),
                Change::Set(element, attribute) => {
                    *self.graph.value_mut(element, attribute).expect(KEPT) = replaced.pop().expect(KEPT)
                }
                Change::Variable(variable) => self.variables[variable as usize] = replaced.pop().expect(KEPT),
                Change::Once(rule) => _ = self.once[rule as usize].remove(&keys.pop().expect(KEPT)),
                Change::Handled(element) => self.handled[element.split().0].remove(element.split().1),
                Change::Emitted(section) => self.sections[section as usize].pop(),
                Change::Named => *self.names.entry(names.pop().expect(KEPT)).or_default() -= 1,
            }
        }
    }
}
