//! Infers Milner's sorts: which names are of one kind, and what a channel of each kind carries.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::unionfind::UnionFind;
use serde::Serialize;

use super::semantics::{Kind, LOCAL, Slot, System};
use super::syntax::{Program, Site};

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Sorting {
    Sorted {
        /// The names that the agent takes or gives.
        object_sort: Vec<String>,
        sorts: Vec<Sort>,
    },
    Clash {
        clash: String,
    },
}

#[derive(Debug, Serialize)]
pub struct Sort {
    pub names: Vec<String>,
    /// Each as an index of the sorts; none if these names are never used as channels.
    pub carries: Option<Vec<usize>>,
}

/// A parameter of a point, or a name that one binds.
type Var = usize;

#[derive(Default)]
struct Inference {
    classes: UnionFind<Var>,
    /// By the representative of a class: what it carries, and a prefix that says so.
    carried: BTreeMap<Var, (Vec<Var>, Site)>,
    binders: Vec<(Var, Site)>,
    equal: Vec<(Var, Var)>,
}

pub(super) fn sorting(program: &Program, system: &System) -> Sorting {
    let (mut inference, start) = (Inference::default(), &system.starts[0]);
    let (parameters, gives) = match inference.constrain(system) {
        Ok(vars) => vars,
        Err(uses) => {
            let [one, other] = uses.map(|(count, site)| {
                format!(
                    "`{}` carries {count} at {:?}",
                    program.word(site + usize::from(program.word(site).starts_with('\''))),
                    program.span(site)
                )
            });
            return Sorting::Clash { clash: format!("{one}, but {other}") };
        }
    };
    let binder = |name| system.supply.binder(name).expect("a start's names have binders");
    inference.binders.extend(parameters.into_iter().zip(start.whole.names.iter().map(|&name| binder(name))));
    inference.binders.extend(gives.into_iter().zip(start.gives.iter().map(|&name| binder(name))));

    let mut classes = BTreeMap::<Var, BTreeSet<&str>>::new();
    inference.binders.iter().for_each(|&(var, site)| {
        _ = classes.entry(inference.classes.find(var)).or_default().insert(program.word(site))
    });
    let mut classes: Vec<(BTreeSet<&str>, Var)> = classes.into_iter().map(|(class, names)| (names, class)).collect();
    classes.sort_unstable();
    let places: BTreeMap<Var, usize> = classes.iter().map(|&(_, class)| class).zip(0..).collect();
    let sort = |(names, class): &(BTreeSet<&str>, Var)| Sort {
        names: names.iter().map(|&name| name.to_owned()).collect(),
        carries: inference
            .carried
            .get(class)
            .map(|(vars, _)| vars.iter().map(|&var| places[&inference.classes.find(var)]).collect()),
    };
    let object_sort =
        start.takes.iter().chain(&start.gives).map(|&name| program.word(binder(name)).to_owned()).collect();
    Sorting::Sorted { object_sort, sorts: classes.iter().map(sort).collect() }
}

/// Two prefixes on channels of one sort, each with how many names it passes.
type Clash = [(usize, Site); 2];

impl Inference {
    fn vars(&mut self, count: usize) -> Vec<Var> {
        (0..count).map(|_| self.classes.new_set()).collect()
    }

    fn bound(&mut self, binders: &[Site]) -> Vec<Var> {
        let vars = self.vars(binders.len());
        self.binders.extend(vars.iter().copied().zip(binders.iter().copied()));
        vars
    }

    /// An agent has one sort for each parameter, wherever it is called. Returns the vars of the start's
    /// parameters, and of what it gives.
    fn constrain(&mut self, system: &System) -> Result<(Vec<Var>, Vec<Var>), Clash> {
        let (points, start, mut gives) = (&system.code.points, &system.starts[0], Vec::new());
        let parameters: Vec<Vec<Var>> = points.iter().map(|point| self.vars(point.parameters)).collect();
        for (id, (point, own)) in points.iter().zip(&parameters).enumerate() {
            let (used, received): (Vec<Var>, _) =
                (point.uses.iter().map(|&slot| own[slot as usize]).collect(), self.bound(&point.binds));
            match point.kind {
                Kind::Input => self.carry(used[0], received.clone(), point.site)?,
                Kind::Output => self.carry(used[0], used[1..].to_vec(), point.site)?,
                Kind::Match => self.equal.push((used[0], used[1])),
                _ => {}
            }
            for body in &point.bodies {
                let locals = [received.clone(), self.bound(&body.new)].concat();
                let var = |&slot: &Slot| {
                    slot.checked_sub(LOCAL).map_or_else(|| own[slot as usize], |local| locals[local as usize])
                };
                for (part, slots) in &body.parts {
                    self.equal.extend(slots.iter().map(var).zip(parameters[*part as usize].iter().copied()));
                }
                gives.extend(start.given_slots.iter().filter(|_| id == start.whole.point as usize).map(var));
            }
        }
        while let Some((one, other)) = self.equal.pop() {
            let (one, other) = (self.classes.find_mut(one), self.classes.find_mut(other));
            if self.classes.union(one, other) {
                for (vars, site) in [one, other].map(|class| self.carried.remove(&class)).into_iter().flatten() {
                    self.carry(one, vars, site)?;
                }
            }
        }
        Ok((parameters[start.whole.point as usize].clone(), gives))
    }

    fn carry(&mut self, channel: Var, vars: Vec<Var>, site: Site) -> Result<(), Clash> {
        let (known, other) = self.carried.entry(self.classes.find_mut(channel)).or_insert_with(|| (vars.clone(), site));
        if known.len() != vars.len() {
            return Err(if *other < site {
                [(known.len(), *other), (vars.len(), site)]
            } else {
                [(vars.len(), site), (known.len(), *other)]
            });
        }
        self.equal.extend(known.iter().copied().zip(vars));
        Ok(())
    }
}
