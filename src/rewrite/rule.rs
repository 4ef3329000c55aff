//! A compiled rule, and how it is applied.

use std::sync::Arc;

use super::matcher::{Matcher, Notes, key_of};
use super::pattern::{Label, Labels, Pattern, Slot};
use super::plan::{Check, Demands, Plan, Planner};
use super::replacement::{Instance, Part};
use super::script::{Binding, Sandbox, Script};
use super::syntax::{Dangling, RuleSyntax};
use super::trigger::{Anchor, Trigger, Triggers};
use super::world::World;
use crate::diagnostic::{Diagnostic, Result, Source, Span};
use crate::graph::{Element, Text, TypeId, Value};
use crate::notation::{Code, Name};

pub(super) struct Rule {
    pub name: Text,
    pub span: Span,
    /// Its place in the order in which rules are tried.
    pub index: usize,
    pub priority: i32,
    /// Each with the variable that holds it.
    pub params: Vec<(String, usize)>,
    /// Those of its nested patterns and its right side too.
    pub labels: Vec<Label>,
    pub lhs: Pattern,
    pub demands: Demands,
    /// The left side's labels are the first this many.
    pub lhs_size: usize,
    /// The type of the first label.
    pub root_type: Option<TypeId>,
    /// Plans with the first label bound, and with all of them bound.
    pub from_root: Plan,
    pub recheck: Plan,
    pub anchors: Vec<Anchor>,
    pub triggers: Vec<Trigger>,
    pub body: Part,
    pub once: Option<Vec<Slot>>,
    pub handles: Vec<Slot>,
    pub refuses_dangling: bool,
    pub action: Option<Script>,
}

/// Buffers that one application after another reuses.
#[derive(Default)]
pub(super) struct Scratch {
    values: Vec<Value>,
    doomed: Vec<Element>,
}

impl Rule {
    /// Adds its parameters' defaults to `variables`.
    pub fn compile(
        syntax: &RuleSyntax,
        index: usize,
        source: &Arc<Source>,
        sandbox: &Sandbox,
        variables: &mut Vec<Value>,
    ) -> Result<Self> {
        let metamodel = sandbox.metamodel();
        let span = syntax.name.span(source);
        let mut labels = Labels { source, sandbox, metamodel, all: Vec::new(), scope: Vec::new(), retyped: Vec::new() };
        let mut params = Vec::new();
        for (name, default) in syntax.params.iter() {
            labels.bring_into_scope(name, Binding::Param(variables.len()))?;
            params.push((name.to_string(), variables.len()));
            variables.push(default.clone());
        }
        syntax.lhs.refuse_for_all_fields()?;
        let lhs = labels.pattern(&syntax.lhs)?;
        let slots = |names: &[Name]| names.iter().map(|name| labels.slot(name)).collect::<Result<Vec<_>>>();
        let (once, handles) = (syntax.once.as_deref().map(slots).transpose()?, slots(&syntax.handles)?);
        let body = labels.part(&lhs, &syntax.each, syntax.rhs.as_ref(), &[])?;
        let action = syntax
            .action
            .as_ref()
            .map(|code| sandbox.compile(Code::quoted(code, source), &labels.scope))
            .transpose()?;
        if body.deletes_nodes() && syntax.dangling.is_none() {
            return Err(span
                .error(format!(
                    "rule `{}` deletes a node, so it must say what becomes of that node's other edges",
                    *syntax.name
                ))
                .hint("`dangling: Delete` deletes them too; with `dangling: Refuse` the rule does not match there"));
        }

        let planner = Planner { metamodel, labels: &labels.all };
        let mut demands = planner.demands(&lhs, true);
        let marks = handles.iter().map(|&slot| (vec![slot], Check::Unhandled(slot)));
        demands
            .early
            .splice(0..0, marks.chain(once.iter().map(|slots| (slots.clone(), Check::NotYetApplied(slots.clone())))));
        let refuses = syntax.dangling == Some(Dangling::Refuse);
        demands.last.extend(refuses.then_some(Check::NoDanglingEdge));
        let mut triggers = Triggers::of(&planner, &lhs, &demands);
        if refuses {
            triggers.watch_dangling(&body);
        }
        let Triggers { anchors, triggers, .. } = triggers;
        let lhs_slots = &body.slots[..lhs.labels.len()];
        Ok(Self {
            name: syntax.name.as_str().into(),
            span,
            index,
            priority: syntax.priority,
            params,
            lhs_size: lhs_slots.len(),
            root_type: labels.all.first().and_then(|label| label.ty),
            from_root: planner.plan(&lhs, &demands, &lhs_slots[..lhs_slots.len().min(1)]),
            recheck: planner.plan(&lhs, &demands, lhs_slots),
            anchors,
            triggers,
            body,
            once,
            handles,
            refuses_dangling: refuses,
            action,
            labels: labels.all,
            lhs,
            demands,
        })
    }

    pub fn named<'a>(rules: &'a [Self], name: &str) -> Result<&'a Self> {
        rules.iter().find(|rule| rule.name == name).ok_or_else(|| {
            Diagnostic::new(format!("there is no rule `{name}`"))
                .suggest(name, rules.iter().map(|rule| rule.name.as_str()))
        })
    }

    /// The variable that holds a parameter.
    pub fn param(&self, name: &str) -> Result<usize> {
        self.params.iter().find(|(known, _)| known == name).map(|&(_, variable)| variable).ok_or_else(|| {
            Diagnostic::new(format!("rule `{}` has no parameter `{name}`", self.name))
                .suggest(name, self.params.iter().map(|(known, _)| known.as_str()))
        })
    }

    /// The oldest candidate for the first label whose id is not below `from`. An empty left side has
    /// one candidate, 0.
    #[inline]
    pub fn next_root(&self, world: &World, from: u32) -> Option<u32> {
        match self.lhs_size {
            0 => (from == 0).then_some(0),
            _ => world.graph.first_node_from(from, self.root_type),
        }
    }

    /// Applies the rule to the match in `notes.ids`: replacement first, then action.
    #[inline]
    pub fn apply(
        &self,
        sandbox: &Sandbox,
        world: &mut World,
        notes: &mut Notes,
        scratch: &mut Scratch,
        traced: bool,
    ) -> Result<()> {
        let (body, traced) = (&self.body, traced.then_some(&self.name));
        let Scratch { values, doomed } = scratch;
        let mut rows = Vec::new();
        values.clear();
        doomed.clear();
        if body.each.is_empty() {
            body.compute(sandbox, world, &rows, &notes.ids, values)?;
            body.build(world, &mut notes.ids, &mut values.drain(..), traced)?;
            doomed.extend(body.doomed(&notes.ids));
        } else {
            let mut whole = Instance::new(body, &mut Matcher::new(world, sandbox, self, notes));
            let mut outcome = notes.error.take().map_or(Ok(()), Err);
            whole.visit(body, &mut notes.ids, &mut |part, rows, ids| {
                outcome = outcome.clone().and_then(|()| part.compute(sandbox, world, rows, ids, values));
            });
            let mut values = values.drain(..);
            whole.visit(body, &mut notes.ids, &mut |part, _, ids| {
                outcome = outcome.clone().and_then(|()| part.build(world, ids, &mut values, traced));
                doomed.extend(part.doomed(ids));
            });
            rows = outcome.map(|()| whole.rows)?;
        }
        doomed.iter().for_each(|&element| world.remove(element));
        if let Some(slots) = &self.once {
            world.mark_applied(self.index, &key_of(slots, &notes.ids));
        }
        self.handles.iter().for_each(|slot| world.mark_handled(slot.element(&notes.ids)));
        let Some(action) = &self.action else { return Ok(()) };
        world.acting = traced.cloned();
        sandbox.act(action, world, &notes.ids, (&body.each, &rows))
    }
}
