//! Turns containment, in which groups may overlap, into a tree that can be laid out.
//!
//! Lanes go outermost, and a frame that straddles them is cut into a piece for each. A frame that lines
//! meet stays whole, so its members follow it into its lane; their labels then name their own.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::scene::{NAME_WIDTH, Scene, holds_text};
use super::text::{NAME, Paragraph};
use crate::graph::Shape;

/// A holder, or one piece of it.
#[derive(Clone, Copy)]
pub struct Room {
    pub figure: usize,
    pub parent: Option<usize>,
    /// It runs the whole height of its parent, beside the other lanes there.
    pub is_lane: bool,
}

pub struct Nesting {
    /// A parent comes before its children.
    pub rooms: Vec<Room>,
    /// By figure: the room that it lies in. A holder has one of its own.
    pub room_of: Vec<Option<usize>>,
    /// By figure: the lanes that it belongs to and is not drawn in.
    strays: Vec<Vec<usize>>,
}

impl Nesting {
    pub fn of(scene: &Scene<'_>) -> Self {
        let count = scene.figures.len();
        let mut nesting = Self { rooms: Vec::new(), room_of: vec![None; count], strays: vec![Vec::new(); count] };
        let groups = Groups::of(scene);
        let mut known = FxHashMap::default();
        // Lanes first, so that they keep the model's order. A frame that may be cut is placed by its members.
        let mut order: Vec<_> = (0..count).collect();
        order.sort_by_key(|&it| match scene.figures[it].is_holder {
            true if groups.is_lane(it) => (0, 0),
            true if groups.is_whole[it] => (1, groups.ancestors[it].len()),
            false => (2, 0),
            true => (3, groups.sizes[it]),
        });
        for index in order {
            let is_holder = scene.figures[index].is_holder;
            if is_holder && !groups.is_whole[index] && nesting.room_of[index].is_some() {
                continue;
            }
            let chain = groups.chain(scene.anchor(index));
            let is_stray = |&lane: &usize| groups.is_lane(lane) && !chain.contains(&lane);
            nesting.strays[index] = scene.figures[index].containers.iter().copied().filter(is_stray).collect();
            let mut parent = None;
            for figure in chain.into_iter().chain(is_holder.then_some(index)) {
                let room = *known.entry((parent, figure)).or_insert(nesting.rooms.len());
                if room == nesting.rooms.len() {
                    nesting.rooms.push(Room { figure, parent, is_lane: groups.is_lane(figure) });
                    nesting.room_of[figure].get_or_insert(room);
                }
                parent = Some(room);
            }
            nesting.room_of[index] = parent;
        }
        nesting
    }

    /// A room and those around it, from the inside out.
    pub fn outwards(&self, room: Option<usize>) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(room, |&room| self.rooms[room].parent)
    }

    /// The text inside a figure, under the names of the lanes that it could not be put in.
    pub fn text(&self, scene: &Scene<'_>, index: usize) -> Paragraph {
        let figure = &scene.figures[index];
        if self.strays[index].is_empty() || figure.inside.lines.is_empty() {
            return figure.inside.clone();
        }
        let lanes: Vec<_> = self.strays[index].iter().map(|&lane| scene.figures[lane].label.as_str()).collect();
        NAME.wrap(&format!("({})\n{}", lanes.join(", "), figure.label), NAME_WIDTH)
    }
}

/// Each list is by figure.
struct Groups<'a> {
    scene: &'a Scene<'a>,
    ancestors: Vec<Vec<usize>>,
    /// How many figures lie inside it.
    sizes: Vec<usize>,
    /// It must be drawn in one piece.
    is_whole: Vec<bool>,
    /// The innermost lane that it is drawn in.
    lanes: Vec<Option<usize>>,
}

impl<'a> Groups<'a> {
    fn of(scene: &'a Scene<'a>) -> Self {
        let count = scene.figures.len();
        let is_frame = |figure: usize| scene.figures[figure].shape == Shape::Frame;
        let mut ancestors: Vec<_> = (0..count).map(|figure| scene.ancestors(figure)).collect();
        // A group whose members are all in one frame is in there too, even if the model does not say so.
        let outermost = |own: &[usize]| own.iter().copied().find(|&it| is_frame(it) && ancestors[it].is_empty());
        let mut homes = vec![None; count];
        for (_, own) in ancestors.iter().enumerate().filter(|&(figure, _)| !scene.figures[figure].is_holder) {
            let frame = outermost(own);
            for &group in own.iter().filter(|&&group| !is_frame(group) && outermost(&ancestors[group]).is_none()) {
                homes[group] = Some(frame.filter(|_| homes[group].is_none_or(|earlier| earlier == frame)));
            }
        }
        ancestors.iter_mut().zip(homes).for_each(|(own, home)| own.extend(home.flatten()));
        let mut sizes = vec![0; count];
        ancestors.iter().flatten().for_each(|&holder| sizes[holder] += 1);
        let mut is_whole: Vec<_> = (0..count).map(is_frame).collect();
        let met =
            scene.arrows.iter().flat_map(|arrow| arrow.ends()).chain(scene.figures.iter().filter_map(|it| it.host));
        met.for_each(|figure| is_whole[figure] = true);
        let mut groups = Self { scene, ancestors, sizes, is_whole, lanes: Vec::new() };
        groups.lanes = (0..count).map(|figure| groups.innermost(figure, |it| groups.is_lane(it))).collect();
        groups.lend_lanes();
        groups
    }

    fn is_lane(&self, figure: usize) -> bool {
        self.scene.figures[figure].shape == Shape::Lane && !self.is_whole[figure]
    }

    fn innermost(&self, figure: usize, is_wanted: impl Fn(usize) -> bool) -> Option<usize> {
        let wanted = self.ancestors[figure].iter().copied().filter(|&it| is_wanted(it));
        wanted.min_by_key(|&it| Reverse(self.ancestors[it].len()))
    }

    /// A frame in no lane takes that of a member, and a small shape that of a neighbour.
    fn lend_lanes(&mut self) {
        let scene = self.scene;
        let mut loans = Vec::new();
        for (member, ancestors) in self.ancestors.iter().enumerate() {
            loans.extend(ancestors.iter().filter(|&&it| self.is_whole[it]).map(|&frame| [member, frame]));
        }
        let ends = scene.arrows.iter().map(|arrow| arrow.ends().map(|end| scene.anchor(end)));
        let neighbours = ends.clone().chain(ends.map(|[source, target]| [target, source]));
        loans.extend(neighbours.filter(|&[_, borrower]| !holds_text(scene.figures[borrower].shape)));
        // A few rounds reach along a row of small shapes.
        for &[lender, borrower] in std::iter::repeat_n(&loans, 4).flatten() {
            if let (Some(lane), None) = (self.lanes[lender], self.lanes[borrower])
                && self.ancestors[lane].iter().all(|it| self.is_lane(*it) || self.ancestors[borrower].contains(it))
            {
                self.lanes[borrower] = Some(lane);
            }
        }
    }

    /// The holders that a figure is drawn in, from the outside in.
    fn chain(&self, figure: usize) -> Vec<usize> {
        let whole = self.innermost(figure, |it| self.is_whole[it]);
        let mut chain = whole.map(|whole| [self.chain(whole), vec![whole]].concat()).unwrap_or_default();
        let lane = self.lanes[figure].filter(|&lane| whole.is_none_or(|whole| self.ancestors[lane].contains(&whole)));
        let lanes: Vec<_> = lane.iter().flat_map(|lane| self.ancestors[*lane].iter().chain([lane])).copied().collect();
        let frames = self.ancestors[figure].iter().filter(|&&it| !self.is_lane(it) && !lanes.contains(&it));
        let mut rest: Vec<_> = lanes.iter().chain(frames).copied().filter(|it| !chain.contains(it)).collect();
        rest.sort_by_key(|it| (!lanes.contains(it), Reverse(self.sizes[*it]), *it));
        chain.extend(rest);
        chain
    }
}
