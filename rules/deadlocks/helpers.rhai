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
    mark
}

// The send actions on which an accept action depends: none, if the environment can supply it.
fn senders(accept) {
    let all = accept.incoming("Signals").map(|link| link.source);
    if accept.signals.all(|signal| all.some(|sender| sender.signal == signal)) { all } else { [] }
}

// The nodes in a region, and in the regions inside it.
fn members(region, depth) {
    let all = region.incoming("InRegion").map(|link| link.source);
    if depth < 8 { for inner in all.filter(|node| node.is_a("Region")) { all += members(inner, depth + 1); } }
    all
}

// A region around the node in which no token waits, or nothing.
fn idle_region(finding, node) {
    let regions = node.outgoing("InRegion").map(|link| link.target);
    regions.find(|region| members(region, 0).all(|member| link(finding, "Names", member) == ()))
}

// A data store whose data comes along this flow with no action in between, or nothing.
fn store_behind(flow) {
    let behind = [flow.source];
    for next in 0..100 {
        if next == behind.len() { break; }
        let node = behind[next];
        if node.is_a("DataStore") { return node; }
        if !node.is_a("Action") { behind += node.incoming("Flow").extract(0, 8).map(|earlier| earlier.source); }
    }
    ()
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

// The end of a hint, unless `fix` itself is speaking.
fn try_fix(mark) {
    if elements("Finding")[0].after_fix { "" } else { mark + " try `regraft fix`" }
}

// How to have the data on this flow whenever it is needed: `advice`, or a data store.
fn store_hint(flow, advice) {
    let store = store_behind(flow);
    if store == () { return `${advice}, or keep it in a data store`; }
    if store == flow.source { return `give ${quoted(store)} its data before this point, in every case`; }
    `${advice}, or lead one flow straight here from ${quoted(store)}, so that it is read each time`
}

// What to change if a node should run without a token on this flow.
fn any_one_hint(flow) {
    if flow.target.is_a("Pin") {
        "an action needs data at each of its pins. Supply this one in every case, or give it the lower bound 0"
    } else if !is_one_of_several(flow) {
        store_hint(flow, "send the data along the same branch as the control flow")
    } else if flow.target.is_a("Action") {
        "in UML, several flows into an action mean \"wait for all\". For \"any one\", put a merge before it"
            + try_fix(":") + ". If the whole diagram is a flowchart, check it with `--semantics informal`"
    } else {
        "a bar waits for all of its flows. For \"any one\", use a merge" + try_fix(":")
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
        at.reason = if made == `takes ${branch(left_out)}` {
            `${waits(flow)}, but ${quoted(chooser)} takes only one of its branches to ${quoted(left_out.target)}`
        } else {
            `${waits(flow)}, but ${quoted(chooser)} ${made} or ${branch(left_out)}, never both; `
                + `after the first, nothing comes ${missing}`
        };
        at.hint = if chooser.is_a("Initial") {
            start_hint()
        } else if at.tokens.len() == 1 || at.target.in_degree("Flow") <= 2 {
            any_one_hint(flow)
        } else {
            "some of its flows are parallel: merge the alternatives and join the parallel ones" + try_fix(";")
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
        "if any one flow should start it, put a merge before it" + try_fix(":")
            + ". If it needs them all, let every outcome of that choice lead here, through a merge"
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
    at.hint = if flow.target.is_a("Pin") {
        "give that pin a value for the first round too"
    } else if flow.decides {
        "make the decision input before the decision"
    } else {
        any_one_hint(flow)
    };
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

// A merge would only do away with the wait, so it is advised for an interrupt alone.
fn after_listener(at, mark) {
    let finding = at.source;
    let listener = mark.cause[0];
    let from = senders(listener);
    let region = idle_region(finding, listener);
    let lead = `${waits(mark.flow[0])}, but nothing comes from ${sources(mark.flow)}`;
    let sent = from.find(|sender| link(finding, "Ran", sender) != ());
    if region != () && (from.is_empty() || sent != ()) {
        let has_run = members(region, 0).some(|member| link(finding, "Ran", member) != ());
        let state = if has_run { "has ended" } else { "has not been entered" };
        at.slip = "region-ended";
        at.gist = `it waits for an event in a region that ${state}`;
        at.reason = `${lead}, since ${quoted(listener)} listens only while a token is in ${quoted(region)}, and that region ${state}`;
        at.hint = if can_interrupt(listener) {
            any_one_hint(mark.flow[0])
        } else {
            `move ${quoted(listener)} out of the region, or wait for it inside the region`
        };
        at.see = [listener];
        return;
    }
    let in_time = from.find(|sender| link(finding, "Dry", sender)?.cause != [at.target]);
    if sent == () && in_time == () {
        signal_too_late(at, from[0], `${quoted(at.target)} has run`);
    } else {
        signal_not_sent(at, sent ?? in_time, quoted(listener));
    }
    at.reason = `${lead}, since ${at.reason}`;
    // It is the signal that is missing, so no hint or repair should be about the flows.
    if at.slip == "blocked" { at.lacks = []; }
}

fn signal_not_sent(at, sender, waiter) {
    let finding = at.source;
    let mark = link(finding, "Dry", sender);
    let cause = if link(finding, "Names", sender) == () { mark?.cause?.get(0) } else { sender };
    let why = if mark != () && !mark.branch.is_empty() {
        `does not send it when ${quoted(cause)} ${choice(finding, mark.branch[0])}`
    } else if cause != () && cause != at.target && link(finding, "Names", cause) != () {
        at.slip = "blocked";
        `cannot send it while ${quoted(cause)} is stuck`
    } else if link(finding, "Ran", sender) != () {
        "sends it less often than it is accepted"
    } else {
        "has not sent it, and no longer can"
    };
    at.reason = `${waiter} waits for the signal "${sender.signal}", and ${quoted(sender)} ${why}`;
    at.see = if at.slip == "blocked" { [cause] } else { [sender] };
    if at.slip == "blocked" { return; }
    at.slip = "signal-not-sent";
    at.gist = "its signal is not always sent";
    at.hint = "send the signal once for each time that it is awaited";
}

fn signal_too_late(at, sender) {
    signal_too_late(at, sender, "this has accepted it")
}

fn signal_too_late(at, sender, event) {
    at.slip = "signal-too-late";
    at.gist = "its signal is sent only after it is awaited";
    at.reason = `the signal "${sender.signal}" is sent only after it is awaited: `
        + `${quoted(sender)}, which sends it, cannot run before ${event}`;
    at.hint = "send the signal before this point, or from a parallel branch";
    at.see = [sender];
}
