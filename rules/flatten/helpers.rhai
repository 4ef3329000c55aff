// The activity, call or structured node that a node is directly in, if any.
fn container(node) {
    let host = node.outgoing("PinOf").get(0)?.target ?? node;
    host.outgoing("In").get(0)?.target
}

// How many of the containers around a node pass the test.
fn count_around(node, test) {
    let passed = 0;
    let around = container(node);
    while around != () {
        passed += if test.call(around) { 1 } else { 0 };
        around = container(around);
    }
    passed
}

// Whether a node is neither inside `whole` nor one of its pins.
fn is_beyond(node, whole) {
    count_around(node, |around| around == whole) == 0 && !node.outgoing("PinOf").some(|link| link.target == whole)
}

// How many of these are control flows across the border of `whole`.
fn crossings(flows, whole) {
    flows.filter(|flow| !flow.is_a("ObjectFlow") && (is_beyond(flow.source, whole) || is_beyond(flow.target, whole))).len()
}

// A node of a called activity is only the pattern for its copies.
fn is_pattern(node) {
    count_around(node, |around| around.is_a("Activity")) > 0
}

// How many calls of this activity are under way around a node.
fn depth(node, activity) {
    count_around(node, |around| around.outgoing("Calls").some(|link| link.target == activity))
}

// Leads a flow that crosses an expansion region's border through a new pin.
fn through_pin(flow, kind, region) {
    let pin = add_node(kind, region);
    add_edge(pin, "PinOf", region, flow);
    reroute(flow, flow.source, pin);
    add_edge(pin, "ObjectFlow", flow.target, flow);
}

// The node by which a structured node's contents see one of its pins.
fn parameter_for(pin, kind, whole) {
    pin.parameter = `pin ${pin.index}`;
    let node = add_node(kind, whole);
    node.name = pin.name;
    node.parameter = pin.parameter;
    add_edge(node, "In", whole);
    node
}
