//! Control programs: which rules to try when, where plain priorities are not enough.

use std::sync::Arc;

use super::rule::Rule;
use super::script::{Computed, Sandbox};
use super::syntax::ControlSyntax;
use crate::diagnostic::{Result, Source, Span};
use crate::notation::{Code, Name};

pub(super) enum Control {
    /// One step by these rules, which are in their usual order. It fails if none of them matches.
    Step {
        rules: Vec<usize>,
        arguments: Vec<(usize, Computed)>,
        span: Option<Span>,
    },
    Sequence(Vec<Control>),
    Repeat(Computed, Box<Control>),
    AsLongAsPossible(Box<Control>),
    Try(Box<[Control; 2]>),
}

impl Control {
    pub fn compile(syntax: &ControlSyntax, rules: &[Rule], source: &Arc<Source>, sandbox: &Sandbox) -> Result<Self> {
        let inner = |syntax| Self::compile(syntax, rules, source, sandbox);
        let value = |code| sandbox.computed(Code::quoted(code, source), &[]);
        let rule = |name: &Name| Rule::named(rules, name).map_err(|error| error.at(name.span(source)));
        let step = |names: &[Name], arguments| {
            let mut rules = names.iter().map(|name| Ok(rule(name)?.index)).collect::<Result<Vec<_>>>()?;
            rules.sort_unstable();
            rules.dedup();
            Ok(Self::Step { rules, arguments, span: names.first().map(|name| name.span(source)) })
        };
        match syntax {
            ControlSyntax::Apply(name) => step(std::slice::from_ref(name), Vec::new()),
            ControlSyntax::AnyOf(names) => step(names, Vec::new()),
            ControlSyntax::Call(name, arguments) => {
                let rule = rule(name)?;
                let arguments = arguments.iter().map(|(param, code)| {
                    Ok((rule.param(param).map_err(|error| error.at(param.span(source)))?, value(code)?))
                });
                step(std::slice::from_ref(name), arguments.collect::<Result<_>>()?)
            }
            ControlSyntax::Sequence(parts) if parts.len() == 1 => inner(&parts[0]),
            ControlSyntax::Sequence(parts) => parts.iter().map(inner).collect::<Result<_>>().map(Self::Sequence),
            ControlSyntax::Skip => Ok(Self::Sequence(Vec::new())),
            ControlSyntax::Repeat(times, body) => Ok(Self::Repeat(value(times)?, Box::new(inner(body)?))),
            ControlSyntax::AsLongAsPossible(body) => Ok(Self::AsLongAsPossible(Box::new(inner(body)?))),
            ControlSyntax::Try(first, otherwise) => Ok(Self::Try(Box::new([inner(first)?, inner(otherwise)?]))),
        }
    }

    /// Each use of a rule, and whether it is repeated by itself for as long as it matches.
    pub fn uses(&self) -> Vec<(usize, bool)> {
        match self {
            Self::Step { rules, .. } => rules.iter().map(|&rule| (rule, false)).collect(),
            Self::AsLongAsPossible(body) if matches!(**body, Self::Step { .. }) => {
                body.uses().into_iter().map(|(rule, _)| (rule, true)).collect()
            }
            Self::Repeat(_, body) | Self::AsLongAsPossible(body) => body.uses(),
            Self::Sequence(parts) => parts.iter().flat_map(Self::uses).collect(),
            Self::Try(parts) => parts.iter().flat_map(Self::uses).collect(),
        }
    }
}
