// Writes nodes as MWB agents, and puts them together as `Main`.
//
// A rule set that uses this declares the sections "agents", "channels" and "parts", the variables
// of `ad2pi`, and the functions `send(name)` and `after_step(text, again)`, which say how tokens are given.

fn channel(flow) {
    `x${flow.index}`
}

fn is_guarded(flow) {
    flow.guard != ""
}

// A gift is what a node does after its step: the text for that, how many tokens it makes, and a mark.
fn gift(text, tokens) {
    #{ text: text, tokens: tokens, mark: "" }
}

fn nothing() {
    gift("", 0)
}

// Where there is an activity final, a token with no way out stays where it is.
fn no_way_out() {
    if vars.has_end { #{ text: "", tokens: 1, mark: " (*@keeps*)" } } else { nothing() }
}

// MWB wants a capital, and names of its own for the rest.
fn agent_name(node) {
    let name = identifier(node.name);
    if name == "" || name[0] <= '9' {
        name = node.type + name;
    }
    name[0] = name[0].to_upper();
    unique(name)
}

// A flow from a node to itself is among its inputs already.
fn channels(node, inputs, outputs) {
    let text = "";
    for input in inputs {
        text += `,${channel(input.x)}`;
    }
    for output in outputs {
        if inputs.is_empty() || output.x.target != node {
            text += `,${channel(output.x)}`;
        }
    }
    if is_counted() { text + ",up,down" } else { text }
}

// `names` has a comma before each name.
fn reference(agent, names) {
    if names == "" { agent } else { `${agent}(${names.sub_string(1)})` }
}

// A node that starts with a token.
fn run_once(node, outputs, gift) {
    let head = reference(agent_name(node), channels(node, [], outputs));
    emit(node, `agent ${head} = t.${count_change(gift.tokens - 1)}${after_step(gift.text, "0")}${gift.mark}`);
    emit("parts", node, `  ${head} |`);
    vars.starts += 1;
}

// A node that takes a token from each input. With none, it never runs.
fn run_on_all(node, inputs, outputs, gift) {
    let head = reference(agent_name(node), channels(node, inputs, outputs));
    let takes = "";
    for input in inputs {
        takes += `${channel(input.x)}.`;
    }
    let step = `t.${count_change(gift.tokens - inputs.len())}${after_step(gift.text, head)}`;
    emit(node, `agent ${head} = ${takes}${step} (*@rest*)${gift.mark}`);
    if takes != "" {
        emit("parts", node, `  ${head} |`);
    }
}

// A node that takes a token from any one input: a copy of its agent listens on each.
fn run_on_any(node, inputs, outputs, gift) {
    let name = agent_name(node);
    let others = channels(node, [], outputs);
    let head = `${name}(x${others})`;
    let step = `t.${count_change(gift.tokens - 1)}${after_step(gift.text, head)}`;
    emit(node, `agent ${head} = x.${step} (*@rest*)${gift.mark}`);
    if inputs.len() > 1 && outputs.len() > 1 {
        let pooled = pool(node, inputs);
        emit("parts", node, `  ${name}(${pooled}${others}) |`);
        return;
    }
    for input in inputs {
        emit("parts", node, `  ${name}(${channel(input.x)}${others}) |`);
    }
}

// Leads the inputs to one channel, since a copy for each input that names each output is quadratic.
fn pool(node, inputs) {
    let name = unique("Pool");
    let pooled = `p${node.index}`;
    write("channels", node, `(^${pooled})`);
    emit(node, `agent ${name}(x,p) = x.${after_step(send("p"), `${name}(x,p)`)} (*@rest*)`);
    for input in inputs {
        emit("parts", node, `  ${name}(${channel(input.x)},${pooled}) |`);
    }
    pooled
}

fn end_on_any(node, inputs) {
    let name = agent_name(node);
    emit(node, `agent ${name}(x) = x.t.Done (*@rest*)`);
    for input in inputs {
        emit("parts", node, `  ${name}(${channel(input.x)}) |`);
    }
}

// To MWB every stop is a deadlock, so a proper end goes on as `Done`. Where the last token can go
// without reaching an activity final, the tokens are counted, and `Done` follows at zero.
fn is_counted() {
    vars.drops_tokens || !vars.has_end
}

fn count_change(change) {
    let text = "";
    if change != 0 && is_counted() {
        text.pad(if change > 0 { 4 * change } else { -6 * change }, if change > 0 { "'up." } else { "'down." });
    }
    text
}

fn begin_system() {
    for reserved in ["Main", "Done", "Count", "Live", "TT", "FF"] {
        unique(reserved);
    }
}

fn end_system() {
    emit("agent Done = t.Done (*@end*)");
    let last = if vars.starts == 0 { "Done" } else if is_counted() { "Count(up,down)" } else { "0" };
    if is_counted() {
        write("channels", "(^up,down)");
    }
    if is_counted() && vars.starts > 0 {
        write_counter(vars.starts);
    }
    write("agent Main = (");
    emit("channels", "(");
    emit("parts", `  ${last}))${if vars.has_final { " (*@must-stop*)" } else { "" }}`);
}

// `Live` stands for one token, and wakes the next when that goes. So the count has no bound.
fn write_counter(tokens) {
    emit("agent Live(up,down,z) = down.'z.0 + up.(^y)(Live(up,down,y) | y.Live(up,down,z)) (*@bookkeeping*)");
    write("agent Count(up,down) = ");
    for token in 0..tokens {
        write(`(^z${token})`);
    }
    write("(Live(up,down,z0)");
    for token in 1..tokens {
        write(` | z${token - 1}.Live(up,down,z${token})`);
    }
    emit(` | z${tokens - 1}.Done) (*@bookkeeping*)`);
}
