// A notation replaces these, as far as they do not suit it.

fn tool() { "a timed automaton" }
fn most_tokens() { 1_000_000_000 }
fn most_time() { 1_000_000_000 }
fn constant(truth) { if truth { "1 == 1" } else { "1 == 0" } }
fn flag(name) { `is_${name}` }
fn place(node) { named("p", node) }
fn clock(node) { `${if node.is_a("Clock") { "x" } else { "w" }}${node.number}` }

fn named(prefix, node) {
    let words = identifier(node.name).sub_string(0, 40);
    `${prefix}${node.number}${if words == "" { "" } else { "_" }}${words}`
}

// Conditions. Each function takes a `truth`, and for false gives the opposite.

// Parsers recurse along a chain of operators, so a long one is bracketed in halves.
fn junction(parts, is_and) {
    if parts.len() > 100 {
        let half = parts.len() / 2;
        return junction([junction(parts.extract(0, half), is_and), junction(parts.extract(half), is_and)], is_and);
    }
    switch parts.len() {
        0 => constant(is_and),
        1 => parts[0],
        _ => `(${parts.join(if is_and { " && " } else { " || " })})`,
    }
}

fn is_set(name, truth) {
    `${flag(name)} == ${if truth { 1 } else { 0 }}`
}

fn holds_tokens(node, count, truth) {
    if count > node.most { constant(!truth) } else { `${place(node)} ${if truth { ">=" } else { "<" }} ${count}` }
}

// All that a transition needs to be enabled in a run that is not over.
fn needs(transition, truth) {
    transition.incoming("Input").map(|arc| holds_tokens(arc.source, arc.weight, truth))
        + transition.incoming("Inhibits").map(|arc| holds_tokens(arc.source, 1, !truth))
        + transition.incoming("Outranks").map(|arc| is_set(`enabled${arc.source.number}`, !truth))
}

fn enabled(transition, truth) {
    junction(needs(transition, truth), truth)
}

fn any_enabled(transitions, truth) {
    junction([is_set("ended", !truth), junction(transitions.map(|it| enabled(it, truth)), !truth)], truth)
}

fn is_stuck(truth) {
    let waiting = elements("Place").filter(|it| it.waiting).map(|it| holds_tokens(it, 1, truth));
    junction([is_set("live", !truth), is_set("ended", !truth), junction(waiting, !truth)], truth)
}

fn parts(node) {
    node.outgoing("Part").map(|edge| edge.target)
}

fn said(term, truth) {
    if truth { term.text } else { term.opposite }
}

fn condition(term, truth) {
    switch term.operator {
        "true" => constant(truth),
        "false" => constant(!truth),
        "marked" => holds_tokens(term.outgoing("About")[0].target, 1, truth),
        "enabled" => any_enabled([term.outgoing("About")[0].target], truth),
        "ended" => is_set("ended", truth),
        "stopped" => is_set("live", !truth),
        "not" => said(parts(term)[0], !truth),
        _ => junction(parts(term).map(|part| said(part, truth)), truth == (term.operator == "and")),
    }
}

// Flags.

fn add_flag(type, name, condition) {
    let node = add_node(type);
    node.name = flag(name);
    node.yes = condition.call(true);
    node.no = condition.call(false);
    node
}

fn add_timer(name, clock, latest, condition) {
    let timer = add_flag("Timer", name, condition);
    timer.clock = clock;
    timer.latest = latest;
    timer
}

fn fires_at_once(transition) {
    !transition.lazy && transition.in_degree("Times") == 0
}

fn is_any_urgent(truth) {
    any_enabled(elements("Transition").filter(|it| fires_at_once(it)), truth)
}

fn rank_flag(rank) {
    `before${rank - vars.lowest}`
}

// For each rank: something of a lower one fires at once. Each flag builds on the one before.
fn add_ranks() {
    let sorted = elements("Transition");
    sorted.sort(|a, b| a.rank - b.rank);
    let from = sorted.index_of(|it| fires_at_once(it));
    if from < 0 { return; }
    vars.lowest = sorted[from].rank;
    for at in from..sorted.len() {
        if sorted[at].rank == sorted[from].rank { continue; }
        let urgent = sorted.extract(from..at).filter(|it| fires_at_once(it));
        let earlier = if sorted[from].rank == vars.lowest { [] } else { [rank_flag(sorted[from].rank)] };
        add_flag("Flag", rank_flag(sorted[at].rank), |truth| {
            junction(earlier.map(|name| is_set(name, truth)) + urgent.map(|it| enabled(it, truth)), !truth)
        });
        from = at;
    }
}

fn add_clock(node) {
    let transitions = node.outgoing("Times").map(|edge| edge.target);
    add_edge(add_timer(`running${node.number}`, clock(node), node.latest, |truth| any_enabled(transitions, truth)), "Tells", node);
}

// It runs from the oldest premise that still waits for the goal.
fn add_stopwatch(claim) {
    let terms = parts(claim);
    let name = `owed${claim.number}`;
    vars.has_start = vars.has_start || terms.len() == 1;
    add_timer(name, clock(claim), -1, |truth| {
        let premise = if terms.len() == 1 { is_set("started", !truth) } else { said(terms[0], truth) };
        junction([junction([is_set(name, truth), premise], !truth), said(terms[-1], !truth)], truth)
    });
}

fn is_late(claim) {
    `${is_set("live", true)} && ${is_set(`owed${claim.number}`, true)} && ${clock(claim)} > ${claim.time}`
}

fn measure_times() {
    let times = elements("Clock").map(|it| max(it.earliest, it.latest)) + elements("Within").map(|it| it.time);
    vars.is_timed = !times.is_empty();
    vars.greatest = times.reduce(|a, b| max(a, b), 0);
    if vars.greatest > most_time() {
        refuse_all(`a time of ${vars.greatest} units is too great: beyond ${most_time()}, the clocks of ${tool()} can overflow`);
    }
}

// Steps.

// What must hold for it to fire, apart from its time.
fn may_fire(transition) {
    let is_outranked = transition.rank > vars.lowest;
    needs(transition, true) + if is_outranked { [is_set(rank_flag(transition.rank), false)] } else { [] }
}

// None or one.
fn clocks_of(transition) {
    transition.incoming("Times").map(|edge| edge.source)
}

fn time_has_come(clocks) {
    clocks.filter(|it| it.earliest > 0).map(|it| `${clock(it)} >= ${it.earliest}`)
}

// For each place that it changes: the `least` and the `most` tokens with which it fires and is not cut, and either what
// that place `becomes` for all of these, or else what it `gains`.
fn changes(transition) {
    if transition.ends || transition.gives_up { return []; }
    let found = #{};
    for arc in transition.incoming("Input") + transition.outgoing("Resets") + transition.outgoing("Output") {
        let node = if arc.is_a("Input") { arc.source } else { arc.target };
        let key = `${node.number}`;
        let change = if key in found { found[key] } else { #{ node: node, least: 0, gains: 0, is_reset: false } };
        switch arc.type {
            "Input" => { change.least = arc.weight; change.gains = -arc.weight; }
            "Resets" => { change.is_reset = true; change.gains = 0; }
            _ => change.gains += arc.weight,
        }
        found.set(key, change);
    }
    let all = found.values().filter(|it| it.is_reset || it.gains != 0);
    all.sort(|a, b| a.node.number - b.node.number);
    all.map(|it| {
        let room = it.node.most - it.gains;
        let most = if !it.is_reset { min(room, it.node.most) } else if room < 0 { -1 } else { it.node.most };
        let becomes = if it.is_reset { it.gains } else if most == it.least { most + it.gains } else { () };
        #{ node: it.node, least: it.least, most: most, gains: it.gains, becomes: becomes }
    })
}

fn always_cuts(transition, changes) {
    transition.gives_up || changes.some(|it| it.most < it.least)
}

// For each place that can overflow: that it does, or that it does not.
fn overflows(changes, truth) {
    changes.filter(|it| !it.node.safe && it.most < it.node.most).map(|it| holds_tokens(it.node, it.most + 1, truth))
}

// The flags that a step sets.
fn marks(transition) {
    (if transition.ends { [flag("ended")] } else { [] }) + if vars.has_start { [flag("started")] } else { [] }
}

// Claims.

fn claim_of(term) {
    while !term.is_a("Claim") {
        term = term.incoming("Part")[0].source;
    }
    term
}

fn refuse_all(message) {
    fail(elements("Claim")[0], message);
}

fn title(claim) {
    if claim.name != "" { claim.name } else if claim.is_a("NoCut") { "no run is cut" } else if claim.is_a("NoDeadlock") { "no deadlock" } else { "a requirement" }
}
