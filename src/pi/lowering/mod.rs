//! Turns agents into a net: a place for each point at which something waits, and a transition for
//! each silent step and each communication. It knows no agent by name.

mod atomic;
mod state_machine;
mod unfolding;

use smallvec::SmallVec;

use self::unfolding::{Action, Branch, Point, PointId, Role, Unfolding};
use super::arity::Arities;
use super::syntax::{Definition, Prefix, Process, Program, Site};
use crate::diagnostic::Result;
use crate::net::{self, Labelled, Move, Net, Place, Transition, Watch, arcs};
use crate::search::Limits;

/// A place is labelled with its channel's declaration, or the prefix that waits there; a step with an
/// agent's first `t`; and a handshake, in which a waiting sender meets a receiver, with its channel.
type Lowered = Labelled<Site>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reading {
    /// The marks say which stops are proper.
    Marked,
    /// The marks are comments, and every stop is a deadlock.
    Plain,
}

/// The net of a closed agent, read as its marks direct. `is_watched` says, for a channel's declaration,
/// whether two messages on it are a pile-up. The limits matter only if the agents pass or make channels.
pub fn lower(
    program: &Program,
    main: &str,
    is_watched: impl Fn(Site) -> bool,
    limits: Limits,
) -> Result<Labelled<Site>> {
    let definition = &program.definitions[program.find(main).ok_or_else(|| program.no_such_agent(main))?];
    if definition.parameters > 0 {
        let error = program
            .span(definition.text.start)
            .error(format!("agent `{main}` has parameters, so it is open to an environment"));
        return Err(error.hint("restrict them with (^...)"));
    }
    let mut lowered = lower_fixed(program, definition, Reading::Marked, &is_watched).or_else(|refusal| {
        Arities::of(program, &[definition])?;
        match program.definitions.iter().any(|definition| definition.marks.buffer || definition.marks.atomic) {
            true => Err(refusal),
            false => state_machine::lower(program, definition, &is_watched, limits),
        }
    })?;
    for definition in
        program.definitions.iter().filter(|definition| !definition.marks.end && !definition.marks.bookkeeping)
    {
        collect_steps(&definition.body, &mut lowered.steps);
    }
    Ok(lowered)
}

/// If a net shows that an agent can always move, how many states that took.
pub(super) fn never_stops(program: &Program, agent: &Definition, limits: Limits) -> Option<usize> {
    let is_closed = agent.free.is_empty() && agent.parameters == 0;
    let mut net = is_closed.then(|| lower_fixed(program, agent, Reading::Plain, &|_| false))?.ok()?.net;
    // `0` is a deadlock too, so something must always wait.
    net.places.push(Place { initial: 1, waiting: true, watch: Watch::No });
    net::rule_out_deadlock(&net, limits)
}

/// Fails unless all channels are made at the start and carry no names.
fn lower_fixed(
    program: &Program,
    definition: &Definition,
    reading: Reading,
    is_watched: &dyn Fn(Site) -> bool,
) -> Result<Lowered> {
    let (Unfolding { points, atomic, .. }, start) = Unfolding::new(program, definition, reading)?;
    let place = |point: &Point| Place {
        initial: 0,
        waiting: !matches!(
            point.role,
            Role::Start { at_rest: true } | Role::Channel { is_bookkeeping: true } | Role::Buffer { at_rest: true, .. }
        ),
        watch: match point.role {
            Role::Channel { .. } if is_watched(point.site) => Watch::Yes,
            Role::Buffer { is_watched: true, .. } => Watch::Yes,
            _ => Watch::No,
        },
    };
    let mut lowered = Lowered {
        net: Net {
            places: points.iter().map(place).collect(),
            transitions: Vec::new(),
            must_stop: reading == Reading::Marked && definition.marks.must_stop,
            ..Net::default()
        },
        places: points.iter().map(|point| point.site).collect(),
        ..Lowered::default()
    };
    start.points.iter().for_each(|&point| lowered.net.places[point as usize].initial += 1);
    if start.ends {
        lowered.net.places.push(Place { initial: 1, ..Place::default() });
        lowered.places.push(definition.text.start);
        lowered.add([points.len() as PointId], [], true, Move::Internal);
    }
    lowered.add_transitions(&points);
    for (transition, what) in atomic::transitions(program, &points, &atomic, lowered.moves.len() as u32)? {
        lowered.net.transitions.push(transition);
        lowered.moves.push(what);
    }
    lowered.net.check_priorities()?;
    lowered.net.drop_constant_places();
    Ok(lowered)
}

/// Who talks on a channel, apart from the messages that wait on it.
#[derive(Clone, Default)]
struct Traffic<'a> {
    receivers: usize,
    blocked_senders: Vec<(PointId, &'a Branch)>,
}

impl Lowered {
    fn add(
        &mut self,
        inputs: impl IntoIterator<Item = PointId>,
        outputs: impl IntoIterator<Item = PointId>,
        ends: bool,
        what: Move<Site>,
    ) {
        let outputs = if ends { SmallVec::new() } else { arcs(outputs) };
        self.net.transitions.push(Transition { inputs: arcs(inputs), outputs, ends, ..Transition::default() });
        self.moves.push(what);
    }

    fn add_transitions(&mut self, points: &[Point]) {
        let mut traffic = vec![Traffic::default(); points.len()];
        for (id, point) in (0..).zip(points) {
            for branch in &point.branches {
                match branch.action {
                    Action::Input(channel) => traffic[channel as usize].receivers += 1,
                    Action::Output(channel) => traffic[channel as usize].blocked_senders.push((id, branch)),
                    Action::Silent { .. } => {}
                }
            }
        }
        // A point comes after the one that leads to it, so it is absorbed before its own turn.
        let mut absorbed = vec![false; points.len()];
        for (id, point) in (0..).zip(points) {
            if absorbed[id as usize] {
                continue;
            }
            for mut branch in &point.branches {
                let mut inputs = SmallVec::<[PointId; 4]>::from_slice(&[id]);
                while let Some((channel, next)) =
                    put_off(branch, points, &traffic).filter(|_| point.branches.len() == 1)
                {
                    inputs.push(channel);
                    absorbed[next as usize] = true;
                    branch = &points[next as usize].branches[0];
                }
                let then = branch.then.points.iter().copied();
                match branch.action {
                    Action::Silent { step } => {
                        self.add(inputs, then, branch.then.ends, step.map_or(Move::Internal, Move::Step))
                    }
                    Action::Input(channel) => {
                        for &(sender, sent) in &traffic[channel as usize].blocked_senders {
                            let both = then.clone().chain(sent.then.points.iter().copied());
                            self.add(
                                [id, sender],
                                both,
                                branch.then.ends || sent.then.ends,
                                Move::Handshake(points[channel as usize].site),
                            );
                        }
                        self.add(inputs.into_iter().chain([channel]), then, branch.then.ends, Move::Internal);
                    }
                    Action::Output(_) => {}
                }
            }
        }
    }
}

/// An input that nobody competes for, and that no sender waits for, can be put off until the step
/// after it. So `x.y.t.P` is one transition. Returns the channel and the point after the input.
fn put_off(branch: &Branch, points: &[Point], traffic: &[Traffic<'_>]) -> Option<(PointId, PointId)> {
    let is_private = |channel: PointId| {
        traffic[channel as usize].receivers == 1 && traffic[channel as usize].blocked_senders.is_empty()
    };
    let (Action::Input(channel), &[next], false) = (branch.action, branch.then.points.as_slice(), branch.then.ends)
    else {
        return None;
    };
    let goes_on = match (points[next as usize].role, points[next as usize].branches.as_slice()) {
        (Role::Inside, [Branch { action: Action::Silent { .. }, .. }]) => true,
        (Role::Inside, [Branch { action: Action::Input(second), .. }]) => is_private(*second),
        _ => false,
    };
    (is_private(channel) && goes_on).then_some((channel, next))
}

fn collect_steps(process: &Process, sites: &mut Vec<Site>) {
    match process {
        Process::Nil | Process::Call { .. } => {}
        Process::Apply { process, .. } => collect_steps(process, sites),
        Process::Sum(all) | Process::Parallel(all) => all.iter().for_each(|process| collect_steps(process, sites)),
        Process::Chain { prefixes, then } => {
            match prefixes.iter().find(|(prefix, _)| matches!(prefix, Prefix::Silent { .. })) {
                Some(&(_, site)) => sites.push(site),
                None => collect_steps(then, sites),
            }
        }
    }
}
