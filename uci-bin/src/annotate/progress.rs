//! Progress and warnings, on standard error.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use engine_core::formats::pgn;

use super::files;
use super::pipeline::Item;
use crate::wording::{counted, grouped, note};

const TERMINAL_INTERVAL: Duration = Duration::from_millis(200);
const LOG_INTERVAL: Duration = Duration::from_secs(10);

pub struct Progress {
    name: String,
    is_terminal: bool,
    start: Instant,
    last_shown: Instant,
    /// The games in the file, once they have been counted.
    total: Arc<OnceLock<u64>>,
    annotated: u64,
    declined: u64,
    is_in_text: bool,
}

impl Progress {
    pub fn new(input: &Path) -> Self {
        let total = Arc::new(OnceLock::new());
        // A pipe can be read only once. Without a total there is only less to show.
        if !files::is_stdin(input)
            && input.is_file()
            && let Ok(file) = File::open(input)
        {
            let total = total.clone();
            let count = move || total.set(pgn::games(file).map_while(Result::ok).count() as u64);
            let _ = thread::Builder::new().spawn(count);
        }
        Self {
            name: input.display().to_string(),
            is_terminal: io::stderr().is_terminal(),
            start: Instant::now(),
            last_shown: Instant::now(),
            total,
            annotated: 0,
            declined: 0,
            is_in_text: false,
        }
    }

    pub fn tick(&mut self, moves: u64) {
        let interval = if self.is_terminal {
            TERMINAL_INTERVAL
        } else {
            LOG_INTERVAL
        };
        if self.last_shown.elapsed() < interval {
            return;
        }
        self.last_shown = Instant::now();
        let done = self.annotated + self.declined;
        let mut text = match self.total.get() {
            Some(&total) => format!("{} of {}", grouped(done), counted(total, "game", "games")),
            None => counted(done, "game", "games"),
        };
        text += &format!(", {}", counted(moves, "move", "moves"));
        if let Some(total) = self.total.get().filter(|_| done > 0) {
            let left = self
                .start
                .elapsed()
                .mul_f64(total.saturating_sub(done) as f64 / done as f64);
            text += &format!(", about {} left", duration(left));
        }
        let _ = if self.is_terminal {
            write!(io::stderr(), "\r\x1b[K{text}")
        } else {
            writeln!(io::stderr(), "{text}")
        };
    }

    /// Counts an item that is about to be written, and warns of what is amiss with it.
    pub fn report(&mut self, item: &Item) {
        self.erase();
        let was_in_text = std::mem::replace(&mut self.is_in_text, matches!(item, Item::Text(_)));
        match item {
            Item::Text(_) if was_in_text => {}
            Item::Text(line) => self.warn(*line, "text that belongs to no game is left out"),
            Item::Declined(raw, error) => {
                self.declined += 1;
                let number = self.annotated + self.declined;
                let players = raw.tag("White").zip(raw.tag("Black"));
                let players = players
                    .map(|(white, black)| format!(" ({white} - {black})"))
                    .unwrap_or_default();
                self.warn(
                    error.line,
                    format_args!(
                        "{}; game {number}{players} is passed through unchanged",
                        error.cause
                    ),
                );
            }
            Item::Reviewed {
                line,
                game,
                degraded,
                ..
            } => {
                self.annotated += 1;
                game.start
                    .repairs()
                    .iter()
                    .for_each(|repair| self.warn(*line, repair));
                degraded.iter().for_each(|cause| self.warn(*line, cause));
            }
        }
    }

    pub fn finish(self, moves: u64) {
        self.erase();
        let mut text = format!(
            "Annotated {} ({}) in {}",
            counted(self.annotated, "game", "games"),
            counted(moves, "move", "moves"),
            duration(self.start.elapsed())
        );
        if self.declined > 0 {
            text += &format!("; {} passed through unchanged", grouped(self.declined));
        }
        note(text);
    }

    fn warn(&self, line: usize, cause: impl Display) {
        note(format_args!("warning: {}, line {line}: {cause}", self.name));
    }

    fn erase(&self) {
        if self.is_terminal {
            let _ = write!(io::stderr(), "\r\x1b[K");
        }
    }
}

fn duration(time: Duration) -> String {
    match time.as_secs() {
        seconds @ ..120 => format!("{seconds} s"),
        seconds @ ..7200 => format!("{} min", seconds / 60),
        seconds => format!("{} h", seconds / 3600),
    }
}
