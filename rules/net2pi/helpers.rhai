// A place's four channels: put or take a token, clear it, "it is empty", "it is not".
fn channels(place) {
    let id = place.index;
    `x${id},c${id},n${id},s${id}`
}

fn fresh() {
    vars.wires += 1;
    write("channels", `(^w${vars.wires})`);
    `w${vars.wires}`
}

// Adds one of the referee's parts, and returns the channel that starts it.
fn wire(agent, rest) {
    let start = fresh();
    emit("parts", `  ${agent}(${start},${rest}) |`);
    start
}

fn ask(place, yes, no) {
    wire("Ask", `s${place.index},n${place.index},${yes},${no}`)
}

fn sources(transition, kind) {
    transition.incoming(kind).map(|edge| edge.source)
}

fn targets(transition, kind) {
    transition.outgoing(kind).map(|edge| edge.target)
}

// Wires the question whether a transition is enabled, from its last test back to its first.
fn if_enabled(transition, yes, no) {
    for superior in sources(transition, "Outranks") {
        yes = if_enabled(superior, no, yes);
    }
    for place in sources(transition, "Inhibits") {
        yes = ask(place, no, yes);
    }
    let inputs = sources(transition, "Input");
    while !inputs.is_empty() {
        let place = inputs[0];
        yes = if_holds(place, inputs.drain(|other| other == place).len(), yes, no);
    }
    yes
}

// To count beyond one, the referee borrows tokens, and gives them back before it answers.
fn if_holds(place, count, yes, no) {
    vars.bound = max(vars.bound, count + 1);
    let shortfalls = [no];
    for borrowed in 1..count {
        shortfalls.push(wire("Return", `x${place.index},${shortfalls[-1]}`));
        yes = wire("Return", `x${place.index},${yes}`);
    }
    let start = ask(place, yes, shortfalls.pop());
    while !shortfalls.is_empty() {
        start = ask(place, wire("Borrow", `x${place.index},${start}`), shortfalls.pop());
    }
    start
}

fn agent_name(transition) {
    let name = identifier(transition.name);
    if name == "" || name[0] <= '9' {
        name = "Move" + name;
    }
    name[0] = name[0].to_upper();
    `${name}_${transition.index}`
}

fn write_transition(transition) {
    let start = `go${transition.index}`;
    let names = #{};
    let body = "go.";
    for part in [["Inhibits", "", "n"], ["Input", "", "x"], ["", "t"], ["Resets", "'", "c"], ["Output", "'", "x"]] {
        if part[0] == "" {
            body += if transition.step { "t." } else { "" };
            continue;
        }
        for place in if part[1] == "" { sources(transition, part[0]) } else { targets(transition, part[0]) } {
            names[`${part[2]}${place.index}`] = ();
            body += `${part[1]}${part[2]}${place.index}.`;
        }
    }
    let name = agent_name(transition);
    let head = `${name}(go,back,${names.keys().join(",")})`;
    let then = if transition.gives_up { "Limit" } else if transition.ends { "Done" } else { `'back.${head}` };
    let superiors = sources(transition, "Outranks").map(|other| ` ${agent_name(other)}`).join("");
    emit(transition, `agent ${head} = ${body}${then} (*@atomic*)${if superiors == "" { "" } else { `(*@yields-to${superiors}*)` }}`);
    write("channels", `(^${start})`);
    emit("parts", `  ${name}(${start},back,${names.keys().join(",")}) |`);
    vars.turn = if_enabled(transition, wire("Offer", `${start},passed,${vars.turn}`), vars.turn);
}

fn write_referee() {
    let bound = max(vars.bound, params.tokens);
    let cell = |count| `Holds${count}(x,c,n,s)`;
    emit(`(* A place counts up to ${bound} tokens. MWB does not judge a run that puts more in one. *)`);
    emit(`agent ${cell.call(0)} = x.${cell.call(1)} + c.${cell.call(0)} + 'n.${cell.call(0)} (*@bookkeeping*)`);
    for count in 1..=bound {
        let more = if count == bound { "Done" } else { cell.call(count + 1) };
        emit(`agent ${cell.call(count)} = x.${more} + 'x.${cell.call(count - 1)} + c.${cell.call(0)} + 's.${cell.call(count)} (*@bookkeeping*)`);
    }
    for kind in [["Place", ""], ["Watched", "(*@watched*)"], ["Spare", "(*@rest*)"], ["SpareWatched", "(*@rest*)(*@watched*)"]] {
        emit(`agent ${kind[0]}(x,c,n,s) = ${cell.call(0)} (*@buffer*)${kind[1]}`);
    }
    for definition in [
        "Ask(i,s,n,yes,no) = i.(s.'yes.Ask(i,s,n,yes,no) + n.'no.Ask(i,s,n,yes,no))",
        "Borrow(i,x,next) = i.x.'next.Borrow(i,x,next)",
        "Return(i,x,next) = i.'x.'next.Return(i,x,next)",
        "Offer(i,go,passed,next) = i.('go.Offer(i,go,passed,next) + 'passed.'next.Offer(i,go,passed,next))",
        "Round(back,passed,last,first,stop) = back.'first.Round(back,passed,last,first,stop) + passed.Passed(back,passed,last,first,stop) + last.'stop.0",
        "Passed(back,passed,last,first,stop) = back.'first.Round(back,passed,last,first,stop) + passed.Passed(back,passed,last,first,stop) + last.'first.Round(back,passed,last,first,stop)",
        "Finish(clean) = clean.Done",
    ] {
        emit(`agent ${definition} (*@bookkeeping*)`);
    }
    emit("agent Done = t.Done (*@end*)");
    emit("agent Limit = t.Limit (*@end*)(*@limit*)");
    write("agent Main = (");
    emit("channels", "(^back,passed,last,clean,stuck)(");
    emit("parts", `  Round(back,passed,last,${vars.turn},${vars.audit}) | Finish(clean) |`);
    write("parts", "  ");
    emit("tokens", `'back.0))${if count("MustStop") > 0 { " (*@must-stop*)" } else { "" }}`);
}
