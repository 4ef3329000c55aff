//! Agents, formulas and commands as MWB writes them.

mod agents;
mod commands;
mod formulas;
mod lines;
mod program;
mod tokens;

use std::ops::Range;
use std::sync::Arc;

pub(super) use self::commands::{COMMANDS, Command, Question, only_asks, untimed};
pub(super) use self::formulas::{Formula, Modality, Node, Quantifier, Variable};
pub use self::lines::OpenCommand;
pub(super) use self::lines::Script;
pub use self::program::Program;
use self::tokens::{Rule, Token, Tokens, names};

/// A byte offset in the texts that a program has read, laid end to end.
pub type Site = usize;

/// A name, as its number among those of its definition. The parameters come first.
pub type Local = u32;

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

fn first_word(text: &str) -> &str {
    &text[..text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"~_$'".contains(byte)).count()]
}
