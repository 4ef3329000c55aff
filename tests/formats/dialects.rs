use std::io::{Cursor, Write};

use super::*;

const MAGICDRAW: &str = include_str!("../fixtures/dialects/magicdraw.mdxml");
const OWN_PART: &str = "com.nomagic.magicdraw.uml_model.model";
const SHARED_PART: &str = "com.nomagic.magicdraw.uml_model.shared_model";

/// Each model as `id name: nodes; edges`, followed by what was left out of it.
fn summary(file: impl AsRef<[u8]>) -> Vec<String> {
    let models = read(file).unwrap_or_else(|error| panic!("{error}"));
    let line = |it: &Model| format!("{} {}: {}; {}", it.id, it.name, nodes(it).join(", "), edges(it).join(", "));
    models.iter().flat_map(|model| [line(model)].into_iter().chain(ignored(model))).collect()
}

fn archive(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for &(name, text) in parts {
        writer.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(text.as_bytes()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

#[test]
fn magicdraw_is_read_plain_and_zipped() {
    let expected = ["tea Tea: start Initial, boil Action boil, pour Action; start>boil, boil>pour [hot]"];
    assert_eq!(summary(MAGICDRAW), expected);
    assert_eq!(summary(archive(&[("proxy.library", "<"), (OWN_PART, MAGICDRAW)])), expected);
    let embedded = MAGICDRAW.replace("proxy.library", SHARED_PART);
    assert!(read(embedded).unwrap_err().message().contains("a shared part of a MagicDraw project"));
}

#[test]
fn a_call_leads_into_the_shared_part_of_an_archive() {
    let shared = "<uml:Model xmlns:uml='omg'><packagedElement xmi:type='uml:Activity' xmi:id='Pour' name='Pour'>
        <node xmi:type='uml:OpaqueAction' xmi:id='tilt'/></packagedElement></uml:Model>";
    assert_eq!(
        summary(archive(&[(OWN_PART, MAGICDRAW), (SHARED_PART, shared)])),
        [
            "tea Tea: start Initial, boil Action boil, pour Other CallBehaviorAction Pour; start>boil, boil>pour [hot]",
            "Pour Pour: tilt Action; "
        ]
    );
}

#[test]
fn bad_archives_are_refused() {
    let message = |bytes: &[u8]| read(bytes).unwrap_err().message().to_owned();
    let sound = archive(&[(OWN_PART, MAGICDRAW)]);
    let stating = |size: u32| {
        let mut bytes = sound.clone();
        let directory = bytes.windows(4).rposition(|window| window == b"PK\x01\x02").unwrap();
        bytes[directory + 24..][..4].copy_from_slice(&size.to_le_bytes());
        message(&bytes)
    };
    assert_eq!(stating(1 << 30), "the model in model unpacks to more than the limit of 256 MiB");
    assert!(stating(10).starts_with("model is a damaged zip archive"));
    assert_eq!(message(&archive(&[("a.txt", "")])), "model is a zip archive, but no MagicDraw or Cameo project");
    (0..sound.len()).for_each(|length| assert_ne!(message(&sound[..length]), ""));
}

#[test]
fn enterprise_architect_has_a_model_for_each_diagram() {
    assert_eq!(
        summary(include_str!("../fixtures/dialects/enterprise-architect.xml")),
        [
            "holder Coffee: fork Fork, boil Action boil, join Join, grind Action grind; \
             fork>boil [cold], fork>grind, boil>join, grind>join",
            "wash wash: rinse Action rinse; ",
            "d2 Tidy: start Initial, wash Other Activity wash; start>wash",
        ]
    );
}

#[test]
fn staruml_names_are_decoded() {
    assert_eq!(
        summary(include_str!("../fixtures/dialects/staruml.xmi")),
        ["tea Green tea: start Initial, boil Action boil é; start>boil 'at once'"]
    );
}

#[test]
fn umodel_modelio_and_genmymodel_keep_to_the_standard() {
    for file in [
        include_str!("../fixtures/dialects/umodel.xmi"),
        include_str!("../fixtures/dialects/modelio.xmi"),
        include_str!("../fixtures/dialects/genmymodel.xmi"),
    ] {
        assert_eq!(summary(file), ["tea Tea: start Initial, boil Action boil; start>boil"]);
    }
}

#[test]
fn visual_paradigm_is_read_by_its_shapes() {
    assert_eq!(
        summary(include_str!("../fixtures/dialects/visual-paradigm.xmi")),
        ["diagram Tea: start Initial, boil Action boil, drop FlowFinal, undrawn Other Pseudostate, \
          pour Action pour, cup Other InputPin; start>boil, boil>drop, boil>undrawn"]
    );
}

#[test]
fn argouml_gets_a_merge_before_an_action_with_two_arrows() {
    assert_eq!(
        summary(include_str!("../fixtures/dialects/argouml.xmi")),
        [
            "tea Tea: start Initial, boil Action boil, boil.merge Merge, hot Decision, end ActivityFinal; \
             boil.merge>boil, start>boil.merge, boil>hot, hot>boil.merge 'again', hot>end",
            "20 t2: the trigger `whistle` of this edge is left out",
        ]
    );
}

#[test]
fn enterprise_architect_xmi_1_is_read_by_its_tagged_values() {
    assert_eq!(
        summary(include_str!("../fixtures/dialects/enterprise-architect-1.1.xml")),
        [
            "d1 Boil: start Initial, bar Fork, drop FlowFinal; start>bar, bar>drop [cold]",
            "d2 Serve: pour Action pour, cup Other Object, t3 Other ObjectFlow; pour>t3, t3>cup",
        ]
    );
}

#[test]
fn enterprise_architect_xmi_1_has_weights_in_labels() {
    let weighted = |weight: &str| {
        let labelled = format!(
            r#"target="bar"><UML:ModelElement.taggedValue><UML:TaggedValue tag="mt" value="{{weight={weight}}}"/>
            </UML:ModelElement.taggedValue></UML:Transition>"#
        );
        let file = include_str!("../fixtures/dialects/enterprise-architect-1.1.xml");
        summary(file.replace(r#"target="bar"/>"#, &labelled)).remove(0)
    };
    assert_eq!(weighted("1"), "d1 Boil: start Initial, bar Fork, drop FlowFinal; start>bar, bar>drop [cold]");
    assert_eq!(weighted("2"), "d1 Boil: start Initial, bar Fork, drop FlowFinal; start>bar *2, bar>drop [cold]");
    assert!(weighted("*").contains("t1 Other weight"), "{}", weighted("*"));
}
