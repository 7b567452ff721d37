//! What the tree has to say of the root. Alpha-beta's report is its `Iteration`.

use engine_core::Move;
use mcts::{PackedVerdict, Proof};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TreeMove {
    pub(crate) played: Move,
    /// Its place in the order of the priors.
    pub(crate) index: u8,
    pub(crate) prior: f32,
    pub(crate) visits: u64,
    /// Its mean of win minus loss, once it has been visited.
    pub(crate) value: Option<f32>,
    /// What is certain for the side that has to answer it.
    pub(crate) reply_proof: Option<Proof>,
    pub(crate) verdict: PackedVerdict,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct TreeReport {
    /// The moves that are not vetoed, best first.
    pub(crate) open: Vec<TreeMove>,
    /// The best move with verdicts left aside.
    pub(crate) favourite: Option<TreeMove>,
}
