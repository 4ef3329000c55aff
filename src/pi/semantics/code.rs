//! Agents as closed pieces of code, and the threads that run them.

use smallvec::SmallVec;

use super::{Name, Names, Nature, Supply};
use crate::pi::syntax::Site;

pub type PointId = u32;

/// A parameter of a point or, from `LOCAL` on, a name that it receives and then one that its body makes.
pub type Slot = u32;
pub const LOCAL: Slot = 1 << 31;

#[derive(Default)]
pub struct Code {
    /// A point comes after those inside it, though not after the agents that it calls.
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    Silent,
    Input,
    Output,
    Match,
    /// One with no body is `0`, and stays behind as a marker.
    #[default]
    Sum,
    /// A whole definition. No thread waits here: it goes on to the body at once.
    Agent,
}

/// A place at which a thread can be.
#[derive(Default)]
pub struct Point {
    pub kind: Kind,
    pub parameters: usize,
    /// The channel and then the names that are sent, or the two sides of a match.
    pub uses: SmallVec<[Slot; 2]>,
    /// Where the names that are received are bound.
    pub binds: Vec<Site>,
    /// One, except for a sum.
    pub bodies: Vec<Body>,
    pub site: Site,
    /// The definition that it lies in, unless that is a command's agent.
    pub agent: Option<usize>,
    /// If it is the whole of its definition, the slots of that one's parameters.
    pub title: Option<Vec<Slot>>,
    /// No prefix of its definition comes before it.
    pub is_start: bool,
    /// The first `t` of its definition.
    pub is_step: bool,

    /// What a call is known by, and under marks any point.
    pub identity: PointId,
    /// A hash of its structure that ignores its free names.
    pub shape: u64,
    /// The parameters that can ever be used, each with a hash of how, in the order of those.
    pub roles: Vec<(Slot, u64)>,
    /// If some roles are tied: the shapes and roles of points inside it, which say what goes with what.
    pub groups: Vec<(u64, Vec<(Slot, u64)>)>,
    /// What it would take for a thread here to move: any one of these.
    pub needs: Vec<Need>,
}

/// `(^new)(parts)`
#[derive(Default)]
pub struct Body {
    pub new: Vec<Site>,
    pub parts: Vec<(PointId, Vec<Slot>)>,
}

#[derive(Clone, Copy)]
pub enum Need {
    Nothing,
    Partner(Slot),
    Match(Slot, Slot),
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Thread {
    pub point: PointId,
    pub names: Names,
    /// It can never move again, and only says that something was left here.
    pub is_spent: bool,
}

impl Clone for Thread {
    /// A `SmallVec` clones itself one element at a time.
    #[inline]
    fn clone(&self) -> Self {
        Self { names: Names::from_slice(&self.names), ..*self }
    }
}

impl Thread {
    pub fn name(&self, slot: Slot, locals: &[Name]) -> Name {
        slot.checked_sub(LOCAL).map_or_else(|| self.names[slot as usize], |local| locals[local as usize])
    }

    /// The threads of one of its bodies, with calls and matches still in place.
    pub fn parts<'a>(&'a self, body: &'a Body, locals: &'a [Name]) -> impl DoubleEndedIterator<Item = Self> + 'a {
        body.parts.iter().map(|(point, slots)| Self {
            point: *point,
            names: slots.iter().map(|&slot| self.name(slot, locals)).collect(),
            is_spent: false,
        })
    }
}

impl Body {
    /// The names that were received, and then its new ones.
    pub fn locals(&self, received: &[Name], supply: &mut Supply) -> Names {
        let mut locals = Names::from_slice(received);
        self.new.iter().for_each(|&binder| locals.push(supply.fresh(binder, Nature::Private)));
        locals
    }
}

impl std::ops::Index<&Thread> for Code {
    type Output = Point;

    fn index(&self, thread: &Thread) -> &Point {
        &self.points[thread.point as usize]
    }
}

impl Code {
    /// Adds the threads of one of a thread's bodies.
    pub fn spawn(
        &self,
        thread: &Thread,
        body: &Body,
        received: &[Name],
        supply: &mut Supply,
        threads: &mut Vec<Thread>,
    ) {
        thread.parts(body, &body.locals(received, supply)).for_each(|part| self.push(part, supply, threads));
    }

    /// Adds a thread, or what it unfolds into if it is a call or a match that holds.
    pub fn push(&self, thread: Thread, supply: &mut Supply, threads: &mut Vec<Thread>) {
        let point = &self[&thread];
        let side = |at: usize| thread.name(point.uses[at], &[]);
        if !thread.is_spent && (point.kind == Kind::Agent || point.kind == Kind::Match && side(0) == side(1)) {
            self.spawn(&thread, &point.bodies[0], &[], supply, threads);
        } else {
            threads.push(thread);
        }
    }

    pub fn renamed(&self, threads: Vec<Thread>, rename: impl Fn(Name) -> Name, supply: &mut Supply) -> Vec<Thread> {
        let mut renamed = Vec::with_capacity(threads.len());
        for mut thread in threads {
            thread.names.iter_mut().for_each(|name| *name = rename(*name));
            self.push(thread, supply, &mut renamed);
        }
        renamed
    }

    /// The names that a thread can ever use, each with its role.
    pub fn roles<'a>(&'a self, thread: &'a Thread) -> impl Iterator<Item = (Name, u64)> + 'a {
        let roles = if thread.is_spent { &[] } else { self[thread].roles.as_slice() };
        roles.iter().map(|&(slot, role)| (thread.names[slot as usize], role))
    }
}
