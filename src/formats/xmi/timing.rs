//! Times, processing units and priorities: duration constraints, and the stereotypes of the DMOSES profile.

use super::reader::Reader;
use super::roles::{self, Role};
use super::values;
use crate::diagnostic::Result;
use crate::formats::activity::NodeKind;
use crate::formats::xml::Xml;

/// The least and the most. With no most there is no bound.
type Bounds = (u64, Option<u64>);

const ANY_TIME: Bounds = (0, None);

fn text((least, most): Bounds) -> String {
    match most {
        Some(most) if most == least => most.to_string(),
        Some(most) => format!("{least}..{most}"),
        None => format!("{least}..*"),
    }
}

/// Editors write a whole number as `5.0` too.
fn whole(text: &str) -> Option<u64> {
    text.trim().strip_suffix(".0").unwrap_or(text.trim()).parse().ok()
}

impl<'a> Reader<'a, '_> {
    /// After the nodes and the flows.
    pub fn add_timing(&mut self, elements: &[Xml<'a>]) -> Result<()> {
        let mut times = Vec::new();
        let constraints = self.document.root.subtree().filter(|it| it.uml_type() == Some("DurationConstraint"));
        for constraint in constraints.filter(|constraint| constraint.link().is_none()) {
            let named: Vec<_> = self.targets(constraint, "constrainedElement").collect();
            let subject = if let [only] = named[..] { only } else { constraint.parent() };
            if named.len() < 2 && self.takes_time(subject) {
                times.push((subject, constraint, self.duration(constraint)));
            } else if let Some(activity) = named.iter().chain([&subject]).find_map(|&it| self.places.of(it).activity) {
                let message = "this duration constraint is left out: only one on a single action or activity is read";
                self.bodies[activity].activity.ignore(constraint.origin(), message);
            }
        }
        // An action's own unit goes before its activity's.
        let mut applications: Vec<_> =
            self.document.root.children().filter(|&it| roles::is_behavioural_stereotype(it)).collect();
        applications.sort_by_key(|it| it.local_tag() != "resource" || it.attribute("base_Activity").is_none());
        for application in applications {
            let Some(base) = self.stereotyped(application) else { continue };
            let stated = |name| application.property(name).filter(|text| !text.is_empty());
            match application.local_tag() {
                "WCET" if self.action(base).is_some() => {
                    let time = whole(stated("time").or(stated("cycles")).unwrap_or("0"));
                    times.push((base, application, time.map(|time| (time, Some(time)))));
                }
                "constraints" if self.takes_time(base) => {
                    let most = stated("maxTime").map_or(Some(None), |most| whole(most).map(Some));
                    let bounds = whole(stated("minTime").unwrap_or("0")).zip(most);
                    times.extend(stated("minTime").or(stated("maxTime")).map(|_| (base, application, bounds)));
                }
                _ => self.apply(application, base, elements)?,
            }
        }
        times.sort_by_key(|(subject, ..)| subject.index);
        times.chunk_by(|one, other| one.0.index == other.0.index).try_for_each(|alike| self.add_time(alike))
    }

    fn action(&self, element: Xml<'_>) -> Option<super::reader::Node<'a>> {
        self.nodes[element.index].filter(|node| node.kind.is_action())
    }

    fn takes_time(&self, element: Xml<'_>) -> bool {
        self.action(element).is_some() || self.places.of(element).role == Role::Activity
    }

    /// An activity must meet each of its deadlines. An action may take any time that one of its statements allows.
    fn add_time(&mut self, statements: &[(Xml<'a>, Xml<'a>, Option<Bounds>)]) -> Result<()> {
        let (subject, mut hull) = (statements[0].0, None::<Bounds>);
        let action = self.action(subject);
        let Some(activity) = action.map(|it| it.activity).or(self.places.of(subject).activity) else { return Ok(()) };
        let activity = &mut self.bodies[activity].activity;
        for &(_, statement, bounds) in statements {
            let bounds = bounds.filter(|&(least, most)| most.is_none_or(|most| least <= most));
            if bounds.is_none() {
                activity.ignore(statement.origin(), "this is no range of whole numbers, so any time is allowed");
            }
            let (least, most) = bounds.unwrap_or(ANY_TIME);
            hull = Some(
                hull.map_or((least, most), |it| (it.0.min(least), it.1.zip(most).map(|(one, other)| one.max(other)))),
            );
            if action.is_none() && bounds.is_some() {
                let timing = activity.add_node(NodeKind::Timing, "", statement.origin())?;
                let most = most.map_or("*".to_owned(), |most| most.to_string());
                activity.model.graph.set(timing, "deadline", format!("{least}..{most}").as_str())?;
            }
        }
        action
            .zip(hull)
            .map_or(Ok(()), |(action, hull)| activity.model.graph.set(action.id, "time", text(hull).as_str()))
    }

    /// None if a bound cannot be read.
    fn duration(&self, constraint: Xml<'a>) -> Option<Bounds> {
        let interval = constraint.child("specification")?;
        let bound = |name| self.targets(interval, name).next().or(interval.child(name)).map(|it| self.expression(it));
        let most = bound("max").filter(|&most| most != "*").map_or(Some(None), |most| whole(most).map(Some));
        bound("min").or(bound("max"))?;
        bound("min").map_or(Some(0), whole).zip(most)
    }

    /// The text of a duration or a time expression.
    fn expression(&self, holder: Xml<'a>) -> &'a str {
        let value = self.targets(holder, "expr").next().or(holder.child("expr")).unwrap_or(holder);
        values::text(self.document, value)
    }

    /// Of an action that waits for one relative time event.
    pub fn delay(&self, timer: Xml<'a>) -> Option<u64> {
        let owned = timer.children().filter(|child| child.tag() == "trigger" && child.link().is_none());
        let [trigger] = owned.chain(self.targets(timer, "trigger")).collect::<Vec<_>>()[..] else { return None };
        let event =
            self.targets(trigger, "event").next().filter(|event| event.property("isRelative") == Some("true"))?;
        whole(self.expression(event.child("when")?))
    }

    /// A stereotype that states no time.
    fn apply(&mut self, application: Xml<'a>, base: Xml<'a>, elements: &[Xml<'a>]) -> Result<()> {
        let Some(activity) = self.places.of(base).activity else { return Ok(()) };
        let pin = self.nodes[base.index].filter(|node| node.kind == NodeKind::InputPin);
        let level = application.property("level").unwrap_or("0").parse::<u16>().ok();
        let platform = self.targets(application, "platform").next();
        match (application.local_tag(), pin, self.flows.get(&base.index).zip(level), platform) {
            // Such a pin keeps its last value from one run to the next, so its action need not wait for one.
            ("bufferd", Some(pin), ..) => self.bodies[pin.activity].activity.model.graph.set(pin.id, "optional", true),
            ("priority", _, Some((&(activity, flow), level)), _) => {
                self.bodies[activity].activity.model.graph.set(flow, "priority", i64::from(level))
            }
            ("resource", .., Some(platform)) if self.takes_time(base) => {
                let unit = Some(platform.name()).filter(|name| !name.is_empty()).or(platform.id()).unwrap_or("");
                let members = if self.action(base).is_some() { &[base] } else { elements };
                let actions: Vec<_> = members.iter().filter_map(|&it| self.action(it)).collect();
                let mut own = actions.into_iter().filter(|action| action.activity == activity);
                own.try_for_each(|action| {
                    self.bodies[action.activity].activity.model.graph.set(action.id, "unit", unit)
                })
            }
            (name, ..) => {
                self.bodies[activity]
                    .activity
                    .ignore(application.origin(), format!("the stereotype «{name}» is not honoured"));
                Ok(())
            }
        }
    }
}
