// The order within an instant. Compound edges come first, and what they pass through at once.
fn rank_of(phase) {
    #{ close: 3, enter: 4, lock: 7, end: 8, reopen: 9, environment: 10 }[phase] * 100000000
}

// A token here is no unfinished work.
fn spare(kind) {
    let place = add_node(kind);
    place.waiting = false;
    place
}

fn watched(kind, node) {
    let place = add_node(kind, node);
    place.watched = true;
    place
}

fn ranked(transition, rank, inputs, outputs) {
    transition.rank = rank;
    for place in inputs { add_edge(place, "Input", transition); }
    for place in outputs { add_edge(transition, "Output", place); }
    transition
}

fn hidden(rank, inputs, outputs) {
    ranked(add_node("Timed"), rank, inputs, outputs)
}

fn step(node, rank, inputs, outputs) {
    let made = ranked(add_node("Timed", node), rank, inputs, outputs);
    made.step = true;
    made.name = node.name;
    if node.is_a("Action") { made.update = node.update; }
    add_edge(made, "Runs", node);
    made
}

// The place then holds one token, whatever it held.
fn raise(transition, place) {
    add_edge(transition, "Resets", place);
    add_edge(transition, "Output", place);
}

fn unless(transition, place) {
    add_edge(place, "Inhibits", transition);
    transition
}

// It waits until the step is over, so that a step takes only what was there at its start.
fn after_the_step(transition) {
    unless(transition, vars.open)
}

// A place whose token lasts for one step.
fn pulse(place) {
    place.waiting = false;
    add_edge(vars.close, "Resets", place);
    place
}

// It happens in a stable state, and others may happen with it.
fn from_outside(transition, element, time) {
    transition.rank = rank_of("environment");
    set_time(transition, element, if time == "" { "0..*" } else { time });
    raise(transition, vars.gathering);
    transition
}

// It happens while these hold their tokens, but not again while the first of its outputs holds one.
fn occurs(element, time, places, outputs) {
    unless(from_outside(hidden(0, places, places + outputs), element, time), outputs[0])
}

fn event(name) {
    let made = elements("Event").find(|known| known.name == name) ?? pulse(add_node("Event"));
    made.name = name;
    made
}

// Each is the flows that one firing passes: at a bar all, and at a diamond one in and one out. Only the oldest flow
// that leaves a state finds one.
fn compound_edges(first) {
    let found = [];
    // Some flows, and how many of their ends have been followed.
    let open = [[[first], 0]];
    while !open.is_empty() {
        let partial = open.pop();
        let flows = partial[0];
        let next = partial[1] + 1;
        if next > 2 * flows.len() {
            if vars.edges >= params.edges { fail(first, `the workflow has over ${params.edges} compound edges: put an action or a wait node between its decisions`); }
            vars.edges += 1;
            found.push(flows);
            continue;
        }
        let flow = flows[partial[1] / 2];
        let is_forward = partial[1] % 2 == 0;
        let node = if is_forward { flow.target } else { flow.source };
        let inputs = node.incoming("Flow");
        let outputs = node.outgoing("Flow");
        if !is_control(node) {
            if is_forward || node.is_a("State") && flow.index >= first.index { open.push([flows, next]); }
        } else if node.is_a("Bar") {
            if !inputs.is_empty() { open.push([flows + (inputs + outputs).filter(|other| other !in flows), next]); }
        } else if flows.filter(|other| other.target == node).len() > 1 {
            fail(node, "one step can lead two tokens through this node: put an action or a wait node on a way to it");
        } else if flows.filter(|other| other.source == node).len() < 2 {
            let beyond = if is_forward { outputs } else { inputs };
            if beyond.some(|other| other in flows) { open.push([flows, next]); } else { open += beyond.map(|other| [flows + [other], next]); }
        }
    }
    found
}

// The flow whose label a wait node waits for, if there is one.
fn trigger(first, flows) {
    let flow = first;
    loop {
        let is_one_of_several = flow.source.is_a("Diamond") && flow.source.out_degree("Flow") > 1;
        if flow.event != "" || flow.condition == "" && (flow.guard != "" || is_one_of_several) { return flow; }
        let onward = flows.filter(|other| other.source == flow.target);
        if !is_control(flow.target) || onward.len() != 1 || onward[0] == first { return; }
        flow = onward[0];
    }
}

// The place that says that a trigger has occurred. The environment gives it only while all the sources hold their tokens.
fn heard(flow, sources) {
    let name = if flow.event != "" || is_else(flow.guard) { flow.event } else { flow.guard };
    let delay = if flow.delay == "" { timeout_in(name) } else { flow.delay };
    let place = if name != "" { event(name) };
    if delay == "" && place != () && place.in_degree("Next") > 0 { return place; }

    let key = `${flow.index} ${sources.map(|state| state.index)}`;
    let known = sources[0].outgoing("Hears").find(|link| link.key == key);
    if known != () { return known.target; }
    let tokens = sources.map(|state| noted(state, "Left"));
    if delay == "" {
        doubt_timeout(flow, name);
        place = place ?? pulse(add_node("Place"));
        occurs(flow, "", tokens, [place]);
    } else {
        let expired = spare("Place");
        let due = pulse(add_node("Place"));
        raise(occurs(flow, delay, tokens, [expired, due]), place);
        for state in sources { add_edge(state, "Expires", expired); }
        place = due;
    }
    let link = add_edge(sources[0], "Hears", place);
    link.key = key;
    place
}

// The event is pending in the next step.
fn sending(name) {
    let pending = event(name);
    if pending.in_degree("Next") == 0 {
        let next = spare("Place");
        let delivery = after_the_step(hidden(rank_of("enter") + next.index, [next], []));
        for place in [pending, vars.busy] { raise(delivery, place); }
        add_edge(next, "Next", pending);
    }
    pending.incoming("Next")[0].source
}

// One transition decides, and takes the sources' tokens. Steps of its own then lead them through its nodes.
fn add_compound_edge(flows) {
    let firsts = flows.filter(|flow| flow.source.is_a("State"));
    let sources = firsts.map(|flow| flow.source);
    let edge = hidden(sources[0].rank, sources.map(|state| noted(state, "Left")), []);
    edge.guard = flows.filter(|flow| flow.condition != "").map(|flow| `(${flow.condition})`).join(" && ");
    for place in [vars.gathering, vars.committing] { unless(edge, place); }
    for place in [vars.stepping, vars.busy] { raise(edge, place); }
    for state in sources { add_edge(edge, "Leaves", state); }

    let triggers = firsts.filter(|flow| flow.source.is_a("Wait")).map(|flow| trigger(flow, flows)).filter(|flow| flow != ());
    let events = [];
    for place in triggers.map(|flow| heard(flow, sources)) { if place !in events { events.push(place); } }
    ranked(edge, edge.rank, events, events);
    for flow in flows.filter(|flow| flow !in triggers && timeout_in(flow.event + flow.guard) != "") {
        doubt(flow, "this timeout is left out: only the first label after a wait node is a trigger");
    }
    let sent = [];
    for flow in flows.filter(|flow| flow.sent != "") { if flow.sent !in sent { sent.push(flow.sent); } }
    for name in sent { raise(edge, sending(name)); }

    let steps = #{};
    for node in flows.map(|flow| flow.target).filter(|node| is_control(node)) {
        if `${node.index}` !in steps { steps[`${node.index}`] = step(node, 0, [], []); }
    }
    for flow in flows {
        let is_shown_later = flow.target.is_a("Passed") && flow.target.made_from().some(|it| it.is_edge());
        let token = if is_shown_later { add_node("Place") } else { add_node("Place", flow) };
        if flow.source.is_a("Rest") {
            step(flow.source, 0, [add_edge(edge, "Output", add_node("Place")).target], [token]);
        } else {
            add_edge(if flow.source.is_a("State") { edge } else { steps[`${flow.source.index}`] }, "Output", token);
        }
        if flow.target.is_a("State") {
            after_the_step(hidden(rank_of("enter") + token.index, [token], [noted(flow.target, "Entered")]));
        } else if flow.target.is_a("ActivityFinal") {
            let end = after_the_step(step(flow.target, rank_of("end"), [token], []));
            end.ends = true;
        } else {
            add_edge(token, "Input", if is_control(flow.target) { steps[`${flow.target.index}`] } else { step(flow.target, 0, [], []) });
        }
    }
}
