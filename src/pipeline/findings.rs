//! What a check finds, in the model's own terms. These types are also the JSON output.

use std::collections::{BTreeSet, VecDeque};
use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use super::{Completion, Fired, Judged, Misfits, Via};
use crate::diagnostic::Span;
use crate::graph::{Element, Graph, NodeId, Shape};
use crate::net::Time;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// The absence of faults is proved.
    Ok,
    Fault,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Fault,
    Warning,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    Deadlock,
    Livelock,
    Overflow,
    Violation,
    Vacuous,
    PileUp,
    Unreachable,
    Ignored,
}

macro_rules! display_as_serialized {
    ($($ty:ty),*) => {$(
        impl fmt::Display for $ty {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.serialize(f)
            }
        }
    )*};
}

display_as_serialized!(Verdict, Level, FindingKind, Via);

/// The result for one behaviour.
#[derive(Clone, Debug, Serialize)]
pub struct Checked {
    pub file: String,
    pub id: String,
    pub name: String,
    pub kind: String,
    pub via: Via,
    pub verdict: Verdict,
    /// How many states the largest search stored, after reduction.
    pub states: usize,
    pub findings: Vec<Finding>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub requirements: Vec<Judged>,
    /// For a model in which steps take time, unless no run ends properly.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub completion: Option<Completion>,
    /// The same behaviour, checked in the other ways that were asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<Checked>,
    #[serde(skip)]
    pub misfits: Misfits,
    /// What was neither found nor ruled out, and why.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub undecided: Vec<String>,
    /// The model with the findings marked on it, if that was asked for.
    #[serde(skip)]
    pub marked: Option<Graph>,
    #[serde(skip)]
    pub fired: Fired,
}

impl Checked {
    /// Before anything is known.
    pub(super) fn new(file: String, id: String, name: String, kind: String, via: Via) -> Self {
        let (states, findings, requirements, completion, also, misfits, undecided, marked, fired) = Default::default();
        Self {
            file,
            id,
            name,
            kind,
            via,
            verdict: Verdict::Unknown,
            states,
            findings,
            requirements,
            completion,
            also,
            misfits,
            undecided,
            marked,
            fired,
        }
    }

    /// None if that is not decided.
    pub fn has_deadlock(&self) -> Option<bool> {
        let is_open =
            self.undecided.iter().any(|open| open.starts_with("deadlock") || open.starts_with("all findings"));
        let is_found = self.findings.iter().any(|finding| finding.kind == FindingKind::Deadlock);
        (is_found || !is_open).then_some(is_found)
    }

    /// Whether a requirement that another check has judged holds by this one.
    pub fn answer_to(&self, judged: &Judged) -> Option<bool> {
        self.requirements.iter().find(|own| (&own.name, &own.formula) == (&judged.name, &judged.formula))?.holds
    }

    /// The verdict and the kinds of finding, all of which are exact.
    pub fn summary(&self) -> String {
        let kinds: BTreeSet<FindingKind> = self.findings.iter().map(|finding| finding.kind).collect();
        let kinds: Vec<String> = kinds.iter().map(FindingKind::to_string).collect();
        if kinds.is_empty() { self.verdict.to_string() } else { format!("{} ({})", self.verdict, kinds.join(", ")) }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub kind: FindingKind,
    pub level: Level,
    pub message: String,
    /// It is only a result of another finding.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub follows: bool,
    /// Causes come first.
    pub nodes: Vec<Named>,
    /// A run from the start to the state that shows it.
    pub trace: Vec<Step>,
    /// The index of the step from which the trace comes round for ever.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeats_from: Option<usize>,
    /// If marks were asked for: the graph that the feedback rules left, and this finding's node in it.
    #[serde(skip)]
    pub explained: Option<(Arc<Graph>, NodeId)>,
}

impl Finding {
    pub fn new(kind: FindingKind, level: Level, message: String, nodes: Vec<Named>) -> Self {
        Self { kind, level, message, follows: false, nodes, trace: Vec::new(), repeats_from: None, explained: None }
    }

    /// The trace in words.
    pub fn steps(&self) -> Vec<String> {
        Step::all_words(&self.trace, self.repeats_from)
    }
}

/// An element that a finding is about.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Named {
    pub id: String,
    pub name: String,
    /// The way to it through calls, such as `Order::Ship::Pack`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// If that is not the file that was checked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// The ids of the edges into it that hold a token.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tokens: Vec<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reason: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub hint: String,
    /// Which of the usual mistakes this is, as the feedback rules name them.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub slip: String,
    /// The mistake is at another node.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub follows: bool,
    /// Other nodes that the reason is about.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub see: Vec<Named>,
}

impl Named {
    pub(super) fn of(graph: &Graph, node: NodeId, about: &Checked) -> Self {
        let (name, within) = (graph.title(node), graph.text(node, "within"));
        let path = (!within.is_empty()).then(|| format!("{}::{within}::{name}", about.name));
        let place = graph.origin(node).map(|origin| Self::at(&origin.span, about)).unwrap_or_default();
        Self { id: id_of(graph, node), name, path, ..place }
    }

    pub(super) fn at(span: &Span, about: &Checked) -> Self {
        let file = Some(span.source.name()).filter(|&file| file != about.file).map(str::to_owned);
        Self { file, line: Some(span.line()), ..Self::default() }
    }
}

/// A node that runs.
#[derive(Clone, Debug, Serialize)]
pub struct Step {
    pub id: String,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// The partition that it is in.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub by: String,
    /// The ids of the edges that lose a token.
    pub takes: Vec<String>,
    /// The ids of the edges that it gives a token.
    pub gives: Vec<String>,
    /// Their labels, where it had other edges to choose.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub choice: String,
    /// The values that it gives variables. The first step also has those that were chosen at the start.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sets: Vec<Assigned>,
    /// In a model with times: when it begins, and when it ends.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<[Time; 2]>,
}

impl Step {
    /// For a trace that may come round from some index on.
    pub fn all_words(trace: &[Self], repeats_from: Option<usize>) -> Vec<String> {
        let mut steps: Vec<String> = trace.iter().map(Self::words).collect();
        repeats_from.into_iter().for_each(|first| steps[first] += " (from here on, again and again)");
        steps
    }

    pub fn words(&self) -> String {
        let words = format!("{} {}", self.path.as_ref().unwrap_or(&self.name), self.choice).trim_end().to_owned();
        let sets: Vec<String> = self.sets.iter().map(|it| format!("{} = {}", it.variable, it.value)).collect();
        let words = if sets.is_empty() { words } else { format!("{words} {{{}}}", sets.join(", ")) };
        match self.time {
            Some([from, to]) if from < to => format!("{words}, from {from} to {to}"),
            Some([at, _]) => format!("{words}, at {at}"),
            None => words,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Assigned {
    pub variable: String,
    pub value: String,
}

/// The file's own id for an element, where it has one.
pub(super) fn id_of(graph: &Graph, element: impl Into<Element>) -> String {
    let element = element.into();
    graph.origin(element).map_or_else(|| element.to_string(), |origin| origin.id.to_string())
}

/// The nearest lane around a node.
pub(super) fn lane_of(graph: &Graph, node: NodeId) -> Option<NodeId> {
    let (mut around, mut seen) = (VecDeque::from([node]), BTreeSet::new());
    while let Some(node) = around.pop_front() {
        if graph.declaration(node).look.shape == Shape::Lane {
            return Some(node);
        }
        around.extend(graph.containers(node).filter(|&container| seen.insert(container)));
    }
    None
}
