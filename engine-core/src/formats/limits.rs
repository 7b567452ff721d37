//! How much the readers take. Each limit is far above real files, and bounds memory and time.

use std::{fmt, io};

use super::RecordError;

const REFUSAL: &str = "past the limit of";

/// The most that an input may have of something. It displays as the refusal of one with more.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    /// The greatest count allowed.
    pub most: usize,
    unit: &'static str,
}

/// Some programs write a whole game on one line.
pub const LINE_BYTES: Limit = Limit::new(8 << 20, "bytes in a line");
/// An EPD record or a row of CSV.
pub const RECORD_BYTES: Limit = Limit::new(1 << 20, "bytes in a record");
/// A repertoire may be one game.
pub const GAME_BYTES: Limit = Limit::new(8 << 20, "bytes in a game");
/// The main line, or one variation. The 75-move rule ends every game before this.
pub const LINE_PLIES: Limit = Limit::new(20_000, "plies in a row");
/// All of a game's lines together.
pub const GAME_TOKENS: Limit =
    Limit::new(1_000_000, "moves, numbers, signs and comments in a game");
/// Variations are parsed by recursion.
pub const NESTING: Limit = Limit::new(200, "levels of nested variations");
/// Text with more is no game.
pub const GAME_FLAWS: Limit = Limit::new(1_000, "unreadable parts in a game");
/// Each takes 16 bytes of memory.
pub const BOOK_OPENINGS: Limit = Limit::new(20_000_000, "openings in a book");

impl Limit {
    /// `unit` says what is counted, and in what.
    pub const fn new(most: usize, unit: &'static str) -> Self {
        Self { most, unit }
    }

    /// Ends the reading of a file if `count`, reached at a line, is past the limit.
    pub fn enforce(self, count: usize, line: usize) -> io::Result<()> {
        if count > self.most {
            return Err(RecordError::new(line, self).into());
        }
        Ok(())
    }
}

/// Whether a record was refused for its size.
pub fn is_refusal(error: &RecordError) -> bool {
    error.cause.starts_with(REFUSAL)
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{REFUSAL} {} {}", self.most, self.unit)
    }
}
