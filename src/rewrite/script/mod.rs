//! Rhai scripts in rules: compiled once, checked against the metamodel, and run in a sandbox.

mod changes;
mod checks;
mod errors;
mod host;
mod native;
mod values;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use rhai::packages::{Package, StandardPackage};
use rhai::{AST, Dynamic, Engine, Module, Scope};
use rustc_hash::FxHashMap;

pub(super) use self::host::Dependency;
use self::host::{Access, with_access};
pub(super) use self::native::{Expression, Operator, Read, Scalar};
use super::pattern::Slot;
use super::replacement::{Each, Instance};
use super::world::World;
use crate::diagnostic::{Diagnostic, Result, Source, Span};
use crate::graph::{Metamodel, TypeId, Value};
use crate::notation::Code;

const MAX_OPERATIONS: u64 = 50_000_000;
const MAX_STRING_BYTES: usize = 16 << 20;
const MAX_ITEMS: usize = 2_000_000;
const MAX_VARIABLES: usize = 200;
const MAX_CALL_DEPTH: usize = 32;
const MAX_EXPRESSION_DEPTH: usize = 64;

static STANDARD_LIBRARY: LazyLock<Arc<Module>> = LazyLock::new(|| StandardPackage::new().as_shared_module());

/// Functions that every script of a grammar can call. Later ones override earlier ones.
#[derive(Clone, Default)]
pub struct Helpers {
    /// A host's own. A condition may call only those whose answer depends on nothing but their arguments.
    pub modules: Vec<Arc<Module>>,
    /// Rhai files.
    pub files: Vec<Arc<Source>>,
}

/// The names that a grammar declares.
#[derive(Clone, Default)]
pub(super) struct Vocabulary {
    pub params: Vec<String>,
    pub variables: Vec<String>,
    pub sections: Vec<String>,
}

/// A name that a rule gives to its scripts.
#[derive(Clone)]
pub(super) struct Variable {
    pub name: String,
    pub binding: Binding,
}

#[derive(Clone, Copy)]
pub(super) enum Binding {
    Label(Slot, Option<TypeId>),
    Created(Slot, TypeId),
    /// The matches of the nth for-all pattern.
    Rows(usize),
    /// A parameter of the rule, which is kept as the nth variable.
    Param(usize),
}

impl Variable {
    pub fn slot(&self) -> Option<Slot> {
        self.label().map(|(slot, _)| slot)
    }

    fn label(&self) -> Option<(Slot, Option<TypeId>)> {
        match self.binding {
            Binding::Label(slot, ty) => Some((slot, ty)),
            Binding::Created(slot, ty) => Some((slot, Some(ty))),
            Binding::Rows(_) | Binding::Param(_) => None,
        }
    }

    pub fn is_created(&self) -> bool {
        matches!(self.binding, Binding::Created(..))
    }
}

/// For-all patterns and their matches.
pub(super) type Rows<'a> = (&'a [Each], &'a [Vec<Instance>]);

pub(super) struct Script {
    ast: AST,
    code: Code,
    /// The variables that it mentions.
    inputs: Vec<(rhai::ImmutableString, Binding)>,
}

impl Script {
    pub fn span(&self) -> Span {
        self.code.span.clone()
    }

    pub fn text(&self) -> &str {
        &self.code.text
    }
}

pub(super) struct Condition {
    pub script: Arc<Script>,
    /// The operands of its `&&` that need no Rhai. Each is tested as soon as its labels are bound.
    pub native: Vec<Expression>,
    pub is_all_native: bool,
}

/// The right-hand value of an attribute.
pub(super) struct Computed {
    pub script: Script,
    native: Option<Expression>,
}

impl Computed {
    pub fn span(&self) -> Span {
        self.script.span()
    }
}

pub(super) struct Sandbox {
    engine: Engine,
    metamodel: Arc<Metamodel>,
    vocabulary: Vocabulary,
    /// The names of the standard and the host functions.
    functions: Vec<rhai::Identifier>,
    /// The file of each helper function, by name and number of parameters.
    helpers: FxHashMap<(String, usize), Arc<Code>>,
    reads_trace_links: AtomicBool,
}

impl Sandbox {
    pub fn new(metamodel: &Arc<Metamodel>, vocabulary: Vocabulary, helpers: &Helpers) -> Result<Self> {
        // Rhai is built without modules and without a clock, so scripts reach no file and no time.
        let mut engine = Engine::new_raw();
        engine
            .register_global_module(Arc::clone(&STANDARD_LIBRARY))
            .register_global_module(host::module(metamodel, &vocabulary).into())
            .disable_symbol("eval")
            .set_strict_variables(true)
            .set_fail_on_invalid_map_property(true)
            .set_max_operations(MAX_OPERATIONS)
            .set_max_string_size(MAX_STRING_BYTES)
            .set_max_array_size(MAX_ITEMS)
            .set_max_map_size(MAX_ITEMS)
            .set_max_variables(MAX_VARIABLES)
            .set_max_call_levels(MAX_CALL_DEPTH)
            .set_max_expr_depths(MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_DEPTH)
            .set_max_strings_interned(0)
            .on_print(|text| eprintln!("{text}"))
            .on_debug(|text, _, _| eprintln!("{text}"));
        helpers.modules.iter().for_each(|module| _ = engine.register_global_module(Arc::clone(module)));
        let mut sandbox = Self {
            functions: engine.collect_fn_metadata(None, |function| Some(function.metadata.name.clone()), true),
            engine,
            metamodel: Arc::clone(metamodel),
            vocabulary,
            helpers: FxHashMap::default(),
            reads_trace_links: AtomicBool::new(false),
        };
        let mut files = Vec::new();
        for source in &helpers.files {
            let code = Arc::new(Code::file(source));
            let ast = sandbox.parse(&code, &[])?;
            if let Some(statement) = ast.statements().first() {
                return Err(errors::locate(&code, statement.position()).error("a helper file holds only functions"));
            }
            sandbox.helpers.extend(
                ast.iter_functions()
                    .map(|function| ((function.name.to_owned(), function.params.len()), Arc::clone(&code))),
            );
            sandbox.engine.register_global_module(Arc::clone(ast.shared_lib()));
            files.push((ast, code));
        }
        files.iter().try_for_each(|(ast, code)| sandbox.check(ast, code, &[]))?;
        Ok(sandbox)
    }

    pub fn metamodel(&self) -> &Arc<Metamodel> {
        &self.metamodel
    }

    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    pub fn reads_trace_links(&self) -> bool {
        self.reads_trace_links.load(Ordering::Relaxed)
    }

    pub fn check_variable_name(&self, name: &str) -> Result<()> {
        let is_free =
            rhai::is_valid_identifier(name) && rhai::is_valid_function_name(name) && !host::GLOBALS.contains(&name);
        is_free.then_some(()).ok_or_else(|| {
            Diagnostic::new(format!("`{name}` cannot be a label"))
                .hint("scripts use labels as variables: take letters, digits and `_`, and no Rhai keyword")
        })
    }

    fn parse(&self, code: &Code, variables: &[Variable]) -> Result<AST> {
        let names = variables.iter().map(|variable| variable.name.as_str()).chain(host::GLOBALS);
        let mut scope = Scope::new();
        names.clone().for_each(|name| _ = scope.push(name, ()));
        if host::TRACE_READERS.iter().any(|reader| mentions(&code.text, reader)) {
            self.reads_trace_links.store(true, Ordering::Relaxed);
        }
        self.engine.compile_with_scope(&scope, &code.text).map_err(|error| errors::syntax(&error, code, names))
    }

    pub fn compile(&self, code: Code, variables: &[Variable]) -> Result<Script> {
        let ast = self.parse(&code, variables)?;
        self.check(&ast, &code, variables)?;
        let mentioned = variables.iter().filter(|variable| mentions(&code.text, &variable.name));
        Ok(Script {
            ast,
            inputs: mentioned.map(|variable| (variable.name.as_str().into(), variable.binding)).collect(),
            code,
        })
    }

    pub fn condition(&self, code: Code, variables: &[Variable]) -> Result<Condition> {
        let script = self.compile(code, variables)?;
        let parts = self.native_conjuncts(&script.ast, variables);
        Ok(Condition {
            is_all_native: parts.iter().all(Option::is_some),
            native: parts.into_iter().flatten().collect(),
            script: Arc::new(script),
        })
    }

    pub fn computed(&self, code: Code, variables: &[Variable]) -> Result<Computed> {
        let script = self.compile(code, variables)?;
        Ok(Computed { native: self.native_whole(&script.ast, variables), script })
    }

    fn evaluate(&self, script: &Script, mut access: Access<'_>, ids: &[u32], rows: Rows<'_>) -> Result<Dynamic> {
        let mut scope = Scope::new();
        for (name, binding) in &script.inputs {
            scope.push_dynamic(name.clone(), values::bound(*binding, ids, rows, &mut access));
        }
        with_access(access, || self.engine.eval_ast_with_scope(&mut scope, &script.ast))
            .map_err(|error| self.runtime_error(*error, &script.code))
    }

    /// Runs a condition in Rhai, and adds what it reads to `reads`.
    pub fn test(&self, script: &Script, world: &World, ids: &[u32], reads: &mut Vec<Dependency>) -> Result<bool> {
        let answer = self.evaluate(script, Access::Read(world, reads), ids, (&[], &[]))?;
        answer.as_bool().map_err(|_| {
            script
                .span()
                .error(format!(
                    "a condition must be true or false, and this is {}",
                    self.engine.map_type_name(answer.type_name())
                ))
                .hint("compare it with something, and put no `;` at the end")
        })
    }

    /// Decides a condition whose labels are all bound.
    pub fn holds(&self, condition: &Condition, world: &World, ids: &[u32]) -> Result<bool> {
        let is_true = |part: &Expression| matches!(part.evaluate(world, ids), Some(Scalar::Bool(true)));
        Ok(condition.is_all_native && condition.native.iter().all(is_true)
            || self.test(&condition.script, world, ids, &mut Vec::new())?)
    }

    /// Adds the value to `values`.
    #[inline(always)]
    pub fn compute(
        &self,
        computed: &Computed,
        world: &World,
        ids: &[u32],
        rows: Rows<'_>,
        values: &mut Vec<Value>,
    ) -> Result<()> {
        match computed.native.as_ref().and_then(|native| native.evaluate(world, ids)) {
            Some(Scalar::Int(value)) => values.push(Value::Int(value)),
            Some(Scalar::Bool(value)) => values.push(Value::Bool(value)),
            Some(Scalar::Text(value)) => values.push(Value::Text(value.clone())),
            None => {
                let value = self.evaluate(&computed.script, Access::Read(world, &mut Vec::new()), ids, rows)?;
                values.push(values::to_value(value).map_err(|error| error.at(computed.span()))?);
            }
        }
        Ok(())
    }

    pub fn act(&self, script: &Script, world: &mut World, ids: &[u32], rows: Rows<'_>) -> Result<()> {
        self.evaluate(script, Access::Write(world), ids, rows).map(drop)
    }
}

fn mentions(text: &str, name: &str) -> bool {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name)
}
