//! The review of a game.

use std::fmt;

use engine_core::Score;
use serde::{Deserialize, Serialize};

use super::Variation;
use super::wire::{self, ScoreForm, Wire};

/// The centipawns over which the odds change by a factor of e. People convert an advantage far
/// less surely than the engine's own chances assume.
const SPREAD: f32 = 270.0;

/// What a human player can expect from a position with this score: 1 for a win, a half for a draw.
pub fn expected_score(score: Score) -> f32 {
    match score.to_form() {
        ScoreForm::Cp(centipawns) => 1.0 / (1.0 + (-centipawns as f32 / SPREAD).exp()),
        ScoreForm::Mate(moves) => f32::from(moves > 0),
    }
}

/// The score that is expected to give `expected`, which is between 0 and 1.
pub(super) fn centipawns_expecting(expected: f32) -> i32 {
    (SPREAD * (expected / (1.0 - expected)).ln()) as i32
}

/// A judgement of each move of a game. Scores are from White's view.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Review {
    /// The moves, in the order of play.
    pub moves: Vec<MoveReview>,
    /// What failed, if anything did.
    pub degraded: Option<String>,
}

/// One move of a game. Scores are from White's view.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MoveReview {
    /// The position before the move.
    pub fen: String,
    /// The move in UCI notation.
    pub uci: String,
    /// The move in SAN.
    pub san: String,
    /// The depth that the position before it was searched to.
    pub depth: u32,
    /// The score before the move.
    #[serde(with = "wire")]
    pub score_before: Score,
    /// The score after it. A mate in 0 means that the move mates.
    #[serde(with = "wire")]
    pub score_after: Score,
    /// White's [`expected_score`] after it.
    pub expected_after: f32,
    /// The expected score that its player lost by it. 0 for the engine's own choice.
    pub loss: f32,
    /// What that loss amounts to.
    pub mark: Option<Mark>,
    /// The engine's line from the position before the move.
    pub best: Variation,
    /// For a marked move, the opponent's answer and what follows.
    pub refutation: Option<Variation>,
    /// The traps in the position before the move, which may include the move itself.
    pub traps: Vec<Trap>,
}

/// How bad a move is, by the expected score that it loses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Mark {
    /// 0.05 or more.
    Inaccuracy,
    /// 0.10 or more.
    Mistake,
    /// 0.15 or more.
    Blunder,
}

/// A move that the policy likes and alpha-beta shows to be a mistake or worse.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trap {
    /// The move, then its refutation.
    pub line: Variation,
    /// The policy's probability of the move.
    pub prior: f32,
    /// The move's score, from White's view.
    #[serde(with = "wire")]
    pub score: Score,
    /// The expected score that it would lose.
    pub loss: f32,
}

impl Mark {
    pub(super) const fn least_loss(self) -> f32 {
        match self {
            Self::Inaccuracy => 0.05,
            Self::Mistake => 0.10,
            Self::Blunder => 0.15,
        }
    }

    pub(super) fn for_loss(loss: f32) -> Option<Self> {
        let worst_first = [Self::Blunder, Self::Mistake, Self::Inaccuracy];
        worst_first
            .into_iter()
            .find(|mark| loss >= mark.least_loss())
    }

    /// Its sign after a move: `?!`, `?` or `??`.
    pub fn sign(self) -> &'static str {
        ["?!", "?", "??"][self as usize]
    }

    /// Its numeric annotation glyph in PGN.
    pub fn nag(self) -> u8 {
        [6, 2, 4][self as usize]
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["Inaccuracy", "Mistake", "Blunder"][*self as usize])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pawn_matters_in_a_level_game_and_not_in_a_won_one() {
        let mark = |before, after| {
            let [before, after] = [before, after].map(Score::Centipawns).map(expected_score);
            Mark::for_loss(before - after)
        };
        assert_eq!(mark(20, 0), None);
        assert_eq!(mark(30, -30), Some(Mark::Inaccuracy));
        assert_eq!(mark(30, -100), Some(Mark::Mistake));
        assert_eq!(mark(0, -300), Some(Mark::Blunder));
        assert_eq!(mark(900, 800), None);
    }
}
