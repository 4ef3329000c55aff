//! Finds, on a given graph, results that depend on the order of matches.

use rustc_hash::FxHashSet;

use super::snapshot::States;
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::graph::Graph;
use crate::rewrite::{Grammar, Match, Run, RunOptions};

/// The work that one graph gets, in applications and in elements compared.
const BUDGET: u64 = 3_000_000;
/// Comparing two graphs can be quadratic.
const MAX_NODES: usize = 2_000;

/// A graph up to isomorphism and the pieces of text in any order, or the error that ended the run.
type Ending = std::result::Result<(u32, Vec<String>), String>;

impl Grammar {
    /// At each step of the usual run, tries every other match of the same priority and lets the run go
    /// on as usual from there. Returns a warning for each pair of rules that then end differently.
    pub fn order_conflicts(&self, graph: &Graph, options: &RunOptions) -> Result<Vec<Diagnostic>> {
        if self.control.is_some() {
            let message =
                format!("the order of matches was not tested, since rule set `{}` has a control program", self.name());
            return Ok(vec![Diagnostic::new(message).note()]);
        }
        let mut run = Run::start(self, graph.clone(), options)?;
        let (mut states, mut work, mut findings, mut known) = (States::default(), 0, Vec::new(), FxHashSet::default());
        let start = run.checkpoint();
        run.run_rules(&mut |_| {})?;
        if run.graph().node_count().max(graph.node_count()) > MAX_NODES {
            let message =
                format!("the order of matches was not tested, since the graph has more than {MAX_NODES} nodes");
            return Ok(vec![Diagnostic::new(message).note().hint("try a smaller model")]);
        }
        let (usual, length) = (Ok(run.result(&mut states)), run.applications.iter().sum::<u64>());
        run.options.max_steps = run.options.max_steps.min(Some(10 * length + 10_000));
        run.rollback(&start);
        for step in 1..=length {
            let choices = match run.choices() {
                Err(many) if many.severity() == Severity::Limit => return Ok([findings, vec![many.note()]].concat()),
                choices => choices?,
            };
            let Some((first, others)) = choices.split_first() else { break };
            work += choices.len() as u64;
            for other in
                others.iter().filter(|other| !known.contains(&(first.rule.index, other.rule.index))).collect::<Vec<_>>()
            {
                if work > BUDGET {
                    let message =
                        format!("the order of matches was tested for the first {} of {length} steps only", step - 1);
                    findings.push(Diagnostic::new(message).note().hint("a smaller model is tested in full"));
                    return Ok(findings);
                }
                let ending = run.ending_after(other, &mut states, &mut work);
                if ending != usual && known.insert((first.rule.index, other.rule.index)) {
                    findings.push(conflict(step, [first, other], [&usual, &ending], run.graph()));
                }
            }
            run.apply(first)?;
        }
        Ok(findings)
    }
}

impl<'g> Run<'g> {
    fn result(&self, states: &mut States) -> (u32, Vec<String>) {
        let emitted = self.emitted();
        let mut pieces: Vec<String> = emitted.pieces().map(str::to_owned).collect();
        pieces.sort_unstable();
        (states.number(self, false), pieces)
    }

    /// Leaves the run as it was.
    fn ending_after(&mut self, found: &Match<'g>, states: &mut States, work: &mut u64) -> Ending {
        let here = self.checkpoint();
        let ended = self.apply(found).and_then(|()| self.run_rules(&mut |_| {}));
        let ending = ended.map(|_| self.result(states)).map_err(|error| error.message().to_owned());
        let size = (self.graph().node_count() + self.graph().edge_count()) as u64;
        *work += 10 * (self.applications.iter().sum::<u64>() - here.applications.iter().sum::<u64>())
            + size * u64::from((size + 1).ilog2());
        self.rollback(&here);
        self.release(here);
        ending
    }
}

fn conflict(step: u64, [first, other]: [&Match<'_>; 2], endings: [&Ending; 2], graph: &Graph) -> Diagnostic {
    let difference = match endings {
        [_, Err(error)] => format!("then the run fails: {error}"),
        [Ok((a, _)), Ok((b, _))] if a != b => "then the graph ends up different".to_owned(),
        [Ok((_, usual)), Ok((_, pieces))] => match pieces.iter().find(|piece| usual.binary_search(piece).is_err()) {
            Some(piece) => format!("then the text differs, as in {:?}", piece.trim_end()),
            None => "then the text differs".to_owned(),
        },
        [Err(_), _] => String::new(),
    };
    other
        .rule
        .span
        .error(format!("the result depends on the order of matches, at step {step}"))
        .warning()
        .remark(format!("the run applies {}", first.describe(graph)))
        .remark(format!("it could apply {}, and {difference}", other.describe(graph)))
        .hint("if the order matters, say it with priorities or a condition")
}
