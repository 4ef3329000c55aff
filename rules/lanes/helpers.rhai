fn add_lane(places) {
    let lane = add_node("Lane");
    lane.number = vars.lanes;
    vars.lanes += 1;
    for place in places {
        add_edge(lane, "Holds", place);
    }
}

fn is_in(place, kind, track) {
    place.incoming(kind).some(|edge| edge.source == track)
}

// The token goes on to one output, and not to one where it would only lie. The forks of a track mostly come one after
// the other, so they share the tracks for their other outputs.
fn go_on(track, transition) {
    let outputs = transition.outgoing("Output").map(|arc| arc.target);
    let free = outputs.filter(|place| place.in_degree("Holds") == 0 && place.tokens == 0 && place.out_degree("Input") > 0);
    if !free.is_empty() && !outputs.some(|place| is_in(place, "Holds", track)) {
        add_edge(track, "Holds", free.shift());
    }
    if free.is_empty() {
        return;
    }
    while track.out_degree("Spawns") < free.len() {
        add_edge(track, "Spawns", add_node("Track"));
    }
    let spawned = track.outgoing("Spawns");
    for (place, at) in free {
        add_edge(spawned[at].target, "Holds", place);
    }
}

// Covers the places from which the track's tokens come. If these start with one token at most, and no transition
// gives them more than it takes from them, they never hold two. A reset only takes.
fn is_exclusive(track, places) {
    let tokens = 0;
    for place in places {
        add_edge(track, "Covers", place);
    }
    for seed in places {
        let open = [seed];
        while !open.is_empty() {
            let place = open.pop();
            tokens += place.tokens;
            for arc in place.incoming("Output") {
                if taken(track, arc.source) == 0 {
                    let before = arc.source.incoming("Leads")[0].source;
                    add_edge(track, "Covers", before);
                    open.push(before);
                }
            }
        }
    }
    let covered = track.outgoing("Covers").map(|edge| edge.target);
    tokens <= 1 && covered.all(|place| place.incoming("Output").all(|arc| given(track, arc.source) <= taken(track, arc.source)))
}

fn taken(track, transition) {
    transition.incoming("Input").reduce(|sum, arc| if is_in(arc.source, "Covers", track) { sum + arc.weight } else { sum }, 0)
}

fn given(track, transition) {
    transition.outgoing("Output").reduce(|sum, arc| if is_in(arc.target, "Covers", track) { sum + arc.weight } else { sum }, 0)
}

fn settle(track) {
    let places = track.outgoing("Holds").map(|edge| edge.target);
    if places.len() > 1 && places.len() * params.proofs >= count("Place") && is_exclusive(track, places) {
        add_lane(places);
    } else {
        for place in places {
            add_lane([place]);
        }
    }
    delete(track);
}
