// The one node of this type, which is made if there is none yet.
fn the(kind) {
    elements(kind).get(0) ?? add_node(kind)
}

// Leads all of a node's flows through stores, so that it can have variants.
fn share(node) {
    for flow in node.incoming("Flow").filter(|flow| !flow.source.is_a("Store")) {
        tap(flow, "Store");
    }
    let after = hand_over(node);
    let done = store(node, "Latch", "control", node);
    connect(node, done);
    connect(done, after);
    // A region that the node has cleared is over, though its token is still on the way out.
    for region in node.outgoing("Clears").map(|link| link.target) {
        if !after.outgoing("Flow").some(|flow| is_within(flow.target, region)) {
            for link in done.outgoing("Within") + after.outgoing("Within") {
                if link.target == region {
                    delete(link);
                }
            }
        }
    }
}

// The regions that a flow leaves, or else the first that its source is in.
fn regions_left(flow) {
    let regions = flow.source.outgoing("Within").map(|link| link.target).filter(|scope| scope.is_a("Interruptible"));
    let left = regions.filter(|region| !is_within(flow.target, region));
    if left.is_empty() { regions.extract(0, 1) } else { left }
}

fn is_driven(node) {
    node.out_degree("Driven") > 0
}

fn is_reached(node, listener) {
    node.outgoing("ReachedFrom").some(|note| note.target == listener)
}

// Whether a node needs a token or a signal that no listener's event brings about.
fn depends_on_the_rest(node) {
    (node.incoming("Flow") + node.incoming("Reads")).some(|edge| is_driven(edge.source))
}

// Whether a listener's event leads to an interrupt by itself.
fn interrupts(listener) {
    let own = listener.incoming("ReachedFrom").map(|note| note.source).filter(|node| !is_driven(node));
    own.some(|node| node.outgoing("Clears").some(|link| link.target.is_a("Interruptible")))
}
