//! The agents of one question, compiled and started, with their free names.

use rustc_hash::FxHashMap;

use super::compile::compile;
use super::moves::extrude;
use super::{Code, Name, Names, Nature, Slot, Supply, Thread};
use crate::diagnostic::{Diagnostic, Result};
use crate::pi::arity::Arities;
use crate::pi::syntax::{Definition, Program, Site};

/// When two threads count as the same.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sameness {
    /// When they are at the same place in the text. The marks of `end` and `keeps` then take effect.
    Place,
    Congruence,
    /// That, and when they call definitions that are alike but for their names.
    Twins,
}

pub struct System {
    pub code: Code,
    pub sameness: Sameness,
    /// The free names of lower age than this are never renamed.
    pub constants: usize,
    /// Has given out all names of the starts.
    pub supply: Supply,
    pub starts: Vec<Start>,
    pub free: FxHashMap<String, Name>,
    /// How many threads the text suggests: twice the most that one piece of it starts, or one for each `|`.
    pub width: usize,
    pub warnings: Vec<Diagnostic>,
}

/// An abstraction is given new names, and a concretion gives up its own. Agents share these by position.
pub struct Start {
    /// The agent itself, as a thread that has not been unfolded.
    pub whole: Thread,
    pub threads: Vec<Thread>,
    pub takes: Names,
    pub gives: Names,
    pub given_slots: Vec<Slot>,
}

impl System {
    /// The names at the sites in `distinct` differ from all other free ones.
    pub fn new(program: &Program, agents: &[&Definition], distinct: &[Site], sameness: Sameness) -> Result<Self> {
        let arities = Arities::of(program, agents)?;
        let (code, roots) = compile(program, &arities, agents, sameness)?;
        let (mut supply, mut free) = (Supply::default(), FxHashMap::<String, Name>::default());
        let free_sites =
            |agent: &Definition| agent.free.iter().map(|&name| agent.names[name as usize]).collect::<Vec<_>>();
        let rigid: FxHashMap<&str, Site> = distinct.iter().map(|&site| (program.word(site), site)).collect();
        let flexible =
            agents.iter().flat_map(|agent| free_sites(agent)).filter(|&site| !rigid.contains_key(program.word(site)));
        for (site, nature) in
            flexible.map(|site| (site, Nature::Flexible)).chain(distinct.iter().map(|&site| (site, Nature::Rigid)))
        {
            free.entry(program.word(site).to_owned()).or_insert_with(|| supply.fresh(site, nature));
        }
        let (mut taken, mut given, mut starts, mut widest) = (Names::new(), Names::new(), Vec::new(), arities.widest);
        let longest = roots.iter().map(|root| &root.takes).max_by_key(|takes| takes.len());
        taken.extend(longest.into_iter().flatten().map(|&binder| supply.fresh(binder, Nature::Flexible)));
        for (agent, root) in agents.iter().zip(&roots) {
            let takes = Names::from_slice(&taken[..root.takes.len()]);
            let names = free_sites(agent).into_iter().map(|site| free[program.word(site)]).chain(takes.clone());
            let whole = Thread { point: root.point, names: names.collect(), is_spent: false };
            let body = &code[&whole].bodies[0];
            let locals = body.locals(&[], &mut supply);
            let (mut gives, mut count): (Names, _) =
                (root.gives.iter().map(|&slot| whole.name(slot, &locals)).collect(), 0);
            let extruded = extrude(&mut gives, |name| {
                count += 1;
                given.extend((given.len() < count).then(|| supply.fresh(supply.binder(name), Nature::Rigid)));
                given[count - 1]
            });
            let threads = code.renamed(whole.parts(body, &locals).collect(), |name| extruded.apply(name), &mut supply);
            widest = widest.max(threads.len());
            starts.push(Start { whole, threads, takes, gives, given_slots: root.gives.clone() });
        }
        let constants = free.values().chain(&taken).chain(&given).map(|name| name.age() + 1).max().unwrap_or(0);
        let bars = code.points.iter().flat_map(|point| &point.bodies).map(|body| body.parts.len().saturating_sub(1));
        let width = bars.sum::<usize>().max(2 * widest);
        Ok(Self { code, sameness, constants, supply, starts, free, width, warnings: arities.warnings })
    }
}
