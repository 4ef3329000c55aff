//! Checks a file of pi-calculus agents.

use std::collections::BTreeSet;
use std::path::Path;

use super::check::kind_asked;
use super::{CheckOptions, Checked, Finding, FindingKind, Level, Named, Progress, Step, Verdict, Via};
use crate::diagnostic::{Diagnostic, Result};
use crate::net::{self, Move, TransitionId};
use crate::pi::{self, Answer, Console, Deadlock, Event, Program, Reply, Settings, Site, Workbench};
use crate::search::Limits;

pub const AGENT_EXTENSIONS: [&str; 2] = ["mwb", "pi"];

/// Keeps the first error of a file's definitions.
struct Definitions(Result<()>);

impl Console for Definitions {
    fn hear(&mut self, answer: Result<Answer>) {
        if self.0.is_ok() {
            self.0 = answer.map(drop);
        }
    }

    fn wants_answers(&self) -> bool {
        false
    }
}

/// Looks for the deadlocks of `Main`, or of the agent that `only` names. The file's questions are not asked.
pub fn check_agents(file: &Path, only: Option<&str>, options: &CheckOptions<'_>) -> Result<Checked> {
    if options.via.is_some_and(|via| via != Via::Pi) || options.semantics.is_some() {
        let error = Diagnostic::new(format!("{} holds agents, which take no route", file.display()));
        return Err(error.hint("leave out --via and --semantics").other_kind());
    }
    let settings = Settings { max_states: options.max_states, timeout: options.timeout, reduce: options.reduce };
    let (mut workbench, mut definitions) = (Workbench::new(settings), Definitions(Ok(())));
    workbench.run_file(file, &mut definitions)?;
    definitions.0?;
    let name = only.unwrap_or("Main");
    let mut checked =
        Checked::new(file.display().to_string(), name.to_owned(), name.to_owned(), "agent".to_owned(), Via::Pi);
    if let Err(error) = workbench.program().expect_agent(name) {
        let error = error.reword(|message| format!("in {}, {message}", checked.file));
        return Err(error.hint("name the agent to check with --only").other_kind());
    } else if workbench.program().has_marks() {
        check_marked(workbench.program(), &mut checked, settings.limits(), options)?;
    } else {
        let (reply, warnings) = workbench.deadlocks(name)?;
        match reply {
            Reply::Deadlocks(found) => {
                checked.findings =
                    found.deadlocks.into_iter().map(|deadlock| finding(deadlock, &checked.file)).collect();
                checked.states = found.states;
            }
            Reply::Unknown { limit } => checked.undecided.push(format!("{}: {limit}", FindingKind::Deadlock)),
            _ => unreachable!("these are the answers to `deadlocks`"),
        }
        for (warning, span) in warnings.iter().filter_map(|warning| Some(warning).zip(warning.span())) {
            let call = Named { id: span.text().to_owned(), name: span.text().to_owned(), ..Named::at(span, &checked) };
            let message = [warning.message().to_owned(), warning.remarks().concat()].join("; ");
            checked.findings.push(Finding::new(
                FindingKind::Ignored,
                options.level(FindingKind::Ignored),
                message,
                vec![call],
            ));
        }
    }
    let fault = checked.findings.iter().position(|finding| finding.level == Level::Fault);
    checked.findings.truncate(fault.filter(|_| options.first).map_or(usize::MAX, |fault| fault + 1));
    let otherwise = if checked.undecided.is_empty() { Verdict::Ok } else { Verdict::Unknown };
    Ok(Checked { verdict: fault.map_or(otherwise, |_| Verdict::Fault), ..checked })
}

fn named(Event { agent, what, file, line, .. }: Event, checked: &str) -> Named {
    let file = Some(file).filter(|file| file != checked);
    Named { id: agent.clone(), name: agent, file, line: Some(line), reason: what, ..Named::default() }
}

fn step(Named { id, name, file, line, reason, .. }: Named) -> Step {
    Step {
        id,
        name,
        path: None,
        file,
        line,
        by: String::new(),
        takes: Vec::new(),
        gives: Vec::new(),
        choice: reason,
        sets: Vec::new(),
        time: None,
    }
}

fn stuck_at(nodes: &[Named]) -> String {
    match nodes {
        [] => "all agents can finish, and `0` is a deadlock; a proper end goes on as `agent Done = t.Done`".to_owned(),
        [only] => format!("\"{}\" can get stuck", only.name),
        [first, others @ ..] => format!("\"{}\" and {} more can get stuck", first.name, others.len()),
    }
}

fn finding(Deadlock { trace, stuck, .. }: Deadlock, file: &str) -> Finding {
    let nodes: Vec<Named> = stuck.into_iter().map(|event| named(event, file)).collect();
    let trace = trace.into_iter().map(|event| step(named(event, file))).collect();
    Finding { trace, ..Finding::new(FindingKind::Deadlock, Level::Fault, stuck_at(&nodes), nodes) }
}

/// As on the route that wrote such a text: the marks say which stops are proper, and if a livelock is a fault.
fn check_marked(program: &Program, checked: &mut Checked, limits: Limits, options: &CheckOptions<'_>) -> Result<()> {
    let lowered = pi::lower(program, &checked.name, |_| false, limits)?;
    let progress = &|states| (options.progress)(Progress::Searching { states });
    let analysis = net::analyse(
        &lowered.net,
        &net::Options { reduce: options.reduce, first: options.first, strict: false, limits, progress },
    );
    let agent_at = program.agents_by_site();
    let at = |site: Site, reason: String| {
        let name = agent_at(site).to_owned();
        Named { id: name.clone(), name, reason, ..Named::at(&program.span(site), checked) }
    };
    let runners = |transitions: &[TransitionId]| -> Vec<Named> {
        let moves = transitions.iter().map(|&transition| lowered.moves[transition as usize]);
        moves
            .filter_map(|what| if let Move::Step(site) = what { Some(at(site, String::new())) } else { None })
            .collect()
    };
    let found = |kind, message, nodes, run: &[TransitionId]| Finding {
        trace: runners(run).into_iter().map(step).collect(),
        ..Finding::new(kind, Level::Fault, message, nodes)
    };
    let (mut findings, mut stuck_places) = (Vec::new(), BTreeSet::new());
    for net::Deadlock { run, waiting } in &analysis.deadlocks {
        let sites = waiting.iter().map(|&place| lowered.places[place as usize]);
        let nodes: Vec<Named> =
            sites.map(|site| at(site, format!("something is left waiting at `{}`", program.word(site)))).collect();
        if stuck_places.insert(nodes.iter().map(|node| (node.line, node.reason.clone())).collect::<Vec<_>>()) {
            findings.push(found(FindingKind::Deadlock, stuck_at(&nodes), nodes, run));
        }
    }
    for net::Livelock { run, cycle } in &analysis.livelocks {
        findings.push(found(
            FindingKind::Livelock,
            "the agents can go on for ever with no way to stop".to_owned(),
            runners(cycle),
            run,
        ));
    }
    let open = analysis.undecided.iter().map(|&(question, limit)| (kind_asked(question), limit));
    let open = open.filter(|(kind, _)| matches!(kind, FindingKind::Deadlock | FindingKind::Livelock));
    checked.undecided = open.map(|(kind, limit)| format!("{kind}: {limit}")).collect();
    (checked.findings, checked.states) = (findings, analysis.states);
    Ok(())
}
