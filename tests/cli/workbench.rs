//! `rules`, `explore`, `test`, and the ways to watch a run.

use crate::{Desk, assert_snapshot};

const METAMODEL: &str = r#"Metamodel(
    version: 1,
    name: "mine",
    nodes: {
        "Item": (abstract: true, attributes: { "name": Text }),
        "Book": (extends: ["Item"], attributes: { "pages": Int, "state": OneOf(["in", "lent"]) }),
        "Novel": (extends: ["Book"]),
        "Shelf": (extends: ["Item"]),
        "Reader": (extends: ["Item"]),
    },
    edges: { "Holds": (from: "Item", to: "Item"), "Likes": (from: "Item", to: "Item") },
)"#;

const START: &str = r#"Model(
    version: 1,
    metamodel: ["mine"],
    nodes: {
        "s": ("Shelf", { "name": "top" }),
        "a": ("Book", { "name": "Emma", "pages": 300 }),
        "b": ("Book", { "name": "Kim", "pages": 200 }),
    },
    edges: { "x": ("s", "Holds", "a"), "y": ("s", "Holds", "b"), "z": ("b", "Likes", "b") },
)"#;

fn desk_with(fields: &str, rules: &[&str]) -> Desk {
    let desk = Desk::new();
    desk.write("mine/metamodel.ron", METAMODEL);
    desk.write("mine/start.ron", START);
    let rules: String = rules.iter().map(|rule| format!("    Rule({rule}),\n")).collect();
    desk.write(
        "mine/rules.ron",
        format!("Grammar(version: 1, name: \"mine\", metamodel: [\"mine\"], {fields}rules: [\n{rules}])\n"),
    );
    desk
}

#[test]
fn why_names_what_stops_a_rule() {
    let cases: [&[&str]; 15] = [
        &[r#"name: "r", lhs: (nodes: { "b": "Book" }), once: ["b"]"#],
        &[r#"name: "r", lhs: (nodes: { "b": "Book", "r": "Reader" })"#],
        &[r#"name: "r", lhs: (nodes: { "s": "Shelf", "t": "Shelf" })"#],
        &[r#"name: "r", lhs: (nodes: { "b": "Book", "s": "Shelf" }, edges: { "h": ("b", "Holds", "s") })"#],
        &[r#"name: "r", lhs: (nodes: { "s": "Shelf", "b": "Book" }, edges: { "h": ("s", "Likes", "b") })"#],
        &[r#"name: "r", lhs: (nodes: { "s": "Shelf", "b": "Novel" }, edges: { "h": ("s", "Holds", "b") })"#],
        &[r#"name: "r", lhs: (nodes: { "a": "Book", "b": "Book" }, edges: { "h": ("a", "Likes", "b") })"#],
        &[r#"name: "r", lhs: (nodes: { "b": "Book" }, when: "b.pages < 250 && b.name == \"Emma\" && b.pages > 0")"#],
        &[r#"name: "r", lhs: (nodes: { "b": "Book" }, when: "b.name.len() > 9")"#],
        &[r#"name: "r", lhs: (nodes: { "b": "Book" }, unless: [(edges: { "h": ("_", "Holds", "b") })])"#],
        &[r#"name: "r", lhs: (nodes: { "s": "Shelf" }, exists: [(edges: { "h": ("_", "Holds", "s") })])"#],
        &[r#"name: "r", lhs: (nodes: { "b": "Book", "s": "Shelf" }, paths: [("b", "Holds+", "s")])"#],
        &[r#"name: "r", lhs: (nodes: { "s": "Shelf" }), dangling: Refuse, rhs: (delete: ["s"])"#],
        &[
            r#"name: "burn", priority: 1, lhs: (nodes: { "b": "Book" }), dangling: Delete, rhs: (delete: ["b"])"#,
            r#"name: "r", priority: 2, lhs: (nodes: { "b": "Book" }), once: ["b"]"#,
        ],
        &[
            r#"name: "any", lhs: (nodes: { "i": "Item" }), handles: ["i"]"#,
            r#"name: "r", lhs: (nodes: { "b": "Book" }), handles: ["b"]"#,
        ],
    ];
    let transcripts = cases.map(|rules| desk_with("", rules).run("rules why r mine/start.ron").transcript());
    assert_snapshot("why", &transcripts.join("\n"));
}

#[test]
fn why_follows_control_programs_and_long_runs() {
    let thick = r#"name: "r", params: { "least": 0 }, lhs: (nodes: { "b": "Book" }, when: "b.pages > least")"#;
    let never = r#"name: "never", lhs: (nodes: { "r": "Reader" })"#;
    let late: &[&str] = &[
        r#"name: "eat", lhs: (nodes: { "r": "Reader" }), dangling: Delete, rhs: (delete: ["r"])"#,
        r#"name: "r", priority: 1, lhs: (nodes: { "r": "Reader" }), once: ["r"]"#,
        r#"name: "tear", priority: 2, lhs: (nodes: { "b": "Book" }, when: "b.pages > 0"), rhs: (set: { "b.pages": "b.pages - 1" })"#,
        r#"name: "invite", priority: 3, once: [], rhs: (nodes: { "r": "Reader" })"#,
    ];
    let cases = [
        (r#"control: Call("r", { "least": "900" }), "#, &[thick][..]),
        (r#"control: Try(Sequence([Apply("r"), Apply("never")]), Skip), "#, &[thick, never]),
        ("", late),
        ("", &[r#"name: "r", lhs: (nodes: { "s": "Shelf" }, when: "s.out_degree(\"Holds\") > s.name.len()")"#]),
    ];
    assert_snapshot(
        "why_in_runs",
        &cases.map(|(control, rules)| desk_with(control, rules).run("rules why r --in mine").transcript()).join("\n"),
    );
}

#[test]
fn lint_is_certain_only_where_it_is_right() {
    let lint = |fields, rules: &[&str]| desk_with(fields, rules).run("rules lint mine").stdout;
    let worklist = r#"name: "r", lhs: (when: "vars.queue.len() > 0"), action: "vars.queue.pop()""#;
    assert!(lint(r#"vars: { "queue": [1, 2] }, "#, &[worklist]).starts_with("note: rule `r` may fire for ever"));
    let guarded = |ty| {
        format!(
            r#"name: "r", lhs: (nodes: {{ "b": "Book" }}, unless: [(edges: {{ "e": ("b", "{ty}", "_") }})]), rhs: (edges: {{ "e": ("b", "Holds", "b") }})"#
        )
    };
    assert!(lint("", &[&guarded("Likes")]).contains("will fire for ever"));
    assert!(lint("", &[&guarded("Holds")]).starts_with("0 warnings, 0 notes"));
    assert!(
        lint(r#"control: AsLongAsPossible(Sequence([Apply("r")])), "#, &[r#"name: "r""#])
            .contains("will fire for ever")
    );
    let thick = |name, ty, pages| {
        format!(
            r#"name: "{name}", lhs: (nodes: {{ "{name}": "{ty}" }}, when: "{name}.pages > {pages}"), handles: ["{name}"]"#
        )
    };
    assert!(lint("", &[&thick("a", "Book", 5), &thick("b", "Novel", 5)]).contains("`b` can never fire"));
    assert!(lint("", &[&thick("a", "Book", 5), &thick("b", "Novel", 4)]).starts_with("0 warnings"));
}

#[test]
fn a_run_that_fails_keeps_its_page_and_empty_text_replaces_no_file() {
    let desk = desk_with("", &[r#"name: "r", rhs: (nodes: { "r": "Reader" })"#]);
    assert_eq!(desk.run("rewrite mine --max-steps 2 -o run.html").status, 3);
    assert!(desk.read("run.html").contains("has not ended after 2 steps"));
    desk.write("kept.uml", "mine");
    assert_eq!(
        (desk.run("rewrite examples/sierpinski -o kept.uml").status, desk.read("kept.uml").as_str()),
        (2, "mine")
    );
}

#[test]
fn test_runs_the_cases_own_rules_before_a_namesake() {
    let desk = Desk::new();
    desk.run("rules new one/tasks");
    desk.run("rules new two/tasks");
    desk.run("test two --accept");
    desk.edit("two/tasks/rules.ron", "t.name", "t.type");
    assert_eq!(desk.run("test two --rules one").status, 1);
}

#[test]
fn explore_copes_with_graphs_that_look_alike_everywhere() {
    // Swapping the targets of two edges leads from one set of cycles to every other: one state for each partition of 12.
    let cycles = r#"initial: "for i in 0..12 { let r = add_node(\"Reader\"); add_edge(r, \"Likes\", r); }", "#;
    let swap = r#"name: "swap", lhs: (nodes: { "a": "Reader", "b": "Reader", "c": "Reader", "d": "Reader" },
        edges: { "x": ("a", "Likes", "b"), "y": ("c", "Likes", "d") }, may_coincide: [("a", "b"), ("c", "d"), ("a", "d"), ("b", "c")]),
        rhs: (delete: ["x", "y"], edges: { "u": ("a", "Likes", "d"), "v": ("c", "Likes", "b") })"#;
    assert_eq!(desk_with(cycles, &[swap]).run("explore mine --format json").json()["states"], 77);
}

#[test]
fn lint_finds_rules_that_never_fire_or_never_stop() {
    let cases: [&[&str]; 9] = [
        &[
            r#"name: "any", lhs: (nodes: { "i": "Item" }), handles: ["i"]"#,
            r#"name: "shelved", lhs: (nodes: { "s": "Shelf", "b": "Book" }, edges: { "h": ("s", "Holds", "b") }), handles: ["b"]"#,
        ],
        &[r#"name: "r", lhs: (nodes: { "b": "Book" }, when: "b.pages > 5 && b.pages < 6"), once: ["b"]"#],
        &[r#"name: "r", lhs: (nodes: { "b": "Book" }, when: "b.state == \"Lent\""), once: ["b"]"#],
        &[r#"name: "r", lhs: (nodes: { "b": "Book" }), action: "emit(b.name)""#],
        &[r#"name: "r", lhs: (nodes: { "b": "Book" }), once: ["b"], rhs: (nodes: { "copy": "Novel" })"#],
        &[
            r#"name: "r", lhs: (nodes: { "a": "Item", "b": "Item" }, edges: { "h": ("a", "Holds", "b") }), rhs: (delete: ["h"], edges: { "g": ("b", "Holds", "a") })"#,
        ],
        &[r#"name: "r", lhs: (nodes: { "b": "Book" }, when: "b.pages > 0"), rhs: (set: { "b.name": "\"read\"" })"#],
        &[r#"name: "r", lhs: (nodes: { "b": "Book" }, when: "b.pages > 0"), action: "b.pages -= 1""#],
        &[r#"name: "r", lhs: (nodes: { "b": "Book" }, when: "b.pages > 0"), rhs: (set: { "b.pages": "b.pages - 1" })"#],
    ];
    assert_snapshot("lint", &cases.map(|rules| desk_with("", rules).run("rules lint mine").transcript()).join("\n"));
}

#[test]
fn lint_finds_results_that_depend_on_the_order_of_matches() {
    let cases: [&[&str]; 3] = [
        &[r#"name: "lend_one", lhs: (nodes: { "b": "Book" }), once: [], rhs: (set: { "b.state": "\"lent\"" })"#],
        &[
            r#"name: "number", lhs: (nodes: { "b": "Book" }), once: ["b"], action: "emit(`${unique(\"book\")} is ${b.name}`)""#,
        ],
        &[
            r#"name: "list", lhs: (nodes: { "b": "Book" }), once: ["b"], rhs: (nodes: { "r": "Reader" }), action: "emit(b.name)""#,
        ],
    ];
    assert_snapshot(
        "lint_order",
        &cases.map(|rules| desk_with("", rules).run("rules lint mine mine/start.ron").transcript()).join("\n"),
    );
}

#[test]
fn the_shipped_rules_and_the_examples_have_no_warning() {
    let desk = Desk::new();
    let examples =
        ["sierpinski", "priorities", "mutex-sts", "mutex-alap", "philosophers", "class2sql", "activity-interpreter"];
    let shipped = [
        "normalize",
        "ad2net",
        "ad2pi",
        "paper",
        "informal",
        "explain",
        "colour",
        "explain-net",
        "net2pnml",
        "optimize",
    ]
    .map(String::from);
    for rules in shipped.into_iter().chain(examples.map(|example| format!("examples/{example}"))) {
        let ran = desk.run(&format!("rules lint {rules}"));
        assert_eq!(ran.status, 0, "{rules}: {}", ran.transcript());
    }
}

/// As shipped they are trusted, so their scripts are checked here or nowhere.
#[test]
fn the_shipped_rules_load_as_a_users_own() {
    let library = regraft::pipeline::Library::new(&[concat!(env!("CARGO_MANIFEST_DIR"), "/rules").into()]).unwrap();
    for listed in library.listing().iter().filter(|listed| listed.is_shipped && listed.holds.contains(&"rule set")) {
        library.grammar(&listed.name).unwrap();
    }
}

#[test]
fn the_shipped_rules_say_the_same_as_a_users_own() {
    let desk = Desk::new();
    desk.copy("rules", "copies");
    let [shipped, own] = ["", " --rules copies"].map(|rules| desk.run(&format!("check examples{rules}")).stdout);
    assert!(shipped.contains("deadlock"));
    assert_eq!(shipped, own);
}

#[test]
fn a_shipped_rule_set_is_checked_against_the_users_helpers() {
    let desk = Desk::new();
    desk.write("kernel/helpers.rhai", "fn unrelated() {}");
    let ran = desk.run("check examples/order/order.uml --rules kernel");
    assert!(ran.stderr.contains("unknown function"), "{}", ran.transcript());
}

const LEND: [&str; 2] = [
    r#"name: "lend", params: { "most": 250 }, lhs: (nodes: { "s": "Shelf", "b": "Book" }, edges: { "h": ("s", "Holds", "b") }, when: "b.pages <= most"),
        rhs: (delete: ["h"], retype: { "b": "Novel" }, nodes: { "r": "Reader" }, edges: { "g": ("r", "Holds", "b") }, set: { "b.state": "\"lent\"", "r.name": "\"<Ann>\"" }),
        action: "vars.lent += 1; emit(b.name)""#,
    r#"name: "never", lhs: (nodes: { "s": "Shelf", "t": "Shelf" })"#,
];

#[test]
fn a_trace_shows_each_change_and_each_rollback() {
    let control = r#"vars: { "lent": 0 }, control: Try(Sequence([Apply("lend"), Apply("never")]), Call("lend", { "most": "300" })), "#;
    let desk = desk_with(control, &LEND);
    assert_snapshot("trace", &desk.run("rewrite mine --trace -o run.html").transcript());
    let json = desk.run("rewrite mine --trace --profile --format json").json();
    assert_eq!((json["steps"][1]["rolled_back"].as_u64(), json["applications"].as_u64()), (Some(1), Some(1)));
    assert!(json["rules"][0]["matching_seconds"].as_f64().unwrap() > 0.0);
    let page = desk.read("run.html");
    assert_eq!((page.matches("<section").count(), page.matches("<svg").count()), (5, 7));
    assert!(page.contains("&lt;Ann&gt;") && !page.contains("<Ann>"));
}

#[test]
fn a_rules_parameter_can_be_set_and_a_profile_counts_each_rule() {
    let desk = desk_with(r#"vars: { "lent": 0 }, "#, &LEND);
    assert_eq!(desk.run("rewrite mine").stdout, "Kim\n");
    let ran = desk.run("rewrite mine --param lend.most=999 --profile");
    assert_eq!(ran.stdout, "Emma\nKim\n");
    assert!(ran.stderr.lines().any(|line| line.split_whitespace().take(2).eq(["lend", "2"])), "{}", ran.stderr);
}

#[test]
fn the_user_picks_and_a_seed_repeats() {
    let desk = desk_with("", &[r#"name: "list", lhs: (nodes: { "i": "Item" }), once: ["i"], action: "emit(i.name)""#]);
    let picked = desk.run_with_input("rewrite mine --mode pick", "7\n3\n\n");
    assert_eq!((picked.status, picked.stdout.as_str()), (0, "Kim\ntop\nEmma\n"));
    assert_eq!(desk.run_with_input("rewrite mine --mode pick", "2\nq\n").stdout, "Emma\n");
    // Users' snapshots depend on these.
    let orders = [1, 2, 3, 4].map(|seed| desk.run(&format!("rewrite mine --seed {seed}")).stdout.replace('\n', " "));
    assert_snapshot("seeded_orders", &orders.join("\n"));
}

#[test]
fn explore_counts_the_philosophers_states() {
    let desk = Desk::new();
    for (n, states, transitions) in [(4, 86, 284), (6, 982, 4_884), (8, 13_006, 86_272)] {
        let json = desk.run(&format!("explore examples/philosophers --param n={n} --format json")).json();
        assert_eq!(
            ["states", "transitions", "deadlocks"].map(|field| json[field].as_u64().unwrap()),
            [states, transitions, 1]
        );
        assert_eq!(json["paths"][0].as_array().unwrap().len(), 2 * n);
    }
    assert_snapshot("explore", &desk.run("explore examples/philosophers --param n=2 -o stuck.svg").transcript());
    assert!(desk.read("stuck.svg").contains("HasLeft"));
    assert_eq!(desk.run("explore examples/philosophers --max-states 10").status, 3);
}

#[test]
fn explore_tells_states_apart_by_their_marks_and_variables() {
    let states = |fields: &str, rule: &str| {
        desk_with(fields, &[rule]).run("explore mine --format json").json()["states"].as_u64().unwrap()
    };
    assert_eq!(states("", r#"name: "r", lhs: (nodes: { "b": "Book" }), once: ["b"]"#), 4);
    assert_eq!(states("", r#"name: "r", lhs: (edges: { "h": ("_", "Holds", "_") }), once: ["h"]"#), 4);
    assert_eq!(states("", r#"name: "r", lhs: (nodes: { "i": "Item" }), handles: ["i"]"#), 8);
    assert_eq!(
        states(r#"vars: { "last": [] }, "#, r#"name: "r", lhs: (nodes: { "b": "Book" }), action: "vars.last = [b]""#),
        3
    );
    assert_eq!(states("", r#"name: "r", lhs: (nodes: { "b": "Book" }), action: "emit(b.name)""#), 1);
    assert_eq!(
        states(
            r#"vars: { "done": false }, "#,
            r#"name: "r", lhs: (when: "!vars.done"), action: "vars.done = unique(\"x\") == \"x_4\"""#
        ),
        5
    );
    let invite = |action| {
        format!(
            r#"name: "r", lhs: (nodes: {{ "b": "Book" }}), once: [], rhs: (nodes: {{ "r": "Reader" }}), action: "{action}""#
        )
    };
    let (plain, traced) = (invite("r.name"), invite("r.made_from()"));
    assert_eq!([states("", &plain), states("", &traced)], [2, 3]);
}

#[test]
fn draw_shows_both_sides() {
    let svg = desk_with(r#"vars: { "lent": 0 }, "#, &LEND).run("rules draw mine --only lend").stdout;
    let (left, right) = svg.split_at(svg.rfind("lend: right side").unwrap());
    assert!(["b: Book", "h: Holds", "deleted", "when b.pages &lt;= most"].iter().all(|part| left.contains(part)));
    assert!(
        ["b: Novel", "retyped", "r: Reader", "new"].iter().all(|part| right.contains(part))
            && !right.contains("h: Holds")
    );
}

#[test]
fn new_and_copy_overwrite_nothing() {
    let desk = Desk::new();
    assert_eq!(desk.run("rules copy ad2pi").status, 0);
    assert_eq!(
        desk.run("check examples/order/order.uml --rules ad2pi").transcript(),
        desk.run("check examples/order/order.uml").transcript()
    );
    desk.write("ad2pi/rules.ron", "mine");
    assert_eq!([desk.run("rules copy ad2pi").status, desk.run("rules new ad2pi").status], [2, 2]);
    assert!(desk.read("ad2pi/rules.ron") == "mine" && !desk.path("ad2pi/start.ron").exists());
    assert_snapshot("list", &desk.run("rules list --rules examples/philosophers").stdout);
}

#[test]
fn the_shipped_experiments_pass() {
    let desk = Desk::new();
    desk.copy("snapshots", "snapshots");
    assert_snapshot("experiments", &desk.run("test examples").transcript());
    assert!(desk.run("test examples blocking").stdout.ends_with("10 passed, 0 failed\n"));
}

#[test]
fn test_shows_what_is_new_or_changed_and_accepts_only_when_told() {
    let desk = desk_with(r#"vars: { "lent": 0 }, "#, &LEND);
    desk.write("mine/cases.ron", r#"Cases(version: 1, cases: [Case(name: "lend", rewrite: ["mine"], params: { "lend.most": [200, 300] }, keep: [Text, Counts])])"#);
    let mut transcript = desk.run("test mine").transcript();
    assert!(!desk.path("mine/snapshots").exists());
    assert_eq!(desk.run("test mine --accept").status, 0);
    let file = "mine/snapshots/lend__mine__lend.most=200.snap";
    let stored = insta::Snapshot::from_file(&desk.path(file)).unwrap();
    assert!(format!("{:?}", stored.contents()).contains("Kim"));

    desk.write(file, desk.read(file).replace('\n', "\r\n"));
    desk.write("mine/snapshots/old.snap", "");
    desk.edit("mine/start.ron", "Emma", "Persuasion");
    transcript.push_str(&desk.run("test mine").transcript());
    transcript.push_str(&desk.run("test mine 200").transcript());
    transcript.push_str(&desk.run("test mine nothing").transcript());
    assert_snapshot("test", &transcript);
}
