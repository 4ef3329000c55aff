//! What a rule author is told about a mistake, and what the sandbox refuses.

use crate::{Desk, assert_snapshot};

const METAMODEL: &str = r#"Metamodel(
    version: 1,
    name: "library",
    nodes: {
        "Item": (abstract: true, attributes: { "name": Text }),
        "Book": (extends: ["Item"], attributes: { "pages": Int }, constraints: { "a book has pages": "it.pages >= 0" }),
        "Shelf": (),
    },
    edges: { "Holds": (from: "Shelf", to: "Book", per_target: "0..1") },
)"#;

const START: &str = r#"Model(
    version: 1,
    metamodel: ["library"],
    nodes: { "s": "Shelf", "b": ("Book", { "name": "Emma", "pages": 3 }) },
    edges: { "h": ("s", "Holds", "b") },
)"#;

/// Runs a grammar that has these fields in one rule, for each case, and expects this exit status.
fn assert_messages(snapshot: &str, status: i32, cases: &[&str]) {
    let desk = Desk::new();
    desk.write("mine/metamodel.ron", METAMODEL);
    desk.write("mine/start.ron", START);
    desk.write("mine/helpers.rhai", "fn halve(book) {\n    book.pages / 0\n}\n");
    let transcripts = cases.iter().map(|fields| {
        let header = r#"Grammar(version: 1, name: "mine", metamodel: ["library"], params: { "limit": 3 }, rules: [Rule(name: "r","#;
        desk.write("mine/rules.ron", format!("{header}\n    {fields}\n{})\n", if fields.contains("control:") { "" } else { ")]" }));
        let ran = desk.run("rewrite mine --max-steps 1000");
        assert_eq!((ran.status, ran.stdout.as_str()), (status, ""), "{fields}\n{}", ran.stderr);
        ran.stderr
    });
    assert_snapshot(snapshot, &transcripts.collect::<Vec<_>>().join("\n"));
}

#[test]
fn mistakes_in_patterns() {
    assert_messages(
        "mistakes_in_patterns",
        2,
        &[
            r#"lhs: (nodes: { "b": "Bok" })"#,
            r#"lhs: (node: { "b": "Book" })"#,
            r#"lhs: (nodes: { "b": "Holds" })"#,
            r#"lhs: (nodes: { "b": "Book", "b": "Shelf" })"#,
            r#"lhs: (nodes: { "if": "Book" })"#,
            r#"lhs: (nodes: { "b": "Book" }, edges: { "h": ("s", "Holds", "b") })"#,
            r#"lhs: (nodes: { "b": "Book", "s": "Shelf" }, edges: { "h": ("b", "Holds", "s") })"#,
            r#"lhs: (nodes: { "b": "Book" } once: ["b"]"#,
            r#"lhs: (nodes: { "b": "Book" }), once: ["c"]"#,
            r#"lhs: (nodes: { "b": "Book" }), rhs: (delete: ["b"])"#,
            r#"lhs: (nodes: { "b": "Book" }), dangling: Remove, rhs: (delete: ["b"])"#,
            r#"lhs: (nodes: { "b": "Book" }), rhs: (nodes: { "i": "Item" })"#,
            r#"lhs: (nodes: { "b": "Book", "s": "Shelf" }), rhs: (keep: ["s"], edges: { "h": ("s", "Holds", "b") })"#,
            r#"lhs: (nodes: { "b": "Book" }), rhs: (set: { "b.page": "1" })"#,
        ],
    );
}

#[test]
fn mistakes_with_paths_retyping_and_control() {
    assert_messages(
        "mistakes_in_control",
        2,
        &[
            r#"lhs: (nodes: { "b": "Book", "s": "Shelf" }, edges: { "h": ("s", "Holds+", "b") })"#,
            r#"lhs: (nodes: { "b": "Book", "s": "Shelf" }, paths: [("s", "Hold+", "b")])"#,
            r#"lhs: (nodes: { "b": "Book", "s": "Shelf" }, paths: [("s", "Holds++", "b")])"#,
            r#"lhs: (nodes: { "b": "Book" }), rhs: (retype: { "b": "Shelf" })"#,
            r#"lhs: (nodes: { "b": "Book" }, rhs: (delete: ["b"]))"#,
            r#"), Rule(name: "r""#,
            r#")], control: Apply("rr")"#,
            r#")], control: Loop(Apply("r"))"#,
            r#"params: { "size": 1 })], control: Call("r", { "sise": "2" })"#,
            r#")], control: Repeat("\"3\"", Apply("r"))"#,
            r#"lhs: (nodes: { "s": "Shelf", "t": "Shelf" }))], control: Apply("r")"#,
        ],
    );
}

#[test]
fn mistakes_in_scripts() {
    assert_messages(
        "mistakes_in_scripts",
        2,
        &[
            r#"lhs: (nodes: { "b": "Book" }, when: "b.name == \"x\" && b.pagse > 1")"#,
            "lhs: (nodes: { \"book\": \"Book\" }), action: r#\"\n        let size = 1;\n        emit(boko.name);\n    \"#",
            r#"lhs: (nodes: { "b": "Book" }, when: "b.pages > params.limt")"#,
            r#"lhs: (nodes: { "b": "Book" }), action: "emitt(b.name)""#,
            r#"lhs: (nodes: { "b": "Book" }), action: "emit(b.name.to_uper())""#,
            r#"lhs: (nodes: { "b": "Book" }), action: "emit(`${b.incoming(\"Hold\").len()}`)""#,
            r#"lhs: (nodes: { "b": "Book" }), action: "emit(b.name""#,
            r#"lhs: (nodes: { "b": "Book" }, when: "b.pages")"#,
            r#"lhs: (nodes: { "b": "Book" }, when: "b.pages = 1; true")"#,
            r#"lhs: (nodes: { "b": "Book" }), rhs: (set: { "b.pages": "b.name" })"#,
            r#"lhs: (nodes: { "b": "Book" }), once: ["b"], action: "halve(b)""#,
            r#"lhs: (nodes: { "b": "Book" }), once: ["b"], action: "emit(b.pages)""#,
            r#"lhs: (nodes: { "b": "Book" }), once: ["b"], action: "fail(b, \"too thin\")""#,
            r#"lhs: (nodes: { "b": "Book" }), once: ["b"], rhs: (set: { "b.pages": "-1" })"#,
            r#"lhs: (nodes: { "b": "Book" }), once: ["b"], rhs: (nodes: { "s": "Shelf" }, edges: { "h": ("s", "Holds", "b") })"#,
        ],
    );
}

#[test]
fn scripts_reach_nothing_outside() {
    assert_messages(
        "sandbox_refusals",
        2,
        &[
            r#"action: "import \"helpers\" as h;""#,
            r#"action: "eval(\"1\")""#,
            r#"action: "sleep(60)""#,
            r#"action: "Fn(\"sleep\").call(60.0)""#,
            r#"action: "timestamp()""#,
        ],
    );
}

#[test]
fn what_never_ends_is_stopped() {
    assert_messages(
        "limits",
        3,
        &[
            r#"lhs: (nodes: { "b": "Book" }), action: "emit(b.name)""#,
            r#"lhs: (nodes: { "b": "Book" }), rhs: (nodes: { "c": "Book" })"#,
            r#"action: "loop { }""#,
            r#"action: "let s = \"x\"; loop { s += s; }""#,
            r#"action: "let a = []; a.pad(1000000000, 0);""#,
            r#"action: "fn down(n) { down(n + 1) } down(0)""#,
        ],
    );
}

#[test]
fn a_file_of_a_later_version_is_refused_for_that() {
    let desk = Desk::new();
    desk.write("mine.ron", r#"Grammar(version: 2, name: "mine", something_new: true)"#);
    let ran = desk.run("rewrite mine.ron");
    assert!(ran.status == 2 && ran.stderr.contains("format version 2"), "{}", ran.transcript());
}
