//! Prioritized graph grammars: rules, plans, journal, scheduling and scripts. Knows no UML and no checker.

mod agenda;
mod conformance;
mod control;
mod driver;
mod emitted;
mod grammar;
mod matcher;
mod path;
mod pattern;
mod plan;
mod replacement;
mod rule;
mod run;
mod script;
mod step;
mod syntax;
mod trigger;
mod workbench;
mod world;

pub(crate) use self::script::Loading;
pub use conformance::Conformance;
pub use emitted::Emitted;
pub use grammar::{Grammar, GrammarFile};
pub use run::{Checkpoint, Match, Mode, Outcome, Run, RunOptions};
pub use script::Helpers;
pub use step::{Effect, Observer, Step};
pub use workbench::{Exploration, Sketch, Stuck};
