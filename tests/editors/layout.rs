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

#[test]
fn a_partition_is_its_whole_lane() {
    let desk = Desk::new();
    let partition =
        r#"<group xmi:type="uml:ActivityPartition" xmi:id="till" name="Till"><node xmi:idref="cash"/></group>"#;
    desk.edit("magicdraw.mdxml", "</packagedElement>", &format!("{partition}</packagedElement>"));
    let table = "<mdElement elementClass='Swimlane'><geometry>10, 20, 300, 400</geometry><mdOwnedViews>\
                 <mdElement elementClass='SwimlaneHeader'><elementID xmi:idref='till'/><geometry>10, 150, 30, 70</geometry>\
                 </mdElement></mdOwnedViews></mdElement>";
    desk.edit("magicdraw.mdxml", "</mdOwnedViews>", &format!("{table}</mdOwnedViews>"));
    assert_eq!(places(&desk, "magicdraw.mdxml")["till"], [10, 150, 300, 70]);

    desk.edit("visual-paradigm.xmi", "</ownedMember>", &format!("{partition}</ownedMember>"));
    let table = r#"<uml:DiagramElement geometry="160,20,150,16" preferredShapeType="ActivityPartitionHeader" subject="till"/>
                   <uml:DiagramElement geometry="10,20,300,400" preferredShapeType="ActivitySwimlane2"/>"#;
    desk.edit("visual-paradigm.xmi", "</uml:Diagram.element>", &format!("{table}</uml:Diagram.element>"));
    assert_eq!(places(&desk, "visual-paradigm.xmi")["till"], [160, 20, 150, 400]);
}

#[test]
fn a_called_activity_takes_its_own_diagram() {
    let desk = Desk::new();
    let caller = |behavior: &str| {
        format!(
            r#"<packagedElement xmi:type="uml:Activity" xmi:id="day" name="Day">
                 <node xmi:type="uml:CallBehaviorAction" xmi:id="sell"><behavior href="{behavior}"/></node>
               </packagedElement>"#
        )
    };
    let diagram = r#"<notation:Diagram><children xmi:type="notation:Shape"><element href="day.uml#sell"/>
                       <layoutConstraint x="7" y="8"/></children></notation:Diagram>"#;
    let model = desk.read("shop.uml");
    let (root, _) = model.split_once("<packagedElement").unwrap();
    desk.write("day.uml", format!("{root}{}</uml:Model>", caller("shop.uml#shop")));
    desk.write("day.notation", diagram);
    desk.write("both.uml", model.replacen(root, &format!("{root}{}", caller("#shop")), 1));
    desk.write("both.notation", desk.read("shop.notation").replace("</xmi:XMI>", &format!("{diagram}</xmi:XMI>")));
    for file in ["day.uml", "both.uml"] {
        let places = places(&desk, file);
        assert_eq!(places["sell"], [7, 8, 0, 0], "{file}");
        assert_eq!(places["shop"], [10, 5, 300, 360], "{file}");
        assert_eq!(places["ship"], [100, 240, 100, 40], "{file}");
    }
}

#[test]
fn a_broken_layout_changes_no_report() {
    let desk = Desk::new();
    let sound = desk.check("shop.uml -o shop.svg");
    desk.write("shop.notation", b"\xff<");
    assert_eq!(desk.check("shop.uml -o shop.svg"), sound);
}
