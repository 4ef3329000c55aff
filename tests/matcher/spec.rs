//! Grammars as plain data, which the naive matcher interprets and the real one gets as RON.

pub const METAMODEL: &str = r#"Metamodel(
    version: 1,
    name: "random",
    nodes: {
        "N": (abstract: true, attributes: { "v": Int }),
        "A": (extends: ["N"]),
        "B": (extends: ["N"]),
        "C": (extends: ["A", "B"]),
    },
    edges: {
        "E": (from: "N", to: "N", attributes: { "v": Int }),
        "F": (extends: ["E"]),
        "G": (attributes: { "v": Int }),
    },
)"#;

pub fn is_a(ty: &str, ancestor: &str) -> bool {
    ty == ancestor || ancestor == "N" || matches!((ty, ancestor), ("C", "A" | "B") | ("F", "E"))
}

/// Node labels start with `n` and edge labels with `e`. An end may be `_`.
pub type Label = String;
pub type Type = &'static str;

#[derive(Clone, Debug)]
pub enum Term {
    Constant(i64),
    Value(Label),
    Counter,
    /// These need Rhai.
    OutDegree(Label),
    NeighbourSum(Label),
    Count(Type),
    /// Their sum, modulo 3.
    Sum(Box<[Term; 2]>),
}

#[derive(Clone, Debug)]
pub struct Comparison(pub Term, pub &'static str, pub Term);

#[derive(Clone, Debug, Default)]
pub struct Pattern {
    pub nodes: Vec<(Label, Type)>,
    pub edges: Vec<(Label, Label, Type, Label)>,
    pub may_coincide: Vec<(Label, Label)>,
    /// An `&&` of `||`s.
    pub when: Vec<Vec<Comparison>>,
    pub nested: Vec<(bool, Pattern)>,
}

#[derive(Clone, Debug, Default)]
pub struct Part {
    pub pattern: Pattern,
    pub delete: Vec<Label>,
    pub nodes: Vec<(Label, Type)>,
    pub edges: Vec<(Label, Label, Type, Label)>,
    pub set: Vec<(Label, Term)>,
    pub each: Vec<(Label, Part)>,
}

#[derive(Clone, Debug, Default)]
pub struct Rule {
    pub name: String,
    pub priority: i32,
    pub body: Part,
    pub once: Option<Vec<Label>>,
    pub handles: Vec<Label>,
    pub refuses_dangling: bool,
    pub counts: bool,
    /// The action sets this label's value to the counter.
    pub stamps: Option<Label>,
}

pub struct Spec {
    pub rules: Vec<Rule>,
}

fn list<T>(items: &[T], show: impl Fn(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(", ")
}

fn elements(nodes: &[(Label, Type)], edges: &[(Label, Label, Type, Label)]) -> String {
    let nodes = list(nodes, |(label, ty)| format!("{label:?}: {ty:?}"));
    format!(
        "nodes: {{{nodes}}}, edges: {{{}}}",
        list(edges, |(label, from, ty, to)| format!("{label:?}: {:?}", (from, ty, to)))
    )
}

impl Term {
    fn to_rhai(&self) -> String {
        match self {
            Self::Constant(value) => value.to_string(),
            Self::Value(label) => format!("{label}.v"),
            Self::Counter => "vars.counter".to_owned(),
            Self::OutDegree(label) => format!(r#"{label}.out_degree("E")"#),
            Self::NeighbourSum(label) => {
                format!(r#"{label}.outgoing("E").reduce(|sum, edge| sum + edge.target.v, 0) % 3"#)
            }
            Self::Count(ty) => format!("count({ty:?})"),
            Self::Sum(terms) => format!("({} + {}) % 3", terms[0].to_rhai(), terms[1].to_rhai()),
        }
    }
}

impl Pattern {
    fn to_ron(&self) -> String {
        let either = |options: &Vec<Comparison>| {
            let options = options
                .iter()
                .map(|Comparison(left, operator, right)| format!("{} {operator} {}", left.to_rhai(), right.to_rhai()));
            format!("({})", options.collect::<Vec<_>>().join(" || "))
        };
        let when = self.when.iter().map(either).reduce(|a, b| format!("{a} && {b}"));
        let nested = |wanted| {
            let patterns: Vec<_> = self.nested.iter().filter(|(sign, _)| *sign == wanted).collect();
            list(&patterns, |(_, pattern)| format!("({})", pattern.to_ron()))
        };
        let (elements, free) = (elements(&self.nodes, &self.edges), &self.may_coincide);
        format!(
            "{elements}, may_coincide: {free:?}, when: {when:?}, unless: [{}], exists: [{}]",
            nested(false),
            nested(true)
        )
    }
}

impl Part {
    fn effects_to_ron(&self) -> String {
        let each = list(&self.each, |(name, part)| {
            format!("{name:?}: ({}, {})", part.pattern.to_ron(), part.effects_to_ron())
        });
        let set = list(&self.set, |(label, term)| format!("\"{label}.v\": {:?}", term.to_rhai()));
        format!(
            "\n  each: {{{each}}},\n  rhs: (delete: {:?}, {}, set: {{{set}}})",
            self.delete,
            elements(&self.nodes, &self.edges)
        )
    }
}

impl Spec {
    pub fn to_ron(&self) -> String {
        let rule = |rule: &Rule| {
            let Rule { name, priority, body, once, handles, .. } = rule;
            let mut action = format!("emit(unique({name:?}));");
            action.extend(body.each.iter().map(|(rows, _)| format!("emit(`${{{rows}.len()}}`);")));
            action.extend(rule.counts.then_some("vars.counter = (vars.counter + 1) % 3;"));
            action.extend(rule.stamps.iter().map(|label| format!("{label}.v = vars.counter;")));
            let (lhs, effects) = (body.pattern.to_ron(), body.effects_to_ron());
            let dangling = if rule.refuses_dangling { "Refuse" } else { "Delete" };
            format!(
                "\nRule(name: {name:?}, priority: {priority},\n  lhs: ({lhs}), {effects},\n  once: {once:?}, handles: {handles:?}, dangling: {dangling}, action: {action:?})"
            )
        };
        format!(
            r#"Grammar(version: 1, name: "random", vars: {{ "counter": 0 }}, rules: [{}])"#,
            list(&self.rules, rule)
        )
    }
}
