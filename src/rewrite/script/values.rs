//! Between the graph's values and Rhai's.

use rhai::{Array, Dynamic, Map};

use super::host::Access;
use super::{Binding, Dependency, Rows};
use crate::diagnostic::{Diagnostic, Result};
use crate::graph::{Element, Value};
use crate::rewrite::replacement::{Each, Instance, UNBOUND};

const MAX_LIST_DEPTH: usize = 16;

pub(super) fn to_dynamic(value: &Value) -> Dynamic {
    match value {
        Value::Bool(value) => (*value).into(),
        Value::Int(value) => (*value).into(),
        Value::Float(value) => (*value).into(),
        Value::Text(value) => value.clone().into(),
        Value::List(items) => Dynamic::from_array(items.iter().map(to_dynamic).collect()),
        Value::Element(element) => Dynamic::from(*element),
    }
}

pub(super) fn to_value(value: Dynamic) -> Result<Value> {
    nested_value(value, 0)
}

fn nested_value(value: Dynamic, depth: usize) -> Result<Value> {
    let value = value.flatten();
    let scalar = (value.as_int().map(Value::Int))
        .or_else(|_| value.as_bool().map(Value::Bool))
        .or_else(|_| value.as_float().map(Value::Float))
        .or_else(|_| value.as_char().map(|character| Value::Text(character.to_string().into())))
        .or_else(|_| value.as_immutable_string_ref().map(|text| Value::Text(text.clone())));
    scalar.or_else(|kind| match value.try_cast_result::<Array>() {
        Ok(_) if depth == MAX_LIST_DEPTH => {
            Err(Diagnostic::new(format!("stored lists nest at most {MAX_LIST_DEPTH} deep")))
        }
        Ok(items) => items.into_iter().map(|item| nested_value(item, depth + 1)).collect(),
        Err(other) => other.try_cast::<Element>().map(Value::Element).ok_or_else(|| {
            Diagnostic::new(format!("a value of type `{kind}` cannot be stored"))
                .hint("attributes and `vars` hold Booleans, numbers, text, and lists of these or of elements")
        }),
    })
}

pub(super) fn bound(binding: Binding, ids: &[u32], (each, rows): Rows<'_>, access: &mut Access<'_>) -> Dynamic {
    match binding {
        Binding::Label(slot, _) | Binding::Created(slot, _) => Dynamic::from(slot.element(ids)),
        Binding::Rows(index) => table(&each[index], &rows[index]),
        Binding::Param(variable) => match access {
            Access::Read(world, reads) => {
                reads.push(Dependency::Variable(variable));
                to_dynamic(&world.variables[variable])
            }
            Access::Write(world) => to_dynamic(&world.variables[variable]),
        },
    }
}

/// An array with a map for each match, from labels to elements and from inner for-alls to their arrays.
fn table(each: &Each, rows: &[Instance]) -> Dynamic {
    let part = &each.part;
    let row = |row: &Instance| {
        let mut map = Map::new();
        for ((name, slot), &id) in part.names.iter().zip(&part.slots).zip(&row.ids) {
            if name != "_" && id != UNBOUND {
                map.insert(name.into(), Dynamic::from(slot.holding(id)));
            }
        }
        map.extend(
            part.each.iter().zip(&row.rows).map(|(inner, rows)| (inner.name.as_str().into(), table(inner, rows))),
        );
        Dynamic::from_map(map)
    };
    Dynamic::from_array(rows.iter().map(row).collect())
}
