//! What can be known of code before it runs: which names it uses, how it uses them, and what it waits for.
//!
//! A role is a sum over a name's occurrences, so the role of two parameters that are given the same name is
//! the sum of theirs. Hashes only put things in order. Nothing is taken to be equal on their word.

use super::Sameness;
use super::code::Need;
use super::{Code, Kind, LOCAL, Point, Slot};
use crate::search::EdgeIndex;

/// More would cost each state more than a second copy of some states does.
const MAX_GROUPS: usize = 64;

pub fn mix(word: u64) -> u64 {
    let product = u128::from(word ^ 0x2545_f491_4f6c_dd1d) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

fn mix_two(one: u64, other: u64) -> u64 {
    mix(mix(one).wrapping_add(other))
}

pub fn assign(code: &mut Code, sameness: Sameness) {
    let live = live_parameters(code);
    let (agents, others): (Vec<usize>, _) = (0..code.points.len()).partition(|&id| code.points[id].kind == Kind::Agent);
    for &id in agents.iter().chain(&others) {
        let (mut shape, mut roles) = weigh(code, &code.points[id]);
        let needs = needs(code, &code.points[id]);
        let point = &mut code.points[id];
        if point.kind == Kind::Agent || sameness == Sameness::Place {
            shape = mix(point.identity.into());
            roles.iter_mut().zip(0..).for_each(|(role, slot)| *role = mix_two(shape, slot));
        }
        point.roles = (0..).zip(roles).filter(|&(slot, _)| live(id, slot)).collect();
        point.roles.sort_unstable_by_key(|&(slot, role)| (role, slot));
        (point.shape, point.needs) = (shape, needs);
        if point.kind != Kind::Agent && point.roles.windows(2).any(|pair| pair[0].1 == pair[1].1) {
            code.points[id].groups = groups(code, &code.points[id]);
        }
    }
}

fn groups(code: &Code, point: &Point) -> Vec<(u64, Vec<(Slot, u64)>)> {
    let mut groups = Vec::new();
    for (part, slots) in point.bodies.iter().flat_map(|body| &body.parts) {
        let part = &code.points[*part as usize];
        for (shape, roles) in
            part.groups.iter().map(|(shape, roles)| (*shape, roles)).chain([(part.shape, &part.roles)])
        {
            let outer: Vec<_> = roles
                .iter()
                .map(|&(slot, role)| (slots[slot as usize], role))
                .filter(|&(slot, _)| slot < LOCAL)
                .collect();
            groups.extend((outer.len() > 1).then(|| (mix(shape), outer)));
        }
    }
    if groups.len() > MAX_GROUPS { Vec::new() } else { groups }
}

/// A parameter is live if a prefix or a match uses it, or it is passed to a live one.
fn live_parameters(code: &Code) -> impl Fn(usize, Slot) -> bool + use<> {
    let mut starts = vec![0];
    code.points.iter().for_each(|point| starts.push(starts[starts.len() - 1] + point.parameters as u32));
    let (mut passed, mut found) = (Vec::new(), Vec::new());
    for (point, &start) in code.points.iter().zip(&starts) {
        found.extend(point.uses.iter().map(|slot| start + slot));
        for (part, slots) in point.bodies.iter().flat_map(|body| &body.parts) {
            let given = (starts[*part as usize]..).zip(slots).filter(|(_, slot)| **slot < LOCAL);
            passed.extend(given.map(|(to, slot)| (to, start + slot)));
        }
    }
    let mut live = vec![false; starts[code.points.len()] as usize];
    let givers = EdgeIndex::new(&passed, live.len(), |&(to, _)| to);
    while let Some(parameter) = found.pop() {
        if !std::mem::replace(&mut live[parameter as usize], true) {
            found.extend(givers.at(parameter).map(|at| passed[at].1));
        }
    }
    move |point, slot| live[(starts[point] + slot) as usize]
}

/// A point's shape, and the role of each parameter.
fn weigh(code: &Code, point: &Point) -> (u64, Vec<u64>) {
    let (mut shape, mut roles) = (mix_two(point.kind as u64, point.uses.len() as u64), vec![0u64; point.parameters]);
    let add = |sum: &mut u64, term: u64| *sum = sum.wrapping_add(term);
    for (&slot, position) in point.uses.iter().zip(1..) {
        add(&mut roles[slot as usize], mix_two(shape, if point.kind == Kind::Match { 0 } else { position }));
    }
    for body in &point.bodies {
        let (mut locals, mut outer, mut own) = (vec![0; point.binds.len() + body.new.len()], Vec::new(), 0);
        for (part, slots) in &body.parts {
            let part = &code.points[*part as usize];
            add(&mut own, mix(part.shape));
            for &(at, role) in &part.roles {
                let (slot, role) = (slots[at as usize], role.wrapping_mul(part.shape | 1));
                match slot.checked_sub(LOCAL) {
                    Some(local) => add(&mut locals[local as usize], role),
                    None => outer.push((slot, role)),
                }
            }
        }
        let new = locals.split_off(point.binds.len());
        locals.into_iter().zip(0..).for_each(|(role, position)| add(&mut own, mix_two(position, role)));
        new.into_iter().filter(|&role| role != 0).for_each(|role| add(&mut own, mix(role)));
        outer.into_iter().for_each(|(slot, role)| add(&mut roles[slot as usize], role.wrapping_mul(mix(own) | 1)));
        add(&mut shape, mix(own));
    }
    (mix(shape), roles)
}

fn needs(code: &Code, point: &Point) -> Vec<Need> {
    let through = |need: &Need, slots: &[Slot]| {
        let outer = |slot: Slot| Some(slots[slot as usize]).filter(|&slot| slot < LOCAL);
        match *need {
            Need::Nothing => None,
            Need::Partner(channel) => outer(channel).map(Need::Partner),
            Need::Match(one, other) => outer(one).zip(outer(other)).map(|(one, other)| Need::Match(one, other)),
        }
    };
    match point.kind {
        Kind::Silent | Kind::Agent => vec![Need::Nothing],
        Kind::Input | Kind::Output => vec![Need::Partner(point.uses[0])],
        Kind::Match => vec![Need::Match(point.uses[0], point.uses[1])],
        Kind::Sum => (point.bodies.iter())
            .flat_map(|body| match body.parts.as_slice() {
                [(part, slots)] => code.points[*part as usize]
                    .needs
                    .iter()
                    .map(|need| through(need, slots).unwrap_or(Need::Nothing))
                    .collect(),
                _ => vec![Need::Nothing],
            })
            .collect(),
    }
}
