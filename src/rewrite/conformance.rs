//! Checks a graph against its metamodel's multiplicities and constraints. Its types and attribute
//! kinds need no check: the store admits nothing else.

use std::sync::Arc;

use super::pattern::Slot;
use super::script::{Binding, Condition, Helpers, Loading, Sandbox, Variable, Vocabulary};
use super::world::World;
use crate::diagnostic::Result;
use crate::graph::{Direction, Graph, Metamodel, Multiplicity, TypeId};

pub struct Conformance {
    /// None if there are no constraints.
    sandbox: Option<Sandbox>,
    constraints: Vec<(TypeId, String, Condition)>,
}

impl Conformance {
    pub fn new(metamodel: &Arc<Metamodel>) -> Result<Self> {
        let mut this = Self { sandbox: None, constraints: Vec::new() };
        if metamodel.types().any(|(_, ty)| !ty.constraints.is_empty()) {
            let sandbox = Sandbox::new(metamodel, Vocabulary::default(), &Helpers::default(), Loading::Checked)?;
            for (id, ty) in metamodel.types() {
                let it = [Variable { name: "it".into(), binding: Binding::Label(Slot::first(ty.is_edge()), Some(id)) }];
                for constraint in &ty.constraints {
                    this.constraints.push((
                        id,
                        constraint.message.clone(),
                        sandbox.condition(constraint.code.clone(), &it)?,
                    ));
                }
            }
            this.sandbox = Some(sandbox);
        }
        Ok(this)
    }

    /// Gives the graph back if it conforms. It must have the metamodel that this was made for.
    pub fn admit(&self, graph: Graph) -> Result<Graph> {
        let world = World::new(graph, Vec::new(), Vec::new(), 0, 0);
        self.check(&world).map(|()| world.graph)
    }

    pub(super) fn check(&self, world: &World) -> Result<()> {
        let graph = &world.graph;
        check_multiplicities(graph)?;
        let Some(sandbox) = &self.sandbox else { return Ok(()) };
        for (ty, message, condition) in &self.constraints {
            for element in graph.elements_of(*ty) {
                if !sandbox.holds(condition, world, &[element.split().1])? {
                    return Err(graph
                        .error_at(element, format!("{} breaks a constraint: {message}", graph.describe(element)))
                        .hint(format!("the constraint is at {:?}", condition.script.span())));
                }
            }
        }
        Ok(())
    }
}

fn check_multiplicities(graph: &Graph) -> Result<()> {
    for (id, ty) in graph.metamodel().types() {
        for (end, direction) in ty.ends.iter().flatten().zip([Direction::Out, Direction::In]) {
            if end.multiplicity == Multiplicity::ANY {
                continue;
            }
            for node in graph.nodes().filter(|&node| end.node_type.is_none_or(|ty| graph.is_a(node, ty))) {
                let count = graph.degree(node, id, direction);
                if !end.multiplicity.allows(count) {
                    let side = if direction == Direction::Out { "outgoing" } else { "incoming" };
                    let message = format!(
                        "{} has {count} {side} `{}` edges, and must have {}",
                        graph.describe(node),
                        ty.name,
                        end.multiplicity
                    );
                    return Err(graph.error_at(node, message).hint(format!("the multiplicity is at {:?}", ty.span)));
                }
            }
        }
    }
    Ok(())
}
