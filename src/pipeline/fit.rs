//! Which behaviours a requirement is about, so that none goes unchecked and unnoticed.

use super::Checked;
use crate::diagnostic::{Diagnostic, Span};
use crate::formats::Model;
use crate::graph::single_spaced;
use crate::logic::{Atom, Requirement};

/// The first name of each path in it, which says what behaviour it is about.
fn picked(requirement: &Requirement) -> impl Iterator<Item = (&str, &Span)> {
    requirement.atoms.iter().filter_map(|(atom, span)| match atom {
        Atom::Running(path) if path.len() > 1 => Some((path[0].as_str(), span)),
        _ => None,
    })
}

pub(super) fn picks_behaviour(requirement: &Requirement) -> bool {
    picked(requirement).next().is_some()
}

/// Why a requirement is about another behaviour, if a path in it says so.
pub(super) fn picks_another(requirement: &Requirement, model: &Model) -> Option<Diagnostic> {
    let (name, span) = picked(requirement).find(|&(name, _)| name != single_spaced(&model.name) && name != model.id)?;
    let error = span.error(format!("no behaviour that fits this requirement is called `{name}`"));
    let hint = "all paths in a requirement start with the one activity that it is about";
    Some(error.suggest(name, [model.name.as_str()]).hint(hint).other_kind())
}

/// By requirement: why it is not about some behaviour, if it is not.
#[derive(Clone, Debug, Default)]
pub struct Misfits(pub(super) Vec<Option<Diagnostic>>);

impl Misfits {
    /// For a behaviour that need not be checked, since each requirement picks another.
    pub fn of_unwanted(requirements: &[Requirement], model: &Model) -> Option<Self> {
        let reasons: Vec<_> = requirements.iter().map(|requirement| picks_another(requirement, model)).collect();
        (!reasons.is_empty() && reasons.iter().all(Option::is_some)).then_some(Self(reasons))
    }

    /// For each requirement that has fitted none of the behaviours, the reason that comes nearest.
    pub fn of_all(requirements: &[Requirement], checked: &[Checked], unwanted: &[Self]) -> Vec<Diagnostic> {
        let rank = |reason: &&Diagnostic| {
            let is_close = reason.hints().iter().any(|hint| hint.starts_with("did you mean"));
            (reason.span().map(|span| span.range.start), !reason.is_other_kind(), is_close, reason.to_string())
        };
        let nearest = |(at, requirement): (usize, &Requirement)| {
            let all = checked.iter().map(|checked| &checked.misfits).chain(unwanted).filter_map(|it| it.0.get(at));
            let best = all.map(Option::as_ref).collect::<Option<Vec<_>>>()?.into_iter().max_by_key(rank).cloned();
            Some(best.unwrap_or_else(|| requirement.span.error("there is no diagram to check this requirement on")))
        };
        requirements.iter().enumerate().filter_map(nearest).collect()
    }
}
