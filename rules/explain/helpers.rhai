// Says why the node of `at` gives a second token before `next` has taken the first.
fn piles_up(at, next) {
    let node = at.target;
    let fed = node.incoming("Flow").filter(|flow| !flow.decides && link(at.source, "Ran", host(flow.source)) != ());
    if node.is_a("Diamond") && fed.len() > 1 {
        at.slip = "parallel-merge";
        at.reason = `it passes on every token, and the flows from ${sources(fed)} can run in parallel, so what follows runs twice`;
        at.hint = "to wait for all of them, use a join" + try_fix(":");
    } else if !node.is_a("Diamond") && outputs(node).len() > 1 {
        at.slip = "spawns";
        at.reason = `each time it runs it starts ${quoted(next)} again, whether or not that has run`;
        at.hint = "if a loop starts this work each time round, join it before the next round";
    } else {
        at.slip = "runs-twice";
        at.reason = `it can run again before ${quoted(next)} has run`;
        at.hint = "join parallel branches before it, and let a loop wait for the work that it starts";
    }
}

// The output parameters that fill a pin of a call.
fn results(pin) {
    if !pin.is_a("OutputPin") { return []; }
    let contents = host(pin).incoming("In").map(|link| link.source);
    contents.filter(|node| node.is_a("OutputParameter") && node.parameter == pin.parameter)
}

// Says why a flow brings the node of `at` no token, though its source runs.
fn never_given(at, flow) {
    at.slip = if flow.weight > 1 { "weight" } else { "never-given" };
    at.see = [host(flow.source)];
    if flow.weight > 1 {
        at.reason = `the flow from ${sources([flow])} has weight ${flow.weight}, and never holds that many tokens`;
        at.hint = "lower the weight, or make that many tokens";
    } else if flow.source.is_a("Pin") {
        at.reason = `${quoted(flow.source)} never fills its ${pin(flow.source)}`;
    } else if flow.source.in_degree("In") > 0 {
        at.reason = `${quoted(flow.source)} starts, but never ends in the usual way`;
    } else {
        at.reason = `nothing comes from ${sources([flow])}`;
    }
}

fn lost_to_time(at) {
    let node = at.target;
    at.slip = "timed-out";
    at.gist = "time rules it out";
    at.reason = if node.is_a("Timer") || node.is_a("Action") && node.time != "" {
        "its time is never up: it does not start, or something else always ends it first"
    } else {
        "with these times, something else always comes first"
    };
    at.hint = "compare the times of the steps that race with it";
}
