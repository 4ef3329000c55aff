use super::*;

fn model(content: &str) -> String {
    format!("<uml:Model xmlns:uml='http://www.eclipse.org/uml2/5.0.0/UML'>\n{content}\n</uml:Model>")
}

fn activity(id: &str, content: &str) -> String {
    format!("<packagedElement xmi:type='uml:Activity' xmi:id='{id}' name='{id}'>\n{content}\n</packagedElement>")
}

const A_AND_B: &str = "<node xmi:type='uml:OpaqueAction' xmi:id='a'/><node xmi:type='uml:OpaqueAction' xmi:id='b'/>";

#[test]
fn control_flow_is_read_in_file_order() {
    let order = only(ORDER_XMI);
    assert_eq!((&*order.id, &*order.name, &*order.kind, order.span.line()), ("order", "Order", "activity", 3));
    assert_eq!(
        nodes(&order).join(", "),
        "start Initial, paid Decision payé?, fork Fork, pack Action pack & label, bill Action Billing, join Join, \
         merge Merge, end ActivityFinal, drop FlowFinal"
    );
    assert_eq!(
        edges(&order).join(", "),
        "start>paid, paid>fork [due < 1 && n > 0 €] 'yes', paid>drop [false], fork>pack, fork>bill, pack>join, \
         bill>join *2, join>merge, merge>end"
    );
    assert!(order.ignored.is_empty());
    let first = order.graph.span(order.graph.nodes().next().unwrap()).unwrap();
    assert_eq!((first.line(), first.text()), (27, r#"<node xmi:type="uml:InitialNode" xmi:id="start"/>"#));
}

#[test]
fn the_declared_encoding_is_used() {
    let text = ORDER_XMI.replace("UTF-8", "windows-1252");
    assert_eq!(written(&only(encoding_rs::WINDOWS_1252.encode(&text).0)), written(&only(ORDER_XMI)));
}

#[test]
fn what_is_not_control_flow_becomes_other() {
    let content = "
        <variable xmi:id='v' name='count'/><variable xmi:id='unused' name='coun'/>
        <node xmi:type='uml:OpaqueAction' xmi:id='a'><outputValue xmi:id='out'/></node>
        <node xmi:type='uml:SendSignalAction' xmi:id='send'><target xmi:id='in'/></node>
        <node xmi:type='uml:JoinNode' xmi:id='j'>
          <joinSpec xmi:type='uml:OpaqueExpression' xmi:id='spec' body='x or y'/></node>
        <node xmi:type='uml:DecisionNode' xmi:id='d' decisionInputFlow='data'/>
        <structuredNode xmi:id='s'><node xmi:type='uml:OpaqueAction' xmi:id='b'/><handler xmi:id='h'/></structuredNode>
        <group xmi:type='uml:InterruptibleActivityRegion' xmi:id='r' node='a'/>
        <edge xmi:type='uml:ObjectFlow' xmi:id='data' source='out' target='in'/>
        <edge xmi:type='uml:ControlFlow' xmi:id='all' source='a' target='s'>
          <guard xmi:type='uml:LiteralString' value='count>1'/>
          <weight xmi:type='uml:LiteralUnlimitedNatural' value='*'/></edge>";
    let read = only(model(&activity("A", content)));
    assert_eq!(
        nodes(&read).join(", "),
        "v Other Variable count, a Action, out Other OutputPin, send Other SendSignalAction, in Other InputPin, \
         j Join, spec Other joinSpec x or y, d Other decisionInputFlow, s Other StructuredActivityNode, b Action, \
         h Other ExceptionHandler, r Other InterruptibleActivityRegion, data Other ObjectFlow, all Other weight *"
    );
    assert_eq!(edges(&read), ["out>data", "data>in", "a>all [count>1]", "all>s"]);
}

#[test]
fn a_call_is_an_action_unless_its_target_has_content() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("my lib.uml"),
        model(&[activity("Full", A_AND_B), activity("Bare", "")].concat()),
    )
    .unwrap();
    std::fs::write(folder.path().join("cut.uml"), "<a>").unwrap();
    let hrefs = ["my%20lib.uml#Full", "my%20lib.uml#Bare", "gone.uml#x", "pathmap://LIB/a.uml#x", "cut.uml#x"];
    let calls = hrefs.iter().enumerate().map(|(index, href)| {
        format!("<node xmi:type='uml:CallBehaviorAction' xmi:id='c{index}'><behavior xmi:type='uml:Activity' href='{href}'/></node>")
    });
    let calls = calls.collect::<String>() + "<node xmi:type='uml:CallOperationAction' xmi:id='c5' operation='op'/>";
    let class = format!(
        "<packagedElement xmi:type='uml:Class'><ownedOperation xmi:id='op' name='run' method='M'/>
         <ownedBehavior xmi:type='uml:Activity' xmi:id='M' specification='op'>{A_AND_B}</ownedBehavior></packagedElement>"
    );
    let name = folder.path().join("main.uml").display().to_string();
    let models = read_named(&name, model(&[activity("Main", &calls), class].concat()).as_bytes()).unwrap();
    assert_eq!(models.iter().map(|model| &model.id).collect::<Vec<_>>(), ["Main", "M"]);
    assert_eq!(
        nodes(&models[0]).join(", "),
        "c0 Other CallBehaviorAction Full, c1 Action Bare, c2 Action, c3 Action, c4 Action, \
         c5 Other CallOperationAction run"
    );
    assert_eq!(models[0].ignored.iter().map(|ignored| &ignored.id).collect::<Vec<_>>(), ["c4"]);
}

#[test]
fn what_is_left_out_is_reported() {
    let content = format!(
        "{A_AND_B}\n<edge xmi:type='uml:ControlFlow' xmi:id='loose' source='a'/>\n<precondition xmi:id='pre'/>"
    );
    let stereotype = "<p:WCET xmi:id='time' base_Action='a'/><p:Pretty xmi:id='look' base_Action='a'/>";
    let file = format!("<xmi:XMI>{}{stereotype}</xmi:XMI>", model(&activity("A", &content)));
    assert_eq!(
        ignored(&only(file)),
        [
            "5 pre: `<precondition>` has no meaning here, and is left out",
            "4 loose: this edge has no target, and is left out",
            "7 time: the stereotype «WCET» is not honoured",
        ]
    );
}

#[test]
fn an_edge_belongs_to_the_activity_of_its_ends() {
    let stray = "<node xmi:type='uml:InitialNode' xmi:id='i'/>
        <edge xmi:type='uml:ControlFlow' xmi:id='moved' source='a' target='b'/>
        <edge xmi:type='uml:ControlFlow' xmi:id='across' source='i' target='a'/>";
    let models = read(model(&[activity("A", stray), activity("B", A_AND_B)].concat())).unwrap();
    assert_eq!(models.iter().map(edges).collect::<Vec<_>>(), [vec![], vec!["a>b"]]);
    for model in &models {
        assert_eq!(ignored(model), ["5 across: this edge does not join two nodes of one activity, and is left out"]);
    }
}

#[test]
fn errors_name_their_cause() {
    let files = [
        model(""),
        model(&activity("Blank", "")),
        model(&activity("A", "<node xmi:id='a'/>\n<node xmi:id='a'/>")),
        model(&activity("A", "<node xmi:id='a'/>\n<edge source='a' target='b'/>")),
        model("<a></b>"),
        model("<a x='1' x='2'/>"),
        model(&"<a>\n".repeat(2_000)),
        format!("<!DOCTYPE x [<!ENTITY big 'text'>]>\n{}", model("<body>&big;</body>")),
        "<uml:Model>\n<packagedElement>\n".to_owned(),
        "<uml:Model>\n<packagedElement xmi:id='".to_owned(),
        "<?xml version='1.0' encoding='klingon'?><a/>".to_owned(),
        "<XMI xmi.version='1.0'><XMI.exporter>ArgoUML</XMI.exporter></XMI>".to_owned(),
        "<xmi:XMI xmlns:uml='omg'>\n<xmi:Documentation exporter='Rhapsody'/>\n</xmi:XMI>".to_owned(),
        "<mxfile/>".to_owned(),
        "<project/>".to_owned(),
    ];
    assert_errors("xmi_errors", files);
}
