//! Finds a run in which a variable leaves its values.

use super::{Analysis, Effect, Labelled, Options, Place, TransitionId, Watch, analyse, arcs};

impl<T> Labelled<T> {
    /// The run ends with the transition that overflows. Those give up, so without a run the analysis has either
    /// ruled them out or left its questions open.
    pub fn overflow(&self, analysis: &Analysis, options: &Options<'_>) -> Option<Vec<TransitionId>> {
        let may_fire = |id: usize| analysis.fired.as_ref().is_none_or(|fired| fired[id]);
        let overflows = |id: usize| matches!(self.effects[id], Effect::Overflows(_));
        if self.net.is_timed() {
            let is_overflow =
                |run: &&Vec<TransitionId>| !self.effects.is_empty() && overflows(run[run.len() - 1] as usize);
            return analysis.given_up.iter().find(is_overflow).cloned();
        }
        let suspects: Vec<usize> = (0..self.effects.len()).filter(|&id| overflows(id) && may_fire(id)).collect();
        let has_fault = !analysis.deadlocks.is_empty() || !analysis.livelocks.is_empty();
        if suspects.is_empty() || options.first && has_fault {
            return None;
        }
        // The search for pile-ups finds a run to any transition that puts two tokens on the only watched place.
        let mut net = super::Net { deadline: None, ..self.net.clone() };
        net.places.iter_mut().for_each(|place| place.watch = Watch::No);
        let alarm = net.places.len() as u32;
        net.places.push(Place { watch: Watch::Yes, ..Place::default() });
        for &id in &suspects {
            let transition = &mut net.transitions[id];
            (transition.ends, transition.gives_up, transition.outputs) = (false, false, arcs([alarm, alarm]));
        }
        let found = analyse(&net, &Options { first: true, strict: true, reduce: true, ..*options });
        let mut run = found.pile_ups.into_iter().next()?.run;
        run.truncate(run.iter().position(|&id| overflows(id as usize))? + 1);
        Some(run)
    }
}
