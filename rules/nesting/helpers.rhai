// Whether a flow leads straight to a structured node's contents, from a node beside it.
fn is_from_outside(flow, whole) {
    !flow.is_a("ObjectFlow") && noted(flow.source, "In") == noted(whole, "In") && !flow.source.is_a("Pin") && !flow.source.is_a("Store") && flow.source != whole
}

// Where its own activity has an activity final, a token with no way out stays where it is.
fn no_way_out(node, holds) {
    let owner = noted(node, "In");
    if !(if owner == () { vars.has_end } else { noted(owner, "HasBody").has_end }) {
        return drain(node);
    }
    let kept = store(node, "DeadEnd", holds, node);
    kept.single = true;
    connect(node, kept);
}

// Moves all that a node gives to a new one, so that more can happen between its step and that.
fn hand_over(node) {
    if !has_way_out(node) {
        no_way_out(node, "control");
    }
    let after = beside(node, "Action");
    for flow in node.outgoing("Flow") {
        reroute(flow, after, flow.target);
    }
    for link in node.incoming("PinOf").filter(|link| link.source.is_a("OutputPin")) {
        reroute(link, link.source, after);
    }
    after
}

// Makes a pin a node like any other, with no tie to its action.
fn detach(pin, kind) {
    let link = pin.outgoing("PinOf")[0];
    delete(link);
    retype(pin, kind);
    link
}

// A node that runs once a scope has come to a stop in which no token of this kind is left.
fn when_stopped(made, scope, none_of, needs) {
    for store in needs {
        connect(store, made);
    }
    awaits(made, scope, none_of);
    add_edge(made, "Yields", scope);
    made
}

// A flag that is set when one of these flow finals or output parameters runs.
fn passed(ends) {
    let done = add_node("Store");
    done.single = true;
    for end in ends {
        let result = end;
        if end.is_a("Final") {
            result = beside(end, "Result");
            for flow in end.incoming("Flow") {
                reroute(flow, flow.source, result);
            }
            funnel(result, result.incoming("Flow"));
            connect(result, end);
        }
        connect(result, done);
    }
    done
}

// Ends a call's contents, whatever tokens are left in them.
fn abort(whole, by, then) {
    let end = beside(by, "Join");
    connect(by, end);
    connect(noted(whole, "Running"), end);
    add_edge(end, "Clears", noted(whole, "HasBody"));
    connect(end, then);
    end
}

// A scope of these nodes, and of the pins and control nodes that pass tokens on to them.
fn ways_to(nodes) {
    let scope = scope_of(nodes);
    while !nodes.is_empty() {
        for source in nodes.pop().incoming("Flow").map(|flow| flow.source) {
            if ["Pin", "Diamond", "Bar"].some(|kind| source.is_a(kind)) && !is_within(source, scope) && source.out_degree("Yields") == 0 {
                add_edge(source, "Within", scope);
                nodes.push(source);
            }
        }
    }
    scope
}

fn starts_by_itself(node) {
    node.is_a("Initial") || node.is_a("Action") && input_count(node) == 0 && !node.is_a("Listener")
}

// Whether a node would pass its token on, and has nowhere to pass it.
fn is_dead_end(node) {
    ["Action", "Bar", "Diamond", "Initial"].some(|kind| node.is_a(kind))
        && !["Raise", "Stock", "Result"].some(|kind| node.is_a(kind))
        && !has_way_out(node)
}

// Whether an action gives more than data that is only kept.
fn leads_on(action) {
    let is_kept = |flow| flow.target.is_a("DataStore") || flow.target.is_a("Object") && !has_way_out(flow.target);
    ([action] + pins(action, "OutputPin")).some(|giver| !giver.outgoing("Flow").all(is_kept))
}

// One handler may serve several nodes, so each keeps a token of its own until the handler has run.
fn hand_to(handler, thrown, resume) {
    let entry = noted(handler, "Entry");
    let handled = noted(handler, "Handled");
    if handled == () {
        return connect(thrown, entry);
    }
    let fork = beside(thrown, "Fork");
    let pending = store(thrown, "Latch", "control", handler);
    let join = beside(thrown, "Join");
    for ends in [[thrown, fork], [fork, entry], [fork, pending], [pending, join], [handled, join], [join, resume]] {
        connect(ends[0], ends[1]);
    }
}

// Before a call goes on, each output parameter that was filled gives its pin a token.
fn pass_results(results, exit, leaving) {
    let filled = [];
    for pin in pins(exit, "OutputPin") {
        let own = results.filter(|result| result.parameter != "" && result.parameter == pin.parameter);
        if own.is_empty() {
            continue;
        }
        let value = flag(exit);
        let pass = beside(exit, "Join");
        for result in own {
            connect(result, value);
        }
        connect(value, pass);
        add_edge(leaving, "Reads", pass);
        connect(pass, pin);
        detach(pin, "Merge");
        filled.push(value);
    }
    if !filled.is_empty() {
        awaits(exit, scope_of(filled), "spare");
    }
    if !has_way_out(exit) {
        drain(exit);
    }
}
