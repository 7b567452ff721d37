//! `Debug Log File`: a record of both sides of the conversation.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::time::Instant;

use engine_core::output::{self, Kind};
use parking_lot::Mutex;

pub const OPTION: &str = "Debug Log File";

/// A log of this engine's, or of another that marks its lines in the same way.
const UCI_LOG: Kind = Kind {
    name: "a log",
    recognises: |file| {
        let head = output::head(file)?;
        let is_marked = [">> ", "<< "].iter().any(|mark| head.contains(mark));
        Ok(head.starts_with("# tribune") || is_marked && is_plain(&head))
    },
};
/// A file that is named like a log may start with the user's own words.
const NOTES: Kind = Kind {
    name: "a log",
    recognises: |file| Ok(is_plain(&output::head(file)?)),
};

/// Not a net, a page, JSON or PGN with tags.
fn is_plain(head: &str) -> bool {
    output::is_text(head) && !head.starts_with(['[', '{']) && !head.contains("</")
}

static LOG: Mutex<Option<(File, Instant)>> = Mutex::new(None);

/// Logs to the end of this file from now on, or with an empty path to none.
pub fn open(path: &str) -> Result<(), String> {
    let append = || -> io::Result<_> {
        let file = Path::new(path).canonicalize().unwrap_or_default();
        let is_named_so = file.extension().is_none_or(|ending| ending == "log");
        output::ensure_kind(&file, if is_named_so { NOTES } else { UCI_LOG })?;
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
