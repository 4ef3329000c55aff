//! The functions by which scripts read guards and assignments.
//!
//! A variable is a node with the attributes `name` and `values`. What is read comes back with each variable
//! named by its attribute `key`, and is empty if the text cannot be read.

use rhai::{Array, Dynamic, Module};

use super::host::{Answer, Dependency, array, function, look};
use crate::data::{self, Update, Variable};
use crate::diagnostic::Diagnostic;
use crate::graph::Element;

#[derive(Default)]
struct Declared {
    nodes: Vec<Element>,
    variables: Vec<Variable>,
    keys: Vec<String>,
}

fn declared(nodes: Array) -> Answer<Declared> {
    let mut declared = Declared::default();
    for node in nodes.into_iter().map(Dynamic::try_cast::<Element>) {
        look(node.map(Dependency::Element), |graph| {
            let node = node.ok_or_else(|| Diagnostic::new("this needs an array of variables"))?;
            let variable = Variable::new(graph.text(node, "name"), graph.text(node, "values"));
            declared.variables.push(variable.map_err(|error| error.at(graph.span(node)))?);
            declared.keys.push(graph.text(node, "key").to_owned());
            declared.nodes.push(node);
            Ok(())
        })?;
    }
    Ok(declared)
}

pub(super) fn add_data(module: &mut Module) {
    function("read_guard").set_into_module(module, |question: &str, label: &str, nodes: Array| -> Answer<String> {
        let Declared { variables, keys, .. } = declared(nodes)?;
        Ok(data::outcome(question, label, &variables).map(|guard| guard.renamed(&keys)).unwrap_or_default())
    });
    function("read_update").set_into_module(module, |text: &str, nodes: Array| -> Answer<String> {
        let Declared { variables, keys, .. } = declared(nodes)?;
        Ok(Update::parse(text, &variables).map(|update| update.renamed(&keys)).unwrap_or_default())
    });
    type Finder = fn(&str, &[Variable]) -> Vec<usize>;
    for (name, find) in [("mentioned_in", data::mentioned as Finder), ("assigned_in", data::assigned)] {
        function(name).set_into_module(module, move |text: &str, nodes: Array| -> Answer<Array> {
            let Declared { nodes, variables, .. } = declared(nodes)?;
            Ok(array(find(text, &variables).into_iter().map(|variable| nodes[variable])))
        });
    }
    function("value_of").set_into_module(module, |node: Element, text: &str| -> Answer<String> {
        let variable = declared(array([node]))?.variables.remove(0);
        let value = if text.is_empty() { Ok(0) } else { variable.value(text) };
        let value = look(None, |graph| value.map_err(|error| error.at(graph.span(node))))?;
        let text = variable.values.text(value);
        Ok(if matches!(variable.values, data::Values::Literals(_)) { format!("\"{text}\"") } else { text })
    });
}
