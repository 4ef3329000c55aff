//! `regraft translate`, `rewrite` and `convert`.

use std::path::Path;

use regraft::diagnostic::{Diagnostic, Result};
use regraft::draw::Picture;
use regraft::formats::Model;
use regraft::pipeline::{Library, Progress};
use regraft::report;
use regraft::rewrite::{Conformance, Run};

use super::args::{Convert, Format, Rewrite, Translate};
use super::output::{self, GRAPH_FORMATS, extension};
use super::progress::Spinner;

fn warn_of_ignored(model: &Model) {
    model.ignored.iter().for_each(|ignored| output::note(&format!("warning: {:?}: {}", ignored.span, ignored.message)));
}

pub fn translate(args: &Translate) -> Result<()> {
    let library = Library::new(&args.common.rules)?;
    let model = args.common.select_one(&args.model, library.read(&args.model)?)?;
    warn_of_ignored(&model);
    let route = library.route_for(&model.graph, &args.to, args.semantics.as_deref())?;
    let translation = {
        let spinner = Spinner::new();
        route.translate(model.graph, &args.running.options(), &|rules, steps| {
            spinner.show(Progress::Rewriting { rules, steps })
        })?
    };
    match args.output.as_slice() {
        [] => output::print(translation.emitted.text()),
        files => files.iter().try_for_each(|file| output::write(file, translation.emitted.text())),
    }
}

pub fn rewrite(args: &Rewrite) -> Result<()> {
    let mut library = Library::new(&args.common.rules)?;
    let rules = library.open(&args.rule_set)?;
    let grammar = library.grammar(&rules)?;
    let (id, name, graph) = match &args.model {
        Some(file) => {
            let model = args.common.select_one(file, library.read(file)?)?;
            warn_of_ignored(&model);
            (model.id, model.name, model.graph)
        }
        None => (grammar.name().to_owned(), grammar.name().to_owned(), library.start_graph(&rules)?),
    };
    let known = grammar.metamodel().names();
    if !graph.metamodel().names().iter().any(|name| known.contains(name)) {
        let message = format!(
            "rule set `{}` is for `{}`, and the model is of `{}`",
            grammar.name(),
            known.join("`, `"),
            graph.metamodel().names().join("`, `")
        );
        return Err(Diagnostic::new(message));
    }
    let grammar = library.grammars_for(&[&rules], &graph)?.remove(0);
    let outcome = {
        let spinner = Spinner::new();
        Run::start(&grammar, graph, &args.running.options())?
            .finish(&mut |steps| spinner.show(Progress::Rewriting { rules: grammar.name(), steps }))?
    };
    let mut text = outcome.emitted.text();
    for file in &args.output {
        match extension(file).as_str() {
            "json" => output::write(file, &report::rewrite_json(&grammar, &outcome))?,
            format if GRAPH_FORMATS.contains(&format) => {
                output::write(
                    file,
                    &output::graphs(file, vec![(&id, Picture { title: &name, caption: &[], graph: &outcome.graph })])?,
                )?;
            }
            _ => {
                output::write(file, outcome.emitted.text())?;
                text = "";
            }
        }
    }
    match args.format {
        Format::Json => output::print(&report::rewrite_json(&grammar, &outcome)),
        Format::Text if text.is_empty() => output::print(&report::rewrite_text(&grammar, &outcome)),
        Format::Text => output::print(text),
    }
}

pub fn convert(args: &Convert) -> Result<()> {
    output::expect_formats(&args.output, &GRAPH_FORMATS)?;
    let library = Library::new(&args.common.rules)?;
    let models = args.common.select(library.read(&args.model)?)?;
    models.iter().for_each(warn_of_ignored);
    let admit =
        |model: Model| Ok(Model { graph: Conformance::new(model.graph.metamodel())?.admit(model.graph)?, ..model });
    let models = models.into_iter().map(admit).collect::<Result<Vec<_>>>()?;
    let render = |file: &Path| {
        output::graphs(
            file,
            models
                .iter()
                .map(|model| (model.id.as_str(), Picture { title: &model.name, caption: &[], graph: &model.graph }))
                .collect(),
        )
    };
    match args.output.as_slice() {
        [] => output::print(&render(Path::new("model.ron"))?),
        files => files.iter().try_for_each(|file| output::write(file, &render(file)?)),
    }
}
