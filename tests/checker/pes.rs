//! The text for TimeSolver, and its recorded answers.

use regraft::checkers::Answer;
use regraft::checkers::pes::read;
use regraft::pipeline::CheckOptions;

use crate::automata::{LOOP, output, written, written_with};

const VALID: &str = include_str!("../fixtures/pes/valid.txt");
const INVALID: &str = include_str!("../fixtures/pes/invalid.txt");

/// What each result means for a requirement.
fn meanings(lines: &str, requirement: &str) -> [Answer; 2] {
    let text = written("pes", lines, &format!("it: {requirement}")).unwrap();
    let own = text.split_once(": it\n").unwrap().1;
    [VALID, INVALID].map(|result| read(own, &output(result, true)))
}

#[test]
fn a_claim_about_some_run_is_asked_as_its_opposite() {
    assert_eq!(meanings(LOOP, "never b"), [Answer::Holds, Answer::Fails(None)]);
    assert_eq!(meanings(LOOP, "EF b"), [Answer::Fails(None), Answer::Holds]);
}

/// TimeSolver finds a cycle in a loop that takes time while a deadline runs out.
#[test]
fn an_endless_run_is_not_believed_in_a_timed_loop() {
    assert!(matches!(meanings(LOOP, "AF b"), [Answer::Holds, Answer::Unknown(_)]));
    assert!(matches!(meanings(LOOP, "EG !b"), [Answer::Fails(None), Answer::Unknown(_)]));
    for lines in [&LOOP.replace("'@time 1..3\n", ""), "'@units 1\n'@time 1..3\n:a;\n:b;"] {
        assert_eq!(meanings(lines, "AF b"), [Answer::Holds, Answer::Fails(None)]);
    }
}

/// TimeSolver's table of results makes `AG EF` invalid on some graphs of six states where it holds.
#[test]
fn a_fixpoint_is_never_asked_again_after_it_has_failed() {
    let refusal = |requirement| written("pes", ":a;\n:b;", requirement).err();
    assert!(refusal("AG EF b").unwrap().contains("both of all runs and of some run"));
    assert!(refusal("AG (AF a | AF b)").unwrap().contains("nests"));
    assert!(refusal("AF AG b").unwrap().contains("nests"));
    assert_eq!((refusal("AF a | AF b"), refusal("AG (a -> AF b)")), (None, None));
}

#[test]
fn a_run_with_no_result_proves_nothing() {
    let text = written("pes", ":a;", "").unwrap();
    let reason = |recorded| match read(&text, &output(recorded, false)) {
        Answer::Unknown(reason) => reason,
        answer => panic!("{answer:?}"),
    };
    assert!(reason(include_str!("../fixtures/pes/stack-overflow.txt")).contains("crashed"));
    assert!(reason(include_str!("../fixtures/pes/syntax-error.txt")).contains("not understood"));
}

#[test]
fn names_have_the_letter_of_their_kind_and_stay_apart() {
    let text = written("pes", "'@time 1\n:1 */ X_y\\nTRUE;", "").unwrap();
    let control = text.split_once("CONTROL: {").unwrap().1.split_once('}').unwrap().0;
    let names: Vec<&str> = control.split(',').map(|it| it.trim().split_once('=').unwrap().0).collect();
    assert!(names.iter().all(|name| name.starts_with(['p', 'q']) && name.chars().all(char::is_alphanumeric)));
    assert!(names.contains(&"p1N1XYTRUEEnd"), "{names:?}");
    assert!(text.lines().filter(|line| line.contains("*/")).all(|line| line.starts_with("  // ")));
}

#[test]
fn counts_that_would_wrap_are_refused() {
    let holding = |tokens: u32, actions: usize| {
        let mut options = CheckOptions::default();
        options.run.params.push(("tokens".into(), tokens.to_string()));
        written_with("pes", &":a;\n".repeat(actions), "", options)
    };
    assert!(holding(1_000, 1).unwrap().contains(" == 1000) -> "));
    assert!(holding(40_000, 1).unwrap_err().contains("may hold 40000 tokens"));
    assert!(holding(2, 16_400).unwrap_err().contains("count to 32767"));
}
