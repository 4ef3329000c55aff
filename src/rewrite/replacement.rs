//! Right sides and for-all patterns: what an application deletes, creates and sets.

use super::matcher::{Matcher, key_of};
use super::pattern::{Labels, Pattern, Slot};
use super::plan::{Plan, Planner};
use super::script::{Binding, Computed, Sandbox};
use super::syntax::{PatternSyntax, RhsSyntax};
use super::world::{Key, World};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::graph::{AttributeId, Direction, Element, Text, TypeId, Value};
use crate::notation::{Code, Entries, Name};

/// The id of a label whose element is yet to be created.
pub(super) const UNBOUND: u32 = u32::MAX;

/// What a rule, or one of its for-all patterns, does with a match.
pub(super) struct Part {
    /// The labels that it matches, then those that it creates.
    pub slots: Vec<Slot>,
    /// As many as `slots`.
    pub names: Vec<String>,
    pub matched: usize,
    pub replacement: Replacement,
    pub each: Vec<Each>,
}

pub(super) struct Each {
    pub name: String,
    pub pattern: Pattern,
    pub plan: Plan,
    pub part: Part,
}

#[derive(Default)]
pub(super) struct Replacement {
    pub delete: Vec<Slot>,
    pub create: Vec<Creation>,
    pub retype: Vec<(Slot, TypeId, Span)>,
    pub set: Vec<(Slot, AttributeId, Computed)>,
}

pub(super) struct Creation {
    pub slot: Slot,
    ty: TypeId,
    ends: Option<[Slot; 2]>,
    made_from: Vec<Slot>,
}

/// A match of a part, with every match of its for-all patterns.
pub(super) struct Instance {
    pub ids: Key,
    pub rows: Vec<Vec<Instance>>,
}

impl Instance {
    pub fn new(part: &Part, matcher: &mut Matcher<'_>) -> Self {
        let mut ids = key_of(&part.slots[..part.matched], &matcher.notes.ids);
        ids.resize(part.slots.len(), UNBOUND);
        Self { ids, rows: if part.each.is_empty() { Vec::new() } else { matcher.instances(&part.each) } }
    }

    /// Calls `visit` for this instance and then for those inside it, each with its labels bound in
    /// `ids`, and remembers what `visit` binds.
    pub fn visit(&mut self, part: &Part, ids: &mut [u32], visit: &mut impl FnMut(&Part, &[Vec<Instance>], &mut [u32])) {
        part.slots.iter().zip(&self.ids).for_each(|(slot, &id)| ids[slot.index()] = id);
        visit(part, &self.rows, ids);
        part.slots.iter().zip(&mut self.ids).for_each(|(slot, id)| *id = ids[slot.index()]);
        for (each, rows) in part.each.iter().zip(&mut self.rows) {
            rows.iter_mut().for_each(|row| row.visit(&each.part, ids, visit));
        }
    }
}

impl Part {
    /// Adds the values of `set`, all taken from the graph before it changes.
    #[inline]
    pub fn compute(
        &self,
        sandbox: &Sandbox,
        world: &World,
        rows: &[Vec<Instance>],
        ids: &[u32],
        values: &mut Vec<Value>,
    ) -> Result<()> {
        for (_, _, value) in &self.replacement.set {
            sandbox.compute(value, world, ids, (&self.each, rows), values)?;
        }
        Ok(())
    }

    /// Retypes, creates and sets. `traced` is the rule's name if trace links are kept.
    #[inline]
    pub fn build(
        &self,
        world: &mut World,
        ids: &mut [u32],
        values: &mut impl Iterator<Item = Value>,
        traced: Option<&Text>,
    ) -> Result<()> {
        for (slot, ty, span) in &self.replacement.retype {
            world.retype(slot.element(ids), *ty).map_err(|error| error.at(span.clone()))?;
        }
        for Creation { slot, ty, ends, made_from } in &self.replacement.create {
            ids[slot.index()] = match ends {
                Some([source, target]) => world.add_edge(source.node(ids), *ty, target.node(ids))?.0,
                None => world.add_node(*ty)?.0,
            };
            if let Some(rule) = traced {
                made_from.iter().for_each(|from| world.graph.link(slot.element(ids), rule, from.element(ids)));
            }
        }
        for ((slot, attribute, computed), value) in self.replacement.set.iter().zip(values) {
            world.set(slot.element(ids), *attribute, value).map_err(|error| error.at(computed.span()))?;
        }
        Ok(())
    }

    #[inline]
    pub fn doomed<'a>(&'a self, ids: &'a [u32]) -> impl Iterator<Item = Element> + 'a {
        self.replacement.delete.iter().map(|slot| slot.element(ids))
    }

    pub fn deletes_nodes(&self) -> bool {
        self.replacement.delete.iter().any(|slot| !slot.is_edge)
            || self.each.iter().any(|each| each.part.deletes_nodes())
    }
}

impl Labels<'_> {
    /// Leaves the labels that it creates, and the names of its for-all patterns, in scope.
    /// `gone` holds the labels that the parts around it delete.
    pub fn part(
        &mut self,
        pattern: &Pattern,
        each: &Entries<PatternSyntax>,
        rhs: Option<&RhsSyntax>,
        gone: &[Slot],
    ) -> Result<Part> {
        let nothing = RhsSyntax::default();
        let rhs = rhs.unwrap_or(&nothing);
        let mut slots: Vec<Slot> = self.all[pattern.labels.clone()].iter().map(|label| label.slot).collect();
        let (matched, before) = (slots.len(), self.scope.clone());
        let delete = self.deletions(rhs, &slots, gone)?;
        let gone = [gone, &delete].concat();
        let retype = rhs.retype.iter().map(|(name, ty)| self.retyping(name, ty, &gone)).collect::<Result<Vec<_>>>()?;
        self.retyped.extend(retype.iter().map(|&(slot, ty, _)| (slot, ty)));
        let create = self.creations(rhs, &slots, &gone)?;
        slots.extend(create.iter().map(|creation| creation.slot));

        let each = each.iter().map(|(name, syntax)| self.each(name, syntax, &gone).map(|each| (name, each)));
        let (each_names, each): (Vec<_>, Vec<_>) = each.collect::<Result<Vec<_>>>()?.into_iter().unzip();
        let with_created = self.scope.len();
        for (index, name) in each_names.into_iter().enumerate() {
            self.bring_into_scope(name, Binding::Rows(index))?;
        }
        let readable: Vec<_> = before
            .iter()
            .chain(&self.scope[with_created..])
            .filter(|variable| !variable.is_created())
            .cloned()
            .collect();
        let mut set = Vec::new();
        for (target, code) in rhs.set.iter() {
            let (slot, attribute) = self.located(target, self.assignable(target, &gone))?;
            set.push((slot, attribute, self.sandbox.computed(Code::quoted(code, self.source), &readable)?));
        }
        // An action may meet a retyped label with either type's attributes.
        for variable in self.scope.iter_mut().filter(|variable| !variable.is_created()) {
            if let Some(slot) = variable.slot().filter(|slot| retype.iter().any(|(retyped, ..)| retyped == slot)) {
                variable.binding = Binding::Label(slot, None);
            }
        }
        let names = slots.iter().map(|slot| self.all[slot.index()].name.clone()).collect();
        Ok(Part { slots, names, matched, replacement: Replacement { delete, create, retype, set }, each })
    }

    fn each(&mut self, name: &Name, syntax: &PatternSyntax, gone: &[Slot]) -> Result<Each> {
        // The pattern is matched before anything is created, but its right side may use what will be.
        let outer = self.scope.clone();
        let created: Vec<_> = self.scope.extract_if(.., |variable| variable.is_created()).collect();
        let pattern = self.pattern(syntax)?;
        if let Some(twice) = created.iter().find(|created| self.scope.iter().any(|own| own.name == created.name)) {
            return Err(self.error(name, format!("label `{}` is declared twice", twice.name)));
        }
        self.scope.extend(created);
        let part = self.part(&pattern, &syntax.each, syntax.rhs.as_ref(), gone)?;
        self.scope = outer;
        let plan = Planner { metamodel: self.metamodel, labels: &self.all }.nested_plan(&pattern);
        Ok(Each { name: name.to_string(), pattern, plan, part })
    }

    /// Edges first, since a node's deletion takes its edges.
    fn deletions(&self, rhs: &RhsSyntax, matched: &[Slot], gone: &[Slot]) -> Result<Vec<Slot>> {
        let own = |name: &Name| match self.slot(name)? {
            slot if matched.contains(&slot) => Ok(slot),
            _ => Err(self
                .error(name, format!("`{}` belongs to the pattern around this one", **name))
                .hint("keep or delete it there")),
        };
        if let (Some(_), Some(name)) = (&rhs.keep, rhs.delete.first()) {
            return Err(self
                .error(name, "a right side has `keep` or `delete`, not both")
                .hint("what `keep` leaves out is deleted"));
        }
        let kept: Option<Vec<Slot>> = rhs.keep.as_ref().map(|names| names.iter().map(own).collect()).transpose()?;
        let mut delete: Vec<Slot> = match &kept {
            Some(kept) => matched
                .iter()
                .copied()
                .filter(|slot| !kept.contains(slot) && (slot.is_edge || self.all[slot.index()].is_named()))
                .collect(),
            None => rhs.delete.iter().map(own).collect::<Result<_>>()?,
        };
        for &edge in matched {
            let loses_end = self.all[edge.index()]
                .ends
                .into_iter()
                .flatten()
                .any(|end| delete.contains(&end) || gone.contains(&end));
            if loses_end && !delete.contains(&edge) {
                if let Some(name) = rhs.keep.iter().flatten().find(|name| ***name == self.all[edge.index()].name) {
                    return Err(self.error(name, format!("edge `{}` is kept, but one of its ends is deleted", **name)));
                }
                delete.push(edge);
            }
        }
        delete.sort_by_key(|slot| !slot.is_edge);
        Ok(delete)
    }

    fn creations(&mut self, rhs: &RhsSyntax, matched: &[Slot], gone: &[Slot]) -> Result<Vec<Creation>> {
        let made_from: Vec<Slot> = matched.iter().copied().filter(|slot| self.all[slot.index()].is_named()).collect();
        let nodes = rhs.nodes.iter().map(|(name, ty)| (name, ty, None));
        let edges = rhs.edges.iter().map(|(name, (from, ty, to))| (name, ty, Some([from, to])));
        let mut create = Vec::new();
        for (name, type_name, end_names) in nodes.chain(edges) {
            let ty = self.concrete_type(type_name, end_names.is_some())?;
            let end = |name: &Name, direction| {
                let slot = self.located(name, self.surviving(name, gone))?;
                self.check_end(name, slot, self.type_after(slot), ty, direction).map(|()| slot)
            };
            let ends = end_names
                .map(|[from, to]| end(from, Direction::Out).and_then(|from| Ok([from, end(to, Direction::In)?])))
                .transpose()?;
            let slot = self.add(name, Some(ty), ends)?;
            self.scope
                .iter_mut()
                .filter(|variable| variable.slot() == Some(slot))
                .for_each(|variable| variable.binding = Binding::Created(slot, ty));
            create.push(Creation { slot, ty, ends, made_from: made_from.clone() });
        }
        for (name, sources) in rhs.trace.iter() {
            let made = self.slot(name)?;
            let Some(creation) = create.iter_mut().find(|creation| creation.slot == made) else {
                return Err(self.error(name, format!("`{}` is not created here, so it gets no trace link", **name)));
            };
            creation.made_from = sources.iter().map(|source| self.slot(source)).collect::<Result<_>>()?;
        }
        Ok(create)
    }

    fn retyping(&self, name: &Name, type_name: &Name, gone: &[Slot]) -> Result<(Slot, TypeId, Span)> {
        let slot = self.located(name, self.surviving(name, gone))?;
        let ty = self.concrete_type(type_name, slot.is_edge)?;
        if slot.is_edge && !self.all[slot.index()].ty.is_some_and(|old| self.metamodel.same_family(old, ty)) {
            return Err(self
                .error(type_name, "an edge can only become a type with which it has an ancestor in common")
                .hint("delete it, and create another"));
        }
        Ok((slot, ty, type_name.span(self.source)))
    }

    fn concrete_type(&self, name: &Name, is_edge: bool) -> Result<TypeId> {
        let ty =
            self.located(name, if is_edge { self.metamodel.edge_type(name) } else { self.metamodel.node_type(name) })?;
        self.located(
            name,
            if self.metamodel[ty].is_abstract { Err(self.metamodel.abstract_type_error(ty)) } else { Ok(ty) },
        )
    }

    /// A label's type on the right side.
    fn type_after(&self, slot: Slot) -> Option<TypeId> {
        self.retyped.iter().rfind(|&&(retyped, _)| retyped == slot).map(|&(_, ty)| ty).or(self.all[slot.index()].ty)
    }

    fn surviving(&self, name: &str, gone: &[Slot]) -> Result<Slot> {
        match self.find(name)? {
            slot if gone.contains(&slot) => Err(Diagnostic::new(format!("`{name}` is deleted by this rule"))
                .hint("list it under `keep`, or not under `delete`")),
            slot => Ok(slot),
        }
    }

    fn assignable(&self, target: &str, gone: &[Slot]) -> Result<(Slot, AttributeId)> {
        let Some((label, attribute)) = target.split_once('.') else {
            return Err(Diagnostic::new("`set` assigns to attributes").hint("write \"label.attribute\""));
        };
        let slot = self.surviving(label, gone)?;
        let ty = self.type_after(slot).expect("a named label has a type");
        Ok((slot, self.metamodel[ty].attribute(attribute)?.id))
    }
}
