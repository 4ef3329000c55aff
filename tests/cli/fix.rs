//! `regraft fix`, and what it writes into each format.

use std::io::{Cursor, Read, Write};

use crate::{Desk, assert_snapshot};

/// Each of these models lacks a merge, has a join for a merge, and has a dead end.
fn desk() -> Desk {
    let desk = Desk::new();
    desk.copy("tests/fixtures/repair", ".");
    desk
}

/// The changed lines, with the new ids numbered.
fn diff(old: &str, new: &str) -> String {
    let mut text = similar::TextDiff::from_lines(old, new).unified_diff().context_radius(0).to_string();
    let is_new = |word: &&str| (word.starts_with("_regraft_") || word.starts_with("EAID_")) && !old.contains(*word);
    for number in 1.. {
        let Some(id) = text.split(['"', '\'', ' ', '#', '<', '>']).find(is_new) else { break };
        text = text.replace(id, &format!("NEW{number}"));
    }
    text
}

#[test]
fn each_editor_gets_the_change_in_its_model_and_on_its_diagram() {
    let desk = desk();
    for file in ["enterprise-architect.xml", "magicdraw.mdxml", "visual-paradigm.xmi"] {
        let ran = desk.run(&format!("fix {file} -o new-{file}"));
        assert_eq!(ran.status, 0, "{}", ran.transcript());
        assert_snapshot(&format!("fix_{file}"), &diff(&desk.read(file), &desk.read(&format!("new-{file}"))));
    }
}

#[test]
fn a_papyrus_project_is_copied_whole_and_overwritten_only_where_named() {
    let desk = desk();
    let old = desk.read("papyrus.uml") + desk.read("papyrus.notation").as_str();
    desk.run("fix papyrus.uml -o copy.uml");
    assert!(desk.path("copy.di").exists());
    assert_eq!(old, desk.read("papyrus.uml") + desk.read("papyrus.notation").as_str());

    let ran = desk.run("fix papyrus.uml -o papyrus.uml -o papyrus.notation");
    let new = desk.read("papyrus.uml") + desk.read("papyrus.notation").as_str();
    assert_snapshot("fix_papyrus", &format!("{}{}", ran.transcript(), diff(&old, &new)));
    assert_eq!(desk.read("copy.notation"), desk.read("papyrus.notation").replace("papyrus.uml#", "copy.uml#"));

    desk.copy("tests/fixtures/repair", ".");
    let notation = desk.read("papyrus.notation");
    assert!(desk.run("fix papyrus.uml -o papyrus.uml").stderr.contains("add -o papyrus.notation"));
    assert_eq!((desk.read("papyrus.notation"), desk.read("papyrus.uml")), (notation, desk.read("copy.uml")));
}

#[test]
fn the_other_dialects_are_written_too() {
    let desk = Desk::new();
    desk.copy("tests/fixtures/dialects", ".");
    let mut diffs = String::new();
    for file in ["genmymodel.xmi", "modelio.xmi", "staruml.xmi", "umodel.xmi"] {
        let second = r#"<edge xmi:type="uml:ControlFlow" xmi:id="e0" source="start" target="boil"/>"#;
        desk.write(file, desk.read(file).replacen("<edge ", &format!("{second}\n<edge "), 1));
        let result = &desk.run(&format!("fix {file} -o new.xmi --format json")).json()["results"][0];
        assert_eq!([&result["before"], &result["verdict"]], ["fault", "ok"], "{file}");
        diffs += &format!("{file}\n{}", diff(&desk.read(file), &desk.read("new.xmi")));
    }
    assert_snapshot("fix_dialects", &diffs);
}

#[test]
fn a_magicdraw_archive_changes_in_its_model_and_its_diagram_alone() {
    let desk = desk();
    let text = desk.read("magicdraw.mdxml");
    let views = &text[text.find("<mdOwnedViews>").unwrap()..text.find("</filePart>").unwrap()];
    let parts = [
        ("com.nomagic.magicdraw.uml_model.model", text.replace(views, "")),
        ("BINARY-1", views.to_owned()),
        ("Records.properties", "kept".to_owned()),
    ];
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in &parts {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    desk.write("till.mdzip", zip.finish().unwrap().into_inner());
    assert_eq!(desk.run("fix till.mdzip -o new.mdzip").status, 0);
    let mut zip = zip::ZipArchive::new(std::fs::File::open(desk.path("new.mdzip")).unwrap()).unwrap();
    let [model, views, records] = parts.map(|(name, _)| {
        let mut text = String::new();
        zip.by_name(name).unwrap().read_to_string(&mut text).unwrap();
        text
    });
    assert_eq!((model.matches("uml:MergeNode").count(), views.matches("'Decision'").count()), (2, 3));
    assert_eq!(records, "kept");
}

#[test]
fn the_encoding_and_the_line_ends_stay() {
    let desk = desk();
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let text = desk.read("magicdraw.mdxml").replace("Ask", "注文 &lt;/script&gt;").replace('\n', "\r\n");
    desk.write("wide.xml", utf16(&text));
    desk.write("narrow.xml", &text);
    assert!(desk.run("fix wide.xml -o wide.xml").stdout.contains("注文 </script>: put a merge"));
    assert_eq!(desk.run("fix narrow.xml -o narrow.xml").status, 0);
    let narrow = desk.read("narrow.xml");
    assert_eq!(std::fs::read(desk.path("wide.xml")).unwrap(), utf16(&narrow));
    assert!(narrow.len() > text.len() && !narrow.replace("\r\n", "").contains(['\r', '\n']));
}

#[test]
fn plantuml_changes_where_it_can_and_says_where_it_cannot() {
    let desk = Desk::new();
    let diagrams = [
        "start\nfork\n  :pick;\nfork again\n  :bill;\n  End Merge ;\n:ship;\nstop",
        "(*) --> \"check\"\n--> [good] (*)\n\"check\" --> [bad] \"Send back\" as back",
        "(*) --> ===B===\n--> pick\n--> ship\n===B=== --> bill\n--> ship\n--> (*)",
        "start\nfork\n  if (a) then\n    detach\n  endif\nfork again\n  :bill;\nend fork\nstop",
    ];
    desk.write("all.puml", diagrams.map(|text| format!("@startuml\n{text}\n@enduml\n")).concat());
    let ran = desk.run("fix all.puml -o new.puml");
    assert_snapshot(
        "fix_plantuml",
        &format!("{}{}", ran.transcript(), diff(&desk.read("all.puml"), &desk.read("new.puml"))),
    );
}

#[test]
fn a_graph_format_keeps_ids_and_guards() {
    let desk = desk();
    for file in ["new.ron", "new.json", "new.graphml"] {
        desk.run(&format!("convert examples/experiments/implicit-join/retry.ron -o {file}"));
        assert_eq!(desk.run(&format!("fix {file} -o {file}")).status, 0);
        desk.run(&format!("convert {file} -o {file}.ron"));
        assert_eq!(desk.read(&format!("{file}.ron")), desk.read("new.ron"));
    }
    assert_snapshot("fix_ron", &desk.read("new.ron"));
    assert_eq!((desk.run("fix papyrus.uml -o till.ron").status, desk.run("check till.ron").status), (0, 0));
}

#[test]
fn the_verdict_is_that_of_the_written_file() {
    let desk = desk();
    for model in ["magicdraw.mdxml", "examples/order/order-out-of-stock.puml", "examples/order/order.uml"] {
        let new = format!("new.{}", model.rsplit('.').next().unwrap());
        let (fixed, checked) =
            (desk.run(&format!("fix {model} -o {new} --format json")), desk.run(&format!("check {new} --format json")));
        let mut result = fixed.json()["results"][0].clone();
        for own in ["before", "repairs", "unwritten"] {
            result.as_object_mut().unwrap().remove(own).unwrap();
        }
        assert_eq!((result, fixed.status), (checked.json()["results"][0].clone(), checked.status));
    }
}

#[test]
fn without_a_fitting_output_nothing_is_written() {
    let desk = desk();
    let files = || {
        walkdir::WalkDir::new(desk.path("."))
            .sort_by_file_name()
            .into_iter()
            .map(|it| std::fs::read(it.unwrap().path()).ok())
    };
    let before: Vec<_> = files().collect();
    let commands = [
        "fix papyrus.uml",
        "fix examples/order/order-stuck.uml --format json",
        "fix examples/order/order.uml",
        "fix papyrus.uml -o new.svg",
        "fix papyrus.uml -o new.puml",
        "fix papyrus.uml -o new.notation",
        "fix magicdraw.mdxml -o new.xml -o new.notation",
        "fix papyrus.uml --only Tilt -o new.uml",
        "fix missing.uml -o new.uml",
    ];
    assert_snapshot(
        "fix_dry",
        &commands.map(|command| format!("$ {command}\n{}", desk.run(command).transcript())).join("\n"),
    );
    assert_eq!(files().collect::<Vec<_>>(), before);
}

#[test]
fn with_no_repair_the_model_is_copied_and_fix_is_not_advised() {
    let desk = Desk::new();
    let text = "@startuml\n(*) --> ===B===\n--> pick\n--> ship\n===B=== --> bill\n--> ship\n--> (*)\n@enduml\n";
    desk.write("old.puml", text);
    assert!(desk.run("check old.puml").stdout.contains("regraft fix"));
    let copied = desk.run("fix old.puml -o new.puml").stdout;
    assert!(copied.ends_with("no repair was made; copied the model as it is to new.puml\n"), "{copied}");
    assert!(copied.contains("help:") && !copied.contains("regraft fix"), "{copied}");
    assert_eq!(desk.read("new.puml"), text);
    assert!(desk.run("fix old.puml -o old.puml").stdout.ends_with("no repair was made\n"));
}
