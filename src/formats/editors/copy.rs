//! Makes the coloured copy of a model, in the model's own format.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::marks::{Mark, Marks, Painting};
use super::relink::{COMPANIONS, Move};
use super::{colours, project};
use crate::diagnostic::{Diagnostic, Result, Source, read_bytes};
use crate::formats::detect::Format;
use crate::formats::splice::{edited, splice};
use crate::formats::{Model, plantuml, xmi, xml};

const PAPYRUS: [&str; 2] = ["notation", "uml"];
const XML: [&str; 3] = ["xml", "xmi", "mdxml"];
const ARCHIVE: [&str; 1] = ["mdzip"];
const PLANTUML: [&str; 4] = ["puml", "plantuml", "pu", "wsd"];

/// The extensions that ask for a coloured copy, a list for each format.
pub const EDITOR_FORMATS: [&[&str]; 4] = [&PAPYRUS, &XML, &ARCHIVE, &PLANTUML];

const PICTURE_HINT: &str = "`-o NAME.svg` draws the findings on any model";

pub struct ColouredCopy {
    /// What to write where.
    pub files: Vec<(PathBuf, Vec<u8>)>,
    /// Names the nodes that are filled in a picture but not in the copy.
    pub warning: Option<Diagnostic>,
}

/// The outputs that ask for a coloured copy of `model`. A `.uml` and its `.notation` ask for the same one:
/// of the whole project, or of the diagrams alone if the `.uml` is the model itself.
pub fn copies_among<'a>(outputs: &'a [PathBuf], model: &Path) -> Vec<&'a Path> {
    let is_implied = |file: &Path| {
        let [notation, uml] = PAPYRUS.map(|extension| file.with_extension(extension));
        let is_in_place = same_file::is_same_file(&uml, model).unwrap_or(false);
        outputs.contains(&notation) && outputs.contains(&uml) && file == if is_in_place { uml } else { notation }
    };
    let is_copy = |file: &Path| EDITOR_FORMATS.concat().iter().any(|extension| has_extension(file, extension));
    outputs.iter().map(PathBuf::as_path).filter(|file| is_copy(file) && !is_implied(file)).collect()
}

/// The file that `models` were read from, with our old colours cleared and `marks` on it, to be saved as `output`.
pub fn coloured_copy(models: &[Model], marks: &Marks, output: &Path) -> Result<ColouredCopy> {
    let model = models.first().ok_or_else(|| Diagnostic::new("there is no model to colour"))?;
    let (source, file) = (&model.span.source, project::file_of(&model.span.source));
    let (bytes, mut job) = (read_bytes(file)?, Job { models, marks, file, output, shown: Vec::new() });
    let files = match (Format::of(source.text()), project::notation_of(source)) {
        _ if xmi::is_archive(&bytes) => {
            job.expect_format("a MagicDraw archive", &ARCHIVE)?;
            let sheets = project::archived_sheets(&file.display().to_string(), &bytes)?;
            vec![(output.to_owned(), job.colour_sheets(bytes, &sheets)?)]
        }
        (Some(Format::PlantUml), _) => {
            job.expect_format("PlantUML", &PLANTUML)?;
            let clearing = plantuml::clear_colours(source, marks);
            let cleared = edited(source, &clearing);
            let painting = plantuml::paint(&cleared, model.graph.metamodel(), marks)?;
            vec![(output.to_owned(), job.apply(&splice(&bytes, source, &clearing)?, &cleared, painting)?)]
        }
        (Some(Format::Xml), Some(notation)) => job.papyrus(&bytes, &notation)?,
        (Some(Format::Xml), None) => {
            let coloured = job.colour_sheets(bytes, std::slice::from_ref(source))?;
            job.expect_format("XMI", &XML)?;
            vec![(output.to_owned(), coloured)]
        }
        _ => return Err(job.no_diagrams()),
    };
    Ok(ColouredCopy { files, warning: job.warning() })
}

struct Job<'a> {
    models: &'a [Model],
    marks: &'a Marks,
    file: &'a Path,
    output: &'a Path,
    shown: Vec<&'a Mark>,
}

fn has_extension(file: &Path, extension: impl AsRef<std::ffi::OsStr>) -> bool {
    file.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

impl<'a> Job<'a> {
    /// The input's own extension will always do, since content tells formats apart.
    fn expect_format(&self, format: &str, extensions: &[&str]) -> Result<()> {
        let is_own = self.file.extension().is_some_and(|own| has_extension(self.output, own));
        if is_own || extensions.iter().any(|extension| has_extension(self.output, extension)) {
            return Ok(());
        }
        let (file, output) = (self.file.display(), self.output.display());
        Err(Diagnostic::new(format!("{file} is {format}, so its coloured copy cannot be {output}"))
            .hint(format!("end the name in .{}", extensions.join(", ."))))
    }

    fn no_diagrams(&self) -> Diagnostic {
        Diagnostic::new(format!("{} has no diagram that regraft can colour", self.file.display()))
            .remark("colours go into the diagrams of Papyrus, Enterprise Architect, MagicDraw and PlantUML")
            .hint("if it is from one of these, export it with its diagrams")
            .hint(PICTURE_HINT)
    }

    fn apply(&mut self, bytes: &[u8], source: &Source, painting: Painting<'a>) -> Result<Vec<u8>> {
        self.shown.extend(painting.shown);
        splice(bytes, source, &painting.edits)
    }

    /// `sheets` are the file itself, or parts of it.
    fn colour_sheets(&mut self, mut bytes: Vec<u8>, sheets: &[Arc<Source>]) -> Result<Vec<u8>> {
        let graphs = self.models.iter().map(|model| &model.graph);
        let origins = graphs.flat_map(|graph| graph.elements().filter_map(|element| graph.origin(element)));
        let ids: FxHashSet<&str> = origins.map(|origin| &*origin.id).collect();
        let mut is_drawn = false;
        for sheet in sheets {
            let tree = xml::parse(sheet)?;
            is_drawn = is_drawn || colours::subjects(tree.root()).any(|subject| ids.contains(subject));
            let clearing = colours::clear(tree.root(), self.marks);
            let cleared = edited(sheet, &clearing);
            let painting = colours::paint(xml::parse(&cleared)?.root(), self.marks);
            if !clearing.is_empty() || !painting.edits.is_empty() {
                bytes = self.apply(&splice(&bytes, sheet, &clearing)?, &cleared, painting)?;
            }
        }
        if is_drawn { Ok(bytes) } else { Err(self.no_diagrams()) }
    }

    /// A `.notation` alone is to take the old one's place. A `.uml` is a project of its own.
    fn papyrus(&mut self, model: &[u8], notation: &Path) -> Result<Vec<(PathBuf, Vec<u8>)>> {
        if !notation.is_file() {
            let message = format!("{} has no diagrams to colour", self.file.display());
            return Err(Diagnostic::new(message)
                .remark(format!("Papyrus keeps them in {}, which is missing", notation.display()))
                .hint(PICTURE_HINT));
        }
        self.expect_format("a Papyrus model", &PAPYRUS)?;
        let bytes = read_bytes(notation)?;
        let sheet = xml::decode(&notation.display().to_string(), &bytes)?;
        let coloured = self.colour_sheets(bytes, &[sheet])?;
        if has_extension(self.output, "notation") {
            return Ok(vec![(self.output.to_owned(), coloured)]);
        }

        let di = self.file.with_extension("di");
        let [new_notation, new_di] = COMPANIONS.map(|extension| self.output.with_extension(extension));
        for input in [self.file, notation, &di] {
            if [&new_notation, &new_di].iter().any(|new| same_file::is_same_file(new, input).unwrap_or(false)) {
                let message = format!("writing {} would also overwrite {}", self.output.display(), input.display());
                return Err(Diagnostic::new(message)
                    .hint(format!("to colour the model in place, write `-o {}`", notation.display()))
                    .hint("for a copy, choose another name or folder"));
            }
        }
        Move { from: self.file, to: self.output }.project(model, &coloured).map(Vec::from)
    }

    fn warning(&self) -> Option<Diagnostic> {
        const LISTED: usize = 5;
        // A node that an element only implies has that element's place, and is shown with it.
        let place = |mark: &'a Mark| (mark.span.source.name(), mark.span.range.start);
        let filled = self.shown.iter().filter(|mark| mark.fill.is_some());
        let mut seen: FxHashSet<_> = filled.map(|&mark| place(mark)).collect();
        let mut unshown: Vec<_> = self.marks.all().filter(|mark| mark.fill.is_some()).collect();
        unshown.sort_by_key(|&mark| (std::cmp::Reverse(mark.gravity()), place(mark), &mark.title));
        unshown.retain(|&mark| seen.insert(place(mark)));
        let mut names: Vec<_> =
            unshown.iter().take(LISTED).map(|mark| format!("{} ({:?})", mark.title, mark.span)).collect();
        names.extend((unshown.len() > LISTED).then(|| format!("and {} more", unshown.len() - LISTED)));
        let message = format!("{} has no place for the colour of {}", self.output.display(), names.join(", "));
        (!unshown.is_empty()).then(|| Diagnostic::new(message).hint(PICTURE_HINT).warning())
    }
}
