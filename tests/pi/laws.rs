//! The laws of the pi-calculus, on random agents.

use rayon::prelude::*;
use regraft::pi::Settings;

use crate::naive::Naive;
use crate::terms::{Action, FREE, Generator, Term, new, par, sum, tau};
use crate::{reply_with, seeds, size, verdict};

fn for_seeds(count: u64, case: impl Fn(&mut Generator) + Sync) {
    seeds(count).into_par_iter().for_each(|seed| case(&mut Generator::new(seed)));
}

/// Applies laws of structural congruence at every depth.
fn shuffled(term: &Term, generator: &mut Generator) -> Term {
    let mut part = |term: &Term| shuffled(term, generator);
    let term = match term {
        Term::Prefix(action, names, then) => Term::Prefix(*action, names.clone(), part(then).into()),
        Term::Match(one, other, then) => Term::Match(*one, *other, part(then).into()),
        Term::New(name, then) => match part(then) {
            Term::New(inner, then) => new(inner, new(*name, *then)),
            Term::Par(one, other) if !one.free().contains(name) => par(*one, new(*name, *other)),
            then => new(*name, then),
        },
        Term::Sum(one, other) => match (part(one), part(other)) {
            (Term::Sum(first, second), third) => sum(*first, sum(*second, third)),
            (one, other) => sum(other, one),
        },
        Term::Par(one, other) => match (part(one), part(other)) {
            (Term::Par(first, second), third) => par(*first, par(*second, third)),
            (Term::New(name, one), other) => new(name, par(other, *one)),
            (one, other) => par(other, one),
        },
        _ => term.clone(),
    };
    match generator.random.u8(..12) {
        0 => par(term, Term::Nil),
        1 => sum(Term::Nil, term),
        2 => new(generator.fresh(), term),
        _ => term,
    }
}

#[test]
fn congruent_agents_are_one_state() {
    for_seeds(1000, |generator| {
        let one = generator.agent(3);
        let other = shuffled(&one.refreshed(&mut || generator.fresh()), generator);
        let size_with = |second: &Term| {
            let script = format!("{}size go.{one} + go.{second}", generator.preamble());
            format!("{:?}", reply_with(&script, Settings { max_states: 300, ..Settings::default() }))
        };
        assert_eq!(size_with(&other), size_with(&one), "{}{one}\n{other}", generator.preamble());
    });
}

#[test]
fn renaming_and_collection_keep_states_few() {
    let ring = "agent N(l,r) = l.'r.N(l,r)\nsize (^a,b,c,d)('b.N(a,b) | N(b,c) | N(c,d) | N(d,a))";
    let cases = [
        (ring, 1),
        ("agent P(a) = (^n)'a<n>.P(a)\nsize P(a)", 1),
        ("agent P(a) = a(x).(0 | (^n)P(a))\nsize P(a)", 1),
        ("agent P(a) = a.((^n)n.0 | P(a))\nsize P(a)", 1),
        ("agent P(a,old) = a(x).P(a,x)\nsize P(a,a)", 1),
        ("size (^x)('x<a>.0 | x(y).go.'y<a>.0) + t.go.'a<a>.0", 4),
        ("agent C(a) = (^n)(a.'n.0 | n.0)\nsize C(a) | C(a) | C(a)", 10),
        ("agent A = t.B\nagent B = t.A\nsize A", 2),
    ];
    cases.into_iter().for_each(|(script, states)| assert_eq!(size(script), states, "{script}"));
}

/// Milner's expansion, for free names that stay distinct.
#[test]
fn an_agent_is_the_sum_of_its_commitments() {
    for_seeds(300, |generator| {
        let agent = par(generator.agent(2), generator.agent(1));
        let summands = Naive::new(&generator.definitions).steps(&agent).into_iter().map(|step| {
            let extruded = step.bound.into_iter().filter(|_| matches!(step.action, Action::Output(_)));
            extruded.fold(Term::Prefix(step.action, step.objects, step.then.into()), |term, name| new(name, term))
        });
        let script = format!("{}eqd (n0,n1,n2) {agent} {}", generator.preamble(), summands.fold(Term::Nil, sum));
        assert!(verdict(&script), "{script}");
    });
}

#[test]
fn expansion_needs_its_match_when_names_may_be_the_same() {
    assert!(verdict("eq ('a<c>.0 | b(x).x.0) ('a<c>.b(x).x.0 + b(x).('a<c>.0 | x.0) + [a=b]t.c.0)"));
    assert!(!verdict("eq ('a.0 | b.0) ('a.b.0 + b.'a.0)"));
    assert!(verdict("eqd (a) ('a.0 | b.0) ('a.b.0 + b.'a.0)"));
    assert!(!verdict("eqd (a,c) c(b).('a.0 | b.0) c(b).('a.b.0 + b.'a.0)"));
    assert!(verdict("eq (^b)'c<b>.('a.0 | b.0) (^b)'c<b>.('a.b.0 + b.'a.0)"));
}

/// Late bisimilar agents that open bisimilarity tells apart, as it may make names equal at any time.
#[test]
fn names_may_become_equal_late() {
    assert!(!verdict("eq c(a).(t.0 + t.t.0 + t.[a=b]t.0) c(a).(t.0 + t.t.0)"));
    assert!(verdict("eq c(a).(^b)'c<b>.[a=b]t.0 c(a).(^b)'c<b>.0"));
    assert!(!verdict("eq (^b)'c<b>.c(a).[a=b]t.0 (^b)'c<b>.c(a).0"));
}

#[test]
fn the_tau_laws_hold_weakly() {
    for_seeds(150, |generator| {
        let (p, q) = (generator.agent(2), generator.agent(1));
        let (action, bound) = (generator.action(&FREE), generator.fresh());
        let objects = match action {
            Action::Silent => Vec::new(),
            Action::Input(_) => vec![bound],
            Action::Output(_) => vec![0],
        };
        let q = q.replace(&[2], objects.first().map_or(&[2], std::slice::from_ref));
        let then = |term: Term| Term::Prefix(action, objects.clone(), term.into());
        let choice = then(sum(p.clone(), tau(q.clone())));
        let laws = [
            (then(tau(q.clone())), then(q.clone())),
            (sum(p.clone(), tau(p.clone())), tau(p)),
            (sum(choice.clone(), then(q)), choice),
        ];
        for (one, other) in laws {
            // In a sum, since the laws are those of a congruence.
            let script = format!("{}weq (go.0 + {one}) (go.0 + {other})", generator.preamble());
            assert!(verdict(&script), "{script}");
        }
    });
    assert!(!verdict("eq a.t.b.0 a.b.0"));
    assert!(!verdict("weq (a.0 + t.b.0) (a.0 + b.0)"));
}
