//! The pi-calculus as the Mobility Workbench writes it, and its lowering to a net.

mod atomic;
mod lowering;
mod parser;
mod unfolding;

use std::sync::Arc;

pub use lowering::lower;

use crate::diagnostic::Source;

/// A byte offset in the program's text.
pub type Site = usize;

/// A name, as its number among those that its definition binds. The parameters come first.
pub type Name = u32;

/// Agent definitions, none of which has a free name or calls an agent that is not there.
pub struct Program {
    pub source: Arc<Source>,
    pub definitions: Vec<Definition>,
}

pub struct Definition {
    pub name: String,
    pub site: Site,
    pub arity: usize,
    pub name_count: usize,
    pub body: Process,
    pub marks: Marks,
}

/// What plain pi-calculus cannot say. Each is a comment after the definition, such as `(*@rest*)`.
#[derive(Clone, Debug, Default)]
pub struct Marks {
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

pub enum Process {
    Nil,
    Call {
        agent: usize,
        arguments: Vec<Name>,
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

pub enum Prefix {
    /// `is_step` if no other comes before it in its definition.
    Silent {
        is_step: bool,
    },
    Input {
        channel: Name,
        binds: Vec<Name>,
    },
    Output {
        channel: Name,
        sends: Vec<Name>,
    },
    Restriction(Name),
    Abstraction(Name),
    Concretion(Name),
    Match(Name, Name),
}
