//! A grammar: an initial action, prioritized rules and a final action, checked and compiled.

use std::sync::Arc;

use super::Conformance;
use super::agenda::Watchers;
use super::control::Control;
use super::rule::Rule;
use super::script::{Helpers, Loading, Sandbox, Script, Vocabulary};
use super::syntax::GrammarSyntax;
use crate::diagnostic::{Diagnostic, Result, Source, Span};
use crate::graph::{Metamodel, TypeId, Value};
use crate::notation::{self, Code, Name};

/// A parsed grammar file, which names the metamodels and helpers that it needs.
pub struct GrammarFile {
    source: Arc<Source>,
    syntax: GrammarSyntax,
}

impl GrammarFile {
    pub fn parse(source: &Arc<Source>) -> Result<Self> {
        Ok(Self { syntax: notation::parse(source, |file: &GrammarSyntax| &file.version)?, source: Arc::clone(source) })
    }

    pub fn name(&self) -> &str {
        &self.syntax.name
    }

    /// The rule set that this one changes.
    pub fn extends(&self) -> Option<(&str, Span)> {
        self.syntax.extends.as_ref().map(|name| (name.as_str(), name.span(&self.source)))
    }

    pub fn metamodels(&self) -> impl Iterator<Item = (&str, Span)> {
        self.syntax.metamodel.iter().map(|name| (name.as_str(), name.span(&self.source)))
    }

    pub fn helpers(&self) -> impl Iterator<Item = (&str, Span)> {
        self.syntax.helpers.iter().map(|name| (name.as_str(), name.span(&self.source)))
    }

    /// Adds this file's entries to those of the files that it extends, or replaces them in place.
    fn merge<'a, T>(
        &self,
        what: &str,
        all: &mut Vec<(String, T)>,
        own: impl Iterator<Item = (&'a Name, T)>,
    ) -> Result<()> {
        let (inherited, mut seen) = (all.len(), rustc_hash::FxHashSet::default());
        for (name, entry) in own {
            if !seen.insert(name.as_str()) {
                return Err(name
                    .span(&self.source)
                    .error(format!("there are two {what} called `{}`", **name))
                    .hint("give one of them another name"));
            }
            match all[..inherited].iter_mut().find(|(known, _)| *known == **name) {
                Some((_, replaced)) => *replaced = entry,
                None => all.push((name.to_string(), entry)),
            }
        }
        Ok(())
    }
}

/// Can be shared between threads and run any number of times.
pub struct Grammar {
    name: String,
    pub(super) sandbox: Sandbox,
    pub(super) conformance: Conformance,
    pub(super) params: Vec<Value>,
    pub(super) variables: Vec<Value>,
    pub(super) must_handle: Vec<TypeId>,
    pub(super) max_steps: Option<u64>,
    pub(super) initial: Option<Script>,
    /// By priority, then in file order.
    pub(super) rules: Vec<Rule>,
    pub(super) control: Option<Control>,
    pub(super) r#final: Option<Script>,
    pub(super) watchers: Watchers,
}

impl std::fmt::Debug for Grammar {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Grammar").field(&self.name).finish()
    }
}

impl Grammar {
    /// `files` are a grammar and those that extend it, each overriding what is before it by name.
    pub fn compile(files: &[GrammarFile], metamodel: &Arc<Metamodel>, helpers: &Helpers) -> Result<Self> {
        Self::load(&files.iter().collect::<Vec<_>>(), metamodel, helpers, Loading::Checked)
    }

    pub(crate) fn load(
        files: &[&GrammarFile],
        metamodel: &Arc<Metamodel>,
        helpers: &Helpers,
        loading: Loading,
    ) -> Result<Self> {
        let (mut params, mut variables, mut sections, mut rules) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut must_handle = Vec::new();
        for file @ GrammarFile { source, syntax } in files {
            file.merge("parameters", &mut params, syntax.params.iter().map(|(name, value)| (name, value.clone())))?;
            file.merge("variables", &mut variables, syntax.vars.iter().map(|(name, value)| (name, value.clone())))?;
            file.merge("sections", &mut sections, syntax.sections.iter().map(|name| (name, ())))?;
            for name in &syntax.without {
                let Some(at) = rules.iter().position(|(known, _)| *known == **name) else {
                    let error = name.span(source).error(format!("there is no rule `{}` to do without", **name));
                    return Err(error.suggest(name, rules.iter().map(|(known, _): &(String, _)| known.as_str())));
                };
                rules.remove(at);
            }
            file.merge("rules", &mut rules, syntax.rules.iter().map(|rule| (&rule.name, (rule, source))))?;
            for name in &syntax.must_handle {
                must_handle.push(metamodel.any_type(name).map_err(|error| error.at(name.span(source)))?);
            }
        }
        let ((param_names, params), (variable_names, mut variables)): ((_, Vec<_>), (_, Vec<_>)) =
            (params.into_iter().unzip(), variables.into_iter().unzip());
        let sections = sections.into_iter().map(|(name, ())| name).collect();
        let sandbox = Sandbox::new(
            metamodel,
            Vocabulary { params: param_names, variables: variable_names, sections },
            helpers,
            loading,
        )?;
        let action = |pick: fn(&GrammarSyntax) -> &Option<Name>| {
            let code =
                files.iter().rev().find_map(|file| Some(Code::quoted(pick(&file.syntax).as_ref()?, &file.source)));
            code.map(|code| sandbox.compile(code, &[])).transpose()
        };

        rules.sort_by_key(|(_, (rule, _))| rule.priority);
        let rules = rules.into_iter().enumerate().map(|(index, (_, (rule, source)))| {
            Rule::compile(rule, index, source, &sandbox, &mut variables)
                .map_err(|error| error.at(rule.name.span(source)))
        });
        let rules = rules.collect::<Result<Vec<_>>>()?;
        let control = files
            .iter()
            .rev()
            .find_map(|file| Some(Control::compile(file.syntax.control.as_ref()?, &rules, &file.source, &sandbox)));
        Ok(Self {
            name: files.last().map_or("", |file| file.name()).to_owned(),
            conformance: Conformance::new(metamodel)?,
            must_handle,
            control: control.transpose()?,
            max_steps: files.iter().rev().find_map(|file| file.syntax.max_steps),
            initial: action(|syntax| &syntax.initial)?,
            r#final: action(|syntax| &syntax.r#final)?,
            watchers: Watchers::new(&rules, metamodel, variables.len()),
            params,
            variables,
            rules,
            sandbox,
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn metamodel(&self) -> &Arc<Metamodel> {
        self.sandbox.metamodel()
    }

    /// In the order in which they are tried.
    pub fn rule_names(&self) -> impl Iterator<Item = &str> {
        self.rules.iter().map(|rule| rule.name.as_str())
    }

    pub(super) fn rule(&self, name: &str) -> Result<&Rule> {
        Rule::named(&self.rules, name)
    }

    /// Where each rule is written, in the same order.
    pub fn rule_spans(&self) -> impl Iterator<Item = &Span> {
        self.rules.iter().map(|rule| &rule.span)
    }

    /// The grammar's own, then those of its rules as `rule.name`.
    pub fn param_names(&self) -> Vec<String> {
        let of_rules =
            self.rules.iter().flat_map(|rule| rule.params.iter().map(|(name, _)| format!("{}.{name}", rule.name)));
        self.sandbox.vocabulary().params.iter().cloned().chain(of_rules).collect()
    }

    /// Those of the grammar's own parameters.
    pub fn param_defaults(&self) -> &[Value] {
        &self.params
    }

    /// The first values of the parameters and of the variables. Each given text is read as the kind of
    /// value that its default is.
    pub(super) fn values_with(&self, given: &[(String, String)]) -> Result<(Vec<Value>, Vec<Value>)> {
        let (mut params, mut variables) = (self.params.clone(), self.variables.clone());
        for (name, text) in given {
            let known = self.param_names();
            let mut values = params.iter_mut().chain(&mut variables[self.sandbox.vocabulary().variables.len()..]);
            let Some(value) = known.iter().position(|known| known == name).and_then(|index| values.nth(index)) else {
                let message = format!("rule set `{}` has no parameter `{name}`", self.name);
                return Err(Diagnostic::new(message).suggest(name, known.iter().map(String::as_str)));
            };
            let read = match value {
                Value::Text(_) => Some(text.as_str().into()),
                Value::Float(_) => text.parse().ok().map(Value::Float),
                _ => ron::from_str::<Value>(text).ok().filter(|read| read.kind_name() == value.kind_name()),
            };
            *value = read.ok_or_else(|| {
                Diagnostic::new(format!("`{text}` is no value for parameter `{name}`"))
                    .hint(format!("it takes a value such as its default, {value}"))
            })?;
        }
        Ok((params, variables))
    }
}
