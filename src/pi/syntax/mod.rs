//! Agents, formulas and commands as MWB writes them.

mod agents;
mod commands;
mod formulas;
mod lines;

use std::ops::Range;
use std::sync::Arc;

use pest::Parser;
use pest::error::{ErrorVariant, InputLocation};
use rustc_hash::FxHashMap;

pub(super) use self::commands::{COMMANDS, Command, Question, only_asks, untimed};
pub(super) use self::formulas::{Formula, Modality, Node, Quantifier, Variable};
pub(super) use self::lines::Script;
pub use self::lines::is_unfinished;
use crate::diagnostic::{Diagnostic, Result, Source, Span};

/// A byte offset in the texts that a program has read, laid end to end.
pub type Site = usize;

/// A name, as its number among those of its definition. The parameters come first.
pub type Local = u32;

/// Agent definitions. An agent has its place from when it is first named, defined or not.
#[derive(Default)]
pub struct Program {
    sources: Vec<(Site, Arc<Source>)>,
    pub(super) definitions: Vec<Definition>,
    places: FxHashMap<Arc<str>, usize>,
}

#[derive(Default)]
pub(super) struct Definition {
    /// Empty for the agent of a command.
    pub name: Arc<str>,
    pub is_defined: bool,
    pub text: Range<Site>,
    pub parameters: usize,
    /// Where each name is bound or, if it is free, first used.
    pub names: Vec<Site>,
    /// Only the agent of a command has any.
    pub free: Vec<Local>,
    pub body: Process,
    pub marks: Marks,
}

/// What plain pi-calculus cannot say. Each is a comment after the definition, such as `(*@rest*)`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Marks {
    /// Waiting at the start of this agent is no fault.
    pub rest: bool,
    /// Reaching this agent ends the run properly.
    pub end: bool,
    /// Each step of this agent leaves work that is never finished.
    pub keeps: bool,
    /// This agent, and all talk on the channels that it is given, is there for MWB alone.
    pub bookkeeping: bool,
    /// On the main agent: it is a livelock if no run can stop.
    pub must_stop: bool,
    /// This agent only holds the messages of its first channel. It drops them all when it hears from its
    /// second, and sends on its third while it has none. With `rest`, a message that is left is no fault.
    pub buffer: bool,
    /// On a buffer: two messages are a pile-up.
    pub watched: bool,
    /// The bookkeeping lets this agent start only when it can get through to its end, and nothing else meanwhile.
    pub atomic: bool,
    /// On an atomic agent: nor while one of these agents could start.
    pub yields_to: Vec<usize>,
    /// On an end: it stands for what the model could not unfold.
    pub limit: bool,
}

const YIELDS_TO: &str = "yields-to";

impl Marks {
    fn flag(&mut self, word: &str) -> Option<&mut bool> {
        Some(match word {
            "rest" => &mut self.rest,
            "end" => &mut self.end,
            "keeps" => &mut self.keeps,
            "bookkeeping" => &mut self.bookkeeping,
            "must-stop" => &mut self.must_stop,
            "buffer" => &mut self.buffer,
            "watched" => &mut self.watched,
            "atomic" => &mut self.atomic,
            "limit" => &mut self.limit,
            _ => return None,
        })
    }
}

#[derive(Default)]
pub(super) enum Process {
    #[default]
    Nil,
    Call {
        agent: usize,
        arguments: Vec<Local>,
        site: Site,
    },
    /// `(P)<a,b>`
    Apply {
        process: Box<Process>,
        arguments: Vec<Local>,
        site: Site,
    },
    Sum(Vec<Process>),
    Parallel(Vec<Process>),
    /// Flat, so that a join of any width costs no stack.
    Chain {
        prefixes: Vec<(Prefix, Site)>,
        then: Box<Process>,
    },
}

pub(super) enum Prefix {
    /// `is_step` if no other comes before it in its definition.
    Silent {
        is_step: bool,
    },
    Input {
        channel: Local,
        binds: Vec<Local>,
    },
    Output {
        channel: Local,
        sends: Vec<Local>,
    },
    Restriction(Local),
    Abstraction(Local),
    Concretion(Local),
    Match(Local, Local),
}

impl Process {
    /// None if it is made of `0` alone.
    pub fn site(&self) -> Option<Site> {
        match self {
            Self::Nil => None,
            Self::Call { site, .. } | Self::Apply { site, .. } => Some(*site),
            Self::Sum(all) | Self::Parallel(all) => all.iter().find_map(Self::site),
            Self::Chain { prefixes, .. } => Some(prefixes[0].1),
        }
    }
}

impl Program {
    /// Returns the site of its first byte.
    pub(super) fn add_source(&mut self, source: &Arc<Source>) -> Site {
        let start = self.sources.last().map_or(0, |(start, last)| start + last.text().len() + 1);
        self.sources.push((start, Arc::clone(source)));
        start
    }

    fn source_at(&self, site: Site) -> (&Arc<Source>, usize) {
        let (start, source) = &self.sources[self.sources.partition_point(|&(start, _)| start <= site) - 1];
        (source, site - start)
    }

    pub(super) fn stretch(&self, sites: Range<Site>) -> Span {
        let (source, at) = self.source_at(sites.start);
        source.span(at..at + sites.len())
    }

    /// The word at a site, or else its one character.
    pub fn span(&self, site: Site) -> Span {
        self.stretch(site..site + self.word(site).len().max(1))
    }

    pub fn word(&self, site: Site) -> &str {
        let (source, at) = self.source_at(site);
        first_word(source.text().get(at..).unwrap_or_default())
    }

    /// The place of the agent with this name, if it is defined.
    pub(super) fn find(&self, name: &str) -> Option<usize> {
        self.places.get(name).copied().filter(|&agent| self.definitions[agent].is_defined)
    }

    /// In the order in which they were defined.
    pub(super) fn defined(&self) -> Vec<usize> {
        let mut agents: Vec<usize> = self.places.keys().filter_map(|name| self.find(name)).collect();
        agents.sort_unstable_by_key(|&agent| self.definitions[agent].text.start);
        agents
    }

    /// Fails if the text is one word, and no agent has that name.
    pub fn expect_agent(&self, text: &str) -> Result<()> {
        let is_missing = first_word(text) == text && self.find(text).is_none();
        if is_missing { Err(self.no_such_agent(text)) } else { Ok(()) }
    }

    pub(super) fn no_such_agent(&self, name: &str) -> Diagnostic {
        let known = self.defined().into_iter().map(|agent| &*self.definitions[agent].name);
        Diagnostic::new(format!("no agent is called `{name}`")).suggest(name, known)
    }

    /// Forgets one definition, or all.
    pub(super) fn clear(&mut self, name: Option<&str>) {
        for definition in
            self.definitions.iter_mut().filter(|definition| name.is_none_or(|name| *definition.name == *name))
        {
            *definition = Definition { name: Arc::clone(&definition.name), ..Definition::default() };
        }
    }

    /// One definition or all, each on a line.
    pub(super) fn listed(&self, name: Option<&str>) -> Result<Vec<String>> {
        let one = name.map(|name| self.find(name).ok_or_else(|| self.no_such_agent(name))).transpose()?;
        let line = |agent: usize| {
            let text = lines::blanked(self.stretch(self.definitions[agent].text.clone()).text()).unwrap_or_default();
            text.split_whitespace().fold("agent".to_owned(), |line, word| line + " " + word)
        };
        Ok(one.map_or_else(|| self.defined(), |agent| vec![agent]).into_iter().map(line).collect())
    }

    fn place_of(&mut self, name: &str) -> usize {
        if let Some(&place) = self.places.get(name) {
            return place;
        }
        let name = Arc::<str>::from(name);
        self.places.insert(Arc::clone(&name), self.definitions.len());
        self.definitions.push(Definition { name, ..Definition::default() });
        self.definitions.len() - 1
    }

    /// The name of the agent in whose definition each site lies.
    pub fn agents_by_site<'a>(&'a self) -> impl Fn(Site) -> &'a str {
        let agents = self.defined();
        move |site| {
            let after = agents.partition_point(|&agent| self.definitions[agent].text.start <= site);
            after.checked_sub(1).map_or("", |at| &self.definitions[agents[at]].name)
        }
    }

    pub fn has_marks(&self) -> bool {
        self.definitions.iter().any(|definition| definition.is_defined && definition.marks != Marks::default())
    }
}

fn first_word(text: &str) -> &str {
    &text[..text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"~_$'".contains(byte)).count()]
}

#[derive(pest_derive::Parser)]
#[grammar = "../grammars/mwb.pest"]
struct Mwb;

type Token<'a> = pest::iterators::Pair<'a, Rule>;
type Tokens<'a> = std::iter::Peekable<pest::iterators::Pairs<'a, Rule>>;

impl Script {
    /// `text` is a slice of this script's.
    fn parse<'a>(&self, rule: Rule, text: &'a str) -> Result<Tokens<'a>> {
        self.check_nesting(text)?;
        Mwb::parse(rule, text).map(Iterator::peekable).map_err(|error| {
            let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
            let rest = text[at..].trim_start();
            let error = match rest.chars().next() {
                Some(next) => {
                    let found = &rest[..first_word(rest).len().max(next.len_utf8())];
                    (self.error(found, format!("syntax error at `{found}`")), error)
                }
                None => (self.error(&text[text.trim_end().len()..], "the command ends too soon"), error),
            };
            match error {
                (diagnostic, pest::error::Error { variant: ErrorVariant::ParsingError { positives, .. }, .. }) => {
                    diagnostic.hint(expectation(&positives, rest))
                }
                (diagnostic, _) => diagnostic,
            }
        })
    }
}

fn expectation(rules: &[Rule], found: &str) -> String {
    if found.starts_with('!') {
        return "there is no replication: write a recursive agent, such as `agent R(a) = a.(P | R(a))`".to_owned();
    }
    let mut expected = Vec::new();
    for rule in rules {
        let words = match rule {
            Rule::names => "a name, which begins in lower case and is not `t`",
            Rule::equals => "`=`",
            Rule::close => "`)`",
            Rule::plus => "`+`",
            Rule::bar => "`|`",
            Rule::and => "`&`",
            Rule::EOI => "the end of the command",
            Rule::definition => "the agent's name",
            Rule::word | Rule::sent => "a name",
            Rule::agent | Rule::nil => "an agent",
            Rule::term | Rule::formula | Rule::not => "a formula",
            _ => continue,
        };
        expected.extend((!expected.contains(&words)).then_some(words));
    }
    format!("expected {}", expected.join(", or "))
}

/// The list of names that comes next, if one does.
fn names<'a>(tokens: &mut Tokens<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    let list = tokens.next_if(|token| token.as_rule() == Rule::names);
    list.into_iter().flat_map(|list| list.as_str().split(',')).map(str::trim_ascii)
}
