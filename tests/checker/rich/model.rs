//! Activities with all of their elements as plain data, and a short notation for them.

use std::fmt::Write;

#[derive(Clone, Default)]
pub struct Node {
    pub name: String,
    /// Its type in the `activity` metamodel.
    pub kind: String,
    /// Its signal, parameter, parameter set or mode.
    pub label: String,
    /// A pin's action, or the activity or structured node that it is in.
    pub owner: Option<usize>,
    pub region: Option<usize>,
    pub callee: Option<usize>,
    pub handler: Option<usize>,
}

#[derive(Clone, Default)]
pub struct Flow {
    pub from: usize,
    pub to: usize,
    pub is_data: bool,
    pub guarded: bool,
    pub interrupts: bool,
    pub decides: bool,
    pub weight: u8,
}

/// An owner comes before what it owns.
#[derive(Clone, Default)]
pub struct Model {
    pub nodes: Vec<Node>,
    pub flows: Vec<Flow>,
}

impl Node {
    pub fn is(&self, kinds: &str) -> bool {
        kinds.split(' ').any(|kind| kind == self.kind)
    }
}

impl Model {
    /// Words of these forms, in which a name that was not declared is an action:
    ///
    /// - `n:Kind`, with `(label)` and `@owner` or `@region` after it
    /// - `a>b>c` and `a=b`: control and object flows. Before a target, `?` is a guard, `!` interrupts,
    ///   `^` is a decision input and a digit is a weight
    /// - `call->activity` and `protected~handler`
    pub fn parse(text: &str) -> Self {
        let mut model = Self::default();
        text.split_whitespace().for_each(|word| model.add_word(word));
        model
    }

    fn add_word(&mut self, word: &str) {
        if let Some((name, rest)) = word.split_once(':') {
            let mut parts = rest.split('@');
            let mut head = parts.next().unwrap().split(['(', ')']).map(str::to_owned);
            let (kind, label) = (head.next().unwrap(), head.next().unwrap_or_default());
            let around: Vec<usize> = parts.map(|name| self.named(name)).collect();
            let [region, owner] =
                [true, false].map(|wanted| around.iter().copied().find(|&it| self.nodes[it].is("Region") == wanted));
            self.nodes.push(Node { name: name.to_owned(), kind, label, owner, region, ..Node::default() });
        } else if let Some((call, activity)) = word.split_once("->") {
            let call = self.named(call);
            self.nodes[call].callee = Some(self.named(activity));
        } else if let Some((protected, handler)) = word.split_once('~') {
            let protected = self.named(protected);
            self.nodes[protected].handler = Some(self.named(handler));
        } else {
            let mut ends = word.split(['>', '=']);
            let mut from = self.named(ends.next().unwrap());
            for (end, arrow) in ends.zip(word.matches(['>', '='])) {
                let (signs, name) = end.split_at(end.find(char::is_alphabetic).unwrap());
                let [guarded, interrupts, decides] = ['?', '!', '^'].map(|sign| signs.contains(sign));
                let weight = signs.trim_matches(['?', '!', '^']).parse().unwrap_or(1);
                let to = self.named(name);
                self.flows.push(Flow { from, to, is_data: arrow == "=", guarded, interrupts, decides, weight });
                from = to;
            }
        }
    }

    fn named(&mut self, name: &str) -> usize {
        self.nodes.iter().position(|node| node.name == name).unwrap_or_else(|| {
            self.nodes.push(Node { name: name.to_owned(), kind: "Action".to_owned(), ..Node::default() });
            self.nodes.len() - 1
        })
    }

    pub fn to_ron(&self) -> String {
        let (mut nodes, mut edges) = (String::new(), String::new());
        for node in &self.nodes {
            let (name, label) = (&node.name, &node.label);
            let listed = format!("{:?}", label.split(',').collect::<Vec<_>>());
            let attribute = match node.kind.as_str() {
                _ if label.is_empty() => String::new(),
                "InputPin" if label == "optional" => r#""optional": true"#.to_owned(),
                _ if label.starts_with("set") => format!(r#""sets": {listed}, "parameter": "{label}""#),
                "Accept" => format!(r#""signals": {listed}"#),
                "Send" => format!(r#""signal": "{label}""#),
                "Expansion" => format!(r#""mode": "{label}""#),
                "Structured" => format!(r#""kind": "{label}""#),
                _ => format!(r#""parameter": "{label}""#),
            };
            writeln!(nodes, r#""{name}": ("{}", {{ "name": "{name}", {attribute} }}),"#, node.kind).unwrap();
            let owning = if node.is("InputPin OutputPin") { "PinOf" } else { "In" };
            for (kind, other) in
                [(owning, node.owner), ("InRegion", node.region), ("Calls", node.callee), ("HandledBy", node.handler)]
            {
                other.iter().for_each(|&other| {
                    writeln!(edges, r#""{name}.{kind}": ("{name}", "{kind}", "{}"),"#, self.nodes[other].name).unwrap()
                });
            }
        }
        for (id, Flow { from, to, is_data, guarded, interrupts, decides, weight }) in self.flows.iter().enumerate() {
            let (kind, guard) = (if *is_data { "ObjectFlow" } else { "Flow" }, if *guarded { "maybe" } else { "" });
            let [from, to] = [from, to].map(|&end| &self.nodes[end].name);
            let written =
                format!(r#""guard": "{guard}", "interrupts": {interrupts}, "decides": {decides}, "weight": {weight}"#);
            writeln!(edges, r#""flow {id}": ("{from}", "{kind}", "{to}", {{ {written} }}),"#).unwrap();
        }
        format!(
            "Model(version: 1, name: \"Main\", metamodel: [\"activity\"], nodes: {{\n{nodes}}}, edges: {{\n{edges}}})"
        )
    }
}
