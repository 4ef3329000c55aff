//! The polyadic pi-calculus, with the language and the commands of the Mobility Workbench.
//!
//! ```
//! use regraft::diagnostic::Source;
//! use regraft::pi::{Reply, Workbench};
//!
//! let script = "agent Cell(i,o) = i(x).'o<x>.Cell(i,o) \n weqd (i,o) Cell(i,o) t.Cell(i,o)";
//! let mut answers = Vec::new();
//! Workbench::default().run(&Source::new("example", script), &mut answers);
//! assert!(matches!(answers.remove(0)?.reply, Reply::Equivalence(found) if found.equal));
//! # Ok::<(), regraft::diagnostic::Diagnostic>(())
//! ```

mod answer;
mod arity;
mod deadlocks;
mod equivalence;
mod listing;
mod lowering;
mod printer;
mod questions;
mod satisfaction;
mod semantics;
mod sorts;
mod stepper;
mod syntax;
mod workbench;

pub use answer::{Answer, Reply};
pub use deadlocks::{Deadlock, Deadlocks, Event};
pub use equivalence::{Difference, Equivalence, Turn};
pub use listing::{Transition, TransitionSystem};
pub use lowering::lower;
pub use satisfaction::Satisfaction;
pub use sorts::{Sort, Sorting};
pub use syntax::{OpenCommand, Program, Site};
pub use workbench::{Console, Settings, Workbench};
