//! PlantUML's preprocessor: definitions, variables, procedures, conditions and included files.
//!
//! Whatever a line expands to belongs to that line, so ids and messages stay those of the user's file.

use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::expression::{self, Expression, arguments, is_true, truth, word_length};
use super::line_ids::line_id;
use crate::diagnostic::{Diagnostic, Result, Source, Span};
use crate::formats::Ignored;
use crate::formats::detect::after_keyword;
use crate::formats::xml::sibling_path;

const MAX_DEPTH: usize = 64;
/// In bytes of text handled, beyond the diagram's own.
const MAX_WORK: usize = 16 << 20;
/// After any other word, a `!` is left to the parser: it starts a setting, or a line of a label.
const KEYWORDS: &str = "define definelong enddefinelong undef global local procedure endprocedure function endfunction \
    end return if ifdef ifndef elseif else endif while endwhile foreach endfor include include_once include_many \
    includeurl includesub includedef import log assert dump_memory startsub endsub";
const HINT: &str = "expand the file with `plantuml -preproc`, and check the result";

/// A diagram's body as the parser sees it.
pub(super) struct Expanded {
    body: Span,
    /// None if the body has no directive.
    text: Option<String>,
    /// For each line of the body: where its expansion starts, and its own place.
    lines: Vec<(usize, Range<usize>)>,
    pub ignored: Vec<Ignored>,
}

impl Expanded {
    pub fn text(&self) -> &str {
        self.text.as_deref().unwrap_or_else(|| self.body.text())
    }

    /// The place in the file that a range of `text` came from. It is exact in lines that did not change.
    pub fn span(&self, range: Range<usize>) -> Span {
        let source = &self.body.source;
        let place = |at: usize, is_end: bool| {
            let index = self.lines.partition_point(|&(start, _)| start + usize::from(is_end) <= at);
            let Some((start, own)) = self.lines[..index].last() else { return self.body.range.start + at };
            let line = &source.text()[own.clone()];
            let end = self.lines.get(index).map_or(self.text().len(), |&(next, _)| next);
            match (self.text()[*start..end].strip_suffix('\n') == Some(line), is_end) {
                (true, _) => own.start + (at - start),
                (false, false) => own.end - line.trim_start().len(),
                (false, true) => own.start + line.trim_end().len(),
            }
        };
        source.span(place(range.start, false)..place(range.end, true))
    }
}

pub(super) fn expand(source: &Arc<Source>, body: Range<usize>) -> Result<Expanded> {
    let body = source.span(body);
    let mut expanded = Expanded { body: body.clone(), text: None, lines: Vec::new(), ignored: Vec::new() };
    if !body.text().lines().any(|line| directive(line).is_some()) {
        return Ok(expanded);
    }
    let (macros, variables, included, warnings) = Default::default();
    let (file, work) = (source.name().to_owned(), MAX_WORK + 4 * body.range.len());
    let mut machine = Machine { macros, variables, locals: Vec::new(), included, warnings, file, work, depth: 0 };
    let (mut block, mut offset, mut opening) = (Block::default(), body.range.start, body.clone());
    for line in body.text().split('\n') {
        let span = source.span(offset + (line.len() - line.trim_start().len())..offset + line.len());
        if block.unclosed().is_none() {
            opening = span.clone();
        }
        expanded.lines.push((block.output.len(), offset..offset + line.len()));
        machine.run_line(line, &mut block).map_err(|error| error.at(span.clone()))?;
        expanded.ignored.extend(machine.warnings.drain(..).map(|it| Ignored::new(&line_id(&span), span.clone(), it)));
        offset += line.len() + 1;
    }
    block.close().map_err(|error| error.at(opening))?;
    Ok(Expanded { text: Some(block.output), ..expanded })
}

/// The keyword after a `!`, and the rest. An assignment has no keyword.
fn directive(line: &str) -> Option<(&str, &str)> {
    let text = line.trim().strip_prefix('!')?.trim_start();
    let (word, rest) = text.split_at(word_length(text));
    match word {
        _ if !word.is_empty() && rest.trim_start().starts_with(['=', '?']) => Some(("", text)),
        "unquoted" | "final" => Some(text[word.len()..].trim_start().split_once(' ').unwrap_or((word, rest))),
        _ => KEYWORDS.split(' ').any(|keyword| keyword == word).then(|| (word, rest.trim_start())),
    }
}

struct Macro {
    /// Each with its default. None for a definition that is used without brackets.
    parameters: Option<Vec<(String, Option<String>)>>,
    /// Whether its arguments are text rather than expressions.
    is_unquoted: bool,
    body: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Branch {
    Taken,
    Sought,
    Done,
}

/// The state of a run through one file or one macro's body.
#[derive(Default)]
struct Block {
    output: String,
    conditions: Vec<Branch>,
    defining: Option<(String, Macro)>,
    in_comment: bool,
    has_returned: bool,
}

impl Block {
    fn unclosed(&self) -> Option<&'static str> {
        self.defining.as_ref().map(|_| "definition").or(self.conditions.last().map(|_| "`!if`"))
    }

    fn close(&self) -> Result<()> {
        let Some(what) = self.unclosed().filter(|_| !self.has_returned) else { return Ok(()) };
        Err(Diagnostic::new(format!("this {what} is never closed"))
            .hint("the closers are `!endif`, `!endprocedure`, `!endfunction` and `!enddefinelong`"))
    }
}

struct Machine {
    macros: FxHashMap<String, Rc<Macro>>,
    variables: FxHashMap<String, String>,
    /// Of each macro that is running.
    locals: Vec<FxHashMap<String, String>>,
    included: FxHashSet<PathBuf>,
    warnings: Vec<String>,
    /// The one being read, which `!include` starts from.
    file: String,
    /// What is left.
    work: usize,
    depth: usize,
}

impl Machine {
    /// All recursion and all growth go through here.
    fn limited<T>(&mut self, bytes: usize, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let Some(left) = self.work.checked_sub(bytes + 32).filter(|_| self.depth < MAX_DEPTH) else {
            let message = format!("this expands to more than {} MiB, or more than {MAX_DEPTH} deep", MAX_WORK >> 20);
            return Err(Diagnostic::new(message).hint("look for a macro that uses itself"));
        };
        (self.work, self.depth) = (left, self.depth + 1);
        let result = work(self);
        self.depth -= 1;
        result
    }

    fn run(&mut self, text: &str) -> Result<String> {
        let mut block = Block::default();
        self.limited(text.len(), |machine| text.lines().try_for_each(|line| machine.run_line(line, &mut block)))?;
        block.close().map(|()| block.output)
    }

    fn run_line(&mut self, line: &str, block: &mut Block) -> Result<()> {
        let is_comment = block.in_comment || line.trim_start().starts_with("/'");
        block.in_comment = is_comment && !line.contains("'/");
        let directive = directive(line).filter(|_| !is_comment);
        if let Some((name, mut definition)) = block.defining.take() {
            let ends = |(word, rest): (&str, &str)| {
                ["procedure", "function", "definelong"].iter().any(|it| [word, rest].concat() == ["end", it].concat())
            };
            if directive.is_some_and(ends) {
                self.macros.insert(name, Rc::new(definition));
            } else {
                definition.body.extend([line, "\n"]);
                block.defining = Some((name, definition));
            }
            return Ok(());
        }
        let is_live = !block.has_returned && block.conditions.last().is_none_or(|&branch| branch == Branch::Taken);
        match directive {
            _ if block.has_returned => {}
            Some((word @ ("if" | "ifdef" | "ifndef"), test)) => {
                let branch = if is_live { self.branch(word, test)? } else { Branch::Done };
                block.conditions.push(branch);
            }
            Some((word @ ("elseif" | "else" | "endif"), test)) => match (block.conditions.pop(), word) {
                (None, _) => return Err(Diagnostic::new("there is no open `!if` for this").hint("remove this line")),
                (_, "endif") => {}
                (Some(Branch::Sought), _) => block.conditions.push(self.branch(word, test)?),
                _ => block.conditions.push(Branch::Done),
            },
            _ if !is_live => {}
            Some((word, rest)) => self.obey(word, rest, line.contains("!unquoted"), block)?,
            None if is_comment || line.trim_start().starts_with('\'') => block.output.extend([line, "\n"]),
            None => block.output.extend([&self.substitute(line)?, "\n"]),
        }
        Ok(())
    }

    fn branch(&mut self, word: &str, test: &str) -> Result<Branch> {
        let holds = match word {
            "else" => true,
            "ifdef" | "ifndef" => self.is_defined(test) == (word == "ifdef"),
            _ => is_true(&self.required(test)?),
        };
        Ok(if holds { Branch::Taken } else { Branch::Sought })
    }

    fn obey(&mut self, word: &str, rest: &str, is_unquoted: bool, block: &mut Block) -> Result<()> {
        match word {
            "" | "global" | "local" => self.assign(word, rest)?,
            "define" | "definelong" | "procedure" | "function" => {
                let (name, rest) = rest.split_at(word_length(rest));
                let (parameters, body) = arguments(rest).map_or((None, rest), |(list, body)| (Some(list), body));
                let parameter = |text: &str| match text.split_once('=') {
                    Some((name, default)) => (name.trim().to_owned(), Some(default.trim().to_owned())),
                    None => (text.to_owned(), None),
                };
                let parameters = parameters.map(|list| list.into_iter().map(parameter).collect());
                let is_unquoted = is_unquoted || word.starts_with("define");
                let definition = Macro { parameters, is_unquoted, body: body.trim().to_owned() };
                if word == "define" || !definition.body.is_empty() {
                    self.macros.insert(name.to_owned(), Rc::new(definition));
                } else {
                    block.defining = Some((name.to_owned(), definition));
                }
            }
            "return" if self.locals.is_empty() => {
                return Err(Diagnostic::new("this `!return` is outside any function").hint("remove this line"));
            }
            "return" => (block.output, block.has_returned) = (self.required(rest)?, true),
            "undef" => drop((self.macros.remove(rest), self.variables.remove(rest))),
            "include" | "include_once" | "include_many" => {
                let text = self.include(rest, word == "include_many")?;
                block.output.push_str(&text);
            }
            "includeurl" | "includesub" | "includedef" | "import" => {
                self.warnings.push(format!("`!{word}` is not followed"))
            }
            "log" | "assert" | "dump_memory" | "startsub" | "endsub" => {}
            _ => return Err(Diagnostic::new(format!("the preprocessor's `!{word}` is not supported")).hint(HINT)),
        }
        Ok(())
    }

    fn assign(&mut self, scope: &str, text: &str) -> Result<()> {
        let (name, value) = text.split_once('=').unwrap_or((text, ""));
        let (is_default, name) = (name.ends_with('?'), name.trim_end_matches('?').trim());
        if is_default && self.variable(name).is_some() {
            return Ok(());
        }
        let Some(value) = self.evaluate(value)? else {
            self.warnings.push(format!("the value of `{name}` cannot be worked out, so it is not expanded"));
            return Ok(());
        };
        let is_global = scope == "global" || scope.is_empty() && self.variables.contains_key(name);
        let locals = self.locals.last_mut().filter(|locals| !is_global || locals.contains_key(name));
        locals.unwrap_or(&mut self.variables).insert(name.to_owned(), value);
        Ok(())
    }

    /// Only a file beside the model is read, and of one with `@startuml` only its first diagram.
    fn include(&mut self, reference: &str, may_repeat: bool) -> Result<String> {
        let reference = self.substitute(reference)?;
        let Some(path) = sibling_path(&self.file, reference.trim_matches('"')) else {
            self.warnings.push("the included file is not found, and is left out".to_owned());
            return Ok(String::new());
        };
        if !self.included.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) && !may_repeat {
            return Ok(String::new());
        }
        let source = super::colours::uncoloured(&Source::read(&path)?);
        let start = source.text().lines().position(|line| after_keyword(line, "@start").is_some());
        let lines = source.text().lines().skip(start.map_or(0, |start| start + 1));
        let text: Vec<_> = lines.take_while(|line| after_keyword(line, "@end").is_none()).collect();
        let outer = std::mem::replace(&mut self.file, source.name().to_owned());
        let output = self.run(&text.join("\n")).map_err(|error| error.remark(format!("in {}", source.name())));
        self.file = outer;
        output
    }

    fn variable(&self, name: &str) -> Option<&String> {
        self.locals.last().and_then(|locals| locals.get(name)).or_else(|| self.variables.get(name))
    }

    fn is_defined(&self, name: &str) -> bool {
        self.macros.contains_key(name) || self.variable(name).is_some()
    }

    fn substitute(&mut self, mut rest: &str) -> Result<String> {
        let mut output = String::new();
        while let Some(first) = rest.chars().next() {
            let (word, after) = rest.split_at(word_length(rest).max(first.len_utf8()));
            let takes_arguments =
                word.starts_with('%') || self.macros.get(word).is_some_and(|it| it.parameters.is_some());
            let call = if takes_arguments { self.limited(after.len(), |_| Ok(arguments(after)))? } else { None };
            let expansion = match call {
                Some((arguments, after)) => self.call(word, &arguments)?.map(|value| (value, after)),
                None => self.value_of(word)?.map(|value| (value, after)),
            };
            // `##` glues a macro's argument to its neighbours.
            if expansion.is_some() && output.ends_with("##") {
                output.truncate(output.len() - 2);
            }
            output.push_str(expansion.as_ref().map_or(word, |(value, _)| value));
            rest = expansion.map_or(after, |(_, after)| after.strip_prefix("##").unwrap_or(after));
        }
        Ok(output)
    }

    fn value_of(&mut self, name: &str) -> Result<Option<String>> {
        if let Some(length) = self.variable(name).map(String::len) {
            return self.limited(length, |machine| Ok(machine.variable(name).cloned()));
        }
        // It is taken out while it runs, so that `!define pay pay now` ends.
        let is_constant = self.macros.get(name).is_some_and(|it| it.parameters.is_none());
        let Some((name, constant)) = is_constant.then(|| self.macros.remove_entry(name)).flatten() else {
            return Ok(None);
        };
        let value = self.run(&constant.body);
        self.macros.insert(name, constant);
        Ok(Some(value?.trim_end_matches('\n').to_owned()))
    }

    /// None if there is no such function, or none for these arguments.
    fn call(&mut self, name: &str, arguments: &[&str]) -> Result<Option<String>> {
        let Some(definition) = self.macros.get(name).cloned() else {
            let values =
                arguments.iter().map(|argument| self.evaluate(argument)).collect::<Result<Option<Vec<_>>>>()?;
            return Ok(values.and_then(|values| match (name, values.as_slice()) {
                ("%variable_exists" | "%function_exists", [name]) => Some(truth(self.is_defined(name))),
                _ => expression::built_in(name, &values),
            }));
        };
        let mut locals = FxHashMap::default();
        for (at, (parameter, default)) in definition.parameters.iter().flatten().enumerate() {
            let Some(argument) = arguments.get(at).copied().or(default.as_deref()) else { return Ok(None) };
            let value = match definition.is_unquoted {
                true => self.limited(argument.len(), |machine| machine.substitute(argument.trim_matches('"')))?,
                false => self.required(argument)?,
            };
            locals.insert(parameter.clone(), value);
        }
        self.locals.push(locals);
        let output = self.run(&definition.body);
        self.locals.pop();
        Ok(Some(output?.trim_end_matches('\n').to_owned()))
    }

    fn required(&mut self, text: &str) -> Result<String> {
        self.evaluate(text)?
            .ok_or_else(|| Diagnostic::new(format!("the value of `{}` cannot be worked out", text.trim())).hint(HINT))
    }

    /// None for what is beyond this preprocessor, such as JSON or today's date.
    fn evaluate(&mut self, text: &str) -> Result<Option<String>> {
        self.limited(text.len(), |machine| match expression::parse(text) {
            None => Ok(None),
            Some(Expression::Literal(text)) => Ok(Some(text.to_owned())),
            Some(Expression::Name(name)) => Ok(machine.value_of(name)?.or_else(|| Some(name.to_owned()))),
            Some(Expression::Call(name, arguments)) => machine.call(name, &arguments),
            Some(Expression::Bracketed(inner)) => machine.evaluate(inner),
            Some(Expression::Chain(operands)) => {
                let mut value = Some(String::new());
                for (operator, operand) in operands {
                    let Some((left, right)) = value.zip(machine.evaluate(operand)?) else { return Ok(None) };
                    value = match operator {
                        "" => Some(right),
                        _ => machine.limited(left.len(), |_| Ok(expression::apply(&left, operator, &right)))?,
                    };
                }
                Ok(value)
            }
        })
    }
}
