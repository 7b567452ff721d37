//! The Tribune UCI chess engine.

mod bench;
mod cli;
mod manual;
mod output;
mod uci;

use std::process::ExitCode;

use cli::{Action, Invocation};

fn main() -> ExitCode {
    match cli::parse().and_then(run) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(invocation: Invocation) -> Result<(), hybrid::Error> {
    let Invocation {
        action,
        options,
        show_tunables,
    } = invocation;
    match action {
        Action::Bench => bench::run(&options),
        Action::OptionReference => {
            output::line(&manual::option_table());
            Ok(())
        }
        Action::Uci { script } => uci::serve(&options, show_tunables, script),
    }
}
