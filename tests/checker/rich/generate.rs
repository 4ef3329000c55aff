//! Random activities that use every element, in the notation of `Model::parse`.

use fastrand::Rng;

struct Generator {
    random: Rng,
    nodes: Vec<String>,
    /// Those that a slip may change, and the others.
    flows: Vec<String>,
    fixed: Vec<String>,
    /// The `@owner` and `@region` of new nodes.
    around: String,
    activities: Vec<String>,
}

/// Blocks inside each other, most of them sound, and then a slip or two.
pub fn random_activity(seed: u64) -> String {
    let (nodes, flows, fixed, activities) = Default::default();
    let mut generator =
        Generator { random: Rng::with_seed(seed), nodes, flows, fixed, around: String::new(), activities };
    let size = generator.random.usize(1..5);
    generator.activity(size);
    (0..generator.random.usize(..3)).for_each(|_| generator.slip());
    [generator.nodes, generator.flows, generator.fixed].concat().join(" ")
}

impl Generator {
    fn add(&mut self, kind: &str) -> String {
        let name = format!("n{}", self.nodes.len());
        self.nodes.push(format!("{name}:{kind}{}", if kind.contains('@') { "" } else { &self.around }));
        name
    }

    fn then(&mut self, from: &str, kind: &str) -> String {
        let next = self.add(kind);
        if kind.starts_with("Accept") { &mut self.fixed } else { &mut self.flows }.push(format!("{from}>{next}"));
        next
    }

    fn pick<'a>(&mut self, options: &[&'a str]) -> &'a str {
        options[self.random.usize(..options.len())]
    }

    fn inside<T>(&mut self, around: String, make: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.around, around);
        let made = make(self);
        self.around = outer;
        made
    }

    /// Returns its last action.
    fn activity(&mut self, size: usize) -> String {
        let start = self.add("Initial");
        let last = self.block(&start, size);
        let last = self.then(&last, "Action");
        match self.pick(&["ActivityFinal", "ActivityFinal", "FlowFinal", ""]) {
            "" => {}
            end => _ = self.then(&last, end),
        }
        last
    }

    /// Returns its last node, which passes on one token for each that `from` gives.
    fn block(&mut self, from: &str, size: usize) -> String {
        if size == 0 {
            return self.then(from, "Action");
        }
        let (left, rest) = (self.random.usize(..size), size - 1);
        match self.random.u32(..16) {
            0 | 1 => {
                let middle = self.block(from, left + 1);
                self.block(&middle, rest - left)
            }
            2 => {
                let head = self.then(from, "Merge");
                let last = self.block(&head, rest);
                let test = self.then(&last, "Decision");
                self.flows.push(format!("{test}>{head}"));
                test
            }
            choice @ 3..=5 => {
                let open = self.then(from, if choice < 5 { "Fork" } else { "Decision" });
                let [one, other] = [left, rest - left].map(|size| self.block(&open, size));
                let close = self.then(&one, if choice < 5 { "Join" } else { "Merge" });
                self.flows.push(format!("{other}>{close}"));
                close
            }
            6 | 7 => self.data(from, rest),
            8 | 9 => self.call(from, rest),
            10 => {
                let kind = self.pick(&["Structured", "Structured", "Expansion(parallel)", "Expansion(iterative)"]);
                let whole = self.then(from, kind);
                self.inside(format!("@{whole}"), |this| this.activity(rest.min(2)));
                whole
            }
            11 => self.signal(from, rest),
            12 | 13 => self.region(from, rest),
            14 => self.listener(from, rest),
            _ => {
                let (protected, handler) = (self.then(from, "Action"), self.add("Action"));
                self.fixed.push(format!("{protected}~{handler}"));
                let merge = self.then(&protected, "Merge");
                self.flows.extend(self.random.bool().then(|| format!("{handler}>{merge}")));
                merge
            }
        }
    }

    fn data(&mut self, from: &str, size: usize) -> String {
        let maker = self.then(from, "Action");
        let middle = self.block(&maker, size);
        let user = self.then(&middle, "Action");
        let pins = |this: &mut Self, label: &str| {
            [("Output", &maker), ("Input", &user)]
                .map(|(side, action)| this.add(&format!("{side}Pin{label}@{action}")))
                .join("=")
        };
        let flows = match self.random.u32(..7) {
            0 => vec![pins(self, "")],
            1 => vec![pins(self, "(set1)"), pins(self, "(set2)")],
            2 => vec![format!("{maker}={}", self.add("Object")), format!("n{}={user}", self.nodes.len() - 1)],
            3 => {
                let store = self.add("DataStore");
                self.fixed.push(format!("{store}={user}"));
                vec![format!("{maker}={store}")]
            }
            4 => {
                let decision = self.then(&user, "Decision");
                self.flows.push(format!("{maker}=^{decision}"));
                return decision;
            }
            5 => {
                let merge = self.then(&maker, "Merge");
                self.flows.extend(self.random.bool().then(|| format!("{maker}>{merge}")));
                vec![format!("{merge}>2{user}")]
            }
            // Data for a step that is skipped is left over.
            _ => {
                let choice = self.then(&user, "Decision");
                let optional = self.then(&choice, "Action");
                let merge = self.then(&optional, "Merge");
                let pin = self.add(&format!("InputPin@{optional}"));
                self.flows.extend([format!("{choice}>{merge}"), format!("{maker}={pin}")]);
                return merge;
            }
        };
        self.flows.extend(flows);
        user
    }

    fn call(&mut self, from: &str, size: usize) -> String {
        let call = self.then(from, "Call");
        if self.activities.is_empty() || self.random.bool() {
            let activity = self.inside(String::new(), |this| this.add("Activity"));
            self.inside(format!("@{activity}"), |this| {
                let last = this.activity(size);
                if this.random.bool() {
                    let (input, output) = (this.add("InputParameter(in)"), this.add("OutputParameter(out)"));
                    this.flows.extend([format!("{input}={last}"), format!("{last}={output}")]);
                }
            });
            self.activities.push(activity);
        }
        self.fixed.push(format!("{call}->{}", self.activities.last().unwrap()));
        let next = self.then(&call, "Action");
        if self.random.u32(..3) == 0 {
            let pin = self.add(&format!("OutputPin(out)@{call}"));
            self.flows.push(format!("{pin}={next}"));
        }
        next
    }

    fn signal(&mut self, from: &str, size: usize) -> String {
        let signal = self.pick(&["s", "s", "t"]);
        let order = self.pick(&["Send Accept", "Send Accept", "Accept Send", "Action Accept", "Send Action"]);
        let [first, second] = [0, 1].map(|at| order.split(' ').nth(at).unwrap()).map(|kind| match kind {
            "Action" => kind.to_owned(),
            _ => format!("{kind}({signal})"),
        });
        let first = self.then(from, &first);
        let middle = self.block(&first, size);
        self.then(&middle, &second)
    }

    fn region(&mut self, from: &str, size: usize) -> String {
        if self.around.matches('@').count() > 1 || self.nodes.iter().any(|node| node.contains("Region")) {
            return self.block(from, size);
        }
        let region = self.add("Region");
        let (last, interrupter) = self.inside(format!("{}@{region}", self.around), |this| {
            let fork = this.then(from, "Fork");
            let last = this.block(&fork, size);
            match this.pick(&["Accept", "Accept", "Action", "Decision"]) {
                "Accept" => (last, this.add("Accept")),
                kind => (last, this.then(&fork, kind)),
            }
        });
        let merge = self.then(&last, "Merge");
        let cancel = self.add("Action");
        self.fixed.extend([format!("{interrupter}>!{cancel}"), format!("{cancel}>{merge}")]);
        merge
    }

    fn listener(&mut self, from: &str, size: usize) -> String {
        let last = self.block(from, size);
        let (listener, reaction) = (self.pick(&["Accept", "Accept", "Accept(s)"]), self.add("Action"));
        let listener = self.add(listener);
        self.fixed.push(format!("{listener}>{reaction}"));
        let (end, last) = match self.pick(&["Join", "Join", "FlowFinal", "ActivityFinal", "Action"]) {
            "Join" => [self.then(&last, "Join")].map(|join| (join.clone(), join))[0].clone(),
            kind => (self.add(kind), last),
        };
        self.fixed.push(format!("{reaction}>{end}"));
        last
    }

    fn slip(&mut self) {
        let flow = self.random.usize(..self.flows.len());
        match self.random.u32(..5) {
            0 if self.flows.len() > 1 => _ = self.flows.remove(flow),
            1 if !self.flows[flow].contains('?') => self.flows[flow] = self.flows[flow].replace('>', ">?"),
            _ => {
                let swap = self.pick(&["Join Merge", "Merge Join", "Fork Decision", "Decision Fork", "Merge Action"]);
                let (old, new) = swap.split_once(' ').unwrap();
                let node =
                    self.random.choice(self.nodes.iter_mut().filter(|node| node.contains(old)).collect::<Vec<_>>());
                node.into_iter().for_each(|node| *node = node.replace(old, new));
            }
        }
    }
}
