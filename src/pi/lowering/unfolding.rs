//! Unfolds agents whose channels are fixed into the finitely many points at which they can wait.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Reading;
use crate::diagnostic::{Diagnostic, Result};
use crate::pi::syntax::{Definition, Marks, Prefix, Process, Program, Site};

const MAX_CALL_DEPTH: usize = 200;
const MAX_POINTS: usize = 20_000_000;
/// Where the net is only a short cut, it may have this many points, and one for each byte of text.
const POINTS_FOR_A_SHORT_CUT: usize = 100_000;

/// An index of `Unfolding::points`. A channel is the point at which its messages wait.
pub(super) type PointId = u32;

pub(super) struct Point {
    pub site: Site,
    pub role: Role,
    pub branches: SmallVec<[Branch; 1]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// Holds outputs with nothing after them: `'x.0`.
    Channel {
        is_bookkeeping: bool,
    },
    /// The start of an agent, or another point that several branches may lead to.
    Start {
        at_rest: bool,
    },
    /// Inside an agent, so one branch alone leads here.
    Inside,
    /// Holds what an agent marked `keeps` leaves behind.
    Kept,
    /// The first channel of an agent marked `buffer`.
    Buffer {
        at_rest: bool,
        is_watched: bool,
    },
    /// Its second and its third.
    Clear(PointId),
    Empty(PointId),
}

/// An agent marked `atomic`, with its arguments.
pub(super) struct Instance {
    pub agent: usize,
    pub channels: Vec<PointId>,
}

#[derive(Clone)]
pub(super) struct Branch {
    pub action: Action,
    pub then: Parts,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Action {
    Silent { step: Option<Site> },
    Input(PointId),
    Output(PointId),
}

/// What runs side by side.
#[derive(Clone, Default)]
pub(super) struct Parts {
    pub points: SmallVec<[PointId; 4]>,
    pub ends: bool,
}

/// A process, less its first `skip` prefixes, in one instance of a definition.
#[derive(Clone, Copy)]
struct Term<'a> {
    process: &'a Process,
    skip: usize,
    /// Where the instance's channels start in `Unfolding::names`.
    instance: usize,
    keeps: bool,
    /// It is a call inside a sum, so other sums may have its branches too.
    is_shared: bool,
}

pub(super) struct Unfolding<'a> {
    program: &'a Program,
    reading: Reading,
    max_points: usize,
    pub points: Vec<Point>,
    pub atomic: Vec<Instance>,
    names: Vec<PointId>,
    /// By agent and then its arguments.
    instances: FxHashMap<SmallVec<[u32; 6]>, Parts>,
    summands: FxHashMap<SmallVec<[u32; 6]>, SmallVec<[Branch; 1]>>,
    unexpanded: Vec<(PointId, Term<'a>)>,
    /// Only what runs once, at the start, may make new channels.
    is_starting: bool,
    channel_count: usize,
    depth: usize,
}

impl<'a> Unfolding<'a> {
    /// Returns what runs at the start, too.
    pub(super) fn new(program: &'a Program, main: &'a Definition, reading: Reading) -> Result<(Self, Parts)> {
        let bytes: usize = program.definitions.iter().map(|definition| definition.text.len()).sum();
        let mut this = Self {
            program,
            reading,
            max_points: if reading == Reading::Marked { MAX_POINTS } else { POINTS_FOR_A_SHORT_CUT + bytes },
            points: Vec::new(),
            atomic: Vec::new(),
            names: Vec::new(),
            instances: FxHashMap::default(),
            summands: FxHashMap::default(),
            unexpanded: Vec::new(),
            is_starting: true,
            channel_count: 0,
            depth: 0,
        };
        let mut start = Parts::default();
        let marks = this.marks(main);
        start.ends = marks.end;
        if !marks.end {
            let role = Role::Start { at_rest: marks.rest };
            this.enter(main, &[], main.text.start, |this, body| this.spawn(body, role, &mut start))?;
        }
        this.is_starting = false;
        while let Some((point, term)) = this.unexpanded.pop() {
            let mut branches = SmallVec::new();
            this.branches(term, &mut branches)?;
            this.points[point as usize].branches = branches;
        }
        Ok((this, start))
    }

    fn refuse(&self, site: Site, what: &str) -> Diagnostic {
        let error = self.program.span(site).error(format!("the checker cannot handle {what} beside a referee"));
        error.hint("with buffers and atomic agents, all channels must be made at the start and carry no names")
    }

    fn marks(&self, definition: &'a Definition) -> &'a Marks {
        static NONE: LazyLock<Marks> = LazyLock::new(Marks::default);
        if self.reading == Reading::Marked { &definition.marks } else { &NONE }
    }

    fn callee(&self, agent: usize, arguments: usize, site: Site) -> Result<&'a Definition> {
        let definition = &self.program.definitions[agent];
        let fits = definition.is_defined && definition.parameters == arguments;
        if fits { Ok(definition) } else { Err(self.refuse(site, "an abstraction")) }
    }

    fn add_point(&mut self, site: Site, role: Role) -> Result<PointId> {
        if self.points.len() == self.max_points {
            let message = format!("the agents unfold into more than {} states", self.max_points);
            return Err(self.program.span(site).error(message).limit());
        }
        self.points.push(Point { site, role, branches: SmallVec::new() });
        Ok(self.points.len() as PointId - 1)
    }

    fn channel(&self, term: Term<'_>, name: u32) -> PointId {
        self.names[term.instance + name as usize]
    }

    fn role(&self, term: Term<'_>, name: u32) -> Role {
        self.points[self.channel(term, name) as usize].role
    }

    fn is_bookkeeping(&self, term: Term<'_>, name: u32) -> bool {
        self.role(term, name) == Role::Channel { is_bookkeeping: true }
    }

    /// Adds the points at which a term's parallel parts wait.
    fn spawn(&mut self, mut term: Term<'a>, role: Role, parts: &mut Parts) -> Result<()> {
        let site = loop {
            let (prefixes, then) = match term.process {
                Process::Nil => return Ok(()),
                Process::Parallel(all) => {
                    return all.iter().try_for_each(|process| self.spawn(Term { process, ..term }, role, parts));
                }
                Process::Call { agent, arguments, site } => {
                    let arguments: SmallVec<[_; 8]> = arguments.iter().map(|&name| self.channel(term, name)).collect();
                    return self.spawn_call(*agent, &arguments, *site, parts);
                }
                Process::Apply { site, .. } => return Err(self.refuse(*site, "an abstraction")),
                Process::Sum(_) => break term.process.site().unwrap_or(0),
                Process::Chain { prefixes, then } => (&prefixes[term.skip..], &**then),
            };
            match prefixes {
                [] => term = Term { process: then, skip: 0, ..term },
                [(Prefix::Restriction(name), site), ..] if self.is_starting => {
                    self.names[term.instance + *name as usize] =
                        self.add_point(*site, Role::Channel { is_bookkeeping: false })?;
                    self.channel_count += 1;
                    term.skip += 1;
                }
                [(Prefix::Output { channel, .. } | Prefix::Input { channel, .. }, _), ..]
                    if self.is_bookkeeping(term, *channel) =>
                {
                    term.skip += 1
                }
                [(Prefix::Output { channel, sends }, _), ..]
                    if sends.is_empty() && matches!(self.role(term, *channel), Role::Buffer { .. }) =>
                {
                    parts.points.push(self.channel(term, *channel));
                    term.skip += 1
                }
                [(Prefix::Output { channel, sends }, _)] if sends.is_empty() && matches!(then, Process::Nil) => {
                    parts.points.push(self.channel(term, *channel));
                    return Ok(());
                }
                [(_, site), ..] => break *site,
            }
        };
        let point = self.add_point(site, role)?;
        self.unexpanded.push((point, term));
        parts.points.push(point);
        Ok(())
    }

    fn spawn_call(&mut self, agent: usize, arguments: &[PointId], site: Site, parts: &mut Parts) -> Result<()> {
        let definition = self.callee(agent, arguments.len(), site)?;
        let marks = self.marks(definition);
        parts.ends |= marks.end;
        if marks.end {
            return Ok(());
        } else if marks.bookkeeping || marks.buffer || marks.atomic {
            return self.set_up(agent, arguments, site);
        }
        let key: SmallVec<_> = std::iter::once(agent as u32).chain(arguments.iter().copied()).collect();
        let mut own = Parts::default();
        let known = match self.instances.get(&key) {
            Some(known) => known,
            None => {
                let channels = self.channel_count;
                self.enter(definition, arguments, site, |this, body| {
                    this.spawn(body, Role::Start { at_rest: marks.rest }, &mut own)
                })?;
                if channels == self.channel_count { self.instances.entry(key).or_insert(own) } else { &own }
            }
        };
        parts.points.extend_from_slice(&known.points);
        parts.ends |= known.ends;
        match parts.points.len() > self.max_points {
            true => Err(self.refuse(site, "so many agents side by side")),
            false => Ok(()),
        }
    }

    /// An agent that is not unfolded, since its mark says what it does.
    fn set_up(&mut self, agent: usize, arguments: &[PointId], site: Site) -> Result<()> {
        let marks = &self.program.definitions[agent].marks;
        if !self.is_starting {
            return Err(self.refuse(site, "bookkeeping that starts later than the main agent"));
        } else if marks.atomic {
            self.atomic.push(Instance { agent, channels: arguments.to_vec() });
            return Ok(());
        }
        for (position, &channel) in arguments.iter().enumerate() {
            let role = &mut self.points[channel as usize].role;
            *role = match position {
                0 if marks.buffer => Role::Buffer { at_rest: marks.rest, is_watched: marks.watched },
                1 if marks.buffer => Role::Clear(arguments[0]),
                2 if marks.buffer => Role::Empty(arguments[0]),
                _ if matches!(role, Role::Channel { .. }) => Role::Channel { is_bookkeeping: true },
                _ => continue,
            };
        }
        Ok(())
    }

    fn enter(
        &mut self,
        definition: &'a Definition,
        arguments: &[PointId],
        site: Site,
        unfold: impl FnOnce(&mut Self, Term<'a>) -> Result<()>,
    ) -> Result<()> {
        if self.depth == MAX_CALL_DEPTH {
            return Err(self.refuse(site, &format!("calls that nest {MAX_CALL_DEPTH} deep")));
        }
        let instance = self.names.len();
        self.names.extend_from_slice(arguments);
        self.names.resize(instance + definition.names.len(), 0);
        self.depth += 1;
        unfold(
            self,
            Term {
                process: &definition.body,
                skip: 0,
                instance,
                keeps: self.marks(definition).keeps,
                is_shared: false,
            },
        )?;
        self.depth -= 1;
        Ok(())
    }

    /// Adds the things that a term can do first.
    fn branches(&mut self, term: Term<'a>, branches: &mut SmallVec<[Branch; 1]>) -> Result<()> {
        let (prefix, site) = match term.process {
            Process::Nil => return Ok(()),
            Process::Sum(all) => {
                return all.iter().try_for_each(|process| self.branches(Term { process, ..term }, branches));
            }
            Process::Parallel(_) => {
                return Err(self.refuse(term.process.site().unwrap_or(0), "a `|` directly under a `+`"));
            }
            Process::Apply { site, .. } => return Err(self.refuse(*site, "an abstraction")),
            Process::Call { agent, arguments, site } => {
                let definition = self.callee(*agent, arguments.len(), *site)?;
                let marks = self.marks(definition);
                if marks.end || marks.bookkeeping || marks.buffer || marks.atomic {
                    return Err(self.refuse(*site, "an end or bookkeeping directly under a `+`"));
                }
                let arguments: Vec<_> = arguments.iter().map(|&name| self.channel(term, name)).collect();
                let key: SmallVec<_> = std::iter::once(*agent as u32).chain(arguments.iter().copied()).collect();
                if !self.summands.contains_key(&key) {
                    let mut own = SmallVec::new();
                    self.enter(definition, &arguments, *site, |this, body| {
                        this.branches(Term { is_shared: true, ..body }, &mut own)
                    })?;
                    self.summands.insert(key.clone(), own);
                }
                branches.extend(self.summands[&key].iter().cloned());
                return if branches.len() > self.max_points {
                    Err(self.refuse(*site, "so large a sum"))
                } else {
                    Ok(())
                };
            }
            Process::Chain { prefixes, .. } => (&prefixes[term.skip].0, prefixes[term.skip].1),
        };
        let action = match prefix {
            Prefix::Silent { is_step } => Action::Silent { step: is_step.then_some(site) },
            Prefix::Input { channel, .. } | Prefix::Output { channel, .. } if self.is_bookkeeping(term, *channel) => {
                Action::Silent { step: None }
            }
            Prefix::Input { channel, .. } | Prefix::Output { channel, .. }
                if !matches!(self.role(term, *channel), Role::Channel { .. }) =>
            {
                return Err(self.refuse(site, "talk with a buffer by an agent that is not atomic"));
            }
            Prefix::Input { channel, binds } if binds.is_empty() => Action::Input(self.channel(term, *channel)),
            Prefix::Output { channel, sends } if sends.is_empty() => Action::Output(self.channel(term, *channel)),
            Prefix::Restriction(_) => return Err(self.refuse(site, "a channel that is made while the agents run")),
            Prefix::Match(..) => return Err(self.refuse(site, "a match")),
            _ => return Err(self.refuse(site, "name passing")),
        };
        let mut then = Parts::default();
        let role = if term.is_shared { Role::Start { at_rest: false } } else { Role::Inside };
        self.spawn(Term { skip: term.skip + 1, is_shared: false, ..term }, role, &mut then)?;
        if term.keeps && matches!(action, Action::Silent { step: Some(_) }) {
            then.points.push(self.add_point(site, Role::Kept)?);
        }
        branches.push(Branch { action, then });
        Ok(())
    }
}
