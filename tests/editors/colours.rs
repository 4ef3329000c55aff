//! `check -o` in the formats that are XML. In each fixture `ship` is stuck and green, and `cash` is yellow.

use super::*;

/// Each model, the file that takes its colours, and the shipped fill and outline of a fault as written there.
const CASES: [(&str, &str, [&str; 2]); 5] = [
    ("shop.uml", "shop.notation", [r#"fillColor="14079743""#, r#"lineColor="3089617""#]),
    ("enterprise-architect.xml", "enterprise-architect.xml", ["BCol=14079743;", "LCol=3089617;"]),
    ("enterprise-architect-1.1.xml", "enterprise-architect-1.1.xml", ["BCol=14079743;", "LCol=3089617;"]),
    ("magicdraw.mdxml", "magicdraw.mdxml", ["value='-10538'", "value='-3070929'"]),
    ("magicdraw.mdzip", "magicdraw.mdzip", ["value='-10538'", "value='-3070929'"]),
];

fn text(file: &[u8]) -> String {
    parts(file).iter().map(|(_, contents)| String::from_utf8_lossy(contents)).collect()
}

/// Turns `ship`, which waits for both branches, into a merge, or back.
fn toggle_repair(desk: &Desk, model: &str) {
    let text = desk.read(model);
    let line = text.lines().position(|line| line.contains("Ship")).unwrap() + usize::from(model.contains("1.1"));
    let old = text.lines().nth(line).unwrap();
    let (action, merge) = match model {
        "shop.uml" => ("uml:OpaqueAction", "uml:MergeNode"),
        "enterprise-architect.xml" => ("uml:Action", "uml:MergeNode"),
        "magicdraw.mdxml" => ("uml:CallBehaviorAction", "uml:MergeNode"),
        _ => ("\"Synchronization\"", "\"Decision\""),
    };
    let new = if old.contains(action) { old.replace(action, merge) } else { old.replace(merge, action) };
    let lines = text.lines().enumerate().map(|(at, old)| format!("{}\n", if at == line { &new } else { old }));
    desk.write(model, lines.collect::<String>());
}

/// What a check of the repaired model leaves of `sheet`.
fn cleared(desk: &Desk, model: &str, sheet: &str) -> String {
    toggle_repair(desk, model);
    let ran = desk.check(&format!("{model} -o {sheet}"));
    assert_eq!((ran.status, ran.stderr.as_str()), (0, ""), "{model}");
    toggle_repair(desk, model);
    desk.read(sheet)
}

#[test]
fn a_fault_is_coloured_and_the_report_stays_the_same() {
    for (model, sheet, colours) in CASES {
        let desk = Desk::new();
        let plain = desk.check(&format!("{model} --format json"));
        assert_eq!(plain.status, 1, "{plain:?}");
        assert_eq!(desk.check(&format!("{model} --format json -o {sheet}")), plain);
        let once = desk.bytes(sheet);
        assert!(colours.iter().all(|colour| text(&once).contains(colour)), "{}", text(&once));
        assert!(["\"65535\"", "BCol=65535", "'-256'"].iter().any(|yellow| text(&once).contains(yellow)), "{model}");
        assert_eq!(desk.check(&format!("{model} --format json -o {sheet}")), plain);
        assert!(desk.bytes(sheet) == once, "{model}");
    }
}

#[test]
fn the_colours_are_written_as_each_editor_writes_them() {
    let mut changed = String::new();
    for (model, sheet, _) in [CASES[0], CASES[1], CASES[3]] {
        let desk = Desk::new();
        let before = desk.read(sheet);
        colour_in_place(&desk.path(model), true);
        let after = desk.read(sheet);
        assert_eq!(before.lines().count(), after.lines().count());
        changed += &format!("== {sheet}\n");
        changed.extend(
            before.lines().zip(after.lines()).filter(|(old, new)| old != new).map(|it| format!("{}\n", it.1.trim())),
        );
    }
    assert_snapshot("changed_lines", &changed);
}

#[test]
fn a_repaired_model_gets_its_own_bytes_back_whatever_our_colours_were() {
    for (model, sheet, _) in &CASES[..4] {
        let desk = Desk::new();
        let original = desk.read(sheet);
        desk.check(&format!("{model} -o {sheet} --param fault_fill=orange --param fault=#00f --param path=#abcdef"));
        assert!(["42495", "-23296"].iter().any(|orange| desk.read(sheet).contains(orange)), "{model}");
        assert_eq!(cleared(&desk, model, sheet), original);
    }
}

#[test]
fn a_colour_that_the_user_has_changed_since_stays() {
    for (model, sheet, [fill, _]) in &CASES[..4] {
        let desk = Desk::new();
        desk.check(&format!("{model} -o {sheet}"));
        let own = fill.replace("14079743", "255").replace("-10538", "-65536");
        desk.edit(sheet, fill, &own);
        let text = cleared(&desk, model, sheet);
        assert!(text.contains(&own) && !text.contains("regraft"), "{text}");
    }
}

#[test]
fn the_shipped_colours_go_even_if_the_editor_has_dropped_our_notes() {
    for (model, sheet, colours) in &CASES[1..4] {
        let desk = Desk::new();
        desk.check(&format!("{model} -o {sheet}"));
        let text = desk.read(sheet);
        let (start, notes) = text.split_once(" regraft=\"").unwrap();
        let rest = notes.split(" regraft=\"").map(|piece| piece.split_once('"').unwrap().1);
        desk.write(sheet, [start].into_iter().chain(rest).collect::<String>());
        let text = cleared(&desk, model, sheet);
        assert!(!colours.iter().any(|colour| text.contains(colour)), "{text}");
        assert!(text.contains("BCol=65535") || text.contains("'-256'"), "{text}");
    }
}

#[test]
fn every_encoding_and_line_ending_comes_back() {
    let declared = |text: &str, encoding: &'static encoding_rs::Encoding| {
        encoding.encode(&text.replace("UTF-8", encoding.name())).0.into_owned()
    };
    for (model, sheet, _) in &CASES[..4] {
        let desk = Desk::new();
        let text = desk.read(sheet).replacen("?>\n", "?>\n<!-- € 注文 -->\n", 1).replace('\n', "\r\n");
        for bytes in [
            format!("\u{feff}{text}").into_bytes(),
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
            text.replace('\n', "").into_bytes(),
            declared(&text, encoding_rs::WINDOWS_1252),
            declared(&text, encoding_rs::SHIFT_JIS),
        ] {
            desk.write(sheet, bytes);
            round_trip(&desk.path(model)).expect("a diagram");
        }
    }
    round_trip(&Desk::new().path("magicdraw.mdzip")).expect("a diagram");
}

#[test]
fn a_papyrus_copy_is_a_whole_project_whose_references_hold() {
    let desk = Desk::new();
    let import = r#"<packageImport xmi:id="i"><importedPackage href="lib/types.uml#t"/></packageImport>"#;
    let standard = r#"<packageImport xmi:id="j"><importedPackage href="pathmap://UML/types.uml#t"/></packageImport>"#;
    desk.edit("shop.uml", "</uml:Model>", &format!("{import}{standard}</uml:Model>"));
    let inputs = || ["shop.uml", "shop.notation", "shop.di"].map(|file| desk.read(file));
    let before = inputs();
    std::fs::create_dir(desk.path("out")).unwrap();
    assert_eq!(desk.check("shop.uml -o out/a&é.uml -o plain.notation").status, 1);

    assert_eq!(inputs(), before);
    assert_eq!(desk.read("out/a&é.uml"), before[0].replace("\"lib/", "\"../lib/"));
    assert_eq!(desk.read("out/a&é.notation"), desk.read("plain.notation").replace("shop.uml#", "a%26%C3%A9.uml#"));
    assert_eq!(desk.read("out/a&é.di"), before[2].replace("shop.notation#", "a%26%C3%A9.notation#"));

    desk.check("shop.uml -o pair.uml -o pair.notation");
    assert_eq!(desk.read("pair.notation"), desk.read("plain.notation").replace("shop.uml#", "pair.uml#"));
    assert_eq!(desk.check("shop.uml -o shop.uml -o shop.notation").stderr, "");
    assert_eq!(desk.read("shop.notation"), desk.read("plain.notation"));

    std::fs::remove_file(desk.path("shop.di")).unwrap();
    desk.check("shop.uml -o copy.uml");
    assert_eq!(desk.read("copy.uml"), before[0]);
    assert!(desk.read("copy.di").contains("<xmi:XMI"));
}

#[test]
fn what_cannot_be_coloured_is_said_and_costs_no_report() {
    let desk = Desk::new();
    desk.write("bare.uml", desk.read("shop.uml"));
    desk.write("broken.uml", desk.read("shop.uml"));
    desk.write("broken.notation", "<xmi:XMI>\n  <notation:Diagram>\n");
    desk.write("undrawn.xml", desk.read("enterprise-architect.xml").replace("subject=\"ship\"", ""));
    desk.check("shop.uml -o shop.ron");
    let mut transcript = String::new();
    for arguments in [
        "shop.uml -o shop.uml",
        "shop.uml -o out.puml",
        "magicdraw.mdzip -o out.mdxml",
        "magicdraw.mdxml -o out.notation",
        "bare.uml -o out.uml",
        "broken.uml -o out.notation",
        "visual-paradigm.xmi -o out.xmi",
        "shop.ron -o out.uml",
        "shop.uml -o out.notation --param fault=reddish",
        "undrawn.xml -o partly.xml",
    ] {
        let ran = desk.check(&format!("{arguments} -o report.txt"));
        assert!(ran.stdout.contains("deadlock") && desk.read("report.txt") == ran.stdout, "{ran:?}");
        std::fs::remove_file(desk.path("report.txt")).unwrap();
        transcript += &format!("$ {arguments}\n{}exit status {}\n\n", ran.stderr, ran.status);
    }
    for arguments in [". -o out.uml", "shop.uml bare.uml -o out.notation"] {
        let ran = desk.check(arguments);
        transcript += &format!("$ {arguments}\n{}{}exit status {}\n\n", ran.stdout, ran.stderr, ran.status);
    }
    assert!(!std::fs::read_dir(&desk.0).unwrap().any(|file| file.unwrap().path().file_stem().unwrap() == "out"));
    assert_snapshot("refusals", &transcript);
}

#[test]
fn only_checked_activities_lose_their_colours() {
    let desk = Desk::new();
    let other = r#"<packagedElement xmi:type="uml:Activity" xmi:id="rest" name="Rest">
                     <node xmi:type="uml:OpaqueAction" xmi:id="nap"/></packagedElement>"#;
    desk.edit("shop.uml", "</uml:Model>", &format!("{other}</uml:Model>"));
    desk.check("shop.uml -o shop.notation");
    let coloured = desk.read("shop.notation");
    assert!(coloured.contains("regraft"));
    assert_eq!(desk.check("shop.uml --only Rest -o shop.notation").status, 0);
    assert_eq!(desk.read("shop.notation"), coloured);
}

#[test]
fn of_two_marks_on_one_node_the_faults_shows() {
    let desk = Desk::new();
    let (file, output) = (desk.path("shop.uml"), desk.path("out.notation"));
    let models = read(&file).unwrap();
    for fills in [["blue", "red"], ["red", "blue"]] {
        let mut marks = Marks::new(&file, []);
        for fill in fills {
            let mut graph = models[0].graph.clone();
            let node = graph.nodes().next().unwrap();
            graph.set(node, "fill", fill).unwrap();
            marks.add(&graph, |_| fill == "red").unwrap();
        }
        let copy = coloured_copy(&models, &marks, &output).unwrap();
        assert!(text(&copy.files[0].1).contains(r#"xmi:id="start_shape" fillColor="255""#));
    }
}

#[test]
fn diagrams_that_unpack_to_too_much_are_refused_unread() {
    let desk = Desk::new();
    let mut bytes = desk.bytes("magicdraw.mdzip");
    // In the central directory, an entry's stated size is 22 bytes before its name.
    let name = bytes.windows(8).rposition(|window| window == b"BINARY-0").unwrap();
    bytes[name - 22..][..4].copy_from_slice(&(1u32 << 30).to_le_bytes());
    desk.write("magicdraw.mdzip", bytes);
    let ran = desk.check("magicdraw.mdzip -o out.mdzip -o out.svg");
    assert!(
        ran.stderr.contains("unpack to more than the limit of 256 MiB") && ran.stdout.contains("deadlock"),
        "{ran:?}"
    );
    assert!(desk.path("out.svg").exists() && !desk.path("out.mdzip").exists());
}

#[test]
fn colouring_before_a_fix_leaves_no_trace_after_the_next_check() {
    let stuck = "@startuml\n(*) --> check\n--> [good] (*)\ncheck --> [bad] Send back\n@enduml\n";
    let fixable = CASES.iter().map(|case| (case.0, case.1)).filter(|(model, _)| !model.contains("1.1"));
    for (model, sheet) in fixable.chain([("order.puml", "order.puml")]) {
        let repaired = |is_coloured_first: bool| {
            let desk = Desk::new();
            desk.write("order.puml", stuck);
            let colour = || desk.check(&format!("{model} -o {sheet}")).status;
            assert!(!is_coloured_first || colour() == 1);
            let also = if model == sheet { String::new() } else { format!(" -o {sheet}") };
            let fixed = desk.run("fix", &format!("{model} -o {model}{also}"));
            assert_eq!((fixed.status, colour()), (0, 0), "{model}: {fixed:?}");
            // The ids of new elements depend on the file's bytes.
            let text = text(&desk.bytes(sheet));
            text.split("_regraft_").map(|it| it.trim_start_matches(|c: char| c.is_ascii_hexdigit())).collect::<String>()
        };
        assert_eq!(repaired(true), repaired(false), "{model}");
    }
}
