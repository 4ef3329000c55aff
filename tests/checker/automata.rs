//! What the texts for TimeSolver and for UPPAAL have in common.

use regraft::checkers::Output;
use regraft::diagnostic::Source;
use regraft::logic::Requirement;
use regraft::pipeline::{CheckOptions, Library, translate};

pub const LOOP: &str = "repeat\n'@time 1..3\n:a;\nrepeat while (again?)\n:b;";

/// The text for a diagram with these lines between its start and its stop, or why there is none. All runs count.
pub fn written(notation: &str, lines: &str, requirement: &str) -> Result<String, String> {
    written_with(notation, lines, requirement, CheckOptions { fair: false, ..CheckOptions::default() })
}

pub fn written_with(
    notation: &str,
    lines: &str,
    requirement: &str,
    options: CheckOptions<'_>,
) -> Result<String, String> {
    let library = Library::new(&[]).unwrap();
    let text = format!("@startuml\nstart\n{lines}\nstop\n@enduml\n");
    let model = library.parse("test.puml", text.as_bytes()).unwrap().remove(0);
    let parsed = (!requirement.is_empty()).then(|| Requirement::parse_all(&Source::new("test", requirement)).unwrap());
    let options = CheckOptions { requirements: &parsed.unwrap_or_default(), ..options };
    translate(&library, model, notation, &options).map(|it| it.text).map_err(|error| error.message().to_owned())
}

pub fn output(text: &str, succeeded: bool) -> Output {
    Output { text: text.to_owned(), succeeded }
}

#[test]
fn great_times_are_divided_or_refused() {
    for (notation, most, less) in [("pes", 4_000_u64, "<"), ("uppaal", 250_000_000, "&lt;")] {
        let lasting = |time: &str| written(notation, &format!("'@time {time}\n:a;"), "FINAL within 0");
        assert!(lasting(&format!("1..{most}")).unwrap().contains(&format!("x0 {less}= {most}")));
        assert!(lasting(&format!("1..{}", most + 1)).unwrap_err().contains("is too great"));
        assert!(lasting(&format!("{}..{}", 2 * most, 3 * most)).unwrap().contains(&format!("x0 {less}= 3")));
        let deadline = format!("FINAL within {}", most + 1);
        assert!(written(notation, "'@time 1\n:a;", &deadline).unwrap_err().contains("is too great"));
    }
}

#[test]
fn fairness_is_refused_where_a_run_can_go_on_for_ever() {
    for notation in ["pes", "uppaal"] {
        let fairly = |lines| written_with(notation, lines, "eventually FINAL", CheckOptions::default());
        assert!(fairly(LOOP).unwrap_err().contains("no fairness"));
        assert!(fairly("'@units 1\n'@time 1\n:a;\n'@time 2\n:b;").is_ok());
        assert!(written(notation, LOOP, "F G b").unwrap_err().contains("no LTL"));
    }
}
