//! The live line on standard error.

use std::io::Write;
use std::time::{Duration, Instant};

use indicatif::{FormattedDuration, ProgressBar, ProgressFinish, ProgressStyle};

const TERMINAL_INTERVAL: Duration = Duration::from_millis(200);
const LOG_INTERVAL: Duration = Duration::from_secs(20);

/// On a terminal a bar is redrawn; in a log a line is written now and then.
pub struct Progress {
    bar: ProgressBar,
    unit: &'static str,
    done_before: u64,
    shown: Instant,
}

impl Progress {
    pub fn new(unit: &'static str, done: u64) -> Self {
        let style = ProgressStyle::with_template("{bar:10} {wide_msg}").expect("it is well formed");
        Self {
            bar: ProgressBar::no_length()
                .with_style(style)
                .with_position(done)
                .with_finish(ProgressFinish::AndClear),
            unit,
            done_before: done,
            shown: Instant::now(),
        }
    }

    pub fn done(&self) -> u64 {
        self.bar.position()
    }

    /// Counts one more. `status` gives the expected total, if there is one, and the standing.
    pub fn advance(&mut self, status: impl FnOnce() -> (Option<u64>, String)) {
        self.bar.inc(1);
        let is_log = self.bar.is_hidden();
        if self.shown.elapsed()
            < if is_log {
                LOG_INTERVAL
            } else {
                TERMINAL_INTERVAL
            }
        {
            return;
        }
        self.shown = Instant::now();
        let (done, unit, (total, standing)) = (self.done(), self.unit, status());
        let line = match total {
            Some(total) => {
                self.bar.set_length(total);
                // The bar's own estimate forgets in seconds, and a game may take minutes.
                let pace = self.bar.elapsed().as_secs_f64() / (done - self.done_before) as f64;
                let left = Duration::from_secs((pace * total.saturating_sub(done) as f64) as u64);
                format!(
                    "{done}/{total} {unit}  {} left  {standing}",
                    FormattedDuration(left)
                )
            }
            None => {
                self.bar.unset_length();
                format!("{done} {unit}  {standing}")
            }
        };
        if is_log {
            self.note(&line);
        } else {
            self.bar.set_message(line);
        }
    }

    /// Writes a line that stays.
    pub fn note(&mut self, text: &str) {
        // A full disk under the log must not end the run.
        let _ = self.bar.suspend(|| writeln!(std::io::stderr(), "{text}"));
    }
}
