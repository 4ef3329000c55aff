// For rules that give a net its times. They need `intervals` too.

fn set_time(transition, element, text) {
    let bounds = interval(element, text);
    transition.earliest = bounds[0];
    transition.latest = bounds[1];
}

// A deadline that is one number is the latest end. With any, a run must end.
fn add_deadline(timing) {
    if timing.deadline == "" { return; }
    add_node("MustStop");
    let text = timing.deadline;
    text.trim();
    set_time(add_node("Deadline", timing), timing, if is_number(text) { `0..${text}` } else { text });
}
