//! A left side, checked against the metamodel, with its labels in match order.
//!
//! The match order is: the first node written; then the first edge written that touches something
//! already listed, followed by its other end; and so on, starting again at the first node left over.
//! Matches compare by the ids of their elements in that order.

use std::ops::Range;
use std::sync::Arc;

use super::path::Path;
use super::script::{Binding, Condition, Sandbox, Variable};
use super::syntax::{EdgeSyntax, PatternSyntax};
use crate::diagnostic::{Diagnostic, Result, Source, Span};
use crate::graph::{Direction, EdgeId, Element, Metamodel, NodeId, TypeId};
use crate::notation::{Code, Name};

/// Stands for any node at an edge's end, even one that has another label.
const ANY_NODE: &str = "_";
const MAX_LABELS: usize = 500;

/// A label's place in its rule's array of bound ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Slot {
    index: u16,
    pub is_edge: bool,
}

impl Slot {
    pub const fn first(is_edge: bool) -> Self {
        Self { index: 0, is_edge }
    }

    #[inline]
    pub fn index(self) -> usize {
        self.index.into()
    }

    #[inline]
    pub fn node(self, ids: &[u32]) -> NodeId {
        NodeId(ids[self.index()])
    }

    #[inline]
    pub fn element(self, ids: &[u32]) -> Element {
        self.holding(ids[self.index()])
    }

    #[inline]
    pub fn holding(self, id: u32) -> Element {
        if self.is_edge { EdgeId(id).into() } else { NodeId(id).into() }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Label {
    pub name: String,
    pub span: Span,
    pub slot: Slot,
    /// None for an unnamed end of an edge type that admits any node.
    pub ty: Option<TypeId>,
    /// An edge's source and target.
    pub ends: Option<[Slot; 2]>,
    /// The edge by which the match order reaches this node, if it does.
    pub reached_by: Option<Slot>,
}

impl Label {
    pub fn is_named(&self) -> bool {
        self.name != ANY_NODE
    }
}

pub(super) struct PathTest {
    pub ends: [Slot; 2],
    /// From the first end to the second, and back.
    pub ways: [Path; 2],
    pub text: String,
    pub span: Span,
}

pub(super) struct Pattern {
    /// Its own labels, as a range of the rule's.
    pub labels: Range<usize>,
    pub distinct: Vec<(Slot, Slot)>,
    pub may_coincide: Vec<(Slot, Slot)>,
    pub paths: Vec<Arc<PathTest>>,
    pub condition: Option<Condition>,
    /// Sub-patterns that must be there (true) or must not.
    pub nested: Vec<(bool, Pattern)>,
}

/// Collects the labels of one rule, and tracks which names are in scope.
pub(super) struct Labels<'a> {
    pub source: &'a Arc<Source>,
    pub sandbox: &'a Sandbox,
    pub metamodel: &'a Metamodel,
    pub all: Vec<Label>,
    pub scope: Vec<Variable>,
    /// The types that right sides have given to labels so far.
    pub retyped: Vec<(Slot, TypeId)>,
}

impl Labels<'_> {
    pub fn error(&self, name: &Name, message: impl Into<String>) -> Diagnostic {
        name.span(self.source).error(message)
    }

    pub fn located<T>(&self, name: &Name, result: Result<T>) -> Result<T> {
        result.map_err(|error| error.at(name.span(self.source)))
    }

    fn in_scope(&self, name: &str) -> Option<Slot> {
        self.scope.iter().find(|variable| variable.name == name).and_then(Variable::slot)
    }

    pub fn find(&self, name: &str) -> Result<Slot> {
        self.in_scope(name).ok_or_else(|| {
            let known = self.scope.iter().filter(|variable| variable.slot().is_some());
            Diagnostic::new(format!("unknown label `{name}`"))
                .suggest(name, known.map(|variable| variable.name.as_str()))
        })
    }

    pub fn slot(&self, name: &Name) -> Result<Slot> {
        self.located(name, self.find(name))
    }

    pub fn bring_into_scope(&mut self, name: &Name, binding: Binding) -> Result<()> {
        if self.scope.iter().any(|variable| variable.name == **name) {
            return Err(self
                .error(name, format!("label `{}` is declared twice", **name))
                .hint("to refer to it, just use it in an edge or a script"));
        }
        self.located(name, self.sandbox.check_variable_name(name))?;
        self.scope.push(Variable { name: name.to_string(), binding });
        Ok(())
    }

    pub fn add(&mut self, name: &Name, ty: Option<TypeId>, ends: Option<[Slot; 2]>) -> Result<Slot> {
        if self.all.len() == MAX_LABELS {
            return Err(self.error(name, format!("a rule can have at most {MAX_LABELS} labels")));
        }
        let slot = Slot { index: self.all.len() as u16, is_edge: ends.is_some() };
        if **name != ANY_NODE {
            self.bring_into_scope(name, Binding::Label(slot, ty))?;
        }
        self.all.push(Label { name: name.to_string(), span: name.span(self.source), slot, ty, ends, reached_by: None });
        Ok(slot)
    }

    pub fn add_node(&mut self, name: &Name, ty: &Name) -> Result<Slot> {
        let ty = self.located(ty, self.metamodel.node_type(ty))?;
        self.add(name, Some(ty), None)
    }

    /// Refuses an end that no edge of this type can have.
    pub fn check_end(
        &self,
        name: &Name,
        end: Slot,
        ty: Option<TypeId>,
        edge_type: TypeId,
        direction: Direction,
    ) -> Result<()> {
        let demanded = self.metamodel.end_type(edge_type, direction);
        if end.is_edge {
            return Err(self.error(name, format!("`{}` is an edge, and an edge must end at nodes", **name)));
        }
        match ty.zip(demanded).filter(|_| !self.metamodel.overlap(ty, demanded)) {
            Some((ty, demanded)) => {
                let [edge_type, demanded, ty] = [edge_type, demanded, ty].map(|ty| &self.metamodel[ty].name);
                let message = format!(
                    "a `{edge_type}` edge must {} a `{demanded}`, but `{}` is a `{ty}`",
                    direction.verb(),
                    **name
                );
                Err(self.error(name, message).hint("an edge is written (source, type, target)"))
            }
            None => Ok(()),
        }
    }

    /// Leaves the pattern's own labels in scope.
    pub fn pattern(&mut self, syntax: &PatternSyntax) -> Result<Pattern> {
        let start = self.all.len();
        self.add_in_match_order(syntax)?;
        let labels = start..self.all.len();
        let ordered =
            |(a, b): &(Name, Name)| Ok((self.slot(a)?, self.slot(b)?)).map(|(a, b): (Slot, Slot)| (a.min(b), a.max(b)));
        let may_coincide = syntax.may_coincide.iter().map(ordered).collect::<Result<Vec<_>>>()?;
        let distinct = self.distinct_pairs(&may_coincide, start);
        let paths = syntax.paths.iter().map(|path| self.path(path)).collect::<Result<_>>()?;
        let code = syntax.when.as_ref().map(|when| Code::quoted(when, self.source));
        let condition = code.map(|code| self.sandbox.condition(code, &self.scope)).transpose()?;
        let mut nested = Vec::new();
        for (wanted, patterns) in [(false, &syntax.unless), (true, &syntax.exists)] {
            for pattern in patterns {
                let outer = self.scope.len();
                pattern.refuse_for_all_fields()?;
                nested.push((wanted, self.pattern(pattern)?));
                self.scope.truncate(outer);
            }
        }
        Ok(Pattern { labels, distinct, may_coincide, paths, condition, nested })
    }

    fn path(&self, (from, text, to): &EdgeSyntax) -> Result<Arc<PathTest>> {
        let end = |name: &Name| match self.slot(name)? {
            slot if slot.is_edge => {
                Err(self.error(name, format!("`{}` is an edge, and a path must end at nodes", **name)))
            }
            slot => Ok(slot),
        };
        let path = self.located(text, Path::parse(text, self.metamodel))?;
        let ways = [path.clone(), path.reversed()];
        Ok(Arc::new(PathTest {
            ends: [end(from)?, end(to)?],
            ways,
            text: text.to_string(),
            span: text.span(self.source),
        }))
    }

    fn add_in_match_order(&mut self, syntax: &PatternSyntax) -> Result<()> {
        let mut nodes: Vec<&(Name, Name)> = syntax.nodes.iter().collect();
        let mut edges: Vec<&(Name, EdgeSyntax)> = syntax.edges.iter().collect();
        loop {
            let touching =
                edges.iter().position(|(_, (from, _, to))| self.in_scope(from).or(self.in_scope(to)).is_some());
            match touching {
                Some(edge) => self.add_edge(edges.remove(edge), &mut nodes)?,
                None if !nodes.is_empty() => {
                    let (name, ty) = nodes.remove(0);
                    self.add_node(name, ty)?;
                }
                None if !edges.is_empty() => self.add_edge(edges.remove(0), &mut nodes)?,
                None => return Ok(()),
            }
        }
    }

    fn add_edge(&mut self, (name, (from, ty, to)): &(Name, EdgeSyntax), nodes: &mut Vec<&(Name, Name)>) -> Result<()> {
        if ty.contains(['+', '*', '?', '|', '~']) && self.metamodel.find(ty).is_none() {
            return Err(self
                .error(ty, "a path expression is no single edge")
                .hint("list it under `paths`, as (start, expression, end) with no label"));
        }
        let edge_type = self.located(ty, self.metamodel.edge_type(ty))?;
        let mut add_end =
            |labels: &mut Self, end: &Name, direction| match nodes.iter().position(|(name, _)| **name == **end) {
                _ if **end == ANY_NODE => labels.add(end, labels.metamodel.end_type(edge_type, direction), None),
                Some(node) => {
                    let (name, ty) = nodes.remove(node);
                    labels.add_node(name, ty)
                }
                None => labels.in_scope(end).ok_or_else(|| {
                    labels
                        .error(end, format!("unknown label `{}`", **end))
                        .hint("declare it under `nodes`, or write \"_\" for any node")
                }),
            };
        let mut known = [self.in_scope(from), self.in_scope(to)];
        if known == [None, None] {
            known[0] = Some(add_end(self, from, Direction::Out)?);
        }
        let edge = self.add(name, Some(edge_type), Some([Slot::first(false); 2]))?;
        let mut ends = [edge; 2];
        for (end, direction) in [(from, Direction::Out), (to, Direction::In)] {
            let slot = known[direction as usize].map_or_else(|| add_end(self, end, direction), Ok)?;
            if slot > edge {
                self.all[slot.index()].reached_by = Some(edge);
            }
            self.check_end(end, slot, self.all[slot.index()].ty, edge_type, direction)?;
            ends[direction as usize] = slot;
        }
        self.all[edge.index()].ends = Some(ends);
        Ok(())
    }

    /// Matching is injective: a new label differs from every other in scope that it could equal.
    fn distinct_pairs(&self, free: &[(Slot, Slot)], start: usize) -> Vec<(Slot, Slot)> {
        let in_scope: Vec<&Label> =
            self.scope.iter().filter_map(Variable::slot).map(|slot| &self.all[slot.index()]).collect();
        let mut pairs = Vec::new();
        for (at, new) in in_scope.iter().enumerate().filter(|(_, label)| label.slot.index() >= start) {
            let could_equal = in_scope[..at].iter().filter(|old| self.metamodel.overlap(old.ty, new.ty));
            let differ = |a: Slot, b: Slot| pairs.contains(&(a.min(b), a.max(b)));
            let ends_differ =
                |old: &Label| old.ends.zip(new.ends).is_some_and(|(a, b)| differ(a[0], b[0]) || differ(a[1], b[1]));
            let tested: Vec<_> = could_equal.filter(|old| !ends_differ(old)).map(|old| (old.slot, new.slot)).collect();
            pairs.extend(tested.into_iter().filter(|pair| !free.contains(pair)));
        }
        pairs
    }
}

impl PatternSyntax {
    pub(super) fn refuse_for_all_fields(&self) -> Result<()> {
        match self.each.is_empty() && self.rhs.is_none() {
            true => Ok(()),
            false => Err(Diagnostic::new("`each` and `rhs` do not belong inside `lhs`").hint("write them beside it")),
        }
    }
}
