//! The repair loop: write a proposal into the file, read that again, check it, and keep it only if it helps.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::findings::id_of;
use super::proposal::{self, Proposal};
use super::{CheckOptions, Checked, FindingKind, Level, Library, Named, Verdict, check};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::{Change, Draft, Model, Revision};
use crate::graph::Graph;

/// For one behaviour. Each costs a check.
const MAX_TRIALS: usize = 200;

/// A change that removes a fault.
#[derive(Clone, Debug, Serialize)]
pub struct Repair {
    pub rule: String,
    /// Of the finding that it removes.
    pub kind: FindingKind,
    /// With its line in the file as it was given.
    pub node: Named,
    pub message: String,
    /// Why it cannot be written into this file.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub obstacle: String,
}

/// What became of one behaviour.
#[derive(Clone, Debug, Serialize)]
pub struct Repaired {
    /// Its place among the behaviours of the file.
    #[serde(skip)]
    pub index: usize,
    pub before: Verdict,
    pub repairs: Vec<Repair>,
    /// Those that would help, if the format could hold them.
    pub unwritten: Vec<Repair>,
    /// The limit on trials was reached.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cut_short: bool,
}

/// Repairs the behaviour that is number `index` in the draft. `given` is that behaviour as the user wrote it.
pub fn repair(
    library: &Library,
    draft: &mut Draft,
    index: usize,
    given: &Model,
    options: &CheckOptions<'_>,
) -> Result<Repaired> {
    let options = CheckOptions { mark: true, first: false, ..options.clone() };
    let mut repairer = Repairer {
        library,
        options: &options,
        index,
        given,
        trials: 0,
        failed: BTreeMap::new(),
        unwritten: Vec::new(),
    };
    let mut state = repairer.read(draft.clone())?;
    let (before, mut repairs) = (state.checked.verdict, Vec::new());
    // Repairs of warnings may together remove a fault. If they do not, they would only distract from it.
    let (mut kept, mut checked) = (0, state.checked.clone());
    while let Some((next, repair)) = repairer.improve(&state, repairs.len())? {
        repairs.push(repair);
        if next.checked.verdict == Verdict::Ok || removes_a_fault(&state.checked, &next.checked) {
            (kept, checked, *draft) = (repairs.len(), next.checked.clone(), next.draft.clone());
        }
        state = next;
    }
    repairs.truncate(kept);
    let is_left = |repair: &Repair| findings(&checked).contains(&(repair.kind, &repair.node.id));
    repairer.unwritten.retain(is_left);
    Ok(Repaired { index, before, repairs, unwritten: repairer.unwritten, cut_short: repairer.trials > MAX_TRIALS })
}

/// A version of the file, and what a check says of it.
struct State {
    draft: Draft,
    model: Model,
    /// How many behaviours the file has.
    count: usize,
    checked: Checked,
}

struct Repairer<'a> {
    library: &'a Library,
    options: &'a CheckOptions<'a>,
    index: usize,
    given: &'a Model,
    trials: usize,
    /// By rule and node: how many repairs had been made when that last failed.
    failed: BTreeMap<(String, String), usize>,
    unwritten: Vec<Repair>,
}

impl Repairer<'_> {
    fn read(&self, draft: Draft) -> Result<State> {
        let models = self.library.parse(&draft.name, &draft.bytes)?;
        let count = models.len();
        let model = models.into_iter().nth(self.index).ok_or_else(|| Diagnostic::new("the behaviour would be lost"))?;
        Ok(State { checked: check(self.library, model.clone(), self.options)?, draft, model, count })
    }

    /// A proposal that failed may work after another repair, but those that are still untried go first.
    fn improve(&mut self, state: &State, made: usize) -> Result<Option<(State, Repair)>> {
        let (graph, options) = (&state.model.graph, self.options);
        let route = self.library.route_for(graph, options.via.unwrap_or_default().route(), options.semantics)?;
        for is_retry in [false, true] {
            let failed = self.failed.clone();
            let is_wanted = |rule: &str, node| match failed.get(&(rule.to_owned(), id_of(graph, node))) {
                Some(&then) => is_retry && then < made,
                None => true,
            };
            let found = proposal::find(&route, graph, &state.checked, &options.run, &is_wanted, &mut |proposal| {
                self.trials += 1;
                self.failed.insert((proposal.rule.clone(), id_of(graph, proposal.node)), made);
                Ok((self.trials > MAX_TRIALS).then_some(None).or_else(|| self.try_out(state, proposal).map(Some)))
            })?;
            if let Some(improved) = found {
                return Ok(improved);
            }
        }
        Ok(None)
    }

    fn try_out(&mut self, state: &State, proposal: Proposal<'_>) -> Option<(State, Repair)> {
        let given = &self.given.graph;
        let named = Named::of(&state.model.graph, proposal.node, &state.checked);
        let node = given.nodes().find(|&node| id_of(given, node) == named.id);
        let repair = Repair {
            rule: proposal.rule.clone(),
            kind: proposal.finding.kind,
            node: node.map_or(Named { line: None, ..named }, |node| Named::of(given, node, &state.checked)),
            message: proposal.message.clone(),
            obstacle: String::new(),
        };
        let written = state.draft.revised(&state.model, state.count, &proposal.revision).and_then(|it| self.read(it));
        let obstacle = match written {
            Ok(next) if !has_shape(&next.model.graph, &proposal.revision.graph) || next.count != state.count => {
                "the changed file would be read as something else".to_owned()
            }
            Ok(next) => return helps(state, &proposal, &next.checked).then_some((next, repair)),
            Err(error) => error.message().to_owned(),
        };
        let model = Model { graph: proposal.revision.graph.clone(), ..state.model.clone() };
        let is_new = !self.unwritten.iter().any(|other| other.node.id == repair.node.id);
        if is_new && check(self.library, model, self.options).is_ok_and(|after| helps(state, &proposal, &after)) {
            self.unwritten.push(Repair { obstacle, ..repair });
        }
        None
    }
}

/// Whether a file gave back as many elements as were written into it.
fn has_shape(read: &Graph, written: &Graph) -> bool {
    (read.node_count(), read.edge_count()) == (written.node_count(), written.edge_count())
}

/// Each kind of finding, with the id of each node that it names.
fn findings(checked: &Checked) -> BTreeSet<(FindingKind, &str)> {
    checked.findings.iter().flat_map(|it| it.nodes.iter().map(|node| (it.kind, node.id.as_str()))).collect()
}

fn removes_a_fault(before: &Checked, after: &Checked) -> bool {
    let left = findings(after);
    let mut faults = before.findings.iter().filter(|finding| finding.level == Level::Fault);
    faults.any(|fault| fault.nodes.iter().any(|node| !left.contains(&(fault.kind, &node.id))))
}

/// Whether the fault is gone, and every new finding is one that it was hiding.
///
/// Only a deadlock hides anything: its repair lets tokens go on to where they never came. What they meet
/// there is not the repair's doing, unless it is at a node that the repair made or connected.
fn helps(state: &State, proposal: &Proposal<'_>, after: &Checked) -> bool {
    let (graph, Revision { graph: revised, changes }) = (&state.model.graph, &proposal.revision);
    let (kind, old, new) = (proposal.finding.kind, findings(&state.checked), findings(after));
    let is_open = |it: &String| it.starts_with(&kind.to_string()) || !state.checked.undecided.contains(it);
    if after.verdict == Verdict::Unknown
        || after.undecided.iter().any(is_open)
        || new.contains(&(kind, &id_of(graph, proposal.node)))
    {
        return false;
    }
    let kept = graph.nodes().filter(|&node| !changes.contains(&Change::Retyped(node)));
    let kept: BTreeSet<String> = kept.map(|node| id_of(graph, node)).collect();
    let added = changes.iter().filter_map(|change| if let Change::Added(it) = change { it.as_edge() } else { None });
    let connected: BTreeSet<String> = added.map(|edge| id_of(revised, revised.target(edge))).collect();
    let is_result = |kind| after.findings.iter().all(|finding| finding.kind != kind || finding.follows);
    new.iter().all(|&(new_kind, node)| match new_kind {
        // A spare token may have been all that ever got past an old deadlock.
        FindingKind::Unreachable => {
            old.contains(&(new_kind, node)) || kind == FindingKind::PileUp && is_result(new_kind)
        }
        FindingKind::Ignored => old.contains(&(new_kind, node)),
        _ if !kept.contains(node) => false,
        _ if old.contains(&(new_kind, node)) => true,
        _ => kind == FindingKind::Deadlock && (new_kind == FindingKind::PileUp || !connected.contains(node)),
    })
}
