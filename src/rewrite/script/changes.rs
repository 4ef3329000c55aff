//! The functions by which an action changes the graph's shape.

use rhai::{Array, Dynamic, Module};
use rustc_hash::FxHashMap;

use super::host::{Answer, array, edge, function, node, write};
use crate::diagnostic::{Diagnostic, Result};
use crate::graph::{Direction, EdgeId, Element, NodeId};
use crate::rewrite::world::World;

/// Each of these may make an element of any type.
pub(super) const MAKERS: [&str; 5] = ["add_node", "add_edge", "copy", "reroute", "retype"];

pub(super) fn add_changes(module: &mut Module) {
    let add_node = |ty: &str, from: Option<Element>| {
        write(|world| {
            let made = world.add_node(world.graph.metamodel().node_type(ty)?)?;
            Ok(world.link(made.into(), from))
        })
    };
    function("add_node").set_into_module(module, move |ty: &str| add_node(ty, None));
    function("add_node").set_into_module(module, move |ty: &str, from: Element| add_node(ty, Some(from)));
    function("add_node").set_into_module(module, |ty: &str, parts: Array| {
        let parts: Option<Vec<Element>> = parts.into_iter().map(Dynamic::try_cast).collect();
        write(|world| {
            let parts = parts.ok_or_else(|| Diagnostic::new("a node is made from an array of elements"))?;
            let made = world.add_node(world.graph.metamodel().node_type(ty)?)?;
            Ok(parts.into_iter().fold(made.into(), |made, part| world.link(made, Some(part))))
        })
    });

    let add_edge = |source, ty: &str, target, from: Option<Element>| {
        let (source, target) = (node(source)?, node(target)?);
        write(|world| {
            let made = world.add_edge(source, world.graph.metamodel().edge_type(ty)?, target)?;
            Ok(world.link(made.into(), from))
        })
    };
    function("add_edge")
        .set_into_module(module, move |source: Element, ty: &str, target: Element| add_edge(source, ty, target, None));
    function("add_edge").set_into_module(module, move |source: Element, ty: &str, target: Element, from: Element| {
        add_edge(source, ty, target, Some(from))
    });

    function("copy").set_into_module(module, |original: Element, source: Element, target: Element| {
        let (original, source, target) = (edge(original)?, node(source)?, node(target)?);
        write(|world| copy_edge(world, original, source, target))
    });
    function("reroute").set_into_module(module, |original: Element, source: Element, target: Element| {
        let (original, source, target) = (edge(original)?, node(source)?, node(target)?);
        write(|world| {
            world.remove(original.into());
            copy_edge(world, original, source, target)
        })
    });
    function("copy").set_into_module(module, |originals: Array| -> Answer<Array> {
        let as_node = |item: Dynamic| item.try_cast().and_then(Element::as_node);
        let originals: Option<Vec<NodeId>> = originals.into_iter().map(as_node).collect();
        write(|world| {
            let originals = originals.ok_or_else(|| Diagnostic::new("`copy` needs an array of nodes"))?;
            copy_nodes(world, &originals).map(array)
        })
    });
    function("retype").set_into_module(module, |element: Element, ty: &str| {
        write(|world| {
            let metamodel = world.graph.metamodel();
            let ty = if element.as_edge().is_some() { metamodel.edge_type(ty) } else { metamodel.node_type(ty) }?;
            world.retype(element, ty)
        })
    });
    function("delete").set_into_module(module, |element: Element| {
        write(|world| {
            world.remove(element);
            Ok(())
        })
    });
}

fn copy_edge(world: &mut World, original: EdgeId, source: NodeId, target: NodeId) -> Result<Element> {
    let made = world.add_edge(source, world.graph.type_of(original), target)?;
    fill_in(world, made.into(), original.into())
}

/// With the edges that leave them, which lead to the copy where their target has one.
fn copy_nodes(world: &mut World, originals: &[NodeId]) -> Result<Vec<NodeId>> {
    let mut copies = Vec::new();
    for &original in originals {
        let made = world.add_node(world.graph.type_of(original))?;
        fill_in(world, made.into(), original.into())?;
        copies.push(made);
    }
    let copy_of: FxHashMap<_, _> = originals.iter().zip(&copies).collect();
    let leaving = originals.iter().flat_map(|&node| world.graph.all_edges_at(node, Direction::Out));
    let mut edges: Vec<EdgeId> = leaving.collect();
    edges.sort_unstable();
    for original in edges {
        let [source, target] = [world.graph.source(original), world.graph.target(original)];
        copy_edge(world, original, *copy_of[&source], copy_of.get(&target).map_or(target, |&&copy| copy))?;
    }
    Ok(copies)
}

fn fill_in(world: &mut World, made: Element, original: Element) -> Result<Element> {
    let attributes = world.graph.declaration(original).attributes.iter().map(|attribute| attribute.id);
    for (attribute, value) in attributes.zip(world.graph.values(original).to_vec()).collect::<Vec<_>>() {
        world.set(made, attribute, value)?;
    }
    Ok(world.link(made, Some(original)))
}
