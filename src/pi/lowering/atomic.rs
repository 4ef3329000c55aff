//! Agents marked `atomic`, which talk to buffers. Each is one transition.

use rustc_hash::FxHashMap;

use super::unfolding::{Instance, Point, PointId, Role};
use crate::diagnostic::Result;
use crate::net::{Move, Transition, TransitionId, arcs};
use crate::pi::syntax::{Prefix, Process, Program, Site};

/// The transitions get their ids from `first` on.
pub(super) fn transitions(
    program: &Program,
    points: &[Point],
    instances: &[Instance],
    first: TransitionId,
) -> Result<Vec<(Transition, Move<Site>)>> {
    let mut by_agent = FxHashMap::<usize, Vec<TransitionId>>::default();
    instances.iter().zip(first..).for_each(|(instance, id)| by_agent.entry(instance.agent).or_default().push(id));
    let lower = |instance: &Instance| {
        let (transition, what) = transition(program, points, instance)?;
        let yields_to = &program.definitions[instance.agent].marks.yields_to;
        let superiors = yields_to.iter().filter_map(|agent| by_agent.get(agent)).flatten().copied().collect();
        Ok((Transition { superiors, ..transition }, what))
    };
    instances.iter().map(lower).collect()
}

/// The parts must come in the order in which a transition has them: it tests and takes, clears, and gives.
fn transition(program: &Program, points: &[Point], instance: &Instance) -> Result<(Transition, Move<Site>)> {
    let definition = &program.definitions[instance.agent];
    let refuse = |site: Site| {
        let error = program.span(site).error("an atomic agent cannot do this here");
        error.hint("it tests and takes from buffers, clears some, gives to some, and then repeats itself or ends")
    };
    let Process::Chain { prefixes, then } = &definition.body else { return Err(refuse(definition.text.start)) };
    let (mut transition, mut what) = (Transition::default(), Move::Internal);
    let (mut takes, mut gives) = (Vec::<PointId>::new(), Vec::<PointId>::new());
    for (prefix, site) in prefixes {
        let (name, is_input) = match prefix {
            Prefix::Silent { is_step } => {
                what = if *is_step { Move::Step(*site) } else { what };
                continue;
            }
            Prefix::Input { channel, binds } if binds.is_empty() => (channel, true),
            Prefix::Output { channel, sends } if sends.is_empty() => (channel, false),
            _ => return Err(refuse(*site)),
        };
        let channel = instance.channels[*name as usize];
        let may_take = gives.is_empty() && transition.resets.is_empty();
        match (points[channel as usize].role, is_input) {
            (Role::Channel { is_bookkeeping: true }, _) => {}
            (Role::Empty(buffer), true) if may_take && !takes.contains(&buffer) => transition.inhibitors.push(buffer),
            (Role::Buffer { .. }, true) if may_take => takes.push(channel),
            (Role::Clear(buffer), false) if gives.is_empty() => transition.resets.push(buffer),
            (Role::Buffer { .. }, false) => gives.push(channel),
            _ => return Err(refuse(*site)),
        }
    }
    match &**then {
        _ if takes.is_empty() => return Err(refuse(definition.text.start)),
        Process::Call { agent, .. } if program.definitions[*agent].marks.end => {
            (transition.ends, transition.gives_up) = (true, program.definitions[*agent].marks.limit);
        }
        Process::Call { agent, arguments, .. }
            if *agent == instance.agent && arguments.iter().copied().eq(0..definition.parameters as u32) =>
        {
            transition.outputs = arcs(gives);
        }
        _ => return Err(refuse(definition.text.start)),
    }
    Ok((Transition { inputs: arcs(takes), ..transition }, what))
}
