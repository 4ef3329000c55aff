//! `regraft pi`, and `check` on its files.

use crate::{Desk, assert_snapshot};

const CELL: &str = "agent Cell(i,o) = i(x).'o<x>.Cell(i,o)\n";

#[test]
fn each_command_answers_in_mwbs_words() {
    let script = r#"input "examples/pi/buffer.mwb"
        env Cell
        transitions Chain(i,o)
        transitions (^n)('a<n,b>.n.0 | [a=b]c(x,y).0)
        transitions 0
        wtransitions a.t.0 + t.'b<a>.0
        traces Cell(i,o) + t.(^n)'o<n>.n.0
        size Chain
        sort Chain
        sort a(x).0 | 'a.0
        eqd (i,o) Chain(i,o) Queue(i,o)
        weqd (i,o) Bag(i,o) Queue(i,o)
        eq (a.0 | 'b.0) (a.'b.0 + 'b.a.0)
        eq Cell 0
        check Cell(i,o) <o>TT
        prove Cell(i,o) <o>TT
        verify 7 false Cell(i,o) TT
        deadlocks Chain(i,o)
        deadlocks (^a,b)(t.0 | 'a<b>.0 | a(x).[x=a]t.0) + go.0
        step Cell(i,o) + t.0
        0
        7

        q
        help weq
        clear
        env
        quit
        size 0"#;
    assert_snapshot("pi_commands", &Desk::new().run_with_input("pi", script).transcript());
}

#[test]
fn each_mistake_has_its_place_and_the_other_commands_still_run() {
    let desk = Desk::new();
    let script = r#"agent Free(a) = a.'b.0
agent Cell(i,o) = i(x).'o<x>.Cell(i)
size Cell(a,b)
agent Loop(a) = a.0 + Again(a)
agent Again(a) = (^b)Loop(b)
deadlocks Loop(a)
agent One(a) = a.0
size One(a,b)
size Ome(a)
size 'a<b>
size a.0 | a
size a<b>.0
size t.(\x)0
agent Many(a) = !a.0
agent Open(a) = (a.0 | a.0
agent Upper(A) = 0
deadlock One(a)
feq 0 0
prove One(a) nu X.TT & X
prove One(a) nu X.not X
prove One(a) <a>
input "missing.mwb"
input "mistakes.mwb"
size One(a)
"#;
    desk.write("mistakes.mwb", script);
    assert_snapshot(
        "pi_mistakes",
        &desk.run("pi mistakes.mwb").transcript().replace("No such file or directory (os error 2)", "(not found)"),
    );
}

#[test]
fn the_exit_status_is_that_of_the_worst_answer() {
    let desk = Desk::new();
    desk.write("grows.mwb", "agent G(a) = a.(G(a) | G(a))");
    desk.write("unguarded.mwb", "agent U = t.0 + U");
    desk.write("comment.mwb", "size 0 (* never closed");
    let cases = [
        ("pi examples/pi/handover.mwb", 0),
        ("pi -e 'eq t.0 0' -e 'eq 0 0'", 1),
        ("pi grows.mwb -e 'size G(a)' --max-states 100", 3),
        ("pi grows.mwb -e 'size G(a)' --timeout 0", 3),
        ("pi grows.mwb -e 'size G(a)' -e 'deadlocks 0' --max-states 100", 1),
        ("pi -e 'deadlocks 0' -e 'size P'", 2),
        ("pi -e quit -e 'size P'", 0),
        ("pi unguarded.mwb", 2),
        ("pi unguarded.mwb -e 'size 0'", 0),
        ("pi comment.mwb", 2),
        ("pi missing.mwb", 2),
    ];
    cases.into_iter().for_each(|(arguments, status)| assert_eq!(desk.run(arguments).status, status, "{arguments}"));
}

#[test]
fn a_file_means_the_same_however_it_is_saved() {
    let (desk, text) =
        (Desk::new(), format!("(* Björn *)\n{CELL}agent Two(i,o) = \\\n Cell(i,o) | Cell(i,o)\nsize Two(i,o)"));
    let forms: [Vec<u8>; 6] = [
        text.clone().into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        format!("\u{feff}{}", text.replace(' ', "\t")).into(),
        text.chars().map(|letter| letter as u8).collect(),
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    desk.write("plain.mwb", &text);
    let expected = desk.run("pi plain.mwb").transcript();
    assert!(expected.ends_with("exit status 0\n") && expected.starts_with(|first: char| first.is_ascii_digit()));
    for form in forms {
        desk.write("deep/Saved.MWB", form);
        desk.write("deep/outer.mwb", "input \"Saved.MWB\"");
        assert_eq!(desk.run("pi deep/outer.mwb").transcript(), expected);
    }
}

#[test]
fn json_has_every_answer_and_error() {
    let ran = Desk::new().run("pi examples/pi/dropped-call.mwb --format json -e 'deadlocks Main' -e 'weq a.0 b.0' -e 'size Nobody' -e 'time prove 0 TT'");
    let mut json = ran.json();
    assert!(json["results"][3]["seconds"].take().is_f64());
    assert_snapshot("pi_json", &format!("{json:#}\nexit status {}", ran.status));
}

#[test]
fn the_transition_system_is_written_in_each_format() {
    let desk = Desk::new();
    desk.write("cell.mwb", format!("{CELL}agent Main(i,o) = Cell(i,o) + t.0"));
    assert_eq!(desk.run("pi cell.mwb -o main.aut -o main.dot -o main.svg").transcript(), "exit status 0\n");
    assert_eq!(desk.read("main.aut"), "des (0,4,4)\n(0,\"i(x)\",1)\n(0,\"tau\",2)\n(1,\"'o<x>\",3)\n(3,\"i(x)\",1)\n");
    assert!(desk.read("main.dot").contains("Cell<i,o>") && desk.read("main.svg").contains("Cell&lt;i,o&gt;"));
    desk.run("pi cell.mwb -e 'size Cell(a,b)' -o last.aut");
    desk.run("pi cell.mwb -e 'size 0' --only Cell(a,b) -o named.aut");
    assert!(
        desk.read("last.aut").starts_with("des (0,2,2)\n(0,\"a(x)\",1)")
            && desk.read("last.aut") == desk.read("named.aut")
    );
    let grows = desk.run("pi -e 'agent G = t.(G | G)' --only G -o grows.aut --max-states 50");
    assert!(grows.status == 3 && !desk.path("grows.aut").exists());
}

#[test]
fn check_takes_a_file_of_agents() {
    let desk = Desk::new();
    desk.write("ends.mwb", "agent Main = t.0");
    desk.write("short.mwb", format!("{CELL}agent Main = (^a)Cell(a)"));
    desk.write("typo.mwb", "agent Main = (^a)(a.Main | 'b.0)");
    let runs = [
        "check examples/pi",
        "check examples/pi/buffer.mwb",
        "check examples/pi/buffer.mwb --only Chain",
        "check examples/pi/buffer.mwb --only Chian",
        "check ends.mwb typo.mwb",
        "check short.mwb",
        "check ends.mwb --via net",
        "check ends.mwb -o ends.svg",
        "translate ends.mwb --to mwb",
    ];
    assert_snapshot(
        "pi_check",
        &runs.map(|arguments| format!("$ {arguments}\n{}", desk.run(arguments).transcript())).concat(),
    );
    let ran = desk
        .run("check examples/pi/dropped-call.mwb --format json -o report.html -o report.sarif -o run.sequence.puml");
    assert_eq!((ran.status, &ran.json()["results"][0]["kind"]), (1, &"agent".into()));
    assert!(
        desk.read("report.html").contains("waits to send on line2") && desk.read("report.sarif").contains("Exchange")
    );
}

#[test]
fn a_translated_diagram_keeps_its_verdict() {
    let desk = Desk::new();
    for (model, status) in [("order.uml", 0), ("order-stuck.uml", 1), ("order-out-of-stock.puml", 1)] {
        desk.run(&format!("translate examples/order/{model} --to mwb -o model.mwb"));
        // With its marks, as MWB reads it, and by the general semantics with its marks.
        desk.write("mobile.mwb", desk.read("model.mwb").replace("agent Main = ", "agent Main = (^m)[m=m]"));
        let runs = [
            "check model.mwb",
            "pi model.mwb -e 'deadlocks Main'",
            "pi model.mwb -e 'deadlocks Main' --no-reduce",
            "check mobile.mwb",
        ];
        runs.into_iter().for_each(|arguments| assert_eq!(desk.run(arguments).status, status, "{model}: {arguments}"));
    }
}

#[test]
fn marks_mean_the_same_with_and_without_name_passing() {
    let desk = Desk::new();
    let cases = [
        ("agent Main = (^a,b,c)('a<b>.0 | a(x).([x=b]Done + [x=c]t.Done))", 0),
        ("agent L = t.L\nagent Main = t.L + Done (*@must-stop*)", 1),
        ("agent Main = t.Main + Done (*@must-stop*)", 0),
        ("agent S(a) = 'a.0 (*@rest*)\nagent Main = (^a)S(a)", 1),
        ("agent S(a) = 'a<a>.0 (*@rest*)\nagent Main = (^a)S(a)", 1),
        ("agent S(a) = a(x).0 (*@rest*)\nagent Main = (^a)S(a)", 0),
    ];
    for (text, status) in cases {
        desk.write("marked.mwb", format!("(*@rest*)\nagent Done = t.Done (*@end*)\n{text}\nsize Done (*@end*)"));
        assert_eq!((desk.run("check marked.mwb").status, desk.run("pi marked.mwb").status), (status, 0), "{text}");
    }
}

#[test]
fn a_pipe_has_the_commands_of_a_file() {
    let desk = Desk::new();
    let script = "set remember off.\nsize 0\nset threshold (5\nsize (t.0 (* one\n( *) |\n\n t.0)\nsize \\\n t.0\n";
    desk.write("script.mwb", script);
    for ran in [desk.run("pi script.mwb"), desk.run_with_input("pi", script)] {
        assert_eq!(ran.transcript(), "1\n3\n2\nexit status 0\n");
    }
}

#[test]
fn rules_may_write_agents_that_pass_names() {
    let desk = Desk::new();
    desk.run("rules copy ad2pi mine");
    desk.edit("mine/rules.ron", "`(^${channel(x)})`", "`(^${channel(x)})[${channel(x)}=${channel(x)}]`");
    let ran = desk.run("check examples/order/order.uml examples/order/order-stuck.uml --rules mine");
    assert_snapshot("pi_mobile_rules", &ran.transcript());
    assert_eq!(desk.run("check examples/order/order.uml --rules mine --strict").status, 3);
}
