//! Colours in PlantUML, and what PlantUML makes of them.

use super::*;

const STUCK: &str = "@startuml
start
fork
  if (paid?) then (yes)
    :bill;
  else (no)
    :cancel;
    detach
  endif
fork again
  #lime:ship;
end fork
stop
@enduml
";

const FIXTURES: [&str; 2] = ["every-statement.puml", "legacy.puml"];

#[test]
fn each_statement_is_coloured_where_it_can_be() {
    let desk = Desk::new();
    let coloured = FIXTURES.map(|file| String::from_utf8(round_trip(&desk.path(file)).unwrap()).unwrap());
    assert_snapshot("plantuml", &coloured.concat());
}

#[test]
fn every_encoding_and_line_ending_comes_back() {
    let desk = Desk::new();
    for file in FIXTURES {
        let text = format!("\u{feff}{}", desk.read(file).replace('\n', "\r\n"));
        let wide = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.replace('\n', "").into_bytes(), text.into_bytes(), wide] {
            desk.write(file, bytes);
            round_trip(&desk.path(file)).unwrap();
        }
    }
}

#[test]
fn colours_go_when_the_diagram_is_repaired_and_the_users_edits_stay() {
    let desk = Desk::new();
    desk.write("order.puml", STUCK);
    let plain = desk.check("order.puml --format json");
    assert_eq!(desk.check("order.puml --format json -o order.puml --param fault_fill=pink"), plain);
    assert!(desk.read("order.puml").contains("end fork {<back:#ffc0cb><color:#d1242f>stuck</color></back>}/'"));
    assert_eq!(desk.check("order.puml --format json"), plain);

    desk.edit("order.puml", "detach", ":remind;");
    desk.edit("order.puml", "paid?", "paid in full?");
    assert_eq!(desk.check("order.puml -o order.puml").status, 0);
    assert_eq!(desk.read("order.puml"), STUCK.replace("detach", ":remind;").replace("paid?", "paid in full?"));
}

#[test]
fn a_diagram_that_is_not_checked_keeps_its_colours() {
    let desk = Desk::new();
    desk.write(
        "two.puml",
        ["@startuml one", "@startuml two"].map(|opening| STUCK.replace("@startuml", opening)).concat(),
    );
    desk.check("two.puml -o two.puml");
    desk.edit("two.puml", "detach", ":remind;");
    assert_eq!(desk.check("two.puml --only two -o two.puml").status, 0);
    let text = desk.read("two.puml");
    let (one, two) = text.split_once("@startuml two").unwrap();
    assert!(one.contains("stuck") && !two.contains("regraft"), "{text}");
}

#[test]
fn the_colours_of_an_included_file_change_nothing() {
    let desk = Desk::new();
    desk.write("order.puml", STUCK);
    desk.write("whole.puml", "@startuml\n!include order.puml\n@enduml\n");
    let before = reading(&desk.path("whole.puml"));
    colour_in_place(&desk.path("order.puml"), true);
    assert!(before[0].contains("ship"));
    assert_eq!(reading(&desk.path("whole.puml")), before);
}

#[test]
fn a_place_in_a_coloured_file_is_that_of_the_statement_without_the_note() {
    let desk = Desk::new();
    desk.write("order.puml", STUCK);
    colour_in_place(&desk.path("order.puml"), true);
    let graph = &read(&desk.path("order.puml")).unwrap()[0].graph;
    let place = |id| graph.nodes().filter_map(|node| graph.origin(node)).find(|it| &*it.id == id).unwrap().span.text();
    assert_eq!([place("L11"), place("L13")], ["#lime:<back:#fedcba><color:#123456>ship;", "stop"]);
}

/// The picture of each file's first diagram, without the comments that repeat the source. None if PlantUML
/// finds an error.
fn rendered(files: &[PathBuf], desk: &Desk) -> Vec<Option<String>> {
    let diagram = |file| {
        let text = String::from_utf8_lossy(&std::fs::read(file).unwrap()).into_owned();
        // With no name, the picture is called after the file. Nothing is fetched, and no colour made grey.
        let lines = text.lines().skip_while(|line| !line.contains("@startuml")).skip(1);
        let lines =
            lines.take_while(|line| !line.contains("@enduml")).filter(|line| !line.trim().starts_with("!include"));
        let lines = lines.filter(|line| !line.contains("://") && !line.contains("monochrome"));
        format!("@startuml\n{}\n@enduml\n", lines.collect::<Vec<_>>().join("\n"))
    };
    let _first_time = std::fs::remove_dir_all(desk.path("render"));
    files.iter().enumerate().for_each(|(at, file)| desk.write(&format!("render/{at}.puml"), diagram(file)));
    let copies = (0..files.len()).map(|at| desk.path(&format!("render/{at}.puml")));
    let mut plantuml = std::process::Command::new("plantuml");
    plantuml.args(["-tsvg", "-charset", "UTF-8"]).args(copies).output().expect("plantuml is installed");
    let picture = |at| {
        let svg = std::fs::read_to_string(desk.path(&format!("render/{at}.svg"))).ok()?;
        let svg: String = svg.split("<!--").map(|piece| piece.split("-->").last().unwrap()).collect();
        Some(svg).filter(|svg| !svg.contains("[From "))
    };
    (0..files.len()).map(picture).collect()
}

/// The characters in a picture, in no order.
fn letters(svg: &str) -> Vec<char> {
    let texts = svg.split("</text>").filter_map(|piece| piece.rsplit('>').next()).collect::<String>();
    let mut letters: Vec<_> = texts.replace("{stuck}", "").replace("&#160;", "").replace(' ', "").chars().collect();
    letters.sort_unstable();
    letters
}

/// Gives the number of files that PlantUML can draw at all.
fn assert_plantuml_draws_the_colours(files: &[PathBuf], desk: &Desk) -> usize {
    let before = rendered(files, desk);
    files.iter().for_each(|file| std::fs::write(file, round_trip(file).unwrap()).unwrap());
    let (mut drawn, mut wrong) = (0, Vec::new());
    for ((file, before), after) in files.iter().zip(before).zip(rendered(files, desk)) {
        let Some(before) = before else { continue };
        drawn += 1;
        let fault = match after {
            None => "is refused",
            Some(after) if !after.contains(FILL) || !after.contains(OUTLINE) => "lacks a colour",
            Some(after) if letters(&after) != letters(&before) => "has other words",
            Some(_) => continue,
        };
        wrong.push(format!("{} {fault}", file.display()));
    }
    assert_eq!(wrong, [""; 0]);
    drawn
}

#[test]
#[ignore = "needs plantuml"]
fn plantuml_draws_the_coloured_fixtures() {
    let desk = Desk::new();
    desk.write("order.puml", STUCK);
    let files = [FIXTURES[0], FIXTURES[1], "order.puml"].map(|file| desk.path(file));
    assert_eq!(assert_plantuml_draws_the_colours(&files, &desk), 3);
}

#[test]
#[ignore = "needs plantuml and ../shared"]
fn plantuml_draws_the_coloured_corpus() {
    let desk = Desk::new();
    let files = corpus::copies(&desk, &["plantuml", "plantuml-legacy"]);
    let drawn = assert_plantuml_draws_the_colours(&files, &desk);
    println!("{drawn} of {} files are drawn", files.len());
    assert!(drawn >= 45, "{drawn}");
}
