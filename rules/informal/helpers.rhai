// One that the modeller drew, and that carries no data.
fn is_control(flow) {
    !flow.is_a("ObjectFlow") && flow.watched
}
