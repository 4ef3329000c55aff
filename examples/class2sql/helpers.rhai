// Between double quotes, any text is a name: keywords too.
fn quoted(name) {
    name.replace("\"", "\"\"");
    `"${name}"`
}

// SQL ignores letter case in names, so `Order` and `order` clash.
fn claim(element, name) {
    let key = name.to_lower();
    if unique(key) != key {
        fail(element, `the schema would have ${name} twice`);
    }
}

fn definition(column) {
    let references = column.outgoing("References").map(|edge| ` REFERENCES ${quoted(edge.target.name)} ("id")`);
    `${quoted(column.name)} ${column.kind}${if column.nullable { "" } else { " NOT NULL" }}${references.join("")}`
}
