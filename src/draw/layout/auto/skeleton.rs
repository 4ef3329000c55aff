//! Says what takes part in the layout, and what goes above what.
//!
//! A frame takes part as two gates, its top and its bottom, which unseen braces keep above and below its
//! members. A port on a frame is level with a gate. Any other port is a pin of its host's body.

use super::body::Body;
use super::pins::Pin;
use super::ranks::{self, Downward};
use crate::draw::nesting::Nesting;
use crate::draw::scene::Scene;

/// A body, and one of its pins.
pub type End = (usize, Option<usize>);

pub struct Skeleton {
    pub nesting: Nesting,
    pub bodies: Vec<Body>,
    /// By room: the bodies at its top and its bottom. A lane has none.
    pub gates: Vec<Option<[usize; 2]>>,
    /// By arrow: its source and its target.
    pub ends: Vec<[End; 2]>,
    pub braces: Vec<Downward>,
    /// By body: a line runs from the lesser to the greater, unless it closes a loop.
    order: Vec<i64>,
}

impl Skeleton {
    pub fn of(scene: &Scene<'_>) -> Self {
        let (bodies, gates, ends, braces, order) = Default::default();
        let mut skeleton = Self { nesting: Nesting::of(scene), bodies, gates, ends, braces, order };
        let homes = skeleton.add_bodies(scene);
        skeleton.ends = scene.arrows.iter().map(|arrow| skeleton.ends_of(scene, &homes, arrow.ends())).collect();
        skeleton.put_in_order(scene);
        skeleton
    }

    /// Returns where each figure is; None for a holder.
    fn add_bodies(&mut self, scene: &Scene<'_>) -> Vec<Option<End>> {
        let mut homes = vec![None; scene.figures.len()];
        for (index, figure) in scene.figures.iter().enumerate().filter(|(_, it)| !it.is_holder && it.host.is_none()) {
            homes[index] = Some((self.bodies.len(), None));
            let text = self.nesting.text(scene, index);
            self.add(Body::new(index, figure, text), self.nesting.room_of[index]);
        }
        for (index, room) in self.nesting.rooms.clone().into_iter().enumerate() {
            let titles = [scene.figures[room.figure].note.size(), Default::default()];
            let gates = (!room.is_lane).then(|| titles.map(|title| self.add(Body::gate(title), Some(index))));
            self.gates.push(gates);
        }
        for (index, figure) in scene.figures.iter().enumerate() {
            let Some(host) = figure.host else { continue };
            let face = usize::from(!is_on_top(scene, index, host));
            homes[index] = Some(match (homes[host], self.gates_of(host)) {
                (Some((body, _)), _) => {
                    self.bodies[body].pins.push(Pin::new(index, figure.note.size(), 1 - face));
                    (body, Some(self.bodies[body].pins.len() - 1))
                }
                (None, gates) => {
                    let body = self.add(Body::new(index, figure, figure.inside.clone()), self.nesting.room_of[host]);
                    self.bodies[body].level = gates.map_or(body, |gates| gates[face]);
                    self.bodies[body].note_lift = if face == 0 { 1.0 } else { -1.0 };
                    (body, None)
                }
            });
        }
        homes
    }

    fn add(&mut self, mut body: Body, room: Option<usize>) -> usize {
        (body.room, body.level) = (room, self.bodies.len());
        self.bodies.push(body);
        self.bodies.len() - 1
    }

    fn gates_of(&self, holder: usize) -> Option<[usize; 2]> {
        self.gates[self.nesting.room_of[holder]?]
    }

    fn ends_of(&self, scene: &Scene<'_>, homes: &[Option<End>], figures: [usize; 2]) -> [End; 2] {
        let mut ends = [0, 1].map(|end| {
            let is_from_within = scene.ancestors(figures[1 - end]).contains(&figures[end]);
            let gate =
                || self.gates_of(figures[end]).map_or(0, |gates| gates[usize::from((end == 0) != is_from_within)]);
            homes[figures[end]].unwrap_or_else(|| (gate(), None))
        });
        // No line can run within a band, so one between two ports of a gate ends on the other gate.
        let [source, target] = ends.map(|(body, _)| body);
        if source != target && self.bodies[source].level == self.bodies[target].level {
            ends[1].0 = self.opposite(self.bodies[target].level).unwrap_or(source);
        }
        ends
    }

    /// A gate's other gate.
    fn opposite(&self, body: usize) -> Option<usize> {
        let [top, bottom] = self.gates[self.bodies[body].room?]?;
        (body == top || body == bottom).then(|| top + bottom - body)
    }

    /// The innermost frame that has a body between its gates.
    fn frame_around(&self, body: usize) -> Option<usize> {
        let mut frames = self.nesting.outwards(self.bodies[body].room).filter(|&room| self.gates[room].is_some());
        frames.nth(usize::from(self.opposite(self.bodies[body].level).is_some()))
    }

    /// The arrows that are no self-loops, between the bodies that are ranked.
    fn edges(&self) -> Vec<(usize, usize)> {
        let levels = self.ends.iter().map(|ends| ends.map(|(body, _)| self.bodies[body].level));
        levels.filter(|[source, target]| source != target).map(Into::into).collect()
    }

    pub fn turn(&self, source: usize, target: usize) -> Downward {
        let key = |body: usize| (self.order[self.bodies[body].level], self.bodies[body].level);
        let is_reversed = key(source) > key(target);
        let (upper, lower) = if is_reversed { (target, source) } else { (source, target) };
        Downward { upper, lower, is_reversed }
    }

    pub fn downward_edges(&self) -> Vec<Downward> {
        self.edges().into_iter().map(|(source, target)| self.turn(source, target)).collect()
    }

    fn put_in_order(&mut self, scene: &Scene<'_>) {
        let count = self.bodies.len();
        let mut edges = self.edges();
        let (mut is_met, mut is_entered) = (vec![false; count], vec![false; count]);
        for &(source, target) in &edges {
            (is_met[source], is_met[target], is_entered[target]) = (true, true, true);
        }
        let mut members = vec![Vec::new(); self.gates.len()];
        for body in (0..count).filter(|&body| self.bodies[body].level == body) {
            self.frame_around(body).inspect(|&room| members[room].push(body));
        }
        // The flow goes on through a frame that lines meet, and through the frames inside that.
        let is_passed = |room: usize| self.gates[room].is_some_and(|gates| gates.iter().any(|&gate| is_met[gate]));
        for (room, members) in members.iter_mut().enumerate() {
            let Some([top, bottom]) = self.gates[room].filter(|_| self.nesting.outwards(Some(room)).any(is_passed))
            else {
                continue;
            };
            members.sort_by_key(|&member| is_entered[member]);
            edges.extend(members.iter().flat_map(|&member| [(top, member), (member, bottom)]).chain([(top, bottom)]));
        }
        // With room between the numbers for the gates.
        self.order = ranks::flow_order(count, &edges).into_iter().map(|place| place as i64 * 64).collect();
        self.lower_loose_ends(scene, &is_met);
        for (gates, members) in self.gates.iter().zip(&members).rev() {
            let Some([top, bottom]) = *gates else { continue };
            let inside = members.iter().map(|&member| self.order[member]);
            let (first, last) = (inside.clone().min().unwrap_or(0) - 1, inside.max().unwrap_or(0) + 1);
            self.order[top] = if is_met[top] { first.min(self.order[top]) } else { first };
            self.order[bottom] = if is_met[bottom] { last.max(self.order[bottom]) } else { last };
        }
        self.shorten_loops();
        self.brace(&members);
    }

    fn lower_loose_ends(&mut self, scene: &Scene<'_>, is_met: &[bool]) {
        let depths = ranks::depths(self.bodies.len(), &self.downward_edges());
        let is_free = |body: usize| self.bodies[body].level == body && self.bodies[body].figure.is_some();
        let sinks = |body: usize| !is_met[body] && self.bodies[body].figure.is_some_and(|it| scene.figures[it].sinks);
        let (loose, rest): (Vec<_>, Vec<_>) =
            (0..self.bodies.len()).filter(|&it| is_free(it)).partition(|&it| sinks(it));
        for lower in loose {
            let peers = rest.iter().filter(|&&body| self.frame_around(body) == self.frame_around(lower));
            if let Some(&upper) = peers.max_by_key(|&&body| depths[body]) {
                self.order[lower] = self.order[upper] + 1;
                self.braces.push(Downward { upper, lower, is_reversed: false });
            }
        }
    }

    /// A line that closes a loop meets a frame at the nearer gate, so that it need not run through it.
    fn shorten_loops(&mut self) {
        for (arrow, end) in (0..self.ends.len()).flat_map(|arrow| [(arrow, 0), (arrow, 1)]) {
            let mut bodies = self.ends[arrow].map(|(body, _)| body);
            let Some(other) = self.opposite(bodies[end]).filter(|&it| it != self.bodies[bodies[1 - end]].level) else {
                continue;
            };
            let was_reversed = self.turn(bodies[0], bodies[1]).is_reversed;
            bodies[end] = other;
            if was_reversed && self.turn(bodies[0], bodies[1]).is_reversed {
                self.ends[arrow][end].0 = other;
            }
        }
    }

    /// Ties each member to the gates, unless a line to another member does that already.
    fn brace(&mut self, members: &[Vec<usize>]) {
        let pairs = self.gates.iter().flatten().map(|&[upper, lower]| Downward { upper, lower, is_reversed: false });
        self.braces.extend(pairs);
        let mut is_held = vec![[false; 2]; self.bodies.len()];
        for edge in self.downward_edges().iter().chain(&self.braces) {
            for (side, body, other) in [(0, edge.lower, edge.upper), (1, edge.upper, edge.lower)] {
                let frame = self.frame_around(body);
                is_held[body][side] |= self.nesting.outwards(self.bodies[other].room).any(|room| Some(room) == frame);
            }
        }
        for (gates, members) in self.gates.iter().zip(members) {
            let Some([top, bottom]) = *gates else { continue };
            for &member in members {
                let needed =
                    [(top, member), (member, bottom)].into_iter().zip(is_held[member]).filter(|(_, held)| !held);
                self.braces.extend(needed.map(|((upper, lower), _)| Downward { upper, lower, is_reversed: false }));
            }
        }
    }
}

/// A port is on top if the flow comes in through it.
fn is_on_top(scene: &Scene<'_>, port: usize, host: usize) -> bool {
    let mut lines = scene.arrows.iter().filter(|arrow| arrow.ends().contains(&port));
    lines.next().map_or(!scene.figures[port].sinks, |arrow| {
        let other = arrow.source + arrow.target - port;
        (arrow.target == port) != scene.ancestors(other).contains(&host)
    })
}
