fn tool() { "UPPAAL" }

// Its library of zones keeps bounds below 2^29, and two of them can be added up.
fn most_time() { 250_000_000 }

// XML.

fn label(kind, text) {
    if text == "" { "" } else { `<label kind="${kind}">${xml(text)}</label>` }
}

fn location(id, name, x, y, rest) {
    `    <location id="${id}" x="${x}" y="${y}"><name>${name}</name>${rest}</location>`
}

fn ends(from, to) {
    `<source ref="${from}"/><target ref="${to}"/>`
}

fn edge(from, to, tests, channel, assignments) {
    let labels = label("guard", tests.join(" && ")) + label("synchronisation", channel) + label("assignment", assignments.join(", "));
    `    <transition>${ends(from, to)}${labels}</transition>`
}

// The automata.

fn write_head() {
    emit("declarations", `<?xml version="1.0" encoding="utf-8"?>`);
    emit("declarations", "<!-- Run: verifyta -t0 FILE.xml -->");
    write("declarations", "<nta>\n  <declaration>");
    emit("declarations", "int[0,1] is_ended = 0;");
    emit("locations", "  <template>\n    <name>Net</name>");
    emit("edges", `    <init ref="update"/>`);
    write("update", `    <transition>${ends("update", "updated")}<label kind="assignment">`);
    if vars.is_timed {
        emit("declarations", `int[0,${count("Timer")}] due = 0; // the timer that has to start or stop, or 0`);
        emit("declarations", "chan toggle;");
        write("update", "due = 0,\n");
    }
    write("system", "  <system>system Net");
    emit("queries", "  <queries>");
}

fn write_flag(node) {
    let value = `(${node.yes} ? 1 : 0)`;
    vars.flags += 1;
    let comma = if vars.flags == 1 { "" } else { ",\n" };
    emit("declarations", `int[0,1] ${node.name} = 0;`);
    if !node.is_a("Timer") {
        write("update", comma + xml(`${node.name} = ${value}`));
        return;
    }
    vars.timers += 1;
    write("update", comma + xml(`due = (${node.name} != ${value} ? ${vars.timers} : due)`));
    write_timer(node, [`due == ${vars.timers}`]);
}

fn write_timer(timer, is_due) {
    let name = `Timer_${timer.clock}`;
    let idle = `${timer.clock}_idle`;
    let running = `${timer.clock}_running`;
    emit("declarations", `clock ${timer.clock};`);
    emit("timers", "  <template>\n" + `    <name>${name}</name>`);
    emit("timers", location(idle, "idle", 0, 0, ""));
    emit("timers", location(running, "running", 300, 0, if timer.latest < 0 { "" } else { label("invariant", `${timer.clock} <= ${timer.latest}`) }));
    emit("timers", `    <init ref="${idle}"/>`);
    emit("timers", edge(idle, running, is_due, "toggle?", [`${timer.name} = 1`, `${timer.clock} = 0`]));
    emit("timers", edge(running, idle, is_due, "toggle?", [`${timer.name} = 0`]));
    // Only its own process tests a clock, so UPPAAL can forget its value while that is idle.
    for node in timer.outgoing("Tells").map(|edge| edge.target) {
        emit("declarations", node, `chan fire_${timer.clock};`);
        emit("timers", edge(running, running, time_has_come([node]), `fire_${timer.clock}?`, [`${timer.clock} = 0`]));
    }
    emit("timers", "  </template>");
    write("system", `, ${name}`);
}

// A trace names the locations that it passes, so each transition has one.
fn write_transition(transition) {
    let id = `t${transition.number}`;
    let changes = changes(transition);
    emit("locations", transition, location(id, named("t", transition), 400, 100 * transition.number, "<committed/>"));
    emit("edges", edge("ready", id, may_fire(transition), clocks_of(transition).map(|it| `fire_${clock(it)}!`).join(""), []));
    if always_cuts(transition, changes) {
        emit("edges", edge(id, "cut", [], "", []));
        return;
    }
    let assignments = changes.map(|it| {
        let name = place(it.node);
        if it.becomes != () { `${name} = ${it.becomes}` } else if it.gains < 0 { `${name} -= ${-it.gains}` } else { `${name} += ${it.gains}` }
    });
    emit("edges", edge(id, "update", overflows(changes, false), "", assignments + marks(transition).map(|it| `${it} = 1`)));
    let overflows = overflows(changes, true);
    if !overflows.is_empty() { emit("edges", edge(id, "cut", [junction(overflows, false)], "", [])); }
}

fn write_rest() {
    let is_bounded = vars.is_timed && vars.is_impatient;
    let waiting = if is_bounded { label("invariant", `z <= ${vars.greatest + 1}`) } else if vars.is_timed { "" } else { "<urgent/>" };
    emit("locations", location("ready", "ready", 0, 0, waiting));
    emit("locations", location("update", "update", 800, 0, "<committed/>"));
    emit("locations", location("updated", "updated", 400, -200, "<committed/>"));
    for (name, at) in ["done", "stuck", "cut"] {
        emit("locations", location(name, name, 400 * at, -400, ""));
    }

    let settled = if vars.is_timed { ["due == 0"] } else { [] };
    emit("update", "</label></transition>");
    if vars.is_timed { emit("update", edge("updated", "update", ["due != 0"], "toggle!", [])); }
    emit("update", edge("updated", "ready", settled + [is_set("live", true)], "", if is_bounded { ["z = 0"] } else { [] }));
    emit("update", edge("updated", "stuck", settled + [is_set("stuck", true)], "", []));
    emit("update", edge("updated", "done", settled + [is_set("live", false), is_set("stuck", false)], "", []));
    emit("update", "  </template>");

    if is_bounded { emit("declarations", "// No run waits for ever, and a wait beyond the bound in Net.ready would change nothing.\nclock z;"); }
    if vars.has_start { emit("declarations", "int[0,1] is_started = 0;"); }
    emit("declarations", "  </declaration>");
    emit("system", ";</system>");
    emit("queries", "  </queries>\n</nta>");
}

// The queries.

fn write_query(claim, formula) {
    emit("queries", claim, `    <query><formula>${xml(formula)}</formula><comment>${xml(title(claim))}</comment></query>`);
}

// The claim holds if all its queries do.
fn write_claim(claim) {
    switch claim.type {
        "NoCut" => write_query(claim, "A[] !Net.cut"),
        "NoDeadlock" => write_query(claim, "A[] !Net.stuck"),
        "Within" => write_query(claim, `A[] !(Net.ready && ${is_late(claim)})`),
        _ => {
            let terms = parts(claim);
            while !terms.is_empty() {
                let term = terms.shift();
                if term.temporal && term.operator == "and" { terms = parts(term) + terms; } else { write_query(claim, query(term)); }
            }
        }
    }
}

fn at_rest(condition) {
    `((Net.ready || Net.done || Net.stuck) && ${condition})`
}

// All runs get to the condition, or some run does not.
fn liveness(path, condition) {
    vars.is_impatient = true;
    if path == "all" { `A<> ${condition}` } else { `E[] !${condition}` }
}

// No run gets to the condition, or some run does.
fn reachability(path, condition) {
    if path == "all" { `A[] !${condition}` } else { `E<> ${condition}` }
}

fn query(term) {
    if !term.temporal {
        vars.has_start = true;
        return reachability("all", at_rest(`${is_set("started", false)} && ${term.opposite}`));
    }
    let parts = parts(term);
    if term.operator == "next" { fail(claim_of(term), "UPPAAL has no operator for the next step"); }
    if parts.some(|it| it.temporal) { return leads_to(term); }

    // The formula is decided at the first state in which its last part has the `truth`, unless its first had the opposite before.
    let truth = term.operator in ["eventually", "until"];
    let goal = said(parts[-1], truth);
    if parts.len() == 2 { goal += ` && ${is_set(add_memory(parts, truth), false)}`; }
    if truth == (term.path == "all") { liveness(term.path, at_rest(goal)) } else { reachability(term.path, at_rest(goal)) }
}

// A flag that is set for good once a state has neither part with the `truth`.
fn add_memory(parts, truth) {
    let name = `over${count("Flag")}`;
    add_flag("Flag", name, |is_over| junction([is_set(name, is_over), junction(parts.map(|it| said(it, truth != is_over)), is_over)], !is_over));
    name
}

fn leads_to(term) {
    let inner = parts(term)[0];
    let choices = if inner.operator == "or" { parts(inner) } else { [inner] };
    let goals = choices.filter(|it| it.temporal);
    let fits = term.operator == "always" && term.path == "all" && goals.len() == 1;
    if !fits || goals[0].operator != "eventually" || goals[0].path != "all" || parts(goals[0])[0].temporal {
        fail(claim_of(term), "UPPAAL does not nest temporal operators, except in `leads to`, and joins them only by `&`");
    }
    vars.is_impatient = true;
    let premise = junction(choices.filter(|it| !it.temporal).map(|it| it.opposite), true);
    `${at_rest(premise)} --> ${at_rest(parts(goals[0])[0].text)}`
}
