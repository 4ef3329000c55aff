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
        [("papyrus", 60), ("ea-xmi21", 60), ("ea-xmi11", 60), ("magicdraw", 60), ("visualparadigm", 60)]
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
