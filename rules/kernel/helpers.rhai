// Building blocks for rules that rewrite an activity into the kernel.
//
// A node that is made from nothing takes no step in a trace. A flow or store that is made from an
// element of the model stands for it when a token is found there.

// The other end of a node's one edge of this type, if it has one.
fn noted(node, kind) {
    node.outgoing(kind).get(0)?.target
}

fn is_round(node) {
    noted(node, "In")?.is_a("Expansion") ?? false
}

// A new node that is in all that `node` is in.
fn beside(node, kind) {
    settle(add_node(kind), node)
}

fn settle(made, node) {
    for link in node.outgoing("In") + node.outgoing("Within") {
        copy(link, made, link.target);
    }
    made
}

// `holds` is "spare", "data" or "control".
fn store(node, kind, holds, stands_for) {
    let made = settle(add_node(kind, stands_for), node);
    made.holds = holds;
    made
}

// A store that says only whether something has happened.
fn flag(node) {
    let made = beside(node, "Store");
    made.single = true;
    made
}

fn scope_of(nodes) {
    let scope = add_node("Scope");
    for node in nodes {
        add_edge(node, "Within", scope);
    }
    scope
}

fn awaits(node, scope, none_of) {
    let link = add_edge(node, "Awaits", scope);
    link.none_of = none_of;
}

fn is_within(node, scope) {
    node.outgoing("Within").some(|link| link.target == scope)
}

fn load(flow) {
    if flow.is_a("ObjectFlow") { "data" } else { "control" }
}

// A flow that the modeller did not draw. A token on it is inside its target, and two are no pile-up.
fn connect(source, target) {
    unwatched(add_edge(source, "Flow", target, target))
}

fn carry(source, target, stands_for) {
    unwatched(add_edge(source, "ObjectFlow", target, stands_for))
}

fn unwatched(flow) {
    flow.watched = false;
    flow
}

// The sink is in no scope, so a token on its way there keeps nothing running.
fn drain(node) {
    connect(node, add_node("Sink"));
}

// The flow's own token, once `source` has passed on what was written on it.
fn remainder(flow, source) {
    let rest = copy(flow, source, flow.target);
    rest.guard = "";
    rest.condition = "";
    rest.weight = 1;
    rest.interrupts = false;
    rest
}

// Leads a flow through a node, which passes its token on at once.
fn insert(flow, node) {
    let start = connect(flow.source, node);
    start.guard = flow.guard;
    start.condition = flow.condition;
    delete(flow);
    remainder(flow, node)
}

// Keeps a flow's tokens in a store, where several nodes can look at them or compete for them.
fn tap(flow, kind) {
    let made = store(flow.target, kind, load(flow), flow);
    made.watched = flow.watched;
    connect(made, flow.target);
    let start = reroute(flow, flow.source, made);
    start.weight = 1;
    made
}

// Lets a node run on a token from any one of these flows into it. Returns the merge.
fn funnel(node, flows) {
    let merge = beside(node, "Merge");
    for flow in flows {
        reroute(flow, flow.source, merge);
    }
    let kind = if flows.all(|flow| flow.is_a("ObjectFlow")) { "ObjectFlow" } else { "Flow" };
    unwatched(add_edge(merge, kind, node, node));
    merge
}

fn input_count(node) {
    node.in_degree("Flow") + node.in_degree("Reads")
}

fn waits_for_several(node) {
    input_count(node) > 1 && (node.is_a("Action") || node.is_a("Bar"))
}

fn pins(action, kind) {
    action.incoming("PinOf").map(|link| link.source).filter(|pin| pin.is_a(kind))
}

fn has_way_in(node) {
    input_count(node) > 0 || !pins(node, "InputPin").is_empty()
}

fn has_way_out(node) {
    node.out_degree("Flow") > 0 || !pins(node, "OutputPin").is_empty()
}

// Another node that does what this one does, and competes with it for its tokens. The flows at both
// must lead through stores.
fn variant(node) {
    let made = copy([node])[0];
    for edge in node.incoming("Flow") + node.incoming("Reads") {
        copy(edge, edge.source, made);
    }
    made
}
