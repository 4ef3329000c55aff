fn is_default(guard) {
    guard.trim();
    guard == "" || guard.to_lower() == "true"
}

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
