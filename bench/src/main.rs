//! Matches, statistics, test suites and speed measurements for the Tribune chess engine.

mod rate;

use anyhow::Result;
use clap::Parser;

/// The lab of the Tribune chess engine.
#[derive(Parser)]
#[command(name = "tribune-bench", version)]
enum Command {
    /// Statistics and ratings from PGN files
    Rate(rate::Args),
}

fn main() -> Result<()> {
    match Command::parse() {
        Command::Rate(args) => rate::run(args),
    }
}
