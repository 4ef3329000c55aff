//! From a model, along a route, to the net that is searched.

use std::time::Instant;

use super::{CheckOptions, Progress, Route, Translation, Via};
use crate::diagnostic::{Result, Severity};
use crate::graph::{Element, Graph};
use crate::net::Labelled;
use crate::rewrite::RunOptions;
use crate::search::Limits;

pub(super) struct Lowered {
    pub translation: Translation,
    /// The way that was taken in the end.
    pub via: Via,
    /// With the elements of the translation.
    pub labelled: Labelled<Option<Element>>,
}

impl Lowered {
    /// None if the time runs out.
    pub fn of(
        route: &Route<'_>,
        model: &Graph,
        options: &CheckOptions<'_>,
        deadline: Option<Instant>,
    ) -> Result<Option<Self>> {
        let run = RunOptions { trace_links: true, deadline, ..options.run.clone() };
        let progress = |rules: &str, steps| (options.progress)(Progress::Rewriting { rules, steps });
        let translate = if options.via.is_some() { Route::translate } else { Route::translate_or_turn_off };
        let is_late = || deadline.is_some_and(|deadline| Instant::now() >= deadline);
        let translation = match translate(route, model.clone(), &run, &progress) {
            Err(error) if error.severity() == Severity::Limit && is_late() => return Ok(None),
            translation => translation?,
        };
        let via = options.via.unwrap_or(if translation.took_detour { Via::Net } else { Via::Pi });
        Ok(Some(Self {
            labelled: via.lower(&translation, route.name(), Limits { max_states: options.max_states, deadline })?,
            translation,
            via,
        }))
    }
}
