//! The transition rules of the pi-calculus, in their symbolic form: a move says which free names must be
//! the same for it to happen.

use super::{Code, Condition, Kind, Name, Names, Nature, PointId, Supply, Thread};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    Silent,
    Input(Name),
    Output(Name),
}

/// The condition is already applied to the rest. Names that are received or extruded are new.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    pub condition: Condition,
    pub action: Action,
    pub objects: Names,
}

pub struct Move {
    pub label: Label,
    pub target: Vec<Thread>,
    /// The prefix that fires and, if two talk, the receiver's. The first is then the sender's.
    pub by: (Thread, Option<PointId>),
    /// Each private name that it sends out, with the free one that it becomes.
    pub extruded: Condition,
}

/// A prefix that a thread could fire.
pub(super) struct Offer {
    pub thread: usize,
    pub condition: Condition,
    pub action: Action,
    prefix: Thread,
    /// The prefix has fired already, with this one, inside the thread's sum.
    partner: Option<PointId>,
    /// What else there is in the same summand.
    beside: Vec<Thread>,
}

/// An offer, or an output and the input that it meets.
pub struct Step {
    pub(super) offer: usize,
    pub(super) partner: Option<usize>,
    pub condition: Condition,
}

/// What some threads can do next.
pub struct Options<'a> {
    pub(super) code: &'a Code,
    pub(super) threads: &'a [Thread],
    /// In the order of their threads.
    pub(super) offers: Vec<Offer>,
    pub steps: Vec<Step>,
}

impl Label {
    /// `rename` must keep apart the names that the condition leaves apart.
    pub fn renamed(&self, rename: impl Fn(Name) -> Name) -> Self {
        let pairs = self.condition.0.iter().map(|&(one, other)| (rename(one), rename(other)));
        let condition = Condition::default().and(pairs).expect("a renaming keeps generations in order");
        let rename = |name| condition.apply(rename(name));
        Self {
            action: self.action.renamed(rename),
            objects: self.objects.iter().map(|&name| rename(name)).collect(),
            condition,
        }
    }
}

impl Action {
    pub fn channel(self) -> Option<Name> {
        match self {
            Self::Silent => None,
            Self::Input(channel) | Self::Output(channel) => Some(channel),
        }
    }

    pub fn renamed(self, rename: impl Fn(Name) -> Name) -> Self {
        match self {
            Self::Silent => self,
            Self::Input(channel) => Self::Input(rename(channel)),
            Self::Output(channel) => Self::Output(rename(channel)),
        }
    }
}

impl Code {
    /// The actions that a thread is ready for, whether or not anyone takes them up.
    pub fn actions(&self, thread: &Thread, supply: &mut Supply) -> Vec<Action> {
        let mut offers = Vec::new();
        self.add_offers(thread, 0, &Condition::default(), supply, &mut offers);
        offers.into_iter().map(|offer| offer.action).collect()
    }

    fn add_offers(
        &self,
        thread: &Thread,
        at: usize,
        condition: &Condition,
        supply: &mut Supply,
        offers: &mut Vec<Offer>,
    ) {
        let point = &self[thread];
        let used = |at: usize| thread.name(point.uses[at], &[]);
        let action = match point.kind {
            Kind::Silent => Action::Silent,
            Kind::Input => Action::Input(used(0)),
            Kind::Output => Action::Output(used(0)),
            Kind::Match | Kind::Sum | Kind::Agent => {
                let Some(condition) = condition.clone().and((point.kind == Kind::Match).then(|| (used(0), used(1))))
                else {
                    return;
                };
                for body in &point.bodies {
                    let locals = body.locals(&[], supply);
                    if body.parts.len() == 1 {
                        thread
                            .parts(body, &locals)
                            .for_each(|part| self.add_offers(&part, at, &condition, supply, offers));
                    } else {
                        let parts: Vec<Thread> = thread.parts(body, &locals).collect();
                        Options::within(self, &parts, &condition, supply).add_as_offers(at, supply, offers);
                    }
                }
                return;
            }
        };
        let (prefix, condition) = (thread.clone(), condition.clone());
        offers.push(Offer { thread: at, condition, action, prefix, partner: None, beside: Vec::new() });
    }
}

impl<'a> Options<'a> {
    pub fn of(code: &'a Code, threads: &'a [Thread], supply: &mut Supply) -> Self {
        let mut this = Self::within(code, threads, &Condition::default(), supply);
        this.add_single_steps(|offer| !offer.action.channel().is_some_and(Name::is_private));
        this
    }

    /// Has only the steps in which two threads talk.
    fn within(code: &'a Code, threads: &'a [Thread], condition: &Condition, supply: &mut Supply) -> Self {
        let mut this = Self { code, threads, offers: Vec::with_capacity(2 * threads.len()), steps: Vec::new() };
        for (at, thread) in threads.iter().enumerate().filter(|(_, thread)| !thread.is_spent) {
            code.add_offers(thread, at, condition, supply, &mut this.offers);
        }
        // Free channels may turn out to be the same, so they are all filed together.
        let filed = |channel: Name| Some(channel).filter(|channel| channel.is_private());
        let mut inputs = Vec::with_capacity(this.offers.len());
        for (offer, at) in this.offers.iter().zip(0..) {
            if let Action::Input(channel) = offer.action
                && !(this.is_copy(offer.thread) && this.is_copy(offer.thread - 1))
            {
                inputs.push((filed(channel), at, channel));
            }
        }
        inputs.sort_unstable();
        for (output, offer) in this.offers.iter().zip(0..) {
            let (Action::Output(channel), false) = (output.action, this.is_copy(output.thread)) else { continue };
            let from = inputs.partition_point(|&(other, ..)| other < filed(channel));
            for &(_, partner, other) in inputs[from..].iter().take_while(|(other, ..)| *other == filed(channel)) {
                let input: &Offer = &this.offers[partner];
                if channel.may_equal(other)
                    && input.thread != output.thread
                    && (!this.is_copy(input.thread) || input.thread == output.thread + 1)
                    && code[&input.prefix].binds.len() + 1 == code[&output.prefix].uses.len()
                    && let Some(condition) =
                        output.condition.clone().and(input.condition.0.iter().copied().chain([(channel, other)]))
                {
                    this.steps.push(Step { offer, partner: Some(partner), condition });
                }
            }
        }
        this
    }

    pub(super) fn is_copy(&self, thread: usize) -> bool {
        thread > 0 && self.threads[thread] == self.threads[thread - 1]
    }

    fn add_single_steps(&mut self, is_wanted: impl Fn(&Offer) -> bool) {
        for (at, offer) in self.offers.iter().enumerate() {
            if is_wanted(offer) && !self.is_copy(offer.thread) {
                self.steps.push(Step { offer: at, partner: None, condition: offer.condition.clone() });
            }
        }
    }

    /// These threads are a summand of the one at `thread`.
    fn add_as_offers(mut self, thread: usize, supply: &mut Supply, offers: &mut Vec<Offer>) {
        self.add_single_steps(|_| true);
        for step in &self.steps {
            let (offer, condition) = (&self.offers[step.offer], step.condition.clone());
            let (action, partner, beside) = match step.partner {
                Some(input) => (
                    Action::Silent,
                    Some(self.offers[input].prefix.point),
                    self.after(step, Some(&self.sent(offer)), supply),
                ),
                None => (offer.action, offer.partner, self.after(step, None, supply)),
            };
            offers.push(Offer { thread, condition, action, prefix: offer.prefix.clone(), partner, beside });
        }
    }

    pub fn prefix(&self, step: &Step) -> &Thread {
        &self.offers[step.offer].prefix
    }

    fn sent(&self, output: &Offer) -> Names {
        self.code[&output.prefix].uses[1..].iter().map(|&slot| output.prefix.name(slot, &[])).collect()
    }

    /// The threads after a step. Without the names that it passes, its continuation is left out.
    fn after(&self, step: &Step, objects: Option<&[Name]>, supply: &mut Supply) -> Vec<Thread> {
        let taken = [Some(&self.offers[step.offer]), step.partner.map(|partner| &self.offers[partner])];
        let mut threads = Vec::with_capacity(self.threads.len() + 2);
        for (at, thread) in self.threads.iter().enumerate() {
            let Some(offer) = taken.into_iter().flatten().find(|offer| offer.thread == at) else {
                threads.push(thread.clone());
                continue;
            };
            if let Some(objects) = objects.filter(|_| offer.partner.is_none()) {
                let point = &self.code[&offer.prefix];
                self.code.spawn(&offer.prefix, &point.bodies[0], &objects[..point.binds.len()], supply, &mut threads);
            }
            offer.beside.iter().for_each(|thread| self.code.push(thread.clone(), supply, &mut threads));
        }
        threads
    }

    pub fn take(&self, step: &Step, supply: &mut Supply) -> Move {
        let offer = &self.offers[step.offer];
        let mut objects = match offer.action {
            Action::Silent => Names::new(),
            Action::Input(_) => {
                self.code[&offer.prefix].binds.iter().map(|&binder| supply.fresh(binder, Nature::Flexible)).collect()
            }
            Action::Output(_) => self.sent(offer),
        };
        let mut target = self.after(step, Some(&objects), supply);
        let action = if step.partner.is_some() { Action::Silent } else { offer.action };
        if action == Action::Silent {
            objects.clear();
        }
        let extruded = extrude(&mut objects, |name| supply.fresh(supply.binder(name), Nature::Rigid));
        let condition = step.condition.clone();
        if !(condition.is_trivial() && extruded.is_trivial()) {
            target = self.code.renamed(target, |name| condition.apply(extruded.apply(name)), supply);
            objects.iter_mut().for_each(|name| *name = condition.apply(*name));
        }
        let label = Label { action: action.renamed(|name| condition.apply(name)), objects, condition };
        let partner = step.partner.map(|partner| self.offers[partner].prefix.point).or(offer.partner);
        Move { label, target, by: (offer.prefix.clone(), partner), extruded }
    }
}

/// Gives each private name among these a free one, and returns that substitution.
pub(super) fn extrude(objects: &mut [Name], mut free: impl FnMut(Name) -> Name) -> Condition {
    let mut extruded = Condition::default();
    for name in objects.iter_mut().filter(|name| name.is_private()) {
        if extruded.apply(*name) == *name {
            extruded.0.push((*name, free(*name)));
        }
        *name = extruded.apply(*name);
    }
    extruded
}
