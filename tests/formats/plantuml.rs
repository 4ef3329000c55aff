use super::*;

/// One statement to a line, of which the first is line 2.
fn diagram(statements: &str) -> String {
    format!("@startuml\n{}\n@enduml\n", statements.replace(" / ", "\n"))
}

#[track_caller]
fn assert_graph(statements: &str, expected_nodes: &str, expected_edges: &str) {
    let model = only(diagram(statements));
    assert_eq!(nodes(&model).join(", "), expected_nodes);
    assert_eq!(edges(&model).join(", "), expected_edges);
    let ids: std::collections::HashSet<_> = model.graph.elements().map(|element| id(&model, element)).collect();
    assert_eq!(ids.len(), model.graph.elements().count());
}

#[test]
fn decorations_change_nothing() {
    let order = only(ORDER_PLANTUML);
    assert_eq!((&*order.id, &*order.name), ("L2", "Order"));
    assert_eq!(
        nodes(&order).join(", "),
        "L12 Initial, L15 Action take <b>order</b>\nby téléphone, L21 Decision paid (in full)?, L22 Action pack, \
         L26 Action remind, L28 Merge, L30 ActivityFinal, L11 Partition Shop, L20 Partition Check"
    );
    assert_eq!(
        edges(&order).join(", "),
        "L12>L15, L15>L21, L21>L22 [yes], L21>L26 [no], L22>L28 'packed', L26>L28, L28>L30"
    );
    assert!(order.ignored.is_empty());
}

#[test]
fn start_and_end_are_implied() {
    assert_graph(":a;", "L2.1 Initial, L2 Action a, L3 FlowFinal", "L2.1>L2, L2>L3");
}

#[test]
fn code_after_a_stop_gets_no_token() {
    assert_graph(
        "START / Stop / :a; / kill / detach",
        "L2 Initial, L3 ActivityFinal, L4.1 Merge, L4 Action a, L5 FlowFinal",
        "L2>L3, L4.1>L4, L4>L5",
    );
}

#[test]
fn each_elseif_is_a_decision() {
    assert_graph(
        "start / if (a) is (1) then / :x; / (no) else if (b) / -> 2; / :y; / end if / stop",
        "L2 Initial, L3 Decision a, L4 Action x, L5 Decision b, L7 Action y, L8 Merge, L9 ActivityFinal",
        "L2>L3, L3>L4 [1], L3>L5 [no], L5>L7 [2], L4>L8, L7>L8, L5>L8, L8>L9",
    );
}

#[test]
fn a_switch_has_only_its_cases() {
    assert_graph(
        "start / switch (n) / case (1) / :x; / case (2) / case (3) / end / endswitch / stop",
        "L2 Initial, L3 Decision n, L5 Action x, L8 FlowFinal, L9 Merge, L10 ActivityFinal",
        "L2>L3, L3>L5 [1], L3>L8 [3], L5>L9, L3>L9 [2], L9>L10",
    );
}

#[test]
fn a_while_tests_first() {
    assert_graph(
        "start / while (more?) is (yes) / :x; / endwhile (no) / stop",
        "L2 Initial, L3 Merge, L3.2 Decision more?, L4 Action x, L6 ActivityFinal",
        "L2>L3, L3>L3.2, L3.2>L4 [yes], L4>L3, L3.2>L6 [no]",
    );
}

#[test]
fn a_repeat_has_backward_and_break() {
    assert_graph(
        "start / repeat / if (bad) then (y) / break / endif / backward :undo; / repeat while (again) is (y) not (n) / stop",
        "L2 Initial, L3 Merge, L4 Decision bad, L7 Action undo, L8 Decision again, L8.4 Merge, L9 ActivityFinal",
        "L2>L3, L3>L4, L4>L8, L8>L7 [y], L7>L3, L4>L8.4 [y], L8>L8.4 [n], L8.4>L9",
    );
}

#[test]
fn a_join_leaves_out_branches_that_cannot_reach_it() {
    assert_graph(
        "start / fork / -> label; / :x; / fork again / end / :dead; / end fork / stop",
        "L2 Initial, L3 Fork, L5 Action x, L7 FlowFinal, L8.1 Merge, L8 Action dead, L9 Join, L10 ActivityFinal",
        "L2>L3, L3>L5 'label', L3>L7, L8.1>L8, L5>L9, L9>L10",
    );
}

#[test]
fn parallel_branches_end_as_they_are_closed() {
    for (closer, node) in [("end split", "Join"), ("end merge", "Merge"), ("end fork {or}", "OrJoin")] {
        assert_graph(
            &format!("start / split / :x; / split again / {closer} / stop"),
            &format!("L2 Initial, L3 Fork, L4 Action x, L6 {node}, L7 ActivityFinal"),
            "L2>L3, L3>L4, L4>L6, L3>L6, L6>L7",
        );
    }
}

#[test]
fn a_signal_is_its_label() {
    let model = only(diagram(":ask> / :ask; <<input>> / :noon; <<timeEvent>> / :cup; <<object>> / #red:if (x) fails;"));
    assert_eq!(
        nodes(&model)[1..6],
        ["L2 Send ask", "L3 Accept ask", "L4 Timer noon", "L5 Object cup", "L6 Action if (x) fails"]
    );
    assert_eq!([values(&model, "signal"), values(&model, "signals")], [["L2=ask"], ["L3=[ask]"]]);
}

#[test]
fn swimlanes_and_partitions_are_partitions() {
    let model = only(diagram(
        "|#pink|c| Cook / start / |Guest| / partition \"Tea time\" { / group g / :a; / end group / \
         partition #red Late { / |c| / stop / } / }",
    ));
    assert_eq!(
        nodes(&model)[3..],
        ["L2 Partition Cook", "L4 Partition Guest", "L5 Partition Tea time", "L9 Partition Late"]
    );
    assert_eq!(
        links(&model).join(", ").replace(" InPartition ", " in "),
        "L3 in L2, L7 in L4, L7 in L5, L11 in L2, L11 in L9, L9 in L5"
    );
}

#[test]
fn a_goto_leads_to_its_label() {
    assert_graph(
        "start / label again / if (a) / goto again / else / goto out / endif / label out / stop",
        "L2 Initial, L3 Merge again, L4 Decision a, L9 Merge out, L10 ActivityFinal",
        "L2>L3, L3>L4, L9>L10, L4>L3, L4>L9",
    );
    let lost = only(diagram("start / goto nowhere"));
    assert_eq!(edges(&lost), ["L2>L3"]);
    assert_eq!(ignored(&lost), ["3 L3: nothing goes on from `nowhere`, so the flow ends here"]);
}

#[test]
fn a_detached_connector_leads_to_its_twin() {
    assert_graph(
        "start / (A) / :a; / (B) / detach / (B) / :b; / (A)",
        "L2 Initial, L3 Merge A, L4 Action a, L5 Merge B, L7 Merge B, L8 Action b, L9 Merge A",
        "L2>L3, L3>L4, L4>L5, L7>L8, L8>L9, L5>L7, L9>L3",
    );
}

#[test]
fn the_arrows_of_a_loop_may_have_labels() {
    assert_graph(
        "start / repeat / (a) backward :undo; (b) / repeat while (again) is (y) -> on / stop",
        "L2 Initial, L3 Merge, L4 Action undo, L5 Decision again, L6 ActivityFinal",
        "L2>L3, L3>L5, L5>L4 [y], L4>L3, L5>L6",
    );
}

#[test]
fn the_preprocessor_runs_first_and_lines_stay_those_of_the_file() {
    let model = only(include_str!("../fixtures/macros.puml"));
    assert_eq!(
        nodes(&model)[1..],
        [
            "L13 Action cook boils",
            "L15 Action stir fast",
            "L15.2 Action stir again",
            "L22 Action pour! 2 WHOLE",
            "L23 ActivityFinal"
        ]
    );
    let texts: Vec<_> = model.graph.nodes().map(|node| model.graph.span(node).unwrap().text().to_owned()).collect();
    assert_eq!([&texts[2], &texts[5]], [r#"$twice("stir")"#, "stop"]);
}

#[test]
fn a_file_beside_the_diagram_is_included() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("steps.puml"), "@startuml\n!include steps.puml\n!$x = 7\n:a;\n@enduml").unwrap();
    let name = folder.path().join("main.puml").display().to_string();
    let model = read_named(&name, diagram("start / !include steps.puml / :b $x;").as_bytes()).unwrap().remove(0);
    assert_eq!(nodes(&model), ["L2 Initial", "L3 Action a", "L4 Action b 7", "L5 FlowFinal"]);
}

#[test]
fn a_macro_bomb_is_refused() {
    let doubling: String = (0..40).map(|n| format!("!define M{} M{n} M{n}\n", n + 1)).collect();
    let growing = "!$a = \"x\"\n".to_owned() + "!$a = $a + $a\n".repeat(60).as_str();
    for bomb in
        [doubling + ":M40;", growing + ":$a;", "!procedure $p() / $p() / !endprocedure / start / $p()".to_owned()]
    {
        let error = read(diagram(&bomb)).unwrap_err();
        assert!(error.message().starts_with("this expands"), "{error}");
    }
}

#[test]
fn legacy_groups_are_partitions_and_structured_nodes() {
    let model = only(diagram(r#"partition P { / (*) --> { / (*) --> a / --> (*) / } / } / --> "b" in "Q" / --> (*)"#));
    assert_eq!(edges(&model), ["L3>L3.1", "L4>L4.1", "L4.1>L5", "L3.1>L8", "L8>L9"]);
    assert_eq!(links(&model)[..3], ["L4 In L3.1", "L4.1 In L3.1", "L5 In L3.1"]);
    assert_eq!(nodes(&model)[7..], ["L2 Partition P", "L8.1 Partition Q"]);
}

#[test]
fn what_is_left_out_is_reported() {
    let file =
        ["!include style.puml / :a / :b;", "Alice -> Bob: hi"].map(diagram).concat() + "@startuml Two\n:c;\n@enduml";
    let models = read(file).unwrap();
    assert_eq!(models.iter().map(|model| &model.name).collect::<Vec<_>>(), ["model", "Two"]);
    assert_eq!(
        ignored(&models[0]),
        [
            "2 L2: the included file is not found, and is left out",
            "3 L3: `:b` is read as part of this label: is a `;` missing before it?",
            "6 L6: this is no activity diagram, and is not checked",
        ]
    );
}

#[test]
fn nesting_has_no_limit() {
    let depth = 100_000;
    let model = only(diagram(&["if (x)\n", "endif\n"].map(|line| line.repeat(depth)).concat()));
    assert_eq!(model.graph.node_count(), 2 * depth + 2);
}

#[test]
fn errors_name_their_cause() {
    let diagrams = [
        "start / if (a) then / :x;",
        "start / fork / if (a) then / end fork",
        "start / endwhile",
        "if (a) / else / else / endif",
        "switch (a) / :x;",
        "start / break",
        "start / :count(*) / stop",
        "start / note left / text",
        "start / stpo",
        "start / if a then",
        "start / label a / label a",
        "!while $more / :x; / !endwhile",
        "!if %date() / :x; / !endif",
        "!if 1 / :x;",
        "!define GO stpo / start / GO",
        "(*) --> \"pay\" / :ship;",
        "(*) --> pay / else",
        "--> (*)",
        "class Order",
    ];
    assert_errors("plantuml_errors", diagrams.map(diagram).into_iter().chain(["@startuml\n:a;".to_owned()]));
}

#[test]
fn legacy_arrows_merge_into_an_action_and_choose_out_of_it() {
    assert_graph(
        r#"(*) --> [go] "Pay now" as pay <<step>> / -down-> [ok] Ship it / --> (*) / pay -[#red]-> [retry] pay / pay -[hidden]-> (*)"#,
        "L2 Initial, L2.1 Action Pay now, L2.1.merge Merge, L2.1.choice Decision, L3 Action Ship it, L4 ActivityFinal",
        "L2.1.merge>L2.1, L2.1>L2.1.choice, L2>L2.1.merge 'go', L2.1.choice>L3 [ok], L3>L4, \
         L2.1.choice>L2.1.merge [retry]",
    );
}

#[test]
fn legacy_ifs_and_bars_are_control_nodes() {
    assert_graph(
        r#"(*) --> a / if "paid?" then / -->[yes] ===F=== / --> ===J=== / ===F=== --> b / --> ===J=== / else / note left: x / -->[no] (*) / endif"#,
        "L2 Initial, L2.1 Action a, L3 Decision paid?, L4 Fork F, L5 Join J, L6 Action b, L10 ActivityFinal",
        "L2>L2.1, L2.1>L3, L3>L4 [yes], L4>L5, L4>L6, L6>L5, L3>L10 [no]",
    );
}

#[test]
fn a_later_error_points_to_the_missing_semicolon() {
    let error = read(diagram("start / :a; ' why / fork / :b; / end fork")).unwrap_err();
    assert_eq!(error.span().unwrap().line(), 6);
    let hint = "line 3 does not end in `;`, so `fork` after it is read as part of its label";
    assert_eq!(error.hints().last().unwrap(), hint);
}
