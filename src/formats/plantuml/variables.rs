//! Variables, which are declared in comments, and the tests over them.

use rustc_hash::FxHashMap;

use super::line_ids::LineIds;
use super::preprocessor::Expanded;
use crate::data::{self, Declaration, Expression, Variable};
use crate::diagnostic::Result;
use crate::formats::activity::Activity;
use crate::graph::{EdgeId, NodeId};

/// The flows that leave each `if` and each loop's test: the one for "no", and the one for "yes".
pub(super) type Branches = FxHashMap<NodeId, [Option<EdgeId>; 2]>;

/// Adds a variable for each line such as `'@variable tries: 0..3 = 0`.
pub(super) fn declare(activity: &mut Activity<'_>, body: &Expanded) -> Result<Vec<Variable>> {
    let (mut variables, mut ids) = (Vec::new(), LineIds::new(activity.model.span.clone()));
    let has_steps = activity.model.graph.node_count() > 0;
    for (_, text, span) in body.directives(&["@variable"]).into_iter().filter(|_| has_steps) {
        let Declaration { variable, values, initial } =
            Declaration::parse(text).map_err(|error| error.at(span.clone()))?;
        ids.move_to(&span);
        activity.add_variable(&variable.name, values, initial, ids.own())?;
        variables.push(variable);
    }
    Ok(variables)
}

/// Only its place in the text tells which branch is for "yes". Where the labels do not say it, guards that do
/// take their place, and the labels become the flows' names.
pub(super) fn answer_tests(activity: &mut Activity<'_>, branches: &Branches, variables: &[Variable]) -> Result<()> {
    let graph = &mut activity.model.graph;
    for (&decision, &flows) in branches.iter().filter(|_| !variables.is_empty()) {
        let [Some(no), Some(yes)] = flows else { continue };
        let test = graph.text(decision, "name");
        let is_read = |flow| data::outcome(test, graph.text(flow, "guard"), variables).is_some();
        let is_condition = Expression::parse(test, variables).is_ok_and(|test| !test.variables().is_empty());
        let guards = match (is_read(yes), is_read(no)) {
            (false, false) if is_condition => vec![(yes, "yes"), (no, "no")],
            (true, false) => vec![(no, "else")],
            (false, true) => vec![(yes, "else")],
            _ => Vec::new(),
        };
        for (flow, guard) in guards {
            let label = graph.text(flow, "guard").to_owned();
            if label != guard && graph.text(flow, "name").is_empty() {
                graph.set(flow, "name", label.as_str())?;
            }
            graph.set(flow, "guard", guard)?;
        }
    }
    Ok(())
}
