//! Other people's models, with answers from other tools. They are kept beside the repository.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use regraft::pipeline::{CheckOptions, FindingKind, Library, Verdict, check};

use crate::kinds;

/// Enough for all of these models that any limit is enough for.
pub const MAX_STATES: usize = 200_000;

pub fn shared(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(path)
}

fn rows(table: &str) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(shared(table)).unwrap();
    text.lines().skip(1).map(|line| line.split('\t').map(str::to_owned).collect()).collect()
}

pub fn ibm_models() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let unpack =
        std::process::Command::new("tar").arg("xf").arg(shared("ibm/diagrams.tar.xz")).current_dir(&folder).status();
    assert!(unpack.unwrap().success());
    folder
}

fn yes_or_no(yes: bool) -> &'static str {
    if yes { "yes" } else { "no" }
}

#[test]
#[ignore = "needs ../shared"]
fn the_ibm_models_agree_with_lola() {
    let folder = ibm_models();
    let (library, rows) = (Library::new(&[]).unwrap(), rows("ibm/ANSWERS.tsv"));
    assert_eq!(rows.len(), 732);
    rows.par_iter().for_each(|row| {
        let [name, _, sound, pile_up, deadlock] = row.as_slice() else { panic!("{row:?}") };
        let model = library.read(&folder.path().join(format!("diagrams/{name}.uml"))).unwrap().remove(0);
        let first =
            check(&library, model.clone(), &CheckOptions { strict: true, first: true, ..CheckOptions::default() })
                .unwrap();
        assert_eq!(first.verdict, if sound == "yes" { Verdict::Ok } else { Verdict::Fault }, "{name}");
        let all = check(&library, model, &CheckOptions::default()).unwrap();
        assert_eq!(all.undecided, [""; 0], "{name}");
        for (kind, expected) in [(FindingKind::PileUp, pile_up), (FindingKind::Deadlock, deadlock)] {
            assert!(expected == "?" || expected == yes_or_no(kinds(&all).contains(&kind)), "{name}: {kind}");
        }
    });
}

#[test]
#[ignore = "needs ../shared"]
fn the_corpus_agrees_with_its_answers() {
    let library = Library::new(&[]).unwrap();
    let rows = rows("corpus/ANSWERS.tsv");
    assert_eq!(rows.len(), 31);
    for row in rows {
        let model = library
            .read(&shared("corpus").join(&row[0]))
            .unwrap()
            .into_iter()
            .find(|model| model.id == row[1])
            .unwrap();
        let group = model.graph.metamodel().node_type("Group").unwrap();
        assert_eq!(
            model.graph.nodes().filter(|&node| !model.graph.is_a(node, group)).count().to_string(),
            row[3],
            "{}",
            row[0]
        );
        let checked = check(&library, model, &CheckOptions::default()).unwrap();
        let found = [FindingKind::Deadlock, FindingKind::Livelock, FindingKind::PileUp]
            .map(|kind| yes_or_no(kinds(&checked).contains(&kind)));
        assert_eq!(found.as_slice(), &row[4..], "{}", row[0]);
        assert_ne!(checked.verdict, Verdict::Unknown);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_activity_in_the_corpus_gets_a_verdict() {
    let library = Library::new(&[]).unwrap();
    let files = walkdir::WalkDir::new(shared("corpus/activity")).into_iter();
    let models: Vec<_> = files.flat_map(|file| library.read(file.unwrap().path())).flatten().collect();
    assert!(models.len() >= 355);
    let options = CheckOptions { max_states: MAX_STATES, ..CheckOptions::default() };
    let all = models.into_par_iter().map(|model| check(&library, model, &options).unwrap());
    let mut unknown: Vec<_> =
        all.filter(|checked| checked.verdict == Verdict::Unknown).map(|checked| checked.name).collect();
    unknown.sort();
    // Two start work without bound in parallel calls, and two are recursive.
    assert_eq!(unknown, ["BatchRelease", "DemoCFPControl", "Factorial", "LaunchFactorialExample"]);
}

#[test]
#[ignore = "needs ../shared"]
fn a_listener_whose_signal_is_sent_after_it_never_runs() {
    let library = Library::new(&[]).unwrap();
    let models =
        library.read(&shared("corpus/activity/papyrus/agentlab__UML-VT__Simple_Model_model/model.uml")).unwrap();
    let model = models.into_iter().find(|model| model.name == "Activity1").unwrap();
    let checked = check(&library, model, &CheckOptions::default()).unwrap();
    let never = checked.findings.iter().find(|finding| finding.kind == FindingKind::Unreachable).unwrap();
    assert!(["Action1", "Action2"].iter().all(|name| never.nodes.iter().any(|node| node.name == *name)));
    assert!(never.nodes[0].reason.contains("sent only after it is awaited"), "{never:?}");
}
