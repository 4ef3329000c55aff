//! A rule's left and right sides as graphs that can be drawn.

use std::sync::{Arc, LazyLock};

use super::wording::Words;
use crate::diagnostic::{Result, Source};
use crate::graph::{Element, Graph, Metamodel, NodeId};
use crate::rewrite::Grammar;
use crate::rewrite::pattern::{Pattern, Slot};
use crate::rewrite::replacement::Part;
use crate::rewrite::rule::Rule;

static METAMODEL: LazyLock<Arc<Metamodel>> = LazyLock::new(|| {
    let text = r#"Metamodel(
        version: 1,
        name: "sketch",
        nodes: { "Label": (attributes: { "name": Text }, look: (shape: RoundedBox, label: ["{name}"])) },
        edges: {
            "Edge": (attributes: { "name": Text }, look: (label: ["{name}"])),
            "Path": (extends: ["Edge"], look: (line: Dashed, label: ["{name}"])),
        },
    )"#;
    Metamodel::parse(&Source::new("sketch", text)).expect("this metamodel is well formed").with_marks()
});

const GONE: &str = "#d1242f";
const NEW: &str = "#1a7f37";
const NESTED: &str = "#8250df";
const CHANGED: &str = "#0969da";

/// One side of a rule.
pub struct Sketch {
    pub title: String,
    pub caption: Vec<String>,
    pub graph: Graph,
}

/// A colour and a badge, or neither.
type Mark<'a> = Option<(&'a str, &'a str)>;

struct Sketcher<'a> {
    words: Words<'a>,
    sketch: Sketch,
    nodes: Vec<Option<NodeId>>,
}

impl Grammar {
    /// Each rule's left side and then its right side, or those of the one that is named.
    pub fn sketches(&self, only: Option<&str>) -> Result<Vec<Sketch>> {
        let rules: Vec<&Rule> =
            only.map_or_else(|| Ok(self.rules.iter().collect()), |name| self.rule(name).map(|rule| vec![rule]))?;
        rules
            .into_iter()
            .flat_map(|rule| [Sketcher::left, Sketcher::right].map(|side| side(Words { grammar: self, rule })))
            .collect()
    }
}

fn one_line(code: &str) -> String {
    crate::graph::single_spaced(code)
}

impl<'a> Sketcher<'a> {
    fn new(words: Words<'a>, side: &str) -> Self {
        let sketch = Sketch {
            title: format!("{}: {side}", words.rule.name),
            caption: Vec::new(),
            graph: Graph::new(&METAMODEL),
        };
        Self { words, sketch, nodes: vec![None; words.rule.labels.len()] }
    }

    fn left(words: Words<'a>) -> Result<Sketch> {
        let (mut this, rule) = (Self::new(words, "left side"), words.rule);
        let list = |slots: &[Slot]| slots.iter().map(|&slot| words.name(slot)).collect::<Vec<_>>().join(", ");
        this.sketch.caption.push(format!("priority {}", rule.priority));
        this.sketch.caption.extend(
            rule.once.iter().map(|slots| {
                if slots.is_empty() { "once".to_owned() } else { format!("once for each {}", list(slots)) }
            }),
        );
        this.sketch.caption.extend((!rule.handles.is_empty()).then(|| format!("handles {}", list(&rule.handles))));
        this.pattern(&rule.lhs, Some(&rule.body), "")?;
        Ok(this.sketch)
    }

    fn right(words: Words<'a>) -> Result<Sketch> {
        let mut this = Self::new(words, "right side");
        this.result(&words.rule.body, "")?;
        this.sketch
            .caption
            .extend(words.rule.action.iter().map(|action| format!("action: {}", one_line(action.text()))));
        Ok(this.sketch)
    }

    /// `within` names the patterns that it is nested in.
    fn pattern(&mut self, pattern: &Pattern, part: Option<&Part>, within: &str) -> Result<()> {
        let slots: Vec<Slot> = self.words.rule.labels[pattern.labels.clone()].iter().map(|label| label.slot).collect();
        let nested = Some((NESTED, within)).filter(|_| !within.is_empty());
        let deleted = format!("{within} deleted");
        self.labels(
            &slots,
            |slot| {
                if part.is_some_and(|part| part.replacement.delete.contains(&slot)) {
                    Some((GONE, deleted.trim()))
                } else {
                    nested
                }
            },
            |_| None,
        )?;
        for path in &pattern.paths {
            self.edge("Path", path.ends, &path.text, nested)?;
        }
        self.sketch.caption.extend(
            pattern
                .condition
                .iter()
                .map(|condition| format!("{within} when {}", one_line(condition.script.text())).trim().to_owned()),
        );
        for (number, (wanted, inner)) in (1..).zip(&pattern.nested) {
            let number = if pattern.nested.len() > 1 { format!(" {number}") } else { String::new() };
            self.pattern(
                inner,
                None,
                format!("{within} {}{number}", if *wanted { "exists" } else { "unless" }).trim(),
            )?;
        }
        part.iter().flat_map(|part| &part.each).try_for_each(|each| {
            self.pattern(&each.pattern, Some(&each.part), format!("{within} each {}", each.name).trim())
        })
    }

    fn result(&mut self, part: &Part, within: &str) -> Result<()> {
        let (replacement, words) = (&part.replacement, self.words);
        let slots: Vec<Slot> = part.slots.iter().copied().filter(|slot| !replacement.delete.contains(slot)).collect();
        let retyped = |slot| {
            replacement
                .retype
                .iter()
                .find(|(retyped, ..)| *retyped == slot)
                .map(|(_, ty, _)| words.metamodel()[*ty].name.as_str())
        };
        let (new, changed) = (format!("{within} new"), format!("{within} retyped"));
        let mark = |slot| match part.slots[part.matched..].contains(&slot) {
            true => Some((NEW, new.trim())),
            false if retyped(slot).is_some() => Some((CHANGED, changed.trim())),
            false => Some((NESTED, within)).filter(|_| !within.is_empty()),
        };
        self.labels(&slots, mark, retyped)?;
        for (slot, attribute, value) in &replacement.set {
            let attribute = words.metamodel().attribute_name(*attribute);
            self.sketch.caption.push(format!("{}.{attribute} = {}", words.name(*slot), one_line(value.script.text())));
        }
        part.each.iter().try_for_each(|each| self.result(&each.part, format!("{within} each {}", each.name).trim()))
    }

    fn labels<'m>(
        &mut self,
        slots: &[Slot],
        mark: impl Fn(Slot) -> Mark<'m>,
        retyped: impl Fn(Slot) -> Option<&'a str>,
    ) -> Result<()> {
        let words = self.words;
        let text = |slot| match words.label(slot).is_named() {
            true => format!("{}: {}", words.name(slot), retyped(slot).unwrap_or(words.type_name(slot))),
            false => "any".to_owned(),
        };
        for &slot in slots.iter().filter(|slot| !slot.is_edge) {
            let node = self.sketch.graph.add_node(METAMODEL.node_type("Label")?)?;
            self.nodes[slot.index()] = Some(node);
            self.describe(node.into(), &text(slot), mark(slot))?;
        }
        slots
            .iter()
            .filter_map(|&slot| Some((slot, words.label(slot).ends?)))
            .try_for_each(|(slot, ends)| self.edge("Edge", ends, &text(slot), mark(slot)))
    }

    fn edge(&mut self, ty: &str, ends: [Slot; 2], text: &str, mark: Mark<'_>) -> Result<()> {
        let [Some(from), Some(to)] = ends.map(|end| self.nodes[end.index()]) else { return Ok(()) };
        let edge = self.sketch.graph.add_edge(from, METAMODEL.edge_type(ty)?, to)?;
        self.describe(edge.into(), text, mark)
    }

    fn describe(&mut self, element: Element, text: &str, mark: Mark<'_>) -> Result<()> {
        let (colour, badge) = mark.unwrap_or_default();
        [("name", text), ("outline", colour), ("badge", badge)]
            .into_iter()
            .try_for_each(|(name, value)| self.sketch.graph.set(element, name, value))
    }
}
