//! Sorts threads into classes of structural congruence: up to bound names, unused names, and the order
//! of summands and of parallel parts at any depth.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Sameness;
use super::renaming::Renaming;
use super::{Code, Kind, Name, Names, Nature, Thread};
use crate::search::Interner;

type Class = u32;
type Words = SmallVec<[u32; 16]>;

/// Tags that keep the structures of bodies and of spent threads apart from those of points.
const BODY: u32 = u32::MAX;
const SPENT: u32 = u32::MAX - 1;

pub struct Classes<'a> {
    code: &'a Code,
    sameness: Sameness,
    /// By point: its class when it is given distinct names, whose order their roles alone decide.
    usual: Vec<Option<Class>>,
    /// Of other patterns, which are threads that number their names from 0.
    unusual: FxHashMap<Thread, Class>,
    structures: Interner,
    renaming: Renaming,
    /// By class: a pattern, and how many names it has.
    examples: Vec<Option<(Thread, usize)>>,
}

fn numbered(number: usize) -> Name {
    Name::new(number, Nature::Rigid)
}

impl<'a> Classes<'a> {
    pub fn new(code: &'a Code, sameness: Sameness) -> Self {
        let (unusual, structures, renaming, examples) = Default::default();
        Self { code, sameness, usual: vec![None; code.points.len()], unusual, structures, renaming, examples }
    }

    /// Appends a thread's class and names. These are the same for congruent threads.
    pub fn write(&mut self, thread: &Thread, words: &mut Vec<u32>) {
        while let Err(pattern) = self.try_write(thread, words) {
            // A stack of our own, since a chain of prefixes may be of any length.
            let mut wanted = vec![pattern];
            while let Some(pattern) = wanted.pop() {
                let missing = self.classify(&pattern);
                wanted.extend((!missing.is_empty()).then_some(pattern).into_iter().chain(missing));
            }
        }
    }

    /// Takes what `write` wrote from the front of `words`.
    pub fn read(&self, words: &mut &[u32], rename: impl Fn(Name) -> Name) -> Thread {
        let (pattern, count) = self.examples[words[0] as usize].as_ref().expect("it is the class of a thread");
        let name = |&name: &Name| if name == Name::UNUSED { name } else { rename(Name(words[1 + name.age()])) };
        let thread = Thread { names: pattern.names.iter().map(name).collect(), ..*pattern };
        *words = &words[1 + count..];
        thread
    }

    fn is_usual(&self, thread: &Thread) -> bool {
        let roles = &self.code[thread].roles;
        let name = |at: usize| thread.names[roles[at].0 as usize];
        let is_distinct = || match roles.len() {
            ..=16 => (1..roles.len()).all(|at| (0..at).all(|before| name(before) != name(at))),
            _ => {
                let mut names: Vec<Name> = (0..roles.len()).map(name).collect();
                names.sort_unstable();
                names.windows(2).all(|pair| pair[0] != pair[1])
            }
        };
        !thread.is_spent
            && (1..roles.len()).all(|at| roles[at - 1].1 < roles[at].1 || name(at - 1) < name(at))
            && is_distinct()
    }

    /// Fails, and writes nothing, with the thread's pattern if that has no class yet.
    fn try_write(&self, thread: &Thread, words: &mut impl Extend<u32>) -> Result<(), Thread> {
        if let Some(class) = self.usual[thread.point as usize].filter(|_| self.is_usual(thread)) {
            words.extend([class]);
            words.extend(self.code.roles(thread).map(|(name, _)| name.0));
            return Ok(());
        }
        let mut names: SmallVec<[(Name, u64); 8]> = self.code.roles(thread).collect();
        names.sort_unstable();
        names.dedup_by(|(name, role), (kept, sum)| {
            *sum = sum.wrapping_add(if name == kept { *role } else { 0 });
            name == kept
        });
        let mut order: SmallVec<[usize; 8]> = (0..names.len()).collect();
        order.sort_unstable_by_key(|&at| (names[at].1, at));
        order.iter().zip(0..).for_each(|(&at, number)| names[at].1 = number);
        let mut pattern = Thread { names: Names::from_elem(Name::UNUSED, thread.names.len()), ..*thread };
        for (&(slot, _), (name, _)) in self.code[thread].roles.iter().zip(self.code.roles(thread)) {
            pattern.names[slot as usize] =
                numbered(names[names.partition_point(|&(other, _)| other < name)].1 as usize);
        }
        let class = *self.unusual.get(&pattern).ok_or_else(|| pattern.clone())?;
        words.extend([class].into_iter().chain(order.into_iter().map(|at| names[at].0.0)));
        Ok(())
    }

    /// Gives a pattern its class, unless some of its parts have none yet. Returns those.
    fn classify(&mut self, pattern: &Thread) -> Vec<Thread> {
        let (point, mut missing) = (&self.code[pattern], Vec::new());
        let count = self.code.roles(pattern).map(|(name, _)| name.age() + 1).max().unwrap_or(0);
        let mut words = Words::new();
        if point.kind == Kind::Agent || self.sameness == Sameness::Place {
            words.extend([Kind::Agent as u32, point.identity, pattern.is_spent.into()]);
            words.extend(pattern.names.iter().map(|name| name.0));
        } else if pattern.is_spent {
            words.extend([SPENT, point.shape as u32, (point.shape >> 32) as u32]);
        } else {
            words.extend([point.kind as u32, point.binds.len() as u32]);
            words.extend(point.uses.iter().map(|&slot| pattern.name(slot, &[]).0));
            let unordered = if point.kind == Kind::Match { 2 } else { words.len() };
            words[unordered..].sort_unstable();
            let mut bodies: Words =
                (0..point.bodies.len()).map(|body| self.body(pattern, body, count, &mut missing)).collect();
            bodies.sort_unstable();
            words.extend(bodies);
        }
        if missing.is_empty() {
            let (class, _) = self.structures.insert(&words);
            self.examples.resize(self.structures.count(), None);
            self.examples[class as usize].get_or_insert_with(|| (pattern.clone(), count));
            let is_in_order = self.code.roles(pattern).map(|(name, _)| name.age()).eq(0..count);
            if is_in_order && !pattern.is_spent {
                self.usual[pattern.point as usize] = Some(class);
            }
            self.unusual.insert(pattern.clone(), class);
        }
        missing
    }

    /// The names that it binds are numbered after the pattern's own: those received, and then the new as in a state.
    fn body(&mut self, pattern: &Thread, body: usize, count: usize, missing: &mut Vec<Thread>) -> u32 {
        let point = &self.code[pattern];
        let (body, first_new) = (&point.bodies[body], count + point.binds.len());
        let new = (first_new..first_new + body.new.len()).map(|age| Name::new(age, Nature::Private));
        let mut locals: Names = (count..first_new).map(numbered).chain(new).collect();
        if body.new.len() > 1 {
            self.renaming.survey(self.code, &pattern.parts(body, &locals).collect::<Vec<_>>(), first_new);
            self.renaming.number(first_new);
            locals.iter_mut().for_each(|name| *name = self.renaming.renamed(*name));
        }
        let mut parts: SmallVec<[Words; 1]> = SmallVec::from_elem(Words::new(), body.parts.len());
        for (part, words) in pattern.parts(body, &locals).zip(&mut parts) {
            missing.extend(self.try_write(&part, words).err());
        }
        parts.sort_unstable();
        // Where the bound names begin is part of the structure.
        let words: Words = [BODY, count as u32].into_iter().chain(parts.into_iter().flatten()).collect();
        if missing.is_empty() { self.structures.insert(&words).0 } else { 0 }
    }
}
