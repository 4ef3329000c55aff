//! Sets one checker's answers beside another's.

use std::collections::BTreeSet;

use super::consultation::{Reply, Stuck, Tool};
use super::witness::Tracer;
use super::{CheckOptions, Checked, Judged, Library, Verdict, Via, check};
use crate::checkers::{Answer, mwb};
use crate::diagnostic::Result;
use crate::formats::Model;
use crate::graph::NodeId;
use crate::net::{Analysis, Deadlock, PlaceId, Question};
use crate::rewrite::Emitted;

/// Checks a model in each of these ways, or with none in that of the options. The first result has the others in
/// `also`, and the gravest verdict that one of them reached. The errors follow it, and a disagreement is one.
pub fn check_each_way(
    library: &Library,
    model: Model,
    ways: &[Via],
    options: &CheckOptions<'_>,
) -> Vec<Result<Checked>> {
    if ways.len() < 2 {
        return vec![check(library, model, options)];
    }
    let (mut results, mut errors) = (Vec::<Checked>::new(), Vec::new());
    for &via in ways {
        // The routes through pi-calculus can still say whether there is a deadlock.
        let requirements = if via.route() == Via::Net.route() { options.requirements } else { &[] };
        match check(library, model.clone(), &CheckOptions { via: Some(via), requirements, ..options.clone() }) {
            Ok(checked) => results.push(checked),
            Err(error) => errors.push(error),
        }
    }
    let differ = |answer: &dyn Fn(&Checked) -> Option<bool>, about: &str| {
        let [one, other] = [true, false].map(|wanted| results.iter().find(|it| answer(it) == Some(wanted)));
        let error = model.span.error(format!("{} and {} disagree on {about}", one?.via, other?.via));
        Some(error.hint("this is a fault of regraft or of a checker; `regraft translate` writes what each was given"))
    };
    // The one that is shown in full is the first that has decided most.
    let shown = results.iter().enumerate().min_by_key(|(_, it)| {
        (it.verdict != Verdict::Fault, std::cmp::Reverse(it.requirements.len()), it.verdict == Verdict::Unknown)
    });
    let Some((at, shown)) = shown else { return errors.into_iter().map(Err).collect() };
    errors.extend(differ(&Checked::has_deadlock, "deadlock"));
    let about = |judged: &Judged| differ(&|it| it.answer_to(judged), &format!("the requirement \"{}\"", judged.name));
    errors.extend(
        results.iter().max_by_key(|it| it.requirements.len()).unwrap_or(shown).requirements.iter().filter_map(about),
    );
    let misfits = results.iter().map(|it| &it.misfits).max_by_key(|it| it.0.len()).cloned().unwrap_or_default();
    if let Some(requirement) =
        options.requirements.first().filter(|_| ways.iter().all(|via| via.route() != Via::Net.route()))
    {
        errors.push(requirement.span.error("none of these routes can check a requirement").hint("add `net` to --via"));
    }
    let first = results.remove(at);
    [Ok(Checked { also: results, misfits, ..first })].into_iter().chain(errors.into_iter().map(Err)).collect()
}

/// Puts another checker's word on deadlock, or its silence, in place of the built-in one's. Returns whether the two can both be right.
pub(super) fn adopt(answer: Option<Stuck>, analysis: &mut Analysis) -> bool {
    let was_open = analysis.undecided.iter().any(|open| open.0 == Question::Deadlock);
    analysis.undecided.retain(|open| open.0 != Question::Deadlock);
    let own = std::mem::take(&mut analysis.deadlocks).into_iter().next();
    match answer {
        None => true,
        Some(Stuck::Never) => own.is_none(),
        Some(Stuck::Sometimes(found)) => {
            // A search that stops at its first fault may not have asked.
            let is_possible =
                own.is_some() || was_open || !analysis.livelocks.is_empty() || !analysis.pile_ups.is_empty();
            analysis.deadlocks.push(found.or(own).unwrap_or(Deadlock { run: Vec::new(), waiting: Vec::new() }));
            is_possible
        }
    }
}

/// MWB's dead term names the stuck agents, and our own search has the run to a state in which just those wait.
pub(super) fn ask_mwb(tool: &Tool<'_>, emitted: &Emitted, tracer: &Tracer<'_>, own: &Analysis) -> Result<Reply<Stuck>> {
    let output = match tool.at_desk(|desk| mwb::deadlocks(emitted.text(), desk))? {
        Ok(output) => output,
        Err(reason) => return Ok(Err(reason)),
    };
    // The text with a referee ends a run in which a place overflows or a call goes too deep, and calls that no deadlock.
    let is_refereed = emitted.text().contains("(*@atomic*)");
    let is_cut = own.undecided.iter().any(|open| open.0 != Question::Firings) || !own.pile_ups.is_empty();
    Ok(match mwb::answer(&output) {
        Answer::Holds if is_refereed && is_cut => {
            Err("its text counts few tokens and calls, and a run may have more".to_owned())
        }
        Answer::Holds => Ok(Stuck::Never),
        Answer::Unknown(reason) => Err(reason),
        Answer::Fails(_) => {
            let node = |agent| {
                let source = emitted.source_at(emitted.text().find(&format!("agent {agent}("))?);
                tracer.elements(source).into_iter().find_map(|it| it.as_node())
            };
            let stuck: BTreeSet<NodeId> =
                mwb::stuck_agents(&output, emitted.text()).into_iter().filter_map(node).collect();
            let holders =
                |places: &[PlaceId]| tracer.holders(places).into_iter().map(|(node, _)| node).collect::<BTreeSet<_>>();
            let fitting = own
                .deadlocks
                .iter()
                .filter(|it| stuck.is_subset(&holders(&it.waiting)))
                .min_by_key(|it| it.waiting.len());
            let places = (0..tracer.lowered.places.len() as PlaceId).filter(|&place| {
                tracer
                    .elements(tracer.lowered.places[place as usize])
                    .iter()
                    .any(|it| it.as_node().is_some_and(|node| stuck.contains(&node)))
            });
            let named = || own.deadlocks.is_empty().then(|| Deadlock { run: Vec::new(), waiting: places.collect() });
            Ok(Stuck::Sometimes(fitting.cloned().or_else(named)))
        }
    })
}
