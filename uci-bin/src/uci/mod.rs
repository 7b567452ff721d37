//! The Universal Chess Interface.
//!
//! One thread reads lines, one runs each search, and the main one takes both as events. So no
//! search can keep `stop`, `isready` or `quit` from being heard.

mod command;
mod declared;
mod engine;
mod go;
mod info;
mod input;
mod inspect;
pub mod log;
mod move_stats;
mod options;
mod session;
#[cfg(test)]
mod tests;

use std::{io, thread};

use crossbeam_channel::{Receiver, bounded, select};
use hybrid::Settings;

use self::command::Command;
use self::declared::Declared;
use self::engine::Engine;
use self::input::Line;
use self::session::Session;
use crate::nets::defaults;
use crate::openbench;

/// Serves standard input, or else runs each command of `script` to its end.
pub fn serve(
    settings: Settings,
    show_tunables: bool,
    script: Vec<String>,
) -> Result<(), Box<dyn std::error::Error>> {
    log::open(&settings.protocol().log_file)?;
    let declared = Declared::new(settings.clone(), show_tunables);
    let load = |takes_defaults: bool| {
        let mut builder = openbench::searcher_builder()?.settings(settings);
        if takes_defaults {
            builder = defaults::offer(builder);
        }
        builder.build().map_err(|error| error.to_string())
    };
    if script.is_empty() {
        let lines = input::read_lines()?;
        let (searcher, first) = greet_while(|| load(true), &lines, || declared.identify())?;
        Session::new(Engine::new(searcher?, declared)).serve(first, &lines);
    } else {
        let commands = script.iter().filter_map(|line| Command::parse(line));
        let checked = commands.map(|command| match command {
            Command::Invalid(cause) => Err(cause),
            valid => Ok(valid),
        });
        let script: Vec<Command> = checked.collect::<Result<_, _>>()?;
        // These have searchers of their own, on the embedded nets.
        let is_tool = |command: &Command| {
            matches!(
                command,
                Command::Bench | Command::Genfens(_) | Command::Quit
            )
        };
        let searcher = load(!script.iter().all(is_tool))?;
        Session::new(Engine::new(searcher, declared)).run_script(script)?;
    }
    Ok(())
}

/// Answers `uci` while `load` runs, since clients wait only seconds for `uciok`. Returns what was
/// loaded, and the first other command if one came meanwhile.
fn greet_while<T: Send>(
    load: impl FnOnce() -> T + Send,
    lines: &Receiver<Line>,
    mut identify: impl FnMut(),
) -> io::Result<(T, Option<Command>)> {
    thread::scope(|scope| {
        let (is_loading, loaded) = bounded::<()>(0);
        let loader = thread::Builder::new()
            .name("load".to_owned())
            .spawn_scoped(scope, move || {
                let _until_done = is_loading;
                load()
            })?;
        let first = loop {
            select! {
                recv(loaded) -> _ => break None,
                recv(lines) -> line => match line.map(Line::hear) {
                    Ok(Command::Uci) => identify(),
                    Ok(Command::Ignored) => {}
                    other => break other.ok(),
                },
            }
        };
        let result = loader
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        Ok((result, first))
    })
}
