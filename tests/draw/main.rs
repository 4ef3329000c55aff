//! Pictures, checked through the text that is written. With `REGRAFT_GALLERY=DIR` they are saved there too.

mod drawing;
mod groups;
mod model;
mod own_layout;
mod png;

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Instant;

use drawing::{Drawing, bounds};
use model::Model;
use regraft::draw::{MAX_EDGES, MAX_NODES, Picture, dot, svg};

const RED: &str = "#d1242f";
const BLUE: &str = "#0969da";
const HOSTILE: &str = "</script>\"&'\\N\u{0}\u{1b}\u{ffff}]]>&lt;\\";

fn order() -> Model {
    Model::activity(
        "Initial:i > Receive order > Decision:In stock? > [accepted] > Fill order > Fork:f > Ship order > Join:j
         f > Send invoice > Accept payment > j > Merge:m > Close order > ActivityFinal:e
         In stock? > [rejected] > m",
    )
}

fn deadlock() -> Model {
    let mut model = Model::activity(
        "Initial:i > Decision:Paid? > [yes] > Pack > Join:j > Deliver > ActivityFinal:e
         Paid? > [else] > Remind > j",
    );
    for on_path in ["i", "i > Paid?", "Paid?", "Paid? > Pack", "Pack"] {
        model.mark(on_path, "", BLUE, "");
    }
    model.mark("Pack > j", "", RED, "token");
    model.mark("j", "#ffd6d6", RED, "stuck");
    model.mark("Deliver", "#eee", "#8c959f", "unreachable");
    model
}

fn chain(length: usize) -> Model {
    Model::activity(&(0..length).map(|step| format!("step {step}")).collect::<Vec<_>>().join(" > "))
}

fn fan(opening: &str, closing: &str, width: usize) -> Model {
    let branches: String = (0..width).map(|branch| format!("\nf > task {branch} > j")).collect();
    Model::activity(&format!("Initial:i > {opening}:f\n{closing}:j > ActivityFinal:e{branches}"))
}

fn random(seed: u64, nodes: usize, edges: usize) -> Model {
    let types = ["Action", "Action", "Decision", "Merge", "Fork", "Join", "Initial", "FlowFinal", "Other"];
    let (mut random, mut model) = (fastrand::Rng::with_seed(seed), Model::activity(""));
    let nodes: Vec<_> = (0..nodes).map(|n| model.node(random.choice(types).unwrap(), &format!("node {n}"))).collect();
    for _ in 0..edges {
        let edge = model.edge(nodes[random.usize(..nodes.len())], "Flow", nodes[random.usize(..nodes.len())]);
        model.graph.set(edge, "guard", random.choice(["", "", "x > 0"]).unwrap()).unwrap();
    }
    model
}

#[test]
fn an_activity_runs_from_the_top_down() {
    let drawing = order().draw("Order", &["ok: 14 states"]);
    let tops = ["i", "Receive order", "In stock?", "f", "j", "m", "e"].map(|id| drawing.frame(id).unwrap()[1]);
    assert!(tops.is_sorted());
    assert!(drawing.shows("[accepted]") && drawing.shows("ok: 14 states"));
    assert_eq!(drawing.svg, order().draw("Order", &["ok: 14 states"]).svg);
}

#[test]
fn snapshots() {
    let model = deadlock();
    let drawing = model.draw("Deadlock", &["fault: deadlock", "The join waits for Remind, which never runs."]);
    insta::with_settings!({ snapshot_path => "../../snapshots/draw", prepend_module_to_snapshot => false }, {
        insta::assert_snapshot!("deadlock_svg", drawing.svg);
        insta::assert_snapshot!("deadlock_dot", model.dot("Deadlock"));
    });
}

#[test]
fn loops_and_parallel_edges_each_get_a_line() {
    let nested = Model::activity(
        "Initial:i > Merge:outer > Take next batch > Merge:inner > Process item > Decision:More items?
         More items? > [yes] > inner
         More items? > [no] > Commit > Decision:More batches? > [yes] > outer
         More batches? > [no] > ActivityFinal:e",
    );
    let drawing = nested.draw("Nested loops", &[]);
    assert_eq!(drawing.lines.len(), nested.graph.edge_count());
    let middles: Vec<_> = drawing.nodes.iter().map(|(_, frame)| frame[0].midpoint(frame[2])).collect();
    assert!(middles.iter().all(|&x| x == middles[0]), "the flow is not straight: {middles:?}");
    let tight = Model::activity(
        "Initial:i > Poll > [busy] > Poll > [timeout] > Poll > [a] > Read > Decision:Valid? > [again] > Valid?
         Poll > [b] > Read
         Valid? > [retry] > Read
         Valid? > [no] > FlowFinal:x
         Valid? > [yes] > Store > Log > Store
         Valid? > [perhaps] > Ask > ActivityFinal:e
         Log > e",
    );
    assert_eq!(tight.draw("Tight loops", &[]).lines.len(), tight.graph.edge_count());
}

#[test]
fn a_larger_process_is_tidy() {
    let mut model = Model::activity(
        "Initial:i > Register claim > Merge:m > Check documents > Decision:Complete? > [yes] > Fork:f > Assess damage
         Complete? > [no] > Ask the customer > Decision:Answered? > [in time] > m
         Answered? > [too late] > Archive > FlowFinal:x
         Assess damage > Decision:Large? > [over limit] > Send an expert > Write report > Merge:n > Join:j
         Large? > [else] > n
         f > Check policy > Fork:g > Look for fraud > j
         g > Notify broker > FlowFinal:y
         f > Reserve funds > j > Decision:Verdict > [pay] > Transfer money > Merge:o > Close claim > ActivityFinal:e
         Verdict > [reject] > Write letter > o
         Verdict > [unclear] > Check documents",
    );
    model.mark("Large?", "#fff8c5", "#bf8700", "guards overlap");
    model.mark("Large? > n", "", RED, "token");
    assert_eq!(model.draw("Claim", &[]).lines.len(), model.graph.edge_count());
}

#[test]
fn a_bar_spans_its_branches() {
    let drawing = fan("Fork", "Join", 12).draw("Wide fork", &[]);
    let bar = drawing.frame("f").unwrap();
    for branch in (0..12).map(|branch| drawing.frame(&format!("task {branch}")).unwrap()) {
        assert!((bar[0]..bar[2]).contains(&((branch[0] + branch[2]) / 2.0)));
    }
    fan("Decision", "Merge", 6).draw("Wide decision", &[]);
}

#[test]
fn long_names_wrap() {
    let long = "Check the customer's credit rating against the limit agreed with the sales department";
    let question = "Decision:Is the order above the approval limit?";
    let model = Model::activity(&format!(
        "Initial:i > {long} > {question} > [amount >= 10000 && customer.rating < 3] > 注文内容を確認して在庫を引き当てる
         注文内容を確認して在庫を引き当てる > First\\nSecond > ActivityFinal:e
         {question} > [それ以外] > recalculateOutstandingBalanceForAllAccounts > Other:pin > e"
    ));
    let drawing = model.draw("Names", &[]);
    for line in ["注文内容を確認して在庫を", "First", "Second"] {
        assert!(drawing.texts.iter().any(|text| text == line), "{line} in {:?}", drawing.texts);
    }
}

#[test]
fn every_shape_shows_its_marks() {
    let path = "Initial:a# > b# > Decision:c# > Fork:d# > Other:e# > FlowFinal:f# > ActivityFinal:g#\n";
    let mut model = Model::activity(&["0", "1", "2", "3"].map(|column| path.replace('#', column)).concat());
    let marks = [("#ffd6d6", RED, "stuck"), ("", BLUE, ""), ("#fff8c5", "#d4a72c", "warning"), ("#eee", "gray", "")];
    for (column, (fill, outline, badge)) in marks.into_iter().enumerate() {
        ('a'..='g').for_each(|row| model.mark(&format!("{row}{column}"), fill, outline, badge));
    }
    let drawing = model.draw("Marks", &[]);
    let groups: Vec<_> = drawing.svg.split("<g ").filter(|group| group.contains("(stuck)")).collect();
    assert_eq!(groups.len(), 7);
    for mark in [r##"fill="#ffd6d6""##, r##"stroke="#d1242f" stroke-width="2.5""##, ">stuck</text>"] {
        assert!(groups.iter().all(|group| group.contains(mark)), "{mark}");
    }
}

#[test]
fn types_without_a_look_show_their_attributes_and_hidden_ones_nothing() {
    let mut model = Model::new(
        r#"Metamodel(version: 1, name: "plain",
            nodes: {
                "Place": (attributes: { "name": Text, "tokens": Int }),
                "Step": (attributes: { "name": Text }, look: (shape: Ellipse, label: ["{type} {name}"])),
                "Secret": (attributes: { "name": Text }, look: (hidden: true)),
            },
            edges: { "Arc": (attributes: { "weight": Int }), "Reads": (look: (line: Dashed)) })"#,
    );
    let [a, b, step, secret] =
        [("Place", "a"), ("Place", "b"), ("Step", "t"), ("Secret", "s")].map(|(ty, name)| model.node(ty, name));
    let arc = model.edge(a, "Arc", step);
    for (source, ty, target) in [(step, "Arc", b), (b, "Reads", a), (a, "Arc", secret)] {
        model.edge(source, ty, target);
    }
    model.graph.set(a, "tokens", 2).unwrap();
    model.graph.set(arc, "weight", 3).unwrap();
    let drawing = model.draw("Plain", &[]);
    assert_eq!(drawing.texts.join("|"), "Plain|Place|name = a|tokens = 2|Place|name = b|Step t|Arc|weight = 3|Arc");
    assert_eq!((drawing.nodes.len(), drawing.lines.len()), (3, 3));
    assert_eq!(model.dot("").matches("->").count(), 3);
}

fn hostile() -> Model {
    let mut model = Model::activity(&format!("{HOSTILE} > [{HOSTILE}x] > b"));
    model.mark(HOSTILE, "red\" onload=\"x", "url(#x)", HOSTILE);
    model.mark("b", "#12345", "#ggg", "");
    model
}

#[test]
fn text_stays_text() {
    let drawing = hostile().draw(HOSTILE, &[HOSTILE]);
    let printable = "</script>\"&'\\N]]>&lt;\\";
    assert_eq!(drawing.texts[..3], [printable; 3]);
    assert!(drawing.frame(printable).is_some());
    for leak in ["<script", "</script", "onload", "url(", "#12345", "#ggg"] {
        assert!(!drawing.svg.contains(leak), "{leak}");
    }
}

#[test]
fn graphviz_reads_the_dot() {
    let models = [order(), deadlock(), random(1, 40, 40), hostile(), groups::shop(), Model::activity("")];
    let caption = [HOSTILE.to_owned()];
    let text = dot(&models.each_ref().map(|model| Picture { title: HOSTILE, caption: &caption, graph: &model.graph }));
    let pipe = Stdio::piped;
    let Ok(mut graphviz) = Command::new("dot").arg("-Tplain").stdin(pipe()).stdout(pipe()).stderr(pipe()).spawn()
    else {
        return eprintln!("skipped: Graphviz is not installed");
    };
    graphviz.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    let output = graphviz.wait_with_output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    let edges = String::from_utf8_lossy(&output.stdout).lines().filter(|line| line.starts_with("edge ")).count();
    assert_eq!(edges, text.matches(" -> ").count());
    assert!(text.contains("label=\"Warehouse\""));
}

#[test]
fn pictures_are_stacked_and_may_be_empty() {
    assert_eq!(Model::activity("").draw("Empty", &[]).texts, ["Empty"]);
    assert!(Drawing::read(svg(&[])).texts.is_empty());
    let model = order();
    let picture = Picture { title: "Order", caption: &[], graph: &model.graph };
    let height = |count| svg(&vec![picture; count]).split('"').nth(5).unwrap().parse::<f64>().unwrap();
    assert!(height(2) > 1.9 * height(1));
}

#[test]
fn random_graphs_are_tidy() {
    for seed in 0..150 {
        let model = random(seed, 1 + seed as usize % 14, seed as usize % 23);
        let drawing = model.draw("Random", &[]);
        assert_eq!(drawing.lines.len(), model.graph.edge_count());
        assert_eq!(drawing.svg, model.draw("Random", &[]).svg);
        let lefts: Vec<_> = drawing.nodes.iter().map(|(_, frame)| [frame[0], 0.0]).collect();
        assert!(bounds(&lefts)[2] - bounds(&lefts)[0] < 2_000.0, "seed {seed} is spread out");
    }
}

#[test]
fn a_graph_is_whole_up_to_the_limit() {
    assert_eq!(chain(MAX_NODES).draw("Longest chain", &[]).nodes.len(), MAX_NODES);
    assert_eq!(fan("Fork", "Join", MAX_EDGES / 2 - 1).draw("Widest fork", &[]).lines.len(), MAX_EDGES);
    let cut = chain(MAX_NODES + 1).draw("Cut chain", &[]);
    assert!(cut.shows("80 of 401 nodes") && cut.shows("… 1 more") && cut.frame("step 0").is_some());
}

#[test]
fn a_huge_graph_shows_the_part_around_its_finding() {
    let mut model = chain(100_000);
    (0..70_000).for_each(|step| model.mark(&format!("step {step}"), "", BLUE, ""));
    model.mark("step 70000", "#ffd6d6", RED, "stuck");
    let drawing = model.draw("Huge", &[]);
    assert!(["step 69990", "step 70000", "step 70010"].iter().all(|id| drawing.frame(id).is_some()));
    assert!(drawing.shows("of 100000 nodes") && drawing.shows("Marked elements not shown"));
    let start = Instant::now();
    let dot = model.dot("Huge");
    println!("as DOT: {:.2?}", start.elapsed());
    assert_eq!(dot.matches("->").count(), 99_999);
}

#[test]
fn a_hub_shows_its_marked_branch_and_counts_the_rest() {
    let mut model = fan("Fork", "Join", 10_000);
    model.mark("task 9000 > j", "", RED, "token");
    let drawing = model.draw("Hub", &[]);
    assert!(drawing.frame("task 9000").is_some() && drawing.shows("… 9987 more"));
}

#[test]
fn a_tangle_is_cut_even_within_the_limits() {
    assert!(random(1, MAX_NODES, MAX_EDGES).draw("Tangle", &[]).shows("Too large"));
    for (nodes, edges) in [(1, 10_000), (2, MAX_EDGES), (12, 300), (100, 200), (200, 280), (MAX_NODES, 420)] {
        random(2, nodes, edges).draw(&format!("Tangle of {nodes}"), &[]);
    }
}
