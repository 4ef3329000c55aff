//! NuSMV as a second checker. The fixtures are what version 2.5.4 printed for our own texts.

use std::collections::BTreeMap;

use regraft::checkers::{Answer, Trace, nusmv};
use regraft::pipeline::{CheckOptions, FindingKind, Library, Via, check, translate};

use crate::external::{Case, agree, examples, random};
use crate::seeds;

const LOOP: &str = "start\nrepeat\n:try;\nrepeat while (again)\n:finish;\nstop";
/// One branch can end without the join.
const STUCK: &str =
    "start\nfork\n:pay;\nfork again\nif (in stock) then\n:ship;\nelse\n:drop;\ndetach\nendif\nend fork\nstop";

fn library() -> Library {
    Library::new(&[]).unwrap()
}

fn case(library: &Library, body: &str, requirements: &str) -> Case {
    let text = format!("@startuml\n{body}\n@enduml\n");
    Case::new(body, library.parse("test.puml", text.as_bytes()).unwrap().remove(0), requirements)
}

/// Two tokens meet in `both`, and only the two together get to where they are stuck.
fn two_tokens(library: &Library) -> Case {
    let mut page = r#"<place id="start"><initialMarking><text>1</text></initialMarking></place>"#.to_owned();
    page.extend(["a", "b", "both", "late", "never", "end"].map(|id| format!(r#"<place id="{id}"/>"#)));
    page.extend(["split", "left", "right", "pair", "close"].map(|id| format!(r#"<transition id="{id}"/>"#)));
    for arc in "start split 1, split a 1, split b 1, a left 1, b right 1, left both 1, right both 1, both pair 2, \
        pair late 1, late close 1, never close 1, close end 1"
        .split(", ")
    {
        let [from, to, weight] = arc.split(' ').collect::<Vec<_>>()[..] else { unreachable!() };
        page += &format!(
            r#"<arc id="{from}-{to}" source="{from}" target="{to}"><inscription><text>{weight}</text></inscription></arc>"#
        );
    }
    let text = format!(r#"<pnml><net id="n"><page id="p">{page}</page></net></pnml>"#);
    Case::new("two tokens", library.parse("test.pnml", text.as_bytes()).unwrap().remove(0), "")
}

fn text(library: &Library, case: Case) -> regraft::diagnostic::Result<String> {
    let options = CheckOptions { requirements: &case.requirements, fair: case.fair, ..CheckOptions::default() };
    translate(library, case.model, "smv", &options).map(|written| written.text)
}

#[track_caller]
fn assert_answers(library: &Library, case: Case, expected: &[(&'static str, usize)]) {
    assert_eq!(agree(Via::Nusmv, library, vec![case], &[]), BTreeMap::from_iter(expected.iter().copied()));
}

#[test]
fn recorded_answers_are_read() {
    let fails = |steps: &[u32], cycle: &[u32]| Answer::Fails(Some(Trace { steps: steps.into(), cycle: cycle.into() }));
    assert_eq!(nusmv::answer(include_str!("../fixtures/nusmv/holds.txt")), Answer::Holds);
    assert_eq!(nusmv::answer(include_str!("../fixtures/nusmv/deadlock.txt")), fails(&[0, 2, 6, 4, 3, 7, 5], &[]));
    assert_eq!(nusmv::answer(include_str!("../fixtures/nusmv/cycle.txt")), fails(&[0, 1, 13, 2], &[3, 15, 20, 14, 2]));
}

#[test]
fn a_step_that_repeats_is_read_although_its_variable_does_not_change() {
    let output = include_str!("../fixtures/nusmv/deadlock.txt").replace("  did0 = t6_fork\n", "");
    let Answer::Fails(Some(trace)) = nusmv::answer(&output) else { panic!() };
    assert_eq!(trace.steps, [0, 2, 2, 4, 3, 7, 5]);
}

#[test]
fn errors_and_answers_about_no_run_prove_nothing() {
    let twice = include_str!("../fixtures/nusmv/holds.txt").repeat(2);
    for output in
        [include_str!("../fixtures/nusmv/error.txt"), include_str!("../fixtures/nusmv/no-run.txt"), &twice, ""]
    {
        assert!(matches!(nusmv::answer(output), Answer::Unknown(_)), "{output}");
    }
}

#[test]
fn places_share_a_variable_only_if_they_never_hold_two_tokens() {
    let library = library();
    let forks = "fork\n:a;\n:b;\nfork again\n:c;\n:d;\nend fork\n".repeat(100);
    let written = text(&library, case(&library, &format!("start\n{forks}stop"), "")).unwrap();
    assert_eq!(written.matches("  init(").count(), 5, "the run, and the step and the place of two lanes");
    let written = text(&library, two_tokens(&library)).unwrap();
    assert!(written.contains("_both : 0..3;"), "{written}");
}

#[test]
fn a_time_of_too_many_steps_is_refused() {
    let library = library();
    let error = text(&library, case(&library, "start\n'@time 1..5000000000\n:wait;\nstop", "")).unwrap_err();
    assert!(error.message().contains("more than 100,000 steps"), "{error}");
}

#[test]
#[ignore = "needs NuSMV"]
fn it_agrees_on_the_examples_and_on_random_diagrams() {
    let library = library();
    let mut cases = examples(&library);
    cases.extend(seeds(100).map(|seed| random(&library, seed)));
    let counts = agree(Via::Nusmv, &library, cases, &[]);
    for answer in ["holds", "fails", "deadlock", "no deadlock"] {
        assert!(counts[answer] >= 20, "{counts:?}");
    }
}

#[test]
#[ignore = "needs NuSMV"]
fn a_run_that_stops_counts_in_ltl_and_ctl() {
    let library = library();
    let stuck = case(&library, STUCK, "F FINAL; AG EF FINAL; EF (drop & EX AG !FINAL)");
    assert_answers(&library, stuck, &[("deadlock", 1), ("fails", 2), ("holds", 1)]);
}

#[test]
#[ignore = "needs NuSMV"]
fn a_formula_that_the_first_state_settles_holds() {
    let library = library();
    assert_answers(&library, case(&library, LOOP, "!finish"), &[("holds", 1), ("no deadlock", 1)]);
}

#[test]
#[ignore = "needs NuSMV"]
fn an_overflow_is_seen_and_is_no_deadlock() {
    let library = library();
    assert_answers(&library, two_tokens(&library), &[("deadlock", 1)]);
    let piles_up = "start\nrepeat\nfork\n:again;\nfork again\n:extra;\nend merge\nrepeat while (more)\nend";
    assert_answers(&library, case(&library, piles_up, ""), &[("a run is not followed", 1)]);
}

#[test]
#[ignore = "needs NuSMV"]
fn fairness_binds_only_the_claims_that_ask_for_it() {
    let library = library();
    let requirements = "F FINAL; AF finish; AG EF FINAL";
    assert_answers(&library, case(&library, LOOP, requirements), &[("holds", 3), ("no deadlock", 1)]);
    let unfair = Case { fair: false, ..case(&library, LOOP, requirements) };
    assert_answers(&library, unfair, &[("fails", 2), ("holds", 1), ("no deadlock", 1)]);

    let folder = tempfile::tempdir().unwrap();
    let written = text(&library, case(&library, LOOP, "F FINAL")).unwrap();
    assert!(written.contains("COMPASSION"));
    std::fs::write(folder.path().join("all.smv"), written + "LTLSPEC F run = ended\nCTLSPEC AF run = ended\n").unwrap();
    let output =
        std::process::Command::new("NuSMV").args(["-dynamic", "-dcx", "all.smv"]).current_dir(&folder).output();
    let output = String::from_utf8(output.unwrap().stdout).unwrap();
    let verdicts = output.lines().filter(|line| line.starts_with("-- specification"));
    // CTL is answered first.
    assert_eq!(verdicts.map(|line| line.ends_with("is true")).collect::<Vec<_>>(), [false, true, false], "{output}");
}

#[test]
#[ignore = "needs NuSMV"]
fn a_fair_counterexample_takes_every_branch_of_its_cycle() {
    let library = library();
    let endless =
        case(&library, "start\nlabel again\nif (which) then\n:one;\nelse\n:other;\nendif\ngoto again", "F G !one");
    let options =
        CheckOptions { via: Some(Via::Nusmv), requirements: &endless.requirements, ..CheckOptions::default() };
    let checked = check(&library, endless.model.clone(), &options).unwrap();
    let violation = checked.findings.iter().find(|finding| finding.kind == FindingKind::Violation);
    let run = format!("{:?}", violation.unwrap_or_else(|| panic!("{checked:#?}")));
    assert!(run.contains("\"other\""), "{run}");
}

#[test]
#[ignore = "needs NuSMV"]
fn no_run_waits_for_ever_but_a_wait_can_miss_any_deadline() {
    let library = library();
    for wait in ["'@time 2..*\n:think;", ":answer<"] {
        let waits =
            case(&library, &format!("start\n'@time 1\n:ask;\n{wait}\nstop"), "F FINAL; FINAL within 1000000000000");
        assert_answers(&library, Case { fair: false, ..waits }, &[("fails", 1), ("holds", 1), ("no deadlock", 1)]);
    }
}

#[test]
#[ignore = "needs NuSMV"]
fn deadlines_are_exact_in_ranges_and_in_words() {
    let library = library();
    for most in [7, 127, 128, 255, 256] {
        let body = format!("start\n'@time 1\n:ask;\n'@time 2..{most}\n:think;\nstop");
        let deadlines = format!("think leads to FINAL within {most}; think leads to FINAL within {}", most - 1);
        assert_answers(&library, case(&library, &body, &deadlines), &[("fails", 1), ("holds", 1), ("no deadlock", 1)]);
    }
}

#[test]
#[ignore = "needs NuSMV"]
fn names_are_never_code() {
    let library = library();
    let body = "'@variable esac: -1..1 = -1\nstart\n:MODULE;\n:a-b -- c;\n:none;\n:日本;\n:esac := 1;\nstop";
    let named = case(&library, body, "is true: never \"a-b -- c\"; MODULE leads to\nesac == 1");
    assert_answers(&library, named, &[("fails", 1), ("holds", 1), ("no deadlock", 1)]);
}
