//! Names at run time, and which of them may turn out to be the same.

use smallvec::SmallVec;

use crate::pi::syntax::Site;

/// Ordered by age. That order is all of open bisimulation's distinction: two names can become one
/// only if the younger is flexible.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(pub u32);

pub type Names = SmallVec<[Name; 6]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nature {
    /// Chosen by the environment: a free name, or one that was received.
    Flexible,
    /// Free, but unlike all before it: one that was extruded, or is declared distinct.
    Rigid,
    Private,
}

impl Name {
    /// Stands for an argument that is never used.
    pub const UNUSED: Self = Self(u32::MAX - 1);

    pub fn new(age: usize, nature: Nature) -> Self {
        Self((age as u32) << 2 | nature as u32)
    }

    pub fn age(self) -> usize {
        self.0 as usize >> 2
    }

    pub fn nature(self) -> Nature {
        match self.0 & 3 {
            0 => Nature::Flexible,
            1 => Nature::Rigid,
            _ => Nature::Private,
        }
    }

    pub fn is_private(self) -> bool {
        self.nature() == Nature::Private
    }

    /// A free name of the question itself, of which there are `constants`. It is never renamed.
    pub fn is_constant(self, constants: usize) -> bool {
        !self.is_private() && self.age() < constants
    }

    pub fn may_equal(self, other: Self) -> bool {
        self == other || self.max(other).nature() == Nature::Flexible && !self.min(other).is_private()
    }
}

/// Hands out new names, and remembers the binder that each came from.
#[derive(Clone, Default)]
pub struct Supply {
    binders: Vec<Option<Site>>,
}

impl Supply {
    pub fn fresh(&mut self, binder: impl Into<Option<Site>>, nature: Nature) -> Name {
        self.binders.push(binder.into());
        Name::new(self.binders.len() - 1, nature)
    }

    /// None for a name of a stored state.
    pub fn binder(&self, name: Name) -> Option<Site> {
        self.binders.get(name.age()).copied().flatten()
    }

    pub fn next_age(&self) -> usize {
        self.binders.len()
    }

    /// The next name will be of this age.
    pub fn rewind(&mut self, age: usize) {
        self.binders.resize(age, None);
    }
}

/// Names that must be the same, each pair as a younger name and the oldest that it becomes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Condition(pub Vec<(Name, Name)>);

impl Condition {
    pub fn is_trivial(&self) -> bool {
        self.0.is_empty()
    }

    pub fn apply(&self, name: Name) -> Name {
        self.0.iter().find(|&&(younger, _)| younger == name).map_or(name, |&(_, older)| older)
    }

    /// None if they can never all hold.
    pub fn and(mut self, pairs: impl IntoIterator<Item = (Name, Name)>) -> Option<Self> {
        for (one, other) in pairs {
            let (one, other) = (self.apply(one), self.apply(other));
            let (younger, older) = (one.max(other), one.min(other));
            if !younger.may_equal(older) {
                return None;
            } else if younger != older {
                self.0.iter_mut().filter(|(_, target)| *target == younger).for_each(|(_, target)| *target = older);
                self.0.push((younger, older));
                self.0.sort_unstable();
            }
        }
        Some(self)
    }
}

/// For names in the order of age, the run of names of one nature that each is in. The order within a
/// run says nothing.
pub fn generations(names: impl Iterator<Item = Name>) -> impl Iterator<Item = u32> {
    names.scan((0, Nature::Flexible), |(generation, last), name| {
        *generation += u32::from(std::mem::replace(last, name.nature()) != name.nature());
        Some(*generation)
    })
}

/// Gives the free names that are no constants the lowest ages that keep their generations apart, in
/// the order in which they occur.
pub fn renumber(names: &mut [Name], constants: usize) {
    let is_renamed = |name: &Name| !name.is_private() && !name.is_constant(constants);
    let mut distinct: SmallVec<[(Name, usize); 8]> =
        names.iter().copied().zip(0..).filter(|(name, _)| is_renamed(name)).collect();
    distinct.sort_unstable();
    distinct.dedup_by_key(|(name, _)| *name);
    let mut order: SmallVec<[(u32, usize); 8]> = generations(distinct.iter().map(|&(name, _)| name)).zip(0..).collect();
    order.sort_unstable_by_key(|&(generation, at)| (generation, distinct[at].1));
    order.into_iter().zip(constants..).for_each(|((_, at), age)| distinct[at].1 = age);
    for name in names.iter_mut().filter(|name| is_renamed(name)) {
        *name = Name::new(distinct[distinct.partition_point(|(other, _)| other < name)].1, name.nature());
    }
}
