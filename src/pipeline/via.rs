//! The ways to check a model.

use super::Translation;
use crate::checkers::{Checker, mwb, nusmv, pes, spin, uppaal};
use crate::diagnostic::{Result, Source};
use crate::graph::Element;
use crate::net::Labelled;
use crate::pi::{self, Program};
use crate::search::Limits;

/// What a model is turned into for the search, and who searches it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Via {
    /// The text of the route `mwb`.
    #[default]
    Pi,
    /// The graph of the route `net`.
    Net,
    /// The same text as for `Pi`, in the Mobility Workbench.
    Mwb,
    Spin,
    Nusmv,
    Uppaal,
    Pes,
}

impl Via {
    pub(super) fn route(self) -> &'static str {
        if matches!(self, Self::Pi | Self::Mwb) { "mwb" } else { "net" }
    }

    /// The other program that it asks, if any.
    pub fn checker(self) -> Option<&'static Checker> {
        match self {
            Self::Pi | Self::Net => None,
            Self::Mwb => Some(&mwb::CHECKER),
            Self::Spin => Some(&spin::CHECKER),
            Self::Nusmv => Some(&nusmv::CHECKER),
            Self::Uppaal => Some(&uppaal::CHECKER),
            Self::Pes => Some(&pes::CHECKER),
        }
    }

    pub(super) fn lower(
        self,
        translation: &Translation,
        route: &str,
        limits: Limits,
    ) -> Result<Labelled<Option<Element>>> {
        let Translation { graph, emitted, .. } = translation;
        if self.route() == "net" {
            return Ok(Labelled::from_graph(graph)?.map(Some));
        }
        let text = Source::new(format!("the text that route `{route}` wrote"), emitted.text());
        let is_watched = |site| {
            let edge = emitted.source_at(site).and_then(Element::as_edge);
            edge.is_some_and(|edge| graph.get(edge, "watched") != Some(&false.into()))
        };
        Ok(pi::lower(&Program::parse(&text)?, "Main", is_watched, limits)?.map(|site| emitted.source_at(site)))
    }
}
