//! Reads requirements: formulas, and the plain patterns that stand for some.

use std::sync::{Arc, LazyLock};

use pest::Parser;
use pest::error::InputLocation;
use pest::iterators::Pair;
use pest::pratt_parser::{Assoc, Op, PrattParser};

use super::formula::{Literal, Node};
use super::{Formula, Logic, MAX_ATOMS, MAX_TIME};
use crate::diagnostic::{Result, Source, Span};
use crate::graph::single_spaced;

const MAX_NESTING: usize = 50;
const MAX_TOKENS: usize = 1000;
/// Each has a bit, and one is kept for the choice of initial values.
const MAX_PROMISES: usize = u64::BITS as usize - 1;

#[derive(pest_derive::Parser)]
#[grammar = "../grammars/requirements.pest"]
struct Tl;

static PRECEDENCE: LazyLock<PrattParser<Rule>> = LazyLock::new(|| {
    let infixes =
        [Rule::iff, Rule::implies, Rule::or, Rule::and, Rule::until].map(|rule| Op::infix(rule, Assoc::Right));
    let loosest = PrattParser::new().op(Op::infix(Rule::sequel, Assoc::Right)).op(Op::prefix(Rule::pattern));
    infixes.into_iter().fold(loosest, PrattParser::op).op(Op::prefix(Rule::prefix))
});

#[derive(Clone, Debug)]
pub struct Requirement {
    /// Its own, or else its text.
    pub name: String,
    pub span: Span,
    pub formula: Formula,
    /// The first is atom 1.
    pub atoms: Vec<(Atom, Span)>,
    pub premises: Vec<Premise>,
    pub deadline: Option<Deadline>,
}

/// The formula says that the goal comes, and this how soon. Neither part has a temporal operator.
#[derive(Clone, Debug)]
pub struct Deadline {
    /// With none, time is counted from the start.
    pub premise: Option<Formula>,
    pub goal: Formula,
    pub time: i64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Atom {
    Initial,
    Final,
    Stable,
    /// A node's name, after those of the activity and the calls that lead to it, if they are given.
    Running(Vec<String>),
    /// A name alone: a variable's if there is one, or else an event's or a node's.
    Name(String),
    /// An expression over variables.
    Test(String),
}

/// If it never occurs, its requirement may hold for that reason alone.
#[derive(Clone, Debug)]
pub struct Premise {
    pub text: String,
    pub occurs: Formula,
}

/// A subformula, and where its text lies.
type Part = (Literal, std::ops::Range<usize>);

struct Builder<'a> {
    source: &'a Arc<Source>,
    formula: Formula,
    atoms: Vec<(Atom, Span)>,
    premises: Vec<Part>,
    /// The last `leads to` or `eventually`: itself, its premise and its goal.
    response: Option<(Literal, Option<Literal>, Literal)>,
    /// The first temporal operator of each logic.
    operators: [Option<Span>; 2],
}

impl Requirement {
    /// There is at least one.
    pub fn parse_all(source: &Arc<Source>) -> Result<Vec<Self>> {
        let mut depth = 0usize;
        for (at, byte) in source.text().bytes().enumerate() {
            depth = (depth + usize::from(b"([".contains(&byte))).saturating_sub(usize::from(b")]".contains(&byte)));
            if depth > MAX_NESTING {
                return Err(source.span(at..at + 1).error(format!("brackets nest more than {MAX_NESTING} deep")));
            }
        }
        let tokens = Tl::parse(Rule::file, source.text()).map_err(|error| {
            let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
            let error = source.span(at..at + 1).error("this is not the syntax of a requirement");
            error
                .hint("write such as `pay leads to ship` or `G (pay -> F ship)`; put a name with other signs in quotes")
        })?;
        let all = tokens.filter(|token| token.as_rule() == Rule::requirement).map(|token| Self::parse(source, token));
        let all = all.collect::<Result<Vec<_>>>()?;
        if all.is_empty() { Err(source.span(0..0).error("this holds no requirement")) } else { Ok(all) }
    }

    fn parse(source: &Arc<Source>, token: Pair<'_, Rule>) -> Result<Self> {
        let (atoms, premises, operators) = Default::default();
        let mut builder = Builder { source, formula: Formula::default(), atoms, premises, response: None, operators };
        let parts: Vec<_> = token.into_inner().collect();
        let claim = parts[parts.len() - 1].clone();
        let (name, span) = (spelling(builder.span(&parts[0]).text(), parts.len() > 1), builder.span(&claim));
        let too_large = || span.error("this requirement is too large").hint("split it at its `&` into several");
        if claim.clone().into_inner().flatten().count() > MAX_TOKENS {
            return Err(too_large());
        }
        let mut tokens = claim.into_inner();
        let (mut whole, _) = builder.operand(tokens.next().expect("a claim begins with a formula"))?;
        let deadline = tokens.next().map(|time| builder.deadline(&mut whole, &time)).transpose()?;
        let Builder { mut formula, atoms, premises, operators, .. } = builder;
        if let [Some(linear), Some(branching)] = &operators {
            let error = linear.error(format!(
                "`{}` is LTL, and cannot be mixed with CTL's `{}`",
                linear.text(),
                branching.text()
            ));
            return Err(error.hint("put `A` or `E` before every temporal operator, or before none"));
        } else if atoms.len() > MAX_ATOMS
            || formula.nodes.iter().filter(|(node, _)| matches!(node, Node::Until(..))).count() > MAX_PROMISES
        {
            return Err(too_large());
        }
        let premise = |(premise, text): Part| {
            let mut occurs = formula.clone();
            (occurs.whole, occurs.logic) = (occurs.eventually(premise), Logic::Branching);
            Premise { text: spelling(&source.text()[text], false), occurs }
        };
        let premises = premises.into_iter().filter(|&(premise, _)| formula.is_plain(premise)).map(premise).collect();
        (formula.whole, formula.logic) = (whole, if operators[1].is_some() { Logic::Branching } else { Logic::Linear });
        Ok(Self { name, span, formula, atoms, premises, deadline })
    }
}

/// With single spaces.
fn spelling(text: &str, unquote: bool) -> String {
    single_spaced(if unquote { text.trim().trim_matches('"') } else { text })
}

impl Builder<'_> {
    /// Without the blanks and comments that pest counts to the end of a rule.
    fn span(&self, token: &Pair<'_, Rule>) -> Span {
        let is_leaf =
            matches!(token.as_rule(), Rule::running | Rule::quantified) || token.clone().into_inner().is_empty();
        let last = token.clone().into_inner().next_back().filter(|_| !is_leaf);
        self.source.span(token.as_span().start()..last.map_or(token.as_span().end(), |last| self.span(&last).range.end))
    }

    fn note(&mut self, logic: Logic, operator: Span) {
        self.operators[logic as usize].get_or_insert(operator);
    }

    /// `b within 5` is short for `eventually b within 5`.
    fn deadline(&mut self, whole: &mut Literal, time: &Pair<'_, Rule>) -> Result<Deadline> {
        let span = self.span(time);
        if self.formula.is_plain(*whole) {
            let goal = std::mem::replace(whole, self.formula.eventually(*whole));
            self.response = Some((*whole, None, goal));
        }
        let is_plain = |part: Literal| self.formula.is_plain(part);
        let Some((_, premise, goal)) =
            self.response.filter(|&(it, premise, goal)| it == *whole && premise.is_none_or(is_plain) && is_plain(goal))
        else {
            let error = span.error("`within` has nothing to measure here");
            return Err(
                error.hint("write `b within 10` or `a leads to b within 10`, with no temporal operator in `a` or `b`")
            );
        };
        let part = |part: Literal| {
            let mut formula = self.formula.clone();
            formula.whole = part;
            formula
        };
        let time = span.text().parse().ok().filter(|&time| time <= MAX_TIME);
        let time =
            time.ok_or_else(|| span.error("a time is at most 1,000,000,000,000").hint("count in a longer unit"))?;
        Ok(Deadline { premise: premise.map(part), goal: part(goal), time })
    }

    fn expression<'t>(&mut self, tokens: impl Iterator<Item = Pair<'t, Rule>>) -> Result<Part> {
        let tokens: Vec<_> = tokens.filter(|token| token.as_rule() != Rule::close).collect();
        self.refuse_joined_patterns(&tokens)?;
        let this = std::cell::RefCell::new(self);
        PRECEDENCE
            .map_primary(|token| this.borrow_mut().operand(token))
            .map_prefix(|operator, part| Ok(this.borrow_mut().prefix(&operator, part?)))
            .map_infix(|one, operator, other| Ok(this.borrow_mut().infix(one?, &operator, other?)))
            .parse(tokens.into_iter())
    }

    /// By precedence, `never a & never b` is `never (a & never b)`, which nobody means.
    fn refuse_joined_patterns(&self, tokens: &[Pair<'_, Rule>]) -> Result<()> {
        let is_pattern = |token: &Pair<'_, Rule>| matches!(token.as_rule(), Rule::pattern | Rule::sequel);
        let is_temporal = |token: &Pair<'_, Rule>| {
            is_pattern(token) || token.as_rule() == Rule::prefix && !matches!(token.as_str(), "!" | "NOT")
        };
        let mut rest = tokens.iter().skip_while(|token| !is_pattern(token));
        match rest.find(|token| matches!(token.as_rule(), Rule::and | Rule::or)).filter(|_| rest.any(is_temporal)) {
            Some(joint) => {
                let error = self.span(joint).error("it is not clear whether the pattern before this ends here");
                Err(error.hint("put brackets round each pattern, as in `(never a) & (never b)`, or give each a line"))
            }
            None => Ok(()),
        }
    }

    fn operand(&mut self, token: Pair<'_, Rule>) -> Result<Part> {
        let (span, mut tokens) = (self.span(&token), token.clone().into_inner());
        let literal = match (token.as_rule(), span.text()) {
            (Rule::formula | Rule::inner, _) => self.expression(tokens)?.0,
            (Rule::quantified, _) => {
                let (quantifier, inner) = tokens.next().zip(tokens.next()).expect("the grammar gives both");
                let tokens: Vec<_> = inner.into_inner().collect();
                let at = tokens.iter().position(|token| token.as_rule() == Rule::until && token.as_str() == "U");
                let at = at.ok_or_else(|| span.error("`A[..]` and `E[..]` need a `U`"))?;
                let [meanwhile, goal] =
                    [&tokens[..at], &tokens[at + 1..]].map(|side| self.expression(side.iter().cloned()));
                self.note(Logic::Branching, self.span(&quantifier));
                self.until_on_runs(quantifier.as_str() == "A", meanwhile?.0, goal?.0)
            }
            (Rule::together, _) => {
                let (mut some, mut two) = (!Formula::TRUE, !Formula::TRUE);
                for token in tokens {
                    let (next, _) = self.operand(token)?;
                    let both = self.formula.and(some, next);
                    (some, two) = (self.formula.or(some, next), self.formula.or(two, both));
                }
                self.note(Logic::Linear, span.clone());
                !self.formula.eventually(two)
            }
            (_, "TRUE") => Formula::TRUE,
            (_, "FALSE") => !Formula::TRUE,
            (_, "INITIAL") => self.atom(Atom::Initial, &span),
            (_, "FINAL") => self.atom(Atom::Final, &span),
            (_, "stable") => self.atom(Atom::Stable, &span),
            (Rule::comparison, text) => self.atom(Atom::Test(text.to_owned()), &span),
            (Rule::path, text) if !text.contains(['"', ':']) => self.atom(Atom::Name(spelling(text, false)), &span),
            _ => self.atom(Atom::Running(tokens.map(|name| spelling(name.as_str(), true)).collect()), &span),
        };
        let brackets =
            usize::from(token.as_rule() == Rule::inner && self.source.text()[span.range.end..].starts_with(')'));
        Ok((literal, span.range.start.saturating_sub(brackets)..span.range.end + brackets))
    }

    fn atom(&mut self, atom: Atom, span: &Span) -> Literal {
        let known = self.atoms.iter().position(|(other, _)| *other == atom);
        self.atoms.extend(known.is_none().then(|| (atom, span.clone())));
        self.formula.atom(known.map_or(self.atoms.len(), |at| at + 1))
    }

    fn until_on_runs(&mut self, all: bool, meanwhile: Literal, goal: Literal) -> Literal {
        if !all {
            return self.formula.until(meanwhile, goal);
        }
        let neither = self.formula.and(!meanwhile, !goal);
        let (too_early, never) = (self.formula.until(!goal, neither), self.formula.always_on_some_run(!goal));
        !self.formula.or(too_early, never)
    }

    fn prefix(&mut self, operator: &Pair<'_, Rule>, (part, text): Part) -> Part {
        let (word, formula) = (operator.as_str(), &mut self.formula);
        let literal = match word {
            "!" | "NOT" => !part,
            "X" | "EX" => formula.next(part),
            "AX" => !formula.next(!part),
            "F" | "EF" | "eventually" => formula.eventually(part),
            "G" | "AG" | "always" => !formula.eventually(!part),
            "never" => !formula.eventually(part),
            "EG" => formula.always_on_some_run(part),
            _ => !formula.always_on_some_run(!part),
        };
        if matches!(word, "F" | "eventually") {
            self.response = Some((literal, None, part));
        }
        if !matches!(word, "!" | "NOT") {
            self.note(if word.starts_with(['A', 'E']) { Logic::Branching } else { Logic::Linear }, self.span(operator));
        }
        (literal, operator.as_span().start()..text.end)
    }

    fn infix(&mut self, left: Part, operator: &Pair<'_, Rule>, right: Part) -> Part {
        let (rule, (one, other), formula) = (operator.as_rule(), (left.0, right.0), &mut self.formula);
        let weak_until = |formula: &mut Formula, meanwhile: Literal, goal: Literal| {
            let neither = formula.and(!meanwhile, !goal);
            !formula.until(!goal, neither)
        };
        let (literal, premise) = match (rule, operator.as_str()) {
            (Rule::and, _) => (formula.and(one, other), None),
            (Rule::or, _) => (formula.or(one, other), None),
            (Rule::implies, _) => (formula.or(!one, other), Some(&left)),
            (Rule::iff, _) => {
                let (both, neither) = (formula.and(one, other), formula.and(!one, !other));
                (formula.or(both, neither), None)
            }
            (_, "U") => (formula.until(one, other), None),
            (_, "R") => (!formula.until(!one, !other), None),
            (_, "W") => (weak_until(formula, one, other), None),
            (_, "precedes") => (weak_until(formula, !other, one), Some(&right)),
            _ => {
                let answered = formula.eventually(other);
                let unanswered = formula.and(one, !answered);
                let always = !formula.eventually(unanswered);
                self.response = Some((always, Some(one), other));
                (always, Some(&left))
            }
        };
        self.premises.extend(premise.cloned());
        if matches!(rule, Rule::until | Rule::sequel) {
            self.note(Logic::Linear, self.span(operator));
        }
        (literal, left.1.start..right.1.end)
    }
}
