//! What a search is given, and what a check answers.

use engine_core::tablebase::Tablebases;
use engine_core::{Game, Move, Value};

use crate::{Contempt, Params, Table};

/// The greatest nominal depth.
pub const MAX_DEPTH: u32 = 240;

/// What searches share.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// The hash table.
    pub table: &'a Table,
    /// The search's constants.
    pub params: &'a Params,
    /// The endgame tables to probe below the root.
    pub tablebases: Option<&'a Tablebases>,
    /// What draws and trades cost one side.
    pub contempt: Contempt,
}

/// A root search to run.
#[derive(Clone, Copy, Debug)]
pub struct RootJob<'a> {
    /// The game, whose current position is the root.
    pub game: &'a Game,
    /// The moves to choose from. With no legal one, nothing is reported.
    pub moves: &'a [Move],
    /// How many of the best moves get an exact score.
    pub multi_pv: usize,
    /// 0 for the main thread.
    pub thread_index: usize,
    /// The last depth to search.
    pub max_depth: u32,
    /// With one line, the main thread also looks for the shortest mate in at most this many moves,
    /// without pruning. The search ends if it finds one.
    pub mate: Option<u32>,
}

/// The result of a check, for the side that moves. Mates count from the position before the move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// The move reached the bar.
    AtLeast(Value),
    /// The move fell short of the bar.
    AtMost(Value),
}
