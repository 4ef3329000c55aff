// A name is quoted; a description, such as: join after Pack, is not.
fn quoted(node) {
    if node.name == "" { `the ${node.title}` } else { `"${node.title}"` }
}

// The first few of `count` nodes, as in: "A", "B" and 3 more.
fn listed(nodes, count) {
    let words = nodes.map(|node| quoted(node));
    if count > words.len() {
        words.push(`${count - words.len()} more`);
    }
    let last = words.pop() ?? "a part that stands for no node";
    if words.is_empty() { last } else { `${words.join(", ")} and ${last}` }
}

fn named(finding) {
    listed(finding.outgoing("Names").extract(0, 3).map(|edge| edge.target), finding.out_degree("Names"))
}

// The sources of a node's inputs that hold no token. Both lists are oldest first.
fn missing(node, tokens) {
    let sources = [];
    let held = 0;
    let total = tokens.len();
    for flow in node.incoming("Flow") {
        if held < total && tokens[held] == flow {
            held += 1;
        } else if sources.len() < 3 {
            sources.push(flow.source);
        }
    }
    listed(sources, node.in_degree("Flow") - total)
}
