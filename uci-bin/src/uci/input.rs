//! Standard input as commands.

use std::io::{self, BufRead, Read};
use std::thread;

use crossbeam_channel::{Receiver, bounded};
use engine_core::formats::text::likely_encoding;

use super::command::Command;
use super::log;
use crate::output;

/// The longest possible game takes about a tenth of this.
const MAX_LINE_BYTES: usize = 1 << 20;

pub struct Line {
    text: String,
    is_cut: bool,
}

impl Line {
    /// Logs the line and parses it.
    pub fn hear(self) -> Command {
        log::record(">>", &self.text).unwrap_or_else(output::error);
        let command = Command::parse(&self.text).unwrap_or(Command::Ignored);
        if !self.is_cut {
            return command;
        }
        let cause = format!("a line is longer than {MAX_LINE_BYTES} bytes");
        match command {
            Command::Position(_) => Command::Position(Err(cause)),
            _ => Command::Invalid(cause),
        }
    }
}

/// The channel closes at the end of the input.
pub fn read_lines() -> io::Result<Receiver<Line>> {
    let (sender, receiver) = bounded(64);
    thread::Builder::new()
        .name("input".to_owned())
        .spawn(move || {
            let mut stdin = io::stdin().lock();
            while let Ok(Some(line)) = next_line(&mut stdin)
                && sender.send(line).is_ok()
            {}
        })?;
    Ok(receiver)
}

/// `None` at the end of the input.
pub fn next_line(input: &mut impl BufRead) -> io::Result<Option<Line>> {
    let mut bytes = Vec::new();
    let mut allowed = input.by_ref().take(MAX_LINE_BYTES as u64);
    if allowed.read_until(b'\n', &mut bytes)? == 0 {
        return Ok(None);
    }
    let is_cut = bytes.len() == MAX_LINE_BYTES && !bytes.ends_with(b"\n");
    if is_cut {
        input.skip_until(b'\n')?;
    }
    // Older Windows GUIs send paths in their code page.
    let (text, ..) = likely_encoding(&bytes).decode(bytes.trim_ascii_end());
    let text = text.into_owned();
    Ok(Some(Line { text, is_cut }))
}
