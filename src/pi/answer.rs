//! What a command gives back.

use std::time::Duration;

use serde::Serialize;

use super::{Deadlocks, Equivalence, Satisfaction, Sorting};
use crate::diagnostic::{Diagnostic, Span};
use crate::search::Limit;

#[derive(Debug)]
pub struct Answer {
    /// Its first word, such as `weq`.
    pub command: String,
    pub span: Span,
    pub reply: Reply,
    pub warnings: Vec<Diagnostic>,
}

/// The fields are those of the JSON output.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Reply {
    Lines {
        lines: Vec<String>,
    },
    Deadlocks(Deadlocks),
    Equivalence(Equivalence),
    Satisfaction(Satisfaction),
    Verification {
        number: String,
        agrees: bool,
    },
    Commitments {
        commitments: Vec<String>,
    },
    Traces {
        traces: Vec<String>,
    },
    Size {
        states: usize,
    },
    Sorting(Sorting),
    Time {
        #[serde(rename = "seconds", serialize_with = "seconds")]
        elapsed: Duration,
    },
    Unknown {
        #[serde(serialize_with = "words")]
        limit: Limit,
    },
}

fn seconds<S: serde::Serializer>(elapsed: &Duration, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_f64(elapsed.as_secs_f64())
}

fn words<S: serde::Serializer>(limit: &Limit, to: S) -> Result<S::Ok, S::Error> {
    to.collect_str(limit)
}

impl Reply {
    /// A deadlock, a difference, a false formula or a clash of sorts.
    pub fn is_fault(&self) -> bool {
        match self {
            Self::Deadlocks(found) => !found.deadlocks.is_empty(),
            Self::Equivalence(Equivalence { equal: is_fine, .. })
            | Self::Satisfaction(Satisfaction { holds: is_fine, .. })
            | Self::Verification { agrees: is_fine, .. } => !is_fine,
            Self::Sorting(sorting) => matches!(sorting, Sorting::Clash { .. }),
            _ => false,
        }
    }
}
