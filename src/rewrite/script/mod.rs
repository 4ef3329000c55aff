//! Rhai scripts in rules: compiled once, checked against the metamodel, and run in a sandbox.

mod changes;
mod checks;
mod data;
mod deferred;
mod errors;
mod host;
mod native;
mod values;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, OnceLock};

use rhai::packages::{Package, StandardPackage};
use rhai::{AST, Dynamic, Engine, Module, Scope};
use rustc_hash::FxHashMap;

use self::deferred::Deferred;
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

/// When scripts are parsed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Loading {
    /// At once, and checked for mistakes.
    Checked,
    /// Each when it first runs, and never checked: for files that a test has loaded the other way.
    Trusted,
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
    ast: OnceLock<Result<AST>>,
    code: Code,
    /// The variables that it mentions.
    inputs: Vec<(rhai::ImmutableString, Binding)>,
}

impl Script {
    fn new(code: Code, ast: Option<AST>, variables: &[Variable]) -> Self {
        let mentioned = variables.iter().filter(|variable| mentions(&code.text, &variable.name));
        Self {
            ast: ast.map_or_else(OnceLock::new, |ast| Ok(ast).into()),
            inputs: mentioned.map(|variable| (variable.name.as_str().into(), variable.binding)).collect(),
            code,
        }
    }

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
    loading: Loading,
    /// The names of the standard and the host functions, if scripts are checked.
    functions: Vec<rhai::Identifier>,
    /// The file of each helper function, by name and number of parameters.
    helpers: FxHashMap<(String, usize), Arc<Code>>,
    deferred: Deferred,
    reads_trace_links: AtomicBool,
}

impl Sandbox {
    pub fn new(
        metamodel: &Arc<Metamodel>,
        vocabulary: Vocabulary,
        helpers: &Helpers,
        loading: Loading,
    ) -> Result<Self> {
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
            loading,
            functions: Vec::new(),
            engine,
            metamodel: Arc::clone(metamodel),
            vocabulary,
            helpers: FxHashMap::default(),
            deferred: Deferred::default(),
            reads_trace_links: AtomicBool::new(false),
        };
        let files = helpers.files.iter().map(|source| Arc::new(Code::file(source)));
        match loading {
            Loading::Checked => sandbox.load_helpers(files)?,
            Loading::Trusted => files.for_each(|file| sandbox.defer_helpers(&file)),
        }
        Ok(sandbox)
    }

    fn load_helpers(&mut self, files: impl Iterator<Item = Arc<Code>>) -> Result<()> {
        self.functions = self.engine.collect_fn_metadata(None, |function| Some(function.metadata.name.clone()), true);
        let mut parsed = Vec::new();
        for code in files {
            self.note_trace_readers(&code);
            let ast = self.parse(&code, std::iter::empty())?;
            if let Some(statement) = ast.statements().first() {
                return Err(errors::locate(&code, statement.position()).error("a helper file holds only functions"));
            }
            self.helpers.extend(
                ast.iter_functions()
                    .map(|function| ((function.name.to_owned(), function.params.len()), Arc::clone(&code))),
            );
            self.engine.register_global_module(Arc::clone(ast.shared_lib()));
            parsed.push((ast, code));
        }
        parsed.iter().try_for_each(|(ast, code)| self.check(ast, code, &[]))
    }

    fn defer_helpers(&mut self, file: &Arc<Code>) {
        self.note_trace_readers(file);
        self.helpers.extend(self.deferred.add(file).into_iter().map(|signature| (signature, Arc::clone(file))));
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

    fn note_trace_readers(&self, code: &Code) {
        if host::TRACE_READERS.iter().any(|reader| mentions(&code.text, reader)) {
            self.reads_trace_links.store(true, Ordering::Relaxed);
        }
    }

    fn parse<'a>(&self, code: &Code, variables: impl Iterator<Item = &'a str> + Clone) -> Result<AST> {
        let names = variables.chain(host::GLOBALS);
        let ast = self.engine.compile_with_scope(&scope_of(names.clone()), &code.text);
        ast.map_err(|error| errors::syntax(&error, code, names))
    }

    /// Parses a script at once, and returns it with what `look` sees in it.
    fn inspect<T>(&self, code: Code, variables: &[Variable], look: impl FnOnce(&AST) -> T) -> Result<(Script, T)> {
        self.note_trace_readers(&code);
        let ast = self.parse(&code, variables.iter().map(|variable| variable.name.as_str()))?;
        let (seen, is_checked) = (look(&ast), self.loading == Loading::Checked);
        if is_checked {
            self.check(&ast, &code, variables)?;
        }
        Ok((Script::new(code, is_checked.then_some(ast), variables), seen))
    }

    pub fn compile(&self, code: Code, variables: &[Variable]) -> Result<Script> {
        if self.loading == Loading::Checked {
            return Ok(self.inspect(code, variables, |_| ())?.0);
        }
        self.note_trace_readers(&code);
        Ok(Script::new(code, None, variables))
    }

    pub fn condition(&self, code: Code, variables: &[Variable]) -> Result<Condition> {
        let (script, parts) = self.inspect(code, variables, |ast| self.native_conjuncts(ast, variables))?;
        Ok(Condition {
            is_all_native: parts.iter().all(Option::is_some),
            native: parts.into_iter().flatten().collect(),
            script: Arc::new(script),
        })
    }

    pub fn computed(&self, code: Code, variables: &[Variable]) -> Result<Computed> {
        let (script, native) = self.inspect(code, variables, |ast| self.native_whole(ast, variables))?;
        Ok(Computed { script, native })
    }

    fn runnable<'a>(&self, script: &'a Script) -> Result<&'a AST> {
        let Script { ast, code, inputs } = script;
        let parse = || self.parse(code, inputs.iter().map(|(name, _)| name.as_str()));
        ast.get_or_init(|| self.deferred.link(&self.engine, parse()?, &code.text)).as_ref().map_err(Clone::clone)
    }

    fn evaluate(&self, script: &Script, mut access: Access<'_>, ids: &[u32], rows: Rows<'_>) -> Result<Dynamic> {
        let (ast, mut scope) = (self.runnable(script)?, Scope::new());
        for (name, binding) in &script.inputs {
            scope.push_dynamic(name.clone(), values::bound(*binding, ids, rows, &mut access));
        }
        with_access(access, || self.engine.eval_ast_with_scope(&mut scope, ast))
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

fn scope_of<'a>(names: impl IntoIterator<Item = &'a str>) -> Scope<'static> {
    let mut scope = Scope::new();
    names.into_iter().for_each(|name| _ = scope.push(name, ()));
    scope
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_in_word(c)).filter(|word| !word.is_empty())
}

fn mentions(text: &str, name: &str) -> bool {
    let is_whole = |at: usize| !text[..at].ends_with(is_in_word) && !text[at + name.len()..].starts_with(is_in_word);
    // `contains` is vectorised, and settles most cases.
    text.contains(name) && text.match_indices(name).any(|(at, _)| is_whole(at))
}
