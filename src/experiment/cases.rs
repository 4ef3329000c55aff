//! A cases file, and the trials that it stands for: models x rule sets x parameters.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

use crate::diagnostic::{Result, Source, Span};
use crate::graph::Value;
use crate::notation::{self, Entries, Located, Name};
use crate::rewrite::{Mode, RunOptions};

const MAX_TRIALS: usize = 100_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Cases {
    version: Located<u32>,
    #[serde(default = "usual_snapshots")]
    pub snapshots: PathBuf,
    pub cases: Vec<Case>,
}

fn usual_snapshots() -> PathBuf {
    "snapshots".into()
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Case {
    name: Name,
    #[serde(default)]
    models: Vec<Name>,
    #[serde(default)]
    with: Vec<PathBuf>,
    #[serde(default)]
    rewrite: Vec<Name>,
    #[serde(default)]
    translate: Vec<Name>,
    #[serde(default)]
    check: Vec<Name>,
    #[serde(default)]
    compare: Vec<Name>,
    against: Option<PathBuf>,
    #[serde(default)]
    params: Entries<Vec<Value>>,
    #[serde(default)]
    mode: Mode,
    seed: Option<u64>,
    keep: Option<Vec<Aspect>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verb {
    Rewrite,
    Translate,
    Check,
    Compare,
}

/// What a snapshot can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub(super) enum Aspect {
    Text,
    Graph,
    Counts,
    Verdict,
    Trace,
    States,
}

/// What a `compare` sets a model beside.
#[derive(Clone)]
pub(super) enum Baseline<'a> {
    /// The same model under this reading, or the usual one.
    Reading(Option<&'a str>),
    /// Another model under the same reading.
    Model(PathBuf),
}

impl Baseline<'_> {
    pub fn name(&self) -> String {
        match self {
            Self::Reading(name) => name.unwrap_or("the usual reading").to_owned(),
            Self::Model(file) => file.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        }
    }
}

/// One run to make.
pub(super) struct Plan<'a> {
    pub name: String,
    /// What its row in a table of verdicts is called.
    pub subject: String,
    pub span: Span,
    pub verb: Verb,
    pub rules: &'a str,
    pub baseline: Option<Baseline<'a>>,
    /// The model and the files that go with it; none for the rule set's start graph.
    pub files: Vec<PathBuf>,
    pub options: RunOptions,
    pub keep: &'a [Aspect],
}

impl Cases {
    pub fn parse(source: &Arc<Source>) -> Result<Self> {
        notation::parse(source, |cases: &Self| &cases.version)
    }
}

impl Case {
    pub fn plans(&self, source: &Arc<Source>, folder: &Path) -> Result<Vec<Plan<'_>>> {
        let error = |message: &str| self.name.span(source).error(format!("case `{}` {message}", *self.name));
        let verbs = [
            (Verb::Rewrite, &self.rewrite),
            (Verb::Translate, &self.translate),
            (Verb::Check, &self.check),
            (Verb::Compare, &self.compare),
        ];
        let [(verb, rule_sets)] = verbs.into_iter().filter(|(_, names)| !names.is_empty()).collect::<Vec<_>>()[..]
        else {
            return Err(error("must list names under exactly one of `rewrite`, `translate`, `check` and `compare`"));
        };
        let (baseline, rule_sets) = match (verb, &self.against, rule_sets.as_slice()) {
            (Verb::Compare, Some(file), all) => (Some(Baseline::Model(folder.join(file))), all),
            (Verb::Compare, None, [first, rest @ ..]) if !rest.is_empty() => {
                (Some(Baseline::Reading(Some(first))), rest)
            }
            (Verb::Compare, None, only) => (Some(Baseline::Reading(None)), only),
            (_, Some(_), _) => return Err(error("has `against`, which only a `compare` has")),
            (_, None, all) => (None, all),
        };
        if self.models.is_empty() && verb != Verb::Rewrite {
            return Err(
                error("has no `models`").hint("only `rewrite` can do without, and start from the rule set's own graph")
            );
        }
        let keep = self.keep.as_deref().unwrap_or(match verb {
            Verb::Rewrite => &[Aspect::Text, Aspect::Graph],
            Verb::Translate => &[Aspect::Text],
            Verb::Check | Verb::Compare => &[Aspect::Verdict],
        });
        let is_of_search = |aspect: &Aspect| matches!(aspect, Aspect::Verdict | Aspect::Trace | Aspect::States);
        let lacks = |aspect: &&Aspect| verb != Verb::Check && is_of_search(aspect) != (verb == Verb::Compare);
        if let Some(aspect) = keep.iter().find(lacks) {
            let why =
                if verb == Verb::Compare { "a `compare` does not have" } else { "only a `check` or a `compare` has" };
            return Err(error(&format!("keeps `{aspect:?}`, which {why}")));
        }
        let size = self
            .params
            .iter()
            .fold(rule_sets.len() * self.models.len().max(1), |size, (_, values)| size.saturating_mul(values.len()));
        if keep.is_empty() || !(1..=MAX_TRIALS).contains(&size) || self.mode == Mode::Pick {
            return Err(error(&format!("must keep something, have 1 to {MAX_TRIALS} trials, and need nobody to pick")));
        }

        let settings = self.params.iter().fold(vec![Vec::new()], |settings, (name, values)| {
            let extended = |setting: &Vec<(String, String)>| -> Vec<_> {
                values
                    .iter()
                    .map(|value| [setting.as_slice(), &[(name.to_string(), value.to_argument())]].concat())
                    .collect()
            };
            settings.iter().flat_map(extended).collect()
        });
        let models: Vec<Option<&Name>> =
            if self.models.is_empty() { vec![None] } else { self.models.iter().map(Some).collect() };
        let mut plans = Vec::new();
        for (model, params) in models.iter().flat_map(|model| settings.iter().map(move |params| (model, params))) {
            let assignments = || params.iter().map(|(name, value)| format!("{name}={value}"));
            let stem = model
                .and_then(|model| Path::new(model.as_str()).file_name())
                .map(|name| name.to_string_lossy().into_owned());
            for rules in rule_sets {
                let parts = [self.name.to_string()]
                    .into_iter()
                    .chain(stem.clone())
                    .chain([rules.to_string()])
                    .chain(assignments());
                let is_safe = |c: char| c.is_alphanumeric() || "-_=.".contains(c);
                plans.push(Plan {
                    name: parts.collect::<Vec<_>>().join("__").replace(|c| !is_safe(c), "_"),
                    subject: [format!("{}:", *self.name)]
                        .into_iter()
                        .chain(stem.clone())
                        .chain(assignments())
                        .chain(baseline.as_ref().map(|baseline| format!("against {}", baseline.name())))
                        .collect::<Vec<_>>()
                        .join(" "),
                    span: rules.span(source),
                    verb,
                    rules,
                    baseline: baseline.clone(),
                    files: model
                        .iter()
                        .map(|model| folder.join(model.as_str()))
                        .chain(self.with.iter().map(|file| folder.join(file)))
                        .collect(),
                    options: RunOptions {
                        params: params.clone(),
                        mode: self.mode,
                        seed: self.seed,
                        ..RunOptions::default()
                    },
                    keep,
                });
            }
        }
        Ok(plans)
    }
}
