//! Streaming readers of PGN and EPD, for files as people really save them.
//!
//! Only a failure to read the file, or a size past its limit, ends a stream. A record that makes
//! no sense is an error of its own, which names its line, and the records after it are still read.

mod book;
pub mod epd;
#[cfg(test)]
mod fuzz;
pub mod limits;
mod notation;
pub mod pgn;
pub mod text;
mod unpack;

use std::io;

pub use book::Book;
pub use notation::{needs_chess960, parse_fen, parse_move, write_fen};

/// What is wrong at one line of a file.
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

impl From<RecordError> for io::Error {
    fn from(error: RecordError) -> Self {
        Self::new(io::ErrorKind::InvalidData, error)
    }
}
