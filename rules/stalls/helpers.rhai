// `fix` has no repairs for this reading.
fn try_fix(mark) {
    ""
}
