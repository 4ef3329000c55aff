//! Turns agents into code. Abstractions and concretions are folded into the prefixes before them, so
//! that only processes are left.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Sameness;
use super::{Body, Code, Kind, LOCAL, Point, PointId, Slot, roles, twins};
use crate::diagnostic::Result;
use crate::pi::arity::Arities;
use crate::pi::syntax::{Definition, Local, Prefix, Process, Program, Site};

/// A join of n inputs has n points of up to n parameters.
const MAX_PARAMETERS: usize = 50_000_000;

/// A name, numbered across all definitions. It is an index of `Compiler::binders`.
type Var = usize;

/// A body, or a concretion, whose names are not yet slots.
#[derive(Default)]
struct Draft {
    new: Vec<Var>,
    parts: Vec<(PointId, Vec<Var>)>,
    gives: Vec<Var>,
}

/// A prefix whose continuation is still being compiled.
struct Frame {
    point: Point,
    uses: Vec<Var>,
    binds: Vec<Var>,
    outer: Draft,
}

/// One use of a definition.
struct Scope<'a> {
    definition: &'a Definition,
    agent: Option<usize>,
    vars: Vec<Var>,
    /// Only the names that it gives are wanted.
    is_head_only: bool,
}

/// A defined concretion. Its caller makes the new names, and passes them after the arguments.
struct Concretion {
    new: Vec<Site>,
    /// Positions in that longer list.
    gives: Vec<usize>,
}

/// The agent of a command. Its point's parameters are its free names, and then those that it takes.
pub struct Root {
    pub point: PointId,
    pub takes: Vec<Site>,
    pub gives: Vec<Slot>,
}

struct Compiler<'a> {
    program: &'a Program,
    arities: &'a Arities,
    sameness: Sameness,
    points: Vec<Point>,
    binders: Vec<Site>,
    /// By var, while a point is closed.
    slots: Vec<Option<Slot>>,
    agents: FxHashMap<usize, PointId>,
    concretions: FxHashMap<usize, Rc<Concretion>>,
    uncompiled: Vec<usize>,
    parameters: usize,
}

pub fn compile(
    program: &Program,
    arities: &Arities,
    roots: &[&Definition],
    sameness: Sameness,
) -> Result<(Code, Vec<Root>)> {
    let (points, binders, slots, agents, concretions, uncompiled, parameters) = Default::default();
    let mut compiler =
        Compiler { program, arities, sameness, points, binders, slots, agents, concretions, uncompiled, parameters };
    let mut compiled = Vec::new();
    for root in roots {
        let point = compiler.add(Point::default());
        compiled.push(compiler.definition(root, program.find(&root.name), point)?);
    }
    while let Some(agent) = compiler.uncompiled.pop() {
        compiler.definition(&program.definitions[agent], Some(agent), compiler.agents[&agent])?;
    }
    let mut code = Code { points: compiler.points };
    let identities = if sameness == Sameness::Twins {
        twins::identities(&code)
    } else {
        (0..code.points.len() as PointId).collect()
    };
    code.points.iter_mut().zip(identities).for_each(|(point, identity)| point.identity = identity);
    roles::assign(&mut code, sameness);
    Ok((code, compiled))
}

impl<'a> Compiler<'a> {
    fn add(&mut self, point: Point) -> PointId {
        self.points.push(point);
        self.points.len() as PointId - 1
    }

    fn vars(&mut self, binders: &[Site]) -> Vec<Var> {
        self.binders.extend(binders);
        self.slots.resize(self.binders.len(), None);
        (self.binders.len() - binders.len()..self.binders.len()).collect()
    }

    /// Returns the parameters too. A named concretion's are followed by the new names that it gives.
    fn draft(
        &mut self,
        definition: &'a Definition,
        agent: Option<usize>,
        is_head_only: bool,
    ) -> Result<(Vec<Var>, Draft)> {
        let mut scope = Scope { definition, agent, vars: self.vars(&definition.names), is_head_only };
        let further = self.arities.head(self.program, definition, &definition.body)?.takes;
        let (arguments, mut draft) = (self.vars(&further), Draft::default());
        let listed = definition.free.iter().copied().chain(0..definition.parameters as Local);
        let mut parameters: Vec<Var> =
            listed.map(|name| scope.vars[name as usize]).chain(arguments.iter().copied()).collect();
        self.process(&definition.body, &mut scope, arguments.into(), true, &mut draft)?;
        parameters.extend(draft.new.extract_if(.., |var| agent.is_some() && draft.gives.contains(var)));
        Ok((parameters, draft))
    }

    fn concretion(&mut self, agent: usize) -> Result<Rc<Concretion>> {
        if !self.concretions.contains_key(&agent) {
            let (parameters, draft) = self.draft(&self.program.definitions[agent], Some(agent), true)?;
            let new =
                parameters[self.arities.agent(agent).takes.len()..].iter().map(|&var| self.binders[var]).collect();
            let gives = draft.gives.iter().filter_map(|var| parameters.iter().position(|other| other == var)).collect();
            self.concretions.insert(agent, Rc::new(Concretion { new, gives }));
        }
        Ok(Rc::clone(&self.concretions[&agent]))
    }

    fn definition(&mut self, definition: &'a Definition, agent: Option<usize>, id: PointId) -> Result<Root> {
        let (parameters, mut draft) = self.draft(definition, agent, false)?;
        if self.sameness == Sameness::Place && definition.marks.end {
            // It has a step, so that a sum can choose it.
            let site = definition.text.start;
            let then = Draft { parts: vec![self.marker(agent, site)], ..Draft::default() };
            let (step, _) = self.close(
                Point { kind: Kind::Silent, site, agent, ..Point::default() },
                Vec::new(),
                &[],
                &[],
                vec![then],
            )?;
            draft.parts = vec![(self.add(step), Vec::new())];
        }
        if let (Some(_), [], [(whole, given)]) = (agent, draft.new.as_slice(), draft.parts.as_mut_slice())
            && draft.gives.is_empty()
            && self.points[*whole as usize].kind != Kind::Agent
        {
            self.give_title(*whole, given, &parameters);
        }
        let point = Point { kind: Kind::Agent, site: definition.text.start, agent, ..Point::default() };
        let (gives, takes) = (std::mem::take(&mut draft.gives), parameters[definition.free.len()..].iter());
        let takes = takes.map(|&var| self.binders[var]).collect();
        let (mut point, _) = self.close(point, parameters, &gives, &[], vec![draft])?;
        let gives = std::mem::take(&mut point.uses).into_vec();
        self.points[id as usize] = point;
        Ok(Root { point: id, takes, gives })
    }

    /// Lets a point be shown as a call of its definition, for which it needs all of that one's names.
    fn give_title(&mut self, whole: PointId, given: &mut Vec<Var>, parameters: &[Var]) {
        let mut slots: FxHashMap<Var, Slot> = given.iter().copied().zip(0..).collect();
        let slot = |&var: &Var| {
            *slots.entry(var).or_insert_with(|| {
                given.push(var);
                given.len() as Slot - 1
            })
        };
        let point = &mut self.points[whole as usize];
        point.title = Some(parameters.iter().map(slot).collect());
        point.parameters = given.len();
    }

    fn marker(&mut self, agent: Option<usize>, site: Site) -> (PointId, Vec<Var>) {
        (self.add(Point { site, agent, ..Point::default() }), Vec::new())
    }

    /// Returns the point and the vars of its parameters, which begin with those that are given.
    fn close(
        &mut self,
        mut point: Point,
        mut parameters: Vec<Var>,
        uses: &[Var],
        binds: &[Var],
        drafts: Vec<Draft>,
    ) -> Result<(Point, Vec<Var>)> {
        parameters.iter().zip(0..).for_each(|(&var, slot)| self.slots[var] = Some(slot));
        for draft in &drafts {
            binds.iter().chain(&draft.new).zip(LOCAL..).for_each(|(&var, slot)| self.slots[var] = Some(slot));
        }
        let mut slot = |&var: &Var| {
            *self.slots[var].get_or_insert_with(|| {
                parameters.push(var);
                parameters.len() as Slot - 1
            })
        };
        point.uses = uses.iter().map(&mut slot).collect();
        point.binds = binds.iter().map(|&var| self.binders[var]).collect();
        for draft in drafts {
            let parts = draft.parts.iter().map(|(part, vars)| (*part, vars.iter().map(&mut slot).collect())).collect();
            point.bodies.push(Body { new: draft.new.iter().map(|&var| self.binders[var]).collect(), parts });
        }
        parameters.iter().for_each(|&var| self.slots[var] = None);
        point.parameters = parameters.len();
        self.parameters += parameters.len();
        if self.parameters > MAX_PARAMETERS {
            let message = format!("the prefixes of these agents hold more than {MAX_PARAMETERS} names between them");
            return Err(self.program.span(point.site).error(message).limit());
        }
        Ok((point, parameters))
    }

    /// Adds a process, applied to `arguments`, to a draft.
    fn process(
        &mut self,
        process: &'a Process,
        scope: &mut Scope<'a>,
        mut arguments: VecDeque<Var>,
        is_start: bool,
        draft: &mut Draft,
    ) -> Result<()> {
        if let Process::Call { arguments: first, .. } | Process::Apply { arguments: first, .. } = process {
            first.iter().rev().for_each(|&name| arguments.push_front(scope.vars[name as usize]));
        }
        match process {
            Process::Nil => {}
            Process::Apply { process, .. } => self.process(process, scope, arguments, is_start, draft)?,
            &Process::Call { agent, .. } => {
                if self.arities.agent(agent).gives > 0 {
                    let Concretion { new, gives } = &*self.concretion(agent)?;
                    let new = self.vars(new);
                    arguments.extend(&new);
                    draft.new.extend(new);
                    draft.gives.extend(gives.iter().map(|&at| arguments[at]));
                }
                if !self.agents.contains_key(&agent) {
                    let point = self.add(Point { kind: Kind::Agent, ..Point::default() });
                    self.agents.insert(agent, point);
                    self.uncompiled.push(agent);
                }
                draft.parts.push((self.agents[&agent], arguments.into()));
            }
            Process::Parallel(parts) => {
                for part in parts {
                    let takes = match arguments.is_empty() {
                        true => 0,
                        false => self.arities.head(self.program, scope.definition, part)?.takes.len(),
                    };
                    self.process(part, scope, arguments.drain(..takes).collect(), is_start, draft)?;
                }
            }
            Process::Sum(_) if scope.is_head_only => {}
            Process::Sum(_) => {
                let mut branches = Vec::new();
                self.branches(process, scope, is_start, &mut branches)?;
                if let [only] = branches.as_mut_slice() {
                    draft.new.append(&mut only.new);
                    draft.parts.append(&mut only.parts);
                } else if let Some(site) = process.site().filter(|_| !branches.is_empty()) {
                    let point = Point { kind: Kind::Sum, site, agent: scope.agent, is_start, ..Point::default() };
                    let (point, vars) = self.close(point, Vec::new(), &[], &[], branches)?;
                    draft.parts.push((self.add(point), vars));
                }
            }
            Process::Chain { prefixes, then } => self.chain(prefixes, then, scope, arguments, is_start, draft)?,
        }
        Ok(())
    }

    fn branches(
        &mut self,
        process: &'a Process,
        scope: &mut Scope<'a>,
        is_start: bool,
        found: &mut Vec<Draft>,
    ) -> Result<()> {
        if let Process::Sum(parts) = process {
            return parts.iter().try_for_each(|part| self.branches(part, scope, is_start, found));
        }
        let mut branch = Draft::default();
        self.process(process, scope, VecDeque::new(), is_start, &mut branch)?;
        match branch.parts.as_slice() {
            [] => {}
            // Such as `(P + Q | 0) + R`, which is one sum.
            [(sum, vars)]
                if self.points[*sum as usize].kind == Kind::Sum && !vars.iter().any(|var| branch.new.contains(var)) =>
            {
                for body in std::mem::take(&mut self.points[*sum as usize].bodies) {
                    let new = self.vars(&body.new);
                    let var = |&slot: &Slot| {
                        slot.checked_sub(LOCAL).map_or_else(|| vars[slot as usize], |local| new[local as usize])
                    };
                    let parts =
                        body.parts.iter().map(|(part, slots)| (*part, slots.iter().map(var).collect())).collect();
                    found.push(Draft { new, parts, gives: Vec::new() });
                }
            }
            _ => found.push(branch),
        }
        Ok(())
    }

    fn chain(
        &mut self,
        prefixes: &'a [(Prefix, Site)],
        then: &'a Process,
        scope: &mut Scope<'a>,
        mut arguments: VecDeque<Var>,
        mut is_start: bool,
        draft: &mut Draft,
    ) -> Result<()> {
        let mut frames = Vec::<Frame>::new();
        for &(ref prefix, site) in prefixes {
            let var = |name: &Local| scope.vars[*name as usize];
            let (kind, uses, binds) = match prefix {
                Prefix::Silent { .. } => (Kind::Silent, Vec::new(), Vec::new()),
                Prefix::Input { channel, binds } => (Kind::Input, vec![var(channel)], binds.iter().map(var).collect()),
                Prefix::Output { channel, sends } => {
                    (Kind::Output, [channel].into_iter().chain(sends).map(var).collect(), Vec::new())
                }
                Prefix::Match(one, other) => (Kind::Match, vec![var(one), var(other)], Vec::new()),
                Prefix::Restriction(name) | Prefix::Concretion(name) | Prefix::Abstraction(name) => {
                    match (prefix, frames.last_mut()) {
                        (Prefix::Restriction(_), _) => draft.new.push(var(name)),
                        (Prefix::Concretion(_), _) => draft.gives.push(var(name)),
                        (_, Some(input)) => input.binds.push(var(name)),
                        (_, None) => scope.vars[*name as usize] = arguments.pop_front().expect("arities are checked"),
                    }
                    continue;
                }
            };
            if scope.is_head_only {
                return Ok(());
            }
            let is_step = matches!(prefix, Prefix::Silent { is_step: true });
            let point = Point { kind, site, agent: scope.agent, is_start, is_step, ..Point::default() };
            frames.push(Frame { point, uses, binds, outer: std::mem::take(draft) });
            is_start &= kind == Kind::Match;
        }
        if let Some(input) = frames.last_mut().filter(|frame| frame.point.kind == Kind::Input) {
            arguments = self.vars(&self.arities.head(self.program, scope.definition, then)?.takes).into();
            input.binds.extend(&arguments);
        }
        self.process(then, scope, arguments, is_start, draft)?;
        while let Some(Frame { point, mut uses, binds, outer }) = frames.pop() {
            let mut inner = std::mem::replace(draft, outer);
            // `'a.(^x)[x]P` does just what `(^x)'a<x>.P` does.
            draft.new.extend(inner.new.extract_if(.., |var| inner.gives.contains(var)));
            uses.append(&mut inner.gives);
            if self.sameness == Sameness::Place && scope.definition.marks.keeps && point.is_step {
                inner.parts.push(self.marker(scope.agent, point.site));
            }
            let (point, vars) = self.close(point, Vec::new(), &uses, &binds, vec![inner])?;
            draft.parts.push((self.add(point), vars));
        }
        Ok(())
    }
}
