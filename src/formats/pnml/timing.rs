//! The firing intervals of time Petri nets, as TINA writes them.

use rustc_hash::FxHashSet;

use super::labels::{label, number};
use super::reader::Reader;
use crate::diagnostic::Result;
use crate::formats::xml::Xml;
use crate::graph::Direction;

const MAX_TIME: i64 = 1_000_000_000_000;
const NO_BOUND: i64 = -1;

/// The earliest and the latest time. With no `<delay>`, a transition may take any.
pub(super) fn interval(transition: Xml<'_>) -> Result<(i64, i64)> {
    let Some(delay) = label(transition, "delay")? else { return Ok((0, NO_BOUND)) };
    let interval = label(delay, "interval")?;
    let (Some(interval), &[from, to]) =
        (interval, &interval.into_iter().flat_map(Xml::children).collect::<Vec<_>>()[..])
    else {
        let error = delay.span().error("this delay is no interval with two bounds");
        return Err(error.hint("write `<interval closure=\"closed\"><cn>4</cn><cn>9</cn></interval>`"));
    };
    let time = |bound: Xml<'_>, least| number(bound.text(), bound, "time", least..=MAX_TIME);
    let is_endless = to.local_tag() == "infinity" || to.local_tag() == "ci" && to.text().trim() == "infty";
    let earliest = time(from, 0)?;
    let latest = if is_endless { NO_BOUND } else { time(to, earliest)? };
    match interval.attribute("closure").unwrap_or("closed") {
        "closed" => Ok((earliest, latest)),
        "closed-open" if is_endless => Ok((earliest, latest)),
        closure => Err(interval
            .span()
            .error(format!("regraft reads no open time bounds, and this interval is `{closure}`"))
            .hint("make it `closed`, in a finer unit of time if need be")),
    }
}

/// A read arc and a pair of arcs are the same here, though for a rival's clock they need not be.
pub(super) fn note_loops(reader: &mut Reader<'_>) {
    for (transition, element) in reader.transitions.clone() {
        let outputs: FxHashSet<_> = reader.beside(transition, "Output", Direction::Out).collect();
        let inputs: FxHashSet<_> = reader.beside(transition, "Input", Direction::In).collect();
        let has_rival = |&place| reader.beside(place, "Input", Direction::Out).any(|other| other != transition);
        if inputs.intersection(&outputs).any(has_rival) {
            let message = "whether a token that is put back restarts the clocks of other transitions is left out";
            return reader.unread.report(element, message.to_owned());
        }
    }
}
