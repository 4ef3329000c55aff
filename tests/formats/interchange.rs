//! JSON and GraphML.

use proptest::prelude::*;
use regraft::graph::{Graph, Origin};

use super::*;

const WRITERS: [fn(&str, &str, &Graph) -> String; 3] =
    [formats::write_ron, formats::write_json, formats::write_graphml];

fn assert_round_trips(text: &str, number: f64) {
    let mut graph = Graph::new(&LIBRARY);
    let [atlas, book] = ["Atlas", "Book"].map(|ty| graph.add_node(LIBRARY.node_type(ty).unwrap()).unwrap());
    graph.add_edge(atlas, LIBRARY.edge_type("Cites").unwrap(), book).unwrap();
    graph.set_origin(atlas, Origin { id: text.into(), span: Source::new("", "").span(0..0) });
    graph.set(atlas, "name", text).unwrap();
    graph.set(atlas, "pages", i64::MIN).unwrap();
    graph.set(atlas, "scale", Value::Float(number)).unwrap();
    let items = [text.into(), Value::Float(number), Value::from_iter([true]), Value::Int(2)];
    graph.set(book, "tags", Value::from_iter(items)).unwrap();
    for write in WRITERS {
        let model = only(write(text, "id", &graph));
        assert_eq!(written(&model), formats::write_ron(text, "id", &graph));
    }
}

#[test]
fn odd_values_survive() {
    for number in [-0.0, 2.0, 1e300, 5e-324, f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        for text in ["", " ", "n1", "_x0041_", "_x0041\0", "]]> <a> &amp; \"'\\", "\r\n\t\u{85}\u{2028}\u{ffff}😀"] {
            assert_round_trips(text, number);
        }
    }
}

proptest! {
    #[test]
    fn any_text_survives(text in "(_x|00|_|\\s|(?s:.)){0,12}", number: f64) {
        assert_round_trips(&text, number);
    }
}

#[test]
fn the_fixtures_are_written_as_they_were_read() {
    let order = only(ORDER_RON);
    assert_eq!(formats::write_json(&order.name, &order.id, &order.graph), ORDER_JSON);
    assert_eq!(formats::write_graphml(&order.name, &order.id, &order.graph), ORDER_GRAPHML);
}

#[test]
fn other_programs_may_leave_things_out() {
    let json = only(
        r#"{"version": 1, "edges": [{"type": "Next", "source": 1, "target": 1}], "nodes": [{"id": 1, "type": "Shelf"}]}"#,
    );
    assert_eq!((&*json.kind, edges(&json)), ("library", vec!["1>1".to_owned()]));
    let graphml = only(
        r#"<graphml>
        <key id="type" for="node"><default>Book</default></key> <key id="t" for="edge" attr.name="type"/>
        <key id="name"><default>x</default></key> <key id="lent"/> <key id="y" yfiles.type="nodegraphics"/>
        <graph edgedefault="directed">
            <edge id="0" source="0" target="0"><data key="t">Cites</data></edge>
            <node id="0"><data key="lent">True</data><data key="y"><shape/></data></node>
        </graph></graphml>"#,
    );
    assert!(written(&graphml).contains(r#""0": ("Book", { "name": "x", "lent": true })"#));
    assert_eq!(edges(&graphml), ["0>0"]);
}

#[test]
fn reports_and_other_json_are_no_models() {
    let is_model = |name: &str, head: &str| formats::is_model_file(Path::new(name), || Ok(head.into()));
    assert!(is_model("a.json", ORDER_JSON) && is_model("a.graphml", ORDER_GRAPHML));
    assert!(is_model("a.json", r#"{"edges": [{"type": "Flow", "sour"#));
    let others = [
        r#"{"version": 1, "results": [{"metamodel": "a", "nodes": []}], "errors": []}"#,
        r#"{"name": "package", "version": "1.0.0", "type": "module"}"#,
        r#"{"nodes": [{"id": 1, "type": "a"}], "links": []}"#,
        "[1]",
    ];
    assert!(!others.iter().any(|head| is_model("a.json", head)));
}

#[test]
fn json_errors_point_at_the_bad_word() {
    let slips = [
        ("\"version\": 1", "\"version\": 2, \"more\": 1"),
        ("\"version\": 1,", ""),
        ("\"version\": 1,", "\"version\": 1"),
        ("\"nodes\"", "\"node\""),
        ("\"nodes\"", "\"results\""),
        ("Initial", "Inital"),
        ("\"id\": \"c\"", "\"id\": \"a\""),
        ("\"source\": \"a\", ", ""),
        ("\"target\": \"b\"", "\"target\": \"B\""),
        ("\"weight\": 2", "\"weight\": null"),
        ("\"weight\": 2", "\"wieght\": 2"),
    ];
    assert_errors("json_errors", slips.map(|(right, wrong)| ORDER_JSON.replace(right, wrong)));
    assert!(
        read(format!("{{\"a\": {}{}}}", "[".repeat(100_000), "]".repeat(100_000)))
            .unwrap_err()
            .message()
            .contains("128 deep")
    );
}

#[test]
fn graphml_errors_point_at_the_element() {
    let slips = [
        ("\"d0\">1<", "\"d0\">2<"),
        ("Initial", "Inital"),
        ("attr.name=\"type\"", "attr.name=\"class\""),
        ("attr.name=\"weight\"", "attr.name=\"wieght\""),
        ("<key id=\"d1\"", "<key id=\"e1\""),
        ("\"directed\"", "\"undirected\""),
        ("target=\"b\"", "target=\"B\""),
        (">2<", ">two<"),
        ("</graph>", "<hyperedge/></graph>"),
    ];
    assert_errors("graphml_errors", slips.map(|(right, wrong)| ORDER_GRAPHML.replace(right, wrong)));
}
