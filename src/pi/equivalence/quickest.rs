//! Looks for a strategy that wins in few rounds. The game's own may wander, and is no use as an explanation then.

use rustc_hash::FxHashMap;

use super::game::{Attack, Game, Key, Pair};

const MAX_ROUNDS: usize = 60;
/// In answers that are looked at, and in new states.
const MAX_WORK: usize = 500_000;
const MAX_NEW_STATES: usize = 50_000;

/// For some pairs: the attack that wins, and a number that falls with each round.
pub type Strategy = FxHashMap<Key, (Attack, usize)>;

struct Search<'a, 'g> {
    game: &'g mut Game<'a>,
    wins: Strategy,
    /// The most rounds that the defender is known to last.
    lasts: FxHashMap<Key, usize>,
    work: usize,
}

pub fn quickest_strategy(game: &mut Game<'_>, start: &Pair) -> Option<Strategy> {
    let limits = game.space.states.limits;
    game.space.states.allow_only(MAX_NEW_STATES);
    let mut search = Search { game, wins: Strategy::default(), lasts: FxHashMap::default(), work: 0 };
    let is_won = (1..=MAX_ROUNDS).map_while(|rounds| search.wins(start, rounds)).any(|wins| wins);
    search.game.space.states.limits = limits;
    is_won.then_some(search.wins)
}

impl Search<'_, '_> {
    /// None if the work runs out.
    fn wins(&mut self, pair: &Pair, rounds: usize) -> Option<bool> {
        let key = self.game.key(pair);
        if self.wins.get(&key).is_some_and(|&(_, needed)| needed <= rounds) {
            return Some(true);
        } else if rounds <= self.lasts.get(&key).copied().unwrap_or(0) || pair[0] == pair[1] {
            return Some(false);
        }
        let ages = pair.iter().flat_map(|agent| &agent.names).map(|name| name.age() + 1);
        let next_age = ages.fold(self.game.space.states.constants, usize::max);
        // Those with no condition first, since only they have a formula.
        let mut attacks = self.game.attacks(pair).ok()?;
        attacks.sort_by_key(|&(_, has_condition)| has_condition);
        'attacks: for (attack, _) in attacks {
            let round = self.game.round(pair, attack, next_age).ok()?;
            // Most attacks fail on the first answer, which is far cheaper than all of them.
            let likeliest = self.game.likeliest_answer(&round).ok()?;
            self.work = Some(self.work + 4).filter(|&work| work < MAX_WORK)?;
            if let Some(answer) = likeliest {
                if !self.wins(&round.pair(answer), rounds - 1)? {
                    continue;
                }
                let answers = self.game.answers(&round).ok()?;
                self.work += answers.len();
                for answer in answers {
                    if !self.wins(&round.pair(answer), rounds - 1)? {
                        continue 'attacks;
                    }
                }
            }
            self.wins
                .entry(key)
                .and_modify(|known| *known = std::cmp::min_by_key(*known, (attack, rounds), |win| win.1))
                .or_insert((attack, rounds));
            return Some(true);
        }
        self.lasts.insert(key, rounds);
        Some(false)
    }
}
