fn lacks_a_merge(at) {
    let fits = at.slip in ["loop", "alternatives", "branch-skipped", "mutual-wait", "missing-input"]
        || at.slip == "region-ended" && can_interrupt(at.see[0]);
    fits && !at.lacks.is_empty() && at.target.in_degree("Flow") > 1 && !at.target.is_a("Diamond")
}

// Whether no flow is in two groups, and none ends at a pin.
fn are_apart(groups) {
    let seen = [];
    for group in groups {
        if group.some(|flow| flow in seen || flow.target.is_a("Pin")) { return false; }
        seen += group;
    }
    true
}

// Whether a flow may lead from one node to the other.
fn are_together(one, other) {
    one.outgoing("In").map(|link| link.target) == other.outgoing("In").map(|link| link.target)
}

fn inputs(node) {
    `its ${node.in_degree("Flow")} incoming flows`
}

fn flows(edges) {
    `the ${if edges.len() == 1 { "flow" } else { "flows" }} from ${sources(edges)}`
}

// A new node in the activity, the regions and the partitions of another.
fn add_beside(kind, other) {
    let node = add_node(kind);
    for group in ["In", "InRegion", "InPartition"] {
        for link in other.originals()[0].outgoing(group) { add_edge(node, group, link.target); }
    }
    node
}

// Leads flows into a new node, and that into `target`. A flow that replaces one from the same
// source is written as the old one with a new end, so it keeps its guard and its id.
fn gather(kind, flows, target) {
    let node = add_beside(kind, target);
    let carries = if flows.all(|flow| flow.is_a("ObjectFlow")) { "ObjectFlow" } else { "Flow" };
    for flow in flows {
        add_edge(flow.source, flow.type, node);
        delete(flow);
    }
    add_edge(node, carries, target);
}
