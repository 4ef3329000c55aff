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
         merge Merge, end ActivityFinal, drop FlowFinal, lane Partition Store"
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
fn pins_objects_and_their_flows() {
    let content = "
        <node xmi:type='uml:OpaqueAction' xmi:id='a'><outputValue xmi:id='out'/>
          <inputValue xmi:id='may'><lowerValue xmi:type='uml:LiteralInteger'/></inputValue>
          <inputValue xmi:type='uml:ValuePin' xmi:id='blank'>
            <lowerValue xmi:type='uml:LiteralInteger'/><upperValue xmi:type='uml:LiteralUnlimitedNatural'/></inputValue></node>
        <node xmi:type='uml:CentralBufferNode' xmi:id='buffer'/><node xmi:type='uml:DataStoreNode' xmi:id='store'/>
        <node xmi:type='uml:DecisionNode' xmi:id='d' decisionInputFlow='asks'/><node xmi:type='uml:Gadget' xmi:id='g'/>
        <edge xmi:type='uml:ObjectFlow' xmi:id='all' source='out' target='buffer'>
          <weight xmi:type='uml:LiteralUnlimitedNatural' value='*'/></edge>
        <edge xmi:type='uml:ObjectFlow' xmi:id='asks' source='store' target='d'>
          <weight xmi:type='uml:LiteralString' value='n'/></edge>";
    let read = only(model(&activity("A", content)));
    assert_eq!(
        nodes(&read).join(", "),
        "a Action, out OutputPin, may InputPin, blank InputPin, buffer Object, store DataStore, d Decision, g Other Gadget"
    );
    assert_eq!(edges(&read), ["out=>buffer", "store=>d"]);
    assert_eq!(links(&read), ["out PinOf a", "may PinOf a", "blank PinOf a"]);
    assert_eq!([values(&read, "optional"), values(&read, "decides")], [["may=true"], ["asks=true"]]);
    assert_eq!(ignored(&read), ["12 asks: the weight `n` is no number of tokens, and is read as 1"]);
}

#[test]
fn a_join_specification_is_all_or_any() {
    let join = |(id, body): (usize, &&str)| {
        format!(
            "<node xmi:type='uml:JoinNode' xmi:id='j{id}'><joinSpec xmi:type='uml:OpaqueExpression' body='{body}'/></node>"
        )
    };
    let joins: String = ["and", "OR", "a or (b||c)", "a or b and c", "order"].iter().enumerate().map(join).collect();
    let read = only(model(&activity("A", &joins)));
    assert_eq!(nodes(&read).join(", "), "j0 Join, j1 OrJoin, j2 OrJoin, j3 Join, j4 Join");
    assert_eq!(read.ignored.iter().map(|it| &it.id).collect::<Vec<_>>(), ["j3", "j4"]);
}

#[test]
fn a_variable_leaves_its_guard_a_label() {
    let content = format!(
        "<variable xmi:id='v' name='count'/><variable xmi:id='unused' name='coun'/>{A_AND_B}
        <edge xmi:type='uml:ControlFlow' source='a' target='b'><guard xmi:type='uml:LiteralString' value='count>1'/></edge>"
    );
    let read = only(model(&activity("A", &content)));
    assert_eq!(edges(&read), ["a>b [count>1]"]);
    assert_eq!(ignored(&read), ["3 v: the value of `count` is not tracked: a guard that reads it may always hold"]);
}

#[test]
fn each_signal_has_one_key() {
    let content = "
        <node xmi:type='uml:SendSignalAction' xmi:id='s1' signal='go'/>
        <node xmi:type='uml:BroadcastSignalAction' xmi:id='s2' name='all' signal='twin'/>
        <node xmi:type='uml:SendSignalAction' xmi:id='s3'/>
        <node xmi:type='uml:AcceptEventAction' xmi:id='a1' name='wait'><trigger event='onGo'/><trigger event='late'/></node>
        <node xmi:type='uml:AcceptEventAction' xmi:id='a2'><trigger event='late'/></node>
        <node xmi:type='uml:AcceptEventAction' xmi:id='a3'/><node xmi:type='uml:ReplyAction' xmi:id='reply'/>";
    let events = "<packagedElement xmi:type='uml:Signal' xmi:id='go' name='Go'/>
        <packagedElement xmi:type='uml:Signal' xmi:id='twin' name='Go'/>
        <packagedElement xmi:type='uml:Signal' xmi:id='run' name='Run'><generalization general='go'/></packagedElement>
        <packagedElement xmi:type='uml:SignalEvent' xmi:id='onGo' signal='go'/>
        <packagedElement xmi:type='uml:TimeEvent' xmi:id='late'/>";
    let read = only(model(&(activity("A", content) + events)));
    assert_eq!(
        nodes(&read).join(", "),
        "s1 Send Go, s2 Send all, s3 Send, a1 Accept wait, a2 Timer, a3 Accept, reply Action"
    );
    assert_eq!(values(&read, "signal"), ["s1=Go", "s2=Go (twin)"]);
    assert_eq!(values(&read, "signals"), ["a1=[Go, Run, ]"]);
}

#[test]
fn groups_contents_and_handlers_are_links() {
    let content = "
        <structuredNode xmi:id='s'><structuredNodeInput xmi:id='in'/>
          <node xmi:type='uml:RaiseExceptionAction' xmi:id='raise'/><handler handlerBody='a'/></structuredNode>
        <node xmi:type='uml:OpaqueAction' xmi:id='a' inPartition='inner'/>
        <node xmi:type='uml:ExpansionNode' xmi:id='items' regionAsInput='each'/>
        <structuredNode xmi:type='uml:ExpansionRegion' xmi:id='each' mode='parallel' outputElement='results'>
          <node xmi:type='uml:ExpansionNode' xmi:id='results'/></structuredNode>
        <group xmi:type='uml:InterruptibleActivityRegion' xmi:id='r' node='a s' interruptingEdge='stop'/>
        <group xmi:type='uml:ActivityPartition' xmi:id='outer' name='Shop' node='a in each'><subpartition xmi:id='inner'/></group>
        <edge xmi:type='uml:ControlFlow' xmi:id='stop' source='a' target='each'/>";
    let read = only(model(&activity("A", content)));
    assert_eq!(
        nodes(&read).join(", "),
        "s Structured structured, in InputPin, raise Raise, a Action, items InputPin, each Expansion, \
         results OutputPin, r Region, outer Partition Shop, inner Partition"
    );
    assert_eq!(
        links(&read).join(", "),
        "in PinOf s, raise In s, s HandledBy a, items PinOf each, results PinOf each, s InRegion r, a InRegion r, \
         each InPartition outer, a InPartition inner, inner InPartition outer"
    );
    assert_eq!([values(&read, "interrupts"), values(&read, "mode")], [["stop=true"], ["each=parallel"]]);
}

fn call(id: &str, callee: &str, pins: &str) -> String {
    format!("<node xmi:type='uml:CallBehaviorAction' xmi:id='{id}' behavior='{callee}'>{pins}</node>")
}

#[test]
fn a_called_activity_is_in_the_graph_once() {
    let main = activity("Main", &(call("c1", "Sub", "") + &*call("c2", "Sub", "")));
    let models = read(model(&(main + &*activity("Sub", &call("back", "Main", "<result xmi:id='r'/>"))))).unwrap();
    assert_eq!(
        nodes(&models[0]).join(", "),
        "c1 Call Sub, c2 Call Sub, Sub Activity Sub, back Call Main, r OutputPin, Main Activity Main, c1 Call Sub, c2 Call Sub"
    );
    assert_eq!(
        links(&models[0]).join(", "),
        "r PinOf back, back In Sub, c1 In Main, c2 In Main, c1 Calls Sub, c2 Calls Sub, back Calls Main, \
         c1 Calls Sub, c2 Calls Sub"
    );
    assert_eq!(only(written(&models[0])).graph.node_count(), 8);
}

#[test]
fn a_chain_of_calls_that_is_too_long_is_refused() {
    let chain: String =
        (0..2_000).map(|n| activity(&format!("A{n}"), &call(&format!("c{n}"), &format!("A{}", n + 1), ""))).collect();
    assert!(read(model(&chain)).unwrap_err().message().starts_with("with all that they call"));
}

#[test]
fn pins_get_their_parameters_and_sets() {
    let callee = "
        <ownedParameter xmi:id='x' name='x'/><ownedParameter xmi:id='y' name='y' direction='inout'/>
        <ownedParameter xmi:id='z' direction='return'/><ownedParameterSet xmi:id='set' parameter='x y'/>
        <node xmi:type='uml:ActivityParameterNode' xmi:id='zOut' parameter='z'/>
        <node xmi:type='uml:ActivityParameterNode' xmi:id='yOut' parameter='y'/>
        <node xmi:type='uml:ActivityParameterNode' xmi:id='yIn' parameter='y'/>
        <edge xmi:type='uml:ObjectFlow' source='yIn' target='yOut'/>";
    let all =
        call("all", "Sub", "<argument xmi:id='a1'/><argument xmi:id='a2'/><result xmi:id='r1'/><result xmi:id='r2'/>");
    let main = activity(
        "Main",
        &(all + &*call("swapped", "Sub", "<argument xmi:id='named' name='y'/><argument xmi:id='rest'/>")),
    );
    let numbered = "<d:ParameterSet base_Pin='named'><Number>1</Number><Number>2</Number></d:ParameterSet>
        <d:ParameterSet base_ActivityParameterNode='zOut'/>";
    let read =
        read(format!("<xmi:XMI>{}{numbered}</xmi:XMI>", model(&(main + &*activity("Sub", callee))))).unwrap().remove(0);
    assert_eq!(nodes(&read)[9..], ["zOut OutputParameter", "yOut OutputParameter y", "yIn InputParameter y"]);
    assert_eq!(values(&read, "parameter").join(" "), "a1=x a2=y r1=y r2=z named=y rest=x zOut=z yOut=y yIn=y");
    assert_eq!(
        values(&read, "sets").join(" "),
        "a1=[set] a2=[set] r1=[set] r2=[0] named=[1, 2] rest=[set] zOut=[0] yOut=[set] yIn=[set]"
    );
}

#[test]
fn behaviour_that_is_not_run_is_reported() {
    let content = call("later", "Sub", "").replace(" behavior", " isSynchronous='false' behavior")
        + &*call("machine", "M", "")
        + "<node xmi:type='uml:StartObjectBehaviorAction' xmi:id='start'/>";
    let machine = "<packagedElement xmi:type='uml:StateMachine' xmi:id='M' name='Door'><region/></packagedElement>";
    let read =
        read(model(&[&activity("Main", &content), &activity("Sub", A_AND_B), machine].concat())).unwrap().remove(0);
    assert_eq!(nodes(&read), ["later Action Sub", "machine Action Door", "start Action"]);
    assert_eq!(
        ignored(&read),
        [
            "3 later: this call does not wait for the activity `Sub`, which is left out",
            "3 machine: this call runs the state machine `Door`, which is left out",
            "3 start: the behaviour that this action starts is left out",
        ]
    );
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
        "c0 Call Full, c1 Action Bare, c2 Action, c3 Action, c4 Action, c5 Call run, \
         Full Activity Full, a Action, b Action, M Activity main, a Action, b Action"
    );
    let files =
        models[0].graph.nodes().map(|node| models[0].graph.span(node).unwrap().source.name().ends_with("my lib.uml"));
    assert_eq!(files.filter(|&is_sibling| is_sibling).count(), 3);
    assert_eq!(models[0].ignored.iter().map(|ignored| &ignored.id).collect::<Vec<_>>(), ["c4"]);
}

#[test]
fn what_is_left_out_is_reported() {
    let content = format!(
        "{A_AND_B}\n<edge xmi:type='uml:ControlFlow' xmi:id='loose' source='a'/>\n<precondition xmi:id='pre'/>"
    );
    let stereotype = "<p:async xmi:id='time' base_Action='a'/><p:Pretty xmi:id='look' base_Action='a'/>";
    let file = format!("<xmi:XMI>{}{stereotype}</xmi:XMI>", model(&activity("A", &content)));
    assert_eq!(
        ignored(&only(file)),
        [
            "5 pre: `<precondition>` has no meaning here, and is left out",
            "4 loose: this edge has no target, and is left out",
            "7 time: the stereotype «async» is not honoured",
        ]
    );
}

#[test]
fn a_buffered_pin_is_not_waited_for() {
    let content =
        "<node xmi:type='uml:OpaqueAction' xmi:id='a'><inputValue xmi:id='p'/><inputValue xmi:id='q'/></node>";
    let read =
        only(format!("<xmi:XMI>{}<p:bufferd xmi:id='s' base_Pin='p'/></xmi:XMI>", model(&activity("A", content))));
    let optional: Vec<_> = read.graph.nodes().filter_map(|node| read.graph.get(node, "optional").cloned()).collect();
    assert_eq!((optional, read.ignored.len()), (vec![true.into(), false.into()], 0));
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
