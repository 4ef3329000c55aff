//! Answers of MWB 4.137. ` ; ` stands for a line break.

use std::path::Path;

use rayon::prelude::*;
use regraft::diagnostic::Source;
use regraft::pi::Workbench;

use crate::{is_yes, verdict};

fn agree<'a>(rows: impl Iterator<Item = &'a str>) -> usize {
    let rows: Vec<Vec<&str>> = rows.map(|row| row.split('\t').collect()).collect();
    rows.par_iter().for_each(|row| assert_eq!(verdict(&row[1].replace(" ; ", "\n")), row[0] == "yes", "{row:?}"));
    rows.len()
}

#[test]
fn random_scripts_get_mwbs_answers() {
    assert_eq!(agree(include_str!("../fixtures/pi-answers.tsv").lines()), 600);
}

/// Each row says why MWB's answer is wrong.
#[test]
fn mwbs_mistakes_are_not_repeated() {
    assert_eq!(agree(include_str!("../fixtures/pi-departures.tsv").lines()), 20);
}

#[test]
#[ignore = "reads ../shared"]
fn the_shared_questions_get_mwbs_answers() {
    assert_eq!(agree(std::fs::read_to_string("../shared/pi/QUESTIONS.tsv").unwrap().lines().skip(1)), 174);
}

#[test]
#[ignore = "reads ../shared"]
fn other_peoples_files_get_mwbs_answers() {
    let files = [
        ("abc-msch2.mwb", "", false),
        ("abc-msch3.mwb", "", true),
        ("abc-msch5.mwb", "", true),
        ("abc-msch6.mwb", "", true),
        ("abc-handover-converted.mwb", "", true),
        ("aadl-readme-L240.pi", "deadlocks FlightControlSystem", false),
        ("aadl-readme-L240-joined.pi", "deadlocks FlightControlSystem", false),
        ("aadl-readme-L840.pi", "deadlocks RmaImplInstance", true),
        ("aadl-readme-L1112.pi", "deadlocks CarImplInstance", true),
        ("aadl-readme-L1310.pi", "deadlocks LineFollowerRobotIInstance", true),
        ("fork6.mwb", "deadlocks Main", false),
    ];
    assert_eq!(std::fs::read_to_string("../shared/pi/SOURCES.tsv").unwrap().lines().count(), 1 + files.len());
    for (file, question, expected) in files {
        let (mut workbench, mut answers) = (Workbench::default(), Vec::new());
        workbench.run_file(&Path::new("../shared/pi").join(file), &mut answers).unwrap();
        workbench.run(&Source::new("question", question), &mut answers);
        let verdicts: Vec<bool> = answers.into_iter().map(|answer| is_yes(&answer.unwrap().reply)).collect();
        assert_eq!(verdicts, [expected], "{file}");
    }
}
