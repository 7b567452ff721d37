//! The review of a game.

use std::fmt;

use engine_core::formats::write_fen;
use engine_core::{Color, Game, Limits, Move, Score, Value, Variant};
use serde::{Deserialize, Serialize};

use super::bar::Bar;
use super::notation::{negated, read, san};
use super::reasons::Scored;
use super::{Continuation, Reason, TablebaseEntry, Variation};
use crate::wire::{self, ScoreForm, Wire};

/// Beyond this many centipawns for either side the game is decided, and has no traps.
pub(super) const DECIDED_CENTIPAWNS: i32 = 500;
/// The centipawns over which the odds change by a factor of e. People convert an advantage far
/// less surely than the engine's own chances assume.
const SPREAD: f32 = 270.0;
pub(super) const TRAP_LOSS: f32 = Mark::Mistake.least_loss();

/// What a human player can expect from a position with this score: 1 for a win, a half for a draw.
pub fn expected_score(score: Score) -> f32 {
    match score.to_form() {
        ScoreForm::Cp(centipawns) => 1.0 / (1.0 + (-centipawns as f32 / SPREAD).exp()),
        ScoreForm::Mate(moves) => f32::from(moves > 0),
    }
}

pub(super) fn expected(value: Value) -> f32 {
    expected_score(Score::from_value(value))
}

/// The score that is expected to give `expected`, which is between 0 and 1.
pub(super) fn centipawns_expecting(expected: f32) -> i32 {
    (SPREAD * (expected / (1.0 - expected)).ln()) as i32
}

/// Also turns a score from White's view into one from that side's.
pub(super) fn for_white(score: Score, seen_by: Color) -> Score {
    seen_by.fold_wb(score, negated(score))
}

/// A position's one score, from White's view, and the line that goes with it.
pub(super) struct Assessment {
    pub(super) score: Score,
    /// Empty where a rule ends the game.
    pub(super) line: Variation,
}

/// How a game is to be reviewed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Terms {
    /// What ends the search of each position.
    pub limits: Limits,
    /// The moves at the start that are left out.
    pub skipped: usize,
    /// White's Lichess rating and Black's, by which their moves are natural. `None` takes `OpponentRating`.
    pub ratings: [Option<u32>; 2],
}

impl Terms {
    /// Every move, at `OpponentRating`.
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            skipped: 0,
            ratings: [None; 2],
        }
    }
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
    /// The depth that the position before it was searched to. 0 if a rule ends the game there.
    pub depth: u32,
    /// The score before the move, which is that of `best`.
    #[serde(with = "wire")]
    pub score_before: Score,
    /// The score after it, which is the next move's `score_before`. A mate in 0 means that the move mates.
    #[serde(with = "wire")]
    pub score_after: Score,
    /// White's [`expected_score`] after it.
    pub expected_after: f32,
    /// The expected score that its player lost between the two. 0 for the best move.
    pub loss: f32,
    /// What that loss amounts to.
    pub mark: Option<Mark>,
    /// The engine's line from the position before the move. Empty if a rule ends the game there.
    pub best: Variation,
    /// A move that is worse than this for its player is refuted. `None` if every move is proven to
    /// lose.
    #[serde(default, with = "wire")]
    pub bar: Option<Score>,
    /// For a marked move that falls short of the bar, the opponent's answer and what follows.
    pub refutation: Option<Variation>,
    /// For a refuted move, how its player would likely have gone on, where that is not the best defence.
    #[serde(default)]
    pub continuation: Option<Continuation>,
    /// For a marked move, what it plainly allows or misses, if the lines show that.
    #[serde(default)]
    pub reason: Option<Reason>,
    /// For a mistake or a blunder, the moves that would have done. `None` in `mcts` mode.
    #[serde(default)]
    pub remedies: Option<Remedies>,
    /// Whether the move earns `!`: it loses nothing, few people choose it, and their favourite is a mistake.
    #[serde(default)]
    pub is_find: bool,
    /// The move's result for its player, if the tablebases have it.
    pub tablebase: Option<TablebaseEntry>,
    /// The same for the best move.
    pub best_tablebase: Option<TablebaseEntry>,
    /// The rating of the people that its player is compared with.
    #[serde(default)]
    pub rating: u32,
    /// The move that most of them choose, in UCI notation.
    #[serde(default)]
    pub human_favourite: String,
    /// The share of them who choose the move played.
    #[serde(default)]
    pub human_share: f32,
    /// The share who find the best move.
    #[serde(default)]
    pub best_share: Option<f32>,
    /// The traps in the position before the move, which may include the move itself.
    pub traps: Vec<Trap>,
}

/// The moves that would have earned no mark in the place of an error.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Remedies {
    /// In UCI notation, the best first.
    pub moves: Vec<String>,
    /// The share of people of the player's rating who choose one of them.
    pub share: f32,
    /// The same for those rated 200 higher.
    pub stronger_share: f32,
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

/// A move that people like and alpha-beta shows to be a mistake or worse, in a game that
/// is not yet decided.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trap {
    /// The move, then its refutation.
    pub line: Variation,
    /// The share of people who choose the move.
    pub prior: f32,
    /// The move's score, from White's view.
    #[serde(with = "wire")]
    pub score: Score,
    /// The expected score that it would lose.
    pub loss: f32,
}

impl MoveReview {
    /// Goes by `next` for the position after the move, where that was reviewed apart from this one,
    /// so that the position has one score. Nothing changes if the same side plays both.
    pub fn lead_into(&mut self, next: &Self) {
        if self.mover() != next.mover() {
            self.judge(&Assessment {
                score: next.score_before,
                line: next.best.clone(),
            });
            self.explain();
        }
    }

    /// The side that plays the move.
    pub fn mover(&self) -> Color {
        Color::from_white(self.fen.contains(" w "))
    }

    pub(super) fn unjudged(game: &Game, played: Move, before: Assessment) -> Self {
        Self {
            fen: write_fen(game.position()),
            uci: played.to_uci(game.variant()),
            san: san(game.position(), played),
            depth: 0,
            score_before: before.score,
            score_after: before.score,
            expected_after: expected_score(before.score),
            loss: 0.0,
            mark: None,
            best: before.line,
            bar: None,
            refutation: None,
            continuation: None,
            reason: None,
            remedies: None,
            is_find: false,
            tablebase: None,
            best_tablebase: None,
            rating: 0,
            human_favourite: String::new(),
            human_share: 0.0,
            best_share: None,
            traps: Vec::new(),
        }
    }

    /// Sets all that follows from the position after the move.
    pub(super) fn judge(&mut self, after: &Assessment) {
        let mover = self.mover();
        self.score_after = after.score;
        let own = self.own_score();
        let left = expected_score(own);
        let fall = expected_score(for_white(self.score_before, mover)) - left;
        let is_best = self.best.uci.first() == Some(&self.uci);
        self.expected_after = mover.fold_wb(left, 1.0 - left);
        self.loss = if is_best { 0.0 } else { fall.max(0.0) };
        self.mark = Mark::for_loss(self.loss);
        let is_refuted = Bar(self.bar.map(|bar| for_white(bar, mover))).stops(own.to_value());
        self.refutation = Some(after.line.clone())
            .filter(|line| self.mark.is_some() && is_refuted && !line.uci.is_empty());
        let answer = self.refutation.as_ref().and_then(|line| line.uci.first());
        self.continuation
            .take_if(|own| own.line.uci.first() != answer);
        self.remedies.take_if(|_| self.mark < Some(Mark::Mistake));
        self.is_find &= self.mark.is_none();
        self.traps.retain_mut(|trap| {
            if trap.line.uci.first() == Some(&self.uci) {
                trap.line = trap.line.answered_by(&after.line);
                (trap.score, trap.loss) = (after.score, self.loss);
            }
            trap.loss >= TRAP_LOSS
        });
    }

    /// Sets the reason that follows from its lines.
    pub(super) fn explain(&mut self) {
        let game = Game::from_variant_fen(&self.fen, Variant::Chess960).ok();
        self.reason = game.filter(|_| self.mark.is_some()).and_then(|game| {
            let (position, mover) = (*game.position(), self.mover());
            let played = |sequel: Option<&Variation>| {
                let sequel = sequel.into_iter().flat_map(|line| &line.uci);
                read(position, std::iter::once(&self.uci).chain(sequel))
            };
            let natural = self.continuation.as_ref();
            let natural = natural.map(|own| (played(Some(&own.line)), own.score));
            Reason::of_error(
                &position,
                Scored {
                    moves: &read(position, &self.best.uci),
                    score: for_white(self.score_before, mover),
                },
                Scored {
                    moves: &played(self.refutation.as_ref()),
                    score: self.own_score(),
                },
                natural.as_ref().map(|(moves, score)| Scored {
                    moves,
                    score: for_white(*score, mover),
                }),
            )
        });
    }

    /// The score after the move, for its player.
    fn own_score(&self) -> Score {
        match for_white(self.score_after, self.mover()) {
            Score::Mate(0) => Score::Mate(1),
            score => score,
        }
    }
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
