//! What the name of an EMF feature means in a metamodel.

use rustc_hash::FxHashMap;

use crate::diagnostic::{Diagnostic, Result};
use crate::graph::{Attribute, Direction, Metamodel, TypeId};

#[derive(Clone, Copy)]
pub(super) enum Feature<'m> {
    Attribute(&'m Attribute),
    /// A containment or a reference.
    Edge(TypeId),
}

/// The edge types by their names in lower case.
pub(super) struct Features(FxHashMap<String, Vec<TypeId>>);

impl Features {
    pub fn new(metamodel: &Metamodel) -> Self {
        let mut edges = FxHashMap::<_, Vec<_>>::default();
        for (id, ty) in metamodel.types().filter(|(_, ty)| ty.is_edge()) {
            edges.entry(ty.name.to_lowercase()).or_default().push(id);
        }
        Self(edges)
    }

    /// Any letter case will do, but the exact one wins, and then an attribute.
    pub fn find<'m>(&self, metamodel: &'m Metamodel, owner: TypeId, name: &str) -> Result<Feature<'m>> {
        let may_leave = |&edge: &TypeId| {
            metamodel.end_type(edge, Direction::Out).is_none_or(|source| metamodel.is_a(owner, source))
        };
        let name_of = |feature: &Feature<'m>| match *feature {
            Feature::Attribute(attribute) => attribute.name.as_str(),
            Feature::Edge(edge) => metamodel[edge].name.as_str(),
        };
        let attributes = metamodel[owner].attributes.iter().map(Feature::Attribute);
        let edges = self.0.get(&name.to_lowercase()).into_iter().flatten().copied().filter(may_leave);
        let alike =
            attributes.clone().filter(|it| name_of(it).eq_ignore_ascii_case(name)).chain(edges.map(Feature::Edge));
        alike.min_by_key(|feature| name_of(feature) != name).ok_or_else(|| {
            let edges = self.0.values().flatten().copied().filter(may_leave).map(Feature::Edge);
            Diagnostic::new(format!("type `{}` has no attribute or outgoing edge type `{name}`", metamodel[owner].name))
                .suggest(name, attributes.chain(edges).map(|feature| name_of(&feature)))
        })
    }
}
