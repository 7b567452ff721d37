//! The live line on standard error.

use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

const TERMINAL_INTERVAL: Duration = Duration::from_millis(200);
const LOG_INTERVAL: Duration = Duration::from_secs(20);

/// On a terminal the line is redrawn; in a log a new one is written now and then.
pub struct Progress {
    unit: &'static str,
    done: u64,
    done_before: u64,
    started: Instant,
    shown: Instant,
    on_terminal: bool,
    width: usize,
}

impl Progress {
    pub fn new(unit: &'static str, done: u64) -> Self {
        let (now, on_terminal) = (Instant::now(), std::io::stderr().is_terminal());
        Self {
            unit,
            done,
            done_before: done,
            started: now,
            shown: now,
            on_terminal,
            width: 0,
        }
    }

    pub fn done(&self) -> u64 {
        self.done
    }

    /// Counts one more. `status` gives the expected total, if there is one, and the standing.
    pub fn advance(&mut self, status: impl FnOnce() -> (Option<u64>, String)) {
        self.done += 1;
        if self.shown.elapsed()
            < if self.on_terminal {
                TERMINAL_INTERVAL
            } else {
                LOG_INTERVAL
            }
        {
            return;
        }
        self.shown = Instant::now();
        let (done, unit, (total, standing)) = (self.done, self.unit, status());
        let line = match total {
            Some(total) => {
                let pace = self.started.elapsed().as_secs_f64() / (done - self.done_before) as f64;
                let left = (pace * total.saturating_sub(done) as f64) as u64;
                format!(
                    "{done}/{total} {unit}  {}:{:02}:{:02} left  {standing}",
                    left / 3600,
                    left / 60 % 60,
                    left % 60
                )
            }
            None => format!("{done} {unit}  {standing}"),
        };
        if self.on_terminal {
            self.redraw(&line.chars().take(79).collect::<String>());
        } else {
            self.note(&line);
        }
    }

    /// Writes a line that stays.
    pub fn note(&mut self, text: &str) {
        self.redraw("");
        // A full disk under the log must not end the run.
        let _ = writeln!(std::io::stderr(), "{text}");
    }

    fn redraw(&mut self, line: &str) {
        let width = std::mem::replace(&mut self.width, line.chars().count());
        if width + self.width > 0 {
            let _ = write!(std::io::stderr(), "\r{:width$}\r{line}", "");
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.redraw("");
    }
}
