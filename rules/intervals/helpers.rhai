// Times, as modellers write them.

fn is_number(text) {
    text != "" && text.len() <= 13 && text.to_chars().all(|digit| digit >= '0' && digit <= '9')
}

// The least and the most of `5`, `2..5`, `[2, 5]` or `2..*`. A most of -1 is no bound.
fn interval(element, text) {
    let plain = text;
    for sign in ["[", "]", " "] { plain.replace(sign, ""); }
    plain.replace(",", "..");
    let ends = plain.split("..");
    if ends.len() > 2 || !is_number(ends[0]) || !(is_number(ends[-1]) || ends[-1] == "*") {
        fail(element, "`" + text + "` is no time: write a whole number such as `5`, or a range such as `2..5` or `2..*`");
    }
    let bounds = [parse_int(ends[0]), if ends[-1] == "*" { -1 } else { parse_int(ends[-1]) }];
    if bounds[1] >= 0 && bounds[1] < bounds[0] { fail(element, "the time `" + text + "` is empty: put the lower bound first"); }
    if max(bounds[0], bounds[1]) > 1000000000000 { fail(element, "a time is at most 1,000,000,000,000: count in a longer unit"); }
    bounds
}

// The `5` of `after(5)` or `after 5`. Empty if the text is no such timeout.
fn timeout_in(text) {
    let rest = text.to_lower();
    for sign in ["(", ")", " "] { rest.replace(sign, ""); }
    if rest.starts_with("after") && is_number(rest.sub_string(5)) { rest.sub_string(5) } else { "" }
}

fn doubt_timeout(element, text) {
    if text.to_lower().starts_with("after(") {
        let made = add_node("Doubt", element);
        made.message = "`" + text + "` has no whole number, so it may come at any time";
    }
}

// Empty if it is not known.
fn delay_of(timer) {
    if timer.time != "" { timer.time } else if timer.after != "" { timer.after } else { timeout_in(timer.name) }
}
