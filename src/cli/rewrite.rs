//! `regraft rewrite` and `regraft explore`.

use std::time::Instant;

use regraft::diagnostic::{Diagnostic, Result};
use regraft::draw::Picture;
use regraft::graph::Graph;
use regraft::pipeline::{Library, Progress};
use regraft::report::{self, Stepper, TracedStep};
use regraft::rewrite::{Match, Observer, Run, RunOptions, Step};

use super::Status;
use super::args::{Explore, Format, Rewrite};
use super::output::{self, GRAPH_FORMATS, extension};
use super::progress::Spinner;

/// Shows a run in the ways that were asked for, and asks the user to pick.
struct Audience<'a> {
    args: &'a Rewrite,
    rules: &'a str,
    spinner: Option<Spinner>,
    stepper: Option<Stepper>,
    steps: Vec<TracedStep>,
}

impl Audience<'_> {
    fn trace(&mut self, text: impl FnOnce() -> String, json: impl FnOnce() -> TracedStep) {
        match self.args.format {
            // A failure to write shows again, and is reported, with the result.
            Format::Text if self.args.trace => _ = output::print(&text()),
            Format::Json if self.args.trace => self.steps.push(json()),
            _ => {}
        }
    }
}

impl Observer for Audience<'_> {
    fn progress(&mut self, steps: u64) {
        self.spinner.iter().for_each(|spinner| spinner.show(Progress::Rewriting { rules: self.rules, steps }));
    }

    fn wants_steps(&self) -> bool {
        self.args.trace || self.stepper.is_some()
    }

    fn started(&mut self, graph: &Graph) {
        self.stepper.iter_mut().for_each(|stepper| stepper.started(graph));
    }

    fn stepped(&mut self, step: &Step<'_>, graph: &Graph) {
        self.stepper.iter_mut().for_each(|stepper| stepper.stepped(step, graph));
        self.trace(|| report::step_text(step, graph), || TracedStep::applied(step, graph));
    }

    fn rolled_back(&mut self, applications: u64, graph: &Graph) {
        self.stepper.iter_mut().for_each(|stepper| stepper.rolled_back(applications, graph));
        self.trace(|| report::rollback_text(applications), || TracedStep::RolledBack { rolled_back: applications });
    }

    fn pick(&mut self, matches: &[Match<'_>], graph: &Graph) -> Option<usize> {
        let choices: Vec<_> = (1..)
            .zip(matches)
            .map(|(number, found): (usize, _)| format!("  {number}) {}", found.describe(graph)))
            .collect();
        output::note(&report::printable(&choices));
        loop {
            output::note(&format!("which match? (1 to {}; nothing for the first; q to stop)", matches.len()));
            match std::io::stdin().lines().next()?.ok()?.trim() {
                "q" => return None,
                "" => return Some(0),
                answer
                    if let Ok(number) = answer.parse::<usize>()
                        && (1..=matches.len()).contains(&number) =>
                {
                    return Some(number - 1);
                }
                _ => {}
            }
        }
    }
}

pub fn rewrite(args: &Rewrite) -> Result<()> {
    let mut library = Library::new(&args.input.common.rules)?;
    let rules = library.open(&args.rule_set)?;
    let model = args.input.model_for(&library, &rules)?;
    let grammar = library.grammar_for(&rules, &model.graph)?;
    let options =
        RunOptions { mode: args.mode.into(), seed: args.seed, profile: args.profile, ..args.input.running.options() };
    let mut audience = Audience {
        args,
        rules: grammar.name(),
        spinner: (!args.trace).then(Spinner::new),
        stepper: args.output.iter().any(|file| extension(file) == "html").then(Stepper::default),
        steps: Vec::new(),
    };
    let outcome = Run::start(&grammar, model.graph, &options)?.finish(&mut audience);
    audience.spinner = None;
    // The steps of a run that fails are the ones most worth seeing.
    let page = audience.stepper.map(|stepper| stepper.page(grammar.name(), outcome.as_ref())).unwrap_or_default();
    args.output.iter().filter(|file| extension(file) == "html").try_for_each(|file| output::write(file, &page))?;
    let outcome = outcome?;

    let json = || report::rewrite_json(&grammar, &outcome, args.trace.then_some(&audience.steps));
    let mut text = outcome.emitted.text();
    for file in &args.output {
        match extension(file).as_str() {
            "html" => {}
            format if GRAPH_FORMATS.contains(&format) || format == "json" => {
                let picture = Picture { title: &model.name, caption: &[], graph: &outcome.graph };
                output::write(file, output::graphs(file, vec![(&model.id, picture)])?)?;
            }
            "pnml" if outcome.emitted.text().is_empty() => {
                output::write(file, output::pnml(&library, &model.name, &outcome.graph)?)?;
            }
            _ if outcome.emitted.text().is_empty() => {
                return Err(Diagnostic::new(format!("the rules emit no text to write to {}", file.display()))
                    .hint("for the graph, end the name in .svg, .dot, .ron, .json or .graphml"));
            }
            _ => {
                output::write(file, outcome.emitted.text())?;
                text = "";
            }
        }
    }
    match args.format {
        Format::Json => return output::print(&json()),
        Format::Text if text.is_empty() => output::print(&report::rewrite_text(&grammar, &outcome))?,
        Format::Text => output::print(text)?,
    }
    if args.profile {
        output::note(&report::profile_text(&grammar, &outcome));
    }
    Ok(())
}

pub fn explore(args: &Explore) -> Result<Status> {
    output::expect_formats(&args.output, &output::PICTURE_FORMATS)?;
    let mut library = Library::new(&args.input.common.rules)?;
    let rules = library.open(&args.rule_set)?;
    let model = args.input.model_for(&library, &rules)?;
    let grammar = library.grammar_for(&rules, &model.graph)?;
    let options = RunOptions {
        deadline: args.timeout.and_then(|timeout| Instant::now().checked_add(timeout)),
        ..args.input.running.options()
    };
    let explored = {
        let spinner = Spinner::new();
        Run::start(&grammar, model.graph, &options)?
            .explore(args.max_states, &|states| spinner.show(Progress::Searching { states }))?
    };
    output::print(&match args.format {
        Format::Text => report::explore_text(&grammar, &explored),
        Format::Json => report::explore_json(&explored),
    })?;
    let titles: Vec<_> = (1..=explored.stuck.len()).map(|number| format!("Stuck graph {number}")).collect();
    let pictures = || {
        explored
            .stuck
            .iter()
            .zip(&titles)
            .map(|(stuck, title)| ("", Picture { title, caption: &stuck.path, graph: &stuck.graph }))
            .collect()
    };
    args.output.iter().try_for_each(|file| output::write(file, output::graphs(file, pictures())?))?;
    Ok(if explored.cut_short.is_some() { Status::Unknown } else { Status::Ok })
}
