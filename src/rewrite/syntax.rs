//! A grammar file as it is written.

use serde::Deserialize;

use crate::graph::Value;
use crate::notation::{Entries, Located, Name};

#[derive(Deserialize)]
#[serde(rename = "Grammar", deny_unknown_fields)]
pub(super) struct GrammarSyntax {
    pub version: Located<u32>,
    pub name: Name,
    pub extends: Option<Name>,
    #[serde(default)]
    pub metamodel: Vec<Name>,
    #[serde(default)]
    pub helpers: Vec<Name>,
    #[serde(default)]
    pub params: Entries<Value>,
    #[serde(default)]
    pub vars: Entries<Value>,
    #[serde(default)]
    pub sections: Vec<Name>,
    #[serde(default)]
    pub must_handle: Vec<Name>,
    pub max_steps: Option<u64>,
    pub initial: Option<Name>,
    #[serde(default)]
    pub rules: Vec<RuleSyntax>,
    #[serde(default)]
    pub without: Vec<Name>,
    pub control: Option<ControlSyntax>,
    pub r#final: Option<Name>,
}

#[derive(Deserialize)]
#[serde(rename = "Rule", deny_unknown_fields)]
pub(super) struct RuleSyntax {
    pub name: Name,
    #[serde(default)]
    pub priority: i32,
    #[serde(default)]
    pub params: Entries<Value>,
    #[serde(default)]
    pub lhs: PatternSyntax,
    pub once: Option<Vec<Name>>,
    #[serde(default)]
    pub handles: Vec<Name>,
    #[serde(default)]
    pub each: Entries<PatternSyntax>,
    pub dangling: Option<Dangling>,
    pub rhs: Option<RhsSyntax>,
    pub action: Option<Name>,
}

/// Source label, type, target label.
pub(super) type EdgeSyntax = (Name, Name, Name);

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(super) struct PatternSyntax {
    pub nodes: Entries<Name>,
    pub edges: Entries<EdgeSyntax>,
    /// Start label, expression, end label.
    pub paths: Vec<EdgeSyntax>,
    pub may_coincide: Vec<(Name, Name)>,
    pub when: Option<Name>,
    pub unless: Vec<PatternSyntax>,
    pub exists: Vec<PatternSyntax>,
    /// These two belong to for-all patterns alone.
    pub each: Entries<PatternSyntax>,
    pub rhs: Option<RhsSyntax>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(super) struct RhsSyntax {
    pub keep: Option<Vec<Name>>,
    pub delete: Vec<Name>,
    pub nodes: Entries<Name>,
    pub edges: Entries<EdgeSyntax>,
    pub retype: Entries<Name>,
    pub set: Entries<Name>,
    pub trace: Entries<Vec<Name>>,
}

/// What a rule does when a node that it deletes has edges that it does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub(super) enum Dangling {
    Refuse,
    Delete,
}

#[derive(Deserialize)]
pub(super) enum ControlSyntax {
    Apply(Name),
    AnyOf(Vec<Name>),
    Call(Name, Entries<Name>),
    Sequence(Vec<Self>),
    Repeat(Name, Box<Self>),
    AsLongAsPossible(Box<Self>),
    Try(Box<Self>, Box<Self>),
    Skip,
}
