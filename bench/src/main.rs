//! Matches, statistics, test suites and speed measurements for the Tribune chess engine.

mod calibration;
mod datagen;
mod distil;
mod engine;
mod files;
mod forecast;
mod gpu_check;
mod input;
mod lab;
mod limit;
mod naps;
mod net_eval;
mod net_speed;
mod nnue_eval;
mod pool;
mod progress;
mod rate;
mod report;
mod spsa;
mod stats;
mod suite;
mod train;
mod tune;

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

/// What a shell reports for a program ended by Ctrl-C.
const INTERRUPTED: u8 = 130;

/// The lab of the Tribune chess engine.
#[derive(Parser)]
#[command(name = "tribune-bench", version)]
enum Command {
    /// Plays sets of Tribune's options against each other; with none, its three modes
    ///
    /// The default limit is --work 20000.
    Ab(lab::contest::Args),
    /// Plays UCI programs against each other
    ///
    /// The default limit is --tc 10+0.1.
    Match(lab::contest::Args),
    /// Tunes constants by SPSA, or sweeps one option
    ///
    /// The default limit is --work 20000.
    Tune(tune::Args),
    /// Runs test positions and puzzles, and measures what the chosen moves lose
    ///
    /// The default limit is --work 20000.
    Suite(suite::Args),
    /// Statistics and ratings from PGN files
    Rate(rate::Args),
    /// Reports on an experiment's folder, and rewrites its PGN and page
    Report(lab::folders::ReportArgs),
    /// Gathers the games of one experiment from several folders
    Merge(lab::folders::MergeArgs),
    /// Makes training data
    #[command(subcommand)]
    Datagen(datagen::Source),
    /// Trains a net
    Train(train::Args),
    /// Makes data and trains both nets from a teacher, in rounds
    Distil(distil::Args),
    /// How well a model of people predicts the moves of rated games
    Forecast(forecast::Args),
    /// A policy/value net's outputs for positions given as JSON lines
    NetEval(net_eval::Args),
    /// A policy/value net's evaluations a second
    NetSpeed(net_speed::Args),
    /// Tries a GPU: outputs, speed, training and a match, in a report to send in
    GpuCheck(gpu_check::Args),
    /// Reads a FEN a line, and writes an NNUE's raw outputs as CSV
    NnueEval(nnue_eval::Args),
    #[command(hide = true)]
    Serve,
}

fn run(command: Command) -> Result<()> {
    match command {
        Command::Ab(args) => lab::contest::run_ab(args),
        Command::Match(args) => lab::contest::run_match(args),
        Command::Tune(args) => tune::run(args),
        Command::Suite(args) => suite::run(args),
        Command::Rate(args) => rate::run(args),
        Command::Report(args) => lab::folders::report(args),
        Command::Merge(args) => lab::folders::merge(args),
        Command::Datagen(source) => resumable(|| datagen::run(source)),
        Command::Train(args) => {
            train::prepare_process(args.threads);
            resumable(|| train::run(&args))
        }
        Command::Distil(args) => {
            train::prepare_process(args.threads);
            resumable(|| distil::run(&args))
        }
        Command::Forecast(args) => forecast::run(&args),
        Command::NetEval(args) => net_eval::run(args),
        Command::NetSpeed(args) => net_speed::run(args),
        Command::GpuCheck(args) => gpu_check::run(&args),
        Command::NnueEval(args) => nnue_eval::run(args),
        Command::Serve => engine::serve::run(),
    }
}

fn resumable(work: impl FnOnce() -> Result<()>) -> Result<()> {
    pool::stop_on_ctrl_c()?;
    work().map_err(|error| match error.is::<pool::Interrupted>() {
        true => error.context(pool::RESUMES),
        false => error,
    })
}

fn main() -> ExitCode {
    let Err(error) = run(Command::parse()) else {
        return ExitCode::SUCCESS;
    };
    let _ = writeln!(std::io::stderr(), "error: {error:#}");
    if error.is::<pool::Interrupted>() {
        ExitCode::from(INTERRUPTED)
    } else {
        ExitCode::FAILURE
    }
}
