// Only the model's names start with a letter and a number, so they meet neither a keyword nor each other.
fn named(prefix, node) {
    let name = identifier(node.name).sub_string(0, 40);
    if name == "" { `${prefix}${node.number}` } else { `${prefix}${node.number}_${name}` }
}

fn listed(items, separator) {
    items.join(if items.len() > 6 { `${separator}` + "\n    " } else { `${separator} ` })
}

fn any_of(conditions) {
    if conditions.is_empty() { "FALSE" } else if conditions.len() == 1 { conditions[0] } else { `(${listed(conditions, " |")})` }
}

fn targets(node, kind) {
    node.outgoing(kind).map(|edge| edge.target)
}

fn sources(node, kind) {
    node.incoming(kind).map(|edge| edge.source)
}

// NuSMV lists every value of a range, and its integers wrap at 32 bits. So a long range is a word.
fn bits(most) {
    let bits = 0;
    while most > 0 {
        bits += 1;
        most /= 2;
    }
    bits
}

fn range_to(most) {
    if most < 128 { `0..${max(most, 1)}` } else { `unsigned word[${bits(most)}]` }
}

fn literal(value, most) {
    if most < 128 { `${value}` } else { `0ud${bits(most)}_${value}` }
}

fn write_variable(name, first) {
    emit("assignments", `  init(${name}) := ${first};`);
    emit("assignments", `  next(${name}) := case`);
}

fn write_case(condition, value) {
    emit("assignments", `    ${condition} : ${value};`);
}

fn write_last_case(name) {
    write_case("TRUE", name);
    emit("assignments", "  esac;");
}

fn write_head() {
    emit("-- Check it with: NuSMV -dynamic FILE");
    emit("-- The other answers count only if no run is cut. In a trace, the variables `did` have the steps.");
    emit("MODULE main");
    emit("variables", "\nVAR\n  run : {going, ended, cut};");
    emit("defines", "\nDEFINE");
    emit("assignments", "\nASSIGN");
    emit("steps", "\n-- One lane moves at a time, by a transition that is ready.");
}

// Places

fn lane_of(place) {
    place.incoming("Holds")[0].source
}

// Its lane is an enumeration of places.
fn is_packed(place) {
    place.in_degree("Value") > 0 || lane_of(place).out_degree("Holds") > 1
}

fn variable_of(place) {
    if place.in_degree("Value") > 0 {
        named("v", place.incoming("Value")[0].source)
    } else if is_packed(place) {
        `at${lane_of(place).number}`
    } else {
        named("p", place)
    }
}

fn has(place, tokens) {
    if tokens <= 0 {
        "TRUE"
    } else if tokens > place.most || tokens > 1 && is_packed(place) {
        "FALSE"
    } else if is_packed(place) {
        `${variable_of(place)} = ${named("p", place)}`
    } else if place.most == 1 {
        named("p", place)
    } else {
        `${named("p", place)} >= ${literal(tokens, place.most)}`
    }
}

fn moves_tokens(transition) {
    !transition.ends && !transition.gives_up
}

// For each transition that changes the place: it `resets`, and then `adds` so many tokens, which may be fewer than none.
fn effects(place) {
    let effect = |t| {
        let given = t.outgoing("Output").find(|arc| arc.target == place)?.weight ?? 0;
        let taken = t.incoming("Input").find(|arc| arc.source == place)?.weight ?? 0;
        let resets = t.outgoing("Resets").some(|arc| arc.target == place);
        #{ transition: t, resets: resets, adds: if resets { given } else { given - taken } }
    };
    let all = targets(place, "Input") + sources(place, "Output") + sources(place, "Resets");
    all.sort(|a, b| a.number - b.number);
    all.dedup(|a, b| a == b);
    all.filter(|t| moves_tokens(t)).map(effect).filter(|it| it.resets || it.adds != 0)
}

fn write_enumeration(places) {
    let name = variable_of(places[0]);
    let first = places.find(|place| place.tokens > 0);
    emit("variables", `  ${name} : {${listed(["none"] + places.map(|place| named("p", place)), ",")}};`);
    write_variable(name, if first == () { "none" } else { named("p", first) });
    for place in places {
        for t in sources(place, "Output").filter(|t| moves_tokens(t)) {
            write_case(fires(t), named("p", place));
        }
    }
    for place in places {
        for t in targets(place, "Input").filter(|t| moves_tokens(t)) {
            if !targets(t, "Output").some(|output| lane_of(output) == lane_of(place)) {
                write_case(fires(t), "none");
            }
        }
        for t in sources(place, "Resets").filter(|t| moves_tokens(t)) {
            write_case(`${fires(t)} & ${has(place, 1)}`, "none");
        }
    }
    write_last_case(name);
}

// A step that overflows leaves the count as it is and cuts the run. It must not just be left out.
fn write_counter(place) {
    let name = named("p", place);
    let most = place.most;
    let value = |tokens| if most > 1 { literal(tokens, most) } else if tokens > 0 { "TRUE" } else { "FALSE" };
    emit("variables", place, `  ${name} : ${if most > 1 { range_to(most) } else { "boolean" }};`);
    write_variable(name, value.call(place.tokens));
    let effects = effects(place);
    for it in effects {
        if it.resets || most <= 1 {
            write_case(fires(it.transition), value.call(min(it.adds, most)));
        } else if it.adds > 0 {
            write_case(`${fires(it.transition)} & !(${overflows(place, it)})`, `${name} + ${literal(min(it.adds, most), most)}`);
        } else {
            write_case(`${fires(it.transition)} & ${has(place, -it.adds)}`, `${name} - ${literal(min(-it.adds, most), most)}`);
        }
    }
    write_last_case(name);
}

fn overflows(place, effect) {
    if !effect.resets { has(place, place.most - effect.adds + 1) } else if effect.adds > place.most { "TRUE" } else { "FALSE" }
}

// The order of the declarations is that of the BDDs. So the step comes before the places that it changes, and a clock
// stands beside the lane that starts it.
fn write_lane(lane) {
    let places = targets(lane, "Holds");
    let leaders = places.filter(|place| place.out_degree("Leads") > 0);
    if !leaders.is_empty() {
        write_steps(lane.number, leaders);
    }
    if is_packed(places[0]) { write_enumeration(places) } else { write_counter(places[0]) }
    for place in leaders {
        for t in targets(place, "Leads") {
            for clock in sources(t, "Times").filter(|clock| clock.outgoing("Times")[0].target == t) {
                emit("variables", clock, `  ${named("c", clock)} : ${range_to(limit(clock))};`);
            }
        }
    }
}

fn write_steps(number, leaders) {
    write("variables", `  did${number} : {none`);
    emit("assignments", `  init(did${number}) := none;`);
    emit("steps", `TRANS case`);
    emit("steps", `  next(did${number}) = none : TRUE;`);
    if vars.moved != "FALSE" {
        emit("steps", `  next(${vars.moved}) : FALSE;`);
    }
    for place in leaders {
        for t in targets(place, "Leads") {
            write("variables", t, (if leaders.len() > 6 { ",\n    " } else { ", " }) + named("t", t));
            emit("steps", t, `  ${fires(t)} : ${ready(t)};`);
        }
    }
    emit("variables", "};");
    emit("steps", "esac");
    emit("defines", `  moved${number} := ${if vars.moved == "FALSE" { "" } else { `${vars.moved} | ` }}did${number} != none;`);
    vars.moved = `moved${number}`;
}

// Transitions

fn did(transition) {
    `did${lane_of(transition.incoming("Leads")[0].source).number}`
}

fn fires(transition) {
    `next(${did(transition)}) = ${named("t", transition)}`
}

fn enabled(transition) {
    `enabled${transition.number}`
}

fn ready(transition) {
    let parts = [enabled(transition)];
    for clock in sources(transition, "Times").filter(|clock| clock.earliest > 0) {
        parts.push(`${named("c", clock)} >= ${literal(clock.earliest, limit(clock))}`);
    }
    if transition.rank > 0 {
        parts.push(`!before${transition.rank}`);
    }
    parts.join(" & ")
}

fn is_urgent(transition) {
    !transition.lazy && transition.in_degree("Times") == 0
}

fn write_transition(t) {
    let parts = ["run = going"] + t.incoming("Input").map(|arc| has(arc.source, arc.weight));
    parts += sources(t, "Inhibits").map(|place| `!(${has(place, 1)})`);
    parts += sources(t, "Outranks").map(|other| `!${enabled(other)}`);
    emit("defines", t, `  ${enabled(t)} := ${listed(parts, " &")};`);
}

// `beforeN` says that something of a rank below N fires at once.
fn write_ranks() {
    let ranked = elements("Transition").filter(|t| t.rank > 0);
    if ranked.is_empty() {
        return;
    }
    ranked.sort(|a, b| a.rank - b.rank);
    let lower = elements("Transition").filter(|t| t.rank == 0 && is_urgent(t)).map(|t| enabled(t));
    let from = 0;
    for at in 0..ranked.len() {
        let rank = ranked[at].rank;
        if at + 1 == ranked.len() || ranked[at + 1].rank > rank {
            emit("defines", `  before${rank} := ${any_of(lower)};`);
            lower = [`before${rank}`] + ranked.extract(from..=at).filter(|t| is_urgent(t)).map(|t| enabled(t));
            from = at + 1;
        }
    }
}

fn write_run() {
    let transitions = elements("Transition");
    emit("defines", `  stopped := !${any_of(transitions.map(|t| enabled(t)))};`);
    write_variable("run", "going");
    for t in transitions.filter(|t| t.gives_up) {
        write_case(fires(t), "cut");
    }
    for place in elements("Place").filter(|place| !place.safe && !is_packed(place)) {
        for it in effects(place).filter(|it| overflows(place, it) != "FALSE") {
            write_case(`${fires(it.transition)} & ${overflows(place, it)}`, "cut");
        }
    }
    for t in transitions.filter(|t| t.ends) {
        write_case(fires(t), "ended");
    }
    write_last_case("run");
}

// Time

// Beyond this, a clock's value makes no difference.
fn limit(clock) {
    max(clock.earliest, clock.latest)
}

fn is_short_of_limit(clock) {
    `${named("c", clock)} < ${literal(limit(clock), limit(clock))}`
}

// One that has just stopped keeps its value for a step, in which nothing reads it.
fn write_clock(clock) {
    let name = named("c", clock);
    let transitions = targets(clock, "Times");
    emit("defines", clock, `  running${clock.number} := ${any_of(transitions.map(|t| enabled(t)))};`);
    write_variable(name, literal(0, limit(clock)));
    write_case(any_of([`!running${clock.number}`] + transitions.map(|t| fires(t))), literal(0, limit(clock)));
    write_case(`!next(${vars.moved}) & ${is_short_of_limit(clock)}`, `${name} + ${literal(1, limit(clock))}`);
    write_last_case(name);
}

// A state with no successor would drop out of LTL and CTL, so a run that has stopped goes on.
fn write_time() {
    let clocks = elements("Clock");
    if clocks.is_empty() && count("Within") == 0 {
        emit("steps", `TRANS next(${vars.moved}) | stopped`);
        return;
    }
    let due = clocks.filter(|clock| clock.latest >= 0).map(|clock| `(running${clock.number} & !(${is_short_of_limit(clock)}))`);
    due += elements("Transition").filter(|t| is_urgent(t)).map(|t| enabled(t));
    emit("defines", `  may_wait := !stopped & !${any_of(due)};`);
    emit("defines", `  counting := ${any_of(clocks.map(|clock| `running${clock.number} & ${is_short_of_limit(clock)}`))};`);
    emit("steps", "-- If none does, a unit of time passes. It must change a clock, so that no run waits for ever.");
    emit("steps", `TRANS next(${vars.moved}) | stopped | may_wait & counting`);
}

// Claims

fn parts(node) {
    targets(node, "Part").map(|part| part.text)
}

// NuSMV's tableau takes a formula apart down to its names, and an atom may be about every place.
fn condition(f, text) {
    let whole = sources(f, "Part")[0];
    if f.temporal || whole.is_a("Term") && !whole.temporal {
        return text;
    }
    vars.conditions += 1;
    emit("defines", `  condition${vars.conditions} := ${text};`);
    `condition${vars.conditions}`
}

fn term(f) {
    let parts = parts(f);
    let path = switch f.path { "all" => "A", "some" => "E", _ => "" };
    switch f.operator {
        "true" => "TRUE",
        "false" => "FALSE",
        "marked" => `(${has(targets(f, "About")[0], 1)})`,
        "enabled" => enabled(targets(f, "About")[0]),
        "ended" => "(run = ended)",
        "stopped" => "stopped",
        "not" => `!${parts[0]}`,
        "and" => condition(f, `(${listed(parts, " &")})`),
        "or" => condition(f, `(${listed(parts, " |")})`),
        "next" => `(${path}X ${parts[0]})`,
        "always" => `(${path}G ${parts[0]})`,
        "eventually" => `(${path}F ${parts[0]})`,
        "until" if path == "" => `(${parts[0]} U ${parts[1]})`,
        "until" => `(${path} [${parts[0]} U ${parts[1]}])`,
        "release" if path == "" => `(${parts[0]} V ${parts[1]})`,
        "release" => `(!${if path == "A" { "E" } else { "A" }} [!${parts[0]} U !${parts[1]}])`,
    }
}

// Every beginning of a run is that of a fair one, so fairness makes no difference to an invariant.
fn is_invariant(claim) {
    let top = targets(claim, "Part")[0];
    top.operator == "always" && top.path != "some" && !targets(top, "Part")[0].temporal
}

// COMPASSION holds for all claims of a file, so each constraint binds only the runs that have chosen to be fair.
fn write_fairness() {
    emit("fairness", "\n-- A step that is ready again and again is taken again and again. This does not work with -bmc.");
    emit("fairness", "-- NuSMV's counterexamples under COMPASSION are wrong, so pass -dcx. To get one, put the lines with + in its place.");
    emit("fairness", "FROZENVAR fair : boolean;");
    let transitions = elements("Transition");
    transitions.sort(|a, b| a.group - b.group);
    let groups = transitions.map(|t| t.group);
    let rows = transitions.map(|t, at| {
        let place = t.incoming("Leads")[0].source;
        // A token that only one step can take holds up its whole lane, so one constraint does for all such steps of a lane.
        let has_company = at > 0 && groups[at - 1] == t.group || at + 1 < groups.len() && groups[at + 1] == t.group;
        let is_alone = !has_company && place.out_degree("Input") == 1 && place.in_degree("Resets") == 0;
        #{ t: t, key: if is_alone { -1 - lane_of(place).number } else { t.group } }
    });
    rows.sort(|a, b| if a.key == b.key { a.t.number - b.t.number } else { a.key - b.key });
    let from = 0;
    for at in 0..rows.len() {
        if at + 1 == rows.len() || rows[at + 1].key != rows[at].key {
            let group = rows.extract(from..=at).map(|row| row.t);
            let n = group[0].number;
            emit("defines", `  ready${n} := ${any_of(group.map(|t| ready(t)))};`);
            emit("defines", `  taken${n} := ${any_of(group.map(|t| `${did(t)} = ${named("t", t)}`))};`);
            emit("fairness", `COMPASSION (fair & ready${n}, taken${n})`);
            emit("fairness", `--+ VAR past${n} : boolean; TRANS past${n} -> next(past${n}) & !ready${n}; JUSTICE !fair | past${n} | taken${n}`);
            from = at + 1;
        }
    }
}

// It only watches, so it changes no other claim. Time can pass for ever where no clock counts, and no step shows that.
fn stopwatch(claim) {
    let terms = parts(claim);
    let n = claim.number;
    let time = literal(claim.time, claim.time);
    emit("claims", `VAR owed${n} : boolean; waited${n} : ${range_to(claim.time)};`);
    emit("claims", `DEFINE owes${n} := ${if terms.len() == 1 { `owed${n}` } else { `(owed${n} | ${terms[0]})` }} & !${terms[-1]};`);
    emit("claims", `ASSIGN init(owed${n}) := ${if terms.len() == 1 { "TRUE" } else { "FALSE" }}; next(owed${n}) := owes${n};`);
    emit("claims", `  init(waited${n}) := ${literal(0, claim.time)};`);
    emit("claims", `  next(waited${n}) := case`);
    emit("claims", `    !owes${n} : ${literal(0, claim.time)};`);
    emit("claims", `    !next(${vars.moved}) & !stopped & waited${n} < ${time} : waited${n} + ${literal(1, claim.time)};`);
    emit("claims", `    TRUE : waited${n};`);
    emit("claims", "  esac;");
    `!(owes${n} & may_wait & (waited${n} = ${time} | !counting))`
}

fn write_claim(claim) {
    let title = claim.name.to_chars().map(|c| if c < ' ' { ' ' } else { c }).join("");
    emit("claims", `${"\n"}-- ${title}`);
    let specification = if claim.is_a("NoCut") {
        "INVARSPEC run != cut"
    } else if claim.is_a("NoDeadlock") {
        let waiting = elements("Place").filter(|place| place.waiting).map(|place| has(place, 1));
        emit("claims", `DEFINE waiting${claim.number} := ${any_of(waiting)};`);
        `INVARSPEC !(run = going & stopped & waiting${claim.number})`
    } else if claim.is_a("Within") {
        `INVARSPEC ${stopwatch(claim)}`
    } else if is_invariant(claim) {
        `INVARSPEC ${parts(targets(claim, "Part")[0])[0]}`
    } else if claim.is_a("Branching") {
        `CTLSPEC ${parts(claim)[0]}`
    } else {
        `LTLSPEC ${if claim.fair { "fair -> " } else { "" }}${parts(claim)[0]}`
    };
    emit("claims", claim, specification);
}
