//! Chains rule sets into routes, checks what they write, and carries the findings back to the model.

mod agents;
mod atoms;
mod check;
mod compare;
mod completion;
mod feedback;
mod findings;
mod fit;
mod library;
mod lowering;
mod playback;
mod proposal;
mod repair;
mod requirements;
mod route;
mod shelf;
mod steps;
mod telling;
mod transition_graph;
mod witness;

pub use agents::{AGENT_EXTENSIONS, check_agents};
pub use check::{CheckOptions, Progress, Via, check};
pub use compare::{Compared, Equivalence, Observation, Side, compare};
pub use completion::{Case, Completion};
pub use findings::{Assigned, Checked, Finding, FindingKind, Level, Named, Step, Verdict};
pub use fit::Misfits;
pub use library::Library;
pub use repair::{Repair, Repaired, repair};
pub use requirements::Judged;
pub use route::{Fired, Route, Translation};
pub use shelf::Listed;
pub use transition_graph::transition_graph;
