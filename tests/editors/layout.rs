use std::collections::BTreeMap;

use super::*;

/// Of the file's first activity, by id.
fn places(desk: &Desk, file: &str) -> BTreeMap<String, Vec<i64>> {
    let graph = &laid_out(read(&desk.path(file)).unwrap())[0];
    let places = graph.elements().filter_map(|it| Some((graph.origin(it)?.id.to_string(), place(graph, it))));
    places.filter(|(_, place)| !place.is_empty()).collect()
}

#[test]
fn every_editor_gives_the_same_places() {
    let desk = Desk::new();
    for file in [
        "shop.uml",
        "enterprise-architect.xml",
        "enterprise-architect-1.1.xml",
        "magicdraw.mdxml",
        "magicdraw.mdzip",
        "visual-paradigm.xmi",
    ] {
        let size = if file == "shop.uml" { 0 } else { 20 };
        let expected = [
            ("start", vec![140, 50, size, size]),
            ("choose", vec![135, 100, 30, 30]),
            ("card", vec![30, 160, 100, 40]),
            ("cash", vec![170, 160, 100, 40]),
            ("ship", vec![100, 240, 100, 40]),
            ("end", vec![140, 320, 20, 20]),
            ("f2", vec![80, 115]),
            ("f3", vec![220, 115]),
            ("f4", vec![80, 220, 150, 220]),
        ];
        assert_eq!(places(&desk, file), expected.map(|(id, place)| (id.to_owned(), place)).into(), "{file}");
    }
}

#[test]
fn a_pin_is_placed_from_its_action() {
    let desk = Desk::new();
    desk.edit("shop.uml", r#"name="Ship"/>"#, r#"name="Ship"><inputValue xmi:id="parcel"/></node>"#);
    let label = r#"<element xmi:type="uml:OpaqueAction" href="shop.uml#ship"/>"#;
    let pin = r#"<children xmi:type="notation:Shape"><element href="shop.uml#parcel"/><layoutConstraint x="-15" y="9"/></children>"#;
    desk.edit("shop.notation", label, &format!("{pin}{label}"));
    assert_eq!(places(&desk, "shop.uml")["parcel"], [85, 249, 0, 0]);
}

#[test]
fn a_layout_that_cannot_be_read_is_left_out() {
    let desk = Desk::new();
    desk.edit("enterprise-architect.xml", "Left=30;", "Left=99999999999999999999;");
    let some = places(&desk, "enterprise-architect.xml");
    assert!(!some.contains_key("card") && some.contains_key("cash"));

    desk.edit("shop.notation", "</xmi:XMI>", "");
    assert_eq!(places(&desk, "shop.uml"), [].into());
    std::fs::remove_file(desk.path("shop.notation")).unwrap();
    assert_eq!(places(&desk, "shop.uml"), [].into());
}
