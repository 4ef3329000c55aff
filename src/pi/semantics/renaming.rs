//! Numbers the names of a state by what they are to it, so that states which differ only in names
//! come out alike. It refines colours, and where some stay tied it picks one name and refines again.
//!
//! In a very regular state that pick can matter. The state is then stored twice, which changes no verdict.

use super::code::Need;
use super::names::generations;
use super::roles::mix;
use super::{Code, Name, Names, Thread};

#[derive(Clone, Copy)]
struct Entry {
    name: Name,
    /// Private names come after every generation of free ones.
    generation: u32,
    colour: u64,
    holders: u32,
    last_holder: u32,
}

/// A name in a group.
struct Occurrence {
    group: u32,
    entry: u32,
    role: u64,
}

/// Keeps its buffers from one state to the next.
#[derive(Default)]
pub struct Renaming {
    /// By age: the name's entry, if that entry names it.
    places: Vec<u32>,
    entries: Vec<Entry>,
    occurrences: Vec<Occurrence>,
    /// By group: its shape and constants, and that with the colours of its other names.
    bases: Vec<u64>,
    colours: Vec<u64>,
    order: Vec<(u32, u64, u32)>,
    /// By entry.
    numbered: Vec<Name>,
}

impl Renaming {
    /// Takes stock of the names that are no constants.
    pub fn survey(&mut self, code: &Code, threads: &[Thread], constants: usize) {
        self.entries.clear();
        self.occurrences.clear();
        self.bases.clear();
        for (thread, at) in threads.iter().zip(0..) {
            self.add_group(at, code[thread].shape, code.roles(thread), constants);
            for (shape, roles) in code[thread].groups.iter().filter(|_| !thread.is_spent) {
                self.add_group(at, *shape, roles.iter().map(|&(slot, role)| (thread.name(slot, &[]), role)), constants);
            }
        }
    }

    /// The names of a thread, or of a point inside it.
    fn add_group(&mut self, thread: u32, mut base: u64, names: impl Iterator<Item = (Name, u64)>, constants: usize) {
        for (name, role) in names {
            if name.is_constant(constants) {
                base = base.wrapping_add(role.wrapping_mul(mix(name.0.into())));
                continue;
            }
            let place = self.place(name).unwrap_or_else(|| self.add(name));
            let entry = &mut self.entries[place];
            entry.holders += u32::from(std::mem::replace(&mut entry.last_holder, thread) != thread);
            self.occurrences.push(Occurrence { group: self.bases.len() as u32, entry: place as u32, role });
        }
        self.bases.push(base);
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    fn place(&self, name: Name) -> Option<usize> {
        let place = *self.places.get(name.age())? as usize;
        self.entries.get(place).is_some_and(|entry| entry.name == name).then_some(place)
    }

    fn add(&mut self, name: Name) -> usize {
        if self.places.len() <= name.age() {
            self.places.resize(name.age() + 1, 0);
        }
        self.places[name.age()] = self.entries.len() as u32;
        self.entries.push(Entry { name, generation: u32::MAX, colour: 0, holders: 0, last_holder: u32::MAX });
        self.entries.len() - 1
    }

    /// Whether a thread waits only on matches that fail and on channels that no other knows.
    pub fn is_inert(&self, code: &Code, thread: &Thread) -> bool {
        let name = |slot| thread.name(slot, &[]);
        let is_lonely =
            |name: Name| name.is_private() && self.place(name).is_some_and(|at| self.entries[at].holders == 1);
        code[thread].needs.iter().all(|need| match *need {
            Need::Nothing => false,
            Need::Partner(channel) => is_lonely(name(channel)),
            Need::Match(one, other) => !name(one).may_equal(name(other)),
        })
    }

    /// Returns the free names in their new order, and how many rounds that took.
    pub fn number(&mut self, constants: usize) -> (Names, usize) {
        let mut free: Names = self.entries.iter().map(|entry| entry.name).filter(|name| !name.is_private()).collect();
        free.sort_unstable();
        for (&name, generation) in free.iter().zip(generations(free.iter().copied())) {
            let entry = &mut self.entries[self.places[name.age()] as usize];
            (entry.generation, entry.colour) = (generation, mix(generation.into()));
        }
        let (mut rounds, mut ties) = (0, usize::MAX);
        while ties > 0 {
            rounds += 1;
            self.refine();
            let is_tied = |pair: &&[(u32, u64, u32)]| (pair[0].0, pair[0].1) == (pair[1].0, pair[1].1);
            let before = std::mem::replace(&mut ties, self.order.windows(2).filter(is_tied).count());
            if let Some(pair) = self.order.windows(2).find(is_tied).filter(|_| ties >= before) {
                let colour = &mut self.entries[pair[0].2 as usize].colour;
                *colour = mix(!*colour);
            }
        }
        self.numbered.resize(self.entries.len(), Name::UNUSED);
        for (&(.., entry), at) in self.order.iter().zip(0..) {
            let name = self.entries[entry as usize].name;
            self.numbered[entry as usize] = Name::new(constants + at, name.nature());
            free.get_mut(at).into_iter().for_each(|free| *free = name);
        }
        (free, rounds)
    }

    fn refine(&mut self) {
        self.colours.clone_from(&self.bases);
        for &Occurrence { group, entry, role } in &self.occurrences {
            let colour = &mut self.colours[group as usize];
            *colour = colour.wrapping_add(role.wrapping_mul(self.entries[entry as usize].colour));
        }
        self.colours.iter_mut().for_each(|colour| *colour = mix(*colour));
        for &Occurrence { group, entry, role } in &self.occurrences {
            let colour = &mut self.entries[entry as usize].colour;
            *colour = colour.wrapping_add(role.wrapping_mul(self.colours[group as usize]));
        }
        self.entries.iter_mut().for_each(|entry| entry.colour = mix(entry.colour));
        self.order.clear();
        self.order.extend(self.entries.iter().zip(0..).map(|(entry, at)| (entry.generation, entry.colour, at)));
        self.order.sort_unstable();
    }

    /// After `number`. Constants and unused names stay as they are.
    pub fn renamed(&self, name: Name) -> Name {
        self.place(name).map_or(name, |at| self.numbered[at])
    }
}
