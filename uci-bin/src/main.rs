//! The Tribune UCI chess engine.

fn main() {}
