//! The HTML report and the sequence diagrams.

use std::process::Command;

use super::*;

/// A join waits for a branch that may end early, and the names are out to break something.
const LANES: &str = include_str!("../fixtures/lanes.puml");

/// A report of a faulty model, a sound one and a broken file.
fn desk_with_report() -> Desk {
    let desk = Desk::new();
    desk.write("lanes.puml", LANES);
    desk.write("broken.puml", "@startuml\nstart\n<img src=x>\n@enduml");
    let ran = desk.run("check examples/order/order.uml lanes.puml broken.puml -o report.html -o run.sequence.puml");
    assert_eq!(ran.status, 2, "{}", ran.transcript());
    desk
}

#[test]
fn a_run_is_a_sequence_across_partitions() {
    assert_snapshot("sequence", &desk_with_report().read("run.sequence.puml"));
}

#[test]
fn nothing_changes_hands_outside_partitions() {
    let desk = Desk::new();
    desk.write(
        "part.puml",
        "@startuml\npartition P {\nstart\n}\nfork\nfork again\nif (x)\nkill\nendif\nend fork\n@enduml",
    );
    assert_eq!(desk.run("check part.puml -o run.sequence.puml").status, 1);
    let text = desk.read("run.sequence.puml");
    assert!(text.contains("rnote over p0 : 2. fork") && !text.contains("p1"), "{text}");
}

#[test]
fn names_are_text_in_the_page() {
    let page = desk_with_report().read("report.html");
    assert_eq!(
        [page.matches("</script>").count(), page.matches("<img").count(), page.matches("<b>W").count()],
        [1, 0, 0]
    );
    assert!(page.contains("注文") && page.contains("lanes.puml</span>:18"));
}

#[test]
fn the_beginning_of_a_long_run_is_summed_up() {
    let desk = Desk::new();
    desk.write("long.puml", LANES.replace(":place order;\n", &":wait;\n".repeat(1_200)));
    assert_eq!(desk.run("check long.puml -o report.html").status, 1);
    let page = desk.read("report.html");
    assert_eq!(page.matches("data-takes=").count(), 1_001);
    assert!(page.contains(" earlier steps</button>"));
}

#[test]
#[ignore = "needs plantuml"]
fn plantuml_draws_the_names_as_they_are() {
    let desk = desk_with_report();
    assert_eq!(desk.run("check examples/order/order.uml -o none.sequence.puml").status, 0);
    let mut plantuml = Command::new("plantuml");
    plantuml.args(["-charset", "UTF-8", "-tsvg", "-nometadata", "run.sequence.puml", "none.sequence.puml"]);
    assert!(plantuml.current_dir(&desk.0).status().unwrap().success());
    let svg = desk.read("run.sequence.svg");
    let texts = svg
        .split("</text>")
        .filter_map(|piece| Some(quick_xml::escape::unescape(piece.rsplit('>').next()?).ok()?.into_owned()));
    let drawn = texts.collect::<String>().replace(char::is_whitespace, "");
    for name in ["check</script>\"&注文", "Warehouse**$x**%date()\"q\"<b>"] {
        assert!(drawn.contains(name), "{name} in {drawn}");
    }
}

#[test]
#[ignore = "needs chromium, and `npm ci`"]
fn the_page_works_in_a_browser() {
    let desk = desk_with_report();
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/browser/report.js");
    assert!(Command::new("node").arg(script).arg(desk.path("report.html")).status().unwrap().success());
}

#[test]
fn a_fault_in_a_called_file_is_placed_there() {
    let desk = Desk::new();
    desk.write(
        "main.uml",
        "<uml:Model xmlns:uml='omg'><packagedElement xmi:type='uml:Activity' xmi:id='Main' name='Main'>
           <node xmi:type='uml:CallBehaviorAction' xmi:id='c' name='Ship'><behavior href='lib.uml#Lib'/></node>
         </packagedElement></uml:Model>",
    );
    desk.write(
        "lib.uml",
        "<uml:Model xmlns:uml='omg'><packagedElement xmi:type='uml:Activity' xmi:id='Lib' name='Ship'>
           <node xmi:type='uml:OpaqueAction' xmi:id='a' name='Pack'/>
           <node xmi:type='uml:ActivityFinalNode' xmi:id='end'/>
         </packagedElement></uml:Model>",
    );
    let sarif = desk.run("check main.uml --format sarif -o report.html").json();
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    let place =
        &results.iter().find(|result| result["ruleId"] == "unreachable").unwrap()["locations"][0]["physicalLocation"];
    assert_eq!((&place["artifactLocation"]["uri"], &place["region"]["startLine"]), (&"lib.uml".into(), &3.into()));
    let page = desk.read("report.html");
    assert!(page.contains(">Main::Ship::Pack</button>") && page.contains(">lib.uml</span>:2<"));
}
