//! Runs what the manual shows.
//!
//! A code block after a line that ends in `` `FILE`: `` is that file. In a `console` block, each line
//! that starts with `$ regraft` is run, and must print what follows it; `...` stands for any lines.

use crate::Desk;

fn fits(expected: &[&str], printed: &[&str]) -> bool {
    match expected {
        [] => printed.is_empty(),
        ["...", rest @ ..] => (0..=printed.len()).any(|skipped| fits(rest, &printed[skipped..])),
        [line, rest @ ..] => {
            printed.first().is_some_and(|first| first.trim_end() == *line) && fits(rest, &printed[1..])
        }
    }
}

/// Returns how many commands it ran.
fn follow(page: &str) -> usize {
    let (desk, mut commands) = (Desk::new(), 0);
    for pair in page.split("```").collect::<Vec<_>>().chunks_exact(2) {
        let (language, code) = pair[1].split_once('\n').unwrap();
        let file = pair[0].trim_end().strip_suffix("`:").and_then(|text| text.rsplit('`').next());
        match (language, file) {
            ("console", _) => {
                for command in code.split("$ regraft ").skip(1) {
                    let lines: Vec<&str> = command.lines().collect();
                    let ran = desk.run(lines[0]);
                    let printed = format!("{}{}", ran.stderr, ran.stdout);
                    assert!(
                        fits(&lines[1..], &printed.lines().collect::<Vec<_>>()),
                        "regraft {} prints:\n{printed}",
                        lines[0]
                    );
                    commands += 1;
                }
            }
            (_, Some(file)) => desk.write(file, code),
            (language, None) => assert_ne!(language, "ron", "this is never run:\n{code}"),
        }
    }
    commands
}

#[test]
fn the_readme_is_true() {
    assert!(follow(include_str!("../../README.md")) > 0);
}

#[test]
fn the_tutorial_works() {
    assert!(follow(include_str!("../../docs/tutorial.md")) >= 10);
}

#[test]
fn the_rule_reference_works() {
    assert!(follow(include_str!("../../docs/rules.md")) >= 4);
}

#[test]
fn the_repairs_page_works() {
    assert!(follow(include_str!("../../docs/repairs.md")) >= 3);
}

#[test]
fn the_page_on_requirements_works() {
    assert!(follow(include_str!("../../docs/requirements.md")) >= 2);
}

#[test]
fn the_pages_on_time_and_workflows_work() {
    assert!(follow(include_str!("../../docs/time.md")) >= 2);
    assert!(follow(include_str!("../../docs/workflow.md")) >= 2);
}

#[test]
fn the_page_on_comparing_works() {
    assert!(follow(include_str!("../../docs/compare.md")) >= 3);
}

#[test]
fn the_page_on_nets_works() {
    assert!(follow(include_str!("../../docs/nets.md")) >= 4);
}

#[test]
fn the_page_on_notations_works() {
    assert!(follow(include_str!("../../docs/notations.md")) >= 2);
}

#[test]
fn the_pi_page_works() {
    assert!(follow(include_str!("../../docs/pi.md")) >= 5);
}

#[test]
fn the_workbench_page_works() {
    assert!(follow(include_str!("../../docs/workbench.md")) >= 4);
}
