//! Changes an element's type in place.

use std::sync::Arc;

use super::{EMPTY_LIST, Graph};
use crate::diagnostic::{Diagnostic, Result};
use crate::graph::{Direction, EdgeId, Element, TypeId};

/// An element's type, and where that put its attributes and edge lists.
#[derive(Clone, Copy)]
pub(crate) struct Rows {
    pub ty: TypeId,
    values: u32,
    lists: u32,
}

impl Graph {
    /// Gives an element another type. It keeps its id, its edges, and the attributes that both types have.
    /// An edge must stay in its family of types.
    pub(crate) fn retype(&mut self, element: Element, ty: TypeId) -> Result<Rows> {
        let (metamodel, (old_type, old_values)) = (Arc::clone(&self.metamodel), self.row(element));
        let mut lists = vec![EMPTY_LIST; metamodel[ty].list_count.into()];
        for direction in [Direction::Out, Direction::In] {
            let edges: Vec<EdgeId> = match element {
                Element::Node(node) => self.all_edges_at(node, direction).collect(),
                Element::Edge(edge) => vec![edge],
            };
            for edge in edges {
                let node = self.end(edge, direction);
                let [node_type, edge_type] = [Element::Node(node), edge.into()]
                    .map(|part| if part == element { ty } else { self.type_of(part) });
                let Some(list) = metamodel.list(node_type, metamodel.port(edge_type, direction)) else {
                    let (edge_type, node_type) = (&metamodel[edge_type].name, &metamodel[node_type].name);
                    let message = format!(
                        "after this retyping a `{edge_type}` edge would {} a `{node_type}`, which it may not",
                        direction.verb()
                    );
                    return Err(Diagnostic::new(message));
                };
                lists.get_mut(list).into_iter().for_each(|list| *list = self.lists[self.list_of(edge, direction)]);
            }
        }
        let values = self.new_row(ty, element.as_edge().is_some())?;
        for (column, attribute) in metamodel[ty].attributes.iter().enumerate() {
            let kept = metamodel
                .column(old_type, attribute.id)
                .map(|old| attribute.kind.admit(self.values[old_values + old].clone()));
            kept.into_iter().flatten().for_each(|value| self.values[values as usize + column] = value);
        }
        let rows = Rows { ty, values, lists: self.lists.len() as u32 };
        self.lists.extend(lists);
        Ok(self.swap_rows(element, rows))
    }

    /// Undoes the latest retyping.
    pub(crate) fn restore_type(&mut self, element: Element, rows: Rows) {
        let newest = self.swap_rows(element, rows);
        self.values.truncate(newest.values as usize);
        if element.as_node().is_some() {
            self.lists.truncate(newest.lists as usize);
        }
    }

    fn swap_rows(&mut self, element: Element, rows: Rows) -> Rows {
        use std::mem::replace;
        match element {
            Element::Edge(edge) => {
                let record = &mut self.edges[edge.index()];
                Rows {
                    ty: replace(&mut record.ty, rows.ty),
                    values: replace(&mut record.values, rows.values),
                    lists: 0,
                }
            }
            Element::Node(node) => {
                let record = &mut self.nodes[node.index()];
                self.metamodel[record.ty].ancestors.iter().for_each(|old| self.members[old.index()].remove(node.0));
                self.metamodel[rows.ty].ancestors.iter().for_each(|new| self.members[new.index()].insert(node.0));
                Rows {
                    ty: replace(&mut record.ty, rows.ty),
                    values: replace(&mut record.values, rows.values),
                    lists: replace(&mut record.lists, rows.lists),
                }
            }
        }
    }
}
