//! Random workflows, against whole steps made of every set of flows that is a compound edge.

use std::collections::BTreeSet;
use std::fmt::Write;

use fastrand::Rng;
use rayon::prelude::*;
use regraft::diagnostic::Source;
use regraft::logic::Requirement;
use regraft::pipeline::{CheckOptions, FindingKind, Library, check};

use super::Ticking;
use crate::diagram::{Diagram, Flow, Kind};
use crate::{kinds, seeds, unreachable};

/// Only the first can be sent.
const EVENTS: [&str; 2] = ["ping", "call"];

#[derive(Clone, Copy, Debug, Default)]
struct Label {
    event: Option<usize>,
    after: Option<u8>,
    guard: Option<bool>,
    sends: bool,
}

#[derive(Debug)]
struct Workflow {
    /// The number of nodes and the flows that the file has. `diagram` has the implied wait nodes too.
    drawn: (usize, Vec<Flow>),
    diagram: Diagram,
    /// By node, as is the next.
    waits: Vec<bool>,
    /// It gives the one variable any value.
    writes: Vec<bool>,
    labels: Vec<Label>,
    /// The flows of each.
    edges: Vec<Vec<usize>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Token {
    /// It waits for the variable.
    Locked(usize),
    Working(usize),
    /// Its ways out are open, and have been for so long.
    Open(usize, u8),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct State {
    tokens: Vec<Token>,
    value: bool,
    events: BTreeSet<usize>,
    /// Flows whose timeout is pending, and those that have had it.
    due: BTreeSet<usize>,
    expired: BTreeSet<usize>,
    is_gathering: bool,
    is_busy: bool,
}

impl Workflow {
    fn random(seed: u64) -> Option<Self> {
        let (mut random, diagram) =
            (Rng::with_seed(seed), [Diagram::with_slips, |seed| Diagram::nested(seed, 9)][seed as usize % 2](seed));
        let Diagram { nodes, flows } = &diagram;
        let degrees =
            |node| [flows.iter().filter(|it| it.to == node).count(), flows.iter().filter(|it| it.from == node).count()];
        let is_plain = |(node, kind): (usize, &Kind)| match kind {
            Kind::Action => degrees(node) == [1, 1],
            Kind::Initial => degrees(node) == [0, 1],
            Kind::FlowFinal | Kind::ActivityFinal => degrees(node)[1] == 0,
            _ => !degrees(node).contains(&0),
        };
        (flows.len() < 16 && nodes.iter().enumerate().all(is_plain)).then_some(())?;
        let waits: Vec<bool> = nodes.iter().map(|&kind| kind == Kind::Action && random.bool()).collect();
        let writes: Vec<bool> =
            (0..nodes.len()).map(|at| nodes[at] == Kind::Action && !waits[at] && random.bool()).collect();
        let label = |from: usize| {
            let is_trigger = waits[from] && nodes[flows.iter().find(|it| it.from == from).unwrap().to] != Kind::Join;
            let after = (is_trigger && random.u8(..3) == 0).then(|| random.u8(1..3));
            let guard = (nodes[from] == Kind::Decision && writes.contains(&true)).then(|| random.bool());
            Label {
                event: (waits[from] && after.is_none()).then(|| random.usize(..2)),
                after,
                guard,
                sends: random.u8(..6) == 0,
            }
        };
        let labels = flows.iter().map(|flow| flow.from).map(label).collect();
        let mut this = Self { drawn: (nodes.len(), flows.clone()), diagram, waits, writes, labels, edges: Vec::new() };
        this.wait_at_joins();
        (this.diagram.flows.len() < 17 && !this.has_loop_of_control_nodes()).then_some(())?;
        this.edges = this.compound_edges();
        let has_one_timer = |edge: &&Vec<usize>| edge.iter().any(|&flow| this.labels[flow].after.is_some());
        this.edges.iter().filter(has_one_timer).all(|edge| this.sources(edge).len() == 1).then_some(this)
    }

    fn is_control(&self, node: usize) -> bool {
        matches!(self.diagram.nodes[node], Kind::Fork | Kind::Join | Kind::Decision | Kind::Merge)
    }

    /// A token from a control node can wait before a join, as in a wait node with no label.
    fn wait_at_joins(&mut self) {
        for (id, Flow { from, to, .. }) in self.drawn.1.clone().into_iter().enumerate() {
            let is_join = matches!(self.diagram.nodes[to], Kind::Fork | Kind::Join)
                && self.drawn.1.iter().filter(|it| it.to == to).count() > 1;
            if is_join && self.is_control(from) {
                let held = self.diagram.nodes.len();
                self.diagram.nodes.push(Kind::Action);
                self.diagram.flows[id].to = held;
                self.diagram.flows.push(Flow { from: held, to, guarded: false });
                self.waits.push(true);
                self.writes.push(false);
                self.labels.push(Label::default());
            }
        }
    }

    /// The rules are free to choose where such a loop waits.
    fn has_loop_of_control_nodes(&self) -> bool {
        let flows = self.diagram.flows.iter().filter(|it| self.is_control(it.from) && self.is_control(it.to));
        petgraph::algo::is_cyclic_directed(&petgraph::graph::DiGraph::<(), ()>::from_edges(
            flows.map(|it| (it.from as u32, it.to as u32)),
        ))
    }

    fn compound_edges(&self) -> Vec<Vec<usize>> {
        let Diagram { nodes, flows } = &self.diagram;
        let is_balanced = |set: &usize| {
            nodes.iter().enumerate().all(|(node, kind)| {
                let side = |end: fn(&Flow) -> usize| (0..flows.len()).filter(move |&it| end(&flows[it]) == node);
                let [ins, outs] =
                    [side(|it| it.to), side(|it| it.from)].map(|side| side.map(|it| set >> it & 1).collect::<Vec<_>>());
                match kind {
                    Kind::Fork | Kind::Join => ins.iter().chain(&outs).all(|&is_in| is_in == ins[0]),
                    Kind::Decision | Kind::Merge => {
                        [0, 1].iter().any(|&it| [ins.iter().sum::<usize>(), outs.iter().sum()] == [it; 2])
                    }
                    _ => true,
                }
            })
        };
        let sets: Vec<usize> = (1..1 << flows.len()).filter(is_balanced).collect();
        let least = sets.iter().filter(|&&set| sets.iter().all(|&other| other == set || other & set != other));
        let edges = least.map(|set| (0..flows.len()).filter(|flow| set >> flow & 1 == 1).collect::<Vec<_>>());
        edges.filter(|edge| !self.sources(edge).is_empty()).collect()
    }

    fn sources(&self, edge: &[usize]) -> Vec<usize> {
        let nodes = edge.iter().map(|&flow| self.diagram.flows[flow].from);
        nodes.filter(|&node| matches!(self.diagram.nodes[node], Kind::Action | Kind::Initial)).collect()
    }

    fn name(&self, node: usize) -> String {
        format!("{} {node}", if self.waits[node] { "wait" } else { "work" })
    }

    fn to_ron(&self) -> String {
        let mut nodes = String::from(r#""x": ("Variable", {"name": "x", "values": "bool", "initial": "false"}),"#);
        for (id, kind) in self.diagram.nodes[..self.drawn.0].iter().enumerate() {
            let effect = if self.writes[id] { r#", "effect": "x := any""# } else { "" };
            write!(nodes, r#""n{id}": ("{kind:?}", {{"name": "{}"{effect}}}),"#, self.name(id)).unwrap();
        }
        let edge = |(id, (flow, label)): (usize, (&Flow, &Label))| {
            let event = label.after.map(|time| format!("after({time})")).or(label.event.map(|it| EVENTS[it].into()));
            let guard = label.guard.map(|value| format!("[x == {value}]")).unwrap_or_default();
            let name = format!("{} {guard} {}", event.unwrap_or_default(), if label.sends { "/ ping" } else { "" });
            format!(r#""e{id}": ("n{}", "Flow", "n{}", {{"name": "{name}"}}),"#, flow.from, flow.to)
        };
        let edges: String = self.drawn.1.iter().zip(&self.labels).enumerate().map(edge).collect();
        format!(r#"Model(version: 1, metamodel: ["activity"], nodes: {{{nodes}}}, edges: {{{edges}}})"#)
    }

    /// The tokens that are left, if it has its sources.
    fn taken(&self, edge: &[usize], tokens: &[Token]) -> Option<Vec<Token>> {
        self.sources(edge).into_iter().try_fold(tokens.to_vec(), |mut tokens, source| {
            tokens.remove(tokens.iter().position(|it| matches!(it, Token::Open(node, _) if *node == source))?);
            Some(tokens)
        })
    }

    fn enabled(&self, state: &State) -> Vec<(usize, Vec<Token>)> {
        let lets = |&flow: &usize| {
            let Label { event, after, guard, .. } = self.labels[flow];
            event.is_none_or(|it| state.events.contains(&it))
                && (after.is_none() || state.due.contains(&flow))
                && guard != Some(!state.value)
        };
        let edges = self.edges.iter().enumerate().filter(|(_, edge)| edge.iter().all(lets));
        edges.filter_map(|(id, edge)| Some((id, self.taken(edge, &state.tokens)?))).collect()
    }

    /// Each maximal set of compound edges, with the state that it leads to.
    fn steps(&self, mut state: State, fired: Vec<usize>) -> Vec<(Vec<usize>, State)> {
        let enabled = self.enabled(&state);
        if !enabled.is_empty() {
            let go_on =
                |(id, tokens)| self.steps(State { tokens, ..state.clone() }, [fired.clone(), vec![id]].concat());
            return enabled.into_iter().flat_map(go_on).collect();
        }
        let flows: Vec<usize> = fired.iter().flat_map(|&edge| self.edges[edge].clone()).collect();
        state.events = flows.iter().filter(|&&flow| self.labels[flow].sends).map(|_| 0).collect();
        (state.is_busy, state.due) = (!state.events.is_empty(), BTreeSet::new());
        state.expired.retain(|flow| !flows.contains(flow));
        for node in flows.iter().map(|&flow| self.diagram.flows[flow].to) {
            state.tokens.extend(match self.diagram.nodes[node] {
                Kind::ActivityFinal => return vec![(fired, State::default())],
                Kind::Action if self.waits[node] => Some(Token::Open(node, 0)),
                Kind::Action => Some(if self.writes[node] { Token::Locked(node) } else { Token::Working(node) }),
                _ => None,
            });
        }
        let is_free = !state.tokens.iter().any(|token| matches!(token, Token::Working(node) if self.writes[*node]));
        let start = |at: usize| {
            let (mut next, Token::Locked(node)) = (state.clone(), state.tokens[at]) else { return None };
            next.tokens[at] = Token::Working(node);
            is_free.then(|| (fired.clone(), next))
        };
        let started: Vec<_> = (0..state.tokens.len()).filter_map(start).collect();
        if started.is_empty() { vec![(fired, state)] } else { started }
    }

    fn is_stable(&self, state: &State) -> bool {
        !state.is_gathering && !state.is_busy && self.enabled(state).is_empty()
    }

    /// A step is numbered by its set of compound edges.
    fn next(&self, state: &State) -> Vec<(Option<usize>, State)> {
        if !state.is_gathering && !self.is_stable(state) {
            let number =
                |(fired, next): (Vec<usize>, _)| (Some(fired.into_iter().fold(0, |set, edge| set | 1 << edge)), next);
            return self.steps(state.clone(), Vec::new()).into_iter().map(number).collect();
        }
        let mut steps = Vec::new();
        let mut happen = |change: &dyn Fn(&mut State)| {
            steps.push((Some(0), State { is_gathering: true, ..state.clone() }));
            steps.last_mut().into_iter().for_each(|step| change(&mut step.1));
        };
        let (mut later, mut may_wait) = (state.clone(), !state.is_gathering);
        for (at, &token) in state.tokens.iter().enumerate() {
            match token {
                Token::Working(node) => {
                    for value in [state.value, state.value != self.writes[node]] {
                        happen(&|next| (next.tokens[at], next.value) = (Token::Open(node, 0), value));
                    }
                }
                Token::Open(node, spent) => {
                    let flow = self.diagram.flows.iter().position(|flow| flow.from == node).unwrap();
                    let is_used = self.edges.iter().any(|edge| edge.contains(&flow)) && !state.expired.contains(&flow);
                    match self.labels[flow].after.filter(|_| is_used) {
                        Some(time) if time == spent => {
                            may_wait = false;
                            happen(&|next| {
                                [&mut next.due, &mut next.expired].into_iter().for_each(|it| _ = it.insert(flow))
                            });
                        }
                        Some(_) => later.tokens[at] = Token::Open(node, spent + 1),
                        None => {}
                    }
                }
                Token::Locked(_) => {}
            }
        }
        let is_outside = |event: usize| event > 0 || self.labels.iter().all(|label| !label.sends);
        let relevant = self.edges.iter().filter(|edge| self.taken(edge, &state.tokens).is_some()).flatten();
        for event in relevant
            .filter_map(|&flow| self.labels[flow].event)
            .filter(|&it| is_outside(it) && !state.events.contains(&it))
        {
            happen(&|next| _ = next.events.insert(event));
        }
        if state.is_gathering {
            steps.push((Some(0), State { is_gathering: false, is_busy: true, ..state.clone() }));
        } else if may_wait && (later != *state || !steps.is_empty()) {
            steps.push((None, later));
        }
        steps
    }
}

#[test]
fn findings_states_and_times_agree_with_whole_steps() {
    let library = Library::new(&[]).unwrap();
    let case = |seed: u64| {
        let workflow = Workflow::random(seed).filter(|it| it.edges.len() < 40)?;
        let Diagram { nodes, flows } = &workflow.diagram;
        let tokens =
            (0..nodes.len()).filter(|&node| nodes[node] == Kind::Initial).map(|node| Token::Open(node, 0)).collect();
        let holder = |token: &Token| {
            let (Token::Locked(node) | Token::Working(node) | Token::Open(node, _)) = *token;
            node
        };
        let is_piled =
            |state: &State| state.tokens.iter().map(holder).collect::<BTreeSet<_>>().len() < state.tokens.len();
        let ticking = Ticking::of(State { tokens, is_busy: true, ..State::default() }, |state| {
            let mut next = if is_piled(state) { Vec::new() } else { workflow.next(state) };
            next.iter_mut().for_each(|(_, state)| state.tokens.sort());
            next
        })?;
        (!ticking.has(|_, state| is_piled(state))).then_some(())?;

        let actions: Vec<usize> = (0..workflow.drawn.0).filter(|&node| nodes[node] == Kind::Action).collect();
        let pairs: Vec<[usize; 2]> = actions
            .iter()
            .flat_map(|&one| actions.iter().map(move |&other| [one, other]))
            .filter(|it| it[0] <= it[1])
            .collect();
        let runs = |state: &State, node: usize| {
            state.tokens.iter().any(|it| *it == Token::Working(node) || workflow.waits[node] && holder(it) == node)
        };
        let formula =
            |pair: &[usize; 2]| format!("EF (stable & {} & {});", workflow.name(pair[0]), workflow.name(pair[1]));
        let text = pairs.iter().map(formula).collect::<String>() + "EF FINAL";
        let requirements = &Requirement::parse_all(&Source::new("pairs", text)).unwrap();
        let model = library.parse("random.ron", workflow.to_ron().as_bytes()).unwrap().remove(0);
        let found = match check(
            &library,
            model,
            &CheckOptions { semantics: Some("workflow"), requirements, ..CheckOptions::default() },
        ) {
            Err(error) if error.message().contains("two tokens through") => return None,
            found => found.unwrap_or_else(|error| panic!("{error}\n{workflow:?}")),
        };

        let context = format!("seed {seed}\n{}\n{:?}", workflow.to_ron(), found.undecided);
        let meets =
            |pair: &[usize; 2]| ticking.has(|_, it| workflow.is_stable(it) && pair.iter().all(|&node| runs(it, node)));
        let completion = ticking.completion(|state| state.tokens.is_empty());
        let expected: Vec<_> = pairs.iter().map(meets).chain([completion.is_some()]).map(Some).collect();
        assert_eq!(found.requirements.iter().map(|judged| judged.holds).collect::<Vec<_>>(), expected, "{context}");
        let is_stuck = ticking.has(|at, state| ticking.has_stopped(at) && !state.tokens.is_empty());
        let must_stop = nodes.contains(&Kind::ActivityFinal) || nodes.contains(&Kind::FlowFinal);
        let has =
            [FindingKind::Deadlock, FindingKind::Livelock, FindingKind::PileUp].map(|it| kinds(&found).contains(&it));
        assert_eq!(has, [is_stuck, must_stop && ticking.has_livelock(), false], "{context}");
        let passed =
            |node: usize, edge: &[usize]| edge.iter().any(|&it| flows[it].from == node || flows[it].to == node);
        let ran = |node| {
            ticking.fires(|set| {
                workflow.edges.iter().enumerate().any(|(id, edge)| set >> id & 1 == 1 && passed(node, edge))
            })
        };
        let is_control = |&node: &usize| !matches!(nodes[node], Kind::Action | Kind::Initial);
        let never: BTreeSet<usize> = (0..nodes.len()).filter(|&node| !ran(node)).filter(is_control).collect();
        assert_eq!(unreachable(&found).into_iter().filter(is_control).collect::<BTreeSet<_>>(), never, "{context}");
        if let Some(found) = &found.completion {
            assert_eq!(Some([found.best.time, found.worst.time]), completion, "{context}");
        }
        Some(is_stuck)
    };
    crate::requirements::expect_both_answers(seeds(1_000).into_par_iter().filter_map(case).collect(), 50);
}
