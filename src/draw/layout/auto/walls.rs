//! Orders each band so that what is in a room lies between its walls, with few crossings.

use super::Plan;
use super::columns::{Item, Kind, Step};

const SWEEPS: usize = 8;

/// By room: the items of its left and its right wall, in each band that it spans.
pub type Walls = Vec<Vec<[usize; 2]>>;

impl Plan {
    pub(super) fn add_walls(&self, items: &mut Vec<Item>) -> Walls {
        let mut walls = Walls::new();
        for (room, span) in self.spans.iter().enumerate() {
            let inside = items.iter().filter(|item| self.nesting.outwards(item.room).any(|around| around == room));
            let x = mean(inside.map(|item| item.x)).unwrap_or(0.0);
            let is_lane = span.gates.is_none();
            let pair = |band| {
                [Kind::LeftWall, Kind::RightWall].map(|kind| {
                    items.push(Item { band, x, reach: [0.0; 2], room: Some(room), kind, is_lane_wall: is_lane });
                    items.len() - 1
                })
            };
            walls.push(span.bands.clone().map(pair).collect());
        }
        walls
    }

    /// Leaves the order in the items' `x`. The steps are those of the lines and of the walls.
    pub(super) fn sort_into_rooms(&self, items: &mut [Item], steps: &[Step]) {
        let count = items.iter().map(|item| item.band + 1).max().unwrap_or(0);
        let (mut bands, mut gaps) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        items.iter().enumerate().for_each(|(index, item)| bands[item.band].push(index));
        // By item: its neighbours above, and below.
        let mut neighbours = vec![[Vec::new(), Vec::new()]; items.len()];
        for &[upper, lower] in steps {
            gaps[items[upper].band].push([upper, lower]);
            neighbours[lower][0].push(upper);
            neighbours[upper][1].push(lower);
        }
        let mut places = vec![0.0; items.len()];
        for band in &mut bands {
            let keys: Vec<_> = band.iter().map(|&item| Some(items[item].x)).collect();
            self.sort_band(items, band, &keys, &mut places);
        }
        let mut best = (crossings(&gaps, &places), bands.clone());
        for sweep in 0..SWEEPS {
            for step in 1..count {
                let band = &mut bands[if sweep % 2 == 0 { step } else { count - 1 - step }];
                let key = |&item: &usize| mean(neighbours[item][sweep % 2].iter().map(|&other| places[other]));
                let keys: Vec<_> = band.iter().map(key).collect();
                self.sort_band(items, band, &keys, &mut places);
            }
            let crossings = crossings(&gaps, &places);
            if crossings < best.0 {
                best = (crossings, bands.clone());
            }
        }
        for band in best.1 {
            band.first().inspect(|&&first| items[first].x = 0.0);
            for pair in band.windows(2) {
                // Never level, since `x` also tells the order.
                items[pair[1]].x = items[pair[0]].x + items[pair[0]].distance_to(&items[pair[1]]).max(0.01);
            }
        }
    }

    /// Sorts by the keys within each room. What has no key stays behind its left neighbour.
    fn sort_band(&self, items: &[Item], band: &mut Vec<usize>, keys: &[Option<f64>], places: &mut [f64]) {
        let carry = |last: &mut f64, key: &Option<f64>| {
            *last = key.unwrap_or(*last);
            Some(*last)
        };
        let filled: Vec<_> = keys.iter().scan(-1.0, carry).collect();
        // By room: the keys of its walls, those of its contents, and a last resort. Walls that go on from
        // the band before count first, so that rooms never swap places.
        let mut room_keys = vec![[Vec::new(), Vec::new(), Vec::new()]; self.spans.len()];
        for (at, item) in band.iter().map(|&item| &items[item]).enumerate() {
            match item.room.filter(|_| matches!(item.kind, Kind::LeftWall | Kind::RightWall)) {
                Some(room) => {
                    room_keys[room][0].extend(keys[at]);
                    room_keys[room][2].push(filled[at]);
                }
                None => self.nesting.outwards(item.room).for_each(|room| room_keys[room][1].extend(keys[at])),
            }
        }
        let room_key = |room: usize| match self.spans[room].gates {
            None => (Kind::Swimlane, 0.0, room),
            Some(_) => {
                (Kind::Plain, room_keys[room].iter().find_map(|keys| mean(keys.iter().copied())).unwrap_or(0.0), room)
            }
        };
        let path = |(&item, key): (&usize, f64)| {
            let mut path = vec![(items[item].kind, key, usize::MAX)];
            path.extend(self.nesting.outwards(items[item].room).map(room_key));
            path.reverse();
            (path, item)
        };
        let mut paths: Vec<_> = band.iter().zip(filled).map(path).collect();
        paths.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(std::cmp::Ordering::Equal));
        *band = paths.into_iter().map(|(_, item)| item).collect();
        band.iter().enumerate().for_each(|(place, &item)| places[item] = place as f64);
    }
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

fn crossings(gaps: &[Vec<Step>], places: &[f64]) -> usize {
    let cross = |[a, b]: Step, [c, d]: Step| (places[a] - places[c]) * (places[b] - places[d]) < 0.0;
    let in_gap = |steps: &Vec<Step>| -> usize {
        (0..steps.len()).map(|at| steps[..at].iter().filter(|&&other| cross(steps[at], other)).count()).sum()
    };
    gaps.iter().map(in_gap).sum()
}
