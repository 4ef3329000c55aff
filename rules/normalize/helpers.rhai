fn is_default(guard) {
    guard.trim();
    guard == "" || guard.to_lower() == "true"
}
