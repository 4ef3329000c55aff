//! The manual's token game, played on the diagram itself through every interleaving.

use std::collections::{BTreeSet, HashMap};

use regraft::pipeline::{Finding, FindingKind};
use regraft::search::{Label, Lts};

use crate::diagram::Kind::*;
use crate::diagram::{Diagram, index};

const MAX_STATES: usize = 3_000;

/// The tokens on each flow; then, for each node, those that it starts with; then those that it keeps.
type State = Vec<u8>;

#[derive(Debug)]
pub struct Answer {
    pub kinds: BTreeSet<FindingKind>,
    /// If it is not complete, those that were not seen to run.
    pub unreachable: BTreeSet<usize>,
    pub is_complete: bool,
}

pub struct Move {
    pub node: usize,
    pub takes: Vec<usize>,
    pub gives: Vec<usize>,
}

pub struct Game<'a> {
    diagram: &'a Diagram,
    pub start: State,
    pub moves: Vec<Move>,
}

struct Explored {
    states: Vec<State>,
    /// For the states that were expanded: those that follow, or None for an activity final.
    next: Vec<Vec<Option<usize>>>,
    ran: BTreeSet<usize>,
}

impl Explored {
    fn is_complete(&self) -> bool {
        self.next.len() == self.states.len()
    }

    /// A state that was not expanded might.
    fn may_stop(&self) -> Vec<bool> {
        let mut stops: Vec<bool> =
            (0..self.states.len()).map(|state| self.next.get(state).is_none_or(|next| next.is_empty())).collect();
        loop {
            let before = stops.clone();
            for (state, next) in self.next.iter().enumerate().rev() {
                stops[state] |= next.iter().any(|next| next.is_none_or(|next| stops[next]));
            }
            if before == stops {
                return stops;
            }
        }
    }
}

impl<'a> Game<'a> {
    pub fn new(diagram: &'a Diagram) -> Self {
        let (flows, nodes) = (diagram.flows.len(), diagram.nodes.len());
        let mut game = Self { diagram, start: vec![0; flows + 2 * nodes], moves: Vec::new() };
        for (node, &kind) in diagram.nodes.iter().enumerate() {
            let inputs: Vec<usize> = (0..flows).filter(|&flow| diagram.flows[flow].to == node).collect();
            let outputs: Vec<usize> = (0..flows).filter(|&flow| diagram.flows[flow].from == node).collect();
            let (guarded, sure): (Vec<usize>, Vec<usize>) =
                outputs.iter().partition(|&&flow| diagram.flows[flow].guarded);
            let starts = kind == Initial || kind == Action && inputs.is_empty();
            game.start[flows + node] = starts.into();
            let takes: Vec<Vec<usize>> = match kind {
                _ if starts => vec![vec![flows + node]],
                Action | Fork | Join if inputs.is_empty() => vec![],
                Action | Fork | Join => vec![inputs],
                _ => inputs.into_iter().map(|flow| vec![flow]).collect(),
            };
            let with = |chosen: &[usize]| [&sure, chosen].concat();
            let gives: Vec<Vec<usize>> = match kind {
                FlowFinal | ActivityFinal => vec![vec![]],
                _ if outputs.is_empty() && diagram.nodes.contains(&ActivityFinal) => vec![vec![flows + nodes + node]],
                _ if outputs.is_empty() => vec![vec![]],
                Action if guarded.is_empty() => vec![with(&[])],
                Action => guarded.iter().map(|&flow| with(&[flow])).collect(),
                Fork | Join => {
                    let subset = |bits: usize| {
                        guarded
                            .iter()
                            .enumerate()
                            .filter(|(bit, _)| bits >> bit & 1 == 1)
                            .map(|(_, &flow)| flow)
                            .collect::<Vec<_>>()
                    };
                    (0..1 << guarded.len()).map(|bits| with(&subset(bits))).collect()
                }
                _ => outputs.into_iter().map(|flow| vec![flow]).collect(),
            };
            game.moves.extend(
                takes.iter().flat_map(|takes| {
                    gives.iter().map(|gives| Move { node, takes: takes.clone(), gives: gives.clone() })
                }),
            );
        }
        game
    }

    pub fn after(&self, state: &State, step: &Move) -> Option<State> {
        step.takes.iter().all(|&place| state[place] > 0).then(|| {
            let mut next = state.clone();
            step.takes.iter().for_each(|&place| next[place] -= 1);
            // One kept token is as good as many.
            let most = |place| if place < self.diagram.flows.len() { u8::MAX } else { 1 };
            step.gives.iter().for_each(|&place| next[place] = next[place].saturating_add(1).min(most(place)));
            next
        })
    }

    fn explore(&self, from: &State) -> Explored {
        let mut explored = Explored { states: vec![from.clone()], next: Vec::new(), ran: BTreeSet::new() };
        let mut known = HashMap::from([(from.clone(), 0)]);
        while let Some(state) = explored
            .states
            .get(explored.next.len())
            .cloned()
            .filter(|state| known.len() < MAX_STATES && !state.contains(&100))
        {
            let mut next = Vec::new();
            for (step, after) in self.moves.iter().filter_map(|step| Some((step, self.after(&state, step)?))) {
                explored.ran.insert(step.node);
                next.push((self.diagram.nodes[step.node] != ActivityFinal).then(|| {
                    *known.entry(after).or_insert_with_key(|after| {
                        explored.states.push(after.clone());
                        explored.states.len() - 1
                    })
                }));
            }
            explored.next.push(next);
        }
        explored
    }

    fn has_final(&self) -> bool {
        self.diagram.nodes.iter().any(|kind| matches!(kind, FlowFinal | ActivityFinal))
    }

    pub fn play(&self) -> Answer {
        let explored = self.explore(&self.start);
        let unreachable: BTreeSet<usize> =
            (0..self.diagram.nodes.len()).filter(|node| !explored.ran.contains(node)).collect();
        let mut states = explored.states.iter().zip(&explored.next);
        let found = [
            (
                FindingKind::Deadlock,
                states.any(|(state, next)| next.is_empty() && state.iter().any(|&count| count > 0)),
            ),
            (FindingKind::Livelock, self.has_final() && explored.may_stop().contains(&false)),
            (FindingKind::PileUp, explored.states.iter().flatten().any(|&count| count > 1)),
            (FindingKind::Unreachable, explored.is_complete() && !unreachable.is_empty()),
        ];
        Answer {
            kinds: found.into_iter().filter(|&(_, found)| found).map(|(kind, _)| kind).collect(),
            unreachable,
            is_complete: explored.is_complete(),
        }
    }

    /// What an observer sees, if that has at most so many states. `end` is the label of a proper end.
    /// A node's step comes first, and then each of its choices is a silent step of its own.
    pub fn observed(&self, label: impl Fn(usize) -> Label, end: Label, most: usize) -> Option<Lts> {
        // With the choices that are still to be made, each as what its options give.
        let mut states = vec![(self.start.clone(), Vec::<Vec<Vec<usize>>>::new())];
        let (mut known, mut edges) = (HashMap::from([(states[0].clone(), 0)]), Vec::new());
        let (ending, ended) = (most as u32, most as u32 + 1);
        for from in 0.. {
            let Some((state, choices)) = states.get(from as usize).cloned() else { break };
            let mut steps = Vec::new();
            for step in &self.moves {
                let siblings = self.moves.iter().filter(|it| it.node == step.node && it.takes == step.takes);
                let all: Vec<&Vec<usize>> = siblings.map(|it| &it.gives).collect();
                let is_sure = |place: &usize| all.iter().all(|gives| gives.contains(place));
                let open: BTreeSet<usize> = all.iter().copied().flatten().copied().filter(|it| !is_sure(it)).collect();
                let mut choices = choices.clone();
                match self.diagram.nodes[step.node] {
                    Fork | Join => choices.extend(open.iter().map(|&place| vec![vec![place], vec![]])),
                    _ if open.is_empty() => {}
                    _ => choices.push(open.iter().map(|&place| vec![place]).collect()),
                }
                let sure = Move {
                    gives: step.gives.iter().copied().filter(is_sure).collect(),
                    takes: step.takes.clone(),
                    ..*step
                };
                let ends = self.diagram.nodes[step.node] == ActivityFinal;
                steps.extend(
                    self.after(&state, &sure).map(|next| (label(step.node), (!ends).then_some((next, choices)))),
                );
            }
            for (index, options) in choices.iter().enumerate() {
                for gives in options {
                    let next = self.after(&state, &Move { node: 0, takes: Vec::new(), gives: gives.clone() }).unwrap();
                    steps.push((Lts::SILENT, Some((next, [&choices[..index], &choices[index + 1..]].concat()))));
                }
            }
            edges.extend((steps.is_empty() && state.iter().all(|&count| count == 0)).then_some((from, end, ended)));
            for (label, next) in steps {
                let to = next.map_or(ending, |(next, mut choices)| {
                    choices.sort();
                    *known.entry((next, choices)).or_insert_with_key(|next| {
                        states.push(next.clone());
                        states.len() as u32 - 1
                    })
                });
                edges.push((from, label, to));
            }
            if states.len() > most {
                return None;
            }
        }
        edges.push((ending, end, ended));
        let renumber = |state: u32| state.checked_sub(ending).map_or(state, |last| states.len() as u32 + last);
        let edges: BTreeSet<_> =
            edges.into_iter().map(|(from, label, to)| (renumber(from), label, renumber(to))).collect();
        Some(Lts { states: states.len() + 2, edges: edges.into_iter().collect() })
    }

    /// The states that a trace can lead to. A step lists what it gives, but not which input it takes,
    /// and may leave out a choice that nothing after it needs.
    fn replay(&self, finding: &Finding) -> BTreeSet<State> {
        finding.trace.iter().fold(BTreeSet::from([self.start.clone()]), |states, step| {
            let gives: BTreeSet<usize> = step.gives.iter().map(|id| index(id)).collect();
            let fits = |candidate: &&Move| {
                let flows: BTreeSet<usize> =
                    candidate.gives.iter().copied().filter(|&place| place < self.diagram.flows.len()).collect();
                candidate.node == index(&step.id)
                    && if finding.kind == FindingKind::Deadlock { flows == gives } else { flows.is_superset(&gives) }
            };
            self.moves
                .iter()
                .filter(fits)
                .flat_map(|step| states.iter().filter_map(|state| self.after(state, step)))
                .collect()
        })
    }

    /// Whether a finding's trace leads to a real state that shows it, at the nodes that it names.
    pub fn confirm(&self, finding: &Finding) -> Result<(), String> {
        let (flows, nodes) = (self.diagram.flows.len(), self.diagram.nodes.len());
        let named: BTreeSet<usize> = finding.nodes.iter().map(|node| index(&node.id)).collect();
        let shows_it = |state: &State| match finding.kind {
            FindingKind::Deadlock => {
                let holder =
                    |place: usize| if place < flows { self.diagram.flows[place].to } else { (place - flows) % nodes };
                let waiting: BTreeSet<usize> = (0..state.len()).filter(|&place| state[place] > 0).map(holder).collect();
                waiting == named && self.moves.iter().all(|step| self.after(state, step).is_none())
            }
            FindingKind::Livelock => {
                let future = self.explore(state);
                let never_stops = future.next.iter().all(|next| !next.is_empty() && !next.contains(&None));
                self.has_final()
                    && never_stops
                    && !named.is_empty()
                    && (named.is_subset(&future.ran) || !future.is_complete())
            }
            FindingKind::PileUp => (0..flows).any(|flow| {
                let ends = BTreeSet::from([self.diagram.flows[flow].from, self.diagram.flows[flow].to]);
                state[flow] > 1 && ends == named
            }),
            _ => true,
        };
        let ends = finding.trace.iter().any(|step| self.diagram.nodes[index(&step.id)] == ActivityFinal);
        match !ends && self.replay(finding).iter().any(shows_it) {
            true => Ok(()),
            false => Err(format!("the trace does not show the {}", finding.kind)),
        }
    }
}
