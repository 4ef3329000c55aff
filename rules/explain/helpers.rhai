// The finding's edge of this type to a node, or nothing.
fn link(finding, kind, node) {
    node.incoming(kind).find(|edge| edge.source == finding)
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
    let mark = add_edge(finding, "Dry", flow.target);
    mark.flow = [flow];
    mark.cause = [cause];
    mark.branch = branch;
    mark.step = step;
}

// Whether the token on a flow came through a choice, given as its `Ran` edge. The walk back is
// bounded, so that many waiting nodes far from one choice do not take quadratic time.
fn came_through(flow, choice) {
    let finding = choice.source;
    let run = link(finding, "Ran", flow.source);
    for hop in 0..500 {
        if run == () || run.step <= choice.step { break; }
        let latest = ();
        for input in run.target.incoming("Flow") {
            let earlier = link(finding, "Ran", input.source);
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
    for held in at.tokens.extract(0, 8) {
        let group = [held];
        for mark in marks.extract(0, 32) {
            let flow = mark.flow[0];
            let is_new = !(flow in group) && !(flow in at.tokens);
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
    if gist == "" { targets(causes) } else { `${targets(causes)}: ${gist}` }
}

fn waits(at) {
    let inputs = at.target.in_degree("Flow");
    `it waits for ${if inputs == 2 { "both" } else { `all ${inputs}` }} of its incoming flows`
}

fn merge_hint(node) {
    if node.is_a("Action") {
        "in UML, several flows into an action mean \"wait for all\". For \"any one\", put a merge before it: "
            + "try `regraft fix`. If the whole diagram is a flowchart, check it with `--semantics informal`"
    } else {
        "a bar waits for all of its flows. For \"any one\", use a merge: try `regraft fix`"
    }
}

// The four reasons for which a `mark` says that the node of `at` gets no token.

fn after_choice(at, mark) {
    let chooser = mark.cause[0];
    let left_out = branch(mark.branch[0]);
    let taken = link(at.source, "Ran", chooser).gave;
    let choice = if taken.is_empty() || chooser.is_a("Bar") { `skips ${left_out}` } else { `takes ${branch(taken[0])}` };
    let is_direct = mark.flow[0] == mark.branch[0];
    at.see = [chooser];
    at.rivals = if chooser.is_a("Bar") { [] } else { rivals(at) };
    let group = at.rivals.find(|group| mark.flow[0] in group);
    if group == () {
        at.slip = "branch-skipped";
        at.gist = "it waits for a branch that is not always taken";
        let missing = if is_direct { `${quoted(chooser)} when it` } else { `${sources(mark.flow)} when ${quoted(chooser)}` };
        at.reason = `${waits(at)}, but nothing comes from ${missing} ${choice}`;
        at.hint = if chooser.is_a("Bar") {
            "move the guard to a decision inside the branch, and merge both of its outcomes before they get here"
        } else if at.target.is_a("Action") {
            "if any one flow should start it, put a merge before it: try `regraft fix`. "
                + "If it needs them all, let every outcome of that choice lead here, through a merge"
        } else {
            "let every outcome of that choice lead here, through a merge, so that the branch does not end early"
        };
        return;
    }
    at.slip = "alternatives";
    at.gist = "it waits for alternatives, of which only one arrives";
    let missing = if is_direct { "along the second" } else { `from ${sources(mark.flow)}` };
    at.reason = `${waits(at)}, but ${quoted(chooser)} ${choice} or ${left_out}, never both; `
        + `after the first, nothing comes ${missing}`;
    at.hint = if at.tokens.len() == 1 {
        merge_hint(at.target)
    } else {
        "some of its flows are parallel: merge the alternatives and join the parallel ones; try `regraft fix`"
    };
}

fn after_itself(at, mark) {
    at.slip = "loop";
    at.gist = if at.target.is_a("Action") { "a loop leads back into it with no merge" } else { "a loop leads back into it" };
    at.reason = `${waits(at)}, but the one from ${sources(mark.flow)} loops back to it, and can only arrive after it has run`;
    at.hint = merge_hint(at.target);
    at.see = [mark.flow[0].source].filter(|node| node != at.target);
}

fn after_node_with_no_input(at, mark) {
    at.slip = "fed-by-nothing";
    at.gist = "one of its flows starts nowhere";
    at.reason = `${waits(at)}, but nothing comes from ${sources(mark.flow)}, since no flow leads into ${quoted(mark.cause[0])}`;
    at.hint = `connect ${quoted(mark.cause[0])} to the step before it`;
    at.see = mark.cause;
}

fn after_stuck_node(at, mark) {
    at.slip = "blocked";
    at.reason = `${waits(at)}, but nothing comes from ${sources(mark.flow)} while ${quoted(mark.cause[0])} is stuck`;
    at.see = mark.cause;
}

// Says why the node of `at` gives a second token before `next` has taken the first.
fn piles_up(at, next) {
    let node = at.target;
    let inputs = node.incoming("Flow").filter(|flow| link(at.source, "Ran", flow.source) != ());
    if node.is_a("Diamond") && inputs.len() > 1 {
        at.slip = "parallel-merge";
        at.reason = `it passes on every token, and the flows from ${sources(inputs)} can run in parallel, so what follows runs twice`;
        at.hint = "to wait for all of them, use a join: try `regraft fix`";
    } else if !node.is_a("Diamond") && node.out_degree("Flow") > 1 {
        at.slip = "spawns";
        at.reason = `each time it runs it starts ${quoted(next)} again, whether or not that has run`;
        at.hint = "if a loop starts this work each time round, join it before the next round";
    } else {
        at.slip = "runs-twice";
        at.reason = `it can run again before ${quoted(next)} has run`;
        at.hint = "join parallel branches before it, and let a loop wait for the work that it starts";
    }
}
