// How messages speak of an activity's nodes and flows.

// The node itself, or for a pin its action.
fn host(node) {
    if node.is_a("Pin") { node.outgoing("PinOf")[0].target } else { node }
}

// An action goes by its name, and any other node by its kind too.
fn quoted(node) {
    if node.is_a("Pin") {
        quoted(host(node))
    } else if node.name == "" {
        `the ${node.title}`
    } else if node.is_a("Action") {
        `"${node.title}"`
    } else {
        `the ${node.noun} "${node.title}"`
    }
}

fn pin(node) {
    if node.name == "" { `${node.noun}` } else { `${node.noun} "${node.title}"` }
}

// Editors write `true` where nobody has set a guard.
fn is_guarded(flow) {
    flow.guard != "" && flow.guard.to_lower() != "true"
}

fn can_interrupt(node) {
    node.outgoing("Flow").some(|flow| flow.interrupts)
}

// What is written on a flow, or nothing.
fn label(flow) {
    let text = if is_guarded(flow) { flow.guard } else { flow.name };
    text = text.split().join(" ");
    if text == "" || text.starts_with("[") { text } else { `[${text}]` }
}

// A flow that leaves a choice.
fn branch(flow) {
    if label(flow) == "" { `the branch to ${quoted(flow.target)}` } else { label(flow) }
}

// The first few items, as in: "A", "B", "C" and 3 more.
fn listed(items, word) {
    let words = items.extract(0, 3).map(word);
    if items.len() > 3 {
        words.push(`${items.len() - 3} more`);
    }
    let last = words.pop() ?? "a part that stands for no node";
    if words.is_empty() { last } else { `${words.join(", ")} and ${last}` }
}

fn targets(edges) {
    listed(edges, |edge| quoted(edge.target))
}

// Where a flow comes from. Those of a decision are told apart by their labels.
fn source_of(flow) {
    let outcome = if flow.source.is_a("Decision") && flow.is_a("Flow") { label(flow) } else { "" };
    if outcome == "" { quoted(flow.source) } else { `the ${outcome} branch of ${quoted(flow.source)}` }
}

// Each is named once. Of a long list only the first are compared, and the rest are counted.
fn sources(flows) {
    let words = [];
    for flow in flows.extract(0, 100) {
        let word = source_of(flow);
        if !(word in words) { words.push(word); }
    }
    listed(words + flows.extract(100), |it| if type_of(it) == "string" { it } else { source_of(it) })
}

fn counted(count, noun) {
    if count == 1 { `1 ${noun}` } else { `${count} ${noun}s` }
}
