//! Searches a net with more and more bits for each place, until the question is settled.

use super::token_game::{Aim, Packing, TokenGame};
use super::topology::Topology;
use super::{Net, Options};
use crate::search::{Explorer, Limit, Visit};

/// What a search may spend on states that only a full place lets it imagine, or in a wide search
/// that has filled a place after all: this many, or as many as it had before.
const SPECULATION_BUDGET: usize = 30_000;
/// With resets and tests, tokens that pile up multiply the states. Such a search gets one part in this many of the limit.
const SHARE_ONCE_FULL: usize = 100;
const VISITS_BETWEEN_REPORTS: usize = 1 << 14;

/// A question that a search answers.
pub(super) trait Inquiry {
    /// See [`TokenGame::guide`].
    fn guide(&self, _net: &Net, _topology: &Topology) -> Vec<u32> {
        Vec::new()
    }

    /// Forgets what holds for one width only.
    fn restart(&mut self) {}

    /// Returns whether it has seen enough.
    fn observe(&mut self, visit: &Visit<'_>, packing: Packing) -> bool;

    /// Returns whether the question is settled. `complete` says that every state was visited.
    fn conclude(&mut self, explorer: &mut Explorer<TokenGame<'_>>, packing: Packing, complete: bool) -> bool;
}

/// Raises `states` to the size of its last search.
pub(super) fn inquire(
    net: &Net,
    aim: Aim,
    options: &Options<'_>,
    inquiry: &mut impl Inquiry,
    states: &mut usize,
) -> Result<(), Limit> {
    let (topology, before) = (Topology::new(net), *states);
    let guide = inquiry.guide(net, &topology);
    for packing in [1, 2, 4, 8, 16].map(|bits| Packing { bits }).into_iter().filter(|packing| packing.suits(net)) {
        let mut explorer = Explorer::new(TokenGame::new(net, &topology, aim, packing, options.reduce), options.limits);
        explorer.space.guide = &guide;
        inquiry.restart();
        let explored = explore(&mut explorer, packing, options, inquiry);
        *states = before.max(explorer.state_count());
        if explorer.space.overflowed {
            continue;
        }
        if inquiry.conclude(&mut explorer, packing, explored == Ok(true)) {
            return Ok(());
        }
        explored?;
    }
    Err(Limit::Tokens)
}

/// Returns whether it visited every state.
fn explore(
    explorer: &mut Explorer<TokenGame<'_>>,
    packing: Packing,
    options: &Options<'_>,
    inquiry: &mut impl Inquiry,
) -> Result<bool, Limit> {
    let mut last_visit = None;
    for visits in 1.. {
        let visit = match explorer.advance() {
            Ok(Some(visit)) => visit,
            Ok(None) => return Ok(!explorer.space.skipped),
            // With more bits there may be nothing to imagine, and so fewer states.
            Err(Limit::States) if last_visit.is_some() => break,
            Err(limit) => return Err(limit),
        };
        let (enough, certain) = (inquiry.observe(&visit, packing), visit.certain);
        if !certain || packing.bits > 2 && explorer.space.saturated {
            last_visit.get_or_insert(visits + visits.max(SPECULATION_BUDGET));
        }
        if explorer.space.saturated
            && explorer.space.is_entangled()
            && visits > options.limits.max_states / SHARE_ONCE_FULL + SPECULATION_BUDGET
        {
            return Err(Limit::Tokens);
        }
        if enough || explorer.space.overflowed || last_visit == Some(visits) {
            break;
        }
        if visits.is_multiple_of(VISITS_BETWEEN_REPORTS) {
            (options.progress)(explorer.state_count());
        }
    }
    Ok(false)
}
