//! `rewrite`.

use crate::Desk;

fn counts(desk: &Desk, arguments: &str) -> [u64; 3] {
    let json = desk.run(&format!("rewrite {arguments} --format json")).json();
    ["nodes", "edges", "applications"].map(|field| json[field].as_u64().unwrap())
}

#[test]
fn sierpinski_has_its_counts() {
    let desk = Desk::new();
    for generations in [0, 1, 7] {
        let triangles = 3u64.pow(generations);
        let expected = [3 * (triangles + 1) / 2, 3 * triangles, (triangles - 1) / 2];
        assert_eq!(counts(&desk, &format!("examples/sierpinski --param generations={generations}")), expected);
    }
}

#[test]
fn priorities_has_its_counts() {
    let desk = Desk::new();
    for n in [1, 2, 5_000] {
        assert_eq!(counts(&desk, &format!("examples/priorities/rules.ron --param n={n}")), [2 * n, 3 * n, 2 * n]);
    }
}

#[test]
fn both_mutex_workloads_have_their_counts() {
    let desk = Desk::new();
    for n in [2, 3, 5_000] {
        assert_eq!(counts(&desk, &format!("examples/mutex-sts --param n={n}")), [n + 1, n + 1, 5 * n - 1]);
        assert_eq!(counts(&desk, &format!("examples/mutex-alap --param n={n}")), [2 * n, 2 * n, 4 * n]);
    }
}

#[test]
fn a_result_can_be_stored_and_rewritten_further() {
    let desk = Desk::new();
    for file in ["one.ron", "one.json", "one.graphml"] {
        desk.run(&format!("rewrite examples/sierpinski --param generations=1 -o {file}"));
        assert_eq!(counts(&desk, &format!("examples/sierpinski {file} --param generations=2")), [15, 27, 3]);
    }
}

#[test]
fn a_shipped_rule_set_runs_by_name_and_prints_its_text() {
    let desk = Desk::new();
    let translated = desk.run("translate examples/order/order.uml --to mwb").stdout;
    assert_eq!(desk.run("rewrite ad2pi examples/order/order.uml").stdout, translated);
    assert_eq!(desk.run("rewrite ad2pi examples/order/order.uml -o order.mwb").status, 0);
    assert_eq!(desk.read("order.mwb"), translated);
}

#[test]
fn a_rule_set_can_extend_the_one_that_it_shadows() {
    let desk = Desk::new();
    desk.write("mine/rules.ron", r#"Grammar(version: 1, name: "ad2pi", extends: "ad2pi", without: ["bar"])"#);
    let ran = desk.run("check examples/order/order.uml --rules mine");
    assert!(ran.status == 2 && ran.stderr.contains("no rule of `ad2pi` handles Fork"), "{}", ran.transcript());
}

#[test]
fn rule_files_may_have_a_byte_order_mark_and_crlf() {
    let desk = Desk::new();
    desk.copy("rules/ad2pi", "mine");
    for file in ["mine/rules.ron", "mine/helpers.rhai"] {
        desk.write(file, format!("\u{feff}{}", desk.read(file).replace('\n', "\r\n")));
    }
    let translate = |flags| desk.run(&format!("translate examples/order/order.uml --to mwb{flags}")).transcript();
    assert_eq!(translate(" --rules mine"), translate(""));
}
