// The variables that a node can name, the nearest first, and those that only its callers can.
fn variables_at(node) {
    let seen = #{ own: [], callers: [] };
    let is_beyond_a_call = false;
    let around = noted(noted(node, "PinOf") ?? node, "In");
    loop {
        if around != () && around.is_a("Activity") { return #{ own: [], callers: [] }; } // only a pattern for copies
        for variable in declared_by(around) {
            if is_beyond_a_call && !variable.inherited { seen.callers.push(variable); } else { seen.own.push(variable); }
        }
        if around == () { return seen; }
        is_beyond_a_call = is_beyond_a_call || around.is_a("Call") && !is_round(around);
        around = noted(around, "In");
    }
}

// With no owner, those of the model's own activity.
fn declared_by(owner) {
    if owner == () { vars.outermost } else { owner.outgoing("Declares").map(|note| note.target) }
}

fn doubt(element, message) {
    let made = add_node("Doubt", element);
    made.message = message;
}

fn names_of(variables) {
    variables.map(|variable| "`" + variable.name + "`").join(", ")
}

fn then_do(action, update) {
    action.update = if action.update == "" { update } else { `${action.update}; ${update}` };
}

// Returns whether the text has told what the action writes. Where it cannot be read, a variable that it
// may write takes any value.
fn read_effect(action, text, is_code, seen) {
    let update = read_update(text, seen.own);
    let all = seen.own + seen.callers;
    let written = if update != "" { assigned_in(text, seen.own) } else if is_code { mentioned_in(text, all) } else { assigned_in(text, all) };
    if written.is_empty() { return false; }
    if update == "" {
        update = written.map(|variable| `${variable.key} := any`).join("; ");
        doubt(action, "`" + text + "` is no assignment over the variables in reach, so it may give " + names_of(written) + " any value");
    }
    then_do(action, update);
    for variable in written { add_edge(action, "Writes", variable); }
    true
}

fn is_else(guard) {
    guard.trim();
    guard.to_lower() in ["else", "[else]", "otherwise"]
}

// A decision's name is a question that its guards answer, unless two of them are alike, as an editor's defaults are.
fn question(node) {
    if !node.is_a("Decision") || node.incoming("Flow").some(|flow| flow.decides) { return ""; }
    let labels = #{};
    for flow in node.outgoing("Flow") {
        if flow.guard in labels { return ""; }
        labels[flow.guard] = true;
    }
    node.name
}

fn read_guards(node, seen) {
    let flows = node.outgoing("Flow");
    let asked = question(node);
    let conditions = [];
    let is_answered = false;
    for flow in flows.filter(|flow| flow.guard != "" && !is_else(flow.guard)) {
        flow.condition = read_guard(asked, flow.guard, seen.own);
        if flow.condition != "" {
            conditions.push(`(${flow.condition})`);
            is_answered = is_answered || read_guard("", flow.guard, seen.own) == "";
            continue;
        }
        let named = mentioned_in(flow.guard, seen.own + seen.callers);
        if !named.is_empty() {
            doubt(flow, "the guard `" + flow.guard + "` names " + names_of(named) + ", but is no expression over the variables in reach: it may always hold");
        }
    }
    if conditions.is_empty() {
        let named = mentioned_in(if node.is_a("Decision") { node.name } else { "" }, seen.own + seen.callers);
        if !named.is_empty() {
            doubt(node, "`" + node.name + "` names " + names_of(named) + ", but is no expression that its guards answer: the choice is free");
        }
        return;
    }
    // A fork gives to a free guard and to `else` apart, so there `else` cannot tell whether a sibling holds.
    if node.is_a("Bar") && flows.some(|flow| flow.condition == "" && !is_default(flow.guard) && !is_else(flow.guard)) { return; }
    let blank_is_else = is_answered && flows.len() == 2;
    for flow in flows.filter(|flow| is_else(flow.guard) || flow.guard == "" && blank_is_else) {
        flow.condition = `!(${conditions.join(" || ")})`;
    }
}

// Whether the model says nothing of the values that a node's guards read.
fn reads_only_unknowns(node) {
    let guards = node.outgoing("Flow").filter(|flow| flow.condition != "").map(|flow| flow.guard);
    mentioned_in(`${question(node)} ${guards.join(" ")}`, variables_at(node).own).all(|variable| variable.initial == "" && variable.in_degree("Writes") == 0)
}

fn is_default(guard) {
    guard.trim();
    guard == "" || guard.to_lower() == "true"
}
