// Names and expressions

fn sources(node, kind) {
    node.incoming(kind).map(|edge| edge.source)
}

fn targets(node, kind) {
    node.outgoing(kind).map(|edge| edge.target)
}

// SPIN copies names into buffers of a fixed size.
fn name(prefix, node) {
    let words = identifier(node.name).sub_string(0, 40);
    if words == "" { `${prefix}${node.number}` } else { `${prefix}${node.number}_${words}` }
}

fn any_of(conditions) {
    if conditions.is_empty() { "false" } else if conditions.len() == 1 { conditions[0] } else { `(${conditions.join(" || ")})` }
}

// Every type wraps round silently.
fn type_for(most) {
    if most < 2 { "bit" } else if most < 256 { "byte" } else if most < 32768 { "short" } else { "int" }
}

fn largest_int() {
    2147483647
}

// A `d_step` holds about 2,000 statements, less one for each `d_step` before it.
fn longest_step() {
    500
}

// A statement that runs after each move.
fn update(statement) {
    if vars.updates == 0 {
        emit("updates", "       if\n       :: cut\n       :: else -> d_step {");
    } else if vars.updates % longest_step() == 0 {
        emit("updates", "       }; d_step {");
    }
    vars.updates += 1;
    emit("updates", `         ${statement};`);
}

// What is asked

fn first_term(claim) {
    claim.outgoing("Part")[0].target
}

// If it is false, the start of a run shows it, whatever follows. Fairness cannot matter then.
fn is_safety(claim) {
    let terms = targets(claim, "Part");
    while !terms.is_empty() {
        let term = terms.pop();
        if term.operator == "eventually" || term.operator == "until" { return false; }
        if term.temporal { terms += targets(term, "Part"); }
    }
    true
}

fn needs_fairness(claim) {
    claim.is_a("Linear") && claim.fair && !is_safety(claim)
}

fn refuse_unless_expressible(claim) {
    if claim.is_a("Branching") {
        let term = first_term(claim);
        let is_plain = `${term.path} ${term.operator}` in ["all always", "some eventually"] && !first_term(term).temporal;
        if term.temporal && !is_plain {
            fail(claim, "SPIN takes no CTL but `AG` or `EF` of a condition on one state");
        }
    }
    let is_too_long = elements("Clock").some(|clock| last_count(clock) >= largest_int());
    if is_too_long || claim.is_a("Within") && claim.time >= largest_int() {
        fail(claim, `SPIN counts time up to ${largest_int() - 1}: choose a larger unit`);
    }
}

fn begin() {
    let claims = elements("Claim");
    for claim in claims { refuse_unless_expressible(claim); }
    let transitions = elements("Transition");
    vars.requirements = count("Term") > 0;
    vars.fair = claims.some(|claim| needs_fairness(claim));
    vars.hurried = count("Clock") + count("Within") > 0 || transitions.some(|t| t.rank != 0);
    vars.reduces = !vars.requirements && !vars.hurried;
    if vars.fair {
        for t in transitions { if !t.ends && !t.gives_up { retype(t, "Recurring"); } }
    }
    emit("moves", "\nactive proctype Net() {\nend:\n  do\n  :: atomic {\n       if");
}

// Processes

fn inputs_text(transition) {
    let arcs = transition.incoming("Input").map(|arc| `${arc.source.number}:${arc.weight}`);
    arcs.sort();
    arcs.join(" ")
}

// More tokens in it disable nothing, and none is lost.
fn is_plain_place(place) {
    place.in_degree("Resets") + place.out_degree("Inhibits") == 0
        && place.outgoing("Input").all(|arc| arc.target.out_degree("Outranks") == 0)
}

fn is_plain_transition(t) {
    !t.ends && !t.gives_up
        && t.out_degree("Resets") + t.in_degree("Inhibits") + t.in_degree("Outranks") == 0
        && t.in_degree("Input") + t.out_degree("Output") < longest_step()
        && targets(t, "Output").all(|place| is_plain_place(place))
}

fn add_choice(place) {
    let choice = add_node("Choice");
    let members = targets(place, "Input");
    let arcs = members[0].incoming("Input");
    for arc in arcs { add_edge(arc.source, "Feeds", choice); }
    let inputs = inputs_text(members[0]);
    for arc in arcs {
        if arc.source.out_degree("Input") != members.len() || !is_plain_place(arc.source) { return; }
    }
    for t in members {
        if !is_plain_transition(t) || inputs_text(t) != inputs { return; }
    }
    // It must be able to pass every token on, unless none can be too many.
    let passes_on = arcs.len() == 1 && arcs[0].weight == 1 && members.some(|t| t.out_degree("Output") > 0);
    if passes_on || arcs.all(|arc| arc.source.safe) {
        choice.kind = "free";
        for t in members { add_edge(choice, "Offers", t); }
    }
}

fn is_eager(transition) {
    transition.in_degree("Runs") > 0
}

fn is_assigned(choice) {
    is_eager(choice.outgoing("Offers")[0].target)
}

fn assign(choice, process) {
    if !is_assigned(choice) {
        for t in targets(choice, "Offers") { add_edge(process, "Runs", t); }
    }
}

// SPIN has room for 255.
fn some_process(choice) {
    if count("Process") < 250 { add_node("Process") } else { elements("Process")[choice.index % 250] }
}

fn write_process(process) {
    let transitions = targets(process, "Runs");
    emit("processes", "\nactive proctype " + name("From", transitions[0]) + "() {\nend:\n  do");
    for t in transitions { emit("processes", t, `  :: ${command(t)}`); }
    emit("processes", "  od\n}");
}

// Places and transitions

fn write_place(place) {
    let room = max(place.most, place.tokens);
    if !place.safe { room += place.incoming("Output").reduce(|most, arc| max(most, arc.weight), 0); }
    let is_local = (sources(place, "Output") + targets(place, "Input")).some(|t| is_eager(t));
    let start = if place.tokens > 0 { ` = ${place.tokens}` } else { "" };
    emit("places", place, `${if is_local { "local " } else { "" }}${type_for(room)} ${name("p", place)}${start};`);
}

fn is_at_once(transition) {
    !transition.lazy && transition.in_degree("Times") == 0
}

fn can_fire(transition) {
    let parts = [name("t", transition)];
    for clock in sources(transition, "Times") {
        if clock.earliest > 0 { parts.push(`${name("c", clock)} >= ${clock.earliest}`); }
    }
    if transition.rank > 0 { parts.push(`due >= ${transition.rank}`); }
    parts.join(" && ")
}

fn change(place, sign, weight) {
    let counter = name("p", place);
    if weight == 1 { counter + sign + sign } else { `${counter} = ${counter} ${sign} ${weight}` }
}

fn cut_if(condition) {
    if count("NoCut") + count("NoDeadlock") > 0 { [`cut = ${condition}`, "assert(!cut)"] } else { [`cut = ${condition}`] }
}

fn effects(t) {
    // The eager processes go on after the end. That is a run in which the end has not come, so the trail leaves it out.
    let statements = if t.ends && vars.reduces { [] } else { [`printf("fire ${t.number}\n")`] };
    if t.gives_up { return statements + cut_if("true"); }
    if t.ends { return statements + ["ended = true"]; }
    statements += t.incoming("Input").map(|arc| change(arc.source, "-", arc.weight));
    statements += targets(t, "Resets").map(|place| `${name("p", place)} = 0`);
    statements += t.outgoing("Output").map(|arc| change(arc.target, "+", arc.weight));
    statements += sources(t, "Times").map(|clock| `${name("c", clock)} = 0`);
    if t.is_a("Recurring") { statements.push(`owed[${t.group}] = false`); }
    let overflows = targets(t, "Output").filter(|place| !place.safe).map(|place| `${name("p", place)} > ${place.most}`);
    if overflows.is_empty() { statements } else { statements + cut_if(any_of(overflows)) }
}

// In an `atomic`, several `d_step`s are as one.
fn guarded(guard, statements) {
    let steps = [];
    for first in range(0, statements.len(), longest_step()) {
        steps.push(statements.extract(first, longest_step()).join("; "));
    }
    `d_step { ${guard} -> ${steps.join(" }; d_step { ")} }`
}

fn command(transition) {
    guarded(can_fire(transition), effects(transition))
}

fn write_transition(t) {
    let needs = [if is_eager(t) { "!cut" } else { "going" }];
    needs += t.incoming("Input").map(|arc| name("p", arc.source) + if arc.weight > 1 { ` >= ${arc.weight}` } else { "" });
    needs += sources(t, "Inhibits").map(|place| `!${name("p", place)}`);
    needs += sources(t, "Outranks").map(|superior| `!${name("on", superior)}`);
    emit("guards", t, `#define ${name("t", t)} (${needs.join(" && ")})`);
    if !is_eager(t) { emit("moves", t, `       :: ${command(t)}`); }
}

fn write_superior(transition) {
    emit("state", `bool ${name("on", transition)};`);
    update(`${name("on", transition)} = ${name("t", transition)}`);
}

// Time

// Beyond this, its count makes no difference.
fn last_count(clock) {
    max(clock.earliest, clock.latest)
}

// Returns what `due` is while no transition fires at once.
fn write_ranks() {
    let transitions = elements("Transition");
    let none = 1 + transitions.reduce(|most, t| max(most, t.rank), 0);
    emit("state", `${type_for(none)} due; /* the lowest rank of a transition that fires at once, or ${none} */`);
    update(`due = ${none}`);
    for t in transitions {
        if is_at_once(t) { update(`due = (${name("t", t)} && due > ${t.rank} -> ${t.rank} : due)`); }
    }
    none
}

// Returns when it counts a unit of time, and what must hold for one to pass.
fn write_clock(clock) {
    let counter = name("c", clock);
    let runs = any_of(targets(clock, "Times").map(|t| name("t", t)));
    emit("state", clock, `${type_for(last_count(clock))} ${counter};`);
    update(`${counter} = (${runs} -> ${counter} : 0)`);
    let allows = if clock.latest < 0 { [] } else { [`!(${runs} && ${counter} == ${clock.latest})`] };
    #{ counter: counter, counts: `(${runs} && ${counter} < ${last_count(clock)})`, allows: allows }
}

// A clock of the claim's own, for how long its goal has been awaited.
fn write_stopwatch(claim) {
    let terms = targets(claim, "Part");
    let counter = `waited${claim.number}`;
    let waits = `waits${claim.number}`;
    emit("state", `bool ${waits} = ${terms.len() == 1};`);
    emit("state", `${type_for(claim.time + 1)} ${counter};`);
    let asked = if terms.len() == 1 { waits } else { `(${waits} || ${terms[0].text})` };
    update(`${waits} = ${asked} && !(${terms[-1].text})`);
    update(`${counter} = (${waits} -> ${counter} : 0)`);
    #{ counter: counter, counts: `(${waits} && !stopped && ${counter} <= ${claim.time})`, allows: [] }
}

// A unit passes only if some clock counts it, so no run waits for ever.
fn write_time() {
    let none = write_ranks();
    let clocks = elements("Clock").map(|clock| write_clock(clock)) + elements("Within").map(|claim| write_stopwatch(claim));
    if clocks.is_empty() { return; }
    let needs = [`going && due == ${none}`, any_of(clocks.map(|clock| clock.counts))];
    for clock in clocks { needs += clock.allows; }
    let statements = clocks.map(|clock| `${clock.counter} = ${clock.counter} + ${clock.counts}`);
    if vars.fair { statements += debts(); }
    let step = guarded(needs.join(" &&\n         "), statements);
    step.replace(" -> ", " ->\n         ");
    step.replace("; ", ";\n         ");
    emit("options", "  :: atomic { /* a unit of time */\n       " + step + "\n     }");
}

// Strong fairness. From some point on, a group that can fire is owed a firing, and each debt must be paid.

fn debts() {
    let recurs = blob(count("Transition"));
    for t in elements("Recurring") { recurs[t.group] = 1; }
    let transitions = elements("Transition");
    let statements = transitions.filter(|t| recurs[t.group] == 1)
        .map(|t| `owed[${t.group}] = owed[${t.group}] || watched && ${can_fire(t)}`);
    // No fair run can fire one of the others for ever, so the watch has begun too early.
    let others = transitions.filter(|t| recurs[t.group] == 0).map(|t| can_fire(t));
    statements + [`cut = watched && ${any_of(others)}`]
}

fn write_fairness() {
    let size = max(count("Transition"), 1);
    emit("state", `bool watched, owed[${size}]; /* by group: it could fire since the watch began, and has not since */`);
    emit("state", `${type_for(max(size, 2))} turn; /* waits at each debt until that is paid */`);
    emit("state", "bool paid; /* the turn has just come round */");
    update(`do :: watched && turn < ${size} && !owed[turn] -> turn++ :: else -> break od; skip`);
    update(`paid = turn == ${size}; turn = turn % ${size}`);
    for statement in debts() { update(statement); }
    emit("options", "  :: d_step { begun && !watched -> watched = true }");
}

// Requirements

fn condition(term) {
    let parts = targets(term, "Part").map(|part| part.text);
    switch term.operator {
        "marked" => name("p", targets(term, "About")[0]),
        "enabled" => name("t", targets(term, "About")[0]),
        "not" => `(!${parts[0]})`,
        "and" => `(${parts.join(" && ")})`,
        "or" => any_of(parts),
        _ => term.operator,
    }
}

// Returns the bit that holds what the condition was `delay` steps ago. `this` has the bits so far, by condition.
// Formulas name nothing but such bits, because SPIN reads no more than 2,047 characters of a condition in one.
fn sample(condition, delay) {
    if condition !in this { this[condition] = #{ number: this.len(), delay: 0 }; }
    this[condition].delay = max(this[condition].delay, delay);
    past(this[condition].number, delay)
}

fn past(number, delay) {
    if delay == 0 { `a${number}` } else { `a${number}_ago${delay}` }
}

fn write_samples(samples) {
    let conditions = samples.keys();
    conditions.sort(|a, b| samples[a].number - samples[b].number);
    for condition in conditions {
        let number = samples[condition].number;
        for delay in range(samples[condition].delay, -1, -1) {
            emit("state", `bool ${past(number, delay)};`);
            update(`${past(number, delay)} = ${if delay > 0 { past(number, delay - 1) } else { `(${condition} -> 1 : 0)` }}`);
        }
    }
}

// SPIN is usually built with no `X`. So a formula that looks n steps ahead is judged n steps late, on what has been.
// Returns each term that is no part of a condition, whole before part, with the number of `next`s above it.
fn with_depths(root) {
    let found = [[root, 0]];
    let next = 0;
    while next < found.len() {
        let term = found[next][0];
        let depth = found[next][1] + if term.operator == "next" { 1 } else { 0 };
        if term.temporal { found += targets(term, "Part").map(|part| [part, depth]); }
        next += 1;
    }
    found
}

fn temporal(term) {
    let parts = targets(term, "Part").map(|part| part.text);
    switch term.operator {
        "next" => parts[0],
        "always" => `([] ${parts[0]})`,
        "eventually" => if term.path == "some" { `([] !${parts[0]})` } else { `(<> ${parts[0]})` },
        _ => `(${parts.join(#{ "and": " && ", "or": " || ", "until": " U ", "release": " V " }[term.operator])})`,
    }
}

// `this` is as for `sample`. The bits say nothing until the first of them has been filled.
fn formula(claim) {
    let terms = with_depths(first_term(claim));
    let ahead = terms.reduce(|most, pair| max(most, pair[1]), 0);
    let ready = this.sample("true", ahead);
    terms.reverse();
    for pair in terms {
        let term = pair[0];
        term.text = if term.temporal {
            temporal(term)
        } else if term.operator == "not" {
            `(!${this.sample(first_term(term).text, ahead - pair[1])})`
        } else {
            this.sample(term.text, ahead - pair[1])
        };
    }
    let text = `${ready} V (!${ready} || ${first_term(claim).text})`;
    if needs_fairness(claim) {
        `([] <> (paid && !cut)) -> (${text})`
    } else if claim.is_a("Linear") && !is_safety(claim) {
        `(<> cut) || (${text})`
    } else {
        text
    }
}

fn write_requirements() {
    let samples = #{};
    emit("claims", "");
    for claim in elements("Claim") {
        if claim.out_degree("Part") == 0 { continue; }
        let text = if claim.is_a("Within") { `[] (waited${claim.number} <= ${claim.time})` } else { samples.formula(claim) };
        let remark = if first_term(claim).path == "some" { " /* the requirement holds if this fails */" } else { "" };
        emit("claims", claim, `ltl ${name("r", claim)} { ${text} }${remark}`);
    }
    write_samples(samples);
}

// The frame

fn write_head() {
    let vector = 2048 + 8 * (count("Named") + count("Term"));
    emit("/* Written by regraft, for SPIN.");
    emit(` *   spin -a FILE && gcc -DVECTORSZ=${vector} -o pan pan.c`);
    if vars.requirements {
        emit(" *   ./pan -b -a -N NAME   checks the `ltl` of that name");
        emit(" *   ./pan -S -N NAME      lists the transitions of the run that it has found");
    } else {
        emit(" *   ./pan -b   searches; an invalid end state is a deadlock");
        emit(" *   ./pan -S   lists the transitions of the run that it has found");
    }
    emit(" * `depth limit reached` asks for a larger -m. If `!cut` is violated, a run goes beyond what this text can hold.");
    emit(" */\n");
}

fn define(word, value) {
    value.replace(" || ", " \\\n  || ");
    emit("guards", `#define ${word} ${value}`);
}

fn finish() {
    write_head();
    emit("places", "");
    emit("state", "bool begun, ended;\nlocal bool cut;");
    if vars.hurried { write_time(); }
    if vars.requirements { write_requirements(); }
    if vars.fair { write_fairness(); }
    emit("state", "\n#define going (begun && !ended && !cut)");
    define("stopped", `(!${any_of(elements("Transition").map(|t| name("t", t)))})`);

    // For a requirement, a run that has stopped repeats its last state.
    emit("moves", `       :: d_step { ${if vars.requirements { "stopped && !cut" } else { "!begun" }} -> begun = true }`);
    emit("moves", "       fi;");
    if vars.updates > 0 { emit("updates", "       }\n       fi"); }
    emit("updates", "     }");
    if count("NoDeadlock") > 0 {
        define("waiting", any_of(elements("Place").filter(|place| place.waiting).map(|place| name("p", place))));
        emit("options", "  :: going && stopped && waiting -> break\n  od;\ndeadlock:\n  false\n}");
    } else {
        emit("options", "  od\n}");
    }
}
