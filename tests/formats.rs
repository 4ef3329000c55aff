//! Reading and writing model files. What holds for all formats is here; the rest is a module each.

#[path = "formats/dialects.rs"]
mod dialects;
#[path = "formats/emf.rs"]
mod emf;
#[path = "formats/interchange.rs"]
mod interchange;
#[path = "formats/plantuml.rs"]
mod plantuml;
#[path = "formats/pnml.rs"]
mod pnml;
#[path = "formats/ron.rs"]
mod ron;
#[path = "formats/xmi.rs"]
mod xmi;

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use regraft::diagnostic::{Diagnostic, Result, Source};
use regraft::formats::{self, Model};
use regraft::graph::{EdgeId, Element, Metamodel, Value};

const ORDER_XMI: &str = include_str!("fixtures/order.uml");
const ORDER_PLANTUML: &str = include_str!("fixtures/order.puml");
const ORDER_RON: &str = include_str!("fixtures/order.ron");
const LIBRARY_XMI: &str = include_str!("fixtures/library.xmi");
const ORDER_JSON: &str = include_str!("fixtures/order.json");
const ORDER_GRAPHML: &str = include_str!("fixtures/order.graphml");
const FIXTURES: [&str; 6] = [ORDER_XMI, ORDER_PLANTUML, ORDER_RON, ORDER_JSON, ORDER_GRAPHML, LIBRARY_XMI];

static ACTIVITY: LazyLock<Arc<Metamodel>> = LazyLock::new(|| {
    Metamodel::parse(&Source::new("metamodel.ron", include_str!("../rules/activity/metamodel.ron"))).unwrap()
});

static LIBRARY: LazyLock<Arc<Metamodel>> = LazyLock::new(|| {
    Metamodel::parse(&Source::new("metamodel.ron", include_str!("fixtures/library-metamodel.ron"))).unwrap()
});

static NET: LazyLock<Arc<Metamodel>> = LazyLock::new(|| {
    Metamodel::parse(&Source::new("metamodel.ron", include_str!("../rules/net/metamodel.ron"))).unwrap()
});

fn metamodels(names: &[&str]) -> Result<Arc<Metamodel>> {
    match names {
        ["activity"] => Ok(Arc::clone(&ACTIVITY)),
        ["net"] => Ok(Arc::clone(&NET)),
        [] | ["library"] => Ok(Arc::clone(&LIBRARY)),
        _ => Err(Diagnostic::new(format!("unknown metamodel {names:?}"))),
    }
}

fn read_named(name: &str, bytes: &[u8]) -> Result<Vec<Model>> {
    formats::read(name, bytes, &metamodels)
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<Model>> {
    read_named("model", bytes.as_ref())
}

fn only(bytes: impl AsRef<[u8]>) -> Model {
    let [model] = read(bytes).unwrap_or_else(|error| panic!("{error}")).try_into().expect("one model");
    model
}

fn id(model: &Model, element: impl Into<Element>) -> &str {
    &model.graph.origin(element).expect("an origin").id
}

/// Each as `id Type kind name`.
fn nodes(model: &Model) -> Vec<String> {
    let graph = &model.graph;
    let parts = |it| [id(model, it), &graph.declaration(it).name, graph.text(it, "kind"), graph.text(it, "name")];
    graph
        .nodes()
        .map(|it| parts(it).into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" "))
        .collect()
}

/// Each as `source>target [guard] 'name' *weight`, with `=>` for an object flow.
fn edges(model: &Model) -> Vec<String> {
    let graph = &model.graph;
    let describe = |edge| {
        let (from, to) = (id(model, graph.source(edge)), id(model, graph.target(edge)));
        let arrow = if graph.declaration(edge).name == "ObjectFlow" { "=>" } else { ">" };
        let text = format!("{from}{arrow}{to} [{}] '{}'", graph.text(edge, "guard"), graph.text(edge, "name"));
        let weight = graph.get(edge, "weight").filter(|&weight| *weight != Value::Int(1));
        text.replace(" []", "").replace(" ''", "") + weight.map(|it| format!(" *{it}")).unwrap_or_default().as_str()
    };
    graph.edges().filter(|&edge| !is_link(model, edge)).map(describe).collect()
}

fn is_link(model: &Model, edge: EdgeId) -> bool {
    model.graph.metamodel().find("Link").is_some_and(|link| model.graph.is_a(edge, link))
}

/// Each as `source Type target`.
fn links(model: &Model) -> Vec<String> {
    let graph = &model.graph;
    let describe =
        |it| format!("{} {} {}", id(model, graph.source(it)), graph.declaration(it).name, id(model, graph.target(it)));
    graph.edges().filter(|&edge| is_link(model, edge)).map(describe).collect()
}

/// Each as `id=value`, for the elements on which the attribute is set.
fn values(model: &Model, attribute: &str) -> Vec<String> {
    let value = |it| Some(format!("{}={}", id(model, it), model.graph.get(it, attribute)?));
    let is_set = |text: &String| !["=", "=[]", "=false"].iter().any(|default| text.ends_with(default));
    model.graph.elements().filter_map(value).filter(is_set).collect()
}

fn ignored(model: &Model) -> Vec<String> {
    model.ignored.iter().map(|it| format!("{} {}: {}", it.span.line(), it.id, it.message)).collect()
}

fn written(model: &Model) -> String {
    formats::write_ron(&model.name, &model.id, &model.graph)
}

fn assert_errors<T: AsRef<[u8]>>(snapshot: &str, files: impl IntoIterator<Item = T>) {
    let errors: Vec<_> = files.into_iter().map(|file| read(file).map(drop).unwrap_err().to_string()).collect();
    assert_snapshot(snapshot, &errors.join("\n\n"));
}

fn assert_snapshot(snapshot: &str, text: &str) {
    insta::with_settings!({
        snapshot_path => "../snapshots/formats", prepend_module_to_snapshot => false, omit_expression => true,
    }, {
        insta::assert_snapshot!(snapshot, text);
    });
}

#[test]
fn byte_order_marks_and_crlf_change_nothing() {
    for fixture in FIXTURES.into_iter().chain([include_str!("fixtures/macros.puml")]) {
        let marked = format!("\u{feff}{fixture}");
        let variants = [
            marked.clone().into_bytes(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            fixture.replace('\n', "\r\n").into_bytes(),
        ];
        for variant in variants {
            assert_eq!(written(&only(variant)), written(&only(fixture)));
        }
    }
}

#[test]
fn every_truncation_is_an_error() {
    for fixture in FIXTURES {
        for length in 0..fixture.trim_end().len() {
            let error = read(&fixture.as_bytes()[..length]).expect_err(&format!("cut to {length} bytes"));
            assert!(!error.to_string().is_empty());
        }
    }
}

#[test]
fn damaged_files_cause_no_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    let rich = [include_str!("fixtures/dialects/argouml-objects.xmi"), include_str!("fixtures/macros.puml")];
    for fixture in FIXTURES.into_iter().chain(rich) {
        for _ in 0..1_000 {
            let mut text: Vec<char> = fixture.chars().collect();
            for _ in 0..random.usize(1..4) {
                let at = random.usize(..text.len());
                let end = text.len().min(at + random.usize(..12));
                text.splice(at..end, random.choice("<>&\"'/:;(){}|#!é\n\r\u{feff} ".chars().collect::<Vec<_>>()));
            }
            match read(String::from_iter(text)) {
                Ok(models) => assert!(!models.is_empty()),
                Err(error) => assert!(!error.to_string().is_empty()),
            }
        }
    }
}

#[test]
fn what_is_written_reads_back_the_same() {
    for fixture in FIXTURES {
        let text = written(&only(fixture));
        assert_eq!(written(&only(&text)), text);
    }
}

#[test]
fn other_files_are_refused_by_name() {
    let files: [&[u8]; 6] = [
        b" \n",
        b"Dear reader,",
        b"PK\x03\x04\x14\0",
        b"{ \"_type\": \"Project\" }",
        b"// Rules.\nGrammar(version: 1)",
        b"@startuml\n:caf\xe9;\n@enduml",
    ];
    assert_errors("unknown_formats", files);
}

#[test]
fn models_are_told_from_their_neighbours() {
    let is_model = |name: &str, head: &str| formats::is_model_file(Path::new(name), || Ok(head.into()));
    assert!(is_model("a.UML", ORDER_XMI) && is_model("a.xml", ORDER_XMI) && is_model("a.xmi", "<XMI xmi.version"));
    assert!(is_model("a.mdzip", "PK") && !is_model("a.zip", "PK"));
    assert!(is_model("a.uml", ORDER_PLANTUML) && is_model("a.txt", "\u{feff}@StartUML"));
    assert!(is_model("a.ron", ORDER_RON) && is_model("a.ron", "// Rule(\n/* x */ Model ("));
    assert!(is_model("empty.uml", "") && is_model("a.xmi", &format!("<!--{}-->{ORDER_XMI}", " ".repeat(9_000))));
    assert!(!is_model("a.notation", ORDER_XMI) && !is_model("a.di", ORDER_XMI) && !is_model("pom.xml", "<project/>"));
    assert!(!is_model("guide.md", ORDER_PLANTUML) && !is_model("README.txt", ORDER_PLANTUML));
    assert!(!is_model("a.ron", "// Model(\nGrammar(") && !is_model("a.puml", "skinparam dpi 300"));
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

#[test]
#[ignore = "needs ../shared"]
fn the_corpus_is_read_or_refused() {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/corpus");
    let read_file = |path: &Path| read_named(&path.display().to_string(), &std::fs::read(path).unwrap());

    let mut others = Vec::new();
    for path in files_under(&corpus) {
        let models = match read_file(&path) {
            Ok(models) => models,
            Err(error) => {
                assert!(!error.to_string().is_empty());
                continue;
            }
        };
        for model in &models {
            assert_eq!(written(&only(written(model))), written(model));
            others.extend(
                nodes(model).into_iter().filter(|node| node.contains(" Other ")).map(|node| (path.clone(), node)),
            );
        }
    }
    others.retain(|(path, _)| path.starts_with(corpus.join("activity")));
    assert_eq!(others, []);
}

#[test]
fn odd_names_stay_text_in_every_format() {
    const NAME: &str = "</script>\"& 注文";
    let escaped = "&lt;/script&gt;&quot;&amp; 注文";
    let files = [
        ORDER_XMI.replace("pack &amp; label", escaped),
        format!("@startuml\n|{NAME}|\n:{NAME};\n@enduml"),
        include_str!("fixtures/dialects/argouml-objects.xmi").replace("name='water'", &format!("name='{escaped}'")),
    ];
    for file in files {
        let utf_16: Vec<u8> = format!("\u{feff}{file}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let model = read(utf_16).unwrap().remove(0);
        for write in [formats::write_ron, formats::write_json, formats::write_graphml] {
            let again = only(write(&model.name, &model.id, &model.graph));
            assert!(nodes(&again).iter().any(|node| node.ends_with(NAME)), "{:?}", nodes(&again));
            assert_eq!(written(&again), written(&model));
        }
    }
}

#[test]
fn an_entity_bomb_is_never_expanded() {
    let levels: String = (0..30).map(|n| format!("<!ENTITY e{} '{}'>", n + 1, format!("&e{n};").repeat(10))).collect();
    for usage in ["<a name='&e30;'/>", "<a>&e30;</a>\n"] {
        let error = read(format!("<!DOCTYPE a [<!ENTITY e0 'x'>{levels}]>{usage}")).unwrap_err();
        assert!(error.hints()[0].starts_with("only XML's own entities"), "{error}");
    }
}
