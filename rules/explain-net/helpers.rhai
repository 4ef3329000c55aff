// The PNML reader adds this place, which holds a token until a final marking is reached.
fn is_end_marker(place) {
    place.name == "(not ended)"
}

// The first few of the nodes that these edges lead to.
fn named(edges) {
    let names = edges.extract(0, 3).map(|edge| `"${edge.target.title}"`).join(", ");
    if edges.len() > 3 { `${names} and ${edges.len() - 3} more` } else { names }
}

fn explain_token(at, place) {
    if is_end_marker(place) {
        at.follows = at.source.out_degree("Names") > 1;
        at.reason = if place.out_degree("Input") > 0 { "this stop is no final marking" } else { "the net has no final marking, so every stop is a deadlock" };
        return;
    }
    let takers = place.outgoing("Input").filter(|edge| edge.target.name != "(end)");
    if !takers.is_empty() {
        at.reason = `it waits for "${takers[0].target.title}", which cannot fire`;
    } else if place.out_degree("Input") > 0 {
        at.reason = "it is part of a final marking, but holds too many tokens or is not alone";
    } else {
        at.reason = "no transition takes from it";
        at.hint = "if a run may end here, say so: with `<finalmarkings>` in PNML, or else with `waiting: false`";
    }
}
