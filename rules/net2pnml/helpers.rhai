fn id(node) {
    `${if node.is_a("Place") { "p" } else { "t" }}${node.index}`
}

fn label(tag, text) {
    if text == "" { "" } else { `<${tag}><text>${xml(text)}</text></${tag}>` }
}

fn own(content) {
    if content == "" { "" } else { `<toolspecific tool="regraft" version="1">${content}</toolspecific>` }
}

// An attribute, unless it has the value that the reader assumes.
fn field(name, value, usual) {
    if value == usual { "" } else { ` ${name}="${xml(`${value}`)}"` }
}

fn details(fields) {
    if fields == "" { "" } else { own(`<node${fields}/>`) }
}

fn write_head() {
    emit(`<?xml version="1.0" encoding="UTF-8"?>`);
    emit(`<pnml xmlns="http://www.pnml.org/version-2009/grammar/pnml">`);
    emit(`  <net id="net" type="http://www.pnml.org/version-2009/grammar/ptnet">${label("name", params.name)}`);
    emit(`    <page id="page">`);
    emit("rest", "    </page>");
    emit("rest", `    <toolspecific tool="regraft" version="1">`);
}

fn write_place(p) {
    let kind = if p.is_a("Presence") { "Presence" } else if p.is_a("Event") { "Event" } else if p.is_a("Transient") { "Transient" } else { "" };
    let fields = field("type", kind, "") + field("waiting", p.waiting, true) + field("watched", p.watched, false) + field("seen", p.seen, false);
    let marking = if p.tokens == 0 { "" } else { label("initialMarking", `${p.tokens}`) };
    emit(p, `      <place id="${id(p)}">${label("name", p.name)}${marking}${details(fields)}</place>`);
}

fn write_transition(t) {
    let fields = "";
    if t.is_a("Timed") {
        fields = field("type", "Timed", "") + field("earliest", t.earliest, 0) + field("latest", t.latest, 0) + field("rank", t.rank, 0);
    }
    fields += field("step", t.step, true) + field("ends", t.ends, false) + field("gives_up", t.gives_up, false);
    fields += field("guard", t.guard, "") + field("update", t.update, "") + field("seen", t.seen, false);
    emit(t, `      <transition id="${id(t)}">${label("name", t.name)}${details(fields)}</transition>`);
    write_arcs(t.incoming("Input"), false);
    write_arcs(t.outgoing("Output"), true);
    if vars.can_end {
        write_arc(t, `from-running-${t.index}`, "running", id(t), own("<scaffold/>"));
        if !t.ends && !t.gives_up {
            write_arc(t, `to-running-${t.index}`, id(t), "running", own("<scaffold/>"));
        }
    }
}

// The edges between the same two nodes are one arc with a weight.
fn write_arcs(edges, are_outputs) {
    if edges.len() > 1 {
        edges.sort(|a, b| a.source.index - b.source.index + a.target.index - b.target.index);
    }
    let weight = 0;
    let guards = "";
    for at in 0..edges.len() {
        let x = edges[at];
        weight += 1;
        if are_outputs && x.guard != "" {
            guards += `<token${field("guard", x.guard, "")}/>`;
        }
        let next = edges.get(at + 1);
        if next == () || next.source != x.source || next.target != x.target {
            let inscription = if weight == 1 { "" } else { label("inscription", `${weight}`) };
            write_arc(x, `a${x.index}`, id(x.source), id(x.target), inscription + own(guards));
            weight = 0;
            guards = "";
        }
    }
}

fn write_arc(element, name, from, to, content) {
    emit("arcs", element, `      <arc id="${name}" source="${from}" target="${to}"${if content == "" { "/>" } else { `>${content}</arc>` }}`);
}

fn write_edge(x, kind) {
    emit("rest", x, `      <edge type="${kind}" source="${id(x.source)}" target="${id(x.target)}"/>`);
}

fn write_node(n, kind, fields) {
    emit("rest", n, `      <node type="${kind}"${fields}/>`);
}
