//! The functions by which scripts see and change the world.

use std::fmt::Write;

use rhai::{Array, Dynamic, EvalAltResult, FuncRegistration, Module, Position};
use scoped_tls_hkt::{ReborrowMut, scoped_thread_local};

use super::Vocabulary;
use super::changes::add_changes;
use super::data::add_data;
use super::values::{to_dynamic, to_value};
use crate::diagnostic::{Diagnostic, Result};
use crate::graph::{Direction, EdgeId, Element, Graph, Metamodel, NodeId, Text, Value};
use crate::rewrite::world::World;
use crate::xml_text;

pub(super) const GLOBALS: [&str; 2] = ["params", "vars"];
pub(super) const TRACE_READERS: [&str; 3] = ["made_from", "made_by", "originals"];

/// Something that a script has read, and that a change can make it answer differently about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::rewrite) enum Dependency {
    /// Its attributes, or whether it is there.
    Element(Element),
    Edges(NodeId),
    Variable(usize),
    /// Which elements there are.
    Population,
}

pub(super) enum Access<'a> {
    Read(&'a World, &'a mut Vec<Dependency>),
    Write(&'a mut World),
}

impl<'a> ReborrowMut<'a> for Access<'_> {
    type Result = Access<'a>;

    fn reborrow_mut(&'a mut self) -> Access<'a> {
        match self {
            Self::Read(world, reads) => Access::Read(world, reads),
            Self::Write(world) => Access::Write(world),
        }
    }
}

// Rhai's functions cannot borrow, so the world is lent to the thread for the length of a script.
scoped_thread_local!(static mut ACCESS: for<'a> Access<'a>);

pub(super) fn with_access<T>(access: Access<'_>, run: impl FnOnce() -> T) -> T {
    ACCESS.set(access, run)
}

pub(super) type Answer<T> = std::result::Result<T, Box<EvalAltResult>>;

fn raise(error: Diagnostic) -> Box<EvalAltResult> {
    EvalAltResult::ErrorRuntime(Dynamic::from(error), Position::NONE).into()
}

fn read<T>(dependency: Option<Dependency>, look: impl FnOnce(&World) -> Result<T>) -> Answer<T> {
    let answer = ACCESS.with(|access| match access {
        Access::Read(world, reads) => {
            reads.extend(dependency);
            look(world)
        }
        Access::Write(world) => look(world),
    });
    answer.map_err(raise)
}

pub(super) fn look<T>(dependency: Option<Dependency>, look: impl FnOnce(&Graph) -> Result<T>) -> Answer<T> {
    read(dependency, |world| look(&world.graph))
}

pub(super) fn write<T>(change: impl FnOnce(&mut World) -> Result<T>) -> Answer<T> {
    let answer = ACCESS.with(|access| match access {
        Access::Read(..) => {
            Err(Diagnostic::new("a condition or a computed value can only read").hint("do this in the rule's `action`"))
        }
        Access::Write(world) => change(world),
    });
    answer.map_err(raise)
}

/// Rhai writes a property back after any method call on it, which a condition must be free to make.
fn assign(
    value: Dynamic,
    current: impl FnOnce(&World) -> Option<&Value>,
    set: impl FnOnce(&mut World, Value) -> Result<()>,
) -> Answer<()> {
    let value = to_value(value).map_err(raise)?;
    if read(None, |world| Ok(current(world) == Some(&value)))? { Ok(()) } else { write(|world| set(world, value)) }
}

pub(super) fn node(element: Element) -> Answer<NodeId> {
    element.as_node().ok_or_else(|| raise(Diagnostic::new("this needs a node, and was given an edge")))
}

pub(super) fn edge(element: Element) -> Answer<EdgeId> {
    element.as_edge().ok_or_else(|| raise(Diagnostic::new("this needs an edge, and was given a node")))
}

pub(super) fn array<T: Into<Element>>(elements: impl IntoIterator<Item = T>) -> Array {
    elements.into_iter().map(|element| Dynamic::from(element.into())).collect()
}

/// Volatile, or Rhai would call a function with constant arguments while it compiles.
pub(super) fn function(name: &str) -> FuncRegistration {
    FuncRegistration::new(name).with_volatility(true)
}

fn getter(name: &str) -> FuncRegistration {
    FuncRegistration::new_getter(name).with_volatility(true)
}

/// Pure in Rhai's sense: the handle does not change, so it may be a constant.
fn setter(name: &str) -> FuncRegistration {
    FuncRegistration::new_setter(name).with_volatility(true).with_purity(true)
}

#[derive(Clone)]
struct Params;

#[derive(Clone)]
struct Vars;

pub(super) fn module(metamodel: &Metamodel, vocabulary: &Vocabulary) -> Module {
    let mut module = Module::new();
    module.set_custom_type::<Element>("element").set_custom_type::<Params>("params").set_custom_type::<Vars>("vars");
    add_properties(&mut module, metamodel);
    add_globals(&mut module, vocabulary);
    add_navigation(&mut module);
    add_changes(&mut module);
    add_emitting(&mut module, &vocabulary.sections);
    add_text(&mut module);
    add_data(&mut module);
    // The standard `sleep` would escape the limit on operations.
    let no_sleep = || -> Answer<()> { Err(raise(Diagnostic::new("scripts cannot sleep"))) };
    function("sleep").set_into_module(&mut module, move |_: i64| no_sleep());
    function("sleep").set_into_module(&mut module, move |_: f64| no_sleep());
    module
}

fn add_properties(module: &mut Module, metamodel: &Metamodel) {
    for (id, name) in metamodel.attributes() {
        getter(name).set_into_module(module, move |&mut element: &mut Element| {
            look(Some(Dependency::Element(element)), |graph| match graph.value(element, id) {
                Some(value) => Ok(to_dynamic(value)),
                None => {
                    graph.declaration(element).attribute(graph.metamodel().attribute_name(id)).map(|_| Dynamic::UNIT)
                }
            })
        });
        setter(name).set_into_module(module, move |&mut element: &mut Element, value: Dynamic| {
            assign(value, |world| world.graph.value(element, id), |world, value| world.set(element, id, value))
        });
    }
    getter("index").set_into_module(module, |element: &mut Element| i64::from(element.split().1));
    getter("type").set_into_module(module, |&mut element: &mut Element| {
        look(Some(Dependency::Element(element)), |graph| Ok(graph.declaration(element).name.clone()))
    });
    getter("noun").set_into_module(module, |&mut element: &mut Element| {
        look(Some(Dependency::Element(element)), |graph| Ok(graph.declaration(element).noun.clone()))
    });
    for (name, end) in [("source", Direction::Out), ("target", Direction::In)] {
        getter(name).set_into_module(module, move |&mut element: &mut Element| {
            edge(element).and_then(|edge| look(None, |graph| Ok(Element::Node(graph.end(edge, end)))))
        });
    }
    // A title may come from any neighbour's name, which is more than a condition can be woken for.
    getter("title").set_into_module(module, |&mut element: &mut Element| {
        write(|world| Ok(world.graph.title(element)))
            .map_err(|_| raise(Diagnostic::new("only an action can read `title`")))
    });
    for name in ["to_string", "to_debug"] {
        function(name).set_into_module(module, |element: &mut Element| element.to_string());
    }
    function("==").set_into_module(module, |a: Element, b: Element| a == b);
    function("!=").set_into_module(module, |a: Element, b: Element| a != b);
}

fn add_globals(module: &mut Module, vocabulary: &Vocabulary) {
    module.set_var(GLOBALS[0], Params).set_var(GLOBALS[1], Vars);
    for (index, name) in vocabulary.params.iter().enumerate() {
        getter(name)
            .set_into_module(module, move |_: &mut Params| read(None, |world| Ok(to_dynamic(&world.params[index]))));
    }
    for (index, name) in vocabulary.variables.iter().enumerate() {
        getter(name).set_into_module(module, move |_: &mut Vars| {
            read(Some(Dependency::Variable(index)), |world| Ok(to_dynamic(&world.variables[index])))
        });
        setter(name).set_into_module(module, move |_: &mut Vars, value: Dynamic| {
            assign(
                value,
                |world| world.variables.get(index),
                |world, value| {
                    world.set_variable(index, value);
                    Ok(())
                },
            )
        });
    }
}

fn add_navigation(module: &mut Module) {
    for (edges, degree, direction) in
        [("outgoing", "out_degree", Direction::Out), ("incoming", "in_degree", Direction::In)]
    {
        function(edges).set_into_module(module, move |at: Element, ty: &str| {
            let at = node(at)?;
            look(Some(Dependency::Edges(at)), |graph| {
                Ok(array(graph.edges_at(at, graph.metamodel().edge_type(ty)?, direction)))
            })
        });
        function(degree).set_into_module(module, move |at: Element, ty: &str| {
            let at = node(at)?;
            look(Some(Dependency::Edges(at)), |graph| {
                Ok(graph.degree(at, graph.metamodel().edge_type(ty)?, direction) as i64)
            })
        });
    }
    function("is_a").set_into_module(module, |element: Element, ty: &str| {
        look(Some(Dependency::Element(element)), |graph| Ok(graph.is_a(element, graph.metamodel().any_type(ty)?)))
    });
    function("is_edge").set_into_module(module, |element: Element| element.as_edge().is_some());
    function("is_deleted").set_into_module(module, |element: Element| {
        look(Some(Dependency::Element(element)), |graph| Ok(!graph.contains(element)))
    });
    function("elements").set_into_module(module, |ty: &str| {
        look(Some(Dependency::Population), |graph| Ok(array(graph.elements_of(graph.metamodel().any_type(ty)?))))
    });
    function("count").set_into_module(module, |ty: &str| {
        look(
            Some(Dependency::Population),
            |graph| Ok(graph.elements_of(graph.metamodel().any_type(ty)?).count() as i64),
        )
    });
    let [made_from, made_by, originals] = TRACE_READERS.map(function);
    made_from.set_into_module(module, |element: Element| {
        look(None, |graph| Ok(array(graph.trace_links(element).iter().map(|link| link.from))))
    });
    made_by.set_into_module(module, |element: Element| {
        look(None, |graph| Ok(graph.trace_links(element).first().map_or_else(Text::new, |link| link.rule.clone())))
    });
    originals.set_into_module(module, |element: Element| look(None, |graph| Ok(array(graph.originals(element)))));
}

fn add_emitting(module: &mut Module, sections: &[String]) {
    function("fail").set_into_module(module, |element: Element, message: &str| -> Answer<()> {
        look(None, |graph| Err(graph.error_at(element, message)))
    });
    for (name, ending) in [("emit", "\n"), ("write", "")] {
        let sections = sections.to_vec();
        let emit = move |section: Option<&str>, source: Option<Element>, text: &str| {
            let unknown = |name| {
                Diagnostic::new(format!("unknown section `{name}`")).suggest(name, sections.iter().map(String::as_str))
            };
            let index = section
                .map_or(Ok(0), |name| sections.iter().position(|known| known == name).ok_or_else(|| unknown(name)));
            write(|world| world.emit(index?, source, [text, ending]))
        };
        let [plain, sourced, placed, both] = [(); 4].map(|()| emit.clone());
        function(name).set_into_module(module, move |text: &str| plain(None, None, text));
        function(name).set_into_module(module, move |source: Element, text: &str| sourced(None, Some(source), text));
        function(name).set_into_module(module, move |section: &str, text: &str| placed(Some(section), None, text));
        function(name).set_into_module(module, move |section: &str, source: Element, text: &str| {
            both(Some(section), Some(source), text)
        });
    }
}

fn add_text(module: &mut Module) {
    function("unique").set_into_module(module, |wanted: Text| write(|world| world.unique(wanted)));
    function("identifier").set_into_module(module, |text: &str| {
        let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        words.collect::<Vec<_>>().join("_")
    });
    function("xml").set_into_module(module, |text: &str| xml_text::value(text));
    function("join").set_into_module(module, |items: &mut Array, separator: &str| {
        if separator.len().saturating_mul(items.len()) > super::MAX_STRING_BYTES {
            return Err(Box::new(EvalAltResult::ErrorDataTooLarge("Length of string".into(), Position::NONE)));
        }
        let mut text = String::new();
        for (index, item) in items.iter().enumerate() {
            let _infallible = write!(text, "{}{item}", if index == 0 { "" } else { separator });
        }
        Ok(text)
    });
}
