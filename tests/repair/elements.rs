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
