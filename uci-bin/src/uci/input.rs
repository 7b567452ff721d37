//! Standard input as commands.

use std::io::{self, BufRead, Read};
use std::thread;

use crossbeam_channel::{Receiver, bounded};

use super::command::Command;

/// The longest possible game takes about a tenth of this.
const MAX_LINE_BYTES: usize = 1 << 20;

/// The channel closes at the end of the input.
pub fn read_commands() -> io::Result<Receiver<Command>> {
    let (sender, receiver) = bounded(1024);
    thread::Builder::new()
        .name("input".to_owned())
        .spawn(move || {
            let mut stdin = io::stdin().lock();
            while let Ok(Some(command)) = next_command(&mut stdin)
                && sender.send(command).is_ok()
            {}
        })?;
    Ok(receiver)
}

/// Reads bytes, since GUIs send paths in any encoding. `None` at the end of the input.
fn next_command(input: &mut impl BufRead) -> io::Result<Option<Command>> {
    loop {
        let mut bytes = Vec::new();
        if input
            .by_ref()
            .take(MAX_LINE_BYTES as u64)
            .read_until(b'\n', &mut bytes)?
            == 0
        {
            return Ok(None);
        }
        let is_cut = bytes.len() == MAX_LINE_BYTES && !bytes.ends_with(b"\n");
        let text = String::from_utf8_lossy(&bytes);
        let command = Command::parse(
            text.trim_start_matches('\u{feff}')
                .trim_end_matches(['\r', '\n']),
        );
        if is_cut {
            input.skip_until(b'\n')?;
            let cause = format!("a line is longer than {MAX_LINE_BYTES} bytes");
            let is_position = matches!(command, Some(Command::Position(_)));
            return Ok(Some(if is_position {
                Command::Position(Err(cause))
            } else {
                Command::Invalid(cause)
            }));
        }
        if command.is_some() {
            return Ok(command);
        }
    }
}
