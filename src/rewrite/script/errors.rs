//! Rhai's errors, as diagnostics that point into the rule file.

use rhai::{EvalAltResult, ParseError, ParseErrorType, Position};

use super::{MAX_CALL_DEPTH, MAX_ITEMS, MAX_OPERATIONS, MAX_STRING_BYTES, MAX_VARIABLES, Sandbox};
use crate::diagnostic::{Diagnostic, Span};
use crate::notation::Code;

pub(super) fn locate(code: &Code, at: Position) -> Span {
    at.line().map_or_else(|| code.span.clone(), |line| code.locate(line, at.position().unwrap_or(1)))
}

pub(super) fn syntax<'a>(error: &ParseError, code: &Code, names: impl Iterator<Item = &'a str>) -> Diagnostic {
    let span = locate(code, error.position());
    match error.err_type() {
        ParseErrorType::VariableUndefined(name) => {
            span.error(format!("unknown label or variable `{name}`")).suggest(name, names)
        }
        other => span.error(format!("syntax error in a script: {other}")),
    }
}

impl Sandbox {
    pub(super) fn runtime_error(&self, mut error: EvalAltResult, code: &Code) -> Diagnostic {
        let span = locate(code, error.take_position());
        let over_limit = |what: String| span.error(format!("this script {what}")).limit();
        match error {
            EvalAltResult::ErrorInFunctionCall(name, _, inner, _) => {
                let helper = self.helpers.iter().find(|((known, _), _)| *known == name).map(|(_, code)| code);
                let helper = helper.or_else(|| self.deferred.file_of(&name)).map(|code| &**code);
                let error = self.runtime_error(*inner, helper.unwrap_or(code));
                let called = format!("called from {span:?}");
                if helper.is_some() && !error.hints().contains(&called) { error.hint(called) } else { error }
            }
            EvalAltResult::ErrorRuntime(thrown, _) => match thrown.try_cast_result::<Diagnostic>() {
                Ok(error) => error.at(span),
                Err(thrown) => span.error(thrown.to_string()),
            },
            EvalAltResult::ErrorTooManyOperations(_) => {
                over_limit(format!("has not ended after {MAX_OPERATIONS} operations"))
            }
            EvalAltResult::ErrorStackOverflow(_) => over_limit(format!("nests calls more than {MAX_CALL_DEPTH} deep")),
            EvalAltResult::ErrorTooManyVariables(_) => over_limit(format!("has more than {MAX_VARIABLES} variables")),
            EvalAltResult::ErrorDataTooLarge(..) => over_limit(format!(
                "makes a value of more than {} MiB of text or {MAX_ITEMS} items",
                MAX_STRING_BYTES >> 20
            )),
            EvalAltResult::ErrorFunctionNotFound(call, _) => {
                span.error(format!("nothing fits the call `{call}`")).hint(
                    "check the number and the types of its arguments; `${value}` in backquotes makes text of anything",
                )
            }
            other => span.error(other.to_string()),
        }
    }
}
