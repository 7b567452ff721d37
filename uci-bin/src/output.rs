//! Standard output, which only the protocol may use.

use std::fmt::Display;
use std::io::{self, Write};

use crate::uci::log;

/// Words that match runners look for anywhere in an `info` line.
const RESERVED_WORDS: [&str; 3] = ["time", "score", "pv"];

/// Writes whole lines at once. With nobody left to read them, the process ends.
pub fn line(text: &str) {
    if write_line(text).is_err() {
        std::process::exit(0);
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
    info_string(format_args!("ERROR {cause}"));
}
