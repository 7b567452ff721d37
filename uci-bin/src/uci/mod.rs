//! The Universal Chess Interface.
//!
//! One thread reads lines, one runs each search, and the main one takes both as events. So no
//! search can keep `stop`, `isready` or `quit` from being heard.

mod command;
mod engine;
mod go;
mod info;
mod input;
mod session;

use hybrid::Settings;

use self::command::Command;
use self::engine::Engine;
use self::session::Session;
use crate::{cli, openbench};

/// Serves standard input, or else runs each command of `script` to its end.
pub fn serve(
    options: &[(&'static str, String)],
    show_tunables: bool,
    script: Vec<String>,
) -> Result<(), Box<dyn std::error::Error>> {
    let searcher = openbench::searcher_builder()?
        .settings(cli::apply(Settings::default(), options)?)
        .build()?;
    let session = Session::new(Engine::new(searcher, show_tunables));
    if script.is_empty() {
        session.serve(&input::read_commands()?);
    } else {
        let commands = script.iter().filter_map(|line| Command::parse(line));
        let checked = commands.map(|command| match command {
            Command::Invalid(cause) => Err(cause),
            valid => Ok(valid),
        });
        session.run_script(checked.collect::<Result<_, _>>()?);
    }
    Ok(())
}
