//! Which rules to tell of each kind of change.

use crate::graph::{Metamodel, TypeId};
use crate::rewrite::plan::Guards;
use crate::rewrite::rule::Rule;
use crate::rewrite::trigger::Event;

/// A grammar's triggers, by what sets them off.
pub(in crate::rewrite) struct Watchers {
    /// By type.
    pub(super) added: Vec<Vec<Watcher>>,
    pub(super) removed: Vec<Vec<Watcher>>,
    /// By attribute.
    pub(super) set: Vec<Vec<Watcher>>,
    pub(super) variables: Vec<Vec<Watcher>>,
}

#[derive(Clone, Copy)]
pub(super) struct Watcher {
    pub rule: u32,
    pub anchor: Option<u32>,
    pub guards: Option<Guards>,
    /// For an attribute, the type that the element must have.
    pub only_for: Option<TypeId>,
    /// Which of the changed element, its source and its target the anchor is, and the root if any.
    pub anchor_at: u8,
    pub root_at: Option<u8>,
}

impl Watchers {
    pub fn new(rules: &[Rule], metamodel: &Metamodel, variables: usize) -> Self {
        let by_type = vec![Vec::new(); metamodel.types().count()];
        let (set, variables) = (vec![Vec::new(); metamodel.attributes().count()], vec![Vec::new(); variables]);
        let mut this = Self { added: by_type.clone(), removed: by_type, set, variables };
        let types = |wanted: Option<TypeId>, edges: bool| {
            let fits = move |id, is_edge| wanted.map_or(is_edge == edges, |wanted| metamodel.is_a(id, wanted));
            metamodel.types().filter(move |(id, ty)| fits(*id, ty.is_edge())).map(|(id, _)| id.index())
        };
        for (rule, trigger) in rules.iter().flat_map(|rule| rule.triggers.iter().map(move |trigger| (rule, trigger))) {
            let anchor_at = if let Event::Detached(end) = trigger.event { 1 + end as u8 } else { 0 };
            let root_at = trigger.anchor.map(|anchor| &rule.anchors[anchor]).and_then(|anchor| match anchor.ends {
                Some(ends) => ends.iter().position(|end| end.index() == 0).map(|end| 1 + end as u8),
                None => (anchor.slot.index() == 0).then_some(anchor_at),
            });
            let watcher = Watcher {
                rule: rule.index as u32,
                anchor: trigger.anchor.map(|anchor| anchor as u32),
                guards: trigger.guards,
                only_for: if let Event::Set(ty, _) = trigger.event { ty } else { None },
                anchor_at,
                root_at,
            };
            match trigger.event {
                Event::Added(ty) => types(ty, false).for_each(|ty| this.added[ty].push(watcher)),
                Event::Removed(ty) => types(ty, false).for_each(|ty| this.removed[ty].push(watcher)),
                Event::Detached(_) => types(None, true).for_each(|ty| this.removed[ty].push(watcher)),
                Event::Set(_, attribute) => this.set[attribute.index()].push(watcher),
                Event::Variable(variable) => this.variables[variable].push(watcher),
            }
        }
        this
    }
}
