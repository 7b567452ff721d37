//! The options that shape what a front end reads and prints.

use engine_core::Variant;

/// The values of the options that are for a front end. No search reads them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Protocol {
    /// `UCI_Chess960`.
    pub is_chess960: bool,
    /// `UCI_ShowWDL`.
    pub shows_wdl: bool,
    /// `UCI_ShowRefutations`.
    pub shows_refutations: bool,
    /// `VerboseMoveStats`.
    pub shows_move_stats: bool,
    /// `Debug Log File`, or empty for none.
    pub log_file: String,
}

impl Protocol {
    /// How castling is read and written.
    pub fn variant(&self) -> Variant {
        match self.is_chess960 {
            true => Variant::Chess960,
            false => Variant::Standard,
        }
    }
}
