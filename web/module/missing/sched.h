// Hides WASI's own, which declares processor sets that its library does not implement.
