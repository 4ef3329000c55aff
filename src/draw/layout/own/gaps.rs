//! Finds places for the figures that the editor's diagram lacks, and for ports.

use super::Sheet;
use super::boxes::fitted;
use crate::draw::geometry::{Point, Rect, Size, cheapest, point};
use crate::draw::layout::HEADER_PADDING;
use crate::draw::outline::{self, PORT_SIZE};
use crate::graph::Shape;

/// Around a figure that we place: room for an arrow.
const CLEARANCE: f64 = 20.0;
const SEARCH_STEP: f64 = 12.0;
const SEARCH_STEPS: i32 = 25;
const NUDGE: f64 = 12.0;
const FRAME_PADDING: f64 = 16.0;

impl Sheet<'_> {
    /// False if a frame that had no place would take in figures that are not its own.
    pub(super) fn fill_gaps(&mut self) -> bool {
        let figures = &self.scene.figures;
        let mut missing: Vec<_> =
            (0..figures.len()).filter(|&at| self.frames[at].is_none() && figures[at].host.is_none()).collect();
        let mut holders: Vec<_> = missing.extract_if(.., |&mut at| figures[at].is_holder).collect();
        while !missing.is_empty() {
            let next = missing.iter().position(|&figure| self.neighbours(figure).iter().any(|side| !side.is_empty()));
            self.place_near_neighbours(missing.remove(next.unwrap_or(0)));
        }
        // An editor's frame around a whole diagram is often far too large, or cuts through it.
        holders.extend((0..figures.len()).filter(|&at| figures[at].is_holder && figures[at].shape == Shape::Frame));
        holders.sort_by_cached_key(|&holder| std::cmp::Reverse(self.scene.ancestors(holder).len()));
        let ports: Vec<_> = (0..figures.len()).filter_map(|port| Some((port, figures[port].host?))).collect();
        let (on_frames, on_solids): (Vec<_>, Vec<_>) =
            ports.into_iter().partition(|&(_, host)| figures[host].is_holder);
        self.place_ports(on_solids);
        let is_truthful = holders.into_iter().all(|holder| self.enclose(holder));
        self.place_ports(on_frames);
        is_truthful
    }

    /// Moves small shapes by a few pixels where that makes a line level or upright. Ours are not quite the
    /// size of the editor's, which shifts their middles.
    pub(super) fn straighten(&mut self) {
        let scene = self.scene;
        // By figure and axis.
        let mut is_settled = vec![[false; 2]; scene.figures.len()];
        let straight = scene.arrows.iter().filter(|arrow| arrow.bends.is_empty());
        let pairs: Vec<_> = straight.flat_map(|arrow| [[arrow.target, arrow.source], arrow.ends()]).collect();
        for reach in [0.5, NUDGE] {
            for (&[own, other], axis) in pairs.iter().flat_map(|pair| [(pair, 0), (pair, 1)]) {
                let turn = |frame: Rect| if axis == 0 { frame } else { frame.transposed() };
                let frame = |figure: usize| self.frames[figure].map(turn);
                let (Some(mut moved), Some(goal)) = (frame(own), frame(other)) else { continue };
                let wanted = outline::core(scene.figures[other].shape, goal).nearest(moved.centre).x;
                let is_host = scene.figures.iter().any(|figure| figure.host == Some(own));
                if is_settled[own][axis]
                    || is_host
                    || !outline::has_tips(scene.figures[own].shape)
                    || (wanted - moved.centre.x).abs() > reach
                {
                    continue;
                }
                // A port only slides along its side.
                let slides = |host: Rect| {
                    [wanted, moved.centre.x].iter().all(|x| (x - host.centre.x).abs() < host.size.width / 2.0 - 8.0)
                };
                let may_move = scene.figures[own].host.and_then(frame).is_none_or(slides);
                moved.centre.x = wanted;
                if may_move && self.solids().all(|(it, solid)| it == own || solid.overlap(turn(moved)) < 1.0) {
                    self.frames[own] = Some(turn(moved));
                    (is_settled[own][axis], is_settled[other][axis]) = (true, true);
                }
            }
        }
    }

    /// Where a figure's lines come from, and where they go.
    fn neighbours(&self, figure: usize) -> [Vec<Rect>; 2] {
        [0, 1].map(|far| {
            let lines =
                self.scene.arrows.iter().filter(|arrow| {
                    arrow.ends()[1 - far] == figure || self.scene.anchor(arrow.ends()[1 - far]) == figure
                });
            let ends = lines.filter_map(|arrow| {
                let bend = if far == 0 { arrow.bends.last() } else { arrow.bends.first() };
                let bend = bend.map(|bend| Rect::new(bend.x * self.scale, bend.y * self.scale, 0.0, 0.0));
                let other = arrow.ends()[far];
                bend.or(self.frames[other]).or_else(|| self.given_port(other)).or(self.frames[self.scene.anchor(other)])
            });
            ends.collect()
        })
    }

    /// None for a port in the very corner of its host, where an editor has those that it places itself.
    fn given_port(&self, port: usize) -> Option<Rect> {
        let figure = &self.scene.figures[port];
        let (own, host) = (figure.bounds?, self.scene.figures[figure.host?].bounds?);
        let [left, top, width, height] = (own[..2] != host[..2]).then_some(own)?.map(|length| length * self.scale);
        let [width, height] = [width, height].map(|length| if length > 0.0 { length } else { PORT_SIZE });
        Some(Rect::new(left, top, width, height))
    }

    fn place_near_neighbours(&mut self, index: usize) {
        let figure = &self.scene.figures[index];
        let text = fitted(figure, None, None);
        let size = outline::natural_size(figure, &text);
        let centres = |frames: &[Rect]| frames.iter().map(|frame| frame.centre).collect::<Vec<_>>();
        let [before, after] = self.neighbours(index);
        let all = centres(&[&before[..], &after].concat());
        // Where several lines become one, the figure belongs next to the end of that one.
        let wanted = match (&before[..], &after[..]) {
            ([_, _, ..], [only]) | ([only], [_, _, ..] | []) | ([], [only]) => {
                let flow =
                    if after.len() == 1 { before.first().map_or(-1.0, |it| it.centre.y - only.centre.y) } else { 1.0 };
                let sideways = before
                    .first()
                    .filter(|it| after.len() == 1 && (it.centre.y - only.centre.y).abs() < only.size.height);
                let reach = |own: f64, other: f64| own.midpoint(other) + CLEARANCE + 4.0;
                Some(only.centre.moved(match sideways {
                    Some(it) => point(reach(size.width, only.size.width).copysign(it.centre.x - only.centre.x), 0.0),
                    None => point(0.0, reach(size.height, only.size.height).copysign(flow)),
                }))
            }
            _ => Point::mean(&all),
        };
        let homes: Vec<_> = self.scene.ancestors(index).into_iter().filter_map(|holder| self.frames[holder]).collect();
        let hull = Rect::hull(
            self.solids().filter(|&(at, _)| self.scene.figures[at].bounds.is_some()).map(|(_, frame)| frame),
        );
        let bends = self.scene.arrows.iter().flat_map(|arrow| &arrow.bends).map(|bend| bend.y * self.scale);
        let under = point(hull.centre.x, bends.fold(hull.bottom(), f64::max) + size.height / 2.0 + 2.0 * CLEARANCE);
        let wanted = wanted.or(homes.first().map(|home| home.centre)).unwrap_or(under);

        let reach = Rect { centre: wanted, size }.grown(SEARCH_STEP * f64::from(SEARCH_STEPS) + CLEARANCE);
        let near: Vec<_> = self.solids().map(|(_, frame)| frame).filter(|frame| frame.overlap(reach) > 0.0).collect();
        let steps = || (-SEARCH_STEPS..=SEARCH_STEPS).map(|step| f64::from(step) * SEARCH_STEP);
        let spots = steps().flat_map(|x| steps().map(move |y| Rect { centre: wanted.moved(point(x, y)), size }));
        let cost = |spot: &Rect| {
            let crowding: f64 =
                near.iter().map(|other| other.overlap(spot.grown(CLEARANCE)) + 10.0 * other.overlap(*spot)).sum();
            let outside: f64 = homes.iter().map(|home| spot.area() - home.grown(-4.0).overlap(*spot)).sum();
            spot.centre.distance(wanted) + crowding + outside
        };
        self.frames[index] = cheapest(spots, cost).map(|(spot, _)| spot);
        self.texts[index] = Some(text);
    }

    /// Draws a holder around its members. False if others fall inside too.
    fn enclose(&mut self, holder: usize) -> bool {
        let is_member = |figure: usize| self.scene.ancestors(figure).contains(&holder);
        let members: Vec<_> =
            (0..self.frames.len()).filter(|&it| is_member(it)).filter_map(|it| self.frames[it]).collect();
        let title = self.scene.figures[holder].note.size();
        let all = Rect::hull(self.frames.iter().flatten().copied());
        let aside = Rect::new(all.right() + 2.0 * FRAME_PADDING, all.top(), 0.0, all.size.height);
        let frame = frame_around(if members.is_empty() { aside } else { Rect::hull(members) }, title);
        self.frames[holder] = Some(frame);
        self.scene.figures[holder].shape == Shape::Frame
            || !self.solids().any(|(figure, other)| {
                frame.contains(other.centre) && self.scene.anchor(figure) != holder && !is_member(figure)
            })
    }

    /// On the border: where the editor has it, or else facing the other end of its line.
    fn place_ports(&mut self, mut ports: Vec<(usize, usize)>) {
        ports.sort_by_key(|&(port, _)| self.given_port(port).is_none());
        for (port, host) in ports {
            let Some(frame) = self.frames[host] else { continue };
            let is_frame = self.scene.figures[host].is_holder;
            let ends = self.neighbours(port).concat();
            let far = ends
                .iter()
                .map(|end| end.centre)
                .find(|&end| !frame.contains(end))
                .or(ends.first().map(|end| end.centre));
            // In a corner, since lines meet the middle of a side.
            let resting = frame.grown(-1.0).corners()[usize::from(self.scene.figures[port].sinks)];
            let given = self.given_port(port).map(|given| given.centre);
            let wanted = given.or(far).unwrap_or(resting);
            let track = frame.grown(if is_frame { 0.0 } else { PORT_SIZE / 2.0 });
            let inner = frame.grown(-(PORT_SIZE + 2.0).min(frame.size.width.min(frame.size.height) / 2.0));
            let shifts = (0..12).flat_map(|step| [step, -step]).map(|step| f64::from(step) * (PORT_SIZE + 3.0));
            let spots = shifts.flat_map(|shift| {
                let Point { x, y } = inner.nearest(inner.nearest(wanted).moved(point(shift, shift)));
                [point(x, track.top()), point(x, track.bottom()), point(track.left(), y), point(track.right(), y)]
            });
            let size = Size { width: PORT_SIZE, height: PORT_SIZE };
            let near: Vec<_> =
                self.solids().filter(|&(it, other)| it != host && other.overlap(track.grown(20.0)) > 0.0).collect();
            let margin = if given.is_some() { 0.5 } else { 3.0 };
            let cost = |spot: &Rect| {
                spot.centre.distance(wanted)
                    + 5.0 * near.iter().map(|(_, it)| it.overlap(spot.grown(margin))).sum::<f64>()
            };
            self.frames[port] = cheapest(spots.map(|centre| Rect { centre, size }), cost).map(|(spot, _)| spot);
        }
    }
}

/// With room for a title on top.
pub fn frame_around(contents: Rect, title: Size) -> Rect {
    let (around, headroom) = (contents.grown(FRAME_PADDING), title.height + HEADER_PADDING);
    let width = around.size.width.max(title.width + 2.0 * FRAME_PADDING);
    Rect::new(around.left(), around.top() - headroom, width, around.size.height + headroom)
}
