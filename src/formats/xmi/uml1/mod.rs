//! Activity graphs in XMI 1.x, as ArgoUML and Enterprise Architect export them. They are state machines
//! whose states are actions.

mod elements;

use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

use self::elements::{Elements, feature, group_kind, is_pin, owner, tagged, target};
use super::calls::{Body, CallSite};
use super::drawings::{self, Group};
use crate::diagnostic::Result;
use crate::formats::activity::{Activity, Link, NodeKind, Vocabulary, part_of};
use crate::formats::flowchart::{Arrow, Flowchart, Symbol};
use crate::formats::xml::{Document, Xml};
use crate::graph::NodeId;

pub(super) fn read_activities<'a>(
    document: &'a Document<'a>,
    part: usize,
    vocabulary: &'a Vocabulary,
) -> Result<Vec<Body<'a>>> {
    let Elements { graphs, nodes, transitions, partitions } = Elements::of(document)?;
    let pins = nodes.iter().map(|node| node.element).filter(|&node| is_pin(document, node));
    let nested = nodes.iter().map(|node| node.element).filter(|node| tagged(*node, "owner").is_none());
    let owned = pins.chain(nested).filter_map(|node| Some([node, owner(document, node)?]));
    let links: Vec<_> = transitions.iter().filter_map(|&(_, ends)| ends).chain(owned).collect();
    let groups = drawings::group(document, &nodes, &links);

    let graph_of = |group: &Group<'a>| group.container().and_then(|index| graphs.get(&index).copied());
    let wholes: Vec<_> = groups.iter().map(|it| it.drawing.or(graph_of(it)).unwrap_or(it.nodes[0].element)).collect();
    let members =
        || groups.iter().enumerate().flat_map(|(chart, it)| it.nodes.iter().map(move |node| (node.element, chart)));
    let chart_of: FxHashMap<_, _> = members().map(|(element, chart)| (element.index, chart)).collect();
    // By the index of a state or a graph: the chart that holds its contents.
    let mut contents = FxHashMap::default();
    for (element, chart) in members().filter(|&(element, _)| !is_pin(document, element)) {
        if let Some(owner) = owner(document, element) {
            let known = contents.entry(owner.index).or_insert(chart);
            if chart_of.get(&owner.index) == Some(&chart) {
                *known = chart;
            }
        }
    }
    for (chart, group) in groups.iter().enumerate() {
        contents.extend(graph_of(group).map(|graph| (graph.index, chart)));
    }

    let activity = |whole: &Xml<'a>| Activity::named_or_after_file(vocabulary, whole.name(), whole.origin());
    let mut charts: Vec<_> = wholes.iter().map(|whole| Chart::new(document, activity(whole))).collect();
    for (element, chart) in members() {
        let submachine = target(document, element, "submachine");
        let inner = contents.get(&submachine.unwrap_or(element).index).copied();
        let is_inside = submachine.is_none() && inner == Some(chart);
        charts[chart].add_state(element, is_inside, inner.filter(|_| !is_inside).map(|inner| wholes[inner].index));
    }
    for (transition, ends) in transitions {
        match ends {
            Some(ends) => charts[chart_of[&ends[0].index]].add_transition(transition, ends),
            None => charts.iter_mut().for_each(|chart| {
                chart.drawn.activity.ignore(transition.origin(), "this edge lacks an end, and is left out");
            }),
        }
    }
    charts.into_iter().zip(wholes).map(|(chart, whole)| chart.finish(part, whole, &partitions)).collect()
}

/// One symbol of the flowchart.
#[derive(Clone, Copy)]
struct State<'a> {
    symbol: Symbol<'a>,
    signal: &'a str,
    /// The state whose groups it is in: itself, or for a trigger or an effect the source of the transition.
    element: Xml<'a>,
    /// The index of the element that stands for the chart that it calls.
    callee: Option<usize>,
}

impl<'a> State<'a> {
    fn kind(&self) -> Option<NodeKind<'a>> {
        if let Symbol::Node(kind) = self.symbol { Some(kind) } else { None }
    }

    fn holds_data(&self) -> bool {
        matches!(self.symbol, Symbol::Pin) || self.kind().is_some_and(NodeKind::holds_data)
    }
}

struct Chart<'a> {
    document: &'a Document<'a>,
    drawn: Flowchart<'a>,
    /// In the order of the symbols.
    states: Vec<State<'a>>,
    by_element: FxHashMap<usize, usize>,
}

impl<'a> Chart<'a> {
    fn new(document: &'a Document<'a>, activity: Activity<'a>) -> Self {
        Self { document, drawn: Flowchart::new(activity), states: Vec::new(), by_element: FxHashMap::default() }
    }

    /// A state whose contents are on the same diagram is a structured node; with a diagram of their own,
    /// it calls them.
    fn add_state(&mut self, element: Xml<'a>, has_contents: bool, callee: Option<usize>) {
        let symbol = match elements::symbol(element) {
            _ if is_pin(self.document, element) => Symbol::Pin,
            Symbol::Node(NodeKind::Action) if has_contents => Symbol::Node(NodeKind::Structured("structured")),
            Symbol::Node(NodeKind::Action) if callee.is_some() => Symbol::Node(NodeKind::Call),
            symbol => symbol,
        };
        if element.attribute("isDynamic") == Some("true") {
            self.drawn.activity.ignore(element.origin(), "this state runs once: its dynamic arguments are left out");
        }
        let callee = callee.filter(|_| matches!(symbol, Symbol::Node(NodeKind::Call)));
        self.by_element.insert(element.index, self.drawn.add(symbol, elements::name(element), element.origin()));
        self.states.push(State { symbol, signal: elements::signal(self.document, element), element, callee });
    }

    /// A trigger and a sent signal become actions along the transition.
    fn add_transition(&mut self, transition: Xml<'a>, ends: [Xml<'a>; 2]) {
        let (origin, [from, to]) = (transition.origin(), ends.map(|end| self.by_element[&end.index]));
        let ty = tagged(transition, "ea_type").unwrap_or("");
        let guard =
            target(self.document, transition, "guard").and_then(|it| feature(it, "expression")?.attribute("body"));
        let mut arrow = Arrow {
            weight: self.drawn.activity.weight(elements::weight(transition), || origin.clone()),
            name: transition.name().to_owned(),
            guard: guard.unwrap_or("").trim().to_owned(),
            carries_data: ty == "ObjectFlow" || self.states[from].holds_data() || self.states[to].holds_data(),
            interrupts: ty == "InterruptFlow",
            ..Arrow::plain([from, to], origin.clone())
        };
        for part in ["trigger", "effect"] {
            let Some(value) = target(self.document, transition, part) else { continue };
            let kind = match value.local_tag() {
                // A diamond cannot wait, so this is how its outcome was labelled.
                _ if part == "trigger" && matches!(self.states[from].symbol, Symbol::Diamond) => {
                    arrow.label = value.name().to_owned();
                    continue;
                }
                "TimeEvent" => NodeKind::Timer,
                _ if part == "trigger" => NodeKind::Accept,
                "SendAction" => NodeKind::Send,
                _ => {
                    self.drawn
                        .activity
                        .ignore(origin.clone(), format!("the effect `{}` of this edge is left out", value.name()));
                    continue;
                }
            };
            let (symbol, signal) = (Symbol::Node(kind), elements::signal(self.document, value));
            let step = self.drawn.add(symbol, value.name(), part_of(&origin, part));
            self.states.push(State { symbol, signal, element: ends[0], callee: None });
            let rest = Arrow::plain([step, to], part_of(&origin, &format!("{part}.out")));
            let rest = Arrow { carries_data: arrow.carries_data, ..rest };
            arrow.ends[1] = step;
            self.drawn.arrows.push(std::mem::replace(&mut arrow, rest));
        }
        self.drawn.arrows.push(arrow);
    }

    /// A diamond that gets no data has none to give. An object flow from it to an action, or to the pin that
    /// Enterprise Architect then adds, is one more way into that action, such as a retry.
    fn read_outcomes_as_control(&mut self) {
        let gets_data: FxHashSet<_> =
            self.drawn.arrows.iter().filter(|it| it.carries_data).map(|it| it.ends[1]).collect();
        for arrow in &mut self.drawn.arrows {
            let [from, to] = arrow.ends;
            let pin_owner = || self.by_element.get(&owner(self.document, self.states[to].element)?.index).copied();
            let to = if matches!(self.states[to].symbol, Symbol::Pin) { pin_owner().unwrap_or(to) } else { to };
            let is_outcome = matches!(self.states[from].symbol, Symbol::Diamond) && !gets_data.contains(&from);
            if is_outcome && self.states[to].kind().is_some_and(NodeKind::is_action) {
                (arrow.ends[1], arrow.carries_data) = (to, false);
            }
        }
    }

    fn finish(mut self, part: usize, whole: Xml<'a>, partitions: &FxHashMap<usize, Vec<Xml<'a>>>) -> Result<Body<'a>> {
        self.read_outcomes_as_control();
        let (activity, ports) = self.drawn.finish()?;
        let (mut body, mut groups) = (Body::new(activity, whole.index), FxHashMap::<usize, NodeId>::default());
        // Owners are named by id, so a damaged file may have a circle of them.
        let mut nested = UnionFind::<usize>::new(self.states.len());
        for (index, (state, own)) in self.states.iter().zip(&ports).enumerate() {
            let activity = &mut body.activity;
            if let Some(kind) = state.kind() {
                activity.set_signals(own.node, kind, &[state.signal])?;
            }
            let call = |callee| CallSite { node: own.node, target: (part, callee), pins: Default::default() };
            body.calls.extend(state.callee.map(call));

            let listed = partitions.get(&state.element.index).into_iter().flatten().copied();
            for first in owner(self.document, state.element).into_iter().chain(listed) {
                let (mut members, mut next) = (own.nodes().collect::<Vec<_>>(), Some(first));
                let mut seen = FxHashSet::from_iter([state.element.index]);
                while let Some(outer) = next.take().filter(|outer| seen.insert(outer.index)) {
                    let (link, node) = match (group_kind(outer), self.by_element.get(&outer.index)) {
                        (_, Some(&action)) if matches!(state.symbol, Symbol::Pin) => (Link::PinOf, ports[action].node),
                        (Some(_), _) if matches!(state.symbol, Symbol::Pin) => break,
                        (Some(kind), _) if groups.contains_key(&outer.index) => {
                            (Link::into_group(kind), groups[&outer.index])
                        }
                        (Some(kind), _) => {
                            let node = activity.add_node(kind, outer.name(), outer.origin())?;
                            groups.insert(outer.index, node);
                            next = owner(self.document, outer);
                            (Link::into_group(kind), node)
                        }
                        (None, Some(&outer))
                            if self.states[outer].kind().is_some_and(NodeKind::has_contents)
                                && nested.union(index, outer) =>
                        {
                            (Link::In, ports[outer].node)
                        }
                        _ => break,
                    };
                    members.drain(..).try_for_each(|member| activity.link(member, link, node))?;
                    members.push(node);
                }
            }
        }
        Ok(body)
    }
}
