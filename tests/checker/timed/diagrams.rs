//! Random diagrams with times, processing units and priorities, played as the manual says.

use std::fmt::Write;

use fastrand::Rng;
use rayon::prelude::*;
use regraft::diagnostic::Source;
use regraft::logic::Requirement;
use regraft::pipeline::{CheckOptions, FindingKind, Judged, Library, check};

use super::Ticking;
use crate::diagram::{Diagram, Kind};
use crate::token_game::{Game, Move};
use crate::{kinds, seeds, unreachable};

#[derive(Debug)]
pub struct Timed {
    pub diagram: Diagram,
    /// By node.
    times: Vec<[i64; 2]>,
    /// By flow.
    priorities: Vec<Option<u8>>,
    /// 0 is no limit.
    pub units: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Phase {
    Idle,
    /// It has taken its tokens, and waits for a unit.
    Ready,
    Running(i64),
}

/// None after an activity final.
type State = Option<(Vec<u8>, Vec<Phase>)>;

impl Timed {
    pub fn random(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let diagram =
            [Diagram::with_slips, |seed| Diagram::nested(seed, 12), Diagram::tangled][seed as usize % 3](seed);
        let time = |&kind: &Kind| {
            Some(random.i64(0..3)).map(|least| [least, least + random.i64(0..3)]).filter(|_| kind == Kind::Action)
        };
        let times = diagram.nodes.iter().map(time).map(Option::unwrap_or_default).collect();
        let priorities = diagram.flows.iter().map(|_| (random.u8(..3) == 0).then(|| random.u8(..3))).collect();
        Self { diagram, times, priorities, units: random.usize(..3) }
    }

    pub fn to_xmi(&self) -> String {
        let mut text = format!(
            r#"<xmi:XMI xmlns:xmi="http://www.omg.org/spec/XMI/20131001" xmlns:D="dmoses">{}"#,
            self.diagram.to_xmi()
        );
        for (id, [least, most]) in self.times.iter().enumerate().filter(|(_, time)| time[1] > 0) {
            write!(text, r#"<D:constraints xmi:id="t{id}" base_Action="n{id}" minTime="{least}" maxTime="{most}"/>"#)
                .unwrap();
        }
        for (id, level) in self.priorities.iter().enumerate().filter_map(|(id, level)| Some((id, (*level)?))) {
            write!(text, r#"<D:priority xmi:id="p{id}" base_ActivityEdge="e{id}" level="{level}"/>"#).unwrap();
        }
        text + "</xmi:XMI>"
    }

    /// The lowest of the nearest before it.
    fn priority(&self, node: usize) -> u8 {
        let (mut open, mut seen, mut found) = (vec![node], vec![node], Vec::new());
        while let Some(node) = open.pop() {
            for (flow, &priority) in self.diagram.flows.iter().zip(&self.priorities).filter(|(flow, _)| flow.to == node)
            {
                found.extend(priority);
                if priority.is_none() && !seen.contains(&flow.from) {
                    [&mut open, &mut seen].into_iter().for_each(|nodes| nodes.push(flow.from));
                }
            }
        }
        found.into_iter().min().unwrap_or(0)
    }

    fn competes(&self, node: usize) -> bool {
        self.units > 0 && self.diagram.nodes[node] == Kind::Action
    }

    fn next(&self, game: &Game<'_>, state: &State) -> Vec<(Option<usize>, State)> {
        let Some((tokens, phases)) = state else { return Vec::new() };
        let with = |node: usize, phase, tokens: Vec<u8>| {
            let mut phases = phases.clone();
            phases[node] = phase;
            Some((tokens, phases))
        };
        let (mut steps, mut is_urgent, mut running) = (Vec::new(), false, Vec::new());
        for Move { node, takes, gives } in &game.moves {
            let part = |takes: &[usize], gives: &[usize]| {
                game.after(tokens, &Move { node: *node, takes: takes.to_vec(), gives: gives.to_vec() })
            };
            let ([least, most], phase) = (self.times[*node], phases[*node]);
            if self.competes(*node) && !matches!(phase, Phase::Running(_)) {
                let taken = part(takes, &[]).filter(|_| phase == Phase::Idle);
                is_urgent |= taken.is_some();
                steps.extend(taken.map(|tokens| (Some(usize::MAX), with(*node, Phase::Ready, tokens))));
            } else if let Some(after) = part(if self.competes(*node) { &[] } else { takes }, gives) {
                let spent = if let Phase::Running(spent) = phase { spent } else { 0 };
                let has_ended = self.diagram.nodes[*node] == Kind::ActivityFinal;
                steps.extend(
                    (spent >= least).then(|| (Some(*node), with(*node, Phase::Idle, after).filter(|_| !has_ended))),
                );
                is_urgent |= most == 0;
                running.push((*node, spent));
            }
        }
        let busy = phases.iter().filter(|phase| matches!(phase, Phase::Running(_))).count();
        let ready = || (0..phases.len()).filter(|&node| phases[node] == Phase::Ready && busy < self.units);
        let first = ready().map(|node| self.priority(node)).min();
        let starters = ready().filter(|&node| !is_urgent && Some(self.priority(node)) == first);
        steps.extend(starters.map(|node| (Some(usize::MAX), with(node, Phase::Running(0), tokens.clone()))));
        if first.is_none()
            && !is_urgent
            && !running.is_empty()
            && running.iter().all(|&(node, spent)| spent < self.times[node][1])
        {
            let mut later = phases.clone();
            running.iter().for_each(|&(node, spent)| later[node] = Phase::Running(spent + 1));
            steps.push((None, Some((tokens.clone(), later))));
        }
        steps
    }
}

#[test]
fn findings_and_times_agree_with_the_manual() {
    let library = Library::new(&[]).unwrap();
    let case = |seed: u64| {
        let timed = Timed::random(seed);
        let (game, nodes) = (Game::new(&timed.diagram), &timed.diagram.nodes);
        let ticking =
            Ticking::of(Some((game.start.clone(), vec![Phase::Idle; nodes.len()])), |state| timed.next(&game, state))?;
        // The game's counts stop at their most.
        (!ticking.has(|_, state| state.iter().flat_map(|it| &it.0).any(|&count| count > 50))).then_some(())?;
        let is_proper = |state: &State| state.iter().flat_map(|it| &it.0).all(|&count| count == 0);
        let must_stop = nodes.contains(&Kind::ActivityFinal) || nodes.contains(&Kind::FlowFinal);
        let expected = [
            ticking.has(|at, state| ticking.has_stopped(at) && !is_proper(state)),
            must_stop && ticking.has_livelock(),
        ];
        let completion = ticking.completion(is_proper).filter(|_| timed.times.iter().any(|time| time[1] > 0));
        let (requirements, mut answers) =
            (&Requirement::parse_all(&Source::new("test", "FINAL within 4")).unwrap(), Vec::new());
        for reduce in [true, false] {
            let mut options = CheckOptions { reduce, requirements, fair: false, ..CheckOptions::default() };
            options.run.params.push(("units".into(), timed.units.to_string()));
            let model = library.parse("random.uml", timed.to_xmi().as_bytes()).unwrap().remove(0);
            let found = check(&library, model, &options).unwrap_or_else(|error| panic!("{error}\n{timed:?}"));
            let context = format!("seed {seed}, reduce: {reduce}\n{timed:?}\n{:?}", found.undecided);
            assert!(found.undecided.iter().all(|open| open.contains("exit is a race")), "{context}");
            if found.undecided.is_empty() {
                assert_eq!(
                    [FindingKind::Deadlock, FindingKind::Livelock].map(|it| kinds(&found).contains(&it)),
                    expected,
                    "{context}"
                );
            }
            let Judged { holds, time, .. } = found.requirements[0];
            assert!(
                holds != Some(true) || completion.is_none_or(|[_, worst]| worst == time && worst <= Some(4)),
                "{context}"
            );
            answers.push((holds, time));
            let never = (0..nodes.len()).filter(|&node| !ticking.fires(|step| step == node)).collect();
            assert_eq!(unreachable(&found), never, "{context}");
            assert_eq!(found.completion.as_ref().map(|it| [it.best.time, it.worst.time]), completion, "{context}");
            for case in found.completion.iter().flat_map(|it| [&it.best, &it.worst]).filter(|case| case.time.is_some())
            {
                assert_eq!(case.trace.last().and_then(|step| step.time).map(|[_, end]| end), case.time, "{context}");
            }
        }
        assert_eq!(answers[0], answers[1], "seed {seed}\n{timed:?}");
        Some(completion?[1].is_some())
    };
    crate::requirements::expect_both_answers(seeds(900).into_par_iter().filter_map(case).collect(), 60);
}
