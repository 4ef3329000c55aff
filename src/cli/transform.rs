//! `regraft translate` and `regraft convert`.

use std::path::Path;

use regraft::diagnostic::Result;
use regraft::draw::Picture;
use regraft::formats::{Model, add_layout};
use regraft::pipeline::{self, CheckOptions, Library, Progress};
use regraft::rewrite::Conformance;

use super::args::{Convert, Translate};
use super::output::{self, GRAPH_FORMATS, warn_of_ignored};
use super::progress::Spinner;

pub fn translate(args: &Translate) -> Result<()> {
    let library = Library::new(&args.common.rules)?;
    let model = args.common.select_one(&args.model, library.read(&args.model)?)?;
    warn_of_ignored(&model);
    let requirements = &super::check::read_requirements(&args.require)?;
    let written = {
        let spinner = Spinner::new();
        let (semantics, run, progress) =
            (args.semantics.as_deref(), args.running.options(), &|it: Progress<'_>| spinner.show(it));
        let options =
            CheckOptions { semantics, run, requirements, fair: !args.unfair, progress, ..CheckOptions::default() };
        pipeline::translate(&library, model, &args.to, &options)?
    };
    written.refusals.iter().for_each(|refusal| _ = output::failure(refusal));
    match args.output.as_slice() {
        [] => output::print(&written.text),
        files => files.iter().try_for_each(|file| output::write(file, &written.text)),
    }
}

pub fn convert(args: &Convert) -> Result<()> {
    output::expect_formats(&args.output, &[GRAPH_FORMATS.as_slice(), &["json", "pnml"]].concat())?;
    let mut library = Library::new(&args.common.rules)?;
    if args.model.with_file_name("metamodel.ron").is_file() {
        args.model.parent().into_iter().try_for_each(|folder| library.add_folder(folder))?;
    }
    let files = [std::slice::from_ref(&args.model), &args.with].concat();
    let models = args.common.select(library.read_together(&files, &args.metamodel)?)?;
    models.iter().for_each(warn_of_ignored);
    let admit =
        |model: Model| Ok(Model { graph: Conformance::new(model.graph.metamodel())?.admit(model.graph)?, ..model });
    let mut models = models.into_iter().map(admit).collect::<Result<Vec<_>>>()?;
    add_layout(models.iter_mut().map(|model| &mut model.graph));
    let render = |file: &Path| {
        if output::extension(file) == "pnml" {
            let model = args.common.select_one(&args.model, models.clone())?;
            return output::pnml(&library, &model.name, &model.graph).map(String::into_bytes);
        }
        output::graphs(
            file,
            models
                .iter()
                .map(|model| (model.id.as_str(), Picture { title: &model.name, caption: &[], graph: &model.graph }))
                .collect(),
        )
    };
    match args.output.as_slice() {
        [] => output::print(&String::from_utf8_lossy(&render(Path::new("model.ron"))?)),
        files => files.iter().try_for_each(|file| output::write(file, render(file)?)),
    }
}
