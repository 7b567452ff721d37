//! The Tribune UCI chess engine.

mod analyse;
mod annotate;
mod bench;
mod cli;
mod effort;
mod genfens;
mod manual;
mod nets;
mod openbench;
mod output;
mod pictures;
mod prepare;
mod rows;
mod uci;
mod wording;

use std::process::ExitCode;

use cli::{Action, Invocation};

fn main() -> ExitCode {
    match cli::parse().map_err(Box::from).and_then(run) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            wording::note(format_args!("error: {error}"));
            ExitCode::FAILURE
        }
    }
}

fn run(invocation: Invocation) -> Result<(), Box<dyn std::error::Error>> {
    let Invocation {
        action,
        settings,
        show_tunables,
    } = invocation;
    match action {
        Action::Analyse(args) => analyse::run(&args, settings).map_err(with_causes),
        Action::Annotate(args) => annotate::run(&args, settings).map_err(with_causes),
        Action::Bench => bench::run(settings),
        Action::Nets(command) => nets::run(&command, &settings).map_err(with_causes),
        Action::OptionReference => {
            output::line(&manual::option_table());
            Ok(())
        }
        Action::Prepare(args) => prepare::run(&args, settings).map_err(with_causes),
        Action::Spsa => {
            output::line(&openbench::spsa_list());
            Ok(())
        }
        Action::Uci { script } => uci::serve(settings, show_tunables, script),
    }
}

fn with_causes(error: anyhow::Error) -> Box<dyn std::error::Error> {
    format!("{error:#}").into()
}
