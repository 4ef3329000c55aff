//! Compares another checker with the built-in one. The tests that need a real program are beside each one's own.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use fastrand::Rng;
use rayon::prelude::*;
use regraft::diagnostic::Source;
use regraft::formats::Model;
use regraft::logic::Requirement;
use regraft::pipeline::{CheckOptions, Library, Via, check};

use crate::diagram::Diagram;
use crate::temporal::Formula;
use crate::{rich, timed, variables};

pub struct Case {
    pub about: String,
    pub model: Model,
    pub requirements: Vec<Requirement>,
    pub semantics: Option<&'static str>,
    pub fair: bool,
    pub params: Vec<(String, String)>,
}

impl Case {
    pub fn new(about: &str, model: Model, requirements: &str) -> Self {
        let parsed =
            (!requirements.is_empty()).then(|| Requirement::parse_all(&Source::new("test", requirements)).unwrap());
        let about = format!("{about}: {requirements}");
        Self { about, model, requirements: parsed.unwrap_or_default(), semantics: None, fair: true, params: Vec::new() }
    }
}

/// Every diagram and net under `examples/`, with its requirements where it has some.
pub fn examples(library: &Library) -> Vec<Case> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
    let files = walkdir::WalkDir::new(&root).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    let mut cases = Vec::new();
    for file in files.filter(|file| {
        file.extension().is_some_and(|it| ["uml", "puml", "ron", "pnml"].iter().any(|known| it == *known))
    }) {
        let models = library
            .read(&file)
            .unwrap_or_default()
            .into_iter()
            .filter(|model| ["activity", "net"].contains(&model.kind.as_str()));
        let (name, own) = (
            file.strip_prefix(&root).unwrap().display().to_string(),
            std::fs::read_to_string(file.with_extension("tl")),
        );
        let semantics = name.starts_with("workflow").then_some("workflow");
        cases.extend(models.map(|model| Case { semantics, ..Case::new(&name, model, own.as_deref().unwrap_or("")) }));
    }
    assert!(cases.len() > 15);
    cases
}

/// Plain, timed and rich diagrams and those with variables, in turn, each with a requirement.
pub fn random(library: &Library, seed: u64) -> Case {
    let mut random = Rng::with_seed(seed);
    let named = |diagram: &Diagram, random: &mut Rng| {
        [(); 2].map(|()| random.usize(..diagram.nodes.len())).map(|node| format!("{:?} {node}", diagram.nodes[node]))
    };
    let (mut params, mut is_timed) = (Vec::new(), false);
    let (text, [one, other]) = match seed % 5 {
        0 | 1 => {
            let diagram = if seed.is_multiple_of(5) { Diagram::with_slips(seed) } else { Diagram::nested(seed, 10) };
            (diagram.to_xmi(), named(&diagram, &mut random))
        }
        2 => {
            let timed = timed::diagrams::Timed::random(seed);
            (params, is_timed) = (vec![("units".to_owned(), timed.units.to_string())], true);
            (timed.to_xmi(), named(&timed.diagram, &mut random))
        }
        3 => (variables::game::Diagram::random(seed).to_ron(), ["b".into(), "n + 1 > 1".into()]),
        _ => (
            rich::model::Model::parse(&rich::generate::random_activity(seed)).to_ron(),
            ["FINAL".into(), "FINAL".into()],
        ),
    };
    let (time, is_ctl) = (random.u8(..6), random.bool());
    let requirement = match random.u8(..6) {
        0..2 if is_timed => format!("{one} leads to {other} within {time}"),
        2 if is_timed => format!("FINAL within {time}"),
        0 => format!("{one} leads to {other}"),
        1 => "F FINAL".to_owned(),
        2 | 3 => format!("{} ({one} & !{other})", if is_ctl { "EF" } else { "never" }),
        _ => Formula::random(&mut random, &[one, other], is_ctl, 2).to_string(),
    };
    let model = library.parse("random", text.as_bytes()).unwrap().remove(0);
    Case { params, fair: random.u8(..4) > 0, ..Case::new(&format!("seed {seed}\n{text}\n"), model, &requirement) }
}

/// Panics at any difference, and at any question that is left open for a reason which is not in `excuses`. Returns how
/// often each answer and each excuse came.
pub fn agree(via: Via, library: &Library, cases: Vec<Case>, excuses: &[&'static str]) -> BTreeMap<&'static str, usize> {
    let by_the_core =
        ["a run is not followed", "a run goes deeper", "only the built-in checker", "would count units of time"];
    let compare = |case: Case| {
        let Case { about, model, requirements, semantics, fair, params } = &case;
        let requirements = if via == Via::Mwb { &[][..] } else { requirements };
        let mut options = CheckOptions { requirements, semantics: *semantics, fair: *fair, ..CheckOptions::default() };
        (options.run.params, options.timeout) = (params.clone(), Some(Duration::from_secs(60)));
        let ours =
            check(library, model.clone(), &CheckOptions { via: Some(Via::Net), max_states: 50_000, ..options.clone() })
                .unwrap();
        let excuse = |reason: &str| {
            let known = by_the_core.iter().chain(excuses).find(|excuse| reason.contains(**excuse));
            *known.unwrap_or_else(|| panic!("{reason}\nfair: {fair}, {about}"))
        };
        let theirs = match check(library, model.clone(), &CheckOptions { via: Some(via), ..options }) {
            Ok(theirs) => theirs,
            Err(error) => return vec![excuse(error.message())],
        };
        let mut tally: Vec<_> = theirs
            .undecided
            .iter()
            .filter(|open| open.contains(&format!(": {via}: ")))
            .map(|open| excuse(open))
            .collect();
        let requirements =
            theirs.requirements.iter().map(|judged| (judged.holds, ours.answer_to(judged), ["fails", "holds"]));
        for (theirs, ours, words) in
            requirements.chain([(theirs.has_deadlock(), ours.has_deadlock(), ["no deadlock", "deadlock"])])
        {
            if let Some((theirs, ours)) = theirs.zip(ours) {
                assert_eq!(theirs, ours, "{via} says `{}`\nfair: {fair}, {about}", words[usize::from(theirs)]);
                tally.push(words[usize::from(ours)]);
            }
        }
        tally
    };
    let mut counts = BTreeMap::new();
    cases
        .into_par_iter()
        .flat_map(compare)
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|word| *counts.entry(word).or_default() += 1);
    counts
}
