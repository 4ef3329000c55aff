//! A rule's best partial match at one moment, and what stopped it.

use super::wording::{Words, literal};
use crate::diagnostic::{Diagnostic, Result};
use crate::graph::{Direction, Element, Graph, NodeId};
use crate::rewrite::matcher::Matcher;
use crate::rewrite::pattern::{Label, Slot};
use crate::rewrite::plan::{Check, Demands, Plan, Planner};
use crate::rewrite::rule::Rule;
use crate::rewrite::script::Expression;
use crate::rewrite::{Match, Run};

/// Of the matches of a rule's nodes and edges, this many are tested.
const MATCHES_TESTED: usize = 10_000;

/// The nearest that a rule comes to applying at one moment.
pub(super) struct Miss {
    /// How many labels are bound, and then how few tests fail. A match has 1 there. The greater is the nearer.
    pub nearness: (usize, isize),
    pub diagnostic: Diagnostic,
}

impl<'g> Run<'g> {
    /// `next` is the step that the run takes from here.
    pub(super) fn miss(&mut self, rule: &'g Rule, next: Option<&Match<'g>>) -> Result<Miss> {
        let words = Words { grammar: self.grammar, rule };
        if self.bind_least(rule)? {
            return Ok(Miss { nearness: (rule.lhs_size, 1), diagnostic: self.overtaken(&self.bound(rule), next) });
        }
        let (distinct, tests): (Vec<_>, Vec<_>) =
            rule.demands.early.iter().cloned().partition(|(_, check)| matches!(check, Check::Distinct(..)));
        let planner = Planner { metamodel: words.metamodel(), labels: &rule.labels };
        let mut plan = planner.plan(&rule.lhs, &Demands { early: distinct, last: Vec::new() }, &[]);
        let tests: Vec<Check> =
            tests.into_iter().map(|(_, check)| check).chain(rule.demands.last.iter().cloned()).collect();
        let graph = &self.world.graph;
        let mut matcher = Matcher::new(&self.world, &self.grammar.sandbox, rule, &mut self.notes);

        let (mut nearest, mut tested) = (None::<(Vec<&Check>, _)>, 0);
        matcher.until(&plan, |matcher| {
            let failing: Vec<&Check> =
                tests.iter().filter(|&test| !matcher.passes(std::slice::from_ref(test))).collect();
            if nearest.as_ref().is_none_or(|(fewest, _)| failing.len() < fewest.len()) {
                nearest = Some((failing, matcher.key()));
            }
            tested += 1;
            tested == MATCHES_TESTED
        });
        let (bound, failing, diagnostic) = match nearest {
            Some((failing, key)) => {
                matcher.notes.ids[..key.len()].copy_from_slice(&key);
                let diagnostic = failing.first().map(|test| failed_test(words, test, &mut matcher, graph));
                (rule.lhs_size, failing.len(), diagnostic.unwrap_or_else(|| rule.span.error("a condition fails")))
            }
            None => missing_part(words, &mut plan, &mut matcher, graph),
        };
        let named = rule.labels[..bound].iter().filter(|label| label.is_named());
        let bindings: Vec<_> = named
            .map(|label| format!("{} = {}", label.name, graph.describe(label.slot.element(&matcher.notes.ids))))
            .collect();
        let diagnostic = diagnostic.reword(|cause| format!("rule `{}` does not apply: {cause}", rule.name));
        let diagnostic = if bindings.is_empty() {
            diagnostic
        } else {
            diagnostic.remark(format!("its best match: {}", bindings.join(", ")))
        };
        self.notes.settle(rule).map(|()| Miss { nearness: (bound, -(failing as isize)), diagnostic })
    }

    fn overtaken(&self, found: &Match<'g>, next: Option<&Match<'g>>) -> Diagnostic {
        let (rule, graph) = (found.rule, self.graph());
        let diagnostic = match next.map(|next| next.rule).filter(|_| self.grammar.control.is_none()) {
            Some(other) if other.priority < rule.priority => {
                let message = format!(
                    "rule `{}` matches, but `{}` goes first: its priority is {}, and this one's {}",
                    rule.name, other.name, other.priority, rule.priority
                );
                other.span.error(message).hint("the lower number goes first")
            }
            Some(other) => other
                .span
                .error(format!(
                    "rule `{}` matches, but `{}` goes first: it has the same priority",
                    rule.name, other.name
                ))
                .hint("equal priorities go in file order"),
            None if self.grammar.control.is_some() => {
                rule.span.error(format!("rule `{}` matches, but the control program does not try it then", rule.name))
            }
            None => rule.span.error(format!("rule `{}` matches, but the run does not get to it", rule.name)),
        };
        diagnostic.remark(format!("its match: {}", found.describe(graph)))
    }
}

/// Binds as many labels as can be, and returns how many, no failing tests, and what is missing.
fn missing_part(
    words: Words<'_>,
    plan: &mut Plan,
    matcher: &mut Matcher<'_>,
    graph: &Graph,
) -> (usize, usize, Diagnostic) {
    let (mut step, mut distinct) = (None, Vec::new());
    while !matcher.first(plan, false)
        && let Some(last) = plan.steps.pop()
    {
        (step, distinct) = (Some(last.bind), last.checks);
    }
    let Some(bind) = step else { return (0, 0, words.rule.span.error("it has no match")) };
    let slot = bind.slots()[0];
    let label = words.label(slot);
    // Among all the partial matches, prefer one that nearly has what is missing.
    let (mut hint, mut tested, first) = (None, 0, matcher.key());
    matcher.until(plan, |matcher| {
        hint = label.ends.and_then(|ends| near_edge(words, label, ends, &matcher.notes.ids, graph));
        tested += 1;
        hint.is_some() || tested == MATCHES_TESTED
    });
    if hint.is_none() {
        matcher.notes.ids[..first.len()].copy_from_slice(&first);
    }
    let end = |end: Slot| match (end < slot, words.label(end).is_named()) {
        (true, true) => format!("`{}`", words.name(end)),
        (false, true) => format!("a `{}`", words.type_name(end)),
        (_, false) => "any node".to_owned(),
    };
    let ty = words.type_name(slot);
    let is_taken = !distinct.is_empty() && label.ty.is_some_and(|ty| graph.elements_of(ty).next().is_some());
    let message = match label.ends {
        Some([from, to]) => format!("there is no `{ty}` edge from {} to {}", end(from), end(to)),
        None if is_taken => {
            format!("there is no `{ty}` left for `{}`, since different labels are different elements", label.name)
        }
        None => format!("there is no `{ty}`"),
    };
    (slot.index(), 0, hint.into_iter().fold(label.span.error(message), Diagnostic::hint))
}

/// An edge that would do but for one thing.
fn near_edge(words: Words<'_>, wanted: &Label, ends: [Slot; 2], ids: &[u32], graph: &Graph) -> Option<String> {
    let side = usize::from(ends[0] > wanted.slot);
    let (near, far, direction) = (ends[side].node(ids), ends[1 - side], [Direction::Out, Direction::In][side]);
    let has_type = |element: Element, slot| words.label(slot).ty.is_none_or(|ty| graph.is_a(element, ty));
    let fits = |node: NodeId| if far < wanted.slot { node == far.node(ids) } else { has_type(node.into(), far) };
    let edges = [direction, direction.reverse()]
        .into_iter()
        .flat_map(|way| graph.all_edges_at(near, way).take(100).map(move |edge| (edge, way)));
    let verdict = |flaws: [bool; 3]| {
        let found = edges.clone().find(|&(edge, way)| {
            [way != direction, !has_type(edge.into(), wanted.slot), !fits(graph.end(edge, way.reverse()))] == flaws
        });
        found.map(|(edge, way)| (graph.describe(edge), graph.describe(graph.end(edge, way.reverse()))))
    };
    None.or_else(|| verdict([false; 3]).map(|(edge, _)| format!("{edge} would do, but it or its end has another label already; use \"_\" or `may_coincide` to allow that")))
        .or_else(|| verdict([true, false, false]).map(|(edge, _)| format!("{edge} points the other way")))
        .or_else(|| verdict([false, true, false]).map(|(edge, _)| format!("{edge} is there, but of another type")))
        .or_else(|| verdict([false, false, true]).map(|(edge, end)| format!("{edge} is there, but its other end is {end}")))
}

fn failed_test(words: Words<'_>, test: &Check, matcher: &mut Matcher<'_>, graph: &Graph) -> Diagnostic {
    let rule = words.rule;
    let condition = rule.lhs.condition.as_ref().map(|condition| condition.script.span());
    match test {
        Check::Native(expression, _) => {
            let values = expression.leaves().into_iter().filter(|leaf| !matches!(leaf, Expression::Constant(_)));
            let values = values
                .filter_map(|leaf| Some(format!("{} is {}", words.expression(leaf), literal(matcher.value_of(leaf)?))));
            values.fold(
                Diagnostic::new(format!("`{}` is false", words.expression(expression))).at(condition),
                Diagnostic::remark,
            )
        }
        Check::Script { script, .. } => facts(words, script.text(), &matcher.notes.ids, graph)
            .into_iter()
            .fold(Diagnostic::new("its condition is false").at(condition), Diagnostic::remark),
        Check::Path(path, _) => path.span.error(format!(
            "no path `{}` leads from `{}` to `{}`",
            path.text,
            words.name(path.ends[0]),
            words.name(path.ends[1])
        )),
        Check::Unhandled(slot) => words
            .label(*slot)
            .span
            .error(format!("another rule has handled `{}` already", words.name(*slot)))
            .hint("`handles` is shared by all rules, and `once` is not"),
        Check::NotYetApplied(_) => rule.span.error("`once` rules it out"),
        Check::Nested { wanted, search, .. } => {
            let own: Vec<Slot> = search
                .plan
                .steps
                .iter()
                .flat_map(|step| step.bind.slots())
                .filter(|&slot| words.label(slot).is_named())
                .collect();
            let span = own.first().map_or(&rule.span, |&slot| &words.label(slot).span);
            if *wanted {
                return span.error("this `exists` pattern is not there");
            }
            // Again, for its bindings.
            matcher.passes(std::slice::from_ref(test));
            let found: Vec<_> = own
                .iter()
                .map(|&slot| format!("{} = {}", words.name(slot), graph.describe(slot.element(&matcher.notes.ids))))
                .collect();
            span.error("this `unless` pattern is there").remark(format!("it finds: {}", found.join(", ")))
        }
        Check::NoDanglingEdge => {
            let doomed = matcher.doomed();
            let edges = |node| {
                [Direction::Out, Direction::In]
                    .into_iter()
                    .flat_map(move |direction| graph.all_edges_at(node, direction))
            };
            let left = doomed
                .iter()
                .filter_map(|element| element.as_node())
                .flat_map(edges)
                .find(|&edge| !doomed.contains(&edge.into()));
            let edge = left.map_or_else(|| "an edge".to_owned(), |edge| graph.describe(edge));
            rule.span
                .error(format!("it would leave {edge} dangling"))
                .hint("match that edge too, or say `dangling: Delete`")
        }
        Check::Is(..) | Check::Distinct(..) => rule.span.error("two labels would be the same element"),
    }
}

/// The attributes and degrees of the left side's labels that a Rhai condition names.
fn facts(words: Words<'_>, code: &str, ids: &[u32], graph: &Graph) -> Vec<String> {
    let mut facts = Vec::new();
    for label in words.rule.labels[..words.rule.lhs_size].iter().filter(|label| label.is_named()) {
        let (name, element) = (&label.name, label.slot.element(ids));
        let attributes = graph.declaration(element).attributes.iter().zip(graph.values(element));
        let named = attributes.filter(|(attribute, _)| code.contains(&format!("{name}.{}", attribute.name)));
        facts.extend(named.map(|(attribute, value)| format!("{name}.{} is {}", attribute.name, literal(value))));
        for (ty, declared) in words.metamodel().types().filter(|(_, ty)| ty.is_edge()) {
            for (functions, direction) in
                [(["outgoing", "out_degree"], Direction::Out), (["incoming", "in_degree"], Direction::In)]
            {
                let is_named =
                    functions.iter().any(|function| code.contains(&format!("{name}.{function}({:?})", declared.name)));
                let degree = element.as_node().filter(|_| is_named).map(|node| graph.degree(node, ty, direction));
                facts.extend(
                    degree.map(|degree| format!("{name} has {degree} {} `{}` edges", functions[0], declared.name)),
                );
            }
        }
    }
    facts
}
