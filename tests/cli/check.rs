//! `check`, `translate` and `convert`.

use crate::{Desk, assert_snapshot};

#[test]
fn the_order_example_is_ok_in_both_formats() {
    for file in ["order.uml", "order.puml"] {
        let ran = Desk::new().run(&format!("check examples/order/{file} --strict --format json"));
        assert_eq!((ran.status, ran.json()["results"][0]["verdict"].as_str()), (0, Some("ok")));
    }
}

#[test]
fn without_its_last_edge_it_is_stuck_at_delliverorder_and_red_there() {
    let desk = Desk::new();
    let ran = desk.run("check examples/order/order-stuck.uml -o stuck.svg -o stuck.json");
    assert_snapshot("stuck_text", &ran.transcript());
    assert_snapshot("stuck_json", &desk.read("stuck.json"));
    let svg = desk.read("stuck.svg");
    let group = |id: &str| svg.split(&format!("data-id=\"{id}\"")).nth(1).unwrap().split("data-id=").next().unwrap();
    assert!(group("_deliver").contains("#d1242f") && group("_deliver").contains("#ffd6d6"));
    assert!(group("_fill").contains("#0969da") && !group("_fill").contains("#d1242f"));
}

#[test]
fn the_readme_picture_is_what_its_command_draws() {
    let desk = Desk::new();
    desk.run("check examples/order/order-stuck.uml -o order.svg");
    assert_eq!(desk.read("order.svg"), include_str!("../../docs/order-stuck.svg"));
}

#[test]
fn each_kind_of_finding_is_explained() {
    let desk = Desk::new();
    desk.write(
        "models/pile-up.puml",
        "@startuml\nstart\nfork\n:pick;\nfork again\n:bill;\nend merge\n:ship;\nstop\n@enduml\n",
    );
    desk.copy("tests/fixtures/findings", "models");
    assert_snapshot(
        "findings",
        &desk.run("check models examples/order/order-out-of-stock.puml examples/order/two-choices.ron").transcript(),
    );
    assert_eq!(desk.run("check models/pile-up.puml").status, 0);
    assert_eq!(desk.run("check models/pile-up.puml --strict").status, 1);
}

#[test]
fn a_copy_of_ad2pi_that_chooses_by_readiness_changes_the_verdict() {
    let desk = Desk::new();
    desk.copy("rules/ad2pi", "mine/ad2pi");
    assert_eq!(desk.run("check examples/order/two-choices.ron --rules mine").status, 1);
    let by_readiness = r#""run_on_any(n, inputs, outputs, gift(\"(\" + outputs.map(|| `'${channel(this.x)}.0`).join(\" + \") + \") | \", 1))""#;
    desk.edit("mine/ad2pi/rules.ron", r#""run_on_any(n, inputs, outputs, one_of(outputs))""#, by_readiness);
    for rules in ["mine", "mine/ad2pi"] {
        let ran = desk.run(&format!("check examples/order/two-choices.ron --rules {rules}"));
        assert_eq!((ran.status, ran.stderr.as_str()), (0, ""), "{}", ran.stdout);
    }
    assert_eq!(desk.run("check examples/order/two-choices.ron").status, 1);
}

#[test]
fn a_copy_that_is_broken_or_unused_does_not_pass_unnoticed() {
    let desk = Desk::new();
    desk.copy("rules/ad2pi", "copy");
    desk.edit("copy/rules.ron", r#"name: "ad2pi""#, r#"name: "mine""#);
    assert!(desk.run("check examples/order/order.uml --rules copy").stderr.contains("copy/rules.ron played no part"));
    desk.edit("copy/rules.ron", "rules: [", "rules: [[");
    assert_eq!(desk.run("check examples/order/order.uml --rules copy").status, 2);
}

#[test]
fn translations_to_mwb() {
    let desk = Desk::new();
    assert_snapshot("order_mwb", &desk.run("translate examples/order/order.uml --to mwb").stdout);
    assert_snapshot("out_of_stock_mwb", &desk.run("translate examples/order/order-out-of-stock.puml --to mwb").stdout);
    assert_snapshot(
        "stuck_paper_mwb",
        &desk.run("translate examples/order/order-stuck.uml --to mwb --semantics paper").stdout,
    );
    let paper = desk.run("check examples/order/order-stuck.uml --semantics paper --format json").json();
    assert_eq!(paper["results"][0]["findings"][0]["nodes"][0]["name"], "delliverorder");
}

#[test]
fn names_stay_text_and_never_clash() {
    let desk = Desk::new();
    let names =
        ["Main", "Done", "a", "a", "A_2", "t", "1st", "注文", "*) | 0 (*", "</script>\"&", "${1/0}`", "\u{1b}[2J"];
    desk.write(
        "names.puml",
        format!("@startuml\nstart\n{}stop\n@enduml\n", names.map(|name| format!(":{name} ;\n")).concat()),
    );
    let ran = desk.run("check names.puml --strict -o names.svg");
    assert_eq!(ran.status, 0, "{}", ran.transcript());
    assert!(!desk.read("names.svg").contains("</script>"));
}

#[test]
fn marks_survive_as_ron_and_a_later_check_clears_them() {
    let desk = Desk::new();
    desk.run("check examples/order/order-stuck.uml -o marked.ron");
    assert!(desk.read("marked.ron").contains("stuck"));
    desk.edit("marked.ron", "edges: {", r#"edges: { "last": ("_deliver", "Flow", "_end"),"#);
    assert_eq!(desk.run("check marked.ron -o marked.ron").status, 0);
    assert!(!desk.read("marked.ron").contains("outline"));
}

#[test]
fn convert_writes_ron_dot_and_svg() {
    let desk = Desk::new();
    assert_eq!(desk.run("convert examples/order/order.uml -o o.ron -o o.dot -o o.SVG").status, 0);
    assert_snapshot("order_ron", &desk.read("o.ron"));
    assert_eq!(desk.run("convert o.ron").stdout, desk.read("o.ron"));
    assert!(desk.read("o.dot").starts_with("digraph") && desk.read("o.SVG").contains("<svg"));
}

#[test]
fn with_several_results_bad_input_goes_before_a_fault_and_that_before_unknown() {
    let desk = Desk::new();
    let unknown = "examples/order/order.uml --no-reduce --max-states 6";
    assert_eq!(desk.run(&format!("check {unknown}")).status, 3);
    desk.write(
        "stuck.ron",
        r#"Model(version: 1, metamodel: ["activity"], nodes: { "a": "Initial", "b": "ActivityFinal" })"#,
    );
    assert_eq!(desk.run(&format!("check {unknown} stuck.ron")).status, 1);
    let ran = desk.run(&format!("check {unknown} stuck.ron missing.uml --format json"));
    assert_eq!((ran.status, ran.json()["errors"][0]["file"].as_str()), (2, Some("missing.uml")));
    assert_eq!(ran.json()["results"].as_array().unwrap().len(), 2);
}

#[test]
fn bad_models_get_a_message() {
    let desk = Desk::new();
    let order = desk.read("examples/order/order.uml");
    desk.write("truncated.uml", &order[..order.find("_e3").unwrap()]);
    desk.write(
        "classes.uml",
        order
            .replace("uml:Activity\"", "uml:Class\"")
            .lines()
            .filter(|line| !line.starts_with("    "))
            .collect::<Vec<_>>()
            .join("\n"),
    );
    desk.write("gadget.uml", order.replacen("uml:OpaqueAction", "uml:Gadget", 1));
    desk.write("weight.ron", r#"Model(version: 1, metamodel: ["activity"], nodes: { "a": "Action" }, edges: { "e": ("a", "Flow", "a", { "weight": 0 }) })"#);
    let commands = [
        "check truncated.uml",
        "check classes.uml",
        "check gadget.uml",
        "check weight.ron",
        "check examples/order/order.uml --only Odrer",
        "check examples/order/order.uml --semantics papers",
        "check examples/order/order.uml --param colour=red",
        "check examples/order/order.uml -o order.pdf",
        "check examples/sierpinski/start.ron",
        "check examples/sierpinski/start.ron --rules examples/sierpinski",
    ];
    let transcripts = commands.map(|command| {
        let ran = desk.run(command);
        assert_eq!(ran.status, 2, "{command}");
        format!("$ regraft {command}\n{}", ran.transcript())
    });
    assert_snapshot("bad_models", &transcripts.join("\n"));
}

/// A pass that rewrites, then one that emits: the finding comes back through the trace links.
#[test]
fn a_route_of_the_users_own_is_checked_in_the_models_names() {
    let desk = Desk::new();
    desk.copy("tests/fixtures/recipes", "recipes");
    let ran = desk.run("check recipes/tea.ron --rules recipes --format json");
    let deadlock = &ran.json()["results"][0]["findings"][0];
    assert_eq!((ran.status, deadlock["nodes"][0]["id"].as_str()), (1, Some("brew")), "{}", ran.transcript());
    assert_eq!(deadlock["trace"][0]["name"], "boil water");
}

#[test]
fn the_net_route_tells_the_same_story() {
    let desk = Desk::new();
    let [pi, net] =
        ["pi", "net"].map(|via| desk.run(&format!("check examples/order/order-stuck.uml --via {via}")).transcript());
    assert_eq!(net.replace("via net", "via pi"), pi);
    let json = desk.run("rewrite ad2net examples/order/order.uml --format json").json();
    // A place for each of eight flows and for the start, a transition for each node, and `MustStop`.
    assert_eq!(json["nodes"], 9 + 8 + 1);
}

#[test]
fn a_guard_that_says_true_is_no_guard_on_either_route() {
    let desk = Desk::new();
    for (guard, status) in [(" True ", 0), ("maybe", 1)] {
        let flows = format!(
            r#""a": ("s", "Flow", "f"), "b": ("f", "Flow", "j", {{ "guard": "{guard}" }}), "c": ("f", "Flow", "j")"#
        );
        desk.write("m.ron", format!(r#"Model(version: 1, metamodel: ["activity"], nodes: {{ "s": "Initial", "f": "Fork", "j": "Join" }}, edges: {{ {flows} }})"#));
        assert_eq!(["pi", "net"].map(|via| desk.run(&format!("check m.ron --via {via}")).status), [status; 2]);
    }
}

#[test]
fn sarif_has_findings_traces_and_errors() {
    let desk = Desk::new();
    desk.write("models/my [1].ron", desk.read("examples/order/two-choices.ron"));
    let ran = desk.run("check models missing.uml --format sarif -o out.sarif");
    assert_eq!((ran.status, &ran.stdout), (2, &desk.read("out.sarif")));
    assert_snapshot("sarif", &ran.stdout.replace(env!("CARGO_PKG_VERSION"), "VERSION"));
}

#[test]
fn watch_checks_again_after_a_change() {
    use std::io::BufRead;
    use std::process::{Command, Stdio};
    let desk = Desk::new();
    desk.write("models/m.uml", desk.read("examples/order/order.uml"));
    let mut command = Command::new(env!("CARGO_BIN_EXE_regraft"));
    command.args(["check", "models", "--watch", "-o", "models/m.svg"]).current_dir(desk.path(""));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (sender, lines) = std::sync::mpsc::channel();
    let stdout = std::io::BufReader::new(child.stdout.take().unwrap());
    std::thread::spawn(move || stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    let next = || lines.recv_timeout(std::time::Duration::from_secs(60)).unwrap_or_default();
    let first = next();
    desk.write("draft", desk.read("examples/order/order-stuck.uml"));
    std::fs::rename(desk.path("draft"), desk.path("models/m.uml")).unwrap();
    let second = next();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(first.contains("Order: ok") && second.contains("Order: fault"), "{first}\n{second}");
}

#[test]
fn other_kinds_of_model_are_passed_over_in_a_folder_alone() {
    let desk = Desk::new();
    desk.write("all/talk.puml", "@startuml\nAnn -> Bob: hello\n@enduml\n");
    for root in ["Model", "Profile"] {
        let namespaces =
            r#"xmlns:xmi="http://www.omg.org/spec/XMI/20131001" xmlns:uml="http://www.eclipse.org/uml2/5.0.0/UML""#;
        desk.write(&format!("all/{root}.uml"), format!(r#"<uml:{root} {namespaces} xmi:id="m"/>"#));
    }
    let empty = desk.run("check all");
    assert!(empty.status == 2 && empty.stderr.contains("the folder all holds no activity"), "{}", empty.transcript());

    desk.write("all/pay.puml", "@startuml\nstart\n:pay;\nstop\n@enduml\n");
    let ran = desk.run("check all");
    assert!(ran.stdout.ends_with("0 errors; passed over 3 files with no activity\n"), "{}", ran.transcript());
    assert_eq!(ran.status, 0);
    assert_eq!(desk.run("check all --format json").json()["passed_over"].as_array().unwrap().len(), 3);
    assert_eq!(desk.run("check all all/talk.puml").status, 2);

    desk.write("all/broken.puml", "@startuml\nstart\nif (a) then\n:pay;\n@enduml\n");
    assert_eq!(desk.run("check all").status, 2);
}

#[test]
fn a_caption_says_the_same_thing_once() {
    let desk = Desk::new();
    let other = "@startuml\nAnn -> Bob: hello\n@enduml\n";
    desk.write("pay.puml", format!("@startuml\nstart\n:pay;\nstop\n@enduml\n{other}{other}"));
    desk.run("check pay.puml -o pay.svg");
    let picture = desk.read("pay.svg");
    assert!(picture.contains("(2 times)") && picture.matches("ignored (warning)").count() == 1, "{picture}");
}
