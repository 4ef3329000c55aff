//! What a proper end is for a net from another tool: to stop in exactly a final marking.
//!
//! Every place is `waiting`, and so is one more that holds a token from the start. A hidden transition takes that
//! token and a final marking. So a stop with a token too many or too few is a deadlock.

use std::collections::{BTreeMap, BTreeSet};

use super::arcs::MAX_WEIGHT;
use super::labels::{required, tagged};
use super::reader::Reader;
use crate::diagnostic::Result;
use crate::formats::xml::Xml;
use crate::graph::Direction::{In, Out};
use crate::graph::NodeId;

/// The rule set `explain-net` knows the extra place by this name.
const NOT_ENDED: &str = "(not ended)";

const MAX_MARKINGS: usize = 100;

/// With no zeros.
type Marking = BTreeMap<NodeId, i64>;

pub(super) fn add<'a>(reader: &mut Reader<'a>, net: Xml<'a>, lists: impl Iterator<Item = Xml<'a>>) -> Result<()> {
    let mut finals = declared(reader, lists)?;
    if finals.is_empty() {
        finals.extend(workflow_sink(reader).map(|sink| (Marking::from([(sink, 1)]), net)));
    }
    if finals.is_empty() && !can_run_empty(reader) {
        return Ok(());
    }
    let not_ended = reader.imply("Place", net)?;
    reader.set(not_ended, "name", NOT_ENDED)?;
    reader.set(not_ended, "tokens", 1_i64)?;

    let lively: Vec<_> = finals.iter().filter(|(marking, _)| enables_any(reader, marking)).map(|it| it.1).collect();
    for &element in &lively {
        reader.unread.report(element, "a final marking in which a transition can fire is not taken as an end".into());
    }
    if !finals.is_empty() && lively.is_empty() {
        reader.imply("MustStop", net)?;
    }
    finals.retain(|(_, element)| lively.iter().all(|it| it.index != element.index));
    let mut ends = Vec::new();
    for (marking, element) in &finals {
        let end = reader.imply("Transition", *element)?;
        reader.set(end, "name", "(end)")?;
        if finals.len() > 1 || marking.keys().any(|&place| is_used(reader, place)) {
            wait_for_stop(reader, end, marking, *element)?;
        }
        for (place, count) in marking.iter().map(|(&place, &count)| (place, count)).chain([(not_ended, 1)]) {
            (0..count).try_for_each(|_| reader.connect(place, "Input", end, *element).map(drop))?;
        }
        ends.push(end);
    }
    // A marking must not pass for a smaller one on the same places.
    for ((larger, element), &first) in finals.iter().zip(&ends) {
        for ((smaller, _), &second) in finals.iter().zip(&ends).filter(|&(_, &second)| second != first) {
            if larger.keys().eq(smaller.keys()) && larger.values().zip(smaller.values()).all(|(a, b)| a >= b) {
                reader.connect(first, "Outranks", second, *element)?;
            }
        }
    }
    Ok(())
}

/// One with no token may only mean that none was set, so it does not count.
fn declared<'a>(reader: &mut Reader<'a>, lists: impl Iterator<Item = Xml<'a>>) -> Result<Vec<(Marking, Xml<'a>)>> {
    let mut finals = Vec::<(Marking, Xml<'a>)>::new();
    for element in lists.flat_map(|list| tagged(list, "marking")) {
        let mut marking = Marking::new();
        for entry in tagged(element, "place") {
            let place = reader.node(&required(entry, "idref")?)?;
            let count = reader.counter.count(Some(entry), "final marking", MAX_WEIGHT)?;
            let Some(count) = count.filter(|_| reader.is_a(place, "Place") && !marking.contains_key(&place)) else {
                let error = entry.span().error("a final marking names each place once, with a count");
                return Err(error.hint("write `<place idref=\"...\"><text>1</text></place>`"));
            };
            marking.extend((count > 0).then_some((place, count)));
        }
        if marking.is_empty() {
            reader.unread.report(element, "a final marking with no token is not taken as an end".into());
        } else if finals.iter().all(|(other, _)| *other != marking) {
            finals.push((marking, element));
        }
        if finals.len() > MAX_MARKINGS {
            let error = element.span().error(format!("the net has more than {MAX_MARKINGS} final markings"));
            return Err(error.hint("lead them to one place, by a transition for each"));
        }
    }
    Ok(finals)
}

/// A workflow net has one place that nothing fills, which holds the only token, and one that nothing takes from.
fn workflow_sink(reader: &Reader<'_>) -> Option<NodeId> {
    let only_without = |ty, direction| {
        let mut places = reader.places.iter().filter(|&&place| reader.beside(place, ty, direction).next().is_none());
        places.next().copied().filter(|_| places.next().is_none())
    };
    let (source, sink) = (only_without("Output", In)?, only_without("Input", Out)?);
    reader.places.iter().all(|&place| reader.tokens(place) == i64::from(place == source)).then_some(sink)
}

/// If not, every stop leaves a token that waits, and the net needs nothing added.
fn can_run_empty(reader: &Reader<'_>) -> bool {
    let is_waiting = |place| reader.places.binary_search(&place).is_ok();
    reader.places.iter().all(|&place| reader.tokens(place) == 0)
        || reader.transitions.iter().any(|&(transition, _)| !reader.beside(transition, "Output", Out).any(is_waiting))
}

fn is_used(reader: &Reader<'_>, place: NodeId) -> bool {
    let uses = [("Input", Out), ("Inhibits", Out), ("Resets", In)];
    uses.into_iter().any(|(ty, direction)| reader.beside(place, ty, direction).next().is_some())
}

fn enables_any(reader: &Reader<'_>, marking: &Marking) -> bool {
    reader.transitions.iter().any(|&(transition, _)| {
        let mut taken = Marking::new();
        // The places that the reader adds always hold their token.
        let mut inputs = reader.beside(transition, "Input", In).filter(|it| reader.places.binary_search(it).is_ok());
        let has_enough = inputs.all(|place| {
            let count = taken.entry(place).or_default();
            *count += 1;
            marking.get(&place) >= Some(count)
        });
        has_enough && !reader.beside(transition, "Inhibits", In).any(|place| marking.contains_key(&place))
    })
}

/// Tokens in a sink can be taken as soon as they are there. Any others only once the net has stopped, and
/// taking them must not wake a transition that they inhibit.
fn wait_for_stop(reader: &mut Reader<'_>, end: NodeId, marking: &Marking, cause: Xml<'_>) -> Result<()> {
    let all_after = |ty| marking.keys().flat_map(|&place| reader.beside(place, ty, Out)).collect::<BTreeSet<_>>();
    let is_in_file = |node: &NodeId| reader.transitions.binary_search_by_key(node, |it| it.0).is_ok();
    let [rivals, held_back] =
        ["Input", "Inhibits"].map(|ty| Vec::from_iter(all_after(ty).into_iter().filter(is_in_file)));
    for place in reader.places.clone().into_iter().filter(|place| !marking.contains_key(place)) {
        reader.connect(place, "Inhibits", end, cause)?;
    }
    rivals.into_iter().try_for_each(|rival| reader.connect(rival, "Outranks", end, cause).map(drop))?;
    if !held_back.is_empty() {
        let ended = reader.imply("Place", cause)?;
        reader.set(ended, "waiting", false)?;
        reader.connect(end, "Output", ended, cause)?;
        held_back.into_iter().try_for_each(|other| reader.connect(ended, "Inhibits", other, cause).map(drop))?;
    }
    Ok(())
}
