// The finding's edge of this type to a node, or nothing.
fn link(finding, kind, node) {
    node.incoming(kind).find(|edge| edge.source == finding)
}

fn pins(node) {
    node.incoming("PinOf").map(|link| link.source)
}

// The flows into a node and its pins, oldest first.
fn inputs(node) {
    let flows = node.incoming("Flow");
    if node.in_degree("PinOf") == 0 { return flows; }
    for pin in pins(node) { if pin.is_a("InputPin") { flows += pin.incoming("Flow"); } }
    flows.sort(|a, b| a.index - b.index);
    flows
}

fn outputs(node) {
    let flows = node.outgoing("Flow");
    if node.in_degree("PinOf") == 0 { return flows; }
    for pin in pins(node) { if pin.is_a("OutputPin") { flows += pin.outgoing("Flow"); } }
    flows.sort(|a, b| a.index - b.index);
    flows
}

// The flows for which a node that holds `tokens` still waits. Any one flow is enough for a pin.
fn lacking(finding, node, tokens) {
    let decided = node.is_a("Decision") && tokens.some(|flow| flow.decides);
    if node.is_a("Decision") { return node.incoming("Flow").filter(|flow| flow.decides != decided); }
    if !node.is_a("Action") && !node.is_a("Bar") { return []; }
    let filled = tokens.map(|edge| if edge.is_a("PinOf") { edge.source } else { edge.target }).filter(|end| end != node);
    let empty = except(inputs(node), tokens).filter(|flow| !is_in_store(finding, flow.source));
    empty.filter(|flow| flow.target == node || !flow.target.optional && !(flow.target in filled))
}

// Whether a node gives a copy whenever one is needed. An object that nothing makes is there from the start.
fn is_in_store(finding, node) {
    if node.is_a("Fork") && node.in_degree("Flow") == 1 { node = node.incoming("Flow")[0].source; }
    let is_given = node.in_degree("Flow") == 0 && (node.is_a("Object") || node.is_a("DataStore"));
    is_given || node.is_a("DataStore") && link(finding, "Ran", node) != ()
}

// Whether a flow's source can run to its end and give it no token.
fn is_optional(flow) {
    let from = flow.source;
    if from.is_a("Action") || from.is_a("Bar") { return is_guarded(flow) || from.out_degree("HandledBy") > 0; }
    !from.is_a("DataStore") && !from.is_a("Final") && (!from.is_a("Object") || from.in_degree("Flow") > 0)
}

// `flows` without `others`. The first list is oldest first, and stays so.
fn except(flows, others) {
    others.sort(|a, b| a.index - b.index);
    let next = 0;
    flows.filter(|flow| {
        while next < others.len() && others[next].index < flow.index { next += 1; }
        next == others.len() || others[next] != flow
    })
}

fn dry(finding, flow, cause, branch, step) {
    let mark = add_edge(finding, "Dry", host(flow.target));
    mark.flow = [flow];
    mark.cause = [cause];
    mark.branch = branch;
    mark.step = step;
}

// Whether the token on a flow came through a choice, given as its `Ran` edge. The walk back is
// bounded, so that many waiting nodes far from one choice do not take quadratic time.
fn came_through(flow, choice) {
    let finding = choice.source;
    let run = link(finding, "Ran", host(flow.source));
    for hop in 0..500 {
        if run == () || run.step <= choice.step { break; }
        let latest = ();
        for input in inputs(run.target) {
            let earlier = link(finding, "Ran", host(input.source));
            if earlier != () && earlier.step < run.step && earlier.step >= (latest?.step ?? 0) { latest = earlier; }
        }
        run = latest;
    }
    run != () && run == choice
}

// For each flow that has a token: itself, and the flows that its choices left dry.
fn rivals(at) {
    let finding = at.source;
    let marks = at.target.incoming("Dry").filter(|mark| mark.source == finding && !mark.branch.is_empty());
    let groups = [];
    for held in at.tokens.extract(0, 8).filter(|edge| edge.is_a("Flow")) {
        let group = [held];
        for mark in marks.extract(0, 32) {
            let flow = mark.flow[0];
            let is_new = !(flow in group) && flow in at.lacks;
            if is_new && came_through(held, link(finding, "Ran", mark.cause[0])) { group.push(flow); }
        }
        if group.len() > 1 { groups.push(group); }
    }
    groups
}

// The nodes that a finding blames, and the gist of it if there is one.
fn causes(finding) {
    let causes = finding.outgoing("Names").filter(|at| !at.follows);
    let gist = if causes.len() == 1 { causes[0].gist } else { "" };
    let nodes = listed(causes, |at| {
        if at.target.within == "" { quoted(at.target) } else { `${quoted(at.target)} in ${at.target.within}` }
    });
    if gist == "" { nodes } else { `${nodes}: ${gist}` }
}

// Why a node needs a token on this flow.
fn waits(flow) {
    let count = flow.target.in_degree("Flow");
    if flow.target.is_a("Pin") {
        `it needs data at its ${pin(flow.target)}`
    } else if flow.decides {
        "it needs its decision input"
    } else if flow.target.is_a("Decision") {
        "it needs a token besides its decision input"
    } else if count == 1 {
        "it needs a token on its incoming flow besides its data"
    } else {
        `it waits for ${if count == 2 { "both" } else { `all ${count}` }} of its incoming flows`
    }
}

fn is_one_of_several(flow) {
    flow.target.in_degree("Flow") > 1 && (flow.target.is_a("Action") || flow.target.is_a("Bar"))
}

// What to change if a node should run without a token on this flow.
fn any_one_hint(flow) {
    if flow.target.is_a("Pin") {
        "an action needs data at each of its pins. Supply this one in every case, or give it the lower bound 0"
    } else if !is_one_of_several(flow) {
        "send the data along the same branch as the control flow, or keep it in a data store"
    } else if flow.target.is_a("Action") {
        "in UML, several flows into an action mean \"wait for all\". For \"any one\", put a merge before it: "
            + "try `regraft fix`. If the whole diagram is a flowchart, check it with `--semantics informal`"
    } else {
        "a bar waits for all of its flows. For \"any one\", use a merge: try `regraft fix`"
    }
}

fn start_hint() {
    "an initial node starts only one of its flows. To start them all, put a fork after it"
}

// What a choice did in place of giving `left_out` a token.
fn choice(finding, left_out) {
    let chooser = host(left_out.source);
    let taken = link(finding, "Ran", chooser).gave.filter(|flow| flow.source == left_out.source);
    if chooser.is_a("Bar") {
        `skips ${branch(left_out)}`
    } else if !taken.is_empty() && ["Pin", "Object", "Parameter"].some(|kind| left_out.source.is_a(kind)) {
        `sends its data to ${quoted(taken[0].target)}`
    } else if !taken.is_empty() {
        `takes ${branch(taken.find(|flow| label(flow) != "") ?? taken[0])}`
    } else if chooser.out_degree("HandledBy") > 0 {
        "ends through its exception handler"
    } else if left_out.source.is_a("Pin") {
        `ends without filling its ${pin(left_out.source)}`
    } else {
        `does not take ${branch(left_out)}`
    }
}

// The reasons for which a `mark` says that the node of `at` gets no token.

fn after_choice(at, mark) {
    let flow = mark.flow[0];
    let left_out = mark.branch[0];
    let chooser = mark.cause[0];
    let made = choice(at.source, left_out);
    let missing = if flow == left_out { `${quoted(chooser)} when it` } else { `${sources([flow])} when ${quoted(chooser)}` };
    at.see = [chooser];
    at.reason = `${waits(flow)}, but nothing comes from ${missing} ${made}`;
    if made.starts_with("sends") {
        at.slip = "data-goes-elsewhere";
        at.gist = "its data can go elsewhere";
        at.hint = `data leaves ${if chooser.is_a("Action") { "a pin" } else { "an object node" }} by only one of its flows. `
            + "To give each a copy, put a fork after it";
        return;
    }
    if made.starts_with("ends without") {
        at.slip = "output-not-filled";
        at.gist = "it needs an output that is not always made";
        at.hint = `fill that output on every way through ${quoted(chooser)}`;
        return;
    }
    at.rivals = if made.starts_with("takes") { rivals(at) } else { [] };
    if at.rivals.some(|group| flow in group) {
        let missing = if flow == left_out { "along the second" } else { `from ${sources([flow])}` };
        at.slip = "alternatives";
        at.gist = "it waits for alternatives, of which only one arrives";
        at.reason = `${waits(flow)}, but ${quoted(chooser)} ${made} or ${branch(left_out)}, never both; `
            + `after the first, nothing comes ${missing}`;
        at.hint = if chooser.is_a("Initial") {
            start_hint()
        } else if at.tokens.len() == 1 || at.target.in_degree("Flow") <= 2 {
            any_one_hint(flow)
        } else {
            "some of its flows are parallel: merge the alternatives and join the parallel ones; try `regraft fix`"
        };
        return;
    }
    at.slip = "branch-skipped";
    at.gist = "it waits for a branch that is not always taken";
    at.hint = if chooser.is_a("Initial") {
        start_hint()
    } else if !is_one_of_several(flow) {
        any_one_hint(flow)
    } else if chooser.is_a("Bar") {
        "move the guard to a decision inside the branch, and merge both of its outcomes before they get here"
    } else if at.target.is_a("Action") {
        "if any one flow should start it, put a merge before it: try `regraft fix`. "
            + "If it needs them all, let every outcome of that choice lead here, through a merge"
    } else {
        "let every outcome of that choice lead here, through a merge, so that the branch does not end early"
    };
}

fn after_interrupt(at, mark) {
    at.slip = "interrupted";
    at.gist = "it waits for a branch that can be interrupted";
    at.reason = `${waits(mark.flow[0])}, but nothing comes from ${sources(mark.flow)} `
        + `once ${quoted(mark.cause[0])} has interrupted its region`;
    at.hint = "lead the interrupting flow here too, through a merge, or end the activity after it";
    at.see = mark.cause;
}

fn after_itself(at, mark) {
    let flow = mark.flow[0];
    let needs_merge = flow.target.is_a("Action") && is_one_of_several(flow);
    at.slip = "loop";
    at.gist = if needs_merge { "a loop leads back into it with no merge" } else { "it waits for a loop that only it can start" };
    at.reason = `${waits(flow)}, but the ${if is_one_of_several(flow) { "one" } else { "flow" }} from ${sources([flow])} `
        + "loops back to it, and can only arrive after it has run";
    at.hint = if flow.target.is_a("Pin") { "give that pin a value for the first round too" } else { any_one_hint(flow) };
    at.see = [host(flow.source)].filter(|node| node != at.target);
}

fn after_node_with_no_input(at, mark) {
    at.slip = "fed-by-nothing";
    at.gist = "one of its flows starts nowhere";
    at.reason = `${waits(mark.flow[0])}, but nothing comes from ${sources(mark.flow)}, `
        + `since no flow leads into ${quoted(mark.cause[0])}`;
    at.hint = `connect ${quoted(mark.cause[0])} to the step before it`;
    at.see = mark.cause;
}

fn after_stuck_node(at, mark) {
    at.slip = "blocked";
    at.reason = `${waits(mark.flow[0])}, but nothing comes from ${sources(mark.flow)} while ${quoted(mark.cause[0])} is stuck`;
    at.see = mark.cause;
}

fn signal_too_late(at, sender) {
    at.slip = "signal-too-late";
    at.gist = "its signal is sent only after it is awaited";
    at.reason = `the signal "${sender.signal}" is sent only after it is awaited: `
        + `${quoted(sender)}, which sends it, cannot run before this has accepted it`;
    at.hint = "send the signal before this point, or from a parallel branch";
    at.see = [sender];
}
