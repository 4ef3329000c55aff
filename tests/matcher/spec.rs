//! Grammars as plain data, which the naive matcher interprets and the real one gets as RON.

pub const METAMODEL: &str = r#"Metamodel(
    version: 1,
    name: "random",
    nodes: {
        "N": (abstract: true, attributes: { "v": Int }),
        "A": (extends: ["N"]),
        "Padded": (abstract: true, attributes: { "padding": Text }),
        "B": (extends: ["Padded", "N"]),
        "C": (extends: ["A", "B"]),
    },
    edges: {
        "E": (from: "N", to: "N", attributes: { "v": Int }),
        "F": (extends: ["E"], attributes: { "w": Int }),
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
    /// The rule's parameter.
    Argument,
    /// These need Rhai.
    IsA(Label, Type),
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
    pub paths: Vec<(Label, Path, Label)>,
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
    pub retype: Vec<(Label, Type)>,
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
    pub control: Option<Control>,
}

#[derive(Clone, Debug)]
pub enum Path {
    Edge(Type),
    Back(Box<Path>),
    Then(Box<[Path; 2]>),
    Or(Box<[Path; 2]>),
    /// With `+`, `*` or `?`.
    Counted(Box<Path>, char),
}

#[derive(Clone, Debug)]
pub enum Control {
    AnyOf(Vec<String>),
    Call(String, i64),
    Sequence(Vec<Control>),
    Repeat(i64, Box<Control>),
    AsLongAsPossible(Box<Control>),
    Try(Box<[Control; 2]>),
}

impl Path {
    fn to_text(&self) -> String {
        match self {
            Self::Edge(ty) => (*ty).to_owned(),
            Self::Back(path) => format!("~({})", path.to_text()),
            Self::Then(parts) => format!("({}).({})", parts[0].to_text(), parts[1].to_text()),
            Self::Or(parts) => format!("{} | {}", parts[0].to_text(), parts[1].to_text()),
            Self::Counted(path, count) => format!("({}){count}", path.to_text()),
        }
    }
}

impl Control {
    fn to_ron(&self) -> String {
        match self {
            Self::AnyOf(rules) if rules.len() == 1 => format!("Apply({:?})", rules[0]),
            Self::AnyOf(rules) => format!("AnyOf({rules:?})"),
            Self::Call(rule, value) => format!(r#"Call({rule:?}, {{ "k": "{value}" }})"#),
            Self::Sequence(parts) if parts.is_empty() => "Skip".to_owned(),
            Self::Sequence(parts) => format!("Sequence([{}])", list(parts, Self::to_ron)),
            Self::Repeat(times, body) => format!(r#"Repeat("{times}", {})"#, body.to_ron()),
            Self::AsLongAsPossible(body) => format!("AsLongAsPossible({})", body.to_ron()),
            Self::Try(parts) => format!("Try({})", list(&parts[..], Self::to_ron)),
        }
    }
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
            Self::Argument => "k".to_owned(),
            Self::IsA(label, ty) => format!("(if {label}.is_a({ty:?}) {{ 1 }} else {{ 0 }})"),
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
        let paths = list(&self.paths, |(from, path, to)| format!("{:?}", (from, path.to_text(), to)));
        let (elements, free) = (elements(&self.nodes, &self.edges), &self.may_coincide);
        format!(
            "{elements}, paths: [{paths}], may_coincide: {free:?}, when: {when:?}, unless: [{}], exists: [{}]",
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
        let retype = list(&self.retype, |(label, ty)| format!("{label:?}: {ty:?}"));
        let set = list(&self.set, |(label, term)| format!("\"{label}.v\": {:?}", term.to_rhai()));
        format!(
            "\n  each: {{{each}}},\n  rhs: (delete: {:?}, {}, set: {{{set}}}, retype: {{{retype}}})",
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
                "\nRule(name: {name:?}, priority: {priority}, params: {{ \"k\": 0 }},\n  lhs: ({lhs}), {effects},\n  once: {once:?}, handles: {handles:?}, dangling: {dangling}, action: {action:?})"
            )
        };
        let control =
            self.control.as_ref().map(|control| format!("control: {},", control.to_ron())).unwrap_or_default();
        format!(
            r#"Grammar(version: 1, name: "random", vars: {{ "counter": 0 }}, {control} rules: [{}])"#,
            list(&self.rules, rule)
        )
    }
}
