//! Pictures, checked through the text that is written. With `REGRAFT_GALLERY=DIR` they are saved there too.

use std::collections::HashMap;
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Instant;

use quick_xml::events::Event;
use regraft::diagnostic::Source;
use regraft::draw::{MAX_EDGES, MAX_NODES, Picture, dot, svg};
use regraft::graph::{EdgeId, Element, Graph, Metamodel, NodeId, Origin};

const RED: &str = "#d1242f";
const BLUE: &str = "#0969da";
const HOSTILE: &str = "</script>\"&'\\N\u{0}\u{1b}\u{ffff}]]>&lt;\\";

struct Model {
    graph: Graph,
    nodes: HashMap<String, NodeId>,
}

impl Model {
    fn new(metamodel: &str) -> Self {
        let metamodel = Metamodel::parse(&Source::new("metamodel.ron", metamodel)).unwrap();
        Self { graph: Graph::new(&metamodel), nodes: HashMap::new() }
    }

    /// Each line is a path such as `Initial:i > Pay > Decision:d > [yes] > Ship`. A bare name is an action.
    fn activity(paths: &str) -> Self {
        let mut model = Self::new(include_str!("../rules/activity/metamodel.ron"));
        for path in paths.lines().filter(|path| !path.trim().is_empty()) {
            let (mut previous, mut guard) = (None, "");
            for step in path.split(" > ").map(str::trim) {
                if step.starts_with('[') {
                    guard = step.trim_matches(['[', ']']);
                    continue;
                }
                let (ty, name) = step.split_once(':').unwrap_or(("Action", step));
                let node = model.nodes.get(name).copied().unwrap_or_else(|| model.node(ty, name));
                if let Some(previous) = previous.replace(node) {
                    let edge = model.edge(previous, "Flow", node);
                    model.graph.set(edge, "guard", std::mem::take(&mut guard)).unwrap();
                }
            }
        }
        model
    }

    fn node(&mut self, ty: &str, name: &str) -> NodeId {
        let node = self.graph.add_node(self.graph.metamodel().node_type(ty).unwrap()).unwrap();
        self.graph.set(node, "name", name.replace("\\n", "\n").as_str()).unwrap();
        self.graph.set_origin(node, Origin { id: name.into(), span: Source::new("model", "").span(0..0) });
        self.nodes.insert(name.into(), node);
        node
    }

    fn edge(&mut self, source: NodeId, ty: &str, target: NodeId) -> EdgeId {
        self.graph.add_edge(source, self.graph.metamodel().edge_type(ty).unwrap(), target).unwrap()
    }

    /// Marks a node, or the edge `source > target`.
    fn mark(&mut self, name: &str, fill: &str, outline: &str, badge: &str) {
        let graph = &mut self.graph;
        let element: Element = match name.split_once(" > ").map(|(a, b)| (self.nodes[a], self.nodes[b])) {
            Some(ends) => graph.edges().find(|&edge| (graph.source(edge), graph.target(edge)) == ends).unwrap().into(),
            None => self.nodes[name].into(),
        };
        for (attribute, value) in [("fill", fill), ("outline", outline), ("badge", badge)] {
            if !value.is_empty() {
                graph.set(element, attribute, value).unwrap();
            }
        }
    }

    fn draw(&self, title: &str, caption: &[&str]) -> Drawing {
        let caption: Vec<_> = caption.iter().map(|line| line.to_string()).collect();
        let pictures = [Picture { title, caption: &caption, graph: &self.graph }];
        let start = Instant::now();
        let svg = svg(&pictures);
        println!("{title:?}: {:.2?}", start.elapsed());
        if let Some(gallery) = std::env::var_os("REGRAFT_GALLERY") {
            let name: String = title.chars().filter(char::is_ascii_alphanumeric).collect();
            let path = std::path::Path::new(&gallery).join(name);
            std::fs::write(path.with_extension("svg"), &svg).unwrap();
            std::fs::write(path.with_extension("dot"), dot(&pictures)).unwrap();
        }
        let drawing = Drawing::read(svg);
        drawing.assert_tidy();
        drawing
    }

    fn dot(&self, title: &str) -> String {
        dot(&[Picture { title, caption: &[], graph: &self.graph }])
    }
}

/// What an XML reader finds in a picture.
#[derive(Default)]
struct Drawing {
    svg: String,
    texts: Vec<String>,
    /// The `data-id` of each node, and the left, top, right and bottom of its first shape.
    nodes: Vec<(String, [f64; 4])>,
    lines: Vec<Vec<[f64; 2]>>,
    /// For each label and badge, a frame that its letters surely fill.
    labels: Vec<[f64; 4]>,
}

fn points(text: &str) -> Vec<[f64; 2]> {
    let pairs = text.split(' ').filter_map(|pair| pair.trim_start_matches(char::is_alphabetic).split_once(','));
    pairs.map(|(x, y)| [x.parse().unwrap(), y.parse().unwrap()]).collect()
}

fn bounds(points: &[[f64; 2]]) -> [f64; 4] {
    let widen = |[l, t, r, b]: [f64; 4], &[x, y]: &[f64; 2]| [l.min(x), t.min(y), r.max(x), b.max(y)];
    points.iter().fold([f64::MAX, f64::MAX, f64::MIN, f64::MIN], widen)
}

fn overlap(a: [f64; 4], b: [f64; 4]) -> bool {
    a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3]
}

impl Drawing {
    fn read(svg: String) -> Self {
        let unescape = |raw: &str| quick_xml::escape::unescape(raw).unwrap().into_owned();
        let (mut drawing, mut reader) = (Self::default(), quick_xml::Reader::from_str(&svg));
        let (mut depth, mut group, mut content_start) = (0, HashMap::new(), 0);
        let mut text = HashMap::new();
        loop {
            let position = reader.buffer_position() as usize;
            let event = reader.read_event().unwrap();
            let markup = &svg[position..reader.buffer_position() as usize];
            if let Event::Start(tag) | Event::Empty(tag) = &event {
                assert!(tag.attributes().all(|attribute| attribute.is_ok()), "{markup}");
            }
            let pieces: Vec<_> = markup.split('"').collect();
            let attribute = |pair: &[&str]| (pair[0].rsplit(' ').next().unwrap().replace('=', ""), unescape(pair[1]));
            let attributes: HashMap<_, _> = pieces.chunks_exact(2).map(attribute).collect();
            match event {
                Event::Start(_) => (depth, content_start) = (depth + 1, position + markup.len()),
                Event::End(_) => depth -= 1,
                Event::Empty(_) => drawing.add_shape(&std::mem::take(&mut group), &attributes),
                Event::Eof => break,
                _ => {}
            }
            if markup.starts_with("<g ") {
                group = attributes;
            } else if markup.starts_with("<text ") {
                text = attributes;
            } else if markup == "</text>" {
                let is_caption = group.get("class").is_some_and(|class| class == "picture");
                drawing.add_text(unescape(&svg[content_start..position]), &text, is_caption);
            }
        }
        assert_eq!(depth, 0);
        assert!(!svg.contains(|c: char| (c.is_control() && c != '\n') || c == '\u{ffff}'));
        Self { svg, ..drawing }
    }

    fn add_text(&mut self, text: String, attributes: &HashMap<String, String>, is_caption: bool) {
        let [x, y] = ["x", "y"].map(|name| attributes[name].parse::<f64>().unwrap());
        let width = 4.0 * text.chars().count() as f64;
        let left = x - attributes.get("text-anchor").map_or(0.0, |at| if at == "end" { width } else { width / 2.0 });
        self.labels.extend((!is_caption).then_some([left, y - 8.0, left + width, y]));
        self.texts.push(text);
    }

    fn add_shape(&mut self, group: &HashMap<String, String>, shape: &HashMap<String, String>) {
        let numbers = |names: [&str; 4]| names.map(|name| shape[name].parse::<f64>().unwrap());
        match group.get("class").map(String::as_str) {
            Some("edge") => self.lines.push(points(&shape["d"])),
            Some("node") => {
                let frame = if let Some(corners) = shape.get("points") {
                    bounds(&points(corners))
                } else if shape.contains_key("cx") {
                    let [x, y, rx, ry] = numbers(["cx", "cy", "rx", "ry"]);
                    [x - rx, y - ry, x + rx, y + ry]
                } else {
                    let [x, y, width, height] = numbers(["x", "y", "width", "height"]);
                    [x, y, x + width, y + height]
                };
                self.nodes.push((group["data-id"].clone(), frame));
            }
            _ => {}
        }
    }

    /// No two nodes overlap, nor two labels, and no line enters a label or a node other than its own two.
    fn assert_tidy(&self) {
        let steps: Vec<_> = self.lines.iter().flat_map(|line| line.windows(2)).map(bounds).collect();
        for (index, &label) in self.labels.iter().enumerate() {
            assert!(!steps.iter().chain(&self.labels[..index]).any(|&other| overlap(label, other)), "{label:?}");
        }
        for (index, (id, frame)) in self.nodes.iter().enumerate() {
            for (other, other_frame) in &self.nodes[..index] {
                assert!(!overlap(*frame, *other_frame), "{id} overlaps {other}");
            }
            let near = [frame[0] - 4.0, frame[1] - 4.0, frame[2] + 4.0, frame[3] + 4.0];
            for line in &self.lines {
                let is_own = [line[0], line[line.len() - 1]].iter().any(|&end| overlap(bounds(&[end]), near));
                assert!(is_own || !line.windows(2).any(|step| overlap(bounds(step), *frame)), "a line crosses {id}");
            }
        }
    }

    fn frame(&self, id: &str) -> Option<[f64; 4]> {
        self.nodes.iter().find(|(other, _)| other == id).map(|&(_, frame)| frame)
    }

    fn shows(&self, text: &str) -> bool {
        self.texts.join(" ").contains(text)
    }
}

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
    insta::with_settings!({ snapshot_path => "../snapshots/draw", prepend_module_to_snapshot => false }, {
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
    let models = [order(), deadlock(), random(1, 40, 40), hostile(), Model::activity("")];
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
    assert_eq!(edges, models.iter().map(|model| model.graph.edge_count()).sum::<usize>());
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
