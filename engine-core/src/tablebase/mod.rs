//! Syzygy endgame tables, read through shakmaty-syzygy.

mod files;
mod holes;
mod root;
mod structure;

use std::fmt;
use std::sync::Arc;

use shakmaty::Chess;
use shakmaty_syzygy::{Tablebase, Wdl};

pub use root::RootRanking;

use crate::Position;

/// When the tables are consulted, and how they are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProbeOptions {
    /// The most pieces, kings included, that a probed position may have.
    pub piece_limit: u32,
    /// The least remaining depth at which alpha-beta probes the largest tables.
    pub min_depth: u32,
    /// Whether a win that needs more than fifty moves counts as a draw.
    pub fifty_move_rule: bool,
}

impl Default for ProbeOptions {
    fn default() -> Self {
        Self {
            piece_limit: 7,
            min_depth: 1,
            fifty_move_rule: true,
        }
    }
}

/// The result of best play, for the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// The side to move loses.
    Loss,
    /// Neither side can force a win.
    Draw,
    /// The side to move wins.
    Win,
}

/// A set of tables. Clones share the files.
#[derive(Clone)]
pub struct Tablebases {
    tables: Arc<Tablebase<Chess>>,
    watch: Arc<holes::HoleWatch>,
    file_count: usize,
    largest: u32,
    options: ProbeOptions,
}

impl Tablebases {
    /// Finds the tables in a list of folders, separated by `;` on Windows and `:` elsewhere.
    ///
    /// Also returns a sentence for each folder or file that had to be left out.
    pub fn open(paths: &str, options: ProbeOptions) -> (Self, Vec<String>) {
        let scan = files::Scan::of(paths);
        let tablebases = Self {
            largest: scan.tables.max_pieces() as u32,
            tables: Arc::new(scan.tables),
            watch: scan.watch,
            file_count: scan.names.len(),
            options,
        };
        (tablebases, scan.problems)
    }

    /// A sentence for each file that probes have found damaged since the last call. Such a file
    /// is no longer used.
    pub fn take_problems(&self) -> Vec<String> {
        let given_up = self.watch.take_given_up().into_iter();
        given_up
            .map(|path| files::left_out(&path, files::UNFINISHED))
            .collect()
    }

    /// The same files under other options.
    #[must_use]
    pub fn with_options(&self, options: ProbeOptions) -> Self {
        Self {
            options,
            ..self.clone()
        }
    }

    /// The WDL and DTZ files in use.
    pub fn file_count(&self) -> usize {
        self.file_count
    }

    /// The result of a position just after a capture or pawn move. `None` for any other position,
    /// and where a table is missing or corrupt.
    #[inline]
    pub fn probe(&self, position: &Position) -> Option<Outcome> {
        if position.halfmoves() != 0 || !self.covers(position) {
            return None;
        }
        self.wdl(position).map(|wdl| self.outcome(wdl))
    }

    /// Like `probe`, but spares the largest tables when little depth is left.
    #[inline]
    pub fn probe_at_depth(&self, position: &Position, depth: u32) -> Option<Outcome> {
        let is_largest = position.occupied().count() as u32 == self.piece_limit();
        if is_largest && depth < self.options.min_depth {
            return None;
        }
        self.probe(position)
    }

    #[inline]
    fn piece_limit(&self) -> u32 {
        self.largest.min(self.options.piece_limit)
    }

    #[inline]
    fn covers(&self, position: &Position) -> bool {
        position.occupied().count() as u32 <= self.piece_limit()
            && position.castling_rooks().is_empty()
    }

    fn wdl(&self, position: &Position) -> Option<Wdl> {
        if position.is_insufficient_material() {
            return Some(Wdl::Draw);
        }
        let chess = position.to_chess();
        self.tables.probe_wdl_after_zeroing(&chess).ok()
    }

    fn outcome(&self, wdl: Wdl) -> Outcome {
        match wdl {
            Wdl::Win => Outcome::Win,
            Wdl::Loss => Outcome::Loss,
            Wdl::CursedWin if !self.options.fifty_move_rule => Outcome::Win,
            Wdl::BlessedLoss if !self.options.fifty_move_rule => Outcome::Loss,
            _ => Outcome::Draw,
        }
    }
}

impl fmt::Debug for Tablebases {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tablebases")
            .field("file_count", &self.file_count)
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
mod damage_tests;
#[cfg(test)]
mod tests;
