// What a picture shows of an element: for a copy its original, and for a pin's link the pin.
fn drawn(element) {
    let original = element.originals()[0];
    if original.is_a("Link") { original.source } else { original }
}

// An empty badge leaves the old one.
fn mark(element, outline, badge) {
    let shown = drawn(element);
    if shown.is_deleted() { return; }
    shown.outline = outline;
    if badge != "" { shown.badge = badge; }
}

fn mark(node, outline, badge, fill) {
    mark(node, outline, badge);
    let shown = drawn(node);
    // What `flatten` makes for a flow across a border is drawn as that flow.
    if !shown.is_edge() { shown.fill = fill; }
}
