//! Finds steps that the other threads can neither disturb nor see.
//!
//! Take some threads that wait only on private channels which no other thread knows. Nothing else can
//! touch them until one of them moves. So their steps alone lead to every deadlock, by runs that are no longer; and
//! if they have just one step, the agent is weakly bisimilar to what that step leaves.

use smallvec::SmallVec;

use super::{Code, Name, Options, Supply, Thread};

impl Options<'_> {
    /// Keeps the fewest steps that are found to be persistent, if those are at most `most`. Returns whether
    /// it found such steps.
    pub fn keep_persistent(&mut self, most: usize) -> bool {
        let first_thread = |step: usize| self.offers[self.steps[step].offer].thread;
        // The steps that each thread leads; none for a thread that the environment can reach.
        let mut weights = vec![Some(0); self.threads.len()];
        (0..self.steps.len())
            .for_each(|step| weights[first_thread(step)] = weights[first_thread(step)].map(|count| count + 1));
        for offer in &self.offers {
            if !offer.condition.is_trivial() || offer.action.channel().is_some_and(|channel| !channel.is_private()) {
                weights[offer.thread] = None;
            }
        }
        let mut seeds: SmallVec<[usize; 8]> =
            (0..weights.len()).filter(|&at| weights[at].is_some_and(|count| (1..=most).contains(&count))).collect();
        // A silent prefix needs nobody, so it is the likeliest to stand alone.
        seeds.sort_by_key(|&at| !self.code[&self.threads[at]].uses.is_empty());
        let (mut best, mut bound) = (None, most);
        for seed in seeds {
            if let Some((group, steps)) = self.group(seed, &weights, bound) {
                (best, bound) = (Some(group), steps - 1);
            }
            if bound == 0 {
                break;
            }
        }
        let Some(group) = best else { return false };
        self.steps.retain(|step| group.contains(&self.offers[step.offer].thread));
        true
    }

    /// The threads that know a channel on which the seed waits, and so on, unless they have more than `most` steps.
    fn group(&self, seed: usize, weights: &[Option<usize>], most: usize) -> Option<(SmallVec<[usize; 8]>, usize)> {
        let (mut group, mut channels) = (SmallVec::<[usize; 8]>::from_slice(&[seed]), SmallVec::<[Name; 8]>::new());
        let (mut next, mut steps) = (0, weights[seed].filter(|&steps| steps <= most)?);
        while let Some(&member) = group.get(next) {
            next += 1;
            let offers = &self.offers[self.offers.partition_point(|offer| offer.thread < member)..];
            for channel in
                offers.iter().take_while(|offer| offer.thread == member).filter_map(|offer| offer.action.channel())
            {
                if channels.contains(&channel) {
                    continue;
                }
                channels.push(channel);
                for (at, thread) in self.threads.iter().enumerate() {
                    if thread.names.contains(&channel)
                        && self.code.roles(thread).any(|(name, _)| name == channel)
                        && !group.contains(&at)
                    {
                        steps = Some(steps + weights[at]?).filter(|&steps| steps <= most)?;
                        group.push(at);
                    }
                }
            }
        }
        Some((group, steps))
    }
}

impl Code {
    /// Takes the silent steps that have no alternative, until a prefix would fire again.
    pub fn hasten(&self, mut threads: Vec<Thread>, supply: &mut Supply) -> Vec<Thread> {
        let (mut fired, most) = (SmallVec::<[Thread; 4]>::new(), 16 + 2 * threads.len());
        while fired.len() < most {
            let mut options = Options::of(self, &threads, supply);
            if !options.keep_persistent(1) {
                break;
            }
            let taken = options.take(&options.steps[0], supply);
            if fired.contains(&taken.by.0) {
                break;
            }
            fired.push(taken.by.0);
            threads = taken.target;
        }
        threads
    }
}
