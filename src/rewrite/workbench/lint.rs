//! Finds, from the rules alone, those that can never fire and those that fire for ever.

use super::wording::{Words, literal};
use crate::diagnostic::Diagnostic;
use crate::graph::{Kind, Metamodel, TypeId, Value};
use crate::rewrite::Grammar;
use crate::rewrite::pattern::{Label, Pattern, Slot};
use crate::rewrite::replacement::Part;
use crate::rewrite::rule::Rule;
use crate::rewrite::script::{Expression, Operator, Read};

/// The search for one pattern in another gives up after this many tries, and reports nothing.
const MAX_TRIES: usize = 100_000;

impl Grammar {
    /// Warnings for what is certain, and notes for what a script leaves unsure.
    pub fn lint(&self) -> Vec<Diagnostic> {
        let uses = self.control.as_ref().map(|control| control.uses());
        let findings = self.rules.iter().filter_map(|rule| {
            let words = Words { grammar: self, rule };
            let never = |cause: Diagnostic| {
                cause.reword(|cause| format!("rule `{}` can never fire: {cause}", rule.name)).warning()
            };
            let dead = match &uses {
                Some(uses) => uses
                    .iter()
                    .all(|&(used, _)| used != rule.index)
                    .then(|| rule.span.error("the control program does not use it")),
                None => self.rules[..rule.index].iter().find_map(|earlier| shadowed(words, earlier)),
            };
            let repeats = uses.as_ref().is_none_or(|uses| uses.contains(&(rule.index, true)));
            impossible(words).or(dead).map(never).or_else(|| repeats.then(|| endless(words)).flatten())
        });
        findings.collect()
    }
}

/// A type and, for an edge, its ends.
type Typed = (Option<TypeId>, Option<[Slot; 2]>);

/// A graph made of a rule's labels.
struct Outline {
    /// None for a label that is not there.
    labels: Vec<Option<Typed>>,
    /// Labels that might be one element with another.
    loose: Vec<Slot>,
}

impl Outline {
    fn of(rule: &Rule, slots: impl Iterator<Item = Slot>) -> Self {
        let mut labels = vec![None; rule.labels.len()];
        slots.for_each(|slot| {
            labels[slot.index()] = Some((rule.labels[slot.index()].ty, rule.labels[slot.index()].ends))
        });
        let unnamed = rule.labels.iter().filter(|label| !label.is_named()).map(|label| label.slot);
        Self { labels, loose: unnamed.chain(rule.lhs.may_coincide.iter().flat_map(|&(a, b)| [a, b])).collect() }
    }

    /// Whether a rule's left side is sure to be found in it, in a way that `accept` likes.
    fn holds(&self, rule: &Rule, metamodel: &Metamodel, accept: &dyn Fn(&[usize]) -> bool) -> bool {
        self.extend(rule, metamodel, &mut Vec::new(), accept, &mut 0)
    }

    fn extend(
        &self,
        rule: &Rule,
        metamodel: &Metamodel,
        images: &mut Vec<usize>,
        accept: &dyn Fn(&[usize]) -> bool,
        tries: &mut usize,
    ) -> bool {
        let Some(label) = rule.labels[..rule.lhs_size].get(images.len()) else { return accept(images) };
        for (image, (ty, ends)) in self.labels.iter().enumerate().filter_map(|(image, label)| Some((image, (*label)?)))
        {
            *tries += 1;
            let is_loose = |image: usize| self.loose.iter().any(|slot| slot.index() == image);
            let mut must_differ = rule
                .lhs
                .distinct
                .iter()
                .filter(|(_, later)| *later == label.slot)
                .map(|(earlier, _)| images[earlier.index()]);
            let differs = must_differ.all(|other| other != image && !is_loose(other) && !is_loose(image));
            images.push(image);
            let ends_agree = |(edge, &image): (&Label, &usize)| {
                let pairs = edge
                    .ends
                    .into_iter()
                    .flatten()
                    .zip(self.labels[image].and_then(|(_, ends)| ends).into_iter().flatten());
                pairs
                    .into_iter()
                    .all(|(end, there)| images.get(end.index()).is_none_or(|&image| image == there.index()))
            };
            let fits = ends.is_some() == label.slot.is_edge
                && label.ty.is_none_or(|wanted| ty.is_some_and(|ty| metamodel.is_a(ty, wanted)))
                && rule.labels.iter().zip(images.iter()).all(ends_agree);
            if fits && differs && *tries < MAX_TRIES && self.extend(rule, metamodel, images, accept, tries) {
                return true;
            }
            images.pop();
        }
        false
    }
}

fn is_unconditional(pattern: &Pattern) -> bool {
    pattern.condition.is_none() && pattern.nested.is_empty() && pattern.paths.is_empty()
}

/// The earlier rule matches wherever this one does, for as long as this one does.
fn shadowed(words: Words<'_>, earlier: &Rule) -> Option<Diagnostic> {
    let rule = words.rule;
    let is_unhandled = |images: &[usize]| {
        earlier.handles.iter().all(|slot| rule.handles.iter().any(|own| own.index() == images[slot.index()]))
    };
    let lhs = Outline::of(rule, rule.body.slots[..rule.lhs_size].iter().copied());
    let is_implied = |images: &[usize]| {
        earlier
            .lhs
            .native_conditions()
            .iter()
            .all(|first| rule.lhs.native_conditions().iter().any(|own| is_image(first, own, images)))
    };
    let is_plain = !earlier.lhs.calls_rhai() && earlier.lhs.nested.is_empty() && earlier.lhs.paths.is_empty();
    let always_wins = is_plain && earlier.once.is_none() && !earlier.refuses_dangling;
    (always_wins && lhs.holds(earlier, words.metamodel(), &|images| is_unhandled(images) && is_implied(images))).then(
        || {
            let error = rule.span.error(format!("`{}` goes first, and matches wherever it does", earlier.name));
            error.hint(format!(
                "give the more special rule the lower priority number; `{}` is at {:?}",
                earlier.name, earlier.span
            ))
        },
    )
}

/// A left side that contradicts itself or the metamodel.
fn impossible(words: Words<'_>) -> Option<Diagnostic> {
    let (rule, metamodel) = (words.rule, words.metamodel());
    let is_empty = |ty| metamodel.subtypes(ty).all(|subtype| metamodel[subtype].is_abstract);
    if let Some(label) = rule.labels[..rule.lhs_size].iter().find(|label| label.ty.is_some_and(is_empty)) {
        return Some(
            label.span.error(format!("`{}` is abstract, and nothing concrete extends it", words.type_name(label.slot))),
        );
    }
    if rule.lhs.nested.iter().any(|(wanted, nested)| !wanted && nested.labels.is_empty() && is_unconditional(nested)) {
        return Some(rule.span.error("an empty `unless` pattern is always there"));
    }
    let span = rule.lhs.condition.as_ref()?.script.span();
    let conditions = rule.lhs.native_conditions();
    if conditions.iter().any(|condition| matches!(condition, Expression::Constant(Value::Bool(false)))) {
        return Some(span.error("its condition is always false"));
    }
    let tests: Vec<_> = conditions.iter().filter_map(comparison).collect();
    tests.iter().find_map(|&(leaf, _, constant)| {
        let on_it: Vec<_> =
            tests.iter().filter(|(other, ..)| words.expression(other) == words.expression(leaf)).collect();
        let kind = leaf.reads().first().and_then(|read| match read {
            Read::Attribute(slot, id) => metamodel[words.label(*slot).ty?]
                .attributes
                .iter()
                .find(|attribute| attribute.id == *id)
                .map(|attribute| &attribute.kind),
            Read::Variable(_) => None,
        });
        // If any value passes them all, then one of these does.
        let candidates: Vec<Value> = match (kind?, constant) {
            (Kind::OneOf(options), _) => options.iter().map(|option| option.as_str().into()).collect(),
            (Kind::Bool, _) => vec![false.into(), true.into()],
            (Kind::Int, _) => on_it
                .iter()
                .flat_map(|(.., value)| {
                    [-1, 0, 1].map(|offset| {
                        if let Value::Int(value) = value { value.saturating_add(offset).into() } else { 0.into() }
                    })
                })
                .collect(),
            (Kind::Text, _) => on_it
                .iter()
                .flat_map(|(.., value)| {
                    [value.to_string().as_str().into(), format!("{value}\0").as_str().into(), "".into()]
                })
                .collect(),
            _ => return None,
        };
        let passes = |value: &Value| on_it.iter().all(|(_, operator, constant)| operator.compares(value, constant));
        (!candidates.iter().any(passes)).then(|| {
            let demands: Vec<_> = on_it
                .iter()
                .map(|(_, operator, constant)| format!("{} {}", operator.symbol(), literal(constant)))
                .collect();
            span.error(format!("no value of `{}` is {}", words.expression(leaf), demands.join(" and ")))
                .hint(format!("it holds {}", kind.map(Kind::to_string).unwrap_or_default()))
        })
    })
}

/// A test of an attribute against a constant.
fn comparison(condition: &Expression) -> Option<(&Expression, Operator, &Value)> {
    let is_read = |leaf: &Expression| matches!(leaf, Expression::Column(..) | Expression::Read(_));
    match condition {
        Expression::Binary(operator @ Operator::Compare(_), operands) => match &**operands {
            [leaf, Expression::Constant(value)] if is_read(leaf) => Some((leaf, *operator, value)),
            _ => None,
        },
        Expression::Not(leaf) if is_read(leaf) => Some((leaf, Operator::EQUAL, &Value::Bool(false))),
        leaf => is_read(leaf).then_some((leaf, Operator::EQUAL, &Value::Bool(true))),
    }
}

/// Whether the first, with its labels replaced by their images, is the second.
fn is_image(first: &Expression, second: &Expression, images: &[usize]) -> bool {
    let all =
        |a: &[Expression], b: &[Expression]| a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_image(a, b, images));
    match (first, second) {
        (Expression::Constant(a), Expression::Constant(b)) => a == b,
        (Expression::Param(a), Expression::Param(b)) => a == b,
        (Expression::Not(a), Expression::Not(b)) => is_image(a, b, images),
        (Expression::Binary(x, a), Expression::Binary(y, b)) => x == y && all(&a[..], &b[..]),
        (
            Expression::Chain { while_they_are: x, operands: a },
            Expression::Chain { while_they_are: y, operands: b },
        ) => x == y && all(a, b),
        (Expression::Column(..) | Expression::Read(_), Expression::Column(..) | Expression::Read(_)) => {
            match (first.reads()[0], second.reads()[0]) {
                (Read::Attribute(a, x), Read::Attribute(b, y)) => x == y && images[a.index()] == b.index(),
                (Read::Variable(a), Read::Variable(b)) => a == b,
                _ => false,
            }
        }
        _ => false,
    }
}

/// Its right side holds its left side again.
fn endless(words: Words<'_>) -> Option<Diagnostic> {
    let (rule, replacement) = (words.rule, &words.rule.body.replacement);
    let mut after =
        Outline::of(rule, rule.body.slots.iter().copied().filter(|slot| !replacement.delete.contains(slot)));
    replacement
        .retype
        .iter()
        .for_each(|(slot, ty, _)| after.labels[slot.index()].iter_mut().for_each(|label| label.0 = Some(*ty)));
    let is_new = |images: &[usize], slot: &Slot| images[slot.index()] >= rule.lhs_size;
    let is_same = |images: &[usize]| images.iter().copied().eq(0..rule.lhs_size);
    let is_unmarked = |images: &[usize]| {
        rule.handles.iter().all(|slot| is_new(images, slot))
            && rule.once.iter().all(|slots| slots.iter().any(|slot| is_new(images, slot)))
    };
    // Tests still hold for the very same match, if the rule changes nothing that they read.
    let is_tested = !is_unconditional(&rule.lhs) || rule.refuses_dangling;
    let stays = |images: &[usize]| is_unmarked(images) && (!is_tested || is_same(images) && !may_fail_next_time(words));
    if !after.holds(rule, words.metamodel(), &stays) || rule.body.each.iter().any(|each| takes_away(&each.part)) {
        return None;
    }
    // A rule that is there to end the run with an error needs nothing else to stop it.
    if rule
        .action
        .as_ref()
        .is_some_and(|action| ["fail(", "throw "].iter().any(|word| action.text().trim_start().starts_with(word)))
    {
        return None;
    }
    let calls_rhai = rule.lhs.calls_rhai();
    let acts = rule.action.as_ref().filter(|action| words.grammar.sandbox.may_change(action, is_tested));
    let undoes = |other: &&Rule| {
        takes_away(&other.body)
            || other.action.as_ref().is_some_and(|action| words.grammar.sandbox.may_change(action, is_tested))
    };
    let stops = |other: &&Rule| {
        undoes(other)
            || is_tested && !(other.body.replacement.set.is_empty() && other.body.replacement.create.is_empty())
    };
    let doubt = match words.grammar.rules[..rule.index].iter().find(stops) {
        _ if calls_rhai && rule.body.changes_anything() => {
            Some("what its Rhai condition reads is not known".to_owned())
        }
        _ if acts.is_some() => Some("its Rhai action may change what it matches".to_owned()),
        earlier => earlier.map(|earlier| format!("`{}` goes first, and may take its match away", earlier.name)),
    };
    let cause = "once it fires, since its right side holds its left side again";
    let finding = match doubt {
        Some(doubt) => rule
            .span
            .error(format!("rule `{}` may fire for ever {cause}", rule.name))
            .note()
            .remark(format!("unsure: {doubt}")),
        None => rule.span.error(format!("rule `{}` will fire for ever {cause}", rule.name)).warning(),
    };
    Some(finding.hint("stop it with `once`, `unless`, or a condition on something that it changes"))
}

fn takes_away(part: &Part) -> bool {
    !part.replacement.delete.is_empty()
        || !part.replacement.retype.is_empty()
        || part.each.iter().any(|each| takes_away(&each.part))
}

/// Whether the rule's right side touches anything that its native tests and nested patterns look at.
fn may_fail_next_time(Words { grammar, rule }: Words<'_>) -> bool {
    fn sets(part: &Part, pattern: &Pattern) -> bool {
        let reads = pattern.native_conditions().iter().flat_map(Expression::reads);
        let is_set = |read: Read| matches!(read, Read::Attribute(_, id) if part.replacement.set.iter().any(|(_, set, _)| *set == id));
        reads.into_iter().any(is_set)
            || pattern.nested.iter().any(|(_, nested)| sets(part, nested))
            || part.each.iter().any(|each| sets(&each.part, pattern))
    }
    fn created(part: &Part) -> Vec<Slot> {
        part.replacement
            .create
            .iter()
            .map(|creation| creation.slot)
            .chain(part.each.iter().flat_map(|each| created(&each.part)))
            .collect()
    }
    // A new element can only spoil a pattern that it might be part of.
    fn is_spoilt(pattern: &Pattern, rule: &Rule, fits: &dyn Fn(Option<TypeId>) -> bool) -> bool {
        let has_edge = |node: Slot| {
            rule.labels[pattern.labels.clone()].iter().any(|edge| edge.ends.is_some_and(|ends| ends.contains(&node)))
        };
        rule.labels[pattern.labels.clone()].iter().any(|label| !has_edge(label.slot) && fits(label.ty))
            || pattern.paths.iter().flat_map(|path| path.ways[0].edge_types()).any(|ty| fits(Some(ty)))
            || pattern.nested.iter().any(|(_, nested)| is_spoilt(nested, rule, fits))
    }
    let created = created(&rule.body);
    let fits = |ty| created.iter().any(|slot| grammar.metamodel().overlap(rule.labels[slot.index()].ty, ty));
    let looks_around = !rule.lhs.nested.is_empty() || !rule.lhs.paths.is_empty() || rule.refuses_dangling;
    sets(&rule.body, &rule.lhs)
        || looks_around && takes_away(&rule.body)
        || rule.lhs.nested.iter().any(|(_, nested)| is_spoilt(nested, rule, &fits))
}

impl Part {
    fn changes_anything(&self) -> bool {
        takes_away(self)
            || !self.replacement.create.is_empty()
            || !self.replacement.set.is_empty()
            || self.each.iter().any(|each| each.part.changes_anything())
    }
}
