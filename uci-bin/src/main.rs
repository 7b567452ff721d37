//! The Tribune UCI chess engine.

mod bench;
mod cli;
mod genfens;
mod manual;
mod openbench;
mod output;
mod uci;

use std::process::ExitCode;

use cli::{Action, Invocation};

fn main() -> ExitCode {
    match cli::parse().map_err(Box::from).and_then(run) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(invocation: Invocation) -> Result<(), Box<dyn std::error::Error>> {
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
        Action::Spsa => {
            output::line(&openbench::spsa_list());
            Ok(())
        }
        Action::Uci { script } => uci::serve(&options, show_tunables, script),
    }
}
