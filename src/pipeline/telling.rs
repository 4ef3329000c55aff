//! Tells a run that shows something about a requirement or about time.

use std::collections::BTreeSet;

use super::FindingKind;
use super::playback::{moments, timed_moments};
use super::witness::{Held, Tracer, Witness};
use crate::graph::NodeId;
use crate::logic::{Run, Sequel};
use crate::net::{Extreme, Stretch, Time, TransitionId};

/// As a violation that has no words yet.
pub(super) fn told(tracer: &Tracer<'_>, Run { mut steps, then }: Run, stretch: Stretch) -> Witness {
    let mut cycle = if let Sequel::Repeats(cycle) = then { cycle } else { Vec::new() };
    // A cycle is told from a node's step, and not from the choice that ends one.
    let is_step = |&id: &TransitionId| tracer.runner(tracer.lowered.moves[id as usize]).is_some();
    let first = cycle.iter().position(is_step).unwrap_or(0);
    steps.extend(&cycle[..first]);
    cycle.rotate_left(first);
    let trace = timed_moments(tracer, &[steps.as_slice(), &cycle].concat(), stretch);
    let before = if cycle.is_empty() { trace.len() } else { moments(tracer, &steps).len() };
    let (repeated, mut seen): (BTreeSet<NodeId>, _) =
        (trace[before..].iter().map(|moment| moment.node).collect(), BTreeSet::new());
    let nodes = trace.iter().map(|moment| moment.node).filter(|&node| seen.insert(node));
    let nodes = nodes.map(|node| (node, Held { inside: repeated.contains(&node), ..Held::default() })).collect();
    let repeats_from = (before < trace.len()).then_some(before);
    Witness { repeats_from, ..Witness::new(FindingKind::Violation, nodes, trace) }
}

pub(super) fn violation(tracer: &Tracer<'_>, subject: &str, run: Option<Run>) -> Witness {
    let (net, witness) = (&tracer.lowered.net, told(tracer, run.clone().unwrap_or_default(), Stretch::default()));
    let how = run.map_or(String::new(), |Run { steps, then }| match then {
        Sequel::Anything if witness.trace.is_empty() => " at the start".to_owned(),
        Sequel::Anything => " after these steps".to_owned(),
        Sequel::Stops if witness.trace.is_empty() => ", since nothing can move at the start".to_owned(),
        Sequel::Stops if !net.waiting_after(&steps).is_empty() => " on a run that gets stuck".to_owned(),
        Sequel::Stops => " on a run that ends".to_owned(),
        Sequel::Repeats(_) => {
            format!(
                " on a run that repeats for ever from step {}",
                witness.repeats_from.unwrap_or(witness.trace.len()) + 1
            )
        }
    });
    Witness { message: Some(format!("{subject} fails{how}")), ..witness }
}

/// Why the longest run has no bound.
pub(super) fn endless(tracer: &Tracer<'_>, longest: &Extreme) -> String {
    match longest.idler.map(|step| tracer.runner(tracer.lowered.moves[step as usize])) {
        Some(Some(node)) => format!("\"{}\" can take any time", tracer.model.title(node)),
        Some(None) => "an event from outside can take any time".to_owned(),
        None => "a loop can go round any number of times".to_owned(),
    }
}

/// The violation, if the longest run takes more than is allowed.
pub(super) fn late(tracer: &Tracer<'_>, subject: &str, longest: Extreme, allowed: Time) -> Option<Witness> {
    let how = match longest.time {
        Some(time) if time <= allowed => return None,
        Some(time) if longest.after == 0 => format!("it can take {time}"),
        Some(time) => {
            format!("it can take {time} after step {}", moments(tracer, &longest.run.steps[..longest.after]).len())
        }
        None => endless(tracer, &longest),
    };
    let stretch = longest.stretch(allowed + 1);
    Some(Witness { message: Some(format!("{subject} fails: {how}")), ..told(tracer, longest.run, stretch) })
}
