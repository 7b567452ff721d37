//! What both searches say of one move.

use engine_core::value::{self, Value};
use engine_core::{Game, Move, Score, Wdl};
use serde::{Deserialize, Serialize};

use super::notation::{Variation, san};
use super::wire;
use crate::{RootMove, Verdict};

/// A move from the analysed position. Scores and chances are for the side that plays it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Candidate {
    /// The move in UCI notation.
    pub uci: String,
    /// The move in SAN.
    pub san: String,
    /// The policy's probability. `None` with no tree.
    pub prior: Option<f32>,
    /// Playouts through it.
    pub visits: u64,
    /// The tree's mean outcome, once it has been visited.
    #[serde(with = "wire")]
    pub wdl: Option<Wdl>,
    /// What became of it.
    pub standing: Standing,
    /// Its deepest check during the search.
    pub check: Option<Check>,
    /// Its exact alpha-beta score, if it was among the moves examined after the search.
    pub examination: Option<Examination>,
    /// For a vetoed or refuted move, the opponent's answer and what follows.
    pub refutation: Option<Variation>,
}

/// What became of a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Standing {
    /// It is the move to play.
    Chosen,
    /// Alpha-beta has looked at it and has nothing against it.
    Open,
    /// Alpha-beta has not looked at it.
    Unchecked,
    /// A check during the search put it more than the margin below the root score.
    Vetoed,
    /// The search did not veto it, but its examination puts it more than the margin below the best.
    Refuted,
}

/// The bounds that zero-window searches have put on a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Check {
    /// Their depth, counting the move itself.
    pub depth: u32,
    /// The move scores at least this.
    #[serde(with = "wire")]
    pub at_least: Option<Score>,
    /// The move scores at most this.
    #[serde(with = "wire")]
    pub at_most: Option<Score>,
}

/// A full-window search of one move, beside alpha-beta's best at the same depth.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Examination {
    /// Its depth, counting the move itself.
    pub depth: u32,
    /// The move's score.
    #[serde(with = "wire")]
    pub score: Score,
    /// Centipawns below the best move examined. `None` if they differ and either has a mate or a
    /// tablebase result.
    pub loss_cp: Option<u32>,
    /// Best play, starting with the move.
    pub line: Variation,
}

impl From<Verdict> for Check {
    fn from(verdict: Verdict) -> Self {
        Self {
            depth: verdict.depth,
            at_least: verdict.at_least,
            at_most: verdict.at_most,
        }
    }
}

impl Check {
    pub(super) fn stored(verdict: mcts::Verdict) -> Option<Self> {
        let score = |bound: i16, absent| (bound != absent).then(|| Score::from_value(bound.into()));
        (verdict.depth > 0).then(|| Self {
            depth: verdict.depth.into(),
            at_least: score(verdict.lower, mcts::Verdict::NONE.lower),
            at_most: score(verdict.upper, mcts::Verdict::NONE.upper),
        })
    }
}

impl Candidate {
    /// A move that the tree knows nothing of.
    pub(super) fn bare(game: &Game, played: Move) -> Self {
        Self {
            uci: played.to_uci(game.variant()),
            san: san(game.position(), played),
            prior: None,
            visits: 0,
            wdl: None,
            standing: Standing::Unchecked,
            check: None,
            examination: None,
            refutation: None,
        }
    }

    pub(super) fn from_tree(game: &Game, root_move: &RootMove) -> Self {
        let line = [&[root_move.played], root_move.refutation.as_slice()].concat();
        Self {
            prior: Some(root_move.prior),
            visits: root_move.visits,
            wdl: root_move.wdl,
            standing: match root_move.verdict {
                Some(verdict) if verdict.vetoed => Standing::Vetoed,
                Some(_) => Standing::Open,
                None => Standing::Unchecked,
            },
            check: root_move.verdict.map(Check::from),
            refutation: Variation::reply(game, &line),
            ..Self::bare(game, root_move.played)
        }
    }

    /// Takes in the move's examination. `line` is that examination's.
    pub(super) fn record(
        &mut self,
        game: &Game,
        found: Examination,
        line: &[Move],
        margin_cp: i32,
    ) {
        let fails = found.fails(margin_cp);
        self.standing = match self.standing {
            Standing::Open | Standing::Unchecked if fails => Standing::Refuted,
            Standing::Unchecked => Standing::Open,
            settled => settled,
        };
        self.refutation = Variation::reply(game, line).filter(|_| fails);
        self.examination = Some(found);
    }
}

impl Examination {
    /// `best` is the value of the best move examined.
    pub(super) fn new(game: &Game, line: &alphabeta::Line, depth: u32, best: Value) -> Self {
        let is_measurable =
            line.value == best || ![best, line.value].into_iter().any(value::is_decisive);
        let centipawns = |value: Value| value / value::UNITS_PER_CENTIPAWN;
        Self {
            depth,
            score: Score::from_value(line.value),
            loss_cp: is_measurable.then(|| centipawns(best).abs_diff(centipawns(line.value))),
            line: Variation::from_game(game, &line.moves),
        }
    }

    /// Whether the move is more than the margin below the best. A slower win is a win all the same.
    pub(super) fn fails(&self, margin_cp: i32) -> bool {
        let is_won = super::expected_score(self.score) == 1.0;
        self.loss_cp.map_or(!is_won, |loss| loss > margin_cp as u32)
    }
}
