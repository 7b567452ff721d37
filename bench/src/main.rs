//! Matches, statistics, test suites and speed measurements for the Tribune chess engine.

mod net_eval;
mod net_speed;
mod nnue_eval;
mod rate;

use anyhow::Result;
use clap::Parser;

/// The lab of the Tribune chess engine.
#[derive(Parser)]
#[command(name = "tribune-bench", version)]
enum Command {
    /// Reads a FEN a line, and writes an NNUE's raw outputs as CSV
    NnueEval(nnue_eval::Args),
    /// Statistics and ratings from PGN files
    Rate(rate::Args),
    /// A policy/value net's outputs for positions given as JSON lines
    NetEval(net_eval::Args),
    /// A policy/value net's evaluations a second
    NetSpeed(net_speed::Args),
}

fn main() -> Result<()> {
    match Command::parse() {
        Command::NnueEval(args) => nnue_eval::run(args),
        Command::Rate(args) => rate::run(args),
        Command::NetEval(args) => net_eval::run(args),
        Command::NetSpeed(args) => net_speed::run(args),
    }
}
