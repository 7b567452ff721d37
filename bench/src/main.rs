//! Matches, statistics, test suites and speed measurements for the Tribune chess engine.

fn main() {}
