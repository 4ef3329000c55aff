use regraft::graph::{Graph, Origin};

use super::*;

#[test]
fn a_model_is_written_as_it_was_read() {
    let order = only(ORDER_RON);
    assert_eq!((&*order.id, &*order.name, &*order.kind), ("o1", "Order", "activity"));
    assert_eq!(nodes(&order), ["a Initial", "b Action payé \"now\"\n", "c ActivityFinal"]);
    assert_eq!(edges(&order), ["a>b", "b>c [ok] *2"]);
    assert_eq!(order.graph.span(order.graph.nodes().next().unwrap()).unwrap().text(), r#""a": "Initial""#);
    assert_eq!(written(&order), ORDER_RON);
}

#[test]
fn every_kind_of_value_survives_and_ids_stay_unique() {
    let text = r#"Metamodel(version: 1, name: "m", nodes: { "N": (attributes: { "values": List }) })"#;
    let source = Source::new("m.ron", text);
    let metamodel = Metamodel::parse(&source).unwrap();
    let mut graph = Graph::new(&metamodel);
    let [first, second, third] = [(); 3].map(|()| graph.add_node(metamodel.node_type("N").unwrap()).unwrap());
    for node in [second, third] {
        graph.set_origin(node, Origin { id: "n0".into(), span: source.span(0..0) });
    }
    let floats = [0.1, 2.0, 1e300, 5e-324, f64::NEG_INFINITY, f64::NAN].map(Value::Float);
    let others: [Value; 4] =
        [true.into(), i64::MIN.into(), "\\ ' \0 \u{7f} \u{301}".into(), Element::Node(third).into()];
    graph.set(first, "values", Value::from_iter([Value::from_iter(floats), Value::from_iter(others)])).unwrap();

    let text = formats::write_ron("g", "g", &graph);
    let expected = r#"
        "n0_": ("N", { "values": [[0.1, 2.0, 1e300, 5e-324, -inf, NaN], [true, -9223372036854775808, "\\ ' \0 \u{7f} \u{301}", "n2"]] }),
        "n0": "N",
        "n2": "N","#;
    assert!(text.contains(expected), "{text}");
    let models = formats::read("g.ron", text.as_bytes(), &|_| Ok(Arc::clone(&metamodel))).unwrap();
    assert_eq!((&*models[0].kind, written(&models[0])), ("m", text));
}

#[test]
fn errors_point_at_the_bad_name() {
    let slips = [
        ("version: 1", "version: 2"),
        ("nodes", "node"),
        ("[\"activity\"]", "[]"),
        ("activity", "petri"),
        ("Initial", "Inital"),
        ("Initial", "Bar"),
        ("\"Initial\"", "7"),
        ("\"Action\"", "\"Flow\""),
        ("\"name\"", "\"nmae\""),
        ("\"c\":", "\"a\":"),
        ("(\"a\", \"Flow\", \"b\")", "(\"a\", \"b\")"),
        ("\"Flow\", \"b\"", "\"Flow\", \"B\""),
        ("\"weight\": 2", "\"weight\": \"2\""),
        ("\"weight\": 2", "\"guard\": \"no\""),
    ];
    assert_errors("ron_errors", slips.map(|(right, wrong)| ORDER_RON.replace(right, wrong)));
}
