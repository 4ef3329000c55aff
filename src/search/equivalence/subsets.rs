//! The sets of states that sequences of visible labels lead to.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::system::{Arrow, System};
use super::{Budget, Label, Lts};
use crate::search::{Limit, StateId};

pub(super) type SetId = u32;

/// The last member of a set that may have more members than are known.
const MORE: StateId = StateId::MAX;

pub(super) struct Subsets<'a> {
    system: &'a System,
    budget: &'a mut Budget,
    /// How many more members and moves it may work out.
    allowance: usize,
    sets: Vec<Rc<[StateId]>>,
    ids: FxHashMap<Rc<[StateId]>, SetId>,
    /// By state, what `closure` has returned for it alone.
    closures: Vec<Option<SetId>>,
    is_member: Vec<bool>,
}

impl<'a> Subsets<'a> {
    pub fn new(system: &'a System, allowance: usize, budget: &'a mut Budget) -> Self {
        let (closures, is_member) = (vec![None; system.states()], vec![false; system.states()]);
        Self { system, budget, allowance, sets: Vec::new(), ids: FxHashMap::default(), closures, is_member }
    }

    pub fn spend(&mut self, work: usize) -> Result<(), Limit> {
        self.allowance = self.allowance.checked_sub(work).ok_or(Limit::States)?;
        self.budget.spend(work)
    }

    /// Whether all its members, and all that they can do next, are known.
    pub fn is_exact(&self, set: SetId) -> bool {
        self.sets[set as usize].last() != Some(&MORE)
    }

    /// The known ones, in order.
    pub fn members(&self, set: SetId) -> &[StateId] {
        let all = &self.sets[set as usize];
        all.strip_suffix(&[MORE]).unwrap_or(all)
    }

    /// The set of a state and all that silent steps lead to from it.
    pub fn around(&mut self, state: StateId) -> Result<SetId, Limit> {
        let set = self.closures[state as usize].map_or_else(|| self.closure(vec![state], true), Ok)?;
        self.closures[state as usize] = Some(set);
        Ok(set)
    }

    fn closure(&mut self, mut members: Vec<StateId>, mut is_exact: bool) -> Result<SetId, Limit> {
        members.iter().for_each(|&state| self.is_member[state as usize] = true);
        let (mut next, mut work) = (0, 0);
        while let Some(&state) = members.get(next) {
            let targets = self.system.silent_targets(state).inspect(|_| work += 1);
            members.extend(targets.filter(|&to| !std::mem::replace(&mut self.is_member[to as usize], true)));
            is_exact &= self.system.arrows(state).last().is_none_or(|arrow| arrow.0 != Lts::UNEXPLORED);
            next += 1;
        }
        members.iter().for_each(|&state| self.is_member[state as usize] = false);
        self.spend(work + members.len())?;
        members.sort_unstable();
        members.extend((!is_exact).then_some(MORE));
        Ok(self.ids.get(members.as_slice()).copied().unwrap_or_else(|| {
            let (id, set) = (self.sets.len() as SetId, Rc::<[StateId]>::from(members));
            self.sets.push(Rc::clone(&set));
            self.ids.insert(set, id);
            id
        }))
    }

    /// Each label that some member can do, in order, and the set that it leads to.
    pub fn moves(&mut self, set: SetId) -> Result<Vec<(Label, SetId)>, Limit> {
        let all = self.members(set).iter().flat_map(|&state| self.system.arrows(state));
        let mut arrows: Vec<Arrow> =
            all.filter(|arrow| ![Lts::SILENT, Lts::UNEXPLORED].contains(&arrow.0)).copied().collect();
        self.spend(arrows.len())?;
        arrows.sort_unstable();
        arrows.dedup();
        let is_exact = self.is_exact(set);
        let target = |alike: &[Arrow]| {
            let next = match alike {
                &[(_, only)] if is_exact => self.around(only),
                _ => self.closure(alike.iter().map(|arrow| arrow.1).collect(), is_exact),
            };
            Ok((alike[0].0, next?))
        };
        arrows.chunk_by(|one, other| one.0 == other.0).map(target).collect()
    }

    /// Whether some member can do these labels in turn. None if that is not known.
    pub fn can_do(&mut self, mut set: SetId, labels: &[Label]) -> Result<Option<bool>, Limit> {
        for &label in labels {
            match self.moves(set)?.into_iter().find(|step| step.0 == label) {
                Some((_, next)) => set = next,
                None => return Ok(self.is_exact(set).then_some(false)),
            }
        }
        Ok(Some(true))
    }

    /// By state, a number that it shares with just those that are known to do the same sequences.
    pub fn trace_classes(&mut self) -> Result<Vec<StateId>, Limit> {
        let own =
            (0..self.system.states() as StateId).map(|state| self.around(state)).collect::<Result<Vec<_>, _>>()?;
        let mut deterministic = System::new([0, 0]);
        while deterministic.states() < self.sets.len() {
            let set = deterministic.states() as SetId;
            let mut arrows = self.moves(set)?;
            arrows.extend((!self.is_exact(set)).then_some((Lts::UNEXPLORED, set)));
            deterministic.add_state(&mut arrows)?;
        }
        let class_of = super::refinement::refine(&deterministic, false, self.budget)?;
        Ok(own.into_iter().map(|set| class_of[set as usize]).collect())
    }
}
