//! Explanations, marks and repairs for pins, weights, signals, regions and calls.

use regraft::formats::Draft;
use regraft::pipeline::{CheckOptions, Library};
use regraft::report::{Report, check_text};

use crate::{checked, repaired};

/// From `a:Action s:Send,signal="go"` and `a>s s>a,weight=2 p.PinOf.a`. A node is named after its id,
/// and `~` is an object flow.
fn model(nodes: &str, edges: &str) -> Draft {
    let attributes = |written: &[&str]| -> String {
        written.iter().filter_map(|it| it.split_once('=')).map(|(name, value)| format!("{name:?}: {value}, ")).collect()
    };
    let node = |text: &str| {
        let parts: Vec<_> = text.split([':', ',']).collect();
        format!("{0:?}: ({1:?}, {{ \"name\": {0:?}, {2} }}),\n", parts[0], parts[1], attributes(&parts[2..]))
    };
    let edge = |text: &str| {
        let parts: Vec<_> = text.split(',').collect();
        let ends = parts[0].replace('>', ".Flow.").replace('~', ".ObjectFlow.");
        format!("{text:?}: (\"{}\", {{ {} }}),\n", ends.replace('.', "\", \""), attributes(&parts[1..]))
    };
    let (nodes, edges): (String, String) =
        (nodes.split_whitespace().map(node).collect(), edges.split_whitespace().map(edge).collect());
    Draft::new(
        "M.ron",
        format!("Model(version: 1, metamodel: [\"activity\"], nodes: {{\n{nodes}}}, edges: {{\n{edges}}})").into(),
    )
}

/// `sub` has a loop with no merge, and is called twice.
fn faulty_callee() -> Draft {
    model(
        "start:Initial first:Call second:Call end:ActivityFinal sub:Activity in:Initial pack:Action done:Decision out:ActivityFinal",
        "start>first first>second second>end first.Calls.sub second.Calls.sub in.In.sub pack.In.sub done.In.sub out.In.sub \
         in>pack pack>done done>pack done>out",
    )
}

/// A start, a listener, a join and an end, to which `nodes` are added.
fn listener_and(nodes: &str, edges: &str) -> Draft {
    model(&format!("start:Initial hear:Accept,signals=[\"go\"] sync:Join end:ActivityFinal {nodes}"), edges)
}

fn late_signal() -> Draft {
    listener_and("tell:Send,signal=\"go\"", "start>sync hear>sync sync>tell tell>end")
}

fn skipped_signal() -> Draft {
    listener_and(
        "paid:Decision tell:Send,signal=\"go\" any:Merge",
        "start>paid paid>tell paid>any tell>any any>sync hear>sync sync>end",
    )
}

fn ended_region(attributes: &str) -> Draft {
    listener_and(
        "work:Action zone:Region",
        &format!("start>work work>sync hear>sync{attributes} sync>end work.InRegion.zone hear.InRegion.zone"),
    )
}

#[test]
fn each_richer_slip_has_its_own_words() {
    let cases = [
        (
            "data-goes-elsewhere",
            model(
                "make:Action part:OutputPin paint:Action p:InputPin weigh:Action w:InputPin end:ActivityFinal",
                "part.PinOf.make p.PinOf.paint w.PinOf.weigh part~p part~w paint>weigh weigh>end",
            ),
        ),
        (
            "output-not-filled",
            model(
                "find:Call hit:OutputPin,parameter=\"r\" show:Action item:InputPin end:ActivityFinal \
                 sub:Activity in:Initial any:Decision r:OutputParameter,parameter=\"r\" none:FlowFinal",
                "hit.PinOf.find item.PinOf.show hit~item find>show show>end find.Calls.sub \
                 in.In.sub any.In.sub r.In.sub none.In.sub in>any any~r any>none",
            ),
        ),
        (
            "used-up",
            model(
                "read:Action v:OutputPin again:Merge use:Action x:InputPin more:Decision end:ActivityFinal",
                "v.PinOf.read x.PinOf.use v~x read>again again>use use>more more>again more>end",
            ),
        ),
        (
            "leftover-data",
            model("start:Initial keep:Decision log:Object end:ActivityFinal", "start>keep keep~log keep>end"),
        ),
        ("weight", model("start:Initial box:Action end:ActivityFinal", "start>box,weight=2 box>end")),
        (
            "signal-too-late",
            model(
                "start:Initial wait:Accept,signals=[\"go\"] tell:Send,signal=\"go\" end:ActivityFinal",
                "start>wait wait>tell tell>end",
            ),
        ),
        (
            "signal-too-late",
            model("wait:Accept,signals=[\"go\"] work:Action tell:Send,signal=\"go\"", "wait>work work>tell"),
        ),
        (
            "signal-not-sent",
            model(
                "start:Initial both:Fork paid:Decision tell:Send,signal=\"go\" drop:FlowFinal wait:Accept,signals=[\"go\"] end:ActivityFinal",
                "start>both both>paid paid>tell,guard=\"yes\" paid>drop,guard=\"no\" both>wait wait>end",
            ),
        ),
        (
            "interrupted",
            model(
                "start:Initial both:Fork work:Action cancel:Accept zone:Region drop:FlowFinal sync:Join end:ActivityFinal",
                "start>both both>work both>sync work>sync sync>end cancel>drop,interrupts=true work.InRegion.zone cancel.InRegion.zone",
            ),
        ),
        ("stuck-inside", faulty_callee()),
        (
            "loop",
            model(
                "start:Initial which:Decision ask:Action answer:OutputPin end:ActivityFinal",
                "start>which which>ask which>end ask>end answer.PinOf.ask answer~which,decides=true",
            ),
        ),
        (
            "used-up",
            model(
                "ask:Action answer:OutputPin again:Merge which:Decision end:ActivityFinal",
                "answer.PinOf.ask answer~which,decides=true ask>again again>which which>again which>end",
            ),
        ),
        ("signal-too-late", late_signal()),
        ("signal-not-sent", skipped_signal()),
        ("region-ended", ended_region("")),
        (
            "parallel-merge",
            model("start:Initial both:Fork any:Merge end:FlowFinal", "start>both both>any both~any any>end"),
        ),
        (
            "alternatives",
            model("start:Initial one:Decision all:Join end:FlowFinal", "start>one one>all one~all all>end"),
        ),
    ];
    let (library, mut report) = (Library::new(&[]).unwrap(), Report::default());
    for (slip, draft) in cases {
        let mut checked = checked(&library, &draft, &CheckOptions::default());
        assert!(checked.findings.iter().flat_map(|it| &it.nodes).any(|node| node.slip == slip), "{slip}: {checked:#?}");
        checked.findings.iter_mut().for_each(|finding| finding.trace.clear());
        checked.states = 0;
        report.results.push(checked);
    }
    insta::with_settings!({ snapshot_path => "../../snapshots/repair", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!("elements", check_text(&report));
    });
}

#[test]
fn a_fault_in_a_call_is_marked_on_the_called_activity() {
    let options = CheckOptions { mark: true, ..CheckOptions::default() };
    let graph = checked(&Library::new(&[]).unwrap(), &faulty_callee(), &options).marked.unwrap();
    let badges = graph.nodes().map(|node| (graph.text(node, "name"), graph.text(node, "badge")));
    assert_eq!(
        badges.filter(|(_, badge)| !badge.is_empty()).collect::<Vec<_>>(),
        [("first", "stuck inside"), ("pack", "stuck")]
    );
}

#[test]
fn a_called_activity_is_repaired_once_for_all_its_calls() {
    let (library, options) = (Library::new(&[]).unwrap(), CheckOptions::default());
    let (result, draft) = repaired(&library, faulty_callee(), &options);
    assert_eq!(result.repairs.iter().map(|repair| repair.node.id.as_str()).collect::<Vec<_>>(), ["pack"]);
    assert_eq!(checked(&library, &draft, &options).summary(), "ok");
}

#[test]
fn a_merge_takes_the_control_flows_and_leaves_the_pins() {
    let (library, options) = (Library::new(&[]).unwrap(), CheckOptions::default());
    let draft = model(
        "read:Action v:OutputPin how:Decision pay:Action x:InputPin end:ActivityFinal",
        "v.PinOf.read x.PinOf.pay v~x read>how how>pay,name=\"card\" how>pay,name=\"cash\" pay>end",
    );
    let (result, draft) = repaired(&library, draft, &options);
    assert_eq!((result.repairs.len(), checked(&library, &draft, &options).summary().as_str()), (1, "ok"));
    assert!(String::from_utf8(draft.bytes).unwrap().contains(r#"("v", "ObjectFlow", "x")"#));
}

fn repair_count(draft: Draft) -> usize {
    repaired(&Library::new(&[]).unwrap(), draft, &CheckOptions::default()).0.repairs.len()
}

#[test]
fn the_wait_for_a_listener_is_merged_away_only_if_it_interrupts() {
    let drafts = [late_signal(), skipped_signal(), ended_region(""), ended_region(",interrupts=true")];
    assert_eq!(drafts.map(repair_count), [0, 0, 0, 1]);
}

#[test]
fn a_warning_is_not_repaired_while_the_fault_stays() {
    let with = |weight: u8| {
        let edges = format!("start>both both>any both~any any>drop both>box,weight={weight}");
        model("start:Initial both:Fork any:Merge drop:FlowFinal box:Action", &edges)
    };
    assert_eq!([with(1), with(2)].map(repair_count), [1, 0]);
}

#[test]
fn a_data_store_is_not_advised_for_data_that_is_in_one() {
    let draft = model(
        "save:Action v:OutputPin files:DataStore fit:Decision again:Merge read:Action x:InputPin more:Decision end:ActivityFinal",
        "v.PinOf.save v~files files~fit fit~x fit~end x.PinOf.read save>again again>read read>more more>again more>end",
    );
    let checked = checked(&Library::new(&[]).unwrap(), &draft, &CheckOptions::default());
    let hint = &checked.findings[0].nodes[0].hint;
    assert!(hint.contains("straight here from the data store \"files\""), "{hint}");
}

#[test]
fn pins_are_greyed_with_their_action() {
    let draft = model("start:Initial end:FlowFinal late:Action out:OutputPin", "start>end end>late out.PinOf.late");
    let options = CheckOptions { mark: true, ..CheckOptions::default() };
    let graph = checked(&Library::new(&[]).unwrap(), &draft, &options).marked.unwrap();
    let filled = graph.nodes().filter(|&node| !graph.text(node, "fill").is_empty());
    assert_eq!(filled.map(|node| graph.title(node)).collect::<Vec<_>>(), ["late", "out"]);
}

#[test]
fn an_expansion_region_is_named_once_for_all_its_rounds() {
    let draft = model(
        "start:Initial each:Expansion end:ActivityFinal in:Initial one:Decision all:Join",
        "start>each each>end in.In.each one.In.each all.In.each in>one one>all one~all",
    );
    let checked = checked(&Library::new(&[]).unwrap(), &draft, &CheckOptions::default());
    assert_eq!(checked.findings[0].nodes.iter().map(|node| node.id.as_str()).collect::<Vec<_>>(), ["all", "each"]);
}

#[test]
fn an_unnamed_node_is_described_by_its_lines_alone() {
    let mut draft = model(
        "lane:Partition _m:Merge _n:Merge pack:Action box:InputPin _p:InputPin _a:Action _o:OutputPin",
        "_m.InPartition.lane _n.InPartition.lane box.PinOf.pack _p.PinOf.pack _o.PinOf._a _n~box _o~box",
    );
    let text = String::from_utf8(draft.bytes).unwrap();
    draft.bytes =
        ["_m", "_n", "_p", "_a"].iter().fold(text, |text, id| text.replace(&format!("\"name\": {id:?},"), "")).into();
    let graph = Library::new(&[]).unwrap().parse(&draft.name, &draft.bytes).unwrap().remove(0).graph;
    assert_eq!(
        graph.nodes().map(|node| graph.title(node)).collect::<Vec<_>>(),
        ["lane", "merge", "merge before pack", "pack", "box", "input pin of pack", "action before pack", "_o"]
    );
}

#[test]
fn a_flow_into_an_unreachable_expansion_region_can_be_marked() {
    let draft = model("start:Initial end:FlowFinal each:Expansion work:Action", "start>end end>work work.In.each");
    let options = CheckOptions { mark: true, ..CheckOptions::default() };
    assert_eq!(checked(&Library::new(&[]).unwrap(), &draft, &options).summary(), "ok (unreachable)");
}
