//! What send and accept actions send and wait for.

use rustc_hash::{FxHashMap, FxHashSet};

use super::project::{Located, Project};
use crate::formats::activity::NodeKind;

/// Gives each signal one key: its name, and its id too if another signal has that name.
#[derive(Default)]
pub(super) struct Signals {
    by_name: FxHashMap<String, (usize, usize)>,
}

impl Signals {
    /// Empty if the action names no signal.
    pub fn sent<'a>(&mut self, project: &mut Project<'a>, action: Located<'a>) -> String {
        match action.element.child("request") {
            Some(pin) => self.named_by(project, action.beside(pin), "type").0,
            None => self.named_by(project, action, "signal").0,
        }
    }

    /// `Accept` or `Timer`, and the signals. An empty one is an event from outside.
    pub fn accepted<'a>(&mut self, project: &mut Project<'a>, action: Located<'a>) -> (NodeKind<'static>, Vec<String>) {
        let owned = action.element.children().filter(|child| child.tag() == "trigger" && child.link().is_none());
        let mut triggers: Vec<_> = owned.map(|trigger| Some(action.beside(trigger))).collect();
        triggers.extend(action.element.references("trigger").map(|it| project.resolve(action.part, it).ok().flatten()));

        let (mut signals, mut only_time) = (Vec::new(), !triggers.is_empty());
        for trigger in triggers {
            let event = trigger.and_then(|trigger| project.follow(trigger, "event").ok().flatten());
            only_time &= event.is_some_and(|event| event.element.uml_type() == Some("TimeEvent"));
            let (key, signal) = event.map(|event| self.named_by(project, event, "signal")).unwrap_or_default();
            signals.push(key);
            signals.extend(signal.map(|signal| self.specialisations(project, signal)).unwrap_or_default());
        }
        let mut seen = FxHashSet::default();
        signals.retain(|key| seen.insert(key.clone()));
        (if only_time { NodeKind::Timer } else { NodeKind::Accept }, signals)
    }

    /// A signal that cannot be found is known by its id, which still pairs its sends with its accepts.
    fn named_by<'a>(
        &mut self,
        project: &mut Project<'a>,
        owner: Located<'a>,
        feature: &str,
    ) -> (String, Option<Located<'a>>) {
        match project.follow(owner, feature).ok().flatten() {
            Some(signal) => (self.key(project, signal), Some(signal)),
            None => {
                (owner.element.reference(feature).and_then(|it| it.rsplit('#').next()).unwrap_or("").to_owned(), None)
            }
        }
    }

    /// Whoever waits for a signal also takes its special kinds.
    fn specialisations<'a>(&mut self, project: &mut Project<'a>, signal: Located<'a>) -> Vec<String> {
        let (mut keys, mut open, mut seen) = (Vec::new(), vec![signal], FxHashSet::default());
        while let Some(general) = open.pop() {
            for special in project.referrers(general, "general").to_vec() {
                let special = signal.beside(special.parent());
                if seen.insert(special.key()) {
                    keys.push(self.key(project, special));
                    open.push(special);
                }
            }
        }
        keys
    }

    fn key(&mut self, project: &Project<'_>, signal: Located<'_>) -> String {
        let name = project.parts[signal.part].dialect.decoded(signal.element.name()).into_owned();
        let id = signal.element.origin().id;
        if name.is_empty() {
            id.to_string()
        } else if *self.by_name.entry(name.clone()).or_insert(signal.key()) == signal.key() {
            name
        } else {
            format!("{name} ({id})")
        }
    }
}
