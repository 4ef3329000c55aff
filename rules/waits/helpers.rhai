fn trimmed(text) {
    text.trim();
    text
}

// The parts of `event [guard] / sent`. A slash counts only after a blank or the guard, and not in a comparison.
fn label_parts(text) {
    let spaced = ` ${text}`;
    spaced.replace("]/", "] /");
    let pieces = spaced.split_rev(" /", 2);
    let compares = |part| ["<", ">", "==", "!="].some(|sign| part.contains(sign));
    let is_sent = pieces.len() == 2 && !pieces[0].contains("]") && !compares.call(pieces[0]) && !compares.call(pieces[1].split("[")[0]);
    let rest = trimmed(if is_sent { pieces[1] } else { text });
    if rest.to_lower().starts_with("when(") && rest.ends_with(")") { rest = `[${rest.sub_string(5, rest.len() - 6)}]`; }
    let bracket = if rest.ends_with("]") { rest.index_of("[") } else { -1 };
    #{
        event: trimmed(if bracket < 0 { rest } else { rest.sub_string(0, bracket) }),
        guard: if bracket < 0 { "" } else { trimmed(rest.sub_string(bracket + 1, rest.len() - bracket - 2)) },
        sent: if is_sent { trimmed(pieces[0]) } else { "" },
    }
}

// PlantUML has one label for an arrow, which is its guard if the arrow leaves a decision.
fn read_label(flow) {
    let name = label_parts(if flow.name.starts_with("ControlFlow") || flow.name.starts_with("ObjectFlow") { "" } else { flow.name });
    let guard = label_parts(flow.guard);
    retype(flow, "Labelled");
    flow.event = if name.event == "" && guard.guard != "" { guard.event } else { name.event };
    flow.sent = if name.sent == "" { guard.sent } else { name.sent };
    let tests = [name.guard, if guard.guard == "" { guard.event } else { guard.guard }].filter(|test| !is_default(test));
    flow.guard = if tests.len() == 2 { `(${tests[0]}) && (${tests[1]})` } else { tests.get(0) ?? "" };
}

fn is_control(node) {
    node.is_a("Diamond") || node.is_a("Bar")
}

// Whether it names an event or has a guard, or else one does that control nodes lead on to.
fn has_label_ahead(flow) {
    let open = [flow];
    let seen = [];
    while !open.is_empty() {
        let next = open.pop();
        if next.guard != "" || next.is_a("Labelled") && next.event != "" { return true; }
        if is_control(next.target) && next.target !in seen {
            seen.push(next.target);
            open += next.target.outgoing("Flow");
        }
    }
    false
}

// `wait` and `WAIT-2` always are one. `wait for payment` is one if its ways out say for what, and else an activity.
fn is_wait_node(action) {
    let name = trimmed(action.name.to_lower());
    let is_letter = |sign| sign.to_upper() != sign;
    let rest = name.sub_string(4).to_chars();
    if !name.starts_with("wait") || !rest.is_empty() && is_letter.call(rest[0]) { return false; }
    !rest.some(is_letter) && action.time == "" || action.outgoing("Flow").some(|flow| has_label_ahead(flow))
}

fn labelled(source, target) {
    add_edge(source, "Labelled", target)
}

// It takes from all its flows. It gives to all that have no guard, and to one of the others.
fn one_way_in_and_out(action) {
    if action.in_degree("Flow") > 1 {
        let join = add_node("Join");
        for flow in action.incoming("Flow") { reroute(flow, flow.source, join); }
        labelled(join, action);
    }
    let flows = action.outgoing("Flow");
    if flows.len() < 2 { return; }
    let fork = add_node("Fork");
    let choice = if flows.some(|flow| flow.guard != "") { labelled(fork, add_node("Decision")).target };
    for flow in flows { reroute(flow, if flow.guard == "" { fork } else { choice }, flow.target); }
    labelled(action, fork);
}

// A token that has had its event stays, though a join or a guard holds it back.
fn await_events(accept) {
    let is_sent = |signal| elements("Labelled").some(|flow| flow.sent == signal) || elements("Send").some(|send| send.signal == signal);
    // With a signal of the model's own, its time begins when that comes.
    let works = accept.time != "" && accept.signals.some(|signal| `${signal}` != "" && is_sent.call(`${signal}`));
    let passed = add_node(if works { "Work" } else { "Passed" }, accept);
    if works { passed.time = accept.time; }
    for flow in accept.outgoing("Flow") { reroute(flow, passed, flow.target); }
    for signal in if accept.signals.is_empty() { [""] } else { accept.signals } {
        let flow = add_edge(accept, "Labelled", passed, accept);
        flow.event = if `${signal}` != "" { `${signal}` } else if accept.name != "" { accept.name } else { `event ${accept.index}` };
        if accept.is_a("Timer") { flow.delay = delay_of(accept); } else if !works { flow.delay = accept.time; }
    }
    accept.time = "";
}

// Its token can stay on it from one step to the next.
fn hold(flow) {
    let passed = add_node("Passed", flow);
    labelled(passed, flow.target);
    reroute(flow, flow.source, passed);
}

fn is_counted(node) {
    !is_control(node) || node.out_degree("Ways") > 0
}

fn become(node, kind) {
    let starts = node.in_degree("Flow") == 0 || node.is_a("Initial");
    retype(node, kind);
    node.starts = starts;
}
