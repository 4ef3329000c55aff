//! Parses agents and resolves their names.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Definition, Local, Marks, Prefix, Process, Program, Rule, Script, Site, Token, Tokens, names};
use crate::diagnostic::{Result, Source};

impl Program {
    /// Reads a text of definitions alone, as a route writes it.
    pub fn parse(source: &Arc<Source>) -> Result<Self> {
        let mut program = Self::default();
        let script = Script::new(source, program.add_source(source))?;
        let mut resolver = Resolver::new(&mut program, &script);
        for token in script.parse(Rule::file, &script.text)?.filter(|token| token.as_rule() == Rule::definition) {
            if let Some(name) = resolver.define(token)? {
                return Err(script.error(name, format!("agent `{name}` is defined twice")));
            }
        }
        Ok(program)
    }
}

pub(super) struct Resolver<'a> {
    program: &'a mut Program,
    script: &'a Script,
    scope: FxHashMap<&'a str, Local>,
    /// The names bound so far, with what each meant before.
    shadowed: Vec<(&'a str, Option<Local>)>,
    names: Vec<Site>,
    /// None in a definition, which may have no free name.
    free: Option<Vec<Local>>,
}

impl<'a> Resolver<'a> {
    pub fn new(program: &'a mut Program, script: &'a Script) -> Self {
        Self { program, script, scope: FxHashMap::default(), shadowed: Vec::new(), names: Vec::new(), free: None }
    }

    /// Returns the agent's name if it replaces another.
    pub fn define(&mut self, token: Token<'a>) -> Result<Option<&'a str>> {
        let (text, mut tokens) = (token.as_str().trim_end(), token.into_inner().peekable());
        let name = tokens.next().expect("a definition has a name").as_str();
        let mut parameters = self.binds(names(&mut tokens)).len();
        let _equals = tokens.next();
        let mut body = self.sum(&mut tokens, true)?;
        // `agent P = (\a,b)Q` is another way to write `agent P(a,b) = Q`.
        if let Process::Chain { prefixes, then } = &mut body {
            let leading = prefixes.iter().take_while(|(prefix, _)| matches!(prefix, Prefix::Abstraction(_))).count();
            parameters += prefixes.drain(..leading).count();
            if prefixes.is_empty() {
                body = std::mem::take(then);
            }
        }
        self.unbind_to(0);
        let (marks, place) = (self.marks(tokens), self.program.place_of(name));
        let definition = Definition { parameters, marks, ..self.definition(text, body) };
        let old = &mut self.program.definitions[place];
        let old = std::mem::replace(old, Definition { name: Arc::clone(&old.name), ..definition });
        Ok(old.is_defined.then_some(name))
    }

    /// The agent of a command, as a definition with no name.
    pub fn agent(mut self, token: Token<'a>) -> Result<Definition> {
        self.free = Some(Vec::new());
        let (text, body) = (token.as_str().trim_end(), self.sum(&mut token.into_inner().peekable(), true)?);
        Ok(self.definition(text, body))
    }

    fn definition(&mut self, text: &str, body: Process) -> Definition {
        let (start, free) = (self.script.site(text), self.free.take().unwrap_or_default());
        let names = std::mem::take(&mut self.names);
        Definition { is_defined: true, text: start..start + text.len(), names, free, body, ..Definition::default() }
    }

    fn marks(&mut self, tokens: Tokens<'a>) -> Marks {
        let mut marks = Marks::default();
        for word in tokens.flat_map(Token::into_inner) {
            match word.as_rule() {
                Rule::word => marks.yields_to.push(self.program.place_of(word.as_str())),
                _ => marks.flag(word.as_str()).into_iter().for_each(|flag| *flag = true),
            }
        }
        marks
    }

    fn add_name(&mut self, name: &'a str) -> (Local, Option<Local>) {
        let local = self.names.len() as Local;
        self.names.push(self.script.site(name));
        (local, self.scope.insert(name, local))
    }

    fn bind(&mut self, name: &'a str) -> Local {
        let (local, before) = self.add_name(name);
        self.shadowed.push((name, before));
        local
    }

    /// As in MWB, the last of a repeated name hides the others.
    fn binds(&mut self, names: impl Iterator<Item = &'a str>) -> Vec<Local> {
        names.map(|name| self.bind(name)).collect()
    }

    fn unbind_to(&mut self, count: usize) {
        for (name, before) in self.shadowed.drain(count..).rev() {
            match before {
                Some(before) => self.scope.insert(name, before),
                None => self.scope.remove(name),
            };
        }
    }

    fn name(&mut self, name: &'a str) -> Result<Local> {
        if let Some(&local) = self.scope.get(name) {
            return Ok(local);
        }
        let (local, _) = self.add_name(name);
        let refuse = || {
            let error = self.script.error(name, format!("the name `{name}` is free here"));
            error.hint(format!("make it a parameter, or restrict it with `(^{name})`"))
        };
        self.free.as_mut().ok_or_else(refuse)?.push(local);
        Ok(local)
    }

    fn uses(&mut self, names: impl Iterator<Item = &'a str>) -> Result<Vec<Local>> {
        names.map(|name| self.name(name)).collect()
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
            let ends_chain =
                |next: &Token<'_>| matches!(next.as_rule(), Rule::plus | Rule::bar | Rule::mark | Rule::close);
            let is_last = tokens.peek().is_none_or(ends_chain);
            let prefix = match (rule, is_last) {
                (Rule::nil, true) => break Process::Nil,
                (Rule::group, true) => {
                    let process = self.sum(&mut token.into_inner().peekable(), before_step)?;
                    let (arguments, site) = (self.uses(objects)?, self.script.site(text));
                    break if arguments.is_empty() {
                        process
                    } else {
                        Process::Apply { process: process.into(), arguments, site }
                    };
                }
                (Rule::word, true) if text != "t" => {
                    let (arguments, site) = (self.uses(objects)?, self.script.site(text));
                    break Process::Call { agent: self.program.place_of(text), arguments, site };
                }
                (Rule::word, false) => self.input(text, objects, &mut before_step)?,
                (Rule::sent, false) => {
                    Prefix::Output { channel: self.name(text[1..].trim_start())?, sends: self.uses(objects)? }
                }
                (Rule::sent | Rule::word, true) => {
                    return Err(self.script.error(text, "a prefix needs a continuation").hint("add `.0`"));
                }
                (Rule::nil | Rule::group, false) => {
                    return Err(self.script.error(text, "only an input, an output or `t` can stand before a dot"));
                }
                _ => {
                    self.binder(token, &mut prefixes)?;
                    continue;
                }
            };
            prefixes.push((prefix, self.script.site(text)));
        };
        self.unbind_to(outer);
        Ok(if prefixes.is_empty() { then } else { Process::Chain { prefixes, then: Box::new(then) } })
    }

    /// Or `t`.
    fn input(
        &mut self,
        word: &'a str,
        objects: impl Iterator<Item = &'a str>,
        before_step: &mut bool,
    ) -> Result<Prefix> {
        let refuse = |message: &str, hint: &str| Err(self.script.error(word, message).hint(hint));
        match (word, self.script.after(word)) {
            ("t", Some('.')) => Ok(Prefix::Silent { is_step: std::mem::take(before_step) }),
            ("t", _) => refuse("`t` is the silent step, and carries no names", "give the channel another name"),
            (_, Some('<')) => {
                refuse("this is neither an input nor an output", "write `a(x).P` to receive, or `'a<x>.P` to send")
            }
            _ if word.starts_with(char::is_uppercase) => refuse(
                "only an input, an output or `t` can stand before a dot",
                "a channel's name begins in lower case",
            ),
            _ => Ok(Prefix::Input { channel: self.name(word)?, binds: self.binds(objects) }),
        }
    }

    fn binder(&mut self, token: Token<'a>, prefixes: &mut Vec<(Prefix, Site)>) -> Result<()> {
        let (rule, mut tokens) = (token.as_rule(), token.into_inner().peekable());
        for name in names(&mut tokens) {
            let prefix = match rule {
                Rule::restriction => Prefix::Restriction(self.bind(name)),
                Rule::abstraction => Prefix::Abstraction(self.bind(name)),
                _ => Prefix::Concretion(self.name(name)?),
            };
            prefixes.push((prefix, self.script.site(name)));
        }
        while let Some((left, right)) = tokens.next().zip(tokens.next()) {
            prefixes.push((
                Prefix::Match(self.name(left.as_str())?, self.name(right.as_str())?),
                self.script.site(left.as_str()),
            ));
        }
        Ok(())
    }
}
