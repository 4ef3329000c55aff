//! The real Mobility Workbench's answers to our own output.
//!
//! `tests/fixtures/mwb-answers.tsv` has a row for each diagram and reading: a digest of the text that
//! MWB was given, and its answer to `deadlocks Main`. When the text changes, record them again with
//! `REGRAFT_MWB=COMMAND cargo test --test checker mwb`, where `COMMAND FILE` loads the file into MWB
//! and prints that answer. MWB needs `set remember off` for the rows that name a case of `elements.tsv`.

use std::fmt::Write;

use rayon::prelude::*;
use regraft::diagnostic::Source;
use regraft::pipeline::{CheckOptions, FindingKind, Library, check};
use regraft::rewrite::RunOptions;
use regraft::search::Limits;
use regraft::{net, pi};

use crate::diagram::Diagram;
use crate::kinds;
use crate::rich::cases;
use crate::rich::model::Model;

const ANSWERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/mwb-answers.tsv");

/// FNV-1a, which unlike the standard hasher stays the same between releases.
fn digest(text: &str) -> String {
    format!(
        "{:016x}",
        text.bytes()
            .fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
    )
}

pub fn translation(library: &Library, diagram: &Diagram, semantics: &str) -> String {
    text_of(library, &diagram.to_xmi(), semantics)
}

fn text_of(library: &Library, file: &str, semantics: &str) -> String {
    let model = library.parse("diagram", file.as_bytes()).unwrap().remove(0);
    let route = library.route(semantics).unwrap();
    route.translate(model.graph, &RunOptions::default(), &|_, _| {}).unwrap().emitted.text().to_owned()
}

fn ask(command: &str, text: &str) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let output =
        String::from_utf8(std::process::Command::new(command).arg(file.path()).output().unwrap().stdout).unwrap();
    // MWB repairs syntax errors and goes on, so its answer alone proves nothing.
    assert!(
        !["rror", "bad character", "Unbound", "Sorting"].iter().any(|complaint| output.contains(complaint)),
        "{output}\n{text}"
    );
    let answer = ["No deadlocks found", "Deadlock found"].into_iter().find(|answer| output.contains(answer));
    answer.unwrap_or_else(|| panic!("no answer:\n{output}\n{text}")).to_owned()
}

#[test]
fn mwb_gives_our_deadlock_verdict() {
    let (library, command) = (Library::new(&[]).unwrap(), std::env::var("REGRAFT_MWB").ok());
    let (recorded, mut rewritten) = (std::fs::read_to_string(ANSWERS).unwrap(), String::new());
    for row in recorded.lines() {
        let [about, semantics, nodes, flows, given, answer] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let file = match nodes {
            "" => Model::parse(cases::diagram(about)).to_ron(),
            _ => Diagram::parse(nodes, flows).to_xmi(),
        };
        let text = text_of(&library, &file, semantics);
        let (given, answer) = command
            .as_ref()
            .map_or((given.to_owned(), answer.to_owned()), |command| (digest(&text), ask(command, &text)));
        assert_eq!(given, digest(&text), "MWB has not seen today's text for: {about}");
        let model = library.parse("diagram", file.as_bytes()).unwrap().remove(0);
        let ours =
            check(&library, model, &CheckOptions { semantics: Some(semantics), ..CheckOptions::default() }).unwrap();
        assert_eq!(kinds(&ours).contains(&FindingKind::Deadlock), answer == "Deadlock found", "{about}\n{text}");
        writeln!(rewritten, "{about}\t{semantics}\t{nodes}\t{flows}\t{given}\t{answer}").unwrap();
    }
    assert!(recorded.lines().count() >= 60);
    if command.is_some() {
        std::fs::write(ANSWERS, rewritten).unwrap();
    }
}

/// The checker believes the marks and skips the referee, while MWB does the opposite. Without the marks
/// the checker runs the referee too, which takes too long where tokens pile up.
#[test]
fn the_referee_does_what_the_marks_say() {
    let library = Library::new(&[]).unwrap();
    let texts = cases::all()
        .filter(|[_, _, summary, _]| !summary.contains("pile-up"))
        .map(|[about, diagram, _, stuck]| (about, text_of(&library, &Model::parse(diagram).to_ron(), "mwb"), stuck));
    let refereed: Vec<_> = texts.filter(|(_, text, _)| text.contains("(*@atomic*)")).collect();
    assert!(refereed.len() > 40);
    refereed.par_iter().for_each(|(about, text, stuck)| {
        let bare = Source::new("bare", text.replace("(*@", "(*").replace("(*end*)", "(*@end*)"));
        let lowered = pi::lower(&pi::Program::parse(&bare).unwrap(), "Main", |_| false, Limits::default()).unwrap();
        let limits = Limits { max_states: 200_000, deadline: None };
        let options = net::Options { reduce: true, first: true, strict: false, limits, progress: &|_| {} };
        let found = net::analyse(&lowered.net, &options);
        assert_eq!((found.deadlocks.is_empty(), found.undecided.len()), (stuck.is_empty(), 0), "{about}");
    });
}
