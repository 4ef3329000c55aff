use super::*;

fn shelf(content: &str) -> String {
    format!(r#"<lib:Shelf xmlns:xmi="http://www.omg.org/XMI" xmlns:lib="urn:library" {content}</lib:Shelf>"#)
}

fn together(files: &[(&str, &str)]) -> Result<Model> {
    let files: Vec<_> = files.iter().map(|(name, text)| (*name, text.as_bytes())).collect();
    Ok(formats::read_together(&files, &metamodels)?.remove(0))
}

#[test]
fn objects_become_nodes_and_features_edges() {
    assert_snapshot("emf_library", &written(&only(LIBRARY_XMI)));
}

#[test]
fn files_are_found_by_name_or_as_the_only_other() {
    let (first, other) = (shelf(r#"xmi:id="a" next="lib:Shelf old/b%20c.xmi#/">"#), shelf(r#"xmi:id="b">"#));
    assert_eq!(edges(&together(&[("a.xmi", &first), ("renamed.xmi", &other)]).unwrap()), ["a>b"]);
    // Each file has its own ids.
    let three = together(&[("a.xmi", &first), ("d.xmi", &other), ("new/b c.xmi", &other)]);
    assert_eq!(edges(&three.unwrap()), ["a>n2"]);

    let message = |files: &[_]| together(files).unwrap_err().message().to_owned();
    assert!(message(&[("a.xmi", &first), ("d.xmi", &other), ("e.xmi", &other)]).contains("not among"));
    assert!(message(&[("a.xmi", &first), ("order.ron", ORDER_RON)]).contains("not plain EMF"));
    assert!(message(&[]).contains("no model"));
}

#[test]
fn siblings_are_read_once_though_they_refer_to_each_other() {
    let folder = tempfile::tempdir().unwrap();
    let (a, path) = (shelf(r#"xmi:id="a"><next href="b.xmi#b"/>"#), folder.path().join("a.xmi"));
    std::fs::write(&path, &a).unwrap();
    std::fs::write(folder.path().join("b.xmi"), shelf(r#"xmi:id="b" next="./a.xmi#/">"#)).unwrap();
    assert_eq!(edges(&read_named(path.to_str().unwrap(), a.as_bytes()).unwrap()[0]), ["a>b", "b>a"]);
}

#[test]
fn large_and_deep_files_are_read() {
    let books: String = (0..50_000).rev().map(|index| format!(r#"<books cites="//@books.{index}"/>"#)).collect();
    assert_eq!(only(shelf(&format!(">{books}"))).graph.edges().count(), 100_000);
    assert_eq!(only(shelf(&format!(">{}{}", "<next>".repeat(999), "</next>".repeat(999)))).graph.node_count(), 1_000);
}

#[test]
fn errors_point_at_the_object() {
    let slips = [
        ("lib:Atlas", "lib:Atlass"),
        ("pages=", "page="),
        ("<cites", "<cite"),
        ("474", "many"),
        ("//@books.1", "//@books.2"),
        ("//@books.1", "//@book.1"),
        ("next=\"/1\"", "next=\"/2\""),
        ("next=\"/1\"", "next=\"world\""),
        ("cites=\"world\"", "cites=\"wordl\""),
        ("#/0/@books.0", "missing.xmi#/"),
        ("xmi:id=\"world\"", "xmi:id=\"top\""),
        ("<tags>heavy</tags>", "<name>Again</name>"),
        ("<tags>heavy</tags>", "<tags weight=\"2\"/>"),
    ];
    assert_errors("emf_errors", slips.map(|(right, wrong)| LIBRARY_XMI.replace(right, wrong)));
}
