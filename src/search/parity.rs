//! Solves parity games with Zielonka's algorithm.

use super::{EdgeIndex, Limit, Limits};

/// A prover and a refuter move a token. One who cannot move loses. The prover wins an endless play if the
/// least priority that recurs is even.
#[derive(Default)]
pub struct ParityGame {
    priorities: Vec<u32>,
    is_provers: Vec<bool>,
    /// Each as its source and its target, in the order of the sources.
    moves: Vec<(u32, u32)>,
}

impl ParityGame {
    /// Positions are numbered in the order in which they are added. `targets` may name later ones.
    pub fn add(&mut self, is_provers: bool, priority: u32, targets: impl IntoIterator<Item = u32>) {
        let (position, before) = (self.count() as u32, self.moves.len());
        self.moves.extend(targets.into_iter().map(|target| (position, target)));
        let is_stuck = self.moves.len() == before;
        self.moves.extend(is_stuck.then_some((position, position)));
        self.priorities.push(if is_stuck { u32::from(is_provers) } else { priority });
        self.is_provers.push(is_provers);
    }

    pub fn count(&self) -> usize {
        self.priorities.len()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.moves.as_slice()) + 5 * self.count()
    }

    /// Whether the prover wins from position 0, if `unknown` is whether she wins from those not yet added.
    pub fn prover_wins(&self, unknown: bool, limits: Limits) -> Result<bool, Limit> {
        let outside = self.count() as u32;
        let moves: Vec<_> =
            self.moves.iter().map(|&(from, to)| (from, to.min(outside))).chain([(outside, outside)]).collect();
        let size = self.count() + 1;
        let mut solver = Solver {
            priorities: self.priorities.iter().copied().chain([u32::from(!unknown)]).collect(),
            is_provers: self.is_provers.iter().copied().chain([true]).collect(),
            forward: EdgeIndex::new(&moves, size, |&(from, _)| from),
            backward: EdgeIndex::new(&moves, size, |&(_, to)| to),
            moves,
            in_play: vec![true; size],
            exits: vec![0; size],
            prover_wins: vec![false; size],
            limits,
        };
        solver.solve((0..=outside).collect())?;
        Ok(solver.prover_wins[0])
    }
}

struct Solver {
    priorities: Vec<u32>,
    is_provers: Vec<bool>,
    moves: Vec<(u32, u32)>,
    forward: EdgeIndex,
    backward: EdgeIndex,
    in_play: Vec<bool>,
    /// While an attractor grows: a position's moves that do not yet lead into it, or 0 if they are uncounted.
    exits: Vec<usize>,
    prover_wins: Vec<bool>,
    limits: Limits,
}

impl Solver {
    /// `positions` are those in play. It recurses once for each priority.
    fn solve(&mut self, mut positions: Vec<u32>) -> Result<(), Limit> {
        let mut settled = Vec::new();
        while let Some(least) = positions.iter().map(|&at| self.priorities[at as usize]).min() {
            if self.limits.is_late() {
                return Err(Limit::Time);
            }
            let favours_prover = least % 2 == 0;
            let top = positions.iter().copied().filter(|&at| self.priorities[at as usize] == least).collect();
            let attracted = self.take_attractor(favours_prover, top);
            let mut rest: Vec<u32> = positions.iter().copied().filter(|&at| self.in_play[at as usize]).collect();
            self.solve(rest.clone())?;
            self.put_back(&attracted);
            rest.retain(|&at| self.prover_wins[at as usize] != favours_prover);
            if rest.is_empty() {
                break;
            }
            settled.extend(self.take_attractor(!favours_prover, rest));
            positions.retain(|&at| self.in_play[at as usize]);
        }
        self.put_back(&settled);
        Ok(())
    }

    fn put_back(&mut self, positions: &[u32]) {
        positions.iter().for_each(|&at| self.in_play[at as usize] = true);
    }

    /// Takes out of play the positions from which a player can force the token into these, as won by her.
    fn take_attractor(&mut self, prover: bool, mut found: Vec<u32>) -> Vec<u32> {
        const FOUND: usize = usize::MAX;
        found.iter().for_each(|&at| self.exits[at as usize] = FOUND);
        let (mut next, mut counted) = (0, Vec::new());
        while let Some(&target) = found.get(next) {
            next += 1;
            for (from, _) in self.backward.at(target).map(|at| self.moves[at]) {
                let exits = &mut self.exits[from as usize];
                if !self.in_play[from as usize] || *exits == FOUND {
                    continue;
                }
                if *exits == 0 {
                    let in_play = self.forward.at(from).filter(|&at| self.in_play[self.moves[at].1 as usize]);
                    *exits = if self.is_provers[from as usize] == prover { 1 } else { in_play.count() };
                    counted.push(from);
                }
                *exits -= 1;
                if *exits == 0 {
                    *exits = FOUND;
                    found.push(from);
                }
            }
        }
        counted.iter().chain(&found).for_each(|&at| self.exits[at as usize] = 0);
        found.iter().for_each(|&at| (self.in_play[at as usize], self.prover_wins[at as usize]) = (false, prover));
        found
    }
}
