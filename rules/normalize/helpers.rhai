// For each name of a parameter set, what `make` makes for it.
fn by_set(pins, make) {
    let made = #{};
    for pin in pins {
        for name in pin.sets {
            if `${name}` !in made {
                made[`${name}`] = make.call();
            }
        }
    }
    made
}

// Lets a called activity start with the set of parameters that the call has taken, if each set of pins has one.
fn start_the_same_set(action, pins, joins) {
    let starts = action.incoming("In").map(|link| link.source).filter(|node| node.is_a("SetStart"));
    let names = joins.keys();
    let matching = [];
    for name in names {
        let own = pins.filter(|pin| pin.sets.some(|other| `${other}` == name));
        matching.push(starts.find(|start| own.all(|pin| pin.parameter != "" && pin.parameter in start.parameters)));
    }
    if matching.some(|start| start == ()) {
        return;
    }
    for start in starts {
        let taken = beside(action, "Store");
        connect(taken, start);
        for (name, at) in names {
            if matching[at] == start {
                connect(joins[name], taken);
            }
        }
    }
}
