//! Activity diagrams as plain data, and random ones. The benchmarks use these too.

use std::fmt::Write;

use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Initial,
    Action,
    Fork,
    Join,
    Decision,
    Merge,
    FlowFinal,
    ActivityFinal,
}

use Kind::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Flow {
    pub from: usize,
    pub to: usize,
    pub guarded: bool,
}

impl std::fmt::Debug for Flow {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}>{}", self.from, if self.guarded { "?" } else { "-" }, self.to)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Diagram {
    pub nodes: Vec<Kind>,
    pub flows: Vec<Flow>,
}

/// The number in an id such as `n7` or `e3`.
pub fn index(id: &str) -> usize {
    id[1..].parse().unwrap()
}

impl Diagram {
    /// From `"Initial Action"` and `"0>1 1?0"`, where `?` is a guarded flow.
    pub fn parse(nodes: &str, flows: &str) -> Self {
        let kinds = [Initial, Action, Fork, Join, Decision, Merge, FlowFinal, ActivityFinal];
        let flow = |text: &str| {
            let (from, to) = text.split_once(['>', '?']).unwrap();
            Flow { from: from.parse().unwrap(), to: to.parse().unwrap(), guarded: text.contains('?') }
        };
        Self {
            nodes: nodes
                .split_whitespace()
                .map(|name| *kinds.iter().find(|kind| format!("{kind:?}") == name).unwrap())
                .collect(),
            flows: flows.split_whitespace().map(flow).collect(),
        }
    }

    pub fn to_xmi(&self) -> String {
        let mut text = String::from(concat!(
            r#"<uml:Model xmlns:xmi="http://www.omg.org/spec/XMI/20131001" xmlns:uml="http://www.eclipse.org/uml2/5.0.0/UML" xmi:id="m">"#,
            "\n",
            r#"<packagedElement xmi:type="uml:Activity" xmi:id="a" name="Generated">"#,
            "\n",
        ));
        for (id, kind) in self.nodes.iter().enumerate() {
            let ty = if *kind == Action { "OpaqueAction".to_owned() } else { format!("{kind:?}Node") };
            writeln!(text, r#"<node xmi:type="uml:{ty}" xmi:id="n{id}" name="{kind:?} {id}"/>"#).unwrap();
        }
        for (id, Flow { from, to, guarded }) in self.flows.iter().enumerate() {
            let guard = if *guarded { r#"<guard xmi:type="uml:LiteralString" value="maybe"/>"# } else { "" };
            writeln!(
                text,
                r#"<edge xmi:type="uml:ControlFlow" xmi:id="e{id}" source="n{from}" target="n{to}">{guard}</edge>"#
            )
            .unwrap();
        }
        text + "</packagedElement>\n</uml:Model>\n"
    }

    fn add(&mut self, kind: Kind) -> usize {
        self.nodes.push(kind);
        self.nodes.len() - 1
    }

    fn connect(&mut self, from: usize, to: usize) {
        self.flows.push(Flow { from, to, guarded: false });
    }

    fn then(&mut self, from: usize, kind: Kind) -> usize {
        let next = self.add(kind);
        self.connect(from, next);
        next
    }

    pub fn fork(branches: usize, actions: usize) -> Self {
        let mut diagram = Self::parse("Initial Fork Join ActivityFinal", "0>1 2>3");
        for _ in 0..branches {
            let last = (0..actions).fold(1, |last, _| diagram.then(last, Action));
            diagram.connect(last, 2);
        }
        diagram
    }

    /// Sequences, choices, forks and loops inside each other, with about `size` nodes.
    pub fn nested(seed: u64, size: usize) -> Self {
        let (mut diagram, mut random) = (Self::parse("Initial", ""), Rng::with_seed(seed));
        let last = diagram.block(0, size, &mut random);
        diagram.then(last, if random.bool() { ActivityFinal } else { FlowFinal });
        diagram
    }

    /// Returns its last node.
    fn block(&mut self, from: usize, size: usize, random: &mut Rng) -> usize {
        if size < 4 {
            return (0..size.max(1)).fold(from, |last, _| self.then(last, Action));
        }
        let part = random.usize(1..size - 2);
        match random.u32(..7) {
            0 | 1 => {
                let middle = self.block(from, part, random);
                self.block(middle, size - part, random)
            }
            2 => {
                let head = self.then(from, Merge);
                let last = self.block(head, size - 2, random);
                let test = self.then(last, Decision);
                self.connect(test, head);
                test
            }
            choice => {
                let (open, close) = if choice < 5 { (Fork, Join) } else { (Decision, Merge) };
                let open = self.then(from, open);
                let lasts = [part, size - 2 - part].map(|size| self.block(open, size, random));
                let close = self.add(close);
                lasts.into_iter().for_each(|last| self.connect(last, close));
                close
            }
        }
    }

    /// A nested diagram with a few of the mistakes that people make.
    pub fn with_slips(seed: u64) -> Self {
        let mut random = Rng::with_seed(!seed);
        let mut diagram = Self::nested(seed, random.usize(4..20));
        for _ in 0..random.usize(1..4) {
            let (node, other, flow) = (
                random.usize(..diagram.nodes.len()),
                random.usize(..diagram.nodes.len()),
                random.usize(..diagram.flows.len()),
            );
            match random.u32(..8) {
                0 => _ = diagram.flows.remove(flow),
                1 => diagram.flows[flow].to = node,
                2 => diagram.flows[flow].guarded = true,
                3 => diagram.connect(node, other),
                4 => _ = diagram.then(node, if random.bool() { FlowFinal } else { ActivityFinal }),
                _ => {
                    let swaps = [(Join, Merge), (Merge, Join), (Fork, Decision), (Decision, Fork), (Merge, Action)];
                    let (old, new) = swaps[random.usize(..swaps.len())];
                    let node = random.choice(
                        (0..diagram.nodes.len()).filter(|&node| diagram.nodes[node] == old).collect::<Vec<_>>(),
                    );
                    node.into_iter().for_each(|node| diagram.nodes[node] = new);
                }
            }
        }
        diagram
    }

    /// Any nodes joined in any way, though mostly reachable.
    pub fn tangled(seed: u64) -> Self {
        let (mut diagram, mut random) = (Self::parse("Initial", ""), Rng::with_seed(seed));
        let kinds = [
            Action,
            Action,
            Action,
            Fork,
            Fork,
            Join,
            Decision,
            Decision,
            Decision,
            Merge,
            Merge,
            Merge,
            FlowFinal,
            ActivityFinal,
            Initial,
        ];
        for _ in 0..random.usize(2..11) {
            let node = diagram.add(kinds[random.usize(..kinds.len())]);
            if diagram.nodes[node] != Initial && random.u32(..12) > 0 {
                diagram.connect(random.usize(node.saturating_sub(3)..node), node);
            }
        }
        for _ in 0..random.usize(..diagram.nodes.len()) {
            let targets = (0..3).map(|_| random.usize(..diagram.nodes.len())).collect::<Vec<_>>();
            let to = targets
                .iter()
                .find(|&&node| matches!(diagram.nodes[node], Merge | Decision | Join))
                .unwrap_or(&targets[0]);
            diagram.connect(random.usize(..diagram.nodes.len()), *to);
        }
        diagram.flows.iter_mut().for_each(|flow| flow.guarded = random.u32(..7) == 0);
        diagram
    }
}
