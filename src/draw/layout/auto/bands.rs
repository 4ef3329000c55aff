//! Which stretches of each band are taken.

/// The least distance between things in a band.
const CLEARANCE: f64 = 14.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Owner {
    Body(usize),
    Link(usize),
    /// Of a room: the left one (0) or the right one (1).
    Wall(usize, usize),
}

/// A range of `x`.
#[derive(Clone, Copy, Debug)]
pub struct Stretch {
    pub left: f64,
    pub right: f64,
}

impl Stretch {
    pub fn between(a: f64, b: f64) -> Self {
        Self { left: a.min(b), right: a.max(b) }
    }

    pub fn including(self, x: f64) -> Self {
        Self { left: self.left.min(x), right: self.right.max(x) }
    }

    pub fn contains(self, x: f64) -> bool {
        self.left <= x && x <= self.right
    }

    pub fn is_near(self, other: Self) -> bool {
        self.left < other.right + CLEARANCE && other.left < self.right + CLEARANCE
    }
}

#[derive(Default)]
pub struct Bands(Vec<Vec<(Owner, Stretch)>>);

impl Bands {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Replaces what the owner had in that band.
    pub fn claim(&mut self, band: usize, owner: Owner, stretch: Stretch) {
        if self.0.len() <= band {
            self.0.resize(band + 1, Vec::new());
        }
        self.0[band].retain(|&(other, _)| other != owner);
        self.0[band].push((owner, stretch));
    }

    fn others(&self, band: usize, owner: Owner) -> impl Iterator<Item = Stretch> {
        self.0.get(band).into_iter().flatten().filter(move |(other, _)| *other != owner).map(|&(_, stretch)| stretch)
    }

    pub fn is_free(&self, band: usize, owner: Owner, stretch: Stretch) -> bool {
        !self.others(band, owner).any(|other| other.is_near(stretch))
    }

    /// How far the owner, who is at `x`, could reach to either side.
    pub fn room_around(&self, band: usize, owner: Owner, x: f64) -> Stretch {
        let everything = Stretch { left: f64::MIN, right: f64::MAX };
        self.others(band, owner).fold(everything, |room, other| match other.left < x {
            true => Stretch { left: room.left.max(other.right + CLEARANCE), ..room },
            false => Stretch { right: room.right.min(other.left - CLEARANCE), ..room },
        })
    }
}
