//! PNML as other tools write it. What we write is tested with the checker.

use std::path::Path;

use regraft::formats::{self, Model};
use regraft::pipeline::{CheckOptions, Library, Via, check};

use crate::{assert_errors, edges, id, ignored, nodes, only, read, values};

const CLAIM: &str = include_str!("../../examples/nets/claim.pnml");

fn net(content: &str) -> String {
    format!("<pnml><net id=\"n\">\n{content}\n</net></pnml>")
}

/// A place `p` with a token, a place `q` and a transition `t`, and more.
fn with(more: &str) -> String {
    net(&format!(
        "<place id=\"p\"><initialMarking><text>1</text></initialMarking></place><place id=\"q\"/><transition id=\"t\"/>\n{more}"
    ))
}

fn arc(from: &str, to: &str, content: &str) -> String {
    format!(r#"<arc source="{from}" target="{to}">{content}</arc>"#)
}

fn weight(text: &str) -> String {
    format!("<inscription><text>{text}</text></inscription>")
}

fn delay(closure: &str, bounds: &str) -> String {
    format!(r#"<transition id="u"><delay><interval closure="{closure}">{bounds}</interval></delay></transition>"#)
}

fn of_type(model: &Model, ty: &str) -> Vec<String> {
    let graph = &model.graph;
    let edges = graph.edges().filter(|&edge| graph.declaration(edge).name == ty);
    edges.map(|edge| format!("{}>{}", id(model, graph.source(edge)), id(model, graph.target(edge)))).collect()
}

/// A transition is `inputs>outputs`, with a digit for each place. Place 0 has the tokens.
fn verdict(tokens: u32, transitions: &str, more: &str) -> String {
    let mut content = format!(r#"<place id="p0"><initialMarking><text>{tokens}</text></initialMarking></place>{more}"#);
    let places = ('1'..='9').filter(|&digit| transitions.contains(digit));
    content.extend(places.map(|digit| format!(r#"<place id="p{digit}"/>"#)));
    for (index, (inputs, outputs)) in transitions.split(' ').filter_map(|it| it.split_once('>')).enumerate() {
        content += &format!(r#"<transition id="t{index}"/>"#);
        content.extend(inputs.chars().map(|digit| arc(&format!("p{digit}"), &format!("t{index}"), "")));
        content.extend(outputs.chars().map(|digit| arc(&format!("t{index}"), &format!("p{digit}"), "")));
    }
    let library = Library::new(&[]).unwrap();
    let model = library.parse("net.pnml", net(&content).as_bytes()).unwrap().remove(0);
    check(&library, model, &CheckOptions { via: Some(Via::Net), ..CheckOptions::default() }).unwrap().summary()
}

#[test]
fn a_workflow_net_must_end_with_just_one_token_in_its_sink() {
    assert_eq!(verdict(1, "0>12 12>3", ""), "ok");
    for (about, tokens, transitions) in [
        ("two in the sink", 1, "0>12 1>3 2>3"),
        ("one left behind", 1, "0>12 12>3 1>3"),
        ("none left", 1, "0>1 1>2 1>"),
        ("two sinks", 1, "0>1 0>2"),
        ("two at the start", 2, "0>1"),
        ("no source", 1, "0>0 0>1"),
    ] {
        assert_eq!(verdict(tokens, transitions, ""), "fault (deadlock)", "{about}");
    }
    assert_eq!(verdict(0, "0>1", ""), "fault (deadlock, unreachable)");
    assert_eq!(verdict(1, "0>1 1>3 1>2 2>2", ""), "fault (livelock)");
}

#[test]
fn a_net_with_no_end_may_run_for_ever() {
    assert_eq!(verdict(1, "0>1 1>0", ""), "ok");
    assert_eq!(verdict(0, ">0 0>", ""), "ok");
}

#[test]
fn a_final_marking_comes_before_the_sink() {
    let list = |place, count| {
        format!(
            r#"<finalmarkings><marking><place idref="{place}"><text>{count}</text></place></marking></finalmarkings>"#
        )
    };
    assert_eq!(verdict(1, "0>12 1>3 2>3", &list("p3", 2)), "ok");
    assert_eq!(verdict(1, "0>1", &list("p1", 2)), "fault (deadlock)");
    assert_eq!(verdict(1, "0>1 1>0", &list("p0", 1)), "ok (ignored)");
}

#[test]
fn pages_are_one_net_and_references_are_followed() {
    let model = only(net(r#"<page id="a"><place id="p"><name><text> In </text></name>
        <initialMarking><text>2</text></initialMarking></place>
        <page id="b"><referencePlace id="r2" ref="r1"/><referenceTransition id="s" ref="t"/>
        <arc id="x" source="r2" target="s"><inscription><text>2</text></inscription></arc></page></page>
        <page id="c"><referencePlace id="r1" ref="p"/><transition id="t"/><arc id="y" source="t" target="r1"/></page>"#));
    assert_eq!(nodes(&model), ["p Place In", "t Transition t"]);
    assert_eq!(edges(&model), ["p>t", "p>t", "t>p"]);
    assert_eq!([values(&model, "tokens"), values(&model, "step")], [["p=2"], ["t=true"]]);
    let first = model.graph.edges().next().unwrap();
    assert_eq!((id(&model, first), model.graph.span(first).unwrap().line()), ("x", 5));
    assert!(model.ignored.is_empty());
}

#[test]
fn each_net_of_a_file_is_a_model() {
    let models = read(r#"<pnml><net id="a"><name><text>First</text></name></net><net id="b"/></pnml>"#).unwrap();
    let names: Vec<_> = models.iter().map(|it| [&*it.id, &it.name, &it.kind]).collect();
    assert_eq!(names, [["a", "First", "net"], ["b", "b", "net"]]);
}

#[test]
fn arcs_have_the_types_of_prom_pipe_and_tina() {
    let typed = |content: &str| only(with(&[arc("p", "t", ""), arc("q", "t", content)].concat()));
    for inhibitor in ["<arctype><text>inhibitor</text></arctype>", r#"<type value="inhibitor"/>"#] {
        assert_eq!(of_type(&typed(inhibitor), "Inhibits"), ["q>t"]);
    }
    assert_eq!(of_type(&typed("<arctype><text>reset</text></arctype>"), "Resets"), ["t>q"]);
    let reads_three = format!(r#"<type value="test"/>{}"#, weight("3"));
    let model = only(with(&[arc("p", "t", &reads_three), arc("p", "t", "")].concat()));
    assert_eq!((of_type(&model, "Input").len(), of_type(&model, "Output").len()), (3, 2));
}

#[test]
fn pipe_has_colours_and_priorities() {
    let transition = |id, timed, priority| {
        format!(
            r#"<transition id="{id}"><timed><value>{timed}</value></timed><priority><value>{priority}</value></priority></transition>"#
        )
    };
    let place = r#"<place id="p"><initialMarking><value>Red,0,Default,4</value></initialMarking><capacity><value>0</value></capacity></place>"#;
    let model =
        only(net(&[place.to_owned(), transition("a", true, 9), transition("b", false, 2), transition("c", false, 1)]
            .concat()));
    assert_eq!(values(&model, "tokens")[0], "p=4");
    assert_eq!(of_type(&model, "Outranks"), ["c>a", "b>a", "b>c"]);
    assert!(model.ignored.is_empty());
}

#[test]
fn a_transition_of_a_time_net_may_take_any_time_unless_it_has_an_interval() {
    for (interval, earliest, latest) in [
        (delay("closed", "<cn>4.0</cn><cn> 9 </cn>"), "u=4", "u=9"),
        (delay("closed-open", "<cn>4</cn><ci>infty</ci>"), "u=4", "u=-1"),
    ] {
        let model = only(with(&interval));
        assert_eq!([values(&model, "earliest"), values(&model, "latest")], [["t=0", earliest], ["t=-1", latest]]);
    }
}

#[test]
fn what_is_not_read_is_reported() {
    let model = only(with(&[
        r#"<transition id="u" guard="x > 1"><writeVariable>x</writeVariable><toolspecific tool="Other" version="1"/></transition>"#,
        r#"<transition id="v" guard="x > 2"><toolspecific tool="WoPeD" version="1.0"><time>5</time></toolspecific></transition>"#,
        r#"<page id="u"><net><place id="p"/></net></page>"#,
    ].join("\n")));
    assert_eq!(
        ignored(&model),
        [
            "3 u: the attribute `guard` is left out of every `<transition>`",
            "3 u: `<writeVariable>` is left out of every `<transition>`",
            "3 u: what is specific to the tool `Other` is left out",
            "4 v: the service times of `WoPeD` are left out",
            "5 u: the subprocess `u` is read as one transition, without its contents",
        ]
    );
    let loops = [delay("closed", "<cn>1</cn><cn>2</cn>"), arc("p", "t", r#"<type value="test"/>"#), arc("p", "u", "")];
    assert!(ignored(&only(with(&loops.concat())))[0].contains("restarts the clocks"));
}

#[test]
fn what_cannot_be_read_is_refused() {
    let place = |content: &str| net(&format!(r#"<place id="p">{content}</place>"#));
    let files = [
        "<pnml/>".to_owned(),
        r#"<pnml><net type="http://www.pnml.org/version-2009/grammar/symmetricnet"/></pnml>"#.to_owned(),
        place("<hlinitialMarking/>"),
        place("<initialMarking><value>Red,1,Blue,1</value></initialMarking>"),
        place("<initialMarking><text>60001</text></initialMarking>"),
        place("<capacity><value>2</value></capacity>"),
        place(r#"<toolspecific tool="regraft" version="1"><node waiting="false"/></toolspecific>"#),
        net(r#"<place id="p" initialMarking="1"/>"#),
        with(r#"<place id="t"/>"#),
        with(r#"<referencePlace id="a" ref="b"/><referencePlace id="b" ref="a"/>"#),
        with(r#"<referencePlace id="a" ref="t"/>"#),
        with(&arc("p", "tt", "")),
        with(&arc("p", "q", "")),
        with(&arc("p", "t", &weight("0"))),
        with(&arc("p", "t", &weight("10001"))),
        with(&arc("p", "t", r#"<type value="stopwatch"/>"#)),
        with(&arc("p", "t", &(weight("2") + r#"<type value="inhibitor"/>"#))),
        with(&delay("open-closed", "<cn>1</cn><cn>2</cn>")),
        with(&delay("closed", "<cn>0.5</cn><cn>2</cn>")),
        with(&delay("closed", "<cn>3</cn><cn>2</cn>")),
        with(r#"<finalmarkings><marking><place idref="t"><text>1</text></place></marking></finalmarkings>"#),
    ];
    assert_errors("pnml_errors", files);
}

#[test]
fn a_damaged_net_is_refused_or_checked() {
    let (library, mut random) = (Library::new(&[]).unwrap(), fastrand::Rng::with_seed(1));
    let options = CheckOptions { via: Some(Via::Net), max_states: 1_000, ..CheckOptions::default() };
    let mut checked = 0;
    for _ in 0..500 {
        let mut words: Vec<&str> = CLAIM.split('"').collect();
        let [from, to] = [(); 2].map(|()| random.usize(..words.len() / 2) * 2 + 1);
        words[to] = words[from];
        for model in library.parse("net.pnml", words.join("\"").as_bytes()).unwrap_or_default() {
            checked += usize::from(check(&library, model, &options).is_ok());
        }
    }
    assert!((50..450).contains(&checked), "{checked}");
}

#[test]
fn a_net_is_checked_against_its_metamodel_though_no_pass_runs() {
    let library = Library::new(&[]).unwrap();
    let model = library.parse("net.ron", br#"Model(version: 1, metamodel: ["net"], nodes: {"t": "Transition"})"#);
    let options = CheckOptions { via: Some(Via::Net), ..CheckOptions::default() };
    let error = check(&library, model.unwrap().remove(0), &options).unwrap_err();
    assert!(error.message().contains("0 incoming `Input` edges"), "{error}");
}

#[test]
fn pnml_files_are_models() {
    let is_model = |name: &str, text: &str| formats::is_model_file(Path::new(name), || Ok(text.into()));
    assert!(is_model("a.pnml", "") && is_model("a.xml", CLAIM) && !is_model("a.html", CLAIM));
}
