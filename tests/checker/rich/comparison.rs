//! `compare` on activities with every element.

use std::collections::HashMap;

use rayon::prelude::*;
use regraft::pipeline::{Library, Via};
use regraft::search::Likeness;

use super::generate::random_activity;
use super::model::Model;
use crate::comparison::compared;
use crate::seeds;

fn read(library: &Library, model: &Model) -> regraft::formats::Model {
    library.parse("rich.ron", model.to_ron().as_bytes()).unwrap().remove(0)
}

#[test]
fn neither_the_route_nor_the_reduction_changes_a_comparison() {
    let library = Library::new(&[]).unwrap();
    let verdict = |seed: u64| {
        let text = random_activity(seed);
        let mut model = Model::parse(&text);
        let left = read(&library, &model);
        let itself = compared(&library, [(&left, Via::Pi), (&left, Via::Net)], true, 3_000);
        assert_ne!(itself.verdict(), "different", "{text}\n{:?}", itself.likeness);

        let changed = seed as usize % model.flows.len().max(1);
        model.flows.iter_mut().skip(changed).take(1).for_each(|flow| flow.guarded ^= true);
        let right = read(&library, &model);
        let [reduced, full] =
            [true, false].map(|reduce| compared(&library, [(&left, Via::Net), (&right, Via::Net)], reduce, 3_000));
        let is_known = |likeness: &Likeness<_>| !matches!(likeness, Likeness::Unknown(_));
        if is_known(&reduced.likeness) && is_known(&full.likeness) {
            assert_eq!(reduced.verdict(), full.verdict(), "flow {changed} of {text}");
        }
        full.verdict()
    };
    let mut counts = HashMap::<_, usize>::new();
    seeds(200)
        .into_par_iter()
        .map(verdict)
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|it| *counts.entry(it).or_default() += 1);
    assert!(counts["same"] >= 20 && counts["different"] >= 10, "{counts:?}");
}

#[test]
fn what_an_observer_sees_of_each_element() {
    let library = Library::new(&[]).unwrap();
    let ends = "i:Initial f:ActivityFinal";
    let callee = "sub:Activity j:Initial@sub b:Action@sub g:ActivityFinal@sub j>b>g c:Call c->sub";
    let cases = [
        (format!("{callee} i>a>c>d>f"), "i>a>b>d>f", ""),
        (format!("{callee} i>a>c>d>f"), "i>a>c>d>f", "a b"),
        ("c:Call i>a>c>f".to_owned(), "i>a>c>f", ""),
        ("s:Structured b:Action@s i>a>s>f".to_owned(), "i>a>b>f", ""),
        ("o:Object p:OutputPin@a q:InputPin@b i>a p=o=q b>f".to_owned(), "i>a>b>f", ""),
        ("k:Fork s:Send(go) r:Accept(go) i>k>s k>r>f".to_owned(), "i>s>r>f", ""),
        ("k:Fork s:Send(other) r:Accept(go) i>k>s k>r>f".to_owned(), "i>s>r>f", "r"),
        ("z:Region a:Action@z x:Accept@z e:Merge i>a>e>f x>!e".to_owned(), "i>a>f", "x"),
        ("e:Expansion(iterative) b:Action@e i>e>f".to_owned(), "i>b>f", "(end)"),
    ];
    for (left, right, steps) in cases {
        let [one, other] = [left.as_str(), right].map(|text| read(&library, &Model::parse(&format!("{ends} {text}"))));
        let found = compared(&library, [(&one, Via::Net), (&other, Via::Pi)], true, 10_000);
        let verdict = if steps.is_empty() { "same" } else { "different" };
        assert_eq!((found.verdict(), found.steps().join(" ").as_str()), (verdict, steps), "{left} against {right}");
    }
}
