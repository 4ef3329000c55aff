use std::io::{Cursor, Write};

use super::*;

const MAGICDRAW: &str = include_str!("../fixtures/dialects/magicdraw.mdxml");
const OWN_PART: &str = "com.nomagic.magicdraw.uml_model.model";
const SHARED_PART: &str = "com.nomagic.magicdraw.uml_model.shared_model";

/// Each model as `id name: nodes; edges`, followed by what was left out of it.
fn summary(file: impl AsRef<[u8]>) -> Vec<String> {
    let models = read(file).unwrap_or_else(|error| panic!("{error}"));
    let line = |it: &Model| {
        format!("{} {}: {}; {}", it.id, it.name, nodes(it).join(", "), [edges(it), links(it)].concat().join(", "))
    };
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
    let expected = ["tea Tea: start Initial, boil Action boil, pour Action, cook Partition; \
         start>boil, boil>pour [hot], boil InPartition cook"];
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
            "tea Tea: start Initial, boil Action boil, pour Call Pour, cook Partition, Pour Activity Pour, tilt Action; \
             start>boil, boil>pour [hot], boil InPartition cook, tilt In Pour, pour Calls Pour",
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
            "d2 Tidy: start Initial, wash Call wash, wash Activity wash, rinse Action rinse; \
             start>wash, rinse In wash, wash Calls wash",
        ]
    );
}

#[test]
fn staruml_names_are_decoded() {
    assert_eq!(
        summary(include_str!("../fixtures/dialects/staruml.xmi")),
        [
            "tea Green tea: start Initial, boil Action boil é, cook Partition; start>boil 'at once', start InPartition cook"
        ]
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
          pour Action pour, cup InputPin; start>boil, boil>drop, boil>undrawn, cup PinOf pour"]
    );
}

#[test]
fn argouml_gets_a_merge_before_an_action_with_two_arrows() {
    assert_eq!(
        summary(include_str!("../fixtures/dialects/argouml.xmi")),
        ["tea Tea: start Initial, boil Action boil, boil.merge Merge, hot Decision, end ActivityFinal, \
             t2.trigger Accept whistle; \
             boil.merge>boil, start>boil.merge, boil>t2.trigger, t2.trigger>hot, hot>boil.merge 'again', hot>end",]
    );
}

#[test]
fn enterprise_architect_xmi_1_is_read_by_its_tagged_values() {
    assert_eq!(
        summary(include_str!("../fixtures/dialects/enterprise-architect-1.1.xml")),
        [
            "d1 Boil: start Initial, bar Fork, drop FlowFinal, lane Partition; start>bar, bar>drop [cold], start InPartition lane",
            "d2 Serve: pour Action pour, cup Object; pour=>cup",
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
    assert!(weighted("1").contains("; start>bar, ") && weighted("2").contains("; start>bar *2, "));
    assert_eq!(weighted("*"), weighted("1"));
}

#[test]
fn uml_1_has_objects_signals_partitions_and_subactivities() {
    let file = include_str!("../fixtures/dialects/argouml-objects.xmi");
    let model = read(file).unwrap().remove(0);
    assert_eq!(
        nodes(&model).join(", "),
        "boil Send boil, water Object water, brew Call brew, t3.trigger Accept, cook Partition Cook, \
         inner Activity Brew, steep Action steep"
    );
    assert_eq!(edges(&model), ["boil=>water", "water=>brew", "boil>t3.trigger", "t3.trigger>brew"]);
    assert_eq!(
        links(&model),
        ["boil InPartition cook", "t3.trigger InPartition cook", "steep In inner", "brew Calls inner"]
    );
    assert_eq!([values(&model, "signal"), values(&model, "signals")], [["boil=Hot"], ["t3.trigger=[Hot]"]]);
}

/// Each state is an id, a type and an owner, and each transition a source and a target.
fn enterprise_architect_1(states: &[[&str; 3]], transitions: &[[&str; 2]]) -> Model {
    let state = |[id, ty, owner]: &[&str; 3]| {
        format!(
            "<UML:ActionState xmi.id='{id}'><UML:ModelElement.taggedValue><UML:TaggedValue tag='ea_stype' value='{ty}'/>
             <UML:TaggedValue tag='owner' value='{owner}'/></UML:ModelElement.taggedValue></UML:ActionState>"
        )
    };
    only(format!(
        "<XMI xmi.version='1.1'><UML:ActivityModel>{}
         <UML:CompositeState.substate>{}</UML:CompositeState.substate></UML:ActivityModel></XMI>",
        transitions
            .iter()
            .map(|[from, to]| format!("<UML:Transition source='{from}' target='{to}'/>"))
            .collect::<String>(),
        states.iter().map(state).collect::<String>(),
    ))
}

#[test]
fn enterprise_architect_xmi_1_says_what_an_action_owns() {
    let states = [["a", "Action", "b"], ["b", "Activity", "a"], ["out", "ActionPin", "a"], ["in", "ActionPin", "b"]];
    let model = enterprise_architect_1(&states, &[["out", "in"]]);
    assert_eq!(nodes(&model), ["a Structured structured", "b Structured structured", "out OutputPin", "in InputPin"]);
    assert_eq!(links(&model), ["a In b", "out PinOf a", "in PinOf b"], "a circle of owners is cut");
}

#[test]
fn a_retry_that_ends_on_a_pin_is_merged() {
    let states = [["a", "Action", ""], ["b", "Action", ""], ["in", "ObjectNode", "b"], ["ok", "Decision", ""]];
    let model = enterprise_architect_1(&states, &[["a", "b"], ["b", "ok"], ["ok", "in"]]);
    assert_eq!(edges(&model), ["b.merge>b", "a>b.merge", "b>ok", "ok>b.merge"]);
}
