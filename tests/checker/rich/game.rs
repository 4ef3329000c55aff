//! The manual's token game for every element, played on the model itself through every interleaving.

use std::collections::{BTreeMap, BTreeSet};

use super::model::{Flow, Model, Node};

const ACTIONS: &str = "Action Call Send Accept Structured Expansion Round";
const STARTERS: &str = "Initial InputParameter";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Spot {
    Flow(usize),
    /// A token that a node starts with, or that is in a pin.
    Ready(usize),
    /// One that stays in a node with no way out.
    Kept(usize),
    Running(usize),
    /// A data store or an output parameter is filled, or a flow final has been passed.
    Marked(usize),
    /// The next round of an expansion region has an element too.
    Next(usize),
    /// By the first node that sends it.
    Signal(usize),
}

pub type State = BTreeMap<Spot, u8>;

pub struct Move {
    pub node: usize,
    /// None if the run ends.
    pub next: Option<State>,
    /// The environment need not make it.
    pub is_optional: bool,
}

pub struct Game {
    /// With a copy for each call and round.
    pub model: Model,
    /// The nodes that can run without an event for a listener.
    driven: BTreeSet<usize>,
}

fn take(mut state: State, spot: Spot, count: u8) -> Option<State> {
    match state.get(&spot)?.checked_sub(count)? {
        0 => state.remove(&spot),
        left => state.insert(spot, left),
    };
    Some(state)
}

fn put(mut state: State, spot: Spot) -> State {
    let count = state.entry(spot).or_default();
    *count = if matches!(spot, Spot::Kept(_) | Spot::Marked(_)) { 1 } else { *count + 1 };
    state
}

/// Copies what `owner` owns in `source` into `into`.
fn unfold(source: &Model, owner: Option<usize>, into: Option<usize>, flat: &mut Model) {
    let host =
        |node: &Node| if node.is("InputPin OutputPin") { source.nodes[node.owner.unwrap()].owner } else { node.owner };
    let members =
        (0..source.nodes.len()).filter(|&it| host(&source.nodes[it]) == owner && !source.nodes[it].is("Activity"));
    let copy: BTreeMap<usize, usize> = members.zip(flat.nodes.len()..).collect();
    for node in copy.keys().map(|&it| &source.nodes[it]) {
        let [owner, region, handler] = [node.owner, node.region, node.handler].map(|it| copy.get(&it?).copied());
        flat.nodes.push(Node { owner: owner.or(into), region, handler, ..node.clone() });
    }
    for flow in source.flows.iter().filter(|flow| copy.contains_key(&flow.from)) {
        flat.flows.push(Flow { from: copy[&flow.from], to: copy[&flow.to], ..flow.clone() });
    }
    for (&original, &made) in &copy {
        match source.nodes[original].kind.as_str() {
            "Call" => unfold(source, source.nodes[original].callee, Some(made), flat),
            "Structured" => unfold(source, Some(original), Some(made), flat),
            "Expansion" => (0..2).for_each(|_| {
                flat.nodes.push(Node {
                    kind: "Round".into(),
                    name: source.nodes[original].name.clone(),
                    owner: Some(made),
                    ..Node::default()
                });
                unfold(source, Some(original), Some(flat.nodes.len() - 1), flat);
            }),
            _ => {}
        }
    }
}

impl Game {
    pub fn new(source: &Model) -> Self {
        let mut game = Self { model: Model::default(), driven: BTreeSet::new() };
        unfold(source, None, None, &mut game.model);
        let starters = game.owned(None, "").filter(|&node| game.starts(node)).collect();
        game.driven = game.reach(starters, |_| true);
        game
    }

    fn node(&self, node: usize) -> &Node {
        &self.model.nodes[node]
    }

    /// With no kinds, all.
    fn owned<'a>(&'a self, owner: Option<usize>, kinds: &'a str) -> impl Iterator<Item = usize> + 'a {
        let all = 0..self.model.nodes.len();
        all.filter(move |&node| self.node(node).owner == owner && (kinds.is_empty() || self.node(node).is(kinds)))
    }

    fn inputs(&self, node: usize) -> Vec<usize> {
        (0..self.model.flows.len()).filter(|&flow| self.model.flows[flow].to == node).collect()
    }

    fn outputs(&self, node: usize) -> Vec<usize> {
        (0..self.model.flows.len()).filter(|&flow| self.model.flows[flow].from == node).collect()
    }

    fn pins(&self, action: usize, kind: &str) -> Vec<usize> {
        self.owned(Some(action), kind).filter(|&pin| self.inputs(pin).len() + self.outputs(pin).len() > 0).collect()
    }

    /// A called activity's count only if a flow leads to them.
    fn results(&self, owner: Option<usize>) -> impl Iterator<Item = usize> {
        self.owned(owner, "OutputParameter").filter(move |&it| owner.is_none() || !self.inputs(it).is_empty())
    }

    fn is_inside(&self, node: usize, whole: usize) -> bool {
        let Node { owner, region, .. } = self.node(node);
        *region == Some(whole)
            || owner.is_some_and(|owner| {
                owner == whole && !self.node(node).is("InputPin OutputPin") || self.is_inside(owner, whole)
            })
    }

    fn is_store(&self, node: usize) -> bool {
        self.node(node).is("DataStore") || self.node(node).is("Object") && self.inputs(node).is_empty()
    }

    fn is_read(&self, flow: usize) -> bool {
        let (from, to) = (self.model.flows[flow].from, self.model.flows[flow].to);
        let is_other = |&flow: &usize| !self.is_store(self.model.flows[flow].from);
        self.is_store(from) && (self.inputs(to).iter().any(is_other) || !self.pins(to, "InputPin").is_empty())
    }

    fn protected_by(&self, handler: usize) -> Option<usize> {
        self.model.nodes.iter().position(|node| node.handler == Some(handler))
    }

    fn has_no_way_in(&self, node: usize) -> bool {
        self.inputs(node).is_empty() && self.pins(node, "InputPin").is_empty() && self.protected_by(node).is_none()
    }

    fn starts(&self, node: usize) -> bool {
        let it = self.node(node);
        it.is("Initial")
            || it.is(STARTERS) && !self.outputs(node).is_empty()
            || (it.is(ACTIONS) && !it.is("Accept Round") || self.is_store(node)) && self.has_no_way_in(node)
    }

    fn sender(&self, node: usize) -> Option<usize> {
        self.model.nodes.iter().position(|other| other.is("Send") && other.label == self.node(node).label)
    }

    fn is_listener(&self, node: usize) -> bool {
        self.node(node).is("Accept") && self.has_no_way_in(node)
    }

    /// Where tokens can go from these nodes. It passes only through those that are `open`.
    fn reach(&self, from: Vec<usize>, open: impl Fn(usize) -> bool) -> BTreeSet<usize> {
        let (mut seen, mut stack) = (BTreeSet::new(), from);
        while let Some(node) = stack.pop() {
            if !seen.insert(node) || !open(node) {
                continue;
            }
            let it = self.node(node);
            stack.extend(
                self.outputs(node)
                    .into_iter()
                    .filter(|&flow| !self.is_read(flow))
                    .map(|flow| self.model.flows[flow].to),
            );
            stack.extend(
                self.owned(Some(node), "").filter(|&own| self.starts(own) || self.node(own).is("OutputPin Round")),
            );
            stack.extend(it.handler.into_iter().chain(it.owner.filter(|_| it.is("InputPin"))));
            let accepts =
                |&other: &usize| it.is("Send") && self.is_listener(other) && self.node(other).label == it.label;
            stack.extend((0..self.model.nodes.len()).filter(accepts));
        }
        seen
    }

    /// The node at which a token waits, and whether it is data. None if it keeps nobody waiting.
    fn waiting(&self, spot: Spot) -> Option<(usize, bool)> {
        match spot {
            Spot::Flow(flow) => {
                let flow = &self.model.flows[flow];
                let is_spare = !self.driven.contains(&flow.from) && self.driven.contains(&flow.to);
                (!is_spare).then_some((flow.to, flow.is_data))
            }
            Spot::Ready(node) | Spot::Kept(node) => Some((node, self.node(node).is("InputPin OutputPin Object"))),
            Spot::Running(node) => Some((node, false)),
            Spot::Marked(_) | Spot::Next(_) | Spot::Signal(_) => None,
        }
    }

    fn clear(&self, mut state: State, whole: usize) -> State {
        state.retain(|&spot, _| match spot {
            Spot::Flow(flow) => !self.is_inside(self.model.flows[flow].to, whole),
            Spot::Signal(_) => true,
            Spot::Ready(it) | Spot::Kept(it) | Spot::Running(it) | Spot::Marked(it) | Spot::Next(it) => {
                !self.is_inside(it, whole)
            }
        });
        state
    }

    pub fn start(&self, owner: Option<usize>, state: State) -> State {
        self.owned(owner, "").filter(|&node| self.starts(node)).map(Spot::Ready).fold(state, put)
    }

    /// Whether what is left in an activity or structured node that has stopped is no fault.
    pub fn has_ended(&self, owner: Option<usize>, state: &State) -> bool {
        let waiting = state.keys().filter_map(|&spot| self.waiting(spot));
        let left: Vec<bool> =
            waiting.filter(|&(node, _)| owner.is_none_or(|it| self.is_inside(node, it))).map(|it| it.1).collect();
        let ends: Vec<usize> = self.owned(owner, "FlowFinal ActivityFinal").chain(self.results(owner)).collect();
        let may_leave_data = owner.is_some_and(|owner| !self.node(owner).is("Call"))
            || ends.is_empty()
            || ends.iter().any(|&end| state.contains_key(&Spot::Marked(end)));
        left.iter().all(|&is_data| is_data && may_leave_data)
    }

    pub fn has_final(&self) -> bool {
        self.owned(None, "FlowFinal ActivityFinal").next().is_some()
    }

    /// Inner nodes first, since what is around them goes on only when they cannot.
    pub fn moves(&self, state: &State) -> Vec<Move> {
        let mut moves = Vec::<Move>::new();
        for node in (0..self.model.nodes.len()).rev() {
            let is_busy = moves.iter().any(|it| !it.is_optional && self.is_inside(it.node, node));
            if let Some(state) =
                take(state.clone(), Spot::Running(node), 1).filter(|it| !is_busy && self.has_ended(Some(node), it))
            {
                moves.extend(self.leave(node, state).into_iter().map(|next| Move {
                    node,
                    next: Some(next),
                    is_optional: false,
                }));
            }
            let is_optional = self.is_listener(node) && self.sender(node).is_none() && !self.is_awaited(node, state);
            let nexts = self.takings(node, state).into_iter().flat_map(|state| self.run(node, state));
            moves.extend(nexts.map(|next| Move { node, next, is_optional }));
        }
        moves
    }

    /// Whether a token waits at a join for something that this listener's event can bring.
    fn is_awaited(&self, listener: usize, state: &State) -> bool {
        let is_join = |node| self.node(node).is("Join Fork") || self.node(node).is(ACTIONS);
        let is_open = |node| !(self.driven.contains(&node) && is_join(node) && self.inputs(node).len() > 1);
        let reached = self.reach(vec![listener], is_open);
        let is_own_interrupt =
            |flow: &Flow| flow.interrupts && reached.contains(&flow.from) && !self.driven.contains(&flow.from);
        let interrupts = self.model.flows.iter().any(is_own_interrupt);
        reached.iter().filter(|&&node| is_join(node)).any(|&join| {
            let (mut held, lacking): (Vec<_>, Vec<_>) =
                self.inputs(join).into_iter().partition(|&flow| state.contains_key(&Spot::Flow(flow)));
            let filled = self.pins(join, "InputPin").into_iter().filter(|&pin| state.contains_key(&Spot::Ready(pin)));
            held.extend(filled.flat_map(|pin| self.inputs(pin)));
            let can_come =
                |&flow: &usize| reached.contains(&self.model.flows[flow].from) && is_open(self.model.flows[flow].from);
            let is_own = |&flow: &usize| !self.driven.contains(&self.model.flows[flow].from);
            let helps = |held: &usize| {
                lacking.iter().any(|flow| can_come(flow) && (is_own(flow) || !can_come(held) && !interrupts))
            };
            held.iter().any(|held| self.waiting(Spot::Flow(*held)).is_some() && helps(held))
        })
    }

    fn listens(&self, listener: usize, state: &State) -> bool {
        let part = &self.reach(vec![listener], |node| !self.driven.contains(&node)) - &self.driven;
        let is_in_part = |spot: &Spot| match *spot {
            Spot::Flow(flow) => part.contains(&self.model.flows[flow].from),
            Spot::Ready(node) | Spot::Running(node) => part.contains(&node),
            _ => false,
        };
        let region_runs = |region: usize| {
            let is_entered = self
                .model
                .flows
                .iter()
                .any(|flow| self.is_inside(flow.to, region) && !self.is_inside(flow.from, region))
                || (0..self.model.nodes.len()).any(|node| self.node(node).region == Some(region) && self.starts(node));
            !is_entered
                || state.keys().any(|&spot| self.waiting(spot).is_some_and(|(node, _)| self.is_inside(node, region)))
        };
        let mut regions =
            (0..self.model.nodes.len()).filter(|&it| self.node(it).is("Region") && self.is_inside(listener, it));
        self.node(listener).owner.is_none_or(|owner| state.contains_key(&Spot::Running(owner)))
            && regions.all(region_runs)
            && (self.sender(listener).is_some() || !state.keys().any(is_in_part))
    }

    /// Each way in which a node can take its tokens.
    fn takings(&self, node: usize, state: &State) -> Vec<State> {
        let it = self.node(node);
        let take_flow = |state: State, &flow: &usize| match self.is_read(flow) {
            true => state.contains_key(&Spot::Marked(self.model.flows[flow].from)).then_some(state),
            false => take(state, Spot::Flow(flow), self.model.flows[flow].weight),
        };
        let inputs = self.inputs(node);
        let is_filling = |result| self.inputs(result).into_iter().any(|flow| state.contains_key(&Spot::Flow(flow)));
        let must_wait =
            it.is("ActivityFinal") && it.owner.is_some() && self.owned(it.owner, "OutputParameter").any(is_filling);
        if must_wait || state.contains_key(&Spot::Running(node)) || self.is_listener(node) && !self.listens(node, state)
        {
            return Vec::new();
        } else if self.starts(node) || it.is("OutputPin Round") || self.protected_by(node).is_some() {
            return take(state.clone(), Spot::Ready(node), 1).into_iter().collect();
        } else if !it.is(ACTIONS) && !it.is("Fork Join") {
            let (deciding, others): (Vec<_>, Vec<_>) =
                inputs.iter().partition(|&&flow| self.model.flows[flow].decides && it.is("Decision"));
            let (deciding, others) = if others.is_empty() { (others, deciding) } else { (deciding, others) };
            return others
                .iter()
                .filter_map(|flow| deciding.iter().chain([flow]).try_fold(state.clone(), take_flow))
                .collect();
        }
        let signal = self.sender(node).filter(|_| it.is("Accept"));
        let taken = inputs.iter().try_fold(state.clone(), take_flow).filter(|_| it.is(ACTIONS) || !inputs.is_empty());
        let Some(state) =
            taken.and_then(|state| signal.iter().try_fold(state, |state, &it| take(state, Spot::Signal(it), 1)))
        else {
            return Vec::new();
        };
        let take_all =
            |set: Vec<usize>| set.into_iter().try_fold(state.clone(), |state, pin| take(state, Spot::Ready(pin), 1));
        self.sets(self.pins(node, "InputPin")).into_iter().filter_map(take_all).collect()
    }

    /// Each parameter set, together with the pins that are in none.
    fn sets(&self, pins: Vec<usize>) -> Vec<Vec<usize>> {
        let (chosen, always): (Vec<_>, Vec<_>) =
            pins.into_iter().partition(|&pin| self.node(pin).label.starts_with("set"));
        if chosen.is_empty() {
            vec![always]
        } else {
            chosen.iter().map(|&pin| [&always[..], &[pin]].concat()).collect()
        }
    }

    fn run(&self, node: usize, state: State) -> Vec<Option<State>> {
        let it = self.node(node);
        let states = match it.kind.as_str() {
            "ActivityFinal" => match it.owner {
                Some(owner) => self.leave(owner, take(state, Spot::Running(owner), 1).unwrap()),
                None => return vec![None],
            },
            "FlowFinal" | "OutputParameter" => vec![put(state, Spot::Marked(node))],
            "InputPin" => vec![put(state, Spot::Ready(node))],
            "Call" | "Structured" | "Round" => vec![self.start(Some(node), put(state, Spot::Running(node)))],
            "Expansion" => {
                let rounds: Vec<usize> = self.owned(Some(node), "Round").collect();
                let none = put(state, Spot::Running(node));
                let one = put(none.clone(), Spot::Ready(rounds[0]));
                let two = put(
                    one.clone(),
                    if it.label == "parallel" { Spot::Ready(rounds[1]) } else { Spot::Next(rounds[0]) },
                );
                vec![none, one, two]
            }
            _ if self.is_store(node) => {
                let offered = self.outputs(node).into_iter().filter(|&flow| !self.is_read(flow));
                vec![offered.map(Spot::Flow).fold(put(state, Spot::Marked(node)), put)]
            }
            "Send" => self.give(node, put(state, Spot::Signal(self.sender(node).unwrap())), &[]),
            _ => {
                let thrown = it.handler.map(|handler| put(state.clone(), Spot::Ready(handler)));
                let giver = self.protected_by(node).filter(|_| self.outputs(node).is_empty()).unwrap_or(node);
                self.give(giver, state, &[]).into_iter().chain(thrown).collect()
            }
        };
        states.into_iter().map(Some).collect()
    }

    fn leave(&self, whole: usize, state: State) -> Vec<State> {
        if self.node(whole).is("Round") {
            let state = self.clear(state, whole);
            let second = self.owned(self.node(whole).owner, "Round").last().unwrap();
            return vec![
                take(state.clone(), Spot::Next(whole), 1).map_or(state, |state| put(state, Spot::Ready(second))),
            ];
        }
        let unfilled = self.results(Some(whole)).filter(|&it| !state.contains_key(&Spot::Marked(it)));
        let unfilled: Vec<&str> = unfilled.map(|it| self.node(it).label.as_str()).collect();
        self.give(whole, self.clear(state, whole), &unfilled)
    }

    fn give(&self, node: usize, state: State, unfilled: &[&str]) -> Vec<State> {
        let (it, outputs, mut pins) = (self.node(node), self.outputs(node), self.pins(node, "OutputPin"));
        if outputs.is_empty() && pins.is_empty() {
            let stays =
                self.owned(it.owner, "ActivityFinal").next().is_some() && !it.is("Send") && self.driven.contains(&node);
            return vec![if stays { put(state, Spot::Kept(node)) } else { state }];
        }
        pins.retain(|&pin| !unfilled.contains(&self.node(pin).label.as_str()));
        let (guarded, sure): (Vec<usize>, Vec<usize>) =
            outputs.iter().partition(|&&flow| self.model.flows[flow].guarded);
        let choices: Vec<Vec<usize>> = if it.is("Fork Join") {
            guarded.iter().fold(vec![sure], |all, &flow| {
                all.into_iter().flat_map(|it| [[&it[..], &[flow]].concat(), it]).collect()
            })
        } else if !it.is(ACTIONS) {
            outputs.iter().map(|&flow| vec![flow]).collect()
        } else if guarded.is_empty() {
            vec![sure]
        } else {
            guarded.iter().map(|&flow| [&sure[..], &[flow]].concat()).collect()
        };
        let give = |flows: &Vec<usize>, pins: &Vec<usize>| {
            let spots = flows.iter().map(|&flow| Spot::Flow(flow)).chain(pins.iter().map(|&pin| Spot::Ready(pin)));
            let interrupted = it.region.filter(|_| flows.iter().any(|&flow| self.model.flows[flow].interrupts));
            interrupted.into_iter().fold(spots.fold(state.clone(), put), |state, region| self.clear(state, region))
        };
        self.sets(pins)
            .iter()
            .flat_map(|pins| choices.iter().map(|flows| give(flows, pins)).collect::<Vec<_>>())
            .collect()
    }

    /// Whether a finding would name it if it never ran.
    pub fn takes_steps(&self, node: usize) -> bool {
        let it = self.node(node);
        let is_idle = it.is("OutputParameter") && self.results(it.owner).all(|result| result != node);
        !is_idle && !it.is("InputPin OutputPin Region Round") && (!it.is("InputParameter") || self.starts(node))
    }
}
