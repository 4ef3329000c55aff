//! Findings as colours in the model's own file.

use std::path::Path;

use rustc_hash::FxHashSet;

use crate::diagnostic::Result;
use crate::formats::{self, ColouredCopy, Marks};
use crate::graph::Value;
use crate::pipeline::{Checked, Level, Library};

/// A copy of `file` to be saved as `output`, with the marks of `results`, which came of checking that file.
pub fn coloured_copy(library: &Library, file: &Path, results: &[Checked], output: &Path) -> Result<ColouredCopy> {
    let models = library.read(file)?;
    // A user's own rules may paint in a colour that the user draws with too.
    let shipped = Library::new(&[])?.grammar("colour")?;
    let mut marks = Marks::new(file, shipped.param_defaults().iter().filter_map(Value::as_text));
    for checked in results {
        let faults = checked.findings.iter().filter(|finding| finding.level == Level::Fault);
        let named: FxHashSet<&str> = faults.flat_map(|fault| &fault.nodes).map(|node| node.id.as_str()).collect();
        checked.marked.iter().try_for_each(|graph| marks.add(graph, |id| named.contains(id)))?;
    }
    let checked: FxHashSet<&str> = results.iter().map(|checked| checked.id.as_str()).collect();
    models.iter().filter(|model| !checked.contains(model.id.as_str())).for_each(|model| marks.spare(model));
    formats::coloured_copy(&models, &marks, output)
}
