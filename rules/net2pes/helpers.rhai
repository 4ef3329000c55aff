fn tool() { "TimeSolver" }

// Its numbers have 16 bits and wrap silently. A bound gives one bit to its strictness, and four bounds can be added up.
fn most_time() { 4_000 }
fn most_steps() { 32_767 }
fn most_tokens() { 1_000 }

// A guard cannot say TRUE or FALSE. A name's first letter gives its kind, and it has no underscore.
fn constant(truth) { if truth { "pstep >= 0" } else { "pstep < 0" } }
fn flag(name) { `q${name}` }

fn place(node) {
    let words = identifier(node.name).sub_string(0, 40).split("_").map(|word| word.sub_string(0, 1).to_upper() + word.sub_string(1));
    let name = words.join("");
    `p${node.number}${if name != "" && name[0] <= '9' { "N" } else { "" }}${name}`
}

fn one_line(text) {
    text.to_chars().map(|letter| if letter < ' ' { ' ' } else { letter }).join("")
}

// The automaton.

fn write_head() {
    emit("head", "// Run: ulimit -s unlimited; timesolver-ta FILE");
    emit("head", "// pstep is 0 at rest, 1 once the run is cut, and more while a step is completed. z is the time since the last step.");
    write("clocks", "CLOCKS: {z");
    write("control", "CONTROL: {\n  pstep=2" + control("qended", 0) + if vars.has_start { control("qstarted", 0) } else { "" });
    write("predicates", "PREDICATE: {X");
    emit("equations", "EQUATIONS: {");
    emit("invariants", "INVARIANT:");
    if vars.is_timed { emit("invariants", "  pstep != 0 || qurgent == 1 -> z <= 0"); }
    emit("flags", "TRANSITIONS:");
}

fn control(name, value) {
    ",\n  " + `${name}=${value}`
}

fn new_step() {
    if vars.step > most_steps() { refuse_all(`the net is too large for TimeSolver, whose variables count to ${most_steps()}`); }
    vars.step += 1;
    vars.step - 1
}

fn edge(tests, timing, assignments, resets) {
    let guard = [tests.join(" && ")] + timing;
    `  (${guard.join(", ")}) -> (${assignments.join(", ")})${if resets.is_empty() { "" } else { `{${resets.join(", ")}}` }};`
}

// A clock that does not run is set to 0 at every step, or its value would tell states apart.
fn write_flag(node) {
    let here = `pstep == ${new_step()}`;
    let next = `pstep=${if vars.step - 2 == count("Flag") { 0 } else { vars.step }}`;
    let clocks = if node.is_a("Timer") { [node.clock] } else { [] };
    write("control", control(node.name, 0));
    if node.is_a("Timer") {
        write("clocks", `, ${node.clock}`);
        if node.latest >= 0 { emit("invariants", `  ${node.name} == 1 -> ${node.clock} <= ${node.latest}`); }
        emit("flags", edge([here, `${node.name} == 1`, node.yes], [], [next], []));
    }
    emit("flags", edge([here] + clocks.map(|it| `${node.name} == 0`) + [node.yes], [], [`${node.name}=1`, next], clocks));
    emit("flags", edge([here, node.no], [], [`${node.name}=0`, next], clocks));
}

fn write_transition(transition) {
    let tests = ["pstep == 0", "qended == 0"] + may_fire(transition);
    let timing = time_has_come(clocks_of(transition));
    let resets = if vars.is_timed { ["z"] + clocks_of(transition).map(|it| clock(it)) } else { [] };
    let changes = changes(transition);
    emit("transitions", transition, `  // ${transition.number}: ${one_line(transition.name)}`);
    if always_cuts(transition, changes) {
        emit("transitions", edge(tests, timing, ["pstep=1"], resets));
        return;
    }
    let counted = changes.filter(|it| it.becomes == ());
    let steps = counted.map(|it| new_step()) + [2];
    let assignments = changes.filter(|it| it.becomes != ()).map(|it| `${place(it.node)}=${it.becomes}`) + marks(transition).map(|it| `${it}=1`);
    emit("transitions", edge(tests + overflows(changes, false), timing, assignments + [`pstep=${steps[0]}`], resets));
    for (change, at) in counted {
        let name = place(change.node);
        for tokens in change.least..=change.most {
            let assignments = [`${name}=${tokens + change.gains}`, `pstep=${steps[at + 1]}`];
            emit("transitions", edge([`pstep == ${steps[at]}`, `${name} == ${tokens}`], [], assignments, []));
        }
    }
    let overflows = overflows(changes, true);
    if !overflows.is_empty() {
        emit("transitions", edge(tests + [junction(overflows, false)], timing, ["pstep=1"], resets));
    }
}

// The equations. `||` stands only left of `->`, where it needs no proof.

fn write_equation(fixpoint, name, parts) {
    vars.blocks += 1;
    write("predicates", `, ${name}`);
    emit("equations", `  ${vars.blocks}: ${fixpoint} ${name} = ${parts.join("\n      && ")}`);
}

fn in_time(formula) {
    if vars.is_timed { "\\forall time(" + formula + ")" } else { formula }
}

fn after_step(formula) {
    in_time("\\AllAct(" + formula + ")")
}

fn write_at_rest(name, formula) {
    write_equation("nu", name, [`(pstep == 0 -> ${formula})`, `(pstep != 0 -> ${after_step(name)})`]);
}

// What proves that a term has this truth. A temporal one has been written for the only truth that it is asked about.
fn proof(term, truth) {
    if term.temporal { term.text } else { `(${said(term, !truth)} -> FALSE)` }
}

fn is_outermost(term) {
    let whole = term.incoming("Part")[0].source;
    whole.is_a("Claim") || whole.path == "" && is_outermost(whole)
}

fn refuse_shape(term) {
    fail(claim_of(term), "TimeSolver is reliable only where one run refutes a formula or one run proves it, and this one nests its temporal operators in another way");
}

// A term about all runs is written as it is, and one about some run as its opposite.
fn write_term(term) {
    let parts = parts(term);
    let paths = parts.filter(|it| it.temporal).map(|it| it.path) + if term.path == "" { [] } else { [term.path] };
    if "all" in paths && "some" in paths {
        fail(claim_of(term), "TimeSolver can give wrong answers where a formula speaks both of all runs and of some run");
    }
    let truth = paths[0] == "all";
    term.text = switch term.operator {
        "and" | "or" => junction_proof(term, parts, truth),
        "next" => write_next(parts[0], truth),
        _ => write_fixpoint(term, parts, truth),
    };
    term.path = paths[0];
}

fn junction_proof(term, parts, truth) {
    if truth == (term.operator == "and") {
        return junction(parts.map(|it| proof(it, truth)), true);
    }
    // Outside every fixpoint, no predicate is asked again after it has failed.
    let temporal = parts.filter(|it| it.temporal).map(|it| it.text);
    if temporal.len() > 1 && !is_outermost(term) { refuse_shape(term); }
    let either = if temporal.len() == 1 { temporal[0] } else { `(${temporal.join(" |s| ")})` };
    let plain = parts.filter(|it| !it.temporal).map(|it| said(it, !truth));
    if plain.is_empty() { either } else { `(${junction(plain, true)} -> ${either})` }
}

fn write_next(part, truth) {
    let name = `Y${vars.blocks + 1}`;
    write_at_rest(name, proof(part, truth));
    `((qlive == 1 -> ${after_step(name)}) && (qlive == 0 -> ${name}))`
}

fn is_least(term, truth) {
    truth == (term.operator in ["eventually", "until"])
}

// Until a run meets the `exit`, which is a plain term, it has to meet the `duty`.
fn write_fixpoint(term, parts, truth) {
    let name = `Y${vars.blocks + 1}`;
    let is_least = is_least(term, truth);
    let first = if parts.len() == 2 { parts[0] } else { () };
    let exit = if is_least { parts[-1] } else { first };
    let duty = if is_least { first } else { parts[-1] };
    if exit != () && exit.temporal { refuse_shape(term); }
    let now = (if duty == () { [] } else { [proof(duty, truth)] }) + if is_least { ["qlive == 1"] } else { [] };
    let resting = if is_least { `pstep == 0 && ${said(exit, !truth)}` } else { "pstep == 0" };
    let onward = if exit == () { after_step(name) } else { `(pstep != 0 || ${said(exit, !truth)} -> ${after_step(name)})` };
    write_equation(if is_least { "mu" } else { "nu" }, name, [`(${resting} -> ${now.join(" && ")})`, onward]);
    name
}

fn has_least_fixpoint(claim) {
    let is_fixpoint = |term| term.operator in ["always", "eventually", "until", "release"];
    elements("Term").some(|term| is_fixpoint.call(term) && is_least(term, term.path == "all") && claim_of(term) == claim)
}

// False if each transition takes from a place that gets only finitely many tokens.
fn may_loop() {
    let sources = elements("Place").map(|it| it.in_degree("Output"));
    let is_finite = elements("Transition").map(|it| false);
    let finite = elements("Place").filter(|it| it.in_degree("Output") == 0);
    while !finite.is_empty() {
        for transition in finite.pop().outgoing("Input").map(|arc| arc.target) {
            if is_finite[transition.number] { continue; }
            is_finite[transition.number] = true;
            for node in transition.outgoing("Output").map(|arc| arc.target) {
                sources[node.number] -= 1;
                if sources[node.number] == 0 { finite.push(node); }
            }
        }
    }
    false in is_finite
}

fn write_claim(claim) {
    let name = `X${vars.blocks + 1}`;
    let truth = !claim.is_a("Branching") || parts(claim)[0].path != "some";
    switch claim.type {
        "NoCut" => write_equation("nu", name, ["pstep != 1", after_step(name)]),
        "NoDeadlock" => write_equation("nu", name, [`(pstep == 0 && ${is_stuck(true)} -> FALSE)`, after_step(name)]),
        "Within" => write_equation("nu", name, [in_time(`(pstep == 0 && ${is_late(claim)} -> FALSE)`), after_step(name)]),
        _ => write_at_rest(name, proof(parts(claim)[0], truth)),
    }
    // TimeSolver takes a zone that lies within an earlier one for a cycle, though time may be running out.
    let is_doubtful = count("Clock") > 0 && has_least_fixpoint(claim) && may_loop();
    let invalid = if is_doubtful { "proves nothing" } else if truth { "means that it fails" } else { "means that it holds" };
    emit("head", claim, `// ${name}: ${one_line(title(claim))}`);
    emit("head", `//   Valid means that it ${if truth { "holds" } else { "fails" }}. Invalid ${invalid}.`);
    if truth || count("Claim") == 1 { vars.start += [name]; }
}

fn write_rest() {
    if count("Claim") > 1 { emit("head", `// X is ${vars.start.join(" && ")}. To check one claim, put its name after START.`); }
    emit("clocks", "}");
    emit("control", "\n}");
    emit("predicates", "}\nSTART: X");
    emit("equations", `  ${vars.blocks + 1}: nu X = ${junction(vars.start, true)}`);
    emit("equations", "}");
}
