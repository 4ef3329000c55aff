// How a node gives its tokens: one after another, each time waiting for the target.
// In a gift's text, `@` stands for what the agent does next.

fn send(name) {
    `'${name}.@`
}

fn one_of(outputs) {
    switch outputs.len() {
        0 => no_way_out(),
        1 => gift(send(channel(outputs[0].x)), 1),
        _ => gift(`(${outputs.map(|| `t.'${channel(this.x)}.@`).join(" + ")})`, 1),
    }
}

fn action_outputs(outputs) {
    if outputs.is_empty() {
        return no_way_out();
    }
    let sure = outputs.filter(|| !is_guarded(this.x));
    let guarded = outputs.filter(|| is_guarded(this.x));
    let last = if guarded.is_empty() { gift("@", 0) } else { one_of(guarded) };
    gift(sure.map(|| `'${channel(this.x)}.`).join("") + last.text, sure.len() + last.tokens)
}

// An output that may be skipped is left to a process of its own, or each would double the text.
fn bar_outputs(outputs) {
    if outputs.is_empty() {
        return no_way_out();
    }
    let sure = outputs.filter(|| !is_guarded(this.x)).map(|| `'${channel(this.x)}.`).join("");
    let optional = outputs.filter(|| is_guarded(this.x)).map(|| `(t.'${channel(this.x)}.0 + t.${count_change(-1)}0) | `);
    gift(if optional.is_empty() { `${sure}@` } else { `${sure}(${optional.join("")}@)` }, outputs.len())
}

fn after_step(text, again) {
    if text == "" {
        return again;
    }
    text.replace("@", again);
    text
}
