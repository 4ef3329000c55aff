//! Lines up figures and lanes in columns, keeping their order in each band.
//!
//! The ranking treats all edges alike, so a loop bends the flow that it goes around. Here the flow
//! runs straight and the loop gives way.

use petgraph::algo::toposort;
use petgraph::graph::DiGraph;
use petgraph::unionfind::UnionFind;

use super::body::Body;
use super::ports::SIDE_REACH;
use super::rooms::Span;
use super::walls::Walls;
use super::{Plan, room_for};

/// Between neighbours in a band.
const SPACING: f64 = 26.0;
const LOOP_WEIGHT: f64 = 0.01;
/// Beside a wall.
const WALL_SPACING: f64 = 20.0;
const MIN_LANE_WIDTH: f64 = 90.0;
/// How hard a room's walls pull at each other, and at the figures between them.
const WALL_WEIGHT: f64 = 0.5;
const CENTRING_WEIGHT: f64 = 0.02;
const RELAXING_ROUNDS: u32 = 200;

/// In the order that they have within a room.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Kind {
    LeftWall,
    Title,
    /// No item, but the place of the swimlanes among them.
    Swimlane,
    Plain,
    RightWall,
}

/// A figure, one lane of a link, or one band's piece of a wall.
pub struct Item {
    pub band: usize,
    pub x: f64,
    /// How far it reaches to the left, and to the right.
    pub reach: [f64; 2],
    pub room: Option<usize>,
    pub kind: Kind,
    pub is_lane_wall: bool,
}

impl Item {
    /// The least distance to its neighbour on the right.
    pub fn distance_to(&self, next: &Self) -> f64 {
        let is_wall = |item: &Self| matches!(item.kind, Kind::LeftWall | Kind::RightWall);
        let spacing = match () {
            () if self.is_lane_wall && next.is_lane_wall => 0.0,
            () if self.kind == Kind::Title || next.kind == Kind::Title => WALL_SPACING / 2.0,
            () if is_wall(self) || is_wall(next) => WALL_SPACING,
            () => SPACING,
        };
        self.reach[1] + spacing + next.reach[0]
    }
}

/// Two items of neighbouring bands that a line joins, the upper one first.
pub type Step = [usize; 2];

/// A line to another column, which would be shorter if the two were closer.
#[derive(Clone)]
struct Pull {
    towards: usize,
    weight: f64,
    is_at_tip: bool,
}

fn weight(pulls: &[Pull]) -> f64 {
    pulls.iter().map(|pull| pull.weight).sum()
}

fn middle(pulls: &[Pull], xs: &[f64]) -> Option<f64> {
    (!pulls.is_empty()).then(|| pulls.iter().map(|pull| pull.weight * xs[pull.towards]).sum::<f64>() / weight(pulls))
}

/// Each item's column, and the least distances between columns.
struct Columns {
    of_item: Vec<usize>,
    /// The left column, the right one and their distance, from left to right.
    distances: Vec<(usize, usize, f64)>,
}

impl Plan {
    pub(super) fn line_up(&mut self) {
        let (mut items, paths) = self.items();
        let walls = self.add_walls(&mut items);
        let pieces = walls.iter().flat_map(|wall| wall.windows(2));
        let mut steps: Vec<Step> = pieces.flat_map(|pair| [0, 1].map(|side| [pair[0][side], pair[1][side]])).collect();
        if !walls.is_empty() {
            let lines = paths.iter().flat_map(|path| path.windows(2)).map(|step| [step[0], step[1]]);
            self.sort_into_rooms(&mut items, &lines.chain(steps.iter().copied()).collect::<Vec<_>>());
            self.adopt(&paths, |item| items[item].x);
        }
        steps.extend(self.straight_steps(&mut items, &paths));
        let width =
            |span: &Span| if span.gates.is_none() { (span.title.width + SPACING).max(MIN_LANE_WIDTH) } else { 0.0 };
        let widths: Vec<_> = walls.iter().zip(&self.spans).map(|(wall, span)| (wall[0], width(span))).collect();
        let Some(columns) = Columns::new(&items, &steps, &widths) else { return };

        let pulls = self.pulls(&columns, &items, &paths, &walls);
        let mut xs: Vec<_> = items.iter().map(|item| item.x).collect();
        columns.relax(&mut xs, &pulls);
        columns.separate(&mut xs);
        columns.settle(&mut xs, |column, xs| middle(&pulls[column], xs));
        // A line that just misses a tip would need a kink to reach it.
        columns.settle(&mut xs, |column, xs| {
            let tips = pulls[column].iter().filter(|pull| pull.is_at_tip).map(|pull| xs[pull.towards]);
            let miss = |x: &f64| (x - xs[column]).abs();
            tips.min_by(|a, b| miss(a).total_cmp(&miss(b))).filter(|x| miss(x) < 2.0 * SIDE_REACH)
        });

        let x = |item: usize| xs[columns.of_item[item]].round();
        self.adopt(&paths, x);
        self.spans.iter_mut().zip(&walls).for_each(|(span, wall)| span.walls = wall[0].map(x));
    }

    fn adopt(&mut self, paths: &[Vec<usize>], x: impl Fn(usize) -> f64) {
        for (index, body) in self.bodies.iter_mut().enumerate() {
            body.frame.centre.x = x(index);
        }
        for (link, path) in self.links.iter_mut().zip(paths) {
            link.lanes = path[1..path.len() - 1].iter().map(|&item| x(item)).collect();
        }
    }

    /// By column.
    fn pulls(&self, columns: &Columns, items: &[Item], paths: &[Vec<usize>], walls: &Walls) -> Vec<Vec<Pull>> {
        let mut pulls = vec![Vec::new(); columns.of_item.len()];
        let mut tie = |pair: [usize; 2], weight, is_at_tip| {
            let [a, b] = pair.map(|item| columns.of_item[item]);
            if a != b {
                pulls[a].push(Pull { towards: b, weight, is_at_tip });
                pulls[b].push(Pull { towards: a, weight, is_at_tip });
            }
        };
        let swimlane =
            |item: usize| self.nesting.outwards(items[item].room).find(|&room| self.spans[room].gates.is_none());
        for (link, path) in self.links.iter().zip(paths) {
            for step in path.windows(2) {
                let is_slack = link.ends.is_reversed || swimlane(step[0]) != swimlane(step[1]);
                let is_at_tip = step.iter().any(|&item| self.bodies.get(item).is_some_and(Body::is_pointed));
                tie([step[0], step[1]], if is_slack { LOOP_WEIGHT } else { 1.0 }, is_at_tip);
            }
        }
        walls.iter().for_each(|wall| tie(wall[0], WALL_WEIGHT, false));
        for (index, body) in self.bodies.iter().enumerate() {
            body.room
                .iter()
                .flat_map(|&room| walls[room][0])
                .for_each(|wall| tie([index, wall], CENTRING_WEIGHT, false));
        }
        pulls
    }

    /// The items, figures first, and for each link the items that it runs through from end to end.
    fn items(&self) -> (Vec<Item>, Vec<Vec<usize>>) {
        let (mut items, mut paths) = (Vec::new(), Vec::new());
        for body in &self.bodies {
            let is_title = body.figure.is_none() && body.above.is_empty() && body.below.is_empty();
            let (kind, reach) = (if is_title { Kind::Title } else { Kind::Plain }, [body.reserved_width() / 2.0; 2]);
            items.push(Item {
                band: body.band,
                x: body.frame.centre.x,
                reach,
                room: body.room,
                kind,
                is_lane_wall: false,
            });
        }
        for link in &self.links {
            let lanes = items.len()..items.len() + link.lanes.len();
            paths.push([link.ends.upper].into_iter().chain(lanes).chain([link.ends.lower]).collect());
            items.extend(link.lanes.iter().enumerate().map(|(lane, &x)| {
                let note = if lane == link.note_lane { room_for(link.note) } else { 0.0 };
                let (band, reach) = (link.first_band + lane, [0.0, note]);
                Item { band, x, reach, room: self.room_of_link(link, band), kind: Kind::Plain, is_lane_wall: false }
            }));
        }
        (items, paths)
    }

    /// The steps that should be vertical, the most important first. Makes room beside them for loops.
    fn straight_steps(&self, items: &mut [Item], paths: &[Vec<usize>]) -> Vec<Step> {
        let inner = paths.iter().flat_map(|path| path[1..path.len() - 1].windows(2));
        let mut steps: Vec<Step> = inner.map(|step| [step[0], step[1]]).collect();
        for (index, body) in self.bodies.iter().enumerate() {
            for face in self.faces(body) {
                let (back, forward): (Vec<_>, Vec<_>) = face.into_iter().partition(|contact| contact.is_reversed);
                let flow = if forward.is_empty() { &back } else { &forward };
                if flow.len() % 2 == 0 {
                    continue;
                }
                let middle = flow[flow.len() / 2];
                let path = &paths[middle.link];
                let lane = if middle.end == 0 { path[1] } else { path[path.len() - 2] };
                steps.push(if middle.end == 0 { [index, lane] } else { [lane, index] });
                for contact in back.iter().filter(|_| !middle.is_reversed) {
                    let reach = &mut items[lane].reach[usize::from(contact.lane > middle.lane)];
                    *reach = reach.max(body.frame.size.width / 2.0 + SIDE_REACH + 8.0 - SPACING);
                }
            }
        }
        steps
    }
}

impl Columns {
    /// Joins the items of each step, unless it crosses an earlier one. `widths` are further least distances.
    fn new(items: &[Item], steps: &[Step], widths: &[([usize; 2], f64)]) -> Option<Self> {
        let mut sorted: Vec<_> = (0..items.len()).collect();
        sorted.sort_by(|&a, &b| items[a].band.cmp(&items[b].band).then(items[a].x.total_cmp(&items[b].x)));
        let mut joined = UnionFind::new(items.len());
        let mut by_band: Vec<Vec<Step>> = vec![Vec::new(); items[*sorted.last()?].band + 1];
        for &[upper, lower] in steps {
            let earlier = &mut by_band[items[upper].band];
            if earlier.iter().all(|&[a, b]| (items[a].x - items[upper].x) * (items[b].x - items[lower].x) > 0.0) {
                earlier.push([upper, lower]);
                joined.union(upper, lower);
            }
        }
        let of_item = joined.into_labeling();

        let neighbours = sorted.windows(2).filter(|pair| items[pair[0]].band == items[pair[1]].band);
        let gaps = neighbours.map(|pair| ([pair[0], pair[1]], items[pair[0]].distance_to(&items[pair[1]])));
        let gaps = gaps.chain(widths.iter().copied()).map(|([left, right], gap)| (of_item[left], of_item[right], gap));
        let order = DiGraph::<(), f64, usize>::from_edges(gaps);
        let mut distances = Vec::new();
        for left in toposort(&order, None).ok()? {
            let mut edges = order.neighbors(left).detach();
            while let Some((edge, right)) = edges.next(&order) {
                distances.push((left.index(), right.index(), order[edge]));
            }
        }
        Some(Self { of_item, distances })
    }

    /// Lets the lines pull and the neighbours push. Every force has its opposite, or the picture would drift.
    fn relax(&self, xs: &mut Vec<f64>, pulls: &[Vec<Pull>]) {
        let masses: Vec<_> = pulls.iter().map(|pulls| weight(pulls).max(LOOP_WEIGHT)).collect();
        for rounds_left in (0..RELAXING_ROUNDS).rev() {
            let pace = 0.8 * f64::from(rounds_left) / f64::from(RELAXING_ROUNDS);
            let pulled = xs.iter().zip(pulls).map(|(&x, pulls)| middle(pulls, xs).map_or(x, |to| x + pace * (to - x)));
            *xs = pulled.collect();
            for &(left, right, distance) in self.distances.iter().chain(self.distances.iter().rev()) {
                let push = (xs[left] + distance - xs[right]).max(0.0) / (masses[left] + masses[right]);
                xs[left] -= push * masses[right];
                xs[right] += push * masses[left];
            }
        }
    }

    /// Pushing right and pushing left each keep the distances, so their mean does too, and is fair.
    fn separate(&self, xs: &mut [f64]) {
        let mut pushed_left = xs.to_vec();
        for &(left, right, distance) in &self.distances {
            xs[right] = xs[right].max(xs[left] + distance);
        }
        for &(left, right, distance) in self.distances.iter().rev() {
            pushed_left[left] = pushed_left[left].min(pushed_left[right] - distance);
        }
        xs.iter_mut().zip(pushed_left).for_each(|(x, other)| *x = x.midpoint(other));
    }

    /// Moves each column towards where it wants to be, as far as its neighbours let it.
    fn settle(&self, xs: &mut [f64], wanted: impl Fn(usize, &[f64]) -> Option<f64>) {
        let mut neighbours = vec![Vec::new(); xs.len()];
        for &(left, right, distance) in &self.distances {
            neighbours[left].push((right, -distance, false));
            neighbours[right].push((left, distance, true));
        }
        for column in (0..xs.len()).chain((0..xs.len()).rev()) {
            let Some(x) = wanted(column, xs) else { continue };
            xs[column] = neighbours[column].iter().fold(x, |x, &(other, offset, is_left)| {
                if is_left { x.max(xs[other] + offset) } else { x.min(xs[other] + offset) }
            });
        }
    }
}
