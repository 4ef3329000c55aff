// How a node gives its tokens: side by side, and without waiting for them to be taken.
// Those that take `outputs` return what `agents/helpers.rhai` calls a gift.

fn send(name) {
    `'${name}.0 | `
}

fn one_of(outputs) {
    switch outputs.len() {
        0 => no_way_out(),
        1 => gift(send(channel(outputs[0].x)), 1),
        _ => gift(`(${outputs.map(|| `t.'${channel(this.x)}.0`).join(" + ")}) | `, 1),
    }
}

fn action_outputs(outputs) {
    if outputs.is_empty() {
        return no_way_out();
    }
    let text = "";
    let guarded = false;
    let tokens = 0;
    for output in outputs {
        if output.x.guard != "" {
            guarded = true;
        } else {
            text += `'${channel(output.x)}.0 | `;
            tokens += 1;
        }
    }
    if guarded {
        return gift(text + one_of(outputs.filter(|| is_guarded(this.x))).text, tokens + 1);
    }
    gift(text, tokens)
}

fn bar_outputs(outputs) {
    if outputs.is_empty() {
        return no_way_out();
    }
    let text = "";
    for output in outputs {
        let x = channel(output.x);
        text += if is_guarded(output.x) { `(t.'${x}.0 + t.${count_change(-1)}0) | ` } else { `'${x}.0 | ` };
    }
    gift(text, outputs.len())
}

// What follows an agent's step: its gift, and then itself again.
fn after_step(text, again) {
    if text == "" {
        again
    } else if again == "0" {
        `(${text.sub_string(0, text.len() - 3)})`
    } else {
        `(${text}${again})`
    }
}
