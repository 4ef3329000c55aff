//! Parses agent definitions and resolves their names.

use std::sync::Arc;

use pest::Parser;
use pest::error::InputLocation;
use pest::iterators::Pair;
use rustc_hash::FxHashMap;

use super::{Definition, Marks, Name, Prefix, Process, Program, Site};
use crate::diagnostic::{Diagnostic, Result, Source};

const MAX_NESTING: usize = 100;

#[derive(pest_derive::Parser)]
#[grammar = "../grammars/mwb.pest"]
struct Mwb;

type Token<'a> = Pair<'a, Rule>;
type Tokens<'a> = std::iter::Peekable<pest::iterators::Pairs<'a, Rule>>;

impl Program {
    pub fn parse(source: &Arc<Source>) -> Result<Self> {
        check_nesting(source)?;
        let file = Mwb::parse(Rule::file, source.text()).map_err(|error| {
            let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
            source.span(at..at + 1).error("this is not MWB's syntax for an agent").hint(error.variant.message())
        })?;
        let definitions = || file.clone().filter(|token| token.as_rule() == Rule::definition);
        let mut resolver = Resolver {
            source,
            agents: FxHashMap::default(),
            names: FxHashMap::default(),
            shadowed: Vec::new(),
            name_count: 0,
        };
        for (index, definition) in definitions().enumerate() {
            let mut tokens = definition.into_inner().peekable();
            let name = tokens.next().expect("a definition has a name");
            if resolver.agents.insert(name.as_str(), (index, names(&mut tokens).count())).is_some() {
                return Err(resolver.error(name.as_str(), format!("agent `{}` is defined twice", name.as_str())));
            }
        }
        Ok(Self {
            definitions: definitions().map(|token| resolver.definition(token)).collect::<Result<_>>()?,
            source: Arc::clone(source),
        })
    }
}

/// pest and the walks below recurse once for each bracket.
fn check_nesting(source: &Arc<Source>) -> Result<()> {
    let (mut depth, mut in_comment) = (0usize, false);
    for (at, pair) in source.text().as_bytes().windows(2).enumerate() {
        match pair {
            b"(*" => in_comment = true,
            b"*)" if in_comment => (in_comment, depth) = (false, depth + 1),
            [b'(', _] if !in_comment => depth += 1,
            [b')', _] if !in_comment => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_NESTING {
            return Err(source.span(at..at + 1).error(format!("brackets nest more than {MAX_NESTING} deep")));
        }
    }
    Ok(())
}

/// The list of names that comes next, if one does.
fn names<'a>(tokens: &mut Tokens<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    let list = tokens.next_if(|token| token.as_rule() == Rule::names);
    list.into_iter().flat_map(|list| list.as_str().split(',')).map(str::trim_ascii)
}

struct Resolver<'a> {
    source: &'a Arc<Source>,
    /// Each agent's place and number of parameters.
    agents: FxHashMap<&'a str, (usize, usize)>,
    names: FxHashMap<&'a str, Name>,
    /// The names bound so far, with what each meant before.
    shadowed: Vec<(&'a str, Option<Name>)>,
    name_count: Name,
}

impl<'a> Resolver<'a> {
    /// `text` is a slice of the source.
    fn site(&self, text: &str) -> Site {
        text.as_ptr().addr() - self.source.text().as_ptr().addr()
    }

    fn error(&self, text: &str, message: impl Into<String>) -> Diagnostic {
        self.source.span(self.site(text)..self.site(text) + text.len()).error(message)
    }

    fn bind(&mut self, name: &'a str) -> Name {
        self.shadowed.push((name, self.names.insert(name, self.name_count)));
        self.name_count += 1;
        self.name_count - 1
    }

    fn unbind_to(&mut self, count: usize) {
        for (name, before) in self.shadowed.drain(count..).rev() {
            match before {
                Some(before) => self.names.insert(name, before),
                None => self.names.remove(name),
            };
        }
    }

    fn name(&self, name: &str) -> Result<Name> {
        self.names.get(name).copied().ok_or_else(|| {
            self.error(name, format!("the name `{name}` is free here")).hint("make it a parameter, or restrict it")
        })
    }

    fn definition(&mut self, token: Token<'a>) -> Result<Definition> {
        let mut tokens = token.into_inner().peekable();
        let name = tokens.next().expect("a definition has a name").as_str();
        self.name_count = 0;
        let arity = names(&mut tokens).map(|parameter| self.bind(parameter)).count();
        let body = self.sum(&mut tokens, true)?;
        self.unbind_to(0);
        let mut marks = Marks::default();
        for word in tokens.flat_map(Pair::into_inner) {
            if word.as_rule() == Rule::word {
                let agent = self.agents.get(word.as_str()).map(|&(agent, _)| agent);
                marks.yields_to.push(agent.ok_or_else(|| self.error(word.as_str(), "there is no such agent"))?);
                continue;
            }
            *match word.as_str() {
                "rest" => &mut marks.rest,
                "end" => &mut marks.end,
                "keeps" => &mut marks.keeps,
                "bookkeeping" => &mut marks.bookkeeping,
                "buffer" => &mut marks.buffer,
                "watched" => &mut marks.watched,
                "atomic" => &mut marks.atomic,
                "limit" => &mut marks.limit,
                _ => &mut marks.must_stop,
            } = true;
        }
        Ok(Definition {
            name: name.to_owned(),
            site: self.site(name),
            arity,
            name_count: self.name_count as usize,
            body,
            marks,
        })
    }

    fn sum(&mut self, tokens: &mut Tokens<'a>, before_step: bool) -> Result<Process> {
        Self::separated(tokens, Rule::plus, Process::Sum, &mut |tokens| {
            Self::separated(tokens, Rule::bar, Process::Parallel, &mut |tokens| self.chain(tokens, before_step))
        })
    }

    fn separated(
        tokens: &mut Tokens<'a>,
        by: Rule,
        join: fn(Vec<Process>) -> Process,
        part: &mut impl FnMut(&mut Tokens<'a>) -> Result<Process>,
    ) -> Result<Process> {
        let first = part(tokens)?;
        if tokens.peek().is_none_or(|token| token.as_rule() != by) {
            return Ok(first);
        }
        let mut parts = vec![first];
        while tokens.next_if(|token| token.as_rule() == by).is_some() {
            parts.push(part(tokens)?);
        }
        Ok(join(parts))
    }

    fn chain(&mut self, tokens: &mut Tokens<'a>, mut before_step: bool) -> Result<Process> {
        let (outer, mut prefixes) = (self.shadowed.len(), Vec::new());
        let then = loop {
            let token = tokens.next().expect("a chain ends in a process");
            let (text, rule, objects) = (token.as_str(), token.as_rule(), names(tokens));
            let is_last =
                tokens.peek().is_none_or(|next| matches!(next.as_rule(), Rule::plus | Rule::bar | Rule::mark));
            let prefix = match (rule, is_last) {
                (Rule::nil, true) => break Process::Nil,
                (Rule::group, true) => break self.sum(&mut token.into_inner().peekable(), before_step)?,
                (Rule::word, true) => break self.call(text, objects)?,
                (Rule::word, false) if text == "t" => Prefix::Silent { is_step: std::mem::take(&mut before_step) },
                (Rule::word, false) => {
                    Prefix::Input { channel: self.name(text)?, binds: objects.map(|name| self.bind(name)).collect() }
                }
                (Rule::sent, false) => Prefix::Output {
                    channel: self.name(&text[1..])?,
                    sends: objects.map(|name| self.name(name)).collect::<Result<_>>()?,
                },
                (Rule::sent, true) => {
                    return Err(self.error(text, "an output needs a continuation").hint(format!("write `{text}.0`")));
                }
                (Rule::nil | Rule::group, false) => {
                    return Err(self.error(text, "only an input, an output or `t` can stand before a dot"));
                }
                _ => {
                    self.binder(token, &mut prefixes)?;
                    continue;
                }
            };
            prefixes.push((prefix, self.site(text)));
        };
        self.unbind_to(outer);
        Ok(if prefixes.is_empty() { then } else { Process::Chain { prefixes, then: Box::new(then) } })
    }

    fn binder(&mut self, token: Token<'a>, prefixes: &mut Vec<(Prefix, Site)>) -> Result<()> {
        let (rule, mut tokens) = (token.as_rule(), token.into_inner().peekable());
        for name in names(&mut tokens) {
            let prefix = match rule {
                Rule::restriction => Prefix::Restriction(self.bind(name)),
                Rule::abstraction => Prefix::Abstraction(self.bind(name)),
                _ => Prefix::Concretion(self.name(name)?),
            };
            prefixes.push((prefix, self.site(name)));
        }
        while let Some((left, right)) = tokens.next().zip(tokens.next()) {
            prefixes
                .push((Prefix::Match(self.name(left.as_str())?, self.name(right.as_str())?), self.site(left.as_str())));
        }
        Ok(())
    }

    fn call(&self, name: &str, arguments: impl Iterator<Item = &'a str>) -> Result<Process> {
        let Some(&(agent, arity)) = self.agents.get(name) else {
            return Err(self
                .error(name, format!("no agent is called `{name}`"))
                .suggest(name, self.agents.keys().copied()));
        };
        let arguments = arguments.map(|name| self.name(name)).collect::<Result<Vec<_>>>()?;
        if arguments.len() != arity {
            return Err(
                self.error(name, format!("agent `{name}` takes {arity} names, and is given {}", arguments.len()))
            );
        }
        Ok(Process::Call { agent, arguments, site: self.site(name) })
    }
}
