//! `Debug Log File`: a record of both sides of the conversation.

use std::fs::File;
use std::io::{self, Write};
use std::time::Instant;

use parking_lot::Mutex;

pub const OPTION: &str = "Debug Log File";

static LOG: Mutex<Option<(File, Instant)>> = Mutex::new(None);

/// Logs to the end of this file from now on, or with an empty path to none.
pub fn open(path: &str) -> Result<(), String> {
    let append = || -> io::Result<_> {
        let mut file = File::options().create(true).append(true).open(path)?;
        writeln!(file, "# Tribune {}", env!("CARGO_PKG_VERSION"))?;
        Ok((file, Instant::now()))
    };
    let log = (!path.is_empty()).then(append).transpose();
    *LOG.lock() = log.map_err(|error| format!("{OPTION} {path} cannot be written: {error}"))?;
    Ok(())
}

/// Records each line of `text` after its time and `direction`. A log that fails is closed.
pub fn record(direction: &str, text: &str) -> Result<(), String> {
    let mut log = LOG.lock();
    let Some((file, opened)) = log.as_mut() else {
        return Ok(());
    };
    let seconds = opened.elapsed().as_secs_f64();
    let lines = text
        .lines()
        .map(|line| format!("{seconds:.3} {direction} {line}\n"));
    file.write_all(lines.collect::<String>().as_bytes())
        .map_err(|error| {
            *log = None;
            format!("{OPTION} is closed: {error}")
        })
}
