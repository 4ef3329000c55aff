//! Random diagrams over a Boolean `b` and a number `n`, and their token game, played naively.

use std::collections::{BTreeMap, BTreeSet};

use regraft::pipeline::FindingKind;

type Values = (bool, i64);
type Guard = (&'static str, fn(Values) -> bool);
type Effect = (&'static str, fn(Values) -> Vec<Values>);

const GUARDS: [Guard; 6] = [
    ("b", |(b, _)| b),
    ("!b", |(b, _)| !b),
    ("n < 2", |(_, n)| n < 2),
    ("n % 2 == 0 or b", |(b, n)| n % 2 == 0 || b),
    ("not n = 1 && b", |(b, n)| n != 1 && b),
    ("1 + n * 2 >= 3", |(_, n)| n > 0),
];
const EFFECTS: [Effect; 7] = [
    ("", |values| vec![values]),
    ("b := !b", |(b, n)| vec![(!b, n)]),
    ("b := any", |(_, n)| vec![(false, n), (true, n)]),
    ("n++", |(b, n)| vec![(b, n + 1)]),
    ("n = (n + 1) % 3; b = n == 0", |(_, n)| vec![(n == 2, (n + 1) % 3)]),
    ("n := any", |(b, _)| vec![(b, 0), (b, 1), (b, 2)]),
    ("n := 0", |(b, _)| vec![(b, 0)]),
];

#[derive(Clone, Copy)]
enum Label {
    None,
    Free,
    Else,
    Test(Guard),
}

pub struct Diagram {
    nodes: Vec<(&'static str, Effect)>,
    flows: Vec<(usize, usize, Label)>,
    n: Option<i64>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct State {
    /// By flow; then by node, those that have yet to choose their way out; then by node, those that start it.
    pub tokens: Vec<u8>,
    pub values: Values,
}

impl Diagram {
    /// Both variables are assigned somewhere or have an initial value, so no loop waits for the outside.
    pub fn random(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut nodes = vec![("Initial", EFFECTS[0]), ("Action", EFFECTS[[1, 2, 4][random.usize(..3)]])];
        for _ in 0..random.usize(2..7) {
            let kind = ["Action", "Action", "Decision", "Decision", "Merge", "Fork"][random.usize(..6)];
            nodes.push((kind, EFFECTS[if kind == "Action" { random.usize(..EFFECTS.len()) } else { 0 }]));
        }
        nodes.push((if random.bool() { "ActivityFinal" } else { "FlowFinal" }, EFFECTS[0]));
        let mut flows = vec![(0, 1, Label::None)];
        for from in 1..nodes.len() - 1 {
            let ways = if matches!(nodes[from].0, "Decision" | "Fork") || random.usize(..6) == 0 { 2 } else { 1 };
            for way in 0..ways {
                let label = match random.usize(..if ways == 1 { 40 } else { 8 }) {
                    0 => Label::Free,
                    1..=3 if way == 1 => Label::Else,
                    1..=6 => Label::Test(GUARDS[random.usize(..GUARDS.len())]),
                    _ => Label::None,
                };
                let is_next = way == 0 && random.usize(..8) > 0;
                flows.push((from, if is_next { from + 1 } else { random.usize(2..nodes.len()) }, label));
            }
        }
        let assigns_n = nodes.iter().any(|(_, (effect, _))| effect.starts_with('n'));
        Self { nodes, flows, n: (!assigns_n || random.bool()).then(|| random.i64(0..3)) }
    }

    pub fn to_ron(&self) -> String {
        let n = self.n.map(|n| n.to_string()).unwrap_or_default();
        let mut text = format!(
            r#"Model(version: 1, metamodel: ["activity"], nodes: {{
            "b": ("Variable", {{"name": "b", "values": "bool"}}),
            "n": ("Variable", {{"name": "n", "values": "0..2", "initial": "{n}"}}),"#
        );
        for (id, (kind, (effect, _))) in self.nodes.iter().enumerate() {
            let attributes = if effect.is_empty() { String::new() } else { format!(r#""effect": "{effect}""#) };
            text += &format!("\n\"n{id}\": (\"{kind}\", {{{attributes}}}),");
        }
        text += "}, edges: {";
        for (id, (from, to, label)) in self.flows.iter().enumerate() {
            let guard = match label {
                Label::None => "",
                Label::Free => "maybe",
                Label::Else => "else",
                Label::Test((guard, _)) => guard,
            };
            text += &format!("\n\"e{id}\": (\"n{from}\", \"Flow\", \"n{to}\", {{\"guard\": \"{guard}\"}}),");
        }
        text + "})"
    }

    fn leaving(&self, node: usize) -> impl Iterator<Item = usize> {
        (0..self.flows.len()).filter(move |&flow| self.flows[flow].0 == node)
    }

    fn is_guarded(&self, flow: usize) -> bool {
        !matches!(self.flows[flow].2, Label::None)
    }

    /// None if the choice is free.
    fn holds(&self, flow: usize, values: Values) -> Option<bool> {
        let test =
            |flow: usize| if let Label::Test((_, test)) = self.flows[flow].2 { Some(test(values)) } else { None };
        match self.flows[flow] {
            (from, _, Label::Else) => self.leaving(from).filter_map(test).max().map(|any| !any),
            _ => test(flow),
        }
    }

    /// The states after a node has taken its tokens. Values may be out of range.
    fn run(&self, node: usize, state: &State) -> Vec<State> {
        let (kind, (_, effect)) = self.nodes[node];
        let give = |state: &State, place: usize| {
            let mut next = state.clone();
            next.tokens[place] += 1;
            next
        };
        let mut states: Vec<State> =
            effect(state.values).into_iter().map(|values| State { values, ..state.clone() }).collect();
        match kind {
            "ActivityFinal" => states[0].tokens.fill(0),
            "Decision" | "Merge" => {
                let open = self.leaving(node).filter(|&flow| self.holds(flow, state.values) != Some(false));
                return open.map(|flow| give(state, flow)).collect();
            }
            _ => {}
        }
        for flow in self.leaving(node).filter(|&flow| kind == "Fork" || !self.is_guarded(flow)) {
            states = match self.holds(flow, state.values) {
                Some(false) => states,
                None if self.is_guarded(flow) => states.iter().flat_map(|it| [it.clone(), give(it, flow)]).collect(),
                _ => states.iter().map(|it| give(it, flow)).collect(),
            };
        }
        if kind == "Action" && self.leaving(node).any(|flow| self.is_guarded(flow)) {
            states = states.iter().map(|it| give(it, self.flows.len() + node)).collect();
        }
        states
    }

    /// Each with the node that moves.
    pub fn steps(&self, state: &State) -> Vec<(usize, State)> {
        let mut steps = Vec::new();
        for (node, &(kind, _)) in self.nodes.iter().enumerate() {
            let inputs: Vec<usize> = (0..self.flows.len()).filter(|&flow| self.flows[flow].1 == node).collect();
            let ways = match kind {
                "Initial" | "Action" if inputs.is_empty() => vec![vec![self.flows.len() + self.nodes.len() + node]],
                "Action" | "Fork" if !inputs.is_empty() => vec![inputs],
                _ => inputs.iter().map(|&flow| vec![flow]).collect(),
            };
            for way in ways.iter().filter(|way| way.iter().all(|&place| state.tokens[place] > 0)) {
                let mut taken = state.clone();
                way.iter().for_each(|&place| taken.tokens[place] -= 1);
                steps.extend(self.run(node, &taken).into_iter().map(|next| (node, next)));
            }
            let own = self.flows.len() + node;
            for flow in self.leaving(node).filter(|&flow| state.tokens[own] > 0 && self.is_guarded(flow)) {
                let mut next = state.clone();
                next.tokens[own] -= 1;
                next.tokens[flow] += 1;
                steps.extend((self.holds(flow, state.values) != Some(false)).then_some((node, next)));
            }
        }
        steps
    }

    pub fn starts(&self) -> Vec<State> {
        let starts = |node: usize| {
            matches!(self.nodes[node].0, "Initial" | "Action") && self.flows.iter().all(|flow| flow.1 != node)
        };
        let mut tokens = vec![0; self.flows.len() + self.nodes.len()];
        tokens.extend((0..self.nodes.len()).map(|node| u8::from(starts(node))));
        let values = (0..3).filter(|&n| self.n.is_none_or(|it| it == n)).flat_map(|n| [(false, n), (true, n)]);
        values.map(|values| State { tokens: tokens.clone(), values }).collect()
    }

    /// The kinds of finding, and the nodes that never run. None if there are too many states.
    pub fn play(&self) -> Option<(BTreeSet<FindingKind>, BTreeSet<usize>)> {
        let mut open = self.starts();
        let (mut kinds, mut never) = (BTreeSet::new(), (0..self.nodes.len()).collect::<BTreeSet<_>>());
        let mut successors = BTreeMap::<State, Vec<State>>::new();
        while let Some(state) = open.pop() {
            if successors.len() > 2_000 || state.tokens.iter().any(|&count| count > 6) {
                return None;
            } else if successors.contains_key(&state) {
                continue;
            }
            let overflows = state.values.1 > 2;
            let steps = if overflows { Vec::new() } else { self.steps(&state) };
            if overflows {
                kinds.insert(FindingKind::Overflow);
            } else if state.tokens[..self.flows.len()].iter().any(|&count| count > 1) {
                kinds.insert(FindingKind::PileUp);
            }
            if !overflows && steps.is_empty() && state.tokens.iter().any(|&count| count > 0) {
                kinds.insert(FindingKind::Deadlock);
            }
            never.retain(|node| steps.iter().all(|(mover, _)| mover != node));
            open.extend(steps.iter().map(|(_, next)| next.clone()));
            successors.insert(state, steps.into_iter().map(|(_, next)| next).collect());
        }
        // Take away the states from which some run stops, until no more can go.
        while let stopping @ [_, ..] = &stopping(&successors)[..] {
            stopping.iter().for_each(|state| drop(successors.remove(state)));
        }
        kinds.extend((!successors.is_empty()).then_some(FindingKind::Livelock));
        kinds.extend((!never.is_empty()).then_some(FindingKind::Unreachable));
        Some((kinds, never))
    }
}

fn stopping(left: &BTreeMap<State, Vec<State>>) -> Vec<State> {
    let stops = |next: &[State]| next.is_empty() || next.iter().any(|state| !left.contains_key(state));
    left.iter().filter(|(_, next)| stops(next)).map(|(state, _)| state.clone()).collect()
}
