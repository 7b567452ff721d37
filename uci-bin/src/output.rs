//! Standard output, which only the protocol may use.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::OnceLock;

use crate::uci::log;

/// Words that match runners look for anywhere in an `info` line.
const RESERVED_WORDS: [&str; 3] = ["time", "score", "pv"];

static FIRST_ERROR: OnceLock<String> = OnceLock::new();

/// Writes whole lines at once. With nobody left to read them, the process ends.
pub fn line(text: &str) {
    match write_line(text) {
        Ok(()) => {}
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => std::process::exit(0),
        Err(cause) => {
            let _ = writeln!(io::stderr(), "error: cannot write the output: {cause}");
            std::process::exit(1);
        }
    }
    log::record("<<", text).unwrap_or_else(error);
}

/// Writes a command's result. That nobody wants to read it is no error.
pub fn result(text: &str) -> io::Result<()> {
    match write_line(text) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

fn write_line(text: &str) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(format!("{text}\n").as_bytes())?;
    stdout.flush()
}

/// Writes free text, which may quote the user, so that no client takes it for anything else.
pub fn info_string(text: impl Display) {
    let text = text.to_string().replace(char::is_control, " ");
    let quoted = text.split(' ').map(|word| {
        if RESERVED_WORDS.contains(&word) {
            format!("'{word}'")
        } else {
            word.to_owned()
        }
    });
    line(&format!(
        "info string {}",
        quoted.collect::<Vec<String>>().join(" ")
    ));
}

pub fn error(cause: impl Display) {
    FIRST_ERROR.get_or_init(|| cause.to_string());
    info_string(format_args!("ERROR {cause}"));
}

/// The cause of the first error that any thread has printed.
pub fn first_error() -> Option<String> {
    FIRST_ERROR.get().cloned()
}
