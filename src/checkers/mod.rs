//! Runs other model checkers, and reads their answers. What they are given is written by rules.
//!
//! Each of them exits with 0 whatever it finds, so only its words count, and words that are not understood prove nothing.

mod desk;
pub mod mwb;
pub mod nusmv;
pub mod pes;
pub mod spin;
pub mod uppaal;

pub use desk::{Desk, Output, Stop, find_program};

use crate::graph::{Graph, NodeId};

pub struct Checker {
    /// As `--via` and `--tool` call it.
    pub name: &'static str,
    /// The route that writes its input.
    pub route: &'static str,
    /// What to look for on the path, the likeliest first.
    pub programs: &'static [&'static str],
    /// How to get it.
    pub install: &'static str,
    pub ask: fn(&Question<'_>, &Desk) -> Result<Answer, Stop>,
}

/// One claim about one net.
pub struct Question<'a> {
    /// What the route wrote.
    pub text: &'a str,
    /// What its rules left of the `ground` graph, and the one claim in that.
    pub graph: &'a Graph,
    pub claim: NodeId,
    /// Some run may be cut. Then only a failure counts, and the states can be far too many to look long for one.
    /// For `NoCut`, it says that a run was cut with fewer tokens.
    pub is_cut: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// The search was complete.
    Holds,
    /// With a run that shows it, if the tool gives one.
    Fails(Option<Trace>),
    /// Why there is no answer.
    Unknown(String),
}

/// Transitions by their numbers, from the start. Steps of time, and those that only the notation needs, are left out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trace {
    /// For a run that is cut, the last is the one that cuts it.
    pub steps: Vec<u32>,
    /// What then comes round for ever. Empty if the run stops, or if what follows does not matter.
    pub cycle: Vec<u32>,
}

impl Answer {
    /// For output that says nothing which is known.
    pub fn not_understood(output: &str) -> Self {
        let last = output.lines().map(str::trim).rfind(|line| !line.is_empty()).unwrap_or("");
        let shown: String = last.chars().take(200).collect();
        Self::Unknown(format!("its output is not understood, and ends with `{shown}`"))
    }
}
