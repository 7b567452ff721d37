//! Streaming readers of PGN and EPD, for files as people really save them.
//!
//! Only a failure to read the file ends a stream. A record that makes no sense is an error of
//! its own, which names its line, and the records after it are still read.

mod book;
pub mod epd;
#[cfg(test)]
mod fuzz;
mod notation;
pub mod pgn;
pub mod text;

pub use book::Book;
pub use notation::{needs_chess960, parse_fen, parse_move, write_fen};

/// Why one game or position of a file could not be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct RecordError {
    /// The line of the file, from 1.
    pub line: usize,
    /// What is wrong there.
    pub cause: String,
}

impl RecordError {
    /// An error at a line.
    pub fn new(line: usize, cause: impl ToString) -> Self {
        Self {
            line,
            cause: cause.to_string(),
        }
    }
}
