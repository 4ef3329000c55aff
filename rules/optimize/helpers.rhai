// Requirements spell a name with single spaces, as a title does.
fn mark_kept() {
    let found = #{};
    for name in params.keep { found[`${name}`] = false; }
    if found.is_empty() { return; }
    for t in elements("Transition") {
        let name = if t.name in found { t.name } else { t.title };
        if name in found {
            t.seen = true;
            found[name] = true;
        }
    }
    for name in found.keys() {
        if !found[name] { throw `the parameter "keep" names "${name}", and no transition is called that`; }
    }
}

// A token that can only ever be taken away, such as the one that waits for the end, does not count.
fn has_one_token() {
    if count("Timed") == 0 || elements("Transition").some(|t| t.out_degree("Output") > 1) { return false; }
    let tokens = 0;
    for p in elements("Place") {
        if p.tokens > 0 && p.outgoing("Input").some(|x| x.target.out_degree("Output") > 0) { tokens += p.tokens; }
    }
    tokens <= 1
}

fn is_unseen(p) {
    p.type == "Place" && !p.seen && p.in_degree("Resets") == 0 && p.out_degree("Inhibits") == 0
}

fn is_private(p) {
    p.out_degree("Input") == 1 && is_unseen(p)
}

// A subtype from another metamodel may mean anything.
fn is_plain(t) {
    t.type == "Transition" || t.type == "Timed"
}

// Its inputs alone say whether it is enabled, and nothing asks.
fn is_free(t) {
    !t.seen && t.guard == "" && is_plain(t) && (t.type != "Timed" || t.rank == 0)
        && t.in_degree("Inhibits") + t.in_degree("Outranks") + t.out_degree("Outranks") == 0
}

fn is_instant(t) {
    t.type != "Timed" || t.latest == 0
}

fn is_option(t) {
    t.step && t.in_degree("Input") == 1 && is_free(t) && is_instant(t)
}

// It only moves tokens.
fn is_silent(t) {
    !t.ends && !t.gives_up && t.update == "" && t.out_degree("Resets") == 0 && t.outgoing("Output").all(|x| x.guard == "")
}

fn is_sequence(p, b) {
    p.in_degree("Output") == 1 && b.in_degree("Input") == 1 && is_private(p) && is_free(b)
}

// Two that take time can each serve a token at once, and one transition cannot.
fn times_add_up(a, p, b) {
    if is_instant(a) || is_instant(b) { return true; }
    let fits = a.earliest + b.earliest <= 1000000000000 && a.latest + b.latest <= 1000000000000;
    fits && (params.safe || vars.has_one_token || p.out_degree("Once") > 0)
}

fn move_outputs(from, to) {
    for x in from.outgoing("Output") { reroute(x, to, x.target); }
}

fn move_effects(from, to) {
    to.ends = from.ends;
    to.gives_up = from.gives_up;
    to.update = from.update;
    for x in from.outgoing("Resets") { reroute(x, to, x.target); }
}

fn add_times(from, to) {
    if is_instant(from) { return; }
    if to.type != "Timed" { retype(to, "Timed"); }
    to.earliest += from.earliest;
    to.latest = if to.latest == -1 || from.latest == -1 { -1 } else { to.latest + from.latest };
}

// It gets a new name unless it is kept, so that no requirement can take it for one of its parts.
fn merged_name(first, rest) {
    let named = ([first] + rest).filter(|t| t.name != "");
    if first.seen || named.is_empty() {
        first.name
    } else if named.len() == rest.len() + 1 && named.len() <= 3 {
        named.map(|t| t.name).join(" + ")
    } else {
        `${named[0].name} + ${rest.len()} more`
    }
}

fn make_merged(first, rest) {
    let t = add_node(first.type, [first] + rest);
    t.name = merged_name(first, rest);
    t.step = first.step;
    t.seen = first.seen;
    t.guard = first.guard;
    if first.type == "Timed" {
        t.earliest = first.earliest;
        t.latest = first.latest;
        t.rank = first.rank;
    }
    move_outputs(first, t);
    move_effects(first, t);
    for kind in ["Input", "Inhibits", "Outranks"] {
        for x in first.incoming(kind) { reroute(x, x.source, t); }
    }
    for x in first.outgoing("Outranks") { reroute(x, t, x.target); }
}

fn clear_away() {
    for x in elements("Into") {
        delete(x.source);
        delete(x.target);
    }
    for kind in ["Calm", "Once"] {
        for x in elements(kind) { delete(x); }
    }
}

fn gcd(a, b) {
    while b > 0 {
        let rest = a % b;
        a = b;
        b = rest;
    }
    a
}

fn divide_times() {
    let timed = elements("Timed") + elements("Deadline");
    let unit = 0;
    for it in timed { unit = gcd(gcd(unit, it.earliest), it.latest); }
    if unit <= 1 { return; }
    for it in timed {
        if it.earliest > 0 { it.earliest /= unit; }
        if it.latest > 0 { it.latest /= unit; }
    }
    if count("Scale") == 0 { add_node("Scale"); }
    for scale in elements("Scale") { scale.unit *= unit; }
}
