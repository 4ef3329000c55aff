// Gives each node the priority of the nearest flow before it that has one. Where several meet, the lowest number counts.
fn spread_priorities() {
    let seeds = elements("Flow").filter(|flow| flow.priority >= 0);
    seeds.sort(|one, other| one.priority - other.priority);
    for seed in seeds {
        let open = [seed.target];
        while !open.is_empty() {
            let node = open.pop();
            if node.out_degree("Ranks") > 0 { continue; }
            let note = add_edge(node, "Ranks", node);
            note.priority = seed.priority;
            open += node.outgoing("Flow").filter(|flow| flow.priority < 0).map(|flow| flow.target);
            open += node.outgoing("PinOf").map(|link| link.target) + pins(node, "OutputPin");
            open += node.incoming("In").map(|link| link.source).filter(|inner| !has_way_in(inner));
        }
    }
}

// The unit that it names, or else the one that a call around it does.
fn unit_named_by(node) {
    while node != () && node.unit == "" { node = noted(node, "In"); }
    node?.unit ?? ""
}

fn units(name, count) {
    let made = elements("Units").find(|known| known.name == name) ?? add_node("Units");
    made.name = name;
    made.tokens = count;
    made
}

// The action takes its inputs, waits for a unit, and holds that until it has run.
fn compete(action, units) {
    let gather = beside(action, "Action");
    let start = beside(action, "Competing");
    let ready = store(action, "Latch", "control", action);
    let running = store(action, "Latch", "control", action);
    start.rank = 1 + (action.outgoing("Ranks").get(0)?.priority ?? 0);
    for edge in action.incoming("Flow") + action.incoming("Reads") { reroute(edge, edge.source, gather); }
    for ends in [[gather, ready], [ready, start], [units, start], [start, running], [running, action]] { connect(ends[0], ends[1]); }
    awaits(gather, scope_of([ready, running]), "spare");
    if !has_way_out(action) { no_way_out(action, "control"); }
    if !action.outgoing("Within").some(|link| link.target.in_degree("Clears") > 0) { return connect(action, units); }

    // One that is interrupted gives its unit back too.
    let held = add_node("Store");
    let release = add_node("Join");
    for ends in [[start, held], [held, release], [release, units]] { connect(ends[0], ends[1]); }
    awaits(release, scope_of([running]), "spare");
}
