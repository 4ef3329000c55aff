//! Puts a command's question to the part that can answer it.

use super::listing::Lister;
use super::semantics::{Sameness, System};
use super::syntax::{Definition, Formula, Program, Question, Site};
use super::{Reply, Settings, deadlocks, equivalence, satisfaction, sorts, stepper};
use crate::diagnostic::{Diagnostic, Result};
use crate::search::Limits;

/// `choose` is the user's side of a `step`. Returns warnings too.
pub(super) fn ask(
    program: &Program,
    agents: &[Definition],
    question: Question,
    settings: Settings,
    choose: &mut dyn FnMut(Vec<String>) -> Option<String>,
) -> Result<(Reply, Vec<Diagnostic>)> {
    let (limits, agents) = (settings.limits(), agents.iter().collect::<Vec<_>>());
    let distinct: Vec<Site> = match &question {
        Question::Equivalence { distinct, .. } => distinct.clone(),
        Question::Satisfaction { formula, as_proved, .. } => {
            let own = agents[0].free.iter().map(|&name| agents[0].names[name as usize]);
            let formulas = as_proved.as_deref().into_iter().chain([formula]);
            own.chain(formulas.flat_map(|formula| formula.free.iter().map(|&variable| formula.variables[variable])))
                .collect()
        }
        _ => Vec::new(),
    };
    let only_decides =
        matches!(question, Question::Deadlocks | Question::Equivalence { .. } | Question::Satisfaction { .. });
    let sameness = if only_decides && settings.reduce { Sameness::Twins } else { Sameness::Congruence };
    let mut system = System::new(program, &agents, &distinct, sameness)?;
    let mut warnings = std::mem::take(&mut system.warnings);
    let lister = || Lister::new(program, &system, limits);
    let reply =
        match question {
            Question::Deadlocks => {
                deadlocks::deadlocks(program, agents[0], &system, settings.reduce, limits).map(Reply::Deadlocks)
            }
            Question::Equivalence { is_weak, .. } => {
                equivalence::equivalence(program, &system, is_weak, settings.reduce, limits).map(Reply::Equivalence)
            }
            Question::Satisfaction { formula, as_proved, expected } => {
                satisfaction::satisfaction(program, &system, &formula, limits).map(|found| {
                    warnings.extend(as_proved.and_then(|other| {
                        surprise(program, agents[0], &system, [&formula, &other], found.holds, limits)
                    }));
                    match expected {
                        Some((number, holds)) => Reply::Verification { number, agrees: holds == found.holds },
                        None => Reply::Satisfaction(found),
                    }
                })
            }
            Question::Step => stepper::step(program, &system, choose).map(|lines| Reply::Lines { lines }),
            Question::Transitions { is_weak } => {
                lister().commitments(is_weak).map(|commitments| Reply::Commitments { commitments })
            }
            Question::Traces => lister().traces().map(|traces| Reply::Traces { traces }),
            Question::Size => lister().size().map(|states| Reply::Size { states }),
            Question::Sort => Ok(Reply::Sorting(sorts::sorting(program, &system))),
        };
    Ok((reply.unwrap_or_else(|limit| Reply::Unknown { limit }), warnings))
}

/// Warns where `check` binds a name that the user may have meant as the channel, and that changes the answer.
fn surprise(
    program: &Program,
    agent: &Definition,
    system: &System,
    [checked, proved]: [&Formula; 2],
    holds: bool,
    limits: Limits,
) -> Option<Diagnostic> {
    let is_agents =
        |site| agent.free.iter().any(|&name| program.word(agent.names[name as usize]) == program.word(site));
    let &(site, _) = checked.binding.iter().find(|&&(site, hides)| hides || is_agents(site))?;
    let other =
        satisfaction::satisfaction(program, system, proved, limits).ok().filter(|other| other.holds != holds)?;
    let (name, answer) = (program.word(site), if other.holds { "yes" } else { "no" });
    let warning = program
        .span(site)
        .error(format!("`check` lets this stand for any channel, as MWB does, and not just for `{name}`"));
    Some(warning.hint(format!("`prove` takes it to be `{name}`, and its answer is {answer}")).warning())
}
