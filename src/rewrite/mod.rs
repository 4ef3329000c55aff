//! Prioritized graph grammars: rules, plans, journal, scheduling and scripts. Knows no UML and no checker.

mod agenda;
mod conformance;
mod emitted;
mod grammar;
mod matcher;
mod pattern;
mod plan;
mod replacement;
mod rule;
mod run;
mod script;
mod syntax;
mod trigger;
mod world;

pub use conformance::Conformance;
pub use emitted::Emitted;
pub use grammar::{Grammar, GrammarFile};
pub use run::{Checkpoint, Match, Outcome, Run, RunOptions};
