//! Other people's models.

use super::*;

/// The files of a folder of the corpus that can be read, with their models.
fn corpus(folder: &str) -> Vec<(PathBuf, Vec<Model>)> {
    let files = files_in(&format!("../shared/corpus/activity/{folder}")).into_iter();
    let files = files.filter(|file| file.extension().is_some_and(|it| it != "notation" && it != "di"));
    files.filter_map(|file| Some((file.clone(), read(&file).ok()?))).collect()
}

/// How far a point is from a shape.
fn distance(point: &[i64], bounds: &[i64]) -> i64 {
    (0..2).map(|axis| (bounds[axis] - point[axis]).max(point[axis] - bounds[axis] - bounds[axis + 2]).max(0)).sum()
}

#[test]
#[ignore = "needs ../shared"]
fn most_nodes_are_placed_and_bends_run_from_source_to_target() {
    for (folder, least_percent) in
        [("papyrus", 80), ("ea-xmi21", 95), ("ea-xmi11", 60), ("magicdraw", 70), ("visualparadigm", 95)]
    {
        let (mut nodes, mut placed, mut routes, mut forwards) = (0, 0, 0, 0);
        for graph in corpus(folder).into_iter().flat_map(|(_, models)| laid_out(models)) {
            nodes += graph.node_count();
            placed += graph.nodes().filter(|&node| place(&graph, node).len() == 4).count();
            for edge in graph.edges() {
                let bends = place(&graph, edge);
                let [source, target] = [graph.source(edge), graph.target(edge)].map(|node| place(&graph, node));
                if bends.len() >= 4 && !source.is_empty() && !target.is_empty() {
                    let (first, last) = (&bends[..2], &bends[bends.len() - 2..]);
                    let length = |first, last| distance(first, &source) + distance(last, &target);
                    routes += 1;
                    forwards += usize::from(length(first, last) <= length(last, first));
                }
            }
        }
        println!("{folder}: {placed} of {nodes} nodes placed, {forwards} of {routes} routes forwards");
        assert!(placed > 0 && placed * 100 >= nodes * least_percent, "{folder}: {placed} of {nodes}");
        assert!(forwards * 100 >= routes * 90, "{folder}: {forwards} of {routes}");
    }
}

/// A scratch copy of each file of some folders of the corpus that can be read.
pub fn copies(desk: &Desk, folders: &[&str]) -> Vec<PathBuf> {
    let copy = |(file, _): (PathBuf, _)| {
        let folder = desk.0.path().join(file.parent().unwrap().file_name().unwrap());
        std::fs::create_dir_all(&folder).unwrap();
        for file in [&file, &sheet(&file)] {
            std::fs::write(folder.join(file.file_name().unwrap()), std::fs::read(file).unwrap()).unwrap();
        }
        folder.join(file.file_name().unwrap())
    };
    folders.iter().flat_map(|folder| corpus(folder)).map(copy).collect()
}

/// An XML text's tags, attributes and texts, apart from those that say a colour.
fn without_colours(xml: &[u8]) -> Vec<String> {
    use quick_xml::events::Event;
    let text = String::from_utf8_lossy(xml);
    let (mut reader, mut pieces) = (quick_xml::Reader::from_str(&text), Vec::new());
    reader.config_mut().expand_empty_elements = true;
    loop {
        match reader.read_event().unwrap() {
            Event::Eof => return pieces,
            Event::Start(tag) if tag.contains("ColorProperty") || tag.contains(r#"source="regraft""#) => {
                reader.read_to_end(tag.name()).unwrap();
            }
            Event::Start(tag) if tag.name().0 != "properties" => {
                pieces.push(tag.name().0.to_owned());
                for attribute in tag
                    .attributes()
                    .map(Result::unwrap)
                    .filter(|it| !it.key.0.ends_with("Color") && it.key.0 != "regraft")
                {
                    let is_colour =
                        |setting: &str| ["BCol=", "LCol=", "Color="].iter().any(|key| setting.starts_with(key));
                    let settings =
                        attribute.value.split(';').filter(|setting| !setting.is_empty() && !is_colour(setting));
                    pieces.extend(settings.map(|setting| format!("{}={setting}", attribute.key.0)));
                }
            }
            Event::Text(text) => pieces.push(text.to_string()),
            _ => {}
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn only_colours_change_in_xml() {
    for (folder, least) in [("papyrus", 30), ("ea-xmi21", 5), ("ea-xmi11", 3), ("magicdraw", 18)] {
        let (desk, mut coloured) = (Desk::new(), 0);
        for file in copies(&desk, &[folder]) {
            let before = parts(&std::fs::read(sheet(&file)).unwrap());
            let Some(after) = round_trip(&file).as_deref().map(parts) else {
                println!("no diagram in {}", file.display());
                continue;
            };
            assert_eq!(before.len(), after.len());
            for (old, new) in before.iter().zip(&after).filter(|(old, new)| old != new) {
                assert!(old.0 == new.0 && without_colours(&old.1) == without_colours(&new.1), "{}", file.display());
            }
            coloured += 1;
        }
        println!("{folder}: {coloured} files coloured");
        assert!(coloured >= least, "{folder}: {coloured}");
    }
}
